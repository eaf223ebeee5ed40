"""The dashboard: one corpus, one selection and one documents panel, shared by six tabs."""

from __future__ import annotations

import importlib
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
from markupsafe import Markup

from explorer.corpus.library import Library
from explorer.errors import InputError
from explorer.views import state as states
from explorer.views.frame import Frame
from explorer.views.job import Job
from explorer.views.page import TABS, Page, Status, page_class
from explorer.views.part import Html, column, explain, html_button, is_shown, options, reveal, row
from explorer.views.session import Session

if TYPE_CHECKING:
    from explorer.corpus.corpus import Corpus

PICKER = Markup('<h1>Explorer</h1><select data-key="corpus" aria-label="Corpus" title="{}">{}</select>{}')
TOOLS = {"wordlist": "Word list", "export": "Export"}


class Dashboard:
    """Shows its shell at once and opens the corpus in the background. `widget` is the whole page.

    `state` is what to open, as `explorer.views.state` describes it; by default what the address says.
    """

    def __init__(self, library: Library | None = None, state: Mapping[str, Any] | None = None) -> None:
        self.library = library or Library.from_environment()
        self.session: Session | None = None
        self.pages: dict[str, Page] = {}
        self.tab, self._key = TABS[0], ""
        self._waiting: dict[str, Any] = {}  # Settings of tabs that have not been opened yet.
        self._tools: dict[str, Any] = {}
        self._tool = ""
        self._served = "VOILA_REQUEST_URL" in os.environ

        self._frame, self._status = Frame(), Status()
        self._job = Job(
            on_progress=self._status.working, on_error=self._status.problem, on_end=self._status.done
        )
        self._picker = Html(actions={"corpus": self.open, "upload": self._toggle_upload}, classes="ex-picker")
        self._tabs = Html(actions={"tab": self.show_tab}, classes="ex-tabs")
        self._buttons = Html(actions={"tool": self.toggle_tool}, classes="ex-tools")
        self._top = row(self._picker, classes="ex-top")
        self._bar = row(self._tabs, classes="ex-bar")
        self._pages, self._right = row(classes="ex-grow"), column(classes="ex-right")
        self._body = row(self._pages, self._right, classes="ex-body ex-grow ex-hidden")
        self._upload = column(classes="ex-sheet ex-grow ex-hidden")
        middle = column(self._status, self._body, self._upload, classes="ex-middle ex-grow")
        self.widget = column(self._frame, self._top, self._bar, middle, classes="ex-app")
        self.restore(states.from_address(os.environ.get("QUERY_STRING", "")) if state is None else state)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options)

    @property
    def page(self) -> Page | None:
        """The tab on view."""
        return self.pages.get(self.tab)

    def state(self, *, complete: bool = False) -> dict[str, Any]:
        """Everything that `restore` needs. `complete` also lists the settings that are at their defaults."""
        state = {"corpus": self._key, "tab": self.tab}
        state |= (states.selection_state(self.session) if self.session else {}) | self._waiting
        for name, page in self.pages.items():
            settings = page.settings if complete else page.changed_settings
            state |= {f"{name}.{setting}": value for setting, value in settings.items()}
        return state

    def restore(self, state: Mapping[str, Any]) -> None:
        """Open the corpus, selection, tab and settings of a state."""
        self.tab = state["tab"] if state.get("tab") in TABS else self.tab
        self.open(str(state.get("corpus") or self._key or next(iter(self.library.titles()))), state)

    def open(self, key: str, state: Mapping[str, Any] | None = None) -> None:
        """Turn to the library's corpus of that key."""
        self._key = key
        self._show_upload(False)
        reveal(self._body, False)
        self._status.working("Opening the documents")

        def work() -> Corpus:
            try:
                corpus = self.library.open(key)
                self._warm_up(corpus)
                return corpus
            finally:
                if self._served:  # What is sent while a Voilà page is still loading can be lost.
                    self._frame.connected.wait()

        self._job.start(work, lambda corpus: self._opened(corpus, state))

    def show_tab(self, name: str) -> None:
        if name not in TABS:
            return
        self.tab = name
        self._show_upload(False)
        self._turn_to_tab()

    def _turn_to_tab(self) -> None:
        name = self.tab
        if self.session is None:
            return
        for other in self.pages.keys() - {name}:
            self.pages[other].activate(False)
        if name not in self.pages:
            self.pages[name] = page_class(name)(self.session)
            self._pages.children += (self.pages[name].widget,)
            self._hand_out_settings()
        self.pages[name].activate()
        self._changed()

    def toggle_tool(self, name: str) -> None:
        """Open or close a panel above the documents: "wordlist" or "export"."""
        if name not in self._tools:
            self._tools[name] = self._make_tool(name)
            self._drawer.children += (self._tools[name],)
        self._tool = "" if name == self._tool else name
        for other, tool in self._tools.items():
            reveal(tool, other == self._tool)
        reveal(self._drawer, bool(self._tool))
        self._show_upload(False)
        self._update_tool()

    def _warm_up(self, corpus: Corpus) -> None:
        """Load what the first picture needs, while the browser is busy with its own scripts."""
        from explorer.corpus.evidence import Evidence, passages

        for module in ("explorer.views.documents", "explorer.views.selection", "ipycytoscape", "wordcloud"):
            importlib.import_module(module)
        with suppress(InputError):  # The tab will say it.
            page_class(self.tab).warm_up(corpus)
        for first in corpus.rows[:1]:
            passages(corpus.index, first, Evidence("", corpus.rows))

    def _opened(self, corpus: Corpus, state: Mapping[str, Any] | None) -> None:
        demo = self.library.demo(self._key)
        for page in self.pages.values():
            page.activate(False)
        if self.session is None:
            self._begin(Session(corpus, key=self._key, demo=demo))
        else:
            self.session.use(corpus, key=self._key, demo=demo)
        self._waiting = {
            name: value for name, value in (state or {}).items() if name.partition(".")[0] in TABS
        }
        self._hand_out_settings()
        if state and self.session:
            try:
                states.restore_selection(self.session, state)
            except InputError as error:
                self._status.send({"error": explain(error)})
        reveal(self._body)
        self._turn_to_tab()  # The upload form stays if it was opened during the wait.
        self._update_tool()

    def _begin(self, session: Session) -> None:
        from explorer.views.documents import Documents
        from explorer.views.selection import FilterBar, Trail

        self.session = session
        self.documents = Documents(session)
        self._drawer = column(classes="ex-drawer ex-hidden")
        self._right.children = [self._drawer, self.documents]
        self._top.children += (FilterBar(session), self._buttons)
        self._bar.children += (Trail(session),)
        session.on_change.append(self._changed)
        session.on_open.append(self._offer_word)

    def _hand_out_settings(self) -> None:
        for name, page in self.pages.items():
            if settings := states.page_settings(self._waiting, name):
                page.restore(settings)
        self._waiting = {
            name: value for name, value in self._waiting.items() if name.split(".")[0] not in self.pages
        }

    def _changed(self) -> None:
        state = self.state()
        address = states.to_address(state)
        if len(address) > states.LONGEST_ADDRESS:
            address = states.to_address({name: state[name] for name in ("corpus", "tab")})
            if address != self._frame.address:
                self._status.send(
                    {"error": "This selection is too large for a link. Export the settings to keep it."}
                )
        self._frame.address = address

    def _make_tool(self, name: str) -> widgets.Widget:
        if name == "export":
            from explorer.views.export import ExportPanel

            return ExportPanel(self)
        from explorer.views.wordlist import WordListPanel

        return WordListPanel(self.library, self._words_changed)

    def _update_tool(self) -> None:
        if self._tool == "wordlist" and self.session:
            self._tools["wordlist"].show(self.session.key, self.session.whole)
            self._offer_word()

    def _offer_word(self) -> None:
        if self._tool == "wordlist" and self.session and self.session.evidence is not None:
            evidence, index = self.session.evidence, self.session.corpus.index
            marked = [*evidence.words, *(index.names.labels[entity] for entity in evidence.entities)]
            self._tools["wordlist"].pick(
                marked[0] if len(marked) == 1 else evidence.label, evidence.rows[:100]
            )

    def _words_changed(self, corpus: Corpus) -> None:
        if self.session:
            self.session.use(corpus, key=self.session.key, demo=self.session.demo)

    def _toggle_upload(self) -> None:
        if not self._upload.children:
            from explorer.views.upload import UploadPanel

            self._upload.children = [UploadPanel(self.library, self._library_changed)]
        self._show_upload(not is_shown(self._upload))

    def _library_changed(self, key: str | None) -> None:
        titles = self.library.titles()
        if key or self._key not in titles:
            self.open(key or next(iter(titles)))
        else:
            self._show_upload(True)

    def _show_upload(self, shown: bool) -> None:
        """Put the upload form in place of the tabs, or take it away."""
        reveal(self._upload, shown)
        (self.widget.add_class if shown else self.widget.remove_class)("ex-uploading")
        self._draw_bars()

    def _draw_bars(self) -> None:
        shown = is_shown(self._upload)
        titles, demo = self.library.titles(), self.library.demo(self._key)
        menu = options(titles, self._key)
        if self._key not in titles:
            menu = Markup("<option selected disabled>Choose documents</option>") + menu
        self._picker.write(
            PICKER.format(
                demo.credit if demo else "", menu, html_button("+ Add yours", "upload", aria_pressed=shown)
            )
        )
        tabs = (
            html_button(
                name.capitalize(), f"tab:{name}", "", role="tab", aria_selected=name == self.tab and not shown
            )
            for name in TABS
        )
        self._tabs.write(
            Markup('<div role="tablist" aria-label="Views">{}</div>').format(Markup().join(tabs))
        )
        tools = (
            html_button(label, f"tool:{name}", aria_pressed=name == self._tool)
            for name, label in TOOLS.items()
        )
        self._buttons.write(Markup().join(tools))
