"""A context that is a ring: the position in a day, week, month or year."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import one_of
from .base import MISSING, Context, chain, cluster_count
from .columns import as_clock, as_dates, column_of
from .resolution import refuse_coarse

# Counts whose borders fall on the calendar's own, from coarse to fine.
_CLUSTER_COUNTS = {
    "day": (6, 12, 24),
    "week": (7, 28, 56, 168),
    "month": (7, 14, 28),
    "year": (12, 24, 48, 96),
}
_ROWS_A_CLUSTER = 200
_WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


class Cycle(Context):
    """Equal parts of a day, week, month or year, linked in a ring.

    Positions follow the calendar and the clock that each timestamp carries: 9:00+01:00 and
    9:00-05:00 are both nine in the morning. A week starts on Monday. A month is one turn whatever
    its length, and a year is twelve equal months.

    Parameters
    ----------
    column
        Timestamps, dates or text in a usual spelling.
    period
        ``"day"``, ``"week"``, ``"month"`` or ``"year"``. ``fit`` refuses values that have no
        place in it, such as months in a week or bare dates in a day.
    tz
        Read times with an offset on this zone's clock instead. A time without an offset is taken
        to be on that clock already.
    n_clusters
        By default up to 24, 168, 28 and 96 for the four periods; fewer for a small corpus.
    reach
        How many clusters on each side a group borrows from.

    Examples
    --------
    >>> times = pd.DataFrame({"time": ["2024-01-01 23:00-05:00", "2024-01-07 08:00+01:00"]})
    >>> week = Cycle("time", "week").fit(times)
    >>> [week.labels()[node] for node in week.groups(times)]
    ['Mon 00:00', 'Sun 00:00']
    """

    def __init__(
        self,
        column: str,
        period: str,
        *,
        tz: str | None = None,
        n_clusters: int | None = None,
        reach: int = 1,
        own_words: bool = False,
        name: str | None = None,
    ) -> None:
        self.column = column
        self.period = period
        self.tz = tz
        self.n_clusters = n_clusters
        self.reach = reach
        self.own_words = own_words
        self.name = name

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Choose the number of parts, unless it is given.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Cycle
        >>> times = pd.DataFrame({"time": ["2024-01-01 06:00", "2024-01-07 18:00", None]})
        >>> Cycle("time", "day", n_clusters=2).fit(times).labels()
        ['(missing)', '00:00', '12:00']
        """
        counts = _CLUSTER_COUNTS[one_of("period", self.period, _CLUSTER_COUNTS)]
        times = as_dates(column := column_of(metadata, self.column), self.tz)
        refuse_coarse(column, times, self.period)
        clock = as_clock(times, self.tz).dropna()
        rows = len(clock) * self._rows_each
        default = max(counts[0], *(n for n in (0, *counts) if n * _ROWS_A_CLUSTER <= rows))
        if self.period == "week" and (clock == clock.normalize()).all():
            default = 7  # dates alone would leave the hours between them empty
        self.n_clusters_ = cluster_count(self.n_clusters, default)
        return self

    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        """Find the part of the period that each row falls in. A missing time has node 0.

        Returns
        -------
        array
            A node for each row: an index into ``labels()``.

        Examples
        --------
        >>> from hmdp_core import Cycle
        >>> times = pd.DataFrame({"time": ["2024-01-01 06:00", "2024-01-07 18:00", None]})
        >>> Cycle("time", "week").fit(times).groups(times)
        array([1, 7, 0])
        """
        turn = self.positions(metadata)
        # The margin keeps a time on a border, such as 7:00, from being rounded to before it.
        part = np.floor(np.nan_to_num(turn) * self.n_clusters_ + 1e-9).astype(int)
        return np.where(np.isnan(turn), MISSING, 1 + part % self.n_clusters_)

    def positions(self, metadata: pd.DataFrame) -> np.ndarray:
        """How far each row is through its period. It needs no fit.

        Returns
        -------
        array
            From 0 to 1 for each row; NaN if it has no time.

        Examples
        --------
        >>> from hmdp_core import Cycle
        >>> times = pd.DataFrame({"time": ["2024-01-01 06:00", "2024-01-07 18:00", None]})
        >>> Cycle("time", "day").positions(times).tolist()
        [0.25, 0.75, nan]
        """
        clock = self._clock(metadata)
        turn = (clock - clock.normalize()).total_seconds().to_numpy() / 86_400
        if self.period == "week":
            turn = (clock.day_of_week.to_numpy() + turn) / 7
        elif self.period != "day":
            turn = (clock.day.to_numpy() - 1 + turn) / clock.days_in_month.to_numpy()
        return np.asarray(
            (clock.month.to_numpy() - 1 + turn) / 12 if self.period == "year" else turn
        )

    def _clock(self, metadata: pd.DataFrame) -> pd.DatetimeIndex:
        return as_clock(as_dates(column_of(metadata, self.column), self.tz), self.tz)

    def _saved_params(self) -> dict[str, object]:
        return super()._saved_params() | {"tz": None if self.tz is None else str(self.tz)}

    def _default_name(self) -> str:
        return f"{self.column}:{self.period}"

    def _labels(self) -> list[str]:
        return [self._start_of(part) for part in range(self.n_clusters_)]

    def _start_of(self, part: int) -> str:
        if self.period == "month":
            return f"{part / self.n_clusters_:.1%} of the month"
        if self.period == "year":
            month, rest = divmod(12 * part, self.n_clusters_)
            return _MONTHS[month] + (f" +{rest / self.n_clusters_:.0%}" if rest else "")
        days = 7 if self.period == "week" else 1
        day, minute = divmod(days * 1440 * part // self.n_clusters_, 1440)
        clock = f"{minute // 60:02}:{minute % 60:02}"
        return f"{_WEEKDAYS[day]} {clock}" if self.period == "week" else clock

    def _links(self) -> sparse.sparray:
        return chain(self.n_clusters_, self.reach, closed=True)
