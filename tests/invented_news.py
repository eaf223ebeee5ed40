"""Invented news with known stories, spellings and furniture."""

import random
from datetime import date, timedelta

STORIES = {
    "harbour": (
        ["Maria Okafor", "Lisbon", "Portugal"],
        "harbour strike dockers cargo wages cranes containers picket",
    ),
    "vaccine": (
        ["Henrik Larsen", "World Health Organization", "Geneva"],
        "vaccine outbreak doses clinics fever nurses trial virus",
    ),
    "drought": (
        ["Kenya", "Nairobi", "Grace Mutua"],
        "drought cattle wells harvest herders rainfall maize reservoir",
    ),
}
SIZES = {"harbour": 30, "vaccine": 20, "drought": 12}
OUTLETS = ["alpha.example", "beta.example", "gamma.example"]
_FRAMES = [
    "Officials told {} about the {} and the {} after the {}.",
    "The {1} worried {0} because the {2} followed the {3}.",
    "A report from {} said that the {} would change the {} and the {}.",
]
_FILLER = "morning budget letter window market garden meeting bridge school winter kitchen ticket".split()  # noqa: SIM905


def invented_news():
    """Columns of 62 articles, a day apart. Every third has a dateline and share buttons."""
    draw = random.Random(1)
    stories = [story for story, size in SIZES.items() for _ in range(size)]
    draw.shuffle(stories)
    rows = []
    for number, story in enumerate(stories):
        names, words = STORIES[story][0], STORIES[story][1].split()
        spelled = [*names, *(_short(name) for name in names)]
        text = " ".join(
            draw.choice(_FRAMES).format(name, *draw.sample(words, 2), draw.choice(_FILLER))
            for name in spelled
        )
        if number % 3 == 0:
            text = f"OSLO (Newswire) - {text}\nShare this story on Facebook or Twitter."
        day = date(2024, 1, 10) + timedelta(days=number)
        rows.append((f"n{number}", f"More on the {words[0]}", text, str(day), OUTLETS[number % 3], story))
    return dict(
        zip(
            ["id", "title", "text", "date", "source", "story"],
            map(list, zip(*rows, strict=True)),
            strict=True,
        )
    )


def _short(name):
    words = name.split()
    return "".join(word[0] for word in words) if len(words) == 3 else words[-1]
