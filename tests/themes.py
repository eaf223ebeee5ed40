"""Invented documents whose themes are known, for the tests of categories."""

import random

THEMES = {
    "sport": [
        "match",
        "goal",
        "coach",
        "league",
        "stadium",
        "striker",
        "referee",
        "trophy",
        "tennis",
        "racket",
        "umpire",
        "derby",
    ],
    "health": [
        "doctor",
        "nurse",
        "vaccine",
        "clinic",
        "patient",
        "surgery",
        "therapy",
        "virus",
        "diet",
        "insulin",
        "kidney",
        "pharmacy",
    ],
    "business": [
        "profit",
        "market",
        "investor",
        "merger",
        "revenue",
        "export",
        "dividend",
        "bond",
        "audit",
        "tariff",
        "broker",
        "invoice",
    ],
    "cooking": [
        "recipe",
        "oven",
        "garlic",
        "butter",
        "flour",
        "onion",
        "sauce",
        "pastry",
        "simmer",
        "saucepan",
        "nutmeg",
        "whisk",
    ],
}
PHRASES = {
    "sport": "penalty shootout",
    "health": "blood pressure",
    "business": "Bank of England",
    "cooking": "olive oil",
}
FILLER = [f"{a}{b}{c}" for a in ("bal", "dor", "fen", "gim", "hul") for b in "aeiou" for c in "kmptx"]


def themed(sizes, *, naming=0.3, seed=0):
    """Columns of documents. A share `naming` of them say their theme's name; earlier words are commoner."""
    dice = random.Random(seed)
    themes = [theme for theme, size in sizes.items() for _ in range(size)]

    def text(theme):
        words = dice.choices(THEMES[theme], [1 / rank for rank in range(1, 13)], k=8) + dice.choices(
            FILLER, k=14
        )
        words += [theme] * (dice.random() < naming) + [PHRASES[theme]] * (dice.random() < 0.4)
        return " the ".join(dice.sample(words, len(words))) + "."

    return {
        "text": [text(theme) for theme in themes],
        "theme": themes,
        "date": [f"2024-{row % 3 + 1:02}-{row % 28 + 1:02}" for row in range(len(themes))],
        "source": [("Courier", "Herald")[row % 2] for row in range(len(themes))],
    }
