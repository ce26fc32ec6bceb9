"""Offers the user the ways to read an unclear source. Each is tried on the whole source before it is offered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from prowess.engine.table import MatchTable
from prowess.files.grid import Grid
from prowess.files.layout.model import Layout, Question
from prowess.files.options import ReadOptions, arguments, command_line
from prowess.files.values.cells import counted
from prowess.model.errors import FileError
from prowess.model.names import printable

_MOST_TRIALS = 12
_MOST_PROPOSALS = 6
_SHOWN_MATCHES = 5
_BAD_SHARE = 0.2
"""A layout under which more of the rows are bad is not the source's layout."""


@dataclass(frozen=True)
class Proposal:
    """One way to read a source."""

    description: str
    matches: list[str]
    """The first matches as they would be read, such as `2024-03-02: Ann beat Ben 3-1`."""
    keywords: dict[str, Any]
    """The reading options that give this reading."""
    arguments: list[str]
    """The same options as words of a command line."""
    certain: bool = False
    """Whether the reader takes this reading without asking."""


class UnclearFileError(FileError):
    """A source that can be read in the ways that `proposals` lists, none of which clearly wins."""

    def __init__(self, message: str, cause: str = "", proposals: list[Proposal] | None = None) -> None:
        super().__init__(message)
        self.cause, self.proposals = cause, proposals or []


class Trial(NamedTuple):
    """What comes of reading a source under some options."""

    table: MatchTable
    notes: list[str]
    layouts: list[tuple[Grid, Layout]]
    bad_count: int
    bad_lines: list[str]

    @property
    def fits(self) -> bool:
        # Rows that are left out say nothing for a layout, and a match has at most a row for each seat.
        seats = 2 * len(self.table) if self.table.seats is None else self.table.seats.height
        judged = min(self.table.input_rows or 0, seats + self.bad_count)
        return len(self.table) > 0 and self.bad_count <= _BAD_SHARE * judged


def unclear(question: Question, proposals: list[Proposal], options: ReadOptions) -> FileError:
    cause = "\n".join(map(printable, str(question).split("\n")))
    if not proposals:
        return FileError(f"{cause}\n{question.otherwise}".strip())
    given, lines = _keywords(options), [cause]
    for one in proposals:
        added = {name: value for name, value in one.keywords.items() if given.get(name) != value}
        lines.append(printable(f"Give {command_line(added)} to read it so: {'; '.join(one.matches[:2])}"))
    return UnclearFileError("\n".join(lines), cause, proposals)


def checked_proposals(
    attempt: Callable[[ReadOptions], Trial],
    options: ReadOptions,
    answers: list[dict[str, Any]],
    first: Trial | None = None,
) -> list[Proposal]:
    """The answers under which the source gives matches. `first` is the first one's trial, if it has been made."""
    pending = [_added(_keywords(options), answer) for answer in answers]
    found: dict[object, Proposal] = {}
    for number in range(_MOST_TRIALS):
        if not pending or len(found) == _MOST_PROPOSALS:
            break
        keywords, accepted = pending.pop(0), first is not None and not number
        try:
            trial = first if first and accepted else attempt(ReadOptions(**keywords))
        except FileError as error:
            # One answer may raise another question, such as that of the order of the dates.
            further = [_added(keywords, answer) for answer in getattr(error, "answers", ())]
            further = [one for one in further if one != keywords and "columns" not in one.keys() - keywords.keys()]
            pending = further[:2] + pending
            continue
        if trial.fits or (accepted and len(trial.table)):
            keywords |= {"skip_bad_rows": True} if trial.bad_count else {}
            shown = _first_matches(trial.table, 50, options.timezone)
            proposal = Proposal(_description(trial), shown[:_SHOWN_MATCHES], keywords, arguments(keywords))
            found.setdefault((*shown, len(trial.table)), proposal)
        elif accepted:
            raise FileError("\n".join(["there are no matches to rate", *map(printable, trial.notes)]))
    return list(found.values())


def _keywords(options: ReadOptions) -> dict[str, Any]:
    return {name: getattr(options, name) for name in options.given()}


def _added(keywords: dict[str, Any], answer: dict[str, Any]) -> dict[str, Any]:
    columns = {**keywords.get("columns", {}), **answer.get("columns", {})}
    return keywords | answer | ({"columns": columns} if columns else {})


def _description(trial: Trial) -> str:
    found = f"{counted(len(trial.table), 'match', 'matches')} among {counted(trial.table.players.height, 'player')}"
    found += f", without {counted(trial.bad_count, 'bad row')}" if trial.bad_count else ""
    found += "".join(f"; {note.rpartition(': ')[2]}" for note in trial.notes if ": dates are " in note)
    return printable(f"{trial.layouts[0][1].sentence()}: {found}." if trial.layouts else f"{found}.")


def _first_matches(table: MatchTable, count: int, zone: str | None = None) -> list[str]:
    head, lines = table.head(count), []
    seats = head.participants.with_columns(name=table.players["name"].gather(head.participants["player"]))
    for match, own in zip(head.matches.iter_rows(named=True), seats.partition_by("match"), strict=True):
        sides = sorted(own.head(60).partition_by("side"), key=lambda side: side["rank"][0])
        teams, ranks = [" & ".join(side["name"]) for side in sides], [side["rank"][0] for side in sides]
        points = [f"{abs(side['points'][0]):g}" for side in sides if "points" in side and side["points"][0] is not None]
        if len(sides) == 2:
            line = f"{teams[0]} {'drew with' if ranks[0] == ranks[1] else 'beat'} {teams[1]} {'-'.join(points)}".strip()
        else:
            places = [f"{rank:g}. {team}" for rank, team in zip(ranks, teams, strict=True)]
            line = ", ".join(places[:6] + ["…"] * (len(places) > 6))
        day = f"{match['date'].astimezone(ZoneInfo(zone or 'UTC')):%Y-%m-%d}: " if match.get("date") else ""
        lines.append(printable(day + line))
    return lines
