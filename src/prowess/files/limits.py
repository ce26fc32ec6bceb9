"""The most that the reader takes. Each is far above what real results need."""

from prowess.model.errors import FileError

MAX_CELL_LENGTH = 1_000_000
MAX_COLUMNS = 20_000
MAX_NESTING = 32
ALWAYS_SPANNED = 2_000_000
MAX_SPARSENESS = 50
MAX_GAME_BYTES = 32 << 20
MAX_PACKING_RATIO = 100
ALWAYS_UNPACKED = 128 << 20


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MAX_PACKING_RATIO * packed):
        raise FileError(
            f"{name} unpacks to over {ALWAYS_UNPACKED >> 20} MB and over {MAX_PACKING_RATIO} times its size, "
            "which is the limit: if you trust it, unpack it first"
        )


def too_long(place: str, hint: str = "") -> FileError:
    return FileError(f"{place}: a cell has over {MAX_CELL_LENGTH:,} characters, which is the limit{hint}")


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FileError(f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit")
