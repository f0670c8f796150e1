"""What the choice of words rests on: counts that add up over the pieces of a corpus."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import phrases
from .phrases import Pair
from .tokens import Keys, Tokens, numbered
from .unspaced import is_unspaced

ALL = "\x1f"  # the key under which all tokens are counted

Counts: TypeAlias = tuple[list[Any], np.ndarray]  # the keys are words, or pairs of them
# ``tally(counts_of, least, pairs, *args)`` gives runs of the keys that add up to ``least``, from
# ``counts_of(piece.joined(pairs), floor, *args)``, which may leave out what is below its floor.
Tally: TypeAlias = Callable[..., Iterable[Counts]]


class Words(NamedTuple):
    """A piece of a corpus as tokens, and what each token is counted as."""

    tokens: Tokens
    keys: Keys
    texts: bool

    def joined(self, pairs: tuple[Pair, ...]) -> "Words":
        return Words(*phrases.joined(self.tokens, self.keys, pairs), self.texts)


def one_piece(joined: Callable[[tuple[Pair, ...]], Words]) -> Tally:
    """A corpus in memory is a stream of one piece, whose counts are the sums already."""
    return lambda counts_of, least, pairs, *args: [counts_of(joined(pairs), least, *args)]


def uses_of(tally: Tally, words: Collection[str]) -> dict[str, int]:
    """How often the texts have each of these words, and ``ALL`` words."""
    return _summed(tally(_listed, 1, (), words))


def spread_of(
    tally: Tally, min_df: int, pairs: tuple[Pair, ...], only: Collection[str] | None = None
) -> dict[str, int]:
    """The keys that are in ``min_df`` documents or more, and in how many."""
    return _summed(tally(_spread, min_df, pairs, only))


def forms_of(tally: Tally, pairs: tuple[Pair, ...], keys: set[str]) -> dict[Pair, int]:
    """How often each word with one of these keys is used, by the word and its key."""
    return _summed(tally(_forms, 0, pairs, keys))


def commonest_forms(forms: dict[Pair, int], wanted: set[str]) -> set[str]:
    """For each wanted key its commonest word; in a tie the shortest, and then the first."""
    best: dict[str, tuple[int, int, str]] = {}
    for (word, key), n in forms.items():
        rank = (-n, len(word), word)
        best[key] = min(best.get(key, rank), rank)
    return {best[key][2] for key in wanted}


def find_pairs(tally: Tally, min_df: int, overlapping: bool) -> tuple[Pair, ...]:
    """The phrases. Scripts without spaces have none, if they are in ``overlapping`` pairs."""
    least, pairs = max(phrases.LEAST_COUNT, min_df), []
    alone = _summed(tally(_uses, least, (), overlapping))
    for found, together in tally(_neighbours, least, (), alone.keys() - {ALL}):
        first, second = (np.array([alone[pair[side]] for pair in found]) for side in (0, 1))
        strong = phrases.are_strong(together, first, second, alone.get(ALL, 1))
        pairs += [found[i] for i in np.flatnonzero(strong)]
    pairs.sort()
    while pairs:  # a phrase too rare for the vocabulary would take its two words with it
        kept = spread_of(tally, min_df, tuple(pairs), set(map(" ".join, pairs)))
        if len(kept) == len(pairs):
            break
        pairs = [pair for pair in pairs if " ".join(pair) in kept]
    return tuple(pairs)


def _summed(runs: Iterable[Counts]) -> dict[Any, int]:
    return {key: n for keys, counts in runs for key, n in zip(keys, counts.tolist(), strict=True)}


def _above(floor: int, keys: list[Any], counts: np.ndarray) -> Counts:
    kept = np.flatnonzero(counts >= floor)
    return [keys[i] for i in kept.tolist()], counts[kept]


def _listed(piece: Words, floor: int, wanted: Collection[str]) -> Counts:
    words, uses = piece.tokens.words, piece.tokens.uses()
    kept = [i for i, word in enumerate(words) if word in wanted]
    total = uses.sum() - uses[:1].sum()  # the first is the gap
    return _above(floor, [*(words[i] for i in kept), ALL], np.append(uses[kept], total))


def _spread(piece: Words, floor: int, only: Collection[str] | None) -> Counts:
    keys = piece.keys if only is None else [key if key in only else None for key in piece.keys]
    return _above(floor, *piece.tokens.spread(keys))


def _forms(piece: Words, floor: int, wanted: set[str]) -> Counts:
    words, keys = piece.tokens.words, piece.keys
    kept = [i for i, key in enumerate(keys) if key and key in wanted and words[i]]
    return [(words[i], keys[i]) for i in kept], piece.tokens.uses()[kept]


def _uses(piece: Words, floor: int, overlapping: bool) -> Counts:
    numbers, terms = numbered(
        None if overlapping and key and is_unspaced(key) else key for key in piece.keys
    )
    uses = np.bincount(numbers + 1, piece.tokens.uses(), 1)[1:].astype(int)
    return _above(floor, [*terms, ALL], np.append(uses, uses.sum()))


def _neighbours(piece: Words, floor: int, frequent: set[str]) -> Counts:
    numbers, terms = numbered(key if key in frequent else None for key in piece.keys)
    codes = phrases.neighbours(piece.tokens, numbers[piece.tokens.ids], len(terms))[1]
    codes, together = np.unique(codes, return_counts=True)
    pairs = (divmod(code, len(terms)) for code in codes[together >= floor].tolist())
    return [(terms[a], terms[b]) for a, b in pairs], together[together >= floor]
