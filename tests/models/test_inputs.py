"""What people pass as documents and metadata gives the right result, or names its fault."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from commands import LAW, SPORT, posts
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.base import clone

from hmdp_core import HMDP, LDA, Category, Place, Timeline, compare_topic_counts, datasets, text
from hmdp_core.baselines import LGTA
from hmdp_core.plots import leading_topic_map

POSTS = posts()
TEXTS = POSTS["body"]
FOREIGN = [pl.from_pandas, pa.Table.from_pandas]
CALLS = {
    "fit": lambda m, d, t: clone(m).fit(d, t).topic_word_,
    "fit_transform": lambda m, d, t: clone(m).fit_transform(d, t),
    "first partial_fit": lambda m, d, t: clone(m).partial_fit(d, t).topic_word_,
    "partial_fit": lambda m, d, t: m.curate().partial_fit(d, t).topic_word_,
    "transform": lambda m, d, t: m.transform(d, t),
    "perplexity": lambda m, d, t: m.perplexity(d, t),
    "score": lambda m, d, t: m.score(d, t),
    "importance": lambda m, d, t: m.importance(d, t),
    "prevalence": lambda m, d, t: m.prevalence("rank", d, t, cluster=t["key"]),
    "difference": lambda m, d, t: m.difference("desk", "NA", "EU", d, t),
    "effects": lambda m, d, t: m.effects("desk", d, t, cluster="key"),
    "trend": lambda m, d, t: m.trend("lat", "lat", d, t),
    "draws": lambda m, d, t: m.draws(d, t, n=2),
    "typical_documents": lambda m, d, t: m.typical_documents(0, d, t),
    "topic_correlations": lambda m, d, t: m.topic_correlations(d, t),
    "predict_context": lambda m, d, t: m.predict_context(d, "desk", t, population=t),
    "search": lambda m, d, t: m.search("goal", d, t),
    "add_context": lambda m, d, t: m.add_context(Category("rank"), d, t).context_weights_,
    "compare": lambda m, d, t: compare_topic_counts(m, d, t, [2], plot=False),
    "LGTA": lambda m, d, t: lgta().perplexity(d, t),
}


def lgta():
    return LGTA(2, 2, latitude="lat", longitude="lon", random_state=0).fit(TEXTS, POSTS)


@pytest.fixture(scope="module")
def model():
    contexts = [Timeline("time"), Category("desk"), Place("lat", "lon", n_clusters=2)]
    return HMDP(2, contexts, random_state=0, max_iter=60).fit(TEXTS, POSTS)


def assert_same(a, b):
    pd.testing.assert_frame_equal(*(pd.DataFrame(np.ravel(one)) for one in (a, b)))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_method_takes_any_frame_and_refuses_two_orders(model, call):
    table = POSTS.copy()
    expected = call(model, table["body"], table)
    pd.testing.assert_frame_equal(table, POSTS)
    for frame in (convert(POSTS) for convert in FOREIGN):
        assert_same(call(model, frame["body"], frame), expected)
    assert_same(call(model, POSTS[["body"]], POSTS), expected)
    with pytest.raises(ValueError, match=r"different orders.*\.loc\[documents.index\].*tolist"):
        call(model, TEXTS, POSTS.sort_values("lat"))


@pytest.mark.parametrize("convert", FOREIGN)
def test_tables_alone_may_be_of_any_library(model, convert):
    frame = convert(POSTS)
    assert_same(model.topic_prior(frame), model.topic_prior(POSTS))
    assert_same(model.predict_words(frame), model.predict_words(POSTS))
    assert_same(text.passages(frame, "body", 4), text.passages(POSTS, "body", 4))
    for context in model.contexts:
        assert_same(
            clone(context).fit(frame).groups(frame), clone(context).fit(POSTS).groups(POSTS)
        )
    streamed = [clone(model).fit_stream(one, "body").topic_word_ for one in (frame, POSTS)]
    assert_same(*streamed)
    assert isinstance(leading_topic_map(model, frame).figure, Figure)


def test_a_lazy_frame_is_to_be_collected(model):
    with pytest.raises(TypeError, match=r"polars LazyFrame is lazy.*collect"):
        clone(model).fit(TEXTS, pl.from_pandas(POSTS).lazy())


def test_rows_are_matched_by_position_unless_the_indexes_object(model):
    ordered = POSTS.sort_values("lat")
    expected = model.transform(ordered["body"], ordered)
    reset = ordered.reset_index(drop=True)
    for documents, table in [
        (ordered["body"], reset),  # its own column shows that the positions are right
        (ordered["body"].tolist(), reset.drop(columns="body")),
        (ordered["body"], POSTS.loc[ordered.index]),
        (ordered["body"], reset.drop(columns="body").set_axis(reset.index + 1)),
    ]:
        assert_same(model.transform(documents, table), expected)
    twice, keyed = pd.concat([POSTS, POSTS]), POSTS.set_index(["desk", "key"], drop=False)
    for documents, table in [
        (ordered["body"], reset.drop(columns="body")),
        (POSTS[["body"]], ordered),
        (twice["body"], twice.sort_values("lat")),
        (keyed["body"], keyed.sort_values("lat")),
    ]:
        with pytest.raises(ValueError, match="different orders"):
            model.transform(documents, table)
    with pytest.raises(ValueError, match="cluster and metadata have the same index labels"):
        model.effects("desk", TEXTS, POSTS, cluster=ordered["key"])


@pytest.mark.parametrize(
    "documents",
    [
        POSTS[["body"]].to_numpy(),
        POSTS[["body"]].to_numpy(str),
        *(convert(POSTS[["body"]]) for convert in FOREIGN),
        pa.array(TEXTS.tolist()),
        pl.Series([one.split() for one in TEXTS]),
        pa.chunked_array([[one.split() for one in TEXTS]]),
        [str(one.split()) for one in TEXTS],
    ],
)
def test_one_column_gives_its_texts(documents):
    counted = LDA(stop_words=None).learn_words(documents)
    assert counted.words.tolist() == sorted(SPORT + LAW)
    expected = [[one.split().count(word) for word in counted.words] for one in TEXTS]
    assert counted.counts.toarray().tolist() == expected


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        (POSTS[["body"]].to_numpy().tolist(), "lists of whole texts"),
        ([[one, one] for one in TEXTS], "lists of whole texts"),
        (np.array([["a late goal wins it", 1, "A"]] * 2, object), "lists of whole texts"),
        ([["今天北京的天气非常好我们去公园"], ["中国队在比赛中赢得了最后的胜利"]], "whole texts"),
        (np.array([["goal match", "rain storm"], ["vote law", "snow wind"]]), "2 columns of texts"),
        (POSTS[["body", "desk"]], "DataFrame of 2 columns"),
        (["texts/a.txt", None, "texts/b.txt"], "names of files, such as 'texts/a.txt'"),
        ([r"C:\My texts\1990 Bush.PDF", "Annual report 2019.docx"], "names of files"),
        (["news/sci.med/59284", "/mail/sent/1."], "names of files"),
        ([Path("a.txt"), Path("b.txt")], "read_text"),
        (["https://example.org/goal", "www.example.org/law?a=1"], "are links"),
        ([str({"text": one}) for one in TEXTS], "printed dictionaries"),
        (['[{"text": "goal"}]', '[{"text": "law"}]'], "printed dictionaries"),
        ([{"text": "goal"}], "the field that holds the text"),
        ([[{"text": "goal"}]], "the field that holds the text"),
        ([b"goal match"], "decode"),
        ([bytearray(b"goal match")], "decode"),
        ([str(one.encode()) for one in TEXTS], "printed bytes"),
        ([[(0, 2), (1, 1.0)]], "gensim.matutils.corpus2csc"),
        ([[SimpleNamespace(lemma_="goal")]], "spaCy"),
    ],
)
def test_what_is_no_document_is_named(documents, cause, model):
    for read in (LDA(2).fit, model.count_words, text.learn_words):
        with pytest.raises((TypeError, ValueError), match=cause):
            read(documents)


@pytest.mark.parametrize(
    "documents",
    [
        [["new york"], ["los angeles"], ["rio de janeiro"], ["paris"]],
        [["support vector machine", "latent dirichlet allocation"], ["hidden markov model"] * 2],
        ["https://example.org/a", "goal match", "https://example.org/b", "vote law"],
        ["Late goal wins https://example.org/a.html", "New law passes https://example.org/b.html"],
        ["goal/match", "vote/law"],
    ],
)
def test_documents_that_only_resemble_those_are_read(documents):
    counted = LDA().learn_words(documents)
    if isinstance(documents[0], list):
        assert set(counted.words) == {token for tokens in documents for token in tokens}
    else:
        assert {"goal", "law"} <= set(counted.words)


def test_names_with_spaces_stay_tokens():
    names = [[name] for name in datasets.place_names()["name"][::10]]
    model = LDA(1, max_iter=1).fit(names)
    assert set(model.vocabulary_) == {name for [name] in names}
    long = [name for name in names if name[0].count(" ") >= 2]
    assert model.count_words(long).sum() == len(long) > 10


def test_a_vectoriser_may_read_files(tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path in paths:
        path.write_text("goal match")
    model = LDA(1, vectorizer=lambda name: Path(name).read_text().split()).fit([*map(str, paths)])
    assert model.count_words([*map(str, paths)]).toarray().tolist() == [[1, 1], [1, 1]]


def test_a_dictionary_of_gensim_names_the_columns():
    dictionary = SimpleNamespace(token2id={"law": 1, "goal": 0})
    model = LDA(1).fit(sparse.csc_array([[1, 2]]), vocabulary=dictionary)
    assert model.top_words(2).loc[0].tolist() == ["law", "goal"]


def test_a_stream_joins_columns(tmp_path):
    table = pd.DataFrame({"a": ["goal", None, "law", None], "b": ["cup", "vote", None, None]})
    table.assign(n=1).to_csv(path := tmp_path / "posts.csv", index=False)
    model = HMDP(2, random_state=0).fit_stream(path, text=["a", "b"])
    model.transform_stream(path, ["a", "b"], out=tmp_path / "out")
    assert model.vocabulary_.tolist() == ["cup", "goal", "law", "vote"]
    shares = pd.read_parquet(tmp_path / "out").filter(like="topic_")
    np.testing.assert_allclose(shares, model.transform(["goal cup", "vote", "law", ""]), atol=1e-6)
