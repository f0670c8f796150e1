"""The two passes over points that a mixture of Fisher distributions needs.

Component l has log density ``offsets[l] + pulls[:, l] · x``, where ``pulls`` holds κ_l μ_l.
"""

import numpy as np
from numba import njit

from .compiling import kernel


@njit(inline="always")
def _log_densities(x: np.ndarray, pulls: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> int:
    """Fills ``out``, and returns the likeliest component."""
    x0, x1, x2 = x[0], x[1], x[2]
    for one in range(len(out)):
        out[one] = offsets[one] + pulls[0, one] * x0 + pulls[1, one] * x1 + pulls[2, one] * x2
    best, highest = 0, out[0]
    for one in range(1, len(out)):
        if out[one] > highest:
            best, highest = one, out[one]
    return best


@kernel()
def likeliest(points: np.ndarray, pulls: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The component under which each point has the highest density."""
    scores, result = np.empty(len(offsets)), np.empty(len(points), np.int64)
    for i in range(len(points)):
        result[i] = _log_densities(points[i], pulls, offsets, scores)
    return result


@kernel()
def expected_sums(
    points: np.ndarray, weights: np.ndarray, pulls: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The E step, with equal mixing weights: Σ_i p_il x_i and Σ_i p_il."""
    scores, near = np.empty(len(offsets)), np.empty(len(offsets), np.int64)
    sums, sizes = np.zeros((len(offsets), 3)), np.zeros(len(offsets))
    for i in range(len(points)):
        highest = scores[_log_densities(points[i], pulls, offsets, scores)]
        count, mass = 0, 0.0
        for one in range(len(scores)):
            if scores[one] > highest - 16:  # the rest have under 1e-7 of the point each
                scores[one] = np.exp(scores[one] - highest)
                near[count] = one
                count, mass = count + 1, mass + scores[one]
        for one in near[:count]:
            share = weights[i] * scores[one] / mass
            sizes[one] += share
            for axis in range(3):
                sums[one, axis] += share * points[i, axis]
    return sums, sizes
