"""Checks a ladder's guarantee: what is stored equals a fresh replay of the corrected log."""

from collections.abc import Iterator
from itertools import chain
from math import isclose, isnan

import polars as pl

from prowess.ladder.instants import LAST, START
from prowess.ladder.rating.eligibility import Eligibility
from prowess.ladder.rating.rater import Rater
from prowess.ladder.rating.stretches import in_columns
from prowess.ladder.reading.frames import steps_frame
from prowess.ladder.reading.table import LiveTable
from prowess.ladder.settings import pack_floats, unpack_floats
from prowess.ladder.store.handle import Store
from prowess.ladder.store.history import Run
from prowess.queries.results import Verification

_TOLERANCE = 1e-9
_MOST_PROBLEMS = 20
_STEP_KEY = ["owner", "date", "number"]


def verify(store: Store) -> Verification:
    problems, count = list(dict.fromkeys([*_places(store), *_ratings(store)])), store.log.count()
    if count != store.head.matches:
        problems.append(f"{store.head.matches:,} matches were recorded, but {count:,} are stored")
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"and {len(problems) - _MOST_PROBLEMS:,} more"]
    return Verification(count, store.head.players, problems)


def _places(store: Store) -> Iterator[str]:
    index, members = LiveTable(store).index, store.roster.everyone()
    place = Eligibility(store.head.rules, store.now).place
    yield from (
        f"the place of {one.name!r} is not that of their rating" for one in members if place(one)[0] != one.place
    )
    placed, step = sorted(member.place for member in members if member.place), len(members) // 1000 + 1
    if index.total != len(placed) or index.count_before(placed[::step]) != list(range(0, len(placed), step)):
        yield "the counts from which ranks are read are wrong"
    if sum(member.joined for member in members) != store.head.players:
        yield "the count of players is wrong"


def _ratings(store: Store) -> Iterator[str]:
    """Replays a segment at a time. The recent one is rated match by match, and so has every state to compare."""
    rules, segments, roster = store.head.rules, store.history.segments, store.roster
    stored = {member: member.state for member in roster.everyone()}
    for member in stored:
        member.state = None
    rater = Rater(rules, roster, list(rules.system.learnt))
    for segment, end in zip(segments, [*[each.start for each in segments[1:]], LAST], strict=True):
        rater.runs, rater.steps = [], {}
        rater.checkpoints = [(*segment.start, pack_floats(rater.learnt))] * (segment.start > START)
        if end == LAST:
            rater.run(list(store.log.between(segment.start, end)), segment.start, end)
        else:
            for part in in_columns(store, segment.start, end):
                rater.run(*part)
        differing = _differing(list(chain.from_iterable(rater.runs)), list(store.history.runs(segment)))
        yield from (f"the history of {roster.by_number[number].name!r} differs" for number in sorted(differing))
        learnt = {checkpoint[:2]: checkpoint[2] for checkpoint in rater.checkpoints}
        for date, number, packed in store.history.checkpoints(segment):
            if not _close(packed, learnt.get((date, number), packed)):
                yield "what the system had learnt differs"
    yield from (f"the rating of {one.name!r} differs" for one, state in stored.items() if not _close(one.state, state))
    if not _close(pack_floats(rater.learnt), store.head.learnt):
        yield "what the system has learnt differs"


def _differing(fresh: list[Run], stored: list[Run]) -> set[int]:
    """The players whose steps differ, or whose state does at the end of a run that both have."""
    ours, theirs = steps_frame(fresh), steps_frame(stored)
    both = ours.join(theirs, _STEP_KEY, how="full", coalesce=True)
    same = [
        pl.col(name).eq_missing(pl.col(f"{name}_right"))
        | pl.col(name)
        .cast(pl.Float64)
        .is_close(pl.col(f"{name}_right").cast(pl.Float64), abs_tol=_TOLERANCE, rel_tol=1e-12)
        for name in ours.columns
        if name not in _STEP_KEY
    ]
    differing = set(both.filter(~pl.all_horizontal(same).fill_null(False))["owner"])
    states = {(*run[:3], len(run[4])): run[3] for run in fresh if run[3]}
    last, last_stored = ({run[0]: run[3] for run in runs} for runs in (fresh, stored))
    differing.update(
        run[0] for run in stored if run[3] and not _close(run[3], states.get((*run[:3], len(run[4])), run[3]))
    )
    return differing | {player for player, state in last.items() if not _close(state, last_stored.get(player))}


def _close(fresh: bytes | None, stored: bytes | None) -> bool:
    if fresh == stored or fresh is None or stored is None:
        return fresh == stored
    count = max(len(fresh), len(stored)) // 8 + 1
    return all(
        isclose(a, b, rel_tol=_TOLERANCE * 1e-3, abs_tol=_TOLERANCE) or (isnan(a) and isnan(b))
        for a, b in zip(unpack_floats(fresh, count), unpack_floats(stored, count), strict=True)
    )
