"""The first topics, from the eigenvectors of the words' co-occurrence, and how many there are.

With K topics, the matrix of expected co-occurrences has rank K. Its eigenvalues that exceed those
of a shuffled corpus count the topics (Horn's parallel analysis), and a varimax rotation turns
their eigenvectors into groups of words. No step depends on the seed.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from ..kernels.threads import one_blas_thread
from . import constants
from .graph import Corpus
from .state import State, Statistics, floored


class Spectrum:
    """The leading eigenpairs, up to ``n_topics`` of them, largest first."""

    def __init__(self, corpus: Corpus, n_topics: int) -> None:
        self.corpus, self.n_topics = corpus, n_topics
        frequencies = corpus.counts.sum(axis=0)
        damping = min(constants.RARE_WORD_DAMPING * frequencies.mean(), constants.MOST_DAMPING)
        self.scale = np.sqrt(frequencies + damping)
        self.words = np.sort(np.argsort(-frequencies, kind="stable")[: constants.MOST_START_WORDS])
        self.values, self.vectors = self._eigenpairs(
            corpus.counts, min(n_topics, constants.MOST_EIGENVECTORS)
        )

    def _eigenpairs(self, counts: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Of the pairs of tokens that share a document, or a cluster."""
        n_documents, n_words, nodes = counts.shape[0], len(self.words), self.corpus.nodes[:, :-1]
        starts = np.arange(n_documents + 1) * nodes.shape[1]
        members = sparse.csr_array(
            (np.ones(nodes.size, np.float32), nodes.ravel(), starts),
            (n_documents, nodes.max(initial=0) + 1),
        )
        rows = sparse.vstack([counts, members.T @ counts], format="csr", dtype=np.float32)
        weights = 1 / (rows.sum(axis=1) + counts.sum() / n_documents)
        weights[n_documents:] *= constants.CLUSTER_ROW_WEIGHT / max(nodes.shape[1], 1) ** 0.5
        rng, rows, scale = np.random.default_rng(0), rows[:, self.words], self.scale[self.words]
        # A token makes no pair with itself. Jitter parts equal eigenvalues, which stall Lanczos.
        selves = ((weights @ rows) / scale**2 + 1e-5 * rng.random(n_words)).astype(np.float32)
        rows.data *= np.repeat(np.sqrt(weights), np.diff(rows.indptr)) / scale[rows.indices]
        columns = rows.T
        with one_blas_thread():
            if n_words <= max(200, 3 * count):
                values, vectors = np.linalg.eigh((columns @ rows).toarray() - np.diag(selves))
            else:
                pairs = LinearOperator(
                    (n_words, n_words),
                    lambda v: columns @ (rows @ v) - selves * v,
                    dtype=np.float32,
                )
                first = rng.random(n_words, np.float32)
                values, vectors = eigsh(pairs, count, which="LA", tol=1e-2, v0=first)
        return values[::-1][:count], vectors[:, ::-1][:, :count]

    @cached_property
    def _chance(self) -> float:
        """The largest eigenvalue of a shuffled corpus, but for that of the word frequencies."""
        counts = self.corpus.counts
        words = np.random.default_rng(0).permutation(np.repeat(counts.indices, counts.data))
        starts = np.append(0, np.cumsum(counts.sum(axis=1)))
        shuffled = sparse.csr_array((np.ones(len(words), np.float32), words, starts), counts.shape)
        shuffled.sum_duplicates()
        margin = 1 + constants.CHANCE_SPREAD * len(self.words) ** (-2 / 3)
        return float(margin * max(self._eigenpairs(shuffled, 2)[0][-1], 1e-4))

    def n_clear(self) -> int:
        """The topics that stand out clearly from chance."""
        return int((self.values > constants.ABOVE_CHANCE[1] * self._chance).sum())

    def n_supported(self) -> int:
        """How many of the topics the documents have evidence for, and at least two.

        Where some barely stand out from chance, as many again are taken to lie just below it.
        """
        above = (self.values > constants.ABOVE_CHANCE[0] * self._chance).sum()
        if above == constants.MOST_EIGENVECTORS:
            return self.n_topics
        faint = min(2 * above - self.n_clear(), self.corpus.counts.sum() // constants.FAINT_TOKENS)
        return int(min(max(faint, self.n_clear(), 2), self.n_topics))

    def n_main(self) -> int:
        """The supported topics before the elbow of the eigenvalues' logarithms.

        That is the cut into two runs with the least squares about their means. The first
        eigenvalue is that of the word frequencies, and all below chance count as chance.
        """
        if len(self.values) < 3:
            return len(self.values)
        logs = np.log(np.maximum(self.values[1:], self._chance))
        sizes = np.arange(1, len(logs))
        between = np.cumsum(logs - logs.mean())[:-1] ** 2 / (sizes * sizes[::-1])
        return min(2 + int(between.argmax()), self.n_supported())

    def topics(self, n_topics: int) -> np.ndarray:
        """Words by topics: weights to start from. Those beyond the eigenvectors are random."""
        turned = varimax(self.vectors[:, :n_topics])
        loadings = np.zeros((len(self.scale), turned.shape[1]), turned.dtype)
        loadings[self.words] = turned
        loadings *= np.where((loadings * loadings * loadings).sum(axis=0) < 0, -1, 1)
        shape, shares = (len(loadings), n_topics - loadings.shape[1]), self.scale**2
        rest = np.random.default_rng(0).standard_exponential(shape) * shares[:, None]
        weights = np.hstack([np.maximum(loadings, 0) * self.scale[:, None], rest])
        return np.asarray(
            weights / (weights.sum(axis=0) + 1e-30) + 0.1 * shares[:, None] / shares.sum()
        )


def split_topics(
    state: State, topics: np.ndarray, corpus: Corpus, n_topics: int, rng: np.random.Generator
) -> tuple[State, np.ndarray]:
    """``n_topics`` of about equal size, from fewer and each token's topic among those.

    A document's tokens of one topic all go to the same part, which so gets words of its own.
    """
    sizes = np.bincount(topics, minlength=state.n_topics)
    ends = np.rint(np.cumsum(sizes) / len(topics) * (n_topics - len(sizes))).astype(int)
    parts = 1 + np.diff(ends, prepend=0)
    parents, lengths = np.arange(len(sizes)).repeat(parts), corpus.counts.sum(axis=1)
    part = rng.integers(2**31, size=len(lengths)).repeat(lengths) % parts[topics]
    statistics = Statistics.zeros(0, n_topics, state.graph)
    statistics.tables[:, :n_topics] = state.statistics.tables[:, parents] / parts[parents]
    priors = replace(state.priors, pi0=floored((state.priors.pi0 / parts)[parents]))
    priors.beta *= len(sizes) / n_topics
    new = (np.cumsum(parts) - parts)[topics] + part
    return replace(state, priors=priors, statistics=statistics), new.astype(np.uint16)


def varimax(vectors: np.ndarray) -> np.ndarray:
    """The rotation of orthonormal columns in which each has few large entries (Kaiser, 1958).

    >>> turned = np.array([[0.8, -0.6], [0.6, 0.8], [0, 0], [0, 0], [0, 0]])
    >>> np.abs(varimax(turned)[:2]).round(3)
    array([[1., 0.],
           [0., 1.]])
    """
    loadings = vectors = np.ascontiguousarray(vectors)
    with one_blas_thread():
        for _ in range(constants.VARIMAX_STEPS):
            squares = loadings * loadings
            left, _, right = np.linalg.svd(
                vectors.T @ (loadings * (squares - squares.mean(axis=0)))
            )
            loadings = vectors @ (left @ right)
    return loadings
