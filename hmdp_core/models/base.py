"""What every fitted topic model can do, given its topics and each document's prior."""

import os
from abc import ABC, abstractmethod

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .. import evaluation
from ..text import Documents, count_words


class TopicModel(BaseEstimator, ABC):
    """Documents are texts, lists of tokens or a sparse count matrix.

    Metadata is a data frame, matched to the documents by position.
    """

    n_jobs: int | None
    vocabulary_: np.ndarray
    topic_word_: np.ndarray

    @abstractmethod
    def topic_prior(self, metadata: pd.DataFrame) -> np.ndarray:
        """The Dirichlet parameters of each row's topic shares, before any word is read."""

    @abstractmethod
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which ``load`` reads."""

    @abstractmethod
    def _matching(self, metadata: pd.DataFrame | None, n_documents: int) -> pd.DataFrame:
        """The metadata, checked to have a row for each document."""

    def transform(self, documents: Documents, metadata: pd.DataFrame | None = None) -> np.ndarray:
        """Topic shares θ: a row for each document, in order, that sums to 1.

        A document with no known word gets the mean of its prior.
        """
        counts, prior = self._read(documents, metadata)
        return evaluation.fold_in(counts, self.topic_word_, prior, n_jobs=self.n_jobs)

    def perplexity(self, documents: Documents, metadata: pd.DataFrame | None = None) -> float:
        """Perplexity by document completion: half of each document's words predict the rest.

        Lower is better. Use documents that the model was not fitted to. Words outside the
        vocabulary are left out, so compare only models that share one.
        """
        counts, prior = self._read(documents, metadata)
        halves = evaluation.split_tokens(counts)
        return evaluation.completion_perplexity(
            *halves, self.topic_word_, prior, n_jobs=self.n_jobs
        )

    def top_words(self, n_words: int = 10) -> pd.DataFrame:
        """A row for each topic, with its likeliest words from left to right."""
        check_is_fitted(self)
        words = self.vocabulary_[evaluation.top_columns(self.topic_word_, n_words)]
        return pd.DataFrame(words, columns=range(1, words.shape[1] + 1)).rename_axis("topic")

    def _read(
        self, documents: Documents, metadata: pd.DataFrame | None
    ) -> tuple[sparse.csr_array, np.ndarray]:
        check_is_fitted(self)
        counts = count_words(documents, self.vocabulary_)
        return counts, self.topic_prior(self._matching(metadata, counts.shape[0]))
