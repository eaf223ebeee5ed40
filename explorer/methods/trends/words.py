"""What is known about each word, without a look into the future.

The corpus's own word classes, phrases, furniture and spellings are decided by all its documents, later ones
included. Here a form decides its key alone, and word classes are learned from posts that are already past.
"""

from itertools import pairwise

import numpy as np

from explorer.arrays import best, offsets, ranges
from explorer.corpus.index import Index
from explorer.corpus.lexicon import under_word_list
from explorer.methods.trends.memory import KEY, Diary, Tally
from explorer.text.hashing import hash_texts
from explorer.text.languages import WITH_TAGGER, language
from explorer.text.reader import read_windows
from explorer.text.times import occasion_words, time_pattern
from explorer.text.words import REPOST, Kind, describe

OTHER, ADJECTIVE, DOUBTFUL, NOUN = range(4)  # a doubtful noun may end a phrase, but is none alone
TAG_ROLES = {"NOUN": NOUN, "PROPN": NOUN, "X": NOUN, "ADJ": ADJECTIVE}
_CONTEXTS = 3

# By language, words that open a greeting.
_GREETINGS = {
    "en": "happy merry wishing",
    "de": "frohe frohes frohen fröhliche herzlichen",
    "fr": "joyeux joyeuse joyeuses",
    "es": "feliz felices",
    "nl": "fijne gelukkig vrolijk gefeliciteerd",
}
# Words that place a post in time. What they say about a breakout is learned.
CUES = (
    {
        "en": "tomorrow next upcoming soon ahead deadline",
        "de": "morgen nächste nächsten bald demnächst frist",
        "fr": "demain prochain prochaine bientôt",
        "es": "mañana próximo próxima pronto plazo",
        "nl": "morgen volgende binnenkort straks",
    },
    {"en": "week weekend", "de": "woche wochenende", "fr": "semaine", "es": "semana", "nl": "week weekend"},
    {"en": "today", "de": "heute", "fr": "aujourd'hui", "es": "hoy", "nl": "vandaag"},
    {"en": "tonight breaking", "de": "eilmeldung", "fr": "soir", "es": "noche", "nl": "vanavond"},
    {
        "en": "yesterday last ago",
        "de": "gestern letzte",
        "fr": "hier dernier",
        "es": "ayer",
        "nl": "gisteren",
    },
    {"en": "will going", "de": "wird werden", "fr": "va sera", "es": "va será", "nl": "zal gaat"},
)
_BY_FORM = (
    *("keys", "spellings", "endings", "cues", "is_met", "is_word", "is_capital", "is_tag", "is_time"),
    *("is_greeting", "ends_occasion", "marks_repost"),
)


class Words:
    """Arrays by form id, filled in as forms are met, and what the tagger said in each cycle.

    `keys` is equal for forms of one stem, and `spellings` for forms that are one word to the tagger.
    """

    KEPT = ("lessons", *_BY_FORM)

    def __init__(self, index: Index) -> None:
        self.index, self.language = index, language(index.language)
        self.keys = self.spellings = self.endings = np.empty(0, KEY)
        self.cues = np.empty(0, np.uint8)
        self.is_met = self.is_word = self.is_capital = self.is_tag = self.is_time = np.empty(0, bool)
        self.is_greeting = self.ends_occasion = self.marks_repost = np.empty(0, bool)
        self.lessons = Diary(spelling=KEY, ending=KEY, role=np.uint8)
        self._grammar: _Grammar | None = None

    def make_room(self) -> None:
        """For the forms that the corpus has gained."""
        for name in _BY_FORM:
            known = getattr(self, name)
            setattr(self, name, np.pad(known, (0, len(self.index.forms) - len(known))))

    def meet(self, forms: np.ndarray) -> None:
        new = np.unique(forms[~self.is_met.take(forms)])
        if not len(new):
            return
        code, typed = self.language.code, self.index.forms.gather(new)
        # Links, which may be cut short, are most of the forms in posts and need no description.
        kept = ~typed.str.contains("://|^https?$").to_numpy()
        described, fresh = describe(typed.filter(kept), self.language), new[kept]
        described = under_word_list(described, self.index.words, self.language)
        typed, lower = described["form"], described["form"].str.to_lowercase()
        self.keys[fresh] = hash_texts(described["stem"])
        self.spellings[fresh] = hash_texts(typed if self.language.capitalises_nouns else lower)
        self.endings[fresh] = hash_texts(typed.str.tail(2)) * (typed == lower).to_numpy()
        self.is_word[fresh] = described["kind"].to_numpy() == Kind.WORD
        self.is_time[fresh] = typed.str.contains(time_pattern(code)).to_numpy()
        self.is_greeting[fresh] = lower.is_in(_GREETINGS.get(code, "").split()).to_numpy()
        self.ends_occasion[fresh] = typed.is_in([word.title() for word in occasion_words(code)]).to_numpy()
        self.is_capital[fresh] = (typed != lower).to_numpy()
        self.is_tag[fresh] = typed.str.starts_with("#").to_numpy()
        self.marks_repost[fresh] = (typed == REPOST).to_numpy()
        for bit, by_language in enumerate(CUES):
            self.cues[fresh[lower.is_in(by_language.get(code, "").split()).to_numpy()]] |= 1 << bit
        self.is_met[new] = True

    def roles(self, forms: np.ndarray, cycle: int) -> np.ndarray:
        """The role that each form had in this cycle."""
        return self._grammar_of(cycle).roles(forms)

    def learn(self, cycle: int, forms: np.ndarray, opens: np.ndarray, most: int) -> None:
        """Ask the tagger about the commonest words of this text that it has not been asked about.

        It reads each alone, which is quick and finds nine in ten nouns, and the rest in a few sentences.
        """
        if self.language.code not in WITH_TAGGER:
            return
        # What is capitalised inside a sentence is a name, and not worth the tagger's time.
        is_plain = self.is_word[forms] & ~self.is_tag[forms] & (opens | ~self.is_capital[forms])
        places = np.flatnonzero(is_plain)
        places = places[np.lexsort((self.is_capital[forms[places]], self.spellings[forms[places]]))]
        words, firsts, uses = np.unique(self.spellings[forms[places]], return_index=True, return_counts=True)
        asked = best(uses * (uses > 1) * (self._grammar_of(cycle).learned[words] == 0), most)
        places = places[firsts[asked, None] + uses[asked, None] * np.arange(_CONTEXTS) // _CONTEXTS]
        alone = places[:, 0]
        tags = self._read(forms, alone, alone, alone + 1)
        # The tagger calls a word a name when it cannot tell.
        is_doubted = (tags != "NOUN") & ~((tags == "PROPN") & self.is_capital[forms[alone]])
        doubted, roles = places[is_doubted].ravel(), np.full(len(asked), NOUN)
        bounds = np.append(np.flatnonzero(opens), len(forms))
        sentences = np.searchsorted(bounds, doubted, "right")
        starts, ends = (
            np.maximum(doubted - 2, bounds[sentences - 1]),
            np.minimum(doubted + 2, bounds[sentences]),
        )
        read = [TAG_ROLES.get(tag, OTHER) for tag in self._read(forms, doubted, starts, ends)]
        readings = np.array(read, np.uint8).reshape(-1, _CONTEXTS)
        _, middle, highest = np.sort(readings).T
        roles[is_doubted] = np.where((middle == OTHER) & (highest == NOUN), DOUBTFUL, middle)
        self.lessons.write(cycle, spelling=words[asked], ending=self.endings[forms[alone]], role=roles)

    def _read(
        self, forms: np.ndarray, places: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        """The tag of the word at each place, when the tagger is shown the text from start to end."""
        text = self.index.forms.gather(forms[ranges(starts, ends)]).to_list()
        windows = [text[first:end] for first, end in pairwise(offsets(ends - starts))]
        tags = read_windows(self.language.code, "tagger", windows)
        return np.array([window[at] for window, at in zip(tags, places - starts, strict=True)], str)

    def _grammar_of(self, cycle: int) -> "_Grammar":
        grammar, lessons = self._grammar, self.lessons.until(cycle)
        if grammar is None or grammar.size != len(lessons):
            grammar = self._grammar = _Grammar(self, lessons)
        return grammar


class _Grammar:
    """The roles that follow from some lessons."""

    def __init__(self, words: Words, lessons: np.ndarray) -> None:
        self.words, self.size = words, len(lessons)
        self.learned, self._by_ending = Tally(), Tally()  # the role + 1; the words of each ending + role
        self.learned.add(lessons["spelling"], 1 + lessons["role"])
        self._by_ending.add(lessons["ending"] + lessons["role"], 1)
        self._cast = np.zeros(len(words.keys), np.uint8)  # the role + 1, once a form was asked for

    def roles(self, forms: np.ndarray) -> np.ndarray:
        """A word that the tagger has not read is a noun, unless most with its ending are not."""
        words, new = self.words, np.unique(forms[self._cast.take(forms) == 0])
        alike = np.array([self._by_ending[words.endings[new] + role] for role in range(NOUN + 1)])
        odds = alike.sum(axis=0) / (alike[NOUN] + 1) * (words.endings[new] > 0) * ~words.is_tag[new]
        guessed = np.select([odds >= 8, odds >= 2], [alike.argmax(axis=0), DOUBTFUL], NOUN)
        learned = self.learned[words.spellings[new]]
        roles = np.where(learned > 0, learned - 1, guessed)
        self._cast[new] = 1 + roles * (words.is_word[new] & ~words.is_time[new] & ~words.is_greeting[new])
        return self._cast.take(forms) - 1
