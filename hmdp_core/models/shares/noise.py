"""How far scores, and the topics behind them, are expected to be off."""

import numpy as np

from .scores import Scores

# A fit hands out the words that topics share somewhat unevenly. A topic's size then errs by a part
# of its unsettled words, whose variance is a floor plus a multiple of distinct words per token. The
# numbers are not derived, but fitted to the settings of benchmarks/coverage.py, on other seeds.
FLOOR, PER_RARITY = 0.15, 12.0


class Noise:
    """Variances, given α₁ and the mean length of the training documents.

    Without ``topic_error``, the fitted topics count as exact.
    """

    def __init__(self, scores: Scores, alpha: float, length: float, topic_error: bool) -> None:
        self.live, self.alpha = scores.live, alpha
        first, second = np.zeros((2, *scores.confusion.shape))
        n_used = 0
        for rows, counts in scores.words():
            n_used += int((counts.sum(axis=1) > 0.5).sum())
            phi, weights = counts / scores.sizes, scores.weights[rows].astype(np.float64)
            first += phi.T @ weights
            second += phi.T @ weights**2
        # Row j: the variance of each topic's score for one word that is drawn from topic j.
        self._of_word = np.maximum(second - first**2, 0)
        self._of_phi = topic_error * self._of_word / scores.sizes[:, None]
        # Aφᵀ - I is not 0 between topics so alike that no words can tell them apart.
        self._unresolved = np.abs(first - np.diag(scores.live))

        # A word is unsettled if other topics use it too, and its document does not tell which.
        spread = scores.overall * (1 - scores.overall)
        chance = (spread + scores.overall @ self._of_word) / max(length, 1)
        unreliable = chance / (chance + spread / (alpha + 1) + 1e-30)
        unsettled = (1 - np.diag(scores.confusion)) * unreliable
        misallotted = FLOOR + PER_RARITY * n_used / scores.sizes.sum()
        self._of_size = topic_error * misallotted * unsettled**2

    def dispersion(self, brevity: np.ndarray) -> np.ndarray:
        """The variance of a score over μ(1 - μ), if topics shared no word. Brevity is 1/N."""
        return brevity + (1 - brevity) / (self.alpha + 1)

    def of_document(self, shares: np.ndarray, brevity: np.ndarray) -> np.ndarray:
        """The variance of one score that the model expects in groups with these mean shares."""
        return self.dispersion(brevity) * shares * (1 - shares) + brevity * (shares @ self._of_word)

    def of_topics(self, shares: np.ndarray, less: np.ndarray | float = 0.0) -> np.ndarray:
        """The variance that error in the topics adds to ``shares - less``.

        If topic j is too large by ε_j, μ_k errs by μ_k(ε_k - Σ ε_j μ_j). Two groups share the ε,
        so they cancel as far as the groups are alike.
        """
        a, b, size = shares, np.broadcast_to(less, shares.shape), self._of_size
        aa, ab, bb = (((x * y) @ size)[..., None] for x, y in [(a, a), (a, b), (b, b)])
        by_size = size * (a - b) ** 2 * (1 - 2 * (a + b)) + a**2 * aa - 2 * a * b * ab + b**2 * bb
        by_twins = ((a + b) @ self._unresolved) ** 2 / 3  # as if any split were as likely
        return np.maximum(by_size, 0) + (a - b) ** 2 @ self._of_phi + by_twins
