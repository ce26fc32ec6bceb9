"""Updating a site's folder without harming anything else in it.

Each file of ours starts with a comment that holds its own path. So no list of them can be lost, and
a copy that somebody keeps under another name is theirs.
"""

import os
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from prowess.model.errors import FileError

_DRAFTS = ".prowess-"


def replace_site(directory: Path, files: Iterable[tuple[str, str]], folders: list[str]) -> None:
    """Writes the (path, text) pairs, and removes older files of ours from the directory and the given subfolders.

    Everything is drafted first, so that a failure on the way leaves the old site as it was. A file
    that would not change is left alone, so that an upload can skip it.
    """
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=_DRAFTS, dir=directory) as drafts:
            for folder in folders:
                Path(drafts, folder).mkdir()
            missing = {folder for folder in folders if not os.path.lexists(directory / folder)}
            paths, changed = set(), []
            for path, text in files:
                paths.add(path)
                content = _stamp(path) + text.encode(errors="replace")
                folder = path.rpartition("/")[0]
                if folder in missing or content != _old_content(directory, path):
                    with open(f"{drafts}/{path}", "wb") as draft:
                        draft.write(content)
                    # A folder that is new moves into place as a whole.
                    changed.append(folder if folder in missing else path)
            # This fails, before anything has moved, if a file has the name of a folder.
            for parent in set(map(os.path.dirname, changed)):
                (directory / parent).mkdir(exist_ok=True)
            # Backwards, so that a page appears only after those that it leads to.
            for path in reversed(dict.fromkeys(changed)):
                os.replace(os.path.join(drafts, path), os.path.join(directory, path))
        _sweep(directory, folders, keep=paths)
        # A run that was killed leaves its drafts, with names that may since have been erased.
        for abandoned in directory.glob(f"{_DRAFTS}*/"):
            _sweep(abandoned, folders, keep=())
            with suppress(OSError):
                for each in [*folders, ""]:
                    (abandoned / each).rmdir()
    except OSError as error:
        raise FileError(f"cannot write the site to {directory}: {error.strerror or error}") from error


def _sweep(directory: Path, folders: list[str], keep: Container[str]) -> None:
    """Removes our files from the directory and those subfolders, but for the paths to keep."""
    for folder in ["", *(f"{name}/" for name in folders)]:
        for name in os.listdir(directory / folder) if (directory / folder).is_dir() else ():
            if folder + name not in keep and _is_ours(directory, folder + name):
                (directory / folder / name).unlink()


def _stamp(path: str) -> bytes:
    note = f"Prowess wrote {path} and will replace it."
    return (f"/* {note} */\n" if path.endswith((".css", ".js")) else f"<!-- {note} -->\n").encode()


def _old_content(directory: Path, path: str) -> bytes | None:
    if not os.path.lexists(os.path.join(directory, path)):
        return None
    target = directory / path
    if not _is_ours(directory, path):
        raise FileError(f"{target} is not from Prowess and would be lost: move it, or choose another folder")
    return target.read_bytes()


def _is_ours(directory: Path, path: str) -> bool:
    target = directory / path
    if target.is_symlink() or not target.is_file() or not path.isascii():
        return False
    # Version control may have changed the line end.
    stamp = _stamp(path).rstrip()
    with target.open("rb") as file:
        return file.read(len(stamp)) == stamp
