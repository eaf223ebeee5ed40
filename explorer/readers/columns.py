"""Which column holds which field of a document."""

import re
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from explorer.errors import InputError
from explorer.readers.cells import as_text
from explorer.readers.dates import readable_share
from explorer.readers.table import ROW

Columns = Mapping[str, str | Sequence[str] | None]  # as the user gives them
ColumnMap = dict[str, tuple[str, ...]]

# The likeliest name first. Case, spaces and punctuation do not count.
USUAL_NAMES = {
    "id": """idstr id docid documentid dokumentid articleid tweetid postid paperid recordid storyid
        storiesid messageid commentid statusid itemid newsid textid uid uuid guid identifier pmid""",
    "title": """title headline articletitle documenttitle papertitle posttitle newstitle webtitle heading
        titel überschrift schlagzeile titre título titulo titular kop subject betreff""",
    "text": """fulltext text body content articletext bodytext articlebody maintext storytext plaintext
        textcontent rawcontent contents abstract abstractnote selftext tweettext tweet posttext message
        volltext inhalt texte contenu texto contenido tekst inhoud article story post speech transcript
        reviewtext review commenttext comment document artikel beitrag nachricht rede summary description
        shortdescription zusammenfassung beschreibung résumé resumen samenvatting caption response answer
        snippet excerpt""",
    "date": """date publicationdate publishdate publisheddate datepublished publishedat published pubdate
        publishedon webpublicationdate datepublish publishtime createdat createdutc datetime timestamp
        postedat posted postdate dateposted created datecreated creationdate createddate datum
        veröffentlicht erscheinungsdatum zeitstempel fecha time zeit day year publicationyear pubyear jahr
        année año jaar""",
    "source": """sourcetitle source outlet sourcename newsoutlet mediaoutlet medianame publication
        publicationname publicationtitle newspaper journal venue media medium publisher sitename site website
        domain subreddit channel quelle zeitung fuente medio bron krant""",
    "url": """url link articleurl articlelink weburl permalink sourceurl sourcelink articlesourcelink uri
        enlace lien""",
    "authors": """authors author authorname authornames byline creator creators writer screenname
        userscreenname username authorusername userusername user handle account speaker reporter autor
        autoren autorin verfasser auteur auteurs autores redner authorid userid""",
    "links": "links references referencedworks citedreferences cites refs outlinks citations",
}
FIELDS = ("id", "title", "text", "date", "source", "url", "authors", "links")
_NAMES = {field: names.split() for field, names in USUAL_NAMES.items()}
_KNOWN = frozenset(name for names in _NAMES.values() for name in names)
_SURELY_TEXT = _NAMES["text"][: _NAMES["text"].index("article")]  # the later names may stand beside the text
PROSE_WORDS = 8  # beside a title, an unknown column must hold this many words on average to be the text


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def named(columns: Columns | None) -> ColumnMap:
    """The user's choice in one shape. A field set to "" or None has no column."""
    chosen: ColumnMap = {}
    for field, names in (columns or {}).items():
        if field not in FIELDS:
            raise InputError(f"'{field}' is not a field of a document. Choose from {', '.join(FIELDS)}.")
        listed = names if isinstance(names, list | tuple) else [names]
        chosen[field] = tuple(str(name) for name in listed if name not in ("", None))
    return chosen


def known_count(cells: Iterable[str], chosen: ColumnMap) -> int:
    """How many of these cells are usual or chosen column names."""
    keys = {name_key(cell) for cell in cells if len(cell) < 100}
    return len(keys & (_KNOWN | {name_key(name) for names in chosen.values() for name in names}))


def find_column(name: str, present: Sequence[str]) -> str | None:
    if name in present:
        return name
    return next((column for column in present if name_key(column) == name_key(name) != ""), None)


def by_usual_names(sample: pl.DataFrame, chosen: ColumnMap) -> ColumnMap:
    """`chosen`, and for each other field the likeliest column whose values suit it."""
    mapping = dict(chosen)
    for field in FIELDS:
        if field in mapping:
            continue
        # A link or an author that was chosen as the id or the source stays a link or an author.
        shared = {"id", "source"} & chosen.keys() if field in ("url", "authors", "title") else set()
        taken = {name for other, names in mapping.items() if other not in shared for name in names} | {ROW}
        rank = {key: place for place, key in enumerate(_NAMES[field])}
        candidates = [name for name in sample.columns if name not in taken and name_key(name) in rank]
        candidates = [name for name in candidates if _suits(field, sample[name])]
        if candidates:
            best = min(candidates, key=lambda name: (_is_empty(sample[name]), rank[name_key(name)]))
            mapping[field] = (best,)
    return {field: mapping[field] for field in FIELDS if field in mapping}


def recognise(sample: pl.DataFrame, chosen: ColumnMap, notes: list[str]) -> ColumnMap:
    """The columns of each field, judged by their names and, where those say nothing, by their values."""
    mapping = by_usual_names(sample, chosen)
    taken = {name for names in mapping.values() for name in names} | {ROW}
    free = [column for column in sample if column.name not in taken and not _is_empty(column)]
    addresses = [column.name for column in free if _share(column, r"^\s*https?://\S+\s*$") > 0.9]
    # Several such columns could be a picture's or a profile's as well.
    if "url" not in mapping and len(addresses) == 1:
        mapping["url"] = (addresses[0],)
    text = mapping.get("text", ())
    if "text" not in chosen and not any(name_key(name) in _SURELY_TEXT for name in text):
        words = {column.name: _mean_words(column) for column in free if column.dtype == pl.String}
        rivals = [_mean_words(sample[name]) for name in mapping.get("title", ())]
        rivals += [3 * _mean_words(sample[name]) for name in text]
        longest = max(words, key=lambda name: words[name], default=None)
        if longest and words[longest] >= (max(PROSE_WORDS, *rivals) if rivals else 2):
            mapping["text"] = (longest,)
            notes.append(f"the text was taken from '{longest}', the column with the most words")
    if (
        "url" in mapping
        and "source" not in chosen
        and all(_is_empty(sample[n]) for n in mapping.get("source", ()))
    ):
        mapping.pop("source", None)  # the link's host will stand in
    if "date" in mapping and "date" not in chosen:
        mapping["date"] += _rest_of_date(sample[mapping["date"][0]], free)
    if "date" not in mapping:
        dated = [column.name for column in free if _holds_dates(column)]
        if len(dated) == 1:
            mapping["date"] = (dated[0],)
        elif dated:
            notes.append(f"no date was taken: choose one of {quoted(dated)} with --date")
    return {field: mapping[field] for field in FIELDS if field in mapping}


def _rest_of_date(start: pl.Series, free: list[pl.Series]) -> tuple[str, ...]:
    """The month and day beside a year, or the time beside a date."""
    found, text = list[pl.Series](), as_text(start)
    if _share(text, r"^\d{4}$") > 0.9:
        parts = {
            "month monat mois mes maand": r"^(0?[1-9]|1[0-2]|\p{L}+\.?)$",
            "day tag jour día dag": r"^\d\d?$",
        }
    else:
        parts = {} if _share(text, ":") else {"time uhrzeit zeit heure hora tijd": r"^\d\d?:\d\d"}
    for names, pattern in parts.items():
        fitting = [c for c in free if name_key(c.name) in names.split() and _share(as_text(c), pattern) > 0.9]
        if not fitting:
            break
        found.append(fitting[0])
    return tuple(column.name for column in found)


def names_words(keys: Iterable[str]) -> bool:
    """Whether any of these is a usual name of a title or a text."""
    return not {name_key(key) for key in keys}.isdisjoint(_NAMES["title"] + _NAMES["text"])


def quoted(names: Sequence[str]) -> str:
    shown = [f"'{name[:60]}'" for name in names if name != ROW]
    return ", ".join(shown[:40]) + ", ..." * (len(shown) > 40)


def _values(column: pl.Series) -> pl.Series:
    values = column.drop_nulls()
    return values.filter(values.str.contains(r"\S")) if values.dtype == pl.String else values


def _is_empty(column: pl.Series) -> bool:
    return _values(column).is_empty()


def _share(column: pl.Series, pattern: str) -> float:
    values = _values(column)
    if values.is_empty() or values.dtype != pl.String:
        return 0
    return int(values.str.contains(pattern).sum()) / values.len()


def _mean_words(column: pl.Series) -> float:
    values = _values(column).cast(pl.String).str.slice(0, 2_000)
    return int(values.str.count_matches(r"(?:^|\s)[^\s\p{L}]*\p{L}").sum()) / max(values.len(), 1)


def _holds_dates(column: pl.Series) -> bool:
    """Whether a column of any name holds full dates. Bare numbers could be anything."""
    if column.dtype in (pl.Date, pl.Datetime):
        return True
    return _share(column, r"^.{0,20}\d{4}.{0,30}$") > 0.9 > _share(column, r"^[\d.,]+$") and (
        readable_share(_values(column)) > 0.9
    )


def _suits(field: str, column: pl.Series) -> bool:
    """Names such as "citations", "post" and "time" also stand for counts and clock times."""
    key = name_key(column.name)
    if _is_empty(column) or key == field:
        return True
    if field == "date":
        return readable_share(_values(column)) >= 0.5
    if field == "text" or key == "citations":
        return not column.dtype.is_numeric() and _share(column, r"^\s*([\d.,]+|https?://\S+)\s*$") < 0.9
    return True
