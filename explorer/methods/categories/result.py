"""Categories as users get them: phrases, documents, shares and a map."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.arrays import best
from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.corpus.periods import periods
from explorer.errors import InputError
from explorer.methods.categories.assigning import UNASSIGNED, Assignment
from explorer.methods.categories.guiding import Phrase
from explorer.methods.categories.naming import Category
from explorer.methods.result import Result

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

MAPPED_PHRASES = 48
MARKED_PHRASES = 20
BRIDGE_COSINE = 0.35
SWALLOWING = "A section can take in a whole theme that has no name: if you see one, name it too."


@dataclass(frozen=True, eq=False)
class Topic:
    """What was found for one name."""

    category: Category
    words: tuple[str, ...]  # the name and seeds that occur, and their relatives
    vector: np.ndarray
    candidates: list[Phrase]  # the most relevant first

    @property
    def name(self) -> str:
        return self.category.name


@dataclass(frozen=True, eq=False, repr=False)
class Categories(Result):
    """One topic for each name, in the order given. Where a method takes a name, None means the unassigned."""

    corpus: Corpus
    topics: list[Topic]
    assignment: Assignment
    top: int = 10
    kappa: tuple[float, float] | None = None
    reading: str = "auto"
    warnings: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    @property
    def note(self) -> str:
        total, left = len(self.corpus), len(self.rows(None))
        coverage = f"{total - left:,} of {total:,} documents fit a category; {left:,} are unassigned."
        sections = [
            name for name, is_one in zip(self.names, self.assignment.is_section, strict=True) if is_one
        ]
        read = "Names were read as subjects."
        if sections:
            read = f"Read as broad sections: {', '.join(sections)}. {SWALLOWING}"
        return " ".join([coverage, read, *self.warnings])

    def phrases(self, name: str, *, top: int | None = None) -> list[Phrase]:
        """The most relevant phrases within the kappa range, from general to specific."""
        low, high = self.kappa or (0, np.inf)
        within = [phrase for phrase in self._topic(name).candidates if low <= phrase.kappa <= high]
        return sorted(within[: top or self.top], key=lambda phrase: phrase.kappa)

    def rows(self, name: str | None) -> np.ndarray:
        """A category's documents, the best fit first; or the unassigned, the worst first."""
        number = UNASSIGNED if name is None else self.topics.index(self._topic(name))
        rows = self.corpus.rows[self.assignment.categories[self.corpus.rows] == number]
        return rows[np.argsort(self.assignment.scores[rows] * (1 if name is None else -1), kind="stable")]

    def select(self, name: str | None) -> Corpus:
        """A category's documents as a corpus for any other method."""
        evidence = self.evidence(name)
        return self.corpus.only(evidence.rows, evidence.label)

    def evidence(self, name: str | None, *, among: np.ndarray | None = None, label: str = "") -> Evidence:
        """A category's documents, or those of them in the mask `among`, which `label` describes."""
        rows = self.rows(name)
        rows = rows if among is None else rows[among[rows]]
        label = " · ".join(filter(None, ["Unassigned" if name is None else f"Category {name}", label]))
        if name is None:
            return Evidence(label, rows)
        topic = self._topic(name)
        marked = [*topic.words[:MARKED_PHRASES], *(p.text for p in topic.candidates[:MARKED_PHRASES])]
        return Evidence(label, rows, tuple(marked))

    def phrase_evidence(self, name: str, *texts: str, own_only: bool = False) -> Evidence:
        """The selected documents that hold all of these phrases, the category's own first."""
        found, own = self.corpus.holding(*texts), self.rows(name)
        own = own[np.isin(own, found)]
        if own_only:
            return Evidence(f"{' and '.join(texts)} in category {name}", own, texts)
        return Evidence(" and ".join(texts), np.append(own, np.setdiff1d(found, own)), texts)

    def map_evidence(self, name: str, *texts: str, own_only: bool = False) -> Evidence:
        """The same, or else the documents of any of them: the map joins phrases that need never meet."""
        if len(found := self.phrase_evidence(name, *texts, own_only=own_only)):
            return found
        rows = np.unique(np.concatenate([self.corpus.holding(text) for text in texts]))
        return Evidence(" or ".join(texts), rows, texts)

    def counts(self, groups: np.ndarray, size: int) -> np.ndarray:
        """Selected documents by category (the unassigned last) and by group; `groups` is -1 for none."""
        rows, kinds = self.corpus.rows[groups[self.corpus.rows] >= 0], len(self.topics) + 1
        cells = self.assignment.categories[rows].astype(np.int64) % kinds * size + groups[rows]
        return np.bincount(cells, minlength=kinds * size).reshape(kinds, size)

    def shares(self, *, by: str = "month") -> "pd.DataFrame":
        """Each category's documents, and its share, by "source" or by "day", "week", "month" or "year"."""
        import pandas as pd

        if by == "source":
            groups, labels = self.corpus.index.source_ids, self.corpus.index.sources
        else:
            cut = periods(self.corpus, by)
            groups, labels = cut.of_rows, cut.labels
        counts, names = self.counts(groups, len(labels)), [*self.names, None]
        table = pd.DataFrame(
            {
                "category": np.repeat(np.array(names, object), len(labels)),
                by: labels * len(names),
                "documents": counts.ravel(),
                "total": np.tile(counts.sum(axis=0), len(names)),
            }
        )
        return table.assign(share=table["documents"] / table["total"])

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "category": name,
                "phrases": [phrase.text for phrase in self.phrases(name)],
                "kappa": [round(phrase.kappa, 3) for phrase in self.phrases(name)],
                "documents": len(self.rows(name)),
            }
            for name in self.names
        ]

    def assignments(self) -> dict[str, list]:
        rows = self.corpus.rows
        return {
            "category": np.array([*self.names, None], object)[self.assignment.categories[rows]].tolist(),
            "score": self.assignment.scores[rows].astype(float).round(3).tolist(),
        }

    def assignment_records(self) -> list[dict[str, Any]]:
        """Each selected document's id, category (None if it fits none) and score."""
        columns = {
            "id": self.corpus.index.table["id"].gather(self.corpus.rows).to_list()
        } | self.assignments()
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    @cached_property
    def graph(self) -> "nx.Graph":
        """A map of the embedding. Each phrase hangs from the nearest of its category's more general ones.

        Nodes have `label`, `category`, `is_name`, and phrases `kappa` and `relevance`. The closest pairs from
        different categories are joined too. An edge's `weight` is the cosine.
        """
        import networkx as nx

        graph, vectors = nx.Graph(), {}
        for topic in self.topics:
            graph.add_node(topic.name, label=topic.name, category=topic.name, is_name=True)
            general = {topic.name: topic.vector}
            for phrase in self.phrases(
                topic.name, top=min(self.top, MAPPED_PHRASES // len(self.topics) or 1)
            ):
                if phrase.text in graph or phrase.text in self.names:
                    continue
                cosine, parent = max((float(phrase.vector @ other), text) for text, other in general.items())
                details = {"kappa": phrase.kappa, "relevance": phrase.relevance}
                graph.add_node(phrase.text, label=phrase.text, category=topic.name, is_name=False, **details)
                graph.add_edge(parent, phrase.text, weight=cosine)
                general[phrase.text] = vectors[phrase.text] = phrase.vector
        if texts := list(vectors):
            owners, stacked = (
                np.array([graph.nodes[t]["category"] for t in texts]),
                np.stack([*vectors.values()]),
            )
            cosines = np.triu(stacked @ stacked.T) * (owners[:, None] != owners)
            for pair in best((cosines - BRIDGE_COSINE).ravel(), len(self.topics)):
                graph.add_edge(
                    *(texts[at] for at in divmod(pair, len(texts))), weight=float(cosines.flat[pair])
                )
        return graph

    def _topic(self, name: str) -> Topic:
        if name not in self.names:
            raise InputError(f"There is no category {name!r}. There are: {', '.join(self.names)}.")
        return self.topics[self.names.index(name)]

    def __repr__(self) -> str:
        return f"<Categories: {', '.join(self.names)}>"
