"""Checks of the settings that several models have."""

import numpy as np

from ..inference import constants
from ..inference.state import Learning, Priors
from ..kernels.lanes import LANES, padded

MOST_TOPICS = 4_096  # q is stored in steps of 2**-15
LARGEST_MODEL = 5 * 10**8  # words and edges, times topics: 2 GB a copy
# Fixed priors lie in this range, which float32 products of them can hold.
LEAST_PRIOR, LARGEST_PRIOR = 1e-6, 1e6


def is_auto(n_topics: object) -> bool:
    """Whether the fit is to choose the number of topics."""
    return isinstance(n_topics, str) and n_topics == "auto"


def check_model_size(n_words: int, n_rows: int, n_topics: int) -> None:
    """Refuse a model whose counts would not fit in memory."""
    if (n_words + n_rows) * padded(n_topics) > LARGEST_MODEL:
        links = f" and {n_rows:,} clusters or links" if n_rows else ""
        most = LARGEST_MODEL // (n_words + n_rows) // LANES * LANES
        fewer = f"lower n_topics to {most:,}, or " if most else ""
        raise ValueError(
            f"{n_words:,} words{links}, times {n_topics:,} topics, are past the limit of "
            f"{LARGEST_MODEL:,} counts; {fewer}use fewer "
            f"words{' or clusters' * bool(n_rows)}, {LARGEST_MODEL // padded(n_topics):,} in all"
        )


def fixed_prior(name: str, value: object, size: int | None = None) -> np.ndarray:
    """``value`` as an array, if it is one number in the range, or else ``size`` of them."""
    array = np.asarray(value)
    fits = array.dtype.kind in "iuf" and array.shape in [(), (size,)]
    if not (fits and ((array >= LEAST_PRIOR) & (array <= LARGEST_PRIOR)).all()):
        several = f", or a list of {size} such numbers" if size else ""
        raise ValueError(
            f"a fixed {name} must be a number from {LEAST_PRIOR:g} to {LARGEST_PRIOR:g}{several}, "
            f"not {value!r}"
        )
    return array.astype(float)


def start_of(name: str, value: float | None, default: float) -> float:
    """A concentration's fixed value, or where it starts if it is learned."""
    return default if value is None else float(fixed_prior(name, value))


def process_priors(
    n_topics: int, alpha: float | None, beta: float | None, gamma: float | None
) -> tuple[Priors, Learning]:
    """Of a model with a Dirichlet process for a prior. What is None is learned."""
    priors = Priors(
        np.full(n_topics, 1 / n_topics),
        start_of("alpha", alpha, constants.START_ALPHA),
        start_of("beta", beta, constants.START_BETA),
        start_of("gamma", gamma, 1.0),
    )
    return priors, Learning("sticks", alpha is None, beta is None, gamma is None)
