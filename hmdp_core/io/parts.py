"""Read a file too large for memory, a piece at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from ..checks import TEXT
from . import delimited
from .decoding import utf8_chunks
from .formats import JSON, PARQUET, WORKBOOKS, from_arrow, opened, parquet_errors, read_json
from .header import name_columns
from .reading import read_table
from .rows import below_header, named, refuse_totals

PIECE_BYTES, PIECE_ROWS = 2**23, 2**16
LONGEST_ROW = 2**28  # bytes; past this, a quotation mark has surely been left open
_CHUNK, _BATCH_ROWS = 2**20, 2**8
_FEED = b"\n"
_NO_LEVEL = "__HIVE_DEFAULT_PARTITION__"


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

    A folder such as ``year=2020`` above the file supplies a column. Workbooks, and JSON that is
    one list, can only be read whole. An empty file, which Spark may write, has no pieces.

    >>> path = getfixture("tmp_path") / "posts.csv"
    >>> _ = path.write_text("id,text\n1,flu\n2,cold\n")
    >>> [piece["text"].to_dict() for piece in read_pieces(path, ["text"])]
    [{2: 'flu', 3: 'cold'}]
    """
    source, wanted = str(path), [*columns, *optional]
    folders = dict(unquote(name).split("=", 1) for name in path.parent.parts if "=" in name)
    needed = [name for name in columns if name not in folders]
    optional = [name for name in wanted if name not in needed]
    attrs = {"decimal": decimal, "day_first": day_first}
    first_row = None
    for table in _tables(path, needed, optional, encoding, sheet):
        table = named(table, needed, optional, source, table.attrs | attrs)
        for name in folders.keys() & set(wanted) - set(table.columns):
            level = None if folders[name] == _NO_LEVEL else folders[name]
            table[name] = pd.Series(level, table.index, TEXT)
        first_row = first_row or table.attrs.get("first_row", 1)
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
        yield table.iloc[n * len(table) // count : (n + 1) * len(table) // count]


def _tables(
    path: Path, needed: list[str], optional: list[str], encoding: str | None, sheet: str | None
) -> Iterator[pd.DataFrame]:
    def again() -> Iterator[pd.DataFrame]:
        if path.is_file():  # a pipe can be read only once
            with opened(path) as file:
                text = _Text(file, encoding, source, file.read(_CHUNK))
                yield from _delimited(text, needed, optional)

    source = str(path)
    with opened(path) as file:
        head = file.read(_CHUNK)
        if sheet is not None or head.startswith(WORKBOOKS):
            yield read_table(path, needed, optional=optional, sheet=sheet)
        elif head.startswith(PARQUET):
            yield from _parquet(file, needed, optional, source)
        else:
            text = _Text(file, encoding, source, head)
            if text.ended and not text.data.strip():
                return
            if not JSON.match(text.data):
                yield from _without_totals(_delimited(text, needed, optional), again, source)
            elif text.data.lstrip().startswith(b"["):
                yield read_table(path, needed, optional=optional, encoding=encoding)
            else:
                yield from _json_lines(text)


def _without_totals(
    tables: Iterator[pd.DataFrame], again: Callable[[], Iterator[pd.DataFrame]], source: str
) -> Iterator[pd.DataFrame]:
    """Adding up every column on the way would slow all files, so a suspect one is read again."""
    ends: list[pd.DataFrame] = []
    for table in tables:
        if len(table):
            ends = [ends[0] if ends else table.head(1).copy(), table.tail(1).copy()]
        yield table
    if ends:
        refuse_totals(pd.concat(ends), again, source)


def _parquet(
    file: Any, needed: list[str], optional: list[str], source: str
) -> Iterator[pd.DataFrame]:
    from pyarrow import parquet  # slow to import

    def joined(batches: list[pa.RecordBatch], first: int) -> pd.DataFrame:
        return from_arrow(pa.Table.from_batches(batches).combine_chunks(), first)

    with parquet_errors(source):
        stored = parquet.ParquetFile(file, buffer_size=_CHUNK, pre_buffer=False)
        own = stored.schema_arrow.names
        names = zip(own, name_columns(own, needed, optional, source), strict=True)
        chosen = [name for name, asked in names if asked in (*needed, *optional)]
        batches, size, first, rows = [], 0, 1, 0
        for batch in stored.iter_batches(_BATCH_ROWS, columns=chosen, use_threads=False):
            batches.append(batch)
            size, rows = size + batch.nbytes, rows + len(batch)
            if size >= PIECE_BYTES or rows >= PIECE_ROWS:
                yield joined(batches, first)
                batches, size, first, rows = [], 0, first + rows, 0
        if batches:
            yield joined(batches, first)


class _Text:
    """``data`` is the text that has been read, but not yet taken."""

    def __init__(self, file: Any, encoding: str | None, source: str, head: bytes) -> None:
        chunks = chain([head], iter(partial(file.read, _CHUNK), b""))
        self.chunks, self.source = utf8_chunks(chunks, encoding, source, self._line_after), source
        self.data, self.ended, self.rows_taken, self._lines_read = b"", False, 0, 0
        self._read_to(PIECE_BYTES)

    def _line_after(self, rest: bytes) -> str:
        return f"line {self._lines_read + rest.count(_FEED) + 1}"

    def _read_to(self, size: int) -> None:
        read = [self.data]
        while not self.ended and sum(map(len, read)) < size:
            read.append(next(self.chunks, b""))
            self.ended = not read[-1]
            self._lines_read += read[-1].count(_FEED)
        self.data = b"".join(read)

    def take(self, row: re.Pattern[bytes], most: int = PIECE_ROWS) -> bytes:
        """The next whole rows."""
        end = count = 0
        while True:
            while count < most and (found := row.match(self.data, end)):
                end, count = found.end(), count + 1
            if count or self.ended:
                break
            if len(self.data) > LONGEST_ROW:
                raise ValueError(
                    f"{self.source}, row {self.rows_taken + 1} does not end within "
                    f"{LONGEST_ROW >> 20} MB; is a quotation mark left open?"
                )
            self._read_to(2 * len(self.data))
        end = len(self.data) if self.ended and count < most else end
        taken, self.data = self.data[:end], self.data[end:]
        self.rows_taken += count
        self._read_to(PIECE_BYTES)
        return taken


_LINE_END = rb"(?:\r?\n|\r(?=[^\n]))"
_LINE = re.compile(rb"[^\r\n]*+" + _LINE_END)


def _row_of(dialect: delimited.Dialect) -> re.Pattern[bytes]:
    if not dialect.quoted:
        return _LINE
    mark = re.escape(dialect.separator.encode())
    cell = rb' *+(?:"(?:[^"]++|"")*+"|(?!"))[^%b\r\n]*+' % mark
    return re.compile(rb"%b(?:%b%b)*+%b" % (cell, mark, cell, _LINE_END))


def _numbered(
    parse: Callable[[bytes], pd.DataFrame], header: bytes, rows: bytes, skipped: int
) -> pd.DataFrame:
    """Parse rows that stand ``skipped`` rows below the header, under their numbers in the file."""
    try:
        table = parse(header + rows)
    except ValueError:
        parse(header + b"\r\n" * skipped + rows)  # fails again, and now names the right row
        raise
    return table.set_axis(table.index + skipped)


def _json_lines(text: _Text) -> Iterator[pd.DataFrame]:
    known: list[str] = []
    while text.data:
        skipped, parse = text.rows_taken, partial(read_json, source=text.source)
        table = _numbered(parse, b"", text.take(_LINE), skipped)
        known += [name for name in table.columns if name not in known]
        yield table.reindex(columns=known)  # an object need not have every key


def _delimited(text: _Text, needed: list[str], optional: list[str]) -> Iterator[pd.DataFrame]:
    def whole_lines() -> bytes:
        return text.data if text.ended else text.data[: text.data.rfind(b"\n") + 1 or None]

    def parse(data: bytes) -> pd.DataFrame:
        cells = delimited.read_cells(data, dialect, text.source)
        table, first = below_header(cells, needed, wanted, text.source)
        table = named(table, needed, optional, text.source, {})
        # In a single column, a blank row is an empty document.
        return table.reindex(range(first, cells.index[-1] + 1)) if table.shape[1] == 1 else table

    wanted = [*needed, *optional]
    dialect, settled = delimited.find_dialect(whole_lines(), wanted), b'"' in whole_lines()
    header = text.take(_row_of(dialect), dialect.header + 1)
    above = text.rows_taken
    names = parse(header)  # no rows, but its names are checked
    names.attrs = {"first_row": above + 1}
    yield names
    while text.data:
        if not settled and b'"' in (lines := whole_lines()):
            literal = delimited.quotes_are_text(header + lines, dialect.separator)
            dialect, settled = dialect._replace(quoted=not literal), True
        skipped = text.rows_taken - above
        table = _numbered(parse, header, text.take(_row_of(dialect)), skipped)
        table.attrs = {"point_is_decimal": dialect.point_is_decimal}
        yield table
