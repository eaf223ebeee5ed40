"""Keywords and key phrases from the graph of words (Tixier, Malliaros and Vazirgiannis, EMNLP 2016).

The paper stops at single words, which `phrases=False` gives. By default they are joined into noun phrases and
ranked with what the corpus knows: see `scoring`.
"""

from collections.abc import Sequence

import numpy as np

from explorer.corpus.corpus import Corpus, check_corpus
from explorer.corpus.index import Index
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.methods.keywords.background import background
from explorer.methods.keywords.extraction import Options, keyword_lists
from explorer.methods.keywords.pasted import pasted_corpus
from explorer.methods.keywords.result import Keywords

__all__ = ["Keywords", "document_keywords", "keywords"]


def keywords(
    source: Corpus | str,
    *,
    top: int = 10,
    window: int = 8,
    decomposition: str = "weighted",
    rule: str = "dens",
    phrases: bool = True,
    corpus: Corpus | None = None,
    language: str | None = None,
) -> Keywords:
    """The `top` key phrases of a text, or of each selected document and of all of them together.

    Words are linked when they are fewer than `window` nouns and adjectives apart. `decomposition` is
    "weighted", "core" or "truss"; `rule` is "dens", "inf", "main", "crp", "cre", "trp" or "tre".

    A text is never stored. It is read in `language` (English by default), or in the language and under the
    word list of `corpus`, which also tells its rare words from its common ones.

    >>> keywords("Coral reefs bleach in warm water. Coral reefs recover slowly.", top=1).records()
    [{'id': 'text', 'keywords': ['Coral reefs']}]
    """
    options = Options(top=top, window=window, decomposition=decomposition, rule=rule, phrases=phrases)
    if isinstance(source, Corpus):
        if corpus is not None or language is not None:
            raise InputError(
                "corpus= and language= are for a text. A corpus has its own language and counts."
            )
        return Keywords(source, options, background(source.index))
    if not isinstance(source, str):
        raise InputError(
            f"keywords takes a text or a corpus from explorer.load, not a {type(source).__name__}."
        )
    if corpus is not None:
        check_corpus(corpus)
    if corpus is None or language not in (None, corpus.index.language):
        text = pasted_corpus(source, language or "en", WordList())
        return Keywords(text, options, background(text.index))
    text = pasted_corpus(source, corpus.index.language, corpus.index.words)
    return Keywords(text, options, background(corpus.index) + background(text.index))


def document_keywords(index: Index, rows: Sequence[int] | np.ndarray, *, top: int = 10) -> list[list[str]]:
    """The key phrases of each of a few rows, best first."""
    wanted, places = np.unique(np.asarray(rows, np.int64), return_inverse=True)
    return keyword_lists(index, wanted, Options(top=top), background(index)).gather(places).to_list()
