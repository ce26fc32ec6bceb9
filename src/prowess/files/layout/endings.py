"""Finds how the matches of a line-up ended, in the columns that the user or the headings name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

from prowess.files.layout.lineups import LineUp
from prowess.files.layout.marks import MarkedColumns, Rest, id_columns, side_words
from prowess.files.layout.survey import Column, Parse, Roles, Survey, columns_of
from prowess.files.values.numbers import parse_flag, parse_number, parse_place
from prowess.files.values.results import (
    DRAWS,
    RESULT_WORDS,
    compared,
    holds_sets,
    named_side,
    parse_result,
    winners_name,
)
from prowess.files.words import NOUN_LISTS, NOUNS, PLAYER_NOUNS, ROLE_HEADINGS
from prowess.model.errors import FileError

_SET_HEADING = re.compile(rf"(?:{'|'.join(NOUN_LISTS['period'])}|score)s?\d(?:score|result)?")


class Evidence(IntEnum):
    DOUBTFUL = 0
    LIKELY = 1
    """Nothing else in the row could be the result."""
    SURE = 2
    """A heading says so, or two columns bear each other out."""


@dataclass(frozen=True)
class Ending:
    """The columns that say how a match ended. `Layout` explains the fields."""

    roles: Roles
    evidence: Evidence = Evidence.SURE
    score_side: int = 0
    score_is_flag: bool = False
    result_words: Mapping[str, float] = field(default_factory=dict)
    doubt: str = ""
    settles_sides: bool = False
    """Whether these columns also prove how the players divide into sides."""


class EndingFinder:
    def __init__(self, survey: Survey, marked: MarkedColumns, lineup: LineUp) -> None:
        self.survey, self.given, self.lineup, self.sides = survey, survey.given, lineup, lineup.sides
        self.two = len(self.sides) == 2
        self.groups = list(marked.of_sides(self.sides))
        self.side_words = side_words(self.sides)
        self.ids = id_columns([seat.words for seat in lineup.seats], survey.free)
        self.names = {text for column in lineup.seats + self.ids for text in column.cells}

    def by_headings(self) -> Ending | None:
        given, seats, won_first = self.given, self.lineup.seats, self.lineup.family == "winner"
        points = given["points"] if "points" in given else self._points()
        ending = Ending({}) if won_first else self._stated(points)
        roles = dict(ending.roles)
        if points and (given.keys() & {"points", "points_a", "points_b"} or not _are_tallies(points, roles, won_first)):
            roles["points"] = points
        if self.two and (won_first or not points):
            scoreline = self.survey.find("score", seats + columns_of(roles), lambda one: one.holds(_is_a_score))
            roles["scoreline"] = [column for column in scoreline if column not in columns_of(roles)]
        decided = won_first or bool(ending.roles) or (points and self.two)
        roles["rank"] = given.get("rank") or ([] if decided else self.places())
        if not (decided or roles["rank"] or self.two or "points" in given):
            roles["won"] = self.paired(_noun("result", but="score"), lambda text: parse_flag(text) is not None)
        roles = {role: columns for role, columns in roles.items() if columns}
        for role in ("points", "rank"):
            if len(roles.get(role, self.sides)) != len(self.sides):
                raise FileError(f"--column {role} needs a column for each of the {len(self.sides)} sides")
        if "score" in roles and not self.two:
            raise FileError("--column score is for two sides: give --column points or --column rank")
        return replace(ending, roles=roles) if won_first or roles.keys() - {"scoreline"} else None

    def insisted(self) -> Ending | None:
        """A column called Winner or Result that cannot be read. Its rows are then reported as bad."""
        roles = ("winner", "score") if self.two else ("winner",)
        found = [(role, self.survey.under_own_name(role, self.lineup.seats)) for role in roles]
        return next((Ending({role: columns}) for role, columns in found if columns), None)

    def paired(self, fit: Callable[[Rest], int | None], parse: Parse) -> list[Column]:
        """A column for each side, under the headings that fit best."""
        for groups in self.groups:
            for *_, rest in sorted((fitness, len(rest), rest) for rest in groups if (fitness := fit(rest)) is not None):
                columns = [groups[rest][side] for side in sorted(groups[rest])]
                one_each = len(columns) == len(self.sides) and set(columns).isdisjoint(self.lineup.seats)
                if one_each and (all(column.holds(parse) for column in columns) or rest == ("points",)):
                    return columns
        return []

    def places(self) -> list[Column]:
        return self.paired(_noun("place"), parse_place)

    def of_one_side(self, nouns: str) -> Iterator[tuple[int, Column]]:
        """Columns such as `home_win` or `quit_b`, which need no partner, with their side."""
        for groups in self.groups:
            for rest, columns in groups.items():
                if _noun(nouns)(rest) is not None:
                    yield from sorted(one for one in columns.items() if one[1] not in self.lineup.seats)

    def names_a_side(self, text: str) -> bool:
        return winners_name(text) in self.names or text in DRAWS or named_side(text, self.side_words) is not None

    def _points(self) -> list[Column]:
        found = self.paired(_points_noun, parse_number)
        halves = [self.given.get(f"points_{side}") for side in "ab"]
        if halves != [None, None]:
            usual = [[column] for column in found] or [self.survey.headed([f"points{side}"]) for side in "ab"]
            chosen = [usual[side] if half is None else half for side, half in enumerate(halves)]
            return [half[0] for half in chosen] if all(chosen) else []
        # One heading may be merged over two columns of points.
        for column in self.survey.headed(ROLE_HEADINGS["score"]) if self.two and "score" not in self.given else ():
            pair = [one for one in (column, *self.survey.under(column)) if one.kind == "number"]
            if not found and len(pair) == 2 and pair[0] is column:
                small = all(number <= 2 for one in pair for number in one.figures)
                if small or not column.holds_results(1):
                    return pair if self.sides[0][0].position < self.sides[1][0].position else pair[::-1]
        return found

    def _stated(self, points: list[Column]) -> Ending:
        """A column that names the winner, or else one that gives a side's result."""
        survey, used = self.survey, self.lineup.seats + points
        if self.given.get("score") and not self.given.get("winner"):
            return Ending({"score": self.given["score"]})
        listed = [one for one in survey.headed(["winner1", "winners1"]) if one.name.endswith(".1") and one not in used]
        if winner := survey.find("winner", used, lambda column: column.holds(self.names_a_side)) or listed:
            if {"x", "o"} <= set(winner[0].values) - self.names:
                return Ending({"score": winner})  # In noughts and crosses, X is the first side and no draw.
            understood = "winner" in self.given or winner[0].holds(self.names_a_side, 0.9)
            if not understood and (learnt := meanings(winner[0], points)):
                return Ending({"score": winner}, result_words=learnt)
            return Ending({"winner": winner} | ({"side_ids": self.ids} if self.ids and "id" in winner[0].words else {}))
        ending = self._score(used, points) if self.two else Ending({})
        if winners_first(ending.roles.get("score", [])) and (winner := survey.under_own_name("winner", used)):
            return Ending({"winner": winner})
        if not ending.roles and points and self.two and self.lineup.family == "a":
            score = survey.under_own_name("score", used)
            return Ending({"score": score} if score and not meanings(score[0], points) else {})
        return ending

    def _score(self, used: list[Column], points: list[Column]) -> Ending:
        def is_result(column: Column) -> bool:
            return column.holds(lambda text: self.names_a_side(text) or parse_result(text, column.result_words))

        if "score" in self.given:
            return Ending({})
        if score := self.survey.find("score", used, is_result):
            return self._against_words(score, points)
        sets = [one for one in self.survey.free if _SET_HEADING.fullmatch(one.key)]
        if len(sets) > 1 and sets[0].values and all(column.holds(is_scoreline) for column in sets):
            # A tie-break between the sets belongs to one of them, and any other stands for the last set.
            outside = self.survey.columns[sets[-1].position + 1 :] + self.survey.columns[: sets[0].position]
            deciders = [one for one in outside if re.search("tie|tb$", one.key) and one.holds(is_scoreline)]
            return Ending({"score": sets + deciders[:1]})
        own = [(side, one) for side, one in self.of_one_side("result") if one not in used and one.holds_results()]
        if _are_two_scorelines([column for _, column in own if column.kind == "result"]):
            own = [(side, column) for side, column in own if column.kind != "result"]
        if not own:
            return Ending({})
        side, column = own[0]
        flags = all(one.holds_flags() for _, one in own)
        other = [one for number, one in own if number != side][:1] if flags else []
        return Ending(
            {"score": [column]} | ({"other_score": other} if other else {}), score_side=side, score_is_flag=flags
        )

    def _against_words(self, score: list[Column], points: list[Column]) -> Ending:
        """Won and Lost outweigh a score that gives the winner's figure first, unless they are the log keeper's."""
        scores = self.survey.headed(ROLE_HEADINGS["score"])
        verbs = [
            column for column in self.survey.free if column not in self.lineup.seats and "lost to" in column.values
        ]
        worded = verbs + [
            one for one in scores if {"l", "loss", "lost", "lose"} & {*one.values} and one.holds(RESULT_WORDS.get)
        ]
        if not worded:
            return Ending({"score": score})
        figures = [
            one for one in scores if one.values and one.holds(lambda text: is_scoreline(text) or holds_sets([text]))
        ]
        if self.lineup.family in ("home", "white") and (keeper := self._keeper()):
            if points or (figures and not winners_first(figures)):
                return Ending({"score": figures[:1]} if figures else {})
            doubt = (
                f"{worded[0].name} may say how {self.sides[0][0].name} fared, or how {keeper!r} did, who is in every "
                "match (in that case, add a column Winner with the winner's name)"
            )
            return Ending({"score": worded[:1]}, Evidence.DOUBTFUL, doubt=doubt)
        return Ending({"score": worded[:1] if winners_first(figures) or self.lineup.family == "own" else score})

    def _keeper(self) -> str | None:
        """The one player who is in every match, now on this side and now on that. The log is likely their own."""
        rows = [row for row in zip(*[side[0].cells for side in self.sides], strict=True) if all(row)]
        always = set.intersection(*map(set, rows)) if len(rows) > 3 else set()
        return always.pop() if len(always) == 1 and len({row.index(*always) for row in rows}) > 1 else None


def scores_by_points(points: list[Column]) -> list[float | None]:
    pairs = zip(points[0].numbers, points[1].numbers, strict=True)
    return [None if one is None or other is None else compared(one, other) for one, other in pairs]


def meanings(column: Column, points: list[Column]) -> dict[str, float]:
    """The first side's score for each of a column's few values, if the points settle them all."""
    if len(points) != 2 or not 1 < len(column.values) <= 4:
        return {}
    seen: dict[str, Counter[float]] = defaultdict(Counter)
    for text, score in zip(column.cells, scores_by_points(points), strict=True):
        if score is not None and text in column.values:
            seen[text][score] += 1
    usual = {text: scores.most_common(1)[0][0] for text, scores in seen.items()}
    agreed, rows = sum(seen[text][usual[text]] for text in seen), sum(scores.total() for scores in seen.values())
    settled = len(set(usual.values())) == len(column.values) < rows and agreed >= 0.9 * rows
    return usual if settled else {}


def winners_first(columns: list[Column]) -> bool:
    """Whether there are scorelines, and none of them starts with the lower figure."""
    scores = {result.score for column in columns for text in column.values if (result := parse_result(text, {}))}
    return 1 in scores and 0 not in scores


def is_scoreline(text: str) -> bool:
    return bool(re.fullmatch(r"\d+ ?[-:] ?\d+(?: ?\(.*\))?", text))


def _is_a_score(text: str) -> bool:
    return parse_result(text) is not None and parse_number(text) != 0


def _are_tallies(points: list[Column], stated: Roles, won_first: bool) -> bool:
    """Whether the points are totals so far: wins beside a result, or a chess player's points beside 1-0."""
    if "wins" in points[0].words:
        return won_first or bool(stated)
    results = {text.replace(" ", "") for column in stated.get("score", ()) for text in column.values}
    return bool(results & {"1-0", "0-1"}) and not {"pts", "points", "punkte"}.isdisjoint(points[0].words)


def _are_two_scorelines(columns: list[Column]) -> bool:
    """Whether each side's column holds a pair of its own, such as 1-12 in hurling, and not the other's reversed."""
    rows = [[one.points for one in row if one.points] for row in zip(*[c.results for c in columns[:2]], strict=True)]
    return any(len(row) == 2 and row[0] != row[1][::-1] for row in rows[:20])


def _points_noun(rest: Rest) -> int | None:
    """Lower for the headings that are likelier to hold points, and None for those that hold something else."""
    if not all(word in NOUNS["points"] or word in NOUNS["points_filler"] or word in PLAYER_NOUNS for word in rest):
        return None
    listed = NOUN_LISTS["points"]
    return min((listed.index(word) for word in rest if word in listed), default=None if rest else len(listed))


def _noun(nouns: str, but: str = "") -> Callable[[Rest], int | None]:
    def fit(rest: Rest) -> int | None:
        said = [word for word in rest if word not in PLAYER_NOUNS and word != "is"]
        return 0 if len(said) == 1 and said[0] in NOUNS[nouns] and said[0] != but else None

    return fit
