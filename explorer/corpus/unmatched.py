"""The rules of a word list that no document answers to: misspelt, or from a list made for other texts."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from explorer.corpus.index import Index
from explorer.corpus.lexicon import read_words
from explorer.corpus.patterns import AT_ONCE, LONGEST_PHRASE, Matcher
from explorer.corpus.wordlist import Rule
from explorer.text.languages import language
from explorer.wording import shortened

MOST_NAMED = 3


def unmatched(index: Index, words: Sequence[str]) -> list[str]:
    """Those of these words and phrases that the corpus lacks. The text is searched once at most."""
    targets = {rule.target.casefold() for rule in index.words.of("same")}
    words = [word for word in dict.fromkeys(words) if word.casefold() not in targets]
    stems = [[token["stem"] for token in text] for text in read_words(words, language(index.language))]
    wanted = pl.Series([stem for own in stems for stem in own], dtype=pl.String)
    known = set(wanted.filter(wanted.is_in(index.spellings["stem"].implode())))
    possible = {
        word: len(own)
        for word, own in zip(words, stems, strict=True)
        if known.issuperset(own) and not word.endswith("*")
    }
    phrases = [word for word, length in possible.items() if 1 < length <= LONGEST_PHRASE // 4][:AT_ONCE]
    held = Matcher(index, phrases).holders(np.arange(index.size)) if phrases else []
    absent = {phrase for phrase, rows in zip(phrases, held, strict=True) if not len(rows)}
    return [word for word in words if word not in possible or word in absent]


def unmatched_note(index: Index, rules: Sequence[Rule]) -> str:
    """One line on the rules that match nothing, however many they are; or nothing."""
    if not (words := unmatched(index, [rule.word for rule in rules])):
        return ""
    named = ", ".join(f"“{shortened(word, 30)}”" for word in words[:MOST_NAMED])
    more = f" and {len(words) - MOST_NAMED:,} more" if len(words) > MOST_NAMED else ""
    hint = " A rule takes no *: a word stands for all its forms." * any(w.endswith("*") for w in words)
    return f"In the word list, but in no document: {named}{more}.{hint}"
