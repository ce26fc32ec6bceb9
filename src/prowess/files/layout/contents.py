"""Proposes how the matches of a line-up ended from the contents of columns whose headings do not say."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from prowess.files.layout.endings import Ending, EndingFinder, Evidence, meanings, scores_by_points
from prowess.files.layout.marks import own_words
from prowess.files.layout.pools import are_alike
from prowess.files.layout.survey import Column, columns_of
from prowess.files.values.results import DRAWS, named_side, winners_name
from prowess.files.words import NOUNS, marks

_MOST_POINTS = 300
"""Under an unknown heading, greater figures are likelier to be ratings or attendances than points."""


def endings_by_contents(finder: EndingFinder) -> list[Ending]:
    """One ending where two columns bear each other out; otherwise all that are possible."""
    survey = finder.survey
    unused = [one for one in survey.free if one not in finder.lineup.seats and not survey.has_other_role(one)][:100]
    if sets := _set_points(finder, unused):
        return [Ending({"set_points": sets})]
    pairs, stated = list(_points(finder, unused)), list(_stated(finder, unused))
    confirmed: dict[Column, Ending] = {}
    for points in [pair.roles["points"] for pair in pairs if finder.two and "points" in pair.roles]:
        for ending in stated:
            if _agree(_scores(finder, ending), scores_by_points(points)):
                confirmed.setdefault(columns_of(ending.roles)[0], Ending(ending.roles | {"points": points}))
        for column in unused:
            if column not in points and len(column.cells) > 7 and (learnt := meanings(column, points)):
                confirmed.setdefault(column, Ending({"score": [column], "points": points}, result_words=learnt))
    if confirmed:
        # Several columns may state one result, as a winner's name and a flag do.
        return list({ending.roles["points"][0]: ending for ending in reversed(confirmed.values())}.values())
    paired = {column for pair in pairs for column in columns_of(pair.roles)}
    stated = [ending for ending in stated if paired.isdisjoint(columns_of(ending.roles))] or stated[: not pairs]
    written = [ending for ending in stated if "score" in ending.roles and ending.evidence]
    winners = [ending for ending in stated if "winner" in ending.roles and ending.evidence]
    if len(written) == len(winners) == 1:
        by_score, by_name = _scores(finder, written[0]), _scores(finder, winners[0])
        if _agree(by_score, by_name) or 0 not in by_score:
            return [Ending(winners[0].roles | {"scoreline": written[0].roles["score"]})]
    return stated + [replace(pair, evidence=Evidence.DOUBTFUL) if written else pair for pair in pairs]


def _stated(finder: EndingFinder, unused: list[Column]) -> Iterator[Ending]:
    """Columns that name a side of their row, or that hold results."""
    for column in unused:
        values = set(column.values)
        if column.kind == "name" and column.holds(finder.names_a_side, 0.9):
            loser = any(mark[:2] == ("winner", 1) for mark in marks(column.name))
            ending = Ending({"winner": [column]}, Evidence.LIKELY)
            in_its_row = _scores(finder, ending, missing=0.5).count(None) <= len(column.cells) / 10
            if in_its_row and not (loser or column.says("not_winner") or column.says("official")):
                yield ending
        elif not finder.two or column.says("not_points"):
            continue
        elif column.kind == "result" and not values <= {"true", "false", "yes", "no", "y", "n", "t", "x"}:
            if values & {"1-0", "0-1"} == {"1-0", "0-1"} and values <= {"1-0", "0-1", "1/2-1/2", "1/2- 1/2", "*"}:
                yield Ending({"score": [column]})
            elif len(values) > 1 or not finder.survey.grid.headed or len(column.cells) < 3:
                yield Ending({"score": [column]}, Evidence.LIKELY)
        elif values and column.holds_results(0.75):
            # A heading says whose result 1 and 0 are. With no header at all, they can only be the first side's.
            after = column.position > finder.lineup.seats[0].position
            yield Ending({"score": [column]}, Evidence(after and not finder.survey.grid.headed))
        elif values and values - DRAWS <= {"0", "1", "2"}:
            yield Ending({"winner": [column]}, Evidence.DOUBTFUL)


def _scores(finder: EndingFinder, ending: Ending, missing: float | None = None) -> list[float | None]:
    """For each of the first rows, the first side's score."""
    if "score" in ending.roles:
        return [result.score for result in ending.roles["score"][0].results]

    def score(row: int, text: str) -> float | None:
        sides = [
            n for n, side in enumerate(finder.sides) if any(seat.cells[row] == winners_name(text) for seat in side)
        ]
        side = sides[0] if sides else named_side(text, finder.side_words)
        return missing if not text else 0.5 if text in DRAWS else None if side is None else float(side == 0)

    return [score(row, text) for row, text in enumerate(ending.roles["winner"][0].cells)]


def _agree(stated: list[float | None], by_points: list[float | None]) -> bool:
    pairs = [(one, other) for one, other in zip(stated, by_points, strict=True) if one is not None and other in (0, 1)]
    return len(pairs) > 2 and len(set(pairs)) > 1 and sum(one == other for one, other in pairs) >= 0.9 * len(pairs)


def _set_points(finder: EndingFinder, unused: list[Column]) -> list[Column]:
    """A column for each side in each set, as in p1_set1, p2_set1, p1_set2 and so on."""
    for groups in finder.groups if finder.two else ():
        sets = [pair for rest, pair in groups.items() if len(pair) == 2 and NOUNS["period"].intersection(rest)]
        columns = [pair[side] for pair in sets for side in (0, 1)]
        if len(sets) > 1 and all(
            column in unused and (column.kind == "number" or not column.values) for column in columns
        ):
            return columns
    return []


def _points(finder: EndingFinder, unused: list[Column]) -> Iterator[Ending]:
    """Numeric columns that pair up with the sides: by their marks, by their headings' shape, or by their places."""
    numeric = [one for one in unused if one.kind == "number" and not one.says("not_points") and not _counts_rows(one)]
    count = len(finder.sides)
    groups = [
        [pair[side] for side in range(count)] for one in finder.groups for pair in one.values() if len(pair) == count
    ]
    marked = list({tuple(columns): columns for columns in groups if set(columns) <= set(numeric)}.values())
    own = [[column for column in numeric if said.intersection(column.words)] for said in own_words(finder.sides)]
    if not marked and finder.survey.grid.headed and all(len(columns) == 1 for columns in own):
        marked = [[columns[0] for columns in own]]
    for columns in marked:
        yield from _judged(finder, columns, likely=True)
    after = [column for column in numeric if column.position > min(seat.position for seat in finder.lineup.seats) - 2]
    after = (
        after
        if len(after) == 2 and finder.survey.grid.headed
        else [c for c in after if c.position > finder.lineup.seats[0].position]
    )
    for pair in combinations(after[:12], 2) if finder.two and not marked else ():
        families = {mark.family for mark in marks(pair[0].name)} & {mark.family for mark in marks(pair[1].name)}
        alike = are_alike(*pair) and not (families & {"own", "home"} and finder.lineup.family in ("own", "home"))
        if (
            (alike or len(after) == 2)
            and "winner" not in families
            and (len(after) == 2 or pair[1].position - pair[0].position < 3)
        ):
            in_order = finder.sides[0][0].position < finder.sides[1][0].position
            yield from _judged(finder, list(pair if in_order else pair[::-1]), likely=alike)


def _judged(finder: EndingFinder, columns: list[Column], likely: bool) -> Iterator[Ending]:
    """Figures that stay with a player, as an age does, are no points. Those that run 1, 2, 3 in a row may be places."""
    by_player = defaultdict(list)
    for side, column in zip(finder.sides, columns, strict=True):
        for *team, number in zip(*[seat.cells for seat in side], column.numbers, strict=True):
            by_player[tuple(team)] += [] if number is None else [number]
    if sum(len(numbers) - 1 for numbers in by_player.values()) > 5 and all(
        len({*one}) < 2 for one in by_player.values()
    ):
        return
    rows = [sorted(one for one in row if one is not None) for row in zip(*[c.numbers for c in columns], strict=True)]
    numbers = [number for row in rows for number in row]
    if all(row == list(range(1, len(row) + 1)) for row in rows):
        yield Ending({"rank": columns}, Evidence.DOUBTFUL)
        likely = likely and not finder.survey.grid.headed
    plausible = all(number % 0.5 == 0 and -1 <= number <= _MOST_POINTS for number in numbers)
    said = columns[0].says("points") or columns[0].says("result") or all(column.untitled for column in columns)
    yield Ending({"points": columns}, Evidence(likely and (plausible or said)))


def _counts_rows(column: Column) -> bool:
    steps = [later - earlier for earlier, later in pairwise(one for one in column.numbers if one is not None)]
    return len(steps) > 3 and steps.count(1) >= 0.8 * len(steps)
