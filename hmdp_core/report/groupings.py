"""The ways in which the page groups documents along one context: by month, by weekday, in halves.

A timeline's own clusters hold equally many documents, so one may span years without any. Periods
of the calendar show such a gap, and are what a reader compares.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..contexts import Context, Cycle, Ordinal, Timeline
from ..contexts.base import MISSING, chain
from ..contexts.columns import as_dates, column_of
from ..contexts.periods import PERIODS, period_at, start_of

OWN, HALVES = "", "halves"
MOST_PERIODS = 400
_CHARTED = range(6, 121)  # periods in the chart that is shown first
_ENOUGH = 20  # documents in its usual period
_CYCLES = {
    "day": {"hour": 24},
    "week": {"quarter of a day": 28, "weekday": 7},
    "year": {"month": 12},
}


class Groupings(NamedTuple):
    """The first is shown first. ``OWN`` is the context itself."""

    by_scale: dict[str, Any]
    limits: tuple[float, float] | None = None  # of a timeline's values, without the outliers
    outliers: tuple[str, ...] = ()  # one for each document
    clock: str = ""


class Calendar(Timeline):
    """Only the periods that have a row, so a date of 1900 costs one cluster."""

    def _bins(self, values: np.ndarray) -> np.ndarray:
        period = str(self.period)
        if self.numeric_:
            years = PERIODS[period][1]
            return np.asarray(np.unique(values // years)[:, None] * years + [0, years - 1])
        numbers = np.unique(period_at(values, period))
        ends = np.nextafter(start_of(numbers + 1, period), -np.inf)
        return np.column_stack([start_of(numbers, period), ends])


class Halves(Context):
    """The clusters of a fitted ``line`` from ``first`` to ``last``, cut after ``middle``."""

    def __init__(self, line: Any, first: int, middle: int, last: int) -> None:
        self.line, self.first, self.middle, self.last = line, first, middle, last
        self.column, self.name = line.column, line.name_

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        return self

    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        nodes = self.line.groups(metadata)
        inside = (nodes >= self.first) & (nodes <= self.last)
        return np.where(inside, 1 + (nodes > self.middle), MISSING)

    def _default_name(self) -> str:
        return str(self.name)

    def _labels(self) -> list[str]:
        labels, spans = self.line.labels(), self.line.spans_

        def spelt(first: int, last: int) -> str:
            if first == last:
                return str(labels[first])
            if self.line.period:
                return f"{labels[first]} to {labels[last]}"
            return " to ".join(map(self.line._spell, (spans[first - 1, 0], spans[last - 1, 1])))

        return [spelt(self.first, self.middle), spelt(self.middle + 1, self.last)]

    def _links(self) -> sparse.sparray:
        return chain(2, 0, closed=False)


def groupings_of(context: Any, table: pd.DataFrame) -> Groupings:
    """For the rows of ``table``, which the context's clusters describe."""
    if isinstance(context, Cycle):
        return _of_cycle(context, table)
    if not isinstance(context, Timeline | Ordinal) or not len(context.spans_):
        return Groupings({OWN: context})
    found = _of_timeline(context, table) if isinstance(context, Timeline) else None
    found = found or Groupings({OWN: context})
    line = next(iter(found.by_scale.values()))
    sizes = _sizes(line, table) * np.append(False, _within(line.spans_, found.limits))
    if len(held := np.flatnonzero(sizes)) > 1 and line.breaks is None:
        middle = held[np.abs(sizes[held].cumsum()[:-1] - sizes.sum() / 2).argmin()]
        found.by_scale[HALVES] = Halves(line, held[0], middle, held[-1])
    return found


def _sizes(context: Context, table: pd.DataFrame) -> np.ndarray:
    return np.bincount(context.groups(table).clip(MISSING), minlength=len(context.labels()))


def _within(spans: np.ndarray, limits: tuple[float, float] | None) -> np.ndarray:
    low, high = limits or (-np.inf, np.inf)
    return np.asarray((spans[:, 1] >= low) & (spans[:, 0] <= high))


def _of_timeline(line: Timeline, table: pd.DataFrame) -> Groupings | None:
    values = line._values(column_of(table, line.column), fitting=False)
    if not len(values := np.sort(values[np.isfinite(values)])):
        return None
    usual = _is_usual(values)
    limits, calendars, chosen = (values[usual][0], values[usual][-1]), {}, OWN
    periods = ["decade", "year"] if line.numeric_ else [*reversed(PERIODS)]
    if line.numeric_ and not 1000 <= limits[0] <= limits[1] < 3000 or np.abs(values).max() > 1e11:
        periods = []
    most, count = len(line.spans_) - 1 if line._binned() else MOST_PERIODS, 1
    for period in periods if not line.numeric_ or np.abs(values).max() <= 9999 else ():
        calendar = Calendar(line.column, period=period, tz=line.tz, name=line.name_).fit(table)
        sizes = _sizes(calendar, table)[1:][_within(calendar.spans_, limits)]
        if len(calendar.spans_) > min(most, MOST_PERIODS):
            break
        if len(sizes) > count:  # or it says no more than the coarser one
            calendars[period], count = calendar, len(sizes)
            fine = count in _CHARTED and np.median(sizes) >= _ENOUGH
            coarse = chosen == OWN or len(calendars[chosen].spans_) < _CHARTED.start
            chosen = period if (fine or coarse) and not line._binned() else chosen
    by_scale = calendars | {OWN: line}
    outliers = tuple(map(line._spell, values[~usual]))
    return Groupings({chosen: by_scale[chosen]} | by_scale, limits, outliers)


def _is_usual(values: np.ndarray) -> np.ndarray:
    """Whether each sorted value is within twice the range of all but 2% at either end.

    >>> _is_usual(np.array([1970, 2019, 2020, 2020, 2021, 2022]))
    array([False,  True,  True,  True,  True,  True])
    """
    trimmed = max(len(values) // 50, int(len(values) > 4))
    low, high = values[[trimmed, -1 - trimmed]]
    reach = 2 * (high - low) or np.inf
    return np.asarray((values >= low - reach) & (values <= high + reach))


def _of_cycle(cycle: Cycle, table: pd.DataFrame) -> Groupings:
    positions, by_scale = cycle.positions(table), {}
    positions, first = positions[~np.isnan(positions)], OWN
    for scale, count in _CYCLES.get(cycle.period, {}).items():
        if count == cycle.n_clusters_:
            continue
        finer = count > cycle.n_clusters_
        # Dates alone would leave the parts between them empty.
        if not finer or len(np.unique(np.floor(positions * count + 1e-9))) > cycle.n_clusters_:
            by_scale[scale] = Cycle(cycle.column, cycle.period, tz=cycle.tz, name=cycle.name_)
            by_scale[scale].n_clusters_ = count
            first = scale if finer and len(positions) >= _ENOUGH * count else first
    by_scale[OWN] = cycle
    return Groupings({first: by_scale[first]} | by_scale, clock=_clock(cycle, table))


def _clock(cycle: Cycle, table: pd.DataFrame) -> str:
    times = as_dates(column_of(table, cycle.column), cycle.tz)
    if cycle.tz is not None:
        return f"{cycle.tz} time"
    if not np.any(times.has_offset):
        return "times as written, without a time zone"
    return "UTC" if times.clock.equals(times.instant) else "each document's local time"
