"""The hierarchical Dirichlet process topic model (chapter 7)."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from scipy import sparse

from ..checks import one_of
from ..text import Vectorizer
from .estimated import SelectingModel
from .flat import FlatModel
from .gibbs.training import fit_by_gibbs
from .pcsvb.flat import fit_by_cvb0
from .priors import Estimate

SCOUTING_SWEEPS = 200  # of the Gibbs run that a variational fit starts from


class HDP(FlatModel, SelectingModel):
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
    language, stop_words, min_df, stem, phrases, vectorizer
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
        self.stem = stem
        self.phrases = phrases
        self.vectorizer = vectorizer
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_params(self) -> None:
        super()._check_params()
        one_of("method", self.method, ["gibbs", "variational"])
        self._priors()

    def _estimate(
        self, counts: sparse.csr_array, seed: int, report: Callable[[int], object]
    ) -> Estimate:
        run: Any = {"sweeps": self.max_iter, "seed": seed, "n_jobs": self.n_jobs, "report": report}
        priors, learning = self._priors()
        if self.method == "gibbs":
            return self._active_only(fit_by_gibbs(counts, priors, learning, **run))
        scouting = run | {"sweeps": SCOUTING_SWEEPS, "report": lambda sweeps: None}
        found = self._active_only(fit_by_gibbs(counts, priors, learning, **scouting), warn=False)
        learning = learning._replace(alpha=False)
        start = found.word_counts + np.float32(found.priors.beta)
        return self._active_only(
            fit_by_cvb0(counts, found.priors, learning, start=start, tol=self.tol, **run)
        )
