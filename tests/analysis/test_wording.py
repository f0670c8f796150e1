import numpy as np
import pandas as pd
import pytest
from planted import WORDS_A_TOPIC, match, true_topics
from scipy import sparse, stats

from hmdp_core import HMDP, Category, Tags
from hmdp_core.kernels.layout import as_entries
from hmdp_core.kernels.wording import attribute

SHARED = 3 * WORDS_A_TOPIC  # the first of the words that all three topics use


def corpus(seed, size=1_500, ratio=1.0):
    """Group a has mostly topic 0, and b topic 1. In topic 0, a uses a shared word more often."""
    rng, side = np.random.default_rng(seed), np.arange(size) % 2
    phi = np.tile(np.hstack([0.7 * true_topics(3), np.full((3, 10), 0.03)]), (2, 1, 1))
    phi[:, 0, SHARED : SHARED + 2] = 0.06 * np.array([[ratio, 1], [1, ratio]]) / (1 + ratio)
    shares = np.array([rng.dirichlet([[1.5, 0.3, 0.5], [0.4, 1.4, 0.5]][g]) for g in side])
    counts = rng.multinomial(40, np.einsum("dk,dkw->dw", shares, phi[side]))
    return sparse.csr_array(counts), pd.DataFrame({"side": np.array(["a", "b"])[side]})


def fit(counts):
    model = HMDP(3, random_state=0).fit(counts)
    return model, model.topic_word_[:, :SHARED:WORDS_A_TOPIC].argmax(axis=0)


def one_topic(counts, sides, **options):
    counts, table = sparse.csr_array(counts), pd.DataFrame({"side": sides})
    model = HMDP(1, max_iter=2).fit(counts)
    return by_column(model, model.wording(0, "side", "a", "b", counts, table, **options))


def by_column(model, table):
    return table.set_axis(pd.Index(model.vocabulary_).get_indexer(table["word"]))


def test_planted_wording_is_found_in_its_topic_and_in_no_other():
    estimates = []
    for seed in range(10):
        counts, table = corpus(seed, ratio=4)
        model, topics = fit(counts)
        tables = [
            by_column(model, model.wording(k, "side", "a", "b", counts, table)) for k in topics
        ]
        estimates.append([one.loc[[SHARED, SHARED + 1], "estimate"] for one in tables])
        found = tables[0]
        assert found.index[[0, -1]].tolist() == [SHARED, SHARED + 1]
        assert np.allclose(found["q"], stats.false_discovery_control(found["p"]))
        assert ((found["lower"] > 0) | (found["upper"] < 0)).equals(found["p"] < 0.05)
    truth = np.log(4) * np.array([[1, -1], [0, 0], [0, 0]])
    assert np.allclose(np.mean(estimates, axis=0), truth, atol=0.25)  # three standard errors


def test_prevalence_is_not_wording():
    p = []
    for counts, table in map(corpus, range(4)):
        model, topics = fit(counts)
        p += [model.wording(k, "side", "a", "b", counts, table)["p"] for k in topics]
    assert stats.kstest(pd.concat(p), "uniform").pvalue > 0.01


def test_a_merged_topic_is_the_sum_of_its_parts():
    counts, table = corpus(0)
    model, (first, second, _) = fit(counts)
    merged = model.curate(names={first: "Both"}, merge=[[first, second]])
    found = merged.wording("Both", "side", "a", "b", counts, table)
    assert found.attrs["topic"] == "Both"
    found = by_column(model, found)
    assert found.loc[range(10), "rate_a"].sum() == pytest.approx(0.7 * 1.5 / 1.8, abs=0.03)
    assert found.loc[range(10), "rate_b"].sum() == pytest.approx(0.7 * 0.4 / 1.8, abs=0.03)


def test_with_one_topic_it_is_a_ratio_of_poisson_rates():
    rng, sides = np.random.default_rng(0), np.repeat(["a", "b"], [3_000, 2_000])
    counts = rng.poisson(0.05, (5_000, 30))
    found = one_topic(counts, sides).sort_index()
    a, b = counts[:3_000].sum(axis=0), counts[3_000:].sum(axis=0)
    assert np.allclose(found["rate_a"], a / a.sum(), rtol=0.01)
    assert np.allclose(found["estimate"], np.log(a / a.sum() / b * b.sum()), atol=0.01)
    assert np.allclose(found["se"], np.sqrt(1 / a + 1 / b), rtol=0.08)


@pytest.mark.parametrize("seed", range(3))
def test_clusters_with_words_of_their_own_need_cluster(seed):
    rng, authors = np.random.default_rng(seed), np.arange(600) % 15
    counts = rng.poisson(rng.gamma(2, 0.1, (15, 600))[authors])
    sides = np.where(authors < 7, "a", "b")
    assert (one_topic(counts, sides)["p"] < 0.05).mean() > 0.3
    assert 0.01 < (one_topic(counts, sides, cluster=authors)["p"] < 0.05).mean() < 0.08


def test_a_word_that_one_group_never_uses_needs_many_documents():
    counts = np.random.default_rng(0).poisson(1, (200, 20))
    counts[:, :2] = 0
    counts[:40, 0], counts[0, 1] = 1, 40
    found = one_topic(counts, np.repeat(["a", "b"], 100))
    assert np.isfinite(found.drop(columns="word")).all(axis=None)
    assert found.loc[0, "q"] < 1e-6
    assert found.loc[1, "p"] > 0.1


def test_a_tiny_group_is_not_credited_with_words_that_it_lacks():
    counts = np.random.default_rng(0).poisson(0.01, (4_000, 2_000))
    counts[:6] = 0
    counts[np.arange(12) // 2, np.arange(12)] = 1
    counts[6:, -1] = 200
    found = one_topic(counts, np.repeat(["a", "b"], [6, 3_994])).drop([*range(12), 1_999])
    assert found["estimate"].max() < 0
    assert found["p"].min() > 0.5


def test_reposts_and_passages_add_no_evidence():
    counts, table = corpus(0, 400)
    model, _ = fit(counts)
    whole = model.wording(0, "side", "a", "b", counts, table)
    rows = np.r_[:400, [0] * 50]
    again = model.wording(0, "side", "a", "b", counts[rows], table.iloc[rows])
    pd.testing.assert_frame_equal(again, whole)
    table = table.assign(passage_of=np.arange(400) % 20)
    split = model.wording(0, "side", "a", "b", counts, table)
    named = table.rename(columns={"passage_of": "speech"})
    named = model.wording(0, "side", "a", "b", counts, named, cluster="speech")
    pd.testing.assert_frame_equal(split, named)
    assert split.attrs["clusters"] == 20


def test_a_document_in_both_groups_is_left_out():
    counts, table = corpus(0, 400)
    table.loc[:99, "side"] = "a;b"
    found = fit(counts)[0].wording(0, Tags("side", separator=";"), "a", "b", counts, table)
    assert found.attrs["observations"] == 300


def test_own_words_are_not_wording():
    rng, table = np.random.default_rng(0), pd.DataFrame({"side": ["a", "b"] * 400})
    counts = rng.multinomial(20, rng.dirichlet([0.2] * 3, 800) @ true_topics(3))
    counts = sparse.csr_array(np.column_stack([counts, (table["side"] == "a") * 3]))
    model = HMDP(3, [Category("side", own_words=True)], random_state=0).fit(counts, table)
    assert model.wording(0, "side", "a", "b", counts, table)["q"].min() > 0.01


def test_a_token_does_not_vouch_for_itself():
    phi, prior = np.array([[0.2, 0.01, 0.05]]), np.array([0.1, 0.6, 0.3])
    q = prior * phi[0] / (prior @ phi[0])
    entries = as_entries(sparse.csr_array([[1]]))
    _, found, sizes = attribute(entries, phi, np.zeros(1), (prior + q)[None], np.eye(3)[0])
    assert np.allclose([*found, *sizes[0]], [q[0], *q], atol=2e-3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"topic": "Trade"}, "no topic is called 'Trade'"),
        ({"topic": 3}, "topic"),
        ({"column": "sid"}, "'sid'"),
        ({"b": "c"}, "no cluster for 'c'"),
        ({"b": "a"}, "both groups"),
        ({"cluster": "side"}, "'a' is a single document or cluster"),
        ({"level": 95}, "level"),
    ],
)
def test_bad_questions_are_refused(changes, message):
    counts, table = corpus(0, 100)
    asked = {"topic": 0, "column": "side", "a": "a", "b": "b"} | changes
    with pytest.raises(ValueError, match=message):
        fit(counts)[0].wording(documents=counts, metadata=table, **asked)


def test_a_group_without_the_topic_is_refused():
    side = np.arange(200) % 2
    counts = sparse.csr_array(np.random.default_rng(0).multinomial(12, true_topics(2)[side]))
    model = HMDP(2, random_state=0).fit(counts)
    with pytest.raises(ValueError, match="group 1 has fewer than 10 tokens in topic"):
        model.wording(match(model, 2)[0][0], "side", 0, 1, counts, pd.DataFrame({"side": side}))


def test_a_list_of_topics_gives_the_tables_of_each():
    texts = ["estate tax law", "death tax law", "late goal match", "early goal match"] * 50
    texts += ["flu shots"] * 50
    posts = pd.DataFrame({"party": ["Left", "Right"] * 100 + ["Left"] * 50})
    model = HMDP(3, merge_topics=False, random_state=0).fit(texts)
    tax, goal, flu = model.transform(["tax law", "goal match", "flu shots"]).argmax(axis=1)
    model, given = model.curate({tax: "Tax"}), ("party", "Left", "Right", texts, posts)
    with pytest.warns(UserWarning, match=f"'Right' has fewer than 10 tokens in topic {flu}"):
        found = model.wording(["Tax", flu, goal], *given)
    assert dict(zip(found["topic"], found["name"], strict=True)) == {tax: "Tax", goal: ""}
    for topic, rows in found.groupby("topic"):
        alone = model.wording(topic, *given)
        pd.testing.assert_frame_equal(rows.iloc[:, 2:].reset_index(drop=True), alone)
