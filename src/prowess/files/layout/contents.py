"""Proposes how the matches of a line-up ended from the contents of columns whose headings do not say."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import hypot
from statistics import mode

from prowess.files.layout.endings import Ending, EndingFinder, Evidence, meanings, scores_by_points
from prowess.files.layout.marks import Sides, own_words
from prowess.files.layout.pools import are_alike
from prowess.files.layout.survey import Column, columns_of
from prowess.files.values.results import DRAWS, named_side, winners_name
from prowess.files.words import CELL_WORDS, NOUNS, marks
from prowess.model.numbers import MAX_MAGNITUDE

Scores = list[float | None]
"""For each of the first rows, the first side's score."""

_MOST_POINTS = 300
"""Under an unknown heading, greater figures are likelier to be ratings or attendances than points."""


def endings_by_contents(finder: EndingFinder) -> list[Ending]:
    """One ending where two columns bear each other out; otherwise all that are possible."""
    survey = finder.survey
    unused = [one for one in survey.free if one not in finder.lineup.seats and not survey.has_other_role(one)][:100]
    if sets := _set_points(finder, unused):
        return [Ending({"set_points": sets})]
    points, stated = list(_points(finder, unused)), list(_stated(finder, unused))
    pairs = [one.roles["points"] for one in points if finder.two and "points" in one.roles]
    if confirmed := [ending for pair in pairs if (ending := _borne_out(finder, pair, stated, unused))]:
        return confirmed
    if len(points) == 1 and points[0].evidence:
        stated = [one for one in stated if set(columns_of(one.roles)).isdisjoint(columns_of(points[0].roles))]
    elif any(one.evidence for one in points):
        stated = [one if _column(one).kind != "number" else replace(one, evidence=Evidence.DOUBTFUL) for one in stated]
    likely = [one for one in stated if one.evidence]
    if (
        len(likely) > 1
        and finder.two
        and all(first_scores(finder, one) == first_scores(finder, likely[0]) for one in likely)
    ):
        # Two columns of winners who are always on one side also show who is on a side with whom.
        settles = all("winner" in one.roles for one in likely) and len(_column(likely[0]).cells) > 2
        return [replace(likely[-1], settles_sides=settles)]
    if len(likely) > 1 and all("winner" in one.roles for one in likely):
        stated = [replace(one, evidence=Evidence.DOUBTFUL) for one in stated]
    # A written result outweighs figures that only happen to pair up.
    outweighed = any("score" in one.roles or one.evidence == Evidence.SURE for one in likely)
    return stated + [replace(one, evidence=Evidence.DOUBTFUL) if outweighed else one for one in points]


def _column(ending: Ending) -> Column:
    return columns_of(ending.roles)[0]


def _borne_out(finder: EndingFinder, points: list[Column], stated: list[Ending], unused: list[Column]) -> Ending | None:
    """The ending in which another column agrees with these points, or has a few values that they explain."""
    by_points = scores_by_points(points)
    for ending in stated:
        rows = [
            row
            for row in zip(first_scores(finder, ending), by_points, strict=True)
            if row[0] is not None and row[1] in (0, 1)
        ]
        agreed = sum(one == other for one, other in rows)
        if _column(ending) not in points and len(rows) > 2 and len(set(rows)) > 1 and agreed >= 0.9 * len(rows):
            return replace(ending, roles=ending.roles | {"points": points}, evidence=Evidence.SURE)
    for column in unused:
        if column not in points and len(column.cells) > 7 and (learnt := meanings(column, points)):
            return Ending({"score": [column], "points": points}, result_words=learnt)
    return None


def _stated(finder: EndingFinder, unused: list[Column]) -> Iterator[Ending]:
    """Columns that name a side of their row, or that hold results."""
    headed = finder.survey.grid.headed
    of_the_second = [pair for groups in finder.groups[:1] for pair in groups.values() if 1 in pair]
    for column in unused:
        values = set(column.values)
        verdict = [
            mark.side for word in column.words if len(word) > 2 for mark in marks(word) if mark.family == "winner"
        ]
        if values and (column.kind == "name" or verdict) and column.holds(finder.names_a_side, 0.9):
            yield from _naming(finder, column, verdict)
        elif not values or not finder.two or (column.says("not_points") and not column.says("period")):
            continue
        elif any(column in pair.values() for pair in of_the_second) and not column.says("period"):
            continue  # The column is about one side only, as a record of wins and losses is.
        elif column.kind == "result" and not values <= CELL_WORDS["yes"] | CELL_WORDS["no"]:
            if {"1-0", "0-1"} <= values or len(values) > 1 or not headed or len(column.cells) < 3:
                like_chess = {"1-0", "0-1"} <= values and all(sum(one.points or ()) <= 1 for one in column.results)
                yield Ending({"score": [column]}, Evidence.SURE if like_chess else Evidence.LIKELY)
        elif column.holds_results(0.75):
            # A heading could say whose result 1 and 0 are. With no header at all, they can only be the first side's.
            after = column.position > finder.lineup.seats[0].position
            yield Ending({"score": [column]}, Evidence(after and not headed))
        elif {"1", "2"} <= values - DRAWS <= {"0", "1", "2"}:
            yield Ending({"winner": [column]}, Evidence.DOUBTFUL)


def _naming(finder: EndingFinder, column: Column, verdict: list[int]) -> Iterator[Ending]:
    """A column that names one of its row's sides names the winner, unless its heading says otherwise."""
    roles = {"winner": [column]} | ({"side_ids": finder.ids} if finder.ids and "id" in column.words else {})
    ending = Ending(roles, Evidence.SURE if verdict else Evidence.LIKELY, score_side=max(verdict, default=0))
    strays = sum(
        bool(text) and score is None for text, score in zip(column.cells, first_scores(finder, ending), strict=True)
    )
    in_its_row = "side_ids" in roles or strays <= len(column.cells) / 10
    if (
        in_its_row
        and (finder.two or not ending.score_side)
        and not column.says("not_winner")
        and not column.says("official")
    ):
        yield ending


def first_scores(finder: EndingFinder, ending: Ending) -> Scores:
    if "score" in ending.roles:
        return [result.score for result in _column(ending).results]

    def score(row: int, text: str) -> float | None:
        sides = [
            n for n, side in enumerate(finder.sides) if any(seat.cells[row] == winners_name(text) for seat in side)
        ]
        side = sides[0] if sides and text else named_side(text, finder.side_words)
        return 0.5 if text in DRAWS else None if side is None else float(side == ending.score_side)

    return [score(row, text) for row, text in enumerate(_column(ending).cells)]


def with_halves_judged(finder: EndingFinder, ending: Ending) -> Ending:
    """A result for two sides shows that there are two teams. They are the halves, unless the results say otherwise.

    The first and last columns are opponents either way, and show who is strong. If the strong players of the other
    columns then lose more than they win, those columns are on the wrong sides.
    """
    roles, seats = ending.roles, finder.lineup.seats
    # A winner's name says nothing about the partner.
    if not roles or "rank" in roles or any(not finder.names.isdisjoint(one.values) for one in roles.get("winner", ())):
        return ending
    scores = scores_by_points(roles["points"]) if "points" in roles else first_scores(finder, ending)
    leads = [0 if score is None else 2 * score - 1 for score in scores]
    strength: dict[str, float] = defaultdict(float)
    for first, last, lead in zip(seats[0].cells, seats[-1].cells, leads, strict=True):
        strength[first] += lead
        strength[last] -= lead
    inner = list(zip(seats[1].cells, seats[-2].cells, leads, strict=True))
    support = [(strength[one] - strength[other]) * lead for one, other, lead in inner]
    # Singles in the first two columns would be a team with no opponent.
    gaps = any(one and not other for one, other, _ in inner)
    # With no headings, two columns of which one is always the greater may hold anything.
    lopsided = not finder.survey.grid.headed and len(leads) > 8 and len(set(leads)) == 1
    return replace(ending, settles_sides=not gaps and not lopsided and sum(support) >= -2 * hypot(*support))


def _set_points(finder: EndingFinder, unused: list[Column]) -> list[Column]:
    """A column for each side in each set: p1_set1, p2_set1, p1_set2 and so on, or a list of pairs of points."""
    found = [[one for one in unused if one.says("points") and re.search(r"\D\.\d+\.[12]$", one.name)]]
    for groups in finder.groups:
        sets = [pair for rest, pair in groups.items() if len(pair) == 2 and NOUNS["period"].intersection(rest)]
        found.append([pair[side] for pair in sets for side in sorted(pair)])
    numeric = {column for column in unused if column.kind == "number" or not column.values}
    return next((one for one in found if finder.two and len(one) > 3 and len(one) % 2 == 0 and set(one) <= numeric), [])


def _points(finder: EndingFinder, unused: list[Column]) -> Iterator[Ending]:
    """Numeric columns that pair up with the sides: by their marks, by their headings' shape, or by their places."""
    # A word of the sides' own headings says whose figures these are, and not what they are.
    others = NOUNS["not_points"] - (set(finder.lineup.seats[0].words) - {"id"})
    numeric = [one for one in unused if one.kind == "number" and others.isdisjoint(one.words) and not _counts_rows(one)]
    groups = [tuple(pair[side] for side in sorted(pair)) for one in finder.groups for pair in one.values()]
    marked = [list(one) for one in dict.fromkeys(groups) if len(one) == len(finder.sides) and set(one) <= set(numeric)]
    own = [[one for one in numeric if _mentions(one, said)] for said in own_words(finder.sides)]
    if not marked and finder.survey.grid.headed and all(len(columns) == 1 for columns in own):
        marked = [[columns[0] for columns in own]]
    for columns in marked:
        yield from _judged(finder, columns, likely=True)
    # Figures to the left of all the names count the rows or the rounds.
    after = [column for column in numeric if column.position > min(seat.position for seat in finder.lineup.seats)]
    for pair in pairwise(after[:12]) if finder.two and not marked else ():
        families = {mark.family for mark in marks(pair[0].name)} & {mark.family for mark in marks(pair[1].name)}
        # Goals for and against may be those of the log's keeper, whichever side that is.
        alike = are_alike(*pair) and "own" not in families and not (families and finder.lineup.family == "own")
        alone, titled = len(after) == 2, not pair[0].untitled
        # Where the headings do not pair the columns, their figures must. The winner's points may always stand first.
        comparable = share_a_scale(list(pair)) or (alone and 0 not in scores_by_points(list(pair)))
        by_figures = (
            (alike or (alone and _may_be_rivals(*pair))) and comparable and _are_counts(list(pair), MAX_MAGNITUDE)
        )
        if (by_figures or (alike and (titled or alone))) and "winner" not in families:
            in_order = finder.sides[0][0].position < finder.sides[1][0].position
            yield from _judged(finder, list(pair if in_order else pair[::-1]), likely=alike, alone=alone)


def _may_be_rivals(one: Column, other: Column) -> bool:
    """Whether headings that are not alike may still be a pair. One scale is too little, as temp and wind show."""
    # A short heading is an abbreviation or a column's number, and could stand for anything.
    if any(len(column.key) < 4 or column.says("points") for column in (one, other)):
        return True
    both_marked = bool(marks(one.name) and marks(other.name))
    share_a_part = {*one.words} & {*other.words} or one.key[:3] == other.key[:3] or one.key[-3:] == other.key[-3:]
    if both_marked or share_a_part:
        return True
    # Goals are few, and a game that is played to a target ends on the same figure.
    highest = [max(pair) for pair in zip(one.figures, other.figures, strict=False)]
    target = mode(highest) if highest else None
    return 2 * sum(high <= 5 or high == target for high in highest) > len(highest)


def _mentions(column: Column, said: set[str]) -> bool:
    """Some languages join the side's word to the noun, as in Heimtore."""
    return any(word in column.words or (len(word) > 3 and word in column.key) for word in said)


def _judged(finder: EndingFinder, columns: list[Column], likely: bool, alone: bool = False) -> Iterator[Ending]:
    """Figures that stay with a player are no points. Those that run 1, 2, 3 in a row may be places.

    `alone` says that the row has no other figures.
    """
    if stay_with_players(finder.sides, columns):
        return
    if are_places(columns):
        yield Ending({"rank": columns}, Evidence.DOUBTFUL)
        likely = likely and not finder.survey.grid.headed
    said = columns[0].says("points") or columns[0].says("result") or (columns[0].untitled and alone)
    yield Ending({"points": columns}, Evidence(likely and (_are_counts(columns, _MOST_POINTS) or said)))


def _are_counts(columns: list[Column], most: float) -> bool:
    """Whether the figures are whole or halves. A -1 may stand for a match that was not played."""
    return all(number % 0.5 == 0 and -1 <= number <= most for column in columns for number in column.figures)


def share_a_scale(columns: list[Column]) -> bool:
    """Whether the columns' ranges overlap, as those of rivals' points do. A few figures show nothing either way."""
    filled = [column.figures for column in columns if len(column.figures) > 7]
    return len(filled) < 2 or max(map(min, filled)) < min(map(max, filled))


def stay_with_players(sides: Sides, columns: list[Column]) -> bool:
    """Whether each side's column has the same figure whenever the same players come again, as an age would."""
    by_player: dict[tuple[object, ...], list[float]] = defaultdict(list)
    for side, column in zip(sides, columns, strict=True):
        for *team, number in zip(*[seat.cells for seat in side], column.numbers, strict=True):
            by_player[tuple(team)] += [] if number is None else [number]
    return sum(len(own) - 1 for own in by_player.values()) > 5 and all(len(set(own)) < 2 for own in by_player.values())


def are_places(columns: list[Column]) -> bool:
    rows = [sorted(one for one in row if one is not None) for row in zip(*[c.numbers for c in columns], strict=True)]
    return sum(row == list(range(1, len(row) + 1)) for row in rows) >= 0.9 * len(rows)


def _counts_rows(column: Column) -> bool:
    steps = [later - earlier for earlier, later in pairwise(column.figures)]
    return len(steps) > 3 and steps.count(1) >= 0.8 * len(steps)
