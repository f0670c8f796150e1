"""The hierarchical Dirichlet process topic model (chapter 7)."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..checks import non_negative, one_of
from ..inference.active import active_only
from ..inference.fitting import Fit
from ..inference.gibbs import Run, sample_from_scratch
from ..inference.graph import Corpus
from ..text import Counted, Vectorizer
from .base import TopicModel
from .settings import process_priors

SCOUTING_SWEEPS = 200  # of the Gibbs run that a variational fit starts from


class HDP(TopicModel):
    """As many topics as the documents need. The fitted model has the active ones, largest first.

    Parameters
    ----------
    n_topics
        The most topics that a fit may use. It warns if it uses them all.
    method
        ``"gibbs"`` is collapsed Gibbs sampling, averaged over the second half of the sweeps.
        ``"variational"`` is practical CVB0. That cannot find the number of topics, so it starts
        from the topics of a short Gibbs run, and keeps its ``alpha``.
    alpha, beta, gamma
        The concentrations of a document's topic shares, of a topic's words, and of the global
        topic weights. ``None`` learns one.
    max_iter
        The sweeps. Fewer than 100 leave too little time to merge the topics of the start.
    language, stop_words, min_df, max_df, stem, phrases, vectorizer
        How documents become words; see :class:`HMDP`.
    tol, random_state, n_jobs, verbose
        As for :class:`LDA`.

    Attributes
    ----------
    vocabulary_, topic_word_, topic_shares_, global_prior_, history_, draws_, n_iter_, converged_
        As for :class:`LDA`. ``draws_`` also counts the topics that hold only a few tokens.
    n_active_topics_ : int
        The number of topics found, and so of the rows of ``topic_word_``.
    concentrations_ : Series
        ``alpha1``, ``beta0`` and ``gamma``.

    Examples
    --------
    >>> HDP(random_state=0).fit(["goal match", "vote law", "rain wind"] * 50).n_active_topics_
    3
    """

    def __init__(
        self,
        n_topics: int = 1000,
        *,
        method: str = "gibbs",
        alpha: float | None = None,
        beta: float | None = None,
        gamma: float | None = None,
        max_iter: int = 400,
        tol: float = 1e-3,
        language: str | None = None,
        stop_words: str | Collection[str] | None = "auto",
        min_df: int | None = None,
        max_df: float | None = None,
        stem: bool = False,
        phrases: bool = False,
        vectorizer: Vectorizer | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = -1,
        verbose: bool | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.alpha = alpha
        self.beta = beta
        self.gamma = gamma
        self.max_iter = max_iter
        self.tol = tol
        self.language = language
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.stem = stem
        self.phrases = phrases
        self.vectorizer = vectorizer
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_params(self) -> None:
        super()._check_params()
        one_of("method", self.method, ["gibbs", "variational"])
        non_negative("tol", self.tol)
        process_priors(self.n_topics, self.alpha, self.beta, self.gamma)

    def _fit(self, counted: Counted, metadata: pd.DataFrame) -> None:
        graph = self._graph({}, len(counted.words))
        priors, learning = process_priors(self.n_topics, self.alpha, self.beta, self.gamma)
        corpus = Corpus(counted.counts, graph.nodes([], len(metadata)))
        with self._progress(self.max_iter) as report:
            run = self._run(self._draw_seed(), report)
            if self.method == "gibbs":
                state, least = sample_from_scratch(corpus, graph, priors, learning, run)
            else:
                scouting = Run(SCOUTING_SWEEPS, 0, run.seed, run.n_jobs)
                found = active_only(
                    *sample_from_scratch(corpus, graph, priors, learning, scouting), None
                )
                start = found.statistics.words[:, : found.n_topics] + np.float32(found.priors.beta)
                fit = Fit(
                    graph,
                    found.priors,
                    learning._replace(alpha=False),
                    run,
                    sampling=False,
                    start=start,
                )
                state = fit.batch(corpus) if fit.fits_in_memory(corpus) else fit.online(corpus)
                least = state.topic_sizes()
        self._adopt_state(active_only(state, least, self.n_topics), {})
