import re
import socket
from typing import Annotated

import typer

from prowess.cli.options import DEFAULT_DB, DbOption
from prowess.cli.output import note
from prowess.model.errors import InvalidInputError

app = typer.Typer()

_ORIGIN = re.compile(r"(([a-z][a-z0-9+.-]*)://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)/?")


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 for any free one.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=256, help="How many processes answer requests.")] = 1,
    access_log: Annotated[bool, typer.Option("--access-log", help="Print a line for each request.")] = False,
    cors: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="Let scripts on this site call the API; * for any site. Repeatable."),
    ] = None,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Serve every ladder in a database: a JSON API for game servers, and pages for players."""
    from ipaddress import ip_address

    from prowess.ladder import Database
    from prowess.ladder.club import first_run_secret
    from prowess.web import server

    origins = [_origin(each) for each in cors or ()]
    with server.listen(host, port) as listener:
        # Opened once here, so that a bad database is reported plainly and not by each worker.
        with Database(db) as database:
            count = len(database.ladders())
            secret = first_run_secret(database)
        bound, port = listener.getsockname()[:2]
        # Members' links copy the address that the organiser uses, so it must be one that others can reach.
        name = socket.gethostname() if ip_address(bound).is_unspecified else f"[{host}]" if ":" in host else host
        url = f"http://{name}:{port}"
        note(f"Serving {count:,} ladder{'s' * (count != 1)} at {url} (API docs at {url}/docs). Ctrl+C stops.")
        if not ip_address(bound).is_loopback:
            note("Other machines can reach it at this one's address. Keys travel unencrypted unless a proxy adds TLS.")
        else:
            note("Only this computer can reach it. For members' phones, start it with --host 0.0.0.0.")
        if secret:
            note(
                f"There is no admin yet. To set up in a browser, open this link, which works once: {url}/join/{secret}"
            )
        elif not count:
            note("`prowess ladder create NAME` makes a ladder, which is served at once.")
        server.serve(db, listener, workers, access_log, origins)


def _origin(text: str) -> str:
    """The origin as a browser sends it: in lower case, with no final slash and no default port."""
    if text == "*":
        return text
    if not (found := _ORIGIN.fullmatch(text.lower())):
        raise InvalidInputError(f"--cors takes a site's origin, such as https://game.example.com, or *, not {text!r}")
    return found[1].removesuffix({"http": ":80", "https": ":443"}.get(found[2], ""))
