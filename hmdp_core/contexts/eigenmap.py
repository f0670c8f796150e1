"""A Laplacian eigenmap through anchors, which holds no single vector.

Each vector is tied to its nearest anchors. Vectors that chains of such ties connect get similar
coordinates, so a theme of any shape becomes compact.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

FEWEST_VECTORS = 5  # in any mean that a model keeps, so that none gives a document's away
# Chosen on the tuning sets of ``benchmarks/embeddings.py``.
MOST_ANCHORS, VECTORS_AN_ANCHOR, TIES, DIMENSIONS = 500, 10, 20, 12


class Eigenmap(NamedTuple):
    """The anchors' directions, and their coordinates."""

    anchors: np.ndarray
    basis: np.ndarray

    def coordinates(self, vectors: np.ndarray) -> np.ndarray:
        """A point on the unit sphere for each vector."""
        return np.asarray(normalize(_ties(vectors, self.anchors) @ self.basis))


def fit_eigenmap(vectors: np.ndarray, seed: int) -> Eigenmap | None:
    """From distinct vectors. None if they are too few for two anchors."""
    count = min(MOST_ANCHORS, len(vectors) // VECTORS_AN_ANCHOR)
    # Anchors need only cover the vectors, and k-means++ would take longer than the model's fit.
    if len(anchors := directions(vectors, count, seed, init="random")) < 2:
        return None
    # Reposts differ in their vectors' last digits, so their mean would give the vector away.
    gaps = np.abs(1 - (vectors @ anchors.T).max(axis=0))
    anchors = anchors[gaps >= np.median(gaps) / 1000]
    ties = _ties(vectors, anchors)
    scale = sparse.diags_array(np.maximum(ties.sum(axis=0), 1e-9) ** -0.5)
    eigenvectors = np.linalg.eigh((scale @ (ties.T @ ties) @ scale).toarray())[1]
    return Eigenmap(anchors, scale @ eigenvectors[:, -DIMENSIONS:])


def directions(points: np.ndarray, count: int, seed: int, init: str = "k-means++") -> np.ndarray:
    """The unit centres of up to ``count`` clusters by k-means, without those of few points."""
    from sklearn.cluster import KMeans  # slow to import, and only vectors need it

    count = min(count, len(points) // FEWEST_VECTORS, len(np.unique(points, axis=0)))
    if count < 2:
        return points[:0]
    with threadpool_limits(1, "openmp"):  # its threads would spin on a busy machine
        found = KMeans(count, init=init, n_init=1, max_iter=10, random_state=seed).fit(points)
    sums = sparse.eye_array(count, dtype=points.dtype, format="csc")[:, found.labels_] @ points
    return np.asarray(normalize(sums)[np.bincount(found.labels_, None, count) >= FEWEST_VECTORS])


def _ties(vectors: np.ndarray, anchors: np.ndarray) -> sparse.csr_array:
    """Vectors by anchors. Weights fall with the rank, since encoders differ in their cosines."""
    cosines, rows = vectors @ anchors.T, np.arange(len(vectors))
    nearest = np.empty((len(vectors), min(TIES, len(anchors))), np.intp)
    for column in nearest.T:
        column[:] = cosines.argmax(axis=1)
        cosines[rows, column] = -np.inf
    weights = np.tile(1 / np.arange(1, nearest.shape[1] + 1), len(vectors))
    starts = np.arange(len(vectors) + 1) * nearest.shape[1]
    return sparse.csr_array((weights, nearest.ravel(), starts), cosines.shape)
