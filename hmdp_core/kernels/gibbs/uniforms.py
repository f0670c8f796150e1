"""Random numbers by their position in a stream, so that threads can draw them in any order.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). A *key* names a stream.
"""

import numpy as np
from numba import uint64

from ..compiling import inlined

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def new_key(rng: np.random.Generator) -> np.uint64:
    """A stream that has not been used."""
    return np.uint64(rng.bit_generator.random_raw())


@inlined
def bits(key: np.uint64, position: np.uint64) -> np.uint64:
    """64 random bits, which can be a key in turn."""
    z = key + position * _STEP
    z = (z ^ (z >> uint64(30))) * _FIRST
    z = (z ^ (z >> uint64(27))) * _SECOND
    return z ^ (z >> uint64(31))


@inlined
def uniform(key: np.uint64, position: np.uint64) -> float:
    """From [0, 1)."""
    return np.int64(bits(key, position) >> uint64(11)) * 2.0**-53
