"""The Export panel: whatever is on view as files, and the way to open a settings file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import traitlets
from markupsafe import Markup

from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.export.tables import documents_table
from explorer.methods.result import Result
from explorer.views import files, settings
from explorer.views.chart import Chart
from explorer.views.classic import ClassicPanel
from explorer.views.cloud import Cloud
from explorer.views.job import Job
from explorer.views.network import Network
from explorer.views.offstage import drawn_parts, picture_of
from explorer.views.page import TABS, Status
from explorer.views.part import Html, Part, html_button, script
from explorer.wording import counted

if TYPE_CHECKING:
    from explorer.views.dashboard import Dashboard

PIECE_BYTES = 8 * 2**20
LABELS = {".xlsx": "Excel", ".graphml": "GraphML", ".zip": "VOSviewer"}
LINE = Markup('<li><span title="{0}">{0}</span>{1}</li>')
GROUP = Markup('<h3 class="ex-heading">{}</h3><ol>{}</ol>')

Offers = dict[str, Callable[[], object]]  # a button's label, and what it does


class _Courier(Part):
    _esm = script("courier.js")
    largest = traitlets.Int(settings.LARGEST_FILE).tag(sync=True)

    def __init__(self, on_look: Callable[[], object], on_settings: Callable[[bytes], object]) -> None:
        super().__init__("ex-html ex-courier")
        self._on_look, self._on_settings = on_look, on_settings

    def receive(self, message: dict[str, Any]) -> None:
        self._on_look()
        if message.get("buffers"):
            self._on_settings(bytes(message["buffers"][0]))

    def deliver(self, name: str, content: bytes) -> None:
        for start in range(0, len(content), PIECE_BYTES):
            end = start + PIECE_BYTES
            self.send({"name": name, "last": end >= len(content)}, [memoryview(content)[start:end]])


class ExportPanel(widgets.Box):
    """Files are made in the background and handed to the browser. None is kept on the server."""

    def __init__(self, dashboard: Dashboard) -> None:
        assert dashboard.session
        self.dashboard, self.session = dashboard, dashboard.session
        self.status, self.menu = Status(), Html(actions={"save": self._press})
        self.courier = _Courier(self.draw, self.open_settings)
        self._job = Job(on_progress=self.status.working, on_error=self._fail, on_end=self.status.done)
        self._offers: Offers = {}
        self._waiting: list[tuple[str, Callable[[], bytes]]] = []
        super().__init__([self.menu, self.courier, self.status], _dom_classes=("ex-column", "ex-export"))
        self.session.on_change.append(self.draw)
        self.session.on_open.append(self.draw)
        self.draw()

    def draw(self) -> None:
        self._offers, markup = {}, Markup()
        groups = {"Figures": self._figures(), "Data": self._data(), "To share": self._shared()}
        for heading, group in groups.items():
            lines = Markup()
            for at, (title, offers) in enumerate(group):
                keys = {label: f"{heading} {at} {title} {label}" for label in offers}
                self._offers |= {keys[label]: action for label, action in offers.items()}
                buttons = (
                    html_button(one, f"save:{keys[one]}", aria_label=f"{title}: {one}") for one in offers
                )
                lines += LINE.format(title, Markup().join(buttons))
            markup += GROUP.format(heading, lines) if lines else ""
        self.menu.write(markup)

    def open_settings(self, content: bytes) -> None:
        """Replay a settings file: on the open corpus, unless it was made on another that is here."""
        wanted, library, key = settings.parse_settings(content), self.dashboard.library, self.session.key
        words, corpus = WordList.parse(wanted["words"]), self.session.whole

        def find() -> tuple[str, WordList, str]:
            is_elsewhere = settings.difference(wanted, corpus.index) and wanted["corpus"] in library.titles()
            found = wanted["corpus"] if is_elsewhere else key
            index = library.open(found).index if is_elsewhere else corpus.index
            title, between = f"{library.titles()[found]}, as in the settings", ""
            if found in library.own() and (table := settings.misread_table(wanted, index)) is not None:
                with suppress(InputError):  # It lacks their columns, so it is another table after all.
                    found = between = library.create(title, [table], **settings.reading_of(wanted))[0]
                    index = library.open(found).index
            if (rows := settings.reordered_rows(wanted, index)) is not None:
                reading = index.stored.manifest.reading
                found, _ = library.create(title, [rows], language=index.language, **reading)
                index = library.open(found).index
                if between:
                    library.remove(between)
            return found, index.words, settings.difference(wanted, index)

        def restore(found: tuple[str, WordList, str]) -> None:
            key, present, warning = found
            if words.rules != present.rules:
                library.save_words(key, settings.merged_words(words, library.saved_words(key) or present))
            self.dashboard.restore(wanted | {"corpus": key})
            self.status.problem(warning) if warning else self.status.write("The settings are restored.")

        self._waiting = []
        self.status.working("Opening the settings")
        self._job.start(find, restore)

    def _figures(self) -> Iterator[tuple[str, Offers]]:
        page = self.dashboard.page
        for part in drawn_parts(page) if page else ():
            suffixes = (".svg", ".png", ".gexf" if isinstance(part, Network) else ".csv")
            title = part.title or "Figure"
            yield (
                title,
                {_label(suffix): partial(self._save_figure, part, title, suffix) for suffix in suffixes},
            )

    def _data(self) -> Iterator[tuple[str, Offers]]:
        page, corpus, listed = self.dashboard.page, self.session.corpus, self.session.evidence
        result = page.result if page else None

        def offers(name: str, suffixes: Any, make: Callable[[str], bytes]) -> Offers:
            return {_label(end): partial(self._save, name, end, partial(make, end)) for end in suffixes}

        def of_result(kind: str, suffixes: Any = files.TABLES, result: Any = result) -> Offers:
            return offers(kind, suffixes, partial(files.result_file, result, kind))

        if result is not None:
            yield "Results", of_result("results")
            for kind in files.further_tables(result):
                yield kind.capitalize(), of_result(kind)
            if type(result).assignments is not Result.assignments:
                yield "Your table with results", of_result("documents")
        for panel in page.parts(ClassicPanel) if page else ():
            if panel.result:
                yield "Beside classic topics", of_result("results", result=panel.result)

        def listed_file(suffix: str) -> bytes:
            return files.TABLES[suffix](
                documents_table(corpus if listed is None else corpus.only(listed.rows, ""), {})
            )

        count = counted(len(corpus if listed is None else listed))
        yield f"The {count} below", offers("listed", files.TABLES, listed_file)
        if hasattr(type(result), "graph"):
            yield "Network", of_result("network", (".gexf", ".graphml", ".zip"))

    def _shared(self) -> Iterator[tuple[str, Offers]]:
        yield (
            "Offline report",
            {
                "This tab": lambda: self._save_report([self.dashboard.tab]),
                "All tabs": lambda: self._save_report(list(TABS)),
            },
        )
        yield "Settings and word list", {"Save": self._save_settings}

    def _press(self, key: str) -> None:
        self.draw()  # so that a button that has gone cannot save something else
        if key in self._offers:
            self._offers[key]()

    def _save_figure(self, part: Network | Cloud | Chart, title: str, suffix: str) -> None:
        picture = picture_of(part)
        if isinstance(part, Network) and suffix == ".gexf":
            return self._save(title, suffix, partial(files.graph_file, part.graph, suffix))
        if suffix == ".png" and picture.lacking:
            self.courier.send({"error": picture.lacking})
        return self._save(title, suffix, partial(files.picture_file, picture, suffix))

    def _save_report(self, tabs: list[str]) -> None:
        from explorer.views.report import tabs_report

        state = self.dashboard.state(complete=True)
        title = self.dashboard.library.titles().get(self.session.key, "").removeprefix("Demo: ")
        make = partial(tabs_report, self.session.whole, state, tabs, title)
        self._enqueue(f"{tabs[0] if len(tabs) == 1 else 'explorer'}-report.html", make)

    def _save_settings(self) -> None:
        state = self.dashboard.state(complete=True)
        self._save("settings", ".json", partial(settings.settings_file, state, self.session.whole.index))

    def _save(self, name: str, suffix: str, make: Callable[[], bytes]) -> None:
        words = re.findall(r"\w+", name.lower())
        self._enqueue("-".join([self.dashboard.tab, *words])[:60] + suffix, make)

    def _enqueue(self, name: str, make: Callable[[], bytes]) -> None:
        """A second click waits its turn: unlike a newer analysis, it does not replace the first."""
        self._waiting = [*self._waiting, (name, make)] if self._job.running else [(name, make)]
        if not self._job.running:
            self._next()

    def _fail(self, message: str) -> None:
        self.status.problem(message)
        if self._waiting:
            self.courier.send({"error": message})  # The status is about to show the next file.
            self._next()

    def _next(self) -> None:
        name, make = self._waiting.pop(0)

        def deliver(content: bytes) -> None:
            self.courier.deliver(name, content)
            if self._waiting:
                self._next()

        self.status.working(f"Making {name}")
        self._job.start(make, deliver)


def _label(suffix: str) -> str:
    return LABELS.get(suffix, suffix[1:].upper())
