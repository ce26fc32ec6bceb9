"""Output that appears whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from prowess.model.errors import FileError

PathName = str | os.PathLike[str]


def check_output(path: PathName, inputs: Iterable[object] = ()) -> None:
    """Refuses a path that is one of the inputs, by any name, or where no file can be written."""
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise FileError(f"{path} is a folder: name a file to write")
    if not os.path.isdir(target.parent):
        raise FileError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise FileError(f"cannot write {path}: the folder {target.parent} is read-only")
    if not os.path.exists(target):
        return
    if not target.is_file():
        raise FileError(f"cannot write {path}: it is not a regular file")
    if any(_is_read_from(target, source) for source in inputs):
        raise FileError(f"{path} is one of the inputs, and would be lost: write to another file")


def _is_read_from(target: Path, source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    try:
        return os.path.samestat(target.stat(), os.fstat(0) if source == "-" else os.stat(source))
    except OSError:
        return False


@contextmanager
def whole_file(path: PathName, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block ends without an error."""
    check_output(path, inputs)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".prowess-{os.urandom(6).hex()}{target.suffix}")
    try:
        # A file that was private stays private, also while it is being written.
        draft.touch(target.stat().st_mode & 0o777 | 0o600 if target.exists() else 0o666, exist_ok=False)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)
