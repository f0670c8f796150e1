import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from hmdp_core import HDP, HMDP, LDA, load
from hmdp_core.report.unknown import unknown_words

TEXTS = ["goal match", "vote law"] * 20
NOTHING = (0.0, [], False)


def fit(documents=TEXTS, **options):
    return LDA(2, max_iter=4, random_state=0, **options).fit(documents)


def unknown(model, *documents):
    return unknown_words(model, pd.Series(documents, dtype=object))


@pytest.mark.parametrize("kind", [HMDP, HDP, LDA])
@pytest.mark.parametrize("dtype", [object, "string"])
def test_the_share_is_of_tokens_and_the_numbers_are_of_documents(kind, dtype):
    model = kind(2, max_iter=4, random_state=0).fit(TEXTS)
    documents = pd.Series([None, "The Goal: cat cat cat flu", "", "a flu"], [7] * 4, dtype)
    assert unknown_words(model, documents) == (5 / 6, [("flu", 2), ("cat", 1)], False)


def test_ten_new_words_of_eleven_and_no_more_than_ten_are_named():
    words = [f"new{letter}" for letter in "abcdefghijkl"]
    named = [(word, 1) for word in words[:10]]
    assert unknown(fit(), " ".join(["goal", *words[:10]])) == (10 / 11, named, False)
    assert unknown(fit(), " ".join(words[::-1])) == (1.0, named, False)


@pytest.mark.parametrize("documents", [[], [None, np.nan], [""], [[]], ["the of"], TEXTS])
def test_nothing_is_unknown(documents):
    assert unknown(fit(), *documents) == NOTHING


def test_token_lists_are_taken_as_given():
    model = fit([text.split() for text in TEXTS])
    assert unknown(model, ["goal", "the"], None, []) == (0.5, [("the", 1)], False)


def test_stems_are_known_and_new_ones_are_named_by_their_commonest_form():
    found = unknown(fit(stem=True), "goals studies", "studies", "study")
    assert found == (0.75, [("studies", 3)], False)


def test_a_phrase_is_one_token():
    model = fit(["new york, goal", "vote, law"] * 20, phrases=True)
    assert unknown(model, "New York flu") == (0.5, [("flu", 1)], False)


@pytest.mark.parametrize("stem", [False, True])
def test_words_past_max_df_do_not_count_but_those_below_min_df_do(stem):
    model = fit([f"studies {text}" for text in [*TEXTS, "flu"]], max_df=0.9, min_df=2, stem=stem)
    assert unknown(model, "studies goal flu") == (0.5, [("flu", 1)], False)


def test_seeds_add_no_word():
    with pytest.warns(UserWarning, match="cup"):
        model = HMDP(2, seeds={"Sport": ["goal", "cup"]}, random_state=0).fit(TEXTS)
    assert unknown(model, "goal cup") == (0.5, [("cup", 1)], False)


@pytest.mark.parametrize(
    "vectorizer", [str.split, CountVectorizer(lowercase=False, stop_words=["of"])]
)
def test_a_vectoriser_decides_the_words(vectorizer):
    assert unknown(fit(vectorizer=vectorizer), "goal Goal", None) == (0.5, [("Goal", 1)], False)


def test_the_share_is_zero_where_it_cannot_be_told(tmp_path):
    fit(vectorizer=str.split).save(tmp_path / "model.hmdp")
    unnamed, bounded = fit(sparse.csr_array(np.eye(3))), fit(vectorizer=CountVectorizer(max_df=0.9))
    for model in (unnamed, bounded, load(tmp_path / "model.hmdp")):
        assert unknown(model, "goal flu") == NOTHING


@pytest.mark.parametrize("read", [str, str.split])
def test_a_large_corpus_is_sampled_from_all_its_parts(read):
    documents = [read("goal match " * 20)] * 15_000 + [None] * 30_000 + [read("flu " * 40)] * 5_000
    found = unknown(model := fit(), *documents)
    assert found.sampled
    assert found.share == pytest.approx(0.25, abs=0.03)
    assert found == unknown(model, *documents)


def test_a_huge_text_is_cut_between_words():
    found = unknown(fit(), "match influenza " * 200_000, *["match " * 100_000] * 2)
    assert (found.commonest, found.sampled) == ([("influenza", 1)], True)
