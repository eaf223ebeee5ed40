"""What phrase finding knows of each spelling: its word class from the corpus, and a little grammar."""

import numpy as np
import polars as pl

from explorer.corpus.index import Index
from explorer.corpus.lexicon import under_word_list
from explorer.corpus.wordclasses import WordClass, class_shares
from explorer.text.hashing import hash_texts
from explorer.text.languages import language

# Each cue is a closed class of words. A language without an entry goes without.
CUES = {
    # The only stop words that may stand inside a phrase, as in "Bank of England" and "taux de chômage".
    "linker": {
        "en": "of",
        "fr": "de des du",
        "es": "de del",
        "ca": "de del",
        "pt": "de da do",
        "it": "di del della",
        "nl": "van",
    },
    # Left off a name, or "Mr Ryan" and "Paul Ryan" would be two keywords. RT marks a repost.
    "title": {
        "en": """mr mrs ms dr prof professor sir president chancellor minister secretary senator sen rep gov
            governor mayor judge gen spokesman spokeswoman rt""",
        "de": "herr herrn frau dr prof präsident präsidentin kanzler kanzlerin minister ministerin",
    },
    # These say when, and are no subject by themselves.
    "date": {
        "en": """monday tuesday wednesday thursday friday saturday sunday january february march april
            june july august september october november december today yesterday tomorrow
            day days week weeks month months year years""",
        "de": """montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz april
            mai juni juli august september oktober november dezember woche wochen monat monaten""",
    },
    # These tell "to vote" and "votes the" from "the vote".
    "before_verb": {"en": "to i we you he she they who will would can could should must not"},
    "after_verb": {"en": "the a an his their its our him them"},
}


def form_table(index: Index) -> pl.DataFrame:
    """A row for each form. `key` is the hash of its term's stem, and so is equal in every corpus.

    `stem` is the same, but tells apart the forms that have no term.
    """
    return index.cached("keyword forms", lambda: {"table": _describe(index)})["table"]


def _describe(index: Index) -> pl.DataFrame:
    terms, forms, code = index.form_terms, index.forms, index.language
    shares = class_shares(index) * (terms >= 0)[:, None]
    noun = shares[:, WordClass.NOUN] + shares[:, WordClass.PROPER]
    is_participle = forms.str.contains("(?i)(ed|ing)$").to_numpy() & (code == "en")
    no_term = pl.Series([""])  # what -1 gathers
    keys = index.spellings["key"]
    cues = {cue: keys.is_in(words.get(code, "").split()).to_numpy() for cue, words in CUES.items()}
    return pl.DataFrame(
        {
            "term": terms,
            "key": hash_texts(pl.concat([index.stems, no_term]))[terms],
            "stem": hash_texts(under_word_list(index.spellings, index.words, language(code))["stem"]),
            "letters": pl.concat([index.terms, no_term]).str.len_chars().gather(terms),
            "noun": noun,
            "nominal": noun + shares[:, WordClass.ADJECTIVE],
            "verb": shares[:, WordClass.VERB],
            "participle": shares[:, WordClass.VERB] * is_participle,
            "name": shares[:, WordClass.PROPER] * forms.str.contains(r"\p{Lu}").to_numpy(),
            "capital": forms.str.contains(r"^\p{Lu}\p{Ll}") & pl.Series(terms >= 0),
            # Romance languages make their terms with a linker, where the others set noun beside noun.
            "looseness": cues["linker"] * np.float32(1 if code in ("en", "nl") else 0.3),
            **cues,
        }
    )
