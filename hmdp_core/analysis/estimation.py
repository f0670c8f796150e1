"""Least squares on the scores of observations, with errors that allow for the topics.

A score is unbiased only near the prior mean that it was made under. So documents are scored under
the regression's own fitted values, until these settle. Nothing of the fit's contexts is used.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from ..inference.graph import Corpus
from ..kernels.threads import one_blas_thread
from .curation import Curation
from .described import Described
from .intervals import topic_variance
from .nesting import Observations
from .sandwich import sandwich
from .scores import gathered, scores_in_chunks
from .sums import membership

_MOST_ROUNDS, _SETTLED = 8, 0.1  # a round leaves about the square of its relative change
_NUDGED_ROWS, _NUDGE = 1_000, 0.01  # the latter is the length of a change in the shares
_FEEDBACK = (-1.0, 0.75)  # its range; beyond, the words say too little to be scaled up further


class Estimates(NamedTuple):
    """Contrasts by topics."""

    value: np.ndarray
    se: np.ndarray
    freedom: np.ndarray

    def bounds(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        margin = stdtrit(self.freedom, (1 + level) / 2) * self.se
        return self.value - margin, self.value + margin

    def p_values(self) -> np.ndarray:
        return np.asarray(2 * stdtr(self.freedom, -np.abs(self.value) / np.maximum(self.se, 1e-12)))


def regress(
    described: Described, observations: Observations, basis: np.ndarray, contrasts: np.ndarray
) -> Estimates:
    """``contrasts @ basis.T @ scores``, where the design's ``basis`` is orthonormal."""
    with one_blas_thread():
        scores, gain = _settled_scores(described, observations, basis)
        coefficients, mean = basis.T @ scores, scores.mean(axis=0, dtype=float)
        scores -= basis.astype(np.float32) @ coefficients.astype(np.float32)
        variance, freedom = sandwich(basis, scores, observations.clusters, contrasts)
    value, weight = contrasts @ coefficients, (contrasts @ basis.sum(axis=0))[:, None]
    variance = np.maximum(variance * gain**2, 1e-100)
    total = variance + topic_variance(described.curated.size_variance, value, mean, weight)
    return Estimates(value, np.sqrt(total), freedom * (total / variance) ** 2)


def _settled_scores(
    described: Described, observations: Observations, basis: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For the merged topics: the observations' scores, and the ``_gain`` of their errors."""
    fitted, added = replace(described.fitted, curation=Curation()), described.fitted.curation.added
    corpus = described.corpus.rows(observations.rows)
    averaging, constant = observations.averaging.astype(np.float32), basis.sum(axis=0)
    of_row = observations.of_rows()

    def scored(documents: Corpus, prior_of: Callable[[slice], np.ndarray]) -> np.ndarray:
        given = (fitted, described.calibration, documents, described.n_jobs, prior_of)
        return gathered(scores_in_chunks(*given), (len(documents.nodes), fitted.n_topics))

    def predicted(rows: slice) -> np.ndarray:
        return fitted.as_prior(basis[of_row[rows]] @ known)

    def spread(coefficients: np.ndarray) -> float:
        mean = np.outer(constant, constant @ coefficients) / len(basis)
        return float(np.linalg.norm(coefficients - mean))

    known = np.outer(constant, fitted.topic_shares)
    scores = scored(corpus, lambda rows: np.tile(fitted.topic_shares, (len(of_row[rows]), 1)))
    some = slice(None, None, -(-len(scores) // _NUDGED_ROWS))
    before, scores = scores[some], averaging @ scores
    nudges = _nudges(scores, observations.clusters, len(before))
    nudged = fitted.as_prior(fitted.topic_shares + nudges)
    moves = nudged - fitted.topic_shares, scored(corpus.rows(some), nudged.__getitem__) - before
    step, gain = basis.T @ scores - known, _gain(*moves)
    for _ in range(_MOST_ROUNDS):
        known += step * gain  # Newton's step
        scores = averaging @ scored(corpus, predicted)
        if spread(step := basis.T @ scores - known) <= _SETTLED * spread(known):
            break
    return added(scores), _gain(*map(added, moves))


def _nudges(scores: np.ndarray, clusters: np.ndarray, size: int) -> np.ndarray:
    """Small random changes of the prior mean, in the directions in which the clusters differ."""
    members = membership(clusters[:, None], clusters.max() + 1).astype(scores.dtype)
    sums = members.T @ (scores - scores.mean(axis=0, dtype=float).astype(scores.dtype))
    variances, axes = np.linalg.eigh((sums.T @ sums).astype(float))
    spreads = np.sqrt(np.maximum(variances, 0) / max(variances.sum(), 1e-30))
    noise = np.random.default_rng(0).standard_normal((size, len(axes)))
    return np.asarray(_NUDGE * noise @ (axes * spreads @ axes.T))


def _gain(of_priors: np.ndarray, of_scores: np.ndarray) -> np.ndarray:
    """By how much the rounds enlarge an error in each topic: 1 / (1 − s).

    Scores should not move with their prior, but do so by a share s, where their calibration is off.
    """
    feedback = (of_priors * of_scores).sum(axis=0) / ((of_priors**2).sum(axis=0) + 1e-30)
    return np.asarray(1 / (1 - np.clip(feedback, *_FEEDBACK)))
