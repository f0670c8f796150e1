"""A period of the calendar as a group of documents: March is March, whatever the clusters are."""

import re
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..contexts import Context, Timeline
from ..contexts.columns import as_clock, as_dates, as_numbers, column_of
from ..contexts.periods import start_of
from ..io.cells.dates import CLOCK, DAY, MONTH, read_times
from ..io.cells.levels import level_key

_MISMATCH = 0.25  # of a span's documents, that whole clusters may add and leave out together
_DAY = 86_400


class Span(NamedTuple):
    """From ``start`` to just before ``end``, in the units of a timeline's ``spans_``."""

    start: float
    end: float


def span_of(context: Context, value: Any) -> Span | None:
    """The stretch of a timeline that a value names; None for a moment, or for any other value."""
    if not isinstance(context, Timeline):
        return None
    key = level_key(value)
    if re.fullmatch(r"\d{3}0s", key):
        years = np.array([0, 10]) + int(key[:4])
        return Span(*(years if context.numeric_ else start_of(years - 1970, "year")))
    if context.numeric_:
        is_year = re.fullmatch(r"[12]\d{3}", key) and not context._binned()
        return Span(int(key), int(key) + 1) if is_year else None
    if re.fullmatch(r"\d{4}-?Q[1-4]", key):
        value = pd.Period(key)
    if re.fullmatch(r"\d{4}-?W\d\d", key):
        try:
            value = pd.Period(date.fromisocalendar(int(key[:4]), int(key[-2:]), 1), "W")
        except ValueError:  # the year has no such week
            return None
    if isinstance(value, pd.Period):
        ends = [one.asfreq("s", "start").ordinal for one in (value, value + 1)]
        return Span(*ends)
    try:
        times = read_times(pd.Series([value], dtype=object), tz=context.tz)
    except ValueError:
        return None
    unit = times.resolution[0]
    # Among periods or breaks, which the user chose, a date stands for the one that it falls in.
    if unit == CLOCK or times.clock.hasnans or (unit == DAY and context._binned()):
        return None
    start = times.clock.to_numpy().astype({DAY: "M8[D]", MONTH: "M8[M]"}.get(unit, "M8[Y]"))
    return Span(*np.append(start, start + 1).astype("M8[s]").astype(float))


def rows_in(context: Any, span: Span, table: pd.DataFrame) -> np.ndarray:
    """Which rows lie in a span, by their own clock or that of the timeline's zone."""
    column = column_of(table, context.column)
    if context.numeric_:
        values = as_numbers(column)
    else:
        clock = as_clock(as_dates(column, context.tz), context.tz).to_numpy().astype("M8[s]")
        values = (clock - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return np.asarray((values >= span.start) & (values < span.end))


def clusters_in(context: Any, span: Span, value: Any) -> np.ndarray:
    """The clusters that lie mostly in a span. Together they must come close to it."""
    inside = moved = _shares(context.spans_, span)
    taken, clocks = inside > 0.5, np.unique(context.spans_ % _DAY)
    if not context.numeric_ and len(clocks) <= 2:
        # Dates that were given in a zone east of Greenwich are held as the evening before.
        moved = _shares(context.spans_ + -clocks[-1] % _DAY * (clocks[-1] >= _DAY / 2), span)
    if max(np.abs(one - taken).sum() for one in (inside, moved)) > _MISMATCH * inside.sum():
        label = context.labels()[1 + np.argmax(inside + moved)]
        raise ValueError(
            f"the clusters of {context.name_!r}, such as {label!r}, do not line up with {value!r}, "
            "and a model keeps only their sums; pass documents and metadata, or name clusters by "
            "their labels"
        )
    return 1 + np.flatnonzero(taken)


def _shares(clusters: np.ndarray, span: Span) -> np.ndarray:
    """How much of each cluster is in a span, if its last value lasts for a usual step."""
    first, last = clusters.T
    step = np.median(first[1:] - last[:-1]) if len(first) > 1 else 1
    overlap = np.minimum(last + step, span.end) - np.maximum(first, span.start)
    inside, apart = (first >= span.start) & (last < span.end), (last < span.start)
    return np.select([inside, apart], [1, 0], overlap.clip(0) / (last - first + step))
