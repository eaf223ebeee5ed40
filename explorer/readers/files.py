"""From the paths that a user names to single files: folders are walked and archives unpacked."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from explorer.errors import InputError
from explorer.progress import report
from explorer.readers import limits
from explorer.readers.paths import files_in, is_litter, natural_order, printable
from explorer.readers.table import InputFile

DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


class Finder:
    """Unpacks into `scratch` under numbers, so that no name inside an archive ever becomes a path."""

    def __init__(self, scratch: Path, skipped: list[str]) -> None:
        self._scratch, self._skipped, self._files, self._bytes = scratch, skipped, 0, 0

    def files(self, path: Path) -> Iterator[InputFile]:
        name = printable(path.absolute().name)
        if not path.is_dir():
            yield from self._unpacked(InputFile(name, path), 0)
            return
        for file in files_in(path):
            inner = printable(file.relative_to(path).as_posix())
            yield from self._unpacked(InputFile(f"{name}/{inner}", file, inner), 0)

    def _unpacked(self, file: InputFile, depth: int) -> Iterator[InputFile]:
        if file.extension not in (".zip", ".gz"):
            yield file
            return
        if depth == limits.ARCHIVE_DEPTH:
            raise limits.LimitError(f"{file.name}: archives are nested deeper than the limit of {depth}.")
        report(f"Unpacking {file.name}")
        try:
            members = self._zip_members(file) if file.extension == ".zip" else [self._gzip_member(file)]
        except DAMAGED as error:
            cause = "it needs a password" if "password" in str(error) else error
            self._skipped.append(f"{file.name} cannot be unpacked: {cause}.")
            return
        except OSError as error:
            raise InputError(
                f"{file.name} cannot be unpacked into {self._scratch.parent}: {error.strerror or error}."
            ) from None
        for member in members:
            yield from self._unpacked(member, depth + 1)

    def _gzip_member(self, file: InputFile) -> InputFile:
        with gzip.open(file.path) as stream:
            return InputFile(file.name[:-3], self._copy(stream, file), file.inner and file.inner[:-3])

    def _zip_members(self, file: InputFile) -> list[InputFile]:
        with zipfile.ZipFile(file.path) as archive:
            entries = [
                e
                for e in archive.infolist()
                if not e.is_dir() and not any(map(is_litter, re.split(r"[/\\]", e.filename)))
            ]
            self._check(file, sum(entry.file_size for entry in entries))
            if self._files + len(entries) > limits.UNPACKED_FILES:
                raise limits.LimitError(
                    f"{file.name} holds more than the limit of {limits.UNPACKED_FILES:,} files."
                )
            members = []
            for entry in sorted(entries, key=lambda entry: natural_order(entry.filename)):
                inner = f"{file.inner}/{entry.filename}" if file.inner else entry.filename
                with archive.open(entry) as stream:
                    members.append(
                        InputFile(f"{file.name}/{entry.filename}", self._copy(stream, file), inner)
                    )
            return members

    def _copy(self, stream: IO[bytes] | gzip.GzipFile, archive: InputFile) -> Path:
        self._files += 1
        path = self._scratch / str(self._files)
        with path.open("wb") as copy:
            while block := stream.read(2**20):
                self._check(archive, len(block))
                self._bytes += copy.write(block)
        return path

    def _check(self, archive: InputFile, more: int) -> None:
        limits.check_size(f"{archive.name}, unpacked,", self._bytes + more, limits.UNPACKED_BYTES)


def check_office_size(file: InputFile) -> None:
    """Word and Excel files are zips, which their libraries unpack in memory."""
    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        limits.check_size(f"{file.name}, unpacked,", size, limits.WHOLE_FILE_BYTES)
