"""Scripts without spaces: a run of letters becomes overlapping pairs, as in search engines."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

HAN, HIRAGANA = r"[\p{Han}&&\w&&\P{M}]", r"[\p{Hiragana}&&\w]"
SOUTH_EAST = r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
UNSPACED = rf"[{SOUTH_EAST}{HAN}{HIRAGANA}\p{{Katakana}}ー]"

# What is paired is a letter with its marks, the vowels that are written before and after it,
# and the letters that are stacked under it.
_OPENS = regex.compile(rf"[[{SOUTH_EAST}{HAN}{HIRAGANA}]--[ะาำๅະາຳ]]", regex.V1)
HOLDS_NEXT = regex.compile(r"[เ-ไເ-ໄ\u17d2\u1039]")
_ANY = regex.compile(UNSPACED, regex.V1)


def is_unspaced(text: str) -> bool:
    """Whether any of the text is in a script without spaces."""
    return not text.isascii() and bool(_ANY.search(text))


def paired(words: list[str]) -> pa.Array:
    """The words, with each run of several letters in such a script replaced by its pairs.

    >>> paired(["北京大学", "", "flu", "猫"]).to_pylist()
    ['北京', '京大', '大学', '', 'flu', '猫']
    """
    whole = pa.array(words, pa.large_string())
    text = "".join(words)
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    opens = _matching(_OPENS, points)
    opens[1:] &= ~_matching(HOLDS_NEXT, points)[:-1]
    firsts = np.append(0, np.cumsum(pc.utf8_length(whole).to_numpy()))
    opens[firsts[firsts < len(points)]] = False
    if not opens.any():
        return whole
    starts = np.append(firsts, np.flatnonzero(opens))
    order = np.argsort(starts, kind="stable")
    is_first = order < len(firsts)
    widths = np.searchsorted([0, 0x80, 0x800, 0x10000], points, side="right")  # in UTF-8
    offsets = np.append(0, np.cumsum(widths))[starts[order]]
    buffers = pa.py_buffer(offsets), pa.py_buffer(text.encode())
    letters = pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers)
    is_last = is_first[1:]
    places = np.flatnonzero(is_first[:-1] | ~is_last)
    following = letters.take(pa.array(places + 1, mask=is_last[places]))
    nothing = pa.scalar("", pa.large_string())
    return pc.binary_join_element_wise(letters.take(places), following.fill_null(""), nothing)


def _matching(pattern: regex.Pattern[str], points: np.ndarray) -> np.ndarray:
    """For each code point, whether it matches. Each distinct one is tried once."""
    seen = np.bincount(points)
    matches = np.zeros(len(seen), bool)
    matches[[*map(ord, pattern.findall("".join(map(chr, np.flatnonzero(seen).tolist()))))]] = True
    return matches[points]
