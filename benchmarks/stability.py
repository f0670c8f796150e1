"""Whether the topics that the report flags as unstable come back in a fit to other documents.

Two disjoint samples of a corpus are each fitted from the default start and from a random one, all
with different seeds. The topics of each default fit are looked for in both fits of the other
sample. The measure and its threshold were chosen on the tuning corpora.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from hmdp_core import HMDP
from hmdp_core.analysis.stability import LEAST_SUPPORT, topic_support
from hmdp_core.evaluation import stability

from .corpora import CORPORA
from .harness import Options, as_markdown

BACK = 0.4  # the stability at which two topics have about half their top words in common
TOP_WORDS = 8
SETTINGS = {  # the documents in a sample, and K
    "gadarian": [(170, 3), (170, 10)],
    "bundestag": [(500, 10), (500, 30)],
    "paragraphs": [(1_000, 20), (6_000, 20), (6_000, 50)],
    "articles": [(300, 20), (1_500, 20), (1_500, 50)],
    "health news": [(2_000, 20), (10_000, 20), (10_000, 50), (30_000, 50)],
    "congreso": [(500, 10), (500, 30)],
    "injuries": [(1_000, 20), (10_000, 20), (10_000, 50)],
    "sightings": [(2_000, 20), (20_000, 20), (20_000, 50)],
    "leads": [(1_000, 20), (4_500, 20), (4_500, 50)],
}


def looked_for(model: HMDP, other: HMDP) -> pd.DataFrame:
    """By topic. ``words`` is a second verdict, which rare words have no part in."""
    support = topic_support(model.fitted_, model._word_totals.sum())
    ours, theirs = (one.top_words(TOP_WORDS).apply(set, axis=1) for one in (model, other))
    columns = {
        "support": support,
        "back": stability([model, other])["stability"] >= BACK,
        "words": ours.map(lambda one: 2 * max(len(one & two) for two in theirs) >= TOP_WORDS),
    }
    return pd.concat(columns, axis=1, join="inner")


def trials(folder: Path, name: str) -> Iterator[pd.DataFrame]:
    corpus = CORPORA[name]
    table = corpus.read(folder).sample(frac=1, random_state=0)
    template = {"language": corpus.language, "n_jobs": 1, "verbose": False}
    for size, n_topics in SETTINGS[name]:
        starts = product([table[:size], table[size : 2 * size]], ["spectral", "random"])
        fits = [
            HMDP(n_topics, corpus.contexts, init=init, random_state=seed)
            .set_params(**template)
            .fit(sample["text"], sample)
            for seed, (sample, init) in enumerate(starts)
        ]
        for first, second in [(0, 2), (0, 3), (2, 0), (2, 1)]:
            found = looked_for(fits[first], fits[second])
            yield found.assign(name=name, tuning=corpus.tuning, start=fits[second].init)


def summary(label: str, rows: pd.DataFrame) -> dict[str, object]:
    flagged = rows["support"] < LEAST_SUPPORT
    shares = {
        "Flagged": flagged.mean(),
        "Flagged that come back": rows["back"][flagged].mean(),
        "Others that come back": rows["back"][~flagged].mean(),
    }
    auc = roc_auc_score(rows["back"], rows["support"]) if rows["back"].nunique() > 1 else None
    cells = {name: "" if pd.isna(share) else f"{share:.0%}" for name, share in shares.items()}
    return {"Data": label, "Trials": len(rows), **cells, "AUC": "" if auc is None else f"{auc:.2f}"}


def run(options: Options) -> str:
    folder = options.folder
    rows = pd.concat([one for name in SETTINGS for one in trials(folder, name)], ignore_index=True)
    held = rows[~rows["tuning"]]
    parts = {
        "All tuning corpora": rows[rows["tuning"]],
        **{str(name): some for name, some in held.groupby("name")},
        "All held-out corpora": held,
        **{f"Held out, {start!s} start": some for start, some in held.groupby("start")},
        "Held out, by half the top words": held.assign(back=held["words"]),
    }
    return as_markdown(summary(*part) for part in parts.items())
