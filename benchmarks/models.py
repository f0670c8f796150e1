"""Each model, fitted on one thread for a budget. Handing a peer its data is not timed."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from hmdp_core import HDP, HMDP, LDA
from hmdp_core.evaluation import perplexity_of

from .harness import timed
from .task import Task, tokens_of

DEFAULT = 0  # as a budget: our model stops when it sees fit


class Run(NamedTuple):
    n_topics: int
    seed: int
    budget: int  # sweeps or passes


class Fit(NamedTuple):
    seconds: float
    topic_word: np.ndarray
    perplexity: float


def new_model(n_topics: int, contexts: Any, seed: int = 0, **options: Any) -> HMDP:
    return HMDP(n_topics, contexts, random_state=seed, n_jobs=1, verbose=False, **options)


def _scored(task: Task, seconds: float, topic_word: np.ndarray, prior: Any) -> Fit:
    topic_word = topic_word / topic_word.sum(axis=1, keepdims=True)
    return Fit(seconds, topic_word, task.perplexity(topic_word, prior))


def _ours(task: Task, run: Run, model: Any, *metadata: Any) -> Fit:
    """The time includes reading the metadata, building the contexts, and the intervals."""
    model.set_params(n_jobs=1, random_state=run.seed, verbose=False)
    if run.budget != DEFAULT:
        model.set_params(max_iter=run.budget)
    seconds = timed(lambda: model.fit(task.counts, *metadata[:1]))
    perplexity = task.perplexity(model.topic_word_, model.topic_prior(*metadata[1:]))
    return Fit(seconds, model.topic_word_[model.topic_shares_ > 0], perplexity)


def _hmdp(task: Task, run: Run, **options: Any) -> Fit:
    return _ours(task, run, HMDP(run.n_topics, task.contexts, **options), task.train, task.test)


OURS: dict[str, Callable[[Task, Run], Fit]] = {
    "HMDP": _hmdp,
    "HMDP(merge_topics=False)": partial(_hmdp, merge_topics=False),
    "LDA": lambda task, run: _ours(task, run, LDA(run.n_topics)),
    "HDP": lambda task, run: _ours(task, run, HDP()),
}


def tomotopy_topics(task: Task, model: Any, topics: Iterable[int]) -> np.ndarray:
    return task.in_columns([model.get_topic_word_dist(k) for k in topics], model.used_vocabs)


def _train_tomotopy(run: Run, model: Any) -> float:
    model.burn_in = run.budget // 10  # the priors are learned from then on
    return timed(lambda: model.train(run.budget, workers=1))


def trained_tomotopy_lda(task: Task, run: Run) -> tuple[Any, Fit]:
    import tomotopy

    alpha = min(0.1, 5 / run.n_topics)  # its default of 0.1 is too much for many topics
    model = tomotopy.LDAModel(k=run.n_topics, alpha=alpha, seed=run.seed + 1)
    for tokens in task.tokens:
        model.add_doc(tokens)
    seconds = _train_tomotopy(run, model)
    return model, _scored(task, seconds, tomotopy_topics(task, model, range(model.k)), model.alpha)


def tomotopy_dmr(task: Task, run: Run) -> Fit:
    import tomotopy

    train, test = ([list(part.columns[row]) for row in part.to_numpy()] for part in task.features)
    model = tomotopy.DMRModel(k=run.n_topics, seed=run.seed + 1)
    for tokens, levels in zip(task.tokens, train, strict=True):
        model.add_doc(tokens, multi_metadata=levels)
    seconds = _train_tomotopy(run, model)
    prior = [model.get_topic_prior("", levels) for levels in test]
    return _scored(task, seconds, tomotopy_topics(task, model, range(model.k)), prior)


def tomotopy_hdp(task: Task, run: Run) -> Fit:
    import tomotopy

    # From its default of 2 topics, or from 50, it ends far worse.
    model = tomotopy.HDPModel(initial_k=300, seed=run.seed + 1)
    for tokens in task.tokens:
        model.add_doc(tokens)
    seconds = timed(lambda: model.train(run.budget, workers=1))
    live = [k for k in range(model.k) if model.is_live_topic(k)]
    topics, sizes = tomotopy_topics(task, model, live), model.get_count_by_topics()[live]
    # Its own alpha falls to almost nothing, which can double its perplexity. So it may choose.
    priors = (alpha * sizes / sizes.sum() for alpha in (model.alpha, 1, 2, 4, 8))
    return min((_scored(task, seconds, topics, one) for one in priors), key=lambda fit: fit[2])


def _train_topica(task: Task, run: Run, kind: Any, *features: np.ndarray) -> tuple[float, Any]:
    # Its default, sparse sampler predicts better than its warp and cvb0 ones.
    model = kind(run.n_topics, seed=run.seed, num_threads=1, burn_in=min(200, run.budget // 5))
    options = {"iters": run.budget, "keep_theta_draws": False, "progress": False}
    tokens = task.tokens  # made on first use, which is not to be timed
    return timed(lambda: model.fit(tokens, *features, **options)), model


def topica_lda(task: Task, run: Run) -> Fit:
    import topica

    # From its default start, alpha_sum = K, the learned prior is still falling after 1,000 sweeps.
    seconds, model = _train_topica(task, run, partial(topica.LDA, alpha_sum=5))
    return _scored(task, seconds, task.in_columns(model.topic_word, model.vocabulary), model.alpha)


def topica_dmr(task: Task, run: Run) -> Fit:
    import topica

    train, test = (part.to_numpy(float) for part in task.features)
    seconds, model = _train_topica(task, run, topica.DMR, train)
    effects = np.asarray(model.feature_effects)
    prior = np.exp(effects[:, 0] + test @ effects[:, 1:].T)
    return _scored(task, seconds, task.in_columns(model.topic_word, model.vocabulary), prior)


def trained_stm(
    counts: Any, design: np.ndarray, n_topics: int, **options: int
) -> tuple[float, Any, np.ndarray]:
    """Seconds, the model and its topics. Its spectral start does not depend on a seed."""
    import topica

    model, tokens = topica.STM(n_topics), tokens_of(counts)
    seconds = timed(lambda: model.fit(tokens, design, num_threads=1, progress=False, **options))
    topic_word = np.zeros((n_topics, counts.shape[1]))
    topic_word[:, np.array(model.vocabulary, dtype=int)] = model.topic_word
    return seconds, model, topic_word


def topica_stm(task: Task, run: Run) -> Fit:
    """Its prior is no Dirichlet, so it finds the test documents' shares itself."""
    train, test = (part.to_numpy(float) for part in task.features)
    seconds, model, topics = trained_stm(task.counts, train, run.n_topics, iters=run.budget)
    effects, (shown, hidden) = np.asarray(model.prevalence_effects), task.halves
    means = effects[0] + test @ effects[1:]
    shares, rows = softmax(np.pad(means, [(0, 0), (0, 1)]), axis=1), shown.sum(axis=1) > 0
    shares[rows] = model.transform(tokens_of(shown[rows]), eta_prior_mean=means[rows])
    return Fit(seconds, topics, perplexity_of(hidden, topics + 1e-12, shares))


def gensim_lda(task: Task, run: Run) -> Fit:
    from gensim import matutils, models

    corpus = list(matutils.Sparse2Corpus(task.counts, documents_columns=False))
    model = models.LdaModel(
        num_topics=run.n_topics,
        id2word=dict(enumerate(task.vocabulary)),
        alpha="auto",
        eta="auto",
        eval_every=None,
        passes=run.budget,
        random_state=run.seed,
    )
    return _scored(task, timed(lambda: model.update(corpus)), model.get_topics(), model.alpha)


def sklearn_lda(task: Task, run: Run) -> Fit:
    from sklearn.decomposition import LatentDirichletAllocation

    # It learns no priors. Of 1, 2.5, 5 and 10 over K, this one predicts the health news best.
    prior = np.full(run.n_topics, 2.5 / run.n_topics)
    model = LatentDirichletAllocation(
        run.n_topics, doc_topic_prior=prior[0], max_iter=run.budget, random_state=run.seed
    )
    return _scored(task, timed(lambda: model.fit(task.counts)), model.components_, prior)


class Peer(NamedTuple):
    fit: Callable[[Task, Run], Fit]
    budgets: tuple[int, ...]  # the last is the full one


PEERS = {
    "topica LDA": Peer(topica_lda, (250, 500, 1000)),
    "topica DMR": Peer(topica_dmr, (125, 250, 500)),
    "topica STM": Peer(topica_stm, (6, 20, 500)),  # it stops when it has converged
    "tomotopy LDA": Peer(lambda task, run: trained_tomotopy_lda(task, run)[1], (250, 500, 1000)),
    "tomotopy DMR": Peer(tomotopy_dmr, (125, 250, 500)),
    "tomotopy HDP": Peer(tomotopy_hdp, (62, 250, 1000)),
    "gensim LDA": Peer(gensim_lda, (8, 15, 30)),
    "scikit-learn LDA": Peer(sklearn_lda, (8, 15, 30)),
}


def full_fit(name: str, task: Task, n_topics: int, seed: int) -> Fit:
    if name in OURS:
        return OURS[name](task, Run(n_topics, seed, DEFAULT))
    return PEERS[name].fit(task, Run(n_topics, seed, PEERS[name].budgets[-1]))
