"""Read a column of metadata as levels, numbers or times."""

from collections.abc import Iterable, Sequence
from datetime import timezone
from numbers import Integral

import numpy as np
import pandas as pd

from ..checks import refuse_rows
from ..io import cells
from ..io.cells.dates import CLOCK, DAY, MONTH, YEAR
from ..io.cells.levels import level_key, level_name
from ..io.cells.names import zone_named
from ..io.cells.strings import like
from ..io.frames import as_table
from ..io.header import suggest

_PERIODS = {DAY: "D", MONTH: "M"}


def column_of(metadata: pd.DataFrame, name: str) -> pd.Series:
    """The one column with this name."""
    if not isinstance(name, str | Integral):
        raise TypeError(f"a context's column must be named by text or a number, not {name!r}")
    metadata = as_table(metadata)
    matches = list(metadata.columns).count(name)
    if matches == 0:
        hint = suggest(name, list(metadata.columns))
        raise ValueError(f"the metadata has no column {name!r}; {hint}")
    if matches > 1:
        raise ValueError(f"the metadata has {matches} columns named {name!r}")
    return metadata[name]


def find_levels(names: Iterable[str], levels: Sequence[str]) -> np.ndarray:
    """Each name's place among the levels, or -1. An older model may hold both 3 and 3.0.

    >>> find_levels(["3.0", "4", "1001", "1.1"], ["3", "4.0", "01001", "1.10"]).tolist()
    [0, 1, -1, -1]
    """
    exact = {level: place for place, level in enumerate(levels)}
    places = {level_key(level): place for level, place in exact.items()} | exact
    found = (places[x] if x in places else places.get(level_key(x), -1) for x in names)
    return np.fromiter(found, np.intp)


def new_levels(names: set[str], levels: Sequence[str]) -> list[str]:
    """The names that are no level yet, sorted. Of several spellings, the level has the shortest.

    >>> new_levels({"1.0", "2.0", "3", "3.0"}, ["1"])
    ['2.0', '3']
    """
    shortest_last = sorted(sorted(names), key=len, reverse=True)
    once = sorted({level_key(name): name for name in shortest_last}.values())
    return [name for name, place in zip(once, find_levels(once, levels), strict=True) if place < 0]


def as_levels(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index into a list of names. A missing value has the empty name."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        refuse_rows(column, ~column.map(pd.api.types.is_hashable), "is not a single level")
        raise
    return codes, [*map(level_name, values), ""]


def as_numbers(column: pd.Series, problem: str = "is not a number") -> np.ndarray:
    """Floats, with NaN for a missing value."""
    return cells.numbers(column, problem=problem).to_numpy()


def holds_numbers(column: pd.Series) -> bool:
    """Whether a timeline runs on mere numbers, such as years, and not on 11.2019 or Unix times."""
    return cells.kind_of(column, timeline=True) == "numbers"


def as_clock(times: cells.Times, tz: str | None) -> pd.DatetimeIndex:
    """What each row's own clock showed; or that of ``tz``, where the row has an offset."""
    if tz is None:
        return times.clock
    in_zone = times.instant.tz_localize("UTC").tz_convert(zone_named(tz)).tz_localize(None)
    return pd.DatetimeIndex(np.where(times.has_offset, in_zone, times.clock))


def as_dates(column: pd.Series, tz: str | None) -> cells.Times:
    """The times of a context. A bare year has no place among them."""
    times = cells.read_times(column, tz=tz)
    if not isinstance(column.dtype, pd.PeriodDtype) and times.clock.dropna().is_year_start.all():
        bare = (times.resolution == YEAR) & times.clock.notna()
        refuse_rows(column, bare, "is only a year, not a date: it has no month, weekday or hour")
    return times


def settled(column: pd.Series, tz: str | None) -> pd.Series:
    """Times in a type of which any few rows read as the whole did, if one holds all they say."""
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return column
    clock, instant, has_offset, resolution = as_dates(column, tz)
    offsets, known = (clock - instant).dropna().unique(), clock.notna()
    if len(units := np.unique(resolution[known])) > 1 and units[-1] > DAY:
        return column
    if not has_offset.any():
        unit = _PERIODS.get(units[0] if len(units) else CLOCK)
        return like(column, clock.to_period(unit) if unit else clock)
    if len(offsets) == 1 and np.array_equal(has_offset, known):
        return like(column, clock.tz_localize(timezone(offsets[0])))
    return column


def as_text(column: pd.Series) -> pd.Series:
    """Each cell as text. A whole number has no decimals."""
    if pd.api.types.is_float_dtype(column):
        column = column.map(level_name, na_action="ignore")
    return cells.text(column)
