"""Time each step from topics to evidence beside the fit, in CPU seconds on simulated texts.

The texts have ten words from twenty topics, and come ten to an author.
"""

import warnings
from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from hmdp_core import HMDP, Category, Embedding, Ordinal, Tags, Timeline, compare_topic_counts, text

from .harness import Options, as_markdown

N_TOPICS, LENGTH, WORDS_A_TOPIC = 20, 10, 500
FORMULA = "party + bs(age, df=6)"


def simulated(size: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    party, pairs = rng.integers(2, size=size), rng.integers(N_TOPICS, size=(size, 2))
    pairs[:, 0] = np.minimum(pairs[:, 0] + party * (pairs[:, 0] % 2 == 0), N_TOPICS - 1)
    topics = np.take_along_axis(pairs, (rng.random((size, LENGTH)) < 0.3).astype(int), axis=1)
    ranks = (WORDS_A_TOPIC ** rng.random((size, LENGTH))).astype(int)  # Zipf's law
    words = np.array([[f"t{k}w{r}" for r in range(WORDS_A_TOPIC)] for k in range(N_TOPICS)], object)
    vectors = rng.normal(size=(N_TOPICS, 64))[pairs[:, 0]] + rng.normal(size=(size, 64))
    return pd.DataFrame(
        {
            "text": [" ".join(row) for row in words[topics, ranks]],
            "party": np.array(["left", "right"])[party],
            "age": rng.uniform(18, 80, size),
            "time": pd.to_datetime(rng.integers(10**9, 15 * 10**8, size), unit="s"),
            "author": np.arange(size) // 10,
            "tags": [f"k{a};k{b}" for a, b in rng.integers(100, size=(size, 2))],
            "vector": list(vectors.astype(np.float32)),
        }
    )


def steps(table: pd.DataFrame) -> dict[str, Callable[[], object]]:
    """In order: the first fits the model that the others ask."""
    given: dict[str, Any] = {"contexts": [Category("party")], "random_state": 0, "verbose": False}
    model, data = HMDP(N_TOPICS, **given), (table["text"], table)
    long = table.groupby(table.index // 100)["text"].agg(". ".join).to_frame()

    def read(context: Any) -> Callable[[], object]:
        return lambda: context.fit(table).groups(table)

    return {
        "**`fit`**": lambda: model.fit(*data),
        "`fit` with `seeds`": lambda: HMDP(N_TOPICS, seeds={"A": ["t0w1"]}, **given).fit(*data),
        '`fit` with `n_topics="auto"`': lambda: HMDP("auto", **given).fit(*data),
        "`effects`": lambda: model.effects(FORMULA, *data),
        "`effects` with `cluster`": lambda: model.effects(FORMULA, *data, cluster="author"),
        "`trend`": lambda: model.trend(FORMULA, "age", *data),
        "`prevalence` of a column, with `cluster`": lambda: model.prevalence(
            "age", *data, cluster="author"
        ),
        "`difference` with `cluster`": lambda: model.difference(
            "party", "left", "right", *data, cluster="author"
        ),
        "`wording`": lambda: model.wording(0, "party", "left", "right", *data),
        "`typical_documents`": lambda: model.typical_documents(0, *data),
        "`topic_correlations`": lambda: model.topic_correlations(*data),
        "`curate`, then `prevalence`": lambda: model.curate(merge=[[0, 1]]).prevalence("party"),
        "`passages`, of a hundredth as many long texts": lambda: text.passages(long, "text"),
        "`learn_words` with `max_df`": lambda: text.learn_words(table["text"], max_df=0.5),
        "`Tags`": read(Tags("tags")),
        "`Embedding`, 64 dimensions": read(Embedding("vector")),
        "`Timeline` with `period`": read(Timeline("time", period="month")),
        "`Ordinal` with `breaks`": read(Ordinal("age", breaks=[30, 65])),
        "`compare_topic_counts`": lambda: compare_topic_counts(model, *data, plot=False),
    }


def timed(size: int) -> dict[str, str]:
    times = {}
    for name, step in steps(simulated(size)).items():
        start = process_time()
        step()
        times[name] = f"{process_time() - start:.2f}"
        print(size, name, times[name], flush=True)
    return times


def run(options: Options) -> str:
    warnings.simplefilter("ignore")
    timed(300)  # loads the kernels
    columns = {f"{size:,} documents": timed(size) for size in options.sizes or (1_000, 1_000_000)}
    return as_markdown(pd.DataFrame(columns).rename_axis("Step").reset_index())
