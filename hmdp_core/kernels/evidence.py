"""The probability of a document's words under each of many Dirichlet priors (chapter 19)."""

import numpy as np

from .compiling import inlined, kernel
from .forecast import Reading
from .lanes import LANES, load, spread, store

# Soft counts go astray by another path under each prior, which makes a long document far too sure
# of one. So each prior keeps counts of its own for this many tokens only.
HEAD = 24
PRIORS_AT_ONCE = 2 * LANES  # two sums in flight hide the latency of an addition


@inlined
def _read_head(
    words: np.ndarray, word_topics: np.ndarray, counts: np.ndarray, chances: np.ndarray
) -> None:
    """chances[n] ← Σ_k (a_k + n_k) φ_kw. ``counts`` starts as a: topics by priors."""
    one = spread(1)
    left_scale = right_scale = spread(0)
    for n in range(len(words)):
        word, before = words[n], words[max(n - 1, 0)]
        left = right = spread(0)
        for k in range(len(counts)):
            # The token before is added to the counts on the way, so that they are read once.
            old, new = spread(word_topics[before, k]), spread(word_topics[word, k])
            grown = load(counts, k, 0) * (one + old * left_scale)
            left = left + store(counts, k, 0, grown) * new
            grown = load(counts, k, LANES) * (one + old * right_scale)
            right = right + store(counts, k, LANES, grown) * new
        left_scale = one / store(chances, n, 0, left)
        right_scale = one / store(chances, n, LANES, right)


# fmt: off
@kernel(error_model="numpy")
def log_evidence(
    reading: Reading, word_topics: np.ndarray, own: np.ndarray, given: np.ndarray,
    from_own: np.ndarray, shared: np.ndarray, out: np.ndarray, first_document: int,
    last_document: int,
) -> None:
    """``out`` ← Σ_n log Σ_k (a_k + n_k) φ_kw, for document m and prior a = given[m] + own[:, j].

    ``own`` has a multiple of ``PRIORS_AT_ONCE`` columns. After the first ``HEAD`` tokens, a factor
    is the token's ``shared`` value plus ``from_own[w, j]``, which is Σ_k own_kj φ_kw.
    """
    n_topics, width = own.shape
    counts = np.empty((n_topics, PRIORS_AT_ONCE), np.float32)
    chances = np.empty((HEAD, PRIORS_AT_ONCE), np.float32)
    product = np.empty(width)  # of HEAD factors at most, which float64 holds
    for document in range(first_document, last_document):
        begin, end = reading.starts[document], reading.starts[document + 1]
        head = reading.words[begin : min(begin + HEAD, end)]
        product[:] = 1
        for first in range(0, width, PRIORS_AT_ONCE):
            for k in range(n_topics):
                for lane in range(0, PRIORS_AT_ONCE, LANES):
                    store(counts, k, lane, load(own, k, first + lane) + spread(given[document, k]))
            _read_head(head, word_topics, counts, chances)
            part = product[first : first + PRIORS_AT_ONCE]
            for n in range(len(head)):
                for j in range(PRIORS_AT_ONCE):
                    part[j] *= chances[n, j]
        for j in range(width):
            out[document, j] = np.log(product[j])
        for start in range(begin + HEAD, end, HEAD):
            product[:] = 1
            for token in range(start, min(start + HEAD, end)):
                word, common = reading.words[token], np.float64(shared[token])
                for j in range(width):
                    product[j] *= common + from_own[word, j]
            for j in range(width):
                out[document, j] += np.log(product[j])
# fmt: on
