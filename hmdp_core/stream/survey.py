"""The first pass: split the texts, and keep enough of the metadata to lay the contexts out."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..contexts import Context, Embedding, embedding
from ..contexts.sampling import columns_of, fit_to_sample, landmarks
from ..io.reading import PIECE_ROWS
from ..text import Reader
from ..text.documents import documents_in
from .mapping import Items
from .source import Piece
from .vocabulary import Split, split_documents

SAMPLE_ROWS = 100_000


class Read(NamedTuple):
    """A piece whose texts are split into words."""

    place: tuple[int, int]
    documents: Split
    metadata: pd.DataFrame


def read_piece(piece: Piece, text: str | Sequence[str], columns: list[str], reader: Reader) -> Read:
    documents = split_documents(documents_in(piece.table, text), reader)
    return Read(piece.place, documents, piece.table[columns])


def sample_keys_of(place: tuple[int, int], size: int, seed: int) -> np.ndarray:
    """A number from 0 to 1 for each row of a piece. Those below any bound are a fair sample."""
    return np.random.default_rng([seed, *place]).random(size)


def positions(place: tuple[int, int], size: int) -> np.ndarray:
    """Numbers that put the rows of all pieces in the order of the source."""
    return np.arange(size) + (place[0] << 40) + place[1] * PIECE_ROWS


class Survey(NamedTuple):
    """What is known of the rows without holding them."""

    n_rows: int
    sample: pd.DataFrame  # its index is ``positions``
    sample_keys: np.ndarray
    landmarks: list[pd.DataFrame]  # by context

    def metadata(self) -> pd.DataFrame:
        """The sample, in the order of the source."""
        return self.sample.sort_index()

    def fitted(self, contexts: Sequence[Context], seed: int) -> dict[str, Context]:
        fitted = {}
        for context, marks in zip(contexts, self.landmarks, strict=True):
            rows = _stacked([self.sample[marks.columns], marks])
            rows = rows[~rows.index.duplicated()].sort_index()
            fitted[context.name_] = fit_to_sample(context, rows, self.n_rows, seed)
        return fitted


def survey(read: Items, contexts: Sequence[Context], seed: int) -> Survey:
    found = read.total(_survey_of, partial(_joined, contexts), contexts, seed)
    if found is None:
        raise ValueError("the source has no rows")
    return found


def _survey_of(read: Read, contexts: Sequence[Context], seed: int) -> Survey:
    table = read.metadata[columns_of(contexts)]
    index = positions(read.place, len(table))
    marks = [landmarks(context, table) for context in contexts]
    marks = [rows.set_axis(index[table.index.get_indexer(rows.index)]) for rows in marks]
    return Survey(
        len(table), table.set_axis(index), sample_keys_of(read.place, len(table), seed), marks
    )


def _joined(contexts: Sequence[Context], surveys: list[Survey]) -> Survey:
    sizes, samples, sample_keys, marks = zip(*surveys, strict=True)
    # A vector takes kilobytes, so no more are held than its cells need.
    heavy = any(isinstance(context, Embedding) for context in contexts)
    size = embedding.SAMPLE_SIZE if heavy else SAMPLE_ROWS
    drawn = np.argsort(np.concatenate(sample_keys), kind="stable")[:size]
    by_context = zip(contexts, zip(*marks, strict=True), strict=True)
    return Survey(
        sum(sizes),
        _stacked(samples).iloc[drawn],
        np.concatenate(sample_keys)[drawn],
        [landmarks(context, _stacked(rows)) for context, rows in by_context],
    )


def _stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A fault that shows only now lies between the parts, such as two orders of day and month."""
    table = pd.concat(tables)
    table.attrs = tables[0].attrs | {"source": "the parts taken together", "numbered": False}
    return table
