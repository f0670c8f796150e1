"""Whether HMDP's default answers are right on real text."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hmdp_core import Category

from . import models
from .corpora import CORPORA, LEVELS, WEIGHTS, Planted, label, matched
from .harness import Options, as_markdown, timed
from .models import Run, new_model
from .task import Task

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


def _recurring(fits: list[np.ndarray]) -> float:
    pairs = combinations(fits, 2)
    return float(
        np.mean([(matched(a, b)[1] > RECURS).sum() / max(len(a), len(b)) for a, b in pairs])
    )


def _nine_tenths(task: Task, name: str, n_topics: int, seed: int) -> np.ndarray:
    """The topics of a random 90% of the training documents."""
    part = Task(pd.concat([task.train, task.test]), task.text, task.contexts, task.language)
    rows = np.random.default_rng(seed).random(len(part.train)) < 0.9
    part.counts, part.train = part.counts[rows], part.train[rows]
    seen = part.counts.sum(axis=0) > 0
    part.counts, part.halves = part.counts[:, seen], tuple(x[:, seen] for x in part.halves)
    found = models.full_fit(name, part, n_topics, seed).topic_word
    topics = np.zeros((len(found), len(seen)))
    topics[:, seen] = found
    return topics


def subsamples(options: Options) -> str:
    rows = []
    for corpus in options.corpora or ("injuries", "leads"):
        task, n_topics = CORPORA[corpus].task(options.folder), CORPORA[corpus].n_topics
        rows.append({"Corpus": label(corpus)})
        for name in options.models or (
            "HMDP",
            "topica LDA",
            "topica DMR",
            "topica STM",
            "tomotopy LDA",
        ):
            fits = [_nine_tenths(task, name, n_topics, seed) for seed in range(options.seeds)]
            rows[-1][name] = f"{_recurring(fits):.0%}"
    return as_markdown(rows)


def _spread(task: Task, n_topics: int) -> float:
    fits = (
        new_model(n_topics, task.contexts, seed).fit(task.counts, task.train) for seed in range(10)
    )
    return float(pd.DataFrame(fit.context_weights_.drop("none") for fit in fits).std().max())


def _noise(task: Task, n_topics: int, seeds: int) -> tuple[float, float]:
    """The most weight that random levels get among 2,000 documents, and how often they differ."""
    counts, table, found, pairs = task.counts[:2_000], task.train[:2_000], [], []
    for seed, n_levels in product(range(seeds), (2, 20, 200, len(table))):
        table = table.assign(noise=np.random.default_rng(seed).permutation(len(table)) % n_levels)
        model = new_model(n_topics, [*task.contexts, Category("noise")], seed).fit(counts, table)
        found.append(model.context_weights_["noise"])
        if n_levels <= 20:
            pairs += [model.difference("noise", a, a + 1) for a in range(0, n_levels, 2)]
    return max(found), pd.concat(pairs).query("lower < upper").eval("lower > 0 or upper < 0").mean()


def _gap(task: Task, n_topics: int) -> float:
    """The largest gap between a weight of ``fit`` and that of another way to fit."""
    table = task.train.assign(tokens=task.tokens)
    batch, parts, stream = (new_model(n_topics, task.contexts, 0) for _ in range(3))
    batch.fit(task.counts, table)
    for rows in np.array_split(np.arange(len(table)), 4):
        parts.partial_fit(task.counts[rows], table.iloc[rows])
    stream.fit_stream(table, "tokens", sample_tokens=int(task.counts.sum() / 4))
    gaps = (one.context_weights_ - batch.context_weights_ for one in (parts, stream))
    return float(max(gap.abs().max() for gap in gaps))


def weights(options: Options) -> str:
    rows = []
    for corpus in options.corpora or ("gadarian", "bundestag", "congreso", "injuries"):
        task, n_topics = CORPORA[corpus].task(options.folder), CORPORA[corpus].n_topics
        weight, differing = _noise(task, n_topics, options.seeds)
        rows.append(
            {
                "Corpus": label(corpus),
                "Standard deviation over ten seeds": f"{_spread(task, n_topics):.3f}",
                "Gap to another way of fitting": f"{_gap(task, n_topics):.3f}",
                "Weight of noise": f"{weight:.3f}",
                "Its differences that exclude 0": f"{differing:.1%}",
            }
        )
    return as_markdown(rows)


def real_topics(task: Task) -> np.ndarray:
    """Twelve topics of a peer's LDA. They are kept, because every planted corpus needs them."""
    kept = Path(tempfile.gettempdir(), f"hmdp-topics-{task.counts.sum()}.npy")
    if not kept.exists():
        np.save(kept, models.topica_lda(task, Run(12, 0, 500)).topic_word)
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
    model = new_model(n_topics, [Category(name) for name in LEVELS], world.seed)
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
    seconds, model, phi = models.trained_stm(world.counts, design, n_topics)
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


def _planted_rows(real: np.ndarray, options: Options) -> Iterator[dict[str, str]]:
    """Errors and widths are in thousandths."""
    fits = {"HMDP": planted_by_hmdp, "topica STM": planted_by_stm}
    for (length, common, n_topics), name in product(SETTINGS, options.models or fits):
        stm = name == "topica STM"
        if stm and (n_topics > len(real) or common > 0.3):
            continue  # it keeps every topic that it is given, and is slow
        size, seeds = 6_000 if length < 100 else 1_500, range(1 if stm else options.seeds)
        worlds = (Planted(real, length, common, seed, size) for seed in seeds)
        row = pd.DataFrame(fits[name](world, n_topics) for world in worlds).mean()
        yield {
            "Setting": f"{length} words, {common:.0%} common, K = {n_topics}",
            "Model": name,
            "Found": f"{row['found']:.1f}",
            "Weight error": "" if stm else f"{row['weight error']:.2f}",
            "Slope": f"{row['slope']:.2f}",
        } | {
            f"{kind.title()}s: covered, width, error": f"{row[f'{kind} covered']:.0%}, "
            f"{1e3 * row[f'{kind} width']:.0f}, {1e3 * row[f'{kind} error']:.0f}"
            for kind in ("difference", "share")
        }


def planted(options: Options) -> str:
    """Weights, intervals and topics of simulated corpora that have the topics of the leads."""
    return as_markdown(_planted_rows(real_topics(CORPORA["leads"].task(options.folder)), options))
