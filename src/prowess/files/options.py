"""What a user can tell the reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from prowess.model.errors import FileError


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
    """What stands between team-mates in one cell, such as `&`."""
    encoding: str | None = None
    """The encoding of a text file, such as `cp1250`, where the one detected is wrong."""
    delimiter: str | None = None
    """The character between the cells of a text file, where the one detected is wrong."""
    timezone: str | None = None
    """The time zone, such as `Europe/Warsaw`, of dates and times that name none. It is UTC by default."""
    stats: Sequence[str] = ()
    """The columns of players' own figures, such as kills and deaths."""

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping) or not all(isinstance(role, str) for role in self.columns):
            raise FileError(f"columns maps roles to names, such as {{'winner': 'Champion'}}, not {self.columns!r}")
        for name in ("date_format", "team_separator", "encoding"):
            if not isinstance(value := getattr(self, name), str | None):
                raise FileError(f"{name} must be text, not {value!r}")
