"""Simulated corpora in which each cluster's mean topic shares are known exactly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

N_PERIODS, N_NULL = 10, 4


@dataclass(frozen=True)
class Setting:
    """Documents have a ``group``, a ``period`` and a ``null`` level, which changes nothing."""

    documents: int = 2_000
    length: int = 20  # the mean; lengths are 1 + Poisson
    topics: int = 5
    truncation: int | None = None
    words: int = 1_000
    groups: int = 4
    overlap: str = "background"  # or "none", "sparse" or "dense"; see World.phi
    concentration: float = 2.0
    confounding: float = 0.0  # how strongly groups prefer early or late periods
    logistic: bool = False  # draw shares as the STM assumes, rather than as the HMDP does


class World:
    """Topics and effects, drawn from the seed, and one corpus drawn from them."""

    def __init__(self, setting: Setting, seed: int) -> None:
        self.setting, self.rng = setting, np.random.default_rng(seed)
        k, turn = setting.topics, np.linspace(-1, 1, N_PERIODS)
        lean = np.resize([1, -1], setting.groups)
        self.cells = softmax(setting.confounding * np.outer(lean, turn), axis=1) / setting.groups
        by_group = self.rng.dirichlet(np.ones(k), setting.groups)[:, None]
        by_period = softmax(1.5 * np.cos(2 * turn[:, None] + self.rng.uniform(0, 7, k)), axis=1)
        if setting.logistic:
            self.logits = 0.5 * np.log(by_group) + 0.7 * np.log(by_period)
            noise = self.rng.normal(0, 1.5, (2_000, 1, 1, k))
            self.means = softmax(self.logits + np.concatenate([noise, -noise]), axis=3).mean(axis=0)
        else:
            self.means = 0.45 * by_group + 0.45 * by_period + 0.1 / k
        self.counts, self.table = self.draw()

    @cached_property
    def phi(self) -> np.ndarray:
        """Zipf's law within a topic's own words, or over words that all topics may use."""
        k, n_words, overlap = self.setting.topics, self.setting.words, self.setting.overlap
        zipf = 1 / (3 + np.arange(n_words) // k)
        own = zipf * (np.arange(n_words) % k == np.arange(k)[:, None])
        common = np.arange(n_words) // k % 2 == 0
        weights = {
            "none": own,
            "background": np.where(common, zipf / k, own),  # half of each topic is common to all
            "sparse": zipf * self.rng.gamma(0.1, size=own.shape),
            "dense": zipf * self.rng.gamma(1.0, size=own.shape),  # no word marks a topic
        }[overlap]
        return weights / weights.sum(axis=1, keepdims=True)

    def draw(self) -> tuple[sparse.csr_array, pd.DataFrame]:
        """A corpus, and its metadata."""
        setting, rng, size = self.setting, self.rng, self.setting.documents
        cell = rng.choice(self.cells.size, size, p=self.cells.ravel())
        group, period = np.divmod(cell, N_PERIODS)
        if setting.logistic:
            shares = np.exp(rng.normal(self.logits[group, period], 1.5))
        else:
            shares = rng.gamma(setting.concentration * self.means[group, period]) + 1e-300
        shares /= shares.sum(axis=1, keepdims=True)
        by_topic = rng.multinomial(1 + rng.poisson(setting.length - 1, size), shares).T
        rows = np.concatenate([np.repeat(np.arange(size), n) for n in by_topic])
        pairs = zip(by_topic.sum(axis=1), self.phi, strict=True)
        words = np.concatenate([rng.choice(setting.words, n, p=topic) for n, topic in pairs])
        counts = sparse.csr_array((np.ones_like(rows), (rows, words)), shape=(size, setting.words))
        null = rng.integers(N_NULL, size=size)
        return counts, pd.DataFrame({"group": group, "period": period, "null": null})

    def prevalence(self, name: str) -> np.ndarray:
        """The population's mean shares, by level and topic."""
        mass = self.cells[:, :, None] * self.means
        by_level = {
            "group": mass.sum(axis=1),
            "period": mass.sum(axis=0),
            "null": np.tile(mass.sum(axis=(0, 1)), (N_NULL, 1)),
        }[name]
        return by_level / by_level.sum(axis=1, keepdims=True)

    def adjusted(self, a: int, b: int) -> np.ndarray:
        """Group a less group b within periods, which weigh as they do in a regression."""
        weights = 1 / (1 / self.cells[a] + 1 / self.cells[b])
        return weights @ (self.means[a] - self.means[b]) / weights.sum()

    def match(self, topic_word: np.ndarray) -> np.ndarray:
        """The fitted topic for each true one."""
        return linear_sum_assignment(self._distances(topic_word))[1]

    def recovered(self, topic_word: np.ndarray) -> bool:
        """Whether each true topic has a fitted one that is nearer to it than to any other."""
        distances = self._distances(topic_word)[:, self.match(topic_word)]
        own = np.arange(len(distances))
        return bool(
            (distances.argmin(axis=0) == own).all() & (distances.argmin(axis=1) == own).all()
        )

    def _distances(self, topic_word: np.ndarray) -> np.ndarray:
        return np.abs(self.phi[:, None] - topic_word).sum(axis=2)
