"""Documents that were passed to a fitted model, with all that it takes to score them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from scipy import sparse

from ..contexts import Context
from ..inference.graph import Corpus
from .columns import contexts_in
from .fitted import FURTHER, Fitted
from .importance import Explained, explain
from .nesting import wholes_of
from .scores import Calibration
from .summary import for_documents, scored_sample


@dataclass(frozen=True)
class Described:
    """``fitted`` may have further contexts and groups, which only these documents need."""

    fitted: Fitted
    corpus: Corpus
    table: pd.DataFrame
    calibration: Calibration
    n_jobs: int | None

    @cached_property
    def curated(self) -> Calibration:
        """The calibration of the merged topics."""
        return self.calibration.merged(self.fitted)

    def under_own_priors(self, contexts: Iterable[int]) -> "Described":
        """With priors that these documents give to the clusters of these contexts."""
        return replace(self, fitted=for_documents(self.fitted, self.corpus, contexts, self.n_jobs))


def explained_in(described: Described) -> Explained:
    """What ``importance`` needs of passed documents."""
    rows, _, scored = scored_sample(described.fitted, described.corpus, described.n_jobs)
    wholes, nodes = wholes_of(described.table), described.corpus.nodes[rows]
    return explain(described.fitted.graph, nodes, scored, None if wholes is None else wholes[rows])


def describe(
    fitted: Fitted,
    calibration: Calibration | None,
    counts: sparse.csr_array,
    table: pd.DataFrame,
    needed: Iterable[str],
    n_jobs: int | None,
    further: Context | None = None,
    own_clusters: bool = False,
) -> Described:
    """Contexts that are not ``needed`` may lack their columns. ``further`` becomes the last.

    With ``own_clusters``, the needed ones gain clusters for the rows that they do not describe.
    """
    needed = list(needed)
    if own_clusters:
        fitted = fitted.describing(table, needed)
    read = {fitted.number_of(name) for name in needed}
    own = () if fitted.own_words is None else fitted.own_words.contexts
    read |= {f for f in contexts_in(fitted, table) if f in own or calibration is None}
    if further is not None:
        read.add(len(fitted.contexts))
        fitted = fitted.with_contexts({FURTHER: further})
    fitted, nodes = fitted.placed(table, read)
    corpus = Corpus(counts, nodes)
    calibration = calibration or scored_sample(fitted, corpus, n_jobs).calibration
    return Described(fitted, corpus, table, calibration, n_jobs)
