"""What a user can tell the reader."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from prowess.model.errors import FileError, InvalidInputError
from prowess.model.match import MAX_STATS
from prowess.model.times import checked_zone


@dataclass(frozen=True)
class ReadOptions:
    """Settles what a file leaves open. The defaults read most files."""

    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """For a role such as `winner` or `date`, the column or columns that hold it."""
    date_format: str | None = None
    """A strftime pattern such as `%d/%m/%Y`, or `day-first` or `month-first`."""
    sheet: str | int | None = None
    """The name of a workbook's sheet, or its number from 1."""
    skip_bad_rows: bool = False
    """List bad rows in the notes and go on without them."""
    exact_names: bool = False
    """Names that differ in case, Unicode form or surrounding space are different players."""
    lower_wins: bool = False
    """Fewer points are better, as with times and strokes."""
    team_separator: str | None = None
    """What stands between team-mates in one cell, such as `&`. Empty text says that each cell is one player."""
    encoding: str | None = None
    """The encoding of a text file, such as `cp1250`, where the one detected is wrong."""
    delimiter: str | None = None
    """The character between the cells of a text file, or `tab`, where the one detected is wrong."""
    timezone: str | None = None
    """The time zone, such as `Europe/Warsaw`, of dates and times that name none. It is UTC by default."""
    stats: Sequence[str] = ()
    """The columns of players' own figures, such as kills and deaths."""

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping) or not all(isinstance(role, str) for role in self.columns):
            raise FileError(f"columns maps roles to names, such as {{'winner': 'Champion'}}, not {self.columns!r}")
        for name in ("date_format", "team_separator", "encoding", "delimiter", "timezone"):
            if not isinstance(value := getattr(self, name), str | None):
                raise FileError(f"{name} must be text, not {value!r}")
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n'):
            raise FileError(f"the delimiter is one plain character such as ; or the word tab, not {self.delimiter!r}")
        stats = self.stats.split(",") if isinstance(self.stats, str) else self.stats or ()
        if not isinstance(stats, Sequence) or len(stats) > MAX_STATS:
            raise FileError(f"stats lists up to {MAX_STATS} columns, such as ['kills', 'deaths'], not {stats!r}")
        object.__setattr__(self, "stats", tuple(filter(None, stats)))
        if self.timezone is not None:
            try:
                checked_zone(self.timezone)
            except InvalidInputError as error:
                raise FileError(str(error)) from None

    def given(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        return [name for name, default in vars(ReadOptions()).items() if getattr(self, name) != default]


def arguments(keywords: Mapping[str, Any]) -> list[str]:
    """The words of a command line for some keywords of `ReadOptions`."""
    found = []
    for name, value in keywords.items():
        if name == "columns":
            found += [word for role, names in value.items() for word in ("--column", f"{role}={_listed(names)}")]
        else:
            found += [f"--{name.replace('_', '-')}", *([] if value is True else [_listed(value)])]
    return found


def command_line(keywords: Mapping[str, Any]) -> str:
    return shlex.join(arguments(keywords))


def _listed(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
