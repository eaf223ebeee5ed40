"""What topics are built around: names or, in documents that have few, key nouns and phrases."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import joined, offsets, owners, tally
from explorer.corpus.derived import Values
from explorer.corpus.evidence import Evidence
from explorer.corpus.index import Index
from explorer.corpus.weighting import rarity
from explorer.methods.topics.network import WINDOW, meet
from explorer.methods.topics.profiles import strongest
from explorer.text.words import REPOST

TERM, CONCEPT = "term", "concept"
NODE_CHOICES = ("auto", "names", "words")
NAMED_SHARE = 0.4  # of documents that need a recurring pair of names for names to carry the topics
RARE = 50  # one document in so many
MOST_PROMINENT = 10  # nodes per document
SHORT_DOCUMENT = 120  # tokens, within which one mention is prominent


class Node(NamedTuple):
    """A node of a topic's graph."""

    number: int  # among the entities or, for a term or concept, in its vocabulary
    label: str
    type: str  # person, organisation, place, other, concept or term


@dataclass(frozen=True, eq=False)
class Nodes:
    """The mentions of the nodes that can seed a topic, document by document."""

    index: Index
    kind: str
    labels: pl.Series
    starts: np.ndarray  # first mention of each document
    ids: np.ndarray
    sentences: np.ndarray
    term_starts: (
        np.ndarray
    )  # each document's distinct terms; among words, these are the nodes' own vocabulary
    terms: np.ndarray

    def node(self, number: int) -> Node:
        number = int(number)
        return Node(
            number, self.labels[number], self.index.names.types[number] if self.kind == "names" else CONCEPT
        )

    @cached_property
    def pairs(self) -> Values:
        """The pairs of prominent nodes that meet in two documents or more.

        `ends` are each pair's nodes. `rows`, cut by `starts`, are the documents in which both are prominent, and
        `meets` whether they come within the window there. `prominent` and `prominent_rows` list nodes and documents.
        `paired` is the number of documents that hold any pair.
        """
        return self.index.cached(f"prominent pairs of {self.kind}", self._find_pairs)

    def _find_pairs(self) -> Values:
        index = self.index
        is_short = np.diff(index.document_starts) <= SHORT_DOCUMENT
        known = self.starts, self.ids, self.sentences, index.bodies, is_short, len(self.labels)
        parts = index.in_blocks(lambda first, last: _prominent(first, last, *known), "Pairing names")
        nodes, node_rows, keys, rows, meets = joined(parts)
        met = np.sort(keys[meets])
        recurring = pl.Series(met[1:][met[1:] == met[:-1]]).unique(maintain_order=True)
        table = (
            pl.DataFrame({"key": keys, "row": rows, "meets": meets})
            .filter(pl.col("key").is_in(recurring.implode()))
            .sort("key", maintain_order=True)
        )
        runs = table["key"].rle().struct.unnest()
        keys = runs["value"].to_numpy()
        return {
            "ends": np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1),
            "starts": offsets(runs["len"].to_numpy()),
            "rows": table["row"].to_numpy(),
            "meets": table["meets"].to_numpy(),
            "paired": np.array([table["row"].n_unique()]),
            "prominent": nodes,
            "prominent_rows": node_rows,
        }

    def holding(self, node: Node, rows: np.ndarray) -> np.ndarray:
        """How often each of these documents mentions a node."""
        starts, ids = (
            (self.term_starts, self.terms) if node.type in (TERM, CONCEPT) else (self.starts, self.ids)
        )
        return _occurrences(rows, starts, ids, node.number)

    def meeting(self, rows: np.ndarray, nodes: list[Node], *, within: str = "") -> Evidence:
        """Those of `rows` that hold all these nodes, each name or term meeting every name as in the network."""
        counts = np.zeros(len(rows), np.int64)
        for node in nodes:
            found = self.holding(node, rows)
            rows, counts = rows[found > 0], (counts + found)[found > 0]
        names, index = [node for node in nodes if node.type not in (TERM, CONCEPT)], self.index
        for at, name in enumerate(names):
            for other in [*names[at + 1 :], *(node for node in nodes if node.type == TERM)]:
                mentions = self.starts, self.ids, self.sentences, index.names.starts, index.names.lengths
                text = index.tokens, index.form_terms, index.sentence_starts
                met = meet(rows, name.number, other.number, other.type == TERM, *mentions, *text)
                rows, counts = rows[met], counts[met]
        label = " + ".join(node.label for node in nodes) + (f" in {within}" if within else "")
        return self.evidence(label, rows[np.argsort(-counts, kind="stable")], nodes)

    def evidence(self, label: str, rows: np.ndarray, nodes: list[Node]) -> Evidence:
        words = tuple(node.label for node in nodes if node.type in (TERM, CONCEPT))
        return Evidence(
            label, rows, words, tuple(node.number for node in nodes if node.type not in (TERM, CONCEPT))
        )


def nodes_of(index: Index, kind: str) -> Nodes:
    """The nodes of a kind. "auto" is decided by the whole corpus, so that all its selections agree."""
    if kind != "words":
        found, parts = index.names, index.term_parts
        mentions = found.document_mentions, found.entities, found.sentences
        names = Nodes(index, "names", found.labels, *mentions, parts["indptr"], parts["indices"])
        if kind == "names" or names.pairs["paired"][0] >= NAMED_SHARE * index.size:
            return names
    from explorer.corpus.phrases import phrases

    values = index.cached("concepts", lambda: _concepts(index))
    return Nodes(
        index,
        "words",
        phrases(index).labels,
        values["starts"],
        values["ids"],
        values["sentences"],
        values["term_starts"],
        values["terms"],
    )


def _concepts(index: Index) -> Values:
    """Each document's rarest and most repeated nouns and noun phrases. They have no place in it, so all meet."""
    from explorer.corpus.phrases import phrases
    from explorer.corpus.wordclasses import WordClass, word_classes
    from explorer.text.times import time_pattern

    units, term_count = phrases(index), len(index.terms)
    is_word = index.form_terms >= 0
    # Headlines make any word look like a name, so a word's uses in lower case say more.
    uses = index.form_counts["total"] * np.where(index.forms.str.contains(r"^\p{Ll}"), 5, 1)
    as_noun = np.bincount(
        index.form_terms[is_word], (uses * (word_classes(index) <= WordClass.PROPER))[is_word], term_count
    )
    is_noun = 2 * as_noun > np.bincount(index.form_terms[is_word], uses[is_word], term_count)
    is_noun &= ~(index.terms.str.contains(time_pattern(index.language)) | (index.terms == REPOST)).to_numpy()
    is_noun = np.concatenate([is_noun, is_noun[units.terms[units.term_starts[term_count + 1 :] - 1]]])
    counts = units.counts
    spread = tally(counts.indices, len(is_noun))
    is_subject = is_noun & (spread >= min(2 + index.size // 500, 20))  # and not a detail
    weights = is_subject * (0.01 + capped_rarity(spread, index.size) ** 2)
    weights[term_count:] *= 1.5  # a phrase says more than a word as rare
    ids, scores = strongest(counts.indptr, counts.indices, counts.data, weights, MOST_PROMINENT)
    starts = 2 * offsets((scores > 0).sum(axis=1))
    sentences = index.document_sentences[owners(starts)].astype(np.int32)
    is_kept = is_noun[counts.indices]
    return {
        "starts": starts,
        "ids": ids[scores > 0].repeat(2),  # twice, to be prominent
        "sentences": sentences,
        "term_starts": offsets(is_kept)[counts.indptr],
        "terms": counts.indices[is_kept],
    }


def capped_rarity(spread: np.ndarray, size: int) -> np.ndarray:
    """From 0 for what all documents hold to 1 for what few do. Rarer counts no more, or typing errors would lead."""
    return np.minimum(rarity(spread, size) / np.log(RARE), 1)


@njit(cache=True, nogil=True)
def _occurrences(rows: np.ndarray, starts: np.ndarray, ids: np.ndarray, wanted: int) -> np.ndarray:
    counts = np.zeros(len(rows), np.int64)
    for at in range(len(rows)):
        for mention in range(starts[rows[at]], starts[rows[at] + 1]):
            counts[at] += ids[mention] == wanted
    return counts


@njit(cache=True, nogil=True)
def _prominent(
    first: int,
    last: int,
    starts: np.ndarray,
    ids: np.ndarray,
    sentences: np.ndarray,
    bodies: np.ndarray,
    is_short: np.ndarray,
    size: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The nodes that each document mentions twice or in its title, and their pairs."""
    most = (last - first) * MOST_PROMINENT
    nodes, node_rows = np.empty(most, np.int32), np.empty(most, np.int32)
    most = most * MOST_PROMINENT // 2
    keys, rows, meets = np.empty(most, np.int64), np.empty(most, np.int32), np.empty(most, np.bool_)
    weights, places = np.zeros(size, np.int64), np.zeros(size, np.int64)
    latest, met = np.zeros(MOST_PROMINENT, np.int64), np.zeros(MOST_PROMINENT, np.int64)
    node_count = pair_count = 0
    for row in range(first, last):
        for at in range(starts[row], starts[row + 1]):
            weights[ids[at]] += 2 if is_short[row] or sentences[at] < bodies[row] else 1
        chosen = 0
        while chosen < MOST_PROMINENT:
            node, heaviest = -1, 1
            for at in range(starts[row], starts[row + 1]):
                if weights[ids[at]] > heaviest and not places[ids[at]]:
                    node, heaviest = ids[at], weights[ids[at]]
            if node < 0:
                break
            nodes[node_count + chosen], node_rows[node_count + chosen] = node, row
            latest[chosen], met[chosen] = -WINDOW - 1, 0
            chosen = places[node] = chosen + 1
        for at in range(starts[row], starts[row + 1]):
            place, weights[ids[at]] = places[ids[at]] - 1, 0
            if place >= 0:
                latest[place] = sentences[at]
                for other in range(chosen):
                    if sentences[at] - latest[other] <= WINDOW:
                        met[max(place, other)] |= 1 << min(place, other)
        for place in range(chosen):
            node = nodes[node_count + place]
            places[node] = 0
            for other in range(place):
                partner = nodes[node_count + other]
                keys[pair_count] = np.int64(min(node, partner)) << 32 | max(node, partner)
                rows[pair_count], meets[pair_count] = row, met[place] >> other & 1
                pair_count += 1
        node_count += chosen
    return (
        nodes[:node_count],
        node_rows[:node_count],
        keys[:pair_count],
        rows[:pair_count],
        meets[:pair_count],
    )
