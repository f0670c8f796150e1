"""Check ``wording`` on planted wording and shuffled labels, and ``topic_correlations``."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from hmdp_core import HMDP

from .corpora import CORPORA, matched
from .harness import Options, as_markdown

N_TOPICS, COMMON, CONCENTRATION = 12, 0.2, 2.0
SIZES = {10: 30_000, 40: 6_000, 300: 1_500}  # documents, by their mean length
ROWS = {"articles": 1_500, "paragraphs": 4_000, "injuries": 6_000}
N_PLANTED, AMONG = 30, 200  # words of a topic, among its commonest


def drawn(
    shares: np.ndarray, phi: np.ndarray, length: int, rng: np.random.Generator
) -> sparse.csr_array:
    """A simulated document for each row of ``shares``."""
    by_topic = rng.multinomial(1 + rng.poisson(length - 1, len(shares)), shares).T
    rows = np.concatenate([np.repeat(np.arange(len(shares)), n) for n in by_topic])
    pairs = zip(by_topic.sum(axis=1), phi, strict=True)
    words = np.concatenate([rng.choice(len(topic), n, p=topic) for n, topic in pairs])
    return sparse.csr_array((np.ones_like(rows), (rows, words)), (len(shares), phi.shape[1]))


def model_of(
    counts: sparse.csr_array, phi: np.ndarray, shares: np.ndarray | None, seed: int
) -> tuple[HMDP, pd.Series]:
    """A model that sees no metadata, and its topic for each true one that it found.

    With the true mean ``shares`` it is told the true topics, which shows the estimator's own error.
    """
    model = HMDP(len(phi), random_state=seed, verbose=False)
    if shares is None:
        model.fit(counts)
    else:
        fitted = model.set_params(max_iter=1).fit(counts[:100]).fitted_
        model.fitted_ = replace(
            fitted, topic_word=phi, topic_shares=shares, parts=shares[None], alpha=CONCENTRATION
        )
    centre = phi.mean(axis=0)
    partners, cosines = matched(phi - centre, model.fitted_.topic_word - centre)
    return model, pd.Series(partners)[cosines > 0.8]


def planted_wording(phi: np.ndarray, length: int, seed: int) -> pd.DataFrame:
    """Two groups, 60 to 40, that differ in all topics' prevalence and in every other's wording."""
    rng, n_topics = np.random.default_rng(seed), len(phi)
    own = np.array([phi, phi])
    for k in range(0, n_topics, 2):
        words = rng.choice(np.argsort(-phi[k])[:AMONG], N_PLANTED, replace=False)
        effects = rng.choice([-1, 1], N_PLANTED) * rng.uniform(0.7, 2, N_PLANTED)
        for topics, sign in zip(own, (0.5, -0.5), strict=True):
            topics[k, words] = softmax(np.log(phi[k, words]) + sign * effects) * phi[k, words].sum()
    sizes = [SIZES[length] * 3 // 5, SIZES[length] * 2 // 5]
    means = rng.dirichlet(np.ones(n_topics), 2) * 0.6 + 0.4 / n_topics
    groups = zip(means, own, sizes, strict=True)
    counts = sparse.vstack(
        [
            drawn(rng.dirichlet(CONCENTRATION * mean, n), topics, length, rng)
            for mean, topics, n in groups
        ]
    )
    table, truth = pd.DataFrame({"group": np.repeat(["a", "b"], sizes)}), np.log(own[0] / own[1])
    model, partners = model_of(counts, phi, None, seed)
    found = []
    for k, partner in partners.items():
        one = model.wording(partner, "group", "a", "b", counts, table)
        words = pd.Index(model.vocabulary_).get_indexer(one["word"])
        planted = {"truth": truth[k, words], "elsewhere": truth[:, words].any(axis=0)}
        found.append(one.assign(seed=seed, topic=k, **planted))
    return pd.concat(found)


def planted_summary(found: pd.DataFrame) -> dict[str, str]:
    planted, null = found.query("truth != 0"), found.query("truth == 0")
    covered = planted["truth"].between(planted["lower"], planted["upper"])
    slope = planted["estimate"] @ planted["truth"] / (planted["truth"] ** 2).sum()
    return {
        "Power": f"{(planted['q'] < 0.05).mean():.0%}",
        "False discoveries": f"{(found.query('q < 0.05')['truth'] == 0).mean():.1%}",
        "Covered": f"{covered.mean():.0%}",
        "Slope": f"{slope:.2f}",
        "p < 0.05, not planted": f"{(null.query('not elsewhere')['p'] < 0.05).mean():.1%}",
        "p < 0.05, planted elsewhere": f"{(null.query('elsewhere')['p'] < 0.05).mean():.1%}",
    }


def shuffled(
    model: HMDP, counts: sparse.csr_array, units: np.ndarray, share: float, n_trials: int
) -> dict[str, str]:
    """A trial gives a random ``share`` of the units to one group, and asks about one topic."""
    rng, (codes, labels), found = np.random.default_rng(0), pd.factorize(units), []
    for topic in np.resize(model.fitted_.shown, n_trials):
        table = pd.DataFrame({"side": (rng.permutation(len(labels)) < share * len(labels))[codes]})
        found.append(model.wording(topic, "side", True, False, counts, table, cluster=codes))
    return {
        "Units": f"{len(labels):,}",
        "p < 0.05": f"{(pd.concat(found)['p'] < 0.05).mean():.1%}",
        "Any q < 0.05": f"{sum(one['q'].min() < 0.05 for one in found)} of {n_trials}",
    }


def correlation_errors(
    phi: np.ndarray, length: int, dirichlet: bool, told: bool, seed: int
) -> pd.DataFrame:
    """The truth and two estimates, for each pair of the topics that a fit finds."""
    rng, n_topics = np.random.default_rng(seed), len(phi)
    if dirichlet:
        mean = rng.dirichlet(np.full(n_topics, 4))
        shares, odds = rng.dirichlet(CONCENTRATION * mean, SIZES[length]), mean / (1 - mean)
        truth = -np.sqrt(np.outer(odds, odds))
    else:
        loadings = 1.5 * np.eye(4)[np.arange(n_topics) % 4].T  # four families of related topics
        logits = rng.normal(size=(100_000, 4)) @ loadings + rng.normal(size=(100_000, n_topics))
        shares = softmax(logits, axis=1)
        shares, truth = shares[: SIZES[length]], np.corrcoef(shares.T)
    counts = drawn(shares, phi, length, rng)
    model, partners = model_of(counts, phi, shares.mean(axis=0) if told else None, seed)
    matrices = {
        "truth": truth[np.ix_(partners.index, partners.index)],
        "ours": model.topic_correlations(counts).loc[partners, partners].to_numpy(),
        "plain": np.corrcoef(model.transform(counts).T)[np.ix_(partners, partners)],
    }
    return pd.DataFrame({x: one[np.triu_indices(len(partners), 1)] for x, one in matrices.items()})


def real_fit(name: str, folder: Path, n_topics: int) -> tuple[HMDP, pd.DataFrame]:
    table = CORPORA[name].read(folder)
    table = table.sample(ROWS[name], random_state=1).reset_index(drop=True)
    return HMDP(n_topics, random_state=0, verbose=False).fit(table["text"]), table


def real_topics(name: str, folder: Path) -> np.ndarray:
    """Over the 5,000 commonest words, with a further share of words that all topics have."""
    topics = real_fit(name, folder, N_TOPICS)[0].topic_word_
    topics = topics[:, np.argsort(-topics.sum(axis=0))[:5_000]].astype(float)
    topics /= topics.sum(axis=1, keepdims=True)
    return np.asarray((1 - COMMON) * topics + COMMON * topics.mean(axis=0))


def wording_rows(phi: np.ndarray, seeds: range) -> Iterator[dict[str, object]]:
    for length in SIZES:
        found = pd.concat([planted_wording(phi, length, seed) for seed in seeds])
        recovered = len(found.groupby(["seed", "topic"])) / len(seeds)
        yield {"Words": length, "Topics found": f"{recovered:.0f}"} | planted_summary(found)


def shuffled_rows(folder: Path, n_trials: int) -> Iterator[dict[str, str]]:
    trials: dict[str, list[tuple[str | None, int | None, float]]] = {
        "paragraphs": [
            ("fileid", None, 0.5),
            ("president_id", None, 0.5),
            ("president_id", 15, 0.5),
        ],
        "injuries": [(None, None, 0.5), (None, None, 0.1), ("state", None, 0.5)],
    }
    for name, settings in trials.items():
        model, table = real_fit(name, folder, N_TOPICS)
        counts = model.count_words(table["text"])
        for column, most, share in settings:
            units = pd.factorize(table[column] if column else table.index)[0]
            kept = units < (most or len(units))
            label = f"{name} by {column or 'document'}, {share:.0%} in one group"
            yield {"Data": label} | shuffled(model, counts[kept], units[kept], share, n_trials)


def correlation_rows(phi: np.ndarray, seeds: range) -> Iterator[dict[str, object]]:
    for dirichlet, told, length in product([False, True], [True, False], SIZES):
        found = pd.concat(
            [correlation_errors(phi, length, dirichlet, told, seed) for seed in seeds]
        )
        errors = (found[["ours", "plain"]].sub(found["truth"], axis=0) ** 2).mean() ** 0.5
        related = found.query("truth > 0").mean().map("{:.2f}".format)
        yield {
            "Data": "Dirichlet" if dirichlet else "logistic normal",
            "Model": "true topics" if told else "fitted",
            "Words": length,
            "Pairs": len(found),
            "RMSE": f"{errors['ours']:.3f}",
            "RMSE, transform": f"{errors['plain']:.3f}",
            "Related pairs: true, ours, transform": "" if dirichlet else ", ".join(related),
        }


def run(options: Options) -> str:
    """The simulations take the topics of the first of ``--corpora``."""
    corpus = [*options.corpora, "injuries"][0]
    phi, seeds = real_topics(corpus, options.folder), range(1, options.seeds + 1)
    tables = {
        f"Simulated wording, topics of {corpus}": wording_rows(phi, seeds),
        "Shuffled labels": shuffled_rows(options.folder, 48),
        f"Simulated correlations, topics of {corpus}": correlation_rows(phi, seeds),
    }
    return "\n".join(f"**{title}**\n\n{as_markdown(rows)}" for title, rows in tables.items())
