"""The pass over points that a mixture of Fisher distributions needs.

Component l has log density ``peaks[l] − κ_l |x − μ_l|² / 2``.
"""

import numpy as np

from .compiling import inlined, kernel

_RUN = 32  # points that share their candidates
_NEGLIGIBLE = 16  # nats below the likeliest component: under 1e-7 of the point


# fmt: off
@kernel(error_model="numpy")
def assign(
    points: np.ndarray, weights: np.ndarray, centres: np.ndarray, kappas: np.ndarray,
    peaks: np.ndarray, likeliest: np.ndarray, sums: np.ndarray,
) -> None:
    """Find each point's ``likeliest`` component, all being equally likely beforehand.

    If there are ``weights``, the E step's Σ_i p_il (x_i, 1) is added to ``sums``. A run of points
    meets only the components that can matter within its reach, so near points should be adjacent.
    """
    scores, near = np.empty(len(kappas)), np.empty(len(kappas), np.int64)
    for first in range(0, len(points), _RUN):
        last = min(first + _RUN, len(points))
        middle, reach, floor, count = (first + last) // 2, 0.0, -np.inf, 0
        for i in range(first, last):
            reach = max(reach, np.sqrt(_squared(points, i, points, middle)))
        for one in range(len(kappas)):
            way = np.sqrt(_squared(centres, one, points, middle))
            scores[one] = peaks[one] - kappas[one] / 2 * max(way - reach, 0.0) ** 2
            floor = max(floor, peaks[one] - kappas[one] / 2 * (way + reach) ** 2)
        for one in range(len(kappas)):
            near[count] = one
            count += scores[one] >= floor - _NEGLIGIBLE
        for i in range(first, last):
            best, highest, mass = 0, -np.inf, 0.0
            for n in range(count):
                one = near[n]
                scores[n] = peaks[one] - kappas[one] / 2 * _squared(centres, one, points, i)
                if scores[n] > highest:
                    best, highest = one, scores[n]
            likeliest[i] = best
            if len(weights):
                for n in range(count):
                    below = highest - scores[n]
                    scores[n] = np.exp(-below) if below < _NEGLIGIBLE else 0.0
                    mass += scores[n]
                for n in range(count):
                    if scores[n] > 0:
                        share = weights[i] * scores[n] / mass
                        for axis in range(3):
                            sums[near[n], axis] += share * points[i, axis]
                        sums[near[n], 3] += share
# fmt: on


@inlined
def _squared(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    return (a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2 + (a[i, 2] - b[j, 2]) ** 2
