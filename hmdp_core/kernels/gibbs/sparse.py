"""A draw that weighs only the topics that the word has, and looks at the rest if it must.

With c_k = (n_mk + α_k) / (n_k + β), a token's weight for topic k is c_k n_kt + c_k β b_t. The first
term is zero but for a few topics, and the sum of the second is kept up to date.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from ..compiling import inlined, kernel
from ..lanes import LANES, load, prefetch, spread, store, total
from .tokens import Tokens
from .uniforms import uniform

SHIFT = np.uint64(16)
ONE_TOKEN, TOPIC = np.uint64(1 << 16), np.uint64((1 << 16) - 1)
RUN = np.uint64(4 * LANES)  # topics whose c_k share a partial sum
ALPHA, INVERSE, C = range(3)  # rows of the scratch matrix; the second is 1 / (n_k + β)
_1, _AHEAD = np.uint64(1), np.uint64(4)


class WordCounts(NamedTuple):
    """For each word, a list of its n_kt that are not zero; the larger ones tend to the front."""

    starts: np.ndarray  # (words,) uint64
    ends: np.ndarray  # (words,) uint64
    items: np.ndarray  # uint64: n_kt * ONE_TOKEN + k, and zero after a list's end


@inlined
def _set(c: np.ndarray, sums: np.ndarray, k: np.uint64, value: float) -> float:
    """c_k ← value. Returns the change."""
    before = np.float64(c[k])
    c[k] = value
    sums[k // RUN] += c[k] - before
    return c[k] - before


@inlined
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


@inlined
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
    if emptied and new == end:
        items[old] = ONE_TOKEN + k
    else:  # with an early return, numba would count references to the array
        items[new] = (k if new == end else items[new]) + ONE_TOKEN
        end += uint64(new == end)
        if emptied:
            end -= _1
            items[old], items[end] = items[end], 0
        elif new > begin and items[new] > items[new - _1]:
            items[new], items[new - _1] = items[new - _1], items[new]
    return end


# fmt: off
@kernel(error_model="numpy")
def sample_block(
    tokens: Tokens, counts: WordCounts, totals: np.ndarray, priors: np.ndarray, beta: np.ndarray,
    all_beta: float, longest: int, key: np.uint64, row: int, column: int,
) -> None:
    """Draw z for each token of a block. ``priors`` has each group's part of α.

    No document has more than ``longest`` tokens. Overwrites the topics, ``counts`` and ``totals``.
    """
    starts, words, topics, cuts, groups = tokens
    list_starts, list_ends, items = counts
    blocks, width, last_token = uint64(len(cuts) - 1), priors.shape[1], uint64(len(words) - 1)
    as_matrix, n_runs = items[:, None], (width - 1) // np.int64(RUN) + 1
    work, sums = np.zeros((3, width), np.float32), np.zeros(n_runs)
    alpha, inverse, c = work[ALPHA], work[INVERSE], work[C, : len(totals)]
    in_document, running = np.zeros(len(totals)), np.zeros(len(totals))
    # Topics that the document has, or has had since it was taken up. Some may be there twice.
    present = np.empty(len(totals) + 1 + longest, np.uint64)
    for k in range(len(totals)):
        inverse[k] = 1 / (totals[k] + all_beta)
    c_total, earlier = 0.0, np.int64(-1)

    for document in range(cuts[row], cuts[row + 1]):
        base = document * blocks
        first, last = starts[base + uint64(column)], starts[base + uint64(column) + _1]
        if first == last:
            continue
        new_prior = earlier < 0
        for context in range(groups.shape[1]):
            new_prior |= groups[document, context] != groups[earlier, context]
        earlier = np.int64(document)
        if new_prior:
            c_total = 0.0
            for run in range(n_runs):
                in_run, k = spread(0), int(run * np.int64(RUN))
                while k < width and k < (run + 1) * np.int64(RUN):
                    prior = spread(0)
                    for context in range(groups.shape[1]):
                        prior = prior + load(priors, groups[document, context], k)
                    ratio = store(work, ALPHA, k, prior) * load(work, INVERSE, k)
                    in_run, k = in_run + store(work, C, k, ratio), k + LANES
                sums[run] = total(in_run)
                c_total += sums[run]
        n_present = uint64(0)
        for token in range(starts[base], starts[base + blocks]):
            present[n_present] = topic = uint64(topics[token])
            n_present += uint64(in_document[topic] == 0)
            in_document[topic] += 1
        for place in range(n_present):
            topic = present[place]
            c_total += _set(c, sums, topic, (in_document[topic] + alpha[topic]) * inverse[topic])

        for token in range(first, last):
            word, old = words[token], uint64(topics[token])
            upcoming = words[token + _AHEAD if token + _AHEAD < last_token else last_token]
            prefetch(as_matrix, list_starts[upcoming], 0)
            with_token = c[old]
            c[old] = (in_document[old] - 1 + alpha[old]) / (totals[old] - 1 + all_beta)
            change = np.float64(c[old]) - with_token
            begin, end = list_starts[word], list_ends[word]
            mass, old_place = 0.0, begin
            for place in range(begin, end):
                topic = items[place] & TOPIC
                mass += np.int64((items[place] >> SHIFT) - uint64(topic == old)) * c[topic]
                running[place - begin] = mass
                old_place = place if topic == old else old_place

            target = uniform(key, token) * (mass + beta[word] * (c_total + change))
            place = begin
            if target < mass:
                while running[place - begin] <= target:
                    place += _1
                new = items[place] & TOPIC
            else:
                run_sum = sums[old // RUN]
                sums[old // RUN] += change
                new = _search(c, sums, (target - mass) / beta[word])
                sums[old // RUN] = run_sum
                while place < end and items[place] & TOPIC != new:
                    place += _1

            if new == old:
                c[old] = with_token
                continue
            topics[token] = new
            list_ends[word] = _move(items, begin, end, old_place, place, new)
            present[n_present] = new
            n_present += uint64(in_document[new] == 0)
            in_document[old] -= 1
            in_document[new] += 1
            totals[old] -= 1
            totals[new] += 1
            inverse[old], inverse[new] = 1 / (totals[old] + all_beta), 1 / (totals[new] + all_beta)
            sums[old // RUN] += change
            c_total += change + _set(c, sums, new, (in_document[new] + alpha[new]) * inverse[new])

        for place in range(n_present):
            topic = present[place]
            in_document[topic] = 0
            c_total += _set(c, sums, topic, alpha[topic] * inverse[topic])
# fmt: on


@kernel()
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


@kernel()
def add_counts(counts: WordCounts, sums: np.ndarray) -> None:
    """Add n_kt to ``sums``, which is words by topics."""
    starts, ends, items = counts
    for word in range(len(starts)):
        for place in range(starts[word], ends[word]):
            sums[word, items[place] & TOPIC] += items[place] >> SHIFT
