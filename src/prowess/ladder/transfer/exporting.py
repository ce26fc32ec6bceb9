"""A ladder's whole log as JSON Lines."""

import gzip
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from typing import Any

import polars as pl

from prowess.files import PathName, whole_file
from prowess.ladder.columns import Columns
from prowess.ladder.instants import BEGINNING, FIRST, LAST, iso
from prowess.ladder.records import DATINGS, HOME, IMPORTED, STAMPED, UNDATED, VOIDED, StoredMatch, compact_json
from prowess.ladder.store.handle import Store
from prowess.ladder.store.log import AUTHOR
from prowess.ladder.store.roster import Member
from prowess.ladder.transfer.export_file import FORMAT, is_earlier_export
from prowess.model import codec
from prowess.model.errors import FileError
from prowess.systems.conduct import GUEST, LEFT

_MATCHES_AT_ONCE = 25_000


def write(path: PathName, store: Store) -> None:
    in_the_way = os.path.isfile(path) and os.path.getsize(path)
    if in_the_way and not is_earlier_export(os.path.abspath(path), store.head.name, store.head.matches):
        raise FileError(f"{path} is not an earlier export of this ladder, and would be lost: write to another file")
    opener: Any = partial(gzip.open, compresslevel=1) if os.fspath(path).endswith(".gz") else open
    with whole_file(path) as draft, opener(draft, "wb") as file:
        file.writelines(parts(store))


def parts(store: Store) -> Iterator[bytes]:
    """The export in pieces, each of one or more whole lines."""
    head, rules = store.head, store.head.rules
    seasons = [{"name": name, "start": iso(start), "keep": keep} for name, start, keep in rules.resets]
    yield _line(
        {"format": FORMAT, "version": codec.VERSION, "name": head.name, "system": rules.parameters}
        | {"revision": rules.revision, "exact_names": rules.exact_names, **rules.options, "seasons": seasons}
    )
    players = sorted([member for member in store.roster.everyone() if member.joined], key=lambda member: member.number)
    yield from [_player_lines(players)] if players else ()
    yield from _match_parts(store)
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


def _line(record: dict[str, Any]) -> bytes:
    return f"{compact_json(record)}\n".encode()


def _player_lines(players: list[Member]) -> bytes:
    def times(instants: list[int | None]) -> pl.Series:
        return _iso(pl.Series([None if each == BEGINNING else each for each in instants], dtype=pl.Int64))

    frame = pl.DataFrame(
        {
            "type": ["player"] * len(players),
            "number": [member.number for member in players],
            "id": [member.name for member in players],
            "name": pl.Series([member.display for member in players], dtype=pl.String),
            "merged_into": pl.Series([member.merged_into for member in players], dtype=pl.Int64),
            "banned": [member.banned_since is not None for member in players],
            "banned_since": times([member.banned_since for member in players]),
            "all_matches": [bool(member.banned_wholly) for member in players],
            "suspended_until": times([member.suspended_until for member in players]),
        }
    )
    return _lines(frame, {at: f',"start":{member.start or "null"}' for at, member in enumerate(players)})


def _match_parts(store: Store) -> Iterator[bytes]:
    """Polars formats one page, outside Python's lock, while the next is read."""
    authors, pending = store.labels.every(AUTHOR), []
    with ThreadPoolExecutor(1) as thread:
        for rows in filter(None, store.log.pages(FIRST, LAST, _MATCHES_AT_ONCE)):
            pending.append(thread.submit(_match_lines, rows, Columns.from_rows(rows), authors))
            if len(pending) > 1:
                yield pending.pop(0).result()
        yield from (page.result() for page in pending)


def _match_lines(rows: list[Any], columns: Columns, authors: dict[int, str]) -> bytes:
    """The fields that name players in their keys, and the metadata, are left out where a match has none."""
    flags = pl.col("flags")
    of_matches, of_seats = columns.details()
    seats = columns.seats.with_columns(match=columns.match_of_seat, team=columns.leaders.cumsum())
    sides = seats.group_by(pl.col("team").set_sorted(), maintain_order=True).agg(
        "player", pl.col("match", "rank", "points").first()
    )
    results = sides.group_by(pl.col("match").set_sorted(), maintain_order=True).agg(
        sides="player", ranks="rank", points="points", scored=pl.col("points").first().is_not_nan()
    )
    frame = columns.matches.hstack(results).with_columns(
        type=pl.lit("match"),
        date=_iso(columns.matches["date"]),
        points=pl.when("scored").then("points"),
        home=flags & HOME > 0,
        dating=(flags & (STAMPED | UNDATED)).replace_strict({flag: name for name, flag in DATINGS.items()}),
        voided=flags & VOIDED > 0,
        imported=flags & IMPORTED > 0,
        amended=pl.col("version") > 1,
        **{name: pl.lit(default) for name, default in codec.MATCH_DETAILS.items()}
        | {one.name: one for one in of_matches},
        by=pl.col("author").replace_strict(authors, default=None, return_dtype=pl.String),
    )
    for name, mark in (("leavers", LEFT), ("guests", GUEST)):
        marked = seats.filter(pl.col("marks") & mark > 0).group_by("match").agg(pl.col("player").alias(name))
        frame = frame.join(marked, "match", how="left", maintain_order="left").with_columns(pl.col(name).fill_null([]))
    more = {}
    detailed = frame.select(pl.col("metadata").is_not_null() | pl.col("details").is_not_null() & bool(of_seats))
    for at in detailed.to_series().arg_true().to_list():
        match = StoredMatch._make(rows[at])
        fields = codec.detail_fields(match.read_details(), match.players) | {"metadata": match.read_metadata()}
        more[at] = "," + compact_json({name: fields[name] for name in fields if name not in codec.MATCH_DETAILS})[1:-1]
    plain = frame.select(
        "type", "id", "number", "date", "sides", "ranks", "points", "leavers", "guests", "home", *codec.MATCH_DETAILS,
        "dating", "voided", "amended", "version", "imported", "by",
    )  # fmt: skip
    return _lines(plain, more)


def _lines(frame: pl.DataFrame, more: dict[int, str]) -> bytes:
    """A line of JSON for each row. `more` gives, by row, further fields that Polars cannot write."""
    frame.write_ndjson(buffer := BytesIO())
    if not more:
        return buffer.getvalue()
    lines = buffer.getvalue().split(b"\n")
    for at, fields in more.items():
        lines[at] = lines[at][:-1] + fields.encode() + b"}"
    return b"\n".join(lines)


def _iso(instants: pl.Series) -> pl.Series:
    return instants.cast(pl.Datetime("us")).dt.to_string("%Y-%m-%dT%H:%M:%S%.f+00:00")
