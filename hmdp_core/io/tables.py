"""Tables for spreadsheets."""

from pathlib import Path

import numpy as np
import pandas as pd

from .atomic import replacing


def _inert(cell: object) -> object:
    """A spreadsheet would run text with one of these first characters as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def write_csv(path: Path, table: pd.DataFrame, float_format: str | None = "%.6g") -> None:
    """Write UTF-8 CSV without the index, atomically."""
    with replacing(path) as file:
        inert = table.map(_inert).rename(columns=_inert)
        inert.to_csv(file, index=False, float_format=float_format)


def write_shares(path: Path, shares: np.ndarray) -> None:
    """Write a document's number and its topic shares in each row, atomically."""
    header = ",".join(["document", *(f"topic_{k}" for k in range(shares.shape[1]))])
    rows = np.column_stack([np.arange(len(shares)), shares])
    with replacing(path) as file:
        np.savetxt(file, rows, ["%d"] + ["%.6f"] * shares.shape[1], ",", header=header, comments="")
