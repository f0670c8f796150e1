"""Latent Dirichlet allocation (chapters 4 and 5)."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ..checks import non_negative, one_of
from ..inference import constants
from ..inference.active import count_active
from ..inference.fitting import Fit
from ..inference.gibbs import sample_from_scratch
from ..inference.graph import Corpus
from ..inference.state import Learning, Priors
from ..text import Counted, Vectorizer
from .base import TopicModel
from .settings import fixed_prior, start_of

MOST_VARIATIONAL_TOPICS = 256  # a CVB0 sweep's cost grows with K, and a Gibbs sweep's hardly does


class LDA(TopicModel):
    """A fixed number of topics, and the same prior for every document.

    Parameters
    ----------
    n_topics
        The number of topics K.
    method
        ``"variational"`` is CVB0, and ``"gibbs"`` is collapsed Gibbs sampling, averaged over the
        second half of the sweeps. ``"auto"`` starts the sampler from a short CVB0 fit, as
        :class:`HMDP` does; above 256 topics it is ``"gibbs"``. On short texts, CVB0 alone predicts
        worse than the sampler.
    alpha
        The prior on a document's topic shares. ``"asymmetric"`` learns a value for each topic, and
        ``"symmetric"`` one for all. A number fixes each topic's value, and a list gives all K.
    beta
        The prior on a topic's words. ``None`` learns it.
    max_iter
        The most sweeps over the documents. A sampler makes them all.
    language, stop_words, min_df, max_df, stem, phrases, vectorizer
        How documents become words; see :class:`HMDP`.
    tol, random_state, n_jobs, verbose
        As for :class:`HMDP`. A sampler does not use ``tol``.

    Attributes
    ----------
    n_active_topics_ : int
        The largest topics that hold 97% of the words, and others with a tenth of their mean share.
    vocabulary_, topic_word_, topic_shares_, n_iter_, converged_
        As for :class:`HMDP`. A sampler never stops early, so ``converged_`` is false.
    global_prior_ : array
        Each topic's share of the document prior.
    concentrations_ : Series
        ``alpha1``, the sum of the document prior, and ``beta0``. A sampler raises a learned
        ``alpha1`` if that completes held-out documents better.
    history_ : Series
        As for :class:`HMDP`.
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
        one_of("method", self.method, ["auto", "variational", "gibbs"])
        non_negative("tol", self.tol)
        self._priors()

    def _priors(self) -> tuple[Priors, Learning]:
        beta = start_of("beta", self.beta, constants.START_BETA)
        if isinstance(self.alpha, str):
            one_of("alpha, unless it is fixed,", self.alpha, ["asymmetric", "symmetric"])
            alpha = np.full(self.n_topics, constants.START_ALPHA / self.n_topics)
            learning = Learning("flat" if self.alpha == "asymmetric" else "fixed")
        else:
            alpha = np.full(self.n_topics, fixed_prior("alpha", self.alpha, self.n_topics))
            learning = Learning("fixed", alpha=False)
        priors = Priors(alpha / alpha.sum(), float(alpha.sum()), beta, np.nan)
        return priors, learning._replace(beta=self.beta is None)

    def _fit(self, counted: Counted, metadata: pd.DataFrame) -> None:
        graph, (priors, learning) = self._graph({}, len(counted.words)), self._priors()
        corpus = Corpus(counted.counts, graph.nodes([], len(metadata)))
        many = (
            self.n_topics > MOST_VARIATIONAL_TOPICS
            and counted.counts.sum() <= constants.MOST_TOKENS
        )
        with self._progress(self.max_iter) as report:
            run = self._run(self._draw_seed(), report)
            if self.method == "gibbs" or (self.method == "auto" and many):
                state = sample_from_scratch(corpus, graph, priors, learning, run)[0]
            else:
                fit = Fit(graph, priors, learning, run, sampling=self.method == "auto")
                in_memory = fit.fits_in_memory(corpus)
                if fit.sampling and in_memory:  # there is no context weight to stop by
                    fit.run = run._replace(tol=0)
                state = fit.batch(corpus) if in_memory else fit.online(corpus)
        self._adopt_state(state, {})

    def _n_active(self, shares: np.ndarray) -> int:
        return count_active(shares)
