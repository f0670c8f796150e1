"""Whether effects can be trusted: planted ones, shuffled labels, and a known finding."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hmdp_core import HMDP, Category, Ordinal, Timeline

from .corpora import CORPORA, Planted
from .harness import Options, as_markdown, timed
from .trust import real_topics

Rows = Iterator[dict[str, Any]]
N_SHUFFLES, N_REFITS, N_SURVEY_SEEDS = 200, 60, 40


def _judged(found: pd.DataFrame, truth: np.ndarray, topics: np.ndarray) -> list[float]:
    """The slope of the estimates against ``truth``, topics by terms, and their coverage."""
    value, lower, upper = (
        found.pivot(index="topic", columns="term", values=name).reindex(topics).fillna(0).to_numpy()
        for name in ("estimate", "lower", "upper")
    )
    return [(value * truth).sum() / (truth**2).sum(), ((lower <= truth) & (truth <= upper)).mean()]


def _planted(folder: Path, seeds: int) -> Rows:
    """The fit knows the category b. It never sees a, or a number that goes with c."""
    real = real_topics(CORPORA["leads"].task(folder))
    blocks = np.kron(np.eye(4), np.full(100, 0.01))
    settings = [
        (real, 15, 0.0),
        (real, 40, 0.0),
        (real, 40, 0.3),
        (real, 300, 0.3),
        (blocks, 30, 0.4),
    ]
    for phi, length, common in settings:
        results = []
        for seed in range(seeds):
            world = Planted(phi, length, common, seed, 6_000 if length < 100 else 1_500)
            model = HMDP(len(phi), [Category("b")], random_state=seed)
            topics, n_found = world.match(model.fit(world.counts, world.table).topic_word_)
            found = model.effects("C(a) + c + C(noise)", world.counts, world.table)
            levels, by_c = world.parts["a"][1:] - world.parts["a"][0], world.parts["c"]
            slopes = np.polyfit(np.arange(len(by_c)), by_c, 1)[:1]
            factor = _judged(found[found["term"].str.startswith("C(a)")], levels.T, topics)
            results.append(
                [n_found, *factor, *_judged(found.query("term == 'c'"), slopes.T, topics)]
            )
            results[-1].append(_excluding_zero(found[found["term"].str.contains("noise")]))
        n_found, *figures = np.mean(results, axis=0)
        yield {
            "Data": f"{length} words, {common:.0%} common" + ", flat topics" * (phi is blocks),
            "Topics found": f"{n_found:.1f} of {len(phi)}",
            "Factor: slope": f"{figures[0]:.2f}",
            "Factor: covered": f"{figures[1]:.0%}",
            "Number: slope": f"{figures[2]:.2f}",
            "Number: covered": f"{figures[3]:.0%}",
            "Noise: p < 0.05": f"{figures[4]:.1%}",
        }


def _excluding_zero(table: pd.DataFrame) -> float:
    return float(((table["lower"] > 0) | (table["upper"] < 0)).mean())


def _shuffled(folder: Path, _: int) -> Rows:
    """Parties are shuffled among speeches or presidents, and two labels among other clusters."""
    union = CORPORA["paragraphs"].read(folder).query("party in ['Democratic', 'Republican']")
    work = CORPORA["injuries"].read(folder).dropna(subset=["state", "naics2"])
    work = work.sample(8_000, random_state=0).assign(party=work["state"] < "N")
    rng = np.random.default_rng(0)
    for name, table, context, settings in [
        ("Paragraphs", union, Timeline("year"), ["fileid", "president_id"]),
        ("Injuries", work, Category("naics2"), ["state", "naics2"]),
    ]:
        model = HMDP(30, [context], random_state=0)
        counted = model.learn_words(table["text"])
        model.fit(counted, table)
        for unit, few in [(unit, few) for few in (False, True) for unit in settings]:
            codes, rates = pd.factorize(table[unit])[0], []
            parties = pd.factorize(table["party"].groupby(codes).first())[0]
            for shuffle in range(N_SHUFFLES):
                chosen = rng.permutation(len(parties))[: 15 if few else None]
                labels = np.full(len(parties), -1)
                labels[chosen] = np.resize([0, 1], 15) if few else parties
                rows = labels[codes] >= 0
                data = counted.counts[rows], table[rows].assign(label=labels[codes[rows]])
                # Without clusters the rate is far off, and ten shuffles show it.
                plain = model.difference("label", 1, 0, *data) if shuffle % 20 == 0 else None
                found = model.difference("label", 1, 0, *data, cluster=unit)
                rates.append(
                    [np.nan if plain is None else _excluding_zero(plain), _excluding_zero(found)]
                )
            without, given = np.nanmean(rates, axis=0)
            error = np.std(rates, axis=0)[1] / N_SHUFFLES**0.5
            yield {
                "Data": f"{name}, by {_UNITS[unit]}",
                "Clusters": len(chosen),
                "Without `cluster`": f"{without:.0%}",
                "With it": f"{given:.1%} ± {error:.1%}",
            }


_UNITS = {"fileid": "speech", "president_id": "president", "state": "state", "naics2": "industry"}


def _survey(folder: Path, _: int) -> Rows:
    """The treatment should raise the topic that has most of "jobs", "welfare" and "crime"."""
    table = CORPORA["gadarian"].read(folder)
    for name, contexts in [
        ("Treatment and party as contexts", [Category("treatment"), Ordinal("pid_rep")]),
        ("No context", []),
    ]:
        results = []
        for seed in range(N_SURVEY_SEEDS):
            model = HMDP(3, contexts, random_state=seed).fit(table["text"], table)
            marked = np.isin(model.vocabulary_, ["jobs", "welfare", "crime"])
            topic = (model.topic_word_[:, marked].sum(axis=1) * model.topic_shares_).argmax()
            found = model.effects("treatment + pid_rep", table["text"], table)
            results.append(found.set_index(["topic", "term"]).loc[topic, "treatment"])
        rows = pd.DataFrame(results)
        yield {
            "Model": name,
            "Seeds with a rise at q < 0.05": len(rows.query("estimate > 0 and q < 0.05")),
            "Median": f"{rows['estimate'].median():.2f}",
            "Range": f"{rows['estimate'].min():.2f} to {rows['estimate'].max():.2f}",
            "Median se": f"{rows['se'].median():.3f}",
        }


def _refitted(folder: Path, _: int) -> Rows:
    """A random label is a context of the fit, which may bend its topics towards it."""
    rng = np.random.default_rng(0)
    for name, size, n_topics in [
        ("gadarian", 341, 3),
        ("injuries", 300, 10),
        ("injuries", 1_000, 10),
        ("injuries", 3_000, 10),
    ]:
        texts = CORPORA[name].read(folder)["text"].sample(size, random_state=0)
        plain = HMDP(n_topics, random_state=0)
        counted, rates = plain.learn_words(texts), []
        plain.fit(counted)
        for seed in range(N_REFITS):
            table = pd.DataFrame({"label": rng.integers(2, size=size)})
            model = HMDP(n_topics, [Category("label")], random_state=seed).fit(counted, table)
            found = [one.effects("label", counted.counts, table) for one in (plain, model)]
            rates.append([_excluding_zero(one.query("term == 'label'")) for one in found])
        means, errors = np.mean(rates, axis=0), np.std(rates, axis=0) / N_REFITS**0.5
        yield {
            "Data": f"{name}, {size:,} documents",
            "Tokens a word": f"{counted.counts.sum() / len(counted.words):.0f}",
            "Not a context": f"{means[0]:.1%} ± {errors[0]:.1%}",
            "A context": f"{means[1]:.1%} ± {errors[1]:.1%}",
        }


def _seconds(call: Callable[[], object], repeats: int) -> float:
    return float(np.median([timed(call) for _ in range(repeats)]))


def _speed(folder: Path, seeds: int) -> Rows:
    """Against topica's ``estimate_effect`` on its own STM, with stm's default of 25 draws."""
    import topica

    for name, formula, size, cluster in [
        ("gadarian", "treatment + pid_rep", None, None),
        ("articles", "site", 1_000, None),
        ("paragraphs", "party + bs(year, df=6)", 8_000, "fileid"),
        ("injuries", "C(naics2)", 20_000, "state"),
    ]:
        corpus = CORPORA[name]
        table = corpus.read(folder).dropna(
            subset=["naics2", "state"] * (name == "injuries") + ["text"]
        )
        table = table.sample(size, random_state=0) if size else table
        model = HMDP(corpus.n_topics, corpus.contexts, random_state=0)
        counted = model.learn_words(table["text"])
        model.fit(counted, table)
        counts, table = counted.counts[full := counted.counts.sum(axis=1) > 0], table[full]
        words = [np.repeat(counted.words[row.indices], row.data).tolist() for row in counts]
        peer = topica.STM(corpus.n_topics, seed=0)
        peer.fit(words, np.ones((len(words), 1)), iters=3)  # the time does not depend on the fit
        asked = {"data": table, "formula": formula, "cluster": cluster, "nsims": 25}
        ours = _seconds(partial(model.effects, formula, counts, table, cluster=cluster), seeds)
        texts = _seconds(
            partial(model.effects, formula, table["text"], table, cluster=cluster), seeds
        )
        theirs = _seconds(partial(topica.estimate_effect, peer, **asked), seeds)
        yield {
            "Data": f"{name}, {len(table):,} documents, K = {corpus.n_topics}",
            "From counts": f"{ours:.3f} s",
            "From texts": f"{texts:.3f} s",
            "topica": f"{theirs:.3f} s",
            "Times as fast": f"{theirs / ours:.1f} ({theirs / texts:.1f})",
        }


def _study(rows: Callable[[Path, int], Rows], options: Options) -> str:
    warnings.filterwarnings("ignore", ".* is a context of the fit")
    return as_markdown(rows(options.folder, options.seeds))


planted, shuffled, refitted, survey, speed = (
    partial(_study, rows) for rows in (_planted, _shuffled, _refitted, _survey, _speed)
)
