"""Checks of arguments and columns, with errors that name the cause."""

import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

# The "str" of pandas 3. Before that, "str" turns a missing value into the word "nan".
TEXT = (
    pd.StringDtype("pyarrow", np.nan)
    if pd.__version__ >= "2.3"
    else pd.StringDtype("pyarrow_numpy")
)
_SHORT = reprlib.Repr()  # a cell may hold a whole article
_SHORT.maxstring = _SHORT.maxlong = _SHORT.maxother = 120


def whole_number(name: str, value: Any, least: int, most: float = np.inf) -> int:
    """``value``, if it is an integer in the range."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limits = f"of at least {least}" if most == np.inf else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {limits}, not {value!r}")
    return int(value)


def non_negative(name: str, value: Any) -> float:
    """``value``, if it is a finite number that is not below zero."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}")
    return float(value)


def true_or_false(name: str, value: Any) -> bool:
    """``value``, if it is a truth value. The text "no" would pass for true."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    """``value``, if it is among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def small_table(limit: int, advice: str, **sizes: int) -> None:
    """Refuse a table of more than ``limit`` values. ``sizes`` names its rows, then its columns.

    >>> small_table(10**9, "pass fewer", rows=10**7, topics=400)
    Traceback (most recent call last):
    ValueError: 10,000,000 rows times 400 topics would take at least 32.0 GB, past the limit of \
1,000,000,000 values; 2,500,000 rows would fit: pass fewer
    """
    (rows, n_rows), (columns, n_columns) = ((name, int(size)) for name, size in sizes.items())
    if (cells := n_rows * n_columns) > limit:
        raise ValueError(
            f"{n_rows:,} {rows} times {n_columns:,} {columns} would take at least "
            f"{8e-9 * cells:,.1f} GB, past the limit of {limit:,} values; "
            f"{limit // n_columns:,} {rows} would fit: {advice}"
        )


def refuse_rows(column: pd.Series, bad: Any, problem: str) -> None:
    """Raise for the first row that ``bad`` marks, if there is one.

    A column from ``read_table`` knows its file, and its index holds the file's row numbers.
    """
    rows = np.flatnonzero(bad)
    if len(rows):
        value = column.iloc[rows[:1]].tolist()[0]
        shown = _SHORT.repr(value)
        place = f"column {column.name!r}, row {rows[0]} (counting from 0)"
        if source := column.attrs.get("source"):
            row = f", row {column.index[rows[0]]}" * column.attrs.get("numbered", True)
            place = f"{source}{row}, column {column.name!r}"
            if pd.isna(value) is True:
                shown = "the empty cell"
            elif not isinstance(value, str):
                shown = str(value)[: _SHORT.maxstring]
        others = f" ({len(rows):,} such rows)" if len(rows) > 1 else ""
        raise ValueError(f"{place}: {shown} {problem}{others}")
