"""The state of the dashboard as a flat JSON record, which is both the address and the settings file.

{"corpus": "demo:news", "tab": "topics", "query": "korea", "since": "2017-03-01", "sources": ["cnn.com"],
 "steps": [{"label": ..., "rows": ..., "check": ...}], "names": {label: name}, "topics.top": 20}
"""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, urlencode

from explorer.errors import InputError
from explorer.views.session import Filters, Session, Step

if TYPE_CHECKING:
    from explorer.corpus.corpus import Corpus

LONGEST_ADDRESS = 30_000  # The server refuses a request head of 64 KB, and the address can be in it twice.


def selection_state(session: Session) -> dict[str, Any]:
    filters = session.filters
    state = {
        "query": filters.query,
        "since": filters.since and filters.since.isoformat(),
        "until": filters.until and filters.until.isoformat(),
        "sources": list(filters.sources),
        "steps": [dict(_pack(step, session.whole)) for step in session.steps],
        "names": dict(session.names),
    }
    return {name: value for name, value in state.items() if value}


def restore_selection(session: Session, state: Mapping[str, Any]) -> None:
    """Give a session the selection and the topic names of a state."""
    try:
        since, until = (
            date.fromisoformat(state[end]) if state.get(end) else None for end in ("since", "until")
        )
        sources = state.get("sources", [])
        sources = [sources] if isinstance(sources, str) else sources
        filters = Filters(str(state.get("query", "")), since, until, tuple(map(str, sources)))
        steps = tuple(_unpack(step, session.whole) for step in state.get("steps", ()))
        names = {str(label): str(name) for label, name in state.get("names", {}).items()}
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError("The saved selection is damaged or cut short, so it was not restored.") from error
    session.names = names
    session.narrow(filters, steps)


def page_settings(state: Mapping[str, Any], page: str) -> dict[str, Any]:
    prefix = f"{page}."
    return {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}


def to_address(state: Mapping[str, Any]) -> str:
    """The query string of a state. Text stands as it is, unless it would be read back as something else."""
    pairs = {
        name: value
        if isinstance(value, str) and _read(value) == value
        else json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
        for name, value in state.items()
    }
    return urlencode(pairs, safe=":,", quote_via=quote)


def from_address(query_string: str) -> dict[str, Any]:
    """The state in a query string. The token is no part of it."""
    pairs = parse_qsl(query_string, keep_blank_values=True)
    return {name: _read(text) for name, text in pairs if name != "token"}


def _read(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _check(step: Step, corpus: Corpus) -> int:
    from explorer.export.sameness import rows_check

    return rows_check(corpus.index, step.rows)


@lru_cache(maxsize=8)  # The address is written again after every click.
def _pack(step: Step, corpus: Corpus) -> dict[str, Any]:
    import numpy as np

    mask = np.zeros(corpus.index.size, dtype=bool)
    mask[step.rows] = True
    rows = base64.urlsafe_b64encode(zlib.compress(np.packbits(mask).tobytes())).decode()
    return {"label": step.label, "rows": rows, "check": _check(step, corpus)}


def _unpack(packed: Mapping[str, Any], corpus: Corpus) -> Step:
    import numpy as np

    size = corpus.index.size
    bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed["rows"]), size // 8 + 1)
    step = Step(np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8))[:size]), str(packed["label"]))
    if _check(step, corpus) != packed["check"]:
        raise InputError(
            f"“{step.label}” was selected among other documents than these, or from files added in another "
            "order, so it was not restored."
        )
    return step
