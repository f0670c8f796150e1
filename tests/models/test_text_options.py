import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer

from hmdp_core import HDP, HMDP, LDA, MGTM, Category, load
from hmdp_core.io.archive import read_archive, write_archive

RNG = np.random.default_rng(0)
THEMES = [
    "Haus Häuser Garten Gärten Miete Mieten Dach Fenster und die".split() + ["Rotes Kreuz"],
    "Wahl Wahlen Partei Parteien Gesetz Gesetze Stimme Rede der ist".split()
    + ["Vereinte Nationen"],
]
TEXTS = [" ".join(RNG.choice(THEMES[i % 2], 8)) for i in range(120)]
LATER = [f"{text} Häusern Schule Schulen" for text in TEXTS[:30]] + [None, ""]
TABLE = pd.DataFrame({"desk": np.arange(120) % 2})
OPTIONS = {
    "default": {},
    "language": {"language": "de"},
    "stem": {"language": "german", "stem": True},
    "phrases": {"phrases": True},
    "all": {"language": "de", "stem": True, "phrases": True, "stop_words": ["Dach"]},
    "unfitted": {"vectorizer": CountVectorizer(ngram_range=(1, 2), min_df=9, binary=True)},
    "fitted": {"vectorizer": CountVectorizer(strip_accents="ascii").fit(TEXTS[:1])},
    "given": {"vectorizer": CountVectorizer(vocabulary=["wahl", "haus", "never"])},
    "function": {"vectorizer": str.split, "language": "de", "stem": True},
    "with code": {"vectorizer": CountVectorizer(preprocessor=str.upper)},
}
CODE = ["function", "with code"]


def bags(model, documents):
    rows = model.count_words(documents).toarray()
    return [{w: n for w, n in zip(model.vocabulary_, row, strict=True) if n} for row in rows]


def fitted(documents=TEXTS, **options):
    return LDA(1, max_iter=1, **options).fit(documents)


def words(documents, **options):
    return LDA(**options).learn_words(documents).words.tolist()


def test_a_language_brings_its_stop_words():
    texts = ["Die Kinder und the war"]
    assert words(texts) == ["die", "kinder", "und", "war"]
    assert words(texts, language="DE") == words(texts, stop_words="german") == ["kinder", "the"]
    assert words(texts, language="de", stop_words="english") == words(texts)
    assert len(words(texts, language="de", stop_words=None)) == 5
    assert words([["the", "und"]]) == ["the", "und"]
    assert words([["the", "und"]], language="de") == ["the"]


def test_stems_are_shown_as_their_commonest_form():
    model = fitted(["Studies study studies wills", "studied will"], stem=True)
    assert model.vocabulary_.tolist() == ["studies", "wills"]
    assert bags(model, ["studying will", "willing"]) == [{"studies": 1}, {"wills": 1}]
    assert words(["study cat", "studies"], stem=True, min_df=2) == ["study"]


def test_phrases_are_the_planted_ones():
    model = fitted(language="de", phrases=True, stem=True)
    assert [w for w in model.vocabulary_ if " " in w] == ["rotes kreuz", "vereinte nationen"]
    texts = [
        "Dach: Roten Kreuzes, Rotes-Kreuz",
        "Rotes. Kreuz",
        "Rotes und Kreuz",
        "rotes",
        "kreuz",
    ]
    assert bags(model, texts) == [{"dach": 1, "rotes kreuz": 2}, {}, {}, {}, {}]


def test_overlapping_and_rare_phrases_lose_no_word():
    filler = [f"x{i}" for i in range(50)]
    assert {"new york", "times"} == set(words(["New York Times"] * 9, phrases=True))
    texts = ["aa bb. " * 9, "aa", "bb", *filler]  # the pair is in one document only
    assert words(texts, phrases=True, min_df=2) == ["aa", "bb"]
    assert words(["北京大学"] * 9, phrases=True) == ["京大", "北京", "大学"]


@pytest.mark.parametrize("name", ["unfitted", "with code"])
def test_a_count_vectoriser_gives_its_own_counts(name):
    model, reference = fitted(**OPTIONS[name]), clone(OPTIONS[name]["vectorizer"]).fit(TEXTS)
    assert model.vocabulary_.tolist() == reference.get_feature_names_out().tolist()
    assert (model.count_words(LATER[:30]) != reference.transform(LATER[:30])).nnz == 0
    assert not hasattr(model.vectorizer, "vocabulary_")


def test_a_fitted_vectoriser_keeps_its_words_and_names_a_matrix():
    vectorizer = OPTIONS["fitted"]["vectorizer"]
    for documents in (TEXTS, vectorizer.transform(TEXTS)):
        assert words(documents, vectorizer=vectorizer) == sorted(vectorizer.vocabulary_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "germn"}, "did you mean 'german'"),
        ({"language": 3}, "no known language"),
        ({"stop_words": "the"}, "unless it is a list"),
        ({"language": "zh", "stem": True}, "no stemmer for chinese"),
        ({"stem": "german"}, "True or False"),
        ({"vectorizer": TfidfVectorizer()}, "TF-IDF"),
        ({"vectorizer": HashingVectorizer()}, "must be a CountVectorizer"),
        ({"vectorizer": CountVectorizer}, "must be a CountVectorizer"),
        ({"vectorizer": CountVectorizer(input="filename")}, "input='content'"),
        ({"vectorizer": CountVectorizer(), "stem": True}, "decides the words alone"),
        ({"vectorizer": CountVectorizer(), "min_df": 2}, "set min_df on it"),
        ({"vectorizer": str.lower}, "gave a str for document 0"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fitted(**options)


def test_a_count_matrix_cannot_be_stemmed():
    with pytest.raises(ValueError, match="not a count matrix"):
        fitted(sparse.csr_array([[1, 2]]), stem=True)


def test_duplicates_are_counted_before_any_word_is_left_out():
    texts = ["Flu season!", "flu  SEASON", "the flu season", "flu flu season", "", None, "?", "?"]
    assert fitted(texts).n_duplicates_ == fitted(texts, phrases=True).n_duplicates_ == 1
    assert fitted(sparse.csr_array([[1, 2], [1, 2], [2, 1]])).n_duplicates_ == 1
    model = HMDP(2, max_iter=2).fit(texts).partial_fit(["cold"] * 3)
    assert model.n_duplicates_ == 3 and model.fit(texts).n_duplicates_ == 1


@pytest.mark.parametrize("name", OPTIONS)
def test_a_saved_pickled_or_cloned_model_is_the_same(tmp_path, name):
    model = HMDP(2, [Category("desk")], max_iter=8, random_state=0, **OPTIONS[name])
    shares = model.fit_transform(TEXTS, TABLE)
    np.testing.assert_array_equal(shares, model.transform(TEXTS, TABLE))
    model.save(tmp_path / "m")
    code = {"vectorizer": model.vectorizer} if name in CODE else {}
    loaded = load(tmp_path / "m", **code)
    twins = [loaded, pickle.loads(pickle.dumps(model))]
    twins += [clone(one).fit(TEXTS, TABLE) for one in (model, loaded)]
    for _ in range(2):
        for twin in twins:
            pd.testing.assert_frame_equal(twin.top_words(by="frex"), model.top_words(by="frex"))
            np.testing.assert_array_equal(*(m.transform(LATER, TABLE[:32]) for m in (twin, model)))
            assert twin.n_duplicates_ == model.n_duplicates_
        for one in (model, *twins):
            one.partial_fit(LATER, TABLE[:32])


@pytest.mark.filterwarnings("ignore:the documents are too few")
@pytest.mark.parametrize("model", [LDA(2), HDP(), MGTM(contexts=[Category("desk")])], ids=repr)
def test_the_other_models_read_alike(tmp_path, model):
    model.set_params(max_iter=8, random_state=0, **OPTIONS["all"]).fit(TEXTS, TABLE)
    model.save(tmp_path / "m")
    assert bags(load(tmp_path / "m"), ["Roten Kreuzes Dach"]) == [{"rotes kreuz": 1}]


def test_training_goes_on_with_the_same_stems():
    model = HMDP(2, max_iter=2, language="de", stem=True).fit(["Häuser"])
    assert model.partial_fit(["Haus Haus Schulen"]).vocabulary_.tolist() == ["häuser", "schulen"]
    with pytest.raises(ValueError, match="has changed"):
        model.set_params(stem=False).partial_fit(["Haus"])
    assert bags(model, ["Schule"]) == [{"schulen": 1}]


def test_code_is_not_saved_and_other_code_is_refused(tmp_path):
    path = tmp_path / "m"
    HMDP(2, max_iter=2, vectorizer=lambda text: text.split()).fit(TEXTS).save(path)
    with pytest.raises(ValueError, match=r"load\(path, vectorizer="):
        load(path).transform(TEXTS)
    load(path).partial_fit([["Schule"]]).save(path)
    assert bags(load(path, vectorizer=str.split), ["Schule schule"]) == [{"Schule": 1}]
    with pytest.raises(ValueError, match="does not split texts as"):
        load(path, vectorizer=lambda text: text.lower().split())


def test_a_changed_stemmer_is_noticed_and_known_words_keep_their_stems(tmp_path):
    fitted(["studies study"], stem=True).save(tmp_path / "m")
    tree = read_archive(tmp_path / "m")
    tree["text"]["stems"] = [["studies", "stud"], ["study", "stud"]]
    write_archive(tmp_path / "m", tree)
    with pytest.warns(UserWarning, match="stemmer for english has changed"):
        assert bags(load(tmp_path / "m"), ["studies study"]) == [{"study": 2}]


def test_foreign_files_are_refused(tmp_path):
    path = tmp_path / "other.npz"
    np.savez(path, weights=np.ones(3))
    for content in (path.read_bytes(), pickle.dumps(fitted()), b"text,time\nflu,2020\n"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="other.npz is damaged, or is not a saved model"):
            load(path)
