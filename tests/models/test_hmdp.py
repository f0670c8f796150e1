"""The estimator's contract: rows, seeds, conventions and errors."""

import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from planted import match, one_context
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer

from hmdp_core import HMDP, Category, Cycle, Place, Timeline, datasets
from hmdp_core.inference import constants, variational

COUNTS, TABLE = one_context()
TEXTS = [" ".join(f"w{word}" for word in np.repeat(range(40), row)) for row in COUNTS.toarray()]


def desk_model(**options):
    return HMDP(**{"n_topics": 4, "contexts": [Category("desk")], "random_state": 0} | options)


@pytest.fixture(scope="module")
def model():
    return desk_model().fit(TEXTS, TABLE)


@patch("hmdp_core.kernels.threads._LEAST_CELLS", 1)  # or so few texts would get one thread
@patch("hmdp_core.inference.constants.BLOCK_TOKENS", 100)
def fingerprint(n_jobs, method="batch"):
    news = datasets.health_news()[::10]
    news = news.assign(lat=np.sin(np.arange(len(news))) * 60, lon=np.arange(len(news)) % 170)
    contexts = [Timeline("time"), Cycle("time", "week"), Category("outlet"), Place("lat", "lon")]
    model = HMDP(11, contexts, max_iter=60, method=method, n_jobs=n_jobs, random_state=5)
    shares = model.fit_transform(news["text"], news)
    return model.topic_word_.tobytes() + shares.tobytes() + model.context_weights_.values.tobytes()


@pytest.mark.parametrize("method", ["batch", "online"])
@pytest.mark.threads
def test_one_seed_gives_one_model_on_any_threads(method):
    assert fingerprint(1, method) == fingerprint(2, method)


def test_one_seed_gives_one_model_in_a_process_with_more_threads(tmp_path, monkeypatch):
    here = Path(__file__).parent
    script = (
        f"import sys; sys.path += [{str(here)!r}, {str(here.parent)!r}]; import test_hmdp; "
        "open('out', 'wb').write(test_hmdp.fingerprint(5))"
    )
    monkeypatch.setenv("NUMBA_NUM_THREADS", "5")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "out").read_bytes() == fingerprint(1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.threads
def test_a_forked_process_can_fit_after_its_parent_used_threads():
    expected = fingerprint(2)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(fingerprint(2) != expected)
    )
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.threads
def test_python_threads_can_fit_at_once(model):
    with ThreadPoolExecutor(3) as pool:
        for other in pool.map(lambda _: desk_model().fit(TEXTS, TABLE), range(3)):
            np.testing.assert_array_equal(other.topic_word_, model.topic_word_)


def test_only_a_deterministic_fit_ignores_the_seed():
    for init, same in [("random", False), ("spectral", False), ("deterministic", True)]:
        a, b = (desk_model(init=init, random_state=s).fit(COUNTS, TABLE) for s in (0, 1))
        assert np.array_equal(a.topic_word_, b.topic_word_) == same


def test_texts_tokens_and_counts_give_one_model(model):
    tokens = desk_model().fit((text.split() for text in TEXTS), TABLE)
    columns = [int(word[1:]) for word in model.vocabulary_]
    matrix = desk_model().fit(
        sparse.coo_matrix(COUNTS[:, columns]), TABLE, vocabulary=model.vocabulary_
    )
    for other in (tokens, matrix):
        np.testing.assert_array_equal(other.transform(TEXTS, TABLE), model.transform(TEXTS, TABLE))


def test_an_empty_document_keeps_its_row_and_gets_its_prior(model):
    table = pd.DataFrame({"desk": [0, 1, 2, 3, 0]}, index=[9, 7, 7, 1, 0])
    shares = model.transform(["", None, "unknown words", np.nan, "w35 w36 w37"], table)
    prior = model.topic_prior(table)
    np.testing.assert_allclose(
        shares[:4], (prior / prior.sum(axis=1, keepdims=True))[:4], rtol=1e-5
    )
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert model.transform([], table[:0]).shape == (0, 4)


def test_a_row_does_not_depend_on_the_other_rows(model):
    np.testing.assert_array_equal(
        model.transform(TEXTS, TABLE)[40:43], model.transform(TEXTS[40:43], TABLE[40:43])
    )


def test_an_unseen_level_gets_the_global_prior_and_missing_values_a_cluster():
    table = TABLE.assign(desk=TABLE["desk"].where(TABLE["desk"] != 3))
    model = desk_model().fit(COUNTS, table)
    unseen, missing = model.topic_prior(pd.DataFrame({"desk": ["other", None]}))
    np.testing.assert_allclose(
        unseen, model.concentrations_["alpha1"] * model.global_prior_, rtol=1e-5
    )
    assert missing[match(model, 4)[0][3]] / missing.sum() > 0.6


def test_the_fitted_attributes_are_distributions(model):
    np.testing.assert_allclose(model.topic_word_.sum(axis=1), 1)
    np.testing.assert_allclose(model.cluster_topics("desk").sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(model.parent_weights("desk").groupby("group")["weight"].sum(), 1)
    assert model.context_weights_.index.tolist() == ["desk", "none"]
    assert model.n_active_topics_ == 4
    blocks = {frozenset(int(w[1:]) // 10 for w in row) for row in model.top_words(10).to_numpy()}
    assert blocks == {frozenset([k]) for k in range(4)}


def test_one_topic_is_the_smoothed_word_frequencies():
    model = HMDP(1, random_state=0).fit(COUNTS)
    smoothed = COUNTS.sum(axis=0) + model.concentrations_["beta0"] * model.fitted_.base
    np.testing.assert_allclose(model.topic_word_[0], smoothed / smoothed.sum(), rtol=1e-3)


@pytest.mark.parametrize("weighting", ["held-out", "thesis"])
@pytest.mark.parametrize("method", ["batch", "online", "partial"])
@pytest.mark.parametrize(
    "documents",
    [["single"], ["aa bb", "", "cc"], ["word"] * 60, ["aa", "bb"] * 40, ["aa bb " * 100_000, "cc"]],
    ids=["one", "fewer than topics", "one word", "one word each", "very long"],
)
def test_degenerate_corpora(documents, method, weighting):
    table = pd.DataFrame({"time": pd.NaT, "x": np.nan, "y": 1.0}, index=range(len(documents)))
    contexts = [
        Timeline("time"),
        Cycle("time", "day"),
        Place("x", "y"),
        Place("y", "y", name="one"),
    ]
    model = HMDP(9, contexts, weighting=weighting, random_state=0)
    if method == "partial":
        model.partial_fit(documents, table).partial_fit([""], table[:1]).partial_fit([], table[:0])
    else:
        model.set_params(method=method).fit(documents, table)
    np.testing.assert_allclose(model.transform(documents, table).sum(axis=1), 1)
    assert model.context_weights_.sum() == pytest.approx(1)
    assert 1 - 1e-6 < model.perplexity(documents, table) < 10


def test_mini_batches_add_words_levels_and_periods():
    def month(number, documents):
        hours = pd.date_range(f"2020-{number:02}-01", periods=400, freq="h")
        return documents, pd.DataFrame({"time": hours, "desk": documents})

    may = month(5, ["aa bb"] * 200 + ["cc dd"] * 200)
    july, february = month(7, ["aa bb ee"] * 400), month(2, ["cc dd ff"] * 400)
    for context, n_clusters in [(Timeline("time"), 1 + 20 + 14 + 11), (Category("desk"), 5)]:
        model = HMDP(2, [context], random_state=0)
        for batch in (may, july, february):
            model.partial_fit(*batch)
        assert model.vocabulary_.tolist() == ["aa", "bb", "cc", "dd", "ee", "ff"]
        assert len(model.cluster_topics(context.name_)) == n_clusters
        for (documents, table), row in product((may, july, february), (100, 300)):
            words = model.topic_prior(table[row : row + 1]) @ model.topic_word_
            assert model.vocabulary_[words.argmax()] in documents[row]


def test_a_short_last_mini_batch_adds_no_word_that_it_has_only_once():
    model = HMDP(2, random_state=0).partial_fit(["aa bb"] * 1000)
    assert model.partial_fit(["aa rare", "new", "new"]).vocabulary_.tolist() == ["aa", "bb", "new"]


def test_a_vectorisers_dict_names_the_columns():
    vectoriser = CountVectorizer()
    counts = vectoriser.fit_transform(["zebra zebra zebra ant"] * 5)
    assert HMDP(1).fit(counts, vocabulary=vectoriser.vocabulary_).top_words(1).iloc[0, 0] == "zebra"
    with pytest.raises(TypeError, match="order of the columns"):
        HMDP(1).fit(counts, vocabulary={"ant", "zebra"})


def test_a_changed_context_is_not_ignored():
    model = desk_model().fit(COUNTS, TABLE).set_params(contexts=[Category("noise", name="desk")])
    with pytest.raises(ValueError, match="has changed"):
        model.partial_fit(COUNTS, TABLE)


def test_scikit_learn_conventions(model):
    copy = clone(model)
    assert not hasattr(copy, "topic_word_") and not hasattr(model.contexts[0], "levels_")
    np.testing.assert_array_equal(copy.fit(TEXTS, TABLE).topic_word_, model.topic_word_)
    assert pickle.loads(pickle.dumps(model)).perplexity(TEXTS, TABLE) == model.perplexity(
        TEXTS, TABLE
    )
    with pytest.raises(NotFittedError):
        desk_model().transform(TEXTS, TABLE)


def test_a_large_corpus_goes_online_or_is_refused(monkeypatch):
    batch = desk_model().fit(COUNTS, TABLE)
    monkeypatch.setattr(constants, "LARGEST_BLOCK", 20_000)
    auto, online = (desk_model(method=one).fit(COUNTS, TABLE) for one in ("auto", "online"))
    np.testing.assert_array_equal(auto.topic_word_, online.topic_word_)
    assert auto.n_iter_ != batch.n_iter_ and match(auto, 4)[1] < 0.06
    with pytest.raises(ValueError, match="method='online'"):
        desk_model(method="batch").fit(COUNTS, TABLE)


def test_the_progress_bar(capsys):
    desk_model(verbose=False).fit(COUNTS, TABLE)
    assert capsys.readouterr() == ("", "")
    assert desk_model(verbose=True, max_iter=10).fit(COUNTS, TABLE).n_iter_ == 10
    assert "10/10" in capsys.readouterr().err


def test_an_interrupted_mini_batch_leaves_the_model_as_it_was(monkeypatch):
    model = desk_model().fit(TEXTS, TABLE)
    before = pickle.dumps(model)

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(variational, "m_step", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.partial_fit(["new words"] * 9, pd.DataFrame({"desk": ["new"] * 9}))
    assert pickle.dumps(model) == before


def test_a_context_cannot_send_a_bad_index_to_a_kernel():
    class Wayward(Category):
        def groups(self, metadata):
            return super().groups(metadata) + 1

    with pytest.raises(ValueError, match="outside its graph"):
        desk_model(contexts=[Wayward("desk")]).fit(COUNTS, TABLE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_topics": 0}, "n_topics"),
        ({"n_topics": 2.5}, "n_topics"),
        ({"n_topics": 10**6}, "4,096"),
        ({"method": "fast"}, "'batch', 'online'"),
        ({"tol": -1}, "tol"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"contexts": Category("desk")}, "must be a list"),
        ({"contexts": [Category("desk")] * 2}, "'desk' is taken"),
        ({"contexts": [Category("desk", name="none")]}, "'none' is taken"),
        ({"contexts": [Category("Desks")]}, "did you mean 'desk'"),
        ({"context_prior": {"dusk": 1}}, "context_prior"),
        ({"context_prior": [1]}, "context_prior"),
        ({"min_df": 10_000}, "no word is left"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        desk_model(**options).fit(TEXTS, TABLE)


@pytest.mark.parametrize("method", ["fit", "partial_fit", "transform", "perplexity"])
@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        (None, "need metadata"),
        (TABLE[:5], "600 documents, but 5 rows"),
        (TABLE["desk"], "DataFrame"),
    ],
)
def test_bad_metadata(model, method, metadata, message):
    with pytest.raises((ValueError, TypeError), match=message):
        getattr(model, method)(TEXTS, metadata)
