"""Two-word phrases: which pairs belong together, and how they are joined."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from .tokens import Keys, Tokens, numbered

Pair: TypeAlias = tuple[str, str]

LEAST_COUNT = 5
LEAST_NPMI = 0.5  # 0 is chance, and 1 is two words that never occur apart


def are_strong(
    together: np.ndarray, first: np.ndarray, second: np.ndarray, n_tokens: int
) -> np.ndarray:
    """Which pairs are phrases, by their counts and those of their two words."""
    joint, chance = together / n_tokens, first / n_tokens * second / n_tokens
    return np.asarray(np.log(joint / chance) >= LEAST_NPMI * -np.log(joint))


def joined(tokens: Tokens, keys: Keys, pairs: Sequence[Pair]) -> tuple[Tokens, Keys]:
    """The stream with one token for each of the pairs. Of two that overlap, the first is taken."""
    if not pairs:
        return tokens, keys
    parts = {part for pair in pairs for part in pair}
    numbers, terms = numbered(key if key in parts else None for key in keys)
    number = {term: i for i, term in enumerate(terms)}
    wanted = [number[a] * len(terms) + number[b] for a, b in pairs if a in number and b in number]
    places, codes = neighbours(tokens, numbers[tokens.ids], len(terms))
    places = places[np.isin(codes, wanted)]
    starts_run = np.diff(places, prepend=-2) > 1
    places = places[(places - places[starts_run][np.cumsum(starts_run) - 1]) % 2 == 0]

    ids, words, gap = tokens.ids.copy(), tokens.words, len(tokens.words)
    spellings, which = np.unique(ids[places] * np.int64(gap) + ids[places + 1], return_inverse=True)
    ids[places], ids[places + 1] = gap + 1 + which, gap
    found = [divmod(spelling, gap) for spelling in spellings.tolist()]
    return (
        Tokens(tokens.starts, ids, [*words, None, *(f"{words[a]} {words[b]}" for a, b in found)]),
        [*keys, None, *(f"{keys[a]} {keys[b]}" for a, b in found)],
    )


def neighbours(tokens: Tokens, stream: np.ndarray, n_terms: int) -> tuple[np.ndarray, np.ndarray]:
    """Where a term is followed by another in its document, and a number for the two."""
    first, second = stream[:-1], stream[1:]
    follows = (first >= 0) & (second >= 0) & (first != second)
    follows[tokens.starts[(tokens.starts > 0) & (tokens.starts < len(stream))] - 1] = False
    return np.flatnonzero(follows), first[follows] * np.int64(n_terms) + second[follows]
