"""A draw that weighs every topic, a vector of lanes at a time."""

import numpy as np
from numba import uint64

from ..compiling import kernel
from ..lanes import LANES, count_at_most, last, load, prefetch, running_sum, spread, store
from .tokens import FIRST_SOURCE, Sources, Tokens

MOST_TOKENS = 2**24  # float32 counts no further

# Rows of the scratch matrix.
ALPHA, IN_DOCUMENT, TOTALS, RUNNING = range(4)
_1, _AHEAD = np.uint64(1), np.uint64(6)


# fmt: off
@kernel(error_model="numpy", nogil=True)
def sample_block(
    tokens: Tokens, sources: Sources, word_counts: np.ndarray, totals: np.ndarray,
    priors: np.ndarray, alpha: float, beta: np.ndarray, all_beta: float, uniforms: np.ndarray,
    row: int, column: int,
) -> None:
    """Draw z with weights (n⁻_mk + α₁π^s_mk)(n⁻_kt + β b_t) / (n⁻_k + β) for each token of a block.

    A source has the weight odds · (N⁻_m + α₁)(n⁻_jt + β_f b_t) / (n⁻_j + β_f), where N_m counts
    the document's tokens that are from topics. ``priors`` has each group's part of α₁π^s.
    Overwrites the topics, ``word_counts``, their ``totals``, and the sources' counts and masses.
    """
    starts, words, topics, cuts, groups = tokens
    pairs, clusters, odds, own_counts, own_smoothing, masses = sources
    blocks, width, n_sources = uint64(len(cuts) - 1), word_counts.shape[1], pairs.shape[1]
    all_smoothing = spread(all_beta)
    # From ``width - k`` on, this reads as the k-th unit vector; with k = width, as zeros.
    unit, tally = np.zeros((1, 2 * width), np.float32), np.zeros(width + 1, np.int32)
    work, beside = np.zeros((4, width), np.float32), np.zeros(n_sources, np.float32)
    unit[0, width] = 1
    for k in range(len(totals)):
        work[TOTALS, k] = totals[k]

    for document in range(cuts[row], cuts[row + 1]):
        base = document * blocks
        for token in range(starts[base], starts[base + blocks]):
            tally[min(topics[token], width)] += 1
        topical = np.float32(alpha + (starts[base + blocks] - starts[base]) - tally[width])
        tally[width] = 0
        for k in range(width):
            work[IN_DOCUMENT, k], tally[k] = tally[k], 0
        for k in range(0, width, LANES):
            prior = spread(0)
            for context in range(groups.shape[1]):
                prior = prior + load(priors, groups[document, context], k)
            store(work, ALPHA, k, prior)
        for token in range(starts[base + uint64(column)], starts[base + uint64(column) + _1]):
            word, old = words[token], np.int64(topics[token])
            upcoming = words[min(token + _AHEAD, uint64(len(words) - 1))]
            prefetch(word_counts, upcoming, 0)
            prefetch(word_counts, upcoming, width - 1)
            others, outside = topical - np.float32(old < width), np.float32(0)
            for s in range(n_sources):
                pair, there = pairs[token, s], np.float32(old == FIRST_SOURCE + s)
                chance = own_counts[pair] - there + own_smoothing[pair]
                chance /= np.float32(masses[clusters[document, s]] - there)
                beside[s] = outside = outside + odds[document, s] * others * chance
            smoothing, mass, shift = spread(beta[word]), spread(outside), width - min(old, width)
            for k in range(0, width, LANES):
                own = load(unit, 0, shift + k)
                weight = load(work, IN_DOCUMENT, k) - own + load(work, ALPHA, k)
                weight = weight * (load(word_counts, word, k) - own + smoothing)
                weight = weight / (load(work, TOTALS, k) - own + all_smoothing)
                mass = last(store(work, RUNNING, k, running_sum(weight) + mass))
            target, passed = mass * spread(uniforms[token]), uint64(0)
            for k in range(0, width, LANES):
                passed += count_at_most(load(work, RUNNING, k), target)
            new = min(np.int64(passed), len(totals) - 1)  # rounding may reach the padding
            for s in range(n_sources - 1, -1, -1):
                new = new if count_at_most(spread(beside[s]), target) else FIRST_SOURCE + s
            if new == old:
                continue
            topics[token], topical = new, others + np.float32(new < width)
            for s in range(n_sources):
                moved = np.int64(new == FIRST_SOURCE + s) - np.int64(old == FIRST_SOURCE + s)
                own_counts[pairs[token, s]] += np.float32(moved)
                masses[clusters[document, s]] += moved
            for k in range(0, width, LANES):
                change = load(unit, 0, width - min(new, width) + k) - load(unit, 0, shift + k)
                store(work, IN_DOCUMENT, k, load(work, IN_DOCUMENT, k) + change)
                store(work, TOTALS, k, load(work, TOTALS, k) + change)
                store(word_counts, word, k, load(word_counts, word, k) + change)

    for k in range(len(totals)):
        totals[k] = work[TOTALS, k]
# fmt: on
