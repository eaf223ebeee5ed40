"""Which spellings are nouns, names, adjectives and verbs.

The language model is slow, so it reads a fixed number of tokens however large the corpus is: a few short
contexts of each word, the most widespread words first. A word that it did not read is classed as it classed
words with the same ending and shape. Contexts are chosen by their content, not by their place in the corpus.
"""

from enum import IntEnum

import numpy as np
import polars as pl

from explorer.arrays import offsets, owners, ranges
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.progress import report
from explorer.text.hashing import hash_texts
from explorer.text.languages import WITH_TAGGER
from explorer.text.reader import read_windows
from explorer.text.words import Kind


class WordClass(IntEnum):
    NOUN = 0
    PROPER = 1
    ADJECTIVE = 2
    VERB = 3
    OTHER = 4


BUDGET = 25_000  # tokens that the model reads: about two CPU seconds
SAMPLE = 1_000_000  # tokens among which contexts are sought
CONTEXT = 2  # tokens on each side of a word
MOST_READINGS = 8
LONGEST_ENDING = 4
_TAGS = {
    "NOUN": WordClass.NOUN,
    "PROPN": WordClass.PROPER,
    "ADJ": WordClass.ADJECTIVE,
    "VERB": WordClass.VERB,
}


def word_classes(index: Index) -> np.ndarray:
    """The likeliest WordClass of each form. Stop words, numbers and marks are OTHER."""
    return _classes(index)["classes"]


def class_shares(index: Index) -> np.ndarray:
    """Forms by WordClass: the share of a form's uses that fall in each class ("report" has two)."""
    return _classes(index)["shares"]


def term_shares(index: Index) -> np.ndarray:
    """The same for terms: those of their forms, weighted by use."""
    forms = np.flatnonzero(index.form_terms >= 0)
    terms, uses = index.form_terms[forms], index.form_counts["total"][forms] + 1e-6
    sums = np.column_stack([np.bincount(terms, uses * shares) for shares in class_shares(index)[forms].T])
    return sums / np.bincount(terms, uses)[:, None]


def _classes(index: Index) -> Values:
    return index.cached("word classes", lambda: _find_classes(index), by_words=False)


def _find_classes(index: Index) -> Values:
    report("Finding word classes")
    forms = index.counted_spellings
    is_word = forms["kind"].to_numpy() == Kind.WORD
    usual = _usual_forms(forms)
    shares = np.zeros((len(forms), len(WordClass)), np.float32)
    if index.language in WITH_TAGGER:
        votes = _read(index, forms, usual, is_word)
        shares[:] = _blend(votes, _by_ending_and_shape(forms, votes), 0.2)
    else:
        is_name = forms["form"].str.contains(r"^\p{Lu}") & (forms["inside"] > 0)
        shares[np.arange(len(forms)), np.where(is_name, WordClass.PROPER, WordClass.NOUN)] = 1
    shares = shares[usual]
    shares[forms["form"].str.starts_with("#").to_numpy()] = np.eye(len(WordClass))[WordClass.NOUN]
    shares[~is_word] = np.eye(len(WordClass))[WordClass.OTHER]
    return {"shares": shares, "classes": shares.argmax(axis=1).astype(np.uint8)}


def _usual_forms(forms: pl.DataFrame) -> np.ndarray:
    """Each form, or its lower-case twin if it owes its capitals to headlines and the starts of sentences."""
    numbered = forms.with_row_index("id")
    twins = numbered.select(lower="form", twin="id", twin_total="total").unique("lower", keep="first")
    paired = numbered.with_columns(lower=pl.col("form").str.to_lowercase())
    paired = paired.join(twins, on="lower", how="left", maintain_order="left")
    usual = pl.when(10 * pl.col("inside") < pl.col("twin_total")).then("twin").otherwise("id")
    return paired.select(usual).to_series().to_numpy().astype(np.int32)


def _sample(index: Index) -> tuple[np.ndarray, np.ndarray]:
    """The tokens and starts of distinct sentences, in an order that only their words decide."""
    hashes, share = index.stored.arrays["sentence_hashes"], SAMPLE / max(len(index.tokens), 1)
    # The lowest hashes are wanted, and they are spread evenly, so most need not be looked at again.
    sentences = np.flatnonzero((hashes <= min(int(4 * share * 2**64), 2**64 - 1)) & ~index.furniture)
    wanted = int(share * (len(hashes) - np.count_nonzero(index.furniture)))
    if wanted < len(sentences):
        sentences = sentences[hashes[sentences] <= np.partition(hashes[sentences], wanted)[wanted]]
    starts, ends = index.sentence_starts[sentences], index.sentence_starts[sentences + 1]
    places = ranges(np.zeros_like(starts), ends - starts).astype(np.uint64)
    hashes = hash_texts(index.forms)[index.tokens[ranges(starts, ends)]] * (2 * places + 1)
    distinct = np.unique(np.add.reduceat(hashes, offsets(ends - starts)[:-1]), return_index=True)[1]
    starts, ends = starts[distinct], ends[distinct]
    return index.tokens[ranges(starts, ends)], offsets(ends - starts)


def _read(index: Index, forms: pl.DataFrame, usual: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """Forms by WordClass: what the model said, within the budget."""
    votes = np.zeros((len(forms), len(WordClass)))
    written, starts = _sample(index)
    tokens, sentences = usual[written], owners(starts)
    if not is_word[tokens].any():
        return votes
    form = pl.col("form")
    counted = pl.DataFrame({"form": tokens}).select(
        spread=pl.len().over(form), nth=form.cum_count().over(form)
    )
    spread, nth = counted["spread"].to_numpy(), counted["nth"].to_numpy()
    # Each further reading of a word is worth less than the one before.
    worth = np.where(is_word[tokens] & (nth <= MOST_READINGS), spread / nth.astype(float) ** 2, 0)
    need = worth.copy()
    for step in range(1, CONTEXT + 1):
        together = sentences[step:] == sentences[:-step]
        need[step:] = np.maximum(need[step:], worth[:-step] * together)
        need[:-step] = np.maximum(need[:-step], worth[step:] * together)
    read = np.sort(np.argsort(-need, kind="stable")[:BUDGET])

    # The model takes any word in capitals for a name.
    has_lower = forms["form"].str.contains(r"\p{Ll}").to_numpy()
    shouted = np.bincount(sentences, has_lower[written])[sentences[read]] == 0
    spelled = forms["form"].gather(tokens[read])
    words = spelled.str.to_lowercase().zip_with(pl.Series(shouted), spelled).to_list()
    opens = (np.diff(read, prepend=-2) > 1) | np.isin(read, starts)
    cuts = [*np.flatnonzero(opens).tolist(), len(read)]
    windows = [words[first:last] for first, last in zip(cuts, cuts[1:], strict=False)]
    tags = [tag for window in read_windows(index.language, "tagger", windows) for tag in window]
    classes = np.array([_TAGS.get(tag, WordClass.OTHER) for tag in tags])
    # A word at the cut edge of a window was read without half of its context.
    is_cut = (opens & ~np.isin(read, starts)) | (np.roll(opens, -1) & ~np.isin(read + 1, starts))
    np.add.at(votes, (tokens[read], classes), is_word[tokens[read]] * np.where(is_cut, 0.25, 1))
    return votes


def _by_ending_and_shape(forms: pl.DataFrame, votes: np.ndarray) -> np.ndarray:
    """The shares to expect of each form from its shape and ever longer endings. A read form counts once."""
    form = pl.col("form")
    shape = pl.struct(
        capital=form.str.contains(r"^\p{Lu}"),
        capital_inside=form.str.contains(r"^\p{Lu}") & (pl.col("inside") > 0),
        lower=form.str.contains(r"\p{Ll}"),
        digit=form.str.contains(r"\d"),
        hyphen=form.str.contains("-"),
    )
    opinions = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)
    read = np.flatnonzero(opinions.any(axis=1))
    read = read[forms["form"].gather(read).arg_sort().to_numpy()]  # sums must not depend on import order
    expected = np.eye(len(WordClass))[np.full(len(forms), WordClass.NOUN)]
    for length in range(LONGEST_ENDING + 1):
        alike = forms.with_row_index().select(pl.col("index").first().over(shape, form.str.tail(length)))
        groups, pooled = alike.to_series().to_numpy(), np.zeros_like(votes)
        np.add.at(pooled, groups[read], opinions[read])
        expected = _blend(pooled[groups] - opinions, expected, 2)
    return expected


def _blend(votes: np.ndarray, expected: np.ndarray, weight: float) -> np.ndarray:
    return (votes + weight * expected) / (votes.sum(axis=1, keepdims=True) + weight)
