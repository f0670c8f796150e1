"""Tallies of many ranges are exact, and do not go through everything for each range."""

from collections import Counter
from contextlib import ExitStack

import numpy as np
import pytest

from hmdp_core.stream import mapping, tallies


def tallied(pieces, as_keys=np.asarray):
    with ExitStack() as stack:
        items = mapping.LocalItems(lambda: pieces, stack)
        runs = tallies.tally(items, lambda piece: (as_keys(piece), np.ones(len(piece), int)), 2)
        return sorted(pair for run in runs for pair in zip(*run, strict=True))


@pytest.mark.parametrize("most", [5, 100, 1_000, 10_000])
@pytest.mark.parametrize("as_keys", [np.asarray, lambda piece: [*map(str, piece)]])
def test_counts_are_exact(monkeypatch, most, as_keys):
    monkeypatch.setattr(tallies, "MOST_KEYS", most)
    pieces = np.random.default_rng(0).integers(3_000, size=(20, 200))
    truth = Counter(key for piece in pieces for key in as_keys(piece))
    assert tallied(pieces, as_keys) == sorted(pair for pair in truth.items() if pair[1] > 1)


def test_eight_times_the_keys_are_not_64_times_the_work(monkeypatch):
    def counting(*args, read=mapping._unpickled):
        for item in read(*args):
            loads[-1] += 1
            yield item

    monkeypatch.setattr(tallies, "MOST_KEYS", 200)
    monkeypatch.setattr(mapping, "_unpickled", counting)
    loads = []
    for n_pieces in (32, 256):
        loads.append(0)
        tallied(np.arange(n_pieces * 100).reshape(n_pieces, 100))
    assert loads[1] < 16 * loads[0]
