"""Writes the reference pages from the code, into the folder given or this one."""

import inspect
import re
import sys
from functools import cached_property
from pathlib import Path

from typer.main import get_command

import prowess
from prowess.cli import application
from prowess.cli.systems import parameter_rows, summary
from prowess.systems import SYSTEMS, elo, parlor

WRITTEN = "`make reference` writes this page from the code."
FOR_AUTHORS_OF_SYSTEMS = {
    "derive",
    "check_field",
    "rate_period",
    "first_place_weights",
    "unsettled",
    "knowing",
}
FOR_THE_ENGINE = {"from_row", "to_row", "blank_row", "seats", "trail", "end", "odds", "match_labels"}


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def option_row(option):
    name = f"{option.opts[0]} {option.metavar or ''}".strip()
    default = "" if option.default in (None, False, "") else f" Default: `{option.default}`."
    choices = getattr(option.type, "choices", ())
    return [f"`{name}`", (option.help or "") + (f" One of {', '.join(choices)}." if choices else "") + default]


def commands(command, path, reading):
    for name, child in getattr(command, "commands", {}).items():
        if hasattr(child, "commands"):
            yield from commands(child, [*path, name], reading)
            continue
        arguments = [each for each in child.params if each.param_type_name == "argument"]
        options = [each for each in child.params if each not in arguments]
        shared = [each for each in options if each.rich_help_panel == "Reading files"]
        reading[:] = shared or reading
        words = [
            each.metavar or (each.name.upper() if each.required else f"[{each.name.upper()}]") for each in arguments
        ]
        yield f"## {' '.join([*path, name])}"
        yield f"`{' '.join([*path, name, *words])}`"
        yield child.help + (" It takes the [reading options](#reading-options)." if shared else "")
        if own := [option_row(each) for each in options if each not in shared]:
            yield table(["Option", "Meaning"], own)


def command_page():
    reading = []
    yield f"# Commands\n\n{WRITTEN} Results go to standard output, and notes and progress to standard error."
    yield "The exit code is 0 on success and 2 on bad input."
    yield from commands(get_command(application()), ["prowess"], reading)
    yield "## Reading options"
    yield table(["Option", "Meaning"], map(option_row, reading))


def entry(name, member):
    call = ""
    if inspect.isroutine(member) or inspect.isclass(member):
        signature = inspect.signature(member)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
        call = str(inspect.Signature(bare))
    doc = re.sub(r"\s+", " ", member.__doc__ or "").strip()
    return f"- `{name}{call}`" + (f": {doc}" if doc else "")


def members(kind):
    names = {name for base in kind.__mro__ if base.__module__.startswith("prowess") for name in vars(base)}
    for name in sorted(names - FOR_AUTHORS_OF_SYSTEMS - FOR_THE_ENGINE):
        member = getattr(kind, name)
        if name[0] != "_" and (inspect.isroutine(member) or isinstance(member, property | cached_property)):
            yield entry(name, member if inspect.isfunction(member) or inspect.ismethod(member) else Described(member))


class Described:
    """A property, which has a doc and no call."""

    def __init__(self, member):
        self.__doc__ = member.__doc__


def python_page():
    yield f"# Python\n\n{WRITTEN} The package is typed, so an editor shows the types."
    public = {name: getattr(prowess, name) for name in prowess.__all__}
    yield "## Functions"
    yield "\n".join(entry(f"prowess.{name}", each) for name, each in public.items() if inspect.isfunction(each))
    yield "The founding schemes' own functions, in `prowess.systems`:"
    founding = (elo.expected_score, elo.game, elo.series, parlor.compute_rating, parlor.compute_adjustment)
    yield "\n".join(entry(f"{each.__module__.rpartition('.')[2]}.{each.__name__}", each) for each in founding)
    yield "## Match"
    yield entry("Match", prowess.Match)
    for kind in (prowess.System, prowess.Rating, prowess.Replay, prowess.Ladder):
        yield f"## {kind.__name__}\n\n{summary(kind)}"
        yield "\n".join(members(kind))
    yield "## Errors"
    errors = (each for each in public.values() if inspect.isclass(each) and issubclass(each, Exception))
    yield table(["Error", "Meaning"], [[f"`{each.__name__}`", each.__doc__] for each in errors])


def parameter_page():
    yield f"# Parameters\n\n{WRITTEN} `prowess systems NAME` prints the same."
    for name, kind in SYSTEMS.items():
        yield f"## {name}\n\n`prowess.{kind.__name__}`. {summary(kind)}"
        yield table(
            ["Parameter", "Default", "Meaning"],
            [[f"`{key}`", *rest] for key, *rest in parameter_rows(kind())],
        )


folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
for name, page in (("commands", command_page), ("python", python_page), ("parameters", parameter_page)):
    (folder / f"{name}.md").write_text("\n\n".join(page()) + "\n", "utf-8")
