"""What every drawn part stands on: a thin widget that reports clicks and never fails silently."""

import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
from markupsafe import Markup, escape

from explorer.errors import InputError

STATIC = Path(__file__).parent / "static"
Actions = Mapping[str, Callable[..., object]]


def script(name: str) -> str:
    """The browser's half of a part."""
    return "\n".join((STATIC / file).read_text(encoding="utf-8") for file in ("part.js", name))


def explain(error: Exception) -> str:
    """What to tell the user. A fault of our own also goes to the server's terminal, with its traceback."""
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exception(error, file=sys.__stderr__)
    return f"Something went wrong ({type(error).__name__}: {error})."


def column(*children: widgets.Widget, classes: str = "") -> widgets.Box:
    return widgets.Box(children, _dom_classes=("ex-column", *classes.split()))


def row(*children: widgets.Widget, classes: str = "") -> widgets.Box:
    return widgets.Box(children, _dom_classes=("ex-row", *classes.split()))


def reveal(widget: widgets.DOMWidget, shown: bool = True) -> None:
    """Show or hide a widget, which keeps its state in the browser."""
    (widget.remove_class if shown else widget.add_class)("ex-hidden")


def is_shown(widget: widgets.DOMWidget) -> bool:
    return "ex-hidden" not in widget._dom_classes


class Part(anywidget.AnyWidget):
    """A widget whose script sends messages to `receive`, with any bytes as their "buffers".

    What that raises is shown on the page.
    """

    def __init__(self, classes: str = "") -> None:
        super().__init__(_dom_classes=tuple(classes.split()))
        self.on_msg(
            lambda _, message, buffers: self.attempt(lambda: self.receive(message | {"buffers": buffers}))
        )

    def receive(self, message: dict[str, Any]) -> None:
        raise NotImplementedError

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            self.send({"error": explain(error)})


class Html(Part):
    """A piece of the page, written in Python.

    A click on an element with `data-key="name"` calls `actions["name"]()`. With `data-key="name:rest"` the
    action is given `"rest"`; a changed text field also gives its value. A plain `str` is shown as text, so
    build markup with `Markup("<b>{}</b>").format(text)`, which escapes what it is given.
    """

    _esm = script("html.js")
    markup = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        content: str = "",
        *,
        actions: Actions | None = None,
        classes: str = "",
    ) -> None:
        super().__init__(f"ex-html {classes}")
        self.actions = dict(actions or {})
        self.write(content)

    def write(self, content: str) -> None:
        self.markup = str(escape(content))

    def receive(self, message: dict[str, Any]) -> None:
        name, colon, rest = str(message["key"]).partition(":")
        arguments = [rest] * bool(colon) + ([str(message["value"])] if "value" in message else [])
        if name in self.actions:
            self.actions[name](*arguments)


def html_button(label: str, key: str, look: str = "ex-button", **attributes: str | bool) -> Markup:
    """A button within an `Html`. `aria_pressed=False` is written out; any other attribute that is false is left out."""
    written = Markup()
    for name, value in ({"class": look, "data-key": key} | attributes).items():
        if value or name.startswith("aria_"):
            text = str(value).lower() if isinstance(value, bool) else value
            written += Markup(' {}="{}"').format(name.replace("_", "-"), text)
    return Markup("<button{}>{}</button>").format(written, label)


def button(label: str, action: Callable[[], object]) -> Html:
    return Html(html_button(label, "press"), actions={"press": action})


def options(labels: Mapping[str, str], chosen: str) -> Markup:
    """The lines of a menu, from each value's label."""
    line = Markup('<option value="{}" {}>{}</option>')
    return Markup().join(
        line.format(value, "selected" * (value == chosen), labels[value]) for value in labels
    )


class Choice(Html):
    """A row of buttons of which one is pressed. Like an ipywidgets control, it has a `value`."""

    value = traitlets.Any()

    def __init__(self, options: Mapping[str, Any], *, description: str, value: Any = None) -> None:
        super().__init__(actions={"choose": self._choose}, classes="ex-choice")
        self.options, self.description = dict(options), description
        self.value = next(iter(options.values())) if value is None else value
        self._draw()

    def _choose(self, label: str) -> None:
        self.value = self.options[label]

    @traitlets.validate("value")
    def _known(self, proposal: dict[str, Any]) -> Any:
        if proposal["value"] not in self.options.values():
            raise traitlets.TraitError(f"{proposal['value']!r} is not one of the choices")
        return proposal["value"]

    @traitlets.observe("value")
    def _draw(self, _: object = None) -> None:
        buttons = (
            html_button(label, f"choose:{label}", "", aria_pressed=value == self.value)
            for label, value in self.options.items()
        )
        group = Markup('<span class="ex-label">{0}</span><div role="group" aria-label="{0}">{1}</div>')
        self.write(group.format(self.description, Markup().join(buttons)))


class Fold(widgets.Box):
    """Rarely used controls, behind one line."""

    def __init__(self, label: str, *children: widgets.Widget) -> None:
        self._label, self._unfolded = label, True
        self._line = Html(actions={"fold": self.toggle})
        self._body = column(*children, classes="ex-controls")
        super().__init__([self._line, self._body], _dom_classes=("ex-column",))
        self.toggle()

    def toggle(self) -> None:
        self._unfolded = not self._unfolded
        reveal(self._body, self._unfolded)
        self._line.write(html_button(self._label, "fold", "ex-fold", aria_expanded=self._unfolded))
