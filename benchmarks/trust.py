"""Whether HMDP's default answers are right on real text. ``benchmarks.corpora`` has the sources.

    python -m benchmarks.trust FOLDER topics --models HMDP "topica LDA" --out results.csv

Each study appends rows of ``study, corpus, model, seed, measure, value``. To measure an earlier
release, install it, and give its rows a name with ``--label``. ``benchmarks.trust_summary`` makes
the tables.
"""

import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from time import process_time
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone

from hmdp_core import HMDP, Category, evaluation

from . import models
from .arguments import add_seeds, new_parser
from .corpora import CORPORA, LEVELS, WEIGHTS, Planted, matched
from .models import Run, timed
from .task import Task, tokens_of

Rows: TypeAlias = Iterator[tuple[str, int, dict[str, float]]]  # model, seed, and measures
Scored: TypeAlias = tuple[float, np.ndarray, float]  # seconds, topics in use, and perplexity

# Words a document, the further share of common words, and n_topics.
SETTINGS = [
    (40, 0.0, 12),
    (40, 0.3, 12),
    (40, 0.3, 50),
    (6, 0.0, 12),
    (300, 0.3, 50),
    (40, 0.5, 12),
]
RECURS = 0.8  # the cosine from which two topics count as the same


def _ours(n_topics: int, contexts: Any, seed: int, **options: Any) -> HMDP:
    return HMDP(n_topics, contexts, random_state=seed, n_jobs=1, verbose=False, **options)


def _stm(counts: Any, design: np.ndarray, n_topics: int) -> tuple[float, Any, np.ndarray]:
    """Its spectral start does not depend on a seed."""
    import topica

    model, tokens = topica.STM(n_topics), tokens_of(counts)
    seconds = timed(lambda: model.fit(tokens, design, num_threads=1, progress=False))
    topic_word = np.zeros((n_topics, counts.shape[1]))
    topic_word[:, np.array(model.vocabulary, dtype=int)] = model.topic_word
    return seconds, model, topic_word


def _scored_stm(task: Task, n_topics: int) -> Scored:
    """Its prior is no Dirichlet, so it finds the test documents' shares itself."""
    train, test = (part.to_numpy(float) for part in task.features)
    seconds, model, phi = _stm(task.counts, train, n_topics)
    effects, (shown, hidden) = np.asarray(model.prevalence_effects), task.halves
    means = effects[0] + test @ effects[1:]
    shares, rows = softmax(np.pad(means, [(0, 0), (0, 1)]), axis=1), shown.sum(axis=1) > 0
    shares[rows] = model.transform(tokens_of(shown[rows]), eta_prior_mean=means[rows])
    return seconds, phi, evaluation.perplexity_of(hidden, phi + 1e-12, shares)


def _scored(name: str, task: Task, n_topics: int, seed: int) -> Scored:
    if name == "topica STM":
        return _scored_stm(task, n_topics)
    if name in models.PEERS:
        peer = models.PEERS[name]
        seconds, phi, prior = peer.fit(task, Run(n_topics, 1, seed, peer.budget))
        return seconds, phi / phi.sum(axis=1, keepdims=True), task.perplexity(phi, prior)
    contexts = [clone(context) for context in task.contexts]
    if name == "HMDP, own words":
        contexts = [context.set_params(own_words=True) for context in contexts]
    model = _ours(n_topics, contexts, seed)
    seconds = timed(lambda: model.fit(task.counts, task.train))
    used = model.topic_word_[model.topic_shares_ > 0]
    return seconds, used, model.perplexity(task.halves[0] + task.halves[1], task.test)


def _recurring(fits: list[np.ndarray]) -> float:
    pairs = combinations(fits, 2)
    return float(
        np.mean([(matched(a, b)[1] > RECURS).sum() / max(len(a), len(b)) for a, b in pairs])
    )


def topics(task: Task, n_topics: int, options: Namespace) -> Rows:
    """Held-out perplexity, NPMI in the training documents, time, and recurrence between seeds."""
    for name in options.models:
        fits = []
        for seed in range(1 if name == "topica STM" else options.seeds):
            seconds, phi, perplexity = _scored(name, task, n_topics, seed)
            npmi = float(np.nanmean(evaluation.coherence(task.counts, phi)))
            fits.append(phi)
            yield (
                name,
                seed,
                {"seconds": seconds, "perplexity": perplexity, "npmi": npmi, "topics": len(phi)},
            )
        if len(fits) > 1:
            yield name, 0, {"recurring": _recurring(fits)}


def subsamples(task: Task, n_topics: int, options: Namespace) -> Rows:
    """Recurrence between fits to random 90% of the documents."""
    table = pd.concat([task.train, task.test])
    for name in options.models:
        fits = []
        for seed in range(options.seeds):
            part = Task(table, task.text, task.contexts, task.language)
            rows = np.random.default_rng(seed).random(len(part.train)) < 0.9
            part.counts, part.train = part.counts[rows], part.train[rows]
            seen = part.counts.sum(axis=0) > 0
            part.counts, part.halves = part.counts[:, seen], tuple(x[:, seen] for x in part.halves)
            phi = _scored(name, part, n_topics, seed)[1]
            fits.append(np.zeros((len(phi), len(seen))))
            fits[-1][:, seen] = phi
        yield name, 0, {"recurring": _recurring(fits)}


def weights(task: Task, n_topics: int, options: Namespace) -> Rows:
    """The contexts' weights by seed."""
    for seed in range(options.seeds):
        model = _ours(n_topics, task.contexts, seed).fit(task.counts, task.train)
        yield "HMDP", seed, model.context_weights_.drop("none").to_dict()


def noise(task: Task, n_topics: int, options: Namespace) -> Rows:
    """The weight of random levels among 2,000 documents, and how often they differ."""
    counts, table = task.counts[:2_000], task.train[:2_000]
    for seed in range(options.seeds):
        rng, size, found = np.random.default_rng(seed), len(table), {}
        for n_levels in (2, 20, 200, size):
            table = table.assign(noise=rng.permutation(size) % n_levels)
            model = _ours(n_topics, [*task.contexts, Category("noise")], seed).fit(counts, table)
            found[f"weight {n_levels}"] = model.context_weights_["noise"]
            if n_levels <= 20:
                pairs = [model.difference("noise", a, a + 1) for a in range(0, n_levels, 2)]
                rows = pd.concat(pairs).query("lower < upper")
                found[f"differ {n_levels}"] = rows.eval("lower > 0 or upper < 0").mean()
        yield "HMDP", seed, found


def methods(task: Task, n_topics: int, options: Namespace) -> Rows:
    """The largest gap between a weight of ``fit`` and that of each other way to fit."""
    table = task.train.assign(tokens=task.tokens)
    for seed in range(options.seeds):
        batch, online, parts, stream = (_ours(n_topics, task.contexts, seed) for _ in range(4))
        batch.fit(task.counts, table)
        online.set_params(method="online").fit(task.counts, table)
        for rows in np.array_split(np.arange(len(table)), 4):
            parts.partial_fit(task.counts[rows], table.iloc[rows])
        stream.fit_stream(table, "tokens", sample_tokens=int(task.counts.sum() / 4))
        others = {"online": online, "partial_fit": parts, "fit_stream": stream}
        gaps = {
            n: (m.context_weights_ - batch.context_weights_).abs().max() for n, m in others.items()
        }
        yield "HMDP", seed, gaps


def real_topics(task: Task) -> np.ndarray:
    """Twelve topics of a peer's LDA. They are kept, because every planted corpus needs them."""
    kept = Path(tempfile.gettempdir(), f"hmdp-topics-{task.counts.sum()}.npy")
    if not kept.exists():
        np.save(kept, models.topica_lda(task, Run(12, 1, 0, 500)).topic_word)
    return np.asarray(np.load(kept))


def _judged(
    world: Planted, partners: np.ndarray, shares: Callable, differences: Callable
) -> dict[str, float]:
    """The two functions give an estimate and its bounds, with fitted topics on the last axis."""
    found: dict[str, list[np.ndarray]] = {"share": [], "difference": []}
    for name, n_levels in LEVELS.items():
        truth = world.prevalence(name)
        found["share"].append(
            np.vstack([shares(name)[..., partners].reshape(3, -1), truth.ravel()])
        )
        for a in range(0, n_levels - 1, 2) if WEIGHTS[name] else ():
            rows = differences(name, a, a + 1)[:, partners]
            found["difference"].append(np.vstack([rows, truth[a] - truth[a + 1]]))
    measures = {}
    for kind, parts in found.items():
        value, lower, upper, truth = np.hstack(parts)
        measures[f"{kind} covered"] = ((lower <= truth) & (truth <= upper)).mean()
        measures[f"{kind} width"] = (upper - lower).mean()
        measures[f"{kind} error"] = np.sqrt(((value - truth) ** 2).mean())
    return measures | {"slope": value @ truth / (truth @ truth)}


def planted_by_hmdp(world: Planted, n_topics: int) -> dict[str, float]:
    model = _ours(n_topics, [Category(name) for name in LEVELS], world.seed)
    seconds = timed(lambda: model.fit(world.counts, world.table))
    partners, n_found = world.match(model.topic_word_)

    def shares(name: str) -> np.ndarray:
        rows = model.prevalence(name)[["share", "lower", "upper"]]
        return np.asarray(rows.to_numpy().T.reshape(3, -1, n_topics))

    def differences(name: str, a: int, b: int) -> np.ndarray:
        return np.asarray(model.difference(name, a, b)[["difference", "lower", "upper"]]).T

    return _judged(world, partners, shares, differences) | {
        "weight error": (model.context_weights_ - WEIGHTS).abs().max(),
        "found": n_found,
        "topics": np.count_nonzero(model.topic_shares_),
        "seconds": seconds,
    }


def planted_by_stm(world: Planted, n_topics: int) -> dict[str, float]:
    import topica

    design = pd.get_dummies(world.table.astype(str), drop_first=True).to_numpy(float)
    seconds, model, phi = _stm(world.counts, design, n_topics)
    partners, n_found = world.match(phi)
    draws = topica.posterior_theta_samples(model, nsims=25)

    def regress(rows: Any, columns: np.ndarray) -> np.ndarray:
        names = list(map(str, range(columns.shape[1])))
        effects = topica.estimate_effect(
            draws[:, rows], columns[rows], add_intercept=False, feature_names=names
        )
        return np.array([(e.coef, e.ci_low, e.ci_high) for e in effects]).transpose(1, 2, 0)

    def shares(name: str) -> np.ndarray:
        return regress(slice(None), pd.get_dummies(world.table[name]).to_numpy(float))

    def differences(name: str, a: int, b: int) -> np.ndarray:
        levels = world.table[name].to_numpy()
        return regress(np.isin(levels, [a, b]), np.c_[levels == a, np.ones(len(levels))])[:, 0]

    return _judged(world, partners, shares, differences) | {"found": n_found, "seconds": seconds}


def planted(task: Task, _: int, options: Namespace) -> Rows:
    """Weights, intervals and topics of simulated corpora that have this corpus's topics."""
    real = real_topics(task)
    for length, common, n_topics in SETTINGS:
        for name in options.models:
            if name == "topica STM" and (n_topics > len(real) or common > 0.3):
                continue  # it keeps every topic that it is given, and is slow
            for seed in range(1 if name == "topica STM" else options.seeds):
                world = Planted(real, length, common, seed, 6_000 if length < 100 else 1_500)
                found = (planted_by_stm if name == "topica STM" else planted_by_hmdp)(
                    world, n_topics
                )
                setting = f"{length} words, {common:.0%} common, K = {n_topics}"
                yield name, seed, {f"{setting}: {key}": value for key, value in found.items()}


STUDIES = {one.__name__: one for one in (topics, subsamples, weights, noise, methods, planted)}


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--models", nargs="+", default=["HMDP"])
    parser.add_argument("--label", default="HMDP", help="the name of the installed HMDP")
    parser.add_argument("--out", type=Path, required=True, help="a CSV file to append to")
    add_seeds(parser)
    options = parser.parse_args()
    models.clock = process_time  # every fit has one thread, so other work disturbs this less
    _ours(2, [Category("x")], 0).fit(["aa bb", "cc dd"] * 300, pd.DataFrame({"x": [0, 1] * 300}))
    for name in options.corpora:
        corpus = CORPORA[name]
        study = STUDIES[options.study](corpus.task(options.folder), corpus.n_topics, options)
        for model, seed, measures in study:
            keys = {
                "study": options.study,
                "corpus": name,
                "model": model.replace("HMDP", options.label),
                "seed": seed,
            }
            rows = pd.DataFrame(
                keys | {"measure": list(measures), "value": list(measures.values())}
            )
            rows.to_csv(
                options.out,
                mode="a",
                header=not options.out.exists(),
                index=False,
                float_format="%.5g",
            )
            print(
                *keys.values(),
                *(f"{k.split(': ')[-1]}={v:.4g}" for k, v in measures.items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
