"""RSS and Atom files."""

import time
from typing import Any

import feedparser

from explorer.errors import InputError
from explorer.readers.markup import parse, visible_text
from explorer.readers.records import record_table
from explorer.readers.table import InputFile, Table


def read_feed(file: InputFile) -> Table:
    with file.path.open("rb") as stream:  # given a name or bytes, feedparser might take them for an address
        parsed = feedparser.parse(stream, resolve_relative_uris=False, sanitize_html=False)
    fault = parsed.get("bozo_exception")
    if not parsed.entries and fault:
        raise InputError(f"{file.name} is not a readable RSS or Atom feed: {fault}.")
    outlet = _text(parsed.feed.get("title_detail"))
    format = "Atom" if parsed.get("version", "").startswith("atom") else "RSS"
    table = record_table(file.name, format, (_record(entry, outlet) for entry in parsed.entries))
    if hasattr(fault, "getLineNumber"):
        table.notes.append(f"the XML is faulty at line {fault.getLineNumber()}; the feed may be cut off")
    return table


def _record(entry: Any, outlet: str) -> dict[str, Any]:
    bodies = map(_text, [*entry.get("content", []), entry.get("summary_detail")])
    moment = entry.get("published_parsed") or entry.get("updated_parsed")
    return {
        "id": entry.get("id") or entry.get("link"),
        "title": _text(entry.get("title_detail")),
        "text": max(bodies, key=len),
        "date": time.strftime("%Y-%m-%d %H:%M:%S", moment) if moment else entry.get("published"),
        "source": entry.get("source", {}).get("title") or outlet,
        "url": entry.get("link"),
        "authors": [author["name"] for author in entry.get("authors", []) if author.get("name")],
        "categories": [tag["term"] for tag in entry.get("tags", []) if tag.get("term")] or None,
    }


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return visible_text(parse(detail["value"])) if "html" in detail["type"] else detail["value"]
