"""All documents as one stream of numbered tokens."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, repeat
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from .counts import MOST_REPEATS, checked_counts, count_duplicates
from .documents import slices
from .expressions import without_expressions
from .markup import all_without_markup, unescaped
from .unspaced import paired
from .words import PLAIN_WORD, byte_table, fold, words_and_gaps

Keys: TypeAlias = list[str | None]  # what each word is counted as: itself, its stem, or nothing

_BLOCK_CHARACTERS, _BLOCK_CHUNKS = 2**22, 2**12


class Tokens(NamedTuple):
    """Document m has the words numbered ``ids[starts[m]:starts[m + 1]]``. None is a gap."""

    starts: np.ndarray
    ids: np.ndarray
    words: list[str | None]

    def counts(self, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
        """The counts, if each word goes to its one of ``columns``, or at -1 to none."""
        counts = self._table(columns, n_columns)
        if counts.data.max(initial=0) > MOST_REPEATS:
            checked_counts(counts)  # to name the row
        counts.data = counts.data.astype(np.int64)
        return counts

    def uses(self) -> np.ndarray:
        """How often each word occurs."""
        uses = np.zeros(len(self.words), int)
        np.add.at(uses, self.ids, 1)  # bincount would copy the tokens
        return uses

    def spread(self, keys: Keys) -> tuple[list[str], np.ndarray]:
        """The distinct keys, and the number of documents that each is in."""
        numbers, terms = numbered(keys)
        spread = np.zeros(len(terms), int)
        np.add.at(spread, self._table(numbers, len(terms)).indices, 1)
        return terms, spread

    def n_duplicates(self) -> int:
        """The documents with just the words of an earlier one, in any order."""
        columns = np.arange(len(self.words))
        columns[np.equal(np.array(self.words, dtype=object), np.array(None))] = -1
        return count_duplicates(self._table(columns, len(columns), summed=False))

    def _table(self, columns: np.ndarray, n_columns: int, summed: bool = True) -> sparse.csr_array:
        index = sparse.get_index_dtype(maxval=max(len(self.ids), len(self.starts)))
        kept = (columns >= 0).astype(index)[self.ids]
        indices = np.maximum(columns, 0).astype(index)[self.ids]
        shape = (len(self.starts) - 1, n_columns)
        table = sparse.csr_array((kept, indices, self.starts.astype(index)), shape=shape)
        table.eliminate_zeros()
        if summed:
            table.sum_duplicates()
        return table


def numbered(keys: Iterable[str | None]) -> tuple[np.ndarray, list[str]]:
    """A number for each key, or -1 for None, and the distinct keys in the order of the numbers."""
    number: defaultdict[str | None, int] = defaultdict(count().__next__, {None: -1})
    numbers = np.fromiter(map(number.__getitem__, keys), np.int32)
    return numbers, [key for key in number if key is not None]


def from_lists(documents: Iterable[list[str]]) -> Tokens:
    """The stream of documents that are split already."""
    number: defaultdict[str | None, int] = defaultdict(count().__next__)
    ids, starts = array("i"), array("q", [0])
    for document in documents:
        ids.extend(map(number.__getitem__, document))
        starts.append(len(ids))
    return Tokens(np.asarray(starts), np.asarray(ids), list(number))


def from_texts(
    texts: Iterable[str], language: str | None, *, gaps: bool, keeps_markup: bool = False,
    expressions: Sequence[str] = (),
) -> Tokens:  # fmt: skip
    """The stream that ``tokenize`` would give; with ``gaps``, also what stands between words.

    Arrow cuts the texts at white space, and only the distinct chunks meet the rules for words.
    """
    table = byte_table(language, blank=not gaps)
    if keeps_markup:
        arrays = map(_as_array, blocks_of(texts))
    else:
        arrays = map(all_without_markup, map(_as_array, blocks_of(map(unescaped, texts))))
    if expressions:
        folded = ([fold(text, language) for text in block.to_pylist()] for block in arrays)
        arrays = map(without_expressions, map(_as_array, folded), repeat(expressions))
    blocks = [_chunks(block, table) for block in arrays]
    merged = pa.concat_arrays([chunks.dictionary for _, chunks in blocks]).dictionary_encode()
    words_of_chunk, words = _words_of(merged.dictionary, language, gaps)
    starts, ids, first = [np.zeros(1, np.int64)], [], 0
    blocks.reverse()
    while blocks:  # each is let go when it is done
        cuts, chunks = blocks.pop()
        own = words_of_chunk.take(merged.indices.slice(first, len(chunks.dictionary)))
        first += len(own)
        spelt_out = own.take(chunks.indices)
        starts.append(starts[-1][-1] + spelt_out.offsets.to_numpy()[cuts[1:]])
        ids.append(spelt_out.values.to_numpy())
    return Tokens(np.concatenate(starts), np.concatenate(ids), words)


def blocks_of(texts: Iterable[str]) -> Iterator[list[str]]:
    """The texts in lists of about the same length in characters; at least one."""
    block: list[str] = []
    size = 0
    for part in slices(texts):
        ends = size + np.cumsum([*map(len, part)]) + np.arange(len(part))
        start = 0
        for cut in np.flatnonzero(np.diff(ends // _BLOCK_CHARACTERS, prepend=0)) + 1:
            yield block + part[start:cut]
            block, start = [], int(cut)
        block += part[start:]
        size = ends[-1] % _BLOCK_CHARACTERS
    yield block


def _as_array(block: list[str]) -> pa.Array:
    try:
        return pa.array(block, pa.large_string())
    except UnicodeEncodeError:  # half an emoji is no letter
        return pa.array([text.encode("utf-8", "replace") for text in block], pa.large_string())


def _chunks(block: pa.Array, table: bytes) -> tuple[np.ndarray, pa.DictionaryArray]:
    """Where each text's chunks start, and the chunks."""
    _, offsets, data = block.buffers()
    buffers = offsets, pa.py_buffer(data.to_pybytes().translate(table))
    split = pc.ascii_split_whitespace(pa.LargeStringArray.from_buffers(len(block), *buffers))
    return split.offsets.to_numpy(), split.values.dictionary_encode()


def _words_of(
    chunks: pa.Array, language: str | None, gaps: bool
) -> tuple[pa.LargeListArray, list[str | None]]:
    """The numbers of each chunk's words, and the words."""
    is_plain = pc.match_substring_regex(chunks, PLAIN_WORD).to_numpy(zero_copy_only=False)
    plain, others = chunks.filter(is_plain).to_pylist(), chunks.filter(~is_plain)
    end, first = 1, 2  # the numbers of a line feed and of the first word; a gap is 0
    number = defaultdict(count(first + len(plain)).__next__, zip(["", "\n", *plain], count()))
    found = [np.empty(0, np.int32)]
    for start in range(0, len(others), _BLOCK_CHUNKS):
        lines = "\n".join(others.slice(start, _BLOCK_CHUNKS).to_pylist()) + "\n"
        words = paired(words_and_gaps(lines, language)).dictionary_encode()
        numbers = np.fromiter(map(number.__getitem__, words.dictionary.to_pylist()), np.int32)
        found.append(numbers[words.indices.to_numpy()])
    ids = np.concatenate(found)
    kept = ids != end if gaps else ids > end
    lists = pa.LargeListArray.from_arrays(
        np.append(np.arange(len(plain) + 1), len(plain) + np.cumsum(kept)[ids == end]),
        np.append(np.arange(first, first + len(plain), dtype=np.int32), ids[kept]),
    )
    places = np.where(is_plain, np.cumsum(is_plain), len(plain) + np.cumsum(~is_plain)) - 1
    return lists.take(places), [None, None, *islice(number, first, None)]
