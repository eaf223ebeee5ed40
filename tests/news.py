"""Three invented news stories, told by three outlets from January to the middle of March."""

import random
from datetime import date, timedelta

STORIES = [
    (24, "Maria Lopez", "Harbour Union", "Lisbon", "strike dockers wages cranes picket overtime"),
    (16, "Peter Walsh", "Space Agency", "Canberra", "rocket orbit satellite launch payload telescope"),
    (10, "Anna Berg", "Health Ministry", "Oslo", "vaccine clinics nurses measles doses outbreak"),
]
SENTENCES = [
    "On that day {person} told the {body} about the {0} and the {1}.",
    "The {body} in {place} counted {number} {2} after the {0}.",
    "It was in {place} that {person} spoke of the {3} and {4}.",
    "Few expect the {body} to answer {person} on the {0} or {5}.",
]


def news():
    """Columns for `make_corpus`."""
    lots, rows = random.Random(0), []
    for size, person, body, place, words in STORIES:
        for _ in range(size):
            sentences = [
                sentence.format(
                    *lots.sample(words.split(), 6),
                    person=person,
                    body=body,
                    place=place,
                    number=lots.randrange(999),
                )
                for sentence in lots.sample(SENTENCES, 4)
            ]
            day = date(2024, 1, 1) + timedelta(lots.randrange(75))
            rows.append(
                (" ".join(sentences), day.isoformat(), lots.choice(["courier", "herald", "herald", "post"]))
            )
    rows += [(f"The weather was mild for {days} days.", "2024-01-01", "post") for days in range(3, 8)]
    return dict(zip(("text", "date", "source"), map(list, zip(*rows, strict=True)), strict=True))
