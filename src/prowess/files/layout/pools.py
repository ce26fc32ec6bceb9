"""Proposes the sides of a row from the contents: the columns of players are those that draw on one pool of names."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise

from prowess.files.layout.lineups import LineUp, is_mate
from prowess.files.layout.marks import Sides, family_of, own_words
from prowess.files.layout.survey import Column, Survey, names_of
from prowess.files.values.results import DRAWS
from prowess.files.words import NOUNS, OPPONENTS, PLAYER_NOUNS, is_known, is_mark, marks

_MOST_COLUMNS = 60
_SHARED_NAMES = 0.25
"""Two columns draw on one pool if at least this share of one's names are also in the other."""
_ECHOES = 0.3
"""A column that repeats a name of its own row more often than this names a winner or the like, not another player."""


def pools(survey: Survey) -> list[list[Column]]:
    """The groups of columns that hold each other's names, but never in the same row."""
    columns = [column for column in survey.free if column.kind == "name" and not column.says("official")]
    names = {column: _names_in(column) for column in columns[:_MOST_COLUMNS]}
    group = {column: [column] for column in names}
    for one, other in combinations(names, 2):
        shared = len(names[one] & names[other])
        if group[one] is not group[other] and shared >= max(1, _SHARED_NAMES * min(len(names[one]), len(names[other]))):
            merged = sorted(group[one] + group[other], key=lambda column: column.position)
            group |= dict.fromkeys(merged, merged)
    found = [_without_echoes(members) for column, members in group.items() if column is members[0]]
    return [seats for seats in found if len(seats) > 1]


def _names_in(column: Column) -> set[str]:
    return {name.strip() for text in column.values for name in re.split("[/&+,]", text)} - DRAWS - {""}


def echo_share(column: Column, others: list[Column]) -> float:
    """How often a filled cell repeats another cell of its row."""
    rows = [row for row in zip(column.cells, *[one.cells for one in others], strict=True) if row[0]]
    return sum(row[0] in row[1:] for row in rows) / max(len(rows), 1)


def _without_echoes(columns: list[Column]) -> list[Column]:
    while len(columns) > 1:
        shares = {column: echo_share(column, [one for one in columns if one is not column]) for column in columns}
        worst = max(columns, key=lambda column: (round(shares[column], 1), column.says("result"), column.position))
        # In a file of doubles, a game of singles may be written by giving each name twice.
        twins = [pair for pair in combinations(columns, 2) if echo_share(pair[0], [pair[1]])]
        if shares[worst] <= _ECHOES or (len(columns) == 2 * len(twins) == 4 and shares[worst] < 0.9):
            break
        columns = [column for column in columns if column is not worst]
    return columns


def unseated(survey: Survey, lineup: LineUp, used: list[Column]) -> list[Column]:
    """Further columns of players, which mean doubles or a second table. Neither may be dropped unasked."""
    seats = lineup.seats
    names = {name for seat in seats for name in seat.values}
    others = [column for column in survey.free if column not in used and column.kind == "name"]
    others = [column for column in others if not echo_share(column, seats) and not column.says("official")]
    pooled = [column for column in others if 2 * len(names.intersection(column.values)) >= len(column.values) > 2]

    def plays(column: Column) -> bool:
        if any(is_mate(column, seat) for seat in seats):
            return True
        if not (is_known(column.name) and marks(column.name)):
            return column in pooled and len(pooled) > 1
        opponent = "opponent" in column.words and "player" in seats[0].words and lineup.family == "1"
        return opponent or not names.isdisjoint(column.values)

    return list(filter(plays, others))


def skipped_between(survey: Survey, lineup: LineUp, used: list[Column]) -> list[Column]:
    """Columns of names among three or more seats, where the headings are so unlike that they may be the players."""
    seats = sorted(lineup.seats, key=lambda seat: seat.position)
    if len(seats) < 3 or any(are_alike(*pair) for pair in combinations(seats, 2)) or is_known(seats[0].name):
        return []
    between = survey.columns[seats[0].position : seats[-1].position]
    return [one for one in between if one not in seats + used and one.kind == "name" and not is_known(one.name)]


def pooled_lineups(survey: Survey) -> list[LineUp]:
    found: list[list[Column]] = []
    # Ids, codes and logos go one to one with the names, and are no other players.
    for seats in sorted(pools(survey), key=lambda seats: (seats[0].says("filler"), "name" not in seats[0].words)):
        found += [] if any(_stand_for(seats, others) for others in found) else [seats]
    # Beside decks or characters, the pool whose headings speak of players or teams is the one to rate.
    of_players = [seats for seats in found if all(PLAYER_NOUNS.intersection(seat.words) for seat in seats)]
    return [lineup for seats in of_players or found for lineup in divisions(seats)] or list(_unpooled(survey))


def _stand_for(seats: list[Column], others: list[Column]) -> bool:
    cells = [[text for seat in columns for text in seat.cells] for columns in (seats, others)]
    return len(seats) == len(others) and len(set(zip(*cells, strict=True))) <= 1.05 * min(len({*one}) for one in cells)


def _unpooled(survey: Survey) -> Iterator[LineUp]:
    """In a short file, or among very many players, no name need come twice. Players may also be numbers."""
    names = [column for column in survey.free if column.kind == "name" and not survey.has_other_role(column)]
    numbers = [column for column in survey.free if column.kind == "number" and not column.holds_results(0.75)]
    for own, other in pairwise(names):
        if len(own.values) == 1 < len(other.values) and not OPPONENTS.isdisjoint(other.words):
            yield LineUp("own", [[own], [other]], f"{own.name} may be the side whose log this is, or only a label")
            return
    # Each side's points may follow its name.
    scored = [one for one, points in pairwise(survey.columns) if one in names and _are_a_sides_points(points)]
    if len(scored) == 2:
        yield _ordered([[column] for column in scored], weak=True)
        return
    if len(names) == 3 and echo_share(names[2], names[:2]) > _ECHOES:
        names = names[:2]
    pairs = [list(pair) for pair in combinations(names[:_MOST_COLUMNS], 2) if len(names) == 2 or are_alike(*pair)]
    ids = [column for column in survey.free if column.kind == "number" and "id" in column.words and marks(column.name)]
    if len(ids) == 2 and are_alike(*ids) and set(ids[0].values) & set(ids[1].values) and not pairs:
        yield _ordered([[column] for column in ids])
        return
    # Beside columns that have some names in common, the others hold grounds or competitions.
    pairs = [pair for pair in pairs if set(pair[0].values) & set(pair[1].values)] or pairs
    for pair in pairs or ([numbers] if not names and len(numbers) == 2 else []):
        few_rows = len(names) == 2 and len(pair[0].cells) < (3 if survey.grid.headed else 5)
        if few_rows or not names or all(2 * len(column.values) > len(column.cells) for column in pair):
            yield _ordered([[column] for column in pair], _doubt_beside_opponents(pair), weak=True)


def _doubt_beside_opponents(pair: list[Column]) -> str:
    """In one player's log, the other column of words may hold the weather, the pitch or a deck."""
    own = [column for column in pair if OPPONENTS.isdisjoint(column.words)]
    if len(own) != 1 or PLAYER_NOUNS.intersection(own[0].words) or set(pair[0].values) & set(pair[1].values):
        return ""
    return f"{own[0].name} may hold no players. If no column says who played the opponents, add one called Player"


def _are_a_sides_points(column: Column) -> bool:
    return column.kind == "number" and column.says("points") and bool(marks(column.name))


def are_alike(one: Column, other: Column) -> bool:
    """Whether two headings differ in a single word or letter, as DeckA and DeckB do, or GL and GV."""
    if one.untitled or other.untitled:
        return one.untitled and other.untitled
    first, second = (one.words, other.words) if len(one.words) > 1 else (one.key, other.key)
    return len(first) == len(second) > 1 and sum(a != b for a, b in zip(first, second, strict=True)) == 1


def divisions(seats: list[Column]) -> list[LineUp]:
    """The ways to make sides of some columns of players."""
    alone = [[seat] for seat in seats]
    if len(seats) == 2:
        return [_ordered(alone)]
    by_heading = []
    for at in (0, 1, 2, -1):
        said = [seat.words[at:][:1] for seat in seats]
        if len(Counter(said)) == 2 and min(Counter(said).values()) > 1:
            sides = [[seat for seat, own in zip(seats, said, strict=True) if own == one] for one in Counter(said)]
            by_heading += [] if sides in by_heading else [sides]
    if named := [sides for sides in by_heading if all(map(_names_a_side, own_words(sides)))]:
        return [_ordered(sides) for sides in named]
    doubt, half = f"{names_of(seats)} may each play alone, or in teams", len(seats) // 2
    by_place = [] if len(seats) % 2 else [[seats[:half], seats[half:]], [seats[::2], seats[1::2]]]
    usual = by_place[:1] if not by_heading and all(are_alike(*pair) for pair in combinations(seats, 2)) else []
    return [_ordered(sides) for sides in by_heading] + [
        _ordered(alone, doubt if by_heading else ""),
        *[LineUp("a", sides, doubt, in_halves=sides in usual) for sides in by_place if sides not in by_heading],
    ]


def _names_a_side(said: set[str]) -> bool:
    return any(word in NOUNS["colour"] or (is_mark(word) and len(word) > 2) for word in said)


def _ordered(sides: Sides, doubt: str = "", weak: bool = False) -> LineUp:
    """The sides in the order of their marks, so that the home side or the winner stands first."""
    family, numbers = family_of(sides) or ("a", list(range(len(sides))))
    if any(side[0].untitled for side in sides):
        family, numbers = "a", list(range(len(sides)))
    sides = [sides[numbers.index(number)] for number in sorted(numbers)]
    if family == "winner" and not any(marks(word) for word in own_words(sides)[1] if len(word) > 2):
        if weak:
            return LineUp("a", sides, doubt, weak)
        doubt = doubt or f"{names_of(sides[1])} may not be the loser"
    return LineUp(family, sides, doubt, weak)
