"""Read a column of metadata as levels, numbers or times."""

from contextlib import suppress
from difflib import get_close_matches
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..checks import refuse_rows

_OFFSET = r"(?i)([T ]\d[\d:.,]*?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"


def column_of(metadata: pd.DataFrame, name: str) -> pd.Series:
    """The one column with this name."""
    if not isinstance(name, str | Integral):
        raise TypeError(f"a context's column must be named by text or a number, not {name!r}")
    matches = list(metadata.columns).count(name)
    if matches == 0:
        names = {str(column).casefold(): column for column in metadata.columns}
        near = get_close_matches(str(name).casefold(), names, n=1)
        hint = f"did you mean {names[near[0]]!r}?" if near else f"it has {list(metadata.columns)}"
        raise ValueError(f"the metadata has no column {name!r}; {hint}")
    if matches > 1:
        raise ValueError(f"the metadata has {matches} columns named {name!r}")
    return metadata[name]


def level_name(value: Any) -> str:
    """A level as text. 1 and 1.0 are one level: a missing value turns integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return str(value).strip()


def as_levels(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index into a list of names. A missing value has the empty name."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        refuse_rows(column, ~column.map(pd.api.types.is_hashable), "is not a single level")
        raise
    return codes, [*map(level_name, values), ""]


def _as_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    return text.mask(text == "")


def as_numbers(column: pd.Series, problem: str = "is not a number") -> np.ndarray:
    """Floats, with NaN for a missing value."""
    values = column if pd.api.types.is_numeric_dtype(column) else _as_text(column)
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    refuse_rows(column, values.notna().to_numpy() & ~np.isfinite(numbers), problem)
    return numbers


def holds_numbers(column: pd.Series) -> bool:
    """Whether the first value that is not missing is a number, even if spelt as text."""
    first = _as_text(column.dropna().head(100)).dropna().head(1)
    return bool(pd.to_numeric(first, errors="coerce").notna().any())


class Times(NamedTuple):
    """Two readings of a column of times, both without a zone."""

    clock: pd.DatetimeIndex  # what the local clock showed
    instant: pd.DatetimeIndex  # UTC where the offset is known, else the clock
    has_offset: np.ndarray


def as_times(column: pd.Series) -> Times:
    """Read timestamps, dates, or ISO 8601 text. Each row may have an offset of its own."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    elif isinstance(column.dtype, pd.StringDtype) and not (column.str.len() < 8).any():
        # Ten times as fast as the general way below, but only for clean text with one offset.
        with suppress(ValueError):
            column = pd.to_datetime(column, format="ISO8601")
    if pd.api.types.is_datetime64_any_dtype(column):
        stamps = pd.DatetimeIndex(column)
        aware = stamps.tz is not None
        instant = stamps.tz_convert(None) if aware else stamps
        return Times(stamps.tz_localize(None), instant, np.asarray(stamps.notna()) & aware)
    if pd.api.types.is_numeric_dtype(column):
        hint = (
            "is a number, not a time; for Unix times use pd.to_datetime(column, unit='s', utc=True)"
        )
        refuse_rows(column, column.notna(), hint)
    text = _as_text(column).str.upper()
    local = text.str.replace(_OFFSET, r"\1", regex=True)
    has_offset = (text.notna() & (local != text)).to_numpy()
    clock = instant = _parse(local)
    if has_offset.any():
        instant = _parse(text.str.replace("UTC", "Z"))
    hint = "is not a time like 2014-10-31 or 2014-10-31 17:30+01:00; convert it with pd.to_datetime"
    unreadable = (
        np.isnat(clock)
        | np.isnat(instant)
        | ~text.str.match(r"\d{4}-\d\d|\d{4}\D\d\d?\D\d|\d{8}", na=True).to_numpy()
    )
    refuse_rows(column, unreadable & text.notna().to_numpy(), hint)
    return Times(clock, instant, has_offset)


def _parse(text: pd.Series) -> pd.DatetimeIndex:
    stamps = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    return pd.DatetimeIndex(stamps).tz_convert(None)
