"""Decides what each column of a sheet is for."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from prowess.errors import FileError, nearest
from prowess.files import words as vocabulary
from prowess.files.cells import NO_VALUE, is_number, mostly, parse_finish, parse_flag, parse_place, plain
from prowess.files.dates import is_date, parse_clock
from prowess.files.results import DRAWS, OWN_RESULTS, parse_result
from prowess.files.sheet import Sheet
from prowess.files.sides import MarkedColumns, Sides, named_side, side_words
from prowess.files.words import SINGLES, squashed, words

ROLES = (
    "a b winner loser score points_a points_b quit_a quit_b player team rank points quit guest "
    "match date time round neutral context duration status"
).split()
VENUES = dict.fromkeys(("home", "h", "white", "w", "true", "1"), 1)
VENUES |= dict.fromkeys(("away", "a", "@", "black", "b", "false", "0"), -1) | {"neutral": 0, "n": 0}
"""Whether the side named first is at home (1), away (-1) or neither."""

_ALIASES = {"home": "a", "white": "a", "away": "b", "black": "b", "result": "score", "id": "match"}
_ALIASES |= {"place": "rank", "position": "rank", "players": "player", "name": "player"}
_SEVERAL = {"a", "b", "winner", "loser", "player", "rank", "points", "match", "date", "status"}


@dataclass
class Roles:
    """The columns of each role. With `sides`, a row is a match; without, it is a participant."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    sides: Sides = field(default_factory=list)
    family: str = ""
    """How the sides were marked. In the family `winner`, they stand in the order of finishing."""
    score_side: int = 0
    """The side whose result the `score` column gives."""
    quits: dict[int, str] = field(default_factory=dict)

    def one(self, role: str) -> str | None:
        return next(iter(self.columns.get(role, ())), None)

    def used(self) -> list[str]:
        listed = [*self.sides, *self.columns.values(), self.quits.values()]
        return list(dict.fromkeys(column for columns in listed for column in columns))

    def describe(self) -> str:
        two = ("winner", "loser") if self.family == "winner" else ("a", "b")
        names = two if len(self.sides) == 2 else [f"side {n + 1}" for n in range(len(self.sides))]
        shown = {"id": "match", "gathering": "match", "strokes": "points", "scoreline": "points"}
        pairs = [
            *zip(names, self.sides, strict=False),
            *self.columns.items(),
            ("quit", [*self.quits.values()]),
        ]
        return ", ".join(f"{shown.get(role, role)}={'+'.join(columns)}" for role, columns in pairs if columns)


def given_columns(
    sheet: Sheet, wanted: Mapping[str, str | Sequence[str]], roles: Sequence[str]
) -> dict[str, list[str]]:
    """The user's choice of columns, under the sheet's own spelling. No column switches a role off."""
    by_plain = {str(number): column for number, column in enumerate(sheet.columns, 1)}
    by_plain |= {plain(column): column for column in reversed(sheet.columns)}
    given = {}
    for name, listed in wanted.items():
        role = name.strip().lower()
        role = role if role in roles else _ALIASES.get(role, role)
        if role not in roles:
            raise FileError(
                f"--column knows no role {name!r}.{nearest(role, roles)} Roles: {', '.join(roles)}"
            )
        names = [str(one) for one in (listed if isinstance(listed, list | tuple) else [listed]) if one]
        if ",".join(names) in sheet.head:
            names = [",".join(names)]
        elif len(names) == 1:
            names = names[0].split(",")
        if missing := [one for one in names if one not in sheet.head and plain(one) not in by_plain]:
            raise FileError(
                f"{sheet.name} has no column {missing[0]!r}.{nearest(missing[0], sheet.columns)} "
                f"Its columns are {listing(sheet.columns)}"
            )
        if len(names) > 1 and role not in _SEVERAL:
            raise FileError(f"--column {role} takes one column, not {len(names)}")
        given[role] = [one if one in sheet.head else by_plain[plain(one)] for one in names]
    return given


def listing(columns: list[str]) -> str:
    more = f" and {len(columns) - 60:,} more" if len(columns) > 60 else ""
    return ", ".join(column[:60] for column in columns[:60]) + more


def find_roles(sheet: Sheet, wanted: Mapping[str, str | Sequence[str]]) -> Roles:
    given = given_columns(sheet, sheet.roles, ROLES) | given_columns(sheet, wanted, ROLES)
    if not sheet.headed and not given.keys() & {"a", "loser", "player"}:
        given = _inferred(sheet) | given
    finder = _Finder(sheet, given)
    if roles := finder.per_match() or finder.per_participant():
        return roles
    guess = _inferred(sheet)
    advice = " ".join(
        f"--column {shlex.quote(role + '=' + ','.join(names))}" for role, names in guess.items()
    )
    advice = (
        f"Its contents suggest {advice}"
        if guess
        else (
            "Name them with --column a=NAME --column b=NAME --column score=NAME, or --column winner=NAME "
            "--column loser=NAME (NAME,NAME for a team), or --column match=NAME --column player=NAME --column rank=NAME"
        )
    )
    found = "Its columns are" if sheet.headed else "It has no header, so its columns are"
    missing = f"how the matches of {finder.unscored} ended" if finder.unscored else "who played and who won"
    raise FileError(
        f"{sheet.name}: cannot tell which columns say {missing}. {found} {listing(sheet.columns)}. {advice}"
    )


class _Finder:
    def __init__(self, sheet: Sheet, given: dict[str, list[str]]) -> None:
        self.sheet, self.given = sheet, given
        taken = {column for columns in given.values() for column in columns}
        self.free = [column for column in sheet.columns if column not in taken]
        sides = [column for role in ("a", "b", "winner", "loser", "player") for column in given.get(role, ())]
        self.marked = MarkedColumns(sheet, self.free + sides if sheet.headed else [])
        self.named: dict[str, list[str]] = {}
        for column in self.free:
            self.named.setdefault(squashed(column), []).append(column)
        self.unscored = ""

    def per_match(self) -> Roles | None:
        if len(self.given.get("player", ())) == 1:
            return None
        for family, sides in self._given_sides() or self.marked.candidates():
            roles = Roles(sides=sides, family=family)
            self._add_result(roles)
            if family == "first" and not roles.columns.keys() & {"score", "winner", "points"}:
                roles.family = "winner"
            if roles.family == "winner" or roles.columns.keys() & {"score", "winner", "points", "rank"}:
                self._add_details(roles)
                return roles
            self.unscored = self.unscored or " and ".join(side[0] for side in sides)
        return None

    def _given_sides(self) -> list[tuple[str, Sides]]:
        given = self.given
        if given.get("player"):
            return [("1", [[column] for column in given["player"]])]
        for first, second in (("a", "b"), ("winner", "loser")):
            if given.get(second) or given.get(first):
                sides = [given.get(role) or self.named.get(role, []) for role in (first, second)]
                if all(sides):
                    return [(first, sides)]
        if given.get("a") or given.get("b"):
            found = self.marked.candidates()
            return [(family, [given.get("a") or one[0], given.get("b") or one[1]]) for family, one in found]
        return []

    def _add_result(self, roles: Roles) -> None:
        given, sides = self.given, roles.sides
        points = given.get("points", self._given_pair("points", self.marked.points(sides)))
        if points:
            roles.columns["points"] = points
        if roles.family == "winner":
            self._add(roles, "score", role="scoreline", test=_holds_scores)
        elif given.get("winner") or not given.get("score"):
            names = {text for side in sides for column in side for text in self.sheet.sample(column)}
            known = side_words(sides)

            def names_a_side(text: str) -> bool:
                return text in names or text in DRAWS or named_side(text, known) is not None

            self._add(roles, "winner", test=names_a_side, sure=not points and "score" not in self.named)
            if len(sides) == 2 and "winner" not in roles.columns:
                self._add_score(roles, lambda text: names_a_side(text) or parse_result(text, OWN_RESULTS))
        else:
            roles.columns["score"] = given["score"]
        if len(sides) == 2 and not points and roles.family != "winner":
            self._add(roles, "score", role="scoreline", test=_holds_scores)
        decided = roles.family == "winner" or roles.columns.keys() & {"score", "winner"}
        if ranks := given.get("rank") or (
            [] if decided or (points and len(sides) == 2) else self.marked.ranks(sides)
        ):
            roles.columns["rank"] = ranks
        for role in ("points", "rank"):
            if len(roles.columns.get(role, sides)) != len(sides):
                raise FileError(f"--column {role} needs a column for each of the {len(sides)} sides")

    def _given_pair(self, role: str, found: list[str]) -> list[str]:
        halves = [self.given.get(f"{role}_{side}") for side in "ab"]
        if halves == [None, None]:
            return found
        found = found or [*self.named.get(f"{role}a", [""])[:1], *self.named.get(f"{role}b", [""])[:1]]
        pair = [found[side] if half is None else "".join(half) for side, half in enumerate(halves)]
        return pair if all(pair) else []

    def _add_score(self, roles: Roles, test: Callable[[str], object]) -> None:
        self._add(roles, "score", test=test)
        if "score" in roles.columns or "score" in self.given:
            return
        own = [
            pair
            for pair in self.marked.of_one_side(roles.sides, vocabulary.RESULT)
            if pair[1] not in roles.used()
        ]
        own = [pair for pair in own if self._holds(pair[1], lambda text: parse_result(text, OWN_RESULTS))]
        flags = all(self._holds(column, lambda text: parse_flag(text) is not None) for _, column in own)
        # `home_win` is false for a draw too, which the points tell apart.
        if own and not (flags and "points" in roles.columns):
            roles.score_side, column = own[0]
            roles.columns["score"] = [column]
            if flags and (other := next((column for side, column in own if side != roles.score_side), None)):
                roles.columns["other_score"] = [other]
        elif "points" not in roles.columns or ("score" in self.named and roles.family == "a"):
            self._add(roles, "score", test=test, sure=True)

    def _add_details(self, roles: Roles) -> None:
        roles.quits = self.marked.quits(roles.sides)
        for side, role in enumerate(("quit_a", "quit_b")):
            if role in self.given:
                roles.quits.pop(side, None)
                roles.quits |= {side: column for column in self.given[role]}
        self._add(roles, "match")
        if "match" not in roles.columns and "match" not in self.given:
            self._add(roles, "id")
        self._add(roles, "draw", test=_is_flag)
        self._add(roles, "venue", test=lambda text: roles.family in ("own", "winner") and text in VENUES)
        if not any(text.isalpha() for text in self.sheet.distinct(roles.one("venue") or roles.sides[0][0])):
            roles.columns.pop("venue", None)
        self._add_common(roles)
        if "date" in roles.columns:
            self._add(roles, "time", test=lambda text: parse_clock(text) is not None)

    def per_participant(self) -> Roles | None:
        roles = Roles()
        self._add(roles, "player")
        if "player" not in roles.columns:
            return None
        if {"firstname", "lastname"} <= self.named.keys() and "player" not in self.given:
            roles.columns["player"] = [self.named["firstname"][0], self.named["lastname"][0]]
        self._add(roles, "points", test=lambda text: parse_finish(text) is not None, sure=True)
        if not self.given.get("points"):
            self._add(roles, "rank", test=lambda text: parse_place(text) is not None, sure=True)
        elif self.given.get("rank"):
            roles.columns["rank"] = self.given["rank"]
        outcomes = self.sheet.distinct(roles.one("rank") or roles.columns["player"][0])
        if squashed(roles.one("rank") or "") == "result" and {"0", "0.5"} & {*outcomes}:
            del roles.columns["rank"]
        if "rank" not in roles.columns:
            for names in ("score", "winner"):
                self._add(roles, names, role="score", test=lambda text: parse_result(text, OWN_RESULTS))
        if not roles.columns.keys() & {"rank", "score", "points"}:
            self._add(roles, "strokes", test=lambda text: parse_finish(text) is not None)
        if not roles.columns.keys() & {"rank", "score", "points", "strokes"} or self.unscored:
            return None
        for role in ("match", "team", "quit", "guest"):
            self._add(roles, role)
        self._add_common(roles)
        for role in ("gathering", "id"):
            values = [text for column in self.named.get("id", []) for text in self.sheet.sample(column)]
            if not roles.columns.keys() & {"match", "gathering"} and (
                role != "id" or len({*values}) < len(values)
            ):
                self._add(roles, role, role="gathering")
        if "time" in self.given:
            self._add(roles, "time")
        return roles

    def _add_common(self, roles: Roles) -> None:
        parts = [self.named[name][0] for name in ("year", "month", "day") if name in self.named]
        if len(parts) == 3 and "date" not in self.named and "date" not in self.given:
            roles.columns["date"] = parts
        self._add(roles, "date", test=is_date, sure=True)
        if "date" not in roles.columns and "date" not in self.given:
            dated = [
                c
                for c in self.free
                if {"date", "timestamp"} & {*words(c)} and not {"birth", "of"} & {*words(c)}
            ]
            roles.columns |= {
                "date": [c] for c in dated[::-1] if self.sheet.distinct(c) and self._holds(c, is_date)
            }
        self._add(roles, "round")
        if "date" not in roles.columns or not (roles.sides or "match" in roles.columns):
            self._add(roles, "event")
        self._add(roles, "neutral", test=_is_flag, sure=True)
        self._add(roles, "context")
        self._add(roles, "duration", test=is_number)
        self._add(roles, "status")

    def _add(
        self,
        roles: Roles,
        names: str,
        *,
        role: str | None = None,
        test: Callable[[str], object] | None = None,
        sure: bool = False,
    ) -> None:
        """Gives a role to the likeliest free column whose contents pass the test.

        If `sure`, a column with the role's own name serves when none passes, so that its rows are reported.
        """
        role = role or names
        if role in roles.columns:
            return
        used = roles.used()
        if names in self.given:
            if columns := [column for column in self.given[names] if role == names or column not in used]:
                roles.columns[role] = columns
            return
        free = [c for name in SINGLES[names].split() for c in self.named.get(name, ()) if c not in used]
        filled = [column for column in free if self.sheet.distinct(column)]
        passing = [column for column in filled if test is None or self._holds(column, test)]
        own = [c for c in free if squashed(c) in (role, "result" if role == "score" else role)]
        # A column with the role's own name may be empty at the top only.
        passing += [column for column in own if sure or column not in filled]
        if passing:
            roles.columns[role] = passing if role == "status" else passing[:1]

    def _holds(self, column: str, test: Callable[[str], object]) -> bool:
        """Whether most of the first cells pass, judging each value once."""
        texts = [text for text in self.sheet.sample(column) if text not in NO_VALUE][:60]
        passed = {text: test(text) for text in {*texts}}
        return mostly(texts, passed.get)


def _is_flag(text: str) -> bool:
    return parse_flag(text) is not None


def _holds_scores(text: str) -> bool:
    outcome = parse_result(text, OWN_RESULTS)
    return outcome is not None and text not in ("0", "0.0")


def _inferred(sheet: Sheet) -> dict[str, list[str]]:
    """The roles that the contents alone leave no doubt about, or none."""
    kinds: dict[str, list[str]] = {"date": [], "time": [], "score": [], "number": [], "name": []}
    for column in sheet.columns:
        texts = [text for text in sheet.distinct(column) if text not in NO_VALUE]
        if not texts:
            continue
        if mostly(texts, lambda text: len(text) > 5 and is_date(text)):
            kind = "date"
        elif all(len(text) > 4 and parse_clock(text) is not None for text in texts):
            kind = "time"
        elif all(map(is_number, texts)) and not any(":" in text for text in texts):
            kind = "score" if all(parse_result(text, {}) for text in texts) else "number"
        else:
            results = OWN_RESULTS | {"h": 1.0, "a": 0.0}
            kind = (
                "score" if 3 * sum(bool(parse_result(t, results)) for t in texts) > 2 * len(texts) else "name"
            )
        kinds[kind].append(column)
    names, scores, numbers = kinds["name"], kinds["score"], kinds["number"]
    found = {role: kinds[role][:1] for role in ("date", "time") if kinds[role]}
    if len(names) > 2:
        seen = {column: {*sheet.sample(column)} - NO_VALUE for column in names}
        names = [one for one in names if any(seen[one] & seen[other] for other in names if other != one)]
    if not names and len(numbers) == 2 and len(scores) == 1:
        names, numbers = numbers, []
    counts = sorted(
        numbers + [c for c in scores if all(map(str.isdigit, sheet.distinct(c)))], key=sheet.columns.index
    )
    if len(names) == 3 and not scores:
        rows = list(zip(*map(sheet.sample, names), strict=True))
        if all(third in (one, other, "") or third in DRAWS for one, other, third in rows):
            return {"a": names[:1], "b": names[1:2], "winner": names[2:]} | found
    if len(names) != 2:
        return {}
    # A column of numbers to the left of both names counts the rows or the rounds.
    counts = [column for column in counts if sheet.columns.index(column) > sheet.columns.index(names[0])]
    if len(counts) == 2 and {*scores} <= {*counts}:
        return {"a": names[:1], "b": names[1:], "points_a": counts[:1], "points_b": counts[1:]} | found
    return {"a": names[:1], "b": names[1:], "score": scores} | found if len(scores) == 1 else {}
