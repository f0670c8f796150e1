"""Lay a count matrix out for the kernels: their array types, and the pieces that threads take."""

import numpy as np
from scipy import sparse

from .compiling import kernel
from .cvb0 import Entries, Rounds
from .threads import PIECES

FEWEST_ROUNDS = 8  # with fewer, the topics that a document sees are too stale
ROUND_CELLS = 2**23  # entries times topics: a round's changes should stay in the last cache


def as_entries(counts: sparse.csr_array) -> Entries:
    """A checked count matrix in the types that the kernels are compiled for."""
    return Entries(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int32),
        counts.data.astype(np.float32),
    )


def even_cuts(work_before: np.ndarray, pieces: int = PIECES) -> np.ndarray:
    """Cut items into runs of about equal work. ``work_before`` has a last value for the total."""
    cuts = np.searchsorted(work_before, np.linspace(0, work_before[-1], pieces + 1))
    cuts[-1] = len(work_before) - 1
    return cuts


@kernel()
def sort_by_key(keys: np.ndarray, n_keys: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable counting sort: the order, and where in it each key starts."""
    starts = np.zeros(n_keys + 2, np.int64)
    for key in keys:
        starts[key + 2] += 1
    for key in range(n_keys):
        starts[key + 2] += starts[key + 1]
    order = np.empty(len(keys), np.int32)
    for place, key in enumerate(keys):
        order[starts[key + 1]] = place
        starts[key + 1] += 1
    return order, starts[:-1]


def plan_rounds(entries: Entries, n_words: int, width: int) -> Rounds:
    """Cut the documents into rounds, and each round into pieces by document and by word."""
    n_rounds = max(FEWEST_ROUNDS, len(entries.words) * width // ROUND_CELLS)
    n_rounds = min(n_rounds, len(entries.starts) - 1)
    documents = even_cuts(entries.starts, n_rounds * PIECES)
    bounds = entries.starts[documents[::PIECES]]
    by_word, cuts = [], []
    for begin, end in zip(bounds[:-1], bounds[1:], strict=True):
        order, starts = sort_by_key(entries.words[begin:end], n_words)
        by_word.append(order + np.int32(begin))
        cuts.append(starts[even_cuts(starts)[:-1]] + begin)
    return Rounds(documents, np.concatenate(by_word), np.concatenate([*cuts, bounds[-1:]]))
