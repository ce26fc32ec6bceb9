"""Writes the reference pages from the code, into the folder given or this one."""

import ast
import inspect
import sys
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from textwrap import fill

from typer.main import get_command

import prowess
from prowess.analysis.comparison import Comparison
from prowess.analysis.simulation.result import Simulation
from prowess.analysis.tuning import Tuning
from prowess.cli import application
from prowess.cli.systems import parameter_rows, summary
from prowess.files import ReadOptions
from prowess.fitting.hindsight import Hindsight
from prowess.fitting.ranking import Ranking
from prowess.systems import SYSTEMS, elo, parlor

WRITTEN = "`make reference` writes this page from the code."
WIDTH = 120
RESULTS = (Comparison, Tuning, Hindsight, Ranking, Simulation, prowess.TierPolicy, prowess.Ticket)
FOR_AUTHORS_OF_SYSTEMS = {
    "derive",
    "check_field",
    "rate_period",
    "first_place_weights",
    "unsettled",
    "knowing",
}
FOR_THE_ENGINE = {
    "from_row",
    "to_row",
    "blank_row",
    "seats",
    "steps",
    "end",
    "odds",
    "match_labels",
    "player_positions",
    "moment",
    "fixtures",
    "cells",
    "of",
    "sign",
}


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
        yield wrapped(child.help + (" It takes the [reading options](#reading-options)." if shared else ""))
        if own := [option_row(each) for each in options if each not in shared]:
            yield table(["Option", "Meaning"], own)


def command_page():
    reading = []
    yield f"# Commands\n\n{WRITTEN} Results go to standard output, and notes and progress to standard error."
    yield "The exit code is 0 on success and 2 on bad input."
    yield from commands(get_command(application()), ["prowess"], reading)
    yield "## Reading options"
    yield table(["Option", "Meaning"], map(option_row, reading))


def wrapped(text, first="", rest=""):
    """Each paragraph of a docstring, filled to the width of the page."""
    paragraphs = [" ".join(paragraph.split()) for paragraph in inspect.cleandoc(text).split("\n\n")]
    options = {"subsequent_indent": rest, "break_long_words": False, "break_on_hyphens": False}
    indents = [first, *[rest] * len(paragraphs)]
    filled = (
        fill(each, WIDTH, initial_indent=indent, **options) for each, indent in zip(paragraphs, indents, strict=False)
    )
    return "\n\n".join(filled)


def call(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def section(name, function):
    signature = fill(call(name, function), WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return f"### {name}\n\n```text\n{signature}\n```\n\n{wrapped(function.__doc__)}"


def bullet(name, doc):
    return wrapped(f"`{name}`: {inspect.cleandoc(doc)}" if doc else f"`{name}`", "- ", "  ")


def attributes(kind):
    """The attributes that have a docstring below them, which Python itself does not keep."""
    for node in ast.walk(ast.parse(inspect.getsource(kind))):
        body = getattr(node, "body", None)
        for statement, following in pairwise(body if isinstance(body, list) else []):
            described = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            if described and isinstance(statement, ast.Assign | ast.AnnAssign):
                target = statement.target if isinstance(statement, ast.AnnAssign) else statement.targets[0]
                yield getattr(target, "attr", None) or target.id, following.value.value


def members(kind):
    found = {name: bullet(name, doc) for name, doc in attributes(kind)}
    for name in {name for base in kind.__mro__ if base.__module__.startswith("prowess") for name in vars(base)}:
        member = getattr(kind, name, None)
        if isinstance(member, property | cached_property):
            found[name] = bullet(name, member.__doc__)
        elif inspect.isfunction(member) or inspect.ismethod(member):
            found[name] = bullet(call(name, member), member.__doc__)
    hidden = FOR_AUTHORS_OF_SYSTEMS | FOR_THE_ENGINE
    return "\n".join(found[name] for name in sorted(found) if name[0] != "_" and name not in hidden)


def python_page():
    yield f"# Python\n\n{WRITTEN} The package is typed, so an editor shows the types."
    public = {name: getattr(prowess, name) for name in prowess.__all__}
    yield "## Functions"
    yield from (section(f"prowess.{name}", each) for name, each in public.items() if inspect.isfunction(each))
    yield "## Reading options"
    yield "Every function that reads matches takes these keywords. [Input files](input-files.md) explains them."
    yield "\n".join(bullet(name, doc) for name, doc in attributes(ReadOptions))
    yield "## Matches"
    yield section("prowess.Match", prowess.Match)
    for kind in (prowess.System, prowess.Rating, prowess.Replay, prowess.Ladder, *RESULTS):
        yield f"## {kind.__name__}\n\n{wrapped(summary(kind))}"
        yield members(kind)
    yield "## The founding schemes' own functions"
    yield "These are in `prowess.systems`."
    founding = (elo.expected_score, elo.game, elo.series, parlor.compute_rating, parlor.compute_adjustment)
    names = (f"{each.__module__.rpartition('.')[2]}.{each.__name__}" for each in founding)
    yield "\n".join(bullet(call(name, each), each.__doc__) for name, each in zip(names, founding, strict=True))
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
