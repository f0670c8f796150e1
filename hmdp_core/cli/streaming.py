"""``fit`` and ``apply`` for a folder of parts, or a file too large to read at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..contexts import Context
from ..contexts.sampling import columns_of
from ..io.folders import files_in, refuse_inside
from ..io.header import count_named
from ..io.reading import read_pieces
from ..report import Source
from ..stream.checkpoint import Checkpoint
from ..stream.source import Stream
from ..text import PASSAGE_OF
from .sources import MARKS, Reading, blank_note, from_table, is_promoss, metadata_in, n_blank
from .topics import Apply, Fit

LARGEST_FILE = 128 * 10**6  # bytes on disk
LARGEST_GATHERED = 10**9  # bytes in memory, of the columns that are read
CHECKPOINT = ".checkpoint"


@dataclass
class Parts:
    """The files of one command. ``notes`` fills as they are read."""

    path: Path
    reading: Reading
    notes: list[str] = field(default_factory=list)

    def tables(
        self, columns: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[pd.DataFrame]:
        wanted = self.reading.wanted(columns)
        for file in files_in(self.path):
            yield from read_pieces(file, wanted, optional=optional, **self.reading.options())

    def first_table(
        self, _: Path, columns: Sequence[str], optional: Sequence[str] = ()
    ) -> pd.DataFrame:
        for table in self.tables(columns, optional):
            return table
        raise ValueError(f"{self.path} has no rows")

    @cached_property
    def head(self) -> pd.DataFrame:
        """The first piece, with any columns that mark passages."""
        wanted = self.reading.wanted([])
        return self.first_table(
            self.path, [], [one for one in MARKS if not count_named(wanted, [one])]
        )

    def distinct(self, columns: list[str]) -> pd.DataFrame:
        """Each combination of values once."""
        found = self.first_table(self.path, columns)[columns]
        for table in self.tables(columns):
            found = pd.concat([found, table[columns]])
            found = found[~found.astype(str).duplicated().to_numpy()]
        return found.reset_index(drop=True)

    def fit(self, model: Any, options: Fit) -> Checkpoint:
        """The checkpoint outlives the fit, as writing the results takes a while too."""
        columns = [*self.reading.text, *columns_of(model.contexts)]
        prepare = partial(_prepared, self.reading, model.contexts)
        stream = Stream(self.path, [*dict.fromkeys(columns)], self.reading.options(), prepare)
        checkpoint = Checkpoint(options.out / CHECKPOINT, outlives_fit=True)
        model.fit_stream(stream, self.reading.text, checkpoint=checkpoint, client=options.scheduler)
        return checkpoint

    def sources(self, contexts: Sequence[Context]) -> Iterator[Source]:
        skipped = 0
        for table in self.tables(columns_of(contexts), [PASSAGE_OF] * (PASSAGE_OF in self.head)):
            file = Path(table.attrs["source"])
            source = from_table(file, table, self.reading, contexts)
            skipped += n_blank(table)
            source.ids = source.ids if self.reading.id else None
            if file != self.path:
                rows = table.index.astype(str) + f" of {file.relative_to(self.path)}"
                for one in source.by_row().values():
                    one.index, one.attrs = rows, one.attrs | {"source": str(self.path)}
            yield source
        if skipped and blank_note(skipped) not in self.notes:
            self.notes.append(blank_note(skipped))

    def gathered(self, contexts: Sequence[Context]) -> Source | None:
        """All documents at once, unless they would take too much memory."""
        pieces, size = [], 0
        for piece in self.sources(contexts):
            pieces.append(piece)
            size += sum(np.sum(one.memory_usage(deep=True)) for one in piece.by_row().values())
            if size > LARGEST_GATHERED:
                return None
        whole = pieces[0].followed_by(pieces[1:])
        return replace(whole, name=self.outline().name, notes=self.notes)

    def outline(self) -> Source:
        name, marks = self.path.resolve().name, tuple(one for one in MARKS if one in self.head)
        return Source(name, pd.Series(), pd.DataFrame(), notes=self.notes, marks=marks)


def parts_of(options: Fit | Apply, reading: Reading) -> Parts | None:
    """The command's input, checked, if it is to be streamed."""
    if not _is_wanted(options, reading):
        return None
    refuse_inside(options.out, options.file)
    reading.check(options.file)
    return Parts(options.file, reading)


def _is_wanted(options: Fit | Apply, reading: Reading) -> bool:
    """Whether to stream. A folder holds parts, unless it is one of texts or of promoss."""
    file = options.file
    asked = options.stream or getattr(options, "scheduler", None) is not None
    if asked and file.is_fifo():
        raise ValueError(f"{file} is a pipe, and a stream is read more than once; save it first")
    if not file.is_dir():
        return asked or (file.is_file() and file.stat().st_size > LARGEST_FILE)
    kind = "folder of texts" if reading.of_texts else "promoss folder" * is_promoss(options)
    if kind and asked:
        raise ValueError(f"{file} is a {kind}, and only tables can be streamed")
    return not kind and any(file.iterdir())


def _prepared(reading: Reading, contexts: Sequence[Context], table: pd.DataFrame) -> pd.DataFrame:
    """The contexts' columns as the command reads them from a whole table."""
    table = table.copy(deep=False)
    for name, column in metadata_in(table, contexts).items():
        if name not in reading.text:
            table[name] = column
    return table
