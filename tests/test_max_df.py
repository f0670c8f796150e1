"""Words that are too common stay out, however the documents come."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from hmdp_core import HMDP, LDA, datasets, load
from hmdp_core.text import learn_words

TEXTS = ["said flu shots", "said flu jabs", "said cold", "said cough"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("max_df", [0.1, 0.5, 1.0, 1, 7, np.int64(20)])
def test_the_words_are_those_of_scikit_learn(seed, max_df):
    rng = np.random.default_rng(seed)
    lists = [[f"w{n}" for n in rng.zipf(1.5, rng.integers(12))] for _ in range(60)]
    texts, peer = [*map(" ".join, lists)], CountVectorizer(max_df=max_df)
    truth = peer.fit_transform(texts).toarray()
    for documents in (texts, lists):
        counts, words = learn_words(documents, max_df=max_df)
        assert words.tolist() == peer.get_feature_names_out().tolist()
        np.testing.assert_array_equal(counts.toarray(), truth)


def test_a_word_in_just_the_share_stays():
    assert learn_words(["flu"] * 29 + ["cold"] * 71, max_df=0.29)[1].tolist() == ["flu"]


def test_stems_and_phrases_are_judged_as_one_word():
    texts = ["vote flu", "votes cold", "voting cough", "fever"]
    assert len(LDA(max_df=0.5).learn_words(texts).words) == 7
    assert len(LDA(max_df=0.5, stem=True).learn_words(texts).words) == 4
    texts = [f"United States, w{n}" for n in range(9)] + ["states"]
    words = set(LDA(max_df=0.5, phrases=True).learn_words(texts).words)
    assert words == {"states", *(f"w{n}" for n in range(9))}


@pytest.mark.parametrize(
    "options", [{"max_df": 0.02}, {"max_df": 12, "stem": True, "phrases": True}]
)
def test_a_stream_has_the_words_of_fit(options):
    news = datasets.health_news()[:1_200]
    model = HMDP(2, max_iter=4, **options).fit_stream(news, sample_tokens=10)
    counted = model.learn_words(news["text"])
    assert model.vocabulary_.tolist() == counted.words.tolist()
    assert model._reader == counted.reader and counted.reader.common


@pytest.mark.parametrize("stem", [False, True])
def test_a_common_word_stays_out_of_later_batches_and_saved_models(stem, tmp_path):
    first = HMDP(2, max_df=0.5, stem=stem, random_state=0).partial_fit(TEXTS)
    first.save(tmp_path / "model.hmdp")
    for model in (first, load(tmp_path / "model.hmdp")):
        model.partial_fit(["said fever flu"])  # fever is in one of five documents
        assert set(model.vocabulary_) == {"flu", "shots", "jabs", "cold", "cough", "fever"}
        assert model.max_df == 0.5


def test_a_count_matrix_is_not_filtered():
    assert learn_words(sparse.csr_array(np.ones((4, 3), int)), max_df=0.5)[0].sum() == 12


@pytest.mark.parametrize("max_df", [0, 0.0, -1, 1.5, 50.0, True, "0.5", np.nan])
def test_bad_values_are_refused_by_name(max_df):
    with pytest.raises(ValueError, match="max_df must be"):
        LDA(max_df=max_df).fit(TEXTS)


def test_other_refusals():
    with pytest.raises(ValueError, match="set max_df on it"):
        LDA(max_df=0.5, vectorizer=CountVectorizer()).fit(TEXTS)
    with pytest.raises(ValueError, match=r"no word is left.*max_df"):
        HMDP(max_df=0.1).fit_stream(pd.DataFrame({"text": TEXTS}))
