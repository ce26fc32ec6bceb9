"""A ladder's whole log as JSON Lines."""

import gzip
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from prowess.files import PathName, whole_file
from prowess.ladder.columns import Columns
from prowess.ladder.instants import BEGINNING, FIRST, LAST, iso
from prowess.ladder.records import DATINGS, HOME, IMPORTED, STAMPED, UNDATED, VOIDED, StoredMatch, compact_json
from prowess.ladder.store.handle import Store
from prowess.ladder.store.log import AUTHOR
from prowess.ladder.store.roster import Member
from prowess.ladder.transfer.export_file import FORMAT, export_in
from prowess.model import codec
from prowess.model.errors import FileError
from prowess.systems.conduct import GUEST, LEFT

_MATCHES_AT_ONCE = 50_000


def write(path: PathName, parts: Iterable[str]) -> None:
    if os.path.isfile(path) and os.path.getsize(path) and not export_in(os.path.abspath(path)):
        raise FileError(f"{path} is not an earlier export, and would be lost: write to another file")
    opener: Any = partial(gzip.open, compresslevel=1) if os.fspath(path).endswith(".gz") else open
    with whole_file(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
        file.writelines(parts)


def parts(store: Store) -> Iterator[str]:
    """The export in pieces, each of one or more whole lines."""
    head, rules = store.head, store.head.rules
    seasons = [{"name": name, "start": iso(start), "keep": keep} for name, start, keep in rules.resets]
    yield _line(
        {"format": FORMAT, "version": codec.VERSION, "name": head.name, "system": rules.parameters}
        | {"revision": rules.revision, "exact_names": rules.exact_names, **rules.options, "seasons": seasons}
    )
    players = sorted([member for member in store.roster.everyone() if member.joined], key=lambda member: member.number)
    yield from map(_player_line, players)
    authors = store.labels.every(AUTHOR)
    for rows in filter(None, store.log.pages(FIRST, LAST, _MATCHES_AT_ONCE)):
        yield _match_lines(rows, authors)
    refunds = defaultdict(list)
    for player, number, before, after in store.events.every_refund():
        refunds[number].append({"player": player, "before": before, "after": after})
    for event in reversed(store.events.before()):
        yield _line(
            {"type": "event", "number": event.number, "kind": event.kind, "date": iso(event.date), "by": event.author}
            | {"reason": event.reason, "match": event.match, "player": event.player}
            | {"details": json.loads(event.details), "refunds": refunds[event.number]}
        )
    yield _line({"type": "end", "players": head.players, "matches": head.matches, "events": head.events})


def _line(record: dict[str, Any]) -> str:
    return compact_json(record) + "\n"


def _player_line(member: Member) -> str:
    record: dict[str, Any] = {"type": "player", "number": member.number, "id": member.name}
    if member.display or member.merged_into or member.start:
        record |= {"name": member.display, "merged_into": member.merged_into}
        record["start"] = member.start and json.loads(member.start)
    if (since := member.banned_since) is not None:
        record |= {"banned": True, "banned_since": None if since == BEGINNING else iso(since)}
        record["all_matches"] = bool(member.banned_wholly)
    if member.suspended_until is not None:
        record["suspended_until"] = iso(member.suspended_until)
    return _line(record)


def _match_lines(rows: list[Any], authors: dict[int, str]) -> str:
    """Polars writes what every match has. The details and metadata, where there are any, are added to its lines."""
    columns, flags = Columns.from_rows(rows), pl.col("flags")
    seats = columns.seats.with_columns(match=columns.match_of_seat, team=columns.leaders.cumsum())
    sides = seats.group_by(pl.col("team").set_sorted(), maintain_order=True).agg(
        "player", pl.col("match", "rank", "points").first()
    )
    results = sides.group_by(pl.col("match").set_sorted(), maintain_order=True).agg(
        sides="player", ranks="rank", points="points", scored=pl.col("points").first().is_not_nan()
    )
    frame = columns.matches.hstack(results).with_columns(
        type=pl.lit("match"),
        date=_iso(columns.column("date")),
        points=pl.when("scored").then("points"),
        home=flags & HOME > 0,
        dating=(flags & (STAMPED | UNDATED)).replace_strict({flag: name for name, flag in DATINGS.items()}),
        voided=flags & VOIDED > 0,
        imported=flags & IMPORTED > 0,
        by=pl.col("author").replace_strict(authors, default=None, return_dtype=pl.String),
    )
    for name, mark in (("leavers", LEFT), ("guests", GUEST)):
        marked = seats.filter(pl.col("marks") & mark > 0).group_by("match").agg(pl.col("player").alias(name))
        frame = frame.join(marked, "match", how="left", maintain_order="left").with_columns(pl.col(name).fill_null([]))
    text = frame.select(
        "type", "id", "number", "date", "sides", "ranks", "points", "leavers", "guests", "home", "dating",
        "voided", "imported", "version", "by",
    ).write_ndjson()  # fmt: skip
    detailed = frame.select(pl.col("details").is_not_null() | pl.col("metadata").is_not_null()).to_series()
    if not detailed.any():
        return text
    lines = text.split("\n")
    written: dict[str | None, str] = {}
    for at in detailed.arg_true().to_list():
        match = StoredMatch._make(rows[at])
        if (more := written.get(match.details)) is None:
            fields = codec.detail_fields(match.read_details(), match.players)
            more = f",{compact_json(fields)[1:-1]}" if fields else ""
            # Details that name no player read the same in every match that has them.
            if fields.keys() <= codec.MATCH_DETAILS.keys():
                written[match.details] = more
        lines[at] = lines[at][:-1] + more + (f',"metadata":{match.metadata}}}' if match.metadata else "}")
    return "\n".join(lines)


def _iso(instants: np.ndarray[Any, Any]) -> pl.Series:
    return pl.Series(instants).cast(pl.Datetime("us")).dt.to_string("%Y-%m-%dT%H:%M:%S%.f+00:00")
