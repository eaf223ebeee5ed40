"""What every tab has in common: controls at the left, work in the background, and a word on how it went."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import ipywidgets as widgets
import traitlets
from markupsafe import Markup

from explorer.errors import NOTHING_SELECTED, InputError
from explorer.views.job import Job
from explorer.views.part import Fold, Html, column, is_shown, reveal, row
from explorer.views.ranking import Ranking

if TYPE_CHECKING:
    from explorer.corpus.corpus import Corpus
    from explorer.corpus.evidence import Evidence
    from explorer.views.session import Session

T = TypeVar("T")
Control = TypeVar("Control", bound=widgets.Widget)
TABS = ("topics", "evolution", "communities", "categories", "trends", "keywords")


def page_class(name: str) -> type[Page]:
    """The tab of that name. Its module is imported only now."""
    return getattr(importlib.import_module(f"explorer.views.{name}"), f"{name.capitalize()}Page")


def tab_of(result: object) -> str:
    """The tab that shows a result: that of the method in whose module it is defined."""
    method = type(result).__module__.split(".")[2]
    return method if method in TABS else TABS[0]


class Status(Html):
    """Says what is being done, or why there is nothing to see."""

    def __init__(self) -> None:
        super().__init__(classes="ex-status")

    def working(self, stage: str = "Working", done: int = 0, total: int | None = None) -> None:
        bar = Markup('<progress value="{}" max="{}"></progress>').format(done, total) if total else ""
        self.write(Markup('<div class="ex-busy" role="status"><i></i>{}…{}</div>').format(stage, bar))

    def problem(self, message: str) -> None:
        self.write(Markup('<div class="ex-problem" role="alert">{}</div>').format(message))

    @property
    def busy(self) -> bool:
        return 'class="ex-busy"' in self.markup

    def done(self) -> None:
        if self.busy:
            self.write("")


class Page:
    """One tab. A subclass writes `build`, `compute` and `draw`; `result` is what it last drew."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.name = type(self).__name__.removesuffix("Page").lower()
        self.result: Any = None
        self._computed: Any = None  # What `compute` gave, from which `draw` may make another `result`.
        self.widget = row(classes=f"ex-page ex-{self.name}")
        self._controls: dict[str, widgets.Widget] = {}
        self._defaults: dict[str, Any] = {}
        self._inputs: list[str] = []
        self._active, self._stale, self._quiet = False, True, False
        self._corpus_key = session.key
        self._listed: Evidence | None = None  # This tab's documents, while another tab has the panel.
        self._is_searching = False
        self._status, self._note = Status(), Html(classes="ex-note ex-result")
        self._job = Job(on_progress=self._status.working, on_error=self._fail, on_end=self._ended)
        self._side_job = Job(on_progress=self._status.working, on_error=self._warn, on_end=self._ended)
        self.build()
        self._quietly(self.start)
        session.on_selection.append(self._selection_changed)

    @staticmethod
    def warm_up(corpus: Corpus) -> None:
        """Load what the first picture will need. Runs on another thread, while the browser loads the page."""

    def build(self) -> None:
        """Make the controls and the parts, once, and end with `arrange`."""
        raise NotImplementedError

    def start(self) -> None:
        """Fit the controls to a newly opened corpus: examples, ranges, choices. This starts no work."""

    def compute(self, corpus: Corpus, *_: Any, **settings: Any) -> Any:
        """The result for this selection. Runs on another thread, so it must touch no widget."""
        raise NotImplementedError

    def draw(self, result: Any) -> None:
        """Show a result. An `InputError` raised here or in `compute` is shown in its place."""
        raise NotImplementedError

    def opening(self) -> Evidence | None:
        """The documents to list beside a new result, until something is clicked. None lists the selection."""
        return None

    @property
    def main_list(self) -> Ranking:
        """The list whose entries are the tab's results."""
        return next(self.parts(Ranking))

    def settings_of(self, result: Any) -> dict[str, Any]:
        """The settings that a result made in a notebook was made with, so that the controls agree with it."""
        return {}

    def arrange(
        self,
        *,
        controls: Sequence[widgets.Widget],
        main: Sequence[widgets.Widget],
        folded: Sequence[widgets.Widget] = (),
        side: Sequence[widgets.Widget] = (),
    ) -> None:
        """`controls`, the `folded` ones and then `side` (a list, say) go left, `main` in the middle."""
        more = [Fold("More options", *folded)] if folded else []
        left = column(
            column(*controls, *more, classes="ex-controls"),
            column(*side, classes="ex-result ex-grow" if side else "ex-hidden"),
            classes="ex-side",
        )
        middle = column(*main, classes="ex-result ex-content ex-grow")
        self.widget.children = [left, column(self._status, middle, self._note, classes="ex-main ex-grow")]

    def setting(self, name: str, control: Control, *, recompute: bool = True) -> Control:
        """Name a control, so that its value goes to `compute`, the address and the settings file.

        With `recompute=False` it is not passed to `compute`, and a change only draws the result again.
        """
        self._controls[name], self._defaults[name] = control, control.value
        if recompute:
            self._inputs.append(name)
        if control.has_trait("continuous_update"):
            control.continuous_update = False
        control.observe(lambda _: self._setting_changed(recompute), "value")
        return control

    @property
    def settings(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._controls.items()}

    @property
    def changed_settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if value != self._defaults[name]}

    def restore(self, settings: Mapping[str, Any]) -> None:
        """Set several controls at once, without starting work. A value that a control refuses is reported."""

        def assign() -> None:
            for name in (name for name in self._controls if name in settings):
                value = settings[name]
                try:
                    listed = isinstance(value, list) and isinstance(self._controls[name].value, tuple)
                    self._controls[name].value = tuple(value) if listed else value
                except (traitlets.TraitError, TypeError, ValueError):
                    self._warn(f"{value!r} is not a possible value for “{name}”, so it was left as it was.")

        before = self.settings
        self._quietly(assign)
        self._stale |= self.settings != before

    def activate(self, active: bool = True) -> None:
        """A hidden tab does no work. When it is shown it catches up, or lists the documents that it left."""
        if self._active and not active:
            self._listed = self.session.evidence
        comes_back, self._active = active and not self._active, active
        if comes_back:
            self._list(None if self._stale else self._listed)
        reveal(self.widget, active)
        if active and self._stale:
            self.refresh()

    def refresh(self) -> None:
        """Compute and draw again, for the present selection and settings."""
        self._stale = not self._active
        self._side_job.cancel()
        if self._stale:
            return self._job.cancel()
        is_searching, self._is_searching, listed = self._is_searching, False, self.session.evidence
        corpus, inputs = self.session.corpus, {name: self._controls[name].value for name in self._inputs}

        def work() -> Any:
            if not len(corpus):
                raise InputError(NOTHING_SELECTED)
            result = self.compute(corpus, **inputs)
            getattr(result, "note", "")  # What it counts is then ready, and does not hold up the page.
            return result

        def present(result: Any) -> None:
            self._present(result)
            has_clicked = self._active and self.session.evidence is not listed
            if not (is_searching or has_clicked):
                self._list(self.opening())

        self._status.working()
        return self._job.start(work, present)

    def redraw(self) -> None:
        """Draw the same result again, unless another is due."""
        if self._active and self.result is not None and not self._job.running:
            self._status.attempt(lambda: self._redraw(self._computed))
        else:
            self.refresh()

    def adopt(self, result: Any) -> None:
        """Show a result that was made elsewhere."""
        self.restore(self.settings_of(result))
        self._active, self._stale = True, False
        self._redraw(result)
        if self.result is not None:
            self._list(self.opening())

    def run(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Slow work behind a click: `then(work())`, with progress, and without losing what is drawn."""
        self._status.working()
        self._side_job.start(work, then)

    def say(self, text: str) -> None:
        """Write the line under the picture, which is otherwise the result's note."""
        self._note.write(text)

    def parts(self, kind: type[T] | tuple[type[T], ...]) -> Iterator[T]:
        """The networks, clouds, charts or rankings now on view, in page order."""
        waiting = [self.widget] if self.result is not None else []
        while waiting:
            widget = waiting.pop()
            if not is_shown(widget) and widget is not self.widget:
                continue
            if isinstance(widget, kind):
                yield widget
            waiting += reversed(getattr(widget, "children", ()))

    def _list(self, evidence: Evidence | None) -> None:
        self._listed = evidence
        if self._active and evidence is not self.session.evidence:
            self.session.open(evidence)

    def _present(self, result: Any) -> None:
        self.result = self._computed = result
        self.say(getattr(result, "note", ""))
        self.draw(result)
        self.widget.add_class("ex-drawn")
        if not self._side_job.running:
            self._status.write("")
        self.session.changed()

    def _redraw(self, result: Any) -> None:
        try:
            if not len(self.session.corpus):
                raise InputError(NOTHING_SELECTED)
            self._present(result)
        except InputError as error:
            self._fail(str(error))

    def _ended(self) -> None:
        if not (self._job.running or self._side_job.running):
            self._status.done()

    def _fail(self, message: str) -> None:
        self.result = None
        self.widget.remove_class("ex-drawn")
        self._status.problem(message)
        self._list(None)

    def _warn(self, message: str) -> None:
        self._status.send({"error": message})

    def _quietly(self, change: Callable[[], object]) -> None:
        before, self._quiet = self._quiet, True
        try:
            change()
        finally:
            self._quiet = before

    def _setting_changed(self, recompute: bool) -> None:
        if self._quiet:
            return
        if recompute:
            self.refresh()
        else:
            self.redraw()
        self.session.changed()

    def _selection_changed(self) -> None:
        if self._corpus_key != self.session.key:
            self._corpus_key, self.result = self.session.key, None
            self.widget.remove_class("ex-drawn")
            self._quietly(self.start)
        # Whoever has just narrowed the selection wants to see what is in it.
        self._is_searching = self._active and bool(self.session.corpus.trail)
        self.refresh()
