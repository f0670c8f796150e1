"""Files or a data frame become pieces of a table, here or on a cluster."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..contexts import Context
from ..contexts.columns import column_of
from ..contexts.sampling import columns_of
from ..io.folders import files_in
from ..io.frames import as_pandas
from ..io.reading import in_pieces, read_pieces
from .cluster import ClusterItems, connect
from .mapping import Items, LocalItems

_READING = ("encoding", "sheet", "decimal", "day_first")


class Piece(NamedTuple):
    """Rows of one part. The table's index holds their numbers, and its ``attrs`` name the part."""

    place: tuple[int, int]  # the part's number, and the piece's within it
    table: pd.DataFrame


@dataclass(frozen=True)
class Part:
    """A file or a partition. Going through it reads it."""

    number: int
    content: Any
    stream: "Stream"

    def __iter__(self) -> Iterator[Piece]:
        for n, table in enumerate(self._tables()):
            yield Piece((self.number, n), self.stream.prepare(table))

    def _tables(self) -> Iterator[pd.DataFrame]:
        columns, reading = self.stream.columns, self.stream.reading
        if isinstance(self.content, Path):
            return read_pieces(self.content, columns, **reading)
        table = self.content[list(columns)].set_axis(range(1, len(self.content) + 1))
        table.attrs = {**reading, "source": f"partition {self.number}"}
        return in_pieces(table)


def _as_it_is(table: pd.DataFrame) -> pd.DataFrame:
    return table


@dataclass(frozen=True)
class Stream:
    """What to read, and how. ``reading`` has options of ``read_table``."""

    source: Any
    columns: Sequence[str]
    reading: Mapping[str, Any] = field(default_factory=dict)
    prepare: Callable[[pd.DataFrame], pd.DataFrame] = _as_it_is

    def pieces(self, client: Any, stack: ExitStack, folder: Path | None = None) -> Items:
        """On the ``client``'s workers, or here with the results kept in ``folder``."""
        if unknown := sorted(self.reading.keys() - set(_READING)):
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        lazy = hasattr(self.source, "to_delayed")
        contents, bare = self._contents(), replace(self, source=None)
        if client is None and lazy:
            client = _default_client()
        if client is None:

            def read() -> Iterator[Piece]:
                for n, content in enumerate(contents):
                    yield from Part(n, content.compute() if lazy else content, bare)

            return LocalItems(read, stack, folder)
        client = connect(client, stack)
        if lazy:
            contents = client.compute(contents)
        else:  # a worker has a working folder of its own
            contents = [one.absolute() if isinstance(one, Path) else one for one in contents]
        parts = [client.submit(Part, n, one, bare, pure=False) for n, one in enumerate(contents)]
        return ClusterItems(client, parts, stack)

    def has_column(self, name: str) -> bool:
        """Whether the source has it, by its first rows."""
        if hasattr(self.source, "columns"):
            return name in self.source.columns
        given = {"columns": self.columns, "optional": [name], **self.reading}
        pieces = (piece for path in self._contents() for piece in read_pieces(path, **given))
        return name in next(pieces, ())

    def _contents(self) -> list[Any]:
        source = self.source
        if hasattr(source, "columns"):
            for name in self.columns:
                column_of(pd.DataFrame(columns=source.columns), name)
            chosen = source[list(self.columns)]
            return [chosen] if isinstance(chosen, pd.DataFrame) else list(chosen.to_delayed())
        if not isinstance(source, str | os.PathLike | Iterable) or hasattr(source, "dtype"):
            raise TypeError(
                "the source must be a file, a folder, a list of files or a Dask data frame, "
                f"not a {type(source).__name__}"
            )
        return files_in(source)


def stream_of(
    source: Any, columns: list[str], contexts: Iterable[Context], reading: dict[str, Any]
) -> Stream:
    """A stream of these ``columns``, and of those that the ``contexts`` read."""
    for name in columns:
        if not isinstance(name, str):
            raise TypeError(f"a column is given by its name, not by a {type(name).__name__}")
    source = source if hasattr(source, "to_delayed") else as_pandas(source)
    return Stream(source, list(dict.fromkeys([*columns, *columns_of(contexts)])), reading)


def _default_client() -> Any:
    with suppress(ImportError, ValueError):
        from distributed import default_client

        return default_client()
