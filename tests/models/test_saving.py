"""Model files. ``python tests/models/test_saving.py`` writes those of the present format.

Run it, with ``PYTHONPATH=tests``, only for a version that has not been released.
"""

import json
import pickle
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import one_context

from hmdp_core import (
    HDP,
    HMDP,
    LDA,
    MGTM,
    Category,
    Cycle,
    Embedding,
    Network,
    Ordinal,
    Place,
    Tags,
    Timeline,
    load,
)
from hmdp_core.io.archive import read_archive, write_archive
from hmdp_core.models.saving import VERSION

HERE = Path(__file__).parent
COUNTS, TABLE = one_context(size=200)
TABLE = TABLE.assign(
    time=pd.date_range("2020-01-01", periods=200, freq="7h", tz="Europe/Berlin"),
    lat=TABLE["desk"] * 10 + np.linspace(0, 1, 200),
    lon=np.linspace(-20, 20, 200),
    grade=np.array(["low", "mid", "high", "high"])[TABLE["desk"]],
    tags=[f"t{desk};u{row % 3}" for row, desk in enumerate(TABLE["desk"])],
    vector=list(COUNTS.toarray() + 0.5),
)
TOKENS = [[f"wörd{word}" for word in np.repeat(range(40), row)] for row in COUNTS.toarray()]


def every_context(**options):
    contexts = [
        Category("noise"),
        Network("desk", {np.int64(0): {1, "$array"}}),
        Ordinal("grade", levels=("low", "mid", "high")),
        Timeline("time", n_clusters=np.int64(5)),
        Cycle("time", "week", tz="UTC"),
        Place("lat", "lon"),
    ]
    return HMDP(4, contexts, context_prior={"place": 2}, random_state=0, **options)


def shaped():
    contexts = [
        Category("desk"),
        Tags("tags"),
        Embedding("vector"),
        Timeline("time", period="month"),
        Ordinal("lat", breaks=[5, 15]),
    ]
    return HMDP("auto", contexts, seeds={"First": ["wörd0"]}, max_df=0.9, random_state=0)


KINDS = {
    "shaped": shaped,
    "hmdp": lambda: every_context(stop_words={"the"}),
    "thesis": lambda: every_context(weighting="thesis"),
    "spare": lambda: HMDP(20, [Category("desk")], random_state=0),
    "own": lambda: HMDP(4, [Category("desk"), Category("noise", own_words=True)], random_state=0),
    "lda": lambda: LDA(4, random_state=0),
    "hdp": lambda: HDP(random_state=0, max_iter=100),
    "mgtm": lambda: MGTM(contexts=[Place("lat", "lon")], random_state=0, max_iter=100),
}
FURTHER = {
    "bare": lambda: HMDP(4, random_state=0),
    "fixed": lambda: LDA(4, method="variational", alpha=np.arange(1, 5), random_state=0),
    "basic": lambda: KINDS["mgtm"]().set_params(variant="basic"),
    "choosing": lambda: KINDS["mgtm"]().set_params(variant="neighbour-aware"),
}


def documents_of(name):
    return COUNTS if name == "spare" else TOKENS


@cache
def fitted(name):
    if name == "resumed":
        model = every_context().fit(TOKENS[:120], TABLE[:120])
        return model.partial_fit([[*tokens, "new"] for tokens in TOKENS[120:]], TABLE[120:])
    if name == "dropped":
        return fitted("own").drop_contexts("desk")
    model = (KINDS | FURTHER)[name]().fit(documents_of(name), TABLE)
    return model.curate({1: "Second"}, merge=[[1, 2]], hide=[0]) if name == "shaped" else model


def everything(model, documents):
    """All public attributes, and every answer that rests on what a file holds."""
    hidden = ("fitted_", "summary_", "contexts_")
    found = {k: v for k, v in vars(model).items() if k.endswith("_") and k not in hidden}
    found["frex"], found["prior"] = model.top_words(by="frex"), model.topic_prior(TABLE)
    found["shares"] = model.transform(documents, TABLE)
    found["perplexity"] = model.perplexity(documents, TABLE)
    for name, context in getattr(model, "contexts_", {}).items():
        found[name, "clusters"] = model.cluster_topics(name)
        found[name, "parents"] = model.parent_weights(name)
        if context.own_words:
            found[name, "own"] = model.own_words(name)
        if isinstance(model, HMDP):
            given = () if model.summary_ else (documents, TABLE)
            found[name, "prevalence"] = model.prevalence(name, *given)
            found[name, "predicted"] = model.predict_context(documents[:3], name)
    if isinstance(model, HMDP) and model.contexts_:
        found["seeds"], found["names"] = model.seeds_, model.topic_names_
        found["importance"] = model.importance(*given)
        found["draws"] = model.draws(documents[:3], TABLE[:3], n=2)
    return found


def assert_alike(model, other, documents):
    ours, theirs = everything(model, documents), everything(other, documents)
    assert ours.keys() == theirs.keys()
    for key, value in ours.items():
        if isinstance(value, pd.DataFrame):
            options = {"check_index_type": len(value) > 0, "check_column_type": len(value) > 0}
            pd.testing.assert_frame_equal(value, theirs[key], check_exact=True, obj=key, **options)
        elif isinstance(value, pd.Series):
            pd.testing.assert_series_equal(value, theirs[key], check_exact=True, obj=key)
        else:
            np.testing.assert_array_equal(value, theirs[key], err_msg=str(key), strict=True)


def reloaded(model, folder):
    model.save(folder / "again.hmdp")
    return load(folder / "again.hmdp")


@pytest.fixture
def path(tmp_path):
    fitted("hmdp").save(tmp_path / "model.hmdp")
    return tmp_path / "model.hmdp"


@pytest.mark.parametrize("name", [*KINDS, *FURTHER, "resumed", "dropped"])
def test_a_file_and_a_pickle_hold_the_whole_model(tmp_path, name):
    model = fitted(name)
    assert_alike(reloaded(model, tmp_path), model, documents_of(name))
    assert_alike(pickle.loads(pickle.dumps(model)), model, documents_of(name))


@pytest.mark.parametrize("name", ["hmdp", "thesis", "spare"])
def test_a_loaded_model_resumes_and_refits_exactly(tmp_path, name):
    documents = documents_of(name)
    model = KINDS[name]().fit(documents[:120], TABLE[:120])
    loaded = reloaded(model, tmp_path)
    assert_alike(*(m.partial_fit(documents[120:], TABLE[120:]) for m in (loaded, model)), documents)
    np.testing.assert_array_equal(*(m.fit(documents, TABLE).topic_word_ for m in (loaded, model)))


def answers(model, name):
    """What is recorded beside the files of each version."""
    found = {
        "shares": model.transform(documents_of(name)[:5], TABLE[:5]).round(6).tolist(),
        "concentrations": model.concentrations_.to_dict(),
        "n_active": model.n_active_topics_,
    }
    if isinstance(model, HMDP):
        found["weights"] = model.context_weights_.round(6).tolist()
        shares = model.prevalence("desk")[["share", "lower", "upper"]]
        found["prevalence"] = shares.round(4).to_numpy().tolist()
    return found


def recorded(version):
    return json.loads((HERE / f"format{version}.json").read_text())


@pytest.mark.parametrize("version", range(4, VERSION + 1))
@pytest.mark.parametrize("name", KINDS)
def test_files_of_every_version_open_whole(tmp_path, version, name):
    if name in ("own", "shaped") and version == 4:
        pytest.skip("these came with version 5")
    model, expected = load(HERE / f"format{version}_{name}.hmdp"), recorded(version)[name]
    found = answers(model, name)
    assert found.keys() == expected.keys()
    assert found.pop("concentrations") == pytest.approx(expected["concentrations"], rel=1e-5)
    if "prevalence" in found and version == 4:  # a file holds sums, and not the intervals' method
        share, lower, upper = np.transpose(found.pop("prevalence"))
        np.testing.assert_allclose(share, np.array(expected["prevalence"])[:, 0], atol=2e-4)
        assert ((lower <= share) & (share <= upper)).all()
    for key, value in found.items():
        np.testing.assert_allclose(value, expected[key], atol=2e-4, err_msg=key)
    documents = documents_of(name)
    np.testing.assert_array_equal(
        reloaded(model, tmp_path).transform(documents, TABLE), model.transform(documents, TABLE)
    )


@pytest.mark.parametrize("name", ["hmdp", "thesis", "spare"])
def test_a_model_of_version_4_can_be_worked_on(name):
    model, documents = load(HERE / f"format4_{name}.hmdp"), documents_of(name)
    contrast = model.difference("desk", 1, 2)
    assert contrast["lower"].max() > 0.6 and contrast["upper"].min() < -0.6
    assert "desk" in model.drop_contexts().contexts_
    with pytest.raises(ValueError, match="no record of importance; pass documents"):
        model.importance()
    assert model.importance(documents, TABLE).loc["desk", "alone"] > 0.4
    resumed = deepcopy(model).partial_fit(documents, TABLE)
    assert resumed.n_active_topics_ == 4
    np.testing.assert_allclose(resumed.topic_word_, model.topic_word_, atol=0.01)
    np.testing.assert_allclose(resumed.context_weights_, model.context_weights_, atol=0.1)
    assert resumed.perplexity(documents, TABLE) < 1.02 * model.perplexity(documents, TABLE)


def test_the_file_is_plain_arrays(path):
    with np.load(path, allow_pickle=False) as members:
        assert {members[name].dtype.kind for name in members} <= set("uif")


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_truncated_file(path, share):
    content = path.read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match="model.hmdp is damaged"):
        load(path)


def test_a_changed_byte_is_noticed_or_harmless(path):
    content, expected = path.read_bytes(), load(path).transform(TOKENS, TABLE)
    for place in np.random.default_rng(0).integers(len(content), size=150):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        try:
            model = load(path)
        except ValueError as error:
            assert "model.hmdp" in str(error)
        else:
            np.testing.assert_array_equal(model.transform(TOKENS, TABLE), expected)


@pytest.mark.parametrize(
    ("name", "place", "value", "message"),
    [
        ("hmdp", "version", 99, "version 99.*upgrade"),
        ("hmdp", "version", 3, "version 3.*fit the model again"),
        ("hmdp", "format", "other", "not a saved model"),
        ("hmdp", "model", "Popen", "damaged"),
        ("hmdp", "vocabulary", ["one"], "word_totals does not fit"),
        ("hmdp", "weights", np.ones(2), "weights does not fit"),
        ("hmdp", "state.statistics.tables", np.zeros((2, 8), "f4"), "tables does not fit"),
        ("hmdp", "state.priors.alpha", -1.0, "alpha does not fit"),
        ("hmdp", "state.priors.pi0", np.full(4, np.nan), "pi0 does not fit"),
        ("hmdp", "summary.sums.scores", np.zeros((2, 4), "f4"), "scores does not fit"),
        ("hmdp", "summary.explained.gains", np.zeros((2, 4)), "gains does not fit"),
        ("hmdp", "contexts.0.kind", "Popen", "damaged"),
        ("hmdp", "contexts.0.fitted.levels_", ["0"], "does not fit"),
        ("own", "state.own_words.0", np.array([-1]), "own_words.0 does not fit"),
        ("own", "state.own_words.1", np.zeros(3), "own_words.1 does not fit"),
        ("lda", "state.topic_word", np.ones((4, 3)), "does not fit"),
        ("lda", "text.word_totals", np.ones(3), "word_totals does not fit"),
        ("mgtm", "regions.eta", np.ones(3), "does not fit"),
    ],
)
def test_a_file_that_is_not_what_it_should_be(path, name, place, value, message):
    fitted(name).save(path)
    branch = tree = read_archive(path)
    *way, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in way:
        branch = branch[key]
    branch[last] = value
    write_archive(path, tree)
    with pytest.raises(ValueError, match=f"model.hmdp.*{message}"):
        load(path)


def test_a_damaged_file_of_version_4(path):
    tree = read_archive(HERE / "format4_hmdp.hmdp")
    tree["state"]["main"]["tables"] = np.zeros((2, 8), "f4")
    write_archive(path, tree)
    with pytest.raises(ValueError, match="model.hmdp is damaged"):
        load(path)


if __name__ == "__main__":
    for kind in KINDS:
        fitted(kind).save(HERE / f"format{VERSION}_{kind}.hmdp")
    by_kind = {kind: answers(fitted(kind), kind) for kind in KINDS}
    (HERE / f"format{VERSION}.json").write_text(json.dumps(by_kind) + "\n")
