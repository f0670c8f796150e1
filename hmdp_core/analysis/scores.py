"""A score for each document whose mean over any group is that group's mean θ (chapter 18).

The posterior mean θ̂ moves only part of the way from the prior mean p to the truth: n / (n + α₁) of
it for n words if topics share no word, and less by a matrix R if they do. The score
u = p + (θ̂ − p) R⁻¹ (n + α₁) / n undoes that shrinkage. Where a group's prior has been learned from
its many documents, θ̂ − p averages to about zero, and the means of u and θ̂ agree.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from ..evaluation.completion import check_shares_size
from ..inference.graph import Corpus
from ..kernels.threads import one_blas_thread
from .fitted import Fitted

CHUNK = 2**21  # documents times topics that are in memory at a time
_LEAST_RESPONSE = 0.1  # below it the words say too little to be scaled up further
_DISPUTED_ENTRIES = 2**14  # enough to tell which topics share their words


class Calibration(NamedTuple):
    """How the scores of a model's documents are made, and how far they can be off."""

    correction: np.ndarray  # (topics, topics) R⁻¹
    dispersion: np.ndarray  # (topics,) the variance of one score, over μ(1 − μ)
    size_variance: np.ndarray  # (topics,) of a topic's size, as a share of it
    correlation: np.ndarray  # (topics, topics) of the scores about their prior means
    confusion: np.ndarray  # (topics, topics) the tokens that two draws would give to these two

    def merged(self, fitted: Fitted) -> "Calibration":
        """For the sums of the merged topics' scores. Tokens in dispute among them do not count."""
        if not fitted.curation.merged:
            return self
        added, shares = fitted.curation.added, fitted.topic_shares
        spread = np.sqrt(self.dispersion * _room(fitted))
        variance = np.diag(added(added(self.correlation * np.outer(spread, spread)).T))
        disputed = added(shares * np.sqrt(_disputed(self.confusion))) ** 2
        left = _disputed(added(added(self.confusion).T)) / np.maximum(disputed, 1e-30)
        return self._replace(
            dispersion=np.maximum(variance, 1e-12) / _room(fitted.curated),
            size_variance=added(shares * np.sqrt(self.size_variance)) ** 2 * left,
        )


def room_matrix(fitted: Fitted) -> np.ndarray:
    """The mean of diag(p) − ppᵀ over the training priors, if the contexts are independent."""
    weights = fitted.group_sizes[:, None] / max(fitted.group_sizes[-1], 1)
    means = np.add.reduceat(weights * fitted.parts, fitted.graph.first_nodes)
    between = (weights * fitted.parts).T @ fitted.parts - means.T @ means
    shares = fitted.topic_shares
    return np.asarray(np.diag(shares) - np.outer(shares, shares) - between)


def _room(fitted: Fitted) -> np.ndarray:
    """The mean of p(1 − p)."""
    return np.asarray(np.maximum(np.diag(room_matrix(fitted)), 1e-9))


class Scored(NamedTuple):
    """Documents by topics."""

    scores: np.ndarray  # u
    shares: np.ndarray  # θ̂


def calibrate(fitted: Fitted, corpus: Corpus, n_jobs: int | None) -> tuple[Calibration, Scored]:
    """From one chunk of documents that have words. Their scores come with it."""
    used, size = fitted.used, len(corpus.nodes)
    shares, prior = fitted.shares(corpus, n_jobs), fitted.prior_means(corpus.nodes)
    moves = shares - prior
    stretched = stretch(fitted, corpus, moves)
    p, of_moves = prior[:, used], moves[:, used].T @ stretched[:, used] / size
    mean, correction = p.mean(axis=0), np.zeros((fitted.n_topics, fitted.n_topics))
    with one_blas_thread():
        # R is the covariance of θ̂ over that of θ. Shares sum to 1, so each needs one more axis.
        further = np.outer(mean, mean) + 1e-6 * np.diag(mean)
        of_theta = (np.diag(mean) - p.T @ p / size) / (fitted.alpha + 1) + further
        responses, axes = eigh(of_moves + further, of_theta)
        responses[responses * (1 + np.sqrt(len(used) / size)) ** 2 > 1] = 1  # below 1 by chance
        confusion = _confusion(fitted, corpus, shares)
        least = max(_least_response(confusion[np.ix_(used, used)]), _LEAST_RESPONSE)
        correction[np.ix_(used, used)] = axes / np.clip(responses, least, 1) @ axes.T @ of_theta
        moves = stretched @ correction
        scores, products = prior + moves, moves.T @ moves / size
        errors = topic_errors(confusion, products)
    # With few documents, the variance that θ itself has is the better guide.
    spread = np.maximum(prior * (1 - prior), 1e-9).mean(axis=0)
    dispersion = np.maximum(np.diag(products) / spread, 1 / (fitted.alpha + 1))
    errors["size_variance"] += fitted.size_variance
    return Calibration(correction, dispersion, **errors), Scored(scores, shares)


def stretch(fitted: Fitted, corpus: Corpus, moves: np.ndarray) -> np.ndarray:
    """θ̂ − p, times (n + α₁) / n."""
    return np.asarray(
        moves * (1 + fitted.alpha / np.maximum(corpus.counts.sum(axis=1), 1))[:, None]
    )


def _confusion(fitted: Fitted, corpus: Corpus, shares: np.ndarray) -> np.ndarray:
    """Σ q qᵀ over the tokens of some of the entries."""
    cells, used = corpus.counts.tocoo(), fitted.used
    some = slice(None, None, -(-cells.nnz // _DISPUTED_ENTRIES))
    words, columns = np.unique(cells.col[some], return_inverse=True)
    q = np.ascontiguousarray(fitted.topic_word[np.ix_(used, words)].T)[columns]
    q *= shares.take(used, axis=1)[cells.row[some]]
    q *= (np.sqrt(cells.data[some]) / q.sum(axis=1))[:, None]
    confusion = np.zeros((fitted.n_topics, fitted.n_topics))
    confusion[np.ix_(used, used)] = q.T @ q
    return confusion


def _least_response(confusion: np.ndarray) -> float:
    """That of one step of EM, in the direction that tokens tell least about.

    R is no less. Its estimate can be, where documents differ less than the model expects.
    """
    roots = np.sqrt(np.maximum(confusion.sum(axis=1), 1e-12))
    return float(min(np.linalg.eigvalsh(confusion / np.outer(roots, roots))[0], 1))


def topic_errors(confusion: np.ndarray, covariance: np.ndarray) -> dict[str, np.ndarray]:
    """The last three parts of a calibration."""
    spread = np.sqrt(np.maximum(np.diag(covariance), 1e-30))
    return {
        "size_variance": _disputed(confusion),
        "correlation": (covariance / np.outer(spread, spread)).astype(np.float32),
        "confusion": confusion.astype(np.float32),
    }


def _disputed(confusion: np.ndarray) -> np.ndarray:
    """The variance of each topic's size, as a share of it, that the draws of one chain do not show.

    Some of a topic's tokens would go to another in a second draw. Only the priors say how these
    are divided, and a chain drifts slowly that way. So the size is taken to be uniform over a
    range as wide as their share.

    >>> _disputed(np.array([[3.5, 0.5], [0.5, 0.5]])).round(4)
    array([0.0013, 0.0208])
    """
    sizes = confusion.sum(axis=1, dtype=float)
    return np.asarray(((sizes - np.diag(confusion)) / np.maximum(sizes, 1e-6)) ** 2 / 12)


def scores_in_chunks(
    fitted: Fitted,
    calibration: Calibration,
    corpus: Corpus,
    n_jobs: int | None,
    prior_of: Callable[[slice], np.ndarray] | None = None,
) -> Iterator[tuple[slice, np.ndarray]]:
    """Runs of documents, and their scores. ``prior_of`` gives a run other means than the model."""
    step = max(CHUNK // fitted.n_topics, 1)
    for start in range(0, len(corpus.nodes), step):
        part = corpus.rows(rows := slice(start, start + step))
        prior = prior_of(rows) if prior_of else fitted.prior_means(part.nodes)
        moves = fitted.shares_under(prior.copy(), part, n_jobs) - prior
        with one_blas_thread():
            scores = prior + stretch(fitted, part, moves) @ calibration.correction
        yield rows, fitted.curation.added(scores)


def gathered(
    chunks: Iterable[tuple[slice | np.ndarray, np.ndarray]], shape: tuple[int, int]
) -> np.ndarray:
    """All scores at once, in half the room."""
    check_shares_size(*shape)
    scores = np.empty(shape, np.float32)
    for rows, some in chunks:
        scores[rows] = some
    return scores
