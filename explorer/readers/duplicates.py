"""Records of one work, from one literature database or several, become one document."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from explorer.readers.report import FileReport
from explorer.readers.table import ROW
from explorer.readers.works import DOI, RECORD_IDS, surname, title_key

TELLING_TITLE = 30  # letters; shorter titles, such as "Editorial", are shared by many works
_PART, _PLACE = "__part__", "__place__"

Record = dict[str, Any]


@dataclass
class _Work:
    record: Record
    members: list[Record] = field(default_factory=list)  # the keys of each record that went into it


def merge_records(
    stored: pl.DataFrame | None, tables: list[tuple[pl.DataFrame, FileReport]]
) -> tuple[pl.DataFrame | None, list[pl.DataFrame]]:
    """The stored documents if a merge has changed any, and what is left of each table.

    A work keeps the place and id of its first record, so adding files one by one equals adding all at once.
    """
    parts = [stored if stored is not None else tables[0][0].clear(), *(frame for frame, _ in tables)]
    everything = pl.concat(
        [part.with_columns(pl.lit(number).alias(_PART)) for number, part in enumerate(parts)], how="diagonal"
    ).with_row_index(_PLACE)
    keys = _keys(everything.filter(pl.col(RECORD_IDS).is_not_null()))
    repeats = pl.any_horizontal(
        pl.col(key).is_not_null() & pl.col(key).is_duplicated() for key in (DOI, "name")
    )
    keys = keys.filter(repeats)
    works: dict[str, list[_Work]] = {}
    changed: dict[int, Record] = {}
    gone: list[int] = []
    for key, record in zip(
        keys.iter_rows(named=True), everything[keys[_PLACE]].iter_rows(named=True), strict=True
    ):
        work, how = _same_work(key, works) if record[_PART] else (None, "")
        if work is None:
            work = _Work(record)
        else:
            merged, fuller = _merged(work.record, record)
            reason = f"same {how} as {'a less full' if fuller else 'an'} earlier record"
            tables[record[_PART] - 1][1].record("merged", reason, [record[ROW]])
            gone.append(record[_PLACE])
            if merged != work.record:
                work.record = changed[merged[_PLACE]] = merged
        work.members.append(key)
        for name in filter(None, (key[DOI], key["name"])):
            works.setdefault(name, []).append(work)
    replaced = pl.DataFrame(list(changed.values()), schema=everything.schema)
    left = pl.concat([everything.filter(~pl.col(_PLACE).is_in([*gone, *changed])), replaced]).sort(_PLACE)

    def part(number: int) -> pl.DataFrame:
        rows = left.filter(pl.col(_PART) == number).drop(_PART, _PLACE)
        return pl.DataFrame([c for c in rows if c.name in parts[number].columns or c.count()])

    stored_changed = any(record[_PART] == 0 for record in changed.values())
    return part(0).drop(ROW, strict=False) if stored_changed else None, [*map(part, range(1, len(parts)))]


def _keys(records: pl.DataFrame) -> pl.DataFrame:
    title = title_key(pl.col("title"))
    return records.select(
        _PLACE,
        DOI,
        "id",
        "first_page",
        volume=pl.col("volume").str.extract(r"(\d+)"),
        name=title + " " + pl.col("date").dt.year().cast(pl.String),
        telling=title.str.len_chars() >= TELLING_TITLE,
        author=surname(pl.col("authors").list.first()),
        source=title_key(pl.col("source")),
    )


def _same_work(key: Record, works: dict[str, list[_Work]]) -> tuple[_Work | None, str]:
    if key[DOI] in works:
        return works[key[DOI]][0], "DOI"
    for work in works.get(key["name"], []):
        if all(_agree(key, other) for other in work.members):
            return work, "title and year"
    return None, ""


def _agree(one: Record, other: Record) -> bool:
    """Whether two records of one title and year can be the same work."""

    def differ(*names: str) -> bool:
        return any(one[name] and other[name] and one[name] != other[name] for name in names)

    def share(*names: str) -> bool:
        return all(one[name] and one[name] == other[name] for name in names)

    if differ(DOI, "author", "volume"):
        return False
    if one["telling"]:
        return True
    return not differ("first_page") and (share("author") or share("id") or share("source", "first_page"))


def _merged(first: Record, second: Record) -> tuple[Record, bool]:
    """The fuller record with its gaps filled from the other, and whether that is the second."""

    def fullness(record: Record) -> tuple[int, ...]:
        filled = sum(bool(record[name]) for name in ("title", "date", "source", "authors", DOI))
        return bool(record["text"]), bool(record["links"]), filled, len(record["text"]), len(record["links"])

    second_is_fuller = fullness(second) > fullness(first)
    fuller, other = (second, first) if second_is_fuller else (first, second)
    merged = {name: value or other[name] or value for name, value in fuller.items()}
    ids = filter(None, dict.fromkeys(f"{first[RECORD_IDS]}; {second[RECORD_IDS]}".split("; ")))
    kept = {name: first[name] for name in (_PART, _PLACE, ROW)}
    kept["id"] = first["id"] or (second["id"] if first[_PART] else None)
    return merged | kept | {RECORD_IDS: "; ".join(ids)}, second_is_fuller
