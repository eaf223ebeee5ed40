"""Calendar periods: hours, days, ISO weeks, months and years, in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

import numpy as np

from explorer.corpus.index import NO_DATE
from explorer.errors import InputError, check_choice

if TYPE_CHECKING:
    from explorer.corpus.corpus import Corpus

PERIODS = ("day", "week", "month", "year")
MOST_PERIODS = 40_000

Day = str | int | date
_UNITS = {"hour": "h", "day": "D", "month": "M", "year": "Y"}
_THURSDAY = 3  # 1 January 1970, counted from Monday


@dataclass(frozen=True)
class Periods:
    """Every period from a selection's first document to its last, the empty ones too."""

    unit: str
    labels: list[str]  # 2017-03-06, 2017-W10, 2017-03 or 2017
    starts: np.ndarray  # each period's first day, then the day after the last period
    partial: np.ndarray  # whether the corpus or the chosen dates cover only a part of it
    of_rows: np.ndarray  # for each row of the corpus its period; -1 if undated or not selected

    def span(self, period: int) -> tuple[date, date]:
        """A period's first and last day."""
        return as_date(self.starts[period]), as_date(self.starts[period + 1] - 1)


def periods(corpus: "Corpus", unit: str) -> Periods:
    """Cut a selection into calendar periods."""
    check_choice("period", unit, PERIODS)
    days = corpus.index.days
    dated = corpus.mask & (days != NO_DATE)
    if not dated.any():
        raise InputError("No selected document has a date. This view needs a date column.")
    numbers = _numbers(days[dated].astype(np.int64), unit)
    if numbers.max() - numbers.min() >= MOST_PERIODS:
        raise InputError(
            f"The dates span more than {MOST_PERIODS:,} {unit}s. Choose a longer period or fewer dates."
        )
    starts = _first_days(np.arange(numbers.min(), numbers.max() + 2), unit)
    of_rows = np.full(len(days), -1, np.int32)
    of_rows[dated] = numbers - numbers.min()
    known = days[days != NO_DATE].astype(np.int64)
    grain = _grain(known)
    covered_to = min(_first_days(_numbers(known, grain).max() + 1, grain), corpus.last_day + 1)
    partial = (starts[:-1] < max(known.min(), corpus.first_day)) | (starts[1:] > covered_to)
    if unit == "week":
        labels = ["{}-W{:02}".format(*as_date(day).isocalendar()[:2]) for day in starts[:-1]]
    else:
        labels = starts[:-1].astype("M8[D]").astype(f"M8[{_UNITS[unit]}]").astype(str).tolist()
    return Periods(unit, labels, starts, partial, of_rows)


def fitting_unit(corpus: "Corpus") -> str:
    """The shortest period that shows the bulk of a selection in a readable number of filled steps."""
    is_dated = corpus.index.days != NO_DATE
    known, days = (corpus.index.days[mask].astype(np.int64) for mask in (is_dated, is_dated & corpus.mask))
    for unit in PERIODS[:-1]:
        if len(days) and np.ptp(_numbers(np.percentile(days, [1, 99]).astype(np.int64), unit)) <= 70:
            return max(unit, _grain(known), key=PERIODS.index)
    return "year"


def year_only(days: np.ndarray) -> int:
    """How many of these dates give only a year, and so fall on 1 January. It is 0 unless most do."""
    days = days[days != NO_DATE].astype(np.int64)
    count = np.count_nonzero(_first_days(_numbers(days, "year"), "year") == days)
    # The posts of one New Year have their real dates.
    return int(count) if 2 * count > len(days) and not 0 < np.ptp(days) < 31 else 0


def _grain(days: np.ndarray) -> str:
    """Dates that all fall on the first of a year or month stand for that whole year or month."""
    if year_only(days):
        return "year"
    days = days.min() + np.flatnonzero(np.bincount(days - days.min()))
    return next(u for u in ("month", "day") if (_first_days(_numbers(days, u), u) == days).all())


def day_range(value: Day) -> tuple[int, int]:
    """The first and last day, counted from 1970, of a date, a month such as "2017-03", or a year."""
    if isinstance(value, datetime):
        value = (value.astimezone(UTC) if value.tzinfo else value).date()
    written = re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", str(value).strip())
    try:
        if not written:
            raise ValueError
        period = np.datetime64("-".join(part.zfill(2) for part in written.groups() if part))
    except ValueError:
        raise InputError(
            f"Cannot read the date {value!r}. Write it as 2017-03-31, 2017-03 or 2017."
        ) from None
    return int(period.astype("M8[D]").astype(int)), int((period + 1).astype("M8[D]").astype(int)) - 1


def as_date(day: int) -> date:
    return np.datetime64(int(day), "D").astype(date)


def period_numbers(dates: np.ndarray, unit: str) -> np.ndarray:
    """The period of each datetime64, numbered from 1970. Weeks begin on Monday."""
    if unit == "week":
        return (period_numbers(dates, "day") + _THURSDAY) // 7
    return dates.astype(f"M8[{_UNITS[unit]}]").astype(np.int64)


def period_starts(numbers: np.ndarray, unit: str) -> np.ndarray:
    """The first microsecond of each numbered period."""
    if unit == "week":
        return period_starts(numbers * 7 - _THURSDAY, "day")
    return numbers.astype(f"M8[{_UNITS[unit]}]").astype("M8[us]")


def _numbers(days: np.ndarray, unit: str) -> np.ndarray:
    return period_numbers(days.astype("M8[D]"), unit)


def _first_days(numbers: np.ndarray, unit: str) -> np.ndarray:
    return period_numbers(period_starts(numbers, unit), "day")
