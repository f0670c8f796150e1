"""Merge topics that the data do not tell apart. Single tokens would take for ever to do it."""

import numpy as np
from scipy.sparse import csr_array

from ..kernels.gibbs.merging import log_gain
from ..kernels.layout import sort_by_key
from .chain import Chain
from .constants import MINOR_SHARE, NATS_A_TOKEN, NATS_A_WORD
from .state import Priors


def merge_alike(chain: Chain, parts: np.ndarray, priors: Priors, fewest: float) -> np.ndarray:
    """Try each topic with its nearest, by words and by documents. Returns what each becomes.

    At least ``fewest`` topics stay.
    """
    topics, words, documents = chain.tokens.topics, chain.tokens.words, chain.documents()
    order, starts = sort_by_key(topics, len(chain.totals))
    pairs = np.vstack([_nearest(column[order], starts) for column in (words, documents)])
    pairs = np.unique(np.sort(pairs, axis=1), axis=0)
    gains = np.empty(len(pairs))
    for index, pair in enumerate(pairs):
        both = np.sort(np.concatenate([order[starts[k] : starts[k + 1]] for k in pair]))
        sides = (topics[both] == pair[1]).astype(np.uint8)
        alpha = priors.alpha * parts[:, pair].take(chain.tokens.groups[documents[both], 0], axis=0)
        gain = log_gain(
            documents[both], words[both], sides, alpha, priors.beta, len(chain.frequencies)
        )
        small, large = pair[np.argsort(chain.totals[pair])]
        if chain.totals[small] < MINOR_SHARE * len(words):
            n_words = len(np.unique(words[order[starts[small] : starts[small + 1]]]))
            gain -= NATS_A_WORD * n_words * (1 - chain.totals[small] / chain.totals[large])
        gains[index] = gain / chain.totals[small]
    # A topic may take in several smaller ones, but not in the round in which it goes itself.
    becomes, grown = np.arange(len(chain.totals)), np.zeros(len(chain.totals), bool)
    left = np.count_nonzero(chain.totals)
    for pair in pairs[np.argsort(gains)[: (gains < NATS_A_TOKEN).sum()]]:
        small, large = pair[np.argsort(chain.totals[pair])]
        if (becomes[pair] == pair).all() and not grown[small] and left - 1 >= fewest:
            becomes[small], grown[large] = large, True
            left -= 1
    return becomes


def _nearest(columns: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each topic, with the one whose tokens are spread over the columns most like its own."""
    sizes = np.diff(starts)
    used = np.flatnonzero(sizes)
    shares = csr_array((1 / sizes.repeat(sizes), columns, starts))[used]
    shares.sum_duplicates()
    overlap = (shares.sqrt() @ shares.sqrt().T).toarray()
    np.fill_diagonal(overlap, -1)
    pairs = np.column_stack([used, used[overlap.argmax(axis=1)]])
    return pairs[pairs[:, 0] != pairs[:, 1]]
