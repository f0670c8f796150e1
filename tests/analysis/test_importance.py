"""``importance`` and ``draws`` against planted shares, and reposts against real headlines."""

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, one_context
from scipy import sparse
from scipy.special import softmax

from hmdp_core import HMDP, Category, Ordinal, datasets
from hmdp_core.analysis import importance

ALPHA = 3


def explained(means, by):
    """The share of the variance of θ ~ Dir(ALPHA · means) that lies between the groups."""
    within = (means * (1 - means)).sum(axis=1).mean() / (ALPHA + 1)
    between = pd.DataFrame(means).groupby(by).transform("mean").var().sum()
    return between / (within + means.var(axis=0).sum())


@pytest.fixture(scope="module", params=range(2))
def nested(request):
    """Each blog has one party. The day is crossed with both, and noise says nothing."""
    rng = np.random.default_rng(request.param)
    table = pd.DataFrame(
        rng.integers([12, 3, 30], size=(4_000, 3)), columns=["blog", "day", "noise"]
    )
    table["party"] = table["blog"] % 2
    means = 0.1 / 6 + sum(
        weight * rng.dirichlet(np.full(6, 0.3), 12)[table[name]]
        for name, weight in [("party", 0.4), ("blog", 0.25), ("day", 0.25)]
    )
    counts = draw_counts(ALPHA * means, rng, length=20)
    return (
        HMDP(6, list(map(Category, table)), random_state=0).fit(counts, table),
        counts,
        table,
        means,
    )


def test_nested_and_crossed_contexts_get_their_planted_shares(nested):
    model, counts, table, means = nested
    blog, day, party = (explained(means, table[name]) for name in ("blog", "day", "party"))
    truth = {
        "alone": [blog, day, 0, party],
        "unique": [blog - party, day, 0, 0],
        "share": [blog - party / 2, day, 0, party / 2],
    }
    for found in (model.importance(), model.importance(counts, table)):
        for measure, expected in truth.items():
            np.testing.assert_allclose(found[measure], expected, atol=0.02)
            assert (
                found[measure].between(found[f"{measure}_lower"], found[f"{measure}_upper"]).all()
            )
        assert found.loc["noise", "share_lower"] == 0 == found.loc["party", "unique_lower"]
    assert list(model.drop_contexts().contexts_) == ["blog", "day", "party"]


def test_labels_that_are_shuffled_after_the_fit_explain_nothing(nested):
    model, counts, table, _ = nested
    assert model.importance(counts, table.sample(frac=1, random_state=0))["share"].max() < 0.003


def test_sampled_orders_give_about_the_exact_shapley_values(nested, monkeypatch):
    model, counts, table, _ = nested
    exact = model.importance(counts, table)["share"]
    monkeypatch.setattr(importance, "MOST_EXACT", 1)
    np.testing.assert_allclose(model.importance(counts, table)["share"], exact, atol=0.005)


def test_the_contexts_of_a_checklist_explain_no_more_than_all_of_it():
    people = datasets.hobbies()
    model = HMDP(4, [Category("sex"), Ordinal("age")], merge_topics=False, random_state=0)
    assert 0.2 < model.fit(people["hobbies"], people).importance()["share"].sum() < 1


def test_draws_follow_the_posterior_that_weighted_draws_of_the_prior_give():
    counts, table = one_context()
    model = HMDP(4, [Category("desk")], random_state=0).fit(counts, table)
    counts, table = one_context(seed=1, size=12)
    drawn, rng = model.draws(counts, table, n=2_000), np.random.default_rng(0)
    for m, prior in enumerate(model.topic_prior(table)):
        theta = rng.dirichlet(prior, 200_000)
        weights = softmax(np.log(theta @ model.topic_word_) @ counts[[m]].toarray()[0])
        mean = weights @ theta
        np.testing.assert_allclose(drawn[:, m].mean(axis=0), mean, atol=0.02)
        np.testing.assert_allclose(
            drawn[:, m].var(axis=0), weights @ (theta - mean) ** 2, atol=0.004
        )


@pytest.fixture(scope="module")
def news():
    table = datasets.health_news().drop_duplicates("text").sample(3_000, random_state=0)
    return table, HMDP(50, [Category("outlet")], min_df=1, random_state=0).fit(table["text"], table)


def test_reposts_become_no_topics_and_narrow_no_interval(news):
    table, plain = news
    long = table[table["text"].str.count(" ") > 10][:10]
    table = pd.concat([table, *[long] * 40])
    model = HMDP(50, [Category("outlet")], min_df=1, random_state=0).fit(table["text"], table)
    np.testing.assert_allclose(model.topic_word_, plain.topic_word_)
    widths = [one.prevalence("outlet").eval("upper - lower") for one in (model, plain)]
    np.testing.assert_allclose(*widths, atol=0.002)


def test_all_outputs_tell_one_story(news):
    table, model = news
    used, outlets = model.topic_shares_ > 0, table["outlet"].to_numpy()
    shares, drawn = model.transform(table["text"], table), model.draws(table["text"], table, n=8)
    assert used.sum() == model.n_active_topics_ < 50
    assert not shares[:, ~used].any() and not drawn[..., ~used].any()
    found = model.prevalence("outlet").set_index(["cluster", "topic"])
    for by_document in (shares, drawn.mean(axis=0)):
        means = pd.DataFrame(by_document).groupby(outlets).mean().stack()[found.index]
        assert means.between(found["lower"], found["upper"]).mean() > 0.9
    a, b = table["outlet"].value_counts().index[:2]
    gap = found.loc[a, "share"] - found.loc[b, "share"]
    np.testing.assert_allclose(model.difference("outlet", a, b)["difference"], gap, atol=1e-6)


def test_few_differences_between_shuffled_labels_exclude_zero(news):
    table, model = news
    counts, rng, rates = model.count_words(table["text"]), np.random.default_rng(0), []
    a, b = table["outlet"].value_counts().index[:2]
    for _ in range(40):
        shuffled = table.assign(outlet=rng.permutation(table["outlet"]))
        found = model.difference("outlet", a, b, counts, shuffled)[model.topic_shares_ > 0]
        rates.append(found.eval("lower > 0 or upper < 0").mean())
    assert 0.015 < np.mean(rates) < 0.075


def test_own_words_take_a_source_s_boilerplate_out_of_the_topics():
    counts, table = one_context()
    signature = 3 * np.eye(4, dtype=int)[table["noise"]]
    counts = sparse.hstack([counts, sparse.csr_array(signature)], format="csr")
    contexts = [Category("desk"), Category("noise", own_words=True)]
    model = HMDP(4, contexts, random_state=0).fit(counts, table)
    assert model.own_words("noise", 1)[1].tolist() == [40, 41, 42, 43]
    assert model.topic_shares_ @ model.topic_word_[:, 40:].sum(axis=1) < 0.01
    plain = HMDP(4, contexts[:1], random_state=0).fit(counts, table)
    assert model.perplexity(counts, table) < 0.9 * plain.perplexity(counts, table)
