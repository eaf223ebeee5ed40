"""The text as a stream of units: single terms, and phrases such as "prime minister" and "Bank of England".

The word list applies: a hidden phrase leaves the stream, and `same` joins a phrase to its synonym.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import in_parts, offsets
from explorer.corpus.collocations import BREAK, collocations
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.lexicon import read_words
from explorer.progress import report
from explorer.text.languages import language
from explorer.text.words import Kind

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MINED_TOKENS = 20_000_000  # a larger corpus is mined on evenly spaced documents, then read whole
LEAST_OWN_SHARE = 0.1  # of a phrase's occurrences that must lie outside longer phrases
HIDDEN = -1
PASSING = -2  # the beginning of a phrase, and no unit itself

Run = tuple[int, ...]  # a term's id for each content word, and higher numbers for stop words and numbers


@dataclass(frozen=True, eq=False)
class Phrases:
    """Units are the index's terms, under the same ids, and then the phrases."""

    index: Index
    labels: pl.Series  # each unit's usual spelling
    stream: np.ndarray  # units in text order, by longest match, without stop words and furniture
    document_starts: np.ndarray
    runs: pl.DataFrame  # `symbols` and `unit` of everything that is not simply a term

    @cached_property
    def counts(self) -> "csr_array":
        """Documents by units. A word inside a phrase counts for the phrase only."""
        from scipy.sparse import csr_array

        shape = (self.index.size, len(self.labels))

        def build() -> Values:
            starts = self.document_starts.astype(np.int32 if len(self.stream) < 2**31 else np.int64)
            counts = csr_array((np.ones(len(self.stream), np.int32), self.stream.copy(), starts), shape)
            counts.sum_duplicates()
            return {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr}

        parts = self.index.cached("phrase counts 2", build)
        counts = csr_array((parts["data"], parts["indices"], parts["indptr"]), shape)
        counts.has_canonical_format = True
        return counts

    def find(self, text: str) -> int | None:
        """The unit that this word or phrase is counted as, in any of its forms."""
        [run] = _Symbols(self.index).read([text])
        unit = self._units.get(run, run[0] if len(run) == 1 and run[0] < len(self.index.terms) else HIDDEN)
        return unit if unit >= 0 else None

    def terms_of(self, unit: int) -> Run:
        """The terms of a unit's content words, in order."""
        size = len(self.index.terms)
        return (unit,) if unit < size else tuple(term for term in self._runs[unit] if term < size)

    @cached_property
    def _units(self) -> dict[Run, int]:
        return {tuple(symbols): unit for symbols, unit in self.runs.iter_rows()}

    @cached_property
    def _runs(self) -> dict[int, Run]:
        return {unit: run for run, unit in reversed(self._units.items())}


@lru_cache(maxsize=2)
def phrases(index: Index) -> Phrases:
    """The corpus's phrases, mined on first use and kept beside it."""
    kept = index.cached("phrases 2", lambda: _build(index))
    return Phrases(index, kept["units"]["label"], kept["stream"], kept["document_starts"], kept["runs"])


class _Symbols:
    """Numbers for the words that a phrase may hold."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.is_filler = pl.col("kind").is_in([Kind.STOP, Kind.NUMBER])
        build = lambda: {"keys": index.spellings.filter(self.is_filler).select(pl.col("key").unique().sort())}  # noqa: E731
        self.fillers = index.cached("phrase fillers", build, by_words=False)["keys"]["key"]

    def read(self, texts: list[str]) -> list[Run]:
        """Typed words and phrases as runs; empty where the corpus lacks one of the words."""
        runs = [
            tuple(self._symbol(word) for word in words if word["kind"] != Kind.PUNCTUATION)
            for words in read_words(texts, language(self.index.language))
        ]
        return [() if BREAK in run else run for run in runs]

    def _symbol(self, word: dict) -> int:
        if word["kind"] == Kind.WORD:
            return self.index.term_of(word["stem"])
        at = self.fillers.search_sorted(word["key"])
        return (
            len(self.index.terms) + at
            if at < len(self.fillers) and self.fillers[at] == word["key"]
            else BREAK
        )

    def of_forms(self) -> np.ndarray:
        """Each form's symbol. Hashtags are lists more often than phrases, so they stay single."""
        index, spellings = self.index, self.index.spellings
        fillers = len(index.terms) + self.fillers.search_sorted(spellings["key"]).to_numpy().astype(np.int32)
        symbols = np.where(spellings.select(self.is_filler).to_series().to_numpy(), fillers, index.form_terms)
        return np.where(spellings["form"].str.starts_with("#").to_numpy(), BREAK, symbols).astype(np.int32)


def _build(index: Index) -> Values:
    report("Finding phrases")
    symbols, term_count = _Symbols(index), len(index.terms)
    form_symbols = symbols.of_forms()
    hidden = {run for run in symbols.read([rule.word for rule in index.words.of("hide")]) if run}
    form_symbols[np.isin(form_symbols, [run[0] for run in hidden if len(run) == 1])] = BREAK
    distinct = np.flatnonzero(index.original == np.arange(index.size))
    sample = distinct[:: 1 + len(index.tokens) // MINED_TOKENS]
    mined = collocations(index, sample, form_symbols)
    runs = [tuple(run) for run in mined["symbols"].to_list()]

    trial = {run: term_count + number for number, run in enumerate(runs)}
    used = np.bincount(_segment(index, sample, form_symbols, trial)[0], minlength=term_count + len(runs))
    stands_alone = used[term_count:] >= np.maximum(3, LEAST_OWN_SHARE * mined["count"].to_numpy())
    units: dict[Run, int] = {}
    labels: list[str] = []
    for run, label, kept in zip(runs, mined["label"], stands_alone, strict=True):
        if kept and not (hidden and _holds(run, hidden)):
            units[run] = term_count + len(labels)
            labels.append(label)
    _join_synonyms(symbols, units, labels)
    units |= dict.fromkeys(hidden, HIDDEN)

    stream, lengths = _segment(index, np.arange(index.size), form_symbols, units)
    return {
        "units": pl.concat([index.terms, pl.Series(labels, dtype=pl.String)]).to_frame("label"),
        "stream": stream,
        "document_starts": offsets(lengths),
        "runs": pl.DataFrame(
            {"symbols": [list(run) for run in units], "unit": list(units.values())},
            {"symbols": pl.List(pl.Int32), "unit": pl.Int32},
        ),
    }


def _holds(run: Run, parts: set[Run]) -> bool:
    return any(run[start:end] in parts for end in range(len(run) + 1) for start in range(end))


def _join_synonyms(symbols: _Symbols, units: dict[Run, int], labels: list[str]) -> None:
    """Apply the `same` rules that involve a phrase. The lexicon has joined single words already."""
    term_count, rules = len(symbols.index.terms), symbols.index.words.of("same")
    sources, targets = symbols.read([r.word for r in rules]), symbols.read([r.target for r in rules])
    for rule, source, target in zip(rules, sources, targets, strict=True):
        if not source or source == target:
            continue
        unit = units.get(target, target[0] if len(target) == 1 and target[0] < term_count else None)
        if unit is None:
            if rule.target not in labels:
                labels.append(rule.target)
            unit = term_count + labels.index(rule.target)
        old = units.get(source, source[0] if len(source) == 1 else None)
        units.update({run: unit for run, known in units.items() if known == old})
        units.update({run: unit for run in (target, source) if run})


def _segment(
    index: Index, rows: np.ndarray, form_symbols: np.ndarray, units: dict[Run, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The units of these documents, and how many each has."""
    # A trie whose first nodes are the symbols themselves.
    roots = max([len(index.terms), int(form_symbols.max(initial=0)) + 1, *(run[0] + 1 for run in units)])
    children: dict[tuple[int, int], int] = {}
    ends = []
    for run in units:
        node = run[0]
        for symbol in run[1:]:
            node = children.setdefault((node, symbol), roots + len(children))
        ends.append(node)
    node_units = np.full(roots + len(children), PASSING, np.int32)
    node_units[: len(index.terms)] = np.arange(len(index.terms))
    node_units[ends] = list(units.values())
    edges = np.array(sorted((*edge, child) for edge, child in children.items()), np.int32).reshape(-1, 3)
    trie = (np.searchsorted(edges[:, 0], np.arange(len(node_units) + 1)), edges, node_units)
    text = (index.tokens, index.sentence_starts, index.document_sentences, index.furniture)
    parts = in_parts(
        lambda first, last: _longest_matches(*text, rows[first:last], index.form_terms, form_symbols, *trie),
        len(rows),
    )
    stream, lengths = (np.concatenate(part) for part in zip(*parts, strict=True))
    return stream, lengths


@njit(cache=True, nogil=True)
def _longest_matches(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    furniture: np.ndarray,
    rows: np.ndarray,
    form_terms: np.ndarray,
    form_symbols: np.ndarray,
    edge_starts: np.ndarray,
    edges: np.ndarray,
    node_units: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    most = size = 0
    for row in rows:
        most += sentence_starts[document_sentences[row + 1]] - sentence_starts[document_sentences[row]]
    stream, lengths = np.empty(most, np.int32), np.empty(len(rows), np.int64)
    for place in range(len(rows)):
        before = size
        for sentence in range(document_sentences[rows[place]], document_sentences[rows[place] + 1]):
            at, end = sentence_starts[sentence], sentence_starts[sentence + 1]
            while at < end and not furniture[sentence]:
                node, term = form_symbols[tokens[at]], form_terms[tokens[at]]
                unit = node_units[max(node, term)] if max(node, term) >= 0 else PASSING
                at += 1
                ahead = at
                while node != BREAK and ahead < end:
                    symbol = form_symbols[tokens[ahead]]
                    low, high = edge_starts[node], edge_starts[node + 1]
                    while high - low > 1:
                        middle = (low + high) // 2
                        low, high = (middle, high) if edges[middle, 1] <= symbol else (low, middle)
                    if low == high or edges[low, 1] != symbol:
                        break
                    node, ahead = edges[low, 2], ahead + 1
                    if node_units[node] != PASSING:
                        unit, at = node_units[node], ahead
                if unit >= 0:
                    stream[size] = unit
                    size += 1
        lengths[place] = size - before
    return stream[:size], lengths
