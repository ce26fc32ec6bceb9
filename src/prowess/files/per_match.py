"""The layout with a row per match: two sides or more, each in one column or several."""

import re
from dataclasses import replace

import polars as pl

from prowess.files.cells import as_text, parse_finish, parse_number, parse_place, positions, replaced
from prowess.files.options import ReadOptions
from prowess.files.outcomes import DRAW, Stated, abandoned, draws_by_status, read_scoreline, read_scores, read_winners
from prowess.files.part import IGNORED, Part, details, leave_out_non_matches, signed
from prowess.files.results import BYE, UNPLAYED
from prowess.files.roles import VENUES, Roles
from prowess.files.roster import Names, Roster
from prowess.files.rows import Numbers, Rows, both, either
from prowess.files.seats import crowded, ranked, renumbered_sides, repeated
from prowess.files.words import words
from prowess.kernel import places_of
from prowess.model.match import MAX_PLAYERS

Columns = dict[str, pl.Series]

# Points that so often go against the result measure something else, such as a ranking.
_FEW_UPSETS, _UPSET_SHARE = 5, 0.2


def read_per_match(rows: Rows, roles: Roles, roster: Roster, options: ReadOptions) -> Part:
    columns = [column for side in roles.sides for column in side]
    texts = [text for column in columns for text in rows.sheet.distinct(column)]
    if texts and all(re.fullmatch(r"""\[['"].*['"]\]""", text) for text in texts):
        # Lists that were saved as text, as pandas does in CSV.
        names = pl.col(columns).cast(pl.String).str.replace_all(r"""^\[['"]?|['"]?\]$""", "")
        rows.frame = rows.frame.with_columns(names.str.replace_all(r"""['"], ?['"]""", "\t"))
        options = replace(options, team_separator="\t")
    return _Reader(rows, roles, roster, options).read()


class _Reader:
    def __init__(self, rows: Rows, roles: Roles, roster: Roster, options: ReadOptions) -> None:
        self.rows, self.roles, self.options = rows, roles, options
        self.two = len(roles.sides) == 2
        columns = [column for side in roles.sides for column in side]
        self.duels = self.two and len(columns) == 2 and not options.team_separator and roles.family != "scorecard"
        cells = [
            _owner(rows, column) if roles.family == "scorecard" else rows.renamed.get(column, rows.frame[column])
            for column in columns
        ]
        # With a separator, the players are the cells' parts, and whole cells only show what is empty.
        whole = Roster(options.exact_names) if options.team_separator else roster
        self.names: dict[str, Names] = dict(zip(columns, whole.number(cells, roles.has("winner")), strict=True))
        self.roster = roster
        self.empty = [both(*[self.names[column].missing for column in side]) for side in roles.sides]

    def read(self) -> Part:
        rows, roles = self.rows, self.roles
        rows.leave_out(either(*[names.bye for names in self.names.values()]), BYE)
        stated, scoreline = self._stated()
        parse = parse_number if self.two else parse_finish
        points = [rows.numbers(column, parse) for column in roles.columns.get("points", ())]
        ranks = [rows.numbers(column, parse_place) for column in roles.columns.get("rank", ())]
        self._leave_out(stated, points + ranks)
        self._reject(stated, points, ranks)
        written = next((one.points for one in (stated, scoreline) if one and one.points), [])
        margins = [signed(values, self.options.lower_wins) for values in [one.values for one in points] or written]
        found = details(rows, roles, self.options)
        if "id" in found:
            found["row"] = positions(len(rows))
        home = self.two and roles.family not in ("winner", "scorecard")
        found["home"] = found["home"] if home and "home" in found else pl.repeat(home, len(rows), eager=True)
        quits = {side: rows.flags(column) for side, column in roles.quits.items()}
        if self.two:
            own = self._two_sides(stated, margins, ranks, quits)
            if self.duels:
                return self._part(self._duel_frame(found | own), None)
            places = list(places_of(own["score"]))
            margins = [own[name] for name in ("points_a", "points_b") if name in own]
            quits = {side: own[name] for side, name in enumerate(("quit_a", "quit_b")) if name in own}
        else:
            won = [2.0 - rows.flags(column) for column in roles.columns.get("won", ())]
            places = won or [one.values for one in ranks] or self._places(stated, margins)
        seats = self._seats(places, margins, quits)
        part = self._part(pl.DataFrame(found), seats)
        part = part if rows.out is None else part.take((~rows.out).arg_true())
        return self._part(part.matches, ranked(seats if part.seats is None else part.seats))

    def _part(self, matches: pl.DataFrame, seats: pl.DataFrame | None) -> Part:
        return Part(matches, seats, self.rows.sheet, self.roles.one("id"))

    def _stated(self) -> tuple[Stated | None, Stated | None]:
        """The result, and a scoreline that goes with it."""
        rows, roles = self.rows, self.roles
        stated = scoreline = None
        if column := roles.one("scoreline"):
            scoreline = read_scoreline(rows, roles, column, self.options)
        if roles.family == "winner":
            won = pl.repeat(1.0, len(rows), eager=True)
            stated = Stated(roles.sides[0][0], won if scoreline is None else scoreline.values.fill_null(1.0), None)
        elif roles.has("winner"):
            stated = read_winners(rows, roles, self.options)
        elif roles.has("score"):
            stated = read_scores(rows, roles, self.options)
        if stated is not None and self.two:
            drawn = draws_by_status(rows, roles)
            if drawn is not None and roles.family != "winner" and not roles.has("draw"):
                drawn &= stated.values.is_null()
            stated.values = replaced(stated.values, drawn, 0.5)
            if scoreline is not None:
                stated.values = stated.values.fill_null(scoreline.values)
        return stated, scoreline

    def _leave_out(self, stated: Stated | None, numbers: list[Numbers]) -> None:
        rows, roles = self.rows, self.roles
        unread = either(stated.unread if stated else None, *[one.unread for one in numbers])
        unsaid = [one.absent for one in numbers] + [~rows.flags(column) for column in roles.columns.get("won", ())]
        first, second = [rows.repeats_header(side[0], self.names[side[0]].cells) for side in roles.sides[:2]]
        if roles.family == "winner":
            unsaid += self.empty
        elif stated is not None:
            unsaid.append(stated.values.is_null() if stated.values.has_nulls() else None)
        headers = both(first, either(second, unread) if roles.family == "winner" else unread)
        leave_out_non_matches(rows, roles, headers, either(*self.empty[:2]))
        if (undecided := both(*unsaid)) is not None:
            undecided = undecided if unread is None else undecided & ~unread
            rows.leave_out(both(undecided, *self.empty), None)
            rows.leave_out(undecided, UNPLAYED)
        if (nameless := both(*self.empty)) is not None:
            undated = [rows.frame[column].is_null() for column in roles.columns.get("date", ())]
            rows.leave_out(both(nameless, *undated), IGNORED)

    def _reject(self, stated: Stated | None, points: list[Numbers], ranks: list[Numbers]) -> None:
        rows, roles = self.rows, self.roles
        rows.reject_overflow()
        for members, empty in zip(roles.sides[: 2 if self.two else roles.family == "winner"], self.empty, strict=False):
            rows.reject(empty, f"a player is missing: {members[0]} is empty")
        for column, names in self.names.items() if not self.options.team_separator else ():
            names.reject_long(rows, column)
        if stated is not None:
            rows.reject(stated.unread, f"{{}} {stated.advice}", stated.column)
        for role, numbers in (("points", points), ("rank", ranks)):
            for side, (column, one) in enumerate(zip(roles.columns.get(role, ()), numbers, strict=True)):
                rows.reject(one.unread, "{} is not a number", column)
                lacking, empty = one.absent, self.empty[side]
                if lacking is not None and role == "points" and (stated is not None or roles.has("rank", "won")):
                    # Beside a result the points may be left out, but one side's NaN is a slip.
                    cells = rows.cells(column)
                    slip = both(
                        cells.where(text == "nan" for text in cells.texts), points[side - 1].values.is_not_null()
                    )
                    lacking = both(lacking, either(slip, stated.values.is_null() if stated else None))
                if lacking is not None:
                    lacking = lacking if empty is None else lacking & ~empty
                    rows.reject(lacking, "{} is missing, and another side's is not", column)

    def _two_sides(
        self, stated: Stated | None, margins: list[pl.Series], ranks: list[Numbers], quits: dict[int, pl.Series]
    ) -> Columns:
        by_points = _score(*margins) if margins else None
        score = (
            stated.values if stated is not None else _score(ranks[1].values, ranks[0].values) if ranks else by_points
        )
        assert score is not None
        own = {"score": score}
        if by_points is not None:
            if "tie" in words(self.roles.sides[0][0]):
                score = replaced(score, by_points == 0.5, 0.5)
            elif self.roles.score_is_flag:
                score = replaced(score, (by_points == 0.5) & (score == self.roles.score_side), 0.5)
            own["score"] = score = score.fill_null(by_points)
            if (upsets := ((score - by_points).abs() == 1).sum()) > max(_FEW_UPSETS, len(score) * _UPSET_SHARE):
                self.rows.note(f"the loser has the better points in {upsets:,} matches, so they give no margins")
            # Points of 1, ½ and 0 are the result once more.
            elif not ((margins[0] == 0.5).any() and (margins[0] + margins[1] == 1).all()):
                contrary = (score != by_points).fill_null(True)
                own["points_a"], own["points_b"] = [replaced(one, contrary, None) for one in margins]
        if (left := abandoned(self.rows, self.roles)) is not None:
            quits = {side: (left & (score == side)).fill_null(False) | quits.get(side, False) for side in (0, 1)}
        return own | {f"quit_{'ab'[side]}": flags for side, flags in quits.items()}

    def _duel_frame(self, columns: Columns) -> pl.DataFrame:
        rows, (first, second) = self.rows, [side[0] for side in self.roles.sides]
        a, b = self.names[first].players, self.names[second].players
        rows.reject(a == b, "{} and {} are one player: nobody can play themselves", first, second)
        if "quit_a" in columns or "quit_b" in columns:
            nobody = pl.repeat(False, len(rows), eager=True)
            columns = {"quit_a": nobody, "quit_b": nobody} | columns
        frame = pl.DataFrame(columns | {"a": a, "b": b})
        if column := self.roles.one("venue"):
            cells = rows.cells(column)
            frame = _home_first(frame, cells.spread([VENUES.get(text, 0) for text in cells.texts], pl.Int8))
        if self.roles.family == "own":
            frame = self._without_mirrors(frame, a < b)
        return rows.kept(frame)

    def _without_mirrors(self, frame: pl.DataFrame, upright: pl.Series) -> pl.DataFrame:
        """A log by player and opponent often lists each match from both sides."""
        rows = self.rows
        low = pl.col("a") < pl.col("b")
        game = [
            pl.min_horizontal("a", "b").alias("low"),
            pl.max_horizontal("a", "b").alias("high"),
            pl.when(low).then("score").otherwise(1 - pl.col("score")).alias("won"),
            *[column for column in ("date", "round", "id") if column in frame],
        ]
        seen = rows.kept(frame.select(*game, upright=upright, at=positions(frame.height)))
        key = seen.columns[:-2]
        seen = seen.with_columns(nth=pl.int_range(pl.len()).over(*key, "upright"))
        pairs = seen.select(pl.struct(*key, "nth")).to_series()
        reporters = pl.when("upright").then("low").otherwise("high").implode()
        expected = seen.select((pl.col("low").is_in(reporters) & pl.col("high").is_in(reporters)).sum()).item()
        again = seen["at"].filter(~pairs.is_first_distinct())
        if 2 * len(again) >= 0.9 * expected and len(again) > 1:
            rows.leave_out(positions(frame.height).is_in(again.implode()), "seen again from the other side")
            if "venue" not in self.roles.columns:
                return frame.with_columns(home=False)
        return frame

    def _places(self, stated: Stated | None, margins: list[pl.Series]) -> list[pl.Series]:
        """Each side's place among more than two; null where the points decide."""
        sides, height = range(len(self.roles.sides)), len(self.rows)
        if self.roles.family == "winner":
            return [pl.repeat(side + 1.0, height, eager=True) for side in sides]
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
        rows, separator = self.rows, self.options.team_separator
        match, frames = positions(len(rows)), []
        for side, columns in enumerate(self.roles.sides):
            shared = {name: values[side] for name, values in (("rank", places), ("points", margins)) if values}
            if quits:
                shared["quit"] = quits.get(side, pl.repeat(False, len(rows), eager=True))
            for column in columns:
                players = as_text(rows.frame[column]).str.split(separator) if separator else self.names[column].players
                frame = pl.DataFrame({"match": match, "player": players, **shared})
                frames.append(frame.with_columns(side=pl.lit(side, pl.UInt32)))
        seats = pl.concat(frames)
        if separator:
            seats = seats.explode("player")
            (names,) = self.roster.number([seats["player"].str.strip_chars()])
            self._reject_matches(seats, names.too_long, "a name is too long")
            seats = seats.with_columns(player=names.players)
        # A name written twice on one side is a player without a partner.
        seats = seats.drop_nulls("player")
        seats = seats.sort("match", maintain_order=True)
        if (again := repeated(seats)) is not None:
            seats = seats.unique(["match", "side", "player"], keep="first", maintain_order=True)
            again = repeated(seats)
        seats = renumbered_sides(seats)
        self._reject_matches(seats, again, "a player is on two sides: nobody can play themselves")
        self._reject_matches(seats, crowded(seats["match"]), f"a match may have {MAX_PLAYERS:,} players")
        alone = pl.repeat(1, len(rows), dtype=pl.UInt8, eager=True).scatter(
            seats["match"].filter(seats["side"] == 1), 0
        )
        rows.reject(alone == 1, "a player is missing: a match needs two sides")
        return seats

    def _reject_matches(self, seats: pl.DataFrame, marked: pl.Series | None, cause: str) -> None:
        if marked is not None:
            matches = positions(len(self.rows)).is_in(seats["match"].filter(marked).implode())
            columns = list(self.names)[:4]
            self.rows.reject(matches, f"{cause} ({', '.join('{}' for _ in columns)})", *columns)


def _owner(rows: Rows, column: str) -> pl.Series:
    """The player after whom a column of points is named, in the rows where it holds any."""
    return replaced(pl.repeat(column, len(rows), eager=True), rows.numbers(column, parse_finish).absent, None)


def _score(first: pl.Series, second: pl.Series) -> pl.Series:
    return ((first > second).cast(pl.Float64) + (first >= second).cast(pl.Float64)) / 2


def _home_first(frame: pl.DataFrame, venue: pl.Series) -> pl.DataFrame:
    away = pl.lit(venue < 0)
    pairs = [pair for pair in (("a", "b"), ("points_a", "points_b"), ("quit_a", "quit_b")) if pair[0] in frame]
    swapped = [
        pl.when(away).then(other).otherwise(own).alias(own) for pair in pairs for own, other in (pair, pair[::-1])
    ]
    score = pl.when(away).then(1 - pl.col("score")).otherwise("score")
    return frame.with_columns(*swapped, score=score, home=venue != 0)
