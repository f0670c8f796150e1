"""Tables for spreadsheets: UTF-8 CSV, written atomically, in which text stays text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..checks import TEXT
from .atomic import replacing

_FORMULA = tuple("=+-@\t\r")  # a spreadsheet would run text that begins with one of these
_PLAIN_ID = r"[-+@][\w.-]*"  # such as -7 or @name, which can call nothing
_BLOCK = 2**17  # shares at a time; so few stay in the processor's cache
_WIDTH = len(",0.123456")


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell


def write_csv(path: Path, table: pd.DataFrame, float_format: str | None = "%.6g") -> None:
    """Write a small table of any cells, without its index, and return nothing.

    The file is replaced whole or not at all. Text that a spreadsheet would run as a formula gets a
    leading apostrophe. With ``float_format=None``, floats keep all their digits.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "words.csv")
    ...     write_csv(path, pd.DataFrame({"word": ["=1+1"]}))
    ...     path.read_text().split()
    ['word', "'=1+1"]
    """
    with replacing(path) as file:
        inert = table.map(_inert).rename(columns=_inert)
        inert.to_csv(file, index=False, float_format=float_format)


def write_shares(path: Path, keys: pd.DataFrame, shares: np.ndarray, names: Sequence[str]) -> None:
    """Write ``keys``, of text and whole numbers, beside shares from 0 to 1 with six decimals.

    A row of NaN gives empty cells.

    >>> path = getfixture("tmp_path") / "shares.csv"
    >>> write_shares(path, pd.DataFrame({"id": ["a,b"]}), np.array([[1 / 3, 1]]), ["x", "y"])
    >>> path.read_text().split()
    ['id,x,y', '"a,b",0.333333,1.000000']
    """
    with replacing(path) as file:
        append_shares(file, keys, shares, names, ids=())


def append_shares(
    file: BinaryIO, keys: pd.DataFrame, shares: np.ndarray, names: Sequence[str], ids: Sequence[str]
) -> None:
    """``write_shares`` for some of the rows. The first bring the header.

    The columns named in ``ids`` must match another table's, so they get an apostrophe only where
    a spreadsheet could run something.

    >>> with (getfixture("tmp_path") / "shares.csv").open("wb") as file:
    ...     append_shares(file, pd.DataFrame({"id": [1]}), np.ones((1, 1)), ["x"], [])
    """
    header = ",".join(_cells(pd.Series([*keys.columns, *names])).to_pylist())
    cells = [_cells(keys[name], exact=name in ids) for name in keys.columns]
    starts = pc.binary_join_element_wise(*cells, pa.scalar(",", pa.large_string()))
    step = max(1, _BLOCK // len(names))
    if not file.tell():
        file.write(f"{header}\n".encode())
    for first in range(0, len(shares), step):
        _write_lines(file, starts[first : first + step], shares[first : first + step])


def _cells(column: pd.Series, *, exact: bool = False) -> Any:
    """Each cell as it stands in the file."""
    text = column.astype(TEXT).fillna("")
    if not pd.api.types.is_integer_dtype(column):
        risky = text.str.startswith(_FORMULA)
        if exact:
            risky &= ~text.str.fullmatch(_PLAIN_ID)
        text = text.mask(risky, "'" + text)
        text = text.mask(text.str.contains('[,"\r\n]'), '"' + text.str.replace('"', '""') + '"')
    return pa.table([text], ["cells"])[0].cast(pa.large_string()).combine_chunks()


def _eight_bytes(texts: list[str]) -> np.ndarray:
    return np.array(texts, "S8").view(np.uint64)


# Formatting each float would take longer than all else but the fit, so digits are looked up.
_FIRST_DIGITS = _eight_bytes([f"{n / 1000:.3f}" for n in range(1001)])
_LAST_DIGITS = _eight_bytes(["\0" * 5 + f"{n:03}" for n in range(1000)])


def _write_lines(file: BinaryIO, starts: Any, shares: np.ndarray) -> None:
    rows, columns = shares.shape
    if (empty := np.isnan(shares).all(axis=1)).any():
        shares = np.where(empty[:, None], 0, shares)
    if not (shares.min() >= 0 and shares.max() < 1 + 4e-7):
        raise ValueError("shares must lie between 0 and 1")
    millionths = (shares * 1e6 + 0.5).astype(np.int32)
    first = millionths // 1000
    line = np.full((rows, _WIDTH * columns + 1), ord(","), np.uint8)
    line[:, -1] = ord("\n")
    digits = np.ndarray(shares.shape, np.uint64, line.data, 1, (line.shape[1], _WIDTH))
    digits[:] = _FIRST_DIGITS.take(first) | _LAST_DIGITS.take(millionths - 1000 * first)
    borders = pa.py_buffer(np.arange(rows + 1, dtype=np.int64) * line.shape[1])
    ends = pa.LargeStringArray.from_buffers(rows, borders, pa.py_buffer(line))
    if empty.any():
        ends = pc.if_else(empty, pa.scalar("," * columns + "\n", pa.large_string()), ends)
    lines = pc.binary_join_element_wise(starts, ends, pa.scalar("", pa.large_string()))
    file.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
