"""Which topics a fit to other such documents would probably not find again."""

import numpy as np
import pandas as pd
from scipy.special import entr

from .fitted import Fitted

LEAST_SUPPORT = 0.7  # at which half the topics of the tuning corpora come back


def topic_support(fitted: Fitted, n_tokens: float) -> pd.Series:
    """For each topic shown: its tokens per word, times the odds that its words are its own.

    The number of its words is its perplexity. The odds are (e − s) / (1 − e), where e is its mean
    share of the uses of its words, and s, its share of all tokens, is what chance would give.
    """
    topics, whole = fitted.shown, fitted.curated
    if len(whole.used) == 1:  # any fit finds the corpus's word frequencies
        return pd.Series(np.inf, topics)
    phi, shares = whole.topic_word[topics], whole.topic_shares[topics]
    tokens_per_word = n_tokens * shares / np.exp(entr(phi).sum(axis=1))
    own = shares * (phi**2 / np.maximum(whole.topic_shares @ whole.topic_word, 1e-30)).sum(axis=1)
    return pd.Series(tokens_per_word * (own - shares) / np.maximum(1 - own, 1e-9), topics)


def unstable_topics(fitted: Fitted, n_tokens: float) -> np.ndarray:
    """The topics shown that have too little support, the least first. The tokens are the fit's."""
    support = topic_support(fitted, n_tokens)
    return np.asarray(support[support < LEAST_SUPPORT].sort_values(kind="stable").index)
