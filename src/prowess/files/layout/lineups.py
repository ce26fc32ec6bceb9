"""Proposes the sides of a row that the user or the headings name, as White and Black do."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from prowess.files.layout.marks import REPEATED, Groups, MarkedColumns, Rest, Sides
from prowess.files.layout.survey import Column, Survey, names_of
from prowess.files.values.numbers import parse_number
from prowess.files.words import FAMILIES, NOUNS, PLAYER_NOUNS, ROLE_HEADINGS, is_mark

_PEOPLE = NOUNS["person"] - {"name", "names"}
"""The words that can only mean a person. A club has a name too."""


@dataclass(frozen=True)
class LineUp:
    family: str
    sides: Sides
    doubt: str = ""
    """Why these sides may not be taken without asking."""
    weak: bool = False
    """Whether there are too few repeated names to show that the columns draw on one pool."""
    in_halves: bool = False
    """Whether columns with like headings are cut in the middle, which is how doubles are usually written."""

    @property
    def seats(self) -> list[Column]:
        return [column for side in self.sides for column in side]


def given_lineups(survey: Survey, marked: MarkedColumns) -> list[LineUp]:
    given = survey.given
    if given.get("player"):
        return [LineUp("1", [[column] for column in given["player"]])]
    for first, second in (("a", "b"), ("winner", "loser")):
        sides = [given.get(role) or survey.headed([role]) for role in (first, second)]
        if all(sides) and (given.get(first) or given.get(second)):
            # Naming the columns of a team's own log must not count its matches from both sides.
            is_log = first == "a" and LineUp("own", sides) in named_lineups(survey, marked)
            return [LineUp("own" if is_log else first, sides)]
    named = named_lineups(survey, marked) if given.get("a") or given.get("b") else []
    return [LineUp(one.family, [given.get("a") or one.sides[0], given.get("b") or one.sides[1]]) for one in named]


def named_lineups(survey: Survey, marked: MarkedColumns) -> list[LineUp]:
    """Names come before numbers, and beside a column of names, `W` and `L` are only tallies."""
    named, numbered = [], []
    for family in (*FAMILIES, REPEATED):
        sides = _sides(marked.families[family], family)
        # Beside `a` and `b`, a column `home` of yes and no is not the side that plays against A for away.
        if sides and not (sides[0][0].key == "home" and sides[1][0].key == "a" and survey.headed(["b"])):
            sides = _with_partners(survey, sides)
            if not holds_numbers(sides[0][0]):
                last = survey.headed(["last", "lastplace"])[:1] if family == "first" else []
                named.append(LineUp(family, sides + [[column] for column in last]))
            elif not survey.headed(ROLE_HEADINGS["player"]) or family == "own" or "id" in sides[0][0].words:
                numbered.append(LineUp(family, sides))
    if not named and len(points := survey.given.get("points", ())) > 1:
        numbered.append(LineUp("scorecard", [[column] for column in points]))
    return _with_clubs_judged(named) + numbered


def _with_clubs_judged(named: list[LineUp]) -> list[LineUp]:
    """Beside two clubs, a row may name two people: who played a board for them, or picked them in a video game."""
    if len(named) < 2 or not _are_clubs(clubs := named[0]):
        return named
    club_names = _names(clubs)
    for people in filter(_are_people, named[1:]):
        # As many names as clubs may be the same clubs in another spelling.
        if club_names.isdisjoint(names := _names(people)) and len(names) != len(club_names):
            if len(names) > len(club_names) and _meet_in_runs(*[side[0] for side in clubs.sides]):
                return [people]
            doubt = f"the players may be {names_of(people.seats)}, or {names_of(clubs.seats)}"
            return [replace(people, doubt=doubt), replace(clubs, doubt=doubt)]
    return named


def _are_clubs(lineup: LineUp) -> bool:
    first = lineup.seats[0]
    return len(lineup.seats) == 2 and not _are_people(lineup) and (first.says("group") or lineup.family == "home")


def _are_people(lineup: LineUp) -> bool:
    first = lineup.seats[0]
    plainly = not _PEOPLE.isdisjoint(first.words)
    # A few values under Winner may be labels of the sides, such as Team 1.
    by_role = (lineup.family == "white" or first.key in ROLE_HEADINGS["winner"]) and len(first.values) > 3
    return first.kind == "name" and (plainly or (by_role and not first.says("group")))


def _names(lineup: LineUp) -> set[str]:
    return {text for seat in lineup.seats for text in seat.values}


def _meet_in_runs(first: Column, second: Column) -> bool:
    """Where the same clubs meet in row after row, the rows are the boards or courts of their players."""
    pairings = list(zip(first.cells, second.cells, strict=True))
    return len(pairings) > 1.5 * len(list(groupby(pairings)))


def _sides(groups: Groups, family: str) -> Sides:
    """The family's best columns of players, with their team-mates. One side may have more of them than another."""
    # Against `winner 1` and `winner 2`, a plain `loser` is that side's first member.
    groups = {
        rest: groups.get(_stem(rest), {}) | sides if [*filter(_is_member, rest)] == ["1"] and len(sides) == 1 else sides
        for rest, sides in groups.items()
    }
    full = {
        rest: [sides[side] for side in sorted(sides)]
        for rest, sides in groups.items()
        if len(sides) > 1 and min(sides) in (-1, 0) and max(sides) - min(sides) == len(sides) - 1
        if all(map(_may_name, rest)) or (family, rest) == ("first", ("place",))
    }
    if not full:
        return []
    best = min(full, key=lambda rest: _preference(rest, full[rest]))
    members = [rest for rest in groups if _stem(rest) == _stem(best) != rest]
    mates = [rest for rest in members if rest in full]
    if best not in mates:
        # `winner` goes with `winner 2`, but not with a full line-up or the games of each set.
        mates = [rest for rest in mates if holds_numbers(full[rest][0]) == holds_numbers(full[best][0])]
        if len(mates) != 1:
            return [[column] for column in full[best]]
        mates = [best, *mates]
    rests = dict.fromkeys(mates + [rest for rest in members if len(groups[rest]) < len(full[best])])
    return [[groups[rest][side] for rest in rests if side in groups[rest]] for side in sorted(groups[mates[0]])]


def _preference(rest: Rest, columns: list[Column]) -> tuple[int, ...]:
    """Lower for the columns that are likelier to be the players."""
    first, of_people = columns[0], not _PEOPLE.isdisjoint(rest)
    only_labels = len(first.values) < 3 and all(text in NOUNS["colour"] or text[:5] == "team " for text in first.values)
    of_clubs = not NOUNS["group"].isdisjoint(rest) and rest == _stem(rest) and not of_people
    only_clubs = of_clubs and _meet_in_runs(first, columns[1])
    return (
        holds_numbers(first),
        only_labels or only_clubs,
        "id" in rest,
        rest != _stem(rest),
        not of_people,
        sum(column.cells.count("") for column in columns[:2]),
        "name" not in rest,
        len(rest),
    )


def _with_partners(survey: Survey, sides: Sides) -> Sides:
    """Team-mates may follow a side's column under a merged heading, under the same one, or as Partner."""
    seats = [column for side in sides for column in side]
    names = {text for side in sides for text in side[0].values}
    more = [[one for one in survey.under(side[-1]) if one.kind == "name" and names & {*one.values}] for side in sides]

    def partners(last: Column) -> list[Column]:
        return [*takewhile(lambda one: one not in seats and is_mate(one, last), survey.columns[last.position + 1 :])]

    more = more if all(more) else [partners(side[-1]) for side in sides]
    return [side + mates for side, mates in zip(sides, more, strict=True)] if all(more) else sides


def is_mate(column: Column, of: Column) -> bool:
    """Whether a column holds names under a heading such as Partner, or under another's heading once more."""
    said = set(column.words)
    partner = said & {"partner", "teammate"} and "id" not in said and all(is_mark(w) or _may_name(w) for w in said)
    return bool(partner or re.fullmatch(rf"{re.escape(of.name)}\.\d+", column.name)) and column.kind == "name"


def holds_numbers(column: Column) -> bool:
    return 2 * sum(parse_number(text) is not None for text in column.values[:12]) >= len(column.values[:12])


def _is_member(word: str) -> bool:
    return word in NOUNS["member"] or word.isdigit() or word in ("a", "b", "one", "two")


def _may_name(word: str) -> bool:
    return word in PLAYER_NOUNS or word in NOUNS["filler"] or _is_member(word)


def _stem(rest: Rest) -> Rest:
    return tuple([word for word in rest if not _is_member(word)])
