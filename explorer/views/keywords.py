"""The Keywords tab: the key phrases of the selection, of one document, or of a pasted text."""

import re
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
import numpy as np
import polars as pl

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.errors import InputError
from explorer.export.bylines import LONGEST_HEADLINE, headline
from explorer.methods.keywords import Keywords, keywords
from explorer.methods.keywords.extraction import WIDEST_WINDOW, Options
from explorer.methods.keywords.groups import GroupPhrase
from explorer.methods.keywords.result import GROUP_PHRASES
from explorer.methods.keywords.rules import DECOMPOSITIONS, RULES
from explorer.views.cloud import Cloud
from explorer.views.keywords_anatomy import AnatomyView
from explorer.views.page import Page
from explorer.views.part import Choice, button, column, reveal
from explorer.views.ranking import Item, Ranking
from explorer.wording import counted

LISTED_DOCUMENTS = 50
ENOUGH_TOKENS = 150
MARK = " ~"
VIEWS = {"Selection": "selection", "Document": "document", "Your text": "text"}


class KeywordsPage(Page):
    def build(self) -> None:
        usual = Options()
        self.view = self.setting("view", Choice(VIEWS, description="Keywords of"))
        self.document = self.setting("document", widgets.Text())
        self.find = self.setting("find", widgets.Text(description="Find a title"), recompute=False)
        # Not a setting, because settings go to the address and to files.
        self.text = widgets.Textarea(
            description="Text", placeholder="Paste a text. It is not stored.", rows=9
        )
        self.paste = column(self.text, button("Find keywords", self.refresh), classes="ex-controls")
        window = widgets.IntSlider(usual.window, min=2, max=WIDEST_WINDOW, description="Window (words)")
        top = widgets.IntSlider(usual.top, min=1, max=50, description="Keywords per document")
        self.documents = Ranking(self.pick_document, empty="No selected title holds that.")
        self.cloud = Cloud(self.pick_phrase, size=(700, 270))
        self.table = Ranking(self.pick_phrase, columns=("Phrase", "Documents", "A keyword of", "Score"))
        self.group = column(self.cloud, self.table, classes="ex-grow")
        self.anatomy = AnatomyView(self.open_words)
        self.arrange(
            controls=[
                self.view,
                self.setting("window", window),
                self.setting(
                    "decomposition", _dropdown(DECOMPOSITIONS, usual.decomposition, "Decomposition")
                ),
                self.setting("rule", _dropdown(RULES, usual.rule, "Rule")),
                self.paste,
                self.find,
            ],
            folded=[
                self.setting("phrases", Choice({"Phrases": True, "Single words": False}, description="Show")),
                self.setting("top", top),
            ],
            side=[self.documents],
            main=[self.group, self.anatomy],
        )
        self.view.observe(self._reveal_controls, "value")
        self._reveal_controls()

    def compute(self, corpus: Corpus, *_: Any, **settings: Any) -> Keywords:
        view, document = settings.pop("view"), settings.pop("document")
        if view == "text":
            if not self.text.value.strip():
                raise InputError("Paste a text at the left, then press “Find keywords”.")
            result = keywords(self.text.value, corpus=corpus, **settings)
        else:
            result = keywords(corpus, **settings)
        if view == "selection":
            result.group(top=GROUP_PHRASES)
        else:
            result.anatomy(_selected(result.corpus, document))
        return result

    def draw(self, result: Keywords) -> None:
        is_group, chosen = self.view.value == "selection", None
        if is_group:
            self._draw_group(result)
        else:
            anatomy = result.anatomy(_selected(result.corpus, self.document.value))
            self.anatomy.show(result.corpus.index, anatomy, result.options)
            chosen = result.corpus.index.table["id"][anatomy.row]
            if (
                self.view.value == "document"
                and self.document.value
                and not _chosen(result.corpus, self.document.value)
            ):
                self.say(
                    f"The document that was picked is not among these, so this is another. {result.note}"
                )
        reveal(self.group, is_group)
        reveal(self.anatomy, not is_group)
        self._list_documents(chosen)

    def opening(self) -> Evidence | None:
        if self.view.value == "selection":
            self.table.choose(first := self.table.items[0].key)
            return self.result.evidence(self._phrases[str(first)])
        if self.view.value == "text":
            return None
        anatomy = self.result.anatomy(_selected(self.result.corpus, self.document.value))
        return Evidence("This document", np.array([anatomy.row]), tuple(anatomy.keywords["text"]))

    @property
    def main_list(self) -> Ranking:
        return self.table if self.view.value == "selection" else self.documents

    def settings_of(self, result: Keywords) -> dict[str, Any]:
        return vars(result.options) | {"view": "document" if len(result.corpus) == 1 else "selection"}

    def pick_phrase(self, text: str) -> None:
        self.table.choose(text)
        self.session.open(self.result.evidence(self._phrases[text]))

    def pick_document(self, document: str) -> None:
        self.restore({"view": "document", "document": _marked(self.session.corpus, document)})
        self.refresh()
        self.session.changed()

    def open_words(self, label: str, words: list[str], row: int) -> None:
        """List the selected documents that hold all these words, the one on view first."""
        corpus, shown = self.session.corpus, row if self.view.value == "document" else -1

        def find() -> Evidence:
            rows = corpus.holding(*words)
            return Evidence(label, rows[np.argsort(rows != shown, kind="stable")], tuple(words))

        self.run(find, self._list)

    def _draw_group(self, result: Keywords) -> None:
        phrases = result.group(top=GROUP_PHRASES)
        if not phrases:
            raise InputError(result.note or "The selected documents hold no words other than stop words.")
        self._phrases: dict[str, GroupPhrase] = {phrase.text: phrase for phrase in phrases}
        self.cloud.show(
            {phrase.text: phrase.score for phrase in phrases},
            title=f"Key phrases of {counted(len(result.corpus))}",
            tips={phrase.text: f"In {counted(phrase.documents)}" for phrase in phrases},
        )
        self.table.show(
            Item(p.text, p.text, cells=(f"{p.documents:,}", f"{p.keyword_in:,}", f"{p.score:.1f}"))
            for p in phrases
        )

    def _list_documents(self, chosen: str | None) -> None:
        corpus, wanted = self.session.corpus, self.find.value.strip()

        def show(rows: np.ndarray) -> None:
            listed = corpus.index.table.select("id", "title", "text")[rows[:LISTED_DOCUMENTS]]
            shown = f" ({LISTED_DOCUMENTS} of {len(rows):,})" * (len(rows) > LISTED_DOCUMENTS)
            items = (Item(document["id"], headline(document)) for document in listed.iter_rows(named=True))
            self.documents.show(items, chosen=chosen, title=f"Pick a document{shown}")

        if wanted:
            self.run(lambda: _titled(corpus, wanted), show)
        else:
            show(corpus.rows)

    def _reveal_controls(self, _: object = None) -> None:
        reveal(self.paste, self.view.value == "text")
        for part in self.find, self.documents:
            reveal(part, self.view.value != "text")


def _dropdown(labels: dict[str, str], value: str, description: str) -> widgets.Dropdown:
    return widgets.Dropdown(
        options=[(label, key) for key, label in labels.items()], value=value, description=description
    )


def _titled(corpus: Corpus, wanted: str) -> np.ndarray:
    """The selected rows with this in their title or, if they have none, at the start of their text."""
    start = pl.when(pl.col("title") == "").then(pl.col("text").str.head(LONGEST_HEADLINE)).otherwise("title")
    holds = start.str.contains(f"(?i){pl.escape_regex(wanted)}")
    return np.flatnonzero(corpus.index.table.select(holds).to_series().to_numpy() & corpus.mask)


def _marked(corpus: Corpus, document: str) -> str:
    """An id with a mark of its document's words: after an import in another order, the id may be another's."""
    index = corpus.index
    return f"{document}{MARK}{index.draws[(index.table['id'] == document).arg_true()[0]]:x}"


@lru_cache(maxsize=1)
def _chosen(corpus: Corpus, document: str) -> str | None:
    """The id of the selected document that a plain or `_marked` id stands for."""
    ids, found = corpus.index.table["id"], re.fullmatch(f"(?s)(.*){MARK}([0-9a-f]{{1,16}})", document)
    has_id = (ids == (found[1] if found else document)).to_numpy()
    rows = np.flatnonzero(
        corpus.mask & (corpus.index.draws == np.uint64(int(found[2], 16)) if found else has_id)
    )
    return ids[int(rows[has_id[rows].argmax()])] if len(rows) else None


def _selected(corpus: Corpus, document: str) -> str:
    """The chosen document, or else one of the first, long enough to have a graph."""
    rows, starts = corpus.rows[:LISTED_DOCUMENTS], corpus.index.document_starts
    usual = int(rows[np.minimum(starts[rows + 1] - starts[rows], ENOUGH_TOKENS).argmax()])
    return _chosen(corpus, document) or corpus.index.table["id"][usual]
