import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from hmdp_core import HMDP, MGTM, Tags, load

K, WORDS, LENGTH = 4, 12, 24


def papers(seed, size=900, n_authors=12, most=2):
    """Author a mostly writes on topic a % K, and a paper on the mean of its authors' topics."""
    rng, rows = np.random.default_rng(seed), []
    interests = 0.88 * np.eye(K)[np.arange(n_authors) % K] + 0.03
    for _ in range(size):
        authors = rng.choice(n_authors, rng.integers(1, most + 1), replace=False)
        topics = rng.choice(K, LENGTH, p=rng.dirichlet(12 * interests[authors].mean(axis=0)))
        words = [f"{'abcd'[k]}x{chr(97 + rng.integers(WORDS))}" for k in topics]
        shares = np.bincount(topics, minlength=K) / LENGTH
        rows.append((" ".join(words), [f"p{a:02}" for a in authors], *shares))
    return pd.DataFrame(rows, columns=["text", "by", *range(K)])


def fit(table, seed=0):
    return HMDP(K, [Tags("by")], max_iter=188, random_state=seed).fit(table["text"], table)


def order_of(model):
    """The model's number for each planted topic."""
    letters = np.array([word[0] for word in model.vocabulary_])
    return [model.topic_word_[:, letters == x].sum(axis=1).argmax() for x in "abcd"]


def by(*cells):
    return pd.DataFrame({"by": cells})


def with_tag(table, *tags):
    return table[[bool(set(tags) & set(cell)) for cell in table["by"]]][list(range(K))]


@pytest.fixture(scope="module")
def table():
    return papers(0)


@pytest.fixture(scope="module")
def model(table):
    return fit(table)


def test_all_spellings_of_a_set_are_one_group():
    cells = ["b;a", " a ; b; a;", ["a", "b"], ("b", "a", None), np.array(["a", "b"]), {"a", "b"}]
    assert set(Tags("by").fit(by(*cells)).groups(by(*cells))) == {3}
    empty = by(None, np.nan, "", " ; ", [], [None], pd.NA)
    assert not Tags("by").fit(empty).groups(empty).any()
    assert Tags("by").fit(by([1, 2.0], "1;2", 2)).labels() == ["(missing)", "1", "2", "1; 2"]


@pytest.mark.parametrize("cell", [[["a"], ["b"]], [{"name": "a"}], {"name": "a"}, [("a", "b")]])
def test_nested_cells_are_refused_by_their_row(cell):
    with pytest.raises(ValueError, match=r"column 'by', row 1 .* is not a list of tags"):
        Tags("by").fit(by(["a"], cell))


def test_a_tag_may_contain_the_text_that_joins_a_set(table):
    names = {"p00": "a", "p01": "b", "p02": "a; b"}
    table = table.assign(by=[[names.get(x, x) for x in cell] for cell in table["by"]])
    model = fit(table)
    labels = model.contexts_["by"].labels()
    assert len(set(labels)) == len(labels)
    found = model.difference("by", "a; b", "a")["difference"].to_numpy()[order_of(model)]
    truth = with_tag(table, "a; b").mean() - with_tag(table, "a").mean()
    np.testing.assert_allclose(found, truth, atol=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_authors_topics_are_recovered(seed):
    model = fit(papers(seed), seed)
    found = model.cluster_topics("by").drop("(missing)").to_numpy()[:, order_of(model)]
    assert np.abs(found - (0.88 * np.eye(K)[np.arange(12) % K] + 0.03)).max() < 0.15
    assert model.context_weights_["by"] > 0.8


def test_a_new_set_of_known_tags_has_the_mean_of_their_priors(model):
    trio, order = by(["p00", "p01", "p02"], ["p00", "stranger"], ["stranger"]), order_of(model)
    alone = model.topic_prior(by("p00", "p01", "p02"))
    prior = model.topic_prior(trio)
    np.testing.assert_allclose(prior[:2], [alone.mean(axis=0), alone[0]], rtol=1e-4)
    np.testing.assert_allclose(prior[2] / prior[2].sum(), model.global_prior_, rtol=1e-4)
    mean = prior[0] / prior[0].sum()
    np.testing.assert_allclose(model.transform([""] * 3, trio)[0], mean, atol=1e-4)
    np.testing.assert_allclose(model.draws([""] * 3, trio, n=400)[:, 0].mean(0), mean, atol=0.04)
    assert mean[order[3]] < 0.1 < mean[order[:3]].min()
    assert "p00; p01; p02" not in model.contexts_["by"].labels()


def test_new_sets_help_to_predict(model):
    new = papers(1, 600, most=3).loc[lambda rows: rows["by"].map(len) == 3]
    wrong = new.assign(by=new["by"].to_numpy()[::-1])
    assert model.perplexity(new["text"], new) < 0.98 * model.perplexity(new["text"], wrong)
    words = np.asarray(model.predict_words(by(["p00", "p04", "p08"], "p00", "p04", "p08")))
    np.testing.assert_allclose(words[0], words[1:].mean(axis=0), rtol=1e-3)


def test_tags_are_predicted_and_searched(model):
    guess = model.predict_context(["axa axb axc axd axe axf"], "by").iloc[0]
    assert set(guess.nlargest(3).index) == {"p00", "p04", "p08"}
    assert not guess.index.str.contains(";").any()
    found = model.search("axa axb", ["", ""], by(["p01", "p02", "p03"], ["p00", "p04", "p08"]))
    assert found["position"].iloc[0] == 1


@pytest.mark.parametrize("passed", [False, True])
def test_a_document_counts_for_each_of_its_tags(model, table, passed):
    table = papers(2, 600, most=4) if passed else table
    given, order = (table["text"], table) if passed else (), order_of(model)
    found = model.prevalence("by", *given)
    assert set(found["cluster"]) == set(table["by"].explode())
    for tag, rows in found.groupby("cluster"):
        assert set(rows["documents"]) == {len(with_tag(table, tag))}
        np.testing.assert_allclose(
            rows["share"].iloc[order], with_tag(table, tag).mean(), atol=0.03
        )
    gap = model.difference("by", "p00", "p01", *given)["difference"].iloc[order]
    truth = with_tag(table, "p00").mean() - with_tag(table, "p01").mean()
    np.testing.assert_allclose(gap, truth, atol=0.03)


def test_a_document_counts_once_in_a_group_of_tags(model, table):
    gap = model.difference("by", ["p00", "p01"], "p02", table["text"], table)["difference"]
    truth = with_tag(table, "p00", "p01").mean() - with_tag(table, "p02").mean()
    np.testing.assert_allclose(gap.iloc[order_of(model)], truth, atol=0.03)
    with pytest.raises(ValueError, match="several tags"):
        model.difference("by", "p00; p01", "p02")


def test_importance_when_nearly_every_document_has_its_own_set():
    table = papers(3, 1500, n_authors=60, most=5).loc[lambda rows: rows["by"].map(len) > 2]
    table["noise"] = table["by"].to_numpy()[::-1]
    model = HMDP(K, [Tags("by"), Tags("noise")], max_iter=188, random_state=0).fit(
        table["text"], table
    )
    means = np.array([np.eye(K)[[int(x[1:]) % K for x in cell]].mean(0) for cell in table["by"]])
    means = 0.88 * means + 0.03
    between, within = means.var(axis=0).sum(), (means * (1 - means)).mean(axis=0).sum() / 13
    share = model.importance()["share"]
    assert share["by"] == pytest.approx(between / (between + within), abs=0.1)
    assert share["noise"] < 0.02


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
def test_streams_find_what_fit_finds(model, table, tmp_path, suffix):
    path, rows = tmp_path / f"papers.{suffix}", table[["text", "by"]]
    if suffix == "parquet":
        rows.to_parquet(path)
        arrow = pd.read_parquet(path, dtype_backend="pyarrow")
        assert Tags("by").fit(arrow).labels() == model.contexts_["by"].labels()
    elif suffix == "jsonl":
        rows.to_json(path, orient="records", lines=True)
    else:
        rows.assign(by=rows["by"].str.join(";")).to_csv(path)
    streamed = clone(model).fit_stream(path, sample_tokens=8_000)
    assert streamed.contexts_["by"].labels() == model.contexts_["by"].labels()
    shares = streamed.prevalence("by").query("cluster == 'p05'")["share"].iloc[order_of(streamed)]
    np.testing.assert_allclose(shares, with_tag(table, "p05").mean(), atol=0.03)


def test_partial_fit_adds_tags_and_keeps_the_old_sets():
    first, later = papers(4, 600, n_authors=8), papers(5, 600, most=3)
    model = HMDP(K, [Tags("by")], max_iter=188, random_state=0).partial_fit(first["text"], first)
    model.partial_fit(later["text"], later)
    prior = model.topic_prior(by("p10", "p00;p04", "p03;p07;p11"))[:, order_of(model)]
    assert prior.argmax(axis=1).tolist() == [2, 0, 3]
    assert (prior.max(axis=1) > 0.6 * prior.sum(axis=1)).all()


@pytest.mark.parametrize("kind", [HMDP, MGTM])
def test_a_saved_model_reads_new_sets(kind, table, tmp_path):
    model = clone(kind(contexts=[Tags("by", separator="|")], random_state=0, max_iter=100))
    model.fit(table["text"], table).save(tmp_path / "model")
    new = by("p01|p05|p09")
    shares = load(tmp_path / "model").transform([""], new)
    np.testing.assert_array_equal(shares, model.transform([""], new))
    assert shares[0, order_of(model)[1]] > 0.6
