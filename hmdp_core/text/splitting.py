"""Long documents become passages."""

from collections.abc import Hashable, Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..checks import whole_number
from ..io.frames import as_pandas
from .breaks import Breaks, breaks_of
from .documents import as_sequence, texts_or_lists
from .tokens import blocks_of

PASSAGE_OF, PASSAGE = "passage_of", "passage"

_SHORTEST, _LONGEST = 0.5, 1.5  # of the length that was asked for
_LONG_DOCUMENT = 500  # words; below this, passages gain nothing in benchmarks/passages.py
_SAMPLE = 2_000
# The bytes of UTF-8 that begin no space and no letter of a script without spaces.
_PLAIN = bytes([*range(0x21, 0xC2), *range(0xC3, 0xE0)])


def passages(table: pd.DataFrame, column: Hashable = "text", words: int = 150) -> pd.DataFrame:
    r"""Split long documents into passages, which give better topics and can be quoted.

    A cut falls at the end of a paragraph if one is near, else at the end of a sentence, else
    between words. Passages keep their spelling, and lose only the white space at their ends.

    Parameters
    ----------
    table
        A row for each document. It is refused if it has a column ``passage_of`` or ``passage``:
        rename yours, or split the whole documents again.
    column
        The texts, or lists of tokens, which are cut into equal parts.
    words
        The length to aim at. Passages have from half to one and a half times as many words, and
        a document that is shorter than that upper limit, empty or missing keeps its one row. A
        word is what stands between spaces, or two letters of a script without spaces.

    Returns
    -------
    DataFrame
        A row for each passage, with its document's columns and a new index. ``passage_of`` is the
        document's position in ``table``, from 0, and ``passage`` counts within it, from 1.

    Examples
    --------
    >>> table = pd.DataFrame({"text": ["Taxes must fall. Trade is free.\n\nWe want peace.", "No."]})
    >>> passages(table.assign(year=[1901, 1902]), "text", words=5)
                                  text  year  passage_of  passage
    0  Taxes must fall. Trade is free.  1901           0        1
    1                   We want peace.  1901           0        2
    2                              No.  1902           1        1
    """
    table = as_pandas(table)
    words, whole = whole_number("words", words, 1), _documents(table, column)
    parts = dict(_split(whole, words))
    counts = np.ones(len(table), np.int64)
    counts[list(parts)] = [*map(len, parts.values())]
    rows = np.arange(len(table)).repeat(counts)
    if parts:
        cells = whole.to_numpy(object)[rows]
        cells[counts[rows] > 1] = np.fromiter(chain.from_iterable(parts.values()), object)
        whole = pd.Series(cells, dtype=whole.dtype if whole.dtype == "string" else object)
    # Taken with the rest, a text would be copied for each of its passages.
    result = table.drop(columns=[column]).take(rows).reset_index(drop=True)
    result.insert(list(table.columns).index(column), column, whole.reset_index(drop=True))
    result[PASSAGE_OF] = rows
    result[PASSAGE] = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows] + 1
    if "source" in table.attrs:
        result.attrs = table.attrs | {"numbered": False}  # the index is not the file's any more
    return result


def are_long(texts: Any) -> bool:
    """Whether most words are in documents of over 500 words, so that passages give better topics.

    The median document would mislead: most speeches in a parliament are interjections.

    >>> are_long(["flu shots " * 1_000]), are_long(["flu shots"])
    (True, False)
    """
    texts = as_sequence(texts)
    column = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=object)
    if len(column) > _SAMPLE:
        column = column.sample(_SAMPLE, random_state=0)
    are_texts, each = texts_or_lists(column, judged=False)
    if are_texts:
        sizes = np.array([found.words[-1] for _, found in _with_breaks(list(each))])
    else:
        sizes = np.array([*map(len, each)])
    return bool(2 * sizes[sizes > _LONG_DOCUMENT].sum() > sizes.sum())


def _documents(table: pd.DataFrame, column: Hashable) -> pd.Series:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(
            f"passages takes a data frame, not a {type(table).__name__}; for texts alone, pass "
            'pd.DataFrame({"text": texts})'
        )
    source, names = table.attrs.get("source") or "the table", list(table.columns)
    if names.count(column) != 1:
        raise ValueError(
            f"{source} needs one column {column!r}; it has {', '.join(map(repr, names[:20]))}"
        )
    for name in (PASSAGE_OF, PASSAGE):
        if name in names:
            raise ValueError(
                f"{source} has a column {name!r} already, which splitting into passages would "
                "overwrite; rename it, or split the whole documents"
            )
    return table[column]


def _split(column: pd.Series, words: int) -> Iterator[tuple[int, list[Any]]]:
    """The rows that have several passages, in order, with those."""
    are_texts, each = texts_or_lists(column, judged=False)
    longest = _LONGEST * words
    if not are_texts:
        for row, tokens in enumerate(each):
            if (size := len(tokens)) >= max(longest, 2):
                n = int(size / words + 0.5)
                yield row, [tokens[i * size // n : (i + 1) * size // n] for i in range(n)]
        return
    # Two quick upper bounds on the words spare most texts the search for breaks.
    long = {
        row: text
        for row, text in enumerate(each)
        if len(text) + 1 >= 2 * longest
        and len(text.encode("utf-8", "replace").translate(None, _PLAIN)) + 1 >= longest
    }
    for row, (text, found) in zip(long, _with_breaks(list(long.values())), strict=True):
        if cuts := _cuts(found, words):
            yield row, [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])]


def _with_breaks(texts: list[str]) -> Iterator[tuple[str, Breaks]]:
    for block in blocks_of(texts):
        yield from zip(block, breaks_of(block), strict=True)


def _cuts(found: Breaks, words: int) -> list[int]:
    """Of the best breaks in reach, each cut takes the nearest to an even split of what is left."""
    cuts, done, total = [], 0.0, float(found.words[-1])
    shortest, longest = _SHORTEST * words, _LONGEST * words
    while (left := total - done) >= longest:
        first = found.words.searchsorted(done + shortest)
        last = found.words.searchsorted(min(done + longest, total - shortest), "right")
        if first >= last:
            break
        even = done + left / int(left / words + 0.5)
        merit = longest * found.ranks[first:last] - abs(found.words[first:last] - even)
        best = first + merit.argmax()
        cuts.append(int(found.places[best]))
        done = float(found.words[best])
    return cuts
