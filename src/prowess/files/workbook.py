"""Worksheets of xlsx, xls and ods files."""

import re
from collections.abc import Collection
from zipfile import ZipFile, is_zipfile

import fastexcel

from prowess.files.limits import ALWAYS_SPANNED, MAX_SPARSENESS
from prowess.files.opening import File
from prowess.files.sheet import SAMPLE_ROWS, Grid, Sheet, frame_sheet
from prowess.model.errors import FileError, nearest


def read_workbook(file: File, wanted: str | int | None, expected: Collection[str]) -> list[Sheet]:
    """The wanted sheet, or else all that are visible and not empty."""
    _check_extent(file)
    try:
        book = fastexcel.read_excel(file.path.read_bytes())
        names = book.sheet_names if wanted is None else [_chosen(file, book.sheet_names, str(wanted))]
        loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        shown = [one for one in loaded if one.width and (wanted is not None or one.visible == "visible")]
        frames = {one.name: one.to_polars() for one in shown}
    except fastexcel.FastExcelError as error:
        raise FileError(f"{file.name} cannot be read as a workbook: {str(error).splitlines()[0]}") from None
    sheets = []
    for title, frame in frames.items():
        name = f"{file.name}, sheet {title!r}"
        rows = [[cell or "" for cell in row] for row in frame.head(SAMPLE_ROWS + 50).iter_rows()]
        if any(cell.strip() for row in rows for cell in row):
            grid = Grid.find(name, rows, expected)
            frame.columns = list(grid.head)
            sheet = frame_sheet(name, frame.slice(grid.start), "row", grid.start + 1)
            sheet.headed = grid.headed
            sheets.append(sheet)
    if not sheets:
        raise FileError(f"{file.name} is empty")
    return sheets


def _chosen(file: File, names: list[str], wanted: str) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name.strip().lower(): name for name in names}
    if (key := wanted.strip().lower()) not in known:
        raise FileError(f"{file.name} has no sheet {wanted!r}.{nearest(wanted, names)} It has {', '.join(names)}")
    return known[key]


def _check_extent(file: File) -> None:
    """The library holds a sheet as a full rectangle, so one stray cell far away could use up the memory."""
    if not is_zipfile(file.path):
        return
    with ZipFile(file.path) as archive:
        for entry in archive.namelist():
            if entry == "content.xml":
                extents = list(map(_ods_extent, archive.read(entry).split(b"<table:table ")))
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", entry):
                extents = [_xlsx_extent(archive.read(entry))]
            else:
                continue
            if any(spanned > max(ALWAYS_SPANNED, MAX_SPARSENESS * written) for spanned, written in extents):
                raise FileError(
                    f"{file.name} has a nearly empty sheet that spans over {ALWAYS_SPANNED:,} cells, which is the "
                    "limit: clear the cells far outside the table, or save it as CSV"
                )


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    """How many cells a sheet spans, and how many it writes out."""
    filled = re.findall(rb'<c r="([A-Z]{1,3})\d+"[^>]*(?<!/)>', xml)
    last = re.compile(rb'<c r="[A-Z]+(\d{1,9})').match(xml, xml.rfind(b'<c r="', 0, xml.rfind(b"</c>")))
    return max(map(_column_number, {*filled}), default=0) * int(last[1] if last else 0), len(filled)


def _ods_extent(xml: bytes) -> tuple[int, int]:
    """This format writes a run of equal rows or cells once, with its length."""
    row = column = height = width = written = 0
    for kind, attributes in re.findall(rb"<table:table-(row|cell)\b([^<>]*)>", xml):
        run = re.search(rb'-repeated="(\d{1,12})', attributes)
        length = int(run[1]) if run else 1
        row, column = (row + length, 0) if kind == b"row" else (row, column + length)
        if b"value-type" in attributes:
            height, width, written = row, max(width, column), written + 1
    return height * width, written


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))
