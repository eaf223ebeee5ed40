"""The text as a stream of units: single terms, and phrases such as "prime minister" and "Bank of England".

The word list applies: a hidden phrase leaves the stream, and `same` joins a phrase to its synonym.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import joined, offsets
from explorer.corpus.batches import in_batches
from explorer.corpus.collocations import BREAK, collocations
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.lexicon import read_words
from explorer.corpus.trie import Run, Trie, step, trie_of
from explorer.progress import report
from explorer.text.languages import language
from explorer.text.words import Kind

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MINED_TOKENS = 10_000_000  # a larger corpus is mined on a sample
LEAST_OWN_SHARE = 0.1  # of a phrase's occurrences that must lie outside longer phrases
HIDDEN = -1
PASSING = -2  # the beginning of a phrase, and no unit itself


@dataclass(frozen=True, eq=False)
class Phrases:
    """Units are the index's terms, under the same ids, and then the phrases. Documents are read when asked for."""

    index: Index
    labels: pl.Series  # each unit's usual spelling
    term_starts: np.ndarray
    terms: np.ndarray  # of each unit's content words, in order
    form_symbols: np.ndarray  # a term's id for a content word, and higher numbers for stop words and numbers
    trie: Trie  # from runs of symbols to units

    def read(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These documents' units by longest match, without stop words and furniture; and where each starts."""
        stream, lengths = joined(
            in_batches(self.index, rows, partial(_segment, self.index, self.form_symbols, self.trie))
        )
        return stream, offsets(lengths)

    def count(self, rows: np.ndarray, *, columns: "csr_array | None" = None) -> "csr_array":
        """These documents by units, unsorted. A word inside a phrase counts for the phrase only.

        With `columns`, each unit counts as its row of that matrix.
        """
        from scipy.sparse import csr_array, eye_array

        counted = eye_array(len(self.labels), dtype=np.int32, format="csr") if columns is None else columns

        def count(part: np.ndarray) -> tuple[np.ndarray, ...]:
            stream, lengths = _segment(self.index, self.form_symbols, self.trie, part)
            uses = np.ones(len(stream), counted.dtype), stream, offsets(lengths).astype(np.int32)
            sums = csr_array(uses, (len(part), len(self.labels))) @ counted
            return sums.data, sums.indices.astype(np.int32, copy=False), np.diff(sums.indptr).astype(np.int64)

        data, indices, lengths = joined(in_batches(self.index, rows, count))
        starts = offsets(lengths).astype(np.int32 if len(data) < 2**31 else np.int64)
        return csr_array((data, indices, starts), (len(rows), counted.shape[1]))

    @cached_property
    def counts(self) -> "csr_array":
        """The `count` of the whole corpus, sorted and kept beside it."""
        from scipy.sparse import csr_array

        def build() -> Values:
            report("Counting phrases")
            counts = self.count(np.arange(self.index.size))
            counts.sort_indices()
            return {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr}

        parts = self.index.cached("phrase counts", build)
        counts = csr_array(
            (parts["data"], parts["indices"], parts["indptr"]), (self.index.size, len(self.labels))
        )
        counts.has_canonical_format = True
        return counts

    def find(self, text: str) -> int | None:
        """The unit that this word or phrase is counted as, in any of its forms."""
        return self.unit_of(_run_of(self.index, text))

    def unit_of(self, run: Sequence[int]) -> int | None:
        edge_starts, edges, node_units = self.trie
        node = run[0] if run and run[0] < len(node_units) else -1
        for symbol in run[1:]:
            node = step.py_func(edge_starts, edges, node, symbol) if node >= 0 else -1
        return int(node_units[node]) if node >= 0 and node_units[node] >= 0 else None

    def terms_of(self, unit: int) -> Run:
        return tuple(self.terms[self.term_starts[unit] : self.term_starts[unit + 1]].tolist())

    @property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's first term and its last, which is its head; -1 if it has no content word."""
        starts, terms = self.term_starts, np.append(self.terms, -1)
        first, last = (np.where(np.diff(starts) > 0, at, -1) for at in (starts[:-1], starts[1:] - 1))
        return terms[first], terms[last]


@lru_cache(maxsize=2)
def phrases(index: Index) -> Phrases:
    """The corpus's phrases, mined on first use and kept beside it."""
    kept = index.cached("phrases", lambda: _build(index))
    trie = Trie(*(kept[name] for name in Trie._fields))
    return Phrases(
        index, kept["units"]["label"], kept["term_starts"], kept["terms"], kept["form_symbols"], trie
    )


@lru_cache(maxsize=256)
def _run_of(index: Index, text: str) -> Run:
    return _Symbols(index).read([text])[0]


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
    sample = np.sort(index.sample(np.flatnonzero(index.is_original), tokens=MINED_TOKENS))
    mined = collocations(index, sample, form_symbols)
    runs = [tuple(run) for run in mined["symbols"].to_list()]

    form_symbols.flags.writeable = False  # as it is once stored, or the kernel would be compiled twice
    trial = _trie(term_count, form_symbols, {run: term_count + number for number, run in enumerate(runs)})
    [stream, _] = joined(in_batches(index, sample, partial(_segment, index, form_symbols, trial)))
    used = np.bincount(stream, minlength=term_count + len(runs))
    stands_alone = used[term_count:] >= np.maximum(3, LEAST_OWN_SHARE * mined["count"].to_numpy())
    units: dict[Run, int] = {}
    labels: list[str] = []
    for run, label, kept in zip(runs, mined["label"], stands_alone, strict=True):
        if kept and not (hidden and _holds(run, hidden)):
            units[run] = term_count + len(labels)
            labels.append(label)
    _join_synonyms(symbols, units, labels)
    units |= dict.fromkeys(hidden, HIDDEN)

    first_runs = {unit: run for run, unit in reversed(units.items())}
    parts = [
        [term for term in first_runs.get(term_count + number, ()) if term < term_count]
        for number in range(len(labels))
    ]
    return _trie(term_count, form_symbols, units)._asdict() | {
        "form_symbols": form_symbols,
        "units": pl.concat([index.terms, pl.Series(labels, dtype=pl.String)], rechunk=True).to_frame("label"),
        "term_starts": offsets(np.array([1] * term_count + list(map(len, parts)), np.int64)),
        "terms": np.fromiter(chain(range(term_count), *parts), np.int32),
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


def _trie(term_count: int, form_symbols: np.ndarray, units: dict[Run, int]) -> Trie:
    roots = max([term_count, int(form_symbols.max(initial=0)) + 1, *(run[0] + 1 for run in units)])
    return trie_of(units, np.where(np.arange(roots) < term_count, np.arange(roots), PASSING), PASSING)


def _segment(
    index: Index, form_symbols: np.ndarray, trie: Trie, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The units of these documents, and how many each has."""
    stream, lengths = np.empty(index.lengths(rows).sum(), np.int32), np.empty(len(rows), np.int64)
    text = index.tokens, index.sentence_starts, index.document_sentences, index.furniture
    _longest_matches(*text, rows, index.form_terms, form_symbols, *trie, stream, lengths)
    return stream[: lengths.sum()], lengths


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
    stream: np.ndarray,
    lengths: np.ndarray,
) -> None:
    size = 0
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
                    node, ahead = step(edge_starts, edges, node, form_symbols[tokens[ahead]]), ahead + 1
                    if node < 0:
                        break
                    if node_units[node] != PASSING:
                        unit, at = node_units[node], ahead
                if unit >= 0:
                    stream[size] = unit
                    size += 1
        lengths[place] = size - before
