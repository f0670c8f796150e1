"""How often the intervals of ``prevalence`` and ``difference`` hold the planted truth."""

from collections.abc import Callable, Iterator
from functools import partial
from time import process_time
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hmdp_core import HMDP, Category, Timeline

from .harness import Options, as_markdown
from .planted_effects import N_PERIODS, Setting, World
from .task import tokens_of

SEEDS = range(1_000, 1_010)
SETTINGS = {
    "base": Setting(),
    "disjoint topics": Setting(overlap="none"),
    "sparse random topics": Setting(overlap="sparse"),
    "6 words, disjoint topics": Setting(length=6, overlap="none"),
    "6 words, sparse random topics": Setting(length=6, overlap="sparse"),
    "6 words": Setting(length=6),
    "600 documents of 150 words": Setting(documents=600, length=150),
    "groups of 10": Setting(groups=200),
    "groups of 3": Setting(groups=666),
    "groups of 3,000": Setting(documents=12_000),
    "confounded": Setting(confounding=1.5),
    "logistic normal shares": Setting(logistic=True),
    "even shares, α = 10": Setting(concentration=10, length=40),
    "15 sparse random topics": Setting(topics=15, documents=3_000, overlap="sparse"),
    "truncation 20": Setting(truncation=20),
    "truncation 20, disjoint topics": Setting(truncation=20, overlap="none"),
    "truncation 20, sparse random topics": Setting(truncation=20, overlap="sparse"),
    "10,000 words": Setting(words=10_000),
    "no word marks a topic": Setting(overlap="dense"),
}
AGAINST_STM = [
    "base",
    "disjoint topics",
    "6 words, sparse random topics",
    "600 documents of 150 words",
    "confounded",
    "logistic normal shares",
]
STM_SEEDS = SEEDS[:5]
STM_STARTS = 5  # its spectral start alone often loses a topic if many words are common to all
PAIRS = [(0, 1), (2, 3)]
Z = 1.959964

Interval = tuple[np.ndarray, np.ndarray, np.ndarray]  # estimate, lower and upper; topics last


class Method(NamedTuple):
    """A fitted model's answers, for its own topics."""

    topic_word: np.ndarray
    prevalence: Callable[[str], Interval]
    difference: Callable[[str, int, int, bool], Interval]


def fit(world: World) -> HMDP:
    contexts = [Category("group"), Timeline("period", n_clusters=N_PERIODS), Category("null")]
    n_topics = world.setting.truncation or world.setting.topics
    model = HMDP(n_topics, contexts, random_state=0, n_jobs=1, verbose=False)
    return model.fit(world.counts, world.table)


def ours(
    model: HMDP, counts: sparse.csr_array, table: pd.DataFrame, topic_error: bool = True
) -> Method:
    def prevalence(name: str) -> Interval:
        found = model.prevalence(name, counts, table, topic_error=topic_error)
        found = found[(found["documents"] > 0) & (found["cluster"] != "(unseen)")]
        wide = found.astype({"cluster": int}).pivot(index="cluster", columns="topic")
        wide = wide.reindex(range(table[name].max() + 1))
        return wide["share"].to_numpy(), wide["lower"].to_numpy(), wide["upper"].to_numpy()

    def difference(name: str, a: int, b: int, adjusted: bool) -> Interval:
        adjust = ["period"] if adjusted else []
        found = model.difference(name, a, b, counts, table, adjust=adjust, topic_error=topic_error)
        return tuple(found[["difference", "lower", "upper"]].to_numpy().T)

    return Method(model.topic_word_, prevalence, difference)


def naive(model: HMDP, counts: sparse.csr_array, table: pd.DataFrame) -> Method:
    """The mean of ``transform``, give or take 1.96 standard errors."""
    shares = pd.DataFrame(model.transform(counts, table))

    def prevalence(name: str) -> Interval:
        groups, levels = shares.groupby(table[name]), range(table[name].max() + 1)
        mean, error = (part.reindex(levels).to_numpy() for part in (groups.mean(), groups.sem()))
        return mean, mean - Z * error, mean + Z * error

    def difference(name: str, a: int, b: int, adjusted: bool) -> Interval:
        mean, lower, _ = prevalence(name)
        value, margin = mean[a] - mean[b], np.hypot(*(mean - lower)[[a, b]])
        return value, value - margin, value + margin

    return Method(model.topic_word_, prevalence, difference)


def stm(world: World) -> Callable[[str], Method]:
    """Fitted with every context as a factor, from several starts, and run to convergence."""
    import topica

    table, tokens = world.table, tokens_of(world.counts)
    design = pd.get_dummies(table.astype(str), drop_first=True).to_numpy(float)
    model = topica.STM(world.setting.topics, seed=0)
    model = model.fit(tokens, design, restarts=STM_STARTS, num_threads=1, progress=False)
    topic_word = np.zeros_like(world.phi)
    topic_word[:, np.array(model.vocabulary, dtype=int)] = model.topic_word

    def method(uncertainty: str) -> Method:
        draws = topica.posterior_theta_samples(model, nsims=25, uncertainty=uncertainty)

        def regress(rows: np.ndarray, columns: pd.DataFrame) -> Interval:
            effects = topica.estimate_effect(
                draws[:, rows], columns[rows].to_numpy(float), add_intercept=False,
                feature_names=list(map(str, range(columns.shape[1]))),
            )  # fmt: skip
            return tuple(
                np.array([(e.coef, e.ci_low, e.ci_high) for e in effects]).transpose(1, 2, 0)
            )

        def prevalence(name: str) -> Interval:
            return regress(np.ones(len(table), bool), pd.get_dummies(table[name]))

        def difference(name: str, a: int, b: int, adjusted: bool) -> Interval:
            others = pd.get_dummies(table["period"] * adjusted)
            columns = pd.concat([table[name] == a, others], axis=1)
            value, lower, upper = regress(table[name].isin([a, b]).to_numpy(), columns)
            return value[0], lower[0], upper[0]

        return Method(topic_word, prevalence, difference)

    return method


def trials(world: World, method: Method, asked: list[str]) -> Iterator[pd.DataFrame]:
    """A row for each interval. A true topic is judged by the fitted one that is matched to it."""
    topics, by_group = world.match(method.topic_word), world.prevalence("group")
    present = np.unique(world.table["group"])
    pairs = PAIRS if len(present) <= 4 else present[:20].reshape(-1, 2).tolist()
    for what in asked:
        if what in world.table:
            answers = [(method.prevalence(what), world.prevalence(what))]
        elif what == "raw":
            answers = [
                (method.difference("group", a, b, False), by_group[a] - by_group[b])
                for a, b in pairs
            ]
        elif what == "adjusted":
            answers = [(method.difference("group", *ab, True), world.adjusted(*ab)) for ab in PAIRS]
        else:
            answers = [(method.difference("null", *ab, False), 0 * by_group[0]) for ab in PAIRS]
        for interval, truth in answers:
            value, lower, upper = (part[..., topics] for part in interval)
            truth = truth[: len(value)]
            columns = {"truth": truth, "value": value, "lower": lower, "upper": upper}
            found = pd.DataFrame({name: part.ravel() for name, part in columns.items()}).dropna()
            yield found.assign(
                what=what, covered=found["truth"].between(found["lower"], found["upper"])
            )


def coverage(setting: Setting, seeds: range) -> dict[str, float]:
    """Per cent of intervals that hold the truth, over all fits, good and bad."""
    rows, lost = [], 0
    for seed in seeds:
        world = World(setting, seed)
        model, training = fit(world), (world.counts, world.table)
        lost += not world.recovered(model.topic_word_)
        # Groups of a few documents seldom share a period.
        adjusted = ["adjusted"] if setting.groups <= 4 else []
        runs = {
            "": (ours(model, *training), ["group", "period", "raw", *adjusted, "no effect"]),
            ", new documents": (ours(model, *world.draw()), ["group"]),
            ", topics as given": (ours(model, *training, topic_error=False), ["group"]),
            ", naive": (naive(model, *training), ["group", "raw"]),
        }
        for suffix, (method, asked) in runs.items():
            rows += [
                part.assign(what=part["what"] + suffix) for part in trials(world, method, asked)
            ]
    found = pd.concat(rows).groupby("what", sort=False)
    width = found.get_group("group").eval("upper - lower").mean()
    return (100 * found["covered"].mean()).to_dict() | {"width": 1_000 * width, "lost": lost}


def comparison(name: str) -> pd.DataFrame:
    """Both models on the same corpora. The time is for a fit and all its intervals."""
    rows = []
    for seed in STM_SEEDS:
        world = World(SETTINGS[name], seed)
        start = process_time()
        methods = {"HMDP": partial(ours, fit(world), world.counts, world.table)}
        middle = process_time()
        fitted = stm(world)
        seconds = {"HMDP": middle - start, "STM": process_time() - middle}
        methods |= {f"STM {kind}": partial(fitted, kind) for kind in ("global", "local")}
        for label, make in methods.items():
            start = process_time()
            method = make()
            found = pd.concat(trials(world, method, ["group", "adjusted"]))
            spent = seconds[label.split()[0]] + process_time() - start
            lost = not world.recovered(method.topic_word)
            rows.append(found.assign(method=label, seed=seed, seconds=spent, lost=lost))

    def summary(part: pd.DataFrame) -> pd.Series:
        share, effect = (part[part["what"] == what] for what in ("group", "adjusted"))
        fits = part.groupby("seed")[["seconds", "lost"]].first()
        result = {}
        for label, one in {"share": share, "effect": effect}.items():
            error = one["value"] - one["truth"]
            if label == "effect":
                result["effect bias %"] = 100 * (error @ one["truth"]) / (one["truth"] ** 2).sum()
            result[f"{label} error"] = 1_000 * error.abs().mean()
            result[f"{label} width"] = 1_000 * (one["upper"] - one["lower"]).mean()
            result[f"{label} covered %"] = 100 * one["covered"].mean()
        return pd.Series(
            result | {"lost": fits["lost"].sum(), "ms": 1_000 * fits["seconds"].median()}
        )

    return pd.concat(rows).groupby("method").apply(summary)


def markdown(table: pd.DataFrame) -> str:
    cells = table.map(lambda value: "" if pd.isna(value) else f"{round(value):,}").reset_index()
    return as_markdown(cells, table.index.names).rstrip()


def run(_: Options) -> str:
    covered = pd.DataFrame(
        [coverage(one, SEEDS) for one in SETTINGS.values()], index=list(SETTINGS)
    )
    compared = pd.concat({name: comparison(name) for name in AGAINST_STM}, names=["setting"])
    parts = [COVERAGE_TEXT, markdown(covered.rename_axis("setting")), "", STM_TEXT]
    return "\n".join([*parts, markdown(compared), ""])


COVERAGE_TEXT = f"""\
Per cent of nominal 95% intervals that hold the planted truth, in {len(SEEDS)} simulated corpora a
setting. Topics are fitted. `lost` fits missed a true topic, and their intervals count too.

The base has 2,000 documents of 20 words, 4 groups, 10 periods, 1,000 words and 5 topics. Half of
each topic is words that all topics share. Each other setting changes what it names.

`group` and `period` are prevalences. `raw` and `adjusted` (for the period) are differences between
groups, and `no effect` is a difference in a context that changes nothing. `topics as given` is
`topic_error=False`, and `naive` is the mean of `transform` with its standard error. `width` is the
mean for `group`, in thousandths.
"""
STM_TEXT = f"""\
The HMDP and topica's STM on the same {len(STM_SEEDS)} corpora a setting, with the true number of
topics and one thread. The STM has all three contexts as factors, and is the best of {STM_STARTS}
starts, one of them spectral; the HMDP has one start. The STM's intervals pool 25 draws, with
`global` uncertainty (the default of `estimate_effect`) or `local`.

A share is a group's prevalence, and an effect an adjusted difference. Errors (mean absolute) and
widths are in thousandths. The bias is the slope of the error on the true effect. `ms` is the median
CPU time of a fit with its intervals.
"""
