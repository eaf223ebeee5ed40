"""The documents and sentences behind a part of a result."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from explorer.corpus.index import Index
from explorer.corpus.patterns import Matcher
from explorer.text.shard import full_texts
from explorer.text.tokens import tokenize

SHOWN_SENTENCES = 3


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a click opens: documents in the order to show them, and what to mark in them."""

    label: str
    rows: np.ndarray
    words: tuple[str, ...] = ()
    entities: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Passage:
    """A piece of a document, and the character ranges to mark in it."""

    text: str
    marks: list[tuple[int, int]]


def passages(index: Index, row: int, evidence: Evidence, *, whole: bool = False) -> list[Passage]:
    """The sentences of a document's text that show the most of the evidence, in order; or all of the text.

    Where nothing is marked, the text's opening stands in.
    """
    document = _marked(index, int(row), evidence)
    if whole:
        return [document.passage(document.title_end + 2, len(document.data))]
    body = range(document.title_sentences, len(document.found))
    marked = sorted((s for s in body if document.found[s]), key=lambda s: -len(document.found[s]))
    opening = [s for s in body if not document.furniture[s]][:1]
    return [document.sentence(sentence) for sentence in sorted(marked[:SHOWN_SENTENCES]) or opening]


def marked_title(index: Index, row: int, evidence: Evidence) -> Passage:
    document = _marked(index, int(row), evidence)
    return document.passage(0, document.title_end)


_matcher = lru_cache(maxsize=1)(Matcher)


class _Marked:
    """One document, cut again to learn the offsets of its stored tokens."""

    def __init__(self, index: Index, row: int, evidence: Evidence) -> None:
        document = index.table[row]
        text = full_texts(document)
        self.data, self.cut = text.item().encode(), tokenize(text)
        self.title_end, self.title_sentences = (
            len(document["title"].item().encode()),
            index.title_sentences[row],
        )
        first, last = index.document_sentences[row : row + 2]
        self.furniture, start = index.furniture[first:last], index.sentence_starts[first]
        tokens = index.tokens[start : index.sentence_starts[last]]
        self.found: list[set[str | int]] = [set() for _ in self.furniture]
        self.spans: list[tuple[int, int]] = []
        spans = list(_matcher(index, tuple(evidence.words)).spans(tokens, self.cut.sentence_starts))
        in_story = {word for word, at, _ in spans if not self.furniture[self._sentence_of(at)]}
        for word, at, end in spans:  # A search also finds some words that stand only in furniture.
            if word not in in_story or not self.furniture[self._sentence_of(at)]:
                self._mark(evidence.words[word], at, end)
        if not spans and len(evidence.words) == 1 and len(terms := index.term_ids(evidence.words[0])) == 1:
            # A result's term has all forms of its stem, where a search for "funding" leaves out "funds".
            for at in np.flatnonzero((index.form_terms[tokens] == terms[0]) & (terms[0] >= 0)).tolist():
                self._mark(evidence.words[0], at, at + 1)
        if len(evidence.entities):
            names = index.names
            for mention in range(*names.document_mentions[row : row + 2]):
                if (entity := int(names.entities[mention])) in evidence.entities:
                    at = int(names.starts[mention] - start)
                    self._mark(entity, at, at + int(names.lengths[mention]))

    def _sentence_of(self, token: int) -> int:
        return int(np.searchsorted(self.cut.sentence_starts, token, "right")) - 1

    def _mark(self, what: str | int, first: int, end: int) -> None:
        self.found[self._sentence_of(first)].add(what)
        self.spans.append((int(self.cut.starts[first]), int(self.cut.ends[end - 1])))

    def sentence(self, number: int) -> Passage:
        first, end = self.cut.sentence_starts[number : number + 2]
        return self.passage(self.cut.starts[first], self.cut.ends[end - 1])

    def passage(self, start: int, end: int) -> Passage:
        marks: list[tuple[int, int]] = []
        byte, character = start, 0
        for left, right in sorted(self.spans):
            if left >= start and byte < right <= end:
                opening = character + len(self.data[byte : max(left, byte)].decode())
                byte, character = right, character + len(self.data[byte:right].decode())
                if marks and opening == marks[-1][1]:
                    opening = marks.pop()[0]
                marks.append((opening, character))
        return Passage(self.data[start:end].decode(), marks)


_marked = lru_cache(maxsize=1)(_Marked)  # a title and its passages are asked for in turn
