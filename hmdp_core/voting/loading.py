"""Frames and files of votes, brought under the column names that :mod:`.tables` expects."""

import re
import warnings
from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..checks import one_of
from ..io.frames import as_table, is_frame
from ..io.reading import read_table

Table: TypeAlias = pd.DataFrame | str | PathLike[str]

# What describes an initiative, and may be repeated on each of its ballots.
REPEATED = "issue area quota strict min_yes min_not_no"
# The columns that each table must have, and those that it may have.
LAYOUT = {
    "ballots": ("initiative member vote", f"weight {REPEATED}"),
    "weights": ("member weight", "initiative active"),
    "delegations": ("truster trustee", "scope unit area issue start end initiative"),
    "initiatives": ("initiative", "issue area unit time quota strict min_yes min_not_no"),
}


def has(table: pd.DataFrame, column: str) -> bool:
    """Whether the user gave the column. A loaded table has the others too, but empty."""
    return column in table.attrs["given"]


def _from_frame(
    frame: pd.DataFrame, needed: list[str], wanted: list[str], source: str
) -> pd.DataFrame:
    """Find the columns as ``read_table`` does, whatever their case or stray spaces."""
    if frame.index.name in wanted and frame.index.name not in frame:
        frame = frame.reset_index()
    spelling = {name.casefold(): name for name in wanted}
    frame = frame.rename(columns=lambda name: spelling.get(str(name).strip().casefold(), name))
    # Frames that were concatenated repeat their labels; errors then give positions.
    if not frame.index.is_unique:
        frame = frame.reset_index(drop=True)
    frame.attrs = {"source": source} | frame.attrs
    for name in wanted:
        count = list(frame.columns).count(name)
        if count > 1 or (count == 0 and name in needed):
            raise ValueError(
                f"{frame.attrs['source']} needs one column {name!r}, "
                f"and has the columns {list(frame.columns)}"
            )
    return frame


def _warn_of_near_names(table: pd.DataFrame, theirs: Mapping[str, str]) -> None:
    """Passing over "area_id", "Weights" or "Min yes" in silence would change the count."""
    for other in table.columns:
        words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(other))).casefold()
        for name, column in theirs.items():
            if (
                re.search(rf"\b{name.replace('_', ' ?')}s?\b", words)
                and column not in table
                and other not in theirs.values()
            ):
                warnings.warn(
                    f"{table.attrs['source']}: the column {other!r} is not read; if it is the "
                    f"{name}, pass columns={{{name!r}: {other!r}}}",
                    stacklevel=5,
                )


def _load(
    kind: str,
    table: Table | None,
    names: Mapping[str, str],
    encoding: str | None,
    sheet: str | None,
    spelling: Mapping[str, Any],
) -> pd.DataFrame:
    needed, optional = (listed.split() for listed in LAYOUT[kind])
    theirs = {name: names.get(name, name) for name in needed + optional}
    needed, optional = [theirs[name] for name in needed], [theirs[name] for name in optional]
    optional = [name for name in optional if name not in needed]
    if table is None and kind != "ballots":
        frame = pd.DataFrame()
    elif isinstance(table, str | PathLike):
        frame = read_table(
            table, needed, optional=optional, encoding=encoding, sheet=sheet, **spelling
        )
    elif is_frame(table):
        frame = _from_frame(as_table(table), needed, needed + optional, f"the table of {kind}")
    else:
        raise ValueError(f"{kind} must be a DataFrame or a path, not a {type(table).__name__}")
    _warn_of_near_names(frame, theirs)
    result = pd.DataFrame(
        {name: frame.get(column, np.nan) for name, column in theirs.items()}, index=frame.index
    )
    given = [name for name, column in theirs.items() if column in frame]
    result.attrs = dict(frame.attrs)
    result.attrs.update(spelling.items(), given=given)
    # Errors use our names for the columns, so they must say which of the user's is meant.
    if renamed := [f"{name}={theirs[name]!r}" for name in given if theirs[name] != name]:
        result.attrs["source"] += f" ({', '.join(renamed)})"
    return result


def load(
    tables: list[Table | None],
    names: Mapping[str, str],
    encoding: str | None,
    sheets: Mapping[str, str],
    **spelling: Any,
) -> dict[str, pd.DataFrame]:
    """The four tables of ``LAYOUT``. ``spelling`` says how numbers and dates are written."""
    known = dict.fromkeys(name for both in LAYOUT.values() for name in " ".join(both).split())
    for name in names:
        one_of("a key of columns", name, known)
    for kind in sheets:
        one_of("a key of sheets", kind, LAYOUT)
    spelling = {option: value for option, value in spelling.items() if value is not None}
    loaded = {}
    for kind, table in zip(LAYOUT, tables, strict=True):
        loaded[kind] = _load(kind, table, names, encoding, sheets.get(kind), spelling)
    for name, column in names.items():
        if not any(has(table, name) for table in loaded.values()):
            kinds = " or ".join(kind for kind, table in loaded.items() if name in table)
            raise ValueError(
                f"no table that can hold the {name} has a column {column!r}: "
                f"it belongs in the table of {kinds}"
            )
    return loaded
