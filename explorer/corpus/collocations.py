"""Runs of words that hold together, found from the corpus's own counts with no knowledge base.

A run is kept when it recurs in three documents and its normalised pointwise mutual information is high
wherever it is cut in two. Text that was seen before, such as a quotation or a repost, is counted once.
"""

import numpy as np
import polars as pl
from numba import njit

from explorer.corpus.index import Index
from explorer.progress import report
from explorer.text.hashing import mix, number_keys
from explorer.text.languages import language

LONGEST = 5  # words
MOST_STOP_WORDS = 2
LEAST_COHESION = 0.4
REPEATED_RUN = 8  # tokens in a row that, when seen again, mark copied text
BREAK = -1


def collocations(index: Index, rows: np.ndarray, form_symbols: np.ndarray) -> pl.DataFrame:
    """The runs in these documents: their `symbols`, `label` (the usual spelling) and `count`.

    A form's symbol is its term, a higher number if it may only stand inside a run, or BREAK.
    """
    sentences = index.document_sentences
    size = index.lengths(rows).sum()
    forms, documents = _fresh_text(
        index.tokens,
        index.sentence_starts,
        sentences,
        index.furniture,
        rows,
        size + np.sum(sentences[rows + 1] - sentences[rows]),
    )
    symbols = np.append(form_symbols, np.int32(BREAK))[forms]
    is_word = (symbols != BREAK) & (symbols < len(index.terms))
    is_marked = index.forms.str.contains(r"^(\p{Lu}.|\d)").to_numpy()
    floor = 5 if size < 1_000_000 else 10

    at = np.flatnonzero(symbols != BREAK)
    total = len(at)
    # For each length, how often the run of that length occurs that starts at each token; 0 if it is rare.
    counts = {1: np.zeros(len(symbols), np.int32)}
    singly = np.bincount(symbols[at], minlength=1)
    counts[1][at] = singly[symbols[at]]
    at = at[counts[1][at] >= floor]
    runs, found = symbols[at], []
    for length in range(2, LONGEST + 1):
        report("Finding phrases", length - 1, LONGEST)
        extends = counts[length - 1][at + 1] >= floor
        at, runs = at[extends], runs[extends]
        runs, firsts = number_keys((runs.astype(np.int64) << 32 | symbols[at + length - 1]).view(np.uint64))
        count, first = np.bincount(runs), at[firsts]
        recurs = (count >= floor) & _in_three_documents(runs, firsts, documents[at])
        at, runs = at[recurs[runs]], runs[recurs[runs]]
        counts[length] = np.zeros(len(symbols), np.int32)
        counts[length][at] = count[runs]

        recurring = np.flatnonzero(recurs)
        start, together = first[recurring], count[recurring]
        apart = [counts[cut][start] * 1.0 * counts[length - cut][start + cut] for cut in range(1, length)]
        kept = npmi(together / total, np.max(apart, axis=0) / max(total, 1) ** 2) >= LEAST_COHESION
        words = is_word[start[:, None] + np.arange(length)]
        # A capitalised stop word or a number ends a run whose beginning seldom does without it: Theresa May.
        marked = np.bincount(runs, is_marked[forms[at + length - 1]], len(count))[recurring]
        ends = words[:, -1] | (2 * marked > counts[length - 1][start])
        recurs[recurring] = kept & words[:, 0] & ends & ((~words).sum(axis=1) <= MOST_STOP_WORDS)
        places = at[recurs[runs], None] + np.arange(length)
        found.append(_spelled(index, runs[recurs[runs]], forms[places], form_symbols))
    table = pl.concat(found)
    if not language(index.language).capitalises_nouns:
        # An ordinary word does not swallow the name after it ("told Reuters"), unless it is seldom without.
        is_loose = 2 * pl.col("count") < pl.lit(pl.Series(singly)).gather(pl.col("symbols").list.first())
        table = table.filter(~(is_loose & pl.col("label").str.contains(r"^\p{Ll}+ (.* )?\p{Lu}")))
    return table.sort("count", "label", descending=[True, False])


def npmi(together: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """Normalised pointwise mutual information, from p(x, y) and p(x) p(y)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(together / by_chance) / -np.log(together)
    return np.where(together == 0, -1.0, np.where(together == 1, 1.0, values))


def _in_three_documents(runs: np.ndarray, firsts: np.ndarray, documents: np.ndarray) -> np.ndarray:
    first, last = documents[firsts], documents[firsts]
    np.maximum.at(last, runs, documents)
    return np.bincount(runs[(documents > first[runs]) & (documents < last[runs])], minlength=len(firsts)) > 0


def _spelled(index: Index, runs: np.ndarray, forms: np.ndarray, form_symbols: np.ndarray) -> pl.DataFrame:
    """One row for each run, from the forms of all its occurrences."""
    places = [str(place) for place in range(forms.shape[1])]
    label = pl.concat_str(
        [pl.lit(index.forms.cast(pl.String)).gather(pl.col(p)) for p in places], separator=" "
    )
    return (
        pl.DataFrame({"run": runs} | dict(zip(places, forms.T, strict=True)))
        .group_by("run", *places)
        .len()
        .select(
            "run",
            "len",
            symbols=pl.concat_list([pl.lit(pl.Series(form_symbols)).gather(pl.col(p)) for p in places]),
            label=label.str.replace_all(" 's", "'s", literal=True),
            count=pl.col("len").sum().over("run"),
        )
        .sort("len", "label", descending=True)
        .unique("run", keep="first")
        .select("symbols", "label", "count")
    )


@njit(cache=True, nogil=True)
def _fresh_text(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    furniture: np.ndarray,
    rows: np.ndarray,
    size: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The documents' forms, with BREAK after each sentence and in place of copied text; and their rows."""
    forms, documents = np.empty(size, np.int32), np.empty(size, np.int32)
    seen = np.zeros(2 * size + 1, np.uint32)  # a slot keeps the latest hash only, which misses a few copies
    count = 0
    for row in rows:
        for sentence in range(document_sentences[row], document_sentences[row + 1]):
            if furniture[sentence]:
                continue
            for at in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
                forms[count], documents[count] = tokens[at], row
                count += 1
                if at + 1 - REPEATED_RUN >= sentence_starts[sentence]:
                    key = np.uint64(1)
                    for back in range(REPEATED_RUN):
                        key = mix(key, np.uint64(tokens[at - back]))
                    slot = (key >> np.uint64(32)) * np.uint64(len(seen)) >> np.uint64(32)
                    if seen[slot] == np.uint32(key):
                        for back in range(REPEATED_RUN):
                            forms[count - 1 - back] = BREAK
                    seen[slot] = np.uint32(key)
            forms[count], documents[count] = BREAK, row
            count += 1
    return forms[:count], documents[:count]
