"""Read a user's table, whole or in pieces. ``cells`` turns its columns into numbers and times."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from ..checks import TEXT
from . import columnar, delimited, records
from .header import name_columns
from .opening import ZIP, all_of, decoded, opened, refuse_large, seekable
from .rows import below_header, named, without_totals
from .workbooks import read_sheet

PIECE_BYTES, PIECE_ROWS = 2**23, 2**16
_BLOCK = 2**20  # characters of a whole file at a time; fresh memory for more costs time
_WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
_NO_LEVEL = "__HIVE_DEFAULT_PARTITION__"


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
    r"""Read CSV, TSV, Excel, OpenDocument, Parquet, JSON, Stata or SPSS, compressed or not.

    Parameters
    ----------
    path
        The file. Its content tells the format, not its name.
    columns, optional
        The columns that the table must have, and may have. They are found whatever their case
        or stray spaces, and get the names given here. ``user.name`` is a key within the objects of
        a column. Other columns are kept, except in a Stata file.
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
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "voters.csv")
    ...     _ = path.write_text("Our voters\nName;Weight\nNA;1,5\n")
    ...     read_table(path, ["weight"])
      Name weight
    3   NA    1,5
    """
    path = Path(path)
    with opened(path) as file:
        refuse_large(path.stat().st_size, path)
        data = all_of(file, path)
    reader = _Reader(
        lambda: io.BufferedReader(io.BytesIO(data)),
        str(path),
        columns,
        optional,
        encoding,
        sheet,
        {"decimal": decimal, "day_first": day_first},
        keep_empty=not optional if keep_empty is None else keep_empty,
        whole=True,
    )
    if not (tables := [*reader.tables()]):
        raise ValueError(f"{path} is empty")
    if tables[0].empty:
        raise ValueError(f"{tables[0].attrs['source']} names its columns, but has no rows")
    return tables[0]


def read_pieces(
    path: Path,
    columns: Sequence[str],
    *,
    optional: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
) -> Iterator[pd.DataFrame]:
    r"""``read_table`` in pieces of a few megabytes, with only the columns that are named.

    A folder such as ``year=2020`` above the file supplies a column. Only CSV, Parquet and JSON
    lines are never held whole. An empty file, which Spark may write, has no pieces.

    >>> path = getfixture("tmp_path") / "posts.csv"
    >>> _ = path.write_text("id,text\n1,flu\n2,cold\n")
    >>> [piece["text"].to_dict() for piece in read_pieces(path, ["text"])]
    [{2: 'flu', 3: 'cold'}]
    """
    wanted = [*columns, *optional]
    folders = dict(unquote(name).split("=", 1) for name in path.parent.parts if "=" in name)
    needed = [name for name in columns if name not in folders]
    optional = [name for name in wanted if name not in needed]
    attrs = {"decimal": decimal, "day_first": day_first}
    reader = _Reader(partial(opened, path), str(path), needed, optional, encoding, sheet, attrs)
    reader.repeatable, first_row = path.is_file(), None
    for table in reader.tables():
        for name in folders.keys() & set(wanted) - set(table.columns):
            level = None if folders[name] == _NO_LEVEL else folders[name]
            table[name] = pd.Series(level, table.index, TEXT)
        first_row = first_row or table.attrs["first_row"]
        for piece in in_pieces(table[[name for name in wanted if name in table]]):
            piece.attrs["first_row"], first_row = first_row, int(piece.index[-1]) + 1
            yield piece


def in_pieces(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Runs of rows, none much larger than a piece of a file.

    >>> [len(piece) for piece in in_pieces(pd.DataFrame({"a": range(100_000)}))]
    [50000, 50000]
    """
    size = int(table.memory_usage(deep=True).sum())
    count = min(max(size // PIECE_BYTES, -(-len(table) // PIECE_ROWS)), len(table))
    for n in range(count):
        yield table.iloc[n * len(table) // count : (n + 1) * len(table) // count].copy(deep=False)


@dataclass
class _Reader:
    """From a file to named tables: one if it is read ``whole``, and none if it is empty."""

    open: Callable[[], AbstractContextManager[io.BufferedReader]]
    source: str
    columns: Sequence[str]
    optional: Sequence[str]
    encoding: str | None
    sheet: str | None
    attrs: dict[str, Any]
    keep_empty: bool = True
    whole: bool = False
    repeatable: bool = True  # a pipe can be read only once

    def tables(self) -> Iterator[pd.DataFrame]:
        return without_totals(self._named(), self._named if self.repeatable else list)

    def _named(self) -> Iterator[pd.DataFrame]:
        wanted, needed, seen = [*self.columns, *self.optional], self.columns, set[str]()
        for table in self._unnamed():
            attrs = {"first_row": 1, "point_is_decimal": True} | table.attrs | self.attrs
            source = attrs.get("source", self.source)
            table = named(table, needed, wanted, source, attrs)
            for name in seen - {*table}:  # a later piece of JSON may lack a key
                table[name] = None
            needed, seen = (), {*table} & {*wanted}
            yield table

    def _unnamed(self) -> Iterator[pd.DataFrame]:
        wanted, source = [*self.columns, *self.optional], self.source
        with self.open() as file:
            start = file.peek()
            if start.startswith(_WORKBOOKS):
                cells = read_sheet(all_of(file, source), self.sheet, self.columns, wanted, source)
                yield from self._below_header(iter([cells]))
            elif self.sheet is not None:
                raise ValueError(f"{source} is not a workbook, so it has no sheet {self.sheet!r}")
            elif re.match(columnar.PARQUET, start):
                size = None if self.whole else PIECE_BYTES
                yield from columnar.read_parquet(seekable(file, source), self._chosen, size, source)
            elif re.match(columnar.STATA, start):
                yield columnar.read_stata(all_of(file, source), self._chosen, source)
            elif re.match(columnar.SPSS, start):
                yield columnar.read_spss(all_of(file, source), source)
            else:
                with decoded(file, self.encoding, source) as text:
                    size = _BLOCK if self.whole else PIECE_BYTES
                    blocks = iter(lambda: text.read(size) + text.readline(), "")
                    head = next(blocks, "")
                    given = (chain([head], blocks), text, wanted, self.encoding, source)
                    if re.match(records.START, head):
                        yield from self._joined(records.read_records(*given))
                    elif head and not head.isspace():
                        yield from self._below_header(self._joined(delimited.read_cells(*given)))

    def _joined(self, tables: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        return iter([pd.concat(tables)]) if self.whole else tables

    def _below_header(self, cells: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        return below_header(cells, self.columns, self.optional, self.keep_empty, self.source)

    def _chosen(self, own: list[str]) -> list[str]:
        """The columns that were asked for, or that hold them; all, if none is needed."""
        wanted = [*self.columns, *self.optional]
        roots = [name.partition(".")[0] for name in wanted if "." in name]
        needed = [name for name in self.columns if "." not in name]
        names = zip(own, name_columns(own, needed, [*wanted, *roots], self.source), strict=True)
        return [name for name, asked in names if asked in (*wanted, *roots) or not self.columns]
