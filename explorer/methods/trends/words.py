"""What is known about each word, without a look into the future.

The corpus's own word classes, phrases, furniture and spellings are decided by all its documents, later ones
included. Here a form decides its key alone, and word classes are learned from posts that are already past.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from explorer.arrays import best, offsets, ranges
from explorer.corpus.index import Index
from explorer.corpus.lexicon import under_word_list
from explorer.methods.trends.candidates import ADJECTIVE, NOUN, OTHER, TAG_ROLES
from explorer.methods.trends.memory import KEY, Diary, Tally
from explorer.text.hashing import hash_texts
from explorer.text.languages import WITH_TAGGER, language
from explorer.text.reader import read_windows
from explorer.text.words import Kind, describe

_CONTEXTS = 3

# By language: words that open a greeting, and words for times. Names of days and months come from Babel.
# The first three times also end the names of occasions.
_GREETINGS = {
    "en": "happy merry wishing",
    "de": "frohe frohes frohen fröhliche herzlichen",
    "fr": "joyeux joyeuse joyeuses",
    "es": "feliz felices",
    "nl": "fijne gelukkig vrolijk gefeliciteerd",
}
_TIMES = {
    "en": "day week month year today tomorrow yesterday tonight morning afternoon evening night weekend "
    "anniversary birthday holiday",
    "de": "tag woche monat jahr heute morgen gestern abend nacht wochenende jahrestag geburtstag feiertag",
    "fr": "jour journée semaine mois année demain hier matin soir nuit week-end anniversaire",
    "es": "día semana mes año hoy mañana ayer tarde noche aniversario cumpleaños",
    "nl": "dag week maand jaar vandaag morgen gisteren avond nacht weekend verjaardag",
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


class Words:
    """Arrays by form id, filled in as forms are met.

    `keys` is equal for forms of one stem, and `spellings` for forms that are one word to the tagger.
    """

    KEPT = ("lessons",)

    def __init__(self, index: Index) -> None:
        self.index, self.language = index, language(index.language)
        size = len(index.forms)
        self.keys, self.spellings, self._endings = np.zeros((3, size), KEY)
        self.roles, self.cues = np.zeros((2, size), np.uint8)
        self.is_word, self.is_capital, self.is_tag = np.zeros((3, size), bool)
        self.is_time, self.is_greeting, self.ends_occasion = np.zeros((3, size), bool)
        self.lessons = Diary(spelling=KEY, ending=KEY, role=np.uint8)
        self._learned, self._by_ending = Tally(), Tally()  # the role + 1; the words of each ending + role
        self._lessons_recalled = 0
        self._met = np.zeros(size, bool)

    def meet(self, forms: np.ndarray) -> None:
        if self._met.take(forms).all():
            return
        is_new = np.zeros(len(self._met), bool)
        is_new[forms] = True
        new = np.flatnonzero(is_new & ~self._met)
        typed = self.index.forms.gather(new)
        # Links are most of the forms in posts, and need no description.
        kept = ~typed.str.contains("://", literal=True).to_numpy()
        described, fresh = describe(typed.filter(kept), self.language), new[kept]
        described = under_word_list(described, self.index.words, self.language)
        typed, lower = described["form"], described["form"].str.to_lowercase()
        self.keys[fresh] = hash_texts(described["stem"])
        self.spellings[fresh] = hash_texts(typed if self.language.capitalises_nouns else lower)
        self._endings[fresh] = hash_texts(typed.str.tail(2)) * (typed == lower).to_numpy()
        self.is_word[fresh] = described["kind"].to_numpy() == Kind.WORD
        self.is_time[fresh] = typed.str.contains(_time_pattern(self.language.code)).to_numpy()
        self.is_greeting[fresh] = lower.is_in(_GREETINGS.get(self.language.code, "").split()).to_numpy()
        self.ends_occasion[fresh] = typed.is_in(
            _TIMES.get(self.language.code, "").title().split()[:3]
        ).to_numpy()
        self.is_capital[fresh] = (typed != lower).to_numpy()
        self.is_tag[fresh] = typed.str.starts_with("#").to_numpy()
        for bit, by_language in enumerate(CUES):
            self.cues[fresh[lower.is_in(by_language.get(self.language.code, "").split()).to_numpy()]] |= (
                1 << bit
            )
        self._cast(fresh)
        self._met[new] = True

    def learn(self, cycle: int, forms: np.ndarray, opens: np.ndarray, most: int) -> None:
        """Ask the tagger about the commonest words of this text that it has not been asked about."""
        if self.language.code not in WITH_TAGGER:
            return
        # What is capitalised inside a sentence is a name, and not worth the tagger's time.
        places = np.flatnonzero(
            (self.roles == NOUN)[forms] & ~self.is_tag[forms] & (opens | ~self.is_capital[forms])
        )
        places = places[np.argsort(self.spellings[forms[places]], kind="stable")]
        words, firsts, uses = np.unique(self.spellings[forms[places]], return_index=True, return_counts=True)
        asked = best(uses * (uses >= _CONTEXTS) * (self._learned[words] == 0), most)
        places = places[firsts[asked, None] + uses[asked, None] * np.arange(_CONTEXTS) // _CONTEXTS].ravel()
        bounds = np.append(np.flatnonzero(opens), len(forms))
        sentences = np.searchsorted(bounds, places, "right")
        starts, ends = (
            np.maximum(places - 2, bounds[sentences - 1]),
            np.minimum(places + 2, bounds[sentences]),
        )
        text = self.index.forms.gather(forms[ranges(starts, ends)]).to_list()
        windows = [text[first:end] for first, end in pairwise(offsets(ends - starts))]
        tags = read_windows(self.language.code, "tagger", windows)
        readings = [
            TAG_ROLES.get(window[at], OTHER) for window, at in zip(tags, places - starts, strict=True)
        ]
        # One reading as a noun is enough: losing "strike" or "attack" costs more than keeping "vote".
        roles = np.array(readings, np.uint8).reshape(-1, _CONTEXTS).max(axis=1)
        self.lessons.write(
            cycle, spelling=words[asked], ending=self._endings[forms[places[::_CONTEXTS]]], role=roles
        )
        self.recall(cycle)

    def recall(self, cycle: int) -> None:
        """Give the words the roles that they had in this cycle."""
        known = self.lessons.rows
        known = known[known["cycle"] <= cycle]
        if len(known) != self._lessons_recalled:
            self._learned, self._by_ending, self._lessons_recalled = Tally(), Tally(), len(known)
            self._learned.add(known["spelling"], 1 + known["role"])
            self._by_ending.add(known["ending"] + known["role"], 1)
            self._cast(np.flatnonzero(self.is_word))

    def _cast(self, forms: np.ndarray) -> None:
        """A word that the tagger has not read is a noun, unless nearly all with its ending are not."""
        alike = np.array([self._by_ending[self._endings[forms] + role] for role in (OTHER, ADJECTIVE, NOUN)])
        telling = (
            (alike.sum(axis=0) >= 8 * (alike[NOUN] + 1)) & (self._endings[forms] > 0) & ~self.is_tag[forms]
        )
        learned = self._learned[self.spellings[forms]]
        roles = np.where(learned > 0, learned - 1, np.where(telling, alike.argmax(axis=0), NOUN))
        self.roles[forms] = roles * (self.is_word[forms] & ~self.is_time[forms] & ~self.is_greeting[forms])


@cache
def _time_pattern(code: str) -> str:
    """Matches a word for a time, and a hashtag that holds one, such as #FollowFriday or #EarthDay2024."""
    from babel import Locale, localedata

    times = _TIMES.get(code, "").split()
    days, months = times[:3], []
    if localedata.exists(code):
        locale = Locale(code)
        days += locale.days["format"]["wide"].values()
        months = [
            name.rstrip(".")
            for width in ("wide", "abbreviated")
            for name in locale.months["format"][width].values()
        ]

    def one_of(names: list[str]) -> str:
        return "(?:" + ("|".join(names) or r"\b\B") + ")"

    # Months keep their case, since a march is no month.
    word = rf"^(?i:{one_of(times + days)}s?)$|^{one_of(months)}(?:\p{{Ll}}?\.)?$"
    return rf"{word}|^#\w*(?i:{one_of(days)})\d*$|^#\w*{one_of([day.title() for day in days])}\p{{Lu}}"
