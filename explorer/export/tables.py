"""Records as tables that are safe to open in a spreadsheet."""

import csv
import io
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(records: list[dict[str, Any]]) -> str:
    """Records as CSV. Lists are joined by semicolons, and text that looks like a formula gets a leading '."""
    output = io.StringIO()
    if records:
        rows = [records[0].keys(), *(record.values() for record in records)]
        csv.writer(output).writerows(map(_cell, row) for row in rows)
    return output.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return "'" + value if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
