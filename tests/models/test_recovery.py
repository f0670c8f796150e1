"""The model finds what was planted, and nothing in noise."""

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, match, one_context

from hmdp_core import HMDP, Category, Cycle, Network, Ordinal, Place, Timeline, datasets
from hmdp_core.text import learn_words


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weighting", ["held-out", "thesis"])
@pytest.mark.parametrize("init", ["spectral", "deterministic"])
@pytest.mark.parametrize("method", ["batch", "online"])
def test_topics_and_the_informative_context(method, init, weighting, seed):
    counts, table = one_context(seed)
    options = {"method": method, "init": init, "weighting": weighting, "random_state": seed}
    model = HMDP(4, [Category("desk"), Category("noise")], **options).fit(counts, table)
    assert match(model, 4)[1] < 0.06
    assert model.context_weights_["desk"] > 0.7
    assert model.context_weights_["noise"] < (0.05 if weighting == "held-out" else 0.15)
    assert model.context_weights_.sum() == pytest.approx(1)
    assert model.converged_ and model.n_iter_ < model.max_iter


def test_a_random_start_mostly_finds_the_topics():
    models = (HMDP(4, init="random", random_state=seed) for seed in range(20))
    fits = (model.fit(one_context(model.random_state)[0]) for model in models)
    assert sum(match(fit, 4)[1] < 0.06 for fit in fits) >= 17


@pytest.mark.parametrize("weight", [0.25, 0.5, 0.75])
def test_planted_context_weights(weight):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(6, size=(12_000, 2)), columns=["a", "b"])
    prior = weight * np.eye(6)[table["a"]] + (1 - weight) * np.eye(6)[table["b"]]
    model = HMDP(6, [Category("a"), Category("b")], random_state=0)
    model.fit(draw_counts(2 * prior + 1e-3, rng), table)
    np.testing.assert_allclose(model.context_weights_, [weight, 1 - weight, 0], atol=0.05)


@pytest.mark.parametrize("weighting", ["held-out", "thesis"])
@pytest.mark.parametrize("alpha", [0.5, 2.0, 6.0])
def test_planted_concentration(alpha, weighting):
    counts = draw_counts(np.full((4000, 5), alpha / 5), np.random.default_rng(0), length=30)
    model = HMDP(5, weighting=weighting, random_state=0).fit(counts)
    assert model.concentrations_["alpha1"] == pytest.approx(alpha, rel=0.25)


def test_planted_weekly_pattern():
    rng = np.random.default_rng(2)
    hours = pd.to_timedelta(rng.uniform(0, 24 * 700, 5000), unit="h")
    table = pd.DataFrame({"time": pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + hours})
    weekend = (table["time"].dt.day_of_week >= 5).to_numpy()
    priors = np.where(weekend[:, None], [0.7, 0.1, 0.1, 0.1], [0.04, 0.32, 0.32, 0.32])
    contexts = [Timeline("time"), Cycle("time", "week"), Cycle("time", "day")]
    model = HMDP(4, contexts, random_state=0).fit(draw_counts(priors, rng), table)
    assert model.context_weights_[["time", "time:day"]].max() < 0.05
    noons = pd.DataFrame({"time": pd.date_range("2021-03-01 12:00", periods=7, tz="Asia/Tokyo")})
    prior = model.topic_prior(noons)
    share = prior[:, match(model, 4)[0][0]] / prior.sum(axis=1)
    np.testing.assert_allclose(share, [0.04] * 5 + [0.7] * 2, atol=0.1)


@pytest.mark.parametrize("context", [Place("lat", "lon"), Ordinal("lat")])
def test_planted_north_and_south(context):
    rng = np.random.default_rng(3)
    table = pd.DataFrame({"lat": rng.uniform(-60, 60, 3000), "lon": rng.uniform(-180, 180, 3000)})
    priors = np.where(table[["lat"]] > 0, [0.9, 0.1], [0.1, 0.9])
    model = HMDP(2, [context], random_state=0).fit(draw_counts(priors, rng), table)
    prior = model.topic_prior(pd.DataFrame({"lat": [45, -45], "lon": [180, 0]}))
    share = prior[:, match(model, 2)[0][0]] / prior.sum(axis=1)
    np.testing.assert_allclose(share, [0.9, 0.1], atol=0.12)


@pytest.mark.parametrize("weighting", ["held-out", "thesis"])
@pytest.mark.parametrize(
    "context", [Ordinal("desk"), Place("desk", "desk"), Network("desk", {0: [1], 1: [0]})]
)
def test_two_linked_clusters_come_to_differ(context, weighting):
    counts, table = one_context(n_topics=2)
    model = HMDP(2, [context], weighting=weighting, random_state=0).fit(counts, table)
    prior = model.topic_prior(pd.DataFrame({"desk": [0, 1]}))[:, match(model, 2)[0]]
    assert (prior.diagonal() / prior.sum(axis=1) > 0.7).all()


def test_noise_gets_no_weight_when_reshuffled_texts_return_and_add_words():
    table = datasets.health_news().sample(6000, random_state=0).assign(row=np.arange(6000))
    model = HMDP(20, [Category("outlet"), Category("row")], random_state=0)
    for epoch in range(4):
        shuffled = table.sample(frac=1, random_state=epoch)
        for start in range(0, 6000, 1500):
            part = shuffled[start : start + 1500]
            model.partial_fit(part["text"], part)
        assert model.context_weights_["row"] < 0.05


def test_a_level_without_documents_borrows_from_its_parent():
    counts, table = one_context()
    model = HMDP(4, [Network("desk", {"new": [2]}, own_cluster=False)], random_state=0)
    prior = model.fit(counts, table).topic_prior(pd.DataFrame({"desk": ["new", 2]}))
    np.testing.assert_allclose(prior[0], prior[1])
    assert prior[0].argmax() == match(model, 4)[0][2]


@pytest.mark.parametrize("weighting", ["held-out", "thesis"])
def test_a_strong_belief_decides_between_equal_contexts(weighting):
    counts, table = one_context()
    for name in "ab":
        contexts = [Category("desk", name="a"), Category("desk", name="b")]
        model = HMDP(4, contexts, context_prior={name: 5000}, weighting=weighting, random_state=0)
        assert model.fit(counts, table).context_weights_[name] > 0.8


@pytest.fixture(scope="module")
def news():
    table = datasets.health_news().sample(25_000, random_state=0)
    rng = np.random.default_rng(0)
    table = table.assign(**{f"noise{n}": rng.integers(n, size=len(table)) for n in (20, 2000)})
    table["row"] = np.arange(len(table))
    counts = learn_words(table["text"])[0]
    return (counts[:15_000], table[:15_000]), (counts[15_000:], table[15_000:])


@pytest.mark.parametrize("column", ["noise20", "noise2000", "row"])
@pytest.mark.parametrize("others", [[], [Category("outlet")]], ids=["alone", "with outlet"])
def test_noise_gets_no_weight_and_costs_no_perplexity(news, others, column):
    train, test = news
    costs = []
    for seed in range(3):
        plain = HMDP(20, others, random_state=seed).fit(*train)
        noisy = HMDP(20, [*others, Category(column)], random_state=seed).fit(*train)
        assert noisy.context_weights_[column] < 0.05
        costs.append(noisy.perplexity(*test) / plain.perplexity(*test))
    assert np.mean(costs) < 1.01


def test_the_thesis_update_is_fooled_by_noise(news):
    model = HMDP(20, [Category("outlet"), Category("row")], weighting="thesis", random_state=0)
    weights = model.fit(*news[0]).context_weights_
    assert weights["row"] > weights["outlet"]


@pytest.mark.parametrize("column", ["noise20", "noise2000", "row"])
def test_noise_gets_no_weight_online_nor_in_repeated_mini_batches(news, column):
    counts, table = news[0]
    contexts = [Category("outlet"), Category(column)]
    online = HMDP(20, contexts, method="online", random_state=0).fit(counts, table)
    stream = HMDP(20, contexts, random_state=0)
    for start in list(range(0, 15_000, 3000)) * 4:
        stream.partial_fit(counts[start : start + 3000], table[start : start + 3000])
    for model in (online, stream):
        assert model.context_weights_[column] < 0.05
        assert model.context_weights_["outlet"] > 0.7


@pytest.mark.parametrize("size", [20, 300])
def test_mini_batches_recover_the_topics(size):
    counts, table = one_context(size=1500)
    model = HMDP(4, [Category("desk"), Category("noise")], random_state=0)
    for start in range(0, 1500, size):
        model.partial_fit(counts[start : start + size], table[start : start + size])
    assert match(model, 4)[1] < 0.06
    assert model.context_weights_["desk"] > 0.7
    assert model.context_weights_["noise"] < 0.05
