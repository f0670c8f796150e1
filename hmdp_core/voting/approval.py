"""How voters are assumed to vote. Each power index is one such assumption."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from scipy.special import expit

from ..checks import one_of
from ..kernels.quadrature import gauss_rule
from ..kernels.stopping import stoppable
from .game import exact

INDICES = ("shapley", "banzhaf", "beta", "regression", "beta2")
# The thesis's fits to the Pirate Party's votes.
ALPHA, BETA, INTERCEPT, SLOPE = 3.0, 1.17, 0.7933, 0.0036


@dataclass(frozen=True)
class Independent:
    """Each voter says yes alone, with log-odds ``intercept + slope * weight``."""

    intercept: float
    slope: float = 0.0

    def rates(self, weights: Sequence[int], unit: Fraction) -> tuple[np.ndarray, np.ndarray]:
        """The chances of a yes and of a no, for voters of ``weights`` times ``unit``."""
        odds = np.full(len(weights), self.intercept)
        if self.slope:
            odds += [self.slope * (w * unit.numerator / unit.denominator) for w in weights]
        return expit(odds), expit(-odds)


@dataclass(frozen=True)
class Shared:
    """All voters say yes with one chance, which is drawn from Beta(alpha, beta)."""

    alpha: float
    beta: float

    def nodes(self, voters: int, error: float) -> tuple[np.ndarray, np.ndarray]:
        """Values of the chance and their weights, which integrate any power to within ``error``.

        Power is a polynomial of degree n - 1 in the chance, so n / 2 Gauss nodes are exact. It is
        a mean of numbers in [0, 1] under a binomial, so its Chebyshev coefficient of degree d is
        below 2 exp(-d^2 / 2n), and m nodes err by less than 4 n exp(-2 m^2 / n).
        """
        enough = math.sqrt(voters * (math.log(4 * voters) - math.log(error)) / 2)
        return _gauss_nodes(math.ceil(min(enough, voters / 2)), self.alpha, self.beta)


Approval = Independent | Shared


@lru_cache(maxsize=512)
def _gauss_nodes(count: int, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Jacobi nodes on [0, 1] by Golub and Welsch; scipy's overflow for a sharp beta."""
    k = np.arange(1, count)
    both = alpha + beta + 2 * (k - 1)
    even = k / (both + 1) * (beta + (k - 1)) / both
    odd = (alpha + k) / (both + 1) * (alpha + beta + (k - 1)) / (both + 2)
    odd = np.r_[alpha / (alpha + beta), odd]
    matrix = odd + np.r_[0, even], np.sqrt(odd[:-1] * even)
    nodes, masses = stoppable(gauss_rule, *matrix, steps=70 * count**2)
    return nodes.clip(0, 1), masses


def _within(name: str, value: float, least: float, most: float) -> float:
    if not least <= exact(value, name) <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(exact(value))


def approval_model(
    index: str,
    alpha: float = ALPHA,
    beta: float = BETA,
    intercept: float = INTERCEPT,
    slope: float = SLOPE,
) -> Approval:
    """The assumption behind the index of that name.

    >>> approval_model("shapley")
    Shared(alpha=1.0, beta=1.0)
    """
    one_of("index", index, INDICES)
    alpha, beta = _within("alpha", alpha, 1e-12, 1e12), _within("beta", beta, 1e-12, 1e12)
    intercept = _within("intercept", intercept, -1e6, 1e6)
    slope = _within("slope", slope, -1e6, 1e6)
    models: dict[str, Approval] = {
        "shapley": Shared(1.0, 1.0),
        "banzhaf": Independent(0.0),
        # Power is linear in each voter's own rate, so only the mean of the beta matters.
        "beta": Independent(math.log(alpha) - math.log(beta)),
        "regression": Independent(intercept, slope),
        "beta2": Shared(alpha, beta),
    }
    return models[index]
