"""What became of every row of an import."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from explorer.wording import counted

Outcome = Literal["merged", "dropped", "note"]
SHOWN_RANGES = 12
SHOWN_FILES = 30


@dataclass
class FileReport:
    """The account of one table. Rows are numbered as a spreadsheet shows them, records from 1."""

    name: str
    format: str
    unit: str = "row"
    mapping: dict[str, tuple[str, ...]] = field(default_factory=dict)
    kept: int = 0
    rows: dict[tuple[Outcome, str], list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def record(self, outcome: Outcome, reason: str, rows: Iterable[int]) -> None:
        if rows := list(rows):
            self.rows.setdefault((outcome, reason), []).extend(rows)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def count(self, outcome: Outcome) -> int:
        return sum(len(rows) for (kind, _), rows in self.rows.items() if kind == outcome)

    @property
    def read(self) -> int:
        return self.kept + self.count("merged") + self.count("dropped")

    @property
    def remarks(self) -> list[str]:
        """Everything that did not go as a matter of course, one line each."""
        return self.notes + [
            f"{len(rows):,} {'kept' if outcome == 'note' else outcome}, {reason}: "
            f"{self.unit}{'s' * (len(rows) > 1)} {_ranges(rows)}"
            for (outcome, reason), rows in self.rows.items()
        ]

    def __str__(self) -> str:
        lines = [f"{self.name} ({self.format}): {self.read:,} read, {self.kept:,} kept"]
        if self.mapping:
            pairs = (f"{role} = {' + '.join(names)}" for role, names in self.mapping.items())
            lines.append("columns: " + ", ".join(pairs))
        return "\n  ".join(lines + self.remarks)


@dataclass
class ImportReport:
    """Every row read is kept, merged or dropped. `gaps` and the references describe the whole corpus."""

    files: list[FileReport] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # a message for each file that was not read
    notes: list[str] = field(default_factory=list)
    language: str | None = None  # the name of the one recognised for a new corpus; empty if it was unclear
    total: int = 0
    gaps: dict[str, int] = field(default_factory=dict)
    references: int = 0
    matched: int = 0

    def describe(self, documents: pl.DataFrame, *, references: int, matched: int) -> None:
        self.total, self.references, self.matched = documents.height, references, matched
        self.gaps = documents.select(
            (pl.col("title", "text") == "").sum(),
            pl.col("date", "source", "url").null_count(),
            (pl.col("authors", "links").list.len() == 0).sum(),
        ).row(0, named=True)

    @property
    def read(self) -> int:
        return sum(file.read for file in self.files)

    @property
    def kept(self) -> int:
        return sum(file.kept for file in self.files)

    @property
    def merged(self) -> int:
        return sum(file.count("merged") for file in self.files)

    @property
    def dropped(self) -> int:
        return sum(file.count("dropped") for file in self.files)

    @property
    def remarks(self) -> list[str]:
        """What someone who did not ask for the report should still hear."""
        about_rows = [f"{file.name}: {remark}" for file in self.files for remark in file.remarks]
        notes = self.notes + (self._about_language() if self.language != "English" else [])
        return _first(about_rows + [f"Skipped: {message}" for message in self.skipped]) + notes

    def _about_language(self) -> list[str]:
        if self.language is None:
            return []
        how = "recognised from the text" if self.language else "as the text does not show its language"
        name = self.language or "English"
        return [f"Read as {name}, {how}. Name another with --language CODE (in Python, language=...)."]

    def __str__(self) -> str:
        lines = [
            f"Read {self.read:,}: kept {self.kept:,}, merged {self.merged:,}, dropped {self.dropped:,}. "
            f"The corpus holds {counted(self.total)}.",
            *_first([str(file) for file in self.files]),
            *_first([f"Skipped: {message}" for message in self.skipped]),
            *self.notes,
            *self._about_language(),
        ]
        if gaps := [f"{name} {count:,}" for name, count in self.gaps.items() if count]:
            lines.append("Documents without: " + ", ".join(gaps))
        if self.references:
            lines.append(
                f"References: {self.matched:,} of {self.references:,} "
                f"({self.matched / self.references:.1%}) matched a document in the corpus"
            )
        return "\n".join(lines)

    __repr__ = __str__


def _first(lines: list[str]) -> list[str]:
    rest = len(lines) - SHOWN_FILES
    return lines[:SHOWN_FILES] + [f"... and {rest:,} more"] * (rest > 0)


def _ranges(rows: list[int]) -> str:
    spans: list[list[int]] = []
    for row in sorted(rows):
        if spans and row <= spans[-1][1] + 1:
            spans[-1][1] = row
        elif len(spans) < SHOWN_RANGES:
            spans.append([row, row])
        else:
            spans.append([])
            break
    return ", ".join("-".join(map(str, dict.fromkeys(span))) or "..." for span in spans)
