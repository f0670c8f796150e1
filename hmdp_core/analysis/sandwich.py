"""The variance of a least-squares estimate when observations come in clusters.

It is the sandwich estimate with Bell and McCaffrey's correction for leverage (CR2; HC2 for clusters
of one). Few or unequal clusters leave it few degrees of freedom, which Satterthwaite's rule counts.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .intervals import PRIOR_OBSERVATIONS

_FULL_LEVERAGE = 1 - 1e-8
_INFLUENTIAL = 0.01  # below this leverage, a cluster's correction is all but a single factor
import os

VARIANT = os.environ.get("V", "blend")


class Variance(NamedTuple):
    """Contrasts by topics. Both are NaN where the clusters cannot tell."""

    variance: np.ndarray
    freedom: np.ndarray


def sandwich(
    basis: np.ndarray, residuals: np.ndarray, clusters: np.ndarray, contrasts: np.ndarray
) -> Variance:
    """For the estimates ``contrasts @ basis.T @ scores``, where the design's basis is orthonormal.

    A group that happens to lack a topic shows too little variance. So the estimate is drawn
    towards that of a model with a random effect for each cluster, as if by a few more clusters.
    """
    members = sparse.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    corrected = _corrected(basis, members)
    within, between = _components(basis, residuals, members)
    variance, freedom = np.full((2, len(contrasts), residuals.shape[1]), np.nan)
    for j, contrast in enumerate(contrasts):
        weights, wider = basis @ contrast, corrected @ contrast
        own, shared = members @ weights**2, (members @ weights) ** 2
        if between is None and shared.sum() > 1e-8 * own.sum():
            continue
        parts = np.array([own, shared])
        sizes = np.array([within, 0 * within if between is None else between]) + 1e-300
        modelled = parts.sum(axis=1) @ sizes
        sizes = sizes / modelled
        effective = 1 / np.einsum("ak,ab,bk->k", sizes, parts @ parts.T, sizes)
        seen = weights @ wider  # less than all of the weights, if some rest on a single cluster
        worth = effective * min(seen**2 / max(wider @ wider, 1e-300) / own.sum(), 1)
        weighted = sparse.csr_array((wider[members.indices], members.indices, members.indptr))
        sums = weighted.astype(residuals.dtype) @ residuals
        observed = np.einsum("gk,gk->k", sums, sums, dtype=float)
        P = PRIOR_OBSERVATIONS
        if VARIANT == "cr2":
            variance[j], freedom[j] = observed, worth
        if VARIANT == "blend":
            variance[j], freedom[j] = (
                (worth * observed + P * modelled) / (worth + P),
                np.minimum(
                    worth + P,
                    max(len(own) - basis.shape[1], 1)
                    if between is not None and len(own) > basis.shape[1]
                    else np.inf,
                ),
            )
        if VARIANT == "blend+":
            variance[j], freedom[j] = (worth * observed + P * modelled) / (worth + P), worth + P
        if VARIANT == "model":
            variance[j], freedom[j] = modelled, len(own) - basis.shape[1]
        if VARIANT == "max":
            variance[j], freedom[j] = np.maximum(observed, modelled), worth + P
    return Variance(variance, freedom)


def _corrected(basis: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """(I − H_gg)^(−1/2) times each cluster's rows. A direction that it fits exactly is dropped."""

    def factor(leverage: np.ndarray) -> np.ndarray:
        return np.asarray((leverage < _FULL_LEVERAGE) / np.sqrt(np.maximum(1 - leverage, 1e-12)))

    leverages = members @ np.einsum("ij,ij->i", basis, basis)
    corrected = basis * (members.T @ factor(leverages))[:, None]
    for g in np.flatnonzero((leverages > _INFLUENTIAL) & (np.diff(members.indptr) > 1)):
        rows = members.indices[members.indptr[g] : members.indptr[g + 1]]
        left, values, right = np.linalg.svd(basis[rows], full_matrices=False)
        corrected[rows] = left * (values * factor(values**2)) @ right
    return np.asarray(corrected)


def _components(
    basis: np.ndarray, residuals: np.ndarray, members: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray | None]:
    """The variances within and between clusters, from two sums of squares (Henderson's method 1).

    The second is None if the design has a term for every cluster.
    """
    (size, rank), sizes, q = basis.shape, np.diff(members.indptr) * 1.0, members @ basis
    total = np.einsum("ik,ik->k", residuals, residuals, dtype=float)
    trace, sums = size - (q**2).sum(), members.astype(residuals.dtype) @ residuals
    squares = sizes @ sizes - 2 * sizes @ (q**2).sum(axis=1) + ((q.T @ q) ** 2).sum()
    if squares < 1e-8 * (sizes @ sizes):
        return total / (size - rank), None
    excess = np.einsum("gk,gk->k", sums, sums, dtype=float) - trace * total / (size - rank)
    scale = squares - trace**2 / (size - rank)  # 0 for clusters of one
    between = np.clip(excess / scale, 0, total / trace) if scale > 1e-8 * squares else 0 * total
    return (total - trace * between) / (size - rank), between
