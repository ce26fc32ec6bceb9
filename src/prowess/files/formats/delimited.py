"""CSV and its kin. The csv module tells the dialect, and Polars parses the table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import chain, islice
from typing import Any

import polars as pl

from prowess.files.formats.opening import InputFile
from prowess.files.formats.sentences import read_sentences
from prowess.files.grid import OVERFLOW, SAMPLE_ROWS, Grid, RawGrid
from prowess.files.limits import MAX_CELL_LENGTH, check_blank_lines, too_long
from prowess.model.errors import FileError


def read_delimited(file: InputFile, delimiter: str | None) -> RawGrid | Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    check_blank_lines(file.name, file.blocks())
    if not delimiter and (sentences := read_sentences(file)):
        return sentences
    head = file.head().decode("utf-8-sig", "replace")
    delimiter = delimiter or _delimiter(head)
    padded = _is_padded(head, delimiter)
    text = _Text(file, delimiter, padded)
    first = list(islice(text.rows(), SAMPLE_ROWS + 50))
    rows = [cells for _, cells in first]
    if delimiter == " " and len(rows) > 1 and rows[0][:1] == ["#"] and len(rows[0]) == len(rows[1]) + 1:
        rows[0] = [cell.rstrip(",") for cell in rows[0][1:]]  # The header is written as a comment.
    standard = not padded and not re.search("\r[^\n]", head) and not any('"' in "".join(row) for row in rows)

    def table(start: int, labels: list[str]) -> Grid:
        def load(kinds: dict[str, Any]) -> pl.DataFrame:
            if standard and start < len(first):
                try:
                    return _parsed(file, delimiter, first[start][0] - 1, labels, kinds)
                except pl.exceptions.PolarsError:
                    pass  # Further down, there is a quotation mark where the standard allows none.
            return _parsed(file.holding(text.standardised(start)), delimiter, 0, labels, kinds)

        def places(wanted: list[int]) -> list[str]:
            lines = dict.fromkeys(wanted, 0)
            numbered = enumerate(islice(text.rows(), start, start + max(wanted) + 1))
            lines |= {row: line for row, (line, _) in numbered if row in lines}
            return [f"line {lines[row]}" for row in wanted]

        body = rows[start : start + SAMPLE_ROWS]
        cells = {label: [row[at] if at < len(row) else "" for row in body] for at, label in enumerate(labels)}
        return Grid(file.name, cells, load, places, delimiter=delimiter)

    return RawGrid(file.name, rows, table)


@dataclass(frozen=True)
class _Text:
    file: InputFile
    delimiter: str
    padded: bool
    """Whether a space follows each delimiter."""

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line that it starts on."""
        with self.file.path.open(encoding="utf-8-sig", newline="") as lines:
            # The empty line added at the end is a row of its own, unless an open quotation mark swallows it.
            reader = csv.reader(chain(lines, ["\n"]), delimiter=self.delimiter, skipinitialspace=self.padded)
            line, last = 1, None
            try:
                for cells in reader:
                    if last is not None:
                        yield last
                    last, line = (line, cells), reader.line_num + 1
            except csv.Error:
                raise too_long(f"{self.file.name}, line {line}", '. Is a quotation mark (") left open?') from None
        if last is not None and last[1]:
            raise FileError(f'{self.file.name}, line {last[0]}: a quotation mark (") is never closed')

    def standardised(self, start: int) -> Iterator[bytes]:
        """The rows from `start` on, in the one dialect that Polars takes."""
        rows = (cells for _, cells in islice(self.rows(), start, None))
        while batch := list(islice(rows, 10_000)):
            csv.writer(out := StringIO(), delimiter=self.delimiter).writerows(batch)
            yield out.getvalue().encode()


def _delimiter(head: str) -> str:
    """The character that cuts the most of the first rows into equally many cells."""
    if stated := re.match(r'"?sep=([ -~\t])"?\s*$', head.partition("\n")[0], re.IGNORECASE):
        return stated[1]
    lines = head.splitlines(keepends=True)[:100]
    uncommented = "".join(line for line in lines if not line.startswith("# ")).strip() or head

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
        count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
        # Commas may be decimal or stand in names, so tabs and semicolons win a tie whatever their number.
        return count, width if delimiter in "|," else len(head)

    found = {delimiter: evenness(delimiter) for delimiter in "\t;|," if delimiter in uncommented}
    # Colons also stand in times and scores, so they count only where every line has them between words.
    by_colons = all(len(re.findall(r"(?<=[^\W\d]):\S|(?<=\S):[^\W\d]", line)) > 1 for line in lines if line.strip())
    if by_colons and evenness(":")[0] > max((count for count, _ in found.values()), default=0):
        return ":"
    return max((one for one in found if found[one][0]), key=found.__getitem__, default=" ")


def _is_padded(head: str, delimiter: str) -> bool:
    """Whether spaces after the delimiter only set the cells apart, or line them up."""
    if re.search(f'{re.escape(delimiter)} +"', head) or head.count(delimiter + " ") > head.count("\n"):
        return True
    lines = head.splitlines()[1:100] if delimiter == " " else []
    return len({len(line.split()) for line in lines}) < len({line.count(" ") for line in lines})


def _parsed(file: InputFile, delimiter: str, skipped: int, labels: list[str], kinds: dict[str, Any]) -> pl.DataFrame:
    scan = pl.scan_csv(
        file.path,
        has_header=False,
        separator=delimiter,
        skip_lines=skipped,
        schema=dict.fromkeys([*labels, OVERFLOW], pl.String),
        null_values="",
        missing_columns="insert",
        truncate_ragged_lines=True,
        raise_if_empty=False,
        glob=False,
    )
    # Casting each batch is twice as fast as parsing into categories.
    wanted = [pl.nth(labels.index(column)).cast(kind) for column, kind in kinds.items()]
    overflows = pl.col(OVERFLOW).str.strip_chars().fill_null("") != ""
    return scan.select(*wanted, overflows).collect(engine="streaming")
