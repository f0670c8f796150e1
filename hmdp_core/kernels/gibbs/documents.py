"""Draws of new documents' topic shares, with the topics held fixed."""

import numpy as np

from ..compiling import kernel
from ..cvb0 import Entries


# fmt: off
@kernel(error_model="numpy")
def draw_shares(
    entries: Entries, word_topics: np.ndarray, extra: np.ndarray, priors: np.ndarray,
    means: np.ndarray, sweeps: int, rng: np.random.Generator, draws: np.ndarray,
) -> None:
    """Overwrite ``draws`` with θ ~ Dir(priors + n_mk), after each ``sweeps`` collapsed sweeps.

    A document's chain starts from its ``means``. ``extra`` is added to φ for each entry.
    """
    starts, words, counts = entries
    n_topics = priors.shape[1]
    running = np.empty(n_topics)
    for document in range(len(priors)):
        begin, end = starts[document], starts[document + 1]
        topics, weights = np.zeros(int(counts[begin:end].sum()), np.int64), priors[document].copy()
        for sweep in range(1 + sweeps * len(draws)):
            token, liking = 0, weights if sweep else means[document]
            for entry in range(begin, end):
                for _ in range(int(counts[entry])):
                    old, mass = topics[token], 0.0
                    weights[old] = max(weights[old] - (sweep > 0), priors[document, old])
                    for k in range(n_topics):
                        mass += liking[k] * (word_topics[words[entry], k] + extra[entry])
                        running[k] = mass
                    topics[token] = min(np.searchsorted(running, rng.random() * mass), n_topics - 1)
                    weights[topics[token]] += 1
                    token += 1
            if sweep and sweep % sweeps == 0:
                for k in range(n_topics):
                    running[k] = rng.standard_gamma(weights[k])
                if running.sum() == 0:  # tiny shapes underflow; the limit is one topic
                    running[np.searchsorted(weights.cumsum(), rng.random() * weights.sum())] = 1
                draws[sweep // sweeps - 1, document] = running / running.sum()
# fmt: on
