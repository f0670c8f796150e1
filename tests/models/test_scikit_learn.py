"""The models in scikit-learn's pipelines and searches, and under its own checks."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from planted import one_context
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.fixes import parse_version

from hmdp_core import HDP, HMDP, LDA, MGTM, Category

COUNTS, TABLE = one_context(size=200)
WORDS = [f"w{word:02}" for word in range(40)]
TEXTS = [" ".join(np.repeat(WORDS, row)) for row in COUNTS.toarray()]
DESK = TABLE["desk"]
QUICK = {"max_iter": 24, "random_state": 0}
PLAIN = [HMDP(4, **QUICK), LDA(4, **QUICK), HDP(12, **QUICK)]
CONTEXTUAL = [HMDP(4, [Category("desk")], **QUICK), MGTM(12, [Category("desk")], **QUICK)]

pytestmark = pytest.mark.filterwarnings("ignore:the model uses all", "ignore:.*are too few")


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def classifier(*steps):
    return make_pipeline(*map(clone, steps), LogisticRegression())


@pytest.mark.parametrize("routing", [False, True])
@each(PLAIN)
def test_a_pipeline_ignores_the_labels(model, routing):
    with config_context(enable_metadata_routing=routing):
        pipeline = classifier(model).fit(TEXTS, DESK)
        assert pipeline.score(TEXTS, DESK) > 0.7
    np.testing.assert_array_equal(pipeline[0].topic_word_, clone(model).fit(TEXTS).topic_word_)


def test_a_model_after_a_vectoriser_or_on_one_column():
    counting = classifier(CountVectorizer(), PLAIN[0])
    assert cross_val_score(counting, TEXTS, DESK, cv=2, error_score="raise").min() > 0.7
    columns = make_column_transformer((PLAIN[0], "text"), ("passthrough", ["noise"]))
    features = columns.set_output(transform="pandas").fit_transform(TABLE.assign(text=TEXTS), DESK)
    assert features.columns[[0, -1]].tolist() == ["hmdp__topic0", "passthrough__noise"]


@each(CONTEXTUAL)
def test_metadata_is_routed_through_a_pipeline(model):
    blank, params = [""] * len(TABLE), {"metadata": TABLE}
    with config_context(enable_metadata_routing=True):
        pipeline = classifier(model).fit(TEXTS, DESK, **params)
        assert (pipeline.predict(blank, **params) == DESK).all()  # from the context alone


@pytest.mark.skipif(
    parse_version(sklearn.__version__) < parse_version("1.8"),
    reason="scikit-learn's default scorer does not yet route to the steps of a pipeline",
)
@each(CONTEXTUAL)
def test_metadata_is_routed_through_the_folds_of_a_pipeline(model):
    pipeline, params = classifier(model), {"metadata": TABLE}
    with config_context(enable_metadata_routing=True):
        scores = cross_val_score(pipeline, TEXTS, DESK, cv=2, params=params, error_score="raise")
    assert scores.min() > 0.8


def test_without_routing_a_step_takes_its_metadata_by_name():
    pipeline = classifier(CONTEXTUAL[0]).fit(TEXTS, DESK, hmdp__metadata=TABLE)
    assert pipeline[0].context_weights_["desk"] > 0.5
    with pytest.raises(ValueError, match="need metadata.*in a pipeline"):
        pipeline.predict(TEXTS)


@pytest.mark.parametrize("routing", [False, True])
def test_a_search_finds_the_topics_and_the_context(routing):
    grid = {"n_topics": [1, 4], "contexts": [[Category("noise")], [Category("desk")]]}
    search = GridSearchCV(CONTEXTUAL[0], grid, cv=2, error_score="raise")
    with config_context(enable_metadata_routing=routing):
        search.fit(TEXTS, **{"metadata" if routing else "y": TABLE})
    assert search.best_params_ == {"n_topics": 4, "contexts": grid["contexts"][1]}


@each([*PLAIN[1:], *CONTEXTUAL])
def test_frames_as_output(model):
    texts, model = pd.Series(TEXTS, np.arange(200) + 7), clone(model)
    plain = model.fit_transform(texts, TABLE)
    expected = pd.DataFrame(plain, texts.index, model.get_feature_names_out())
    model = clone(model.set_output(transform="pandas"))
    pd.testing.assert_frame_equal(model.fit_transform(documents=texts, metadata=TABLE), expected)
    pd.testing.assert_frame_equal(model.transform(documents=texts, metadata=TABLE), expected)
    assert model.perplexity(texts, TABLE) < 30


@each(CONTEXTUAL)
def test_every_way_to_pass_the_metadata(model):
    expected = clone(model).fit(TEXTS, TABLE)
    for other in (
        clone(model).fit(documents=TEXTS, metadata=TABLE),
        clone(model).fit(TEXTS, DESK, metadata=TABLE),
        clone(model).fit(COUNTS, metadata=TABLE, vocabulary=WORDS),
    ):
        pd.testing.assert_frame_equal(other.top_words(), expected.top_words())
        assert other.score(TEXTS, DESK, metadata=TABLE) == expected.score(TEXTS, TABLE)


@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit", "score", "transform"])
@pytest.mark.parametrize("wrong", [{"desk": DESK}, DESK, TABLE.to_numpy()], ids=type)
def test_metadata_of_a_wrong_kind(method, wrong):
    model = clone(CONTEXTUAL[0]).fit(TEXTS, TABLE)
    with pytest.raises((TypeError, ValueError), match="metadata.* a pandas DataFrame"):
        getattr(model, method)(TEXTS, wrong)


# scikit-learn skips all its checks for an estimator of texts, as most feed it dense real numbers.
# These need no data. The others get a model that takes each number for a word; that leaves out
# those of the validation of arrays, their dtypes, and ``n_features_in_``.
WITHOUT_DATA = """
    estimator_cloneable estimator_tags_renamed valid_tag_types estimator_repr mixin_order
    no_attributes_set_in_init do_not_raise_errors_in_init_or_set_params get_params_invariance
    parameters_default_constructible set_params get_feature_names_out_error transformers_unfitted
"""
WITH_DATA = """
    fit_score_takes_y estimators_overwrite_params dont_overwrite_parameters estimators_pickle
    estimators_fit_returns_self readonly_memmap_input pipeline_consistency transformer_n_iter
    methods_sample_order_invariance methods_subset_invariance fit2d_1sample fit2d_1feature
    dict_unchanged fit_idempotent fit_check_is_fitted set_output_transform
    set_output_transform_pandas global_output_transform_pandas
"""


def as_words(numbers):
    if isinstance(numbers, pd.DataFrame | np.ndarray):
        return [[f"{j}:{x:.0f}" for j, x in enumerate(row)] for row in np.asarray(numbers)]
    return numbers


class OnNumbers:
    def learn_words(self, documents, **options):
        return super().learn_words(as_words(documents), **options)

    def count_words(self, documents):
        return super().count_words(as_words(documents))

    def _learn_more_words(self, documents, *more):
        return super()._learn_more_words(as_words(documents), *more)

    def _matching(self, metadata, n_documents):
        return pd.DataFrame({"desk": ["A"] * n_documents})

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        return tags


class NumericHMDP(OnNumbers, HMDP): ...


class NumericMGTM(OnNumbers, MGTM): ...


class NumericHDP(OnNumbers, HDP): ...


class NumericLDA(OnNumbers, LDA): ...


@pytest.mark.parametrize("check", WITHOUT_DATA.split() + WITH_DATA.split())
@each([*PLAIN[1:], *CONTEXTUAL])
def test_scikit_learns_own_checks(model, check):
    model, name = clone(model), type(model).__name__
    if check in WITH_DATA.split():
        model = globals()[f"Numeric{name}"](**model.get_params() | {"max_iter": 8})
    getattr(estimator_checks, f"check_{check}")(name, model)
