"""Agreement with people's labels on short texts: Embedding, k-means and BERTopic.

    python -m benchmarks.embeddings FOLDER --out benchmarks/results/embeddings.csv

The folder is that of ``benchmarks.corpora``, with the output of ``apt-cache dumpavail`` on Debian
12 as ``Packages``. The vectors are kept there too. Making them needs onnxruntime, huggingface_hub
and tokenizers below 0.23.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

from hmdp_core import HMDP, Embedding

from .arguments import recording_parser
from .corpora import CORPORA
from .tables import as_markdown, publish, record

ENCODER, ROWS, TOKENS, BATCH = "Xenova/all-MiniLM-L6-v2", 5_000, 48, 32

FEWEST = 50  # texts, for a label to count towards the number of topics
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
    texts: pd.Series, vectors: np.ndarray, n_topics: int, seed: int, **options: object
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


def fits(folder: Path, n_seeds: int) -> Iterator[dict]:
    for name, labelled in SETS.items():
        table, kept = labelled.table(folder), folder / f"{name}.npy"
        if not kept.exists():
            np.save(kept, encode(table["text"]))
        labels, vectors = pd.factorize(table[labelled.label])[0], np.load(kept)
        n_topics = int((np.bincount(labels) >= FEWEST).sum())
        for model in MODELS:
            # BERTopic takes most of the time, which is better spent on the held-out sets.
            fewer = {"BERTopic, k-means": 1, "BERTopic, HDBSCAN": 0} if labelled.tuning else {}
            for seed in range(fewer.get(model, n_seeds)):
                start = process_time()
                topics = MODELS[model](table["text"], vectors, n_topics, seed)
                yield {
                    "Data": f"{name} ({'tuning' if labelled.tuning else 'held out'})",
                    "K": n_topics,
                    "model": model,
                    "seed": seed,
                    "nmi": round(normalized_mutual_info_score(labels, topics), 4),
                    "seconds": round(process_time() - start, 1),
                }


def summary(results: pd.DataFrame) -> str:
    cells = results.groupby(["Data", "K", "model"])["nmi"].agg(
        lambda nmi: f"{nmi.mean():.3f} ± {nmi.std():.3f}".removesuffix(" ± nan")
    )
    table = cells.unstack(fill_value="")[list(MODELS)].reset_index().astype(object)
    table = table.sort_values("Data", key=lambda x: x.str.contains("tuning"), kind="stable")
    seconds = results.groupby("model")["seconds"].median()[list(MODELS)]
    table.loc[len(table)] = ["Median CPU seconds, without encoding", "", *seconds.round(1)]
    caption = "NMI with the labels: mean ± standard deviation over the seeds, if several."
    return f"{caption}\n\n{as_markdown(table)}"


if __name__ == "__main__":
    parser = recording_parser(__doc__)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    record(fits(arguments.folder, arguments.seeds), arguments.out)
    publish(summary(pd.read_csv(arguments.out)), arguments.out)
