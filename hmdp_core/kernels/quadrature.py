"""A Gauss rule from its Jacobi matrix, after Golub and Welsch."""

import math

import numpy as np

from .compiling import kernel

_EPSILON = 2.0**-53


@kernel()
def gauss_rule(
    diagonal: np.ndarray, beside: np.ndarray, stop: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues (nodes), and the squared first entries of the eigenvectors (masses).

    QR steps with Wilkinson's shift, on a positive definite tridiagonal matrix. LAPACK would rotate
    whole eigenvectors, which takes n^2 numbers of memory, and cannot be stopped.
    """
    # In reverse order, the tiny masses in a sharp distribution's tails keep their digits.
    d, e, first = diagonal[::-1].copy(), beside[::-1].copy(), np.zeros(len(diagonal))
    first[-1], end = 1.0, len(d) - 1
    while end > 0 and not stop[0]:
        start = end
        while start > 0 and abs(e[start - 1]) > _EPSILON * (abs(d[start - 1]) + abs(d[start])):
            start -= 1
        if start == end:
            end -= 1
            continue
        half, link = (d[end - 1] - d[end]) / 2, e[end - 1]
        shift = d[end] - link * link / (half + math.copysign(math.hypot(half, link), half))
        x, bulge = d[start] - shift, e[start]
        for k in range(start, end):
            r = math.hypot(x, bulge)
            c, s = x / r, bulge / r
            if k > start:
                e[k - 1] = r
            t = s * (d[k + 1] - d[k]) + 2 * c * e[k]
            d[k], d[k + 1], e[k] = d[k] + s * t, d[k + 1] - s * t, c * t - e[k]
            first[k], first[k + 1] = (
                c * first[k] + s * first[k + 1],
                c * first[k + 1] - s * first[k],
            )
            if k + 1 < end:
                x, bulge, e[k + 1] = e[k], s * e[k + 1], c * e[k + 1]
    return d, first * first
