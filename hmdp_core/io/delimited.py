"""CSV and its relatives, from UTF-8 bytes to cells of text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .header import HEAD_ROWS, count_named, find_header, looks_like_data

ONE_COLUMN = "\x1f"  # a separator that text does not hold
_BATCH = 500  # rows; so few Python objects stay in the processor's cache
_LONGEST_CELL = 2**31 - 1


class Dialect(NamedTuple):
    """How a file is written.

    >>> find_dialect(b"name;weight")
    Dialect(separator=';', quoted=True, header=0)
    """

    separator: str
    quoted: bool  # whether quotation marks enclose cells, or are just text
    header: int  # the number of rows above the header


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
    return Dialect(separator, not _quotes_are_text(data, separator), header)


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
    return named, 1, even, len(names)


def _quotes_are_text(data: bytes, separator: str) -> bool:
    """Programs often write tabs, or a text a line, without any quoting."""
    if separator not in ("\t", ONE_COLUMN) or b'"' not in data:
        return False
    whole = pa.array([data], pa.large_binary())
    if separator == ONE_COLUMN:
        cell = r'(?: *"(?:[^"]|"")*(?:"|$)| *(?:[^" \r\n][^\r\n]*)?)'
        return not pc.match_substring_regex(whole, rf"^{cell}(?:[\r\n]{cell})*$")[0].as_py()
    lines = pc.split_pattern(whole, "\n" if b"\n" in data else "\r").flatten()
    tabs = pc.count_substring(lines, "\t").to_numpy()
    tabs = tabs[pc.binary_length(lines).to_numpy() > 1]
    tabs = np.trim_zeros(tabs, "f")
    if len(set(np.unique(tabs))) != 1:
        return False  # cells with tabs or line breaks need their quotes
    cell = r'(?: *"(?:[^"\t]|"")*"\r?| *(?:[^" \t][^\t]*)?)'
    return not pc.all(pc.match_substring_regex(lines, rf"^{cell}(?:\t{cell})*$")).as_py()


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
    r"""The header and the rows below it that are not empty, by their row number.

    >>> read_cells(b"a,b\n\n1,\n", Dialect(",", True, 0), "file")
       0    1
    1  a    b
    3  1  NaN
    """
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
    columns = [pd.array(cells.take(pa.array(at, mask=~filled[at])), "str") for at in places]
    return pd.DataFrame(dict(enumerate(columns)), index=numbers, copy=False)
