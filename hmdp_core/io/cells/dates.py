"""Cells as times."""

import re
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ...checks import refuse_rows
from .spellings import split_times
from .strings import like, value_text

_NOT_A_TIME = "is not a time like 2014-10-31, 31 Oct 2014 or 2014-10-31 17:30+01:00"
_GIVE_ORDER = "give the order (option --day-first or --month-first; day_first= in Python)"
_YEAR_TO_HOUR = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:[01]\d|2[0-3])(?:[0-5]\d)?"
_MICROSECONDS = 10**6


class Times(NamedTuple):
    """Two readings of a column of times, both without a zone.

    >>> clocks_and_instants(pd.Series(["2020-01-01"])).has_offset
    array([False])
    """

    clock: pd.DatetimeIndex  # what the local clock showed
    instant: pd.DatetimeIndex  # UTC where the offset is known, else the clock
    has_offset: np.ndarray


def times(column: pd.Series, day_first: bool | None = None, tz: str | None = None) -> pd.Series:
    """Timestamps, with NaT for a missing value.

    ``day_first`` is the order in 01/02/2020, for a column that leaves it open. With ``tz``, the
    result is in that zone, as are the times without an offset. Otherwise it is in UTC if any time
    has an offset, and has no zone if none has.

    >>> times(pd.Series(["31.12.2020", "Jan 2, 2021 3:04 PM"])).astype(str).tolist()
    ['2020-12-31 00:00:00', '2021-01-02 15:04:00']
    """
    clock, instant, has_offset = clocks_and_instants(column, day_first)
    if tz is None:
        return like(column, instant.tz_localize("UTC") if has_offset.any() else instant)
    zone = zone_named(tz)
    local = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    problem = f"is skipped or repeated when the clocks change in {tz}; add its offset from UTC"
    refuse_rows(column, ~np.isnat(clock) & np.isnat(local.tz_convert(None)) & ~has_offset, problem)
    return like(column, local.where(~has_offset, instant.tz_localize("UTC").tz_convert(zone)))


def zone_named(name: str, argument: str = "tz") -> ZoneInfo:
    """The time zone, or an error that names the argument.

    >>> zone_named("Europe/Berlin").key
    'Europe/Berlin'
    """
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        raise ValueError(
            f"{argument} must name a zone such as 'Europe/Berlin', not {name!r}"
        ) from None


def clocks_and_instants(column: pd.Series, day_first: bool | None = None) -> Times:
    """Like ``times``, but keeps each row's own clock.

    >>> both = clocks_and_instants(pd.Series(["2020-07-01 09:00+02:00"]))
    >>> both.clock[0].hour, both.instant[0].hour
    (9, 7)
    """
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if pd.api.types.is_datetime64_any_dtype(column):
        stamps = pd.DatetimeIndex(column)
        aware = stamps.tz is not None
        instant = stamps.tz_convert(None) if aware else stamps
        return Times(stamps.tz_localize(None), instant, np.asarray(stamps.notna()) & aware)
    spelt = value_text(column)
    parts = split_times(spelt)
    known = parts["known"] > 0
    if (unknown := spelt.notna() & ~known).any():
        day_count = re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", spelt[unknown].iloc[0])
        hint = "; if a spreadsheet counts days here, format the column as dates" * bool(day_count)
        refuse_rows(column, unknown, _NOT_A_TIME + hint)
    _settle_order(column, parts, column.attrs.get("day_first") if day_first is None else day_first)
    _settle_century(column, parts)
    clock, valid = _from_calendar(parts)
    unix = (parts["has_unix"] | parts["has_unix_ms"]) > 0
    refuse_rows(column, known & ~unix & ~valid, _NOT_A_TIME)
    if unix.any():
        _check_unix(column, spelt, unix)
        since_1970 = parts["unix"] * _MICROSECONDS + parts["unix_ms"] * 1000 + parts["fraction"]
        clock[unix] = since_1970[unix]
    clock[~known] = np.datetime64("NaT", "us")
    instants = clock - parts["offset"].astype("timedelta64[m]")
    has_offset = unix | (parts["has_offset"] > 0)
    return Times(pd.DatetimeIndex(clock), pd.DatetimeIndex(instants), has_offset)


def _settle_order(column: pd.Series, parts: dict[str, np.ndarray], day_first: bool | None) -> None:
    """Swap day and month where the month comes first.

    Dates with dots say nothing of dates with slashes, which another program wrote.
    """
    first, second = parts["day"], parts["month"]
    for mark in "./-":
        rows = parts["order"] == ord(mark)
        if not rows.any():
            continue
        needs_day = rows & (first > 12) & (second <= 12)
        needs_month = rows & (second > 12) & (first <= 12)
        if day_first is not None:
            wrong, unit = (needs_month, "day") if day_first else (needs_day, "month")
            refuse_rows(column, wrong, f"does not have the {unit} first")
        elif needs_day.any() and needs_month.any():
            rare, usual = sorted([needs_month, needs_day], key=np.sum)
            problem = f"has day and month in another order than {column[usual].iloc[0]!r}"
            refuse_rows(column, rare, problem)
        elif not needs_month.any():
            if mark != "." and parts["has_short_year"][rows].all():
                refuse_rows(column, needs_day, f"may begin with the day or the year; {_GIVE_ORDER}")
            if not needs_day.any():
                doubtful = rows & (first != second) & (first <= 12) & (first * second > 0)
                refuse_rows(column, doubtful, f"may begin with the day or the month; {_GIVE_ORDER}")
        if needs_month.any() if day_first is None else not day_first:
            first[rows], second[rows] = second[rows], first[rows]


def _settle_century(column: pd.Series, parts: dict[str, np.ndarray]) -> None:
    short, rows = parts["short_year"], parts["has_short_year"] > 0
    refuse_rows(column, (short >= 40) & (short < 69), "needs a year of four digits")
    parts["year"][rows] = short[rows] + np.where(short[rows] < 69, 2000, 1900)


def _from_calendar(parts: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The times, and which of them the calendar and the clock really have."""
    year, month, day, hour, half = (parts[name] for name in "year month day hour half".split())
    valid = (month >= 1) & (month <= 12) & (parts["minute"] < 60) & (parts["second"] < 60)
    valid &= (hour <= np.where(half, 12, 23)) & (parts["minutes_off"] < 60)
    valid &= (np.abs(parts["offset"]) < 24 * 60) & (year >= 1)
    # Four digits, such as 0930, are a year only if it is a likely one.
    valid &= (parts["only_year"] == 0) | ((year >= 1000) & (year < 2300))
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid &= days.astype("datetime64[M]") == months
    hour = np.where(half, hour % 12 + 12 * (half == ord("p")), hour)
    seconds = (hour * 60 + parts["minute"]) * 60 + parts["second"]
    return days + (seconds * _MICROSECONDS + parts["fraction"]).astype("timedelta64[us]"), valid


def _check_unix(column: pd.Series, spelt: pd.Series, unix: np.ndarray) -> None:
    if spelt[unix].str.fullmatch(_YEAR_TO_HOUR).all():
        refuse_rows(column, unix, "may be a Unix time or a date; write it like 2014-10-31 17:30")
    short = spelt.str.len() < 9
    refuse_rows(
        column, short & spelt.str.isdigit(), "may be a date, or a Unix time as in other rows"
    )
