"""Read a column of metadata as levels, numbers or times."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ..checks import refuse_rows
from ..io import cells
from ..io.cells.strings import value_text
from ..io.frames import as_table
from ..io.header import suggest

_WHOLE = re.compile(r"0|-?[1-9][0-9]*")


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


def level_name(value: Any) -> str:
    """A level as text. 1 and 1.0 are one level: a missing value turns integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return str(value).strip()


def _plain(name: str) -> str:
    """Without the .0 that pandas writes after each integer of a column with a missing value."""
    return name[:-2] if name.endswith(".0") and _WHOLE.fullmatch(name[:-2]) else name


def find_levels(names: Iterable[str], levels: Sequence[str]) -> np.ndarray:
    """Each name's place among the levels, or -1. 3 and 3.0 are one, unless both are levels.

    No other spellings are: a postcode has its zeros, and version 1.10 is not 1.1.

    >>> find_levels(["3.0", "4", "1001", "1.1"], ["3", "4.0", "01001", "1.10"]).tolist()
    [0, 1, -1, -1]
    """
    exact = {level: place for place, level in enumerate(levels)}
    places = {_plain(level): place for level, place in exact.items()} | exact
    return np.array([places.get(name, places.get(_plain(name), -1)) for name in names], np.intp)


def new_levels(names: set[str], levels: Sequence[str]) -> list[str]:
    """The names that are no level yet, sorted. Where both 3 and 3.0 occur, the level is 3.

    >>> new_levels({"1.0", "2.0", "3", "3.0"}, ["1"])
    ['2.0', '3']
    """
    once = sorted(name for name in names if _plain(name) == name or _plain(name) not in names)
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
    """Whether the first value that is not missing is a number, even if spelt as text."""
    first = value_text(column.dropna().head(1000)).dropna().head(1)
    return bool(cells.is_number(first).any())


def as_times(column: pd.Series) -> cells.Times:
    """Read timestamps, dates, or text. Each row may have an offset of its own."""
    # Whoever holds numbers in memory knows their unit. In a file, they can only be read.
    if pd.api.types.is_numeric_dtype(column) and "source" not in column.attrs:
        hint = (
            "is a number, not a time; for Unix times use pd.to_datetime(column, unit='s', utc=True)"
        )
        refuse_rows(column, column.notna(), hint)
    times = cells.clocks_and_instants(column)
    if times.clock.dropna().is_year_start.all() and holds_numbers(column):
        refuse_rows(column, cells.text(column).str.len() == 4, "is only a year, not a date")
    return times


def as_clock(column: pd.Series, tz: str | None) -> pd.DatetimeIndex:
    """What each row's own clock showed; or that of ``tz``, where the row has an offset."""
    times = as_times(column)
    if tz is None:
        return times.clock
    try:
        if not isinstance(tz, str | ZoneInfo):  # a file could not hold any other kind
            raise TypeError
        in_zone = times.instant.tz_localize("UTC").tz_convert(tz).tz_localize(None)
    except (KeyError, ValueError, TypeError):
        raise ValueError(f"tz must name a zone such as 'Europe/Berlin', not {tz!r}") from None
    return pd.DatetimeIndex(np.where(times.has_offset, in_zone, times.clock))


def as_text(column: pd.Series) -> pd.Series:
    """Each cell as text. A whole number has no decimals."""
    if pd.api.types.is_float_dtype(column):
        column = column.map(level_name, na_action="ignore")
    return cells.text(column)


def as_documents(column: pd.Series) -> pd.Series:
    """Texts, or the lists of tokens that JSON and Parquet can hold."""
    if column.dtype == object:
        nested = column.map(pd.api.types.is_list_like)
        refuse_rows(column, column.map(lambda cell: isinstance(cell, dict)), "is not a text")
        if nested.any():
            refuse_rows(
                column, ~nested & column.notna(), "is not a list of words, as other rows are"
            )
            tokens = [
                [*map(str, cell)] if ok else [] for cell, ok in zip(column, nested, strict=True)
            ]
            return pd.Series(tokens, column.index, object)
    return column if isinstance(column.dtype, pd.StringDtype) else as_text(column)
