"""Which topics come back in other fits."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.utils.validation import check_is_fitted


def shares_of(model: Any) -> np.ndarray:
    """Each topic's share of the training words, or equal shares for a model that keeps none."""
    n_topics = len(model.topic_word_)
    return getattr(model, "topic_shares_", np.full(n_topics, 1 / n_topics))


def stability(models: Iterable[Any]) -> pd.DataFrame:
    """For each topic of the first model, how well the others reproduce it.

    Two topics are alike if they depart from the corpus's word frequencies in the same direction:
    1 is the same, and 0 is unrelated, so common words alone make no match. Each other model's
    topics are paired one to one with the first's, for the highest sum. A topic left without a
    partner scores 0, and empty topics are left out. Vocabularies are matched by their words.

    Returns
    -------
    DataFrame
        By topic: ``stability`` (the mean over the other models), ``worst`` (the lowest), and
        ``match_1``, ``match_2``, ...: the topic's partner in each. If the first model is curated,
        its hidden topics are left out, and ``name`` has its names.

    Examples
    --------
    >>> from hmdp_core import LDA
    >>> texts = ["goal match", "vote law"] * 50
    >>> fits = [LDA(2, random_state=seed).fit(texts) for seed in range(3)]
    >>> stability(fits)["stability"].round(2).tolist()
    [1.0, 1.0]
    """
    fits = list(models) if isinstance(models, Iterable) else [models]
    if len(fits) < 2:
        raise ValueError("stability needs a list of at least two fitted models")
    for fit in fits:
        check_is_fitted(fit)
    topics, directions = _directions(fits[0])
    words = pd.Index(fits[0].vocabulary_)
    scores = np.zeros((len(topics), len(fits) - 1))
    matches = {}
    for i, fit in enumerate(fits[1:], 1):
        columns = words.get_indexer(pd.Index(fit.vocabulary_))
        shared = columns >= 0
        if not shared.any():
            raise ValueError(f"models 0 and {i} have no word in common")
        theirs, others = _directions(fit)
        alike = np.clip(directions[:, columns[shared]] @ others[:, shared].T, 0, 1)
        rows, partners = linear_sum_assignment(alike, maximize=True)
        scores[rows, i - 1] = alike[rows, partners]
        matches[f"match_{i}"] = pd.Series(theirs[partners], topics[rows], dtype="Int64")
    summary = {"stability": scores.mean(axis=1), "worst": scores.min(axis=1)}
    table = pd.DataFrame(summary | matches, index=pd.Index(topics, name="topic"))
    if (names := getattr(fits[0], "topic_names_", None)) is None:
        return table
    table = table[table.index.isin(names.index)]
    if (names != "").any():
        table.insert(0, "name", names)
    return table


def _directions(model: Any) -> tuple[np.ndarray, np.ndarray]:
    """The topics that are not empty, and unit vectors for how they differ from the corpus."""
    shares = shares_of(model)
    topics = np.flatnonzero(shares > 0)
    # Square roots give rare and common words about the same noise.
    roots, corpus = np.sqrt(model.topic_word_[topics]), np.sqrt(shares @ model.topic_word_)
    away = roots - np.outer(roots @ corpus, corpus)
    lengths = np.linalg.norm(away, axis=1, keepdims=True)
    # A topic that is just the corpus has no direction; rounding must not give it one.
    return topics, np.divide(away, lengths, out=np.zeros_like(away), where=lengths > 1e-6)
