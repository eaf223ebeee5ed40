"""A story grows into a topic: its terms close triangles with its seeds."""

import numpy as np
from numba import njit

from explorer.arrays import best, ranges
from explorer.methods.topics.nodes import CONCEPT, TERM, Node, Nodes
from explorer.methods.topics.result import Link, Topic
from explorer.methods.topics.stories import Story, seed_rows

MOST_SEEDS = 12  # of a story, that make its topic
MOST_ANCHORS = 8
READ_DOCUMENTS = 150  # per topic, to find its terms


class Growth:
    """Grows the stories of one selection."""

    def __init__(self, nodes: Nodes, selected: np.ndarray, counted: np.ndarray) -> None:
        self.nodes, self.selected, self.counted = nodes, selected, counted
        index = nodes.index
        if nodes.kind == "names":
            self._labels, self._type = index.terms, TERM
            self._starts, self._terms = index.term_parts["indptr"].astype(np.int64), index.term_parts["indices"]
        else:
            self._labels, self._type = nodes.labels, CONCEPT
            self._starts, self._terms = nodes.starts, nodes.ids
        self._spread = spread(np.flatnonzero(counted), self._starts, self._terms, len(self._labels))

    def topic(self, number: int, story: Story, *, terms: int) -> Topic:
        nodes = self.nodes
        ends: list[list[int]] = []
        seeds: list[int] = []
        strengths: dict[int, float] = {}
        for place in [0, *(best(story.seed_scores[1:], 4 * MOST_SEEDS) + 1).tolist()]:
            pair = nodes.pairs["ends"][story.seeds[place]].tolist()
            if len(seeds) < MOST_SEEDS and len(strengths.keys() | pair) <= MOST_ANCHORS:
                seeds.append(place)
                ends.append(pair)
                for end in pair:
                    strengths[end] = strengths.get(end, 0.0) + story.seed_scores[place]
        anchors = sorted(strengths, key=lambda end: (-strengths[end], end))
        rows, _ = seed_rows(nodes, story.seeds[seeds], self.selected)
        rows, votes = np.unique(rows, return_counts=True)
        read = rows[self.counted[rows]]
        size = len(read)
        read = read[np.argsort(nodes.index.draws[read], kind="stable")[:READ_DOCUMENTS]]
        near, found = self._near(read, np.array(anchors))
        # An edge's coverage, with the topic's documents standing for its node.
        near = near * (size / len(read))
        coverage = near / np.sqrt(size * np.maximum(self._spread[found], near.max(axis=0)))
        coverage[near < min(2, size) * size / len(read)] = 0
        places = np.array([[anchors.index(end) for end in pair] for pair in ends])
        triangles = np.minimum(coverage[places[:, 0]], coverage[places[:, 1]])
        scores = triangles.max(axis=0)
        named = {end: nodes.node(end) for end in anchors}
        own = {word.casefold() for node in named.values() for word in [node.label, *node.label.split()]}
        links = [Link(named[a], named[b], story.seed_scores[seed], "seed") for (a, b), seed in zip(ends, seeds, strict=True)]
        grown: dict[Node, float] = {}
        for place in best(scores, terms + len(own)).tolist():
            term = Node(int(found[place]), self._labels[int(found[place])], self._type)
            if len(grown) < terms and term.label.casefold() not in own:
                grown[term] = float(scores[place])
                for end in places[triangles[:, place].argmax()].tolist():
                    links.append(Link(named[anchors[end]], term, float(coverage[end, place]), "term"))
        return Topic(
            number,
            {named[end]: float(strengths[end]) for end in anchors},
            grown,
            links,
            story.score,
            rows[np.argsort(-votes, kind="stable")],
        )

    def _near(self, rows: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Anchors by terms: in how many of these documents they meet; and which terms those are."""
        index, nodes = self.nodes.index, self.nodes
        if nodes.kind == "names":
            names = index.names
            text = index.tokens, index.form_terms, index.sentence_starts
            terms, bits = _beside(rows, anchors, nodes.starts, nodes.ids, nodes.sentences, names.starts, names.lengths, *text, len(index.terms))
        else:
            held = sum((nodes.holding(nodes.node(end), rows) > 0) << place for place, end in enumerate(anchors))
            entries = ranges(nodes.starts[rows], nodes.starts[rows + 1])[::2]
            terms, bits = nodes.ids[entries], np.repeat(held, (nodes.starts[rows + 1] - nodes.starts[rows]) // 2)
        found, places = np.unique(terms, return_inverse=True)
        return np.array([np.bincount(places, bits >> place & 1, len(found)) for place in range(len(anchors))]), found


@njit(cache=True, nogil=True)
def spread(rows: np.ndarray, starts: np.ndarray, ids: np.ndarray, size: int) -> np.ndarray:
    """In how many of these documents each id stands. Repeats of one must be adjacent."""
    counts = np.zeros(size, np.int32)
    for row in rows:
        last = -1
        for at in range(starts[row], starts[row + 1]):
            counts[ids[at]] += ids[at] != last
            last = ids[at]
    return counts


@njit(cache=True, nogil=True)
def _beside(
    rows: np.ndarray,
    anchors: np.ndarray,
    document_mentions: np.ndarray,
    entities: np.ndarray,
    sentences: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    tokens: np.ndarray,
    form_terms: np.ndarray,
    sentence_starts: np.ndarray,
    term_count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """For each document, the terms that share a sentence with an anchor, and with which anchors, as bits."""
    most = 0
    for row in rows:
        if document_mentions[row] < document_mentions[row + 1]:
            most += sentence_starts[sentences[document_mentions[row + 1] - 1] + 1]
            most -= sentence_starts[sentences[document_mentions[row]]]
    terms, bits = np.empty(most, np.int32), np.empty(most, np.int64)
    places, count = np.zeros(term_count, np.int32), 0
    for row in rows:
        first, mention, end = count, document_mentions[row], document_mentions[row + 1]
        while mention < end:
            sentence, after, here = sentences[mention], mention, 0
            while after < end and sentences[after] == sentence:
                for place in range(len(anchors)):
                    here |= np.int64(entities[after] == anchors[place]) << place
                after += 1
            token = sentence_starts[sentence]
            while here and token < sentence_starts[sentence + 1]:
                if mention < after and starts[mention] == token:
                    token += lengths[mention]
                    mention += 1
                    continue
                term = form_terms[tokens[token]]
                token += 1
                if term >= 0:
                    if places[term] <= first:
                        terms[count], bits[count] = term, 0
                        count = places[term] = count + 1
                    bits[places[term] - 1] |= here
            mention = after
    return terms[:count], bits[:count]
