"""A draw that weighs every topic, a vector of lanes at a time.

Each lane sums its own topics. So a draw finds a lane first, and then a topic in that lane.
"""

import numpy as np
from numba import uint64

from ..compiling import kernel
from ..lanes import LANES, count_at_most, load, prefetch, running_sum, spread, store, total, zeroed
from .tokens import FIRST_SOURCE, Sources, Tokens
from .uniforms import uniform

MOST_TOKENS = 2**24  # float32 counts no further

# Rows of the scratch matrix. RATIO is (n_mk + α₁π^s_mk) / (n_k + β).
ALPHA, IN_DOCUMENT, TOTALS, RATIO, RUNNING, BY_LANE = range(6)
_1, _AHEAD, _ONE = np.uint64(1), np.uint64(6), np.float32(1)


# fmt: off
@kernel(error_model="numpy")
def sample_block(
    tokens: Tokens, sources: Sources | None, word_counts: np.ndarray, totals: np.ndarray,
    priors: np.ndarray, alpha: float, beta: np.ndarray, all_beta: np.float32, key: np.uint64,
    row: int, column: int,
) -> None:
    """Draw z with weights (n⁻_mk + α₁π^s_mk)(n⁻_kt + β b_t) / (n⁻_k + β) for the block's tokens.

    A source has the weight odds · (N⁻_m + α₁)(n⁻_jt + β_f b_t) / (n⁻_j + β_f), where N_m counts
    the document's tokens that are from topics. ``priors`` has each group's part of α₁π^s.
    Overwrites the topics, ``word_counts``, their ``totals``, and the sources' counts and masses.
    """
    starts, words, topics, cuts, groups = tokens
    blocks, width, last_token = uint64(len(cuts) - 1), word_counts.shape[1], uint64(len(words) - 1)
    work = np.zeros((6, width + LANES), np.float32)
    if sources is not None:  # numba compiles these branches only for a model that has sources
        pairs, clusters, odds, own_counts, own_smoothing, masses = sources
        beside = np.zeros(pairs.shape[1], np.float32)
    for k in range(len(totals)):
        work[TOTALS, k] = totals[k]

    for document in range(cuts[row], cuts[row + 1]):
        base = document * blocks
        first, last = starts[base + uint64(column)], starts[base + uint64(column) + _1]
        if first == last:
            continue
        topical = np.float32(alpha)
        for token in range(starts[base], starts[base + blocks]):
            if sources is None or topics[token] < width:
                work[IN_DOCUMENT, topics[token]] += _ONE
                topical += _ONE
        for k in range(0, width, LANES):
            prior = spread(0)
            for context in range(groups.shape[1]):
                prior = prior + load(priors, groups[document, context], k)
            weight = store(work, ALPHA, k, prior) + load(work, IN_DOCUMENT, k)
            store(work, RATIO, k, weight / (load(work, TOTALS, k) + spread(all_beta)))

        for token in range(first, last):
            word, old = words[token], uint64(topics[token])
            upcoming = words[token + _AHEAD if token + _AHEAD < last_token else last_token]
            prefetch(word_counts, upcoming, width - 1)
            smoothing, others = spread(beta[word]), spread(0)
            for k in range(0, width, LANES):
                prefetch(word_counts, upcoming, k)
                weight = load(work, RATIO, k) * (load(word_counts, word, k) + smoothing)
                others = store(work, RUNNING, k, others + zeroed(weight, np.int64(old) - k))
            from_topic, ratio, stay = sources is None or old < width, _ONE, np.float32(0)
            if from_topic:
                ratio = work[IN_DOCUMENT, old] - _ONE + work[ALPHA, old]
                ratio /= work[TOTALS, old] - _ONE + all_beta
                stay = ratio * (word_counts[word, old] - _ONE + beta[word])
            before = stay
            if sources is not None:
                for s in range(len(beside)):
                    pair, there = pairs[token, s], np.float32(old == FIRST_SOURCE + s)
                    chance = own_counts[pair] - there + own_smoothing[pair]
                    chance /= np.float32(masses[clusters[document, s]] - there)
                    before += odds[document, s] * (topical - np.float32(from_topic)) * chance
                    beside[s] = before
            target = np.float32(uniform(key, token)) * (before + total(others))
            if target < stay:
                continue

            if sources is not None and target < before:
                new = uint64(FIRST_SOURCE)
                for s in range(len(beside)):
                    new += uint64(beside[s] <= target)
            else:
                target -= before
                new = count_at_most(store(work, BY_LANE, 1, running_sum(others)), spread(target))
                target, lane = target - work[BY_LANE, new], new
                for k in range(0, width - LANES, LANES):
                    new += uint64(LANES) * uint64(work[RUNNING, uint64(k) + lane] <= target)
                if lane == LANES or new >= len(totals):  # only by rounding
                    continue
            if new == old:
                continue

            topics[token] = new
            if from_topic:
                work[IN_DOCUMENT, old] -= _ONE
                work[TOTALS, old] -= _ONE
                word_counts[word, old] -= _ONE
                work[RATIO, old] = ratio
            if sources is None or new < width:
                work[IN_DOCUMENT, new] += _ONE
                work[TOTALS, new] += _ONE
                word_counts[word, new] += _ONE
                ratio = work[IN_DOCUMENT, new] + work[ALPHA, new]
                work[RATIO, new] = ratio / (work[TOTALS, new] + all_beta)
            if sources is not None:
                for s in range(len(beside)):
                    source = FIRST_SOURCE + s
                    moved = np.float32(new == source) - np.float32(old == source)
                    own_counts[pairs[token, s]] += moved
                    masses[clusters[document, s]] += moved
                    topical -= moved
        for k in range(0, width, LANES):
            store(work, IN_DOCUMENT, k, spread(0))

    for k in range(len(totals)):
        totals[k] = work[TOTALS, k]
# fmt: on
