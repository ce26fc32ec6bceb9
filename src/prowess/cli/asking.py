"""Asks on a terminal how an unclear file is to be read."""

import shlex
import sys
from typing import TYPE_CHECKING

from prowess.files import ReadOptions
from prowess.model.names import printable

if TYPE_CHECKING:
    from prowess.files import UnclearFileError


def can_ask() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


def ask(error: "UnclearFileError") -> ReadOptions | None:
    """Shows each way to read the file, and gives the options of the one that the user picks, if they pick any."""
    _say(error.cause)
    for number, proposal in enumerate(error.proposals, 1):
        _say(f"\n{number}. {proposal.description}", *[f"     {match}" for match in proposal.matches])
    choices = {str(number): proposal for number, proposal in enumerate(error.proposals, 1)}
    while True:
        print(
            f"\nWhich is right? Type {' or '.join(choices)}, or press Enter if none is: ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        if not (answer := sys.stdin.readline().strip()):
            return None
        if answer in choices:
            _say(printable(f"To read it this way without being asked, give {shlex.join(choices[answer].arguments)}"))
            return ReadOptions(**choices[answer].keywords)


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
