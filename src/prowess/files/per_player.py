"""The layout with a row per participant."""

import polars as pl

from prowess.files.cells import LAST_PLACE, NOT_STARTED, parse_finish, parse_place, positions, trimmed
from prowess.files.options import ReadOptions
from prowess.files.part import Part, details, labels, leave_out_non_matches, signed
from prowess.files.results import BYE, OWN_RESULTS, UNPLAYED, parse_result
from prowess.files.roles import Roles
from prowess.files.roster import Roster
from prowess.files.rows import Numbers, Rows, both, either
from prowess.files.seats import crowded, ranked, renumbered_sides, repeated
from prowess.model.match import MAX_PLAYERS

_OF_THE_MATCH = ("id", "date", "round", "event", "context", "duration", "home")
_SECOND_TEAMS = ["away", "black", "visitor", "visitors", "guest"]


def read_per_player(rows: Rows, roles: Roles, roster: Roster, options: ReadOptions) -> Part:
    player = roles.columns["player"]
    written = rows.frame[player[0]] if len(player) == 1 else labels(rows, player)
    (names,) = roster.number([rows.renamed.get(player[0], written)])
    results = _results(rows, roles)
    deciding, result = next(iter(results.values()))
    rows.leave_out(both(names.missing, result.absent), None)
    rows.leave_out(names.bye, BYE)
    leave_out_non_matches(rows, roles, both(rows.repeats_header(player[0], names.cells), result.unread), names.missing)
    remarks = [name for name, numbers in results.values() if numbers.unread is not None]
    for cells in map(rows.cells, [*remarks, *roles.columns.get("status", ())]):
        rows.leave_out(cells.where(text in NOT_STARTED for text in cells.texts), "of players who did not start")
    rows.reject_overflow()
    rows.reject(names.missing, f"a player is missing: {player[0]} is empty")
    names.reject_long(rows, player[0])
    for role, (name, numbers) in results.items():
        rows.reject(numbers.unread, f"{{}} is not {'a place' if role == 'rank' else 'a number'}", name)
    columns = details(rows, roles, options) | {role: numbers.values for role, (_, numbers) in results.items()}
    columns |= {role: rows.flags(column) for role in ("quit", "guest") if (column := roles.one(role))}
    if "points" in columns:
        if timed := "strokes" in roles.columns:
            rows.note(f"a lower {roles.one('strokes')} is better")
        elif "rank" not in columns and not options.lower_wins:
            rows.note(f"a higher {deciding} is better; if not, give --lower-wins")
        columns["points"] = signed(columns["points"], options.lower_wins or timed)
    if column := roles.one("team"):
        teams = rows.cells(column)
        columns["team"] = trimmed(teams.spread([text.rstrip(".") for text in teams.texts], pl.String))
    seats = _grouped(rows, roles, pl.DataFrame(columns | {"player": names.players, "row": positions(len(rows))}))
    seats = _checked(rows, roles, seats, deciding, next(iter(results)))
    return _part(rows, seats)


def _results(rows: Rows, roles: Roles) -> dict[str, tuple[str, Numbers]]:
    """The columns of ranks and points, the deciding one first."""

    def place_by_result(text: str) -> float | None:
        outcome = parse_result(text, OWN_RESULTS)
        return None if outcome is None or outcome.score is None else 2 - outcome.score

    found = {}
    if column := roles.one("rank"):
        found["rank"] = column, rows.numbers(column, parse_place)
    elif column := roles.one("score"):
        found["rank"] = column, rows.numbers_by_text(column, place_by_result)
    if column := roles.one("points") or roles.one("strokes"):
        found["points"] = column, rows.numbers(column, parse_finish)
    return found


def _grouped(rows: Rows, roles: Roles, seats: pl.DataFrame) -> pl.DataFrame:
    """The rows with `match`: a number that grows with a match's first row."""
    if gathering := roles.columns.get("gathering"):
        seats = seats.with_columns(gathering=labels(rows, gathering))
    filled = seats["player"].is_not_null()
    keys = [key for key in ("id", "gathering", "date", "event", "round") if key in seats]
    for key in keys:
        # Merged cells, and lists that name each match on its first row only.
        if seats[key].has_nulls() and 2 * seats[key].filter(filled).null_count() >= filled.sum():
            seats = seats.with_columns(pl.col(key).forward_fill())
    if "id" not in seats:
        if not keys:
            rows.note("no column tells matches apart, so all rows are one match")
        return seats.with_columns(match=_first_rows(seats, keys))
    rows.reject(seats["id"].is_null(), f"the match is missing: {roles.one('match')} is empty")
    seats = seats.with_columns(match=_first_rows(seats, ["id"]))
    if "date" in seats and (seats["date"] != seats["date"].gather(seats["match"])).any():
        day = pl.col("date").forward_fill().dt.date()
        by_day = _first_rows(seats.with_columns(day), ["id", "date"])
        if (by_day != seats["match"]).any() and by_day.is_duplicated().all():
            rows.note(f"{roles.one('match')} starts again on each date, so it is no match id")
            return seats.with_columns(match=by_day).drop("id")
    return seats


def _first_rows(seats: pl.DataFrame, keys: list[str]) -> pl.Series:
    if not keys:
        return seats["row"] * 0
    runs = seats.select((pl.col(keys[0]) if len(keys) == 1 else pl.struct(keys)).rle_id()).to_series()
    starts = seats.select(*keys, "row").filter((runs != runs.shift()).fill_null(True))
    return starts.select(pl.col("row").min().over(keys)).to_series().gather(runs)


def _checked(rows: Rows, roles: Roles, seats: pl.DataFrame, column: str, result: str) -> pl.DataFrame:
    """The rows of sound matches."""

    def marked(test: pl.Expr | pl.Series | None) -> pl.Series | None:
        """The rows that are still in and pass the test, which sees only those."""
        return None if test is None else seats["row"].is_in(rows.kept(seats).filter(test)["row"].implode())

    if seats[result].has_nulls():
        absent = pl.col(result).is_null()
        rows.leave_out(marked(absent.all().over("match")), UNPLAYED)
        explained = [rows.cells(status) for status in roles.columns.get("status", ())]
        unfinished = either(*[cells.where(cells.texts) for cells in explained], seats.get_column("quit", default=None))
        if "points" in seats:
            unfinished = either(unfinished, seats["points"].is_infinite().fill_null(False))
        if unfinished is not None:
            last = LAST_PLACE if result == "rank" else -LAST_PLACE
            seats = seats.with_columns(pl.col(result).fill_null(pl.when(pl.lit(unfinished)).then(last)))
        rows.reject(seats[result].is_null(), "{} is missing, and others in the match have one", column)
    if (again := repeated(rows.kept(seats))) is not None and "id" in seats:
        content = pl.struct(pl.exclude("row"))
        copied = content.is_duplicated().all().over("match") & ~content.is_first_distinct()
        rows.leave_out(marked(copied), "that repeat a match by its id")
        again = repeated(rows.kept(seats))
    advice = "" if "id" in seats else " (--column match=NAME,NAME tells matches apart)"
    rows.reject(
        marked(again), f"{{}} is in this match twice: nobody can play themselves{advice}", roles.columns["player"][0]
    )
    too_many = marked(crowded(rows.kept(seats)["match"]))
    rows.reject(both(too_many, seats["match"] == seats["row"]), f"a match may have {MAX_PLAYERS:,} players")
    rows.leave_out(too_many, None)
    if "team" in seats and "rank" in seats:
        teams = rows.kept(seats).drop_nulls("team").group_by("match", "team").agg(pl.len(), pl.col("rank").n_unique())
        split, several = (teams["rank"] > 1).sum(), (teams["len"] > 1).sum()
        if 2 * split > several and (split > 1 or teams.height > 2 * teams["match"].n_unique()):
            rows.note(f"the members of a {roles.one('team')} have their own places, so each plays alone")
            seats = seats.drop("team")
        elif split:
            differs = pl.col("team").is_not_null() & (pl.col("rank") != pl.col("rank").first().over("match", "team"))
            rows.reject(marked(differs), "{} is not that of the team-mates in {}", column, roles.columns["team"][0])
    if rows.bad is not None and "team" in seats:
        rows.leave_out(seats["match"].is_in(seats["match"].filter(rows.bad).implode()), "of teams with a bad row")
    leader = pl.col("row").min().over("match", "team")
    seats = seats.with_columns(
        side=pl.when(pl.col("team").is_null()).then("row").otherwise(leader) if "team" in seats else "row"
    )
    alone = pl.col("side").min().over("match") == pl.col("side").max().over("match")
    if rows.kept(seats).select(alone.any()).item():
        lonely = marked(alone)
        if rows.out is not None:
            thinned = seats["match"].is_in(seats["match"].filter(rows.out & seats["player"].is_not_null()).implode())
            rows.leave_out(both(lonely, thinned), "with no opponent left")
        rows.reject(lonely, "{} has no opponent: a match needs two sides", roles.columns["player"][0])
    return rows.kept(seats)


def _part(rows: Rows, seats: pl.DataFrame) -> Part:
    teams = "team" in seats
    if teams:
        seats = seats.sort("match", pl.col("team").is_in(_SECOND_TEAMS).fill_null(False), "side", maintain_order=True)
    elif not seats["match"].is_sorted():
        seats = seats.sort("match", maintain_order=True)
    seats = renumbered_sides(seats.with_columns(pl.col("match").rle_id()))
    starts = seats["match"].is_first_distinct().arg_true()
    if teams and "points" in seats:
        points, team = pl.col("points"), ("match", "side")
        if seats.select((points.min().over(team) != points.max().over(team)).any()).item():
            rows.note("team-mates have their own points, which are added up")
            seats = seats.with_columns(points.sum().over(team))
        else:
            seats = seats.with_columns(points.max().over(team))
    own = [column for column in _OF_THE_MATCH if column in seats]
    patchy = [column for column in own if seats[column].has_nulls()]
    matches = seats.with_columns(pl.col(patchy).backward_fill().over("match"))[starts].select(*own, "row")
    two = seats["side"].filter(seats["match"].is_last_distinct()) == 1
    home = two if teams else two & bool(two.all())
    matches = matches.with_columns(home=home & matches["home"] if "home" in matches else home)
    kept = [column for column in ("match", "side", "player", "rank", "points", "quit", "guest") if column in seats]
    return Part(matches, ranked(seats.select(kept)), rows.sheet)
