"""The stored corpus: a folder of files that only grow, and a manifest that says how much of them counts.

The manifest is replaced last and atomically, so an import that dies leaves the corpus as it was.
docs/stored-format.md describes the files.
"""

import json
import os
import shutil
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import pyarrow as pa

from explorer.arrays import cores
from explorer.corpus.mapping import map_table, plain
from explorer.errors import InputError
from explorer.progress import report
from explorer.readers.given import visible
from explorer.readers.paths import LOCK
from explorer.saving import write_whole
from explorer.text import languages

if TYPE_CHECKING:
    from explorer.text.hashing import FormNumbers

FORMAT = 1
MANIFEST = "manifest.json"
WORDS_FILE = "words.txt"
_DATA = "data-" + "[0-9a-f]" * 32
SHARD_BYTES = 8_000_000
CLUSTER_SHARDS = 32  # in flight at once
COLUMNS = {
    "tokens": "<i4",
    "sentence_starts": "<i8",
    "sentence_hashes": "<u8",
    "document_sentences": "<i8",
    "title_sentences": "<i4",
    "sketches": "<u2",
}


@dataclass(frozen=True)
class Manifest:
    language: str
    data: str = field(default_factory=lambda: f"data-{uuid.uuid4().hex}")
    revision: str = ""  # new with every import; derived files are kept under it
    shards: int = 0
    lengths: dict[str, int] = field(default_factory=lambda: dict.fromkeys(COLUMNS, 0))
    reading: dict[str, Any] = field(default_factory=dict)  # the columns and day order chosen by hand
    format: int = FORMAT


class Stored:
    """One revision of a stored corpus. Its files are mapped at once, so later imports cannot disturb it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            content = json.loads((folder / MANIFEST).read_bytes())
            if content["format"] > FORMAT:
                raise InputError(
                    f"The corpus in {folder} was stored by a newer Explorer. Upgrade to open it."
                )
            self.manifest = manifest = Manifest(**content)
            data = folder / manifest.data
            self.arrays = {name: _map(data, name, length) for name, length in manifest.lengths.items()}
            self._tables = {
                name: [map_table(_shard_path(data, name, shard)) for shard in range(manifest.shards)]
                for name in ("documents", "forms")
            }
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"The corpus in {folder} is damaged ({error}). Import its files again."
            ) from error

    @cached_property
    def documents(self) -> pl.DataFrame:
        return _joined(table.select(visible(table.column_names)) for table in self._tables["documents"])

    def rows(self) -> pl.DataFrame:
        """The documents with the hidden columns that `explorer.readers.given` describes."""
        return _joined(self._tables["documents"])

    @cached_property
    def forms(self) -> pl.Series:
        return pl.concat(map(_frame, self._tables["forms"]), rechunk=True)["form"]


def is_corpus(folder: Path) -> bool:
    return (Path(folder) / MANIFEST).is_file() and any(Path(folder).glob(_DATA))


def _frame(table: pa.Table) -> pl.DataFrame:
    return pl.DataFrame(pl.from_arrow(table, rechunk=False))


def _joined(tables: Iterable[pa.Table]) -> pl.DataFrame:
    return pl.concat(map(_frame, tables), how="diagonal_relaxed", rechunk=False)


def _map(data: Path, name: str, length: int) -> np.ndarray:
    if length == 0:
        empty = np.zeros(0, COLUMNS[name])
        empty.flags.writeable = False  # as a mapped array is, or kernels would be compiled again
        return empty
    return plain(np.memmap(data / f"{name}.bin", COLUMNS[name], "r", shape=length))


def _shard_path(data: Path, name: str, shard: int) -> Path:
    return data / f"{name}-{shard:06}.arrow"


class Writer:
    """Adds documents to a corpus. Shards are built by `executor` and written in the order they were added."""

    def __init__(self, folder: Path, language: str | None, executor: Executor) -> None:
        self._folder, self._executor = folder, executor
        self._in_flight = 2 * cores() if isinstance(executor, ThreadPoolExecutor) else CLUSTER_SHARDS
        self._before = Stored(folder) if is_corpus(folder) else None
        self.manifest = self._before.manifest if self._before else Manifest(language or "en")
        self._pending: deque[tuple[pl.DataFrame, Future]] = deque()
        self._forms: FormNumbers | None = None
        self.reading = self.manifest.reading
        if language and language != self.manifest.language:
            known = languages.LANGUAGES[self.manifest.language]
            raise InputError(
                f"The corpus in {folder} is in {known}. Import other languages into another folder."
            )

    @property
    def stored(self) -> pl.DataFrame | None:
        """The documents that were there before this import."""
        return self._before.rows() if self._before else None

    def restart(self) -> None:
        """Forget all documents, stored or added. The stored ones stay until the import succeeds."""
        self._pending.clear()
        self.manifest, self._forms = Manifest(self.manifest.language), None

    def add(self, batch: pl.DataFrame) -> None:
        from explorer.text.shard import build_shard

        sizes = (batch["title"].str.len_bytes() + batch["text"].str.len_bytes()).to_numpy()
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes, dtype=np.int64) // SHARD_BYTES, prepend=-1)).tolist()
        for first, last in zip(cuts, [*cuts[1:], len(batch)], strict=False):
            documents = batch[first:last]
            self._pending.append((documents, self._executor.submit(build_shard, documents["title", "text"])))
            while len(self._pending) > self._in_flight:
                self._write_next()

    def commit(self) -> None:
        while self._pending:
            self._write_next()
        if self._before and self.manifest == self._before.manifest:
            return
        if not self.manifest.shards:
            raise InputError("There are no documents to import.")
        for path in (self._folder / self.manifest.data).iterdir():
            with path.open("ab") as file:
                os.fsync(file.fileno())
        manifest = replace(self.manifest, revision=uuid.uuid4().hex, reading=self.reading)
        write_whole(self._folder / MANIFEST, json.dumps(asdict(manifest), indent=2).encode())
        shutil.rmtree(self._folder / "derived", ignore_errors=True)

    def _write_next(self) -> None:
        from explorer.text.hashing import FormNumbers

        documents, future = self._pending.popleft()
        shard, manifest = future.result(), self.manifest
        if self._forms is None:
            self._forms = FormNumbers(
                self._before.forms if self._before and manifest.shards else pl.Series(dtype=pl.String)
            )
        ids, new_forms = self._forms.number(shard.forms)
        lengths = manifest.lengths
        skip = 1 if manifest.shards else 0  # a later shard starts where the one before ended
        columns = {
            "tokens": ids[shard.tokens],
            "sentence_starts": shard.sentence_starts[skip:] + lengths["tokens"],
            "sentence_hashes": shard.sentence_hashes,
            "document_sentences": shard.document_sentences[skip:] + lengths["sentence_hashes"],
            "title_sentences": shard.title_sentences,
            "sketches": shard.sketches,
        }
        data = self._folder / manifest.data
        data.mkdir(exist_ok=True)
        for name, values in columns.items():
            with (data / f"{name}.bin").open("ab") as file:
                stored_bytes = lengths[name] * np.dtype(COLUMNS[name]).itemsize
                if file.tell() > stored_bytes:  # left by an import that died
                    file.truncate(stored_bytes)
                file.write(values.astype(COLUMNS[name], copy=False).data)
        for name, table in ("documents", documents), ("forms", new_forms.to_frame("form")):
            with _shard_path(data, name, manifest.shards).open("wb") as file:
                # With string views, opening the file touches none of the text.
                table.write_ipc(file, compat_level=pl.CompatLevel.newest())
        grown = {name: lengths[name] + len(values) for name, values in columns.items()}
        self.manifest = replace(manifest, shards=manifest.shards + 1, lengths=grown)
        report("Reading documents", grown["title_sentences"])


@contextmanager
def writing(
    folder: Path, language: str | None = None, *, executor: Executor | None = None
) -> Iterator[Writer]:
    """Add to the corpus in `folder`, or start one. All that is added counts at once, when the block ends well."""
    from filelock import FileLock

    folder = Path(folder)
    if language:
        languages.language(language)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / LOCK).exists() and not is_corpus(folder) and any(_strangers(folder)):
            raise InputError(f"{folder} holds other files. Import into a new or empty folder.")
        with (
            FileLock(folder / LOCK),
            nullcontext(executor) if executor else ThreadPoolExecutor(cores()) as pool,
        ):
            try:
                writer = Writer(folder, language, pool)
                yield writer
                writer.commit()
            finally:
                _sweep(folder)
    except OSError as error:
        raise InputError(
            f"Could not write to {folder}: {error.strerror or error}. Nothing was changed."
        ) from error


def _strangers(folder: Path) -> Iterator[Path]:
    ours = (LOCK, _DATA, WORDS_FILE, ".*")
    return (path for path in folder.iterdir() if not any(map(path.match, ours)))


def _sweep(folder: Path) -> None:
    """Remove the data of replaced revisions and of failed first imports."""
    try:
        current = json.loads((folder / MANIFEST).read_bytes())["data"]
    except FileNotFoundError:
        current = None
    except (ValueError, KeyError):
        return  # a damaged manifest cannot say what is unused
    for data in folder.glob(_DATA):
        if data.name != current:
            shutil.rmtree(data, ignore_errors=True)
