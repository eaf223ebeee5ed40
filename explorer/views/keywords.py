"""The Keywords tab: the key phrases of the selection, of one document, or of a pasted text."""

from typing import Any

import ipywidgets as widgets
import numpy as np
import polars as pl

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.corpus.query import holding
from explorer.errors import InputError
from explorer.methods.keywords import Keywords, keywords
from explorer.methods.keywords.extraction import WIDEST_WINDOW, Options
from explorer.methods.keywords.groups import GroupPhrase
from explorer.methods.keywords.rules import DECOMPOSITIONS, RULES
from explorer.views.cloud import Cloud
from explorer.views.keywords_anatomy import AnatomyView
from explorer.views.page import Page
from explorer.views.part import Choice, button, column, counted, reveal
from explorer.views.ranking import Item, Ranking

GROUP_PHRASES, LISTED_DOCUMENTS = 40, 50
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
        reveal(self.group, is_group)
        reveal(self.anatomy, not is_group)
        self._list_documents(chosen)

    def settings_of(self, result: Keywords) -> dict[str, Any]:
        return vars(result.options) | {"view": "document" if len(result.corpus) == 1 else "selection"}

    def pick_phrase(self, text: str) -> None:
        self.table.choose(text)
        self.session.open(self.result.evidence(self._phrases[text]))

    def pick_document(self, document: str) -> None:
        self.restore({"view": "document", "document": document})
        self.refresh()
        self.session.changed()

    def open_words(self, label: str, words: list[str], row: int) -> None:
        """List the selected documents that hold all these words, the one on view first."""
        corpus, shown = self.session.corpus, row if self.view.value == "document" else -1

        def find() -> Evidence:
            rows = corpus.rows
            for word in words:
                rows = np.intersect1d(rows, holding(corpus.index, word))
            return Evidence(label, rows[np.argsort(rows != shown, kind="stable")], tuple(words))

        self.run(find, self.session.open)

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
        corpus, title = self.session.corpus, pl.col("title")
        label = pl.when(title == "").then(pl.col("text").str.head(100)).otherwise(title)
        wanted = label.str.to_lowercase().str.contains(self.find.value.strip().lower(), literal=True)
        found = corpus.index.table.select("id", label=label).filter(
            pl.lit(pl.Series(corpus.mask)),
            corpus.index.table.select(wanted).to_series(),
            pl.col("label") != "",
        )
        shown = f" ({LISTED_DOCUMENTS} of {len(found):,})" * (len(found) > LISTED_DOCUMENTS)
        self.documents.show(
            (Item(*document) for document in found[:LISTED_DOCUMENTS].iter_rows()),
            chosen=chosen,
            title=f"Pick a document{shown}",
        )

    def _reveal_controls(self, _: object = None) -> None:
        reveal(self.paste, self.view.value == "text")
        for part in self.find, self.documents:
            reveal(part, self.view.value != "text")


def _dropdown(labels: dict[str, str], value: str, description: str) -> widgets.Dropdown:
    return widgets.Dropdown(
        options=[(label, key) for key, label in labels.items()], value=value, description=description
    )


def _selected(corpus: Corpus, document: str) -> str | None:
    """This id, if its document is still selected."""
    return document if corpus.mask[(corpus.index.table["id"] == document).to_numpy()].any() else None
