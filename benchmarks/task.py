"""One table, split and counted once, so that every model gets the same problem."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from hmdp_core.contexts import Context, Cycle
from hmdp_core.evaluation import completion_perplexity, split_tokens
from hmdp_core.text import count_words, learn_words, stop_words_of

# A regression has a coefficient for each level and topic, and no neighbours to lean on.
FEATURE_LEVELS = 12


def tokens_of(counts: sparse.csr_array) -> list[list[str]]:
    """Documents for a peer, with column numbers for words."""
    words = np.repeat(counts.indices, counts.data).astype(str)
    return [part.tolist() for part in np.split(words, np.cumsum(counts.sum(axis=1))[:-1])]


@dataclass
class Task:
    """80% of the documents to train on; of the rest, half of each is shown and half is scored."""

    table: pd.DataFrame
    text: str
    contexts: list[Context]
    language: str = "en"

    def __post_init__(self) -> None:
        table = self.table.sample(frac=1, random_state=0)
        cut = int(0.8 * len(table))
        counts, self.vocabulary = learn_words(
            table[self.text][:cut], stop_words=stop_words_of(self.language)
        )
        has_words = counts.sum(axis=1) > 0  # the peers refuse or drop empty documents
        self.counts, self.train, self.test = counts[has_words], table[:cut][has_words], table[cut:]
        self.halves = split_tokens(count_words(self.test[self.text], self.vocabulary))

    def perplexity(self, topic_word: np.ndarray, prior: np.ndarray) -> float:
        """The one scorer. ``prior`` has one row, or a row for each test document."""
        topic_word = np.asarray(topic_word, dtype=float)
        return completion_perplexity(
            *self.halves, topic_word / topic_word.sum(axis=1, keepdims=True), np.asarray(prior)
        )

    @cached_property
    def tokens(self) -> list[list[str]]:
        """The training documents."""
        return tokens_of(self.counts)

    def in_columns(self, topic_word: Any, words: Any) -> np.ndarray:
        """A peer's topics, from its own order of ``tokens`` back to the task's."""
        return np.asarray(topic_word)[:, np.argsort([int(word) for word in words])]

    @cached_property
    def features(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The contexts as indicator columns, for the training and the test documents."""
        both, levels = pd.concat([self.train, self.test]), {}
        for context in map(clone, self.contexts):
            if "n_clusters" in context.get_params():
                weekly = isinstance(context, Cycle) and context.period == "week"
                context.set_params(n_clusters=7 if weekly else FEATURE_LEVELS)
            levels[context.name_] = context.fit(self.train).groups(both).astype(str)
        indicators = pd.get_dummies(pd.DataFrame(levels))
        indicators = indicators.loc[:, indicators[: len(self.train)].any()]
        return indicators[: len(self.train)], indicators[len(self.train) :]
