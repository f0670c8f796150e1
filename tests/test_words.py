"""The default tokeniser, and the fast way to the same counts."""

import time
from collections import Counter
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from hmdp_core import datasets
from hmdp_core.cli.wordlists import stop_words_in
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
    "$3,500,000 or 1.000.000 in 2020": "or in 2020",
    "3 500 000 euros, 12\u202f500 1'000 at 12:30pm 3.25m ١٬٠٠٠": "euros at",
    "2020-03-15T10:20:30Z 15/03/2020 1990-1995 covid-19 101 205": "1990 1995 covid 19 101 205",
    "caf&eacute;&nbsp;bar &amp;amp; don&#39;t &lt;br&gt;amp": "café bar amp",
    '<a href="/x y" id=k>one</a><br/>two<style>p {color: red}</style><!-- no -->': "one two",
    "if aa<bb and cc>dd": "if aa bb and cc dd",
    "p<alpha n=30 patients improved, age>65": "alpha 30 patients improved age 65",
    "x<max set to='on' and go on until y>0": "max set to on and go on until",
    "<input checked alt = 'a > bb' id=k disabled/>one": "one",
    "race&ethnicity; parks&regions;": "race ethnicity parks regions",
    "HTTPS://t.co/Ab?c=dd&ee www.who.int (pic.twitter.com/xy) see htt…": "see",
    "Amazon.com, Node.js/React and/or HTTP": "amazon node js react and or http",
    "RT @cnn: jo.li+x@mail.example.org .@José's #MeToo tod@s": "metoo tod",
    "访问https://x.cn/ab了解": "访问 了解",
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
    pieces = np.append(pieces, " ".join(CASES).split() * 3)
    texts = ["".join(rng.choice(pieces, size)) for size in rng.integers(30, size=4_500)]
    starts, ids, words = tokens.from_texts(texts, language, gaps=gaps)
    assert len(starts) == len(texts) + 1
    for text, own in zip(texts, np.split(ids, starts[1:-1]), strict=True):
        assert [words[i] for i in own if words[i]] == tokenize(text, language), ascii(text)


def test_the_rules_of_format_4_give_the_words_that_they_gave():
    texts = datasets.health_news()["text"]
    odd = texts[~texts.map(str.isascii)].tolist() + texts[:2_000].tolist()
    # Saved vocabularies rest on these rules. The digest is of release 0.4.0's tokens.
    starts, ids, words = Reader(keeps_markup=True).tokens_of(odd, True)
    found = [[words[i] for i in own] for own in np.split(ids, starts[1:-1])]
    assert sha256(ascii(found).encode()).hexdigest()[:16] == "9164969dd59ccb82"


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
        ("en", "does", "bill interest fire system mill amount detail side back computer world"),
        ("nl", "waarin", "weg jaar"),
        ("de", "wurde", "jahr zeit menschen recht"),
        ("es", "que", "trabajo estado poder tiempo"),
        ("fr", "plus", "état personne valeur"),
        ("it", "che", "lavoro stato paese vita"),
        ("pt-BR", "não", "trabalho estado povo"),
        ("Russian", "что", "человек россия работа"),
    ],
)
def test_stop_lists_spare_the_nouns(language, function_word, nouns):
    assert stop_words_of(language) & {function_word, *nouns.split()} == {function_word}


def test_only_the_languages_that_never_had_a_list_have_none():
    table = languages()
    assert table.index[table["stop_words"] == 0].tolist() == "nepali serbian tamil yiddish".split()


@pytest.mark.parametrize("piece", ["a.", "1", "a-", "1 ", "<a ", "&amp;", "@a", "é"])
def test_a_long_run_that_is_almost_an_address_takes_linear_time(piece):
    def seconds(n):
        start = time.process_time()
        tokenize(piece * n + " / @ < :")
        return time.process_time() - start

    assert seconds(40_000) < 30 * seconds(4_000) + 0.05


def counted(text, stop_words, **options):
    found = Reader.of(stop_words=stop_words, **options).learn([text])
    return dict(zip(found.words, found.counts.toarray()[0], strict=True))


@pytest.mark.parametrize(
    ("entries", "text", "left"),
    [
        ("covid-19", "COVID-19 covid‑19, covid 19 covid-190", "covid 190"),
        ("e-mail", "E-mail e-mail e-mail; mail, the mail", "mail the mail"),
        ("#MeToo", "#metoo #art#MeToo metoo #MeTooIndia", "art metoo metooindia"),
        ("New York", "new York's new\nyork New Yorker, new. York", "new yorker new york"),
        ("New York,New York Times", "New York Times in New York", "in"),
        ("Amazon.com,l’été,c++", "amazon.com Amazon l'été été", "amazon été"),
        ("São Paulo", "SA\u0303O PAULO, são", "são"),
        ("北京大学", "在北京大学读书 北京", "在 读书 北京"),
    ],
    ids=ascii,
)
@pytest.mark.parametrize("phrases", [False, True])
def test_an_expression_is_removed_and_its_words_stay_elsewhere(entries, text, left, phrases):
    assert counted(text, entries.split(","), phrases=phrases) == Counter(left.split())


def test_thousands_of_expressions():
    names = [f"ann{i} lee" for i in range(3_000)]
    assert counted(" ".join(names) + " lee ann7", names) == {"lee": 1, "ann7": 1}


@pytest.mark.parametrize(
    ("typed", "entries"),
    [
        ("# towns\nNew York\n#MeToo\ne-mail; @cnn\n", "New York|#MeToo|e-mail|@cnn"),
        ("#some more words\nsaid mr\n", "said|mr"),
        ("New York\n", "New York"),
        ('aa bb cc dd ee ff\ngg hh "new york"', "aa|bb|cc|dd|ee|ff|gg|hh|new york"),
    ],
)
def test_a_file_of_stop_words(tmp_path, typed, entries):
    (path := tmp_path / "stop.txt").write_text(typed)
    assert stop_words_in(path, None) == set(entries.split("|"))
