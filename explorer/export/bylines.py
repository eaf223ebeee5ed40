"""What stands around a listed document's text, on the page and in the report."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from explorer.corpus.index import Index
from explorer.wording import day_text, shortened

WEB_LINK = re.compile(r"https?://\S+", re.IGNORECASE)
NAMED_AUTHORS, LONGEST_HEADLINE = 3, 160


def headline(document: Mapping[str, Any]) -> str:
    return shortened(document["title"] or document["text"], LONGEST_HEADLINE)


def byline(index: Index, document: Mapping[str, Any]) -> str:
    """Its authors, source and date."""
    authors, day = document["authors"], document["date"]
    is_year = day and (day.month, day.day) == (1, 1) and _is_dated_by_year(index)
    facts = [
        "; ".join(authors[:NAMED_AUTHORS]) + " and others" * (len(authors) > NAMED_AUTHORS),
        document["source"],
        day and (str(day.year) if is_year else day_text(day)),
    ]
    return " · ".join(dict.fromkeys(filter(None, facts)))


def web_link(url: str | None) -> str:
    """The address, if it is safe to follow."""
    return url if url and WEB_LINK.fullmatch(url) else ""


@lru_cache(maxsize=1)
def _is_dated_by_year(index: Index) -> bool:
    """Whether most dates fall on 1 January, as those of papers do."""
    is_new_year = index.table["date"].dt.ordinal_day() == 1
    return is_new_year.sum() > is_new_year.count() / 2
