"""The periods of the calendar, numbered from the one that holds the start of 1970."""

from typing import Any

import numpy as np

# NumPy's unit, how many of it make a period, and how many of these lay before 1970.
PERIODS = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
    "decade": ("Y", 10, 0),
}


def period_at(seconds: np.ndarray, period: str) -> np.ndarray:
    """The number of the period that holds each time, given in seconds since 1970."""
    unit, length, lead = PERIODS[period]
    units = np.floor(seconds).astype("datetime64[s]").astype(f"datetime64[{unit}]")
    return (units.astype(np.int64) + lead) // length


def start_of(numbers: np.ndarray, period: str) -> np.ndarray:
    """When each period starts, in seconds since 1970."""
    unit, length, lead = PERIODS[period]
    starts = (numbers * length - lead).astype(f"datetime64[{unit}]")
    return np.asarray(starts.astype("datetime64[s]").astype(float))


def period_label(start: float, period: str) -> str:
    """The name of the period that starts then. A week is named as in ISO 8601.

    >>> [period_label(0, period) for period in PERIODS]
    ['1970-01-01', '1970-W01', '1970-01', '1970-Q1', '1970', '1970s']
    """
    day: Any = np.datetime64(int(start), "s").item().date()
    year, week, _ = day.isocalendar()
    return {
        "day": str(day),
        "week": f"{year}-W{week:02}",
        "month": str(day)[:7],
        "quarter": f"{day.year}-Q{(day.month + 2) // 3}",
        "year": str(day.year),
        "decade": f"{day.year}s",
    }[period]
