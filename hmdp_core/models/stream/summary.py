"""The sums behind ``prevalence``, a piece at a time."""

import numpy as np

from ..shares.scores import Scores
from ..shares.sums import Sums, sum_by_group
from .folds import Rows, corpus_of


def sums_of(rows: Rows, scores: Scores, n_nodes: int) -> Sums:
    counts, nodes = corpus_of([rows])
    return sum_by_group(scores, counts, nodes[:, :-1], n_nodes)


def joined_sums(parts: list[Sums]) -> Sums:
    """Of the same groups in several sets of documents."""
    total = Sums(*(np.sum(arrays, axis=0) for arrays in zip(*parts, strict=True)))
    squares = sum(p.scatter**2 + p.scored[:, None] * (p.means - total.means) ** 2 for p in parts)
    return total._replace(scatter=np.sqrt(squares))
