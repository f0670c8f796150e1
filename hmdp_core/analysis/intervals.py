"""Intervals for a mean of scores, and for a difference of two."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from .scores import Calibration
from .sums import Sums

PRIOR_OBSERVATIONS = 3  # the weight of the model's variance beside the observed one


class Means(NamedTuple):
    """Mean scores, groups by topics. ``size`` has one column."""

    mean: np.ndarray
    variance: np.ndarray  # of one document
    size: np.ndarray  # documents, or as many as unequally weighted ones are worth


class Interval(NamedTuple):
    value: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


def means_of(sums: Sums) -> Means:
    """The means of groups that each have a document with words."""
    size = sums.scored[:, None].astype(np.float64)
    variance = sums.scatter**2 / np.maximum(size - 1, 1)
    return Means(sums.means, variance, size)


def share_intervals(
    means: Means, calibration: Calibration, used: np.ndarray, level: float
) -> Interval:
    """Shares that sum to 1 in each group, and their bounds."""
    shares, below, above = _margins(means, calibration.dispersion, used, level)
    topics = ndtri((1 + level) / 2) * np.sqrt(
        topic_variance(calibration.size_variance, shares, shares, 1)
    )
    lower, upper = shares - np.hypot(below, topics), shares + np.hypot(above, topics)
    return Interval(shares, np.maximum(lower, 0), np.minimum(upper, 1))


def difference_intervals(
    means: Means, calibration: Calibration, used: np.ndarray, level: float
) -> Interval:
    """The first group less the second. The margins combine as in Newcombe's interval."""
    shares, below, above = _margins(means, calibration.dispersion, used, level)
    value = shares[0] - shares[1]
    topics = ndtri((1 + level) / 2) ** 2 * topic_variance(
        calibration.size_variance, value, shares.mean(axis=0), 0
    )
    lower = value - np.sqrt(below[0] ** 2 + above[1] ** 2 + topics)
    upper = value + np.sqrt(above[0] ** 2 + below[1] ** 2 + topics)
    return Interval(value, np.maximum(lower, -1), np.minimum(upper, 1))


def topic_variance(
    size: np.ndarray, value: np.ndarray, mean: np.ndarray, weight: np.ndarray | float
) -> np.ndarray:
    """The variance that error in the topics' sizes adds to a weighted sum of shares near ``mean``.

    If topic j is too large by ε_j, μ_k errs by μ_k(ε_k - Σ ε_j μ_j). All documents share the ε, so
    they cancel as far as the documents are alike, if their weights sum to a ``weight`` of 0.
    """
    x = value - weight * mean / 2
    xx, xm, mm = (((a * b) @ size)[..., None] for a, b in [(x, x), (x, mean), (mean, mean)])
    own = size * value * (value - 4 * x * mean)
    return np.asarray(np.maximum(own + x**2 * mm + 2 * x * mean * xm + mean**2 * xx, 0))


def _margins(
    means: Means, dispersion: np.ndarray, used: np.ndarray, level: float
) -> tuple[np.ndarray, ...]:
    """The shares, and how far sampling lets the truth lie below and above each.

    As in Wilson's interval, a share μ is judged by the variance that it would bring with it: the
    observed one, moved along μ(1 - μ). A topic that a small group happens to lack keeps a margin.
    """
    mean, observed, size = means.mean[:, used], means.variance[:, used], means.size
    centre, freedom = np.clip(mean, 0, 1), size - 1 + PRIOR_OBSERVATIONS
    expected = dispersion[used] * centre * (1 - centre)
    variance = ((size - 1) * observed + PRIOR_OBSERVATIONS * expected) / freedom
    reach = stdtrit(freedom + PRIOR_OBSERVATIONS, (1 + level) / 2) ** 2 / size
    bend = reach * dispersion[used]
    tilt = bend * (0.5 - centre)
    root = np.sqrt(tilt**2 + (1 + bend) * reach * variance)
    result = np.zeros((3, *means.mean.shape))
    result[..., used] = (
        onto_simplex(mean, variance + 1e-9),
        (root - tilt) / (1 + bend),
        (root + tilt) / (1 + bend),
    )
    return tuple(result)


def onto_simplex(means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The nearest rows that are not negative and sum to 1. Uncertain entries move most.

    >>> onto_simplex(np.array([[0.7, 0.5, -0.2]]), np.array([[1.0, 3.0, 1.0]]))
    array([[0.65, 0.35, 0.  ]])
    """
    order = np.argsort(-means / variances, axis=1)
    ranked, weights = (np.take_along_axis(array, order, axis=1) for array in (means, variances))
    cut = ((ranked.cumsum(axis=1) - 1) / weights.cumsum(axis=1)).max(axis=1, keepdims=True)
    shares = np.maximum(means - cut * variances, 0)
    return shares / shares.sum(axis=1, keepdims=True)
