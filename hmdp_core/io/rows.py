"""From cells to a table: name its columns, and leave out or refuse the rows that are not data."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd

from .cells import numbers
from .cells.strings import as_str
from .header import (
    HEAD_ROWS,
    count_header_rows,
    count_named,
    looks_like_data,
    name_columns,
    name_key,
)

_TOTAL = re.compile(r"(?i)(grand )?(totals?|totale|totaal|sum|summe|(ins)?gesamt)\b.{0,20}")
_ROUNDING = 0.01  # of a total, as rounded shares need not add up


def below_header(
    pieces: Iterator[pd.DataFrame],
    columns: Sequence[str],
    optional: Sequence[str],
    keep_empty: bool,
    source: str,
) -> Iterator[pd.DataFrame]:
    """The rows of pieces of cells, named by the first row. Only one column may keep empty rows."""
    first = next(pieces)
    source, top = first.attrs.get("source", source), first.head(HEAD_ROWS).dropna(how="all")
    if top.empty:
        return
    rows = np.where(top.notna(), top.to_numpy(object), "").tolist()
    header = {place: cell for place, cell in enumerate(rows[0]) if cell != ""}
    if not columns and not count_named(rows[0], optional) and looks_like_data(rows[0]):
        raise ValueError(
            f"{source}, row {top.index[0]} holds numbers; add a row above it that names the columns"
        )
    if (n_rows := count_header_rows(rows)) is None:
        raise ValueError(
            f"{source}, row {top.index[1]} has no number or date wherever the rows below have one; "
            "delete it if it is a second row of names, and move it down if it is data"
        )
    # A question with several answers has one name, and then a label for each further column.
    names = [str(header.get(place, label)) for place, label in enumerate(rows[n_rows > 1])]
    first_row = int(top.index[n_rows - 1]) + 1
    for cells in chain([first.loc[first_row:]], pieces):
        filled = cells.notna().to_numpy()
        kept = [place for place, name in enumerate(names) if name or filled[:, place].any()]
        table, filled = cells[kept], filled.any(axis=1)
        if not filled.all() and not (keep_empty and len(kept) == 1):
            table = table[filled]
        _refuse_second_header(header, table, source)
        table.columns = pd.Index([names[place] or f"column {place + 1}" for place in kept])
        table.attrs = cells.attrs | {"source": source, "first_row": first_row}
        yield table


def _refuse_second_header(header: dict[int, Any], table: pd.DataFrame, source: str) -> None:
    """Files that were joined end to end."""
    if len(header) > 1:
        for place, name in header.items():
            if (table := table[table[place] == name]).empty:
                return
        raise ValueError(f"{source}, row {table.index[0]} repeats the header; delete it")


def named(
    table: pd.DataFrame,
    columns: Sequence[str],
    optional: Sequence[str],
    source: str,
    attrs: dict[str, Any],
) -> pd.DataFrame:
    """The table with the names that were asked for, and with what ``cells`` needs to know."""
    table = _unnested(table.copy(deep=False), [*columns, *optional])
    table.columns = pd.Index(name_columns([*map(str, table.columns)], columns, optional, source))
    for name in table.columns[table.dtypes == "object"]:
        if pd.api.types.infer_dtype(table[name]) == "string":
            table[name] = as_str(table[name])
    table.attrs = {"source": source, **attrs}
    return table.copy(deep=False)  # pandas 2 has cached columns that lack these attrs


def _unnested(table: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """For a name such as ``user.id``, each key of the objects in ``user`` becomes a column.

    ``json_normalize`` would round large ids where one is missing.
    """
    lacking = [name_key(name) for name in wanted if not count_named(table.columns, [name])]
    for name in (queue := [*table.columns]):
        if any(other.startswith(f"{name_key(name)}.") for other in lacking):
            objects = [one if isinstance(one, dict) else {} for one in table[name].tolist()]
            inner = pd.DataFrame(objects, table.index, dtype=object).add_prefix(f"{name}.")
            queue += [*inner.columns]
            table = pd.concat([table, inner], axis="columns")
    return table


def without_totals(
    tables: Iterable[pd.DataFrame], again: Callable[[], Iterable[pd.DataFrame]]
) -> Iterator[pd.DataFrame]:
    """A first or last row of sums would count as a document, or as a voter with half the weight.

    Adding up every column would slow all files, so one is read ``again`` if a row says "total".
    """
    ends: list[pd.DataFrame] = []
    for table in tables:
        if len(table) and table.attrs["first_row"] > 1:  # only sheets and CSV have such rows
            ends = [table.tail(1).copy(), ends[-1] if ends else table.head(1).copy()]
        yield table
    for end, others in zip(ends, ("above", "below"), strict=False):
        labelled = any(_TOTAL.fullmatch(str(cell)) for cell in end.to_numpy().flat)
        if labelled and _holds_a_sum(end, again()):
            place = f"{end.attrs['source']}, row {end.index[0]}"
            raise ValueError(f"{place} totals the rows {others}; delete it")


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
