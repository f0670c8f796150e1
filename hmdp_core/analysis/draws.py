"""Posterior draws of documents' topic shares."""

import numpy as np

from ..checks import small_table, whole_number
from ..evaluation.completion import MOST_SHARES
from ..inference.graph import Corpus
from ..kernels.gibbs.documents import draw_shares
from ..kernels.layout import as_entries
from .fitted import Fitted

THINNING = 3  # sweeps over a document between two draws


def draws(
    fitted: Fitted, size_variance: np.ndarray, corpus: Corpus, n: int, seed: int, n_jobs: int | None
) -> np.ndarray:
    """Draws by documents by topics. A draw's documents share an error in the topics' sizes."""
    size, used, rng = len(corpus.nodes), fitted.used, np.random.default_rng(seed)
    rows = whole_number("n", n, 1) * size
    small_table(MOST_SHARES, "ask for fewer, or pass parts", draws=rows, topics=fitted.n_topics)
    priors, means = (
        np.ascontiguousarray(x[:, used])
        for x in (fitted.alpha * fitted.prior_means(corpus.nodes), fitted.shares(corpus, n_jobs))
    )
    found = np.empty((n, size, len(used)))
    extra = np.full(corpus.counts.nnz, fitted.beside(corpus).extra)
    word_topics = np.ascontiguousarray(fitted.topic_word[used].T)
    draw_shares(as_entries(corpus.counts), word_topics, extra, priors, means, THINNING, rng, found)
    result = np.zeros((n, size, fitted.n_topics))
    for draw, shares, errors in zip(
        result, found, _centred(rng.standard_normal((n, len(used)))), strict=True
    ):
        shares *= np.exp(errors * np.sqrt(size_variance[used]))
        draw[:, used] = shares / shares.sum(axis=1, keepdims=True)
    return fitted.curation.added(result)


def _centred(errors: np.ndarray) -> np.ndarray:
    """So that the mean of a few draws is not off by their errors' mean."""
    n = len(errors)
    return np.asarray((errors - errors.mean(axis=0)) * np.sqrt(n / (n - 1))) if n > 1 else errors
