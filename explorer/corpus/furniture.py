"""Page furniture: sentences that belong to the page and not to the story. No outlet or phrase is listed here.

Three signs, each from the documents' own statistics:

- the sentence recurs in many documents, on many days, and is a small part of them (share buttons, sign-offs);
- it stands in an article of ordinary prose and has no word in lower case (datelines, bylines, credits);
- it opens with two words, or shouts an ordinary word, as one outlet often does and hardly any other
  (captions, teasers, buttons).

A copyright notice that closes a document is furniture by its form alone.
"""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import joined, owners, ranges, tally
from explorer.text.hashing import number_keys
from explorer.text.words import Kind

if TYPE_CHECKING:
    from explorer.corpus.index import Index

RECURRENCES = 5  # documents, and days, before a repeated sentence is suspect
PROSE_SENTENCES = 4  # that make a document an article
LOWER, OPENS, FOLLOWS, SHOUTS = 1, 2, 4, 8  # what a form can be in a sentence, as bits
NOTICE = r"^(\p{Lu}\w+ )?(?i:©|copyright (©|\( c \)|\d{4}))|^\( [cC] \) (19|20)\d\d ,? ?(\p{Lu}|by )"
LONGEST_NOTICE = 80  # tokens


def find_furniture(index: "Index") -> np.ndarray:
    """For each sentence, whether it is furniture."""
    documents = owners(index.document_sentences)
    in_body = np.ones(len(documents), bool)
    in_body[ranges(index.document_sentences[:-1], index.bodies)] = False
    counted = index.is_original[documents] & in_body
    roles = _roles(index.spellings)
    prose, openings = joined(
        index.in_blocks(
            lambda first, last: _scan(
                index.tokens,
                index.sentence_starts[index.document_sentences[first] : index.document_sentences[last] + 1],
                roles,
            ),
            "Finding page furniture",
        )
    )
    found = _bare(index, documents, prose) | _labelled(index, documents, counted, openings.reshape(-1, 3))
    del openings
    found[_notices(index, documents, in_body)] = True
    return (found | _recurring(index, documents, counted)) & in_body


def _roles(spellings: pl.DataFrame) -> np.ndarray:
    form, kind = pl.col("form"), pl.col("kind")
    is_telling = (kind == Kind.WORD) | form.str.contains(r"^\p{Lu}{3,}$")
    is_word = pl.col("key").is_in(form.implode()) & ~form.str.ends_with(".")
    roles = (
        # Letters without case count as lower case, so that their scripts are prose.
        LOWER * (form.str.contains(r"^[\p{Ll}\p{Lo}]") & (kind <= Kind.STOP))
        + OPENS * (is_telling & is_word)
        + FOLLOWS * (is_telling | (form == ":"))
        + SHOUTS * (is_word & form.str.contains(r"^\p{Lu}{4,}$"))
    )
    return spellings.select(roles).to_series().to_numpy().astype(np.uint8)


@njit(cache=True, nogil=True)
def _scan(
    tokens: np.ndarray, sentence_starts: np.ndarray, roles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sentence has a word in lower case; and its two opening forms and first shouted one, or -1."""
    prose = np.zeros(len(sentence_starts) - 1, np.bool_)
    openings = np.empty(3 * len(prose), np.int32)
    for sentence in range(len(prose)):
        start, seen, shouted = sentence_starts[sentence], 0, -1
        for at in range(start, sentence_starts[sentence + 1]):
            role = roles[tokens[at]]
            if role & ~seen & SHOUTS:
                shouted = tokens[at]
            seen |= role
        first, second = tokens[start], tokens[min(start + 1, len(tokens) - 1)]
        prose[sentence] = seen & LOWER
        openings[3 * sentence] = first if roles[first] & OPENS and roles[second] & FOLLOWS else -1
        openings[3 * sentence + 1], openings[3 * sentence + 2] = second, shouted
    return prose, openings


def _recurring(index: "Index", documents: np.ndarray, counted: np.ndarray) -> np.ndarray:
    wording, firsts = number_keys(index.stored.arrays["sentence_hashes"])
    often = tally(wording[counted], len(firsts)) >= RECURRENCES
    suspects = np.flatnonzero(often[wording] & counted)
    lengths, rows = index.sentence_starts[suspects + 1] - index.sentence_starts[suspects], documents[suspects]
    repeated_share = np.bincount(rows, lengths, index.size)[rows] / np.diff(index.document_starts)[rows]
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


def _bare(index: "Index", documents: np.ndarray, prose: np.ndarray) -> np.ndarray:
    prose_counts = tally(documents[prose], index.size)
    is_article = (prose_counts >= PROSE_SENTENCES) & (2 * prose_counts > np.diff(index.document_sentences))
    return ~prose & is_article[documents]


def _notices(index: "Index", documents: np.ndarray, in_body: np.ndarray) -> np.ndarray:
    """The sentences from a copyright notice to the document's end, if that is near and some text came before."""
    forms, starts = index.spellings["form"], index.sentence_starts[:-1]
    opens = forms.is_in(["©", "(", "Copyright", "COPYRIGHT", "Crown"]).to_numpy()
    suspects = np.flatnonzero(opens[index.tokens[starts]] & np.roll(in_body, 1))
    rows = documents[suspects]
    closing = index.document_starts[rows + 1] - starts[suspects] <= LONGEST_NOTICE
    suspects = suspects[closing & (suspects > index.document_sentences[rows])]
    words = [
        forms.gather(index.tokens.take(starts[suspects] + at, mode="clip")).alias(str(at)) for at in range(7)
    ]
    is_notice = pl.select(pl.concat_str(words, separator=" ").str.contains(NOTICE)).to_series()
    firsts = suspects[is_notice.to_numpy()]
    return ranges(firsts, index.document_sentences[documents[firsts] + 1])


def _labelled(index: "Index", documents: np.ndarray, counted: np.ndarray, forms: np.ndarray) -> np.ndarray:
    first, second, shouted = forms.T
    in_article = (np.diff(index.document_sentences) > PROSE_SENTENCES)[documents]
    opened, loud = np.flatnonzero((first >= 0) & in_article), np.flatnonzero((shouted >= 0) & in_article)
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
