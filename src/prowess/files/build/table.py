"""Makes the final `MatchTable` of a history, and its list of fixtures."""

from dataclasses import replace
from itertools import accumulate

import polars as pl

from prowess.engine.table import FIXTURE_COLUMNS, MatchTable
from prowess.files.build.assembly import seated
from prowess.files.build.part import Part
from prowess.files.layout.model import Layout
from prowess.files.layout.order import is_grouped, winner_stands_first
from prowess.files.values.cells import no_rows
from prowess.files.values.names import PlayerIndex


def match_table(whole: Part, index: PlayerIndex, layouts: list[Layout], notes: list[str]) -> MatchTable:
    """`layouts` is empty where the matches came as objects, which say for themselves who is at home."""
    matches, seats = whole.matches, whole.seats
    numbered = matches.select("a", "b") if seats is None else seats.select("player")
    players, places = index.finish(numbered, notes)
    renumbered = [pl.lit(places).gather(pl.col(column)).alias(column) for column in numbered.columns]
    if seats is None:
        table = MatchTable(players, matches.with_columns(renumbered).rechunk(), None, index.exact)
    else:
        table = MatchTable(players, matches.rechunk(), seats.with_columns(renumbered).rechunk(), index.exact)
    if not layouts or not len(table):
        return table
    table = _with_home_judged(table, layouts, notes)
    if not table.dated and not whole.by_rounds and is_grouped(table):
        notes.append("the rows have no dates and are grouped by player or by pair, so skills are held still")
        return replace(table, ordered=False)
    return table


def _with_home_judged(table: MatchTable, layouts: list[Layout], notes: list[str]) -> MatchTable:
    if table.seats is None:
        lead = table.matches["score"]
        wins, losses = int((lead > 0.5).sum()), int((lead < 0.5).sum())
    else:
        side = table.seats["side"]
        lead = table.seats["rank"].diff().filter((side == 1) & (side.shift() == 0))
        wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    named = all(layout.family in ("home", "white") or layout.has("venue", "neutral", "at_home") for layout in layouts)
    at_home = int(table.matches["home"].sum())
    if all(layout.has("venue", "at_home") for layout in layouts) or not winner_stands_first(wins, losses, named):
        but = f", in {at_home:,} of the matches" if at_home < len(table) else ""
        notes += [f"the first side is at home, or White{but}"] if at_home else []
        return replace(table, sides_by_result=any(one.family == "winner" for one in layouts))
    if table.seats is None or at_home:
        how = "never loses" if not losses else f"wins {wins / (wins + losses):.0%} of the decided matches"
        notes.append(f"the first side {how}, so the order of the sides is not taken as home and away")
    return replace(table, matches=table.matches.with_columns(home=no_rows(table.matches)), sides_by_result=True)


def fixtures_of(parts: list[Part], index: PlayerIndex, played_too: bool) -> pl.DataFrame | None:
    listed = [
        (one, first_row)
        for part, first_row in zip(parts, accumulate([0, *[part.row_count for part in parts]]), strict=False)
        for one in filter(None, (part if played_too else None, part.unplayed))
    ]
    if not listed:
        return None
    names, frames = index.names(), []
    for one, first_row in listed:
        seats = seated(one)
        named = seats.select("match", "side", name=names.gather(seats["player"]))
        teams = named.group_by("match", "side", maintain_order=True).agg("name")
        sides = teams.group_by("match", maintain_order=True).agg(sides="name")["sides"]
        frames.append(one.matches.with_columns(sides, row=pl.col("row") + first_row).filter(sides.list.len() > 1))
    if not any(frame.height for frame in frames):
        return None
    frame = pl.concat([pl.DataFrame(schema=FIXTURE_COLUMNS), *frames], how="diagonal_relaxed")
    return frame.select(list(FIXTURE_COLUMNS)).sort("row")
