"""Times that are not what a context would take them for: a month has no weekday."""

import numpy as np
import pandas as pd

from ..checks import refuse_rows
from ..io.cells import Times
from ..io.cells.dates import CLOCK, DAY, MONTH, WEEK, YEAR

# By period: the finest resolution that is too coarse, and what such values lack.
_TOO_COARSE = {
    "day": (DAY, "time of day"),
    "week": (WEEK, "weekday"),
    "month": (MONTH, "day of the month"),
    "year": (YEAR, "month"),
}
_NAMES = {DAY: "dates", WEEK: "weeks", MONTH: "months", YEAR: "years"}
_FEWEST_ROWS = 6  # fewer may all be at midnight, or on the first of a month, by chance


def refuse_coarse(column: pd.Series, times: Times, period: str) -> None:
    """Raise if the spelling, the type or the values show that the times have no such part."""
    (limit, part), known = _TOO_COARSE[period], times.clock.notna()
    if not known.any():
        return
    found = int(times.resolution[known].min())
    if known.sum() >= _FEWEST_ROWS:
        found = max(found, *(_shown(one[known]) for one in (times.clock, times.instant)))
    if found >= limit:
        fix = "use a timeline" + ", or a longer cycle" * (found < YEAR)
        raise ValueError(
            f"the column {column.name!r} holds only {_NAMES[found]}, such as "
            f"{str(column[known].iloc[0])!r}: these values have no {part}, so they have no place "
            f"in the cycle of a {period}; {fix}"
        )
    # Some programs leave out a clock that shows midnight, but none leaves out a first day.
    coarse = known & (times.resolution >= max(limit, MONTH))
    refuse_rows(column, coarse, f"has no {part}; complete it, or leave the cell empty")


def refuse_decimal_months(column: pd.Series, years: np.ndarray) -> None:
    """As numbers, 2019.2 comes after 2019.12, and January and October are one."""
    parts = np.round(years % 1 * 100, 1)
    early, late = np.isin(parts, range(20, 100, 10)), np.isin(parts, [11, 12])
    if early.any() and ((early | late | (parts == 10)) & (years > 1000) | np.isnan(years)).all():
        refuse_rows(column, late, "may be a month or a decimal; write months like 2019-11")


def _shown(times: pd.DatetimeIndex) -> int:
    """The resolution of timestamps that stand for dates, months or years, in whatever zone."""
    stamps = times.to_numpy().astype("M8[s]")
    whole_days, rest = np.divmod((stamps - stamps[0]).astype(np.int64) + 3600, 86_400)
    if rest.max() > 7200:  # summer time moves a midnight by an hour
        return CLOCK
    steps = np.unique(whole_days)
    if len(steps) < 2 or len(np.unique(rest)) > 2 or len(np.unique(stamps)) > len(steps):
        return CLOCK
    # The last of a month, which a zone may move to the day before, is near the first of the next.
    for shift in range(-1, 3):
        days = pd.DatetimeIndex(stamps[0].astype("M8[D]") + steps + shift)
        if days.day.nunique() == 1:
            return YEAR if days.month.nunique() == 1 else MONTH
    return DAY
