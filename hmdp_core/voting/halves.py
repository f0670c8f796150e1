"""Exact power for weights of any size, by listing the coalitions of two halves of the voters."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np


def split(counts: Sequence[int]) -> tuple[tuple[list[int], list[int]], int]:
    """Two lists of groups with about as many coalitions each, and the larger number."""
    halves: tuple[list[int], list[int]] = ([], [])
    sizes = [1, 1]
    for group in sorted(range(len(counts)), key=lambda g: -counts[g]):
        smaller = int(sizes[1] < sizes[0])
        halves[smaller].append(group)
        sizes[smaller] = min(sizes[smaller] * (counts[group] + 1), 2**62)
    return halves, max(sizes)


def _binomial(count: int, yes: float, no: float) -> np.ndarray:
    from scipy.stats import binom  # slow to import, and few games come this way

    if count <= 1:
        return np.array([no, yes] if count else [1.0])
    chances = binom.pmf(np.arange(count + 1), count, min(yes, no))
    return chances if yes < no else chances[::-1]


def _all_pairs(parts: Sequence[np.ndarray], join: np.ufunc, dtype: type = float) -> np.ndarray:
    """One entry for each choice of an entry from every part; the last part varies fastest."""
    start: np.ndarray = np.full(1, join.identity, dtype)
    return reduce(lambda rest, part: join.outer(part, rest).ravel(), parts[::-1], start)


def _running_sum(chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sums from 0 upwards and their rounding errors, which keep narrow differences precise."""
    sums = np.r_[0, chances.cumsum()]
    return sums, np.r_[0, (chances - np.diff(sums)).cumsum()]


def decisive(
    weights: Sequence[int], counts: Sequence[int], yes: np.ndarray, no: np.ndarray, needed: int
) -> np.ndarray:
    """As :func:`hmdp_core.kernels.power.decisive`, in time that does not depend on the weights."""
    halves = split(counts)[0]
    dtype = np.int64 if sum(map(math.prod, zip(weights, counts, strict=True))) < 2**62 else object
    sums = [
        _all_pairs([np.arange(counts[g] + 1).astype(dtype) * weights[g] for g in h], np.add, dtype)
        for h in halves
    ]
    orders = [np.argsort(half, kind="stable") for half in sums]
    result = np.zeros(yes.shape)
    for own, other in ((0, 1), (1, 0)):
        # For each coalition here, how many coalitions there are too light to pass with it.
        failing = np.empty(len(sums[own]), int)
        missing = needed - sums[own][orders[own]]
        failing[orders[own]] = np.searchsorted(sums[other][orders[other]], missing)
        for r in range(len(yes)):
            here, there = (
                [_binomial(counts[g], yes[r, g], no[r, g]) for g in halves[h]] for h in (own, other)
            )
            below = _running_sum(_all_pairs(there, np.multiply)[orders[other]])
            fails, error = below[0][failing], below[1][failing]
            for place, g in enumerate(halves[own]):
                earlier = _all_pairs(here[:place], np.multiply)
                later = _all_pairs(here[place + 1 :], np.multiply)
                shape = (len(earlier), counts[g] + 1, len(later))
                gain = np.diff(fails.reshape(shape), axis=1) + np.diff(error.reshape(shape), axis=1)
                mates = _binomial(counts[g] - 1, yes[r, g], no[r, g])
                result[r, g] = abs(
                    np.outer(earlier, mates).ravel() @ gain.reshape(-1, len(later)) @ later
                )
    return result
