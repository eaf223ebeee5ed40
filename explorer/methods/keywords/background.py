"""What a corpus knows that one text cannot: which words are rare or topical, and which phrases are in use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from explorer.arrays import find
from explorer.corpus.index import Index
from explorer.methods.keywords.candidates import Batch, batches, find_phrases

SAMPLE_TOKENS = 4_000_000  # of a larger corpus, only so many are counted


@dataclass(frozen=True)
class Background:
    """Counts of documents, by the keys of `find_phrases`. Copies of an article count once."""

    size: int
    words: pl.DataFrame  # key; holding: documents that hold the word; repeating: that hold it twice or more
    phrases: pl.DataFrame  # key; holding

    def __add__(self, other: "Background") -> "Background":
        return Background(
            self.size + other.size, _sum([self.words, other.words]), _sum([self.phrases, other.phrases])
        )

    def rarity(self, holding: np.ndarray) -> np.ndarray:
        """Near 0 for what every document holds, near 1 for what one does. A few documents say little."""
        return 1 - np.log(np.maximum(holding, 1)) / np.log(self.size + 10)

    def phrase_counts(self, keys: np.ndarray) -> np.ndarray:
        return _look_up(self.phrases, keys)["holding"].to_numpy()

    def word_traits(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's rarity, and the log of how much more than others it recurs once a document has used it.

        Subjects recur and filler does not, however rare it is (Church and Gale's burstiness).
        """
        holding, repeating = _look_up(self.words, keys).select("holding", "repeating").to_numpy().T
        usual = (int(self.words["repeating"].sum()) + 1) / (int(self.words["holding"].sum()) + 2)
        return self.rarity(holding), np.log((repeating / usual + 2) / (holding + 2))


def background(index: Index) -> Background:
    """The counts of a whole corpus, which are kept with it."""
    values = index.cached("keyword background", lambda: _count(index))
    return Background(int(values["size"][0]), values["words"], values["phrases"])


def _count(index: Index) -> dict:
    rows = np.sort(index.sample(np.flatnonzero(index.is_original), tokens=SAMPLE_TOKENS))
    words, phrases = zip(*batches(index, rows, "Counting phrases", _count_batch), strict=True)
    return {"size": np.array([len(rows)]), "words": _sum(words), "phrases": _sum(phrases)}


def _count_batch(batch: Batch) -> tuple[pl.DataFrame, pl.DataFrame]:
    uses = batch.words.with_columns(document=batch.documents).filter(pl.col("term") >= 0)
    uses = uses.group_by("document", "key").len()
    return (
        uses.group_by("key").agg(holding=pl.len(), repeating=(pl.col("len") > 1).sum()),
        find_phrases(batch).select("document", "key").unique().group_by("key").len("holding"),
    )


def _sum(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).group_by("key").sum().sort("key").rechunk()


def _look_up(table: pl.DataFrame, keys: np.ndarray) -> pl.DataFrame:
    """The counts of these keys, which are 0 for a key that the table lacks."""
    at = pl.Series(find(table["key"].to_numpy(), keys))
    return table.drop("key").select(pl.all().gather(at.set(at < 0, None)).fill_null(0))
