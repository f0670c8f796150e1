"""A user's table or folder becomes documents and metadata.

Each column is read once, here, so that a fault in it ends the command before the fit.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import pandas as pd
from sklearn.base import clone

from ..analysis.nesting import wholes_of
from ..checks import TEXT
from ..contexts import Context, Cycle, Embedding, Ordinal, Place, Tags, Timeline
from ..contexts.columns import (
    as_levels,
    as_text,
    column_of,
    holds_numbers,
    settled,
)
from ..contexts.place import coordinates
from ..contexts.sampling import columns_of
from ..io import cells
from ..io.header import suggest
from ..io.promoss import DOCUMENTS
from ..io.reading import read_table
from ..io.rows import named
from ..io.texts import holds_texts, read_texts
from ..promoss import read_promoss
from ..report import Source
from ..report.wording import counted
from ..text import PASSAGE, PASSAGE_OF
from ..text.documents import documents_in, text_columns
from .topics import Apply, Fit

MARKS = (PASSAGE_OF, PASSAGE)


@dataclass
class Reading:
    """The options that say how to read a file."""

    text: list[str] = field(default_factory=list)
    id: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    meta_params: str | None = None
    metadata: Path | None = None
    keep: list[str] = field(default_factory=list)
    of_texts: bool = field(default=False, init=False)  # whether each document is a file
    as_texts: bool = field(default=False, init=False)  # whether promoss's tokens are split anew

    @classmethod
    def of(cls, options: Fit | Apply, asked: Sequence[str]) -> Self:
        """``asked`` are columns to keep besides those of ``--keep``."""
        if options.day_first and options.month_first:
            raise ValueError("give --day-first or --month-first, not both")
        reading = cls(**{one.name: getattr(options, one.name) for one in fields(cls) if one.init})
        reading.keep, folder = list(dict.fromkeys([*options.keep, *asked])), options.file
        if options.metadata is not None and not folder.is_dir():
            raise ValueError(f"--metadata describes a folder of text files, and {folder} is none")
        if options.metadata or (
            folder.is_dir() and not is_promoss(options) and holds_texts(folder)
        ):
            # Parts of one column look like texts, and only --text tells them apart.
            reading.of_texts = options.text in ([], ["text"]) or options.metadata is not None
        if reading.of_texts:
            if options.text not in ([], ["text"]):
                raise ValueError(f"the documents are the files in {folder}; leave out --text")
            reading.text, reading.id = ["text"], options.id or "file"
        if not options.day_first:
            reading.day_first = False if options.month_first else None
        return reading

    def check(self, file: Path) -> None:
        if self.meta_params is not None:
            raise ValueError(
                f"--meta-params describes a promoss folder, and {file} is not a folder"
            )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal takes '.' or ',', not {self.decimal!r}")

    def wanted(self, columns: Sequence[str]) -> list[str]:
        names = (name for name in (*self.text, *columns, self.id, *self.keep) if name is not None)
        return list(dict.fromkeys(names))

    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("encoding", "sheet", "decimal", "day_first")}

    def table(
        self, file: Path, columns: Sequence[str], optional: Sequence[str] = ()
    ) -> pd.DataFrame:
        self.check(file)
        wanted = self.wanted(columns)
        if not self.of_texts:
            return read_table(file, wanted, optional=optional, keep_empty=True, **self.options())
        rows = self.metadata and read_table(self.metadata, keep_empty=False, **self.options())
        table = read_texts(file, rows, self.encoding)
        source = table.attrs["source"] if self.metadata else f"{file}, without --metadata,"
        return named(table, wanted, optional, source, table.attrs)

    def remembered(self) -> dict[str, Any]:
        """What a model keeps of this, for ``as_fitted``."""
        return {name: getattr(self, name) for name in ("text", "id", "day_first", "meta_params")}

    def as_fitted_folder(self, remembered: dict[str, Any]) -> None:
        """A model that learned its words from texts reads the lines of corpus.txt as texts."""
        self.meta_params = self.meta_params or remembered.get("meta_params")
        # A fit to tokens remembers an empty list. Format 4 has None, and took corpus.txt for texts.
        self.as_texts = self.meta_params is not None and remembered.get("text", []) != []

    def as_fitted(
        self,
        file: Path,
        remembered: dict[str, Any],
        contexts: list[Context],
        read: Callable[..., pd.DataFrame],
    ) -> tuple[pd.DataFrame, list[str]]:
        """Options that were not given are as in the fit. The fit's id column may be absent."""
        notes = []
        if self.day_first is None and remembered.get("day_first") is not None:
            self.day_first = bool(remembered["day_first"])
            first = "day" if self.day_first else "month"
            notes.append(
                f"Dates such as 01/02/2020 were read with the {first} first, as in the fit."
            )
        if not self.text and remembered.get("text"):
            self.text = text_columns(remembered["text"])
        fitted_id = remembered.get("id") if self.id is None else None
        unsure = [] if self.text else ["text"]
        table = read(file, columns_of(contexts), [*unsure, *filter(None, [fitted_id])])
        self.text = self.text or [name for name in unsure if name in table]
        if fitted_id in table:
            self.id = fitted_id
        if not self.text:
            raise ValueError(
                f"the model does not say which column of {file} holds the documents; give it with "
                f"--text ({suggest('', list(table.columns))})"
            )
        return table, notes


def is_promoss(options: Fit | Apply) -> bool:
    """Whether the input, which is a folder, is one of promoss."""
    found = any((options.file / name).exists() for name in DOCUMENTS)
    return (found and options.metadata is None) or options.meta_params is not None


def metadata_in(table: pd.DataFrame, contexts: Sequence[Context]) -> pd.DataFrame:
    """The columns that the contexts read."""
    metadata = table[columns_of(contexts)].copy(deep=False)
    for name in metadata.columns:
        metadata[name] = _converted(table[name], [c for c in contexts if name in columns_of([c])])
    for context in contexts:
        if isinstance(context, Place):
            coordinates(metadata, context.latitude, context.longitude)
    return metadata


def from_table(
    file: Path, table: pd.DataFrame, reading: Reading, contexts: Sequence[Context]
) -> Source:
    """The documents of a table, with the columns that the contexts read."""
    metadata = metadata_in(table, contexts)
    name = file.resolve().name if reading.of_texts else file.name
    source = Source(name, documents_in(table, reading.text), metadata, kept=table[reading.keep])
    source.marks = tuple(mark for mark in MARKS if mark in table)
    if PASSAGE_OF in table:
        wholes_of(table)  # it refuses an empty cell
        if PASSAGE_OF not in metadata:
            metadata[PASSAGE_OF] = table[PASSAGE_OF]
    if reading.of_texts:
        source.unit = None
        for note in table.attrs["notes"]:  # without the folders, which are private
            for path in filter(None, (reading.metadata, file)):
                note = note.replace(str(path), path.resolve().name, note.startswith(str(path)))
            source.notes.append(f"{note}.")
    elif blank := n_blank(table):
        source.notes.append(blank_note(blank))
        source.ids = table.index.to_series(name="row")  # positions no longer match the file
    for empty in metadata.columns[metadata.isna().all()]:
        source.notes.append(f"The column {empty!r} has no value in any row.")
    if reading.id is not None:
        source.ids = as_text(table[reading.id])
        if doubtful := int((source.ids.isna() | source.ids.duplicated()).sum()):
            source.notes.append(
                f"The id is empty or repeats another in {counted(doubtful, 'row')}."
            )
    return source


def n_blank(table: pd.DataFrame) -> int:
    """The rows that the reader left out, above the table's last."""
    return int(table.index[-1] - table.attrs["first_row"] + 1 - len(table))


def blank_note(count: int) -> str:
    return f"Skipped {counted(count, 'row')} with nothing in any column."


def from_folder(
    folder: Path, reading: Reading, zone: str | None = None
) -> tuple[Source, list[Context]]:
    """The documents and contexts of a promoss folder."""
    documents, metadata, contexts = read_promoss(
        folder, reading.meta_params, tz=zone, encoding=reading.encoding
    )
    if reading.as_texts:
        documents = documents.map(" ".join).astype(TEXT)
    kept = metadata[[column_of(metadata, name).name for name in reading.keep]]
    return Source(folder.resolve().name, documents, metadata, unit="line", kept=kept), contexts


def _converted(column: pd.Series, readers: list[Any]) -> pd.Series:
    """The column as times or numbers, if all contexts that read it agree. Otherwise as it is.

    Only the whole column shows its order of day and month, or its decimal mark.
    """
    readings = [_read_for(context, column) for context in readers]
    return readings[0] if len({str(one.dtype) for one in readings}) == 1 else column


def _read_for(context: Any, column: pd.Series) -> pd.Series:
    if isinstance(context, Timeline) and getattr(context, "numeric_", holds_numbers(column)):
        return cells.numbers(column)
    if isinstance(context, Cycle | Timeline):
        return settled(column, context.tz)
    if isinstance(context, Tags | Embedding):
        return column
    if isinstance(context, Place):
        return cells.degrees(column)
    if isinstance(context, Ordinal) and not _has_order(context, column):
        fitting = not hasattr(context, "levels_")
        values = (clone(context) if fitting else context)._values(column, fitting=fitting)
        return pd.Series(values, column.index)
    as_levels(column)
    if isinstance(context, Ordinal) and context.levels is not None and "NA" not in context.levels:
        return column.mask(cells.text(column) == "NA")  # as R writes a missing answer
    return column


def _has_order(context: Ordinal, column: pd.Series) -> bool:
    if hasattr(context, "levels_"):
        return bool(context.levels_)
    return context.levels is not None or bool(getattr(column.dtype, "ordered", False))
