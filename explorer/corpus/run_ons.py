"""An article's own words inside furniture: a teaser or caption with no full stop runs on into the next sentence.

Analyses can spare such a sentence, but a search must not miss it. Where the furniture ends is not known, so a match
counts unless the words around it also stand in another document's furniture.
"""

import numpy as np
import polars as pl
from numba import njit

from explorer.corpus.index import Index
from explorer.corpus.patterns import Matcher, match_end
from explorer.text.hashing import mix

CONTEXT = 3  # tokens on each side of a match; a sentence's first so many are its label
SHORTEST = 12  # tokens, below which furniture has no room for a sentence of the article


def run_on_holders(index: Index, matcher: Matcher) -> dict[int, np.ndarray]:
    """By the number of a matcher's text, the rows that hold it among such words."""
    sentences = np.flatnonzero(index.unsearched)
    sentences = sentences[index.sentence_starts[sentences + 1] - index.sentence_starts[sentences] >= SHORTEST]
    found = [pl.DataFrame(schema={"text": pl.Int64, "row": pl.Int64})]
    for owners, sought in matcher.passes():
        hits = _contexts(index.tokens, index.sentence_starts, sentences, *sought)
        sentence, pattern, before, after = hits.reshape(-1, 4).T
        rows = np.searchsorted(index.document_sentences, sentence, "right") - 1
        columns = {"text": owners[pattern], "row": rows, "before": before, "after": after}
        is_alone = pl.col("original").min() == pl.col("original").max()
        found.append(
            pl.DataFrame(columns | {"original": index.original[rows]})
            .filter(is_alone.over("text", "before"), is_alone.over("text", "after"))
            .select("text", "row")
        )
    return {text: hits["row"].to_numpy() for (text,), hits in pl.concat(found).group_by("text")}


@njit(cache=True, nogil=True)
def _contexts(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    sentences: np.ndarray,
    slots: np.ndarray,
    opening: np.ndarray,
    places: np.ndarray,
    widths: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """Four numbers for each match: its sentence, its pattern, and hashes of the tokens before and after it."""
    found = [np.int64(0) for _ in range(0)]
    for sentence in sentences:
        end = sentence_starts[sentence + 1]
        for at in range(sentence_starts[sentence] + CONTEXT, end):
            for one in range(len(lengths) if opening[slots[tokens[at]]] else 0):
                last = match_end(tokens, at, end, slots, places[one], widths[one], lengths[one])
                if last:
                    after = min(last, end - CONTEXT)
                    for number in (sentence, np.int64(one), _key(tokens, at - CONTEXT), _key(tokens, after)):
                        found.append(number)
    return np.array(found)


@njit(cache=True, nogil=True)
def _key(tokens: np.ndarray, first: int) -> np.int64:
    key = np.uint64(0)
    for at in range(first, first + CONTEXT):
        key = mix(key, np.uint64(tokens[at] + 1))
    return np.int64(key >> np.uint64(1))
