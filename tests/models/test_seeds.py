"""Seed words and the chosen number of topics, on simulated texts whose themes are known."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from hmdp_core import HDP, HMDP, LDA, Category, load

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SEEDS = {"Third": ["t3w0", "t3w1"], "First": ["T1W2"]}


def themed(n_themes=5, size=600, seed=0):
    """Each text has one theme, and the words of theme 3 are t3w0, t3w1, ..."""
    rng = np.random.default_rng(seed)
    themes = rng.integers(n_themes, size=size)
    texts = [" ".join(f"t{k}w{t}" for t in rng.integers(20, size=12)) for k in themes]
    return pd.DataFrame({"text": texts, "theme": themes, "desk": themes % 2})


def themes_of(model, topic):
    return {word.split("w")[0] for word in model.top_words(10).loc[topic]}


def assert_seeded(model):
    assert model.topic_names_.tolist()[:3] == ["Third", "First", ""]
    assert (themes_of(model, "Third"), themes_of(model, "First")) == ({"t3"}, {"t1"})
    assert model.seeds_["word"].tolist() == ["t3w0", "t3w1", "t1w2"]
    assert (model.seeds_["share"] > 0.9).all()


@pytest.mark.parametrize(
    "options",
    [
        {"n_topics": 5},
        {"n_topics": 20},
        {"n_topics": "auto"},
        {"n_topics": 5, "max_iter": 40},
        {"n_topics": 5, "weighting": "thesis", "max_iter": 40},
        {"n_topics": 5, "init": "random"},
        {"n_topics": "auto", "select_contexts": True},
    ],
)
def test_a_seeded_topic_comes_out_under_its_name(options):
    seed = len(options)
    table = themed(seed=seed)
    model = HMDP(contexts=[Category("desk")], seeds=SEEDS, random_state=seed, **options)
    assert_seeded(model.fit(table["text"], table))


@pytest.mark.parametrize("max_iter", [40, 200])
def test_no_result_counts_the_pseudo_tokens(max_iter):
    table = themed()
    model = HMDP(5, seeds=SEEDS, max_iter=max_iter, random_state=0).fit(table["text"])
    words = table["text"].str.split().explode().value_counts()
    assert model.seeds_["tokens"].tolist() == words[model.seeds_["word"]].tolist()
    own = words.filter(like="t3w")
    phi = pd.Series(model.topic_word_[0], model.vocabulary_)
    np.testing.assert_allclose(phi[own.index], own / own.sum(), atol=0.002)
    assert model.topic_shares_[0] == pytest.approx((table["theme"] == 3).mean(), abs=0.002)


@pytest.mark.parametrize("n_topics", [5, "auto"])
def test_names_and_seeds_survive(n_topics, tmp_path):
    table, more = themed(), themed(seed=1)
    model = HMDP(n_topics, [Category("desk")], seeds=SEEDS, random_state=0)
    assert model.fit_transform(table["text"], table).shape == (600, 5)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.seeds_, model.seeds_)
    assert (loaded.seeds, loaded.n_topics) == (SEEDS, n_topics)
    for other in [
        pickle.loads(pickle.dumps(model)),
        clone(model).fit(table["text"], table),
        clone(model).partial_fit(table["text"], table).partial_fit(more["text"], more),
        loaded.drop_contexts("desk"),
        loaded.add_context(Category("theme"), table["text"], table),
        loaded.partial_fit(more["text"], more),
    ]:
        assert_seeded(other)
        assert len(other.topic_word_) == 5


@pytest.mark.parametrize("sample_tokens", [3_000, 10**6])
def test_a_stream_is_seeded_counted_and_named(sample_tokens, tmp_path):
    themed(size=1_500).to_csv(source := tmp_path / "texts.csv")
    model = HMDP("auto", [Category("desk")], seeds=SEEDS, random_state=0)
    assert_seeded(model.fit_stream(source, sample_tokens=sample_tokens))
    curated = model.curate({2: "a/b c"}, merge=[[0, 3]], hide=[4])
    curated.transform_stream(source, out=tmp_path / "out", keep="theme")
    result = pd.read_parquet(tmp_path / "out")
    assert list(result)[3:] == ["topic_0_Third", "topic_1_First", "topic_2_a_b_c"]
    assert ((result["topic_1_First"] > 0.5) == (result["theme"] == "1")).all()


@pytest.mark.parametrize("way", ["sampled", "variational", "streamed", "mini-batches"])
def test_a_seed_that_two_themes_share_goes_to_its_topic(way, tmp_path):
    rng, words = np.random.default_rng(0), [f"t{k}w{t}" for k in range(2) for t in range(10)]
    chances = [[*np.repeat([a, 1 - a], 10) * 0.095, 0.05] for a in rng.beta(0.5, 0.5, 800)]
    texts = [" ".join(rng.choice([*words, "bank"], 20, p=p)) for p in chances]
    model = HMDP(2, seeds={"A": [*words[:2], "bank"]}, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        if way == "streamed":
            pd.DataFrame({"text": texts}).to_csv(tmp_path / "texts.csv")
            model.fit_stream(tmp_path / "texts.csv", sample_tokens=4_000)
        elif way == "mini-batches":
            model.partial_fit(texts[:100]).partial_fit(texts[100:])
        else:
            model.set_params(max_iter=200 if way == "sampled" else 52).fit(texts)
    tokens = model.topic_shares_ * model.topic_word_[:, list(model.vocabulary_).index("bank")]
    assert tokens[0] > 0.9 * tokens.sum()  # half, by the documents alone


def test_seeds_are_read_as_the_documents_are():
    texts = [f"New York taxes rise {n}" for n in range(10, 30)]
    texts += [f"goals {n} scored, match" for n in range(30, 50)]
    model = HMDP(2, seeds={"A": ["NEW YORK"], "B": ["goal"]}, stem=True, phrases=True)
    model.set_params(stop_words=None, random_state=0)
    assert model.fit(texts).seeds_["word"].tolist() == ["new york", "goals"]
    seeded = HMDP(2, seeds={"A": ["C++"]}, random_state=0)
    assert seeded.fit([["C++", "c"], ["x", "y"]] * 9).seeds_["word"].tolist() == ["C++"]
    counts = sparse.csr_array(np.kron(np.eye(2, dtype=int), [[3, 4], [4, 3]]))
    assert seeded.fit(counts, vocabulary=["x", "y", "C++", "c"]).seeds_["tokens"].tolist() == [7]
    with pytest.raises(ValueError, match="vocabulary="):
        seeded.fit(counts)


def test_links_are_seeds_of_token_lists_but_not_of_texts():
    links = ["www.a.org", "www.b.org"]
    model = HMDP(2, seeds={"Sites": links}, max_iter=20, random_state=0)
    assert model.fit([links, ["vote", "law"]] * 20).seeds_["word"].tolist() == links
    with pytest.warns(UserWarning, match="not read as a word in texts"):
        model.fit(["www.a.org goal", "vote law"] * 20)


def test_seeds_that_fit_nothing_say_so():
    seeds = {"None": ["zebra"], "Some": ["t0w0", "The"], "Mixed": ["t1w0", "t2w0", "t3w0"]}
    with pytest.warns(UserWarning, match="seed") as caught:
        model = HMDP(6, seeds=seeds, random_state=0).fit(themed()["text"])
    none, some, mixed = (str(warning.message) for warning in caught)
    assert "no topic is named 'None'" in none
    assert "'zebra': not in the documents" in none
    assert "'The': a stop word" in some
    assert "no seed of 'Mixed' fits" in mixed
    assert model.topic_names_.tolist()[:3] == ["Some", "Mixed", ""]
    assert (model.seeds_["problem"] == "").tolist() == [False, True, False, False, False, False]
    assert {warning.filename for warning in caught} == {__file__}


def test_a_seed_may_come_with_a_later_batch():
    table, model = themed(), HMDP(5, seeds={"A": ["t0w0", "late"]}, random_state=0)
    with pytest.warns(UserWarning, match="'late'"):
        model.partial_fit(table["text"])
    model.partial_fit(table["text"][:50])
    model.partial_fit(table["text"][table["theme"] == 0] + " late")
    assert model.seeds_["main_topic"].tolist() == [0, 0]
    with pytest.raises(ValueError, match="seeds has changed"):
        model.set_params(seeds=None).partial_fit(table["text"])


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        (["tariff"], "must map names"),
        ({"A": "tariff"}, "seeds of 'A' must be a list"),
        ({"A": []}, "'A' are an empty list"),
        ({"A": ["tariff", 3]}, "not 3"),
        ({3: ["tariff"]}, "some text, not 3"),
        ({"A": ["x"], "A ": ["y"]}, "two seeded topics"),
        ({"A": ["x"], "B": ["y"], "C": ["z"]}, "3 topics, but n_topics allows 2"),
    ],
)
def test_bad_seeds_are_named(seeds, message):
    with pytest.raises((TypeError, ValueError), match=message):
        HMDP(2, seeds=seeds).fit(["tariff"])


@pytest.mark.parametrize("n_themes", [2, 3, 8, 30, 70])
def test_auto_finds_the_planted_number(n_themes):
    texts = themed(n_themes, 60 * n_themes, n_themes)["text"]
    model = HMDP("auto", max_iter=24, random_state=0).fit(texts)
    assert len(model.topic_word_) == model.n_active_topics_ == n_themes


@pytest.mark.parametrize("texts", [["flu"], ["flu shots"], ["flu shots", "", "vote law tax"]])
def test_auto_takes_tiny_corpora(texts):
    model = HMDP("auto", random_state=0).fit(texts)
    assert (model.topic_shares_ > 0).all()
    assert len(model.topic_shares_) <= 2


def test_only_hmdp_chooses_and_only_by_auto():
    for kind in (LDA, HDP):
        with pytest.raises(ValueError, match=r'HMDP\(n_topics="auto"\)'):
            kind("auto").fit(["flu"])
    with pytest.raises(ValueError, match="'auto', not 'best'"):
        HMDP("best").fit(["flu"])
