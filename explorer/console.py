"""How the command line shows progress and records."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from explorer import progress
from explorer.wording import shortened

WIDEST_CELL = 70


@contextmanager
def progress_shown() -> Iterator[None]:
    """Show the reports of slow work on standard error: as a bar in a terminal, else as a line per stage."""
    bar: Any = None
    stages: set[str] = set()

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal bar
        if not sys.stderr.isatty():
            if stage not in stages:
                stages.add(stage)
                print(stage, file=sys.stderr)
            return
        from tqdm import tqdm

        if bar is None or bar.desc != stage:
            if bar is not None:
                bar.close()
            bar = tqdm(desc=stage, total=total, leave=False, unit="")
        bar.update(done - bar.n)

    try:
        with progress.watching(show):
            yield
    finally:
        if bar is not None:
            bar.close()


def print_records(records: list[dict[str, Any]], form: str) -> None:
    """Print records as "json", "csv" or an aligned "table"."""
    if form == "table":
        text = _aligned(records)
    elif form == "json":
        text = json.dumps(records, ensure_ascii=False, indent=1) + "\n"
    else:
        from explorer.export.tables import csv_text, table_of

        text = csv_text(table_of(records))
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _aligned(records: list[dict[str, Any]]) -> str:
    if not records:
        return ""
    lines = [list(records[0]), *([_cell(value) for value in record.values()] for record in records)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    # Control characters in a document must not steer the terminal.
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text[: 2 * WIDEST_CELL])
    return shortened(text, WIDEST_CELL)
