"""Excel and OpenDocument workbooks, from bytes to cells of their own types."""

import io
from collections.abc import Sequence
from typing import Any

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from .errors import option
from .header import HEAD_ROWS, count_named, find_header, suggest

_EXACT_INTEGERS = 2**53


def read_sheet(
    data: bytes, sheet: str | None, columns: Sequence[str], wanted: Sequence[str], source: str
) -> pd.DataFrame:
    """The header and the rows below it. ``attrs["source"]`` says where they stand.

    Without ``sheet``, only one of the visible sheets may have the ``columns``.

    >>> read_sheet(b"PK", None, [], [], "votes.zip")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: votes.zip is not a workbook that can be read...
    """
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"{source} has no sheet {sheet!r}; {suggest(sheet, book.sheet_names)}")
        visible = [
            one.name
            for one in book.sheets_metadata
            if (one.typ, one.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        sheets = {name: _rows(book, name) for name in (visible if sheet is None else [sheet])}
    except CalamineError as error:
        raise ValueError(f"{source} is not a workbook that can be read: {error}") from None
    sheets = {name: rows for name, rows in sheets.items() if rows}
    if not sheets:
        return pd.DataFrame()
    headers = {name: find_header(rows[:HEAD_ROWS], wanted) for name, rows in sheets.items()}
    named = {name: count_named(sheets[name][headers[name]], columns or wanted) for name in sheets}
    best = [name for name in sheets if named[name] == max(named.values())]
    if len(best) > 1:
        lacking = f", none with the columns {list(columns)}" * (named[best[0]] < len({*columns}))
        raise ValueError(f"{source} has the sheets {best}{lacking}; choose one {option('sheet')}")
    rows, header = sheets[best[0]], headers[best[0]]
    cells = pd.DataFrame(
        [[*map(_tidy, row)] for row in rows[header:]],
        range(header + 1, len(rows) + 1),
        dtype=object,
    )
    if len(book.sheet_names) > 1:
        source = f"{source}, sheet {best[0]!r}"
    cells.attrs = {"source": source, "point_is_decimal": False}
    return cells


def _rows(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """The cells from A1 on. A cell that is merged over several rows holds for each of them."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # in OpenDocument
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row) and any(cell != "" for cell in row):
                row[left] = rows[top][left]
    return rows


def _tidy(cell: Any) -> Any:
    if isinstance(cell, CellError):
        return cell.value  # such as #DIV/0!, which is what the sheet saved as CSV holds
    if isinstance(cell, str):
        return cell.strip() or None
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_INTEGERS:
        return int(cell)  # a workbook keeps every number as a float
    return cell
