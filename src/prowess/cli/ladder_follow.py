"""`prowess ladder follow`: a ladder's changes as they happen, printed or posted to a webhook."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from prowess.cli.ladder_options import Name, zone_of
from prowess.cli.ladder_reads import result_of
from prowess.cli.options import DEFAULT_DB, DbOption
from prowess.cli.output import note
from prowess.model.errors import InvalidInputError
from prowess.model.names import printable
from prowess.queries.results import FeedEntry
from prowess.queries.standings import decimal_places

if TYPE_CHECKING:
    import httpx

    from prowess.ladder import Ladder

app = typer.Typer()

Sender = Callable[[FeedEntry], None]
_ATTEMPTS_ONCE = 5


@app.command(rich_help_panel="Reading")
def follow(
    name: Name,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Post each change there, at least once.")] = None,
    secret: Annotated[
        str | None,
        typer.Option(
            metavar="whsec_...",
            envvar="PROWESS_WEBHOOK_SECRET",
            help="Signs the webhooks. By default one is made, and kept in the cursor file.",
        ),
    ] = None,
    discord: Annotated[
        bool, typer.Option("--discord", help="Post messages for Discord. Its own URLs are recognised without this.")
    ] = False,
    after: Annotated[
        str | None,
        typer.Option(metavar="CURSOR|start|now", help="Where a first run begins: at the start, or for Discord now."),
    ] = None,
    cursor: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Keep the place here, to go on from it. A webhook has such a file by default."
        ),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Stop at the last change, and do not wait for more.")] = False,
    admin: Annotated[bool, typer.Option("--admin", help="Include who made each correction, and why.")] = False,
    style: Annotated[Literal["json", "text"], typer.Option("--format", help="How to print each change.")] = "json",
    db: DbOption = DEFAULT_DB,
) -> None:
    """Print every new match, correction and season as it happens, or post it to a webhook."""
    from prowess.ladder import Ladder
    from prowess.web.follow import follower
    from prowess.web.follow.discord import is_discord
    from prowess.web.follow.webhook import checked_url, new_secret, signing_key

    url = None if webhook is None else checked_url(webhook)
    discord = discord or (url is not None and is_discord(url))
    if discord and (url is None or admin):
        raise InvalidInputError("--discord needs --webhook URL, and cannot be used with --admin")
    if url is not None and style != "json":
        raise InvalidInputError("--format is for printed changes: leave it out, or leave out --webhook")
    # A secret that the environment holds may be meant for another run.
    if url is None and secret and secret != os.environ.get("PROWESS_WEBHOOK_SECRET"):
        raise InvalidInputError("--secret signs a webhook: give --webhook URL too, or leave it out")

    with Ladder.open(db, name) as ladder:
        feed = follower.feed_id(ladder)
        path = cursor or (url and _default_cursor_file(feed, url))
        bookmark = follower.Bookmark.load(path, feed) if path else follower.Bookmark(feed)
        if bookmark.cursor is None:
            bookmark.cursor = _first_cursor(ladder, after or ("now" if discord else "start"))
        elif after:
            note(f"Going on from the cursor in {path}. Delete that file to begin at --after again.")
        if url is None:
            sending = _printing(ladder, style)
        else:
            if not secret:
                bookmark.secret = bookmark.secret or new_secret()
            sending = _posting(ladder, feed, url, signing_key(secret or bookmark.secret or ""), discord, once)
            kept = "The cursor is" if secret else "The cursor and the signing secret are"
            note(f"Posting to {url.host}. {kept} kept in {path}")
        with sending as send:
            if path:
                bookmark.save(path)
            for entry in follower.follow(ladder, bookmark.cursor, admin=admin, once=once, warn=note):
                send(entry)
                # The place moves only after a change is sent, so a crash can repeat one but never skip one.
                bookmark.cursor = entry.cursor
                if path:
                    bookmark.save(path)


def _first_cursor(ladder: "Ladder", after: str) -> str | None:
    if after == "start":
        return None
    page = ladder.changes(after, 1)  # This refuses a mistyped cursor before it is saved.
    return page.next if after == "now" else after


def _default_cursor_file(feed: str, url: "httpx.URL") -> Path:
    folder = Path(typer.get_app_dir("prowess"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"follow-{feed}-{sha256(str(url).encode()).hexdigest()[:16]}.json"


@contextmanager
def _printing(ladder: "Ladder", style: str) -> Iterator[Sender]:
    from prowess.web.api.answers import encode

    zone = zone_of(ladder)

    def text(entry: FeedEntry) -> str:
        date = f"{entry.date.astimezone(zone):%Y-%m-%d %H:%M}" if entry.date else None
        what = result_of(entry.result) if entry.result else entry.player
        return printable("  ".join(filter(None, (date, entry.kind, entry.match, what, entry.by, entry.reason))))

    yield lambda entry: print(text(entry) if style == "text" else encode(FeedEntry, entry).decode(), flush=True)


@contextmanager
def _posting(ladder: "Ladder", feed: str, url: "httpx.URL", key: bytes, discord: bool, once: bool) -> Iterator[Sender]:
    from prowess.web.follow.discord import confirming, discord_payload
    from prowess.web.follow.webhook import Webhook, standard_payload

    decimals = decimal_places(ladder.system)
    with closing(Webhook(confirming(url) if discord else url, key, _ATTEMPTS_ONCE if once else None, note)) as webhook:

        def post(entry: FeedEntry) -> None:
            # The id is the same at every attempt and in every run, so that a receiver can drop a repeat.
            message_id = "msg_" + sha256(f"{feed} {entry.cursor}".encode()).hexdigest()[:32]
            body = discord_payload(entry, decimals) if discord else standard_payload(ladder.name, entry)
            webhook.deliver(message_id, body)

        yield post
