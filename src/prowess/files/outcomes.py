"""Reads how a row's match ended, from a result, a winner or points."""

import re
from dataclasses import dataclass

import polars as pl

from prowess.files.cells import Distinct, is_number, parse_number, plain, replaced
from prowess.files.options import ReadOptions
from prowess.files.part import labels
from prowess.files.results import BYE, DRAWS, OWN_RESULTS, WALKOVER, Outcome, holds_sets, parse_result
from prowess.files.roles import Roles, option
from prowess.files.rows import Rows, both, either
from prowess.files.sides import named_side, side_words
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
    unread: pl.Series | None
    advice: str = ""
    points: list[pl.Series] | None = None


def read_scores(rows: Rows, roles: Roles, options: ReadOptions) -> Stated:
    """A column of results for two sides, or a column for each set."""
    column, *sets = roles.columns["score"]
    scores = rows.frame[column]
    if _are_scores(scores):
        stated = Stated(column, scores.cast(pl.Float64), None)
    else:
        stated = _written_scores(rows, roles, column, sets, options)
    if other := roles.one("other_score"):
        stated.values = replaced(stated.values, ~rows.flags(other) & (stated.values == 0), 0.5)
    if roles.score_side:
        stated.values = 1 - stated.values
    return stated


def _are_scores(cells: pl.Series) -> bool:
    if cells.has_nulls() or not (cells.dtype.is_float() or cells.dtype.is_integer()):
        return False
    whole = (cells == 1) | (cells == 0)
    return whole.all() or (whole | (cells == 0.5)).all()


def _written_scores(rows: Rows, roles: Roles, column: str, sets: list[str], options: ReadOptions) -> Stated:
    cells = Distinct.of(labels(rows, [column, *sets])).plain() if sets else rows.cells(column)
    known = side_words(roles.sides)
    scores = OWN_RESULTS | _codes(cells.texts, squashed(column))

    def parse(text: str) -> Outcome | None:
        text = re.sub(r"^([bw])\+.*", r"\1", text)  # Go writes W+3.5 and B+R.
        if (outcome := parse_result(text, scores)) or is_number(text):
            return outcome
        side = named_side(text, known)
        return None if side is None else Outcome(float(side == roles.score_side))

    stated = _stated(rows, roles, column, cells, [parse(text) for text in cells.texts], options)
    stated.advice = "is not a result such as 1, 0.5, 0, 1-0, 3:1 or W"
    if "2" in cells.texts:
        stated.advice += " (if the column names the winning side, give --column winner=NAME)"
    elif any(map(_MANGLED.search, cells.texts)):
        stated.advice += " (a spreadsheet turns 2-1 into a date or a time, unless the column is formatted as text)"
    if stated.unread is not None:
        # The column may hold the winner's name. An impossible score must not pass for a player's number.
        side = replaced(_side_by_name(rows, roles, column, options), cells.where(map(is_number, cells.texts)), None)
        stated.values = (side == roles.score_side).cast(pl.Float64).fill_null(stated.values)
        stated.unread &= side.is_null()
    return stated


def read_scoreline(rows: Rows, roles: Roles, column: str, options: ReadOptions) -> Stated:
    """A column that only adds to a result that stands elsewhere, so that no cell of it is bad."""
    cells = rows.cells(column)
    outcomes = [parse_result(text, OWN_RESULTS) or Outcome() for text in cells.texts]
    if roles.family == "winner":
        # Level points or sets may hide a tie-break or a retirement, but `draw` and ½-½ hide nothing.
        drawn = [text in DRAWS or parse_number(text) == 0.5 for text in cells.texts]
        outcomes = [
            one._replace(score=0.5 if plainly or one.points == (0.5, 0.5) else 1.0)
            for one, plainly in zip(outcomes, drawn, strict=True)
        ]
    return _stated(rows, roles, column, cells, [*outcomes], options)


def _stated(
    rows: Rows, roles: Roles, column: str, cells: Distinct, outcomes: list[Outcome | None], options: ReadOptions
) -> Stated:
    unread = cells.where(outcome is None for outcome in outcomes)
    said = [outcome or Outcome() for outcome in outcomes]
    pairs = {outcome.points for outcome in said if outcome.points}
    # 1-0, ½-½ and 0-1 are results and not points, and beside them 0-0 says that neither player came.
    like_chess = all(sum(pair) in (0, 1) for pair in pairs)
    first, second = [side[0] for side in roles.sides]
    coloured = "white" in words(first)
    if like_chess and ((0.5, 0.5) in pairs or coloured or roles.family == "white"):
        said = [Outcome(left_out=WALKOVER) if outcome.points == (0, 0) else outcome for outcome in said]
    if pairs and roles.family not in ("a", "own", "winner") and rows.sheet.precedes(second, first):
        if like_chess and coloured:
            advice = f"{option('a', [second])} {option('b', [first])}"
            rows.note(f"1-0 in {column} is a win for {first}; if it is for {second}, give {advice}")
        else:
            rows.note(f"{column} gives the points of {second} first, as the columns stand")
            said = [_reversed(one)._replace(points=one.points[::-1]) if one.points else one for one in said]
    if options.lower_wins and not like_chess and roles.family != "winner":
        said = [_reversed(outcome) if outcome.points else outcome for outcome in said]
    for reason in (BYE, WALKOVER):
        rows.leave_out(cells.where(outcome.left_out == reason for outcome in said), reason)
    stated = Stated(column, cells.spread([outcome.score for outcome in said], pl.Float64), unread)
    if like_chess and roles.family == "own" and (venue := roles.one("venue")):
        colours = rows.cells(venue)
        black = colours.where(text in ("black", "b") for text in colours.texts)
        if (turned := both(black, cells.where(outcome.points for outcome in said))) is not None:
            rows.note(f"1-0 in {column} is a win for White, whoever is named first")
            stated.values = (1 - stated.values).zip_with(turned, stated.values)
    if not like_chess and not holds_sets(cells.texts):
        points = [outcome.points or (None, None) for outcome in said]
        stated.points = [cells.spread(side, pl.Float64) for side in zip(*points, strict=True)]
    return stated


def _reversed(outcome: Outcome) -> Outcome:
    return outcome._replace(score=1 - (outcome.score or 0))


def _codes(texts: list[str], header: str) -> dict[str, float]:
    """Numbers that mean something else than a score, where the column as a whole shows it."""
    numbers = {parse_number(text) for text in texts[:100]} - {None}
    if 2 in numbers and numbers <= {1, 2} and DRAWS.intersection(texts):
        return {"2": 0.0}
    if -1 in numbers and numbers <= {1, 0, -1} and header != "score":
        return {"0": 0.5, "-1": 0.0}
    if "lost to" in texts:  # Beside it, `def.` is no default.
        return dict.fromkeys(("def", "def.", "defeated", "d.", "bt"), 1.0)
    # Among ways to lose, `abandoned` is one more.
    return {"abandoned": 0.0} if {"resigned", "checkmated", "timeout"}.intersection(texts) else {}


def read_winners(rows: Rows, roles: Roles, options: ReadOptions) -> Stated:
    """A column that names the winner, or the winning side."""
    column = roles.columns["winner"][0]
    cells, known = rows.cells(column), side_words(roles.sides)
    by_name = _side_by_name(rows, roles, column, options)
    open_codes = set(cells.codes.filter(by_name.is_null()).unique())
    numbers = {parse_number(cells.texts[code]) for code in open_codes}
    said: list[int | None] = [None] * len(cells.texts)
    unplayed: dict[int, str] = {}
    for code in open_codes:
        text = cells.texts[code].removesuffix(".0")
        # Beside 1 and 2, a 0 is a draw. Beside 1 alone, it may be either side.
        if text in DRAWS or text.startswith(("tie ", "draw ")) or (text == "0" and 2 in numbers and "0" not in known):
            said[code] = DRAW
        elif (side := named_side(text, known)) is not None:
            said[code] = side
        elif outcome := None if parse_number(text) is not None else parse_result(text, {}):
            if outcome.left_out:
                unplayed[code] = outcome.left_out
            elif len(roles.sides) == 2:
                said[code] = {1.0: 0, 0.0: 1}.get(outcome.score or 0, DRAW)
    winner = by_name.fill_null(cells.spread(said, pl.Int64))
    if any(said[code] not in (None, DRAW) and cells.texts[code].isdigit() for code in open_codes):
        # The column counts sides, so a number that is also a player's id is a side's too.
        sides = cells.spread([known.get(text) if text.isdigit() else None for text in cells.texts], pl.Int64)
        winner = sides.fill_null(winner)
    for reason in (BYE, WALKOVER):
        rows.leave_out(cells.where(unplayed.get(code) == reason for code in range(len(said))), reason)
    unread = both(cells.where(c in open_codes and c not in unplayed for c in range(len(said))), winner.is_null())
    advice = "is neither a player of this match, a side nor a draw"
    if 0 in numbers:
        advice += " (if 1 and 0 are the first side's win and loss, give --column score=NAME)"
    if len(roles.sides) == 2:
        winner = winner.replace_strict([0, 1, DRAW], [1.0, 0.0, 0.5], default=None, return_dtype=pl.Float64)
    return Stated(column, winner, unread, advice)


def _side_by_name(rows: Rows, roles: Roles, column: str, options: ReadOptions) -> pl.Series:
    """For each row, the side with the player or team that the column names."""
    members = [(side, member) for side, columns in enumerate(roles.sides) for member in columns]
    if ids := roles.columns.get("side_ids"):
        members = [(side, own) for (side, _), own in zip(members, ids, strict=True)]
    named, *players = Distinct.sharing([rows.frame[name] for name in (column, *[member for _, member in members])])
    keys: dict[frozenset[str], int] = {}

    def number(text: str) -> int | None:
        parts = text.split(options.team_separator) if options.team_separator else [text]
        key = frozenset(name_key(part.strip(), options.exact_names) for part in parts)
        return keys.setdefault(key, len(keys)) if plain(text) else None

    numbers = pl.Series([number(text) for text in named.texts], dtype=pl.UInt32)
    winner = numbers.gather(named.codes)
    hits = [
        pl.when(pl.lit(winner == numbers.gather(cells.codes))).then(pl.lit(side, pl.Int64))
        for (side, _), cells in zip(members, players, strict=True)
    ]
    # A name that namesakes on both sides bear says nothing.
    plainly = pl.min_horizontal(hits) == pl.max_horizontal(hits) if rows.renamed else pl.lit(True)
    return pl.select(pl.when(plainly).then(pl.coalesce(hits))).to_series()


def draws_by_status(rows: Rows, roles: Roles) -> pl.Series | None:
    """The rows that another column calls drawn."""
    statuses = map(rows.cells, roles.columns.get("status", ()))
    drawn = [cells.where(text in ("d", "draw", "tie", "stalemate") for text in cells.texts) for cells in statuses]
    return either(*drawn, *map(rows.flags, roles.columns.get("draw", ())))


def abandoned(rows: Rows, roles: Roles) -> pl.Series | None:
    statuses = [rows.cells(column) for column in roles.columns.get("status", ()) if squashed(column) == "termination"]
    return either(*[cells.where("abandon" in text for text in cells.texts) for cells in statuses])
