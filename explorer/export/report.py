"""One HTML page that holds its figures, and the sentences behind their items. It asks the network for nothing."""

import base64
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence, Passage, marked_title, passages
from explorer.export.bylines import byline, headline, web_link
from explorer.export.figures import Links, Picture
from explorer.export.tables import csv_file
from explorer.wording import counted, day_text

LISTED, READ = 20, 5  # documents of one item: those listed, and the first of them, with their sentences
READ_PER_FIGURE = 150  # shared among its items
LONGEST_PASSAGE = 600


@dataclass
class Entry:
    """A line of a section's list. `figures` take the place of the opening ones when it is chosen."""

    label: str
    value: str
    detail: str
    colour: str
    link: str
    figures: list[int] = field(default_factory=list)


@dataclass
class Section:
    """`opening` and `further` are positions in `figures`: those beside the list, and those below it."""

    name: str
    about: str
    note: str
    heading: str = ""
    entries: list[Entry] = field(default_factory=list)
    figures: list[dict[str, Any]] = field(default_factory=list)
    opening: list[int] = field(default_factory=list)
    further: list[int] = field(default_factory=list)

    def add(self, picture: Picture, links: Links) -> int:
        numbers = _data_link("text/csv", csv_file(picture.numbers()))
        svg = Markup(picture.svg(links).decode())  # matplotlib has escaped the text
        self.figures.append(
            {"title": picture.title, "svg": svg, "numbers": numbers, "width": picture.size[0]}
        )
        return len(self.figures) - 1


class Book:
    """Collects the documents behind the report's items. Each document and each passage is kept once."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._items: list[dict[str, Any]] = []
        self._passages: dict[tuple[str, ...], int] = {}
        self._readings: dict[tuple, list[int]] = {}

    def link(self, evidence: Evidence, *, among: int = 1) -> str:
        """The address that opens this evidence. Fewer documents are read for one item `among` many."""
        rows = [int(row) for row in evidence.rows[:LISTED]]
        read = [self._read(row, evidence) for row in rows[: min(READ, max(1, READ_PER_FIGURE // among))]]
        self._items.append({"label": evidence.label, "count": len(evidence), "rows": rows, "read": read})
        return f"#item-{len(self._items) - 1}"

    def html(self, sections: list[Section], *, title: str, credit: str, settings: bytes) -> bytes:
        table, rows = self.corpus.index.table, sorted({row for item in self._items for row in item["rows"]})
        documents = {
            row: [one["id"], headline(one), byline(self.corpus.index, one), web_link(one["url"])]
            for row, one in zip(rows, table[rows].iter_rows(named=True), strict=True)
        }
        dates, sources = (table[name].gather(self.corpus.rows).drop_nulls() for name in ("date", "source"))
        size, total = len(self.corpus), self.corpus.index.size
        facts = [
            f"{size:,} of " * (size < total) + counted(total),
            len(dates) and " to ".join(dict.fromkeys(map(day_text, dates.sort().gather([0, -1])))),
            sources.n_unique() > 1 and f"{sources.n_unique():,} sources",
        ]
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
        templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
        page = templates.get_template("report.html").render(
            title=title,
            facts=filter(None, facts),
            trail=self.corpus.trail,
            sections=sections,
            credit=credit,
            settings=_data_link("application/json", settings),
            data={"items": self._items, "documents": documents, "passages": list(self._passages)},
        )
        return page.encode(errors="replace")

    def _read(self, row: int, evidence: Evidence) -> list[int]:
        """The numbers of the document's marked title and of its passages."""
        if (key := (row, tuple(evidence.words), tuple(evidence.entities))) not in self._readings:
            found = [
                marked_title(self.corpus.index, row, evidence),
                *passages(self.corpus.index, row, evidence),
            ]
            self._readings[key] = [
                self._passages.setdefault(_pieces(one), len(self._passages)) for one in found
            ]
        return self._readings[key]


def _pieces(passage: Passage) -> tuple[str, ...]:
    """Plain and marked text in turn. A long passage is cut down to the part around its first mark."""
    text = passage.text
    first = passage.marks[0][0] if passage.marks and len(text) > LONGEST_PASSAGE else 0
    start = max(0, first - LONGEST_PASSAGE // 3)
    end = min(len(text), start + LONGEST_PASSAGE)
    cuts = [start, *(cut for mark in passage.marks if mark[1] <= end for cut in mark), end]
    pieces = [text[left:right] for left, right in pairwise(cuts)]
    pieces[0] = "…" * (start > 0) + pieces[0]
    pieces[-1] += "…" * (end < len(text))
    return tuple(pieces)


def _data_link(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
