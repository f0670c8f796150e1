"""Names, merges and hidden topics, in every table and in the model's file."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hmdp_core import HDP, HMDP, LDA, MGTM, Category, load

# Simulated: five topics, of which the first two share most of their words.
PHI = np.kron(np.eye(5), np.full(60, 1 / 60))
PHI[:2] = 0.3 * PHI[:2] + 0.7 * PHI[:2].mean(axis=0)
MEANS = np.array([[0.4, 0.35, 0.1, 0.1, 0.05], [0.1, 0.05, 0.3, 0.25, 0.3], [0.2] * 5])


def corpus(seed, size=1_500):
    rng = np.random.default_rng(seed)
    desk = rng.integers(3, size=size)
    shares = rng.gamma(2 * MEANS[desk]) + 1e-300
    counts = rng.multinomial(60, shares / shares.sum(axis=1, keepdims=True) @ PHI)
    return sparse.csr_array(counts), pd.DataFrame({"desk": desk})


def fitted(data):
    model = HMDP(5, [Category("desk")], merge_topics=False, random_state=0).fit(*data)
    order = (np.sqrt(PHI) @ np.sqrt(model.topic_word_).T).argmax(axis=1).tolist()
    assert len(set(order)) == 5
    return model, order


@pytest.fixture(scope="module")
def data():
    return corpus(0)


@pytest.fixture(scope="module")
def case(data):
    model, (a, b, c, d, e) = fitted(data)
    return model, model.curate({b: "Trade", c: "War"}, [[a, b]], [e]), (a, b, c, d, e)


def test_a_merged_topic_is_the_sum_of_its_parts(case, data):
    model, curated, (a, b, *rest) = case
    for call in (
        lambda one: one.transform(*data),
        lambda one: one.draws(data[0][:20], data[1][:20], n=3),
        lambda one: one.topic_prior(data[1]),
        lambda one: one.topic_shares_,
        lambda one: one.global_prior_,
    ):
        before, after = call(model), call(curated)
        assert (
            np.allclose(after[..., a], before[..., a] + before[..., b]) and not after[..., b].any()
        )
        assert np.array_equal(after[..., rest], before[..., rest])
    assert np.allclose(*(one.topic_shares_ @ one.topic_word_ for one in (model, curated)))
    assert np.allclose(curated.topic_word_.sum(axis=1), 1)
    assert curated.perplexity(*data) == model.perplexity(*data)
    assert (model.n_active_topics_, curated.n_active_topics_) == (5, 4)
    assert model.topic_names_.tolist() == [""] * 5


def test_every_table_has_the_names_and_no_unlisted_topic(case, data):
    _, curated, (a, _, c, d, _) = case
    names = {a: "Trade", c: "War", d: ""}
    assert curated.topic_names_.to_dict() == names
    for table in (
        curated.prevalence("desk"),
        curated.prevalence("desk", *data, cluster=np.arange(1_500) // 3),
        curated.difference("desk", 0, 1),
        curated.difference("desk", 0, 1, *data, cluster=np.arange(1_500) // 3),
        curated.effects("C(desk)", *data),
        curated.trend("desk", "desk", *data),
    ):
        assert dict(zip(table["topic"], table["name"], strict=True)) == names
    for labels in (curated.top_words().index, curated.cluster_topics("desk").columns):
        assert set(labels) == {"Trade", "War", d}
    assert curated.get_feature_names_out()[[a, d]].tolist() == ["Trade", f"topic{d}"]


def test_a_merged_topics_intervals_are_those_of_a_sum():
    covered, ratios = [], []
    for seed in range(8):
        model, (a, b, c, d, _) = fitted(data := corpus(seed))
        curated = model.curate(merge=[[a, b], [c, d]])
        stored, passed = (curated.prevalence("desk", *x).set_index("topic") for x in [(), data])
        for topic, truth in [(a, MEANS[:, :2].sum(axis=1)), (c, MEANS[:, 2:4].sum(axis=1))]:
            one, other = stored.loc[topic], passed.loc[topic]
            covered += [*((one["lower"] < truth) & (truth < one["upper"]))]
            # The variance of a Dirichlet share, and that of 60 words drawn from it.
            exact = np.sqrt(truth * (1 - truth) * (2 + 60) / (60 * 3) / one["documents"])
            ratios += [(x["upper"] - x["lower"]) / (2 * 1.96 * exact) for x in (one, other)]
    assert np.mean(covered) > 0.87 and np.min(ratios) > 0.88 and np.max(ratios) < 1.2
    parts = model.prevalence("desk").set_index("topic").eval("upper - lower")
    assert (stored.eval("upper - lower")[a].iloc[0] < parts[[a, b]].iloc[[0, 3]]).all()


@pytest.mark.parametrize("kind", [HMDP, MGTM, HDP, LDA])
def test_a_curation_is_saved(kind, data, tmp_path):
    contexts = {"contexts": [Category("desk")]} if kind in (HMDP, MGTM) else {}
    model = kind(12, **contexts, max_iter=60, random_state=0).fit(*data)
    a, b, c = np.argsort(-model.topic_shares_)[:3]
    curated = model.curate({a: "=Trade <b>"}, [[a, b]], [c])
    curated.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.top_words(), curated.top_words())
    assert np.array_equal(loaded.transform(*data), curated.transform(*data))
    assert "=Trade <b>" in loaded.top_words().index
    assert not loaded.fit(*data).topic_names_.any()


def test_a_curation_outlasts_further_fitting(case, data):
    curated = case[1].curate()
    for one in (curated.drop_contexts("desk"), curated.drop_contexts("desk", *data)):
        pd.testing.assert_series_equal(one.topic_names_, curated.topic_names_)
    pd.testing.assert_series_equal(curated.partial_fit(*data).topic_names_, case[1].topic_names_)


def test_curations_add_up(case, data):
    model, curated, (a, b, c, d, e) = case
    again = curated.curate({"War": "All"}, merge=[["War", b]], hide=[d])
    assert again.topic_names_.to_dict() == {c: "All"}
    assert again.topic_shares_[c] == pytest.approx(model.topic_shares_[[a, b, c]].sum())
    assert curated.curate(merge=[[d, "Trade"]]).topic_names_.to_dict() == {c: "War", d: "Trade"}


def test_a_file_does_what_the_arguments_do(case, tmp_path):
    model, curated, (a, b, c, _, e) = case
    plain = {"names": {b: "Trade", c: "War"}, "merge": [[a, b]], "hide": [e]}
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (path := tmp_path / "curation.json").write_text(json.dumps(plain), encoding)
        pd.testing.assert_frame_equal(model.curate(file=path).top_words(), curated.top_words())
    for text, cause in [
        ("{'hide': [1]}", "line 1"),
        ('{"hid": [1]}', "no keys but"),
        ("[]", "object"),
    ]:
        path.write_text(text)
        with pytest.raises(ValueError, match=f"curation.json: .*{cause}"):
            model.curate(file=path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"names": {5: "Six"}}, "from 0 to 4, not 5"),
        ({"names": {0: " "}}, "the name of topic 0"),
        ({"names": ["Trade"]}, "names must map"),
        ({"names": {0: "Trade", 1: "Trade"}}, "two topics are named 'Trade'"),
        ({"names": {0: "Trade", 1: "War"}, "merge": [[0, 1]]}, "named both"),
        ({"merge": [0, 1]}, r"merge=\[\[3, 7\]\]"),
        ({"merge": [[0, 0]]}, "at least two"),
        ({"hide": 3}, "hide must be a list"),
        ({"hide": ["Trade"]}, "no topic is called 'Trade'"),
        ({"hide": range(5)}, "no topic"),
    ],
)
def test_a_bad_curation_is_refused(case, changes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        case[0].curate(**changes)
