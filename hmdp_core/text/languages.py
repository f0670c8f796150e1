"""The languages, with their stop words and stemmers."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

import pandas as pd
import snowballstemmer

from ..datasets import FOLDER

_CODES = dict(
    entry.split(":")
    for entry in """
    afrikaans:af arabic:ar armenian:hy basque:eu bengali:bn breton:br bulgarian:bg catalan:ca
    chinese:zh croatian:hr czech:cs danish:da dutch:nl english:en esperanto:eo estonian:et
    finnish:fi french:fr galician:gl german:de greek:el gujarati:gu hausa:ha hebrew:he hindi:hi
    hungarian:hu indonesian:id irish:ga italian:it japanese:ja korean:ko kurdish:ku latin:la
    latvian:lv lithuanian:lt malay:ms marathi:mr nepali:ne norwegian:no persian:fa polish:pl
    portuguese:pt romanian:ro russian:ru serbian:sr sesotho:st slovak:sk slovenian:sl somali:so
    spanish:es swahili:sw swedish:sv tagalog:tl tamil:ta thai:th turkish:tr ukrainian:uk urdu:ur
    vietnamese:vi yiddish:yi yoruba:yo zulu:zu
    """.split()
)
_NAMES = {code: name for name, code in _CODES.items()} | {"nb": "norwegian", "nn": "norwegian"}
# A language is evident if its stop words are this share of the words that would be counted. Names
# use only a few, such as "de" and "la", so a third of the share must lie beyond the commonest few.
_LEAST_SHARE, _FEW = 0.15, 5
_NEARLY_ALL = 0.8  # of the stop words that tell two languages apart


def language_name(language: Any, argument: str = "language") -> str:
    """The English name of a language that is given by that, or by a code such as de or pt-BR."""
    given = language.strip().lower() if isinstance(language, str) else ""
    name = _NAMES.get(given.replace("_", "-").partition("-")[0], given)
    if name not in _CODES:
        near = get_close_matches(given, _CODES, 1, 0.7)
        hint = f"did you mean {near[0]!r}?" if near else f"the names are {', '.join(_CODES)}"
        raise ValueError(f"{argument}: {language!r} is no known language or ISO 639-1 code; {hint}")
    return name


def languages() -> pd.DataFrame:
    """The languages that a model's ``language`` may name.

    Returns
    -------
    DataFrame
        By English name: the ISO 639-1 ``code``, the number of ``stop_words``, and whether there is
        a ``stemmer``.

    Examples
    --------
    >>> languages().loc["german", ["code", "stemmer"]].tolist()
    ['de', np.True_]
    """
    rows = [
        (name, code, len(stop_words_of(name)), bool(_stemmer(name)))
        for name, code in _CODES.items()
    ]
    return pd.DataFrame(rows, columns=["language", "code", "stop_words", "stemmer"]).set_index(
        "language"
    )


def stop_words_of(language: str) -> frozenset[str]:
    """The stop words of a language. Nepali, Serbian, Tamil and Yiddish have none.

    Returns
    -------
    frozenset of str
        The words, in lower case.

    Examples
    --------
    >>> "und" in stop_words_of("de"), "menschen" in stop_words_of("de")
    (True, False)
    """
    return _stop_lists().get(_CODES[language_name(language)], frozenset())


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    table = pd.read_csv(FOLDER / "stop_words.csv.gz", dtype=object, na_filter=False)
    return {str(code): frozenset(words) for code, words in table.groupby("language")["word"]}


@cache
def all_stop_words() -> frozenset[str]:
    """Of any language."""
    return frozenset().union(*_stop_lists().values())


def other_language(uses: Mapping[str, int], n_words: int, language: str) -> tuple[str, bool] | None:
    """The language whose stop words the texts are full of, if it is another one than ``language``.

    Also whether nearly all of the texts are in it. ``uses`` counts ``all_stop_words``.
    """
    own = stop_words_of(language)
    found = {_NAMES[code]: words.intersection(uses) for code, words in _stop_lists().items()}
    # Words that are in both lists tell nothing, and those of two letters are often chance.
    foreign = {
        name: sorted(uses[word] for word in words - own)
        for name, words in found.items()
        if sum(len(word) > 2 for word in words - own) >= _FEW
    }
    if not foreign:
        return None
    name = max(foreign, key=lambda name: sum(foreign[name]))
    least = _LEAST_SHARE * (n_words - sum(uses[word] for word in found[language]))
    theirs, ours = sum(foreign[name]), sum(uses[word] for word in found[language] - found[name])
    if theirs < least or sum(foreign[name][:-_FEW]) < least / 3:
        return None
    return name, theirs > _NEARLY_ALL * (theirs + ours)


def _stemmer(language: str) -> Any:
    """None if there is none. In snowballstemmer 3.0.1, ``algorithms`` fails beside PyStemmer."""
    try:
        return snowballstemmer.stemmer(language)
    except KeyError:
        return None


def stems_of(words: list[str], language: str) -> list[str]:
    """Each word's Snowball stem. A phrase is stemmed word by word."""
    if not (stemmer := _stemmer(language)):
        raise ValueError(f"Snowball has no stemmer for {language}, so stem must be False")
    stemmer.maxCacheSize = 0  # the words are distinct
    return [
        " ".join(stemmer.stemWords(word.split(" "))) if " " in word else stem or word
        for word, stem in zip(words, stemmer.stemWords(words), strict=True)
    ]
