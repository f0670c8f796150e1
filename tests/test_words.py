"""The default tokeniser, and the fast way to the same counts."""

from collections import Counter
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from hmdp_core import datasets
from hmdp_core.text import Reader, languages, learn_words, stop_words_of, tokenize, tokens

CASES = {
    "हिन्दी भाषा है।": "हिन्दी भाषा है",
    "தமிழ் மொழி": "தமிழ் மொழி",
    "שָׁלוֹם עוֹלָם": "שָׁלוֹם עוֹלָם",
    "צה\"ל ג'ורג": "צה״ל ג׳ורג",
    "كَتَبَ العـــربية": "كَتَبَ العربية",
    "می\u200cخواهم کتاب\u200c \u200fخوب": "می\u200cخواهم کتاب خوب",
    "Silben\xadtrennung \ufeffStraße": "silbentrennung straße",
    "İSTANBUL I\u0307zmir": "istanbul izmir",
    "ΟΔΟΣ.ΣΟΦΙΑΣ οδοσ 2σ": "οδος σοφιας οδος 2σ",
    "Сім'я сім’я col·lecció": "сімʼя сімʼя col·lecció",
    "❤\ufe0flove 👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3": "love",
    "我爱北京，猫。": "我爱 爱北 北京 猫",
    "用iPhone15拍照a中": "用 iphone15 拍照 中",
    "東京のｺｰﾋｰを飲みたい": "東京 コーヒー 飲 みた たい",
    "น้ำ ทำงานOK ไป": "น้ำ ทำงา งาน ok ไป",
    "ພາສາລາວ ໝາ": "ພາສາ ສາລາ ລາວ ໝາ",
    "ភាសា\u200bខ្មែរ": "ភាសា ខ្មែរ",
    "မြန်မာစာ။": "မြန် န်မာ မာစာ",
    "한국어 물 좀": "한국어 물 좀",
    "half \ud83d emoji, Won't a_b NUL\0byte": "half emoji a_b nul byte",
}


@pytest.mark.parametrize("text", CASES, ids=ascii)
def test_words_in_many_scripts(text):
    assert tokenize(text) == CASES[text].split()
    assert learn_words([text], stop_words=None)[1].tolist() == sorted(set(CASES[text].split()))


def test_a_language_has_its_own_spelling():
    assert tokenize("ISPARTA İçin", "tr") == ["ısparta", "için"]
    assert tokenize("שָׁלוֹם", "he") == ["שלום"]
    assert tokenize("كَتَبَ", "ar") == ["كتب"]
    assert tokenize("كتابي", "fa") == ["کتابی"]


@pytest.mark.parametrize("language", [None, "turkish"])
@pytest.mark.parametrize("gaps", [False, True])
def test_the_fast_way_gives_the_words_of_tokenize(monkeypatch, language, gaps):
    monkeypatch.setattr(tokens, "_BLOCK_CHARACTERS", 3_000)
    monkeypatch.setattr(tokens, "_BLOCK_CHUNKS", 500)
    rng = np.random.default_rng(0)
    pieces = np.array([*"".join(CASES), *"IJts'’.,-<\n\t \u0338\u030c\xa0" * 12], dtype=object)
    texts = ["".join(rng.choice(pieces, size)) for size in rng.integers(30, size=4_500)]
    starts, ids, words = tokens.from_texts(texts, language, gaps=gaps)
    assert len(starts) == len(texts) + 1
    for text, own in zip(texts, np.split(ids, starts[1:-1]), strict=True):
        assert [words[i] for i in own if words[i]] == tokenize(text, language), ascii(text)


def test_the_health_news_has_the_words_that_it_had():
    texts = datasets.health_news()["text"]
    odd = texts[~texts.map(str.isascii)].tolist() + texts[:2_000].tolist()
    # Saved vocabularies rest on these rules. The digest is of release 0.4.0's tokens.
    assert sha256(ascii([*map(tokenize, odd)]).encode()).hexdigest()[:16] == "9164969dd59ccb82"


def test_a_very_long_document_and_a_large_vocabulary():
    words = [f"w{i}" for i in np.random.default_rng(0).permutation(400_000) % 100_000]
    counts, vocabulary = learn_words([" ".join(words), "é" * 200_000 + "'t", "w7"])
    assert dict(zip(vocabulary, counts[[0]].toarray()[0], strict=True)) == Counter(words)
    assert counts.sum(axis=1).tolist() == [400_000, 0, 1]


@pytest.mark.parametrize("kind", [list, iter, pd.Series, lambda texts: np.array(texts, object)])
def test_missing_documents_keep_their_rows(kind):
    counts = learn_words(kind([None] * 2_500 + ["flu", "", np.nan, "flu flu"]))[0]
    assert counts.toarray().ravel().tolist() == [0] * 2_500 + [1, 0, 0, 2]
    with pytest.raises(TypeError, match="document 2500 is a text, but 4501 is a token list"):
        learn_words(pd.Series([None] * 2_500 + ["flu"] * 2_001 + [["flu"]]))


def test_every_language_can_be_used():
    for name, row in languages().iterrows():
        reader = Reader.of(language=row["code"], stem=row["stemmer"], phrases=True)
        assert reader.language == name and reader.learn(["zzyzx"]).counts.sum() == 1


@pytest.mark.parametrize(
    ("language", "function_word", "nouns"),
    [
        ("de", "und", "jahr zeit menschen recht"),
        ("es", "que", "trabajo estado poder tiempo"),
        ("fr", "les", "état personne valeur"),
        ("it", "che", "lavoro stato paese vita"),
        ("pt-BR", "não", "trabalho estado povo"),
        ("Russian", "что", "человек россия работа"),
    ],
)
def test_stop_lists_spare_the_nouns(language, function_word, nouns):
    assert stop_words_of(language) & {function_word, *nouns.split()} == {function_word}
