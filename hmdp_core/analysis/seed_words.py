"""Whether seed words fit. A fit puts them in their topic, so only their company can tell."""

import numpy as np
from scipy import sparse

from ..inference.graph import Corpus
from .fitted import Fitted

MOST_DOCUMENTS = 200  # that are read for one word
# Words avoid each other if they have less than this share of the meetings due to chance, and those
# are at least this many. Words for one thing take each other's place, so chance itself is no bar.
LEAST_LIFT, FEWEST_MEETINGS = 0.5, 10


def company(fitted: Fitted, corpus: Corpus, words: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Words by topics: the mean shares of the documents that have the word, read without it.

    A word that is in no document with another has NaN.
    """
    mixed = np.diff(corpus.counts.indptr) > 1
    holding, rng = corpus.counts[:, words].T.tocsr(), np.random.default_rng(0)
    means = np.full((len(words), fitted.n_topics), np.nan)
    for row, documents in enumerate(np.split(holding.indices, holding.indptr[1:-1])):
        if len(documents := documents[mixed[documents]]):
            some = corpus.rows(rng.permutation(documents)[:MOST_DOCUMENTS])
            some.counts.data[some.counts.indices == words[row]] = 0
            some.counts.eliminate_zeros()
            means[row] = fitted.shares(some, n_jobs).mean(axis=0)
    return means


def are_apart(counts: sparse.csr_array, words: np.ndarray) -> bool:
    """Whether the tokens of different ``words`` share documents far less than by chance.

    >>> counts = sparse.csr_array(np.tile([[2, 2, 0], [0, 0, 4]], (50, 1)))
    >>> are_apart(counts, np.array([0, 1])), are_apart(counts, np.array([0, 2]))
    (False, True)
    """
    held, lengths = counts[:, words].astype(float), counts.sum(axis=1).astype(float)
    by_document, by_word = held.sum(axis=1), held.sum(axis=0)
    seen = (by_document @ by_document - held.data @ held.data) / 2
    possible = (by_word.sum() ** 2 - by_word @ by_word) / 2
    chance = possible * (lengths @ (lengths - 1)) / max(lengths.sum() ** 2, 1)
    return bool(chance >= FEWEST_MEETINGS and seen < LEAST_LIFT * chance)
