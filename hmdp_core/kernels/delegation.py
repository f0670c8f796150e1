"""Chains of delegation, followed once for each member and issue."""

import numpy as np
from numba import njit

from .compiling import kernel

NOBODY = -1


@njit(inline="always")
def _chain_end(
    member: int, issue: int, trustee: np.ndarray, state: np.ndarray, path: np.ndarray
) -> int:
    """Who votes for ``member``. The answer is kept for everyone on the way, so no link is
    followed twice."""
    delegating, chosen, settled, end = state[0], state[1], state[2], state[3]
    length = 0
    while member != NOBODY and settled[member] != issue and delegating[member] == issue:
        # A walk that comes back here has run in a cycle, and finds that nobody votes.
        settled[member], end[member] = issue, NOBODY
        path[length] = member
        length += 1
        member = trustee[chosen[member]]
    found = end[member] if member != NOBODY and settled[member] == issue else NOBODY
    for step in range(length):
        end[path[step]] = found
    return found


@kernel()
def represented(
    truster: np.ndarray,
    trustee: np.ndarray,
    period: np.ndarray,
    scopes: np.ndarray,
    time: np.ndarray,
    voter: np.ndarray,
    voters: np.ndarray,
    entitled: np.ndarray,
    rolls: np.ndarray,
    members: int,
) -> np.ndarray:
    """A row for each member whom a direct voter represents in an issue.

    Issue i takes the delegations in the ranges ``scopes[i]``, broadest first and each sorted by
    start, whose ``period`` holds ``time[i]``. The range ``voters[i]`` of ``voter`` voted in person,
    and the range ``rolls[i]`` of ``entitled`` has a vote. A row of the result holds the positions
    of the delegation, of the delegate in ``voter`` and of the truster in ``entitled``.
    """
    state = np.full((4, members), NOBODY)
    delegating, chosen, settled, end = state[0], state[1], state[2], state[3]
    entry = np.full(members, NOBODY)
    trusters, path = np.empty(members, np.int64), np.empty(members, np.int64)
    found, size = np.empty((members, 3), np.int64), 0
    for issue in range(len(time)):
        first, last = rolls[issue]
        if issue == 0 or first != rolls[issue - 1, 0] or last != rolls[issue - 1, 1]:
            for position in range(first, last):
                entry[entitled[position]] = position
        for position in range(voters[issue, 0], voters[issue, 1]):
            settled[voter[position]], end[voter[position]] = issue, position
        count = 0
        for level in range(scopes.shape[1]):
            for row in range(scopes[issue, level, 0], scopes[issue, level, 1]):
                if period[row, 0] > time[issue]:
                    break
                member = truster[row]
                if (
                    time[issue] < period[row, 1]
                    and first <= entry[member] < last
                    and settled[member] != issue
                ):
                    if delegating[member] != issue:
                        trusters[count] = member
                        count += 1
                    delegating[member], chosen[member] = issue, row
        if size + count > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        for member in trusters[:count]:
            delegate = _chain_end(member, issue, trustee, state, path)
            if delegate != NOBODY:
                found[size, 0], found[size, 1] = chosen[member], delegate
                found[size, 2] = entry[member]
                size += 1
    return found[:size]
