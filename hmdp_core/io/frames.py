"""The data frames and series of any library, as those of pandas; and which rows belong together."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd


def is_frame(data: object) -> bool:
    """Whether it is a data frame, be it of pandas, polars, pyarrow or another library."""
    return isinstance(data, pd.DataFrame) or isinstance(_wrapped(data), nw.DataFrame | nw.LazyFrame)


def as_pandas(data: Any) -> Any:
    """A data frame or a series as that of pandas. Anything else stays as it is."""
    wrapped = _wrapped(data)
    if isinstance(wrapped, nw.LazyFrame):
        raise TypeError(
            f"a {_kind(data)} is lazy, and its rows have no fixed order; load them first, with "
            "its collect(), compute() or df()"
        )
    return wrapped.to_pandas() if isinstance(wrapped, nw.DataFrame | nw.Series) else data


def as_table(data: object, name: str = "metadata") -> pd.DataFrame:
    """The argument called ``name``, which must be a data frame.

    >>> import pyarrow
    >>> as_table(pyarrow.table({"desk": ["A", "B"]}))["desk"].tolist()
    ['A', 'B']
    """
    table = as_pandas(data)
    if not isinstance(table, pd.DataFrame):
        raise TypeError(
            f"{name} must be a pandas DataFrame, or one of polars or pyarrow; not a {_kind(data)}"
        )
    return table


def rows_for(metadata: object, n_documents: int) -> pd.DataFrame:
    """The metadata, checked to have a row for each document."""
    if metadata is None:
        return pd.DataFrame(index=range(n_documents))
    table = as_table(metadata)
    if len(table) != n_documents:
        raise ValueError(
            f"there are {n_documents:,} documents, but {len(table):,} rows of metadata"
        )
    return table


def check_order(column: object, table: pd.DataFrame, name: str = "documents") -> None:
    """Rows are matched by position. Refuse that where the two indexes would match them otherwise.

    An index may have been reset on one side only, so the labels are no safer than the positions.
    """
    if isinstance(column, pd.DataFrame) and column.shape[1] == 1:
        column = column.iloc[:, 0]
    if not isinstance(column, pd.Series) or len(column) != len(table):
        return
    if column.index.equals(table.index):
        return
    labels = column.index.to_flat_index().append(table.index.to_flat_index())
    ours, theirs = np.split(labels.factorize()[0], 2)
    if np.array_equal(ours, theirs) or not np.array_equal(np.sort(ours), np.sort(theirs)):
        return
    if list(table.columns).count(column.name) == 1:
        own = pd.Series(table[column.name].array)
        if own.equals(pd.Series(column.array)):  # the table itself shows the positions to be right
            return
    raise ValueError(
        f"{name} and metadata have the same index labels in different orders, as if only one had "
        f"been sorted. To match the rows by label, pass metadata.loc[{name}.index]; to match them "
        f"by position, pass {name}.tolist()"
    )


def _wrapped(data: Any) -> Any:
    # narwhals would refuse the repeated column names that pandas allows.
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    return nw.from_native(data, pass_through=True, allow_series=True)


def _kind(data: object) -> str:
    library = type(data).__module__.partition(".")[0].lstrip("_")
    return f"{library} {type(data).__name__}".removeprefix("builtins ")
