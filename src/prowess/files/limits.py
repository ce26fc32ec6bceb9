"""The most that the reader takes. Each is far above what real results need."""

from collections.abc import Iterable

from prowess.model.errors import FileError

MAX_CELL_LENGTH = 1_000_000
MAX_COLUMNS = 20_000
MAX_NESTING = 32
ALWAYS_SPANNED = 2_000_000
MAX_SPARSENESS = 50
MAX_GAME_BYTES = 32 << 20
MAX_PACKING_RATIO = 100
ALWAYS_UNPACKED = 128 << 20
MAX_BLANK_LINES = 2_000_000


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MAX_PACKING_RATIO * packed):
        raise FileError(
            f"{name} unpacks to over {ALWAYS_UNPACKED >> 20} MB and over {MAX_PACKING_RATIO} times its size, "
            "which is the limit: if you trust it, unpack it first"
        )


def check_blank_lines(name: str, blocks: Iterable[bytes]) -> None:
    """A row takes far more memory than a line break does, so a small packed file of blank lines could use it all up."""
    blank = 0
    for block in blocks:
        # A row of results has at least two names, a delimiter and a line break, which is four bytes.
        blank += max(0, block.count(b"\n") - len(block) // 4)
        if blank > MAX_BLANK_LINES:
            raise FileError(f"{name} has more than {MAX_BLANK_LINES:,} blank lines, which is the limit")


def too_long(place: str, hint: str = "") -> FileError:
    return FileError(f"{place}: a cell has over {MAX_CELL_LENGTH:,} characters, which is the limit{hint}")


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FileError(f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit")
