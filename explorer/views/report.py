"""The offline report: each tab is drawn unseen, and every item in it is clicked to learn what it opens."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from explorer import progress
from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.corpus.loading import load
from explorer.errors import InputError
from explorer.export.report import Book, Entry, Section
from explorer.readers.demos import demo_of
from explorer.saving import write_whole
from explorer.views import state as states
from explorer.views.chart import Chart
from explorer.views.cloud import Cloud
from explorer.views.files import kind_of
from explorer.views.network import Network
from explorer.views.offstage import Unseen, drawn_parts, offstage, picture_of, unseen_page
from explorer.views.page import TABS
from explorer.views.settings import Settings, Source, corpus_state, opened, settings_file

MOST_ENTRIES, ILLUSTRATED = 60, 10  # of a tab's list; the first ones bring their own figures
ABOUT = {
    "topics": "The stories that the documents tell, from the names and key words that meet in them.",
    "evolution": "How much is written about each topic, over time and by source.",
    "communities": "Groups of linked documents around a query, and the words that set each one apart.",
    "categories": "The phrases and the documents that belong to each category name.",
    "trends": "Phrases that may be about to take off, and how often such forecasts came true.",
    "keywords": "The key phrases of the documents as a whole.",
}
FURTHER_VIEWS = {"evolution": ("table",), "categories": ("phrases", "time"), "trends": ("record",)}
STAND_INS = {
    "classic": "all",
    "document": "selection",
    "text": "selection",
}  # for views that a report cannot hold


def report(
    corpus: Any,
    file: str | os.PathLike[str],
    *,
    tabs: Sequence[str] = (),
    title: str = "",
    around: str | None = None,
    categories: str | Sequence[str] | None = None,
    settings: Source | None = None,
    where: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Path:
    """Write one HTML page that works offline, and in which every item opens its sentences.

    `around` is the query for communities and `categories` the names; without them an example is taken from the
    documents. `settings` is a settings file, which gives the selection, the word list and each tab's controls.
    Without one, `where` may hold the options of `Corpus.where`. `reading` are those of `load`.
    """
    path = Path(file).expanduser()
    kind_of(path, "report")
    if settings is None:
        selected = load(corpus, **reading).where(**where or {})
        whole = Corpus(selected.index)
        state = {"corpus": corpus if isinstance(corpus, str) else ""} | corpus_state(selected)
    elif any((where or {}).values()) or reading.get("words"):
        raise InputError("The settings give the selection and the word list. Leave out the options for them.")
    else:
        whole, state = opened(settings, corpus, **reading)
    write_whole(path, tabs_report(whole, _with_examples(state, around, categories), tabs or TABS, title))
    return path


def _with_examples(
    state: Settings, around: str | None, categories: str | Sequence[str] | None
) -> dict[str, Any]:
    names = categories if isinstance(categories, str | None) else ", ".join(categories)
    given = {"communities.query": around, "categories.names": names}
    # A path of this machine is no business of the report's readers.
    key = state["corpus"] if demo_of(state["corpus"]) else ""
    return {**state, "corpus": key} | {name: value for name, value in given.items() if value}


def tabs_report(whole: Corpus, state: Settings, tabs: Sequence[str], title: str = "") -> bytes:
    """A tab that cannot be drawn says why. If none can, that is an error."""
    tabs = list(dict.fromkeys([tabs] if isinstance(tabs, str) else tabs))
    if not tabs or set(tabs) - set(TABS):
        raise InputError(f"Choose tabs among {', '.join(TABS)}, not {tabs}.")

    def sections(book: Book) -> list[Section]:
        found = []
        for page in pages:
            progress.report(f"Drawing {page.name}")
            try:
                settings = states.page_settings(state, page.name)
                if view := STAND_INS.get(str(settings.get("view"))):
                    settings["view"] = view
                page.set(settings)
                found.append(section_of(page, book))
            except InputError as error:
                found.append(Section(page.name, ABOUT[page.name], str(error)))
        if not any(section.figures or section.entries for section in found):
            raise InputError(found[0].note)
        return found

    with offstage():
        pages = [unseen_page(whole, state, tab) for tab in tabs]
        return report_file(pages[0].session.corpus, {"tab": tabs[0], **state}, sections, title)


def report_file(
    corpus: Corpus, state: Settings, sections: Callable[[Book], list[Section]], title: str = ""
) -> bytes:
    book, demo = Book(corpus), demo_of(state["corpus"])
    return book.html(
        sections(book),
        title=title or (demo.title if demo else "What these documents are about"),
        credit=demo.credit if demo else "",
        settings=settings_file(state, corpus.index),
    )


def section_of(page: Unseen, book: Book) -> Section:
    section = Section(page.name, ABOUT[page.name], page.note.replace(" (see More options)", ""))
    seen: dict[tuple[str, str], int] = {}

    def opened_by(listener: Callable[..., object] | None, *item: Any) -> Evidence | None:
        page.session.open(None)
        if listener:
            listener(*item)
        return page.session.evidence

    def figure(part: Network | Cloud | Chart) -> int:
        picture = picture_of(part)
        if (key := (picture.title, picture.numbers().write_csv())) not in seen:
            items, links, settings = picture.items(), {}, page.settings
            for at, item in enumerate(items):
                progress.report(f"Drawing {page.name}", at, len(items))
                if evidence := opened_by(_listener(part, item), *item):
                    links[item] = book.link(evidence, among=len(items))
            if page.settings != settings:  # a click can move the tab, as to the date of a breakout
                page.set(settings)
            seen[key] = section.add(picture, links)
        return seen[key]

    def figures() -> list[int]:
        return [figure(part) for part in drawn_parts(page)]

    if page.name == "trends":
        section.about += f" As known on {page.result.date}." * page.result.can_forecast
        section.note += f" {page.result.verdict}"
    ranking, before = page.main_list, page.settings
    section.opening, section.heading = figures(), ranking.title
    for at, item in enumerate(ranking.items[:MOST_ENTRIES]):
        evidence = opened_by(ranking.on_click, item.key)
        if evidence is None:
            evidence = Evidence(item.label, page.session.corpus.rows, page.session.corpus.query_words)
        value = item.value or next(iter(item.cells), "")
        entry = Entry(item.label, value, item.detail, item.colour, book.link(evidence))
        entry.figures = figures() if at < ILLUSTRATED else []
        section.entries.append(entry)
    if len(ranking.items) > MOST_ENTRIES:
        section.heading += f" (the first {MOST_ENTRIES})"
    for view in FURTHER_VIEWS.get(page.name, ()):
        if view != before["view"]:
            with suppress(InputError):  # these documents have no sources, say
                page.set({"view": view})
                section.further += [number for number in figures() if number not in section.opening]
    return section


def _listener(part: Network | Cloud | Chart, item: tuple) -> Callable[..., object] | None:
    if isinstance(part, Network):
        return part.on_node if len(item) == 1 else part.on_edge
    return part.on_word if isinstance(part, Cloud) else part.on_click
