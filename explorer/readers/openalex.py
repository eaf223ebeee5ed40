"""OpenAlex works in JSON, under the column names of OpenAlex's CSV export."""

from typing import Any

KEPT = """id doi publication_date publication_year type language cited_by_count ids.pmid biblio.volume
    biblio.first_page primary_location.source.display_name primary_location.landing_page_url
    primary_topic.display_name"""


def flat(record: dict[str, Any]) -> dict[str, Any]:
    """A work as one row; any other record as it is."""
    identifier = record.get("id")
    if not (isinstance(identifier, str) and identifier.startswith("https://openalex.org/W")):
        return record
    if not any(key in record for key in ("authorships", "abstract_inverted_index", "primary_location")):
        return record

    def at(value: Any, path: str) -> Any:
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def each(key: str, path: str) -> str:
        return "|".join(filter(None, (at(item, path) for item in record.get(key) or [])))

    words = record.get("abstract_inverted_index") or {}
    places = sorted((int(place), word) for word, places in words.items() for place in places)
    return {path: at(record, path) for path in KEPT.split()} | {
        "display_name": record.get("title") or record.get("display_name"),
        "abstract": " ".join(word for _, word in places) or record.get("abstract"),
        "authorships.author.display_name": each("authorships", "author.display_name"),
        "keywords.display_name": each("keywords", "display_name"),
        "referenced_works": "|".join(record.get("referenced_works") or []),
    }
