"""Simulated corpora with known topics."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment

WORDS_A_TOPIC = 10


def true_topics(n_topics):
    """Topics with no word in common."""
    return np.kron(np.eye(n_topics), np.full(WORDS_A_TOPIC, 1 / WORDS_A_TOPIC))


def draw_counts(priors, rng, length=12):
    """A document for each row of Dirichlet parameters."""
    shares = np.array([rng.dirichlet(prior) for prior in priors])
    words = shares @ true_topics(priors.shape[1])
    return sparse.csr_array(rng.multinomial(length, words / words.sum(axis=1, keepdims=True)))


def one_context(seed=0, size=600, n_topics=4):
    """``desk`` favours one topic, and ``noise`` says nothing."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(n_topics, size=(size, 2)), columns=["desk", "noise"])
    return draw_counts(0.8 * np.eye(n_topics)[table["desk"]] + 0.2 / n_topics, rng), table


def match(model, n_topics):
    """The model's topic for each true one, and the largest total variation between them."""
    distance = np.abs(true_topics(n_topics)[:, None] - model.topic_word_).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distance)
    return columns, distance[rows, columns].max()
