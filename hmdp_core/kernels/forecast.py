"""Predict each word of a document from the words before it, and from each context alone."""

from typing import NamedTuple

import numpy as np

from .compiling import kernel
from .lanes import LANES, load, spread, store, total


class Reading(NamedTuple):
    """Documents as sequences of tokens."""

    starts: np.ndarray  # (documents + 1,)
    words: np.ndarray  # (tokens,)
    cuts: np.ndarray  # (PIECES + 1,) first document of each piece


class Sources(NamedTuple):
    """Topic distributions that may predict a document."""

    topics: np.ndarray  # (distributions, topics)
    asked: np.ndarray  # (documents, sources) the rows of ``topics`` that predict each document
    priors: np.ndarray  # (documents, sources) how much of each is in the document's prior


@kernel(error_model="numpy")
def forecast(
    reading: Reading,
    sources: Sources,
    word_counts: np.ndarray,
    inverse_totals: np.ndarray,
    beta: float,
    out: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Set ``out`` to Σ_k π_k φ_kw for each source π (a row) and these documents' tokens.

    A last row has Σ_k n_mk φ_kw, where n_mk counts only the document's earlier tokens.
    """
    topics, asked, priors = sources
    width, n_sources = topics.shape[1], asked.shape[1]
    work = np.empty((3, width), np.float32)
    prior, seen, phi = 0, 1, 2
    for document in range(first, last):
        for k in range(0, width, LANES):
            mixed = spread(0)
            for source in range(n_sources):
                share = spread(priors[document, source])
                mixed = mixed + load(topics, asked[document, source], k) * share
            store(work, prior, k, mixed)
            store(work, seen, k, spread(0))
        for token in range(reading.starts[document], reading.starts[document + 1]):
            from_seen = from_prior = spread(0)
            for k in range(0, width, LANES):
                smoothed = load(word_counts, reading.words[token], k) + spread(beta)
                chance = store(work, phi, k, smoothed * load(inverse_totals, 0, k))
                from_seen = from_seen + chance * load(work, seen, k)
                from_prior = from_prior + chance * load(work, prior, k)
            out[n_sources, token] = total(from_seen)
            for source in range(n_sources):
                alone = spread(0)
                for k in range(0, width, LANES):
                    alone = alone + load(work, phi, k) * load(topics, asked[document, source], k)
                out[source, token] = total(alone)
            scale = spread(np.float32(1) / total(from_seen + from_prior))
            for k in range(0, width, LANES):
                before = load(work, seen, k)
                q = (before + load(work, prior, k)) * load(work, phi, k) * scale
                store(work, seen, k, before + q)
