"""What some documents add to the topics."""

import numpy as np

from .compiling import kernel
from .cvb0 import Entries
from .lanes import LANES, load, prefetch_to_write, spread, store


@kernel()
def add_word_counts(entries: Entries, q: np.ndarray, word_counts: np.ndarray) -> None:
    """n_kt += Σ_m n_mt q_mtk."""
    _, words, counts = entries
    for entry in range(len(words)):
        word, tokens = words[entry], spread(counts[entry])
        for k in range(0, q.shape[1], 2 * LANES):
            prefetch_to_write(word_counts, words[min(entry + 8, len(words) - 1)], k)
        for k in range(0, q.shape[1], LANES):
            store(word_counts, word, k, load(word_counts, word, k) + load(q, entry, k) * tokens)
