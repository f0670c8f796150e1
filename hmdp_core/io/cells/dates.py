"""Cells as times. What can be read in two ways is refused."""

from datetime import tzinfo
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...checks import TEXT, refuse_rows
from .formats import CLOCKS, DATES, DAY_FIRST, MONTH_FIRST, fields_of, parsed
from .names import offset_of, zone_named
from .pieces import pieces_of
from .strings import like, value_text

CLOCK, DAY, WEEK, MONTH, YEAR = range(5)  # resolutions
_OF_PERIODS = {"B": DAY, "D": DAY, "W": WEEK, "M": MONTH, "Q": MONTH, "Y": YEAR}
_NOT_A_TIME = "is not a time like 2014-10-31, 31 Oct 2014 or 2014-10-31 17:30+01:00"
_GIVE_ORDER = "give the order (option --day-first or --month-first; day_first= in Python)"
YEAR_TO_HOUR = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:[01]\d|2[0-3])(?:[0-5]\d)?"
DECIMAL_MONTH = r"(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d?"
_HOUR = np.timedelta64(1, "h")


class Times(NamedTuple):
    """Two readings of a column of times, both without a zone.

    >>> read_times(pd.Series(["2020-01"])).resolution == MONTH
    array([ True])
    """

    clock: pd.DatetimeIndex  # what the local clock showed
    instant: pd.DatetimeIndex  # UTC where the offset is known, else the clock
    has_offset: np.ndarray
    resolution: np.ndarray  # the finest part that each row's spelling or type has


def times(column: pd.Series, day_first: bool | None = None, tz: str | None = None) -> pd.Series:
    """Timestamps, with NaT for a missing value.

    ``day_first`` is the order in 01/02/2020, for a column that leaves it open. With ``tz``, the
    result is in that zone, as are the times without an offset. Otherwise it is in UTC if any time
    has an offset, and has no zone if none has.

    >>> times(pd.Series(["31.12.2020", "Jan 2, 2021 3:04 PM"])).astype(str).tolist()
    ['2020-12-31 00:00:00', '2021-01-02 15:04:00']
    """
    clock, instant, has_offset, _ = read_times(column, day_first, tz)
    if tz is None:
        return like(column, instant.tz_localize("UTC") if has_offset.any() else instant)
    zone = zone_named(tz)
    local = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    problem = f"is skipped or repeated when the clocks change in {tz}; add its offset from UTC"
    refuse_rows(column, ~np.isnat(clock) & np.isnat(local.tz_convert(None)) & ~has_offset, problem)
    return like(column, local.where(~has_offset, instant.tz_localize("UTC").tz_convert(zone)))


def read_times(column: pd.Series, day_first: bool | None = None, tz: str | None = None) -> Times:
    """Like ``times``, but keeps each row's own clock. ``tz`` only says what CST stands for.

    >>> both = read_times(pd.Series(["2020-07-01 09:00+02:00"]))
    >>> both.clock[0].hour, both.instant[0].hour
    (9, 7)
    """
    zone, resolution = None if tz is None else zone_named(tz), np.full(len(column), CLOCK, np.int8)
    if isinstance(column.dtype, pd.PeriodDtype):
        resolution[:] = _OF_PERIODS.get(column.array.freqstr.lstrip("0123456789")[0], CLOCK)
        column = pd.Series(column.array.asfreq("us", "start").asi8.view("M8[us]"))
    if pd.api.types.is_datetime64_any_dtype(column):
        stamps = pd.DatetimeIndex(column)
        aware = stamps.tz is not None
        instant = stamps.tz_convert(None) if aware else stamps
        return Times(stamps.tz_localize(None), instant, stamps.notna() & aware, resolution)
    spelt = _time_text(column)
    pieces = pieces_of(spelt)
    clock, offset = np.full(len(column), "NaT", "M8[us]"), np.zeros(len(column), "m8[us]")
    if "date" in pieces:
        order = column.attrs.get("day_first") if day_first is None else day_first
        clock, resolution = _dates(column, pieces, order)
    if "clock" in pieces:
        timed = _filled(pieces["clock"])
        refuse_rows(column, timed & (resolution > DAY), _NOT_A_TIME)
        clock, resolution[timed] = clock + _clocks(pieces), CLOCK
    has_offset = np.zeros(len(column), bool)
    if "unix" in pieces:
        has_offset = _filled(pieces["unix"])
        _check_unix(column, spelt, has_offset)
        clock[has_offset] = _whole(pieces["unix"].filter(has_offset)).view("M8[s]")
        resolution[has_offset] = CLOCK
    if "fraction" in pieces:
        clock += _whole(pc.ascii_rpad(pieces["fraction"], 6, "0")).view("m8[us]")
    if (unread := np.isnat(clock) & spelt.notna().to_numpy()).any():
        day_count = spelt[unread].head(1).str.fullmatch(r"[2-6]\d{4}([.,]\d+)?").all()
        hint = "; if a spreadsheet counts days here, format the column as dates" * int(day_count)
        refuse_rows(column, unread, _NOT_A_TIME + hint)
    for piece in filter(None, map(pieces.get, ("offset", "zone"))):
        rows = _filled(piece) & ~has_offset
        offset[rows] = _offsets(piece.filter(rows), clock[rows], zone)
        has_offset |= rows
    problem = (
        "is not a time in a zone that is known and unambiguous; give the zone that uses this name, "
        "as in --timezone America/Chicago (tz= in Python), or write an offset such as -06:00"
    )
    refuse_rows(column, np.isnat(offset), problem)
    return Times(pd.DatetimeIndex(clock), pd.DatetimeIndex(clock - offset), has_offset, resolution)


def _time_text(column: pd.Series) -> pd.Series:
    """Months such as 10.2020 get back the zeros that they lost as floats."""
    spelt = value_text(column)
    if spelt.iloc[:: 1 + len(spelt) // 100].str.fullmatch(DECIMAL_MONTH, na=False).any():
        cut = spelt.str.fullmatch(r"\d\d?\.(?:19\d?|20\d?|2)", na=False)
        return spelt.mask(cut, (spelt + "000").str.replace(r"(\.\d{4})0*", r"\1", regex=True))
    return spelt


def _filled(piece: pa.Array) -> np.ndarray:
    return np.asarray(pc.binary_length(piece)) > 0


def _whole(piece: pa.Array) -> np.ndarray:
    return np.asarray(piece.cast(pa.int64()))


def _distinct(piece: pa.Array) -> tuple[np.ndarray, pd.Series]:
    encoded = piece.dictionary_encode()
    return np.asarray(encoded.indices), pd.Series(pd.array(encoded.dictionary, TEXT))


def _dates(
    column: pd.Series, pieces: dict[str, pa.Array], day_first: bool | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's day and resolution."""
    piece = pieces["date"]
    if "year" in pieces:  # after the clock, as in tweets
        piece = pc.binary_join_element_wise(piece, pieces["year"], pa.scalar("", piece.type))
    codes, dates = _distinct(piece)

    def refuse(bad: Any, problem: str) -> None:
        if bad.any():
            refuse_rows(column, np.asarray(bad)[codes], problem)

    fields = fields_of(dates)
    extra = '; other languages than English need the extra "months" (pip install babel)'
    problem = f"{_NOT_A_TIME}: a word in it is not the name of a month"
    refuse(fields.str.contains(r"\?"), problem + extra * (find_spec("babel") is None))
    days, formats = parsed(fields, DATES + DAY_FIRST)
    swapped, others = parsed(fields, MONTH_FIRST)
    # Dates with dots say nothing of dates with slashes, which another program wrote.
    marks = np.asarray(dates.str.replace(r"^\D*\d*(.?).*", r"\1", regex=True), str)
    counts, by_day, by_month = np.bincount(codes), np.isin(formats, DAY_FIRST), others != ""
    for mark in np.unique(marks[by_day | by_month]):
        rows = (by_day | by_month) & (marks == mark)
        only_day, only_month = rows & ~by_month, rows & ~by_day
        if day_first is not None:
            wrong, unit = (only_month, "day") if day_first else (only_day, "month")
            refuse(wrong, f"does not have the {unit} first")
        elif only_day.any() and only_month.any():
            rare, usual = sorted([only_month, only_day], key=lambda one: counts[one].sum())
            refuse(rare, f"has day and month in another order than {dates[usual].iloc[0]!r}")
        elif not only_month.any():
            if mark != "." and (formats[rows] == DAY_FIRST[1]).all():
                refuse(only_day, f"may begin with the day or the year; {_GIVE_ORDER}")
            if not only_day.any():
                refuse(
                    rows & (days != swapped), f"may begin with the day or the month; {_GIVE_ORDER}"
                )
        if only_month.any() if day_first is None else not day_first:
            days[rows], formats[rows] = swapped[rows], others[rows]
    years = days.astype("M8[Y]").astype(int) + 1970
    short, has_month, has_day = (np.strings.find(formats, one) >= 0 for one in ("%y", "%m", "%d"))
    refuse(short & (years >= 2040), "needs a year of four digits")
    # Four digits, such as 0930, are a year only if it is a likely one.
    days[(years < 1) | ~has_month & ((years < 1000) | (years >= 2300))] = "NaT"
    return days[codes], np.select([has_day, has_month], [DAY, MONTH], YEAR).astype(np.int8)[codes]


def _clocks(pieces: dict[str, pa.Array]) -> np.ndarray:
    """The time since midnight."""
    codes, clocks = _distinct(pieces["clock"])
    found = parsed(clocks.str.replace(r"^(\d{3}|\d{5}|)$", r"0\1", regex=True), CLOCKS)[0]
    since = (found - found.astype("M8[D]"))[codes]
    if "half" in pieces:
        halves, afternoon = (
            _filled(pieces["half"]),
            pc.starts_with(pc.ascii_lower(pieces["half"]), "p"),
        )
        since[halves & (since >= 13 * _HOUR)] = "NaT"
        since += 12 * _HOUR * (np.asarray(afternoon, int) - (halves & (since >= 12 * _HOUR)))
    return np.asarray(since)


def _offsets(piece: pa.Array, clock: np.ndarray, zone: tzinfo | None) -> np.ndarray:
    codes, names = _distinct(piece)
    years = 2000 if zone is None else clock.astype("M8[Y]").astype(int) + 1970
    places, pairs = pd.factorize(codes.astype(int) * 10_000 + years)
    found = [offset_of(names[one // 10_000].upper(), one % 10_000, zone) for one in pairs.tolist()]
    return np.array(found, "m8[us]")[places]


def _check_unix(column: pd.Series, spelt: pd.Series, unix: np.ndarray) -> None:
    if all(rows.str.fullmatch(YEAR_TO_HOUR).all() for rows in (spelt[unix][:100], spelt[unix])):
        refuse_rows(column, unix, "may be a Unix time or a date; write it like 2014-10-31 17:30")
    short = spelt.str.fullmatch(r"\d{1,8}", na=False)
    refuse_rows(column, short, "may be a date, or a Unix time as in other rows")
