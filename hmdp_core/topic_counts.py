"""How a model scores with more and with fewer topics."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from .analysis.nesting import nesting_of
from .checks import true_or_false, whole_number
from .evaluation import coherence, exclusivity, stability
from .io.frames import check_order, rows_for
from .models.base import TopicModel
from .models.settings import MOST_TOPICS
from .text import Counted, Documents
from .text.counts import originals


class _Half(NamedTuple):
    """Documents to fit, and the other half's. Both are counted over the words of the first."""

    counted: Counted
    metadata: pd.DataFrame
    other_counts: sparse.csr_array
    other_metadata: pd.DataFrame


def compare_topic_counts(
    model: TopicModel,
    documents: Documents,
    metadata: pd.DataFrame | None = None,
    n_topics: Iterable[int] = (5, 10, 20, 40, 80),
    plot: bool = True,
    *,
    cluster: Any = None,
    sample_tokens: int = 500_000,
    random_state: int = 0,
) -> pd.DataFrame:
    """Tabulate and plot four scores over the number of topics K, as stm's ``searchK`` does.

    The documents are split once into two halves, and each half is fitted at each K. The passages
    of a document stay in one half, and reposts are read once. Half the documents support fewer
    topics than all do, so where two K score alike, take the larger.

    Parameters
    ----------
    model
        Its settings are copied, with ``merge_topics=False``. It need not be fitted. For an HDP or
        MGTM, K is only the most topics.
    documents, metadata
        As for ``fit``.
    n_topics
        The values of K.
    plot
        Whether to draw :func:`~hmdp_core.plots.topic_count_chart` in a new figure.
    cluster
        A column, or a label for each row. Rows with the same value stay in one half.
    sample_tokens
        A corpus with more tokens is judged on a random sample of its rows, of about this size.
    random_state
        The seed of the split and the sample.

    Returns
    -------
    DataFrame
        By ``n_topics``, the means of both fits: the ``topics_in_use``; the ``perplexity`` of the
        other half, by completion; and the topics' mean ``coherence``, ``exclusivity`` and
        ``stability`` between the halves, as in :mod:`hmdp_core.evaluation`. Perplexity leaves out
        an ``Embedding``, and a column ``perplexity_without`` then names it. ``attrs`` has the
        numbers of ``"documents"`` that were given, and of those ``"judged"``.

    Examples
    --------
    >>> from hmdp_core import LDA, datasets
    >>> tokens = datasets.planted_shape("ring", 500, length=40).table["tokens"]  # four topics
    >>> table = compare_topic_counts(LDA(random_state=0), tokens, n_topics=[2, 4, 8], plot=False)
    >>> int(table["coherence"].idxmax())
    4
    """
    if not isinstance(model, TopicModel):
        raise TypeError(f"model must be a topic model, such as HMDP(), not {type(model).__name__}")
    if isinstance(n_topics, str) or not isinstance(n_topics, Iterable):
        raise TypeError(f"n_topics must be a list, such as [5, 10, 20], not {n_topics!r}")
    sizes = sorted({whole_number("each of n_topics", k, 1, MOST_TOPICS) for k in n_topics})
    if not sizes:
        raise ValueError("n_topics is empty")
    plot, most = true_or_false("plot", plot), whole_number("sample_tokens", sample_tokens, 1)
    rng = np.random.default_rng(whole_number("random_state", random_state, 0))

    counted = model.learn_words(documents)
    size = counted.counts.shape[0]
    check_order(documents, rows := rows_for(metadata, size))
    first, second = _split(counted.counts, rows, cluster, most, rng)
    halves = _half(counted, rows, first, second), _half(counted, rows, second, first)
    if not halves[0].other_counts.nnz:
        raise ValueError("the two halves share no word; it takes more documents to compare models")

    template = clone(model)
    if "merge_topics" in template.get_params():
        template.set_params(merge_topics=False)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scores = [_scores(template.set_params(n_topics=k), halves) for k in sizes]
    for warning in {str(one.message): one for one in caught}.values():  # each fit says the same
        warnings.warn(warning.message, stacklevel=2)
    table = pd.DataFrame(scores, pd.Index(sizes, name="n_topics"))
    if seeing := [one.name_ for one in getattr(model, "contexts", ()) if one.sees_words]:
        table.insert(2, "perplexity_without", ", ".join(seeing))
    table.attrs = {"documents": size, "judged": len(first) + len(second)}
    if plot:
        from .plots import topic_count_chart

        topic_count_chart(table)
    return table


def _split(
    counts: sparse.csr_array, table: pd.DataFrame, cluster: Any, most: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """The rows of two halves, each with up to about half of ``most`` tokens."""
    (wholes, clusters), rows = nesting_of(table, cluster), np.arange(counts.shape[0])
    groups = next(one for one in (clusters, wholes, rows) if one is not None)
    lengths = counts.sum(axis=1) * (originals(counts) == rows)
    groups = rng.permutation(groups.max() + 1)[groups]
    tokens = np.bincount(groups, lengths)
    if np.count_nonzero(tokens) < 2:
        raise ValueError("two halves need at least two different documents with words")
    early = (tokens.cumsum() - tokens / 2 < tokens.sum() / 2)[groups]
    halves = [rng.permutation(rows[side & (lengths > 0)]) for side in (early, ~early)]
    if tokens.sum() > most:
        halves = [one[lengths[one].cumsum() - lengths[one] < most / 2] for one in halves]
    return [np.sort(one) for one in halves]


def _half(counted: Counted, table: pd.DataFrame, rows: np.ndarray, others: np.ndarray) -> _Half:
    counts = counted.counts[rows]
    used = np.flatnonzero(counts.sum(axis=0))
    own = counted._replace(counts=counts[:, used], words=counted.words[used], n_duplicates=0)
    return _Half(own, table.iloc[rows], counted.counts[others][:, used], table.iloc[others])


def _scores(template: TopicModel, halves: tuple[_Half, _Half]) -> dict[str, float]:
    fits = [clone(template).fit(half.counted, metadata=half.metadata) for half in halves]
    scores = []
    for fit, rival, half in zip(fits, fits[::-1], halves, strict=True):
        topics = fit.topic_word_[fit.topic_shares_ > 0]
        counts = sparse.csr_array(sparse.vstack([half.counted.counts, half.other_counts]))
        scores.append(
            {
                "topics_in_use": getattr(fit, "n_active_topics_", len(topics)),
                "perplexity": fit.perplexity(half.other_counts, half.other_metadata),
                "coherence": pd.Series(coherence(counts, topics)).mean(),
                "exclusivity": pd.Series(exclusivity(topics)).mean(),
                "stability": stability([fit, rival])["stability"].mean(),
            }
        )
    return {str(name): mean for name, mean in pd.DataFrame(scores).mean().items()}
