"""Pairs columns by the shape of their headings, as `home_goals` goes with `away_goals` and with `Home`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from prowess.files.layout.survey import Column, Survey
from prowess.files.words import FAMILIES, NOUN_LISTS, NOUNS, PLAYER_NOUNS, marks, owners, squashed, words

Rest = tuple[str, ...]
"""The words of a heading without the one that marks its side."""
Groups = dict[Rest, dict[int, Column]]
"""Columns whose headings differ only in their marks, each under the number of its side."""
Sides = list[list[Column]]

REPEATED = "repeated"
"""The family of columns that share a heading, as in Team, Goals, Team, Goals."""

_OWNERS = ("player", "team", "name", "user", "username", *NOUN_LISTS["group"], *NOUN_LISTS["person"])


class MarkedColumns:
    def __init__(self, survey: Survey) -> None:
        players = [column for role in ("a", "b", "winner", "loser", "player") for column in survey.given.get(role, ())]
        self.columns = survey.free + players if survey.grid.headed else []
        self.families: dict[str, Groups] = defaultdict(lambda: defaultdict(dict))
        by_name = {column.name: column for column in survey.columns}
        for column in self.columns:
            again = re.fullmatch(r"(.+)(?:\.|_duplicated_)\d{1,3}", column.name)
            if again and again[1] in by_name:
                repeats = self.families[REPEATED][words(again[1])]
                repeats[0] = by_name[again[1]]
                repeats[len(repeats)] = column
            else:
                for family, side, rest in marks(column.name):
                    self.families[family][rest].setdefault(side, column)
        # Beside `opponent` and `opp_score`, a plain `team` and `score` are the first side's.
        unmarked = {column.words: column for column in reversed(self.columns)}
        for rest, sides in self.families["own"].items():
            owned = [one for owner in _OWNERS for one in ((owner, *rest), (*rest, owner))]
            own = [unmarked[one] for one in (rest, *owned) if one in unmarked]
            own = [column for column in own if rest or column.kind != "other"]
            if 1 in sides and own:
                sides.setdefault(0, own[0])
        # Beside `a` and `b`, a column `c` is no third side.
        self.families["a"][()] = {side: column for side, column in self.families["a"][()].items() if side < 2}

    def of_sides(self, sides: Sides) -> Iterator[Groups]:
        """For each way in which headings could refer to these sides, the columns by their place among the sides."""
        firsts = [side[0] for side in sides]
        orders = []
        for family, groups in self.families.items():
            numbers = {column: side for columns in groups.values() for side, column in columns.items()}
            if len({numbers[column] for column in firsts if column in numbers}) == len(firsts):
                orders.append((family, [numbers[column] for column in firsts]))
        if not orders:
            yield self._by_own_words(sides)
            orders = [found] if (found := family_of(sides)) else []
        from_the_left = sorted(firsts, key=lambda column: column.position)
        orders.append(("a", list(range(len(sides)))))
        orders += [(family, list(map(from_the_left.index, firsts))) for family in ("1", REPEATED)]
        for family, order in orders:
            yield {
                rest: {order.index(side): columns[side] for side in order if side in columns}
                for rest, columns in self.families[family].items()
            }

    def _by_own_words(self, sides: Sides) -> Groups:
        """Beside `green_1` and `orange_1`, the words green and orange are marks too, and so are g and o."""
        groups: Groups = defaultdict(dict)
        own = own_words(sides)
        initials = [{word[0] for word in said} for said in own]
        if initials[0].isdisjoint(initials[1]):
            own = [said | short for said, short in zip(own, initials, strict=True)]
        for column in self.columns:
            if len(found := [side for side, said in enumerate(own) if said.intersection(column.words)]) == 1:
                groups[tuple(word for word in column.words if word not in own[found[0]])][found[0]] = column
        return groups


def own_words(sides: Sides) -> list[set[str]]:
    """For each side, the words that all of its headings have, and that no other side's all have."""
    shared = [set.intersection(*[set(column.words) for column in side]) for side in sides]
    return [own.difference(*[other for other in shared if other is not own]) for own in shared]


def family_of(sides: Sides) -> tuple[str, list[int]] | None:
    """The family that marks the sides, and each side's number there. Against Winner, any other side is the loser."""
    own = [[mark for word in sorted(said) for mark in marks(word)] for said in own_words(sides)]
    for family in FAMILIES:
        numbers = [mark.side for side in own for mark in side if mark.family == family]
        if len(set(numbers)) == len(numbers) == len(sides):
            return family, numbers
    for family in ("winner", "home", "white", "own") if len(sides) == 2 else ():
        for side, said in enumerate(own_words(sides)):
            for number, spellings in enumerate(FAMILIES[family]):
                if any(len(word) > 2 and word in spellings for word in said):
                    return family, [0, 1] if side == number else [1, 0]
    return None


def side_words(sides: Sides) -> dict[str, int]:
    """What a cell may hold in place of a name, without its spaces, and the side that it means."""
    found: dict[str, int] = {}
    own = [{mark.family: mark.side for mark in reversed(marks(side[0].name))} for side in sides]
    shared = set(own[0]).intersection(*own)
    if len(sides) == 2 and "1" in shared and abs(own[0]["1"] - own[1]["1"]) > 1:
        shared.remove("1")  # Beside p1 and p2 against p3 and p4, a 2 is the second team.
    usual = ("white", "home") if "white" in shared else ("home", "white", "left")
    lettered = [] if shared & {"home", "white"} else ["a"]
    for family in (*sorted(shared), *lettered, *usual, "1", "first"):
        for side in range(len(sides)):
            number = own[side][family] if family in shared else side
            for word in FAMILIES[family][number] if 0 <= number < len(FAMILIES[family]) else ():
                # W is a win, and D a draw, before either is a side.
                if word not in ("w", "d", "x", "winner"):
                    found.setdefault(word, side)
    for side, said in enumerate(own_words(sides)):
        found |= {word: side for word in said - PLAYER_NOUNS - NOUNS["result"] if len(word) > 2 or word == "0"}
    for headings in (names := [side[0].name for side in sides], owners(names)):
        found |= {squashed(heading): side for side, heading in enumerate(headings)}
    return found


def id_columns(names: list[Rest], free: list[Column]) -> list[Column]:
    """The column of ids for each heading of names, such as `winner_id` for `winner_name`; or none at all."""
    offered = sorted((column for column in free if "id" in column.words), key=lambda column: column.words == ("id",))
    of_people = any(word in NOUNS["person"] - {"name"} for name in names for word in name)
    unsaid = NOUNS["person"] | NOUNS["filler"]
    for ignored in [unsaid] if of_people else [unsaid, unsaid | NOUNS["group"]]:
        owned = {tuple(word for word in column.words if word not in ignored): column for column in reversed(offered)}
        owners = [tuple(word for word in name if word not in ignored) for name in names]
        if len(set(owners)) == len(owners) and all(owner in owned for owner in owners):
            return [owned[owner] for owner in owners]
    return []
