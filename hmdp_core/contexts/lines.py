"""Contexts that are a path: runs of an ordered value, each linked to the runs beside it."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import one_of, refuse_rows
from ..io.cells.levels import level_name
from .base import MISSING, MOST_CLUSTERS, UNSEEN, Context, chain, cluster_count
from .columns import (
    as_clock,
    as_dates,
    as_levels,
    as_numbers,
    column_of,
    find_levels,
    holds_numbers,
    new_levels,
)
from .periods import PERIODS, period_at, period_label, start_of
from .resolution import refuse_decimal_months

MOST_PERIODS = 20_000  # from the first to the last, with the empty ones: 54 years of days
_UNSEEN_VALUE = np.inf


def _runs(values: np.ndarray, count: int) -> np.ndarray:
    """The first and last value of up to ``count`` runs of about equal size. Ties stay together."""
    distinct, sizes = np.unique(values, return_counts=True)
    if len(distinct) <= count:
        return np.column_stack([distinct, distinct])
    run = ((np.cumsum(sizes) - sizes / 2) * count / len(values)).astype(int)
    firsts = np.flatnonzero(np.diff(run, prepend=-1))
    return np.column_stack([distinct[firsts], distinct[np.append(firsts[1:], 0) - 1]])


def _between(edges: np.ndarray) -> np.ndarray:
    """The spans from each edge to just below the next."""
    return np.column_stack([edges[:-1], np.nextafter(edges[1:], -np.inf)])


class _Line(Context):
    """``spans_`` holds each cluster's least and greatest value.

    Where breaks or the calendar set the borders, those are the least and greatest it could hold.
    """

    column: str
    breaks: Sequence[Any] | None
    period: str | None = None
    _BELOW, _FROM = "under {}", "{} and over"
    n_clusters: int | None
    reach: int
    _n_unordered = 0  # the last clusters, if ``describing`` met levels outside an order

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Cut the values into runs of about equally many rows, unless the borders are given.

        Equal values stay together.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Ordinal
        >>> ages = Ordinal("age", n_clusters=2).fit(pd.DataFrame({"age": [20, 25, 60, 70]}))
        >>> ages.spans_.tolist()
        [[20.0, 25.0], [60.0, 70.0]]
        """
        given = [x for x in ("n_clusters", "period", "breaks") if getattr(self, x) is not None]
        if len(given) > 1:
            raise ValueError(f"give {given[0]} or {given[1]} for {self.column!r}, not both")
        values = self._values(column_of(metadata, self.column), fitting=True)
        values = values[np.isfinite(values)]
        self.n_rows_ = round(len(values) * self._rows_each)
        count = self._count(self.n_rows_)
        self.spans_ = self._bins(values) if self._binned() else _runs(values, count)
        self._n_unordered = 0
        self.overflow_ = [0, 0]  # rows that each end cluster has taken from beyond the range
        return self

    def _extend(self, metadata: pd.DataFrame) -> np.ndarray:
        old_nodes = super()._extend(metadata)
        if not len(self.spans_):
            self.fit(metadata)
            return old_nodes
        values = self._values(column_of(metadata, self.column), fitting=False)
        values = values[np.isfinite(values)]
        self.n_rows_ += len(values)
        if self._binned():
            start = self.spans_[0, 0]
            self.spans_ = self._bins(np.append(values, self.spans_[[0, -1], [0, 1]]))
            old_nodes[1:] += self._bin_at(start)
            return old_nodes
        added = []
        for end, beyond in enumerate([values < self.spans_[0, 0], values > self.spans_[-1, 1]]):
            self.overflow_[end] += int(beyond.sum())
            count = self.overflow_[end] * self._count(self.n_rows_) // self.n_rows_
            added.append(_runs(values[beyond], count) if count else np.empty((0, 2)))
            if count:
                self.overflow_[end] = 0
        self.spans_ = np.concatenate([added[0], self.spans_, added[1]])
        old_nodes[1:] += len(added[0])
        return old_nodes

    def _describe(self, metadata: pd.DataFrame) -> np.ndarray:
        if self.period is not None or not len(self.spans_):
            return self._extend(metadata)
        if self.breaks is not None:
            return super()._describe(metadata)
        values = self._values(column_of(metadata, self.column), fitting=False)
        return self._insert(self._runs_in_gaps(values[np.isfinite(values)]))

    def _runs_in_gaps(self, values: np.ndarray) -> np.ndarray:
        """The parts of these values' own runs that lie in gaps, or beyond the ends.

        A gap is wider than a run beside it. Any less is the room between two values of a sample.
        """
        first, last = self.spans_.T
        widths, ends = last - first, np.append(-np.inf, last)
        is_gap = np.r_[True, first[1:] - last[:-1] > np.minimum(widths[1:], widths[:-1]), True]
        place = np.searchsorted(first, values, side="right")
        run = np.searchsorted(_runs(values, self._count(len(values)))[:, 1], values)
        apart = is_gap[place] & (values > ends[place])
        parts = pd.Series(values[apart]).groupby((place + run)[apart])
        return np.column_stack([parts.min(), parts.max()])

    def _insert(self, spans: np.ndarray) -> np.ndarray:
        """Put further spans in their places. Returns each old node's new number."""
        moves = 1 + np.arange(len(self.spans_)) + np.searchsorted(spans[:, 0], self.spans_[:, 0])
        places = np.searchsorted(self.spans_[:, 0], spans[:, 0])
        self.spans_ = np.insert(self.spans_, places, spans, axis=0)
        return np.append(MISSING, moves)

    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        """Find each row's nearest cluster. A missing value has node 0.

        Returns
        -------
        array
            A node for each row: an index into ``labels()``, or -1 for a level that was never seen.

        Examples
        --------
        >>> from hmdp_core import Ordinal
        >>> ages = Ordinal("age", n_clusters=2).fit(pd.DataFrame({"age": [20, 25, 60, 70]}))
        >>> ages.groups(pd.DataFrame({"age": [30, 99, None]}))
        array([1, 2, 0])
        """
        values = self._values(column_of(metadata, self.column), fitting=False)
        borders = (self.spans_[:-1, 1] + self.spans_[1:, 0]) / 2
        nodes = 1 + (self._bin_at(values) if self._binned() else np.searchsorted(borders, values))
        nodes[(values == _UNSEEN_VALUE) | (len(self.spans_) == 0)] = UNSEEN
        nodes[np.isnan(values)] = MISSING
        return nodes

    def outside(self, metadata: pd.DataFrame) -> np.ndarray:
        """Which rows lie beyond the first or last cluster. With ``breaks``, none does.

        Returns
        -------
        array
            A truth value for each row.

        Examples
        --------
        >>> from hmdp_core import Ordinal
        >>> ages = Ordinal("age").fit(pd.DataFrame({"age": [20, 70]}))
        >>> ages.outside(pd.DataFrame({"age": [30, 99, None]})).tolist()
        [False, True, False]
        """
        if self.breaks is not None or not len(self.spans_):
            return np.zeros(len(metadata), bool)
        return self._beyond(metadata)

    def _beyond(self, metadata: pd.DataFrame) -> np.ndarray:
        values = self._values(column_of(metadata, self.column), fitting=False)
        beyond = (values < self.spans_[0, 0]) | (values > self.spans_[-1, 1])
        return np.asarray(beyond & np.isfinite(values))

    def _binned(self) -> bool:
        return self.breaks is not None or self.period is not None

    def _bin_at(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.spans_[1:, 0], values, side="right")

    def _bins(self, values: np.ndarray) -> np.ndarray:
        """The spans between the breaks. The outer ones reach as far as the values."""
        given = self._plain_breaks() or []
        column = pd.Series(given, dtype=object, name=self.column)
        column.attrs = {"source": "breaks", "numbered": False}
        if not len(values):  # nothing tells yet whether the column holds numbers or times
            return np.empty((0, 2))
        breaks = self._break_values(column)
        refuse_rows(column, ~np.isfinite(breaks), "is not a value that the column could hold")
        refuse_rows(column, np.diff(breaks, prepend=-np.inf) <= 0, "is not above the break before")
        spans = _between(np.concatenate([[-np.inf], breaks, [np.inf]]))
        spans[0, 0] = min(values.min(), spans[0, 1])
        spans[-1, 1] = max(values.max(), spans[-1, 0])
        return spans

    def _break_values(self, breaks: pd.Series) -> np.ndarray:
        return self._values(breaks, fitting=False)

    def _plain_breaks(self) -> list[Any] | None:
        if self.breaks is None:
            return None
        if not pd.api.types.is_list_like(self.breaks, allow_sets=False):
            raise TypeError(f"breaks must be a list such as [18, 30, 65], not {self.breaks!r}")
        if not 0 < len(self.breaks) < MOST_CLUSTERS:
            raise ValueError(
                f"breaks must have 1 to {MOST_CLUSTERS - 1:,} values, not {len(self.breaks):,}"
            )
        return [np.asarray(x).item() if isinstance(x, Real) else str(x) for x in self.breaks]

    def _saved_params(self) -> dict[str, Any]:
        return super()._saved_params() | {"breaks": self._plain_breaks()}

    def _count(self, n_rows: int) -> int:
        return cluster_count(self.n_clusters, np.clip(np.sqrt(n_rows), 10, 1000))

    def _default_name(self) -> str:
        return str(self.column)

    def _labels(self) -> list[str]:
        size = len(self.spans_) - self._n_unordered
        if self.breaks is not None and size:
            starts = [self._spell(value) for value in self.spans_[1:size, 0]]
            below = [self._BELOW.format(start) for start in starts]
            inner = map("{} to {}".format, starts, below[1:])
            unordered = map(self._spell, self.spans_[size:, 0])
            return [below[0], *inner, self._FROM.format(starts[-1]), *unordered]
        ends = ([self._spell(value) for value in span] for span in self.spans_)
        return [first if first == last else f"{first} to {last}" for first, last in ends]

    def _links(self) -> sparse.sparray:
        path = chain(len(self.spans_) - self._n_unordered, self.reach, closed=False)
        return sparse.block_diag([path, chain(self._n_unordered, 0, closed=False)])

    @abstractmethod
    def _values(self, column: pd.Series, *, fitting: bool) -> np.ndarray:
        """The column as numbers."""

    def _spell(self, value: float) -> str:
        return f"{value:.10g}"


class Ordinal(_Line):
    """Numbers or ordered levels, cut into clusters with about equally many rows.

    A number outside the training range gets the prior of the nearest cluster.

    Parameters
    ----------
    column
        Numbers, an ordered categorical, or the levels that ``levels`` puts in order.
    levels
        The levels from lowest to highest.
    breaks
        Your own borders, rising: numbers or levels. A break belongs to the cluster above it.
    n_clusters
        The most clusters. By default the square root of the number of rows, from 10 to 1,000.
    reach
        How many clusters on each side a group borrows from.

    Examples
    --------
    >>> Ordinal("age", n_clusters=2).fit(pd.DataFrame({"age": [20, 25, 60, 70]})).labels()
    ['(missing)', '20 to 25', '60 to 70']
    >>> Ordinal("age", breaks=[18, 65]).fit(pd.DataFrame({"age": [18, 70]})).labels()
    ['(missing)', 'under 18', '18 to under 65', '65 and over']
    """

    levels_: list[str]

    def __init__(
        self,
        column: str,
        *,
        levels: Sequence[Hashable] | None = None,
        breaks: Sequence[Any] | None = None,
        n_clusters: int | None = None,
        reach: int = 1,
        own_words: bool = False,
        name: str | None = None,
    ) -> None:
        self.column = column
        self.levels = levels
        self.breaks = breaks
        self.n_clusters = n_clusters
        self.reach = reach
        self.own_words = own_words
        self.name = name

    def _saved_params(self) -> dict[str, Any]:
        levels = None if self.levels is None else [level_name(level) for level in self.levels]
        return super()._saved_params() | {"levels": levels}

    def _describe(self, metadata: pd.DataFrame) -> np.ndarray:
        if not self.levels_:
            return super()._describe(metadata)
        column = column_of(metadata, self.column)
        known = self._values(column, fitting=False) != _UNSEEN_VALUE
        moves = super()._describe(column[known].to_frame())
        names = new_levels(set(as_levels(column)[1]), ["", *self.levels_])
        self._insert(len(self.levels_) + np.arange(len(names)).repeat(2).reshape(-1, 2))
        self.levels_, self._n_unordered = self.levels_ + names, self._n_unordered + len(names)
        return moves

    def _values(self, column: pd.Series, *, fitting: bool) -> np.ndarray:
        if fitting:
            order: Any = self.levels
            if (
                order is None
                and isinstance(column.dtype, pd.CategoricalDtype)
                and column.cat.ordered
            ):
                order = column.cat.categories
            self.levels_ = [] if order is None else [level_name(one) for one in order]
            if len({"", *self.levels_}) <= len(self.levels_):
                raise ValueError(
                    f"the levels of {self.column!r} repeat or are empty: {self.levels_}"
                )
        if not self.levels_:
            fix = (
                f"; give the order of text as --levels '{self.column}=LOWEST,...,HIGHEST' "
                "(levels=[...] in Python)"
            )
            return as_numbers(column, "is not a number" + fix * fitting)
        codes, names = as_levels(column)
        ranks = np.array([np.nan, *range(len(self.levels_)), _UNSEEN_VALUE])
        values: np.ndarray = ranks[find_levels(names, ["", *self.levels_])][codes]
        if fitting:
            refuse_rows(column, values == _UNSEEN_VALUE, f"is not among the levels {self.levels_}")
        return values

    def _spell(self, value: float) -> str:
        return self.levels_[int(value)] if self.levels_ else super()._spell(value)


class Timeline(_Line):
    """Periods, each linked to the periods before and after it.

    They have about equally many rows, unless ``period`` or ``breaks`` is given. Then one without
    rows is a cluster too, so that a gap stays a gap. A time outside the training range gets the
    prior of the nearest period.

    Parameters
    ----------
    column
        Timestamps, dates, their text, Unix times, or other numbers such as years. A time without
        an offset counts as UTC.
    period
        ``"day"``, ``"week"`` (from Monday), ``"month"``, ``"quarter"``, ``"year"`` or
        ``"decade"``; at most 20,000 of them. Numbers are taken for years.
    breaks
        Your own borders, rising: dates or years. A break starts a period.
    tz
        ``period`` and ``breaks`` follow the clock that each time carries. With ``tz``, times that
        have an offset are read on this zone's clock instead. It also says what CST stands for.
    n_clusters
        The most periods. By default the square root of the number of rows, from 10 to 1,000.
    reach
        How many periods on each side a group borrows from. 0 gives no links.

    Examples
    --------
    >>> days = pd.DataFrame({"time": ["2014-10-01", "2014-10-02", "2015-01-01", None]})
    >>> Timeline("time", n_clusters=3).fit(days).groups(days)
    array([1, 2, 3, 0])
    >>> Timeline("time", period="month").fit(days).labels()
    ['(missing)', '2014-10', '2014-11', '2014-12', '2015-01']
    >>> Timeline("time", breaks=["2014-10-02", 2015]).fit(days).labels()[1:]
    ['before 2014-10-02', '2014-10-02 to before 2015-01-01', 'from 2015-01-01']
    """

    _BELOW, _FROM = "before {}", "from {}"

    def __init__(
        self,
        column: str,
        *,
        period: str | None = None,
        breaks: Sequence[Any] | None = None,
        tz: str | None = None,
        n_clusters: int | None = None,
        reach: int = 1,
        own_words: bool = False,
        name: str | None = None,
    ) -> None:
        self.column = column
        self.period = period
        self.breaks = breaks
        self.tz = tz
        self.n_clusters = n_clusters
        self.reach = reach
        self.own_words = own_words
        self.name = name

    def _values(self, column: pd.Series, *, fitting: bool) -> np.ndarray:
        if fitting:
            self.numeric_ = holds_numbers(column)
            self._check_calendar()
        if self.numeric_:
            numbers = as_numbers(column, "is not a number, as this column was in training")
            if self.period is not None:
                refuse_rows(column, np.abs(numbers) > 9999, "is not a year")
            if fitting:
                refuse_decimal_months(column, numbers)
            return numbers
        dates = as_dates(column, self.tz)
        times = as_clock(dates, self.tz) if self._binned() else dates.instant
        since = times.to_numpy().astype("datetime64[us]") - np.datetime64(0, "us")
        return np.asarray(since / np.timedelta64(1, "s"))

    def _check_calendar(self) -> None:
        if self.period is not None:
            one_of("period", self.period, PERIODS)
        if self.numeric_ and self.period not in (None, "year", "decade"):
            raise ValueError(
                f"the column {self.column!r} holds numbers, which are taken for years, so period "
                f"must be 'year' or 'decade', not {self.period!r}; write dates like 2014-10-31"
            )

    def _bins(self, values: np.ndarray) -> np.ndarray:
        if self.period is None:
            return super()._bins(values)
        if not len(values):
            return np.empty((0, 2))
        ends, years = np.array([values.min(), values.max()]), PERIODS[self.period][1]
        first, last = ends // years if self.numeric_ else period_at(ends, self.period)
        if (count := int(last - first) + 1) > MOST_PERIODS:
            raise ValueError(
                f"the column {self.column!r} runs from {' to '.join(map(self._spell, ends))}, "
                f"which is {count:,} {self.period}s, past the limit of {MOST_PERIODS:,}; choose a "
                "longer period, or mend the times that are wrong"
            )
        numbers = first + np.arange(count + 1)
        if self.numeric_:
            return np.asarray(numbers[:-1, None] * years + [0, years - 1])
        return _between(start_of(numbers, self.period))

    def _break_values(self, breaks: pd.Series) -> np.ndarray:
        if self.numeric_:
            return as_numbers(breaks, "is not a number, as the column's values are")
        breaks = breaks.map(level_name).str.replace(r"^(\d{4})$", r"\1-01-01", regex=True)
        if self.tz is None:
            problem = "has an offset from UTC; give tz= (in the command, --timezone)"
            refuse_rows(breaks, as_dates(breaks, None).has_offset, problem)
        return super()._break_values(breaks)

    def _saved_params(self) -> dict[str, Any]:
        return super()._saved_params() | {"tz": None if self.tz is None else str(self.tz)}

    def _labels(self) -> list[str]:
        if self.period is None:
            return super()._labels()
        if self.numeric_:
            return [self._spell(x) + "s" * (self.period == "decade") for x in self.spans_[:, 0]]
        return [period_label(start, self.period) for start in self.spans_[:, 0]]

    def _spell(self, value: float) -> str:
        if self.numeric_:
            return super()._spell(value)
        return str(np.datetime64(round(value), "s")).replace("T", " ").removesuffix(" 00:00:00")
