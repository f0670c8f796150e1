import datetime as dt
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from hmdp_core import Cycle
from hmdp_core.io import cells


@pytest.mark.parametrize(
    ("spelt", "expected"),
    [
        (["1.234", " +2 ", ".5", "5.", "-1E-3"], "1.234 2 .5 5 -.001"),
        (["1,234", "2,5", "−3", "1,5e3"], "1.234 2.5 -3 1500"),
        (["1,234", "2.5"], "1234 2.5"),
        (["1.234", "1.234.567"], "1234 1234567"),
        (["1.234", "1.234,5"], "1234 1234.5"),
        (["1,234", "0,234"], "1.234 .234"),
        (["1 234,5", "1\u202f234", "1\xa0000\xa0000"], "1234.5 1234 1000000"),
        (["1'234.5", "12,34,567"], "1234.5 1234567"),
        (["12,5 %", "50%"], ".125 .5"),
        ([1.234, "2,5", 7, Decimal("1E+3")], "1.234 2.5 7 1000"),
        (["123456789012345678901234567890.000000000000000001"], None),
    ],
)
def test_numbers_in_their_spellings(spelt, expected):
    exact = [Fraction(number) for number in (expected.split() if expected else spelt)]
    assert cells.exact_numbers(pd.Series(spelt)).tolist() == exact
    assert cells.numbers(pd.Series(spelt)).tolist() == [float(number) for number in exact]


def test_exact_numbers_of_other_types():
    assert cells.exact_numbers(pd.Series([Fraction(1, 3), 10**30 + 1, 0.1, None])).tolist() == (
        [Fraction(1, 3), 10**30 + 1, Fraction(1, 10), None]
    )
    assert cells.exact_numbers(pd.Series([2**62 + 1])).tolist() == [2**62 + 1]


@pytest.mark.parametrize("read", [cells.numbers, cells.exact_numbers, cells.times])
@pytest.mark.parametrize("values", [[], [None, np.nan], ["", " ", "NA", None]])
def test_missing_values_stay_in_their_rows(read, values):
    column = pd.Series(values, range(5, 5 + len(values)), name="x")
    assert read(column).isna().to_dict() == dict.fromkeys(column.index, True)


@pytest.mark.parametrize("read", [cells.numbers, cells.exact_numbers])
@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["7", "1,234"], "row 1 .*decimal mark or a thousands mark"),
        (["1.234", "1,234"], "row 0 .*decimal mark or a thousands mark"),
        (["1.5", "2,5", "3.5"], "row 1 .*another decimal mark than '1.5'"),
        (["50.356", "2,5", "51.123"], "row 1 .*another decimal mark"),
        (["5%", "5"], "row 1 .*no % sign"),
        *((["1", bad], "row 1 .*not a number") for bad in ["1 2", "1,2,3", "inf", "1e99999", "-"]),
        *(([1, bad], "row 1 .*not a number") for bad in [np.inf, True, [1], dt.date(2020, 1, 1)]),
    ],
)
def test_doubtful_numbers_are_refused(read, values, message):
    with pytest.raises(ValueError, match=message):
        read(pd.Series(values))


MOMENTS = pd.Series(
    pd.to_datetime(np.random.default_rng(0).integers(10**8, 2 * 10**9, 300), unit="s")
)


@pytest.mark.parametrize(
    "spelling",
    [
        *[
            "%Y-%m-%d %H:%M:%S",
            "%Y/%m/%d",
            "%Y%m%d",
            "%Y%m%dT%H%M%S",
            "%Y%m%d%H%M%S",
            "%Y",
            "%Y-%m",
        ],
        *["%d.%m.%Y", "%d.%m.%y %H:%M", "%d/%m/%Y", "%d-%m-%Y", "%m/%d/%Y %I:%M %p", "%m/%d/%y"],
        *["%d %b %Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%A, %B %d, %Y at %I:%M %p", "%B %Y"],
        *["%a, %d %b %Y %H:%M:%S -0330", "%a %b %d %H:%M:%S +0000 %Y", "%Y-%m-%dT%H:%M+05:45"],
    ],
)
def test_times_agree_with_strptime(spelling):
    spelt = MOMENTS.dt.strftime(spelling)
    for offset in ("-0330", "+0000", "+05:45"):
        spelling = spelling.replace(offset, "%z")
    expected = [dt.datetime.strptime(text, spelling) for text in spelt]
    assert cells.times(spelt).tolist() == expected
    assert cells.times(spelt[100:]).tolist() == expected[100:]


def test_several_spellings_and_types_in_one_column():
    column = ["31.12.2020", "12/31/2020 12:00 AM", "Dec 31st, 2020", 20201231, "2020-12-31"]
    column += [dt.date(2020, 12, 31), np.datetime64("2020-12-31"), "31 DECEMBER 2020 12\u202fa.m."]
    assert set(cells.times(pd.Series(column))) == {pd.Timestamp(2020, 12, 31)}


def test_unix_times():
    seconds = (MOMENTS - pd.Timestamp(0)).dt.total_seconds()
    for column in (seconds, seconds.astype(int), (seconds * 1000).astype(int).astype(str)):
        assert cells.times(column).tolist() == MOMENTS.dt.tz_localize("UTC").tolist()
    assert cells.times(pd.Series(["1600000000.25"]))[0].microsecond == 250_000


def test_the_order_of_day_and_month():
    assert cells.times(pd.Series(["1/2/2020", "13/2/2020"]))[0].month == 2
    assert cells.times(pd.Series(["1/2/2020", "1/13/2020"]))[0].month == 1
    assert cells.times(pd.Series(["2/2/2020"]))[0].month == 2
    assert cells.times(pd.Series(["1/2/2020"]), day_first=True)[0].month == 2
    assert cells.times(pd.Series(["1/2/2020"]), day_first=False)[0].month == 1


def test_offsets_across_a_change_to_summer_time():
    column = pd.Series(["2021-03-28 01:30+01:00", "2021-03-28 03:30 CEST", "2021-03-28 04:30"])
    assert cells.times(column[:2]).diff()[1] == pd.Timedelta(hours=1)
    assert cells.times(column, tz="Europe/Berlin").dt.tz_convert("UTC").dt.hour.tolist() == [
        0,
        1,
        2,
    ]
    assert cells.read_times(column).clock.hour.tolist() == [1, 3, 4]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["2020-01-01", "01/02/2020"], {}, "row 1 .*day or the month.*--day-first"),
        (["31.12.2020", "01/02/2020"], {}, "row 1 .*day or the month"),
        (["20/12/31"], {}, "day or the year"),
        (["13/1/2020", "1/13/2020", "14/1/2020"], {}, "row 1 .*another order than '13/1/2020'"),
        (["1/13/2020"], {"day_first": True}, "does not have the day first"),
        (["1 Jan 55"], {}, "four digits"),
        (["2020123115"], {}, "Unix time or a date"),
        (["1600000000", "20200101"], {}, "row 1 .*Unix time"),
        (["11.19", "01.20"], {}, "row 0 .*not a time"),
        ([1.202, 13.2019], {}, "row 1 .*not a time"),
        (["1600000000", None, "2020"], {}, "row 2 .*Unix time"),
        (["43861"], {}, "format the column as dates"),
        (["2021-03-28 02:30"], {"tz": "Europe/Berlin"}, "skipped or repeated"),
        (["2021-10-31 02:30"], {"tz": "Europe/Berlin"}, "skipped or repeated"),
        (["2021-10-31"], {"tz": "Mars/Olympus"}, "tz must"),
        *(
            (["2020-01-01", bad], {}, "row 1 .*not a time")
            for bad in ["2021-02-29", "13/13/2020", "0/1/2020", "31122020", "15:04", "today", 0]
            + [f"2020-01-01 {clock}" for clock in ("25:00", "13:00 PM", "9:60", "9:00 IST")]
        ),
    ],
)
def test_doubtful_times_are_refused(values, options, message):
    with pytest.raises(ValueError, match=message):
        cells.times(pd.Series(values), **options)


def test_a_year_has_no_place_in_a_cycle():
    with pytest.raises(ValueError, match="only a year"):
        Cycle("x", "day").fit(pd.DataFrame({"x": ["1930", "2015"]}))


@pytest.mark.parametrize(
    ("name", "zone", "hours"),
    [
        ("CST", "America/Chicago", -6),
        ("CST", "Asia/Shanghai", 8),
        ("PST", "Asia/Manila", 8),
        ("PST", "Europe/Berlin", -8),
        ("AST", "America/Halifax", -4),
        ("BST", "Europe/London", 1),
        ("IST", "Asia/Kolkata", 5.5),
        ("IST", "Asia/Jerusalem", 2),
        ("IST +0530", None, 5.5),
        ("AEDT", None, 11),
        ("JST", None, 9),
    ],
)
def test_names_of_zones(name, zone, hours):
    read = cells.read_times(pd.Series([f"2023/02/11 7:10:31 PM {name}"]), tz=zone)
    assert read.clock[0] == pd.Timestamp("2023-02-11 19:10:31")
    assert read.clock[0] - read.instant[0] == pd.Timedelta(hours=hours)


@pytest.mark.parametrize("name", ["CST", "AST", "BST", "IST", "XYZ"])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_a_doubtful_zone_is_never_dropped(name, zone):
    with pytest.raises(ValueError, match=r"row 1 .*--timezone America/Chicago"):
        cells.times(pd.Series(["2023-02-11 07:10 UTC", f"2023-02-11 07:10 {name}"]), tz=zone)


def test_names_of_months_in_other_languages(monkeypatch):
    column = pd.Series(["3. März 2021", "14 février 2021", "1er août 2021", "5 de mayo de 2021"])
    days = cells.times(column).dt.strftime("%m-%d").tolist()
    assert days == ["03-03", "02-14", "08-01", "05-05"]
    assert cells.times(pd.Series(["3 listopada 2021", "3 stycznia 2021"]))[0].month == 11
    with pytest.raises(ValueError, match="name of a month"):  # October in Croatia
        cells.times(pd.Series(["3 listopada 2021"]))
    monkeypatch.setitem(sys.modules, "babel", None)
    with pytest.raises(ValueError, match=r"row 0 .*name of a month.*pip install babel"):
        cells.times(column)


def test_years_that_nanoseconds_cannot_hold():
    assert cells.times(pd.Series(["31.10.1517", "9999-12-31"])).dt.year.tolist() == [1517, 9999]
