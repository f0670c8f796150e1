"""CSV and its relatives, from UTF-8 bytes to cells of text."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..checks import TEXT
from .header import HEAD_ROWS, count_named, find_header, looks_like_data

ONE_COLUMN = "\x1f"  # a separator that text does not hold
_BATCH = 500  # rows; so few Python objects stay in the processor's cache
_BLOCK = 1 << 20  # bytes; a row that is longer takes the slow way
_LONGEST_CELL = 2**31 - 1


class Dialect(NamedTuple):
    """How a file is written.

    >>> find_dialect(b"name;weight")
    Dialect(separator=';', quoted=True, header=0)
    """

    separator: str
    quoted: bool  # whether quotation marks enclose cells, or are just text
    header: int  # the number of rows above the header

    @property
    def point_is_decimal(self) -> bool:
        """Those who write 1.234 for a thousand and more do not separate cells with commas."""
        return self.separator in (",", ONE_COLUMN)


def _rows(data: bytes, separator: str, *, quoted: bool = True, strict: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    return csv.reader(
        io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )


def find_dialect(data: bytes, wanted: Sequence[str] = ()) -> Dialect:
    r"""The separator that shows most of the wanted names, or else gives the most even table.

    >>> find_dialect(b"Our voters\nname;weight\nAnn;1,5\n")
    Dialect(separator=';', quoted=True, header=1)
    """
    declared = re.match(rb'"?sep=([,;\t|])"?[,;\t]*[\r\n]', data, re.IGNORECASE)
    candidates = []
    for separator in declared[1].decode() if declared else ("\t", ";", ",", "|", ONE_COLUMN):
        rows = list(islice(_rows(data, separator), HEAD_ROWS))
        if declared:
            rows[0] = []
        header = find_header(rows, wanted)
        candidates.append((_merit(rows, header, wanted, separator), separator, header))
    _, separator, header = max(candidates, key=lambda candidate: candidate[0])
    return Dialect(separator, not quotes_are_text(data, separator), header)


def _merit(
    rows: list[list[str]], header: int, wanted: Sequence[str], separator: str
) -> tuple[float, ...]:
    names = rows[header] if rows else []
    named = count_named(names, wanted)
    if separator == ONE_COLUMN:
        return named, 0
    widths = [len(row) for row in rows[header + 1 :] if any(row)]
    even = widths.count(len(names)) / len(widths) if widths else 1
    # A line over lines with commas is a title only if a proper table follows. Otherwise it is the
    # name of a single column of text.
    titled = any(map(any, rows[:header]))
    if len(names) < 2 or (titled and not named and (even < 1 or looks_like_data(names))):
        return named, -1
    return named, 1, even, not titled, len(names)


def quotes_are_text(data: bytes, separator: str) -> bool:
    """Programs often write tabs, or a text a line, without any quoting."""
    if separator not in ("\t", ONE_COLUMN) or b'"' not in data:
        return False
    if separator == ONE_COLUMN:  # a quote that merely stays open is left to raise its error
        return not _consists_of(data, r' *"(?:[^"]|"")*(?:"|$)', separator)
    if _consists_of(data, r' *"(?:[^"\t\r\n]|"")*"', separator):
        return False
    # If each line is a whole row, no cell holds a tab or a line break that needs quotes.
    lines = pc.split_pattern(_as_one_cell(data), "\n" if b"\n" in data else "\r").flatten()
    tabs = pc.count_substring(lines, "\t").to_numpy()[pc.binary_length(lines).to_numpy() > 1]
    return len(np.unique(np.trim_zeros(tabs, "f"))) == 1


def _as_one_cell(data: bytes) -> pa.Array:
    borders = pa.py_buffer(np.array([0, len(data)], np.int64))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, borders, pa.py_buffer(data)])


def _consists_of(data: bytes, quoted_cell: str, separator: str) -> bool:
    """Whether every cell that begins with a quotation mark matches the pattern."""
    cell = rf'(?:{quoted_cell}| *(?:[^" {separator}\r\n][^{separator}\r\n]*)?)'
    table = rf"^{cell}(?:[{separator}\r\n]{cell})*$"
    return bool(pc.match_substring_regex(_as_one_cell(data), table)[0].as_py())


def last_cell(start: bytes, wanted: Sequence[str] = ()) -> str:
    r"""The row and column in which the start of a file breaks off.

    >>> last_cell(b'text,town\n"two\nlines",K')
    "row 2, column 'town'"
    """
    start += b"?"  # so that the last cell exists, even if nothing of it was read
    separator, quoted, header = find_dialect(start, wanted)
    rows = enumerate(_rows(start, separator, quoted=quoted), 1)
    head = list(islice(rows, header + 1))
    number, cells = deque(chain(head, rows), maxlen=1).pop()
    names = head[-1][1] if number > len(head) else []
    name = names[len(cells) - 1].strip() if len(cells) <= len(names) else ""
    return f"row {number}" + f", column {name!r}" * bool(name)


def _batches(data: bytes, dialect: Dialect, source: str) -> Iterator[pa.Array]:
    """The rows from the header on, as lists of cells."""
    reader = _rows(data, dialect.separator, quoted=dialect.quoted, strict=True)
    done = 0
    while True:
        batch: list[list[str]] = []
        try:
            batch.extend(islice(reader, _BATCH))
        except csv.Error:
            raise ValueError(
                f"{source}, row {done + len(batch) + 1}: a quotation mark opens a cell but does "
                'not close it; put the whole cell in quotes, and write "" for a quote inside it'
            ) from None
        if not batch:
            return
        yield pa.array(batch[max(dialect.header - done, 0) :], pa.large_list(pa.large_string()))
        done += len(batch)


def read_cells(data: bytes, dialect: Dialect, source: str) -> pd.DataFrame:
    r"""The header and the rows below it, by their row number.

    >>> read_cells(b"a,b\n\n1,\n", Dialect(",", True, 0), "file")
         0    1
    1    a    b
    2  NaN  NaN
    3    1  NaN
    """
    # Arrow is several times as fast, but it passes over stray quotes and takes only even rows.
    if not dialect.quoted or _consists_of(data, '"(?:[^"]|"")*"', dialect.separator):
        with suppress(pa.ArrowInvalid):
            return _read_even_rows(data, dialect)
    return _read_any_rows(data, dialect, source)


def _read_even_rows(data: bytes, dialect: Dialect) -> pd.DataFrame:
    head = _rows(data, dialect.separator, quoted=dialect.quoted)
    list(islice(head, dialect.header))
    lines_above = head.line_num
    names = [str(place) for place in range(len(next(head, [])) or 1)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, skip_rows=lines_above, block_size=_BLOCK),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char='"' if dialect.quoted else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
        ),
    )
    trimmed = (pd.Series(pc.utf8_trim_whitespace(cells), dtype=TEXT) for cells in table.columns)
    frame = pd.concat([cells.mask(cells == "") for cells in trimmed], axis=1)
    frame.index += dialect.header + 1
    return frame


def _read_any_rows(data: bytes, dialect: Dialect, source: str) -> pd.DataFrame:
    rows = pa.chunked_array(_batches(data, dialect, source), pa.large_list(pa.large_string()))
    widths = pc.list_value_length(rows).to_numpy()
    cells = pc.utf8_trim_whitespace(pc.list_flatten(rows)).combine_chunks()
    del rows
    filled = np.append(pc.binary_length(cells).to_numpy() > 0, False)
    starts = np.cumsum(widths) - widths
    filled_before = np.append(0, np.cumsum(filled))
    kept = np.flatnonzero(filled_before[starts + widths] > filled_before[starts])
    if not len(kept):
        return pd.DataFrame()
    every_row = pd.RangeIndex(len(widths)) + dialect.header + 1
    starts, widths, numbers = starts[kept], widths[kept], kept + dialect.header + 1
    named = 1 + np.flatnonzero(filled[starts[0] : starts[0] + widths[0]])[-1]
    # All rows may end with more or fewer separators than the header. If only some do, a stray
    # separator may have shifted their cells.
    spilt = filled_before[starts + widths] > filled_before[starts + np.minimum(widths, widths[0])]
    usual = widths[0] if widths[0] in widths[1:] else widths[-1]
    ragged = np.flatnonzero((spilt | (widths < named) | (widths != usual))[1:]) + 1
    if len(ragged):
        width = widths[ragged[0]]
        fix = "add the missing cells, or delete the row if it is not data"
        if width > widths[0]:
            fix = f"put quotes around a cell that holds {dialect.separator!r}"
        raise ValueError(
            f"{source}, row {numbers[ragged[0]]} has {width} cell{'s' * int(width > 1)}, but the "
            f"header in row {numbers[0]} has {widths[0]}; {fix}"
        )
    places = (starts + place for place in range(widths.min()))
    columns = [pd.array(cells.take(pa.array(at, mask=~filled[at])), TEXT) for at in places]
    return pd.DataFrame(dict(enumerate(columns)), index=numbers, copy=False).reindex(every_row)
