"""From files, folders, DataFrames and demos to a stored corpus."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence, Set
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from explorer.cache import cache_folder, manifest
from explorer.corpus import store
from explorer.corpus.corpus import Corpus, open_corpus
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.readers.columns import Columns, named
from explorer.readers.demos import demo_documents, demo_of
from explorer.readers.paths import LOCK, existing, files_in
from explorer.text.languages import LANGUAGES, likely_language
from explorer.text.reader import expect_reading

if TYPE_CHECKING:
    from explorer.readers.report import ImportReport
    from explorer.readers.table import Table

READING = 4  # raise it when the same file or demo would give other documents, to read cached corpora again
UNUSED_SECONDS = 30 * 86_400
DEMO = "demo:"

PathLike = str | os.PathLike[str]
Source = Path | pl.DataFrame | str  # a string is the name of a demo
OPTIONS: dict[str, tuple[Any, str]] = {
    "language": (str | None, "one code such as 'de'"),
    "columns": (Mapping | None, "a dict from field to column, such as {'text': 'Body'}"),
    "day_first": (bool | None, "True or False"),
    "links": (str | os.PathLike | None, "the name of a file with a citing and a cited id in each row"),
    "into": (str | os.PathLike, "the name of a folder"),
    "executor": (Executor | None, "a concurrent.futures.Executor, such as a Dask client's get_executor()"),
}


def load(
    source: Any,
    *,
    language: str | None = None,
    columns: Columns | None = None,
    day_first: bool | None = None,
    words: PathLike | Iterable[str] | WordList | None = None,
    links: PathLike | None = None,
) -> Corpus:
    """Open a corpus: files, a folder, a pandas or polars DataFrame, a stored corpus, or "demo:news".

    What is not stored yet is imported into the cache, and again whenever it changes. `columns` names the
    column of a field, as in `{"text": ["lead", "body"], "date": "posted"}`. `day_first` settles dates like
    03/04/2021. `words` is a word-list file or a list of its lines, `links` a file with a citing and a cited
    id in each row. Without a `language`, it is recognised.
    """
    _check(language=language, columns=columns, day_first=day_first, links=links)
    word_list = _word_list(words)
    corpus = stored(source)
    if corpus is None or links or columns or language not in (None, corpus.index.language):
        if corpus is not None and word_list is None:
            word_list = corpus.index.words
        sources = _sources(source)
        language = language or _language_of(source)
        folder = cache_folder() / "corpora" / _key(sources, links, language, columns or None, day_first)
        if not _is_whole(folder):
            expect_reading(language or "en")
            _forget_unused(folder.parent)
            report = _import(sources, folder, language, columns, day_first, links, only_once=True)
            for remark in () if _is_demo(source) else report.remarks:
                logging.getLogger("explorer").warning(remark)
        with suppress(OSError):
            os.utime(folder)
        corpus = open_corpus(folder)
    corpus = corpus if word_list is None else corpus.with_words(word_list)
    if words is not None:
        from explorer.corpus.unmatched import unmatched_note

        if note := unmatched_note(corpus.index, corpus.index.words.rules):
            logging.getLogger("explorer").warning(note)
    return corpus


def import_documents(
    sources: Any,
    *,
    into: PathLike,
    language: str | None = None,
    columns: Columns | None = None,
    day_first: bool | None = None,
    links: PathLike | None = None,
    executor: Executor | None = None,
) -> "ImportReport":
    """Add `sources` (whatever `load` takes) to the corpus in the folder `into`, or start one there.

    All of it is added, or nothing. Importing the same files again adds nothing.
    """
    from explorer.corpus.links import matches

    _check(language=language, columns=columns, day_first=day_first, links=links, into=into, executor=executor)
    folder = Path(into).expanduser()
    language = language or (None if store.is_corpus(folder) else _language_of(sources))
    report = _import(_sources(sources), folder, language, columns, day_first, links, executor=executor)
    index = open_corpus(folder).index
    cited = matches(index)
    report.describe(index.table, references=len(cited), matched=int((cited >= 0).sum()))
    return report


def _check(**options: object) -> None:
    for name, value in options.items():
        kind, wanted = OPTIONS[name]
        if not isinstance(value, kind):
            raise InputError(f"`{name}` takes {wanted}, not {_described(value)}.")


def _described(value: object) -> str:
    return repr(value) if isinstance(value, str | int | None) else f"a {type(value).__name__}"


def _word_list(words: object) -> WordList | None:
    if words is None or isinstance(words, WordList):
        return words
    if isinstance(words, str | os.PathLike):
        return WordList.read(existing(words))
    # A dict or a DataFrame would give its keys alone.
    is_list = isinstance(words, Iterable) and not isinstance(words, Mapping) and not hasattr(words, "columns")
    lines: list[Any] = list(words) if is_list else [words]  # type: ignore[call-overload]
    for line in lines:
        if not isinstance(line, str):
            wanted = "a file, or a list of words and rules such as ['said', 'same: UK = Britain']"
            raise InputError(f"`words` takes {wanted}, not {_described(line)}.")
    return WordList.parse("\n".join(sorted(lines) if isinstance(words, Set) else lines))


def _import(
    sources: list[Source],
    folder: Path,
    language: str | None,
    columns: Columns | None,
    day_first: bool | None,
    links: PathLike | None,
    *,
    only_once: bool = False,
    executor: Executor | None = None,
) -> "ImportReport":
    from explorer.readers.edges import Edges
    from explorer.readers.intake import new_documents
    from explorer.readers.report import ImportReport
    from explorer.readers.sources import check_columns, opened

    report, chosen = ImportReport(), named(columns)
    edges = Edges(existing(links)) if links else None
    with opened([_openable(source) for source in sources], chosen, report.skipped) as tables:
        check_columns(tables, chosen)
        with store.writing(folder, language, executor=executor) as writer:
            if only_once and writer.stored is not None:  # another process held the lock and did the work
                return ImportReport()
            batches = new_documents(
                tables, writer.stored, writer.restart, report, day_first=day_first, edges=edges
            )
            is_unknown = not language and not store.is_corpus(folder)
            for batch in batches:
                if is_unknown and report.language is None:
                    code = likely_language(batch)
                    report.language = LANGUAGES.get(code, "")
                    writer.manifest = replace(writer.manifest, language=code or "en")
                writer.add(batch)
            writer.reading = _with_choices(writer.reading, chosen, day_first)
    return report


def _with_choices(
    reading: Mapping[str, Any], chosen: Mapping[str, Sequence[str]], day_first: bool | None
) -> dict[str, Any]:
    """The options of `load` that read the earlier files and these at once. Each table uses the names it has."""
    columns = dict(reading.get("columns", {}))
    for field, names in chosen.items():
        columns[field] = list(dict.fromkeys([*columns.get(field, ()), *names]))
    choices = {"columns": columns or None, "day_first": day_first}
    return {**reading} | {name: value for name, value in choices.items() if value is not None}


def stored(source: Any) -> Corpus | None:
    """The corpus that `source` is, if it needs no import."""
    if isinstance(source, list | tuple) and len(source) == 1:
        return stored(source[0])
    if isinstance(source, str | os.PathLike) and not _is_demo(source) and store.is_corpus(existing(source)):
        return open_corpus(existing(source))
    return source if isinstance(source, Corpus) else None


def _is_demo(source: Any) -> bool:
    return isinstance(source, str) and source.startswith(DEMO)


def _language_of(source: Any) -> str | None:
    if isinstance(source, list | tuple):
        return _language_of(source[0]) if source else None
    if _is_demo(source):
        return demo.language if (demo := demo_of(source)) else None
    return corpus.index.language if (corpus := stored(source)) is not None else None


def _sources(source: Any) -> list[Source]:
    if _is_demo(source):
        return [source]
    if not isinstance(source, list | tuple) and (corpus := stored(source)) is not None:
        return [corpus.index.table[corpus.rows]]
    if isinstance(source, str | os.PathLike):
        if (existing(source) / LOCK).exists():
            raise InputError(f"The import into {source} has not finished. Wait for it, or run it again.")
        return [existing(source)]
    if isinstance(source, pl.DataFrame | pl.LazyFrame | pl.Series) or hasattr(source, "iloc"):
        from explorer.readers.frames import as_polars

        return [as_polars(source)]
    if (
        isinstance(source, Iterable)
        and not isinstance(source, bytes | Mapping)
        and not hasattr(source, "read")
    ):
        return [part for item in source for part in _sources(item)]
    raise InputError(f"Give files, a folder, a DataFrame or 'demo:news', not a {type(source).__name__}.")


def _openable(source: Source) -> "Path | Table":
    from explorer.readers.frames import frame_table

    if isinstance(source, str):
        return replace(frame_table(demo_documents(source.removeprefix(DEMO)), source), fixed=True)
    return source if isinstance(source, Path) else frame_table(source)


def _key(sources: list[Source], links: PathLike | None, *options: object) -> str:
    """A name that changes with anything the corpus depends on."""
    digest = hashlib.sha256(ascii((READING, store.FORMAT, options, bool(links))).encode())
    for source in [*sources, *([existing(links)] if links else [])]:
        if isinstance(source, pl.DataFrame):
            digest.update(ascii((pl.__version__, source.schema)).encode())
            if source.width:
                digest.update(source.hash_rows().to_numpy().tobytes())
        elif isinstance(source, Path):
            for path in [source, *(files_in(source) if source.is_dir() else [])]:
                status = path.stat()
                # The change time moves even when a copy or an editor restores the modification time.
                marks = (
                    ()
                    if path.is_dir()
                    else (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
                )
                digest.update(ascii((str(path.absolute()), marks)).encode())
        else:
            demo = demo_of(source)
            digest.update(ascii((source, demo and (demo.member, manifest()["wheels"][demo.wheel]))).encode())
    return digest.hexdigest()[:32]


def _is_whole(folder: Path) -> bool:
    """Whether a cached corpus can be opened. One that a cleaner has thinned out is removed."""
    if not store.is_corpus(folder):
        return False
    try:
        store.Stored(folder)
    except InputError:
        (folder / store.MANIFEST).unlink(missing_ok=True)
        return False
    return True


def _forget_unused(corpora: Path) -> None:
    """Each change to a file leaves its earlier corpus behind."""
    for folder in corpora.glob("*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - UNUSED_SECONDS:
                shutil.rmtree(folder)
