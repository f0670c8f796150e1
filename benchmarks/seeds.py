"""Seeded topics against people's labels, beside topica's KeyATM.

Both get the same counts, seeds and number of topics, and one thread. A document's label is
predicted by its largest seeded topic. Documents whose label has no seeds are fitted, not scored.
"""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from hmdp_core import HMDP
from hmdp_core.text import Counted

from .corpora import CORPORA
from .harness import Options, as_markdown

FREE_TOPICS = 5
# Written from the labels' names alone. The injuries' numbers are the divisions of OIICS 2.
SEEDS = {
    ("injuries", "event_division"): {
        "1": "assaulted attacked shot bitten animal",
        "2": "vehicle driving truck collision traffic",
        "3": "fire explosion exploded ignited flames",
        "4": "fell fall slipped tripped",
        "5": "exposure exposed heat chemical electrical",
        "6": "struck caught crushed equipment machine",
        "7": "lifting strain pulling pushing pain",
    },
    ("leads", "topic"): {
        "People": "born died politician writer actor",
        "Biology and health sciences": "species disease cells medical plants",
        "Geography": "city river region island capital",
        "Physical sciences": "chemical physics energy star element",
        "Society and social sciences": "social political law economic society",
        "Arts": "art music film novel painting",
        "Technology": "technology computer device engineering machine",
        "History": "history war empire century dynasty",
        "Everyday life": "food sport game clothing family",
        "Philosophy and religion": "philosophy religion god religious belief",
        "Mathematics": "mathematics theorem algebra geometry function",
    },
}


def ours(counted: Counted, seeds: dict, n_topics: int, seed: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = HMDP(n_topics, seeds=seeds, random_state=seed, n_jobs=1, verbose=False)
        return model.fit_transform(counted.counts, vocabulary=counted.words)


def key_atm(counted: Counted, seeds: dict, n_topics: int, seed: int) -> np.ndarray:
    from topica import KeyATM

    counts = counted.counts
    tokens = counted.words[np.repeat(counts.indices, counts.data)]
    documents = [one.tolist() for one in np.split(tokens, np.cumsum(counts.sum(axis=1))[:-1])]
    model = KeyATM(seeds, num_topics=n_topics, seed=seed)
    model.fit(documents, keep_theta_draws=False)
    return np.asarray(model.doc_topic)


def seed_counts(counted: Counted, seeds: dict, n_topics: int, seed: int) -> np.ndarray:
    """No model: a document's seed words, with ties broken at random."""
    hits = counted.counts @ np.array([np.isin(counted.words, some) for some in seeds.values()]).T
    return np.asarray(hits + np.random.default_rng(seed).random(hits.shape))


MODELS = {"HMDP": ours, "topica KeyATM": key_atm, "Counting the seeds": seed_counts}


def problem(folder: Path, name: str, column: str, rows: int) -> tuple[Counted, dict, np.ndarray]:
    """The counts, the seeds that they have, and the labels."""
    table = CORPORA[name].read(folder).sample(rows, random_state=0)
    counted = HMDP().learn_words(table["text"])
    kept, known = counted.counts.sum(axis=1) > 0, set(counted.words)
    seeds = {k: [w for w in some.split() if w in known] for k, some in SEEDS[name, column].items()}
    return counted._replace(counts=counted.counts[kept]), seeds, table[column].to_numpy(str)[kept]


def scores(shares: np.ndarray, seeds: dict, labels: np.ndarray) -> dict[str, float]:
    names = np.array(list(seeds))
    scored = np.isin(labels, names)
    truth, guess = labels[scored], names[shares[scored, : len(names)].argmax(axis=1)]
    return {
        "Accuracy": np.mean(truth == guess),
        "Macro-F1": f1_score(truth, guess, average="macro"),
    }


def fits(folder: Path, n_seeds: int, rows: int) -> Iterator[dict]:
    for name, column in SEEDS:
        counted, seeds, labels = problem(folder, name, column, rows)
        n_topics = len(seeds) + FREE_TOPICS
        ours(
            counted._replace(counts=counted.counts[:1000]), seeds, n_topics, 0
        )  # loads the kernels
        for model, fit in MODELS.items():
            for seed in range(n_seeds):
                start = time.process_time()
                shares = fit(counted, seeds, n_topics, seed)
                row = {"Data": name, "K": n_topics, "Model": model}
                spent = time.process_time() - start
                row |= scores(shares, seeds, labels) | {"CPU s": spent}
                print(*row.values(), flush=True)
                yield row


def run(options: Options) -> str:
    rows = pd.DataFrame(fits(options.folder, options.seeds, [*options.sizes, 2_000][0]))
    means = rows.groupby(["Data", "K", "Model"], sort=False).mean().round({"CPU s": 1}).round(3)
    return as_markdown(means.reset_index())
