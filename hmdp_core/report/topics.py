"""What the page shows of each topic, apart from its shares by group."""

from typing import Any

import numpy as np

from .results import Results
from .typical import typical_documents
from .wording import shortened

MOST_TOPICS = 200
N_LIKELIEST, N_EXCLUSIVE, N_RELATED = 50, 20, 3
_ALIKE, _TOGETHER = 0.3, 0.1  # the least overlap of words, and correlation, that is worth telling


def shown_topics(results: Results) -> np.ndarray:
    """The largest first."""
    order = np.argsort(-results.overall[results.topics], kind="stable")
    return np.asarray(results.topics[order][:MOST_TOPICS])


def topics_of(results: Results, topics: np.ndarray) -> list[dict[str, Any]]:
    """A word comes with its probability in the topic, and in all topics together."""
    model, curated = results.model, results.model.fitted_.curated
    likeliest, exclusive = model.top_columns(N_LIKELIEST), model.top_columns(N_EXCLUSIVE, by="frex")
    phi, common = curated.topic_word, curated.topic_shares @ curated.topic_word
    roots = np.sqrt(phi[topics], dtype=np.float32)
    overlap, together = roots @ roots.T, np.zeros((len(topics),) * 2)  # Bhattacharyya's coefficient
    if len(results.correlations):
        places = np.searchsorted(results.topics, topics)
        together = np.nan_to_num(results.correlations[np.ix_(places, places)])
    quotes = typical_documents(results, topics) if results.quoting else [[]] * len(topics)

    def related(strengths: np.ndarray, own: int, least: float) -> list[tuple[int, float]]:
        best = [n for n in np.argsort(-strengths) if n != own and strengths[n] >= least]
        return [(int(topics[n]), round(float(strengths[n]), 2)) for n in best[:N_RELATED]]

    def word(column: int) -> str:
        return shortened(model.vocabulary_[column], 40)

    return [
        {
            "number": int(k),
            "column": int(np.searchsorted(curated.used, k)),
            "name": model.topic_names_[k],
            "share": float(results.overall[k]),
            "words": [
                (word(w), float(f"{phi[k, w]:.4g}"), float(f"{common[w]:.4g}"))
                for w in dict.fromkeys([*likeliest[k], *exclusive[k]])
            ],
            "exclusive": [*map(word, exclusive[k])],
            "quotes": [one._asdict() for one in quotes[n]],
            "alike": related(overlap[n], n, _ALIKE),
            "together": related(together[n], n, _TOGETHER),
            "unstable": bool(k in results.unstable),
            "at": point,
        }
        for n, (k, point) in enumerate(zip(topics, _on_plane(overlap), strict=True))
    ]


def _on_plane(overlap: np.ndarray) -> list[Any]:
    """By t-SNE of Hellinger distances. Sparse topics are all far apart, so PCA heaps them."""
    if len(overlap) < 6:
        return [None] * len(overlap)
    from sklearn.manifold import TSNE

    embedding = TSNE(
        perplexity=min(10, len(overlap) / 3), max_iter=400, metric="precomputed", init="random",
        method="exact", random_state=0,
    )  # fmt: skip
    distances = np.sqrt(np.maximum(1 - overlap.astype(float), 0))
    return list(embedding.fit_transform(distances).astype(float).round(3).tolist())
