"""A story grows into a topic: its terms close triangles with its seeds."""

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import best, owners, ranges, tally
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.methods.topics.nodes import CONCEPT, TERM, Node, Nodes, capped_rarity
from explorer.methods.topics.profiles import Profiles
from explorer.methods.topics.result import Link, Topic
from explorer.methods.topics.stories import Story, seed_rows
from explorer.text.languages import language

MOST_SEEDS = 12  # of a story, that make its topic
MOST_ANCHORS = 8
READ_DOCUMENTS, READ_TOKENS = 400, 120_000  # per topic, to find its terms
RAREST = 0.002  # added to each term's share of the corpus, or one repeated post would supply the terms
LEAST_LIFT = 1.01  # so that a selection of one story, in which no term stands out, still has terms


class Growth:
    """Grows the stories of one selection. `counted` leaves out the copies that `selected` holds."""

    def __init__(self, nodes: Nodes, profiles: Profiles, selected: np.ndarray, counted: np.ndarray) -> None:
        self.nodes, self.profiles, self.selected, self.counted = nodes, profiles, selected, counted
        self._rows = np.flatnonzero(selected)
        self._type = TERM if nodes.kind == "names" else CONCEPT
        self._known = nodes.index.cached(f"growth by {nodes.kind}", self._know)
        self._labels = self._known["labels"]["label"]

    def _know(self) -> Values:
        index, nodes = self.nodes.index, self.nodes
        labels = _outside_names(index) if self._type == TERM else nodes.labels
        spread = index.term_spread if self._type == TERM else tally(nodes.terms, len(labels))
        is_fit = spread < index.size
        if self._type == TERM:
            is_leftover = labels.is_in(index.names.leftovers.implode()) | labels.str.contains(r"^\p{Lu}.*-")
            is_fit &= ~is_leftover.to_numpy()
        prominent = np.bincount(nodes.pairs["prominent"], minlength=len(nodes.labels))
        is_capital = index.forms.str.contains(r"^\p{Lu}").to_numpy() & (
            not language(index.language).capitalises_nouns
        )
        return {
            "spread": spread,
            "is_fit": is_fit,
            "anchors": capped_rarity(prominent, index.size),
            "is_capital": is_capital,
            "labels": labels.to_frame("label"),
        }

    def topic(self, number: int, story: Story, *, terms: int) -> Topic:
        seeds, anchors = self._core(story)
        rows, starts = seed_rows(self.nodes, story.seeds[seeds], self.selected)
        ends = np.searchsorted(anchors, self.nodes.pairs["ends"][story.seeds[seeds]])
        members, places = np.unique(rows, return_inverse=True)
        holds = np.zeros((len(anchors), len(members)), bool)
        for end in ends.T:
            holds[end[owners(starts)], places] = True
        cosines = self.profiles.cosines(members, story.centre)
        belongs = cosines >= min(story.floor, np.median(cosines))
        members, holds, cosines = members[belongs], holds[:, belongs], cosines[belongs]
        counted = self._once(members)
        # A node weighs by the share of the topic that has it, and by how rare it is in the corpus.
        strengths = holds[:, counted].mean(axis=1) * self._known["anchors"][anchors]
        named = [self.nodes.node(anchor) for anchor in anchors]
        links = [
            Link(named[a], named[b], float(score), "seed")
            for (a, b), score in zip(ends, story.seed_scores[seeds], strict=True)
            if (holds[a] & holds[b]).any()
        ]
        entities = {
            named[at]: float(strengths[at]) for at in best(strengths + 1e-9 * holds.any(axis=1), len(named))
        }
        rows = members[np.argsort(-cosines * np.sqrt(holds.sum(axis=0)), kind="stable")]
        rows = np.concatenate([rows, self._like(story, members, list(entities))])
        grown, edges = self._terms(rows[self._once(rows)], anchors, named, ends, terms)
        return Topic(number, entities, grown, links + edges, story.score, rows)

    def _once(self, rows: np.ndarray) -> np.ndarray:
        """Which of these documents weigh: no copies, unless all are."""
        return self.counted[rows] | ~self.counted[rows].any()

    def _like(self, story: Story, members: np.ndarray, nodes: list[Node]) -> np.ndarray:
        """Documents without a seed that read like the story and mention one of its nodes, the likest first."""
        centre = story.centre
        if self._type == CONCEPT:  # One pair of words is a narrow part of its subject.
            own = members[self._once(members)]
            [centre], _ = self.profiles.centres(own, np.array([0, len(own)]))
        cosines = self.profiles.cosines(self._rows, centre)
        cosines[np.searchsorted(self._rows, members)] = 0
        rows = self._rows[best(cosines * (cosines >= story.reach), len(cosines))]
        return rows[np.any([self.nodes.holding(node, rows) for node in nodes], axis=0)]

    def _core(self, story: Story) -> tuple[list[int], np.ndarray]:
        """The places of the story's leader and best seeds that hang together, and their nodes."""
        seeds: list[int] = []
        anchors: set[int] = set()
        ranked = [0, *(best(story.seed_scores[1:], 4 * MOST_SEEDS) + 1).tolist()]
        waiting = dict(
            zip(ranked, map(set, self.nodes.pairs["ends"][story.seeds[ranked]].tolist()), strict=True)
        )
        while len(seeds) < MOST_SEEDS:
            fitting = (
                at
                for at, ends in waiting.items()
                if (ends & anchors or not seeds) and len(ends | anchors) <= MOST_ANCHORS
            )
            if (place := next(fitting, None)) is None:
                break
            seeds.append(place)
            anchors |= waiting.pop(place)
        return seeds, np.array(sorted(anchors))

    def _terms(
        self, rows: np.ndarray, anchors: np.ndarray, named: list[Node], ends: np.ndarray, count: int
    ) -> tuple[dict[Node, float], list[Link]]:
        """Triangular growth: a term is as strong as the weaker of its edges to the two ends of a seed."""
        rows = self.nodes.index.sample(rows, documents=READ_DOCUMENTS, tokens=READ_TOKENS)
        near, found = self._near(rows, anchors)
        # Less a standard error, so that chance does not put a rare term first.
        weights = (near - np.sqrt(near)) / len(rows) * self._distinction(rows, found)
        triangles = np.minimum(weights[ends[:, 0]], weights[ends[:, 1]])
        scores = triangles.max(axis=0)
        said = {word for node in named for word in node.label.casefold().split()}
        grown: dict[Node, float] = {}
        links = []
        for place in best(scores, len(scores)).tolist():
            if len(grown) == count:
                break
            term = Node(int(found[place]), self._labels[int(found[place])], self._type)
            if not said.issuperset(words := term.label.casefold().split()):
                said.update(words)
                grown[term] = float(scores[place])
                seed = ends[triangles[:, place].argmax()]
                links += [Link(named[end], term, float(weights[end, place]), "term") for end in seed]
        return grown, links

    def _distinction(self, rows: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """The squared log of how much more often these documents hold each term than all do."""
        nodes = self.nodes
        held = nodes.terms[ranges(nodes.term_starts[rows], nodes.term_starts[rows + 1])]
        share = (np.bincount(held, minlength=len(self._labels))[terms] - 1) / len(rows)
        lift = share / (self._known["spread"][terms] / nodes.index.size + RAREST)
        return np.log(np.maximum(lift, LEAST_LIFT)) ** 2 * self._known["is_fit"][terms]

    def _near(self, rows: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Anchors by terms: in how many of these documents they meet; and which terms those are."""
        index, nodes = self.nodes.index, self.nodes
        if nodes.kind == "names":
            names = index.names
            text = index.tokens, index.form_terms, self._known["is_capital"], index.sentence_starts
            terms, bits = _beside(
                rows,
                anchors,
                nodes.starts,
                nodes.ids,
                nodes.sentences,
                names.starts,
                names.lengths,
                *text,
                len(index.terms),
            )
        else:
            held = sum(
                (nodes.holding(nodes.node(end), rows) > 0) << place for place, end in enumerate(anchors)
            )
            firsts, ends = nodes.term_starts[rows], nodes.term_starts[rows + 1]
            terms, bits = nodes.terms[ranges(firsts, ends)], np.repeat(held, ends - firsts)
        found, places = np.unique(terms, return_inverse=True)
        return np.array(
            [np.bincount(places, bits >> place & 1, len(found)) for place in range(len(anchors))]
        ), found


def _outside_names(index: Index) -> pl.Series:
    """Each term's spelling, in lower case if that is in fair use: steel, where the corpus has more of Steele."""
    forms = index.counted_spellings.with_columns(term=index.form_terms)
    is_fair = pl.col("form").str.contains(r"^\p{Ll}") & (
        20 * pl.col("inside") > pl.col("inside").sum().over("term")
    )
    lower = forms.filter(pl.col("term") >= 0, is_fair).sort("inside", "form").unique("term", keep="last")
    lower = lower.filter(index.terms.gather(lower["term"]).str.contains(r"^\p{Lu}"))
    return index.terms.clone().scatter(lower["term"], lower["form"])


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
    is_capital: np.ndarray,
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
                    here |= (entities[after] == anchors[place]) << place
                after += 1
            token = sentence_starts[sentence]
            while here and token < sentence_starts[sentence + 1]:
                if mention < after and starts[mention] == token:
                    token += lengths[mention]
                    mention += 1
                    continue
                term = form_terms[tokens[token]]
                token += 1
                is_title = is_capital[tokens[token - 1]] and token < len(tokens) and is_capital[tokens[token]]
                if term >= 0 and not is_title:
                    if places[term] <= first:
                        terms[count], bits[count] = term, 0
                        count = places[term] = count + 1
                    bits[places[term] - 1] |= here
            mention = after
    return terms[:count], bits[:count]
