"""Reads how a row's match ended, from a result, a winner or points."""

from dataclasses import dataclass

import polars as pl

from prowess.files.cells import Distinct, parse_flag, parse_number, plain
from prowess.files.options import ReadOptions
from prowess.files.results import DRAWS, OWN_RESULTS, WALKOVER, Outcome, holds_sets, parse_result
from prowess.files.roles import Roles
from prowess.files.rows import Rows, both, either
from prowess.files.sides import named_side, side_words
from prowess.files.words import squashed
from prowess.names import name_key

DRAW = -1


@dataclass
class Stated:
    """What a column says of each row."""

    column: str
    values: pl.Series
    """The first side's score; or, among more than two sides, the winner's number or DRAW."""
    unread: pl.Series | None
    advice: str = ""
    points: list[pl.Series] | None = None


def read_scores(rows: Rows, roles: Roles, column: str, options: ReadOptions, lenient: bool = False) -> Stated:
    """A column of results for two sides. If `lenient`, it only adds to a result that stands elsewhere."""
    cells = rows.cells(column)
    words = OWN_RESULTS | ({} if lenient else _codes(cells.texts, squashed(column)))
    outcomes = [parse_result(text, words) for text in cells.texts]
    if not lenient and None in outcomes:
        known = side_words(roles.sides)
        for code, text in enumerate(cells.texts):
            if outcomes[code] is None and parse_number(text) is None:
                side = named_side(text, known)
                outcomes[code] = None if side is None else Outcome(float(side == roles.score_side))
    pairs = [outcome.points for outcome in outcomes if outcome and outcome.points]
    like_chess = all(sum(pair) in (0, 1) for pair in pairs)
    if like_chess and (any(0.5 in pair for pair in pairs) or roles.family == "white"):
        outcomes = [Outcome(left_out=WALKOVER) if one and one.points == (0, 0) else one for one in outcomes]
    if options.lower_wins:
        outcomes = [_reversed(one) if one and one.points and not like_chess else one for one in outcomes]
    for reason in sorted({one.left_out for one in outcomes if one and one.left_out}):
        if reason == WALKOVER or not (lenient or "points" in roles.columns or "status" in roles.columns):
            rows.leave_out(
                cells.where(
                    one and one.left_out == reason and text
                    for one, text in zip(outcomes, cells.texts, strict=True)
                ),
                reason,
            )
    stated = Stated(
        column,
        cells.spread([one and one.score for one in outcomes], pl.Float64),
        None if lenient else cells.where(one is None for one in outcomes),
        "is not a result such as 1, 0.5, 0, 1-0, 3:1 or W"
        + (
            f" (if it names the winner, give --column winner={column.replace('{', '').replace('}', '')})"
            * ("2" in cells.texts)
        ),
    )
    if pairs and not like_chess and not holds_sets(cells.texts):
        stated.points = [
            cells.spread([one and one.points and one.points[n] for one in outcomes], pl.Float64)
            for n in (0, 1)
        ]
    if stated.unread is not None:
        _add_names(stated, rows, roles, options)
    if roles.score_side and not lenient:
        stated.values = 1 - stated.values
    if other := roles.one("other_score"):
        others = rows.cells(other)
        neither = both(
            others.where(parse_flag(text) is False and text for text in others.texts),
            stated.values == roles.score_side,
        )
        stated.values = stated.values if neither is None else stated.values.set(neither.fill_null(False), 0.5)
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
    return {}


def _add_names(stated: Stated, rows: Rows, roles: Roles, options: ReadOptions) -> None:
    """A column of results may hold the winner's name."""
    side = _side_by_name(rows, roles, stated.column, options)
    stated.values = stated.values.fill_null((side == 0).cast(pl.Float64))
    stated.unread = both(stated.unread, side.is_null())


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
        if (
            text in DRAWS
            or text.startswith(("tie ", "draw "))
            or (text == "0" and 2 in numbers and "0" not in known)
        ):
            said[code] = DRAW
        elif (side := named_side(text, known)) is not None:
            said[code] = side
        elif outcome := None if parse_number(text) is not None else parse_result(text, {}):
            if outcome.left_out:
                unplayed[code] = outcome.left_out
            elif len(roles.sides) == 2:
                said[code] = {1: 0, 0: 1}.get(outcome.score or 0, DRAW)
    winner = by_name.fill_null(cells.spread(said, pl.Int64))
    if any(said[code] not in (None, DRAW) and cells.texts[code].isdigit() for code in open_codes):
        # The column counts sides, so a number that is also a player's id is a side's too.
        sides = cells.spread([known.get(text) if text.isdigit() else None for text in cells.texts], pl.Int64)
        winner = sides.fill_null(winner)
    rows.leave_out(cells.where(unplayed.get(code) == WALKOVER for code in range(len(said))), WALKOVER)
    unread = both(
        cells.where(c in open_codes and c not in unplayed for c in range(len(said))), winner.is_null()
    )
    advice = "is neither a player of this match, a side nor a draw"
    if 0 in numbers:
        advice += " (if 1 and 0 are the first side's win and loss, give --column score=NAME)"
    if len(roles.sides) == 2:
        winner = winner.replace_strict([0, 1, DRAW], [1.0, 0.0, 0.5], default=None, return_dtype=pl.Float64)
    return Stated(column, winner, unread, advice)


def _side_by_name(rows: Rows, roles: Roles, column: str, options: ReadOptions) -> pl.Series:
    """For each row, the side with the player or team that the column names."""
    members = [(side, member) for side, columns in enumerate(roles.sides) for member in columns]
    named, *players = Distinct.sharing(
        [rows.frame[name] for name in (column, *[member for _, member in members])]
    )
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
    return pl.select(pl.coalesce(hits)).to_series()


def draws_by_status(rows: Rows, roles: Roles) -> pl.Series | None:
    """The rows that another column calls drawn."""
    statuses = map(rows.cells, roles.columns.get("status", ()))
    drawn = [cells.where(text in ("draw", "tie", "stalemate") for text in cells.texts) for cells in statuses]
    return either(*drawn, *map(rows.flags, roles.columns.get("draw", ())))


def abandoned(rows: Rows, roles: Roles) -> pl.Series | None:
    statuses = [
        rows.cells(column) for column in roles.columns.get("status", ()) if squashed(column) == "termination"
    ]
    return either(*[cells.where("abandon" in text for text in cells.texts) for cells in statuses])
