"""A column and a cloud of phrases for each category, in the order typed."""

from collections.abc import Callable

import ipywidgets as widgets
from markupsafe import Markup

from explorer.methods.categories import Categories
from explorer.views import palette
from explorer.views.cloud import Cloud
from explorer.views.part import Html, html_button, reveal
from explorer.wording import counted

CLOUD_PHRASES = 30
GRID_COLUMNS = 6  # as in the style sheet
COLUMN = Markup(
    '<section style="--colour:{}" aria-label="{}"><h3 class="ex-heading">{}</h3><ol>{}</ol></section>'
)
LINE = Markup("<li>{}<small>{:.2f}</small><span>{}{}</span></li>")
EMPTY = Markup('<li class="ex-hint">No phrase here. Widen the κ range or the selection.</li>')

OnName = Callable[[str], object]
OnPhrase = Callable[[str, str], object]  # the category's name, and the phrase


class Columns(Html):
    """Phrases from general to specific. Each can be read, accepted or rejected."""

    def __init__(
        self, on_name: OnName, on_phrase: OnPhrase, *, on_accept: OnPhrase, on_reject: OnPhrase
    ) -> None:
        def told(listener: OnPhrase) -> Callable[[str], object]:
            return lambda key: listener(self.names[int(key.partition(":")[0])], key.partition(":")[2])

        actions = {"read": told(on_phrase), "accept": told(on_accept), "reject": told(on_reject)}
        actions["open"] = lambda place: on_name(self.names[int(place)])
        super().__init__(actions=actions, classes="ex-columns")
        self.names: list[str] = []

    def show(self, result: Categories) -> None:
        self.names = result.names
        self.write(Markup().join(_column(result, place, name) for place, name in enumerate(self.names)))


def _column(result: Categories, place: int, name: str) -> Markup:
    lines = Markup().join(_line(f"{place}:{one.text}", one.text, one.kappa) for one in result.phrases(name))
    head = html_button(name, f"open:{place}", "", title=f"{name}: {counted(len(result.rows(name)))}")
    return COLUMN.format(palette.colour(place), name, head, lines or EMPTY)


def _line(key: str, text: str, kappa: float) -> Markup:
    return LINE.format(
        html_button(text, f"read:{key}", "", title=f"{text}, κ {kappa:.2f}"),
        kappa,
        html_button("+", f"accept:{key}", "", aria_label=f"Accept {text}", title="Accept: more like this"),
        html_button("−", f"reject:{key}", "", aria_label=f"Reject {text}", title="Reject: less like this"),
    )


class Clouds(widgets.Box):
    """Phrases sized by relevance. Clouds past the sixth are made when first needed, and then kept."""

    def __init__(self, on_name: OnName, on_phrase: OnPhrase) -> None:
        super().__init__(_dom_classes=("ex-category-clouds", "ex-grow"))
        self._on_name, self._on_phrase = on_name, on_phrase
        self.children = [self._new() for _ in range(6)]

    def show(self, result: Categories) -> None:
        count = len(result.names)
        self.children = [*self.children, *(self._new() for _ in range(len(self.children), count))]
        across = 2 if count == 4 else min(count, 3)
        last_row = count - (count % across or across)
        for place, cloud in enumerate(self.children):
            reveal(cloud, place < count)
        for place, (name, cloud) in enumerate(zip(result.names, self.children, strict=False)):
            phrases = result.phrases(name, top=CLOUD_PHRASES)
            beside = across if place < last_row else count - last_row  # A short last row fills the width.
            cloud.layout.grid_column = f"span {GRID_COLUMNS // beside}"
            cloud.size = (800 // beside, 320 if count <= 3 else 170)
            cloud.show(
                {phrase.text: phrase.relevance**2 for phrase in phrases},
                title=name,
                colour=palette.colour(place),
                tips={phrase.text: f"{phrase.text}, κ {phrase.kappa:.2f}" for phrase in phrases},
            )

    def _new(self) -> Cloud:
        cloud: Cloud = Cloud(
            lambda word: self._on_phrase(cloud.title, word), lambda: self._on_name(cloud.title)
        )
        return cloud.add_class("ex-card")
