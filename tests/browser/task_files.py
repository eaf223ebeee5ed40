"""Invented files, as a journalist, a PhD student and a social scientist would bring them."""

import random

import polars as pl

from tests.news import SENTENCES
from tests.posts import word

STORIES = [
    ("Maria Lopez", "Harbour Union", "Lisbon", "housing tenants evictions landlords flats shelter"),
    ("Peter Walsh", "Space Agency", "Canberra", "rent offices leases deposits hangars mortgage"),
    ("Anna Berg", "Health Ministry", "Oslo", "vaccine clinics nurses measles doses outbreak"),
]
# Each outlet's articles on each story, in the months from January to April.
COVERAGE = {
    "Herald": [(2, 2, 10), (9, 3, 2), (2, 2, 10), (2, 1, 9)],
    "Courier": [(3, 3, 6), (2, 2, 8), (3, 3, 6), (2, 3, 7)],
}
MARRIED_NAME = "Maria Torres"  # what the Courier calls Maria Lopez

FIELDS = {
    "reefs": "coral reefs, ocean warming, algae blooms, fish larvae, lagoon sediment",
    "crops": "wheat yields, soil moisture, irrigation canals, fertiliser prices, harvest dates",
    "lungs": "lung tumours, chest scans, biopsy samples, smoking history, tissue slides",
}
YEARS = range(2000, 2024)
PAPERS_A_YEAR = 24
BOILERPLATE = "Elsevier"

THEMES = {
    "Klima": "Kohle Windkraft Emissionen Erwärmung Solarstrom Dürre Gletscher Kraftwerk",
    "Migration": "Asyl Grenze Flüchtlinge Visum Abschiebung Zuwanderung Integration Aufenthalt",
    "Rente": "Beiträge Ruhestand Altersarmut Vorsorge Senioren Pension Lebensarbeit Witwen",
    "Fußball": "Stadion Trainer Elfmeter Torwart Tabelle Abstieg Pokal Stürmer",
}


def articles():
    """No day is above 12, so the dates could be read either way. The last three rows are faulty."""
    lots, rows = random.Random(0), []
    for outlet, months in COVERAGE.items():
        for month, sizes in enumerate(months, 1):
            for (person, body, place, words), size in zip(STORIES, sizes, strict=True):
                name = MARRIED_NAME if (outlet, person) == ("Courier", "Maria Lopez") else person
                for at in range(size):
                    parts = {"person": name, "body": body, "place": place}
                    text = " ".join(
                        sentence.format(*lots.sample(words.split(), 6), number=lots.randrange(999), **parts)
                        for sentence in lots.sample(SENTENCES, 4)
                    )
                    title, link = f"More on {words.split()[0]}", f"https://example.org/{len(rows)}"
                    rows.append((title, text, outlet, f"{at + 1:02}/{month:02}/2024", link))
    undated = ("Weather", "It was mild.", "Herald", "soon", None)
    rows += [(None, None, "Herald", "01/01/2024", None), undated, rows[-1]]
    return pl.DataFrame(rows, ["Headline", "Text", "Outlet", "Date", "Link"], orient="row")


def papers():
    """Each cites its field's last three papers and a book. Each year's new method spreads three years later."""
    lots, found = random.Random(0), []
    for year in YEARS:
        for at in range(PAPERS_A_YEAR):
            field, number = list(FIELDS)[at % 3], len(found)
            first, second, third = lots.sample(FIELDS[field].split(", "), 3)
            tool = lots.choice(["ML", "machine learning"]) if year >= 2020 else "a survey"
            method = word("meth", year - min(at, 3))
            found.append(
                {
                    "field": field,
                    "title": f"On {first} and {second} at site {number}",
                    "abstract": f"We relate {first} to {third} with {tool} in {number} plots. "
                    f"The {method} of {second} is in {BOILERPLATE} table {number}.",
                    "author": f"{word('Ka', at)}, A.",
                    "year": year,
                    "doi": f"10.1000/p{number}",
                    "cites": [f"10.1000/p{old}" for old in range(number - 9, number, 3) if old >= 0],
                }
            )
    found[0]["abstract"] = ""
    return found


def scopus_csv(found):
    rows = [
        {
            "Authors": paper["author"],
            "Title": paper["title"],
            "Year": paper["year"],
            "Source title": f"Journal of {paper['field']}",
            "DOI": paper["doi"],
            "Abstract": paper["abstract"] or "[No abstract available]",
            "References": "; ".join(
                f"Lee A., A work, (1999), DOI {doi}" for doi in [*paper["cites"], "10.1000/book"]
            ),
            "Source": "Scopus",
            "EID": f"2-s2.0-{paper['doi'][9:]}",
        }
        for paper in found
    ]
    return pl.DataFrame(rows).write_csv()


def wos_text(found):
    record = (
        "PT J\nAU {author}\nTI {title}\nSO Journal of {field}\nAB {abstract}\nCR {references}\n"
        "PY {year}\nPD MAR\nDI {doi}\nUT WOS:{number}\nER\n\n"
    )
    records = (
        record.format(
            references="\n   ".join(
                f"Lee A, 1999, J WORK, DOI {doi}" for doi in [*paper["cites"], "10.1000/book"]
            ),
            number=paper["doi"][9:],
            **paper,
        )
        for paper in found
    )
    return f"FN Clarivate Analytics Web of Science\nVR 1.0\n{''.join(records)}EF\n"


def posts():
    """Four weeks from Monday 1 January. In the third, the parties post on little but the climate."""
    lots, rows = random.Random(0), []
    for number in range(672):
        day, group = number // 24 + 1, ("Parteien", "Verbände")[number % 2]
        is_spike = group == "Parteien" and 15 <= day <= 21 and lots.random() < 0.8
        theme = "Klima" if is_spike else lots.choice(list(THEMES))
        words = lots.sample(THEMES[theme].split(), 4) + [word("Wort", lots.randrange(90)) for _ in range(3)]
        words += [lots.choice([theme, f"#{theme}"])] * (lots.random() < 0.4)
        text = " und die ".join(lots.sample(words, len(words))) + '; das ist "nicht" für uns.'
        text = {0: f"RT @konto1: {text}", 1: f"@konto2 {text} https://example.org/{number}"}.get(
            number % 12, text
        )
        rows.append((str(1450000000000000001 + number), f"{day:02}.01.2024", group, text, theme))
    return pl.DataFrame(rows, ["ID", "Datum", "Gruppe", "Text", "Thema"], orient="row")
