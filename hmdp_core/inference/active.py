"""Which of a Dirichlet process's topics to keep."""

import warnings

import numpy as np

from . import constants
from .state import State


def count_active(shares: np.ndarray) -> int:
    """The largest topics that hold 97% of the words, and others with a tenth of their mean share.

    >>> count_active(np.array([0.6, 0.395, 0.004, 0.001])), count_active(np.full(500, 0.002))
    (2, 500)
    """
    largest = int(np.searchsorted(np.cumsum(np.sort(shares)[::-1]), 0.97)) + 1
    return max(largest, int((shares >= 0.1 / largest).sum()))


def active_only(state: State, least_sizes: np.ndarray, limit: int | None) -> State:
    """Keep the major topics, and those that never died if they are large or of a steady size.

    A sampler always has some more, which come and go with a few tokens. Given the ``limit`` on
    their number, it warns of a result that cannot be trusted.
    """
    sizes, warn = state.topic_sizes(), limit is not None
    order = np.argsort(-sizes, kind="stable")
    least = least_sizes[order]
    large = np.arange(len(order)) < count_active(sizes / sizes.sum())
    steady = least >= np.maximum(constants.STEADY_SHARE * sizes[order], constants.STEADY_TOKENS)
    major = sizes[order] >= max(constants.MAJOR_SHARE * sizes.sum(), constants.STEADY_TOKENS)
    active = (large & (least > 0)) | steady | major
    kept = order[active] if active.any() else order[:1]
    if warn and sizes[order[active]].sum() < 0.8 * sizes.sum():
        warnings.warn("the documents are too few for the topics to settle", stacklevel=5)
    elif warn and np.count_nonzero(least) == limit:
        message = f"the model uses all of its n_topics={limit} topics and may need more"
        warnings.warn(message, stacklevel=5)
    return state.only(kept)
