"""Decides what each column of a sheet is for."""

import re
from collections.abc import Callable, Mapping, Sequence

from prowess.files import doubts
from prowess.files.cells import NO_VALUE, is_flag, is_number, mostly, parse_finish, parse_number, parse_place
from prowess.files.dates import is_date, is_time_of_day
from prowess.files.inference import inferred_roles, is_unmistakable, scorecard_columns
from prowess.files.results import DRAWS, OWN_RESULTS, Outcome, holds_sets, parse_result
from prowess.files.roles import VENUES, Roles, given_columns, listing, option
from prowess.files.sheet import Sheet
from prowess.files.sides import MarkedColumns, Sides, id_columns, named_side, side_words
from prowess.files.words import NAME_HALVES, RESULT, SINGLES, TALLIES, is_known, squashed, words
from prowess.model.errors import FileError

Test = Callable[[str], object]

_OTHER_DATES = {"birth", "birthday", "birthdate", "born", "dob", "joined", "updated", "modified", "registered"}
_FULL_DATE = re.compile(r"\d+([-/.])\d+\1\d+|[a-z]{3}.* \d{4}")
_OWN_NAMES = {"score": ("score", "result"), "date": ("date", "datum", "fecha")}
_ADVICE = (
    "Name them with --column a=NAME --column b=NAME --column score=NAME, or --column winner=NAME --column "
    "loser=NAME (NAME,NAME for a team), or --column match=NAME --column player=NAME --column rank=NAME"
)


def find_roles(sheet: Sheet, wanted: Mapping[str, str | Sequence[str]]) -> Roles:
    given = given_columns(sheet, sheet.roles) | given_columns(sheet, wanted)
    if not sheet.headed and not given.keys() & {"a", "loser", "player"}:
        given = inferred_roles(sheet) | given
    finder = _Finder(sheet, given)
    if roles := finder.per_match() or finder.per_participant():
        finder.add_ids(roles)
        return roles
    advice, guess = _ADVICE, inferred_roles(sheet)
    if not wanted and is_unmistakable(sheet, guess) and (roles := _Finder(sheet, guess).per_match()):
        return roles
    if len(finder.unscored) == 4:
        advice = f"{doubts.doubles_advice(finder.unscored)}. Or else: {advice}"
    elif guess:
        advice = f"Its contents suggest {' '.join(option(role, names) for role, names in guess.items())}"
    elif 1 < len(cards := [column for column in scorecard_columns(sheet) if not is_known(column)]) < 60:
        advice += f". If each player has a column of points, give {option('points', cards)}"
    found = "Its columns are" if sheet.headed else "It has no header, so its columns are"
    unscored = " and ".join(side[0] for side in finder.unscored[:4])
    missing = f"how the matches of {unscored} ended" if unscored else "who played and who won"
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
            if column.endswith(".1") and column[:-2] not in sheet.head and squashed(column) in ("winner1", "winners1"):
                self.named.setdefault("winner", []).append(column)  # One of the winners tells the side.
        self.unscored: Sides = []
        """Sides for which no result was found."""

    def per_match(self) -> Roles | None:
        if len(self.given.get("player", ())) == 1:
            return None
        for family, sides in self._given_sides() or self._found_sides():
            roles = Roles(sides=sides, family=family)
            self._add_result(roles)
            if family == "first" and not roles.has("score", "winner", "points"):
                roles.family = "winner"
            if roles.family == "winner" or roles.has("score", "winner", "points", "rank", "won"):
                self._add_details(roles)
                if not self._given_sides():
                    doubts.check_all_play(self.sheet, roles)
                return roles
            self.unscored = self.unscored or sides
        return None

    def _given_sides(self) -> list[tuple[str, Sides]]:
        given = self.given
        if given.get("player"):
            return [("1", [[column] for column in given["player"]])]
        for first, second in (("a", "b"), ("winner", "loser")):
            if given.get(first) or given.get(second):
                sides = [given.get(role) or self.named.get(role, []) for role in (first, second)]
                if all(sides):
                    return [(first, sides)]
        if given.get("a") or given.get("b"):
            found = self._found_sides()
            return [(family, [given.get("a") or one[0], given.get("b") or one[1]]) for family, one in found]
        return []

    def _found_sides(self) -> list[tuple[str, Sides]]:
        """Names come before numbers, and beside a column of names, `W` and `L` are only tallies."""
        found: list[tuple[str, Sides]] = []
        numbered: list[tuple[str, Sides]] = []
        has_names = bool(self._named_for("player"))
        for family, sides in self.marked.candidates():
            if not self.marked.holds_numbers(sides[0][0]):
                last = [self.named[name] for name in ("last", "lastplace") if name in self.named and family == "first"]
                found.append((family, sides + last[:1]))
            elif not has_names or family == "own" or "id" in words(sides[0][0]):
                numbered.append((family, sides))
        if not found and len(points := self.given.get("points", ())) > 1:
            numbered.append(("scorecard", [[column] for column in points]))
        return found + numbered

    def _add_result(self, roles: Roles) -> None:
        given, sides, two = self.given, roles.sides, len(roles.sides) == 2
        if points := given.get("points", self._given_points(self.marked.points(sides))):
            roles.columns["points"] = points
        elif two and "score" not in given and (points := self._split_score()):
            roles.columns["points"] = points if self.sheet.precedes(sides[0][0], sides[1][0]) else points[::-1]
        if roles.family != "winner":
            self._add_stated(roles)
        if points and not given.keys() & {"points", "points_a", "points_b"} and self._are_tallies(roles):
            del roles.columns["points"]
        if two and (roles.family == "winner" or not points):
            self._add(roles, "score", role="scoreline", test=_holds_scores)
        decided = roles.family == "winner" or roles.has("score", "winner") or (points and two)
        if ranks := given.get("rank") or ([] if decided else self.marked.ranks(sides)):
            roles.columns["rank"] = ranks
        elif not (decided or two or "points" in given):
            won = dict(self.marked.of_one_side(sides, RESULT - {"score"}))
            if len(won) == len(sides) and all(self._holds(column, is_flag) for column in won.values()):
                roles.columns["won"] = list(won.values())
        for role in ("points", "rank"):
            if len(roles.columns.get(role, sides)) != len(sides):
                raise FileError(f"--column {role} needs a column for each of the {len(sides)} sides")
        if roles.has("score") and not two:
            raise FileError("--column score is for two sides: give --column points or --column rank")

    def _are_tallies(self, roles: Roles) -> bool:
        """Whether the points are totals so far: wins beside a result, or a chess player's beside 1-0."""
        results = {text.replace(" ", "") for one in roles.columns.get("score", ()) for text in self.sheet.distinct(one)}
        counted = words(roles.columns["points"][0])
        if "wins" in counted:
            return roles.family == "winner" or roles.has("score", "winner")
        return bool(results & {"1-0", "0-1"}) and not {"pts", "points", "punkte"}.isdisjoint(counted)

    def _split_score(self) -> list[str]:
        """Two columns of points under one heading."""
        for column in self._named_for("score"):
            pair = [
                one for one in (column, *self.sheet.under(column)) if any(map(str.isdigit, self.sheet.distinct(one)))
            ]
            texts = [text for one in pair for text in self.sheet.distinct(one)]
            if len(pair) == 2 and pair[0] == column and mostly(texts, is_number):
                small = all((parse_number(text) or 0) <= 2 for text in texts)
                if small or not all(map(_is_result, self.sheet.distinct(column))):
                    return pair
        return []

    def _given_points(self, found: list[str]) -> list[str]:
        halves = [self.given.get(f"points_{side}") for side in "ab"]
        if halves == [None, None]:
            return found
        found = found or [self.named.get(f"points{side}", [""])[0] for side in "ab"]
        pair = [found[side] if half is None else "".join(half) for side, half in enumerate(halves)]
        return pair if all(pair) else []

    def _add_stated(self, roles: Roles) -> None:
        """A column that names the winner, or else one that gives a side's result."""
        if self.given.get("score") and not self.given.get("winner"):
            roles.columns["score"] = self.given["score"]
            return
        names = {text for side in roles.sides for column in side for text in self.sheet.sample(column)}
        ids = id_columns([column for side in roles.sides for column in side], self.free)
        names |= {text for column in ids for text in self.sheet.sample(column)}
        known = side_words(roles.sides)

        def names_a_side(text: str) -> bool:
            return text in names or text in DRAWS or named_side(text, known) is not None

        self._add(roles, "winner", test=names_a_side)
        if winner := roles.one("winner"):
            if ids and "id" in words(winner):
                roles.columns["side_ids"] = ids
            won = {None if text in names else named_side(text, known) for text in self.sheet.distinct(winner)}
            if len(roles.sides) == 4 and won and won <= {0, 1} and "player" not in self.given:
                raise FileError(
                    f"{self.sheet.name}: {winner} is always 1 or 2. {doubts.doubles_advice(roles.sides)}; "
                    f"if each plays alone, {option('player', [side[0] for side in roles.sides])}"
                )
        if len(roles.sides) == 2 and not roles.has("winner"):
            self._add(roles, "score", test=lambda text: names_a_side(text) or _is_result(text))
            if not roles.has("score") and "score" not in self.given:
                sets = [c for c in self.free if re.fullmatch(r"(?:set|game|score|leg|frame)\d", squashed(c))]
                if len(sets) > 1 and all(self._holds(column, _is_scoreline) for column in sets):
                    roles.columns["score"] = sets
                else:
                    self._add_own_result(roles)
            elif "score" not in self.given:
                self._weigh_words(roles)
        unsided = doubts.winners_first(self.sheet, roles.columns.get("score", []))
        if not roles.has("winner", "score", "points") or unsided:
            self._add(roles, "winner", sure=True, test=names_a_side)
        if len(roles.sides) == 2 and not roles.has("winner") and (roles.family == "a" or not roles.has("points")):
            self._add(roles, "score", sure=True, test=_is_result)

    def _weigh_words(self, roles: Roles) -> None:
        """Won and Lost outweigh a score that gives the winner's figure first, unless they are the log keeper's."""
        scores = self._named_for("score")
        columns = [*scores, *[column for column in self.free if "lost to" in self.sheet.distinct(column)]]
        worded = next((column for column in columns if doubts.says_lost(self.sheet, column)), None)
        if worded is None:
            return
        others = [column for column in scores if column != worded and self._holds(column, _is_scoreline_or_sets)]
        others = [column for column in others if self.sheet.distinct(column)]
        unsided = doubts.winners_first(self.sheet, others)
        if roles.family in ("home", "white") and (keeper := doubts.keeper(self.sheet, roles.sides)):
            if not roles.has("points") and (unsided or not others):
                raise doubts.whose_results(self.sheet, worded, keeper, roles.sides[0][0])
            if others:
                roles.columns["score"] = others[:1]
            else:
                del roles.columns["score"]
        elif unsided or roles.family == "own":
            roles.columns["score"] = [worded]

    def _add_own_result(self, roles: Roles) -> None:
        """A column such as `result1` or `home_win`."""
        marked = self.marked.of_one_side(roles.sides, RESULT)
        own = [(side, c) for side, c in marked if c not in roles.used() and self._holds(c, _is_result)]
        flags = all(self._holds(column, is_flag) for _, column in own)
        if own and not doubts.are_two_scorelines(self.sheet, [column for _, column in own]):
            roles.score_side, column = own[0]
            roles.columns["score"] = [column]
            roles.score_is_flag = flags
            if flags and (others := [column for side, column in own if side != roles.score_side]):
                roles.columns["other_score"] = others[:1]

    def _add_details(self, roles: Roles) -> None:
        roles.quits = self.marked.quits(roles.sides)
        for side, role in enumerate(("quit_a", "quit_b")):
            if role in self.given:
                roles.quits.pop(side, None)
            if self.given.get(role):
                roles.quits[side] = self.given[role][0]
        self._add(roles, "match")
        if not roles.has("match") and "match" not in self.given:
            self._add(roles, "id")
        self._add(roles, "draw", test=is_flag)
        self._add(roles, "venue", test=VENUES.__contains__)
        venues = {*self.sheet.distinct(venue)} if (venue := roles.one("venue")) else set()
        if not (venues and roles.family in ("own", "winner")) and not {"home", "neutral"} <= venues:
            roles.columns.pop("venue", None)
        self._add_common(roles)
        if roles.has("date"):
            self._add(roles, "time", test=is_time_of_day)

    def per_participant(self) -> Roles | None:
        roles = Roles()
        halves = [[self.named[name][0] for name in half if name in self.named] for half in NAME_HALVES]
        if all(halves) and "player" not in {*self.given, *self.named}:
            roles.columns["player"] = [half[0] for half in halves]
        self._add(roles, "player")
        if not roles.has("player"):
            return None
        self._add_finish(roles)
        for role in ("match", "team", "quit", "guest"):
            self._add(roles, role)
        if not roles.has("rank", "score", "points", "strokes") or (self.unscored and not roles.has("match")):
            return None
        self._add_common(roles)
        if not roles.has("match"):
            self._add(roles, "gathering")
            ids = [text for column in self.named.get("id", []) for text in self.sheet.sample(column)]
            if len({*ids}) < len(ids):
                self._add(roles, "id", role="gathering")
        if not roles.has("match", "gathering", "date") and len(TALLIES & self.named.keys()) > 1:
            raise FileError(f"{self.sheet.name} is a table of standings, not of matches. For ratings, give --start")
        if "time" in self.given:
            self._add(roles, "time")
        return roles

    def add_ids(self, roles: Roles) -> None:
        names = [columns[0] if len(columns) == 1 else "name" for columns in roles.name_columns()]
        free = [c for c in self.free if c not in roles.used() or c in roles.columns.get("side_ids", ())]
        if ids := self.given.get("player_id", id_columns(names, free)):
            if len(ids) != len(names):
                raise FileError(f"--column player_id needs a column for each of {listing(names)}")
            roles.columns["player_id"] = ids

    def _add_finish(self, roles: Roles) -> None:
        """How each participant did: a place, a result, points or a time."""
        self._add(roles, "points", test=_is_finish, sure=not self.given.get("rank") and "rank" not in self.named)
        if self.given.get("rank") or not self.given.keys() & {"points", "score"}:
            self._add(roles, "rank", test=lambda text: parse_place(text) is not None, sure=True)
        rank = roles.one("rank")
        if rank and squashed(rank) == "result" and {0, 0.5} & {*map(parse_number, self.sheet.distinct(rank))}:
            del roles.columns["rank"]
        if not self.given.get("points") and not self.given.get("rank"):
            self._add(roles, "score", test=_is_result)
            self._add(roles, "winner", role="score", test=_is_result)
        if rank and roles.has("rank") and (score := roles.one("score")):
            # A rank or position that the winners do not head is a league's, or a place on the field.
            rows = zip(self.sheet.sample(rank), self.sheet.sample(score), strict=True)
            firsts = [parse_place(place) in (0, 1) for place, text in rows if _is_win(text)]
            del roles.columns["rank" if sum(firsts) < 0.9 * len(firsts) else "score"]
        # Those who did not finish a race often have no place, and DNF for a time.
        if not roles.has("score", "points") and (not roles.has("rank") or "" in self.sheet.sample(rank or "")):
            self._add(roles, "strokes", test=_is_finish)

    def _add_common(self, roles: Roles) -> None:
        self._add_date(roles)
        self._add(roles, "round")
        if not roles.has("date") or not (roles.sides or roles.has("match")):
            self._add(roles, "event")
        self._add(roles, "neutral", test=is_flag, sure=True)
        self._add(roles, "context")
        self._add(roles, "duration", test=is_number)
        self._add(roles, "status")

    def _add_date(self, roles: Roles) -> None:
        parts = [self.named[name][0] for name in ("year", "month", "day") if name in self.named]
        if len(parts) == 3 and "date" not in {*self.named, *self.given}:
            roles.columns["date"] = parts
        self._add(roles, "date", test=is_date)
        if "date" in self.given:
            return
        # Under a name such as `time`, 1800 is no year and 45000 no spreadsheet's day.
        self._add(roles, "moment", role="date", test=lambda text: is_date(text) and (parse_number(text) or 1e7) >= 1e7)
        self._add(roles, "date", test=is_date, sure=True)
        for column in (
            sorted(self.free, key=lambda column: "date" not in words(column)) if not roles.has("date") else ()
        ):
            said, texts = {*words(column)}, self.sheet.distinct(column)
            if said & _OTHER_DATES or column in roles.used() or not self._holds(column, is_date):
                continue
            # Under an unknown name, only dates that could be nothing else count.
            if texts and (said & {"date", "timestamp"} or all(map(_FULL_DATE.search, texts))):
                roles.columns["date"] = [column]
                return

    def _add(self, roles: Roles, names: str, *, role: str = "", test: Test | None = None, sure: bool = False) -> None:
        """Gives a role to the likeliest free column whose contents pass the test.

        `names` is a key of `SINGLES`, and the role too unless another is given. If `sure`, a column with
        the role's own name serves when none passes, so that its rows are reported.
        """
        role = role or names
        if roles.has(role):
            return
        used = roles.used()
        if names in self.given:
            if columns := [column for column in self.given[names] if role == names or column not in used]:
                roles.columns[role] = columns
            return
        free = [column for column in self._named_for(names) if column not in used]
        filled = [column for column in free if self.sheet.distinct(column)]
        passing = [column for column in filled if test is None or self._holds(column, test)]
        # Such a column may also be empty at the top only.
        own = [column for column in free if squashed(column) in _OWN_NAMES.get(role, (role,))]
        passing += [column for column in own if column not in passing and (sure or column not in filled)]
        if passing:
            roles.columns[role] = passing if names in ("status", "gathering") else passing[:1]

    def _named_for(self, names: str) -> list[str]:
        """The free columns under one of the names that `SINGLES` has for this key, the likeliest first."""
        return [column for name in SINGLES[names].split() for column in self.named.get(name, ())]

    def _holds(self, column: str, test: Test) -> bool:
        """Whether most of the first cells pass, judging each value once."""
        texts = [text for text in self.sheet.sample(column) if text not in NO_VALUE][:60]
        return mostly(texts, {text: test(text) for text in {*texts}}.get)


def _is_result(text: str) -> bool:
    return parse_result(text, OWN_RESULTS) is not None


def _holds_scores(text: str) -> bool:
    return _is_result(text) and parse_number(text) != 0


def _is_win(text: str) -> bool:
    return parse_result(text, OWN_RESULTS) == Outcome(1.0)


def _is_scoreline(text: str) -> bool:
    return bool(re.fullmatch(r"\d+ ?[-:] ?\d+(?: ?\(.*\))?", text))


def _is_scoreline_or_sets(text: str) -> bool:
    return _is_scoreline(text) or holds_sets([text])


def _is_finish(text: str) -> bool:
    return parse_finish(text) is not None
