"""A ranked list or a table whose lines are clicked, or walked with the arrow keys."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from explorer.views import palette
from explorer.views.part import Html

HEAD = Markup('<h3 class="ex-heading">{}<small>{}</small></h3>')
LINE = Markup(
    '<li><button data-key="pick:{key}" aria-pressed="{chosen}" title="{tip}" style="--colour:{colour}">'
    '{dot}<span class="ex-name">{label}</span><span class="ex-value">{value}</span>'
    "{detail}{bar}</button></li>"
)


@dataclass(frozen=True)
class Item:
    """One line. `value` stands at the right, `detail` below, and `share` (0 to 1) is drawn as a bar."""

    key: Hashable
    label: str
    value: str = ""
    detail: str = ""
    share: float | None = None
    colour: str = ""
    tip: str = ""
    cells: Sequence[str] = ()


class Ranking(Html):
    """`on_click` gets the key of the item clicked. With `columns`, a table of each item's label and cells.

    `unit` says what the values count.
    """

    def __init__(
        self,
        on_click: Callable[[Any], object],
        *,
        title: str = "",
        columns: Sequence[str] = (),
        empty: str = "",
        unit: str = "",
    ) -> None:
        super().__init__(actions={"pick": self._pick}, classes="ex-ranking ex-grow")
        self.title, self.columns, self.empty, self.unit = title, columns, empty, unit
        self.items: list[Item] = []
        self.chosen: Hashable = None
        self.on_click, self._number = on_click, 0

    def show(self, items: Iterable[Item], *, chosen: Hashable = None, title: str | None = None) -> None:
        before, self.items = self.items, list(items)
        self._number += [item.key for item in before] != [item.key for item in self.items]
        self.title = self.title if title is None else title
        self.choose(chosen)

    def choose(self, key: Hashable) -> None:
        """Mark one item, or none, as the current one."""
        self.chosen = key
        title = HEAD.format(self.title, self.unit) if self.title else ""
        body = self._table() if self.columns else self._list()
        if not self.items:
            body = Markup('<p class="ex-hint">{}</p>').format(self.empty)
        self.write(
            title + Markup('<div class="ex-scroll" data-scroll="{}">{}</div>').format(self._number, body)
        )

    def _pick(self, address: str) -> None:
        number, position = map(int, address.split("-"))
        if number == self._number:  # A click on a list that has since been replaced means nothing.
            key = self.items[position].key
            self.choose(key)
            self.on_click(key)

    def _list(self) -> Markup:
        lines = (
            LINE.format(
                key=f"{self._number}-{position}",
                chosen=str(item.key == self.chosen).lower(),
                tip=item.tip or item.label,
                colour=item.colour or palette.BLUE,
                dot=Markup('<i class="ex-dot"></i>') if item.colour else "",
                label=item.label,
                value=item.value,
                detail=Markup("<small>{}</small>").format(item.detail) if item.detail else "",
                bar="" if item.share is None else Markup('<b style="width:{:.1%}"></b>').format(item.share),
            )
            for position, item in enumerate(self.items)
        )
        return Markup('<ol aria-label="{}">{}</ol>').format(self.title, Markup().join(lines))

    def _table(self) -> Markup:
        line = Markup('<tr data-key="pick:{}-{}" tabindex="0" aria-selected="{}" title="{}">{}</tr>')
        lines = (
            line.format(
                self._number,
                position,
                str(item.key == self.chosen).lower(),
                item.tip,
                Markup().join(Markup("<td>{}</td>").format(cell) for cell in (item.label, *item.cells)),
            )
            for position, item in enumerate(self.items)
        )
        head = Markup().join(Markup("<th>{}</th>").format(name) for name in self.columns)
        table = Markup('<table aria-label="{}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>')
        return table.format(self.title, head, Markup().join(lines))
