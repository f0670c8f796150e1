"""The chance that a voter decides a vote in which the others vote independently.

A *band* is the distribution of the yes weight so far, from the sum ``low`` upwards. It keeps only
the sums that are below the quota and can still reach it. Nothing is subtracted, so small chances
keep their digits and a voter who never decides gets exactly 0.
"""

import numpy as np
from numba import uint64

from .compiling import kernel


@kernel(fastmath={"contract"}, inline="always")
def _mix(
    out: np.ndarray, start: int, stop: int, band: np.ndarray, a: int, x: float, b: int, y: float
) -> None:
    """out[i] = x band[i + a] + y band[i + b]. Unsigned indices let the loop be vectorised."""
    for i in range(start, stop):
        out[uint64(i)] = x * band[uint64(i + a)] + y * band[uint64(i + b)]


@kernel(fastmath={"contract"})
def _absorb(
    band: np.ndarray,
    low: int,
    weights: np.ndarray,
    counts: np.ndarray,
    yes: np.ndarray,
    no: np.ndarray,
    waiting: int,
    needed: int,
    floor: float,
    stop: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Let groups of voters vote: f[y] <- no f[y] + yes f[y - w], once for each voter.

    Voters of weight ``waiting`` come after these. Ends of the band below ``floor`` are cut off.
    """
    coming = (weights * counts).sum()
    room = min(len(band) + coming, needed)
    out, spare = np.empty(room), np.empty(room)
    high, origin = low + len(band), low
    for g in range(len(weights)):
        w = weights[g]
        for _ in range(counts[g]):
            coming -= w
            base = max(low, needed - waiting - coming)
            size = min(high + w, needed) - base
            if high <= low or size <= 0 or stop[0]:
                return out[:0], low
            stays, moves = base - origin, base - origin - w
            overlap = min(max(min(low + w, high) - base, 0), size)
            beyond = min(max(max(low + w, high) - base, 0), size)
            _mix(out, 0, overlap, band, stays, no[g], stays, 0.0)
            if low + w < high:
                _mix(out, overlap, beyond, band, stays, no[g], moves, yes[g])
            else:
                out[overlap:beyond] = 0.0
            _mix(out, beyond, size, band, moves, 0.0, moves, yes[g])
            low, high, origin = base, base + size, base
            while low < high and out[low - base] < floor:
                low += 1
            while low < high and out[high - 1 - base] < floor:
                high -= 1
            band, out, spare = out, spare, out
    return band[low - origin : high - origin], low


@kernel()
def decisive(
    weights: np.ndarray,
    counts: np.ndarray,
    yes: np.ndarray,
    no: np.ndarray,
    needed: int,
    floors: np.ndarray,
    stop: np.ndarray,
) -> np.ndarray:
    """P(needed - w <= the others' yes weight < needed) for a voter of each group.

    ``yes``, ``no`` and the result are scenarios by groups. One half of the groups votes, and the
    other half is halved again. The band halves too, so all groups cost about as much as two.
    Once ``stop[0]`` is set, every band comes out empty, and the result is of no use.
    """
    before = np.zeros(len(weights) + 1, np.int64)
    for g in range(len(weights)):
        before[g + 1] = before[g] + weights[g] * counts[g]
    chances = np.zeros(yes.shape)
    others = counts - 1
    for r in range(len(yes)):
        # Each task names a band, the groups that vote into it, and the groups that are left.
        tasks = [(np.ones(1), 0, 0, 0, 0, len(weights))]
        while tasks:
            band, low, start, end, first, last = tasks.pop()
            voting = slice(start, end)
            band, low = _absorb(
                band,
                low,
                weights[voting],
                counts[voting],
                yes[r, voting],
                no[r, voting],
                before[last] - before[first],
                needed,
                floors[r],
                stop,
            )
            if len(band) == 0:
                continue
            if last - first == 1:
                w, own = weights[first], slice(first, last)
                band, low = _absorb(
                    band,
                    low,
                    weights[own],
                    others[own],
                    yes[r, own],
                    no[r, own],
                    w,
                    needed,
                    floors[r],
                    stop,
                )
                chances[r, first] = band[max(needed - w - low, 0) :].sum()
                continue
            middle = first + 1
            while middle < last - 1 and 2 * before[middle] < before[first] + before[last]:
                middle += 1
            tasks.append((band, low, first, middle, middle, last))
            tasks.append((band, low, middle, last, first, middle))
    return chances
