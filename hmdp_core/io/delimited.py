"""CSV and its relatives, from text to cells.

Arrow parses the rows. It passes over stray quotes, which would merge rows, so they are checked.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import Any, TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..checks import TEXT
from .header import HEAD_ROWS
from .layout import LONGEST_CELL, ONE_COLUMN, find_layout, has_row_names, lines_of, rows_of
from .opening import UNDECODED, wrong_encoding

_QUOTED = '"[^"]*(?:""[^"]*)*"'
_IN_ONE_FIELD = r'"(?:[^"\t\r\n]|"")*"'


def read_cells(
    blocks: Iterator[str],
    text: TextIO,
    wanted: Sequence[str],
    encoding: str | None,
    source: str,
) -> Iterator[pd.DataFrame]:
    r"""The header and the rows below it, by their row number; a table for each block of lines.

    A block's last row may go on in ``text``, which the blocks come from.

    >>> next(read_cells(iter(["a,b\n\n1,\n"]), None, [], None, "file"))
         0    1
    1    a    b
    2  NaN  NaN
    3    1  NaN
    """
    head = next(blocks)
    separator, above = find_layout(head, wanted)
    top = rows_of(lines_of(head), separator)
    names = [cell.strip() for cell in [*islice(top, above + 1)][-1]] or [""]
    if UNDECODED.search("".join(names)):
        raise wrong_encoding(f"{source}, row {above + 1}", encoding)
    head = head[sum(map(len, islice(lines_of(head), top.line_num))) :]
    if has_row_names(head, separator, len(names)):
        names.insert(0, "")
    parser = _Parser(separator, names, above + 1, above + 1, encoding, source)
    for block in chain([head], blocks):
        table = parser.parse(block, text)
        if block is head:
            header = pd.DataFrame([[name or None for name in names]], [above + 1], dtype=TEXT)
            table = pd.concat([header.iloc[:, : parser.width], table])
        # Those who write 1.234 for a thousand and more do not separate cells with commas.
        table.attrs["point_is_decimal"] = separator in (",", ONE_COLUMN)
        yield table


def _read_csv(data: bytes, separator: str, quoted: bool, width: int) -> tuple[pa.Table, list[Any]]:
    """The rows of ``width`` cells, and what Arrow says of the others."""
    uneven, places = [], [*map(str, range(width))]

    def set_aside(row: Any) -> str:
        uneven.append(row)
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(data or b"\n"),
        # With threads, Arrow does not know the number of a row.
        pyarrow.csv.ReadOptions(column_names=places, block_size=len(data) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if quoted else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(places, pa.large_string()), check_utf8=False
        ),
    )
    return table[: len(data)], uneven


def _doubled(text: str) -> str:
    return re.sub(r'\\[\\"]', lambda escape: '""' if '"' in escape[0] else "\\", text)


def _trimmed(cells: pa.ChunkedArray) -> Any:
    cells = pc.utf8_trim_whitespace(cells)
    return pd.array(pc.if_else(pc.equal(cells, ""), None, cells), TEXT)


@dataclass
class _Parser:
    """One block after another. ``done`` is the number of the last row."""

    separator: str
    names: list[str]
    header_row: int
    done: int
    encoding: str | None
    source: str
    quoted: bool = True  # whether quotation marks enclose cells, or are just text
    spaced: bool = False  # whether a space has stood before an opening quote
    escaped: bool = False  # whether a quote within a cell is \", as Spark and R write it
    width: int = 0

    def parse(self, block: str, text: TextIO) -> pd.DataFrame:
        if self.quoted and '"' in block:
            block = self._with_checked_quotes(block, text)
        try:
            data = block.encode()
        except UnicodeEncodeError as error:
            raise wrong_encoding(self._place_after(block[: error.start]), self.encoding) from None
        self.width = self.width or self._usual_width(block)
        stored, uneven = _read_csv(data, self.separator, self.quoted, self.width)
        for row in uneven:
            if row.text.strip(f"{self.separator} \t\r\n" + '"' * self.quoted):
                self._refuse_width(self.done + row.number, row.actual_columns)
        numbers = pd.RangeIndex(len(stored) + len(uneven)) + self.done + 1
        table = pd.DataFrame(dict(enumerate(map(_trimmed, stored.columns))), copy=False)
        table.index = numbers.delete([row.number - 1 for row in uneven])
        if self.width > len(self.names):
            for number in table.iloc[:, len(self.names) :].dropna(how="all").index:
                self._refuse_width(number, self.width)
        self.done += len(numbers)
        return table.reindex(numbers)

    def _usual_width(self, block: str) -> int:
        """All rows may end with more or fewer separators than the header, but all with as many."""
        rows = islice(rows_of(lines_of(block), self.separator, self.quoted), HEAD_ROWS)
        widths = [len(row) for row in rows if "".join(row).strip()]
        if not widths or len(self.names) in widths or any(self.names[widths[-1] :]):
            return len(self.names)
        return widths[-1]

    def _refuse_width(self, number: int, width: int) -> None:
        fix = "add the missing cells, or delete the row if it is not data"
        if width > len(self.names):
            fix = f"put quotes around a cell that holds {self.separator!r}"
        raise ValueError(
            f"{self.source}, row {number} has {width} cell{'s' * (width > 1)}, but the header in "
            f"row {self.header_row} has {len(self.names)}; {fix}"
        )

    def _with_checked_quotes(self, block: str, text: TextIO) -> str:
        """The block up to the end of its last row."""
        if not self.escaped and '\\"' in block and self._ends_open(block) is None:
            self.escaped = self._ends_open(_doubled(block)) is not None
        mended = _doubled if self.escaped else str
        block = mended(block)
        if self.separator == "\t" and self._consists_of(block, _IN_ONE_FIELD):
            return block
        lines, size, is_open = [block], 0, self._ends_open(block)
        while is_open and size < LONGEST_CELL and (line := mended(text.readline())):
            lines.append(line)
            size += len(line)
            is_open = '"' not in line or self._ends_open(f'"{line}')
        block = "".join(lines)
        if self._quotes_are_text(block, stray=is_open is None):
            self.quoted = False
        elif is_open is not False:
            sound = next(re.finditer(self._cells(f" *{_QUOTED}"), block))[0]
            raise ValueError(
                f"{self._place_after(sound)}: a quotation mark opens a cell but does not close it; "
                'put the whole cell in quotes, and write "" for a quote inside it'
            )
        elif self.spaced:
            # To Arrow, a quote after a space is text.
            return "".join(re.split(f"([{self.separator}\r\n]) *({_QUOTED})", f"\n{block}"))[1:]
        return block

    def _ends_open(self, text: str) -> bool | None:
        """Whether the text ends within a quoted cell. None if a quote does not enclose its cell."""
        odd = text.count('"') % 2 == 1
        for spaced, is_open in product([self.spaced, True], [odd, not odd]):
            if self._consists_of(text + '\n"' * is_open, " *" * spaced + _QUOTED):
                self.spaced = spaced
                return is_open
        return None

    def _quotes_are_text(self, block: str, stray: bool) -> bool:
        """Programs often write tabs, or a text a line, without any quoting.

        Then some quote does not enclose its cell, and yet each line is a whole row.
        """
        if self.separator != "\t":
            return stray and self.separator == ONE_COLUMN
        if self._consists_of(block, f" *{_IN_ONE_FIELD}"):
            return False
        lines = [line for line in block.replace("\r", "\n").split("\n") if line.strip()]
        widths, names = {line.count("\t") + 1 for line in lines}, "\t".join(self.names).rstrip()
        # Web of Science ends each row with one more tab than its header.
        padded = all(line.rstrip().count("\t") <= names.count("\t") for line in lines)
        return widths == {len(self.names)} or (padded and widths == {len(self.names) + 1})

    def _cells(self, quoted_cell: str) -> str:
        """A pattern of cells, of which those that begin with a quotation mark are as given."""
        ends = rf"{self.separator}\r\n"
        cell = f'(?:{quoted_cell}| *(?:[^" {ends}][^{ends}]*)?)'
        return f"{cell}(?:[{ends}]{cell})*"

    def _consists_of(self, text: str, quoted_cell: str) -> bool:
        pattern = f"^{self._cells(quoted_cell)}$"
        return bool(pc.match_substring_regex(text.encode(errors="replace"), pattern).as_py())

    def _place_after(self, start: str) -> str:
        rows = [*rows_of(lines_of(f"{start}?"), self.separator, self.quoted)]
        name = "".join(self.names[len(rows[-1]) - 1 : len(rows[-1])])
        return f"{self.source}, row {self.done + len(rows)}" + f", column {name!r}" * bool(name)
