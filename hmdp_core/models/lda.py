"""Latent Dirichlet allocation (chapters 4 and 5)."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..checks import one_of
from ..text import Vectorizer
from .estimated import START_ALPHA, START_BETA, fixed_prior, start_of
from .flat import FlatModel
from .gibbs.training import MOST_TOKENS, fit_by_gibbs
from .pcsvb.flat import fit_by_cvb0
from .priors import Estimate, Learning, Priors

MOST_VARIATIONAL_TOPICS = 256  # a CVB0 sweep's cost grows with K, and a Gibbs sweep's hardly does


class LDA(FlatModel):
    """A fixed number of topics, and the same prior for every document.

    Parameters
    ----------
    n_topics
        The number of topics K.
    method
        ``"variational"`` is CVB0, and ``"gibbs"`` is collapsed Gibbs sampling, averaged over the
        second half of the sweeps. ``"auto"`` takes the first up to 256 topics.
    alpha
        The prior on a document's topic shares. ``"asymmetric"`` learns a value for each topic, and
        ``"symmetric"`` one for all. A number fixes each topic's value, and a list gives all K.
    beta
        The prior on a topic's words. ``None`` learns it.
    max_iter
        The sweeps over the documents. A variational fit may stop sooner.
    language, stop_words, min_df, stem, phrases, vectorizer
        How documents become words; see :class:`HMDP`.
    tol, random_state, n_jobs, verbose
        As for :class:`HMDP`. Gibbs sampling does not use ``tol``.

    Attributes
    ----------
    vocabulary_, topic_word_, topic_shares_, n_active_topics_, n_iter_, converged_
        As for :class:`HMDP`. Gibbs sampling never stops early, so ``converged_`` is false.
    global_prior_ : array
        Each topic's share of the document prior.
    concentrations_ : Series
        ``alpha1``, the sum of the document prior, and ``beta0``. A learned ``alpha1`` is chosen
        to complete documents that were set aside.
    history_ : Series
        The monitored perplexity by sweeps. For Gibbs sampling it is that of the training words
        given their topics, which shows the burn-in and nothing else.
    draws_ : DataFrame
        Every fourth sweep of a Gibbs sampler: the ``topics`` in use, and the concentrations.

    Examples
    --------
    >>> model = LDA(2, random_state=0).fit(["goal match", "vote law"] * 50)
    >>> sorted(map(sorted, model.top_words(2).to_numpy().tolist()))
    [['goal', 'match'], ['law', 'vote']]
    """

    def __init__(
        self,
        n_topics: int = 50,
        *,
        method: str = "auto",
        alpha: str | float | Sequence[float] = "asymmetric",
        beta: float | None = None,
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
        one_of("method", self.method, ["auto", "variational", "gibbs"])
        self._priors()

    def _priors(self) -> tuple[Priors, Learning]:
        beta = start_of("beta", self.beta, START_BETA)
        if isinstance(self.alpha, str):
            one_of("alpha, unless it is fixed,", self.alpha, ["asymmetric", "symmetric"])
            alpha = np.full(self.n_topics, START_ALPHA / self.n_topics)
            learning = Learning("flat" if self.alpha == "asymmetric" else "fixed")
        else:
            alpha = np.full(self.n_topics, fixed_prior("alpha", self.alpha, self.n_topics))
            learning = Learning("fixed", alpha=False)
        priors = Priors(alpha / alpha.sum(), float(alpha.sum()), beta, np.nan)
        return priors, learning._replace(beta=self.beta is None)

    def _estimate(
        self, counts: sparse.csr_array, seed: int, report: Callable[[int], object]
    ) -> Estimate:
        run: Any = {"sweeps": self.max_iter, "seed": seed, "n_jobs": self.n_jobs, "report": report}
        many = self.n_topics > MOST_VARIATIONAL_TOPICS and counts.sum() <= MOST_TOKENS
        if self.method == "gibbs" or (self.method == "auto" and many):
            return fit_by_gibbs(counts, *self._priors(), **run)
        return fit_by_cvb0(counts, *self._priors(), start=None, tol=self.tol, **run)
