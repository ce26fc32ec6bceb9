"""Turns a path or standard input into plain files: unpacked, and in UTF-8 if they are text."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import IO, Any

from prowess.files.limits import check_unpacked
from prowess.model.errors import FileError

BLOCK = 4 << 20
HEAD = 1 << 16

_PACKERS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "pyzstd", b"\xfd7zXZ": "lzma", b"BZh9": "bz2"}
_PACKERS[b"\x50\x2a\x4d\x18"] = "pyzstd"
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp932 gb18030 big5 cp949"
_ENCODINGS += " cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257"


@dataclass(frozen=True)
class InputFile:
    """A file on disk, which may be packed. Temporary copies live as long as `stack`."""

    name: str
    path: Path
    stack: ExitStack
    encoding: str = "utf-8"
    in_archive: bool = False

    @classmethod
    def named(cls, source: str | os.PathLike[str], stack: ExitStack) -> "InputFile":
        name = os.fspath(source)
        if name == "-":
            return cls("standard input", Path(), stack).holding(_blocks(sys.stdin.buffer))
        file = cls(name, Path(name).expanduser().absolute(), stack)
        if file.path.is_file():
            return file
        if file.path.is_dir():
            raise FileError(f"{name} is a folder: name the files in it")
        # A pipe can be read only once.
        with file.path.open("rb") as pipe:
            return file.holding(_blocks(pipe))

    def holding(self, blocks: Iterator[bytes]) -> "InputFile":
        from tempfile import TemporaryDirectory

        copy = Path(self.stack.enter_context(TemporaryDirectory(prefix="prowess-")), "input")
        with copy.open("wb") as out:
            out.writelines(blocks)
        return replace(self, path=copy)

    def blocks(self, size: int = BLOCK) -> Iterator[bytes]:
        """The contents, unpacked as they are read."""
        with self.path.open("rb") as raw:
            if (packer := self._packer()) is None:
                yield from _blocks(raw, size)
                return
            try:
                packed, unpacked = self.path.stat().st_size, 0
                with import_module(packer).open(raw) as stream:
                    for block in _blocks(stream, size):
                        unpacked += len(block)
                        check_unpacked(self.name, unpacked, packed)
                        yield block
            except FileError:
                raise
            except Exception as error:  # Each library has its own errors for damaged data.
                raise FileError(f"{self.name} is damaged or cut short: {error}") from None

    def head(self) -> bytes:
        return next(self.blocks(HEAD), b"")

    def unpacked(self) -> "InputFile":
        return self if self._packer() is None else self.holding(self.blocks())

    def _packer(self) -> str | None:
        with self.path.open("rb") as raw:
            start = re.sub(rb"^BZh\d", b"BZh9", raw.read(5))
        return next((packer for magic, packer in _PACKERS.items() if start.startswith(magic)), None)

    def as_text(self, encoding: str | None) -> "InputFile":
        """The file with its encoding, which is judged by the first block that holds more than ASCII."""
        if not encoding:
            import chardet

            sample = next((block for block in self.blocks() if not block.isascii()), self.head())
            found = chardet.detect(sample, max_bytes=BLOCK, include_encodings=_ENCODINGS.split())["encoding"]
            encoding = "utf-8" if found in (None, "ascii") else found
        return replace(self, encoding=str(encoding).lower())

    def texts(self, size: int = BLOCK) -> Iterator[str]:
        try:
            decode = codecs.getincrementaldecoder(self.encoding)().decode
            for block in chain(self.blocks(size), [b""]):
                yield decode(block, not block)
        except (UnicodeError, LookupError) as error:
            raise FileError(
                f"{self.name} is not text in {self.encoding} ({error}): if it is text, give --encoding"
            ) from None

    def in_utf8(self) -> "InputFile":
        """A plain file of the text, which is copied only if it has to change."""
        if self._packer() or self.encoding not in ("utf-8", "utf-8-sig"):
            return replace(self.holding(map(str.encode, self.texts())), encoding="utf-8")
        for _ in self.texts():
            pass  # Decoding it all finds a stray byte now, when the message can still name the cause.
        return self

    def members(self) -> list["InputFile"]:
        """The files in a zip archive, or none if it is a workbook or no archive at all."""
        if not self.head().startswith(b"PK\3\4"):
            return []
        from zipfile import ZipFile

        try:
            with ZipFile(self.unpacked().path) as archive:
                entries = [entry for entry in archive.infolist() if not entry.is_dir()]
                check_unpacked(self.name, sum(entry.file_size for entry in entries), self.path.stat().st_size)
                if {"[Content_Types].xml", "mimetype", "content.xml"} & {*archive.namelist()}:
                    # A part that is longer than it claims fails its checksum.
                    if damaged := archive.testzip():
                        raise ValueError(damaged)
                    return []
                files = []
                for entry in sorted(entries, key=lambda entry: entry.filename):
                    if not re.search(r"(?i)(?:^|/)(?:\.|__MACOSX|readme|licen[cs]e)", entry.filename):
                        with archive.open(entry) as member:
                            file = self.holding(_blocks(member))
                        files.append(replace(file, name=f"{self.name}/{entry.filename}", in_archive=True))
        except FileError:
            raise
        except Exception as error:  # The archive and each of its packers have their own errors.
            raise FileError(f"{self.name} is damaged or cut short: {error}") from None
        if not files:
            raise FileError(f"{self.name} is empty")
        return files


def _blocks(stream: IO[bytes] | Any, size: int = BLOCK) -> Iterator[bytes]:
    return iter(partial(stream.read, size), b"")
