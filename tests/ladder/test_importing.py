import random

import polars as pl
import pytest

import prowess
from prowess import FileError, InvalidInputError
from prowess.kernel import score_of
from prowess.ladder.commands.draft import PendingChange
from tests.ladder.model import duel, logged, replayed, values

ROWS = ["2024-01-01,ann,ben,1", "2024-01-01,ann,ben,0", "2024-01-02,cy,ann,0.5", "2024-01-03,ben,cy,1"]
LAYOUTS = {
    "ids": ("match,date,a,b,score", [f"g{number},{row}" for number, row in enumerate(ROWS)], "g9,2024-01-02,dee,ben,1"),
    "dates": ("date,a,b,score", ROWS, "2024-01-02,dee,ben,1"),
    "neither": ("a,b,score", [row[11:] for row in ROWS], "dee,ben,1"),
}


@pytest.fixture
def save(tmp_path):
    def write(header, rows, name="games.csv"):
        (tmp_path / name).write_text("\n".join([header, *rows]) + "\n")
        return tmp_path / name

    return write


def counts(imported):
    return imported.added, imported.repeated, len(imported.edited), len(imported.removed)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_that_is_kept_up_to_date(ladder, save, clock, layout):
    header, rows, extra = LAYOUTS[layout]
    assert counts(ladder.import_matches(save(header, rows), dry_run=True)) == (4, 0, 0, 0)
    assert counts(ladder.import_matches(save(header, rows))) == (4, 0, 0, 0)
    clock.advance(days=7)
    assert counts(ladder.import_matches(save(header, rows, "copy.csv"))) == (0, 4, 0, 0)

    grown = save(header, [*rows, extra])
    assert counts(ladder.import_matches(grown)) == (1, 4, 0, 0)
    assert values(ladder) == (before := replayed(grown))

    edited = save(header, [*rows[:3], rows[3][:-1] + "0", extra])
    result = ladder.import_matches(edited)
    assert counts(result) == (0, 4, 1, 0)
    assert ladder.match(result.edited[0]).sides == [["ben"], ["cy"]]
    assert values(ladder) == before
    ladder.import_matches(edited, amend=True)
    assert values(ladder) == (before := replayed(edited))
    assert counts(ladder.import_matches(edited)) == (0, 5, 0, 0)

    shorter = save(header, [*rows[:2], rows[3][:-1] + "0", extra])
    result = ladder.import_matches(shorter)
    assert counts(result) == (0, 4, 0, 1)
    assert values(ladder) == before
    ladder.void(result.removed[0])
    assert counts(ladder.import_matches(shorter)) == (0, 4, 0, 0)
    assert values(ladder) == replayed(shorter)
    assert ladder.verify()


@pytest.mark.parametrize("mended", ["2024-01-04,ben,cy,1", "2024-01-03,ben,cyril,1"])
def test_a_row_whose_date_or_name_was_mended_is_not_a_second_match(ladder, save, mended):
    ladder.import_matches(save("date,a,b,score", ROWS))
    path = save("date,a,b,score", [*ROWS[:3], mended])
    assert counts(ladder.import_matches(path)) == (0, 3, 1, 0)
    ladder.import_matches(path, amend=True)
    assert counts(ladder.import_matches(path)) == (0, 4, 0, 0)
    assert values(ladder) == replayed(path)


def test_a_void_match_stays_void_when_the_reader_comes_to_see_home_sides(ladder, save):
    wins = [f"2024-01-{day:02},p{day},q{day},1" for day in range(1, 13)]
    ladder.import_matches(save("date,a,b,score", wins))
    first = logged(ladder)[0]
    ladder.void(first.id)
    losses = [f"2024-01-{day},p1,q2,0" for day in range(20, 28)]
    assert ladder.import_matches(save("date,a,b,score", wins + losses), amend=True).added == 8
    assert [(match.home, match.voided) for match in logged(ladder)[:2]] == [(False, True), (True, False)]


def test_an_edit_can_be_taken_back(ladder, save):
    for last in ("1", "0", "1"):
        ladder.import_matches(path := save("date,a,b,score", [*ROWS[:3], ROWS[3][:-1] + last]), amend=True)
        assert values(ladder) == replayed(path)


def test_an_undated_row_at_the_end_is_new_though_another_is_gone(ladder, save):
    ladder.import_matches(save("winner,loser", ["ann,ben", "cy,dee", "dee,eve", "eve,ben"]))
    assert counts(ladder.import_matches(save("winner,loser", ["cy,dee", "dee,eve", "eve,ben", "ann,cy"]))) == (
        1,
        3,
        0,
        1,
    )


def test_another_weeks_undated_games_are_not_taken_for_the_last_weeks(ladder, save):
    ladder.import_matches(save("winner,loser", ["ann,ben", "cy,dee", "ann,cy", "ben,dee"]))
    second_week = ["ann,ben", "cy,ann", "eve,fay", "fay,gus"]
    with pytest.raises(InvalidInputError, match="3 of its matches are changed or missing, and 1 are the same"):
        ladder.import_matches(save("winner,loser", second_week))
    assert ladder.info().matches == 4
    dated = save("date,winner,loser", [f"2024-01-08,{row}" for row in second_week])
    assert counts(ladder.import_matches(dated)) == (4, 0, 0, 0)


@pytest.mark.parametrize("dated", [True, False])
def test_whatever_is_done_to_a_file_the_ladder_can_follow_it(ladder, save, dated):
    draw, rows = random.Random(6 if dated else 2), []

    def invented():
        return (f"2024-01-0{draw.randint(2, 3)}" if dated else None, *draw.sample("uvw", 2), draw.choice([0, 0.5, 1]))

    def stored(match):
        (first,), (second,) = match.sides
        return match.date and f"{match.date:%F}", first, second, score_of(*match.ranks)

    for _ in range(30):
        rows = [row for row in rows if draw.random() > 0.1]
        # A row that equals a void match is that match, which stays void.
        voided = [stored(match) for match in logged(ladder) if match.voided]
        for row in [invented() for _ in range(draw.randint(0, 3))]:
            if row not in voided and (row[0], row[2], row[1], 1 - row[3]) not in voided:
                rows.insert(draw.randint(0, len(rows)), row)
        kept = [*[("2024-01-01" if dated else None, "x", "y", score) for score in (0, 1)], *rows]
        lines = [",".join(map(str, row[not dated :])) for row in kept]
        path = save("date,a,b,score" if dated else "a,b,score", lines)
        for gone in ladder.import_matches(path, amend=True).removed:
            ladder.void(gone)
        assert sorted(stored(match) for match in logged(ladder) if not match.voided) == sorted(kept)
        assert counts(ladder.import_matches(path)) == (0, len(kept), 0, 0)
    assert ladder.verify()


def test_removing_one_of_two_meetings_on_a_day_names_that_one(ladder, save):
    ladder.import_matches(save("date,a,b,score", ROWS))
    first = logged(ladder)[0].id
    result = ladder.import_matches(save("date,a,b,score", ROWS[1:]))
    assert (counts(result), result.removed) == ((0, 3, 0, 1), [first])


def test_a_meeting_inserted_before_another_on_its_day_is_added(ladder, save):
    ladder.import_matches(save("date,a,b,score", ROWS[1:]))
    path = save("date,a,b,score", ROWS)
    assert counts(ladder.import_matches(path)) == (1, 3, 0, 0)
    assert counts(ladder.import_matches(path)) == (0, 4, 0, 0)
    ann = ladder.player("ann")
    assert (ann.wins, ann.draws, ann.losses) == (1, 1, 1)


def test_sorting_a_file_changes_nothing(ladder, save):
    ladder.import_matches(save("date,a,b,score", ROWS))
    assert counts(ladder.import_matches(save("date,a,b,score", [ROWS[index] for index in (2, 1, 3, 0)]))) == (
        0,
        4,
        0,
        0,
    )


def test_next_weeks_file_is_all_new(ladder, save):
    ladder.import_matches(save("date,a,b,score", ROWS))
    later = [row.replace("-01-", "-02-") for row in ROWS]
    assert counts(ladder.import_matches(save("date,a,b,score", later))) == (4, 0, 0, 0)


def test_importing_again_keeps_corrections(ladder, save):
    path = save("date,a,b,score", ROWS)
    ladder.import_matches(path)
    first, second, *_ = logged(ladder)
    ladder.void(first.id)
    ladder.amend(duel(second.id, "ann", "ben"))
    ladder.merge("cy", "ben")
    before = values(ladder)
    assert counts(ladder.import_matches(path, amend=True)) == (0, 4, 0, 0)
    assert values(ladder) == before


def test_importing_again_does_not_bring_back_an_erased_name(ladder, save):
    path = save("date,a,b,score", ROWS)
    ladder.import_matches(path)
    ladder.erase("cy")
    before = values(ladder)
    assert counts(ladder.import_matches(path, amend=True)) == (0, 4, 0, 0)
    assert values(ladder) == before


def test_a_recorded_match_is_known_when_it_comes_in_a_file(ladder, save):
    ladder.record(duel("g1", "ann", "ben", day=1))
    path = save("match,date,winner,loser", ["g1,2024-01-01,Ann,Ben", "g2,2024-01-02,Ann,Ben"])
    assert counts(ladder.import_matches(path)) == (1, 1, 0, 0)
    assert not ladder.record(duel("g2", "ann", "ben")).new


@pytest.mark.parametrize(("row", "cause"), [("2024-01-04,ann,ann,1", "ann"), ("2030-01-01,ann,ben,1", "future")])
def test_one_bad_row_stops_the_whole_import(ladder, save, row, cause):
    with pytest.raises((FileError, InvalidInputError), match=cause):
        ladder.import_matches(save("date,a,b,score", [*ROWS, row]))
    assert (ladder.info().matches, ladder.info().players, len(ladder.audit())) == (0, 0, 1)


@pytest.mark.parametrize(
    "name", ["files/public/atp_matches_2024.csv", "files/public/lichess_swiss.trf", "data/pugs_ta.csv.gz"]
)
def test_real_histories_equal_their_replay(shared, database, name):
    expected = prowess.replay(shared / name)
    with prowess.Ladder.create(database, "real") as ladder:
        added = ladder.import_matches(shared / name).added
        assert counts(ladder.import_matches(shared / name)) == (0, added, 0, 0)
        assert values(ladder) == pytest.approx(dict(expected.standings.select("player", "rating").rows()), abs=1e-9)
        assert ladder.history_frame()["after"].to_list() == pytest.approx(expected.history["after"].to_list(), abs=1e-9)
        assert ladder.verify()


def test_starting_points(ladder, save):
    ladder.record(duel("g1", "ann", "ben", day=1))
    path = save("player,rating,games", ["Ann,1900,40", "cy,1700,12"], "ratings.csv")
    assert {move.player for move in ladder.seed(path).moves} == {"ann", "ben", "cy"}
    assert values(ladder) == pytest.approx({"ann": 1900 + 32 / 11, "cy": 1700, "ben": 1500 - 32 / 11})
    assert (ladder.player("ann").games, ladder.player("cy").status) == (41, "ranked")
    assert [entry.kind for entry in ladder.history("ann").entries] == ["match", "start"]
    assert ladder.seed(pl.read_csv(path)).event is None
    ladder.switch("weng-lin")
    assert 25 < ladder.player("cy").rating < ladder.player("ann").rating < 60
    assert ladder.verify()


@pytest.mark.parametrize(
    ("header", "rows", "as_before", "cause"),
    [
        (
            "date,winner,loser",
            ["2024-01-01,ann/ben,cy/dee", "2024-01-02,ann/cy,dee/ben"],
            {"team_separator": ""},
            "'ann/ben'",
        ),
        ("date,time,a,b,score", ["2024-01-01,18:30,ann,ben,1"], {"columns": {"time": []}}, "other times"),
        ("date,a,b,score", ROWS, {"columns": {"date": []}}, "without their dates"),
    ],
)
def test_a_file_that_the_first_release_read_otherwise_never_counts_twice(
    ladder, save, monkeypatch, header, rows, as_before, cause
):
    note = PendingChange.note
    with monkeypatch.context() as first_release:  # Its imports name no time zone.
        first_release.setattr(PendingChange, "note", lambda *given, timezone=None, **more: note(*given, **more))
        ladder.import_matches(path := save(header, rows), **as_before)
    with pytest.raises(InvalidInputError, match=f"{cause}.*count twice"):
        ladder.import_matches(path)
    assert counts(ladder.import_matches(path, **as_before)) == (0, len(rows), 0, 0)
    assert ladder.import_matches(save("date,winner,loser", ["2024-02-01,ann,eve"], "later.csv")).added == 1


def test_the_last_groups_of_a_file_grouped_by_pair_count_no_more_than_the_first(store, save):
    """Ann wins four in five, but the file lists each pair's wins before its losses."""
    rivals = [f"rival{number}" for number in range(8)]
    rows = [f"ann,{rival},{int(game < 40)}" for rival in rivals for game in range(50)]
    rows += [f"{rival},ben,{int(game < 25)}" for rival in rivals for game in range(50)]
    ladder, path = store.create_ladder("crowd"), save("a,b,score", rows)
    assert counts(ladder.import_matches(path)) == (800, 0, 0, 0)
    assert counts(ladder.import_matches(path)) == (0, 800, 0, 0)
    ann, ben = ladder.player("ann"), ladder.player("ben")
    assert (ann.wins, ann.losses, ben.wins, ben.losses) == (320, 80, 200, 200)
    # Winning four in five is a lead of 241 points, and Ben is the rivals' equal.
    assert ann.rating - ben.rating == pytest.approx(241, abs=70)


WEEK = ["ann,ben", "cy,dee", "ann,cy", "dee,ben"]
DATED = [f"2024-01-0{day},{row}" for day, row in enumerate(WEEK, 1)]
TIMED = [row.replace(",", " 19:30,", 1) for row in DATED]
SHAPES = {
    "undated": ("winner,loser", WEEK),
    "undated with ids": ("match,winner,loser", [f"g{number},{row}" for number, row in enumerate(WEEK)]),
    "dated": ("date,winner,loser", DATED),
    "ids": ("match,date,winner,loser", [f"g{number},{row}" for number, row in enumerate(DATED)]),
    "times": ("date,winner,loser", TIMED),
    "surnames": ("date,winner,loser", [row.replace("ann", "ann lee").replace("dee", "dee roy") for row in DATED]),
}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *[("undated", after) for after in ("undated with ids", "dated", "ids")],
        *[pair for shape in ("ids", "times", "surnames") for pair in (("dated", shape), (shape, "dated"))],
    ],
)
def test_a_file_in_a_new_shape_never_counts_twice(ladder, save, before, after):
    header, rows = SHAPES[before]
    ladder.import_matches(save(header, rows[:2]))
    ladder.import_matches(save(header, rows))
    with pytest.raises(InvalidInputError, match=r"imported before.*count twice"):
        ladder.import_matches(save(*SHAPES[after]))
    assert ladder.info().matches == 4
    assert ladder.import_matches(save(*SHAPES[after]), same_games=()).added == 4


def test_a_file_that_is_read_in_another_zone_never_counts_twice(ladder, save):
    ladder.import_matches(path := save(*SHAPES["times"]))
    with pytest.raises(InvalidInputError, match="count twice"):
        ladder.import_matches(path, timezone="America/Los_Angeles")


@pytest.mark.parametrize(
    ("shape", "old", "new"), [("times", "19:30", "21:00"), ("ids", "g", "h"), ("dated", "ann", "eve")]
)
def test_other_games_of_the_same_days_are_added(ladder, save, shape, old, new):
    header, rows = SHAPES[shape]
    ladder.import_matches(save(header, rows))
    others = [row.replace(old, new) for row in rows if old in row]
    assert counts(ladder.import_matches(save(header, others))) == (len(others), 0, 0, 0)


def test_a_small_clubs_next_undated_week_is_not_taken_for_the_last_by_its_chance_repeats(ladder, save):
    draw = random.Random(1)
    first, second = ([",".join(draw.sample(["ann", "ben", "cy"], 2)) for _ in range(30)] for _ in range(2))
    ladder.import_matches(save("winner,loser", first))
    with pytest.raises(InvalidInputError, match="could be new games"):
        ladder.import_matches(save("winner,loser", second))
    assert ladder.info().matches == 30


def test_a_match_recorded_with_no_id_is_known_in_a_file_that_has_ids(ladder, save):
    ladder.record(duel(None, "ann", "ben", day=1))
    assert ladder.import_matches(save(*SHAPES["ids"])).added == 3
    assert counts(ladder.import_matches(save(*SHAPES["ids"]))) == (0, 4, 0, 0)


@pytest.mark.parametrize("with_ids", [False, True])
def test_another_log_of_the_same_day_is_not_taken_for_edits(ladder, save, with_ids):
    def log(*rows, ids="g" * with_ids):
        if not ids:
            return save("date,winner,loser", [f"2024-01-01,{row}" for row in rows])
        return save("match,date,winner,loser", [f"{ids}{at},2024-01-01,{row}" for at, row in enumerate(rows)])

    ladder.import_matches(log("ann,ben", "cy,dee"))
    with pytest.raises(InvalidInputError, match="could be new games"):
        ladder.import_matches(log("ben,ann", "cy,eve"))
    assert counts(ladder.import_matches(log("ben,ann", "cy,eve", ids="h"))) == (2, 0, 0, 0)


def test_a_file_may_keep_only_its_latest_rows(ladder, save):
    rows = [f"2024-01-{day:02},ann,p{day}" for day in range(1, 10)]
    ladder.import_matches(save("date,winner,loser", rows[:8]))
    assert counts(ladder.import_matches(save("date,winner,loser", rows[7:]))) == (1, 1, 0, 7)


def test_an_edit_does_not_bring_back_an_erased_name(ladder, save):
    ladder.import_matches(save("date,a,b,score", ROWS))
    ladder.erase("cy")
    last = logged(ladder)[-1]
    with pytest.raises(InvalidInputError, match="place of an erased player"):
        ladder.import_matches(save("date,a,b,score", [*ROWS[:3], "2024-01-03,ben,cy,0"]), amend=True)
    with pytest.raises(InvalidInputError, match="place of an erased player"):
        ladder.amend(duel(last.id, "cy", "ben"))
    (erased,) = last.sides[1]
    ladder.import_matches(save("date,a,b,score", [*ROWS[:3], f"2024-01-03,ben,{erased},0"]), amend=True)
    assert (ladder.player(erased).wins, ladder.info().players, ladder.info().matches) == (1, 3, 4)
