"""Dates in the spellings people use. The order of day and month is proved or asked for, never guessed."""

from collections.abc import Callable, Iterable

import polars as pl

from explorer.errors import InputError

DATETIME = pl.Datetime("us")
# English, German, French, Spanish and Dutch.
MONTH_NAMES = [
    "jan january januar jänner janv janvier ene enero januari",
    "feb february februar fév févr février fevrier febrero februari",
    "mar march mär mrz märz maerz mars marzo mrt maart",
    "apr april avr avril abr abril",
    "may mai mayo mei",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août aout ago agosto augustus",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre decembre dic diciembre",
]
MONTHS = {name: str(month) for month, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
ZONE_HOURS = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2}
ZONE_HOURS |= {"mez": 1, "mesz": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11}
ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
CLOCK = (
    r"(?:t|\b)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?"
    rf"\s*(?:(?<half>[ap])\.?m\b\.?|uhr\b)?\s*(?:(?<zone>{'|'.join(ZONE_HOURS)})\b)?"
    r"\s*(?:(?<sign>[+-])(?<zone_hour>\d\d?):?(?<zone_minute>\d\d)?\b)?(?:\s*[(\[].*[)\]])?"
)
COMMON_FORMATS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%+", "%Y-%m-%d %H:%M:%S%.f%#z")
SEASON = r"(?:spr|sum|fal|aut|win)[a-z-]*"
YEARS = (1000, 2199)  # beyond these lie only slips and placeholders such as 0001-01-01 and 9999-12-31
SPREADSHEET_DAYS_TO_1970 = 25_569


class DayOrderError(InputError):
    """A date column does not show whether the day or the month comes first."""

    @property
    def question(self) -> str:
        """The message without its advice on options."""
        return str(self).partition(" Choose --day-first")[0]


class DateColumn:
    """Reads one column batch by batch. `whole` gives all its batches, should the first ones be ambiguous."""

    def __init__(self, label: str, day_first: bool | None, whole: Callable[[], Iterable[pl.Series]]) -> None:
        self._label, self._day_first, self._whole = label, day_first, whole
        self._because = f"{'day' if day_first else 'month'} first was chosen"

    def read(self, values: pl.Series) -> pl.Series:
        """UTC times; null where there is no readable date."""
        both = readings(values)
        if self._day_first is None and (value := _year_may_lead(values)):
            raise DayOrderError(
                f"{self._label}: '{value}' may start with the day, the month or the year. If with the year, "
                "write it with four digits. Choose --day-first or --month-first otherwise."
            )
        self._learn(both)
        doubtful = both.filter(pl.col("day") != pl.col("month"))
        if self._day_first is None and doubtful.height:
            if not any(self._learn(readings(batch)) for batch in self._whole()):
                value, day, month = doubtful.row(0)
                raise DayOrderError(
                    f"{self._label}: is '{value}' {day.day} {day:%B} or {month.day} {month:%B}? "
                    "No date in the column settles it. Choose --day-first or --month-first "
                    "(in Python, day_first=True or False)."
                )
            self._learn(both)
        times = both["day" if self._day_first else "month"]
        return times.set(~times.dt.year().is_between(*YEARS).fill_null(True), None)

    def _learn(self, both: pl.DataFrame) -> bool:
        """Take the order from dates that can be read one way only. Is it known now?"""
        for first, other in (("day", "month"), ("month", "day")):
            proofs = both.filter(pl.col(first).is_not_null() & pl.col(other).is_null())["value"]
            if proofs.is_empty():
                continue
            proof = f"'{proofs[0]}' has the {first} first"
            if self._day_first is None:
                self._day_first, self._because = first == "day", proof
            elif self._day_first != (first == "day"):
                raise InputError(
                    f"{self._label}: {self._because}, but {proof}. All its dates need one order."
                )
        return self._day_first is not None


def _year_may_lead(values: pl.Series) -> str | None:
    """An example, if all dates look like 21-04-03 and can be read in ISO order too."""
    if values.dtype != pl.String or not values.str.contains(r"^\d\d-\d\d-\d\d\b|^$").all():
        return None
    dates = values.filter(values != "")
    in_order = dates.str.head(8).str.to_date("%y-%m-%d", strict=False)
    return dates[0] if dates.len() and not in_order.has_nulls() else None


def readable_share(values: pl.Series) -> float:
    dates = readings(values.head(200)).select(pl.coalesce("day", "month")).to_series()
    return dates.count() / max(dates.len(), 1)


def readings(values: pl.Series) -> pl.DataFrame:
    """Each value with its time if the `day` comes first and if the `month` does. Mostly the two agree."""
    if values.dtype in (pl.Date, pl.Datetime):
        times = values.cast(DATETIME)  # a zoned time is stored as UTC
        return pl.DataFrame({"value": times, "day": times, "month": times})
    text = values.cast(pl.String).str.strip_chars()
    frame = pl.DataFrame({"value": text, "day": _common(text)}).with_columns(month="day")
    rest = frame.filter(pl.col("day").is_null() & pl.col("value").str.len_bytes().is_between(1, 100))
    if rest.is_empty():
        return frame
    others = _any_spelling(rest.select("value").unique())
    return frame.join(others, on="value", how="left", maintain_order="left").select(
        "value", day=pl.coalesce("day", "day_right"), month=pl.coalesce("month", "month_right")
    )


def _common(text: pl.Series) -> pl.Series:
    """The quick way for ISO dates, which nearly all large files use."""
    iso = text.str.contains(r"^\d{4}-\d\d-\d\d")
    first = text.filter(iso).head(1)
    for spelling in COMMON_FORMATS:
        if first.str.to_datetime(spelling, strict=False).count():
            times = text.str.to_datetime(spelling, strict=False, time_unit="us", cache=False)
            return times.cast(DATETIME).set(~iso.fill_null(False), None)
    return pl.Series(dtype=DATETIME).extend_constant(None, text.len())


def _any_spelling(values: pl.DataFrame) -> pl.DataFrame:
    text, rest = pl.col("text"), pl.col("rest")
    parts = values.with_columns(
        text=pl.col("value")
        .str.to_lowercase()
        .str.replace_all(r"\s+", " ")
        .str.replace(r"^(\d{4})(\d\d)(\d\d)t?(\d\d)(\d\d)(\d\d)(z|[+-]\d+)?$", "$1-$2-$3 $4:$5:$6$7")
        .str.replace(r"(^|[^:\d])(\d\d?) ?([ap]m)\b", "${1}${2}:00${3}")
    ).with_columns(
        clock=text.str.extract_groups(CLOCK),
        rest=text.str.replace(CLOCK, " ").str.replace(r"\b(at|um|à)\b", "").str.strip_chars(" ,.-|"),
    )
    # A weekday may stand before the numbers.
    in_order = rest.str.extract_groups(r"^\D*(\d{4}) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d\d?)\D*$").struct
    compact = rest.str.extract_groups(r"^((?:1[5-9]|20)\d\d)(\d\d)(\d\d)?(?:\.0)?$").struct
    either = rest.str.extract_groups(r"^\D*(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)\D*$").struct
    year_month = rest.str.extract_groups(r"^(\d{4})(?:[-/ ](\d\d?)|\.(0[1-9]|1[0-2]))$").struct
    month_year = rest.str.extract_groups(r"^(\d\d?)[-/.](\d{4})$").struct
    year = rest.str.extract(rf"^(?:{SEASON} )?(\d{{4}})(?:[.,]0+| {SEASON})?$")
    quarter = rest.str.extract(r"^(?:\d{4}[- ]?)?q([1-4])(?:[-/ ]\d{4})?$").cast(pl.Int8)
    month_name = rest.str.extract(rf"(?:^|\P{{L}})({'|'.join(MONTHS)})(?:\P{{L}}|$)")
    certain = pl.coalesce(
        pl.when(month_name.is_not_null()).then(_with_month_name(rest, month_name)),
        _date(in_order[0], in_order[1], in_order[2]),
        _date(compact[0], compact[1], compact[2].fill_null("1")),
        _date(year_month[0], pl.coalesce(year_month[1], year_month[2]), pl.lit("1")),
        _date(month_year[1], month_year[0], pl.lit("1")),
        _date(year, pl.lit("1"), pl.lit("1")),
        _date(rest.str.extract(r"(\d{4})"), 3 * quarter - 2, pl.lit("1")),
        _from_number(rest),
    )
    dated = parts.select(
        "value",
        certain=certain,
        day=pl.when(month_name.is_null()).then(_date(_full_year(either[2]), either[1], either[0])),
        month=pl.when(month_name.is_null()).then(_date(_full_year(either[2]), either[0], either[1])),
        time=_time_of_day(pl.col("clock")),
    )
    return dated.select(
        "value", **{first: pl.coalesce("certain", first) + pl.col("time") for first in ("day", "month")}
    )


def _with_month_name(text: pl.Expr, name: pl.Expr) -> pl.Expr:
    year = text.str.extract(r"(?:^|\D)(\d{4})(?:\D|$)")
    small = text.str.replace(r"\d{4}", " ").str.extract_all(r"\d+")
    return _date(
        pl.coalesce(year, _full_year(small.list.get(1, null_on_oob=True))),
        name.replace_strict(MONTHS, default=None),
        small.list.first().fill_null("1"),
    )


def _full_year(year: pl.Expr) -> pl.Expr:
    """Two digits stand for 1969 to 2068, as in POSIX."""
    century = pl.when(year >= "69").then(pl.lit("19")).otherwise(pl.lit("20"))
    return pl.when(year.str.len_bytes() == 2).then(century + year).when(year.str.len_bytes() == 4).then(year)


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    return pl.concat_str(year, month, day, separator="-").str.to_date("%Y-%m-%d", strict=False).cast(DATETIME)


def _from_number(text: pl.Expr) -> pl.Expr:
    """A spreadsheet's count of days, or Unix time in the unit that its length shows."""
    number = text.str.extract(r"^(\d+(?:[.,]\d+)?)$").str.replace(",", ".").cast(pl.Float64, strict=False)
    days = number - SPREADSHEET_DAYS_TO_1970
    microseconds = pl.coalesce(
        pl.when(number.is_between(10_000, 80_000)).then((days * 86_400).round() * 1e6),
        *(
            pl.when((number / unit).is_between(1e8, 5e9)).then(number * (1e6 / unit))
            for unit in (1, 1e3, 1e6, 1e9)
        ),
    )
    return microseconds.round().cast(pl.Int64).cast(DATETIME)


def _time_of_day(clock: pl.Expr) -> pl.Expr:
    """The time since midnight, less the zone's offset. Null for a time that no clock shows."""

    def number(part: str) -> pl.Expr:
        return clock.struct[part].cast(pl.Int64, strict=False).fill_null(0)

    half = clock.struct["half"]
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "p"))
    sign = pl.when(clock.struct["sign"] == "-").then(-1).otherwise(1)
    zone = clock.struct["zone"].replace_strict(ZONE_HOURS, default=0, return_dtype=pl.Int64).fill_null(0)
    offset = 60 * zone + sign * (60 * number("zone_hour") + number("zone_minute"))
    fraction = clock.struct["fraction"].str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False)
    return pl.when((hour <= 24) & (number("minute") < 60) & (number("second") <= 60)).then(
        pl.duration(
            minutes=60 * hour + number("minute") - offset,
            seconds=number("second"),
            microseconds=fraction.fill_null(0),
            time_unit="us",
        )
    )
