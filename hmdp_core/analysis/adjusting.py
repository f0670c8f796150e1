"""Two groups compared within the clusters of other contexts.

The difference is the group's coefficient in a regression of the scores on the group and on an
effect for each other cluster. By the Frisch-Waugh-Lovell theorem it is a difference of two weighted
means, where a document's weight is the part of its group that the other clusters do not predict.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsmr

from .intervals import Means
from .sums import membership

# One document of each group in one cluster gives 1/2, and any overlap at least about 1/contexts².
_LEAST_OVERLAP = 1e-3
_SWEEPS = 30


def contrast(first: np.ndarray, clusters: np.ndarray) -> np.ndarray | None:
    """Weights that sum to 1 in the first group, to -1 in the second, and to 0 in each cluster.

    None if there are none: the clusters then tell the group, and the difference is not identified.

    >>> contrast(np.array([True, False, True]), np.array([[0], [0], [1]])).round(6) + 0
    array([ 1., -1.,  0.])
    """
    design = _design(clusters)
    scaled = design @ sparse.diags_array(design.sum(axis=0) ** -0.5)
    target = first.astype(np.float64)
    left = target - scaled @ lsmr(scaled, target, atol=1e-12, btol=1e-12, maxiter=10_000)[0]
    overlap = left @ left
    return left / overlap if overlap > _LEAST_OVERLAP else None


def adjusted_means(
    chunks: Callable[[], Iterable[tuple[slice, np.ndarray]]],
    n_topics: int,
    first: np.ndarray,
    clusters: np.ndarray,
    weights: np.ndarray,
) -> Means:
    """Both groups' means under ``contrast``'s weights, with variances from the residuals.

    ``chunks`` gives runs of documents and their scores.
    """
    sides = np.array([first, ~first])
    signed = sides * np.where(first, weights, -weights)
    design = _design(clusters)
    mean, totals = np.zeros((2, n_topics)), np.zeros((design.shape[1], n_topics))
    for rows, u in chunks():
        mean += signed[:, rows] @ u
        totals += design[rows].T @ u
    difference = mean[0] - mean[1]
    effects = _backfit(design, totals - np.outer(design.T @ first, difference))

    squares = np.zeros_like(mean)
    for rows, u in chunks():
        residuals = u - design[rows] @ effects - np.outer(first[rows], difference)
        squares += signed[:, rows] ** 2 @ residuals**2
    # A residual is smaller than the error by its leverage, which this has nearly right.
    sizes = design.sum(axis=0)[design.indices].reshape(clusters.shape)
    free = np.prod(1 - 1 / sizes, axis=1) / (1 - 1 / len(first)) ** (clusters.shape[1] - 1)
    free = np.maximum(free - weights**2 / (weights @ weights), 1e-6)
    spread = (signed**2).sum(axis=1, keepdims=True)
    return Means(mean, squares / (signed**2 @ free)[:, None], np.maximum(1 / spread, 1))


def _design(clusters: np.ndarray) -> sparse.csr_array:
    """Documents by the clusters that occur. Clusters are numbered through all contexts."""
    present, local = np.unique(clusters, return_inverse=True)
    return membership(local, len(present))


def _backfit(design: sparse.csr_array, totals: np.ndarray) -> np.ndarray:
    """The clusters' effects, a context at a time. Stopping early can only enlarge the residuals."""
    gram, effects = sparse.csr_array(design.T @ design), np.zeros_like(totals)
    by_context = design.indices.reshape(design.shape[0], -1).T
    blocks = [(own, gram[own], gram.diagonal()[own, None]) for own in map(np.unique, by_context)]
    for _ in range(_SWEEPS if len(blocks) > 1 else 1):
        for own, links, sizes in blocks:
            effects[own] += (totals[own] - links @ effects) / sizes
    return effects
