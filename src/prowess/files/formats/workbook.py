"""Worksheets of xlsx, xls and ods files."""

import re
from zipfile import ZipFile, is_zipfile

import fastexcel

from prowess.files.formats.opening import InputFile
from prowess.files.grid import RawGrid, raw_frame_grid
from prowess.files.limits import ALWAYS_SPANNED, MAX_SPARSENESS
from prowess.model.errors import FileError, nearest


def read_workbook(file: InputFile, wanted: str | int | None) -> dict[str, RawGrid]:
    """The wanted sheet, or else all that are visible and not empty, by their names."""
    _check_extent(file)
    try:
        book = fastexcel.read_excel(file.path.read_bytes())
        names = book.sheet_names if wanted is None else [_chosen(file, book.sheet_names, str(wanted))]
        loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        shown = [one for one in loaded if one.width and (wanted is not None or one.visible == "visible")]
        frames = {one.name: one.to_polars() for one in shown}
    except fastexcel.FastExcelError as error:
        raise FileError(f"{file.name} cannot be read as a workbook: {str(error).splitlines()[0]}") from None
    grids = {title: raw_frame_grid(f"{file.name}, sheet {title!r}", frame, "row") for title, frame in frames.items()}
    sheets = {title: grid for title, grid in grids.items() if any("".join(row).strip() for row in grid.rows)}
    if not sheets:
        raise FileError(f"{file.name} is empty")
    return sheets


def _chosen(file: InputFile, names: list[str], wanted: str) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name.strip().lower(): name for name in names}
    if (key := wanted.strip().lower()) not in known:
        raise FileError(f"{file.name} has no sheet {wanted!r}.{nearest(wanted, names)} It has {', '.join(names)}")
    return known[key]


def _check_extent(file: InputFile) -> None:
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
