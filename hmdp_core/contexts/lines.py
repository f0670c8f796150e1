"""Contexts that are a path: runs of an ordered value, each linked to the runs beside it."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import refuse_rows
from .base import MISSING, UNSEEN, Context, chain, cluster_count
from .columns import (
    as_levels,
    as_numbers,
    as_times,
    column_of,
    find_levels,
    holds_numbers,
    level_name,
)

_UNSEEN_VALUE = np.inf


def _runs(values: np.ndarray, count: int) -> np.ndarray:
    """The first and last value of up to ``count`` runs of about equal size. Ties stay together."""
    distinct, sizes = np.unique(values, return_counts=True)
    if len(distinct) <= count:
        return np.column_stack([distinct, distinct])
    run = ((np.cumsum(sizes) - sizes / 2) * count / len(values)).astype(int)
    firsts = np.flatnonzero(np.diff(run, prepend=-1))
    return np.column_stack([distinct[firsts], distinct[np.append(firsts[1:], 0) - 1]])


class _Line(Context):
    """``spans_`` holds each cluster's least and greatest value."""

    column: str
    n_clusters: int | None
    reach: int

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Cut the values into runs of about equally many rows. Equal values stay together.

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
        values = self._values(column_of(metadata, self.column), fitting=True)
        values = values[np.isfinite(values)]
        self.n_rows_ = round(len(values) * self._rows_each)
        self.spans_ = _runs(values, self._count())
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
        added = []
        for end, beyond in enumerate([values < self.spans_[0, 0], values > self.spans_[-1, 1]]):
            self.overflow_[end] += int(beyond.sum())
            count = self.overflow_[end] * self._count() // self.n_rows_
            added.append(_runs(values[beyond], count) if count else np.empty((0, 2)))
            if count:
                self.overflow_[end] = 0
        self.spans_ = np.concatenate([added[0], self.spans_, added[1]])
        old_nodes[1:] += len(added[0])
        return old_nodes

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
        nodes = 1 + np.searchsorted(borders, values)
        nodes[(values == _UNSEEN_VALUE) | (len(self.spans_) == 0)] = UNSEEN
        nodes[np.isnan(values)] = MISSING
        return nodes

    def _count(self) -> int:
        default = np.clip(np.sqrt(self.n_rows_), 10, 1000)
        return cluster_count(self.n_clusters, default)

    def _default_name(self) -> str:
        return str(self.column)

    def _labels(self) -> list[str]:
        ends = ([self._spell(value) for value in span] for span in self.spans_)
        return [first if first == last else f"{first} to {last}" for first, last in ends]

    def _links(self) -> sparse.sparray:
        return chain(len(self.spans_), self.reach, closed=False)

    @abstractmethod
    def _values(self, column: pd.Series, *, fitting: bool) -> np.ndarray:
        """The column as numbers."""

    def _spell(self, value: float) -> str:
        return f"{value:.10g}"


class Ordinal(_Line):
    """Numbers or ordered levels, cut into clusters with about equally many rows.

    A number outside the training range gets the nearest cluster.

    Parameters
    ----------
    column
        Numbers, an ordered categorical, or the levels that ``levels`` puts in order.
    levels
        The levels from lowest to highest.
    n_clusters
        The most clusters. By default the square root of the number of rows, from 10 to 1,000.
    reach
        How many clusters on each side a group borrows from.

    Examples
    --------
    >>> Ordinal("age", n_clusters=2).fit(pd.DataFrame({"age": [20, 25, 60, 70]})).labels()
    ['(missing)', '20 to 25', '60 to 70']
    """

    def __init__(
        self,
        column: str,
        *,
        levels: Sequence[Hashable] | None = None,
        n_clusters: int | None = None,
        reach: int = 1,
        own_words: bool = False,
        name: str | None = None,
    ) -> None:
        self.column = column
        self.levels = levels
        self.n_clusters = n_clusters
        self.reach = reach
        self.own_words = own_words
        self.name = name

    def _saved_params(self) -> dict[str, Any]:
        levels = None if self.levels is None else [level_name(level) for level in self.levels]
        return super()._saved_params() | {"levels": levels}

    def _values(self, column: pd.Series, *, fitting: bool) -> np.ndarray:
        if fitting:
            order: Any = self.levels
            if (
                order is None
                and isinstance(column.dtype, pd.CategoricalDtype)
                and column.cat.ordered
            ):
                order = column.cat.categories
            self.levels_: list[str] = [] if order is None else [level_name(one) for one in order]
            if len({"", *self.levels_}) <= len(self.levels_):
                raise ValueError(
                    f"the levels of {self.column!r} repeat or are empty: {self.levels_}"
                )
        if not self.levels_:
            return as_numbers(column, "is not a number; give the order of text with levels=[...]")
        codes, names = as_levels(column)
        ranks = np.array([np.nan, *range(len(self.levels_)), _UNSEEN_VALUE])
        values: np.ndarray = ranks[find_levels(names, ["", *self.levels_])][codes]
        if fitting:
            refuse_rows(column, values == _UNSEEN_VALUE, f"is not among the levels {self.levels_}")
        return values

    def _spell(self, value: float) -> str:
        return self.levels_[int(value)] if self.levels_ else super()._spell(value)


class Timeline(_Line):
    """Periods with about equally many rows, each linked to the periods before and after it.

    A time outside the training range gets the nearest period.

    Parameters
    ----------
    column
        Timestamps, dates, their text, or numbers such as years. A time without an offset
        counts as UTC.
    n_clusters
        The most periods. By default the square root of the number of rows, from 10 to 1,000.
    reach
        How many periods on each side a group borrows from. 0 gives no links.

    Examples
    --------
    >>> days = pd.DataFrame({"time": ["2014-10-01", "2014-10-02", "2015-01-01", None]})
    >>> Timeline("time", n_clusters=3).fit(days).groups(days)
    array([1, 2, 3, 0])
    """

    def __init__(
        self,
        column: str,
        *,
        n_clusters: int | None = None,
        reach: int = 1,
        own_words: bool = False,
        name: str | None = None,
    ) -> None:
        self.column = column
        self.n_clusters = n_clusters
        self.reach = reach
        self.own_words = own_words
        self.name = name

    def _values(self, column: pd.Series, *, fitting: bool) -> np.ndarray:
        if fitting:
            self.numeric_ = holds_numbers(column)
        if self.numeric_:
            return as_numbers(column, "is not a number, as this column was in training")
        instants = as_times(column).instant.to_numpy().astype("datetime64[us]")
        return np.asarray((instants - np.datetime64(0, "us")) / np.timedelta64(1, "s"))

    def _spell(self, value: float) -> str:
        if self.numeric_:
            return super()._spell(value)
        return str(np.datetime64(round(value), "s")).replace("T", " ").removesuffix(" 00:00:00")
