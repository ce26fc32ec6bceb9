"""Checks a ladder's guarantee: what is stored equals a fresh replay of the corrected log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from math import isclose, isnan

from prowess.ladder.instants import FIRST
from prowess.ladder.rater import Rater
from prowess.ladder.roster import Member
from prowess.ladder.settings import pack_floats, unpack_floats
from prowess.ladder.trails import POSITION, Run, Spot, Trails
from prowess.ladder.view import View
from prowess.queries.results import Verification

_TOLERANCE = 1e-9
_MOST_PROBLEMS = 20

_OVERLAPPING = (
    "player = w.column1 AND (date, number) <= (w.column4, w.column5) AND (date, number) >= ("
    "SELECT date, number FROM history WHERE player = w.column1 AND (date, number) <= (w.column2, w.column3) "
    "ORDER BY date DESC, number DESC LIMIT 1)"
)


class Comparison(Trails):
    """Takes the steps of a replay, and compares them with the stored ones in place of storing them."""

    def __init__(self, view: View) -> None:
        super().__init__(view.sql, view.head.id, view.settings)
        self.lengths: Counter[int] = Counter()
        self.differing: set[int] = set()
        self.checkpoints: dict[tuple[int, int], bytes] = {}

    def add(self, runs: Iterable[Run]) -> None:
        rest = iter(runs)
        while part := [(*run[:3], self.widened(run[3])) for run in islice(rest, 2000)]:
            spans = [(*run[:3], *POSITION.unpack_from(run[3], len(run[3]) - self.size)) for run in part]
            columns = "w.column1, w.column2, w.column3, date, number, steps"
            stored: dict[Spot, list[bytes]] = defaultdict(list)
            for row in sorted(self.sql.lookup(columns, "history", _OVERLAPPING, spans)):
                stored[row[:3]].append(self.widened(row[5]))
            for player, date, number, fresh in part:
                self.lengths[player] += len(fresh)
                steps = b"".join(stored[player, date, number])
                if not self._same(fresh, steps[len(self.cut(steps, (date, number))) :][: len(fresh)]):
                    self.differing.add(player)

    def add_checkpoints(self, checkpoints: Iterable[tuple[int, int, bytes]]) -> None:
        self.checkpoints.update({(date, number): learnt for date, number, learnt in checkpoints})

    def _same(self, fresh: bytes, stored: bytes) -> bool:
        positions = [slice(start, start + POSITION.size) for start in range(0, len(fresh), self.size)]
        return fresh == stored or (all(fresh[at] == stored[at] for at in positions) and _close(fresh, stored))


def verify(view: View) -> Verification:
    system = view.settings.system
    if system.revision != view.settings.revision:
        problem = (
            f"it is rated by revision {view.settings.revision} of {system.name}; this Prowess has {system.revision}"
        )
        return Verification(view.head.matches, view.head.players, [problem])
    board, members = view.board, view.roster.everyone()
    stored = {member: member.state for member in members}
    placed = sorted((member.place, member.id) for member in members if member.place)
    problems = [
        f"the place of {one.name!r} is not that of their rating"
        for one in members
        if view.judge.place(one)[0] != one.place
    ]
    samples = [place for place, _ in placed[:: len(placed) // 1000 + 1]]
    if board.total != len(placed) or any(
        placed[count : count + 1] == [] or placed[count][0] != place
        for place, count in board.count_before(samples).items()
    ):
        problems.append("the counts from which ranks are read are wrong")

    for member in members:
        member.state = None
    view.trails = comparison = Comparison(view)
    rater = Rater(view, list(system.learnt), {})
    rater.start(members)
    rater.run_from(FIRST)
    problems += [
        f"the rating of {one.name!r} differs" for one in members if not _close(one.state or b"", stored[one] or b"")
    ]
    problems += [f"the history of {member.name!r} differs" for member in _wrong_histories(view, comparison, members)]
    kept = view.sql.run(
        "SELECT date, number, learnt FROM checkpoints WHERE ladder = ? ORDER BY date, number", view.head.id
    )
    fresh = b"".join([*comparison.checkpoints.values(), pack_floats(rater.learnt)])
    if not _close(fresh, b"".join([row[2] for row in kept]) + view.head.learnt):
        problems.append("what the system has learnt differs")
    count = view.sql.run("SELECT count(*) FROM matches WHERE ladder = ?", view.head.id)[0][0]
    if count != view.head.matches:
        problems.append(f"{view.head.matches:,} matches were recorded, but {count:,} are stored")
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"and {len(problems) - _MOST_PROBLEMS:,} more"]
    return Verification(count, len(members), problems)


def _wrong_histories(view: View, comparison: Comparison, members: Sequence[Member]) -> list[Member]:
    lengths: Counter[int] = Counter()
    for player, steps in comparison.everyones(view.roster):
        lengths[player] += len(steps)
    return [one for one in members if one.id in comparison.differing or lengths[one.id] != comparison.lengths[one.id]]


def _close(fresh: bytes, stored: bytes) -> bool:
    if fresh == stored or len(fresh) != len(stored):
        return fresh == stored
    return all(
        isclose(a, b, rel_tol=_TOLERANCE * 1e-3, abs_tol=_TOLERANCE) or (isnan(a) and isnan(b))
        for a, b in zip(unpack_floats(fresh), unpack_floats(stored), strict=True)
    )
