"""Page furniture: sentences that belong to the page and not to the story. No outlet or phrase is listed here.

Three signs, each from the documents' own statistics:

- the sentence recurs in many documents, on many days, and is a small part of them (share buttons, sign-offs);
- it stands in an article of ordinary prose and has no word in lower case (datelines, bylines, credits);
- it opens with two words, or shouts an ordinary word, as one outlet often does and hardly any other
  (captions, teasers, buttons).
"""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import in_parts, owners
from explorer.text.hashing import number_keys
from explorer.text.words import Kind

if TYPE_CHECKING:
    from explorer.corpus.index import Index

RECURRENCES = 5  # documents, and days, before a repeated sentence is suspect
PROSE_SENTENCES = 4  # that make a document an article


def find_furniture(index: "Index") -> np.ndarray:
    """For each sentence, whether it is furniture."""
    documents = owners(index.document_sentences)
    in_body = np.arange(len(documents)) >= (index.document_sentences[:-1] + index.title_sentences)[documents]
    counted = (index.original == np.arange(index.size))[documents] & in_body
    found = (
        _recurring(index, documents, counted) | _bare(index, documents) | _labelled(index, documents, counted)
    )
    return found & in_body


def _recurring(index: "Index", documents: np.ndarray, counted: np.ndarray) -> np.ndarray:
    wording, firsts = number_keys(index.stored.arrays["sentence_hashes"])
    often = np.bincount(wording[counted], minlength=len(firsts)) >= RECURRENCES
    suspects = np.flatnonzero(often[wording] & counted)
    lengths, rows = np.diff(index.sentence_starts), documents[suspects]
    sizes = np.diff(index.sentence_starts[index.document_sentences])
    repeated_share = np.bincount(rows, lengths[suspects], index.size)[rows] / sizes[rows]
    # With few dates, as when papers carry only a year, a sentence cannot be asked to recur on many.
    days = RECURRENCES if len(np.unique(index.days)) >= 4 * RECURRENCES else 1
    verdicts = (
        pl.DataFrame(
            {"wording": wording[suspects], "row": rows, "day": index.days[rows], "share": repeated_share}
        )
        .group_by("wording")
        .agg(pl.col("row", "day").n_unique(), pl.col("share").median())
        .filter(pl.col("row") >= RECURRENCES, pl.col("day") >= days, pl.col("share") < 0.5)
    )
    recurs = np.zeros(len(firsts), bool)
    recurs[verdicts["wording"].to_numpy()] = True
    return recurs[wording]


def _bare(index: "Index", documents: np.ndarray) -> np.ndarray:
    spellings = index.spellings
    # Letters without case count as lower case, so that their scripts are prose.
    is_lower = (
        spellings["form"].str.contains(r"^[\p{Ll}\p{Lo}]") & (spellings["kind"] <= Kind.STOP)
    ).to_numpy()
    prose = _first_form(index, is_lower) >= 0
    prose_counts = np.bincount(documents[prose], minlength=index.size)
    is_article = (prose_counts >= PROSE_SENTENCES) & (2 * prose_counts > np.diff(index.document_sentences))
    return ~prose & is_article[documents]


def _first_form(index: "Index", wanted: np.ndarray) -> np.ndarray:
    """The first of the wanted forms in each sentence, or -1."""
    starts = index.sentence_starts
    return np.concatenate(
        in_parts(lambda a, b: _scan(index.tokens, starts[a : b + 1], wanted), len(starts) - 1)
    )


@njit(cache=True, nogil=True)
def _scan(tokens: np.ndarray, sentence_starts: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    found = np.full(len(sentence_starts) - 1, -1, np.int32)
    for sentence in range(len(found)):
        for at in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
            if wanted[tokens[at]]:
                found[sentence] = tokens[at]
                break
    return found


def _labelled(index: "Index", documents: np.ndarray, counted: np.ndarray) -> np.ndarray:
    spellings, starts = index.spellings, index.sentence_starts[:-1]
    first, second = index.tokens[starts], index.tokens[np.minimum(starts + 1, len(index.tokens) - 1)]
    form = pl.col("form")
    is_telling = (pl.col("kind") == Kind.WORD) | form.str.contains(r"^\p{Lu}{3,}$")
    is_word = pl.col("key").is_in(form.implode()) & ~form.str.ends_with(".")
    roles = spellings.select(
        opens=is_telling & is_word,
        follows=is_telling | (form == ":"),
        shouts=is_word & form.str.contains(r"^\p{Lu}{4,}$"),
    )
    opens, follows, shouts = (role.to_numpy() for role in roles)
    is_article = np.diff(index.document_sentences) > PROSE_SENTENCES
    opened = np.flatnonzero(opens[first] & follows[second] & is_article[documents])
    shouted = _first_form(index, shouts)
    loud = np.flatnonzero((shouted >= 0) & is_article[documents])
    sentences = np.concatenate([opened, loud])
    rows = documents[sentences]
    openings = pl.DataFrame(
        {
            "opening": np.concatenate(
                [first[opened].astype(np.int64) << 32 | second[opened], -1 - shouted[loud]]
            ),
            "row": rows,
            "source": index.source_ids[rows],
        }
    )
    sizes = np.bincount(index.source_ids + 1)
    size = pl.lit(pl.Series(sizes)).gather(pl.col("source") + 1)
    uses = pl.col("len").cast(pl.Float64)
    elsewhere = (uses.sum().over("opening") - uses + 1) / (index.size - size + 1)
    labels = (
        openings.filter(counted[sentences])
        .unique()
        .group_by("opening", "source")
        .len()
        .filter(uses >= 2 * RECURRENCES, uses >= 0.02 * size, uses / size >= 30 * elsewhere)
    )
    found = np.zeros(len(documents), bool)
    matching = openings.with_columns(sentence=sentences).join(labels, on=["opening", "source"], how="semi")
    found[matching["sentence"].to_numpy()] = True
    return found
