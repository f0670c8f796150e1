"""Stop words that are more than one word, such as covid-19, #MeToo and New York."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import pyarrow as pa
import pyarrow.compute as pc
import regex

from .markup import GAP, without_markup
from .words import LETTER, fold, tokenize

_LETTER = regex.compile(LETTER, regex.V1)
_EDGE = r"[^\pL\pN\pM_]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_AT_ONCE = 500  # entries in a pattern, since Arrow limits its size


def patterns_of(entries: Iterable[str], stop: Collection[str], language: str | None) -> list[str]:
    """For the entries that leaving out the words ``stop`` does not remove. The longest is first."""
    found = {
        fold(without_markup(entry), language).strip()
        for entry in entries
        if any(word not in stop for word in tokenize(entry, language))
    }
    kinds = defaultdict(list)
    for entry in sorted(found, reverse=True):
        parts = regex.split(r"[\s\-‐–]+", entry)  # a space or a hyphen stands for either
        literal = (regex.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", part) for part in parts)
        ends = (bool(_LETTER.match(entry[end])) for end in (0, -1))
        spelt = regex.sub(r"\\'|’", "['’]", r"[\s\-‐–]+".join(literal))
        kinds[len(parts), *ends].append(spelt)
    patterns = []
    for (_, *bounded), some in sorted(kinds.items(), reverse=True):
        before, after = (f"(^|$|{_EDGE})" if bound else "()" for bound in bounded)
        for n in range(0, len(some), _AT_ONCE):
            patterns.append(f"{before}(?:{'|'.join(some[n : n + _AT_ONCE])}){after}")
    return patterns


def without_expressions(folded: pa.Array, patterns: Iterable[str]) -> pa.Array:
    """The texts with a ``GAP`` for each expression."""
    for pattern in patterns:
        for _ in range(2):  # a match takes the space after it, which the next may need
            folded = pc.replace_substring_regex(folded, pattern, rf"\1{GAP}\2")
    return folded
