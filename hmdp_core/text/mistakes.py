"""Strings that stand where texts or words should, and would be counted without complaint."""

from collections.abc import Collection
from statistics import fmean
from typing import Any

import pandas as pd
import regex

_MOST = 2 / 3  # of the documents; any corpus has a few that are only a link
# The words that make a text of a document's only token, and of one among several.
_FEWEST_ALONE, _FEWEST_BESIDE = 3, 5
_TOKENS = 20  # of a document, that are looked at

_ENDING = r"\.(?i:txt|text|md|rst|tex|pdf|docx?|odt|rtf|x?html?|xml|jsonl?|csv|eml|epub|srt|vtt|gz)"
_PATH = (
    rf"(?!.*://)(?:\S*[/\\].*|[^\s/\\]+(?: [^\s/\\]+){{0,5}}){_ENDING}"
    r"|(?=.*\p{L})(?:[A-Z]:)?[\w.~-]*(?:[/\\][\w.-]+){2,}"
)
_NO_TEXTS = {
    "links": (
        r"(?:(?:https?|ftp|file|s3|gs)://|www\.)[!-~]+",
        "download the pages, and give their texts",
    ),
    "names of files": (
        rf"(?=.{{1,400}}\Z)(?:{_PATH})",
        "give the texts in them: Path(name).read_text() in Python, or their folder to hmdp fit",
    ),
    "printed dictionaries": (
        r"""(?s)\[?\s*\{\s*(?:"[^"]*"|'[^']*')\s*:.*\}\s*\]?""",
        "give the field that holds the text",
    ),
    "printed bytes": (r"""(?s)b(['"]).*\1""", "decode the bytes before they are saved as text"),
}
_PATTERNS = {kind: regex.compile(pattern) for kind, (pattern, _) in _NO_TEXTS.items()}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{4}|[\p{Thai}\p{Lao}\p{Khmer}]{10}")
_TEXTS_AS_TOKENS = (
    "lists of whole texts",
    "give each document as one text, not in a list. If these are tokens, write _ for their spaces",
)


def refuse_mistaken(sample: list[Any], known: Collection[str], documents: object) -> None:
    """Refuse documents of which most in the ``sample`` are something else than they are taken for.

    A token such as "new york" has spaces too, so a text must be longer than any ``known`` word.
    """
    if len(sample := [*filter(None, sample)]) < 2:
        return
    if isinstance(sample[0], str):
        found = {
            (kind, _NO_TEXTS[kind][1]): [text for text in sample if pattern.fullmatch(text.strip())]
            for kind, pattern in _PATTERNS.items()
        }
    else:
        rows = len({*map(len, sample)}) == 1  # as of a table, of which one column may hold texts
        long = [tokens for tokens in sample if _are_texts(tokens, 0, rows)]
        if len(long) > _MOST * len(sample):
            longest = max(map(_n_words, known), default=0)
            long = [tokens for tokens in long if _are_texts(tokens, longest, rows)]
        found = {_TEXTS_AS_TOKENS: long}
    for (kind, advice), some in found.items():
        if len(some) > _MOST * len(sample):
            place = ""
            if isinstance(documents, pd.Series) and "source" in documents.attrs:
                place = f"{documents.attrs['source']}, column {documents.name!r}: "
            raise ValueError(f"{place}the documents are {kind}, such as {some[0]!r:.80}; {advice}")


def _are_texts(tokens: list[str], longest_word: int, row: bool) -> bool:
    fewest = max(_FEWEST_ALONE if len(tokens) == 1 else _FEWEST_BESIDE, longest_word + 1)
    lengths = [*map(_n_words, tokens[:_TOKENS])]
    return (max if row else fmean)(lengths) >= fewest


def _n_words(token: str) -> int:
    """A few characters of a script without spaces count as a word."""
    return len((token if token.isascii() else _UNSPACED.sub(" _ ", token)).split())
