"""Takes files from the browser to a temporary folder, piece by piece, so that size costs no memory."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import traitlets

from explorer.errors import InputError
from explorer.progress import Listener
from explorer.views.part import Part, explain, script

UPLOAD_BYTES = 2 * 10**9
UPLOAD_FILES = 10_000
PIECE_BYTES = 4 * 2**20
NAME_BYTES = 250
FORBIDDEN = r'[\x00-\x1f/\\:*?"<>|]' if os.name == "nt" else r"[\x00-\x1f/]"


class Dropzone(Part):
    """`files` are the uploads that have arrived whole. A choice of files adds to them."""

    _esm = script("dropzone.js")
    hint = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        hint: str,
        *,
        on_progress: Listener,
        on_files: Callable[[], object],
        on_error: Callable[[str], object],
    ) -> None:
        super().__init__("ex-dropzone")
        self.hint = f"{hint} Up to {UPLOAD_BYTES / 1e9:g} GB and {UPLOAD_FILES:,} files at a time."
        self.files: list[Path] = []
        self._on_progress, self._on_files, self._on_error = on_progress, on_files, on_error
        self._temporary = tempfile.TemporaryDirectory(prefix="upload-")
        self._offer: object = None
        self._coming: list[tuple[Path, int]] = []
        self._at = self._received = self._total = 0

    def clear(self) -> None:
        """Forget all files, and stop any that are on their way."""
        self.files, self._offer = [], None
        for folder in Path(self._temporary.name).iterdir():
            shutil.rmtree(folder, ignore_errors=True)

    def receive(self, message: dict[str, Any]) -> None:
        try:
            if "files" in message:
                self._accept(
                    message["offer"], [(str(one["name"]), int(one["size"])) for one in message["files"]]
                )
            elif self._offer is None or message["offer"] != self._offer:
                return
            else:
                self._store(next(iter(message["buffers"]), memoryview(b"")))
            self._ask()
        except Exception as error:
            self._offer = None
            is_disk = isinstance(error, OSError)
            self._on_error(f"The upload could not be stored: {error}." if is_disk else explain(error))

    def _accept(self, offer: object, offered: list[tuple[str, int]]) -> None:
        self._total = sum(abs(size) for _, size in offered)
        total = self._total + sum(file.stat().st_size for file in self.files)
        if total > UPLOAD_BYTES:
            raise InputError(
                f"That makes {total / 1e9:.2f} GB, and the limit is {UPLOAD_BYTES / 1e9:g} GB at a time. "
                "Zip the files, add them in several goes, or use the command `explorer import`."
            )
        if len(offered) + len(self.files) > UPLOAD_FILES:
            raise InputError(f"That is more than {UPLOAD_FILES:,} files. Put them in one zip file.")
        # A folder for each, so that two files may have the same name.
        self._coming = [
            (Path(tempfile.mkdtemp(dir=self._temporary.name), _safe(name)), size) for name, size in offered
        ]
        for file, _ in self._coming:
            file.touch()
        self._offer, self._at, self._received = offer, 0, 0

    def _store(self, piece: memoryview) -> None:
        file, size = self._coming[self._at]
        if not 0 < piece.nbytes <= size - file.stat().st_size:
            raise InputError(f"The browser could not read {file.name}. If it is a folder, zip it first.")
        with file.open("ab") as stream:
            self._received += stream.write(piece)

    def _ask(self) -> None:
        while self._at < len(self._coming):
            file, size = self._coming[self._at]
            if (start := file.stat().st_size) < size:
                self._on_progress("Uploading", self._received, self._total)
                self.send(
                    {"offer": self._offer, "file": self._at, "start": start, "end": start + PIECE_BYTES}
                )
                return
            self._at += 1
        self.files += [file for file, _ in self._coming]
        self._offer = None
        self._on_files()


def _safe(name: str) -> str:
    """The file's own name, as far as this system allows it, with no way out of its folder."""
    name = re.sub(FORBIDDEN, "_", name).strip(". ")
    return name.encode(errors="replace")[-NAME_BYTES:].decode(errors="ignore") or "file"
