"""How a text is a table: its separator, and where its header stands."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from .header import HEAD_ROWS, count_named, find_header, looks_like_data

ONE_COLUMN = "\x1f"  # a separator that text does not hold
LONGEST_CELL = 2**28  # characters; past this, a quotation mark has surely been left open


def rows_of(lines: Any, separator: str, quoted: bool = True) -> Any:
    """To look at the first rows, whose shape Arrow must be told, and at those before a fault."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    quote = '"' if quoted else None
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def lines_of(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def find_layout(text: str, wanted: Sequence[str] = ()) -> tuple[str, int]:
    r"""The separator, and the number of rows above the header.

    It is the separator that shows most of the wanted names, or else gives the most even table.

    >>> find_layout("Our voters\nname;weight\nAnn;1,5")
    (';', 1)
    """
    declared = re.match(r'(?i)"?sep=([,;\t|])"?[,;\t]*[\r\n]', text)
    like_r = re.match(r'"[^"\n]*"( "[^"\n]*")+[\r\n]', text)  # write.table separates by spaces
    candidates = []
    for separator in declared[1] if declared else "\t;,|" + " " * bool(like_r) + ONE_COLUMN:
        rows = list(islice(rows_of(lines_of(text), separator), HEAD_ROWS))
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


def has_row_names(body: str, separator: str, n_names: int) -> bool:
    """R's write.table numbers the rows, and gives that column no cell in the header."""
    if not re.match(rf'"\d+"[{separator}]', body):
        return False
    rows = [*islice(rows_of(lines_of(body.replace('\\"', "")), separator), HEAD_ROWS)]
    numbered = all(row[0].isdigit() and len(row) == n_names + 1 for row in rows if row)
    return numbered and any(row[-1].strip() for row in rows if row)
