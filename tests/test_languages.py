"""Texts in another language than their stop words, and stop lists in files and streams."""

import warnings
from pathlib import Path

import pandas as pd
import pytest
from commands import succeeds

from hmdp_core import HMDP, LDA, datasets, load
from hmdp_core.text import learn_words, stop_words_of

GERMAN = [
    "Die Häuser in der Stadt wurden nach dem Brand nicht wieder aufgebaut, weil das Geld fehlte.",
    "Wir haben uns über das Haus und den Garten gefreut, aber es war auch sehr teuer.",
    "Der Bürgermeister will, dass sich die Bürger bei einer Wahl für mehr Busse entscheiden.",
] * 4
ENGLISH = [
    "The houses of the town were not built again after the fire, because there was no money.",
    "We were glad about the war being over, but many would still die from their wounds.",
    "A mayor wants his citizens to vote for more buses and for a system that they can afford.",
] * 4


def words_without_warning(documents, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return LDA(**options).learn_words(documents).words.tolist()


@pytest.mark.parametrize("stem", [False, True])
def test_the_evident_language_is_taken_and_kept(tmp_path, stem):
    with pytest.warns(UserWarning, match="in German.*language='german'"):
        model = HMDP(2, stem=stem, max_iter=5, random_state=0).fit(GERMAN)
    assert model.vocabulary_.tolist() == words_without_warning(GERMAN, language="de", stem=stem)
    model.save(tmp_path / "model.hmdp")
    more = load(tmp_path / "model.hmdp").partial_fit(["Und zwischen den Häusern ein Zaun"])
    new = set(more.vocabulary_) - set(model.vocabulary_)
    assert new == ({"zaun"} if stem else {"zaun", "häusern"})


def test_a_fit_goes_on_once_its_language_is_confirmed():
    with pytest.warns(UserWarning, match="to confirm"):
        model = HMDP(2, random_state=0).partial_fit(GERMAN)
    model.set_params(language="german").partial_fit(["Und zwischen uns ein Zaun"])
    assert {"und", "zwischen", "zaun"} & {*model.vocabulary_} == {"zaun"}
    named = HMDP(2, language="de", random_state=0).partial_fit(GERMAN)
    for changed in (model.set_params(language="fr"), named.set_params(language=None)):
        with pytest.raises(ValueError, match="has changed"):
            changed.partial_fit(GERMAN)


def test_a_later_batch_in_another_language_is_named_and_changes_no_list():
    model = HMDP(2, random_state=0).partial_fit(ENGLISH)
    with pytest.warns(UserWarning, match="in German, not English"):
        model.partial_fit(GERMAN)
    assert "the" not in model.partial_fit(ENGLISH).vocabulary_


def test_a_named_language_is_obeyed_but_the_cause_is_named():
    with pytest.warns(UserWarning, match="in German, not French.*language='german'"):
        assert "und" in LDA(language="fr").learn_words(GERMAN).words
    with pytest.warns(UserWarning, match="in German, not English.*stop_words='german'"):
        assert "und" in learn_words(GERMAN)[1]


def test_a_mixed_corpus_loses_no_english_word():
    with pytest.warns(UserWarning, match="many of the texts are in German"):
        assert {"war", "die"} <= set(LDA().learn_words(GERMAN + ENGLISH).words)
    both = stop_words_of("en") | stop_words_of("de")
    assert not both.intersection(words_without_warning(GERMAN + ENGLISH, stop_words=both))


def test_what_is_not_running_text_or_has_no_list_is_left_alone():
    assert "war" in words_without_warning(ENGLISH)
    assert "und" in words_without_warning([text.split() for text in GERMAN])
    assert "und" in words_without_warning(GERMAN, stop_words=None)
    assert "und" in words_without_warning(GERMAN, stop_words=["haus"])
    places = datasets.place_names()
    for country in ("FR", "MX"):
        assert "la" in words_without_warning(places["name"][places["country"] == country])


@pytest.mark.parametrize("way", [[], ["--stream"]])
def test_the_command_takes_the_language_beside_a_list_of_expressions(tmp_path, monkeypatch, way):
    monkeypatch.chdir(tmp_path)
    texts = [*GERMAN, "Covid-19 per E-Mail aus New York #MeToo @cnn", "New Mail"]
    pd.DataFrame({"text": texts}).to_csv("posts.csv", index=False)
    Path("stop.txt").write_text("covid-19\ne-mail\n#MeToo\n@cnn\nNew York\n")
    succeeds(*"fit posts.csv --text text --topics 2 --stop-words stop.txt --out out".split(), *way)
    expected = {*words_without_warning(GERMAN, language="de"), "new", "mail"}
    assert set(load("out/model.hmdp").vocabulary_) == expected
    assert "--language german" in Path("out/report.html").read_text("utf-8")
