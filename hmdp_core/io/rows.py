"""From cells to a table: name its columns, and refuse the rows that are not data."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

import pandas as pd

from ..checks import TEXT
from .cells import numbers
from .cells.strings import as_str
from .header import count_named, looks_like_data, name_columns

_TOTAL = re.compile(r"(?i)(grand )?(totals?|totale|totaal|sum|summe|(ins)?gesamt)\b.{0,20}")
_ROUNDING = 0.01  # of a total, as rounded shares need not add up


def below_header(
    cells: pd.DataFrame, columns: Sequence[str], wanted: Sequence[str], source: str
) -> tuple[pd.DataFrame, int]:
    """The filled rows of ``cells``, named by the first, and the number of the row below that."""
    cells = cells.dropna(how="all")
    if cells.empty:
        raise ValueError(f"{source} is empty")
    cells = cells.dropna(axis="columns", how="all")
    header, table = cells.iloc[0], cells.iloc[1:]
    if not columns and not count_named(header, wanted) and looks_like_data(header.dropna()):
        raise ValueError(
            f"{source}, row {header.name} holds numbers; add a row above it that names the columns"
        )
    _refuse_second_header(header.dropna(), table, source)
    unnamed = pd.Series([f"column {place + 1}" for place in cells.columns.to_numpy()], header.index)
    names = header.astype(TEXT).fillna(unnamed).tolist()
    return table.set_axis(names, axis="columns"), int(cells.index[0]) + 1


def _refuse_second_header(header: pd.Series, table: pd.DataFrame, source: str) -> None:
    """Files that were joined end to end."""
    if len(header) > 1:
        for place, name in header.items():
            table = table[table[place] == name]
        if len(table):
            raise ValueError(f"{source}, row {table.index[0]} repeats the header; delete it")


def named(
    table: pd.DataFrame,
    columns: Sequence[str],
    optional: Sequence[str],
    source: str,
    attrs: dict[str, Any],
) -> pd.DataFrame:
    """The table with the names that were asked for, and with what ``cells`` needs to know."""
    table.columns = pd.Index(name_columns([*map(str, table.columns)], columns, optional, source))
    for name in table.columns[table.dtypes == "object"]:
        if pd.api.types.infer_dtype(table[name]) == "string":
            table[name] = as_str(table[name])
    table.attrs = {"source": source, **attrs}
    return table


def refuse_totals(
    ends: pd.DataFrame, pieces: Callable[[], Iterable[pd.DataFrame]], source: str
) -> None:
    """A first or last row of sums would count as a document, or as a voter with half the weight.

    ``ends`` are those two rows. ``pieces`` reads all rows, but only if one of the two says "total".
    """
    for end, others in ((ends.tail(1), "above"), (ends.head(1), "below")):
        labelled = any(_TOTAL.fullmatch(str(cell)) for cell in end.to_numpy().flat)
        if labelled and _holds_a_sum(end, pieces()):
            raise ValueError(f"{source}, row {end.index[0]} totals the rows {others}; delete it")


def _holds_a_sum(row: pd.DataFrame, pieces: Iterable[pd.DataFrame]) -> bool:
    """Whether in some column, with either decimal mark, two or more other rows add up to it."""
    sums, n_rows = dict.fromkeys(product(row.columns, ".,"), 0.0), 0
    for piece in pieces:
        n_rows += len(piece)
        for name, mark in list(sums):
            try:  # a piece lacks a column that has neither a name nor a value in it
                sums[name, mark] += numbers(piece[name], mark).sum() if name in piece else 0
            except ValueError:
                del sums[name, mark]
    stated = ((numbers(row[name], mark).iloc[0], total) for (name, mark), total in sums.items())
    return n_rows > 2 and any(abs(total - 2 * own) < _ROUNDING * abs(own) for own, total in stated)
