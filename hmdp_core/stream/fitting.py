"""From pieces of a table to counts, and from those to a fitted state."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from ..contexts import Context
from ..contexts.sampling import columns_of
from ..inference.constants import N_FOLDS
from ..inference.fitting import Fit
from ..inference.folds import Folds
from ..inference.graph import ContextGraph, Corpus
from ..inference.state import State, Statistics
from ..kernels.threads import ONE_THREAD, thread_pool
from ..text import NoWordsError, Reader
from . import rows, vocabulary
from .checkpoint import Checkpoint
from .mapping import Items
from .survey import Read, read_piece, survey


@dataclass
class Counted:
    """A stream that has been read: its pieces are ``Rows``, kept on disk or on the workers."""

    pieces: Items
    sizes: rows.Sizes
    contexts: dict[str, Context]
    graph: ContextGraph
    reader: Reader
    words: np.ndarray
    n_duplicates: int
    metadata: pd.DataFrame | None  # of all rows, if they are few

    def gathered(self, share: float = 1.0) -> Corpus:
        """A fair sample of the counts comes to this process."""
        return rows.corpus_of(self.pieces.total(rows.listed, rows.chained, share))


def count(
    source: Items, text: str | Sequence[str], contexts: Sequence[Context], reader: Reader,
    min_df: int | None, graph_of: Callable[[dict[str, Context], int], ContextGraph], seed: int,
    layout_seed: int,
) -> Counted:  # fmt: skip
    """Read the texts once. ``graph_of`` takes the fitted contexts and the number of words."""
    read = source.map(read_piece, text, columns_of(contexts), reader)
    found = survey(read, contexts, seed)
    fitted = found.fitted(contexts, layout_seed)
    read, reader, words = vocabulary.learn_vocabulary(read, reader, min_df, found.n_rows)
    n_duplicates, graph = vocabulary.count_duplicates(read, _contents), graph_of(fitted, len(words))
    pieces = read.map(rows.rows_of, reader, words.tolist(), fitted, graph, seed)
    sizes = pieces.total(rows.sizes_of, rows.summed_sizes)
    read.release()
    if not sizes.n_documents:
        raise NoWordsError
    metadata = found.metadata() if found.n_rows == len(found.sample) else None
    return Counted(pieces, sizes, fitted, graph, reader, words, n_duplicates, metadata)


def fit_in_passes(fit: Fit, counted: Counted, sample: Corpus, checkpoint: Checkpoint) -> State:
    """Fit the sample, and go on over the folds of all pieces, from where the checkpoint is."""
    data = digest([counted.sizes.digest, counted.words.tolist()])
    first = checkpoint.resume(data, fit.graph, len(counted.words))
    if state := checkpoint.result(fit.graph, len(counted.words)):
        return state
    if first is None:
        checkpoint.keep_sample(first := fit.on_sample(sample))
    by_fold = counted.pieces.split(rows.assign_folds, N_FOLDS, fit.run.seed)

    def refit(fold: int, share: float, others: State) -> Statistics:
        with thread_pool(fit.run.n_jobs) as threads:
            here = threads if by_fold[fold].local else ONE_THREAD
            packed = by_fold[fold].reduce(rows.refit, rows.summed, share, others, here)
        return packed.unpacked()

    def resume(folds: Folds) -> None:
        checkpoint.restore(folds)
        folds.after_round = checkpoint.keep

    state = fit.passes(first, refit, counted.sizes.n_tokens, resume)
    checkpoint.keep_result(state)
    return state


def _contents(read: Read) -> tuple[np.ndarray, np.ndarray]:
    return vocabulary.contents(read.documents)


def digest(value: Any) -> str:
    """A fingerprint of plain data."""
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
