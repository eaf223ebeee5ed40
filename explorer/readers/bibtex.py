"""BibTeX, as reference managers, Scopus and Web of Science write it."""

import re
from collections.abc import Iterator

import bibtexparser
import polars as pl
from bibtexparser import model
from pylatexenc.latex2text import LatexNodes2Text

from explorer.readers.decoding import read_text
from explorer.readers.records import record_batches
from explorer.readers.report import FileReport
from explorer.readers.table import InputFile, Table

VERBATIM = ("doi", "url", "file", "unique-id", "cited-references", "references")
_latex = LatexNodes2Text(math_mode="text")


def read_bibtex(file: InputFile) -> Table:
    records, broken = [], []
    for block in bibtexparser.parse_string(read_text(file.path)).blocks:
        line = (block.start_line or 0) + 1
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = block.ignore_error_block or block  # different works often share a key
        if isinstance(block, model.Entry):
            fields = {
                field.key.lower(): _plain(field.key.lower(), str(field.value)) for field in block.fields
            }
            records.append((line, fields | {"citation key": block.key, "entry type": block.entry_type}))
        elif isinstance(block, model.ParsingFailedBlock):
            broken.append(line)
    frames = list(record_batches(records))

    def batches(report: FileReport) -> Iterator[pl.DataFrame]:
        report.record("dropped", "not valid BibTeX (a missing brace or comma?)", broken)
        return iter(frames)

    return Table(file.name, "BibTeX", batches, "line")


def _plain(key: str, value: str) -> str:
    while re.fullmatch(r"\{[^{}]*\}", value):
        value = value[1:-1]
    if key == "cited-references":  # Web of Science ends each with a full stop and a new line
        value = re.sub(r"\.\s*\n\s*|\.\}*$", "; ", value)
    value = " ".join(value.split())
    if key == "author":  # a name in braces is one name, even with "and" in it
        value = re.sub(r" (?:and|AND) (?![^{]*\}(?:$| and ))|(?<=\}) and ", "; ", value)
        value = value.removesuffix("; others")
    if key in VERBATIM or "\\" not in value:
        return re.sub(r"[{}]|\\(?=[_&%#])", "", value)
    # Databases write %, & and a lone $ as they are, where LaTeX would see commands.
    bare = r"(?<!\\)([%&#$])" if value.replace(r"\$", "").count("$") % 2 else r"(?<!\\)([%&#])"
    return _latex.latex_to_text(re.sub(bare, r"\\\1", value))
