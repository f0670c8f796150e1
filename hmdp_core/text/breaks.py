"""Where a text can be cut, and how well: between paragraphs, sentences, clauses or words."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from .unspaced import HOLDS_NEXT, UNSPACED

_BETWEEN = "\n\n"
_CLASSES = {
    "space": r"[\s\x1c-\x1f\u200b]",
    "glue": r"[\u00a0\u2007\u202f]",
    "feed": r"[\n\r\v\x85\u2028]",
    "page": r"[\f\u2029]",
    "stop": r"[\p{Sentence_Terminal}…]",
    "pause": r"\p{Terminal_Punctuation}",
    "closer": r"""[\p{Pe}\p{Pf}\p{Pi}"'*_]""",
    "opener": r"[\p{Ps}“‘«]",
    "lower": r"\p{Ll}",
    # Some Thai and Lao vowels and the long mark of katakana begin no syllable.
    "letter": rf"[[{UNSPACED}\p{{Tibetan}}]&&\p{{L}}--[ะาำๅະາຳー]]",
    "holder": HOLDS_NEXT.pattern,
    "katakana": r"[\p{Katakana}ー]",
}
_BIT = {name: 1 << place for place, name in enumerate(_CLASSES)}


class Breaks(NamedTuple):
    """A row for each place before a word of a text, and one for the text's end."""

    places: np.ndarray  # in characters
    words: np.ndarray  # the words before it; a letter of a script without spaces is half a word
    ranks: np.ndarray  # the higher, the better to cut at


def breaks_of(texts: list[str]) -> Iterator[Breaks]:
    """The breaks of each text. They are found for all at once, so pass a megabyte or so.

    >>> [found.places.tolist() for found in breaks_of(["Flu shots", "北京"])]
    [[0, 4, 9], [0, 1, 2]]
    """
    joined = _BETWEEN.join(["", *texts, ""])
    places, sizes, ranks = _ranked(np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32))
    before, start = np.append(0, np.cumsum(sizes)), len(_BETWEEN)
    for text in texts:
        first, last = places.searchsorted([start, start + len(text)])
        own = np.append(places[first:last] - start, len(text))
        yield Breaks(own, before[first : last + 1] - before[first], np.append(ranks[first:last], 0))
        start += len(text) + len(_BETWEEN)


@cache
def _classes() -> np.ndarray:
    """The bits of each code point. Above the planes of Han there is nothing to tell apart."""
    everything = np.arange(0x40000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    table = np.zeros(len(everything) + 1, np.uint16)
    for name, pattern in _CLASSES.items():
        for run in regex.finditer(f"{pattern}+", everything, regex.V1):
            table[run.start() : run.end()] |= _BIT[name]
    return table


def _ranked(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where words start, what each counts for, and the rank of the break before it."""
    classes = _classes().take(points, mode="clip")

    def has(name: str, at: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.asarray(classes[at] & _BIT[name] != 0)

    blank, letter = has("space") & ~has("glue"), has("letter")
    unspaced = letter[1:] & ~has("holder")[:-1] & ~(has("katakana")[1:] & has("katakana")[:-1])
    # An opening bracket goes with the letter after it.
    bracket = has("opener")[1:] & np.roll(letter, -1)[1:]
    inside = (unspaced | bracket) & ~has("opener")[:-1]
    places = 1 + np.flatnonzero(~blank[1:] & (blank[:-1] | inside))
    spaced = blank[places - 1]

    filled = np.flatnonzero(~blank[:-1] & (blank[1:] | inside))
    ends = np.append(0, filled)[filled.searchsorted(places)]  # of the word before
    lengths = ends - np.roll(places, 1) + 1
    marks = ends - has("closer", ends)
    marks = marks - has("closer", marks)
    stop = has("stop", marks)
    # "Mr.", "U.S." and "3." seldom end a sentence, and few sentences begin in lower case.
    short = (points[marks] == ord(".")) & (lengths <= 4) & ~has("lower", np.roll(places, 1))
    sure = stop & ~short & ~has("lower", places)

    feeds = has("feed") & ~((points == ord("\r")) & (np.roll(points, -1) == ord("\n")))
    feeds = np.append(np.flatnonzero(feeds), np.flatnonzero(has("page")).repeat(2))
    lines = np.bincount(places.searchsorted(feeds), minlength=len(places) + 1)[:-1]
    from_best = [
        (lines > 1) & stop,
        (lines > 0) & sure,  # a paragraph, unless the text is hard-wrapped
        sure | (lines > 1),  # a heading, or a page that ends within a sentence
        stop & ~short,
        has("pause", marks) & ~stop,
        (lines > 0) & ~stop,
        spaced & ~stop,
        spaced,
    ]
    ranks = np.select(from_best, range(len(from_best), 0, -1))
    return places, np.where(spaced & ~letter[places], 1, 0.5), ranks
