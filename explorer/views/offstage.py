"""Tabs that nobody sees. Figures, reports and replays come from the same code as the page, without a browser."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
from markupsafe import Markup

from explorer.corpus.corpus import Corpus
from explorer.errors import InputError
from explorer.readers.demos import demo_of
from explorer.views import state as states
from explorer.views.chart import Chart
from explorer.views.cloud import Cloud
from explorer.views.job import Job
from explorer.views.network import Network
from explorer.views.page import Page, page_class
from explorer.views.session import Session

if TYPE_CHECKING:
    from explorer.export.figures import Picture

_UNSEEN = ContextVar("unseen", default=False)


@contextmanager
def offstage() -> Iterator[None]:
    """Widgets made in this block never reach a browser, and are freed like any other object."""

    def keep_closed(widget: widgets.Widget) -> None:
        if _UNSEEN.get():
            widget.open = _stay_closed

    widgets.Widget.on_widget_constructed(keep_closed)
    token = _UNSEEN.set(True)
    try:
        yield
    finally:
        _UNSEEN.reset(token)


def _stay_closed() -> None:
    """In place of `Widget.open`."""


class _AtOnce(Job):
    def start(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        then(work())


class Unseen(Page):
    """Makes a tab work at once, and raise what it would have shown as a message."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._job = self._side_job = _AtOnce(on_error=self._fail)

    def set(self, settings: Mapping[str, Any]) -> None:
        """Set controls to exactly these values, and draw."""
        if unknown := [name for name in settings if name not in self.settings]:
            known = ", ".join(self.settings)
            raise InputError(f"The {self.name} tab has no setting “{unknown[0]}”. It has: {known}.")
        before = self.settings
        self.restore(settings)
        for name, value in self.settings.items():
            if name in settings and (list(value) if isinstance(value, tuple) else value) != settings[name]:
                raise InputError(f"{settings[name]!r} is not a possible value for “{name}”.")
        self._active = True
        if self.result is None or any(before[name] != self.settings[name] for name in self._inputs):
            self.refresh()
        elif before != self.settings:
            self._present(self._computed)

    @property
    def note(self) -> str:
        """The line under the picture."""
        return Markup(self._note.markup).unescape()

    def _fail(self, message: str) -> None:
        raise InputError(message)

    def _warn(self, message: str) -> None:
        """`set` refuses such a value. A result that is adopted is drawn whatever the controls say."""


def unseen_page(whole: Corpus, state: Mapping[str, Any], tab: str) -> Unseen:
    """A tab with the selection of a state, not yet drawn. Make and use it `offstage`."""
    key = str(state.get("corpus", ""))
    session = Session(whole, key=key, demo=demo_of(key))
    states.restore_selection(session, state)
    kind = page_class(tab)
    return type(kind.__name__, (Unseen, kind), {})(session)


def drawn_parts(page: Page) -> list[Network | Cloud | Chart]:
    """The figures on view that have something in them."""
    parts: Iterator[Any] = page.parts((Network, Cloud, Chart))
    content: dict[Any, str] = {Network: "graph", Cloud: "words", Chart: "figure"}
    return [
        part for part in parts for kind in content if isinstance(part, kind) and getattr(part, content[kind])
    ]


def picture_of(part: Network | Cloud | Chart) -> Picture:
    from explorer.export.charts import ChartPicture
    from explorer.export.figures import CloudPicture, NetworkPicture

    if isinstance(part, Network):
        return NetworkPicture(part.title, part.graph, part.positions.size, part.legend)
    if isinstance(part, Cloud):
        return CloudPicture(part.title, part.words, part.size)
    return ChartPicture(part.title, part.figure)
