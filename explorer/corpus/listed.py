"""Where the word list's phrases stand in a text. The lexicon applies only the rules for single words."""

from itertools import islice

import numpy as np
import polars as pl

from explorer.arrays import ranges
from explorer.corpus.lexicon import read_words, under_word_list
from explorer.corpus.wordlist import WordList
from explorer.text.hashing import hash_texts
from explorer.text.languages import Language

Run = tuple[int, ...]  # the hash of each token's stem, under the word list


class Listed:
    """A text is given as such hashes, and whether each token `follows` another in its sentence."""

    def __init__(self, words: WordList, spoken: Language) -> None:
        hidden = _runs([rule.word for rule in words.of("hide")], words, spoken)
        self._hidden = [run for run in dict.fromkeys(hidden) if len(run) > 1]
        self._labels: dict[Run, str] = {}
        same = words.of("same")
        sources = _runs([rule.word for rule in same], words, spoken)
        targets = _runs([rule.target for rule in same], words, spoken)
        for rule, source, target in zip(same, sources, targets, strict=True):
            old = self._labels.get(source)
            label = rule.target if source == target else self._labels.get(target, rule.target)
            joined = [source, target, *(run for run, known in self._labels.items() if known == old)]
            self._labels |= dict.fromkeys(filter(None, joined), label)

    def hidden(self, stems: np.ndarray, follows: np.ndarray) -> np.ndarray:
        """For each token, whether it is part of a hidden phrase."""
        starts, lengths, _ = _find(self._hidden, stems, follows)
        found = np.zeros(len(stems), bool)
        found[ranges(starts, starts + lengths)] = True
        return found

    def synonyms(self, stems: np.ndarray, follows: np.ndarray) -> pl.DataFrame:
        """The start and length of each use of either side of a `same` rule, and the label to show for it."""
        starts, lengths, which = _find(list(self._labels), stems, follows)
        labels = pl.Series(list(self._labels.values()), dtype=pl.String)
        return pl.DataFrame({"start": starts, "length": lengths, "label": labels.gather(which)})


def _runs(texts: list[str], words: WordList, spoken: Language) -> list[Run]:
    read = read_words(texts, spoken)
    described = pl.DataFrame(
        [(word["stem"], word["kind"]) for text in read for word in text],
        {"stem": pl.String, "kind": pl.UInt8},
        orient="row",
    )
    stems = iter(hash_texts(under_word_list(described, words, spoken)["stem"]).tolist() if texts else ())
    return [tuple(islice(stems, len(text))) for text in read]


def _find(runs: list[Run], stems: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """Three rows: the start and length of each use of these runs, and which run it is."""
    found = [np.zeros((3, 0), np.int64)]
    for length in sorted(set(map(len, runs))):
        numbers = [number for number, run in enumerate(runs) if len(run) == length]
        wanted = np.array([runs[number] for number in numbers], np.uint64)
        starts = np.flatnonzero(np.isin(stems[: max(len(stems) - length + 1, 0)], wanted[:, 0]))
        tokens = starts[:, None] + np.arange(length)
        tokens = tokens[follows[tokens[:, 1:]].all(axis=1)]
        used = pl.DataFrame(stems[tokens], orient="row").with_columns(start=tokens[:, 0])
        listed = pl.DataFrame(wanted, orient="row").with_columns(run=pl.Series(numbers))
        uses = used.join(listed, on=listed.columns[:-1], maintain_order="left")
        found.append(np.stack([uses["start"], np.full(len(uses), length), uses["run"]]))
    return np.concatenate(found, axis=1)
