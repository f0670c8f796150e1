"""What stands in a text and is no word: markup, addresses, and numbers written in parts."""

import html
import re
from functools import cache
from html.entities import html5

import pyarrow as pa
import pyarrow.compute as pc

GAP = "|"  # takes their place, so that no phrase crosses it

_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")  # feeds often escape twice
_LETTERS = "À-ԯ"  # beyond ASCII: an address ends where a script without spaces begins
_PATH = f"[!#-;=?-~{_LETTERS}]*"
_DIGIT, _THIN = "[0-9٠-٩۰-۹०-९０-９]", "[\xa0\u2009\u202f]"
_BARE = r"(?:\s+[\w:-]+){0,3}"  # attributes without a value, such as "checked"
_VALUED = r"""\s+[\w:.@-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"'])+"""
# Each pattern is listed under a sign that it needs.
_NO_WORDS = {
    # Only attributes follow a tag's name. Other words between < and > lie between comparisons.
    "<": r"<(?:(?is:script\b.*?</script|style\b.*?</style|!--.*?--|[!?](?:doctype|xml)[^<>]*)"
    rf"|/?[A-Za-z][\w:+-]*(?:(?:{_BARE}{_VALUED})+{_BARE})?\s*/?)>",
    "&": r"&amp\b",
    ":": rf"(?i:https?:|s?ftp://|file://){_PATH}",
    "/": rf"\b[a-z\d.-]{{1,64}}\.[a-z]{{2,4}}/{_PATH}",
    "…": r"\bh(?:tt?|ttps?)…",  # a link cut short
    "@": rf"\b(?:mailto:)?[\w{_LETTERS}.+-]{{1,64}}@[\w{_LETTERS}-]+(?:\.[\w-]+)+"
    rf"|(?:\bRT |\B)(?:@[\w{_LETTERS}]+(?:\.[a-z\d]\w*)*)+",
    # Of Amazon.com and bbc.co.uk the name stays.
    ".": rf"\b(?i:www)\.{_PATH}|\.(?:co\.uk|(?:com|org|net|gov|edu)(?:\.[a-z]{{2}})?)\b",
    " 000": r"\b[1-9]\d{0,2}(?: \d{3}){0,3}(?: 000)+(?:[.,]\d+)?\b",  # other spaces part numbers
    # 3,500,000, 3.5m, 12:30 and 2020-03-15
    "": rf"{_DIGIT}{{1,64}}(?:(?:[.,:/'’٫٬．]{_DIGIT}+|{_THIN}\d{{3}}\b)+[A-Za-z]*"
    r"|(?:-\d+){2,}(?:T[\d:.]+Z?)?)",
}


def unescaped(text: str) -> str:
    """With the characters that its HTML entities stand for."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(found: re.Match[str]) -> str:
    """Only of a whole name: ``html.unescape`` would find "&eth" in "race&ethnicity;"."""
    name = found[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")


def without_markup(text: str) -> str:
    """With a ``GAP`` for each tag, link, address, handle and number in parts.

    >>> without_markup("RT @cdc: <b>3,500</b> caf&eacute;s in 2020 https://t.co/x1")
    '|: ||| cafés in 2020 |'
    """
    text = unescaped(text)
    return _pattern(*filter(text.__contains__, _NO_WORDS)).sub(GAP, text)


@cache
def _pattern(*signs: str) -> re.Pattern[str]:
    return re.compile("|".join(map(_NO_WORDS.__getitem__, signs)), re.ASCII)


def all_without_markup(texts: pa.Array) -> pa.Array:
    """``without_markup`` for texts that are ``unescaped`` already. It is far quicker on many."""
    # The bounds keep Python's search linear. Arrow's always is, and they only slow it.
    pattern = "|".join(_NO_WORDS.values()).replace("{1,64}", "+")
    return pc.replace_substring_regex(texts, pattern, GAP)
