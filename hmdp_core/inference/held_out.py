"""Documents that sit out most of the burn-in, to show which α₁ predicts new documents best.

On short texts that α₁ is two or three times the one that the posterior favours.
"""

import numpy as np

from ..evaluation import completion_perplexity, split_tokens
from . import constants
from .graph import Corpus, sum_over_nodes
from .state import State


def choose_held_out(lengths: np.ndarray, n_topics: int, rng: np.random.Generator) -> np.ndarray:
    """Mark up to a tenth of the documents; none, if they would be too few to tell anything."""
    rows = rng.permutation(len(lengths))[: len(lengths) // 10]
    most = min(constants.HELD_OUT_CELLS // n_topics, constants.HELD_OUT_TOKENS)
    rows = rows[np.cumsum(lengths[rows]) <= most]
    chosen = np.zeros(len(lengths), bool)
    chosen[rows] = lengths[rows].sum() >= constants.FEWEST_HELD_OUT
    return chosen


def completing_alpha(held_out: Corpus, state: State, n_jobs: int | None) -> float:
    """The α₁ under which half of each document predicts the rest best; 0 unless doubling helps."""
    words, used = np.unique(held_out.counts.indices), state.topic_sizes() > 0
    phi = state.topic_word(words)[used]
    # A last column stands for all the words that these documents do not have.
    phi = np.column_stack([phi, np.maximum(1 - phi.sum(axis=1), 0)])
    counts = held_out.counts[:, words]
    counts.resize(counts.shape[0], phi.shape[1])
    shown, hidden = split_tokens(counts)
    shares = sum_over_nodes(state.parts(), held_out.nodes)[:, used]
    factors = np.array(constants.LOG_FACTORS)
    scores = [
        completion_perplexity(shown, hidden, phi, alpha * shares, n_jobs=n_jobs)
        for alpha in state.priors.alpha * np.exp(factors)
    ]
    # The loss in nats, with a normal prior on the log factor, is taken for a parabola.
    loss = hidden.sum() * np.log(scores) + 2 * factors**2
    if loss[1] >= loss[0]:
        return 0.0
    square, linear, _ = np.polyfit(factors, loss, 2)
    best = -linear / (2 * square) if square > 0 else factors[loss.argmin()]
    return float(state.priors.alpha * np.exp(min(best, 2)))
