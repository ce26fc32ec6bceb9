from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from prowess.cli.ladder_reads import print_rows
from prowess.cli.options import DEFAULT_DB, DbOption, Format, FormatOption
from prowess.cli.output import note

if TYPE_CHECKING:
    from prowess.ladder.keys import Keys

app = typer.Typer(name="key", help="Make and revoke keys for the service.", no_args_is_help=True)


@contextmanager
def _keys(db: str, create: bool = False) -> Iterator["Keys"]:
    from prowess.ladder import Database
    from prowess.ladder.keys import Keys

    with Database(db, create=create) as database:
        yield Keys(database)


@app.command()
def create(
    scope: Annotated[
        Literal["read", "report", "admin"],
        typer.Option(help="Whether it may read, also record matches, or do everything."),
    ],
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="Bind it to this one ladder.")] = None,
    label: Annotated[str, typer.Option(help="Whose it is, for `key list` and the audit trail.")] = "",
    db: DbOption = DEFAULT_DB,
) -> None:
    """Make a key and print it. It is stored hashed, so it cannot be shown again."""
    with _keys(db, create=ladder is None) as keys:
        secret, key = keys.create(scope, ladder, label)
    print(secret)
    note(f"Keep this key now: it cannot be shown again. `prowess key revoke {key.id}` ends it.")


@app.command("list")
def list_keys(style: FormatOption = Format.TABLE, db: DbOption = DEFAULT_DB) -> None:
    """List the keys, without their secrets."""
    with _keys(db) as keys:
        rows = [(k.id, k.scope, k.ladder or "(all)", k.label, k.created, k.revoked) for k in keys.all()]
    print_rows(["id", "scope", "ladder", "label", "created", "revoked"], rows, style)


@app.command()
def revoke(
    key: Annotated[str, typer.Argument(metavar="ID|KEY", help="The key's id, or the key itself.")],
    db: DbOption = DEFAULT_DB,
) -> None:
    """End a key. Running servers refuse it from the next request."""
    with _keys(db) as keys:
        note(f"Revoked: {keys.revoke(key).signature}.")
