"""Agreement with people's labels on short texts: Embedding, k-means and BERTopic.

The folder is that of ``benchmarks.corpora``, with the output of ``apt-cache dumpavail`` on Debian
12 as ``Packages``. The vectors are kept there too. Making them needs onnxruntime, huggingface_hub
and tokenizers below 0.23. A second table checks the intervals of a model with an Embedding.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

from hmdp_core import HMDP, Category, Embedding

from .corpora import CORPORA
from .harness import Options, as_markdown, record

ENCODER, ROWS, TOKENS, BATCH = "Xenova/all-MiniLM-L6-v2", 5_000, 48, 32

FEWEST = 50  # texts, for a label to count towards the number of topics
SHUFFLES = 15  # each needs a fit
SECTIONS = "admin editors electronics fonts games graphics mail math net science sound text video"


def _packages(folder: Path) -> pd.DataFrame:
    """One package of each source, in the sections that name a field and not a language."""
    entries = (folder / "Packages").read_text("utf-8").strip().split("\n\n")
    table = pd.DataFrame(dict(re.findall(r"(?m)^([\w-]+): (.*)", entry)) for entry in entries)
    table = table[table["Section"].isin(SECTIONS.split())]
    source = table["Source"].fillna(table["Package"]).str.split().str[0]
    return table[~source.duplicated()].rename(columns={"Description": "text"})


class Labelled(NamedTuple):
    """``part`` 1 starts at the middle of the shuffled rows, so that it shares no text with 0."""

    read: Callable[[Path], pd.DataFrame]
    label: str
    tuning: bool
    part: int = 0

    def table(self, folder: Path) -> pd.DataFrame:
        table = self.read(folder).dropna(subset="text")
        table["text"] = table["text"].str.split(r"(?<=[a-z)]{3}[.!?])\s+(?=[A-Z])").str[0]
        table["text"] = table["text"].str.split().str[:30].str.join(" ")
        table = table.drop_duplicates("text").sample(frac=1, random_state=0)
        table = table.iloc[self.part * len(table) // 2 :].dropna(subset=self.label).head(ROWS)
        return table.reset_index(drop=True)


SETS = {
    "Debian packages by section": Labelled(_packages, "Section", True),
    "injuries by kind of event": Labelled(CORPORA["injuries"].read, "event_division", True),
    "health news by outlet": Labelled(CORPORA["health news"].read, "outlet", True),
    "sightings by shape": Labelled(CORPORA["sightings"].read, "shape", True),
    "leads by section": Labelled(CORPORA["leads"].read, "topic", False),
    "other injuries by industry": Labelled(CORPORA["injuries"].read, "naics2", False, 1),
}


def encode(texts: pd.Series) -> np.ndarray:
    """Mean-pooled unit vectors, from the encoder's 8-bit weights."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession, SessionOptions
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.enable_truncation(TOKENS)
    tokenizer.enable_padding()
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(hf_hub_download(ENCODER, "onnx/model_quantized.onnx"), options)
    order, vectors = np.argsort([sum(tokenizer.encode(t).attention_mask) for t in texts]), []
    for start in range(0, len(texts), BATCH):
        batch = tokenizer.encode_batch(texts.iloc[order[start : start + BATCH]].tolist())
        ids, mask = np.array([(one.ids, one.attention_mask) for one in batch]).swapaxes(0, 1)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        vectors.append((session.run(None, given)[0] * mask[..., None]).sum(axis=1))
    stacked = np.concatenate(vectors)[np.argsort(order)].astype(np.float32)
    return stacked / np.linalg.norm(stacked, axis=1, keepdims=True)


def _hmdp(texts: pd.Series, vectors: np.ndarray | None, n_topics: int, seed: int) -> np.ndarray:
    table = None if vectors is None else pd.DataFrame({"vector": list(vectors)})
    contexts = [] if vectors is None else [Embedding("vector")]
    model = HMDP(n_topics, contexts, merge_topics=False, random_state=seed, verbose=False)
    return np.asarray(model.fit(texts, table).transform(texts, table).argmax(axis=1))


def _bertopic(
    texts: pd.Series, vectors: np.ndarray, n_topics: int, seed: int, **options: Any
) -> np.ndarray:
    """An outlier goes to the topic whose mean vector is nearest, and Ward's method merges topics.

    topica's own merging, by words, leaves one topic with nine tenths of the texts.
    """
    import topica

    model = topica.BERTopic(seed=seed, **options)
    model.fit(texts.str.lower().str.findall(r"\w+").tolist(), vectors)
    labels = np.asarray(model.labels)
    means = normalize(pd.DataFrame(vectors).groupby(labels).mean().drop(-1, errors="ignore"))
    labels = np.where(labels < 0, (vectors @ means.T).argmax(axis=1), labels)
    return AgglomerativeClustering(min(n_topics, len(means))).fit_predict(means)[labels]


# From texts, vectors, the number of topics and a seed to each text's leading topic.
MODELS: dict[str, Callable[..., np.ndarray]] = {
    "HMDP, Embedding": _hmdp,
    "HMDP, no vectors": lambda texts, _, k, seed: _hmdp(texts, None, k, seed),
    "k-means": lambda _, x, k, seed: KMeans(k, n_init=10, random_state=seed).fit_predict(x),
    "BERTopic, k-means": lambda texts, x, k, seed: _bertopic(
        texts, x, k, seed, clusterer="kmeans", num_clusters=k
    ),
    "BERTopic, HDBSCAN": partial(_bertopic, min_samples=5),
}


class Data(NamedTuple):
    name: str
    texts: pd.Series
    vectors: np.ndarray
    labels: np.ndarray
    n_topics: int


def all_data(folder: Path) -> Iterator[Data]:
    """The held-out sets first."""
    for name, labelled in sorted(SETS.items(), key=lambda item: item[1].tuning):
        table, kept = labelled.table(folder), folder / f"{name}.npy"
        if not kept.exists():
            np.save(kept, encode(table["text"]))
        labels = pd.factorize(table[labelled.label])[0]
        n_topics = int((np.bincount(labels) >= FEWEST).sum())
        name += " (tuning)" if labelled.tuning else " (held out)"
        yield Data(name, table["text"], np.load(kept), labels, n_topics)


def fit(data: Data, model: str, seed: int) -> dict:
    start = process_time()
    topics = MODELS[model](data.texts, data.vectors, data.n_topics, seed)
    return {
        "Data": data.name,
        "K": data.n_topics,
        "model": model,
        "seed": seed,
        "nmi": round(normalized_mutual_info_score(data.labels, topics), 4),
        "seconds": round(process_time() - start, 1),
    }


def intervals(data: Data, seed: int) -> dict:
    """Differences between random halves, and shares by label against means of ``transform``."""
    stored, passed = np.random.default_rng(seed).integers(2, size=(2, len(data.texts)))
    table = pd.DataFrame(
        {"vector": list(data.vectors), "label": data.labels, "stored": stored, "passed": passed}
    )
    contexts = [Embedding("vector"), Category("stored")]
    model = HMDP(data.n_topics, contexts, merge_topics=False, random_state=seed, verbose=False)
    theta = model.fit(data.texts, table).transform(data.texts, table)
    gaps = {
        "Excludes 0, stored": model.difference("stored", 0, 1),
        "Excludes 0, passed": model.difference("passed", 0, 1, data.texts, table),
    }
    shares = model.prevalence("label", data.texts, table).query(f"documents >= {FEWEST}")
    means = pd.DataFrame(theta).groupby(data.labels).mean().to_numpy()
    means = means[shares["cluster"].astype(int), shares["topic"]]
    overall = theta.mean(axis=0)[shares["topic"]]
    return {
        "Data": data.name,
        **{name: gap.eval("lower > 0 or upper < 0").mean() for name, gap in gaps.items()},
        "Mean distance": (shares["share"] - means).abs().mean(),
        "Correlation": np.corrcoef(means - overall, shares["share"] - overall)[0, 1],
        "Slope": np.polyfit(means - overall, shares["share"] - overall, 1)[0],
    }


def summary(results: pd.DataFrame, checks: pd.DataFrame) -> str:
    cells = results.groupby(["Data", "K", "model"], sort=False)["nmi"].agg(
        lambda nmi: f"{nmi.mean():.3f} ± {nmi.std():.3f}".removesuffix(" ± nan")
    )
    table = cells.unstack(sort=False)[list(MODELS)].reset_index()
    seconds = results.groupby("model")["seconds"].median()[list(MODELS)]
    times = ["Median CPU seconds, without encoding", "", *seconds.round(1)]
    table = pd.DataFrame([*table.to_numpy().tolist(), times], columns=table.columns)
    means = checks.groupby("Data", sort=False).mean().map("{:.3f}".format).reset_index()
    return (
        "NMI with the labels: mean ± standard deviation over the seeds.\n\n"
        f"{as_markdown(table)}\n"
        f"Means of {SHUFFLES} fits with an `Embedding`. First, how often the 95% interval of "
        "`difference` between random halves excludes 0. Then `prevalence` by label against the "
        "label's mean of `transform`; correlation and slope are about each topic's overall mean."
        f"\n\n{as_markdown(means)}"
    )


def run(options: Options) -> str:
    sets, seeds = list(all_data(options.folder)), range(options.seeds)
    fits = record((fit(*one) for one in product(sets, MODELS, seeds)), options, ["Data", "model"])
    return summary(fits, pd.DataFrame(intervals(*one) for one in product(sets, range(SHUFFLES))))
