"""The multi-Dirichlet process geographical topic model and its variants (chapters 12 to 14)."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import one_of
from ..contexts import Context
from ..contexts.grouping import fit_contexts, groups_of
from ..inference.active import active_only
from ..inference.constants import START_BORROWING_MGTM
from ..inference.gibbs import sample_from_scratch
from ..inference.graph import ContextGraph, Corpus
from ..inference.state import Learning, Priors, first_eta
from ..text import Counted, Vectorizer
from .contextual import ContextModel
from .settings import check_model_size, process_priors, start_of


class MGTM(ContextModel):
    """Topics that follow one context, such as a map, and as many as the documents need.

    It is fitted by Gibbs sampling, averaged over the second half of the sweeps.

    Parameters
    ----------
    n_topics
        The most topics that a fit may use. It warns if it uses them all.
    contexts
        A list of one context, of any kind. It is copied; the fitted one is in ``contexts_``.
    variant
        What a document's prior is made of. ``"mgtm"``: a learned mix of its own cluster and the
        neighbours. ``"neighbour-aware"``: one of these, which the document chooses.
        ``"basic"``: its own cluster.
    alpha, alpha0, beta, gamma, delta
        The concentrations of a document's topic shares, of a cluster's, of a topic's words, of the
        global topic weights, and of a group's weights for its parents. ``None`` learns one.
    language, stop_words, min_df, max_df, stem, phrases, vectorizer
        How documents become words; see :class:`HMDP`.
    max_iter, random_state, n_jobs, verbose
        As for :class:`HDP`.

    Attributes
    ----------
    vocabulary_, topic_word_, topic_shares_, n_active_topics_, global_prior_, history_, draws_
        As for :class:`HDP`: the model has the active topics, largest first.
    contexts_ : dict
        The fitted context by name.
    concentrations_ : Series
        ``alpha1`` (the documents'), ``beta0``, ``gamma``, ``alpha0``, and ``delta`` where there
        are parents to weigh.

    Examples
    --------
    >>> from hmdp_core import Place
    >>> photos = pd.DataFrame({"tags": ["surf sand", "ski snow"] * 50, "lat": [21, 46] * 50})
    >>> photos["lon"] = [-158, 8] * 50
    >>> model = MGTM(contexts=[Place("lat", "lon")], variant="basic", random_state=0)
    >>> sorted(map(sorted, model.fit(photos["tags"], photos).top_words(2).to_numpy().tolist()))
    [['sand', 'surf'], ['ski', 'snow']]
    """

    def __init__(
        self,
        n_topics: int = 1000,
        contexts: Sequence[Context] = (),
        *,
        variant: str = "mgtm",
        alpha: float | None = None,
        alpha0: float | None = None,
        beta: float | None = None,
        gamma: float | None = None,
        delta: float | None = None,
        max_iter: int = 400,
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
        self.contexts = contexts
        self.variant = variant
        self.alpha = alpha
        self.alpha0 = alpha0
        self.beta = beta
        self.gamma = gamma
        self.delta = delta
        self.max_iter = max_iter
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

    def _fit(self, counted: Counted, metadata: pd.DataFrame) -> None:
        contexts = fit_contexts(self.contexts, metadata, seed := self._draw_seed())
        graph = self._graph(contexts, len(counted.words))
        corpus = Corpus(counted.counts, graph.nodes(groups_of(contexts, metadata), len(metadata)))
        with self._progress(self.max_iter) as report:
            found = sample_from_scratch(
                corpus, graph, *self._priors(graph), self._run(seed, report)
            )
        state = active_only(*found, self.n_topics)
        further = {"alpha0": state.priors.alpha0[0], "delta": state.priors.delta[0]}
        if self._one_parent() or state.priors.eta.min() == 1:
            del further["delta"]
        self._adopt_state(state, contexts, **further)
        self._variant = self.variant

    def _priors(self, graph: ContextGraph) -> tuple[Priors, Learning]:
        """The HMDP's, with all weight on the one context."""
        priors, learning = process_priors(self.n_topics, self.alpha, self.beta, self.gamma)
        priors = replace(
            priors,
            zeta=np.array([1.0, 0.0]),
            alpha0=np.full(2, start_of("alpha0", self.alpha0, 1.0)),
            delta=np.full(2, start_of("delta", self.delta, 0.1)),
            eta=first_eta(graph, 1 if self._one_parent() else START_BORROWING_MGTM),
        )
        return priors, learning._replace(
            alpha0=self.alpha0 is None, delta=self.delta is None, one_parent=self._one_parent()
        )

    def _one_parent(self) -> bool:
        return self.variant == "neighbour-aware"

    def _graph(self, contexts: dict[str, Context], n_words: int) -> ContextGraph:
        graph = next(iter(contexts.values())).graph()
        check_model_size(n_words, graph.shape[0], self.n_topics)
        if self.variant == "basic":
            graph = sparse.eye_array(graph.shape[0], dtype=bool, format="csr")
        return ContextGraph([graph])

    def _check_params(self) -> None:
        super()._check_params()
        if len(self.contexts) != 1:
            raise ValueError(
                f"MGTM takes one context, such as contexts=[Place('lat', 'lon')], and got "
                f"{len(self.contexts)}; HMDP takes any number"
            )
        one_of("variant", self.variant, ["mgtm", "neighbour-aware", "basic"])
        if self.contexts[0].own_words:
            raise ValueError("only HMDP gives a context words of its own")
        self._priors(ContextGraph([]))

    def _check_unchanged(self) -> None:
        if self.variant != self._variant or self._contexts_changed():
            raise ValueError("variant or contexts has changed; call fit to start afresh")

    def _plain_fit(self) -> dict[str, Any]:
        regions = {
            "clusters": self.fitted_.clusters,
            "mixed": self.fitted_.parts,
            "eta": self.fitted_.eta,
        }
        return self._plain_contexts() | super()._plain_fit() | {"regions": regions}

    def _restore_fit(self, tree: dict[str, Any], contexts: dict[str, Context]) -> None:
        super()._restore_fit(tree, contexts)
        self._variant = self.variant
