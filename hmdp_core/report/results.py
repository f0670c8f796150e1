"""What was read, and what a model finds in it. The tables and the page both draw on this."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..analysis.sums import informative
from ..models import HMDP
from ..text.counts import count_duplicates

N_WORDS = 20
_MEASURES = [one + end for one in ("share", "alone", "unique") for end in ("", "_lower", "_upper")]


@dataclass
class Source:
    """Documents as they were read. Their index holds the rows' numbers in the file.

    >>> Source("posts.csv", pd.Series(["flu shots"]), pd.DataFrame(index=[0])).ids is None
    True
    """

    name: str
    documents: pd.Series
    metadata: pd.DataFrame
    ids: pd.Series | None = None
    unit: str | None = "row"  # what the index counts, if the reader can look it up
    notes: list[str] = field(default_factory=list)  # on how the file was read
    credit: str = ""


@dataclass
class Results:
    """``counts`` are the source's documents as the model reads them.

    >>> source = Source("posts.csv", pd.Series(["flu shots", ""]), pd.DataFrame(index=[0, 1]))
    >>> model = HMDP(1).fit(source.documents)
    >>> Results(model, source, model.count_words(source.documents)).n_empty
    1
    """

    model: Any
    source: Source
    counts: sparse.csr_array
    applied: str | None = None  # the model's file, unless it was fitted to these documents
    command: str = ""

    @cached_property
    def shares(self) -> np.ndarray:
        return np.asarray(self.model.transform(self.counts, self.source.metadata))

    @cached_property
    def topics(self) -> np.ndarray:
        """The topics in use."""
        return np.flatnonzero(self.model.topic_shares_ > 0)

    @cached_property
    def has_words(self) -> np.ndarray:
        return np.diff(self.counts.indptr) > 0

    @cached_property
    def size(self) -> int:
        return len(self.has_words)

    @cached_property
    def n_tokens(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def min_df(self) -> int:
        """The default depends on the corpus, so it is read off the counts."""
        return self.model.min_df or (1 if self.applied else np.bincount(self.counts.indices).min())

    @cached_property
    def n_empty(self) -> int:
        return int((~self.has_words).sum())

    @cached_property
    def n_duplicates(self) -> int:
        return int(count_duplicates(self.counts) if self.applied else self.model.n_duplicates_)

    @cached_property
    def distinct(self) -> np.ndarray:
        """The documents that count in a mean, as in ``prevalence``: with words, and no reposts."""
        return informative(self.counts, np.zeros((self.counts.shape[0], 1), int))[:, 0]

    @cached_property
    def overall(self) -> np.ndarray:
        """Each topic's mean share in the distinct documents, if there are any."""
        weights = self.distinct if self.distinct.any() else ~self.distinct
        return np.asarray(weights.astype(float) @ self.shares / weights.sum())

    @cached_property
    def likeliest(self) -> np.ndarray:
        return np.asarray(self.model.top_columns(N_WORDS))

    @property
    def contexts(self) -> dict[str, Any]:
        return dict(getattr(self.model, "contexts_", {}))

    @property
    def weights(self) -> pd.Series:
        """Only an HMDP weighs its contexts."""
        none = pd.Series([], pd.Index([], name="context"), float, "weight")
        return getattr(self.model, "context_weights_", none)

    @cached_property
    def importance(self) -> pd.DataFrame:
        """It has no rows if there is no context to weigh, or no word to go by."""
        if len(self.weights) < 2 or not self.has_words.any():
            return pd.DataFrame([], pd.Index([], name="context"), _MEASURES)
        described = (self.counts, self.source.metadata) if self.applied else ()
        return pd.DataFrame(self.model.importance(*described)[_MEASURES])

    @cached_property
    def own_words(self) -> dict[str, pd.DataFrame]:
        names = (name for name, context in self.contexts.items() if context.own_words)
        return {name: self.model.own_words(name, N_WORDS) for name in names if len(self.weights)}

    @cached_property
    def prevalence(self) -> dict[str, pd.DataFrame]:
        names = self.contexts if isinstance(self.model, HMDP) else ()
        return {name: self._prevalence(name) for name in names}

    def _prevalence(self, name: str) -> pd.DataFrame:
        # The model's own summary saves a pass over the documents, but leaves out small clusters.
        table = None if self.applied else self.model.prevalence(name)
        if table is None or _leaves_open(table):
            table = self.model.prevalence(name, self.counts, self.source.metadata)
        return self.of_used_topics(table)

    def of_used_topics(self, table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(table[table["topic"].isin(self.topics)])


def _leaves_open(prevalence: pd.DataFrame) -> bool:
    unbounded = (prevalence["lower"] == 0) & (prevalence["upper"] == 1)
    return bool((unbounded & (prevalence["documents"] > 0)).any())
