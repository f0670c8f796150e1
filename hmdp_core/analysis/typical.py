"""The documents that show a topic best."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .. import text
from ..checks import whole_number
from ..inference.graph import Corpus
from .columns import contexts_in
from .fitted import Fitted
from .nesting import PASSAGE_OF, wholes_of

_ALIKE = 0.5  # of the words that two documents have between them
_CAUTION = 2.0  # standard errors that are taken off a share
_MOST_SKIPPED = 5_000  # for a topic; enough to get past a run of reposts
MOST_TYPICAL = 1_000  # each is compared with all the others


def typical_rows(
    shares: np.ndarray,
    counts: sparse.csr_array,
    topics: Iterable[int],
    n: int,
    wholes: np.ndarray | None = None,
) -> list[list[int]]:
    """For each topic, up to ``n`` rows that have most of it, by falling share.

    None has less than the average, repeats another, or is from the same one of the ``wholes``.
    """
    n_words = np.diff(counts.indptr)
    worded, chosen = np.flatnonzero(n_words), []
    for topic in topics:
        share = shares[worded, topic].astype(float)
        rows = worded[share * len(share) >= share.sum() * (1 - 1e-9)]
        rows = rows[np.argsort(-_at_least(shares[rows, topic], n_words[rows]), kind="stable")]
        if wholes is not None:
            rows = rows[~pd.Index(wholes[rows]).duplicated()]
        rows = _unlike(counts, rows[: n + _MOST_SKIPPED], n)
        chosen.append(rows[np.argsort(-shares[rows, topic], kind="stable")].tolist())
    return chosen


def _at_least(shares: np.ndarray, n_words: np.ndarray) -> np.ndarray:
    """Wilson's lower bound, so that few different words cannot win by luck."""
    doubt = _CAUTION**2 / n_words
    margin = np.sqrt(doubt * np.maximum(shares * (1 - shares), 0) + doubt**2 / 4)
    return np.asarray((shares + doubt / 2 - margin) / (1 + doubt))


def _unlike(counts: sparse.csr_array, rows: np.ndarray, n: int) -> np.ndarray:
    kept: dict[int, set[int]] = {}
    for row in rows.tolist():
        own = set(counts.indices[counts.indptr[row] : counts.indptr[row + 1]].tolist())
        if all(len(own & other) <= _ALIKE * len(own | other) for other in kept.values()):
            kept[row] = own
            if len(kept) == n:
                break
    return np.array([*kept], int)


def typical_documents(
    fitted: Fitted,
    topic: Any,
    documents: Any,
    counts: sparse.csr_array,
    table: pd.DataFrame,
    count_words: Callable[[Any], sparse.csr_array],
    n: int,
    n_jobs: int | None,
) -> pd.DataFrame:
    """Their ``position``, ``share`` and, unless they are counts, the ``text`` to quote."""
    number = fitted.curation.number_of(topic, fitted.topic_shares)
    whole_number("n", n, 1, MOST_TYPICAL)
    fitted, nodes = fitted.placed(table, contexts_in(fitted, table))

    def shares_of(corpus: Corpus) -> np.ndarray:
        return fitted.curation.added(fitted.shares(corpus, n_jobs))

    shares, wholes = shares_of(Corpus(counts, nodes)), wholes_of(table)
    rows = np.array(typical_rows(shares, counts, [number], n, wholes)[0], int)
    result = pd.DataFrame({"position": rows, "share": shares[rows, number]})
    if sparse.issparse(documents):
        return result
    texts = list(documents)
    quotes = [texts[row] for row in rows]
    if wholes is None and quotes:
        split = text.passages(pd.DataFrame({"text": quotes}), "text")
        owners = split[PASSAGE_OF].to_numpy()
        corpus = Corpus(count_words(split["text"]), nodes[rows[owners]])
        shares = shares_of(corpus)
        for owner in np.flatnonzero(np.bincount(owners) > 1):
            own = np.flatnonzero(owners == owner)
            for best in typical_rows(shares[own], corpus.counts[own], [number], 1)[0]:
                quotes[owner] = split["text"].iloc[own[best]]
    return result.assign(text=quotes)
