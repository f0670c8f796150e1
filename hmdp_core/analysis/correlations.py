"""The correlation of documents' true topic shares, by the method of moments.

Each word gets a vector b_w whose mean over topic k's words is the k-th unit vector. A token's b
then has the mean θ, whatever words the topics share. A document's tokens are independent given θ,
so the product of two tokens' vectors has the mean θθᵀ, however short the document is.

A Dirichlet prior has no room for correlation, so a fit mixes a little of related topics into each
other, which hides it. A topic's anchor words tell how much of it the others hold; that is put back.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from ..evaluation.completion import check_shares_size
from ..inference.graph import Corpus
from ..kernels.cvb0 import probabilities
from ..kernels.layout import as_entries
from ..kernels.threads import one_blas_thread
from .columns import contexts_in
from .fitted import Fitted
from .nesting import nesting_of, observe

_ANCHORED = 0.1  # of a topic's tokens. More would take in words that topics truly share.


def topic_correlations(
    fitted: Fitted, counts: sparse.csr_array, table: pd.DataFrame, n_jobs: int | None
) -> pd.DataFrame:
    """The shown topics by themselves."""
    check_shares_size(counts.shape[0], fitted.n_topics)
    seen = observe(counts, np.zeros(counts.shape[0], int), nesting_of(table, None))
    joining, counts = seen.averaging.sign(), counts[seen.rows]
    chances = _from_topics(fitted, counts, table.iloc[seen.rows], n_jobs)
    tokens, selves = (
        joining @ sparse.csr_array((counts.data * x, counts.indices, counts.indptr), counts.shape)
        for x in (chances, chances**2)
    )
    lengths = tokens.sum(axis=1)
    pairs = lengths**2 - selves.sum(axis=1)
    if (enough := pairs > 0.5).sum() < 2:
        raise ValueError("a correlation takes two documents that each have two known words")
    tokens, selves, lengths, pairs = (x[enough] for x in (tokens, selves, lengths, pairs))
    with one_blas_thread():
        vectors = _word_vectors(fitted)
        vectors -= (1 / lengths @ tokens) @ vectors / len(lengths)
        sums = tokens @ vectors
        covariance = sums.T / pairs @ sums - vectors.T * (1 / pairs @ selves) @ vectors
        # Sampling error can leave a matrix that is no covariance; this is the nearest that is one.
        values, axes = np.linalg.eigh(covariance)
        covariance = axes * np.maximum(values, 1e-12) @ axes.T
    spread = np.sqrt(np.diag(covariance))
    found = np.clip((covariance + covariance.T) / 2 / np.outer(spread, spread), -1, 1)
    np.fill_diagonal(found, 1)
    topics = pd.Index(fitted.shown, name="topic")
    named = fitted.curation.wide_table(pd.DataFrame(found, topics, topics), "index")
    return fitted.curation.wide_table(named, "columns")


def _word_vectors(fitted: Fitted) -> np.ndarray:
    """Words by shown topics. Of all such vectors, these vary least over the corpus's tokens."""
    phi, shares = fitted.topic_word[fitted.used].astype(float), fitted.topic_shares[fitted.used]
    lifts = phi.T / (shares @ phi)[:, None]
    mixing = np.column_stack([phi @ _anchors(*pair) for pair in zip(phi, lifts.T, strict=True)])
    mixing *= shares / (shares @ mixing)
    adding = fitted.curation.added(np.eye(fitted.n_topics))[np.ix_(fitted.used, fitted.shown)]
    return np.asarray(lifts @ (np.linalg.pinv(phi @ lifts, hermitian=True) @ mixing @ adding))


def _anchors(topic: np.ndarray, lifts: np.ndarray) -> np.ndarray:
    """Marks the words that are most a topic's own."""
    order = np.argsort(-lifts, kind="stable")
    return np.asarray(lifts >= lifts[order[np.searchsorted(topic[order].cumsum(), _ANCHORED)]])


def _from_topics(
    fitted: Fitted, counts: sparse.csr_array, table: pd.DataFrame, n_jobs: int | None
) -> np.ndarray:
    """Each entry's chance of not being one of its clusters' own words."""
    if fitted.own_words is None:
        return np.ones(counts.nnz)
    fitted, nodes = fitted.placed(table, contexts_in(fitted, table))
    corpus, phi = Corpus(counts, nodes), np.ascontiguousarray(fitted.topic_word.T)
    of_topics = probabilities(as_entries(counts), phi, fitted.shares(corpus, n_jobs))
    return np.asarray(of_topics / (of_topics + fitted.beside(corpus).extra))
