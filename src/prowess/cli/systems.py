from inspect import getdoc
from typing import Annotated, Any

import typer

from prowess.cli.output import print_table
from prowess.systems import DEFAULT, SYSTEMS, System, system

app = typer.Typer()


def summary(kind: type[System]) -> str:
    return (getdoc(kind) or "").partition("\n")[0]


def parameter_rows(chosen: System) -> list[tuple[str, str, str]]:
    """Each parameter's name, value and meaning."""
    rows = []
    for name, known in chosen.parameters().items():
        choices = f" One of {', '.join(map(_text, known.choices))}." if known.choices else ""
        rows.append((name, _text(getattr(chosen, name)), known.doc + choices))
    return rows


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


@app.command()
def systems(
    name: Annotated[str | None, typer.Argument(help="A system or a settings file.", metavar="[NAME]")] = None,
) -> None:
    """List the rating systems, or the parameters of one."""
    if name is None:
        rows = [(name, summary(kind) + (" The default." if name == DEFAULT else "")) for name, kind in SYSTEMS.items()]
        print_table(["system", "what it is"], rows)
        return
    chosen = system(name)
    print(f"{chosen.name}: {summary(type(chosen))}\n")
    print_table(["parameter", "value", "meaning"], parameter_rows(chosen))
