"""What was read, and what a model finds in it. The tables and the page both draw on this."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..analysis.nesting import wholes_of
from ..analysis.prevalence import context_for
from ..analysis.stability import unstable_topics
from ..analysis.sums import informative, membership
from ..analysis.typical import typical_documents, typical_rows
from ..contexts.sampling import columns_of
from ..models import HMDP
from ..text.counts import count_duplicates
from .breakdowns import Breakdown, Covariate, against_fit, covariate, stored
from .groupings import OWN
from .source import Questions, Source
from .unknown import Unknown, unknown_words

N_WORDS, N_TYPICAL = 20, 5
_LONGEST_QUOTE = 1_000  # characters that are quoted without a look for the best passage
_MEASURES = [one + end for one in ("share", "alone", "unique") for end in ("", "_lower", "_upper")]


@dataclass
class Results:
    """``counts`` are the source's documents, or its passages, as the model reads them.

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
    questions: Questions = Questions()
    topic_counts: pd.DataFrame | None = None
    curated: bool = False  # whether the model differs from the one that was applied
    quoting: bool = True  # whether the results may show a document's text and metadata

    @property
    def saves_model(self) -> bool:
        return self.curated or not self.applied

    @cached_property
    def shares(self) -> np.ndarray:
        """Of the rows of ``counts``."""
        return np.asarray(self.model.transform(self.counts, self.source.rows.metadata))

    @cached_property
    def positions(self) -> np.ndarray:
        """The number of each row's document in the input."""
        passages = self.source.passages
        return passages.wholes if passages else np.arange(self.counts.shape[0])

    @cached_property
    def wholes(self) -> np.ndarray | None:
        """Each row's document, if the rows were split into passages, here or by the user."""
        return wholes_of(self.source.rows.metadata)

    @cached_property
    def whole_counts(self) -> sparse.csr_array:
        if not self.source.passages:
            return self.counts
        return sparse.csr_array(self._adding(1.0) @ self.counts).astype(np.int64)

    def of_wholes(self, shares: np.ndarray) -> np.ndarray:
        """The mean of each document's passages, weighted by their known words if any has one."""
        if not self.source.passages:
            return shares
        words = self.counts.sum(axis=1) + ~self.has_words[self.positions]
        weights = words / np.bincount(self.positions, words)[self.positions]
        return np.asarray(self._adding(weights[:, None]) @ shares)

    def _adding(self, weights: np.ndarray | float) -> Any:
        return membership(self.positions[:, None], len(self.source.documents), weights).T

    def texts(self, rows: Any) -> list[str]:
        found = self.source.rows.documents.iloc[rows].fillna("").tolist()
        return [one if isinstance(one, str) else " ".join(map(str, one)) for one in found]

    @property
    def clusters(self) -> pd.Series | None:
        kept, name = self.source.rows.kept, self.questions.cluster
        return None if kept is None or name is None else kept[name]

    @cached_property
    def topics(self) -> np.ndarray:
        """The topics in use, unless they are hidden."""
        return np.asarray(self.model.fitted_.shown)

    def with_names(self, table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.model.fitted_.curation.long_table(table.reset_index(drop=True)))

    @cached_property
    def typical(self) -> dict[int, list[int]]:
        """Each topic's rows."""
        rows = typical_rows(self.shares, self.counts, self.topics, N_TYPICAL, self.wholes)
        return dict(zip(self.topics.tolist(), rows, strict=True))

    @cached_property
    def quotes(self) -> dict[int, list[str]]:
        """The texts of those rows. Of a long one, the passage that has most of the topic."""
        return {k: [self._quote(k, row) for row in rows] for k, rows in self.typical.items()}

    def _quote(self, topic: int, row: int) -> str:
        (text,), model = self.texts([row]), self.model
        if self.source.passages or len(text) <= _LONGEST_QUOTE:
            return text
        given = ([text], self.counts[[row]], self.source.metadata.iloc[[row]], model.count_words)
        return str(typical_documents(model.fitted_, topic, *given, 1, model.n_jobs)["text"].item())

    @cached_property
    def correlations(self) -> np.ndarray:
        """It has no rows if the documents are too few or too short to tell."""
        with suppress(ValueError):
            if isinstance(self.model, HMDP):
                return np.asarray(
                    self.model.topic_correlations(self.counts, self.source.rows.metadata)
                )
        return np.empty((0, len(self.topics)))

    @cached_property
    def has_words(self) -> np.ndarray:
        return np.diff(self.whole_counts.indptr) > 0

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
        known = not (self.applied or self.source.passages)
        return int(self.model.n_duplicates_ if known else count_duplicates(self.whole_counts))

    @cached_property
    def distinct(self) -> np.ndarray:
        """The documents that count in a mean, as in ``prevalence``: with words, and no reposts."""
        return informative(self.whole_counts, np.zeros((len(self.has_words), 1), int))[:, 0]

    @cached_property
    def overall(self) -> np.ndarray:
        """Each topic's mean share in the distinct documents, if there are any."""
        weights = self.distinct if self.distinct.any() else ~self.distinct
        if self.wholes is not None and not self.source.passages and self.distinct.any():
            words = weights * self.counts.sum(axis=1)
            weights = words / np.bincount(self.wholes, words).clip(1)[self.wholes]
        return np.asarray(weights.astype(float) @ self.of_wholes(self.shares) / weights.sum())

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
        described = (self.counts, self.source.rows.metadata) if self.applied else ()
        return pd.DataFrame(self.model.importance(*described)[_MEASURES])

    @cached_property
    def own_words(self) -> dict[str, pd.DataFrame]:
        names = (name for name, context in self.contexts.items() if context.own_words)
        return {name: self.model.own_words(name, N_WORDS) for name in names if len(self.weights)}

    @cached_property
    def unknown(self) -> Unknown:
        return unknown_words(self.model, self.source.documents)

    @cached_property
    def unstable(self) -> np.ndarray:
        return unstable_topics(self.model.fitted_, self.model._word_totals.sum())

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows' metadata, and the columns that the questions read."""
        rows = self.source.rows
        return rows.metadata if rows.kept is None else beside(rows.metadata, rows.kept)

    @cached_property
    def covariates(self) -> list[Covariate]:
        """The contexts, and then the factors that the questions name."""
        if not isinstance(self.model, HMDP) or not (self.model.summary_ or self.has_words.any()):
            return []
        asked, known = self.questions, columns_of(self.contexts.values())
        columns = [name for name in asked.covariates if name not in asked.trending(self.source)]
        columns += columns_of(asked.wording[:1] if asked.wording else [])
        factors = [context_for(x, self.table) for x in dict.fromkeys(columns) if x not in known]
        given = (self.counts, self.table, self.clusters, not self.applied)
        names: list[Any] = [*self.contexts, *factors]
        return [covariate(self.model, name, *given) for name in names]

    @cached_property
    def in_fit(self) -> dict[str, Breakdown]:
        """The training documents by each context, unless these seem to be the same."""
        if not (self.applied and self.covariates and self.model.summary_):
            return {}
        fits = {name: stored(self.model, name) for name in self.contexts}
        same = (
            np.array_equal(fits[one.name].sums.documents, one.by_scale[OWN].sums.documents)
            for one in self.covariates[: len(fits)]
        )
        return {} if all(same) else fits

    @cached_property
    def public_covariates(self) -> list[Covariate]:
        """As the page has them. The last may set these documents against the fit's."""
        found = self.covariates + against_fit(self.covariates, self.in_fit)
        return [one if self.quoting else one.anonymised() for one in found]

    @property
    def prevalence(self) -> dict[str, pd.DataFrame]:
        found = (one for one in self.covariates if one.name in self.contexts)
        return {one.name: self.of_used_topics(one.prevalence) for one in found}

    def of_used_topics(self, table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(table[table["topic"].isin(self.topics)])


def beside(table: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """With the columns that only ``other`` has."""
    table = table.copy(deep=False)
    for name in other.columns.difference(table.columns):
        table[name] = other[name].array
    return table
