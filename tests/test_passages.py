"""Passages against documents whose paragraphs and sentences are known."""

import textwrap

import numpy as np
import pandas as pd
import pytest

from hmdp_core.checks import refuse_rows
from hmdp_core.text import are_long, passages


def split(text, words=150):
    return passages(pd.DataFrame({"text": [text]}), "text", words)["text"].tolist()


def paragraphs(seed, n=40):
    """Of 18 to 60 words, with abbreviations that end no sentence."""
    rng = np.random.default_rng(seed)

    def sentence():
        words = rng.choice(["trade", "café", "Mr. Lee", "U.S. Navy", "peace,"], rng.integers(4, 9))
        return f"The {' '.join(words)} {rng.choice(['ends.', 'ends?', 'ends!”'])}"

    return [" ".join(sentence() for _ in range(3)) for _ in range(n)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("line", "gap"), [(" ", "\n\n"), ("\n", "\n\n"), ("\r\n", "\r\n\r\n")])
def test_cuts_fall_between_paragraphs(seed, line, gap):
    parts = [line.join(textwrap.wrap(one, 40)) for one in paragraphs(seed)]
    found = split(gap.join(parts), 100)
    assert [part for one in found for part in one.split(gap)] == parts
    assert all(50 <= len(one.split()) <= 150 for one in found)


@pytest.mark.parametrize("seed", range(3))
def test_a_line_may_be_a_paragraph(seed):
    parts = paragraphs(seed)
    found = split("\n".join(parts), 100)
    assert len(found) > 5 and [part for one in found for part in one.split("\n")] == parts


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("line", [" ", "\n", "\r\n"])
def test_without_paragraphs_cuts_fall_between_sentences(seed, line):
    text = line.join(textwrap.wrap(" ".join(paragraphs(seed)), 40))
    found = split(text, 40)
    assert all(one in text and one.split()[-1].startswith("ends") for one in found)
    assert " ".join(found).split() == text.split()


@pytest.mark.parametrize(
    ("n", "sizes"), [(224, [224]), (226, [113, 113]), (310, [155, 155]), (1_500, [150] * 10)]
)
def test_without_punctuation_the_parts_are_equal(n, sizes):
    tokens = [chr(97 + i % 26) for i in range(n)]
    texts, lists = split(" ".join(tokens)), split(tokens)
    assert [one.split() for one in texts] == lists
    assert [*map(len, lists)] == sizes and sum(lists, []) == tokens


@pytest.mark.parametrize(
    ("sentence", "between"),
    [
        ("北京大学的学生今天去图书馆看书。", ""),
        ("「私はコンピューターで手紙を書きました。」", ""),
        ("เด็กนักเรียนไปโรงเรียนทุกวัน", " "),
    ],
)
def test_scripts_without_spaces_are_cut_between_sentences(sentence, between):
    found = split(between.join([sentence] * 100), 40)
    assert len(found) > 10 and between.join(found) == between.join([sentence] * 100)
    assert not any(one.replace(sentence, "").strip() for one in found)


def test_a_letter_keeps_its_vowels_and_marks():
    found = split("เด็กน้ำไป" * 200, 7)
    assert len(found) > 20 and "".join(found) == "เด็กน้ำไป" * 200
    assert {one[0] for one in found} <= set("เกนไ") and not {one[-1] for one in found} & set("เไ")


@pytest.mark.parametrize("seed", range(5))
def test_no_character_is_lost_from_any_text(seed):
    rng = np.random.default_rng(seed)
    signs = [*'aB3. \n\r\t\f"()「。猫のカเด็\u00a0\u200b\0😀\ud83d']
    texts = ["".join(signs[i] for i in rng.integers(len(signs), size=n)) for n in range(80)]
    result = passages(pd.DataFrame({"text": pd.Series(texts, dtype=object)}), "text", seed + 1)
    assert len(result) > 2 * len(texts)
    for row, found in result.groupby("passage_of")["text"]:
        assert "".join("".join(found).split()) == "".join(texts[row].split())


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_rows_keep_their_documents_columns(dtype):
    texts = pd.Series([None, "a b c d e f", "", " g "], [9, 9, 4, 1], dtype)
    table = pd.DataFrame({"party": pd.Categorical([*"wxyz"]), "body": texts})
    result = passages(table, "body", 2)
    assert list(result) == ["party", "body", "passage_of", "passage"] and table.shape == (4, 2)
    assert result["body"].tolist()[1:] == ["a b", "c d", "e f", "", " g "]
    assert pd.isna(result["body"][0]) and result.index.tolist() == [*range(6)]
    assert "".join(result["party"]) == "wxxxyz" and result["party"].dtype == "category"
    assert result["passage_of"].tolist() == [0, 1, 1, 1, 2, 3]
    assert result["passage"].tolist() == [1, 1, 2, 3, 1, 1]
    assert passages(table[:0], "body").shape == (0, 4)


def test_an_error_names_the_file_and_no_wrong_row():
    table = pd.DataFrame({"text": ["a b c d", "e"], "year": ["1", "soon"]}, [7, 8])
    table.attrs = {"source": "talks.csv"}
    years = passages(table, "text", 2)["year"]
    with pytest.raises(ValueError, match=r"talks\.csv, column 'year': 'soon'"):
        refuse_rows(years, years == "soon", "is no year")


@pytest.mark.parametrize(
    ("columns", "words", "message"),
    [
        ({"text": ["a"], "passage": [1]}, 5, "column 'passage' already"),
        ({"text": ["a"], "passage_of": [1]}, 5, "column 'passage_of' already"),
        ({"body": ["a"]}, 5, "needs one column 'text'; it has 'body'"),
        ({"text": ["a"]}, 0, "words must be"),
        ({"text": ["a", 7]}, 5, "document 1 is 7"),
    ],
)
def test_refusals(columns, words, message):
    with pytest.raises((ValueError, TypeError), match=message):
        passages(pd.DataFrame(columns), "text", words)


def test_documents_are_long_if_most_words_are_in_long_ones():
    speech, remark = "word " * 600, "hear hear"
    assert are_long([speech, None] + [remark] * 100) and not are_long([speech] + [remark] * 400)
    assert are_long(["猫" * 1_200]) and are_long([speech.split()])
    assert not any(map(are_long, [[], [None, ""], ["word " * 400]]))
