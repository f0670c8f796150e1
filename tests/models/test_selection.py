import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, match, one_context
from scipy import sparse

from hmdp_core import HMDP, Category, evaluation, load

CONTEXTS = [Category("noise"), Category("desk")]


@pytest.mark.parametrize("n_topics", [20, 50, 150])
def test_five_planted_topics_stay_five_whatever_the_truncation(n_topics):
    counts, table = one_context(size=1000, n_topics=5)
    model = HMDP(n_topics, [Category("desk")], random_state=0).fit(counts, table)
    assert 5 <= model.n_active_topics_ == np.count_nonzero(model.topic_shares_) <= 7
    assert match(model, 5)[1] < 0.1
    split = HMDP(n_topics, [Category("desk")], merge_topics=False, random_state=0)
    test = one_context(seed=1, n_topics=5)
    assert split.fit(counts, table).n_active_topics_ > 10
    assert model.perplexity(*test) < split.perplexity(*test)


def test_a_small_true_topic_is_not_merged_away():
    counts = draw_counts(np.tile([1, 1, 1, 0.03], (2000, 1)), np.random.default_rng(0))
    merged, split = (HMDP(30, merge_topics=on, random_state=0).fit(counts) for on in (True, False))
    assert np.count_nonzero(merged.topic_shares_) == 4
    assert match(merged, 4)[1] <= match(split, 4)[1] < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_faint_topics_are_not_merged_into_one(seed):
    rng = np.random.default_rng(seed)
    words = rng.dirichlet(np.full(5, 0.3), 3000) @ rng.dirichlet(np.full(200, 3.0), 5)
    model = HMDP(5, random_state=0).fit(sparse.csr_array(rng.multinomial(40, words)))
    assert model.n_active_topics_ == 5


def test_a_loaded_model_resumes_exactly_and_gives_a_new_theme_a_spare_topic(tmp_path):
    rng = np.random.default_rng(0)
    old, new = (draw_counts(np.tile(p, (600, 1)), rng) for p in ([0.3, 0.3, 0], [0.1, 0.1, 0.5]))
    model = HMDP(12, random_state=0).fit(old)
    assert np.count_nonzero(model.topic_shares_) == 2
    assert np.isnan(evaluation.coherence(old, model.topic_word_)).sum() == 10
    model.save(tmp_path / "model")
    resumed = [one.partial_fit(new).partial_fit(new) for one in (model, load(tmp_path / "model"))]
    np.testing.assert_array_equal(resumed[0].topic_word_, resumed[1].topic_word_)
    assert model.topic_word_[model.topic_shares_ > 0.01, 20:].sum(axis=1).max() > 0.9


def test_documents_of_one_word_have_no_half_to_show():
    assert HMDP(2, random_state=0).fit(["apple", "pear"] * 100).n_iter_ > 60


def test_no_metadata_is_needed_once_every_context_is_dropped():
    counts, table = one_context()
    model = HMDP(4, CONTEXTS[:1], select_contexts=True, random_state=0).fit(counts, table)
    assert model.transform(counts).shape == (600, 4)
    with pytest.raises(ValueError, match="pass the training documents"):
        model.add_context(CONTEXTS[1], counts[:20], table[:20])


@pytest.fixture(scope="module")
def fitted():
    return HMDP(4, CONTEXTS, random_state=0).fit(*one_context())


@pytest.mark.parametrize("when", ["during", "after"])
def test_noise_is_dropped_at_no_cost(fitted, when, tmp_path):
    model = fitted.drop_contexts()
    if when == "during":
        model = HMDP(4, CONTEXTS, select_contexts=True, random_state=0).fit(*one_context())
    counts, table = one_context(seed=1)
    assert list(model.context_weights_.index) == ["desk", "none"] and "noise" in fitted.contexts_
    expected = fitted.perplexity(counts, table)
    assert model.perplexity(counts, table[["desk"]]) == pytest.approx(expected, rel=0.003)
    model.save(tmp_path / "model")
    for one in (model, load(tmp_path / "model")):
        one.partial_fit(counts, table[["desk"]])
        assert one.context_weights_["desk"] > 0.8


def test_dropping_keeps_the_topics_and_the_findings(fitted):
    model = fitted.drop_contexts("noise")
    np.testing.assert_array_equal(model.topic_word_, fitted.topic_word_)
    pd.testing.assert_frame_equal(model.prevalence("desk"), fitted.prevalence("desk"))
    test = one_context(seed=1)
    assert fitted.drop_contexts(["desk", "noise"]).perplexity(test[0]) > model.perplexity(*test)
    with pytest.raises(ValueError, match="'noise', 'desk', not 'dsek'"):
        fitted.drop_contexts("dsek")


def test_a_copy_takes_the_place_of_a_dropped_context():
    counts, table = one_context()
    model = HMDP(4, [Category("desk"), Category("desk", name="copy")], random_state=0)
    model = model.fit(counts, table).drop_contexts("desk", counts, table)
    alone = HMDP(4, [Category("desk")], random_state=0).fit(counts, table).context_weights_["desk"]
    assert 0.8 < model.context_weights_["copy"] == pytest.approx(alone, abs=0.05)


def test_an_added_context_is_as_good_as_one_from_the_start(fitted):
    counts, table = one_context()
    before = HMDP(4, [Category("noise")], random_state=1).fit(counts, table)
    after, test = before.add_context(Category("desk"), counts, table), one_context(seed=1)
    assert after.perplexity(*test) == pytest.approx(fitted.perplexity(*test), rel=0.005)
    assert match(after, 4)[0].tolist() == match(before, 4)[0].tolist()
    assert list(before.contexts_) == ["noise"]
    with pytest.raises(ValueError, match="taken"):
        after.add_context(Category("desk"), counts, table)


def test_an_empty_topic_of_an_unnamed_matrix_has_no_words():
    model = HMDP(20, random_state=0).fit(one_context(size=1000)[0])
    words, empty = model.top_words(3).to_numpy(), model.topic_shares_ == 0
    assert empty.any() and (words[empty] == "").all()
    assert (words[~empty] == model.top_columns(3)[~empty]).all()


def test_findings_read_only_the_contexts_that_they_are_about(fitted):
    counts, table = one_context(seed=1)
    pd.testing.assert_frame_equal(
        fitted.prevalence("desk", counts, table[["desk"]]), fitted.prevalence("desk", counts, table)
    )
    with pytest.raises(ValueError, match="no column 'noise'"):
        fitted.difference("desk", 0, 1, counts, table[["desk"]], adjust=True)
