"""Read a user's table, whatever its format. ``cells`` turns its columns into numbers and times."""

import gzip
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from . import delimited
from .cells import numbers
from .cells.strings import as_str
from .decoding import last_line, to_utf8
from .errors import file_errors
from .header import count_named, looks_like_data, name_columns
from .workbooks import read_sheet

LARGEST_FILE = 2 * 10**9  # bytes, unzipped; the table takes several times as many

_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1\x15"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'\s*(\[\s*)?\{\s*["}]')
_TOTAL = re.compile(r"(?i)(grand )?(totals?|totale|totaal|sum|summe|(ins)?gesamt)\b.{0,20}")
_ROUNDING = 0.01  # of a total, as rounded shares need not add up


def read_table(
    path: str | PathLike[str],
    columns: Sequence[str] = (),
    *,
    optional: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    keep_empty: bool | None = None,
) -> pd.DataFrame:
    r"""Read CSV, TSV, Excel, OpenDocument, Parquet or JSON lines, gzipped or not.

    Parameters
    ----------
    path
        The file. Its content tells the format, not its name.
    columns, optional
        The columns that the table must have, and may have. They are found whatever their case
        or stray spaces, and get the names given here. Other columns are kept.
    encoding
        Of text without a byte order mark; by default UTF-8.
    sheet
        The name of a sheet, if several have the columns.
    decimal, day_first
        The decimal mark and the order of dates. They stay with the table, for ``cells`` and the
        contexts, and are needed only where a column leaves them open.
    keep_empty
        Whether a single column keeps its empty rows, which may be empty documents. By default it
        does, unless ``optional`` columns show that the rows are records. Among several columns, a
        row with nothing in it is always left out.

    Returns
    -------
    DataFrame
        Cells of CSV and TSV are text, and the other formats keep their types. An empty cell is
        missing. The index is the row number that a spreadsheet shows, ``attrs["first_row"]`` is
        the one below the header, and ``attrs["source"]`` names the file for error messages.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "voters.csv"
    >>> _ = path.write_text("Our voters\nName;Weight\nNA;1,5\n")
    >>> read_table(path, ["weight"])
      Name weight
    3   NA    1,5
    """
    source, wanted = str(path), [*columns, *optional]
    data = _load(Path(path))
    point_is_decimal, first_row, cells = True, 1, None
    if data.startswith(_PARQUET):
        table = _read_parquet(data, source)
    elif data.startswith(_WORKBOOKS):
        cells, source = read_sheet(data, sheet, columns, wanted, source)
        point_is_decimal, sheet = False, None
    elif _JSON.match(data := to_utf8(data, encoding, source, partial(_place_after, wanted))):
        table = _read_json(data, source)
    else:
        dialect = delimited.find_dialect(data, wanted)
        cells = delimited.read_cells(data, dialect, source)
        point_is_decimal = dialect.separator in (",", delimited.ONE_COLUMN)
    if cells is not None:
        table, first_row = _below_header(cells, columns, wanted, source)
        if table.shape[1] == 1 and (not optional if keep_empty is None else keep_empty):
            table = table.reindex(range(first_row, cells.index[-1] + 1))
    if sheet is not None:
        raise ValueError(f"{source} is not a workbook, so it has no sheet {sheet!r}")
    attrs = {"point_is_decimal": point_is_decimal, "decimal": decimal, "day_first": day_first}
    table = _named(table, columns, optional, source, attrs | {"first_row": first_row})
    if table.empty:
        raise ValueError(f"{source} names its columns, but has no rows")
    return table


def _named(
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


def _load(path: Path) -> bytes:
    with _opened(path) as file, io.BytesIO() as data:
        # A gzip file or a pipe shows its size only as it is read.
        while max(path.stat().st_size, data.tell()) <= LARGEST_FILE:
            if not data.write(file.read(2**24)):
                return data.getvalue()
    raise ValueError(
        f"{path} holds more than the {LARGEST_FILE / 1e9:g} GB that can be read whole; split it. "
        "For topics, fit_stream and --stream read CSV, Parquet and JSON lines of any size"
    )


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    """The file, unzipped. A failure to read it becomes a ValueError."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder; give a file in it")
    with file_errors(path), path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file


def _place_after(wanted: Sequence[str], start: bytes) -> str:
    return last_line(start) if _JSON.match(start) else delimited.last_cell(start, wanted)


def _below_header(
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
    _refuse_totals(table, source)
    unnamed = pd.Series([f"column {place + 1}" for place in cells.columns.to_numpy()], header.index)
    names = header.astype("str").fillna(unnamed).tolist()
    return table.set_axis(names, axis="columns"), int(cells.index[0]) + 1


def _refuse_second_header(header: pd.Series, table: pd.DataFrame, source: str) -> None:
    """Files that were joined end to end."""
    if len(header) > 1:
        for place, name in header.items():
            table = table[table[place] == name]
        if len(table):
            raise ValueError(f"{source}, row {table.index[0]} repeats the header; delete it")


def _refuse_totals(table: pd.DataFrame, source: str) -> None:
    """A first or last row of sums would count as one more voter, with half of the weight."""
    for rows, others in ((table, "above"), (table.iloc[::-1], "below")):
        if (
            len(rows) > 2
            and any(_TOTAL.fullmatch(str(cell)) for cell in rows.iloc[-1])
            and any(_ends_with_sum(rows[place], decimal) for place in rows for decimal in ".,")
        ):
            raise ValueError(f"{source}, row {rows.index[-1]} totals the rows {others}; delete it")


def _ends_with_sum(column: pd.Series, decimal: str) -> bool:
    try:
        values = numbers(column, decimal)
    except ValueError:
        return False
    return bool(abs(values.iloc[:-1].sum() - values.iloc[-1]) < _ROUNDING * abs(values.iloc[-1]))


def _read_parquet(data: bytes, source: str) -> pd.DataFrame:
    from pyarrow import parquet  # slow to import

    try:
        table = _from_arrow(parquet.ParquetFile(pa.BufferReader(data)).read())
    except (OSError, pa.ArrowException) as error:
        raise ValueError(f"{source} is a damaged Parquet file: {error}") from None
    return table.set_axis(range(1, len(table) + 1))


def _from_arrow(stored: pa.Table) -> pd.DataFrame:
    # The metadata would hide columns in an index, and floats would round large integers.
    table: pd.DataFrame = stored.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return table


def _read_json(data: bytes, source: str) -> pd.DataFrame:
    """An object a line, or one list of objects."""
    decode = json.JSONDecoder(parse_float=Decimal).decode
    records: dict[int, Any] = {}
    row = 1
    try:
        if re.match(rb"\s*\[", data):
            records = dict(enumerate(decode(data.decode()), 1))
        else:
            for row, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8"), 1):
                if not line.isspace():
                    records[row] = decode(line.rstrip())
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{source}, line {row + error.lineno - 1}: this is not a whole JSON object "
            f"({error.msg}, character {error.colno})"
        ) from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source}, line {row}: {error}") from None
    for row, record in records.items():
        if not isinstance(record, dict):
            raise ValueError(f'{source}, row {row} is not an object such as {{"name": "value"}}')
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)
