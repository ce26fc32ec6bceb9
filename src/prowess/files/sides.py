"""Finds the columns that come one to a side: names, points, places and leavers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import takewhile

from prowess.files import words as vocabulary
from prowess.files.cells import is_flag, is_number, mostly, parse_place
from prowess.files.results import OWN_RESULTS, parse_result
from prowess.files.sheet import Sheet
from prowess.files.words import FILLER, GROUP, MEMBER, PERSON, POINTS, Mark, is_mark, marks, words

Rest = tuple[str, ...]
Sides = list[list[str]]

_REPEAT = "repeat"
"""The family of columns that share a name, as in Team, Goals, Team, Goals."""


class MarkedColumns:
    """A sheet's columns by the side that their names mark."""

    def __init__(self, sheet: Sheet, columns: list[str]) -> None:
        self.sheet = sheet
        self._groups: dict[str, dict[Rest, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
        for column in columns:
            for family, side, rest in self._marks(column):
                self._groups[family][rest].setdefault(side, column)
        self._add_own_side(columns)
        # Beside `a` and `b`, a column `c` is no third side.
        self._groups["a"][()] = {side: column for side, column in self._groups["a"][()].items() if side < 2}
        for groups in self._groups.values():
            for rest, sides in list(groups.items()):
                # Against `winner 1` and `winner 2`, a plain `loser` is that side's first member.
                if [*filter(_is_member, rest)] == ["1"] and len(sides) == 1:
                    groups[rest] = groups.get(_stem(rest), {}) | sides

    def _marks(self, column: str) -> list[Mark]:
        repeat = re.fullmatch(r"(.+)(?:\.|_duplicated_)(\d{1,3})", column)
        if repeat and repeat[1] in self.sheet.head:
            self._groups[_REPEAT][words(repeat[1])][0] = repeat[1]
            return [Mark(_REPEAT, len(self._groups[_REPEAT][words(repeat[1])]), words(repeat[1]))]
        return marks(column)

    def _add_own_side(self, columns: list[str]) -> None:
        """Beside `opponent` and `opp_score`, a plain `team` and `score` are the first side's."""
        plain = {words(column): column for column in reversed(columns)}
        owners = [(word,) for word in ("player", "team", "name", "user", "username", "tm", "fighter", "club")]
        for rest, sides in self._groups["own"].items():
            names = [rest, *[owner + rest for owner in owners]]
            if 1 in sides and (own := next((plain[name] for name in names if name in plain), None)):
                sides.setdefault(0, own)

    def candidates(self) -> Iterator[tuple[str, Sides]]:
        """Each family that has names for two sides or more, with each side's columns."""
        for family in (*vocabulary.FAMILIES, _REPEAT):
            named = {
                rest: [sides[side] for side in sorted(sides)]
                for rest, sides in self._groups[family].items()
                if _is_run(sorted(sides), family)
                and (all(map(_may_name, rest)) or (family, rest) == ("first", ("place",)))
            }
            ranked = sorted(named, key=lambda rest: self._preference(rest, named[rest]))
            if ranked:
                best = ranked[0]
                mates = [rest for rest in named if _stem(rest) == _stem(best) and rest != _stem(rest)]
                if best not in mates:
                    # `winner` goes with `winner 2`, but not with a full line-up or the games of each set.
                    alike = self.holds_numbers(named[best][0])
                    mates = [rest for rest in mates if self.holds_numbers(named[rest][0]) == alike]
                    mates = [best, *mates] if len(mates) == 1 else [best]
                yield family, self._spanned(self._members(family, mates, named[best]))

    def _spanned(self, sides: Sides) -> Sides:
        """Team-mates may follow a side's column under a merged heading, under the same one, or as Partner."""
        names = {text for side in sides for text in self.sheet.distinct(side[0]) if not is_number(text)}
        more = [[c for c in self.sheet.under(side[-1]) if names & {*self.sheet.sample(c)}] for side in sides]
        if not all(more):
            more = [self._partners(side[-1], sides) for side in sides]
        return [side + mates for side, mates in zip(sides, more, strict=True)] if all(more) else sides

    def _partners(self, column: str, sides: Sides) -> list[str]:
        after = self.sheet.columns[self.sheet.columns.index(column) + 1 :]
        return [
            *takewhile(lambda one: all(one not in side for side in sides) and is_mate(self.sheet, one, column), after)
        ]

    def _members(self, family: str, mates: list[Rest], first: list[str]) -> Sides:
        """Each side's columns. One side may have more of them than another."""
        groups = self._groups[family]
        if len(mates) == 1 and mates[0] == _stem(mates[0]):
            return [[column] for column in first]
        stem = _stem(mates[0])
        uneven = [rest for rest in groups if _stem(rest) == stem != rest and len(groups[rest]) < len(first)]
        rests = dict.fromkeys(mates + uneven)
        order = sorted(groups[mates[0]])
        return [[groups[rest][side] for rest in rests if side in groups[rest]] for side in order]

    def _preference(self, rest: Rest, columns: list[str]) -> tuple[int, ...]:
        person = any(word in PERSON - {"name", "names"} for word in rest)
        return (
            self.holds_numbers(columns[0]),
            # Sides that are only called Red and Blue give way to their line-ups.
            all(text in ("red", "blue") or text[:5] == "team " for text in self.sheet.distinct(columns[0]))
            and len(self.sheet.distinct(columns[0])) < 3,
            "id" in rest,
            rest != _stem(rest),
            not person,
            sum(self.sheet.sample(column).count("") for column in columns[:2]),
            "name" not in rest,
            len(rest),
        )

    def holds_numbers(self, column: str) -> bool:
        return mostly(self.sheet.distinct(column)[:12], is_number)

    def points(self, sides: Sides) -> list[str]:
        def fit(rest: Rest) -> int | None:
            if not all(word in POINTS or word in vocabulary.POINTS_FILLER for word in rest):
                return None
            return min((POINTS.index(word) for word in rest if word in POINTS), default=None if rest else 99)

        return self._paired(sides, fit, is_number)

    def ranks(self, sides: Sides) -> list[str]:
        return self._paired(sides, _one_of(vocabulary.PLACE), lambda text: parse_place(text) is not None)

    def of_one_side(self, sides: Sides, kind: frozenset[str]) -> Iterator[tuple[int, str]]:
        """Columns such as `home_win` or `quit_b`, which need no partner, with their side."""
        for family, order in self._families(sides):
            for rest, columns in self._groups[family].items():
                if _one_of(kind)(rest) is not None:
                    yield from ((order.index(side), columns[side]) for side in order if side in columns)

    def quits(self, sides: Sides) -> dict[int, str]:
        found = reversed(list(self.of_one_side(sides, vocabulary.QUIT)))
        return {
            side: column
            for side, column in found
            if "quit" in words(column) or mostly(self.sheet.distinct(column), is_flag)
        }

    def _paired(self, sides: Sides, fit: Callable[[Rest], int | None], test: Callable[[str], bool]) -> list[str]:
        taken = {column for side in sides for column in side}
        for family, order in self._families(sides):
            groups = self._groups[family]
            fitting = [(fitness, len(rest), rest) for rest in groups if (fitness := fit(rest)) is not None]
            for *_, rest in sorted(fitting):
                if sorted(groups[rest]) == sorted(order):
                    columns = [groups[rest][side] for side in order]
                    held = [text for column in columns for text in self.sheet.distinct(column)]
                    if taken.isdisjoint(columns) and (mostly(held, test) or rest == ("points",)):
                        return columns
        return []

    def _families(self, sides: Sides) -> Iterator[tuple[str, list[int]]]:
        """The families whose columns may go with these sides, and each side's number there."""
        firsts = [side[0] for side in sides]
        for family, groups in list(self._groups.items()):
            numbers = {column: side for columns in groups.values() for side, column in columns.items()}
            if all(column in numbers for column in firsts) and len({numbers[c] for c in firsts}) == len(firsts):
                yield family, [numbers[column] for column in firsts]
        yield "a", list(range(len(sides)))
        from_the_left = sorted(firsts, key=self.sheet.columns.index)
        for family in ("1", _REPEAT):
            yield family, [from_the_left.index(column) for column in firsts]


def holds_names(sheet: Sheet, column: str) -> bool:
    return not mostly(sheet.distinct(column)[:12], lambda text: is_number(text) or parse_result(text, OWN_RESULTS))


def is_mate(sheet: Sheet, column: str, of: str) -> bool:
    """Whether a column holds names under a heading such as Partner, or under another's heading once more."""
    said = {*words(column)}
    partner = said & {"partner", "teammate"} and all(is_mark(word) or _may_name(word) for word in said)
    again = re.fullmatch(rf"{re.escape(of)}\.\d+", column)
    return bool((partner and "id" not in said) or again) and holds_names(sheet, column)


def _is_run(sides: list[int], family: str) -> bool:
    start = -1 if family == "1" and sides[:1] == [-1] else 0
    return len(sides) > 1 and sides == list(range(start, start + len(sides)))


def _is_member(word: str) -> bool:
    return word in MEMBER or word.isdigit() or word in ("a", "b", "one", "two")


def _may_name(word: str) -> bool:
    return word in PERSON or word in GROUP or word in FILLER or _is_member(word)


def _stem(rest: Rest) -> Rest:
    return tuple([word for word in rest if not _is_member(word)])


def _one_of(kind: frozenset[str]) -> Callable[[Rest], int | None]:
    def fit(rest: Rest) -> int | None:
        said = [word for word in rest if word not in PERSON and word not in GROUP and word != "is"]
        return 0 if len(said) == 1 and said[0] in kind else None

    return fit


def id_columns(names: list[str], free: list[str]) -> list[str]:
    """The column of ids that goes with each column of names, such as `winner_id` with `winner_name`; or none."""

    def owner(column: str, unsaid: frozenset[str]) -> Rest:
        return tuple(word for word in words(column) if word not in unsaid)

    offered = sorted((column for column in free if "id" in words(column)), key=lambda one: words(one) == ("id",))
    people = any(word in PERSON - {"name"} for name in names for word in words(name))
    for unsaid in (PERSON | FILLER, PERSON | FILLER | GROUP)[: 2 - people]:
        owned = {owner(column, unsaid): column for column in reversed(offered)}
        found = [owned.get(owner(name, unsaid), "") for name in names]
        if all(found) and len({*found}) == len(found):
            return found
    return []


def side_words(sides: Sides) -> dict[str, int]:
    """What a `winner` cell may hold in place of a name, without spaces, and the side that it means."""
    found: dict[str, int] = {}
    own = [marks(side[0]) for side in sides]
    shared = set.intersection(*[{mark.family for mark in side} for side in own])
    usual = ("white", "home") if "white" in shared else ("home", "white", "left")
    lettered = [] if shared & {"home", "white"} else ["a"]
    for family in (*sorted(shared), *lettered, *usual, "1", "first"):
        numbers = [next((m.side for m in side if m.family == family), None) for side in own]
        for side, number in enumerate(numbers if family in shared else range(len(sides))):
            spellings = vocabulary.FAMILIES[family]
            for word in spellings[number].split() if number is not None and 0 <= number < len(spellings) else ():
                # W is a win, and D a draw, before either is a side.
                if word not in ("w", "d", "x", "winner"):
                    found.setdefault(word, side)
    return found | {vocabulary.squashed(side[0]): number for number, side in enumerate(sides)}


def named_side(text: str, known: dict[str, int]) -> int | None:
    """The side that `home`, `Team 2`, `model_a` or `White wins` means."""
    parts = words(text)
    if (whole := "".join(parts)) in known and not text.startswith("-"):
        return known[whole]
    said = [
        word
        for word in parts
        if word not in PERSON | GROUP and word not in ("win", "wins", "won", "my", "is", "better")
    ]
    return known.get(said[0]) if len(said) == 1 and len(parts) > 1 and is_mark(said[0]) else None
