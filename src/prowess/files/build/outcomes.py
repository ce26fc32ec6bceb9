"""Reads how a row's match ended, from a column of results or of winners."""

import re
from dataclasses import dataclass, replace

import polars as pl

from prowess.files.build.rows import Rows
from prowess.files.layout.model import Layout
from prowess.files.options import ReadOptions, command_line
from prowess.files.values.cells import Distinct, joined, plain, replaced
from prowess.files.values.numbers import parse_number
from prowess.files.values.results import (
    BYE,
    CALLED_OFF,
    DRAWS,
    RESULT_WORDS,
    WALKOVER,
    CellResult,
    column_words,
    holds_sets,
    named_side,
    parse_result,
    winners_name,
)
from prowess.files.words import squashed, words
from prowess.model.names import name_key

DRAW = -1

_MANGLED = re.compile(r"\d:\d\d:00$|^\d\d?-[a-z]{3}$|^[a-z]{3}-\d\d$")


@dataclass
class Stated:
    """What a column says of each row."""

    column: str
    values: pl.Series
    """The first side's score; or, among more than two sides, the winner's number or DRAW."""
    unread: pl.Series
    advice: str = ""
    points: list[pl.Series] | None = None


def read_scores(rows: Rows, layout: Layout, options: ReadOptions, fractional: bool) -> Stated:
    """A column of results for two sides, or a column for each set."""
    if points := [rows.frame[column] for column in layout.columns.get("set_points", ())]:
        sets = [joined(pair, "-") for pair in zip(points[::2], points[1::2], strict=True)]
        stated = _written_scores(rows, layout, points[0].name, Distinct.of(joined(sets)).plain(), options, False)
        return replace(stated, advice="and the figures after it are not the points of sets, each from 0 to 99")
    column, *others = layout.columns["score"]
    scores = rows.frame[column]
    if not layout.result_words and _are_scores(scores, fractional):
        stated = Stated(column, scores.cast(pl.Float64), rows.none)
    else:
        cells = Distinct.of(rows.text((column, *others))).plain() if others else rows.cells(column)
        stated = _written_scores(rows, layout, column, cells, options, fractional)
    if other := layout.one("other_score"):
        stated.values = replaced(stated.values, ~rows.flags(other) & (stated.values == 0), 0.5)
    if layout.score_side:
        stated.values = 1 - stated.values
    return stated


def _are_scores(cells: pl.Series, fractional: bool) -> bool:
    if cells.has_nulls() or not (cells.dtype.is_float() or cells.dtype.is_integer()):
        return False
    whole = cells.is_between(0, 1) if fractional else (cells == 1) | (cells == 0)
    return whole.all() or (whole | (cells == 0.5)).all()


def _written_scores(
    rows: Rows, layout: Layout, column: str, cells: Distinct, options: ReadOptions, fractional: bool
) -> Stated:
    scores = RESULT_WORDS | column_words(cells.texts, squashed(column)) | dict(layout.result_words)

    def parse(text: str) -> CellResult | None:
        text, number = re.sub(r"^([bw])\+.*", r"\1", text), parse_number(text)  # Go writes W+3.5 and B+R.
        if (result := parse_result(text, scores)) or number is not None:
            return result or (CellResult(number) if fractional and 0 <= (number or 0) <= 1 else None)
        side = named_side(text, layout.side_words)
        return None if side is None else CellResult(float(side == layout.score_side))

    stated = _stated(rows, layout, column, cells, [parse(text) for text in cells.texts], options)
    stated.advice = "is not a result such as 1, 0.5, 0, 1-0, 3:1 or W"
    if {"1", "2"} <= {*cells.texts} <= {"", "0", "1", "2"}:
        stated.advice += " (if the column names the winning side, give --column winner=NAME)"
    elif any(map(_MANGLED.search, cells.texts)):
        stated.advice += " (a spreadsheet turns 2-1 into a date or a time, unless the column is formatted as text)"
    if stated.unread.any():
        # The column may hold the winner's name. An impossible score must not pass for a player's number.
        numeric = cells.where(parse_number(text) is not None for text in cells.texts)
        side = replaced(_side_by_name(rows, layout, column, options), numeric, None)
        stated.values = (side == layout.score_side).cast(pl.Float64).fill_null(stated.values)
        stated.unread &= side.is_null()
    return stated


def read_scoreline(rows: Rows, layout: Layout, column: str, options: ReadOptions) -> Stated:
    """A column that only adds to a result that stands elsewhere, so that no cell of it is bad."""
    cells = rows.cells(column)
    results = [parse_result(text) or CellResult() for text in cells.texts]
    if layout.family == "winner":
        # Level points or sets may hide a tie-break or a retirement, but `draw` and ½-½ hide nothing.
        drawn = [text in DRAWS or parse_number(text) == 0.5 for text in cells.texts]
        results = [
            one._replace(score=0.5 if plainly or one.points == (0.5, 0.5) else 1.0)
            for one, plainly in zip(results, drawn, strict=True)
        ]
    return _stated(rows, layout, column, cells, [*results], options)


def _stated(
    rows: Rows, layout: Layout, column: str, cells: Distinct, results: list[CellResult | None], options: ReadOptions
) -> Stated:
    said = [result or CellResult() for result in results]
    pairs = {result.points for result in said if result.points}
    # 1-0, ½-½ and 0-1 are results and not points, and beside them 0-0 says that neither player came.
    like_chess = all(sum(pair) in (0, 1) for pair in pairs)
    first, second = [side[0] for side in layout.sides]
    coloured = "white" in words(first)
    if like_chess and ((0.5, 0.5) in pairs or coloured or layout.family == "white"):
        said = [CellResult(left_out=WALKOVER) if result.points == (0, 0) else result for result in said]
    if pairs and layout.second_side_first:
        if like_chess and coloured:
            advice = command_line({"columns": {"a": [second], "b": [first]}})
            rows.note(f"1-0 in {column} is a win for {first}; if it is for {second}, give {advice}")
        else:
            rows.note(f"{column} gives the points of {second} first, as the columns stand")
            said = [_reversed(one)._replace(points=one.points[::-1]) if one.points else one for one in said]
    if options.lower_wins and not like_chess and layout.family != "winner":
        said = [_reversed(result) if result.points else result for result in said]
    for reason in (BYE, WALKOVER) if layout.one("score") != column else (BYE, WALKOVER, CALLED_OFF):
        rows.leave_out(cells.where(result.left_out == reason for result in said), reason)
    scores = cells.spread([result.score for result in said], pl.Float64)
    stated = Stated(column, scores, cells.where(result is None for result in results))
    if like_chess and layout.family == "own" and (venue := layout.one("venue")):
        turned = rows.where(venue, ("black", "b").__contains__) & cells.where(result.points for result in said)
        if turned.any():
            rows.note(f"1-0 in {column} is a win for White, whoever is named first")
            stated.values = (1 - scores).zip_with(turned, scores)
    if not like_chess and not holds_sets(cells.texts):
        points = [result.points or (None, None) for result in said]
        stated.points = [cells.spread(side, pl.Float64) for side in zip(*points, strict=True)]
    return stated


def _reversed(result: CellResult) -> CellResult:
    return result._replace(score=1 - (result.score or 0))


def read_winners(rows: Rows, layout: Layout, options: ReadOptions) -> Stated:
    """A column that names the winner, or the winning side."""
    column, known = layout.columns["winner"][0], layout.side_words
    by_name = _side_by_name(rows, layout, column, options)
    # Only the cells that name none of their row's players are left to read.
    cells = Distinct.of(rows.frame[column])
    texts = {
        code: plain(cells.values[code]).removesuffix(".0") for code in cells.codes.filter(by_name.is_null()).unique()
    }
    numbers = set(map(parse_number, texts.values()))
    if len(cells.values) <= 4 and {*cells.texts} - {""} == {"0", "1", "2"}:
        numbers.add(2)  # The players themselves may be called 1 and 2.
    said: dict[int, int | None] = {}
    for code, text in texts.items():
        # Beside 1 and 2, a 0 is a draw. Beside 1 alone, it may be either side.
        if text in DRAWS or text.startswith(("tie ", "draw ")) or (text == "0" and 2 in numbers and "0" not in known):
            said[code] = DRAW
        elif (side := named_side(text, known)) is not None:
            said[code] = side
        elif parse_number(text) is None and (result := parse_result(text, {})):
            if result.left_out in (BYE, WALKOVER, CALLED_OFF):
                rows.leave_out((cells.codes == code) & by_name.is_null(), result.left_out)
            if result.left_out or len(layout.sides) == 2:
                said[code] = {1.0: 0, 0.0: 1, 0.5: DRAW, None: None}[result.score]
    codes = range(len(cells.values))
    winner = by_name.fill_null(cells.spread(map(said.get, codes), pl.Int64)) if said else by_name
    if any(side not in (None, DRAW) and texts[code].isdigit() for code, side in said.items()):
        # The column counts sides, so a number that is also a player's id is a side's too.
        sides = [known.get(text) if text.isdigit() else None for text in cells.plain().texts]
        winner = cells.spread(sides, pl.Int64).fill_null(winner)
    unread = winner.is_null() & cells.codes.is_in(list(texts.keys() - said.keys())) if texts else rows.none
    advice = "is neither a player of this match, a side nor a draw"
    if 0 in numbers:
        advice += " (if 1 and 0 are the first side's win and loss, give --column score=NAME)"
    if len(layout.sides) == 2:
        winner = replaced(0.0 + winner if layout.score_side else 1.0 - winner, winner == DRAW, 0.5)
    return Stated(column, winner, unread, advice)


def _side_by_name(rows: Rows, layout: Layout, column: str, options: ReadOptions) -> pl.Series:
    """For each row, the side with the player or team that the column names."""
    members = [(side, member) for side, columns in enumerate(layout.sides) for member in columns]
    if ids := layout.columns.get("side_ids"):
        members = [(side, own) for (side, _), own in zip(members, ids, strict=True)]
    named, *players = Distinct.sharing([rows.frame[name] for name in (column, *[member for _, member in members])])
    keys: dict[frozenset[str] | str, int] = {}

    def number(text: str) -> int | None:
        if not (text := text.strip()):
            return None
        if not layout.team_separator:
            return keys.setdefault(name_key(winners_name(text), options.exact_names), len(keys))
        team = frozenset(name_key(part.strip(), options.exact_names) for part in text.split(layout.team_separator))
        return keys.setdefault(team, len(keys))

    numbers = pl.Series([number(text) for text in named.texts], dtype=pl.UInt32)
    winner = numbers.gather(named.codes)
    hits = [
        pl.when(pl.lit(winner == numbers.gather(cells.codes))).then(pl.lit(side, pl.Int64))
        for (side, _), cells in zip(members, players, strict=True)
    ]
    # A name that namesakes on both sides bear says nothing.
    plainly = pl.min_horizontal(hits) == pl.max_horizontal(hits) if rows.renamed else pl.lit(True)
    return pl.select(pl.when(plainly).then(pl.coalesce(hits))).to_series()
