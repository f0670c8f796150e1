"""Simulated mails in parts, and what it means for two models to be the same."""

import numpy as np
import pandas as pd
from planted import WORDS_A_TOPIC, draw_counts

from hmdp_core import HMDP, Category, Timeline

N_TOPICS, SIZE, LENGTH = 6, 4_000, 12
WORDS = np.array([f"w{n:02}" for n in range(N_TOPICS * WORDS_A_TOPIC)], dtype=object)
A_TENTH = SIZE * LENGTH // 10


def mails(seed=0, size=SIZE):
    """Sorted by time. Each third of the year, and each desk, has a topic of its own."""
    rng, day = np.random.default_rng(seed), np.arange(size) * 360 // size
    desk, topic = rng.integers(3, size=size), np.eye(N_TOPICS)
    counts = draw_counts(0.05 + topic[desk] + topic[3 + day // 120], rng, LENGTH).toarray()
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "text": [" ".join(np.repeat(WORDS, row)) for row in counts],
            "time": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "desk": np.array(["law", "sport", "tax"])[desk],
            "noise": rng.integers(20, size=size),
        }
    )


def write_parts(table, folder, n_parts=4, kind="parquet"):
    folder.mkdir()
    for n, rows in enumerate(np.array_split(np.arange(len(table)), n_parts)):
        getattr(table.iloc[rows], f"to_{kind}")(folder / f"part-{n}.{kind}", index=False)
    return folder


def new_model(**options):
    """Its ``max_iter`` leaves a stream's sample enough sweeps to be sampled."""
    contexts = [Timeline("time"), Category("desk"), Category("noise")]
    return HMDP(N_TOPICS + 2, contexts, **{"random_state": 0, "max_iter": 136} | options)


def assert_same(model, other):
    np.testing.assert_array_equal(model.topic_word_, other.topic_word_)
    for name in ("context_weights_", "concentrations_", "history_"):
        pd.testing.assert_series_equal(getattr(model, name), getattr(other, name), check_exact=True)
    pd.testing.assert_frame_equal(model.draws_, other.draws_, check_exact=True)
    pd.testing.assert_frame_equal(model.importance(), other.importance(), check_exact=True)
    ours, theirs = model.prevalence("desk"), other.prevalence("desk")
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
