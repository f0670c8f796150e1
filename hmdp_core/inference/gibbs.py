"""The schedules of the sampler: where a chain starts, its burn-in, and the sweeps that count."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..kernels.gibbs.tokens import FIRST_SOURCE
from ..kernels.threads import thread_pool
from . import constants
from .graph import ContextGraph, Corpus
from .held_out import choose_held_out, completing_alpha
from .sampler import Sampler
from .state import Learning, Priors, State, floored, over_relaxed_zeta


class Run(NamedTuple):
    """How a fit runs. ``report`` is told of sweeps as they are made."""

    max_sweeps: int
    tol: float
    seed: int
    n_jobs: int | None
    report: Callable[[int], object] = lambda sweeps: None


def _sampling_order(
    corpus: Corpus, learning: Learning, n_topics: int, sweeps: int, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """The documents that have words, with the held-out ones last; and the number of the others."""
    lengths = corpus.counts.sum(axis=1)
    if lengths.sum() > constants.MOST_TOKENS:
        raise ValueError(
            f"{lengths.sum():,} tokens are past the Gibbs sampler's limit of "
            f"{constants.MOST_TOKENS:,}; fit a sample of the documents, or use HMDP.fit_stream, "
            "which has no such limit"
        )
    held_out = choose_held_out(lengths, n_topics, rng) & (learning.alpha and sweeps >= 8)
    # In order of length, the kernels' loops are easier for the processor to foresee.
    order = np.lexsort((lengths, corpus.nodes[:, 0] * (not learning.zeta), held_out))
    order = order[lengths[order] > 0]
    return order, int((~held_out[order]).sum())


def _rejoin(
    sampler: Sampler,
    corpus: Corpus,
    sweeps: int,
    n_jobs: int | None,
    topics: np.ndarray | None = None,
) -> float:
    """Average some sweeps, choose α₁ by the held-out documents, and go on with these too.

    ``topics`` has a start for all tokens. Returns the least α₁ to predict with.
    """
    n_main = len(sampler.corpus.nodes)
    if n_main == len(corpus.nodes):
        return 0.0
    alpha = completing_alpha(corpus.rows(slice(n_main, None)), sampler.average(sweeps)[0], n_jobs)
    now = sampler.chain.tokens.topics
    more = (
        sampler.rng.choice(now, corpus.counts.sum() - len(now))
        if topics is None
        else topics[len(now) :]
    )
    sampler.corpus = corpus
    sampler.assign(np.append(now, more))
    return alpha


def _finished(state: State, sampler: Sampler, least_alpha: float) -> State:
    state.priors.alpha = max(state.priors.alpha, least_alpha)
    history = sampler.history | {sampler.done: sampler.perplexity()}
    return replace(state, history=history, trace=sampler.trace, sweeps=sampler.done)


def sample_from(
    start: State,
    topics: np.ndarray,
    corpus: Corpus,
    learning: Learning,
    own_contexts: list[int],
    run: Run,
) -> State:
    """Posterior means, from a variational ``start`` and a draw of each token's topic under it."""
    rng, left = np.random.default_rng([run.seed, 1]), run.max_sweeps - start.sweeps
    order, n_main = _sampling_order(
        corpus, learning, start.n_topics, left, np.random.default_rng(0)
    )
    lengths = corpus.counts.sum(axis=1)
    shifts = np.cumsum(lengths)[order] - np.cumsum(lengths[order])
    topics = topics[np.arange(len(topics)) + shifts.repeat(lengths[order])]
    corpus = corpus.rows(order)
    a, b = constants.OWN_SHARE_PRIOR
    for source in range(len(own_contexts)):
        topics[rng.random(len(topics)) < a / (a + b)] = FIRST_SOURCE + source
    burn_in = min(constants.BURN_IN, int(0.4 * left))
    with thread_pool(run.n_jobs) as threads:
        sampler = Sampler(
            corpus.rows(slice(n_main)), start.graph, start.priors, learning, rng, threads,
            run.report, own_contexts, constants.CLUSTER_INTERVAL, start.sweeps, start.seeds,
        )  # fmt: skip
        sampler.start(topics[: sampler.corpus.counts.sum()], start.statistics.tables)
        for _ in range(burn_in * 3 // 4):
            zeta = sampler.priors.zeta
            sampler.step()
            sampler.priors.zeta = over_relaxed_zeta(zeta, sampler.priors.zeta)
        least_alpha = _rejoin(sampler, corpus, -(-burn_in // 8), run.n_jobs, topics)
        sampler.run_to(start.sweeps + burn_in)
        return _finished(_average_windows(sampler, run), sampler, least_alpha)


def _average_windows(sampler: Sampler, run: Run) -> State:
    """Average until the context weights are steady, which takes long only in a small corpus.

    There, topics also trade their numbers. So each window's are matched to those of the earlier.
    """
    mean, all_sizes, first = None, np.empty((0, len(sampler.priors.pi0))), len(sampler.zetas)
    weights = []
    while not (mean and mean.converged) and sampler.done < run.max_sweeps:
        window, sizes = sampler.average(min(constants.WINDOW, run.max_sweeps - sampler.done))
        if mean:
            overlap = np.sqrt(window.statistics.words).T @ np.sqrt(mean.statistics.words)
            becomes = linear_sum_assignment(
                overlap[: mean.n_topics, : mean.n_topics], maximize=True
            )[1]
            window, sizes = window.relabelled(becomes, mean.n_topics), sizes[:, np.argsort(becomes)]
        all_sizes = np.vstack([all_sizes, sizes])
        mean = mean.blended(window, len(sizes) / len(all_sizes)) if mean else window
        weights.append(window.context_weights())
        many, whole = len(weights) >= constants.FEWEST_WINDOWS, len(sizes) == constants.WINDOW
        spread = np.std(weights if many else sampler.zetas[first:], axis=0, ddof=many).max()
        steady = spread < constants.WEIGHT_ERROR * np.sqrt(len(weights))
        mean.converged = bool(run.tol and whole and steady)
    assert mean
    mean.size_variance = all_sizes.var(axis=0) / np.maximum(all_sizes.mean(axis=0), 1) ** 2
    return mean


def sample_from_scratch(
    corpus: Corpus, graph: ContextGraph, priors: Priors, learning: Learning, run: Run
) -> tuple[State, np.ndarray]:
    """The means over the second half of the sweeps, and each n_k at its least over these."""
    rng, limit, sweeps = np.random.default_rng(run.seed), len(priors.pi0), run.max_sweeps
    order, n_main = _sampling_order(corpus, learning, limit, sweeps, rng)
    corpus, sticks = corpus.rows(order), learning.shares == "sticks"
    with thread_pool(run.n_jobs) as threads:
        # Sticks are drawn after every sweep, to offer new topics.
        interval = 1 if sticks else constants.PRIOR_INTERVAL
        main = corpus.rows(slice(n_main))
        sampler = Sampler(main, graph, priors, learning, rng, threads, run.report, [], interval)

        def slots(in_use: int) -> int:
            # Each costs a draw for every cluster. Enough stay free for the sticks to die away.
            enough = (
                in_use + in_use // 4 + int(8 * sampler.priors.gamma) + 16
                if graph.n_contexts
                else limit
            )
            return min(limit, enough)

        _start_at_random(sampler, slots)
        _search(sampler, int(0.4 * sweeps), slots)
        least_alpha = _rejoin(sampler, corpus, -(-sweeps // 16), run.n_jobs)
        sampler.run_to(sweeps // 2)
        state, sizes = sampler.average(sweeps - sampler.done)
    return _finished(state, sampler, least_alpha), sizes.min(axis=0)


def _start_at_random(sampler: Sampler, slots: Callable[[int], int]) -> None:
    """Deal whole documents out to the topics, or tokens if the documents are few."""
    lengths, count, rng = sampler.corpus.counts.sum(axis=1), len(sampler.priors.pi0), sampler.rng
    if sampler.learning.shares == "sticks":  # too many: a sampler can hardly ever split a topic
        root = np.sqrt(lengths.sum())
        count = min(count, int(max(root / 2, min(2 * root, 100))))
        sampler.priors.pi0 = floored(
            sampler.priors.pi0[: slots(count)] * (np.arange(slots(count)) < count)
        )
    if len(lengths) >= 2 * count:
        sampler.start((rng.permutation(len(lengths)) % count).astype(np.uint16).repeat(lengths))
    else:
        sampler.start(rng.integers(count, size=lengths.sum(), dtype=np.uint16))


def _search(sampler: Sampler, sweeps: int, slots: Callable[[int], int]) -> None:
    """Sweeps that are no Gibbs steps: they ease the concentrations down, and merge topics.

    Concentrations that followed the first, poor topics at once would freeze the chain there.
    """
    priors, learning, totals = sampler.priors, sampler.learning, sampler.chain.totals
    (n_documents, n_words), sticks = sampler.corpus.counts.shape, learning.shares == "sticks"
    # With sticks, a large α would let a topic split into parts that always occur together.
    if learning.alpha and not sticks:
        priors.alpha = float(np.sqrt(2 * totals.sum() / n_documents))
    if learning.beta:  # Vβ starts as a third of a topic's tokens, if that is moderate
        size = totals.sum() / np.count_nonzero(totals)
        most = 1.0 if sticks else 0.1  # smooth topics are the quicker to merge
        priors.beta = float(np.clip(size / 3 / n_words, priors.beta, most))
    start, in_use = replace(priors), np.count_nonzero(totals)
    merges = np.linspace(sweeps / 4, sweeps, constants.MERGE_ROUNDS).astype(int)
    while sampler.done < sweeps:
        if sampler.step():
            held = (1 - sampler.done / sweeps) ** 0.5
            priors.alpha *= max(start.alpha / priors.alpha, 1) ** held
            priors.beta *= max(start.beta / priors.beta, 1) ** held
        if sticks and sampler.done >= constants.FIRST_MERGE and sampler.done in merges:
            # Weak topics take shape only once they are few. All at once, they would become one.
            sampler.merge(in_use ** min(1.5 - 2.5 * sampler.done / sweeps, 1), slots)
