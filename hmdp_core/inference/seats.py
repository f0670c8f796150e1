"""Counts as a restaurant sees them, which is all that their Dirichlet priors learn from."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammainc, gammaincinv

from ..kernels.gibbs.tables import open_tables
from ..kernels.gibbs.uniforms import new_key
from ..kernels.threads import ONE_THREAD, PIECES, Threads
from . import constants


class Seats(NamedTuple):
    """``number`` guests each found ``earlier`` guests of their own kind in the restaurant.

    The product of Γ(a + n) / Γ(a) over all counts n is that of (a + earlier) ** number.
    """

    earlier: np.ndarray
    number: np.ndarray

    @classmethod
    def of(cls, histogram: np.ndarray) -> Self:
        """From how often each count occurs.

        >>> Seats.of(np.bincount([0, 1, 3])).number
        array([2, 1, 1])
        """
        above = np.cumsum(np.trim_zeros(histogram, "b")[:0:-1])[::-1]
        return cls(np.arange(len(above)), above)

    def draw_tables(self, a: np.ndarray | float, rng: np.random.Generator) -> np.ndarray:
        """How many of them opened a table."""
        return np.asarray(rng.binomial(self.number, a / (a + self.earlier)))

    def draw_rate(self, a: float, rng: np.random.Generator) -> float:
        """The x of Π Γ(a) / Γ(a + n) ∝ E exp(−a x), given a: 1 / (a + i) is such a mean."""
        return float((rng.standard_gamma(self.number) / (a + self.earlier)).sum())

    def log_rising(self, a: float) -> float:
        """Σ log Γ(a + n) / Γ(a)."""
        return float((self.number * np.log(a + self.earlier)).sum())


def draw_tables(
    counts: np.ndarray, a: np.ndarray, rng: np.random.Generator, threads: Threads = ONE_THREAD
) -> np.ndarray:
    """The tables that each count opens under its prior ``a``."""
    tables, cuts = np.empty(len(counts)), np.arange(PIECES + 1) * len(counts) // PIECES
    arrays = (np.ascontiguousarray(x, float) for x in (counts, a))
    threads.given(16 * len(counts)).over(cuts, open_tables, *arrays, new_key(rng), tables)
    return tables


def draw_concentration(
    kind: str, tables: float, rate: float, rng: np.random.Generator, most: float = np.inf
) -> float:
    """A draw from the prior times x^tables exp(−rate · x), given that it is at ``most`` this."""
    shape, rate = np.add(constants.HYPERPRIORS[kind], (tables, rate))
    if (draw := rng.standard_gamma(shape) / rate) <= most:
        return float(draw)
    below = rng.random() * gammainc(shape, most * rate)
    return float(gammaincinv(shape, below) / rate if below else most)


def draw_rate(counts: np.ndarray, a: float, rng: np.random.Generator) -> float:
    """``Seats.draw_rate`` for a few large counts, from one Beta(a, n) variable each."""
    counts = counts[counts > 0]
    # Beta(a, n) would underflow for a small a. It is Beta(a, 1) times Beta(a + 1, n - 1).
    rest = rng.beta(a + 1, counts[counts > 1] - 1)
    return float(rng.standard_gamma(len(counts)) / a - np.log(rest).sum())
