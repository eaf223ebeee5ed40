"""Words that say when, and are no subject by themselves."""

from functools import cache

# The first three of each language also end the names of occasions, such as Earth Day.
_TIMES = {
    "en": "day week month year today tomorrow yesterday tonight morning afternoon evening night weekend "
    "anniversary birthday holiday",
    "de": "tag woche monat jahr heute morgen gestern abend nacht wochenende jahrestag geburtstag feiertag",
    "fr": "jour journée semaine mois année demain hier matin soir nuit week-end anniversaire",
    "es": "día semana mes año hoy mañana ayer tarde noche aniversario cumpleaños",
    "nl": "dag week maand jaar vandaag morgen gisteren avond nacht weekend verjaardag",
}


def occasion_words(code: str) -> list[str]:
    return _TIMES.get(code, "").split()[:3]


@cache
def time_pattern(code: str) -> str:
    """Matches a word for a time, and a hashtag that holds one, such as #FollowFriday or #EarthDay2024."""
    from babel import Locale, localedata

    times, days, months = _TIMES.get(code, "").split(), occasion_words(code), []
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
