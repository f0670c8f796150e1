"""Read a column that holds a vector a row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..checks import refuse_rows
from ..io.cells.strings import value_text

_CHUNK_ROWS = 2048
_NONE = np.empty(0)


def unit_vectors(
    column: pd.Series, length: int = 0, rows: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A few rows at a time: the positions of those that have a vector, and its direction.

    All must have this ``length``, or else that of the first. A vector of zeros has no direction,
    and is missing.

    >>> next(unit_vectors(pd.Series([[0, 2], None, "[-3, 0]", [0, 0]])))
    (array([0, 2]), array([[ 0.,  1.],
           [-1.,  0.]], dtype=float32))
    """
    rows = np.arange(len(column)) if rows is None else rows
    for start in range(0, len(rows), _CHUNK_ROWS):
        chunk = rows[start : start + _CHUNK_ROWS]
        cells = _cells(column, chunk)
        sizes = np.array([len(cell) for cell in cells])
        if not sizes.any():
            continue
        chunk, sizes = chunk[sizes > 0], sizes[sizes > 0]
        length = length or sizes[0]
        for row, size in zip(chunk[sizes != length], sizes[sizes != length], strict=True):
            _refuse(column, row, f"has {size:,} numbers, and the other vectors have {length:,}")
        vectors = np.array([cell for cell in cells if len(cell)], float)
        norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        for row in chunk[~np.isfinite(norms)]:
            _refuse(column, row, "has a number that is missing or infinite")
        if (known := norms > 0).any():
            yield chunk[known], (vectors[known] / norms[known, None]).astype(np.float32)


def _cells(column: pd.Series, rows: np.ndarray) -> list[np.ndarray]:
    """Each row's numbers; none if it is missing."""
    some, cells = column.iloc[rows], []
    for row, cell, missing in zip(rows, some.to_numpy(object), some.isna(), strict=True):
        try:
            cells.append(_NONE if missing else _numbers(cell))
        except (TypeError, ValueError, OverflowError):
            _refuse(column, row, "is not a vector of numbers, such as [0.1, -0.2]")
    return cells


def _numbers(cell: Any) -> np.ndarray:
    if isinstance(cell, str):  # as JSON, Python, NumPy or PostgreSQL writes it
        words = cell.strip().strip("[](){}").replace(",", " ").split()
        cell = [] if len(words) == 1 and value_text(pd.Series([cell])).isna().all() else words
    numbers = np.asarray(cell, float)
    if numbers.ndim != 1 or len(numbers) == 1:
        raise ValueError
    return numbers


def _refuse(column: pd.Series, row: int, problem: str) -> None:
    refuse_rows(column, np.arange(len(column)) == row, problem)
