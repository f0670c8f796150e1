"""The tokens of a corpus, as both samplers read them."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from ..compiling import kernel

FIRST_SOURCE = 8_192
_1 = np.uint64(1)


class Tokens(NamedTuple):
    """Tokens by document and word, in B × B blocks: B runs of documents by B runs of words."""

    starts: np.ndarray  # (documents * B + 1,) uint64: first token of a document in a run of words
    words: np.ndarray  # (tokens,) uint32
    topics: np.ndarray  # (tokens,) uint16
    cuts: np.ndarray  # (B + 1,) uint64: first document of each run
    groups: np.ndarray  # (documents, contexts) uint32: the rows that add up to a document's prior


class Sources(NamedTuple):
    """Word distributions beside the topics, one for each cluster of some contexts.

    A token from source s has the topic number ``FIRST_SOURCE + s``. A *pair* is a cluster and a
    word that its documents have.
    """

    pairs: np.ndarray  # (tokens, sources) uint32
    clusters: np.ndarray  # (documents, sources) uint32
    odds: np.ndarray  # (documents, sources) float32: of a token's being from there, against topics
    counts: np.ndarray  # (pairs,) float32
    smoothing: np.ndarray  # (pairs,) float32: β_f b_t
    masses: np.ndarray  # (clusters,) float64: the cluster's tokens, plus β_f


@kernel()
def document_seats(tokens: Tokens, offsets: np.ndarray, seats: np.ndarray) -> None:
    """Add to ``seats[offsets[k] + i]`` the number of documents with n_mk > i."""
    starts, _, topics, cuts, _ = tokens
    blocks, place = uint64(len(cuts) - 1), offsets.copy()
    for document in range(cuts[-1]):
        first, last = starts[document * blocks], starts[(document + _1) * blocks]
        for token in range(first, last):
            if topics[token] < FIRST_SOURCE:
                seats[place[topics[token]]] += 1
                place[topics[token]] += _1
        for token in range(first, last):
            if topics[token] < FIRST_SOURCE:
                place[topics[token]] = offsets[topics[token]]
