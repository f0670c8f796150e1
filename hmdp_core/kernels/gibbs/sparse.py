"""A draw that weighs only the topics that the word has, and looks at the rest if it must.

With c_k = (n_mk + α_k) / (n_k + Vβ), a token's weight for topic k is c_k n_kt + c_k β. The first
term is zero but for a few topics, and the sum of the second is kept up to date.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, uint64

from ..compiling import kernel
from ..lanes import prefetch
from .tokens import Tokens

SHIFT = np.uint64(16)
ONE_TOKEN, TOPIC = np.uint64(1 << 16), np.uint64((1 << 16) - 1)
RUN = np.uint64(32)  # topics whose c_k share a partial sum
_1, _AHEAD = np.uint64(1), np.uint64(4)


class WordCounts(NamedTuple):
    """For each word, a list of its n_kt that are not zero; the larger ones tend to the front."""

    starts: np.ndarray  # (words,) uint64
    ends: np.ndarray  # (words,) uint64
    items: np.ndarray  # uint64: n_kt * ONE_TOKEN + k


@njit(inline="always")
def _set(c: np.ndarray, sums: np.ndarray, k: np.uint64, value: float) -> float:
    """c_k ← value. Returns the change."""
    change = value - c[k]
    c[k] = value
    sums[k // RUN] += change
    return change


@njit(inline="always")
def _search(c: np.ndarray, sums: np.ndarray, target: float) -> np.uint64:
    """The topic at which the running sum of c passes the target."""
    run = uint64(0)
    while run + _1 < uint64(len(sums)) and target >= sums[run]:
        target -= sums[run]
        run += _1
    k = run * RUN
    while k + _1 < uint64(len(c)) and target >= c[k]:
        target -= c[k]
        k += _1
    return k


@njit(inline="always")
def _move(
    items: np.ndarray,
    begin: np.uint64,
    end: np.uint64,
    old: np.uint64,
    new: np.uint64,
    k: np.uint64,
) -> np.uint64:
    """Move a token of a word's list from the place ``old`` to topic k. Returns the list's end.

    ``new`` is the place of topic k, or ``end`` if the word does not have it yet.
    """
    items[old] -= ONE_TOKEN
    emptied = items[old] < ONE_TOKEN
    if new == end:
        if emptied:
            items[old] = ONE_TOKEN + k
            return end
        items[new] = k
        end += _1
    items[new] += ONE_TOKEN
    if emptied:
        end -= _1
        items[old] = items[end]
    elif new > begin and items[new] > items[new - _1]:
        items[new], items[new - _1] = items[new - _1], items[new]
    return end


@kernel(error_model="numpy", nogil=True)
def sample_block(
    tokens: Tokens,
    counts: WordCounts,
    totals: np.ndarray,
    priors: np.ndarray,
    beta: float,
    uniforms: np.ndarray,
    row: int,
    column: int,
) -> None:
    """Draw z for each token of a block. ``priors`` has α for each group.

    Overwrites the topics, ``counts`` and their ``totals``.
    """
    starts, words, topics, cuts, groups = tokens
    list_starts, list_ends, items = counts
    blocks, smoothing = uint64(len(cuts) - 1), len(list_starts) * beta
    as_matrix, last_token = items.reshape(-1, 1), uint64(len(words) - 1)
    longest: Any = 0
    for document in range(cuts[row], cuts[row + 1]):
        longest = max(
            longest, np.int64(starts[(document + _1) * blocks] - starts[document * blocks])
        )
    in_document, running = np.zeros(len(totals)), np.empty(len(totals))
    # Topics that the document has, or has had since it was taken up. Some may be there twice.
    present = np.empty(len(totals) + 1 + longest, np.uint64)
    c, sums, c_total = np.zeros(len(totals)), np.zeros(uint64(len(totals) - 1) // RUN + _1), 0.0
    alpha, group = np.empty(len(totals)), np.int64(-1)

    for document in range(cuts[row], cuts[row + 1]):
        base = document * blocks
        first, last = starts[base + uint64(column)], starts[base + uint64(column) + _1]
        if first == last:
            continue
        if group != np.int64(groups[document, 0]):
            group, c_total = np.int64(groups[document, 0]), 0.0
            for k in range(uint64(len(totals))):
                alpha[k] = priors[groups[document, 0], k]
                c[k] = alpha[k] / (totals[k] + smoothing)
            for run in range(uint64(len(sums))):
                run_sum = 0.0
                for k in range(run * RUN, min((run + _1) * RUN, uint64(len(c)))):
                    run_sum += c[k]
                sums[run], c_total = run_sum, c_total + run_sum
        n_present = uint64(0)
        for token in range(starts[base], starts[base + blocks]):
            present[n_present] = k = uint64(topics[token])
            n_present += uint64(in_document[k] == 0)
            in_document[k] += 1
        for place in range(n_present):
            k = present[place]
            c_total += _set(c, sums, k, (in_document[k] + alpha[k]) / (totals[k] + smoothing))

        for token in range(first, last):
            word, old = words[token], uint64(topics[token])
            prefetch(as_matrix, list_starts[words[min(token + _AHEAD, last_token)]], 0)
            with_token = c[old]
            without = (in_document[old] - 1 + alpha[old]) / (totals[old] - 1 + smoothing)
            c[old] = without
            begin, end = list_starts[word], list_ends[word]
            mass, old_place = 0.0, begin
            for place in range(begin, end):
                k = items[place] & TOPIC
                mass += np.int64((items[place] >> SHIFT) - uint64(k == old)) * c[k]
                running[place - begin] = mass
                old_place = place if k == old else old_place

            target = uniforms[token] * (mass + beta * (c_total - with_token + without))
            place = begin
            if target < mass:
                while running[place - begin] <= target:
                    place += _1
                new = items[place] & TOPIC
            else:
                run_sum = sums[old // RUN]
                sums[old // RUN] += without - with_token
                new = _search(c, sums, (target - mass) / beta)
                sums[old // RUN] = run_sum
                while place < end and items[place] & TOPIC != new:
                    place += _1

            c[old] = with_token
            if new != old:
                topics[token] = new
                list_ends[word] = _move(items, begin, end, old_place, place, new)
                present[n_present] = new
                n_present += uint64(in_document[new] == 0)
                in_document[old] -= 1
                in_document[new] += 1
                totals[old] -= 1
                totals[new] += 1
                gained = (in_document[new] + alpha[new]) / (totals[new] + smoothing)
                c_total += _set(c, sums, old, without) + _set(c, sums, new, gained)

        for place in range(n_present):
            k = present[place]
            in_document[k] = 0
            c_total += _set(c, sums, k, alpha[k] / (totals[k] + smoothing))


@kernel(nogil=True)
def count_words(tokens: Tokens, counts: WordCounts) -> None:
    """Add the tokens to ``counts``."""
    starts, ends, items = counts
    for token in range(len(tokens.words)):
        word, k = tokens.words[token], uint64(tokens.topics[token])
        place = starts[word]
        while place < ends[word] and items[place] & TOPIC != k:
            place += _1
        if place == ends[word]:
            items[place] = k
            ends[word] += _1
        items[place] += ONE_TOKEN


@kernel(nogil=True)
def add_counts(counts: WordCounts, sums: np.ndarray) -> None:
    """Add n_kt to ``sums``, which is words by topics."""
    starts, ends, items = counts
    for word in range(len(starts)):
        for place in range(starts[word], ends[word]):
            sums[word, items[place] & TOPIC] += items[place] >> SHIFT


@kernel(nogil=True)
def word_histogram(counts: WordCounts, histogram: np.ndarray) -> None:
    """Add to ``histogram[n]`` the pairs of word and topic with n_kt = n, for n above zero."""
    starts, ends, items = counts
    for word in range(len(starts)):
        for place in range(starts[word], ends[word]):
            histogram[items[place] >> SHIFT] += 1
