"""The layout with a row per match: two sides or more, each in one column or several."""

from dataclasses import replace
from functools import reduce
from operator import and_, or_

import polars as pl

from prowess.files.build.mirrors import without_mirrors
from prowess.files.build.outcomes import DRAW, Stated, read_scoreline, read_scores, read_winners
from prowess.files.build.part import IGNORED, Part, details, leave_out_blank_rows, leave_out_non_matches, signed
from prowess.files.build.rows import NAME_TOO_LONG, Numbers, Rows
from prowess.files.build.seats import crowded, ranked, renumbered_sides, repeated
from prowess.files.layout.model import Layout
from prowess.files.options import ReadOptions
from prowess.files.values.cells import as_text, positions, replaced
from prowess.files.values.names import PlayerIndex
from prowess.files.values.numbers import parse_finish, parse_number, parse_place
from prowess.files.values.results import BYE, UNPLAYED, VENUES
from prowess.files.words import owners, squashed, words
from prowess.kernel import places_of
from prowess.model.match import MAX_PLAYERS

Columns = dict[str, pl.Series]

# Points that so often go against the result measure something else, such as a ranking.
_FEW_UPSETS, _UPSET_SHARE = 5, 0.2


class MatchBuilder:
    def __init__(self, rows: Rows, layout: Layout, index: PlayerIndex, options: ReadOptions, fractional: bool) -> None:
        self.rows, self.layout, self.index, self.options = rows, layout, index, options
        self.two = len(layout.sides) == 2
        columns = [column for side in layout.sides for column in side]
        self.duels = len(columns) == 2 and not layout.team_separator and layout.family != "scorecard"
        self.fractional = fractional and self.duels
        if layout.family == "scorecard":
            cells = [_owner(rows, *one) for one in zip(columns, owners(columns), strict=True)]
        else:
            cells = [rows.renamed.get(column, rows.frame[column]) for column in columns]
        # With a separator, the players are the cells' parts, and whole cells only show what is empty.
        whole = PlayerIndex(options.exact_names) if layout.team_separator else index
        self.names = dict(zip(columns, whole.number(cells, layout.has("winner") or layout.may_mirror), strict=True))
        self.empty = [reduce(and_, [self.names[column].missing for column in side]) for side in layout.sides]

    def build(self) -> Part:
        rows, layout = self.rows, self.layout
        rows.leave_out(reduce(or_, [names.bye for names in self.names.values()]), BYE)
        stated, scoreline = self._stated()
        parse = parse_number if self.two else parse_finish
        points = [rows.numbers(column, parse) for column in layout.columns.get("points", ())]
        ranks = [rows.numbers(column, parse_place) for column in layout.columns.get("rank", ())]
        self._leave_out(stated, points, ranks)
        self._reject(stated, points, ranks)
        written = next((one.points for one in (stated, scoreline) if one and one.points), [])
        margins = [signed(values, self.options.lower_wins) for values in [one.values for one in points] or written]
        found = details(rows, layout, self.options)
        home = self.two and layout.family not in ("winner", "scorecard")
        found["home"] = found.get("home", ~rows.none) if home else rows.none
        quits = {side: rows.flags(column) for side, column in layout.quits.items()}
        if self.two:
            own = self._two_sides(stated, margins, ranks, quits)
            if self.duels:
                return self._duels(found | own)
            places = list(places_of(own["score"]))
            margins = [own[name] for name in ("points_a", "points_b") if name in own]
            quits = {side: own[name] for side, name in enumerate(("quit_a", "quit_b")) if name in own}
        else:
            won = [2.0 - rows.flags(column) for column in layout.columns.get("won", ())]
            places = won or [one.values for one in ranks] or self._places(stated, margins)
        seats = self._seats(places, margins, quits)
        whole = Part(pl.DataFrame(found), seats, rows.grid, layout.one("id"))
        part = whole.take((~rows.out).arg_true()) if rows.out.any() else whole
        unplayed = whole.take(rows.unplayed.arg_true()) if rows.unplayed.any() else None
        return replace(part, seats=ranked(seats if part.seats is None else part.seats), unplayed=unplayed)

    def _stated(self) -> tuple[Stated | None, Stated | None]:
        """The result, and a scoreline that goes with it."""
        rows, layout = self.rows, self.layout
        scoreline = read_scoreline(rows, layout, column, self.options) if (column := layout.one("scoreline")) else None
        if layout.has("winner"):
            stated = read_winners(rows, layout, self.options)
        elif layout.has("score", "set_points"):
            stated = read_scores(rows, layout, self.options, self.fractional)
        elif layout.family == "winner" or not layout.has("points", "rank", "won"):
            # In a list of fixtures no result is read, and a draw stands in for it.
            score = 1.0 if layout.family == "winner" else 0.5 if self.two else DRAW
            stated = Stated(layout.sides[0][0], pl.repeat(score, len(rows), eager=True), rows.none)
            stated.values = stated.values if scoreline is None else scoreline.values.fill_null(score)
        else:
            return None, scoreline
        if self.two:
            drawn = self._status_is(("d", "draw", "tie", "stalemate"))
            drawn = reduce(or_, map(rows.flags, layout.columns.get("draw", ())), drawn)
            if layout.family != "winner" and not layout.has("draw"):
                drawn &= stated.values.is_null()
            stated.values = replaced(stated.values, drawn, 0.5)
            if scoreline is not None:
                stated.values = stated.values.fill_null(scoreline.values)
        return stated, scoreline

    def _status_is(self, texts: tuple[str, ...]) -> pl.Series:
        statuses = self.layout.columns.get("status", ())
        return reduce(or_, [self.rows.where(status, texts.__contains__) for status in statuses], self.rows.none)

    def _leave_out(self, stated: Stated | None, points: list[Numbers], ranks: list[Numbers]) -> None:
        rows, layout = self.rows, self.layout
        cells = {column: names.cells for column, names in self.names.items()}
        leave_out_non_matches(rows, layout, cells, self.empty[0] | self.empty[1])
        nameless = reduce(and_, self.empty)
        unsaid = [one.absent for one in points + ranks] + [~rows.flags(one) for one in layout.columns.get("won", ())]
        if stated is not None:
            takes_order = not layout.has("winner", "score", "set_points")
            unsaid.append(nameless if takes_order else stated.values.is_null() & ~stated.unread)
        undecided = reduce(and_, unsaid)
        leave_out_blank_rows(rows, undecided & nameless)
        rows.leave_out(undecided, UNPLAYED)
        if self.two and points:
            unstated = ~rows.none if stated is None else stated.values.is_null() | (stated.values == 0.5)
            rows.leave_out(_placeholders(points[0].values, points[1].values, stated is None) & unstated, UNPLAYED)
        if nameless.any():
            undated = [rows.frame[column].is_null() for column in layout.columns.get("date", ())]
            rows.leave_out(reduce(and_, undated, nameless), IGNORED)

    def _reject(self, stated: Stated | None, points: list[Numbers], ranks: list[Numbers]) -> None:
        rows, layout = self.rows, self.layout
        rows.reject_overflow()
        needed = layout.sides if self.two else layout.sides[: layout.family == "winner"]
        for members, empty in zip(needed, self.empty, strict=False):
            rows.reject(empty, f"a player is missing: {members[0]} is empty")
        for column, names in self.names.items() if not layout.team_separator else ():
            rows.reject(names.too_long, NAME_TOO_LONG, column)
        if stated is not None:
            rows.reject(stated.unread, f"{{}} {stated.advice}", stated.column)
        for role, numbers in (("points", points), ("rank", ranks)):
            for side, (column, one) in enumerate(zip(layout.columns.get(role, ()), numbers, strict=True)):
                rows.reject(one.unread, "{} is not a number", column)
                lacking = one.absent & ~self.empty[side]
                if lacking.any() and role == "points" and (stated is not None or layout.has("rank", "won")):
                    # Beside a result the points may be left out, but one side's NaN is a slip.
                    slip = rows.where(column, "nan".__eq__) & points[side - 1].values.is_not_null()
                    lacking &= slip | (stated.values.is_null() if stated else rows.none)
                rows.reject(lacking, "{} is missing, and another side's is not", column)

    def _two_sides(
        self, stated: Stated | None, margins: list[pl.Series], ranks: list[Numbers], quits: dict[int, pl.Series]
    ) -> Columns:
        by_points = _score(*margins) if margins else None
        score = stated.values if stated else _score(ranks[1].values, ranks[0].values) if ranks else _score(*margins)
        own = {}
        if by_points is not None:
            if "tie" in words(self.layout.sides[0][0]):
                score = replaced(score, by_points == 0.5, 0.5)
            elif self.layout.score_is_flag:
                score = replaced(score, (by_points == 0.5) & (score == self.layout.score_side), 0.5)
            score = score.fill_null(by_points)
            contrary = score.ne_missing(by_points)
            upsets = ((score - by_points).abs() == 1).sum() if contrary.any() else 0
            if upsets > max(_FEW_UPSETS, len(score) * _UPSET_SHARE):
                self.rows.note(f"the loser has the better points in {upsets:,} matches, so they give no margins")
            # Points of 1, ½ and 0 are the result once more.
            elif not ((margins[0] == 0.5).any() and (margins[0] + margins[1] == 1).all()):
                own["points_a"], own["points_b"] = [replaced(one, contrary, None) for one in margins]
        for status in self.layout.columns.get("status", ()):
            if (
                squashed(status) == "termination"
                and (left := self.rows.where(status, lambda text: "abandon" in text)).any()
            ):
                quits = {side: (left & (score == side)).fill_null(False) | quits.get(side, False) for side in (0, 1)}
        flags = {f"quit_{name}": quits.get(side, self.rows.none) for side, name in enumerate("ab") if quits}
        return {"score": score} | own | flags

    def _duels(self, columns: Columns) -> Part:
        rows, layout, (first, second) = self.rows, self.layout, self.names
        a, b = self.names[first].players, self.names[second].players
        rows.reject(a == b, "{} and {} are one player: nobody can play themselves", first, second)
        frame = pl.DataFrame(columns | {"a": a, "b": b})
        if layout.may_mirror:
            frame, mirrored = without_mirrors(rows, frame, self.index, is_log=layout.family == "own")
            frame = frame.with_columns(home=False) if mirrored else frame
        if column := layout.one("venue"):
            cells = rows.cells(column)
            frame = _home_first(frame, cells.spread([VENUES.get(text, 0) for text in cells.texts], pl.Int8))
        elif (column := layout.one("at_home")) and layout.family == "own":
            frame = _home_first(frame, (2 * rows.flags(column).cast(pl.Int8) - 1) * columns["home"].cast(pl.Int8))
        unplayed = Part(frame.filter(rows.unplayed & (a != b))) if rows.unplayed.any() else None
        return Part(rows.kept(frame), None, rows.grid, layout.one("id"), unplayed)

    def _places(self, stated: Stated | None, margins: list[pl.Series]) -> list[pl.Series]:
        """Each side's place among more than two; none where the points decide."""
        sides = range(len(self.layout.sides))
        if self.layout.family == "winner":
            return [pl.repeat(side + 1.0, len(self.rows), eager=True) for side in sides]
        if stated is None:
            return []
        winner = stated.values
        if not margins:
            return [1.0 + ((winner != side) & (winner != DRAW)) for side in sides]
        # The winner is first, and the points order the others.
        beaten = [[(other > own) & (winner != n) for n, other in enumerate(margins)] for own in margins]
        behind = [pl.select(pl.sum_horizontal(row)).to_series() for row in beaten]
        return [(winner != side) * (behind[side] + (winner != DRAW)).cast(pl.Float64) + 1.0 for side in sides]

    def _seats(self, places: list[pl.Series], margins: list[pl.Series], quits: dict[int, pl.Series]) -> pl.DataFrame:
        rows, separator = self.rows, self.layout.team_separator
        match, frames = positions(len(rows)), []

        def reject(marked: pl.Series, cause: str) -> None:
            columns = list(self.names)[:4]
            matches = match.is_in(seats["match"].filter(marked).implode()) if marked.any() else rows.none
            rows.reject(matches, f"{cause} ({', '.join('{}' for _ in columns)})", *columns)

        for side, columns in enumerate(self.layout.sides):
            shared = {name: values[side] for name, values in (("rank", places), ("points", margins)) if values}
            shared |= {"quit": quits.get(side, rows.none)} if quits else {}
            for column in columns:
                players = as_text(rows.frame[column]).str.split(separator) if separator else self.names[column].players
                frame = pl.DataFrame({"match": match, "player": players, **shared})
                frames.append(frame.with_columns(side=pl.lit(side, pl.UInt32)))
        seats = pl.concat(frames)
        if separator:
            seats = seats.explode("player")
            (names,) = self.index.number([seats["player"].str.strip_chars()])
            reject(names.too_long, "a name is too long")
            seats = seats.with_columns(player=names.players)
        seats = seats.drop_nulls("player").sort("match", maintain_order=True)
        if repeated(seats).any():
            # A name written twice on one side is a player without a partner.
            seats = seats.unique(["match", "side", "player"], keep="first", maintain_order=True)
            reject(repeated(seats), "a player is on two sides: nobody can play themselves")
        if self.two and self.layout.family == "winner" and _losers_play_alone(seats):
            rows.note("every match has one winner, so the losers are no team")
            seats = seats.with_columns(side=positions(seats.height))
        seats = renumbered_sides(seats)
        reject(crowded(seats["match"]), f"a match may have {MAX_PLAYERS:,} players")
        opposed = match.is_in(seats["match"].filter(seats["side"] == 1).implode())
        rows.reject(~opposed, "a player is missing: a match needs two sides")
        rows.unplayed &= opposed
        return seats


def _losers_play_alone(seats: pl.DataFrame) -> bool:
    """If the losers were a team, a team would sometimes win."""
    sizes = [seats["match"].filter(seats["side"] == side).unique_counts() for side in (0, 1)]
    return (sizes[0] == 1).all() and (sizes[1] > 1).sum() > 2


def _placeholders(first: pl.Series, second: pl.Series, alone: bool) -> pl.Series:
    """The rows whose points stand for "not played": -1 each, or 0 each in a game that is played to 6 or more."""
    level = first == second
    if first.min() == -1 and ((first < 0) == (second < 0)).all():
        return level & (first == -1)
    blank = level & (first == 0)
    if alone and 0 < blank.sum() == level.sum() and (~level).sum() > 5 and (blank | (first > 5) | (second > 5)).all():
        return blank
    return level & False


def _owner(rows: Rows, column: str, player: str) -> pl.Series:
    """The player after whom a column of points is named, in the rows where it holds any."""
    return replaced(pl.repeat(player, len(rows), eager=True), rows.numbers(column, parse_finish).absent, None)


def _score(first: pl.Series, second: pl.Series) -> pl.Series:
    return ((first > second).cast(pl.Float64) + (first >= second).cast(pl.Float64)) / 2


def _home_first(frame: pl.DataFrame, venue: pl.Series) -> pl.DataFrame:
    away = pl.lit(venue < 0)
    pairs = [pair for pair in (("a", "b"), ("points_a", "points_b"), ("quit_a", "quit_b")) if pair[0] in frame]
    swapped = [pl.when(away).then(other).otherwise(own).alias(own) for two in pairs for own, other in (two, two[::-1])]
    score = pl.when(away).then(1 - pl.col("score")).otherwise("score")
    return frame.with_columns(*swapped, score=score, home=venue != 0, swapped=away)
