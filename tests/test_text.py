import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from hmdp_core import datasets
from hmdp_core.text import count_words, learn_words, tokenize


def test_plain_texts_are_counted_as_scikit_learn_counts_them():
    texts = datasets.health_news()["text"][:3000].str.replace(r"[^A-Za-z]", " ", regex=True)
    counts, words = learn_words(texts, stop_words=None, min_df=3)
    reference = CountVectorizer(min_df=3)
    assert (counts != reference.fit_transform(texts)).nnz == 0
    assert words.tolist() == reference.get_feature_names_out().tolist()


def test_marks_stay_in_their_words():
    assert tokenize("हिन्दी भाषा, Cafe\u0301 CAFÉ") == ["हिन्दी", "भाषा", "café", "café"]


def test_only_texts_are_filtered_by_default():
    assert learn_words(["The flu"])[1].tolist() == ["flu"]
    assert learn_words(["The flu"], stop_words=["Flu"])[1].tolist() == ["the"]
    assert learn_words([["the", "A", 7], ""])[1].tolist() == ["7", "A", "the"]
    assert learn_words(sparse.csr_array([[0, 1, 0]]), min_df=5)[1].tolist() == [0, 1, 2]


def test_a_callers_matrix_is_not_changed():
    matrix = sparse.csr_array(([1.0, 0.0, 2.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert learn_words(matrix)[0].toarray().tolist() == [[0, 3]]
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([1, 0, 2], [1, 0, 1])


def with_index(index):
    matrix = sparse.csr_array([[1, 1]])
    matrix.indices[1] = index
    return matrix


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("one text", "sequence of texts"),
        (pd.DataFrame({"text": ["a"], "title": ["b"]}), "one column"),
        (["a text", ["tokens"]], "0 is a text, but 1"),
        (["fine", 3.5], "document 1"),
        ([[("word", 2)]], "not a word"),
        (np.ones((2, 2)), "must be sparse"),
        (sparse.csr_array([[1, 0], [0, -1]]), "row 1, column 1"),
        (sparse.csr_array([[0.5, 1]]), "whole numbers"),
        (sparse.csr_array([[np.nan, 1]]), "whole numbers"),
        (sparse.csr_array([[1, 1, 1]]), "3 columns"),
        (with_index(2), "damaged"),
        (with_index(-1), "damaged"),
    ],
)
def test_bad_documents(documents, message):
    with pytest.raises((ValueError, TypeError), match=message):
        count_words(documents, np.array(["aa", "bb"], dtype=object))


@pytest.mark.parametrize(
    "words", [["flu", "cold"], np.array(["flu", "cold"]), {"cold": 1, "flu": 0}]
)
def test_a_vocabulary_need_not_be_an_array_of_objects(words):
    assert count_words(["cold flu flu"], words).toarray().tolist() == [[2, 1]]
    assert learn_words(["cough"], known=words)[1].tolist() == ["flu", "cold", "cough"]
