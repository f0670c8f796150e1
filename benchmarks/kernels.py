"""The two sweeps against the same arithmetic in plain numba, and against the machine's limits.

The plain versions may reorder sums (``fastmath``), without which the compiler uses no vectors.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numba import njit

from hmdp_core.inference.chain import DenseChain
from hmdp_core.kernels import cvb0
from hmdp_core.kernels.gibbs import dense
from hmdp_core.kernels.gibbs.uniforms import uniform
from hmdp_core.kernels.lanes import UNITS, pad
from hmdp_core.kernels.layout import as_entries, plan_rounds
from hmdp_core.kernels.threads import ONE_THREAD, PIECES

from .corpora import CORPORA
from .harness import Options, as_markdown, timed

ALPHA, BETA, STEP, N_GROUPS, N_CONTEXTS = 3.0, 0.05, 2.0, 50, 3
# For each token and topic: arithmetic operations, and bytes that pass through main memory if
# nothing stays in a cache. CVB0 moves q, its change and a word's counts; the sampler reads those.
COSTS = {"CVB0": (29, 20), "Gibbs": (4, 4)}
_ZERO, _ONE, _UNIT = np.float32(0), np.float32(1), np.float32(1 / UNITS)
plain: Any = njit(fastmath=True, error_model="numpy")


# fmt: off
@plain
def plain_cvb0_round(
    entries: Any, priors: Any, q: np.ndarray, word_counts: np.ndarray, totals: np.ndarray,
    changes: np.ndarray, by_word: np.ndarray, first: int, last: int,
) -> None:
    starts, words, counts = entries
    width, beta, step, offset = q.shape[1], np.float32(BETA), np.float32(STEP), starts[first]
    prior, here, new = np.empty((3, width), np.float32)
    for document in range(first, last):
        prior[:], here[:] = 0, 0
        for group in priors.groups[document]:
            for k in range(width):
                echo = priors.echoes[group, k] * priors.ratios[document, k]
                prior[k] += priors.shares[group, k] - echo
        prior *= np.float32(ALPHA) / prior.sum()
        for entry in range(starts[document], starts[document + 1]):
            for k in range(width):
                here[k] += np.float32(q[entry, k]) * _UNIT * counts[entry]
        for entry in range(starts[document], starts[document + 1]):
            word, count, mass, kept = words[entry], counts[entry], _ZERO, _ZERO
            for k in range(width):
                old = np.float32(q[entry, k]) * _UNIT
                in_topic = max(word_counts[word, k] - old, _ZERO) + beta
                size = max(totals[k] - old, in_topic)
                new[k] = (max(here[k] - old, _ZERO) + prior[k]) * in_topic / size
                mass += new[k]
            for k in range(width):
                old = np.float32(q[entry, k]) * _UNIT
                new[k] = max(new[k] * (step / mass) - old * (step - _ONE), _ZERO)
                kept += new[k]
            for k in range(width):
                units = np.int32(new[k] * (np.float32(UNITS - 1) / kept) + np.float32(0.5))
                change = np.int32(units - np.int32(q[entry, k]))
                q[entry, k], changes[entry - offset, k] = units, change
                here[k] += np.float32(change) * _UNIT * count
    for entry in by_word[offset : starts[last]]:
        word, scale = words[entry], _UNIT * counts[entry]
        for k in range(width):
            moved = np.float32(changes[entry - offset, k]) * scale
            word_counts[word, k] += moved
            totals[k] += moved


@plain
def plain_gibbs_sweep(
    tokens: Any, word_counts: np.ndarray, totals: np.ndarray, priors: np.ndarray, key: np.uint64
) -> None:
    starts, words, topics, _, groups = tokens
    width, beta, all_beta = len(totals), np.float32(BETA), np.float32(BETA * len(word_counts))
    here, ratio, weights = np.empty((3, width), np.float32)
    for document in range(len(groups)):
        here[:] = 0
        for group in groups[document]:
            for k in range(width):
                here[k] += priors[group, k]
        for token in range(starts[document], starts[document + 1]):
            here[topics[token]] += _ONE
        for k in range(width):
            ratio[k] = here[k] / (totals[k] + all_beta)
        for token in range(starts[document], starts[document + 1]):
            word, topic, mass = words[token], topics[token], _ZERO
            here[topic], totals[topic] = here[topic] - _ONE, totals[topic] - _ONE
            word_counts[word, topic] -= _ONE
            ratio[topic] = here[topic] / (totals[topic] + all_beta)
            for k in range(width):
                weights[k] = ratio[k] * (word_counts[word, k] + beta)
                mass += weights[k]
            left = np.float32(uniform(key, token)) * mass - weights[topic]
            if left >= 0:  # most tokens keep their topic, and need no search
                weights[topic] = 0
                for k in range(width):
                    if (left := left - weights[k]) < 0:
                        topic = topics[token] = k
                        break
            here[topic], totals[topic] = here[topic] + _ONE, totals[topic] + _ONE
            word_counts[word, topic] += _ONE
            ratio[topic] = here[topic] / (totals[topic] + all_beta)
# fmt: on


def _context_prior(n_documents: int, n_topics: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    groups = rng.integers(N_GROUPS, size=(n_documents, N_CONTEXTS), dtype=np.int32)
    return groups, pad(rng.dirichlet(np.ones(n_topics), N_GROUPS) / N_CONTEXTS)


def cvb0_sweeper(counts: Any, n_topics: int, lanes: bool) -> tuple[Callable[[], None], np.ndarray]:
    """A call that makes one sweep, and the counts n_kt that it changes."""
    (size, n_words), entries = counts.shape, as_entries(counts)
    groups, shares = _context_prior(size, n_topics)
    by_word = pad(np.random.default_rng(0).dirichlet(np.ones(n_topics), n_words))
    by_word = np.rint(by_word * (UNITS - 1))
    q, width = by_word.astype(np.uint16)[entries.words], by_word.shape[1]
    words = (by_word * counts.sum(axis=0)[:, None] / UNITS).astype(np.float32)
    totals = (words.sum(axis=0) + n_words * BETA).astype(float if lanes else np.float32)
    rounds, beta = plan_rounds(entries, n_words, width), np.full(n_words, BETA, np.float32)
    bounds = rounds.documents[::PIECES]
    changes = np.empty((np.diff(entries.starts[bounds]).max(), width), "u2" if lanes else "i2")
    ratios, unused = np.zeros((size, width), np.float32), np.empty(groups.shape, np.float32)
    priors = cvb0.Priors(groups, shares, 0 * shares, ratios, ALPHA, unused, np.empty(size), False)
    state = (priors, q, words, totals, changes)

    def sweep() -> None:
        if lanes:
            cvb0.sweep(entries, rounds, *state, beta, 1, STEP, False, ONE_THREAD)
        else:
            for first, last in zip(bounds[:-1], bounds[1:], strict=True):
                plain_cvb0_round(entries, *state, rounds.by_word, first, last)

    return sweep, words


def gibbs_sweeper(counts: Any, n_topics: int, lanes: bool) -> tuple[Callable[[], None], np.ndarray]:
    """As ``cvb0_sweeper``."""
    (size, n_words), rng = counts.shape, np.random.default_rng(0)
    groups, shares = _context_prior(size, n_topics)
    chain, priors = DenseChain(counts, n_topics, 1, groups), np.float32(ALPHA) * shares
    chain.assign(rng.integers(n_topics, size=counts.sum()))
    beta = np.full(n_words, BETA, np.float32), np.float32(n_words * BETA)
    totals = chain.totals.astype(float if lanes else np.float32)

    def sweep() -> None:
        key, state = rng.integers(2**63, dtype=np.uint64), (chain.word_counts, totals, priors)
        if lanes:
            dense.sample_block(chain.tokens, None, *state, ALPHA, *beta, key, 0, 0)
        else:
            plain_gibbs_sweep(chain.tokens, *state, key)

    return sweep, chain.word_counts


def limits() -> tuple[float, float]:
    """One thread's float32 operations a second in BLAS, and bytes a second in a large copy."""
    square, large = np.ones((2048, 2048), np.float32), np.ones((2, 2**26), np.float32)
    product_time = min(timed(lambda: square @ square) for _ in range(5))
    copy_time = min(timed(lambda: np.copyto(large[0], large[1])) for _ in range(5))
    return 2 * 2048**3 / product_time, large.nbytes / copy_time


def _rows(options: Options, operations: float, bandwidth: float) -> Iterator[dict[str, Any]]:
    sweepers = {"CVB0": cvb0_sweeper, "Gibbs": gibbs_sweeper}
    for corpus in options.corpora or ("health news", "articles"):
        counts = CORPORA[corpus].task(options.folder).counts
        for name, n_topics in product(sweepers, options.topics or (20, 50, 200)):
            sweeps = [sweepers[name](counts, n_topics, lanes)[0] for lanes in (True, False)]
            # In turns, and past the first sweeps, in which nearly every token moves.
            ours, theirs = np.median([[timed(one) for one in sweeps] for _ in range(40)][20:], 0)
            items = counts.nnz if name == "CVB0" else counts.sum()
            needed = np.multiply(COSTS[name], items * n_topics / ours)
            yield {
                "Sweep": f"{name}, {corpus}",
                "K": n_topics,
                "ns a token": f"{1e9 * ours / items:.0f}",
                "Plain numba takes": f"{theirs / ours:.2f}",
                "Of the arithmetic": f"{needed[0] / operations:.0%}",
                "Of the bandwidth": f"{needed[1] / bandwidth:.0%}",
            }


def run(options: Options) -> str:
    operations, bandwidth = limits()
    return (
        f"{as_markdown(_rows(options, operations, bandwidth))}\nOne thread's limits are "
        f"{operations / 1e9:.0f} billion operations and {bandwidth / 1e9:.0f} GB a second.\n"
    )
