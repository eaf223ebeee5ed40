"""Records written as one tag and value a line: RIS, Web of Science plain text and PubMed's MEDLINE."""

import re
from collections.abc import Iterator

import rispy

from explorer.errors import InputError
from explorer.readers.decoding import read_text
from explorer.readers.records import record_table
from explorer.readers.table import InputFile, Table

# Tags whose lines are separate items. The lines of any other tag continue one text.
LISTS = {
    "RIS": {"AU", "A1", "A2", "A3", "ED", "KW", "AD", "CR"},
    "Web of Science": {"AU", "AF", "BA", "BF", "BE", "CA", "GP", "CR", "C1"},
    "PubMed": {"AU", "FAU", "CN", "MH", "OT", "PT", "LA", "IS", "AUID", "PHST", "GR", "RN"},
}
LINES = {
    "RIS": r"([A-Z][A-Z0-9]) {1,2}[-–](?: |$)(.*)",
    "Web of Science": r"([A-Z][A-Z0-9])(?: |$)(.*)",
    "PubMed": r"([A-Z]{2,4}) *[-–](?: |$)(.*)",
}
FIRST_TAGS = {"RIS": "TY", "Web of Science": "PT", "PubMed": "PMID"}


class _OwnNames(dict[str, str]):
    def __missing__(self, tag: str) -> str:
        return tag

    def __contains__(self, tag: object) -> bool:
        return True


class _Parser(rispy.RisParser):
    """Keeps every tag under its own name, and every line apart."""

    def __init__(self, format: str) -> None:
        super().__init__(mapping=_OwnNames(), list_tags=_OwnNames(), delimiter_tags_mapping={})
        self.START_TAG, self._line = FIRST_TAGS[format], re.compile(LINES[format])

    def parse_line(self, line: str) -> tuple[str | None, str]:
        match = self._line.match(line)
        return (match[1], match[2].strip()) if match else (None, line.strip())


def read_tagged(file: InputFile, format: str) -> Table:
    text = read_text(file.path).replace("\ufeff", "")  # exports joined into one file keep their marks
    text = text.replace("\xa0", " ")  # as in records copied from a web page
    if format == "PubMed":  # has no closing tag
        text = re.sub(r"\n(?=PMID-)|\Z", "\nER  -\n", text)
    parser = _Parser(format)
    lines = [line for line in text.split("\n") if line.strip()]
    records = parser.parse_lines(iter(lines))
    begun = sum(
        line.startswith(parser.START_TAG) and parser.parse_line(line)[0] == parser.START_TAG for line in lines
    )
    if begun > len(records):
        raise InputError(
            f"{file.name} begins {begun:,} records but closes only {len(records):,} with 'ER'. "
            "It is probably cut off: export it again."
        )
    return record_table(file.name, format, _joined(records, format))


def _joined(records: list[dict[str, list[str] | str]], format: str) -> Iterator[dict[str, str]]:
    for record in records:
        lines = {tag: value if isinstance(value, list) else [value] for tag, value in record.items() if tag}
        if format == "RIS":
            lines["UR"] = lines.get("UR", [])[:1]
            _move_references(lines)
        yield {tag: ("; " if tag in LISTS[format] else " ").join(value) for tag, value in lines.items()}


def _move_references(lines: dict[str, list[str]]) -> None:
    """Scopus puts them in a note."""
    notes = lines.get("N1", [])
    for place, line in enumerate(notes):
        if line.startswith("References:"):
            lines["N1"] = notes[:place]
            lines["CR"] = [item.removeprefix("References:").strip(" ;") for item in notes[place:]]
            return
