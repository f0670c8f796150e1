"""What a word is, in any script.

A saved model relies on these rules. To change them, keep the old ones for older files, as
``Reader.keeps_markup`` does.
"""

import unicodedata
from string import ascii_uppercase, punctuation

import regex

from .languages import language_name
from .markup import without_markup
from .unspaced import HAN, HIRAGANA, SOUTH_EAST, UNSPACED, is_unspaced, paired

# Soft hyphens, direction marks, variation selectors, keycaps and the Arabic stretching stroke.
# The zero-width space parts words, and the two joiners are spelling.
_UNSEEN = regex.compile(r"[[\p{DI}\p{Me}\u0640]--[\u200b-\u200d]]", regex.V1)
_FINAL_SIGMA = regex.compile(r"σ(?<=\p{Greek}\p{M}*σ)(?!\w)")
_CYRILLIC_APOSTROPHE = regex.compile(r"['’](?<=\p{Cyrillic}.)(?=[яюєїеёі])")
_HEBREW_QUOTE = regex.compile(r"""['"](?<=\p{Hebrew}.)(?=\p{Hebrew})""")
# NFKC takes a Thai and Lao vowel and two Lao letters apart, and İ keeps its dot in lower case.
_MENDED = {
    "\u0e4d\u0e32": "\u0e33",
    "\u0ecd\u0eb2": "\u0eb3",
    "\u0eab\u0e99": "\u0edc",
    "\u0eab\u0ea1": "\u0edd",
    "i\u0307": "i",
}
# Vowel points are optional, and Persian is often typed with the Arabic yeh and kaf.
_NO_POINTS = dict.fromkeys([*range(0x64B, 0x653), 0x670])
_SPELLING: dict[str | None, dict[int, str | None]] = {
    "arabic": _NO_POINTS,
    "hebrew": dict.fromkeys([*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C4, 0x5C5, 0x5C7]),
    "persian": _NO_POINTS | {0x64A: "\u06cc", 0x643: "\u06a9"},
    "urdu": _NO_POINTS,
}

LETTER = rf"[\w--[\u200c\u200d{UNSPACED}]]"
_INSIDE = r"(?:[\u200c\u200d׳״]++|·(?<=l·)(?=l))"
_RUN = rf"{LETTER}++(?:{_INSIDE}{LETTER}++)*+"
_WORDS = [
    r"\n",
    # Two letters or more; a Korean syllable is that in itself.
    rf"(?=\P{{M}}(?:{LETTER}|{_INSIDE}{LETTER})|\p{{Hangul}}){_RUN}(?!['’]t\b)",
    # In Japanese a change of script is a cut, and a lone hiragana is grammar.
    rf"{HAN}++|{HIRAGANA}{{2,}}+|\p{{Katakana}}[\p{{Katakana}}ー]++",
    rf"{SOUTH_EAST}[{SOUTH_EAST}\p{{M}}\u200c\u200d]*+",
]
# This captures nothing, and so marks a gap: a stray mark, a letter, "don't", punctuation.
_GAP = rf"[\p{{M}}\u200c\u200d]++|{_RUN}|[^\s\-‐'’]"
_TOKEN = regex.compile(rf"({'|'.join(_WORDS)})(?:['’](?<={LETTER}.)s\b)?|{_GAP}", regex.V1)
PLAIN_WORD = "^[a-z0-9_]{2,}$"  # what is one word as it stands


def tokenize(text: str, language: str | None = None) -> list[str]:
    """The words of two or more characters, in lower case.

    Links, addresses, handles, HTML and numbers in parts, such as 3,500 or 12:30, are not words.
    Scripts without spaces give overlapping pairs of characters, or one if it stands alone.
    ``language`` matters to the Turkish I, and removes the vowel points of Arabic and Hebrew.

    Returns
    -------
    list of str
        The words in their order, stop words included.

    Examples
    --------
    >>> tokenize("Flu shots don't hurt, a CDC study says")
    ['flu', 'shots', 'hurt', 'cdc', 'study', 'says']
    >>> tokenize("北京大学的iPhone, 猫"), tokenize("IŞIK İzmir", "tr")
    (['北京', '京大', '大学', '学的', 'iphone', '猫'], ['ışık', 'izmir'])
    """
    name = None if language is None else language_name(language)
    words = [*filter(None, words_and_gaps(without_markup(text).replace("\n", " "), name))]
    return paired(words).to_pylist() if is_unspaced("".join(words)) else words


def words_and_gaps(text: str, language: str | None) -> list[str]:
    """Each word or run without spaces, each line feed, and "" for whatever else parts two words."""
    return _TOKEN.findall(fold(text, language))


def fold(text: str, language: str | None) -> str:
    """One spelling for all that differ only in case or encoding."""
    text = unicodedata.normalize("NFKC", _UNSEEN.sub("", text))
    if language == "turkish":
        text = text.replace("I", "ı")
    text = text.lower()
    if text.isascii():
        return text
    if language in _SPELLING:
        text = text.translate(_SPELLING[language])
    for apart, whole in _MENDED.items():
        text = text.replace(apart, whole)
    text = unicodedata.normalize("NFC", text)
    text = _FINAL_SIGMA.sub("ς", text.replace("ς", "σ"))
    text = _CYRILLIC_APOSTROPHE.sub("ʼ", text)
    return _HEBREW_QUOTE.sub(lambda quote: "׳" if quote[0] == "'" else "״", text)


def byte_table(language: str | None, *, blank: bool) -> bytes:
    """A translation of UTF-8 that changes no word, but makes more of them a ``PLAIN_WORD``.

    It lowers capitals, and with ``blank`` it turns into spaces what is never part of a word.
    """
    capitals = ascii_uppercase.replace("I", "") if language == "turkish" else ascii_uppercase
    marks = "".join(set(punctuation) - set("_'\"")) if blank else ""
    return bytes.maketrans(
        (capitals + marks).encode(), (capitals.lower() + " " * len(marks)).encode()
    )
