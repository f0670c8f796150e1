"""The E step of LGTA: p(r | x, words) ∝ π_r N(x; μ_r, Σ_r) Π_t p(t | r)^n_t, for each document."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .compiling import kernel

NEGLIGIBLE = 30.0  # a region this far below the best in log probability has under 1e-13


class Regions(NamedTuple):
    """The last axis of each array runs over the regions."""

    log_weights: np.ndarray  # log π
    log_peaks: np.ndarray  # log π N(μ; μ, Σ)
    means: np.ndarray
    whitening: np.ndarray  # the entries 00, 10 and 11 of L⁻¹, where L Lᵀ = Σ
    log_words: np.ndarray  # log p(t | r)
    ceilings: np.ndarray  # by word instead: the largest log p(t | r)


@njit(inline="always")
def _log_words(log_words: np.ndarray, words: np.ndarray, counts: np.ndarray, r: int) -> float:
    total = 0.0
    for i in range(len(words)):
        total += counts[i] * log_words[words[i], r]
    return total


@kernel()
def _posterior(
    place: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    regions: Regions,
    near: np.ndarray,
    shares: np.ndarray,
) -> tuple[int, float]:
    """Lists the regions that matter and their shares. Returns how many, and log p(x, words)."""
    log_weights, log_peaks, means, whitening, log_words, ceilings = regions
    latitude, longitude = place[0], place[1]
    if np.isnan(latitude + longitude):
        shares[:] = log_weights
    else:
        for r in range(len(shares)):
            north, east = latitude - means[0, r], longitude - means[1, r]
            u, v = whitening[0, r] * north, whitening[1, r] * north + whitening[2, r] * east
            shares[r] = log_peaks[r] - (u * u + v * v) / 2
    best, highest = 0, shares[0]
    for r in range(len(shares)):
        if shares[r] > highest:
            best, highest = r, shares[r]
    highest += _log_words(log_words, words, counts, best)
    # A region is skipped only if it would be negligible even with every word at its ceiling.
    least = highest - NEGLIGIBLE
    for i in range(len(words)):
        least -= counts[i] * ceilings[words[i]]
    size = 0
    for r in range(len(shares)):
        if shares[r] >= least:
            near[size], shares[size] = r, shares[r] + _log_words(log_words, words, counts, r)
            highest = max(highest, shares[size])
            size += 1
    kept, mass = 0, 0.0
    for j in range(size):
        if shares[j] >= highest - NEGLIGIBLE:
            near[kept], shares[kept] = near[j], np.exp(shares[j] - highest)
            mass += shares[kept]
            kept += 1
    for j in range(kept):
        shares[j] /= mass
    return kept, highest + np.log(mass)


@kernel()
def expected_counts(
    places: np.ndarray, starts: np.ndarray, words: np.ndarray, counts: np.ndarray, regions: Regions
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The log-likelihood, and each region's documents, moments and words (words by regions).

    The moments are the sums of 1, a, b, a², ab and b², where (a, b) = x - μ, over known places.
    """
    size, means = len(regions.log_weights), regions.means
    near, shares = np.empty(size, np.int64), np.empty(size)
    total, sizes, moments = 0.0, np.zeros(size), np.zeros((size, 6))
    word_counts = np.zeros(regions.log_words.shape)
    for m in range(len(places)):
        own, repeats = words[starts[m] : starts[m + 1]], counts[starts[m] : starts[m + 1]]
        kept, log_likelihood = _posterior(places[m], own, repeats, regions, near, shares)
        total += log_likelihood
        for j in range(kept):
            r, share = near[j], shares[j]
            sizes[r] += share
            for i in range(len(own)):
                word_counts[own[i], r] += share * repeats[i]
            a, b = places[m, 0] - means[0, r], places[m, 1] - means[1, r]
            if not np.isnan(a + b):
                for column, value in enumerate((1.0, a, b, a * a, a * b, b * b)):
                    moments[r, column] += share * value
    return total, sizes, moments, word_counts


@kernel()
def expected_shares(
    places: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    regions: Regions,
    region_topics: np.ndarray,
) -> np.ndarray:
    """Σ_r p(r | x, words) θ_r for each document."""
    size, n_topics = region_topics.shape
    near, shares = np.empty(size, np.int64), np.empty(size)
    theta = np.zeros((len(places), n_topics))
    for m in range(len(places)):
        own, repeats = words[starts[m] : starts[m + 1]], counts[starts[m] : starts[m + 1]]
        for j in range(_posterior(places[m], own, repeats, regions, near, shares)[0]):
            for k in range(n_topics):
                theta[m, k] += shares[j] * region_topics[near[j], k]
    return theta
