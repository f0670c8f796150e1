"""Simulated mails in the shape of the thesis's largest corpus (section 4.5.3), with a known truth.

Each mail draws its topic shares from a Dirichlet distribution whose mean mixes five contexts.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from scipy.special import softmax

from hmdp_core import Category, Cycle, Timeline
from hmdp_core.contexts import Context

N_MAILS, N_TOPICS, N_CLUSTERS, N_LISTS = 3_381_285, 50, 1_000, 1_730
N_WORDS, MEAN_LENGTH, CONCENTRATION = 20_000, 100, 5.0
WEIGHTS = {"time": 0.6, "time:week": 0.2, "time:day": 0.1, "time:year": 0.1, "list": 0.0}
# Each part of the week has topics of its own.
WEEKLY = {"office hours": range(10), "weekday nights": range(10, 20), "weekend": range(20, 30)}
PART_ROWS = 25_000
_FIRST_DAY, _SPAN = pd.Timestamp("1995-01-01"), pd.Timedelta(days=7305)
_SLOTS = 2**18  # a topic is a table of words, so that a draw is one look-up


def contexts() -> list[Context]:
    cycles = (Cycle("time", period, n_clusters=N_CLUSTERS) for period in ("week", "day", "year"))
    return [Timeline("time", n_clusters=N_CLUSTERS), *cycles, Category("list")]


class Mails:
    """The seed fixes the topics and the contexts' effects, whatever the number of mails.

    At the default ``likeness``, two topics overlap as much as those of real news articles do:
    their median Bhattacharyya coefficient is 0.43.
    """

    def __init__(self, seed: int = 0, likeness: float = 300) -> None:
        self.seed, rng = seed, np.random.default_rng(seed)
        # Seven letters and a space fill one integer, so an array of them is already text.
        digits = np.unravel_index(rng.choice(26**7, N_WORDS, replace=False), [26] * 7)
        letters = np.column_stack([*np.add(digits, ord("a")), np.full(N_WORDS, ord(" "))])
        self._spelled = letters.astype(np.uint8).view(np.uint64)[:, 0]
        self.words = pd.Index(np.strings.strip(self._spelled.view("S8").astype(str)))
        topics = rng.dirichlet(likeness * _zipf(N_WORDS), N_TOPICS)
        middles = (np.arange(_SLOTS) + 0.5) / _SLOTS
        self._slots = np.array([row.searchsorted(middles) for row in topics.cumsum(1)], np.uint16)
        self.topics = np.array([np.bincount(row, minlength=N_WORDS) for row in self._slots])
        self.topics = self.topics / _SLOTS

        self._heydays = rng.permutation(np.linspace(0, 1, N_TOPICS))
        self._cycles = {one.name_: one for one in contexts() if isinstance(one, Cycle)}
        # A smooth day would be part of the week, and a smooth year part of the timeline. No model
        # could tell their weights apart, so each of their clusters gets a draw of its own.
        self._by_cluster = {
            name: rng.dirichlet(np.full(N_TOPICS, 0.1), N_CLUSTERS)
            for name in ("time:day", "time:year")
        } | {"time:week": _week()}

    def write(self, folder: Path, n_mails: int, n_parts: int | None = None) -> np.ndarray:
        """Parquet parts in the order of time. Returns the true mean shares through the week."""
        folder.mkdir(parents=True)
        sums = np.zeros((N_CLUSTERS, N_TOPICS))
        for n, rows in enumerate(
            np.array_split(range(n_mails), n_parts or -(-n_mails // PART_ROWS))
        ):
            rng = np.random.default_rng([self.seed, n_mails, n])
            progress = (rows + rng.random(len(rows))) / n_mails
            times = (_FIRST_DAY + pd.Index(np.sqrt(progress)) * _SPAN).floor("s")  # ever busier
            clusters = {
                name: (cycle.positions(times.to_frame(name="time")) * N_CLUSTERS).astype(int)
                for name, cycle in self._cycles.items()
            }
            means = WEIGHTS["time"] * softmax(
                -(((progress[:, None] - self._heydays) / 0.1) ** 2), 1
            )
            for name, cluster in clusters.items():
                means += WEIGHTS[name] * self._by_cluster[name][cluster]
            np.add.at(sums, clusters["time:week"], means)
            lists = np.strings.add(
                "list-", rng.choice(N_LISTS, len(rows), p=_zipf(N_LISTS)).astype(str)
            )
            table = pa.table({"text": self._texts(means, rng), "time": times, "list": lists})
            parquet.write_table(table, folder / f"part-{n}.parquet", use_dictionary=["list"])
        return np.asarray(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1))

    def _texts(self, means: np.ndarray, rng: np.random.Generator) -> pa.Array:
        shares = rng.gamma(CONCENTRATION * means)
        lengths = 1 + rng.negative_binomial(2, 2 / (MEAN_LENGTH + 1), len(means))
        counts = rng.multinomial(lengths, shares / shares.sum(axis=1, keepdims=True))
        topics = np.tile(np.arange(N_TOPICS), len(means)).repeat(counts.ravel())
        words = self._slots[topics, rng.integers(_SLOTS, size=len(topics))]
        starts = 8 * np.append(0, lengths.cumsum())
        return pa.LargeStringArray.from_buffers(
            len(means), pa.py_buffer(starts), pa.py_buffer(self._spelled[words])
        )


def _zipf(size: int) -> np.ndarray:
    weights = 1 / np.arange(3, size + 3)
    return np.asarray(weights / weights.sum())


def _week() -> np.ndarray:
    day, hour = np.divmod((np.arange(N_CLUSTERS) + 0.5) * 168 / N_CLUSTERS, 24)
    part = np.select([day >= 5, (hour >= 9) & (hour < 17)], [2, 0], 1)
    shares = np.array([np.isin(range(N_TOPICS), own) / len(own) for own in WEEKLY.values()])
    return np.asarray(shares[part])
