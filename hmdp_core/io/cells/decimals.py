"""Cells as numbers. One decimal mark holds for a whole column."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd

from ...checks import one_of, refuse_rows
from ..errors import option
from .strings import like, value_text

_GROUPING = {".": ",", ",": "."}  # by decimal mark
_OTHER_GROUPING = " '’"


def _pattern(decimal: str) -> str:
    mark = f"[{_GROUPING[decimal]}{_OTHER_GROUPING}]"
    western, indian = rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+", r"[1-9]\d?(?:,\d\d)+,\d{3}"
    whole = rf"\d+|{western}" + f"|{indian}" * (decimal == ".")
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d{{1,3}}| ?%)?"


def _fits(spelt: pd.Series, decimal: str) -> np.ndarray:
    return spelt.str.fullmatch(_pattern(decimal), na=False).to_numpy(bool)


def _has(spelt: pd.Series, mark: str) -> np.ndarray:
    return spelt.str.contains(mark, regex=False, na=False).to_numpy(bool)


def is_number(column: pd.Series) -> np.ndarray:
    """Whether each cell is a number, with either decimal mark.

    >>> is_number(pd.Series(["1,5", "31.12.2020"]))
    array([ True, False])
    """
    spelt = value_text(column)
    return np.asarray(_fits(spelt, ".") | _fits(spelt, ","))


def _decimal_mark(column: pd.Series, spelt: pd.Series, problem: str) -> str:
    point, comma = _fits(spelt, "."), _fits(spelt, ",")
    refuse_rows(column, spelt.notna() & ~point & ~comma, problem)
    only_point, only_comma = point & ~comma, comma & ~point
    dotted = _has(spelt, ".")
    open_cells = point & comma & (dotted | _has(spelt, ","))
    # Where 1.234 is a plain decimal, one stray 2,5 must not turn it into thousands.
    if column.attrs.get("point_is_decimal", True) and not (only_comma & dotted).any():
        only_point = only_point | (open_cells & dotted)
        if not (point & ~comma).any() and (open_cells & ~dotted).any():
            only_point[:] = False
    if only_point.any() and only_comma.any():
        rare, usual = sorted([only_comma, only_point], key=np.sum)
        other = spelt[usual].iloc[0]
        refuse_rows(column, rare, f"has another decimal mark than {other!r}; use one in the column")
    if not only_point.any() and not only_comma.any():
        fix = f"give the decimal mark, '.' or ',' {option('decimal')}"
        refuse_rows(column, open_cells, f"may have a decimal mark or a thousands mark; {fix}")
    return "," if only_comma.any() else "."


def _plain(column: pd.Series, decimal: str | None, problem: str) -> pd.Series:
    """Each number as Python spells it."""
    decimal = decimal or column.attrs.get("decimal")
    spelt = value_text(column)
    # Only text can be in doubt: a number in a workbook or in JSON is what it is.
    typed = np.zeros(len(column), bool)
    if not isinstance(column.dtype, pd.StringDtype):
        typed = np.array([not isinstance(cell, str) for cell in column.tolist()], bool)
        refuse_rows(column, typed & spelt.notna() & ~_fits(spelt, "."), problem)
    written = spelt.mask(typed)
    if decimal is None:
        decimal = _decimal_mark(column, written, problem)
    else:
        one_of("decimal", decimal, _GROUPING)
        unfit = written.notna() & ~_fits(written, decimal)
        refuse_rows(column, unfit, f"{problem} (with the decimal mark {decimal!r})")
    percent = _has(written, "%")
    if percent.any():
        refuse_rows(column, written.notna() & ~percent, "has no % sign, but other cells have")
    grouping = [(mark, "") for mark in _GROUPING[decimal] + _OTHER_GROUPING]
    for old, new in [*grouping, (",", "."), ("%", "e-2")]:
        if _has(written, old).any():
            written = written.str.replace(old, new, regex=False)
    return written.mask(typed, spelt)


def numbers(
    column: pd.Series, decimal: str | None = None, *, problem: str = "is not a number"
) -> pd.Series:
    """Finite floats, with NaN for a missing value.

    ``decimal`` is ``"."`` or ``","``, for a column that leaves it open. ``problem`` words the
    error for a cell that is no number.

    >>> numbers(pd.Series(["1.234,5", "−2", None, "1,5e3"])).tolist()
    [1234.5, -2.0, nan, 1500.0]
    """
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(float, na_value=np.nan)
    else:
        plain = _plain(column, decimal, problem)
        values = plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    refuse_rows(column, np.isinf(values), problem)
    return like(column, values)


def degrees(column: pd.Series) -> pd.Series:
    """Like ``numbers``, but a lone mark is a decimal mark, as no angle runs into thousands.

    >>> degrees(pd.Series(["7,456", "8"])).tolist()
    [7.456, 8.0]
    """
    if pd.api.types.is_numeric_dtype(column) or column.attrs.get("decimal"):
        return numbers(column)
    spelt = value_text(column)
    return numbers(column, "," if _fits(spelt, ",")[_has(spelt, ",")].any() else ".")


def exact_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Integers and fractions, with None for a missing value. A float counts as it prints.

    >>> exact_numbers(pd.Series(["0.1", "100,000,000,000,000,000,001"])).tolist()
    [Fraction(1, 10), 100000000000000000001]
    """
    if pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer"):
        given = np.array([isinstance(cell, Fraction) for cell in column.tolist()], bool)
    else:
        given = np.zeros(len(column), bool)
    plain = _plain(column.mask(given), decimal, "is not a number")
    values = [_exact(cell) if isinstance(cell, str) else None for cell in plain.tolist()]
    return like(column, np.where(given, column.to_numpy(object), np.array(values, object)), object)


def _exact(plain: str) -> int | Fraction:
    numerator, denominator = Decimal(plain).as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)
