"""A score for each document whose expectation is its topic shares θ, whatever its context.

The word frequencies of a document have the expectation θφ. So if Aφᵀ = I, the score u = Aw/N has
the expectation θ. Unlike the result of ``transform``, it takes nothing from the document's prior.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

CHUNK = 2**20  # scores in memory at a time


class Scores:
    """The scores under fitted counts n_kt, given as words by topics, and the concentration α₁."""

    def __init__(self, word_counts: np.ndarray, alpha: float) -> None:
        counts = np.maximum(word_counts, 0, dtype=np.float64)
        sizes = counts.sum(axis=0)
        self.live = sizes >= 0.5  # any other topic has not even one word, and a share of 0
        counts[:, ~self.live] = 0
        self.alpha, self.sizes = alpha, np.maximum(sizes, 0.5)
        self.overall = counts.sum(axis=0) / max(counts.sum(), 0.5)
        self.phi = counts / self.sizes
        # Least squares, with each word weighted by the inverse of its frequency.
        by_word = counts / np.maximum(counts.sum(axis=1, keepdims=True), 0.5)
        confusion = self.phi.T @ by_word
        # The ridge is worth one word of each topic, and keeps identical topics solvable.
        ridge = 1 / sizes.sum() + 1e-12
        weights = by_word @ np.linalg.inv(confusion + ridge * np.eye(len(sizes)))
        weights += np.outer(1 - weights.sum(axis=1), self.overall)  # so that scores sum to 1
        self.weights = weights.astype(np.float32)

    def chunks(self, counts: sparse.csr_array) -> Iterator[tuple[slice, np.ndarray]]:
        """Runs of rows, and their scores. A document without words has zeros."""
        step = max(CHUNK // len(self.sizes), 1)
        for start in range(0, counts.shape[0], step):
            rows = slice(start, start + step)
            part = counts[rows].astype(np.float32)
            part.data /= np.repeat(np.maximum(part.sum(axis=1), 1), np.diff(part.indptr))
            yield rows, part @ self.weights


class Noise:
    """How far scores, and the topics behind them, are expected to be off."""

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        weights = scores.weights.astype(np.float64)
        # Row j: the variance of each topic's score for one word that is drawn from topic j.
        self.of_word = np.maximum(scores.phi.T @ weights**2 - (scores.phi.T @ weights) ** 2, 0)

    def dispersion(self, brevity: np.ndarray) -> np.ndarray:
        """The variance of a score over μ(1 - μ), if topics shared no word. Brevity is 1/N."""
        return brevity + (1 - brevity) / (self.scores.alpha + 1)

    def of_document(self, shares: np.ndarray, brevity: np.ndarray) -> np.ndarray:
        """The variance of one score that the model expects in groups with these mean shares."""
        return self.dispersion(brevity) * shares * (1 - shares) + brevity * (shares @ self.of_word)

    def of_topics(self, shares: np.ndarray) -> np.ndarray:
        """The variance that error in φ adds to an estimate of these shares, or differences."""
        return shares**2 / self.scores.sizes @ self.of_word
