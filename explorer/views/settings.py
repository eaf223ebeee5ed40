"""The settings file: the dashboard's state, with the word list and a mark of the documents that it was made on."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from explorer.corpus.corpus import Corpus
from explorer.corpus.index import Index
from explorer.corpus.library import Library
from explorer.corpus.loading import load, stored
from explorer.corpus.periods import as_date
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.export import sameness
from explorer.methods.result import Result
from explorer.readers.given import STORED, own_table
from explorer.readers.identity import given_ids
from explorer.views import state as states
from explorer.views.offstage import Unseen, offstage, unseen_page
from explorer.views.page import TABS, Page
from explorer.views.session import Filters, Session, Step

FORMAT = 1
READING = ("columns", "day_first")  # the options of `load` that a settings file holds, beside the language
LARGEST_FILE = 8_000_000  # bytes; a browser's message may have 10 MiB

Settings = Mapping[str, Any]
Source = Settings | str | os.PathLike[str]


def settings_file(state: Settings, index: Index) -> bytes:
    made = {"explorer_settings": FORMAT, "version": metadata.version("explorer"), "language": index.language}
    made |= index.stored.manifest.reading
    made |= {
        "documents": index.size,
        "content": sameness.content_check(index),
        "check": sameness.order_check(index),
    }
    settings = made | {name: value for name, value in state.items() if name not in (*made, *READING)}
    settings |= {"words": index.words.text, "order": sameness.packed_order(index)}
    return (json.dumps(settings, ensure_ascii=False, indent=1) + "\n").encode()


def parse_settings(content: bytes) -> dict[str, Any]:
    if len(content) > LARGEST_FILE:
        raise InputError(f"That is not a settings file: it has more than {LARGEST_FILE // 10**6} MB.")
    try:
        settings = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"That is not a settings file, or it is damaged: {error}.") from error
    if not (isinstance(settings, dict) and isinstance(settings.get("explorer_settings"), int)):
        raise InputError("That is not a settings file of Explorer's.")
    if settings["explorer_settings"] > FORMAT:
        raise InputError("These settings were saved by a newer Explorer. Upgrade to open them.")
    for name in ("corpus", "language", "words", "order"):
        if not isinstance(settings.setdefault(name, ""), str):
            raise InputError(f"The settings are damaged: “{name}” must be text.")
    if not (
        isinstance(settings.get("columns", {}), dict) and isinstance(settings.get("day_first", True), bool)
    ):
        raise InputError(
            "The settings are damaged: “columns” must be a record, and “day_first” true or false."
        )
    if settings.get("tab") not in TABS:
        raise InputError(f"The settings are damaged: “tab” must be one of {', '.join(TABS)}.")
    return settings


def difference(settings: Settings, index: Index) -> str:
    """Why the numbers may not be those that the settings gave before, if there is a reason."""
    if settings.get("documents") != index.size:
        reason = f"on other documents ({settings.get('documents')} then, {index.size} now)"
    elif settings.get("content") != sameness.content_check(index):
        reason = (
            "on other documents, on other columns of them, or on files that overlap, added in another order"
        )
    elif settings.get("check") != sameness.order_check(index):
        reason = "on these documents with other ids, or added in another order"
    elif settings["language"] != index.language:
        reason = f"with the documents read in the language “{settings['language']}”, not “{index.language}”"
    elif settings.get("version") != metadata.version("explorer"):
        reason = f"by Explorer {settings.get('version')}"
    else:
        return ""
    return f"These settings were made {reason}, so the numbers may differ."


def reading_of(settings: Settings) -> dict[str, Any]:
    """The options of `load` that the settings' documents were read with."""
    return {name: settings.get(name) for name in READING} | {"language": settings["language"] or None}


def misread_table(settings: Settings, index: Index) -> pl.DataFrame | None:
    """The corpus's table as it was given, if it may be that of the settings, read with other options."""
    present = reading_of({"language": index.language, **index.stored.manifest.reading})
    is_same = (
        settings.get("content") == sameness.content_check(index) and settings["language"] == index.language
    )
    if is_same or settings.get("documents") != index.size or present == reading_of(settings):
        return None
    return own_table(index.stored.rows())


def reordered_rows(settings: Settings, index: Index) -> pl.DataFrame | None:
    """The corpus's stored rows in the settings' order, if they are its documents in another.

    Rows settle ties and stand for selections, so only the same order gives the same numbers.
    """
    if not settings["order"] or settings.get("content") != sameness.content_check(index):
        return None
    order = sameness.rows_in_order(index, settings["order"])
    if np.array_equal(order, np.arange(index.size)):
        return None
    return index.stored.rows().with_columns(given_ids(index.table["id"]), pl.lit(True).alias(STORED))[order]


def replay(settings: Source, corpus: Any = None, **reading: Any) -> Result:
    """The result that a settings file describes: its tab's, for its selection and under its word list.

    `corpus` and `reading` are what `load` takes; the file gives the language, the columns and the day order. A demo
    or a corpus that you added in the dashboard can be left out. A warning is logged if the documents are not those
    that the settings were made on.
    """
    with offstage():
        return replayed_page(*opened(settings, corpus, **reading)).result


def opened(source: Source, corpus: Any = None, **reading: Any) -> tuple[Corpus, dict[str, Any]]:
    """The whole corpus under the word list of a settings file, and the file's content."""
    if isinstance(source, Mapping):
        settings = parse_settings(json.dumps(dict(source)).encode())
    else:
        try:
            with Path(source).expanduser().open("rb") as stream:
                settings = parse_settings(stream.read(LARGEST_FILE + 1))
        except OSError as error:
            raise InputError(f"Could not read the settings {source}: {error.strerror}.") from error
    if corpus is None:
        library = Library.from_environment()
        if settings["corpus"] not in library.titles():
            raise InputError("A settings file holds no documents. Give the corpus too.")
        corpus = library.open(settings["corpus"])
    options = reading_of(settings)
    if (found := stored(corpus)) is not None:
        if (table := misread_table(settings, found.index)) is None:
            options = {"language": options["language"]}
        else:
            corpus = table
    options |= {name: value for name, value in reading.items() if value is not None}
    whole = load(corpus, **options)
    if (rows := reordered_rows(settings, whole.index)) is not None:
        whole = load(rows, language=whole.index.language, **whole.index.stored.manifest.reading)
    index = whole.with_words(WordList.parse(settings["words"])).index
    if warning := difference(settings, index):
        logging.getLogger("explorer").warning(warning)
    return Corpus(index), settings


def replayed_page(whole: Corpus, state: Settings) -> Unseen:
    page = unseen_page(whole, state, state["tab"])
    page.set(states.page_settings(state, page.name))
    return page


def page_state(page: Page) -> dict[str, Any]:
    """The state of one tab, complete."""
    settings = {f"{page.name}.{name}": value for name, value in page.settings.items()}
    state = {"corpus": page.session.key, "tab": page.name} | states.selection_state(page.session) | settings
    return json.loads(json.dumps(state))


def corpus_state(corpus: Corpus) -> dict[str, Any]:
    """A selection made in Python as the page would hold it: filters where they can say it, and else rows."""
    session = Session(Corpus(corpus.index))
    queries = [step.query for step in corpus.steps if step.query]
    session.narrow(
        Filters(
            queries[0] if len(queries) == 1 else " AND ".join(f"({query})" for query in queries),
            as_date(corpus.first_day) if corpus.first_day != Corpus.first_day else None,
            as_date(corpus.last_day) if corpus.last_day != Corpus.last_day else None,
        ),
        (),
    )
    for step in corpus.steps:
        if step.sources and not session.filters.sources:
            session.filter(sources=step.sources)
        if not step.mask[session.corpus.rows].all():
            session.narrow(session.filters, (*session.steps, Step(np.flatnonzero(step.mask), step.label)))
    return states.selection_state(session)


def merged_words(wanted: WordList, present: WordList) -> WordList:
    """The settings' word list. Rules that it would otherwise replace stay in it, as comments."""
    lines = (line for line in present.text.splitlines() if line.strip())
    lost = [line for line in lines if line not in wanted.text.splitlines()]
    if not lost:
        return wanted
    kept = [
        line if line.startswith("# ") else f"# {line}" for line in ["Set aside by a settings file:", *lost]
    ]
    return WordList.parse("".join(f"{line}\n" for line in [*wanted.text.splitlines(), *dict.fromkeys(kept)]))
