"""Formats that name and type their columns: Parquet, Stata and SPSS."""

import io
import struct
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from .cells.levels import level_name

PARQUET, SPSS = rb"PAR1\x15", rb"\$FL[23]@"
STATA = rb"<stata_dta>|[f-s][\x01\x02]\x01"
_BATCH_ROWS = 2**8

Choose: TypeAlias = Callable[[list[str]], list[str]]  # from a file's columns to those to be read


def read_parquet(
    file: Any, choose: Choose, size: int | None, source: str
) -> Iterator[pd.DataFrame]:
    """Tables of about ``size`` bytes, or just one."""
    from pyarrow import parquet  # slow to import

    pa.array(pd.array([], "period[D]"))  # until Arrow has met periods, it reads mere counts
    try:
        stored = parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        if size is None:
            yield _from_arrow(stored.read(), 1)
            return
        columns = choose(stored.schema_arrow.names)
        batches, first, held = [], 1, 0
        for batch in stored.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            batches.append(batch)
            if (held := held + batch.nbytes) >= size:
                yield (table := _from_arrow(pa.Table.from_batches(batches), first))
                batches, first, held = [], first + len(table), 0
        if batches:
            yield _from_arrow(pa.Table.from_batches(batches), first)
    except (OSError, pa.ArrowException) as error:
        raise ValueError(f"{source} is a damaged Parquet file: {error}") from None


def _from_arrow(stored: pa.Table, first_row: int) -> pd.DataFrame:
    # The metadata would hide columns in an index, and floats would round large integers.
    table: pd.DataFrame = stored.combine_chunks().to_pandas(
        ignore_metadata=True, integer_object_nulls=True
    )
    return table.set_axis(range(first_row, first_row + len(table)))


def read_stata(data: bytes, choose: Choose, source: str) -> pd.DataFrame:
    """Codes become their labels. pandas refuses repeated ones, so other columns are left out."""
    damaged = f"{source} is not a Stata file that can be read"
    errors = (ValueError, KeyError, IndexError, struct.error)
    with pd.read_stata(io.BytesIO(data), iterator=True) as stored:
        try:
            names = [*stored.variable_labels()]
        except errors as error:
            raise ValueError(f"{damaged}: {error}") from None
        columns = choose(names)
        try:
            table = stored.read(columns=columns)
        except errors as error:
            raise ValueError(f"{damaged}: {error}") from None
    for name in table.select_dtypes("category"):
        if table[name].cat.categories.dtype.kind in "iuf":  # no value has a label
            table[name] = table[name].to_numpy()
    return _numbered(table)


def read_spss(data: bytes, source: str) -> pd.DataFrame:
    """Codes become their labels, and those that are declared as missing are missing."""
    try:
        import pyreadstat
    except ImportError:
        raise ValueError(
            f'{source} is an SPSS file, which needs the extra "spss": pip install ".[spss]" in the '
            "project's folder, or pip install pyreadstat"
        ) from None
    try:
        table, about = pyreadstat.read_sav(io.BytesIO(data))
    except pyreadstat.ReadstatError as error:
        raise ValueError(f"{source} is not an SPSS file that can be read: {error}") from None
    # pyreadstat's own labelling fails on a missing value.
    for name, labels in about.variable_value_labels.items():
        codes = sorted(table[name].dropna().unique())
        names = {code: labels.get(code) or level_name(code) for code in codes}
        if labels.keys() & names:
            order = pd.CategoricalDtype([*dict.fromkeys(names.values())], ordered=True)
            table[name] = table[name].map(names).astype(order)
    return _numbered(table)


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    """Both programs store a missing text as an empty one."""
    return table.mask(table.isin([""])).set_axis(range(1, len(table) + 1))
