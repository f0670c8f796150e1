"""The variance of a least-squares estimate when observations come in clusters.

It is the sandwich estimate with Bell and McCaffrey's correction for leverage (CR2; HC2 for clusters
of one). Few or unequal clusters leave it few degrees of freedom, which Satterthwaite's rule counts.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .intervals import PRIOR_OBSERVATIONS

_ROUNDING = 1e-8
_NEXT_TO_NOTHING = 0.01  # of the variation between clusters; a few reposts may cross them
_MUCH = 0.25  # of the weight of an estimate, if it lies on clusters that have no peer
_INFLUENTIAL = 0.01  # below this leverage, a cluster's correction is all but a single factor


class Variance(NamedTuple):
    """Contrasts by topics. Both are NaN where an estimate rests on single clusters."""

    variance: np.ndarray
    freedom: np.ndarray


class _RandomEffects(NamedTuple):
    """For each topic, a model in which all clusters vary alike."""

    variances: np.ndarray  # (2, topics) within clusters, and between them
    kurtosis: np.ndarray  # of the clusters' sums
    absorbed: bool  # the design has a term for every cluster, so nothing shows how they differ


def sandwich(
    basis: np.ndarray, residuals: np.ndarray, clusters: np.ndarray, contrasts: np.ndarray
) -> Variance:
    """For the estimates ``contrasts @ basis.T @ scores``, where the design's basis is orthonormal.

    A small group that happens to lack a rare topic shows far too little variance. So a variance
    below that of the random-effects model is drawn up towards it, as if by a few more clusters.
    """
    ones = np.ones(len(clusters), residuals.dtype)
    members = sparse.csr_array((ones, (clusters, np.arange(len(clusters)))))
    corrected, lone = _corrected(basis, members)
    lone |= (model := _random_effects(basis, residuals, members)).absorbed
    spare = max(members.shape[0] - basis.shape[1], 1)
    variance, freedom = np.full((2, len(contrasts), residuals.shape[1]), np.nan)
    for j, contrast in enumerate(contrasts):
        weights, wider = basis @ contrast, corrected @ contrast
        # Each cluster adds these two numbers, times the model's two variances.
        parts = np.array([members @ weights**2, (members @ weights) ** 2])
        own, shared = totals = parts.sum(axis=1)
        if parts[1] @ lone > max(_NEXT_TO_NOTHING * own, _MUCH * shared):
            continue
        modelled = totals @ model.variances
        mix = model.variances / modelled
        effective = 1 / np.einsum("ak,ab,bk->k", mix, parts @ parts.T, mix)  # number of clusters
        # What is left of them after leverage.
        worth = effective * (weights @ wider) ** 2 / (own * (wider @ wider) + 1e-300)

        weighted = members.copy()
        weighted.data[:] = wider[members.indices]
        sums = weighted @ residuals
        observed = np.einsum("gk,gk->k", sums, sums, dtype=float)
        # A variance is known from fewer clusters, in effect, where their tails are heavy.
        doubt = PRIOR_OBSERVATIONS / (PRIOR_OBSERVATIONS + 2 * worth / (model.kurtosis - 1))
        variance[j] = observed + doubt * np.maximum(modelled - observed, 0)
        freedom[j] = np.minimum(worth + PRIOR_OBSERVATIONS, np.maximum(spare, worth))
    return Variance(variance, freedom)


def _corrected(basis: np.ndarray, members: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """(I − H_gg)^(−1/2) times each cluster's rows; and which clusters have a term of their own.

    Such a term fits its cluster exactly, so that direction shows no variance, and is dropped.
    """

    def factor(leverage: np.ndarray) -> np.ndarray:
        return np.asarray((leverage < 1 - _ROUNDING) / np.sqrt(np.maximum(1 - leverage, _ROUNDING)))

    leverages = members @ np.einsum("ij,ij->i", basis, basis)
    corrected = basis * (members.T @ factor(leverages))[:, None]
    lone = factor(leverages) == 0
    for g in np.flatnonzero((leverages > _INFLUENTIAL) & (np.diff(members.indptr) > 1)):
        rows = members.indices[members.indptr[g] : members.indptr[g + 1]]
        left, values, right = np.linalg.svd(basis[rows], full_matrices=False)
        corrected[rows] = left * (values * factor(values**2)) @ right
        lone[g] = not factor(values**2).all()
    return corrected, lone


def _random_effects(
    basis: np.ndarray, residuals: np.ndarray, members: sparse.csr_array
) -> _RandomEffects:
    """By the method of moments, from the squares of the residuals and of the clusters' sums."""
    sizes, q, left = np.diff(members.indptr) * 1.0, members @ basis, len(basis) - basis.shape[1]
    total, squares = np.einsum("ik,ik->k", residuals, residuals, dtype=float), members @ residuals
    squares **= 2
    # The trace of Z′(I − H)Z and of its square, where Z marks the clusters.
    first = len(basis) - (q**2).sum()
    second = sizes @ sizes - 2 * sizes @ (q**2).sum(axis=1) + ((q.T @ q) ** 2).sum()
    absorbed, between = not left or first < _NEXT_TO_NOTHING * left, np.zeros_like(total)
    if not absorbed and (scale := second - first**2 / left) > _ROUNDING * second:
        excess = squares.sum(axis=0, dtype=float) - first * total / left
        between = np.clip(excess / scale, 0, total / first)
    variances = np.array([(total - first * between) / max(left, 1), between]).clip(1e-20)
    squares /= np.array([sizes, sizes**2], squares.dtype).T @ variances.astype(squares.dtype)
    moments = np.einsum("gk,gk->k", squares, squares, dtype=float), squares.sum(axis=0, dtype=float)
    kurtosis = len(sizes) * moments[0] / (moments[1] ** 2 + 1e-30)
    return _RandomEffects(variances, np.maximum(kurtosis, 3), absorbed)
