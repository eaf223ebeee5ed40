from datetime import datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.errors import InputError
from explorer.readers.dates import DateColumn, DayOrderError

SPELLINGS = {
    "2021-04-03": "2021-04-03",
    "2021-04-03 05:30:00+00:00": "2021-04-03 05:30",
    "2021-04-03T23:30:00-05:00": "2021-04-04 04:30",
    "2021-04-03T05:30:00.250Z": "2021-04-03 05:30:00.250",
    "2021-04-03 05:30 +0530": "2021-04-03 00:00",
    "2021-04-03 05:30:00 UTC": "2021-04-03 05:30",
    "2021-04-03T05:30:00+02:00[Europe/Berlin]": "2021-04-03 03:30",
    "2021-04-03 05:30:00+02": "2021-04-03 03:30",
    "  2017/2/7  14:05": "2017-02-07 14:05",
    "2021.04.03": "2021-04-03",
    "2021年4月3日": "2021-04-03",
    "20210403": "2021-04-03",
    "20210403053000": "2021-04-03 05:30",
    "20210403T053000Z": "2021-04-03 05:30",
    "2019": "2019-01-01",
    "2019.0": "2019-01-01",
    "1665": "1665-01-01",
    "2019-05": "2019-05-01",
    "05/2019": "2019-05-01",
    "2019-Q3": "2019-07-01",
    "Q2 2019": "2019-04-01",
    "2019 Winter": "2019-01-01",
    "2016 Mar-Apr": "2016-03-01",
    "2021 Sep 20": "2021-09-20",
    "May 2019": "2019-05-01",
    "3 Apr 2021": "2021-04-03",
    "03-Apr-21": "2021-04-03",
    "03APR2021": "2021-04-03",
    "April 3rd, 2021 at 1:05 p.m. EST": "2021-04-03 18:05",
    "Apr 3, 2021 12:10 AM": "2021-04-03 00:10",
    "Apr 3, 2021, 5pm": "2021-04-03 17:00",
    "Sat, 03 Apr 2021 05:30:00 GMT": "2021-04-03 05:30",
    "Wed Oct 10 20:19:24 +0000 2018": "2018-10-10 20:19:24",
    "Sat Apr 03 2021 05:30:00 GMT+0200 (Central European Summer Time)": "2021-04-03 03:30",
    "Mittwoch, 3. März 2021, 14:00 Uhr": "2021-03-03 14:00",
    "mardi 3 août 2021": "2021-08-03",
    "3 de enero de 2021": "2021-01-03",
    "3 mei 2021": "2021-05-03",
    "25.04.2021": "2021-04-25",
    "25.04.21, 10:15": "2021-04-25 10:15",
    "25-04-2021 10:15:30": "2021-04-25 10:15:30",
    "04.04.2021": "2021-04-04",
    "1617427800": "2021-04-03 05:30",
    "1617427800.0": "2021-04-03 05:30",
    "1617427800250": "2021-04-03 05:30:00.250",
    "1617427800000000000": "2021-04-03 05:30",
    "44289": "2021-04-03",
    "44289,25": "2021-04-03 06:00",
}
UNREADABLE = [
    "",
    "n/a",
    "0",
    "17",
    "2021-02-30",
    "31/31/2021",
    "10:30",
    "April",
    "2021-04-03 25:61",
    "2019-W14",
]
UNREADABLE += ["Apr-21", "April 3", "room 2019", "1.61743E+12", "0000-00-00", "0001-01-01", "9999-12-31"]


def read(values, day_first=None, later=()):
    batches = [pl.Series(batch, dtype=pl.String) for batch in (values, *later)]
    return DateColumn("dates", day_first, lambda: batches).read(batches[0]).to_list()


def test_spellings_alone_and_mixed():
    expected = {text: datetime.fromisoformat(time) for text, time in SPELLINGS.items()}
    assert dict(zip(SPELLINGS, read(list(SPELLINGS)), strict=True)) == expected
    for text in list(SPELLINGS)[:8]:
        assert read([text, None]) == [expected[text], None]


def test_what_is_no_date_is_not_guessed():
    assert {text: date for text, date in zip(UNREADABLE, read(UNREADABLE), strict=True) if date} == {}


@settings(max_examples=15)
@given(
    st.lists(st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)), min_size=1),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%d.%m.%y %H:%M:%S", "%c", "%B %d, %Y %I:%M:%S %p", "%Y/%m/%d %X"]),
)
def test_reads_back_what_strftime_writes(times, spelling):
    times = [time.replace(microsecond=0) for time in times]
    assert read([time.strftime(spelling) for time in times], day_first=True) == times


def test_one_date_settles_the_order_even_in_a_later_batch():
    assert read(["03.04.2021", "25.04.2021"])[0] == datetime(2021, 4, 3)
    assert read(["3/4/2021"], later=[["5/6/2021"], ["4/25/2021"]]) == [datetime(2021, 3, 4)]


def test_an_open_order_is_asked_about():
    with pytest.raises(DayOrderError, match="'03/04/2021' 3 April or 4 March.*--day-first"):
        read(["03/04/2021", "2021-04-25"])
    with pytest.raises(DayOrderError, match="'21-04-03' may start with the day, the month or the year"):
        read(["21-04-03", "21-04-25"])
    assert read(["21-04-03", "21-04-99"])[0] == datetime(2003, 4, 21)
    assert read(["03/04/2021"], day_first=True) == [datetime(2021, 4, 3)]
    assert read(["03/04/2021"], day_first=False) == [datetime(2021, 3, 4)]


def test_contradictions_are_refused():
    with pytest.raises(InputError, match="'25/04/2021' has the day first, but '04/26/2021'"):
        read(["25/04/2021", "04/26/2021"])
    with pytest.raises(InputError, match="month first was chosen, but '25/04/2021'"):
        read(["25/04/2021"], day_first=False)
