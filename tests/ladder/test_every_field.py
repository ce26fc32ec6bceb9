"""A field that is added to `Match` fails here until a ladder keeps it, by each way in and out."""

from dataclasses import fields

import pytest

from prowess import Match
from prowess.ladder.club.entries import as_match

GIVEN = {
    "id": "g1",
    "sides": [["ann", "ben"], ["cy", "dee"]],
    "ranks": [1, 2],
    "date": "2024-03-02T18:30",
    "points": [3, 1],
    "leavers": ["cy"],
    "guests": ["dee"],
    "context": "harbour",
    "home": True,
    "duration": 600,
    "weight": 2,
    "played": {"cy": 0.5},
    "parties": [["ann", "ben"]],
    "stats": {"ann": {"kills": 12}},
    "metadata": {"server": "eu"},
}


def test_the_sample_has_every_field():
    assert GIVEN.keys() == {field.name for field in fields(Match)}


@pytest.mark.parametrize("way_in", ["record_batch", "import_matches"])
def test_a_match_comes_back_whole_and_so_does_its_export(store, ladder, tmp_path, way_in):
    getattr(ladder, way_in)([Match(**GIVEN)])
    ladder.export(tmp_path / "club.jsonl")
    store.restore_ladder("copy", tmp_path / "club.jsonl")
    for each in (ladder, store.ladder("copy")):
        assert as_match(each.match("g1")) == Match(**GIVEN)
