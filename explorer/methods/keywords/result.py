"""The keywords of a selection. Each part is computed when it is first asked for."""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.evidence import Evidence
from explorer.errors import InputError
from explorer.methods.keywords.anatomy import Anatomy, dissect
from explorer.methods.keywords.background import Background
from explorer.methods.keywords.extraction import Options, extract, keyword_lists
from explorer.methods.keywords.groups import GroupPhrase, count_votes, holders, without_own_names
from explorer.methods.keywords.scoring import WEIGHTS
from explorer.methods.result import Result
from explorer.text.languages import WITH_TAGGER, language

if TYPE_CHECKING:
    import networkx as nx

GROUP_PHRASES = 40
GROUP_TOKENS = 3_000_000  # of a larger selection, only so many vote for its phrases


class Keywords(Result):
    """`records()` has each document's keywords, and `phrases` those of the selection as a whole."""

    def __init__(self, corpus: Corpus, options: Options, known: Background) -> None:
        self.corpus, self.options, self._known = corpus, options, known
        self._groups: dict[int, list[GroupPhrase]] = {}
        self._anatomies: dict[int, Anatomy] = {}

    def records(self) -> list[dict[str, Any]]:
        ids = self.corpus.index.table["id"].gather(self.corpus.rows)
        return pl.DataFrame({"id": ids, "keywords": self._lists}).to_dicts()

    def phrases_records(self) -> list[dict[str, Any]]:
        """The table of the selection's phrases."""
        return [
            {"phrase": p.text, "documents": p.documents, "keyword_in": p.keyword_in, "score": p.score}
            for p in self.group(top=GROUP_PHRASES)
        ]

    def assignments(self) -> dict[str, list]:
        return {"keywords": self._lists.list.join("; ").to_list()}

    @property
    def phrases(self) -> list[GroupPhrase]:
        """The `top` key phrases of the selection as a whole, best first."""
        return self.group(top=self.options.top)

    def group(self, *, top: int) -> list[GroupPhrase]:
        """The same, but any number of them."""
        if Options(top=top).top not in self._groups:
            ranked = self._ranked.head(top)
            found = self._cached(f"holders {top}", lambda: holders(self.corpus, ranked))
            held = (found["rows"][first:last] for first, last in pairwise(found["starts"]))
            self._groups[top] = [
                GroupPhrase(text, score, int(np.isin(voters, rows).sum()), rows)
                for (text, score, voters), rows in zip(ranked.iter_rows(), held, strict=True)
            ]
        return self._groups[top]

    def evidence(self, phrase: str | GroupPhrase) -> Evidence:
        """The selected documents that hold a phrase."""
        if isinstance(phrase, GroupPhrase):
            return Evidence(phrase.text, phrase.rows, (phrase.text,))
        return Evidence(phrase, self.corpus.holding(phrase), (phrase,))

    def anatomy(self, document: str | None = None) -> Anatomy:
        """How the document with this id, or else the first one selected, came by its keywords."""
        index = self.corpus.index
        rows = self.corpus.rows if document is None else (index.table["id"] == document).arg_true().to_numpy()
        if not len(rows):
            raise InputError(self.note if document is None else f"No document has the id {document!r}.")
        if (row := int(rows[0])) not in self._anatomies:
            self._anatomies[row] = dissect(index, row, self.options, self._known)
        return self._anatomies[row]

    @cached_property
    def graph(self) -> "nx.Graph":
        """One document's graph of words; or the phrases of several, linked by the documents they share."""
        import networkx as nx

        if len(self.corpus) == 1:
            return self.anatomy().graph()
        graph = nx.Graph()
        graph.add_nodes_from((p.text, {"score": p.score, "documents": p.documents}) for p in self.phrases)
        for one, other in combinations(self.phrases, 2):
            if shared := len(np.intersect1d(one.rows, other.rows, assume_unique=True)):
                graph.add_edge(one.text, other.text, weight=shared)
        return graph

    def __repr__(self) -> str:
        return f"<Keywords of {self.corpus!r}>"

    @cached_property
    def _lists(self) -> pl.Series:
        return keyword_lists(self.corpus.index, self.corpus.rows, self.options, self._known)

    @cached_property
    def _voters(self) -> np.ndarray:
        return np.sort(self.corpus.index.sample(self.corpus.distinct_rows, tokens=GROUP_TOKENS))

    @property
    def _ranked(self) -> pl.DataFrame:
        def build() -> Values:
            index = self.corpus.index
            found = without_own_names(
                index, pl.concat(extract(index, self._voters, self.options, self._known))
            )
            share = len(self.corpus) / max(index.size, 1)
            return {"ranked": count_votes(found, self._known, share=share, spoken=language(index.language))}

        return self._cached("votes", build)["ranked"]

    def _cached(self, name: str, build: Callable[[], Values]) -> Values:
        return self.corpus.index.cached(f"keyword {name} {self.options} {WEIGHTS} {self.corpus.key}", build)

    @property
    def note(self) -> str:
        index, count = self.corpus.index, len(self.corpus.distinct_rows)
        if not count:
            return "No document is selected."
        if not len(index.terms):
            return "There are no keywords, because there are no words other than stop words and numbers."
        notes = []
        if len(self._voters) < count:
            notes.append(
                f"The selection's phrases come from {len(self._voters):,} of its {count:,} documents."
            )
        if index.language not in WITH_TAGGER:
            notes.append(
                f"{language(index.language).name} has no word classes, so verbs may show among keywords."
            )
        return " ".join(notes)
