"""What a model keeps of its training documents, to describe them without them."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..inference.graph import Corpus
from ..text.counts import originals
from .fitted import Fitted
from .importance import Explained, explain
from .nesting import Nesting, nested_sums
from .regression import with_priors_from
from .scores import CHUNK, Calibration, Scored, calibrate, gathered, scores_in_chunks
from .sums import Sums, joined_sums, sum_by_group


class Summary(NamedTuple):
    """``explained`` is None where ``importance`` needs the documents again."""

    calibration: Calibration
    sums: Sums
    explained: Explained | None
    dispersion: np.ndarray | None = None  # of whole documents, if the model read their passages

    def with_contexts(self, kept: np.ndarray, nodes: np.ndarray) -> "Summary":
        """Of the ``kept`` contexts, which have these ``nodes``."""
        explained = self.explained and self.explained.with_contexts(kept)
        return self._replace(sums=self.sums.rows(nodes), explained=explained)

    def curated(self, fitted: Fitted) -> tuple[Calibration, Sums]:
        """For the merged topics."""
        parts = self.calibration
        if self.dispersion is not None:
            parts = parts._replace(dispersion=self.dispersion)
        if not fitted.curation.merged:
            return parts, self.sums
        wholes = parts.merged(fitted)
        return wholes, self.sums.merged(fitted, parts.dispersion, wholes.dispersion)


class Sample(NamedTuple):
    """A chunk of documents in a random order, with words and without reposts, and their scores."""

    rows: np.ndarray
    calibration: Calibration
    scored: Scored


def _sample_rows(fitted: Fitted, corpus: Corpus) -> np.ndarray:
    first = originals(corpus.counts) == np.arange(len(corpus.nodes))
    rows = np.flatnonzero(first & (np.diff(corpus.counts.indptr) > 0))
    return np.random.default_rng(0).permutation(rows)[: max(CHUNK // fitted.n_topics, 10_000)]


def for_documents(
    fitted: Fitted, corpus: Corpus, contexts: Iterable[int], n_jobs: int | None
) -> Fitted:
    """The model with which to score documents that it may not have been fitted to."""
    sample = corpus.rows(_sample_rows(fitted, corpus))
    return with_priors_from(fitted, sample, list(contexts), n_jobs)


def scored_sample(fitted: Fitted, corpus: Corpus, n_jobs: int | None) -> Sample:
    """The same documents always give the same sample."""
    if not len(rows := _sample_rows(fitted, corpus)):
        raise ValueError(
            "there is nothing to describe: the documents have no word of the vocabulary"
        )
    return Sample(rows, *calibrate(fitted, corpus.rows(rows), n_jobs))


def sums_of(fitted: Fitted, calibration: Calibration, corpus: Corpus, n_jobs: int | None) -> Sums:
    """By node."""
    return sum_by_group(fitted, corpus, scores_in_chunks(fitted, calibration, corpus, n_jobs))


def summarise(
    fitted: Fitted, corpus: Corpus, wholes: np.ndarray | None, n_jobs: int | None
) -> Summary:
    """Of documents that are all in memory. If they are passages, ``wholes`` has their documents."""
    rows, calibration, scored = scored_sample(fitted, corpus, n_jobs)
    explained = explain(
        fitted.graph, corpus.nodes[rows], scored, None if wholes is None else wholes[rows]
    )
    # The sample is scored already.
    rest = np.setdiff1d(np.arange(len(corpus.nodes)), rows)
    others = scores_in_chunks(fitted, calibration, corpus.rows(rest), n_jobs)
    chunks = chain([(rows, scored.scores)], ((rest[run], u) for run, u in others))
    if wholes is None:
        return Summary(calibration, sum_by_group(fitted, corpus, chunks).anonymised(), explained)
    given = corpus.counts, gathered(chunks, (len(wholes), fitted.n_topics)), Nesting(wholes, None)
    found = [nested_sums(fitted.members(), nodes, *given) for nodes in corpus.nodes.T[:-1]]
    sums, dispersions = zip(*found, strict=True)
    return Summary(
        calibration, joined_sums([*sums]).anonymised(), explained, np.max(dispersions, axis=0)
    )
