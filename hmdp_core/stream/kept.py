"""A kept column needs one type in all files, or the folder cannot be read as one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ..contexts.columns import as_text

_TEXT = pa.large_string()


def storable(column: pd.Series) -> pd.Series:
    """The column, or its text if no one type holds its cells, as may happen in JSON."""
    try:
        pa.array(column)
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        return as_text(column)
    return column


def unify_types(folder: Path, names: Sequence[str]) -> None:
    """Write those files again in which a column has another type than all can share."""
    from pyarrow import parquet  # slow to import

    files, common = sorted(folder.iterdir()), {}
    types: dict[str, list[pa.DataType]] = {name: [] for name in names}
    for schema in map(parquet.read_schema, files if names else []):
        for name in names:
            types[name].append(schema.field(name).type)
    for name in names:
        if len(set(types[name])) > 1:
            common[name] = _common_type(files, name)
    for n, file in enumerate(files):
        if wrong := [name for name in common if types[name][n] != common[name]]:
            with parquet.ParquetFile(file) as stored:
                table = stored.read().replace_schema_metadata()  # pandas notes the old types there
            for name in wrong:
                column = _cast(table[name], common[name])
                table = table.set_column(table.column_names.index(name), name, column)
            parquet.write_table(table, file, use_dictionary=["part"])


def _common_type(files: list[Path], name: str) -> pa.DataType:
    """The narrowest that loses nothing, or else text. A column without values has no say."""
    from pyarrow import parquet

    def columns() -> Iterator[pa.ChunkedArray]:
        for file in files:
            column = parquet.read_table(file, columns=[name], partitioning=None)[name]
            if column.null_count < len(column):
                yield column

    schemas = [pa.schema({name: column.type}) for column in columns()]
    if not schemas:
        return _TEXT
    try:
        common = pa.unify_schemas(schemas, promote_options="permissive").field(name).type
        if pa.types.is_decimal128(common):  # Arrow leaves too few digits for an integer
            common = pa.decimal128(38, common.scale)
        for column in columns():
            column.cast(common)  # refuses an integer that a float would round
    except pa.ArrowException:
        return _TEXT
    return common


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    if kind == _TEXT and column.type != pa.string():
        return pa.array(as_text(column.to_pandas(integer_object_nulls=True)), kind)
    return column.cast(kind)
