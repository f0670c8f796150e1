"""The kinds of column in tables of votes: ids, votes, flags, weights and quotas."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..checks import TEXT, refuse_rows
from ..io import cells
from ..io.cells.levels import level_key
from ..io.cells.strings import like
from .game import exact, share_of

_YES = "yes y for aye yea true 1 +1".split()
_NO = "no n against nay false -1".split()
_ABSTAIN = "abstain abstained abstention 0".split()
_VOTES = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, -1) | dict.fromkeys(_ABSTAIN, 0)
_FLAGS = dict.fromkeys("true t yes y 1".split(), 1) | dict.fromkeys("false f no n 0".split(), 0)
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")  # and fits 64 bits


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Codes and the spellings that they point to. An empty cell is the last, the empty text."""
    codes, values = pd.factorize(column)
    return codes, [*map(level_key, values.tolist()), ""]


def refuse_repeats(table: pd.DataFrame, key: list[str], problem: str) -> None:
    """Raise if two rows have the same key."""
    refuse_rows(table[key[-1]], table.duplicated(key), problem)


def refuse_unknown(column: pd.Series, known: pd.Series) -> None:
    """Raise if a filled cell is not among the known ids."""
    refuse_rows(column, column.notna() & ~column.isin(known), f"is not in {known.attrs['source']}")


def required(column: pd.Series) -> pd.Series:
    """The column, if no cell of it is empty."""
    refuse_rows(column, column.isna(), "must be filled")
    return column.astype(np.int64) if column.dtype == "Int64" else column


def ids(*columns: pd.Series) -> list[pd.Series]:
    """Columns of one kind of id in one type: integers if all are whole numbers, or else text."""
    for column in columns:
        if pd.api.types.is_float_dtype(column):
            refuse_rows(column, column.abs() >= 2**53, "has lost digits: read the ids as text")
    distinct = [_distinct(column) for column in columns]
    whole = all(not name or _WHOLE.fullmatch(name) for _, names in distinct for name in names)
    kind, dtype = (int, "Int64") if whole else (str, TEXT)
    matched = []
    for column, (codes, names) in zip(columns, distinct, strict=True):
        values = pd.Series([kind(name) if name else None for name in names], dtype=dtype)
        matched.append(like(column, values.array[codes]))
    return matched


def refuse_lookalikes(*columns: pd.Series) -> None:
    """With no list of ids to check against, "Ann" and "ann", or "007" and "7", would be two."""
    first: dict[str, str] = {}
    for column in columns:
        if pd.api.types.is_string_dtype(column):
            for name in column.dropna().unique().tolist():
                plain = normalize("NFKC", name).casefold().lstrip("0").rstrip(".")
                other = first.setdefault(plain, name)
                if other != name:
                    refuse_rows(column, column == name, f"is also spelled {other!r}: choose one")


def refuse_text_among_numbers(column: pd.Series, known: pd.Series) -> None:
    """An id that is not among the known ones may be right, but not if it is of another kind."""
    if known.notna().any() and known.dropna().astype(TEXT).str.fullmatch("[0-9]+").all():
        text = column.notna() & ~column.astype(TEXT).str.fullmatch("[0-9]+", na=False)
        refuse_rows(column, text, f"is not a number, as those in {known.attrs['source']} are")


def _looked_up(column: pd.Series, meanings: Mapping[str, int], problem: str) -> pd.Series:
    codes, names = _distinct(column)
    known = np.array([name.casefold() in meanings for name in names])
    refuse_rows(column, ~known[codes], problem)
    return like(column, np.array([meanings.get(name.casefold(), 0) for name in names])[codes])


def votes(column: pd.Series, coding: Mapping[Any, str] | None) -> pd.Series:
    """1 for yes, -1 for no and 0 for an abstention. ``coding`` adds words, or overrides them."""
    given = {}
    for word, meaning in (coding or {}).items():
        if level_key(meaning).casefold() not in _VOTES:
            raise ValueError(f"coding must turn {word!r} into yes, no or abstain, not {meaning!r}")
        given[level_key(word).casefold()] = _VOTES[level_key(meaning).casefold()]
    result = _looked_up(
        column, _VOTES | given, "is not yes, no or abstain: say which, as in coding={'2': 'no'}"
    )
    if "0" not in given and not (result == -1).any():
        codes, names = _distinct(column)
        refuse_rows(
            column,
            (np.array(names) == "0")[codes],
            "may mean no or abstain: pass coding={0: 'no'} or coding={0: 'abstain'}",
        )
    return result


def flags(column: pd.Series) -> pd.Series:
    """True or false, in the spellings of spreadsheets and databases."""
    return _looked_up(column, _FLAGS, "is not true or false").astype(bool)


def narrowed(values: np.ndarray) -> np.ndarray:
    """Integers if they are whole and no sum can overflow, or else exact fractions."""
    numbers = values.tolist()
    if all(number.denominator == 1 for number in numbers) and sum(map(int, numbers)) < 2**62:
        return values.astype(np.int64)
    return np.fromiter(map(Fraction, numbers), object)


def weights(column: pd.Series) -> pd.Series:
    """Numbers of at least 0, none of them rounded. A float means what it does in a game."""
    values = column if pd.api.types.is_integer_dtype(column) else cells.exact_numbers(column)
    refuse_rows(column, values.isna(), "is not a number, so not a weight; write 0 for none")
    refuse_rows(column, values < 0, "is a negative weight")
    numbers = values.to_numpy(copy=True)
    if numbers.dtype == object:
        for row, cell in enumerate(column.to_numpy()):
            if isinstance(cell, float | np.floating):
                numbers[row] = exact(cell)
    return like(column, narrowed(numbers))


def quotas(column: pd.Series, default: Any, strict: np.ndarray) -> np.ndarray:
    """Fractions, from cells such as 2/3, 0.6 or 60%."""
    rules = list(
        zip(np.where(column.isna(), default, column.astype(object)), strict.tolist(), strict=True)
    )
    shares = {}
    for rule in dict.fromkeys(rules):
        try:
            shares[rule] = share_of(*rule)
        except ValueError as error:
            refuse_rows(column, [other == rule for other in rules], f"cannot be the quota: {error}")
    return np.array([shares[rule] for rule in rules], object)


def or_default(column: pd.Series, read: Callable[[pd.Series], pd.Series], default: Any) -> Any:
    """What ``read`` makes of the filled cells, and the default in the others."""
    filled = column.notna().to_numpy()
    values = np.full(len(column), default, object)
    values[filled] = read(column[filled]).tolist()
    return values
