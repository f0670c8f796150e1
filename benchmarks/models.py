"""Each model, fitted for a given budget. Only training is timed, not handing a peer its data."""

from collections.abc import Callable, Iterable
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from hmdp_core import HMDP

from .task import Task


class Run(NamedTuple):
    n_topics: int
    threads: int
    seed: int
    budget: int  # sweeps or passes


class Fit(NamedTuple):
    seconds: float
    topic_word: np.ndarray
    prior: np.ndarray


clock = perf_counter


def timed(train: Callable[[], object]) -> float:
    start = clock()
    train()
    return clock() - start


def hmdp(task: Task, run: Run) -> Fit:
    """The time includes reading the metadata and building the contexts."""
    options: Any = {"max_iter": run.budget, "n_jobs": run.threads, "random_state": run.seed}
    model = HMDP(run.n_topics, task.contexts, verbose=False, **options)
    seconds = timed(lambda: model.fit(task.counts, task.train))
    return Fit(seconds, model.topic_word_, model.topic_prior(task.test))


def tomotopy_topics(task: Task, model: Any, topics: Iterable[int]) -> np.ndarray:
    return task.in_columns([model.get_topic_word_dist(k) for k in topics], model.used_vocabs)


def _with_burn_in(model: Any, run: Run) -> Any:
    model.burn_in = run.budget // 10  # the priors are learned from then on
    return model


def _train_tomotopy(task: Task, run: Run, model: Any) -> tuple[float, np.ndarray]:
    seconds = timed(lambda: model.train(run.budget, workers=run.threads))
    return seconds, tomotopy_topics(task, model, range(run.n_topics))


def tomotopy_lda_model(run: Run) -> Any:
    import tomotopy

    alpha = min(0.1, 5 / run.n_topics)  # its default of 0.1 is too much for many topics
    return _with_burn_in(tomotopy.LDAModel(k=run.n_topics, alpha=alpha, seed=run.seed + 1), run)


def trained_tomotopy_lda(task: Task, run: Run) -> tuple[Any, Fit]:
    model = tomotopy_lda_model(run)
    for tokens in task.tokens:
        model.add_doc(tokens)
    return model, Fit(*_train_tomotopy(task, run, model), np.asarray(model.alpha))


def tomotopy_lda(task: Task, run: Run) -> Fit:
    return trained_tomotopy_lda(task, run)[1]


def tomotopy_dmr(task: Task, run: Run) -> Fit:
    import tomotopy

    train, test = ([list(part.columns[row]) for row in part.to_numpy()] for part in task.features)
    model = _with_burn_in(tomotopy.DMRModel(k=run.n_topics, seed=run.seed + 1), run)
    for tokens, levels in zip(task.tokens, train, strict=True):
        model.add_doc(tokens, multi_metadata=levels)
    seconds, topics = _train_tomotopy(task, run, model)
    return Fit(seconds, topics, np.array([model.get_topic_prior("", levels) for levels in test]))


def _train_topica(task: Task, run: Run, kind: Any, *features: np.ndarray) -> tuple[float, Any]:
    # Its default, sparse sampler predicts better than its warp and cvb0 ones.
    burn_in = min(200, run.budget // 5)
    model = kind(run.n_topics, seed=run.seed, num_threads=run.threads, burn_in=burn_in)
    options = {"iters": run.budget, "keep_theta_draws": False, "progress": False}
    tokens = task.tokens  # made on first use, which is not to be timed
    return timed(lambda: model.fit(tokens, *features, **options)), model


def topica_lda(task: Task, run: Run) -> Fit:
    import topica

    # From its default start, alpha_sum = K, the learned prior is still falling after 1,000 sweeps.
    seconds, model = _train_topica(task, run, partial(topica.LDA, alpha_sum=5))
    return Fit(
        seconds, task.in_columns(model.topic_word, model.vocabulary), np.asarray(model.alpha)
    )


def topica_dmr(task: Task, run: Run) -> Fit:
    import topica

    train, test = (part.to_numpy(float) for part in task.features)
    seconds, model = _train_topica(task, run, topica.DMR, train)
    effects = np.asarray(model.feature_effects)
    prior = np.exp(effects[:, 0] + test @ effects[:, 1:].T)
    return Fit(seconds, task.in_columns(model.topic_word, model.vocabulary), prior)


def gensim_lda(task: Task, run: Run) -> Fit:
    from gensim import matutils, models

    corpus = list(matutils.Sparse2Corpus(task.counts, documents_columns=False))
    words = dict(enumerate(task.vocabulary))
    options = {"num_topics": run.n_topics, "id2word": words, "eta": "auto", "eval_every": None}
    options |= {"passes": run.budget, "random_state": run.seed}
    if run.threads == 1:
        model = models.LdaModel(alpha="auto", **options)
    else:  # this one cannot learn alpha
        model = models.LdaMulticore(workers=run.threads, **options)
    return Fit(timed(lambda: model.update(corpus)), model.get_topics(), model.alpha)


def sklearn_lda(task: Task, run: Run) -> Fit:
    from sklearn.decomposition import LatentDirichletAllocation

    # It learns no priors. Of 1, 2.5, 5 and 10 over K, this one predicts the health news best.
    model = LatentDirichletAllocation(
        run.n_topics,
        doc_topic_prior=2.5 / run.n_topics,
        max_iter=run.budget,
        n_jobs=run.threads,
        random_state=run.seed,
    )
    seconds = timed(lambda: model.fit(task.counts))
    return Fit(seconds, model.components_, np.full(run.n_topics, model.doc_topic_prior_))


class Peer(NamedTuple):
    fit: Callable[[Task, Run], Fit]
    budget: int
    every_k: bool = False  # the others are slow, and run at one K


PEERS = {
    "topica LDA": Peer(topica_lda, 1000, every_k=True),
    "topica DMR": Peer(topica_dmr, 500),
    "tomotopy LDA": Peer(tomotopy_lda, 1000),
    "tomotopy DMR": Peer(tomotopy_dmr, 500),
    "gensim LDA": Peer(gensim_lda, 30),
    "scikit-learn LDA": Peer(sklearn_lda, 30),
}
