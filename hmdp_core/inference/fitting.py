"""Whole fits: a variational start and then the sampler; passes; and one more mini-batch."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np

from ..kernels.gibbs import dense
from ..kernels.lanes import padded
from ..kernels.threads import thread_pool
from . import constants
from .folds import Folds, Refit, pass_shares, statistics_of
from .gibbs import Run, sample_from
from .graph import ContextGraph, Corpus
from .seeds import NO_SEEDS, Seeds
from .start import Spectrum, split_topics
from .state import Learning, Priors, State, Statistics, first_eta, floored
from .variational import Block, optimise


def hmdp_model(
    graph: ContextGraph, n_topics: int, belief: np.ndarray, thesis: bool
) -> tuple[Priors, Learning]:
    """Where an HMDP's priors start, and what it learns. ``belief`` has pseudo-counts for ζ."""
    ones, learning = np.ones(graph.n_contexts + 1), Learning(alpha0=True, delta=True, zeta=True)
    each = 1 if thesis else constants.ZETA_PRIOR
    zeta_prior = np.append(each + belief, not (thesis and graph.n_contexts))
    if thesis:
        zeta, alpha, alpha0, eta = floored(zeta_prior), 1.0, 1.0, first_eta(graph, 1 / 3)
    else:
        zeta = floored(
            np.append(
                1 + belief, max(1 / constants.START_ZETA - graph.n_contexts, graph.n_contexts)
            )
        )
        alpha, alpha0 = constants.START_ALPHA, constants.START_ALPHA0
        eta = first_eta(graph, constants.START_BORROWING)
    pi0 = np.full(n_topics, 1 / n_topics)
    priors = Priors(pi0, alpha, 0.05, 1.0, 1.0, zeta, zeta_prior, alpha0 * ones, ones, eta)
    return priors, learning._replace(base=not thesis, thesis=thesis)


@dataclass
class Fit:
    """A model, and how to fit it. Spare topics keep their place in the result, and are empty."""

    graph: ContextGraph
    priors: Priors
    learning: Learning
    run: Run
    spectral: bool = False  # or the start is random
    emptying: bool = False  # whether topics for which there is no evidence are left empty
    sampling: bool = True  # or the fit stays variational
    own_contexts: list[int] = field(default_factory=list)
    start: np.ndarray | None = None  # words by topics, to start from; a column of zeros stays empty
    seeds: Seeds = NO_SEEDS
    n_found: int | None = None  # the topics to start with, if they have been counted already

    def with_counted_topics(self, corpus: Corpus) -> "Fit":
        """With room for just the main topics of ``corpus``, and for the seeded ones."""
        corpus, rng = corpus.rows(np.diff(corpus.counts.indptr) > 0), np.random.default_rng(0)
        size = len(corpus.nodes)
        share = self.sample_share(corpus.counts.sum(), size, constants.SAMPLE_TOKENS)
        sample = corpus.rows(rng.permutation(size)[: int(np.ceil(share * size))])
        count = Spectrum(sample, constants.AUTO_TOPICS).n_main()
        room = count + self.seeds.n_topics
        priors = replace(self.priors, pi0=np.full(room, 1 / room))
        return replace(self, priors=priors, n_found=count)

    def fits_in_memory(self, corpus: Corpus) -> bool:
        """Whether ``batch`` can take these documents."""
        few_tokens = corpus.counts.sum() <= dense.MOST_TOKENS
        return bool(few_tokens and self._cells(corpus) <= constants.LARGEST_BLOCK)

    def check_size(self, corpus: Corpus) -> None:
        """Refuse documents whose q are too large as one block."""
        if (cells := self._cells(corpus)) > (most := constants.LARGEST_BLOCK):
            raise ValueError(
                f"these documents need {2e-9 * cells:.1f} GB as one batch, and the limit is "
                f"{2e-9 * most:.0f} GB; use method='online', or smaller mini-batches: about "
                f"{len(corpus.nodes) * most // cells:,} of these documents would fit"
            )

    def _cells(self, corpus: Corpus) -> int:
        return int(corpus.counts.nnz * padded(len(self.priors.pi0)))

    def batch(self, corpus: Corpus) -> State:
        """With all documents in memory."""
        run, n_topics, rng = self.run, len(self.priors.pi0), np.random.default_rng(self.run.seed)
        shuffling = np.random.default_rng(0) if self.spectral else rng
        corpus = corpus.rows(shuffling.permutation(np.flatnonzero(np.diff(corpus.counts.indptr))))
        used, weights = self._first_topics(corpus, rng)
        priors = replace(
            deepcopy(self.priors), pi0=floored(self.priors.pi0[used[: weights.shape[1]]])
        )
        if self.learning.base:  # tables grow about as the root of a word's count
            roots = np.sqrt(corpus.counts.sum(axis=0)) + 1
            priors.base = roots / roots.mean()
            most = priors.most_beta(corpus.counts.sum(), len(roots))
            priors.beta = min(constants.START_SMOOTHING, most)
        n_words, n_start = weights.shape
        state = State(self.graph, priors, Statistics.zeros(n_words, n_start, self.graph))
        state.seeds = self.seeds
        sampling = self._samples()
        with thread_pool(run.n_jobs) as threads:
            block = Block(corpus, state, self.learning.thesis, threads)
            block.start_from(weights)
            sweeps = (
                min(constants.START_SWEEPS, run.max_sweeps // 2) if sampling else run.max_sweeps
            )
            optimise(block, self.learning, sweeps, run.tol, run.report, starting=True)
        if sampling:
            topics = block.drawn_topics(rng)
            del block
            if len(used) > state.n_topics:
                state, topics = split_topics(state, topics, corpus, len(used), rng)
            state = sample_from(state, topics, corpus, self.learning, self.own_contexts, run)
        words = state.statistics.words  # an empty seeded topic would lose its number
        words[self.seeds] = np.maximum(words[self.seeds], 1e-6)
        sizes = state.topic_sizes()
        spare = self.emptying & (sizes < constants.SPARE_SIZE * sizes.mean())
        spare[: self.seeds.n_topics] = False
        return state.relabelled(np.where(spare, -1, used), n_topics)

    def _first_topics(
        self, corpus: Corpus, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the topics to use, and the words' weights for them."""
        if self.start is not None:
            used = np.flatnonzero(self.start.any(axis=0))
            return used, self.start[:, used]
        count, weights = self._found_topics(corpus, rng)
        if self.seeds.n_topics:
            found = weights if self.spectral else weights * corpus.counts.sum(axis=0)[:, None]
            weights = self.seeds.start(corpus.counts, found, len(self.priors.pi0))
        return np.arange(weights.shape[1] if self.seeds.n_topics else count), weights

    def _found_topics(self, corpus: Corpus, rng: np.random.Generator) -> tuple[int, np.ndarray]:
        """How many topics to use, and the weights of those that the start has."""
        count = self.n_found or len(self.priors.pi0)
        counting = self.emptying and not (self.learning.thesis or self.n_found)
        if self.spectral or counting:
            spectrum = Spectrum(corpus, count if counting else self._at_start(count))
            supported = spectrum.n_supported() if counting else count
            faint = counting and supported > spectrum.n_clear()
            count = count if faint and supported >= constants.NEARLY_ALL * count else supported
        if self.spectral:
            return count, spectrum.topics(self._at_start(count))
        shape = (corpus.counts.shape[1], self._at_start(count))
        return count, rng.standard_exponential(shape, np.float32)

    def _samples(self) -> bool:
        enough = self.run.max_sweeps >= constants.START_SWEEPS + constants.FEWEST_SAMPLED
        return bool(self.own_contexts) or (self.sampling and enough and not self.learning.thesis)

    def _at_start(self, n_topics: int) -> int:
        """The topics of the variational start. An HMDP's sampler splits them if it needs more."""
        splitting = self.learning.base and self._samples() and not self.seeds.n_topics
        return min(n_topics, constants.MOST_EIGENVECTORS) if splitting else n_topics

    def sample_share(self, n_tokens: float, n_documents: int, sample_tokens: int) -> float:
        """The share of a large corpus that ``batch`` is given: a few hundred documents at least."""
        most = min(dense.MOST_TOKENS, constants.LARGEST_BLOCK / padded(len(self.priors.pi0))) / 2
        return float(min(max(sample_tokens / n_tokens, 200 / n_documents), most / n_tokens))

    def sample(
        self, draw: Callable[[float], Corpus], n_tokens: float, size: int, sample_tokens: int
    ) -> Corpus:
        """``draw`` gives a share of the ``size`` documents.

        Passes add no topic. So a default sample in which some are too faint to count is enlarged.
        """
        sample = draw(self.sample_share(n_tokens, size, sample_tokens))
        if sample_tokens != constants.SAMPLE_TOKENS or not self.emptying or self.start is not None:
            return sample
        count = self.n_found or len(self.priors.pi0)
        spectrum = Spectrum(sample.rows(np.diff(sample.counts.indptr) > 0), count)
        if spectrum.n_clear() < spectrum.n_supported() < constants.NEARLY_ALL * count:
            return draw(min(self.sample_share(n_tokens, size, constants.LARGER_SAMPLE), 1))
        return sample

    def online(self, corpus: Corpus, sample_tokens: int = constants.SAMPLE_TOKENS) -> State:
        """``batch`` on a sample, and then passes over the folds of all documents."""
        corpus = corpus.rows(np.diff(corpus.counts.indptr) > 0)
        rng = np.random.default_rng(self.run.seed)
        n_tokens, size = float(corpus.counts.sum()), len(corpus.nodes)
        share, order = self.sample_share(n_tokens, size, sample_tokens), rng.permutation(size)
        if share >= 1:
            return self.batch(corpus)

        def refit(fold: int, share: float, others: State) -> Statistics:
            rows = order[: int(np.ceil(share * size))][fold :: constants.N_FOLDS]
            with thread_pool(self.run.n_jobs) as threads:
                return statistics_of([corpus.rows(rows)], others, self.learning.thesis, threads)

        def draw(share: float) -> Corpus:
            return corpus.rows(order[: int(np.ceil(share * size))])

        sample = self.on_sample(self.sample(draw, n_tokens, size, sample_tokens))
        return self.passes(sample, refit, n_tokens)

    def on_sample(self, sample: Corpus) -> State:
        """The start of ``passes``. It leaves them at least half of the sweeps."""
        return replace(self, run=self.run._replace(max_sweeps=-(-self.run.max_sweeps // 2))).batch(
            sample
        )

    def passes(
        self,
        sample: State,
        refit: Refit,
        n_tokens: float,
        resume: Callable[[Folds], object] = lambda folds: None,
    ) -> State:
        """Go on from the fit of a sample. ``resume`` may restore and watch the folds."""
        run, used, cycle = self.run, np.flatnonzero(sample.topic_sizes()), len(constants.RELAXATION)
        state = replace(
            sample.only(used), sweeps=0, history={}, converged=False, size_variance=None
        )
        shares = pass_shares(
            n_tokens, sample.topic_sizes().sum(), (run.max_sweeps - sample.sweeps) // cycle
        )
        if not shares:
            return sample

        def with_seeds(fold: int, share: float, others: State) -> Statistics:
            return refit(fold, share, replace(others, seeds=self.seeds))

        parts = [state.statistics * (1 / constants.N_FOLDS)] * constants.N_FOLDS
        folds = Folds(state, with_seeds, shares, parts)
        resume(folds)
        optimise(
            folds,
            self.learning,
            cycle * len(shares),
            run.tol,
            run.report,
            first_judged=cycle * shares.index(1),
        )
        folds.state.statistics.words = np.asarray(folds.average)
        state = folds.state.relabelled(used, sample.n_topics)
        history = {sample.sweeps + done: value for done, value in state.history.items()}
        return replace(state, history=history, sweeps=sample.sweeps + state.sweeps)

    def mini_batch(self, earlier: State, corpus: Corpus) -> State:
        """The state after one more block, which is not read again. ``earlier`` stays as it is."""
        self.check_size(corpus)
        seen = earlier.topic_sizes().sum()
        rng = np.random.default_rng([self.run.seed, int(seen)])
        corpus = corpus.rows(rng.permutation(np.flatnonzero(np.diff(corpus.counts.indptr))))
        if not len(corpus.nodes):
            return earlier
        used, state = _with_new_themes(earlier, corpus)
        state = replace(state, sweeps=0, history={}, converged=False, seeds=self.seeds)
        tokens, alpha = float(corpus.counts.sum()), state.priors.alpha
        # Until the Robbins-Monro step is the larger one, mini-batches just add up.
        nominal = max(tokens, constants.MINI_BATCH_TOKENS)
        step = tokens / nominal * (constants.TAU + seen / nominal) ** -constants.KAPPA
        step = max(step, tokens / (seen + tokens))
        state.statistics.words *= np.float32((1 - step) * (seen + tokens) / seen)
        state.statistics.context_tables *= (1 - step) * tokens / (step * seen)
        with thread_pool(self.run.n_jobs) as threads:
            weight = step * (seen + tokens) / tokens
            block = Block(corpus, state, self.learning.thesis, threads, weight)
            optimise(block, self.learning, 2 * len(constants.RELAXATION), 0)
        state.priors.alpha = alpha * (state.priors.alpha / alpha) ** step
        state = state.relabelled(used, earlier.n_topics)
        return replace(
            state,
            history=earlier.history,
            sweeps=earlier.sweeps + state.sweeps,
            converged=False,
            size_variance=None,
        )


def _with_new_themes(earlier: State, corpus: Corpus) -> tuple[np.ndarray, State]:
    """The topics in use, and a spare one for each theme of ``corpus`` that is like none of them."""
    in_use = earlier.topic_sizes() > 0
    used = np.flatnonzero(in_use)
    spare = np.flatnonzero(~in_use)
    themes = np.empty((corpus.counts.shape[1], 0))
    if len(spare):
        spectrum = Spectrum(corpus, earlier.n_topics)
        themes = spectrum.topics(max(spectrum.n_clear(), 1))
        themes /= themes.sum(axis=0)
        known = earlier.statistics.words[:, used].sum(axis=1) >= 1
        overlap = np.sqrt(earlier.topic_word()[used] * known) @ np.sqrt(themes)
        themes = themes[:, (overlap.max(axis=0) < constants.NEW_THEME) & (spectrum.n_clear() > 1)][
            :, : len(spare)
        ]
    state = earlier.only(np.append(used, spare[: themes.shape[1]]))
    if themes.size:  # each starts as if one mean document had been about it
        state.statistics.words[:, len(used) : state.n_topics] = (
            themes * corpus.counts.sum() / len(corpus.nodes)
        )
        state.priors.pi0 = floored(
            state.priors.pi0 + (np.arange(state.n_topics) >= len(used)) / state.n_topics
        )
    return np.append(used, spare[: themes.shape[1]]), state
