"""Which stored match each row of a changed file is, where the file has no ids.

A derived id is only a first guess. Mending a row's date or a name changes its id, and adding,
removing or moving a row shifts the ids of the same players' other meetings that day.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping

from prowess.ladder.records import HOME, UNDATED, VOIDED, StoredMatch
from prowess.ladder.store.handle import Store

_FEW = 3
"""More matches than this gone from the start of a file were dropped for their age, and not edited."""

Traits = Callable[[StoredMatch], Iterable[Hashable]]


class Versions:
    """What stored matches say and have said, in a form to compare with rows in which a stranger is 0."""

    def __init__(self, store: Store, matches: list[StoredMatch]) -> None:
        self._roster, self._earlier = store.roster, store.events.earlier_versions(matches, by_import=False)
        every = [*matches, *[one for versions in self._earlier.values() for one in versions]]
        store.roster.load_numbers([number for match in every for number in match.players])
        self._erased = store.events.erased_players()

    def by_account(self, match: StoredMatch) -> StoredMatch:
        def account(player: int) -> int:
            number = player and self._roster.account(player).number
            return 0 if number in self._erased else number

        return match.with_players(account)

    def of(self, match: StoredMatch) -> list[StoredMatch]:
        """Oldest first, since a file is likeliest to say what it said before."""
        return [self.by_account(one) for one in (*self._earlier.get(match.id, ()), match)]

    def agree(self, row: StoredMatch, match: StoredMatch) -> bool:
        return any(map(self.by_account(row).repeats, self.of(match)))


def pair(
    versions: Versions,
    stored: list[StoredMatch],
    rows: Mapping[int, StoredMatch],
    first_date: int,
    known: Mapping[int, int],
) -> dict[int, StoredMatch]:
    """The stored match that each row is, or is an edit of, where there is one.

    The file starts at `first_date`, and `known` holds the match numbers of the rows that were recognised already.
    """
    waiting = {row: versions.by_account(match) for row, match in rows.items()}
    pairs: dict[int, StoredMatch] = {}

    def join(matches: list[StoredMatch], traits: Traits, eligible: Iterable[int]) -> list[StoredMatch]:
        """Pairs matches with rows that share a trait, in order, and gives those that are left."""
        having: dict[Hashable, deque[int]] = defaultdict(deque)
        for row in eligible if matches else ():
            for trait in traits(waiting[row]):
                having[trait].append(row)
        left = []
        for match in matches:
            queues = [having[trait] for version in versions.of(match) for trait in traits(version)]
            for queue in queues:
                while queue and queue[0] not in waiting:
                    queue.popleft()
            if queue := next(filter(None, queues), deque()):
                pairs[queue[0]] = match
                del waiting[queue[0]]
            else:
                left.append(match)
        return left

    # Void matches go last, so that of two alike it is the one that counts which is found.
    voided, left = ([match for match in sorted(stored) if match.flags & VOIDED == flag] for flag in (VOIDED, 0))
    left = join(join(left, _content, waiting), _neutral_content, waiting)
    join(voided, _neutral_content, waiting)
    recent = [match for match in left if _date(match) is None or match.date >= first_date]
    left = join(recent if len(left) - len(recent) > _FEW else left, _meeting, waiting)
    left = join(left, _result, waiting)
    # With no date to go by, rows added at the end are new matches, unless the last match has lost its row.
    last_row = max([*known, *pairs], default=-1)
    last_number = max([*known.values(), *[match.number for match in pairs.values()]], default=0)
    end = last_row + sum(match.number > last_number for match in left)
    join(left, _fates, [row for row, match in waiting.items() if _date(match) is not None or row <= end])
    return pairs


def _date(match: StoredMatch) -> int | None:
    return None if match.flags & UNDATED else match.date


def _content(match: StoredMatch) -> list[Hashable]:
    return [(_date(match), match.flags & HOME, match.circumstances(), repr(match.lineup()))]


def _neutral_content(match: StoredMatch) -> list[Hashable]:
    """Whether the first side is at home is the reader's judgement, which can change as a file grows."""
    return _content(match._replace(flags=match.flags & ~HOME))


def _meeting(match: StoredMatch) -> list[Hashable]:
    """What mending the result leaves."""
    return [(_date(match), frozenset(match.players))]


def _result(match: StoredMatch) -> list[Hashable]:
    """What mending the date leaves."""
    return [repr(match.lineup())]


def _fates(match: StoredMatch) -> list[Hashable]:
    """Mending a name leaves one of these."""
    return [(_date(match), place, player) for place, _, side in match.lineup() for player, _ in side if player]
