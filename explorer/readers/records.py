"""JSON and JSON Lines. Numbers are read as the text they are written in, so that long ids stay whole."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import polars as pl

from explorer.errors import InputError
from explorer.readers import limits, openalex
from explorer.readers.columns import known_count, name_key, names_words
from explorer.readers.decoding import open_text, read_text
from explorer.readers.table import ROW, InputFile, Table, column_names, in_batches

Record = dict[str, Any]
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False).decode
_PARTS_OF_A_RECORD = ("authors", "author", "authorships", "links", "references")
_NO_RECORD = ("//", "#", "```")


def read_json(file: InputFile) -> Table:
    """One record a line, or one value that holds the records."""
    if _has_record_lines(file):
        return Table(file.name, "JSON Lines", lambda _: record_batches(_lines(file)), "line")
    limits.check_size(file.name, file.path.stat().st_size, limits.WHOLE_FILE_BYTES)
    value = _parsed(read_text(file.path), file.name, 1)
    batches = list(record_batches(enumerate(_records(value), 1)))
    return Table(file.name, "JSON", lambda _: iter(batches), "record")


def single_record(file: InputFile) -> Record | None:
    """The file's content, if that is one record with a title or a text."""
    if _has_record_lines(file):
        return None
    value = _parsed(read_text(file.path), file.name, 1)
    return value if isinstance(value, dict) and _has_words(value) and _records(value) == [value] else None


def record_table(name: str, format: str, records: Iterable[Record]) -> Table:
    """A table of the records that another reader has parsed."""
    batches = list(record_batches(enumerate(records, 1)))
    return Table(name, format, lambda _: iter(batches), "record", fixed=True)


def record_batches(numbered: Iterable[tuple[int, Any]]) -> Iterator[pl.DataFrame]:
    def frame(taken: list[tuple[int, Any]]) -> pl.DataFrame:
        records = [openalex.flat(item) if isinstance(item, dict) else {"text": item} for _, item in taken]
        found = list(_columns(records, "", 0))
        names = column_names(name for name, _ in found)
        numbers = pl.Series(ROW, [number for number, _ in taken], pl.UInt32)
        return pl.DataFrame(
            [numbers, *(column.alias(n) for n, (_, column) in zip(names, found, strict=True))]
        )

    return in_batches(numbered, frame)


def _has_record_lines(file: InputFile) -> bool:
    with open_text(file.path) as stream:
        lines = (line.strip() for line in iter(lambda: stream.readline(limits.DOCUMENT_CHARACTERS), ""))
        content = (line for line in lines if line and not line.startswith(_NO_RECORD))
        first, second = next(content, ""), next(content, "")
    declared = file.extension in (".jsonl", ".ndjson")
    return (
        first.startswith(("{", '"')) and first.rstrip(",").endswith(("}", '"')) and bool(second or declared)
    )


def _lines(file: InputFile) -> Iterator[tuple[int, Any]]:
    with open_text(file.path) as stream:
        for number, line in enumerate(stream, 1):
            if (line := line.strip()) and not line.startswith(_NO_RECORD):
                value = _parsed(line.removesuffix(","), file.name, number)
                # A page of an API's answer has no words of its own.
                if isinstance(value, dict) and "meta" in value and not _has_words(value):
                    yield from ((number, record) for record in _records(value))
                else:
                    yield number, value


def _parsed(text: str, name: str, first_line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, character {error.colno}"
        raise InputError(
            f"{name}, {where}: this is not valid JSON ({error.msg.removesuffix(' at')})."
        ) from None
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> InputError:
    return limits.LimitError(f"The JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels.")


def _records(value: Any) -> list[Any]:
    """The records in an array, in an API's wrapper, in pandas' layouts, or under their ids."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    if parts and known_count(value, {}) and not _wrapped(value, 0):
        if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
        if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
            return [{name: part[row] for name, part in value.items()} for row in parts[0]]
    if any(
        name_key(key) in ("text", "body", "content", "abstract", "doi") and not _wrapped(part, 0)
        for key, part in value.items()
    ):
        return [value]
    if parts and all(isinstance(part, dict) and _has_words(part) for part in parts):
        return [{"id": key} | part for key, part in value.items()]
    return _wrapped(value, 0) or [value]


def _has_words(record: Record) -> bool:
    return names_words(key for key, part in record.items() if isinstance(part, str))


def _wrapped(value: Any, depth: int) -> list[Record]:
    """The largest list of records near the top of `value`."""
    if isinstance(value, list):
        return value if value and all(isinstance(item, dict) for item in value) else []
    if not isinstance(value, dict) or depth > 2:
        return []
    lists = [
        _wrapped(part, depth + 1) for key, part in value.items() if name_key(key) not in _PARTS_OF_A_RECORD
    ]
    return max(lists, key=lambda records: sum(map(len, records)), default=[])


def _columns(records: list[Record], prefix: str, depth: int) -> Iterator[tuple[str, pl.Series]]:
    """A column for each key. Objects inside records give columns such as "user.name"."""
    if depth > limits.JSON_DEPTH:
        raise _too_deep()
    keys = dict.fromkeys(chain.from_iterable(records))
    column_names(keys)  # refuses too many before any is built
    for key in keys:
        values = [record.get(key) for record in records]
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {dict}:
            yield from _columns([value or {} for value in values], f"{prefix}{key}.", depth + 1)
        else:
            yield _whole(f"{prefix}{key}"), _column(key, values, kinds)


def _column(key: str, values: list[Any], kinds: set[type]) -> pl.Series:
    if list in kinds and known_count([key], {}):
        lists = [
            value.split(";") if isinstance(value, str) and not names_words([key]) else value
            for value in values
        ]
        lists = [value if isinstance(value, list) or value is None else [value] for value in lists]
        # polars builds a column of texts a hundred times faster than one of lists.
        joined = pl.Series(
            ["\0".join(filter(None, map(_item, items or ()))) for items in lists], dtype=pl.String
        )
        if names_words([key]):  # paragraphs
            return joined.str.replace_all("\0", "\n\n")
        return joined.set(joined == "", None).str.split("\0")
    try:
        return pl.Series(values if kinds <= {str} else list(map(_text, values)), dtype=pl.String)
    except (UnicodeError, TypeError):
        return pl.Series(list(map(_text, values)), dtype=pl.String)


def _item(value: Any) -> str | None:
    """One author or link, which may be an object."""
    if isinstance(value, dict):
        value = next(
            (value[key] for key in ("name", "display_name", "id", "url", "href") if key in value), value
        )
    return _text(value)


def _text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    return _whole(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _whole(text: str) -> str:
    """JSON can hold half of an emoji, where a post was cut short."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
