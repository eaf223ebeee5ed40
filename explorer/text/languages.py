"""What is known of each language before any text is read: stop words and a stemmer."""

import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import polars as pl
import Stemmer

from explorer.errors import InputError

LANGUAGES = {
    "en": "English",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
    "nl": "Dutch",
    "ar": "Arabic",
    "ca": "Catalan",
    "cs": "Czech",
    "da": "Danish",
    "fi": "Finnish",
    "el": "Greek",
    "he": "Hebrew",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "it": "Italian",
    "ko": "Korean",
    "nb": "Norwegian",
    "fa": "Persian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "other": "Another language",
}
WITH_TAGGER = ("en", "de")
WITH_NAMES_MODEL = (*WITH_TAGGER, "fr", "es", "nl")

# spaCy lists these, but "side effects" and "National Front" need them.
_CONTENT_WORDS = {"en": {"side", "front", "bottom", "empty", "amount"}}


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    stop_words: frozenset[str]
    algorithm: str | None

    def stem(self, words: Sequence[str]) -> list[str]:
        """The stems of lower-case words."""
        # A stemmer of its own for each call, because one may not be shared between threads.
        return Stemmer.Stemmer(self.algorithm, 0).stemWords(words) if self.algorithm else list(words)

    @property
    def capitalises_nouns(self) -> bool:
        return self.code == "de"

    @property
    def lacks(self) -> str:
        """What users of this language go without, or nothing."""
        missing = {
            "no names model (names are told by their capitals and have no type)": self.code
            in WITH_NAMES_MODEL,
            "no word classes (verbs may show among keywords)": self.code in WITH_TAGGER,
            "no stemmer (each form of a word counts apart)": self.algorithm is not None,
            "no stop words (hide them in the word list)": bool(self.stop_words),
        }
        lacking = [what for what, has in missing.items() if not has]
        return f"{self.name} has {'; '.join(lacking)}." if lacking else ""


@cache
def language(code: str) -> Language:
    """The language with this two-letter code."""
    if code not in LANGUAGES:
        raise InputError(f"Unknown language {code!r}. Choose one of: {', '.join(LANGUAGES)}.")
    name = LANGUAGES[code]
    algorithm = name.lower() if name.lower() in Stemmer.algorithms() else None
    return Language(code, name, frozenset() if code == "other" else _stop_words(code), algorithm)


def likely_language(documents: pl.DataFrame) -> str:
    """The language whose stop words fill a sample of the first documents, or "" if none clearly does."""
    first = documents.head(1_000)
    sample = first.gather_every(first.height // 100 + 1)
    texts = sample["title"].str.head(200) + " " + sample["text"].str.head(1_000)
    words = texts.str.to_lowercase().str.extract_all(r"\w\w+").explode().drop_nulls()

    def stop_words(code: str) -> pl.Series:
        return words.filter(words.is_in(list(language(code).stop_words)))

    best = "en"
    if 3 * (english := len(stop_words("en"))) < len(words):  # plain English needs no other list read
        rival = max(LANGUAGES, key=lambda code: len(stop_words(code)))
        best = rival if len(stop_words(rival)) > 2 * english else best
    found = stop_words(best)
    return best if found.n_unique() >= 5 and 10 * len(found) >= len(words) else ""


def _stop_words(code: str) -> frozenset[str]:
    # spaCy's list is run as a file: importing spaCy for it would cost every command over a second.
    package = find_spec("spacy")
    assert package and package.origin
    words = runpy.run_path(str(Path(package.origin).parent / "lang" / code / "stop_words.py"))["STOP_WORDS"]
    return frozenset(word.replace("’", "'") for word in words) - _CONTENT_WORDS.get(code, set())
