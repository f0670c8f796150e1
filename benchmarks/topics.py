"""n_topics="auto" against people's labels, and against the topics of simulated corpora.

No fit sees a label. A document's leading topic is compared with its label by normalised and by
adjusted mutual information; only the latter does not grow with K by chance.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from hmdp_core import HMDP
from hmdp_core.inference.constants import AUTO_TOPICS
from hmdp_core.inference.graph import Corpus
from hmdp_core.inference.start import Spectrum
from hmdp_core.text import Counted

from .corpora import CORPORA, Planted
from .harness import Options, as_markdown

GRID = (5, 10, 20, 40, 80)
LABELS = {"leads": ["topic"], "injuries": ["event_division", "event"], "sightings": ["shape"]}
MEASURES = {"NMI": normalized_mutual_info_score, "AMI": adjusted_mutual_info_score}


def model(n_topics: Any) -> HMDP:
    return HMDP(n_topics, random_state=0, n_jobs=1, verbose=False)


def read(folder: Path, name: str) -> tuple[pd.DataFrame, Counted]:
    corpus = CORPORA[name]
    table = corpus.read(folder)
    table = table.sample(corpus.rows, random_state=0) if corpus.rows else table
    return table, HMDP(language=corpus.language).learn_words(table["text"])


def chosen(folder: Path) -> Iterator[dict]:
    for name in CORPORA:
        counts = read(folder, name)[1].counts
        start = time.process_time()
        fitted = model("auto").fit(counts)
        middle = time.process_time()
        Spectrum(Corpus(counts, np.zeros((counts.shape[0], 1), int)), AUTO_TOPICS).n_main()
        times = {
            "Choosing, CPU s": time.process_time() - middle,
            "Whole fit, CPU s": middle - start,
        }
        yield {"Data": name, "K": len(fitted.topic_word_)} | times


def labelled(folder: Path) -> Iterator[dict]:
    for name, columns in LABELS.items():
        table, counted = read(folder, name)
        shares = {k: model(k).fit_transform(counted.counts) for k in ("auto", *GRID)}
        for column in columns:
            known, labels = table[column].notna().to_numpy(), table[column].dropna()
            row = {"Data": f"{name}: {column}", "Labels": labels.nunique()}
            row["K"] = shares["auto"].shape[1]
            for measure, score in MEASURES.items():
                by_k = {k: score(labels, x[known].argmax(axis=1)) for k, x in shares.items()}
                best = max(GRID, key=by_k.__getitem__)
                row[measure] = f"{by_k['auto']:.3f}"
                row[f"Best {measure} (K)"] = f"{by_k[best]:.3f} ({best})"
            yield row


def planted(folder: Path) -> Iterator[dict]:
    source = model(60).set_params(max_iter=48, merge_topics=False)
    topics = source.fit(read(folder, "paragraphs")[1].counts).topic_word_
    for length, common in [(10, 0.0), (50, 0.0), (50, 0.5), (200, 0.3)]:
        row: dict[str, Any] = {"Data": f"{length} words, {common:.0%} common"}
        for size in (3, 5, 10, 20, 40):
            some = np.random.default_rng(size + 1).permutation(topics)[:size]
            counts = Planted(some, length, common, seed=1).counts
            # K is chosen before the first sweep.
            fitted = model("auto").set_params(max_iter=8).fit(counts)
            row[f"K = {size}"] = len(fitted.topic_word_)
        yield row


def run(options: Options) -> str:
    model(2).fit(["goal match", "vote law"])  # loads the kernels
    tables = [pd.DataFrame(part(options.folder)).round(1) for part in (chosen, labelled, planted)]
    return "\n".join(map(as_markdown, tables))
