"""A streamed fit against the batch fit and the planted truth."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from planted import match
from sklearn.feature_extraction.text import CountVectorizer
from streams import A_TENTH, N_TOPICS, SIZE, assert_same, mails, new_model, write_parts

from hmdp_core import HMDP, Category, Cycle, Ordinal, Place, Timeline, datasets, load
from hmdp_core.inference import constants
from hmdp_core.stream import survey, tallies

MAILS = mails()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_parts(MAILS, tmp_path_factory.mktemp("mails") / "parts", 12)


@pytest.fixture(scope="module")
def model(folder):
    return new_model(max_iter=400).fit_stream(folder, sample_tokens=A_TENTH)


def test_planted_topics_and_weights_are_found_in_sorted_parts(model):
    assert match(model, N_TOPICS)[1] < 0.1
    assert model.context_weights_[["time", "desk"]].between(0.3, 0.6).all()
    assert model.context_weights_["noise"] <= 0.01


def test_every_token_and_document_counts_once(folder, monkeypatch):
    monkeypatch.setattr(constants, "FOLD_BLOCK", 2**13)
    model = new_model(max_iter=40).fit_stream(folder, sample_tokens=300)
    counts = model._state.statistics
    truth = model.count_words(MAILS["text"]).sum(axis=0)
    np.testing.assert_allclose(counts.words.sum(axis=1), truth, rtol=1e-3)
    assert counts.group_sizes[-1] == SIZE


def test_reposts_count_once_within_a_piece(tmp_path):
    reposted = pd.concat([MAILS[:1_000], MAILS[:1].loc[[0] * 99]])
    parts = write_parts(pd.concat([reposted, reposted]), tmp_path / "parts", 2)
    model = new_model(max_iter=16).fit_stream(parts, sample_tokens=A_TENTH)
    assert model.fitted_.group_sizes[-1] == 2_000
    assert model.n_duplicates_ == 2 * 1_099 - 1_000


def test_memory_does_not_grow_with_the_corpus(tmp_path, monkeypatch):
    def peak(n_parts):
        parts = write_parts(pd.concat([MAILS] * n_parts), tmp_path / str(n_parts), n_parts)
        tracemalloc.start()
        try:
            new_model(max_iter=16).fit_stream(parts, sample_tokens=A_TENTH)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(survey, "SAMPLE_ROWS", 1_000)
    monkeypatch.setattr(constants, "FOLD_BLOCK", 2**17)
    peak(1)  # loads the kernels
    assert peak(40) < 1.3 * peak(10)


def test_prevalence_is_that_of_all_documents(model):
    for name in ("time", "desk"):
        direct = model.prevalence(name, MAILS["text"], MAILS)
        pd.testing.assert_frame_equal(model.prevalence(name), direct, atol=3e-3)


def test_importance_and_weights_agree_with_the_batch_fit(model):
    batch = new_model().fit(MAILS["text"], MAILS)
    np.testing.assert_allclose(model.context_weights_, batch.context_weights_, atol=0.1)
    np.testing.assert_allclose(model.importance()["share"], batch.importance()["share"], atol=0.1)
    assert list(model.drop_contexts().contexts_) == ["time", "desk"]


def test_the_model_saves_and_goes_on(model, tmp_path):
    model.save(tmp_path / "model.hmdp")
    assert_same(loaded := load(tmp_path / "model.hmdp"), model)
    assert match(loaded.partial_fit(MAILS["text"], MAILS), N_TOPICS)[1] < 0.1


def test_a_small_corpus_gets_the_batch_fit(folder):
    assert_same(new_model().fit_stream(folder), new_model().fit(MAILS["text"], MAILS))


def test_real_text_ends_near_the_batch_fit():
    news = datasets.health_news().sample(frac=1, random_state=0)
    test, train = news[:10_000], news[10_000:].sort_values("time")
    model = HMDP(20, [Timeline("time"), Category("outlet")], random_state=0)
    batch = model.fit(train["text"], train).perplexity(test["text"], test)
    model.fit_stream(train, sample_tokens=30_000)
    assert model.perplexity(test["text"], test) < 1.02 * batch


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stem": True, "phrases": True, "min_df": 4},
        {"vectorizer": str.split},
        {"vectorizer": CountVectorizer(vocabulary=["flu", "ebola"], binary=True)},
    ],
)
def test_the_words_are_those_of_fit(options, tmp_path, monkeypatch):
    monkeypatch.setattr(tallies, "MOST_KEYS", 2_000)
    news = datasets.health_news()[:3_000]
    model = HMDP(2, max_iter=4, **options)
    model.fit_stream(write_parts(news, tmp_path / "parts", 9), sample_tokens=10)
    counted = model.learn_words(news["text"])
    assert model.vocabulary_.tolist() == counted.words.tolist()
    assert (model._reader.stems, model._reader.pairs) == (
        counted.reader.stems,
        counted.reader.pairs,
    )
    assert model.n_duplicates_ == counted.n_duplicates > 0
    np.testing.assert_array_equal(model._word_totals, counted.counts.sum(axis=0))


def test_contexts_have_all_levels_the_true_ends_and_enough_clusters(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 1_000)
    table = MAILS.assign(author=MAILS["id"] % 3_000, lat=MAILS["id"] / 100, rare=MAILS["id"] == 7)
    contexts = [Category("author"), Ordinal("id"), Cycle("time", "month"), Place("lat", "lat")]
    contexts.append(Ordinal("rare"))
    model = HMDP(2, contexts, max_iter=4).fit_stream(write_parts(table, tmp_path / "parts", 9))
    for context in contexts:
        assert len(model.contexts_[context.name_].labels()) == len(context.fit(table).labels())
    assert model.contexts_["id"].spans_[[0, -1], [0, 1]].tolist() == [0, SIZE - 1]


def test_each_row_gets_its_topics(model, tmp_path):
    table = MAILS.assign(text=MAILS["text"].mask(MAILS["id"] % 7 == 0))
    parts = write_parts(table, tmp_path / "parts", 12, "csv")
    assert model.transform_stream(parts, out=tmp_path / "topics", keep="id") == SIZE
    written = pd.read_parquet(tmp_path / "topics")
    assert written["id"].astype(int).tolist() == table["id"].tolist()
    assert written.iloc[-1, :2].tolist() == [str(parts / "part-11.csv"), 334]
    shares = model.transform(table["text"], table)
    np.testing.assert_allclose(written.filter(like="topic_"), shares, atol=1e-6)
    with pytest.raises(FileExistsError):
        model.transform_stream(parts, out=tmp_path / "topics")


def test_a_fault_names_its_part_row_and_column_and_leaves_nothing(model, tmp_path):
    table = MAILS.astype({"time": str})
    table.loc[2_005, "time"] = "soon"
    parts = write_parts(table, tmp_path / "parts", 4, "csv")
    with pytest.raises(ValueError, match="part-2.csv, row 7, column 'time': 'soon'"):
        new_model().fit_stream(parts, checkpoint=tmp_path / "new" / "kept")
    with pytest.raises(ValueError, match="part-2.csv, row 7, column 'time': 'soon'"):
        model.transform_stream(parts, out=tmp_path / "topics")
    assert list(tmp_path.iterdir()) == [parts]


def test_few_words_among_many_empty_rows():
    table = pd.DataFrame({"text": ["flu shots", "flu jabs"] + [None] * 50})
    assert HMDP(2).fit_stream(table, sample_tokens=1).topic_word_.shape == (2, 3)


@pytest.mark.parametrize(
    ("options", "source", "message"),
    [
        ({}, "absent", "does not exist"),
        ({}, [], "is empty"),
        ({}, MAILS[:0], "no rows"),
        ({}, MAILS.assign(text="the"), "no word is left"),
        ({}, MAILS.drop(columns="desk"), "no column 'desk'"),
        ({"weighting": "thesis"}, MAILS, "held-out"),
        ({"select_contexts": True}, MAILS, "cannot select contexts"),
        ({"contexts": [Category("desk", own_words=True)]}, MAILS, "cannot learn the own words"),
        ({"vectorizer": CountVectorizer()}, MAILS, "fit it to a sample"),
    ],
)
def test_refusals(options, source, message):
    with pytest.raises(ValueError, match=message):
        new_model().set_params(**options).fit_stream(source)
