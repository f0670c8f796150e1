"""CSV and its relatives, from lines to cells of text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..checks import TEXT
from .formats import UNDECODED, wrong_encoding
from .header import HEAD_ROWS, count_named, find_header, looks_like_data

ONE_COLUMN = "\x1f"  # a separator that text does not hold
LONGEST_CELL = 2**28  # characters; past this, a quotation mark has surely been left open
_BATCH = 500  # rows; so few Python objects stay in the processor's cache


def _rows(lines: Iterable[str], separator: str, **options: Any) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)


def find_layout(lines: list[str], wanted: Sequence[str] = ()) -> tuple[str, int]:
    """The separator, and the number of rows above the header.

    It is the separator that shows most of the wanted names, or else gives the most even table.

    >>> find_layout(["Our voters", "name;weight", "Ann;1,5"])
    (';', 1)
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    declared = re.fullmatch(r'(?i)"?sep=([,;\t|])"?[,;\t]*\s+', lines[0])
    candidates = []
    for separator in declared[1] if declared else ("\t", ";", ",", "|", ONE_COLUMN):
        rows = list(islice(_rows(lines, separator), HEAD_ROWS))
        if declared:
            rows[0] = []
        header = find_header(rows, wanted)
        candidates.append((_merit(rows, header, wanted, separator), separator, header))
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _merit(
    rows: list[list[str]], header: int, wanted: Sequence[str], separator: str
) -> tuple[float, ...]:
    names = rows[header]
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


def _quotes_are_text(lines: list[str], separator: str, width: int) -> bool:
    """Programs often write tabs, or a text a line, without any quoting.

    Then some quote does not enclose its cell, and yet each line is a whole row.
    """
    if separator not in ("\t", ONE_COLUMN) or '"' not in (text := "".join(lines)):
        return False
    # In one column, a quote that merely stays open is left to raise its error.
    quoted = r'"(?:[^"\t\r\n]|"")*"' if separator == "\t" else '"(?:[^"]|"")*(?:"|$)'
    cell = rf' *(?:{quoted}|[^" {separator}\r\n][^{separator}\r\n]*)?'
    pattern = rf"^{cell}(?:[{separator}\r\n]{cell})*$"
    if pc.match_substring_regex(text.encode(errors="replace"), pattern).as_py():
        return False
    filled = (line for line in lines if not line.isspace())
    return all(
        line.rstrip().count(separator) < width <= line.count(separator) + 1 for line in filled
    )


def read_cells(
    blocks: Iterator[list[str]],
    text: TextIO,
    wanted: Sequence[str],
    encoding: str | None,
    source: str,
) -> Iterator[pd.DataFrame]:
    r"""The header and the rows below it, by their row number; a table for each block of lines.

    A block's last row may go on in ``text``, which the blocks come from.

    >>> next(read_cells(iter([["a,b\n", "\n", "1,\n"]]), [], [], None, "file"))
         0    1
    1    a    b
    2  NaN  NaN
    3    1  NaN
    """
    head = next(blocks)
    separator, done = find_layout(head, wanted)
    top = _rows(head, separator)
    list(islice(top, done))
    head = head[top.line_num :]
    header = _Header([cell.strip() for cell in next(top, [])] or [""], done + 1, separator, source)
    width, quoting = 0, int(csv.QUOTE_MINIMAL)
    for lines in chain([head], blocks):
        if _quotes_are_text(lines, separator, len(header.names)):
            quoting = csv.QUOTE_NONE
        rows = _rows(chain(lines, text), separator, quoting=quoting, strict=True)
        first, cells = done + 1, []
        while (left := len(lines) - rows.line_num) > 0:
            batch = _next_rows(rows, min(left, _BATCH), done, source)
            width = width or header.width_of(batch)
            if {*map(len, batch)} != {width} or width > len(header.names):
                batch = [header.evened(row, n, width) for n, row in enumerate(batch, done + 1)]
            try:
                cells.append(pa.array([*chain.from_iterable(batch)], pa.large_string()))
            except UnicodeError:
                raise wrong_encoding(header.first_undecoded(batch, done + 1), encoding) from None
            done += len(batch)
        table = _table(cells, width or 1, range(first, done + 1))
        # Those who write 1.234 for a thousand and more do not separate cells with commas.
        table.attrs["point_is_decimal"] = separator in (",", ONE_COLUMN)
        yield table


def _next_rows(rows: Iterator[list[str]], count: int, done: int, source: str) -> list[list[str]]:
    batch: list[list[str]] = []
    try:
        batch.extend(islice(rows, count))
    except csv.Error:
        raise ValueError(
            f"{source}, row {done + len(batch) + 1}: a quotation mark opens a cell but does not "
            'close it; put the whole cell in quotes, and write "" for a quote inside it'
        ) from None
    return batch


def _table(batches: list[pa.Array], width: int, numbers: range) -> pd.DataFrame:
    cells = pc.utf8_trim_whitespace(pa.chunked_array(batches, pa.large_string())).combine_chunks()
    empty, places = pc.binary_length(cells).to_numpy() == 0, np.arange(len(cells))
    columns = (cells.take(pa.array(places[n::width], mask=empty[n::width])) for n in range(width))
    return pd.DataFrame({n: pd.array(one, TEXT) for n, one in enumerate(columns)}, numbers)


class _Header(NamedTuple):
    """What the rows are checked against."""

    names: list[str]
    number: int
    separator: str
    source: str

    def width_of(self, first_rows: list[list[str]]) -> int:
        """All rows may end with more or fewer separators than the header, but all with as many."""
        widths = [len(row) for row in first_rows[1:] if "".join(row).strip()]
        if not widths or len(self.names) in widths or any(self.names[widths[-1] :]):
            return len(self.names)
        return widths[-1]

    def evened(self, row: list[str], number: int, width: int) -> list[str]:
        """The row, unless a stray or missing separator may have shifted its cells."""
        if len(row) == width and not "".join(row[len(self.names) :]).strip():
            return row
        if number == self.number or not "".join(row).strip():
            return (row + [""] * width)[:width]
        fix = "add the missing cells, or delete the row if it is not data"
        if len(row) > len(self.names):
            fix = f"put quotes around a cell that holds {self.separator!r}"
        raise ValueError(
            f"{self.source}, row {number} has {len(row)} cell{'s' * (len(row) > 1)}, but the "
            f"header in row {self.number} has {len(self.names)}; {fix}"
        )

    def first_undecoded(self, rows: list[list[str]], first: int) -> str:
        number, name = next(
            (number, name)
            for number, row in enumerate(rows, first)
            for name, cell in zip(self.names, row, strict=False)
            if UNDECODED.search(cell)
        )
        return f"{self.source}, row {number}" + f", column {name!r}" * (number > self.number)
