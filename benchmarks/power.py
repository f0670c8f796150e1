"""Time the power indices against ``powerindices`` and ``powerindex``, and compare the answers.

python -m benchmarks.power
"""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import median
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
import powerindex
import powerindices

from hmdp_core import voting

SEEDS = range(3)
WEIGHTS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "1 to 10": lambda rng, voters: rng.integers(1, 11, voters),
    "1 to 100": lambda rng, voters: rng.integers(1, 101, voters),
    "delegated": lambda rng, voters: rng.zipf(2, voters).clip(max=150),
}
Solver = Callable[[list[int], int], Any]


def ours(index: str, weights: list[int], needed: int) -> np.ndarray:
    return getattr(voting, index)(weights, needed=needed)


def all_five(weights: list[int], needed: int) -> pd.DataFrame:
    return voting.power_table(weights, needed=needed)


def by_powerindices(index: str, weights: list[int], needed: int) -> list[float]:
    compute = {"shapley": powerindices.compute_ssi, "banzhaf": powerindices.compute_pbi}[index]
    with warnings.catch_warnings(action="ignore"):  # its 64-bit counts overflow
        return compute(needed, weights)


def by_powerindex(index: str, weights: list[int], needed: int) -> list[float]:
    game = powerindex.Game(needed, weights=weights)
    name = {"shapley": "shapley_shubik", "banzhaf": "banzhaf"}[index]
    getattr(game, f"calc_{name}")()
    return getattr(game, name)


def timed(solve: Solver, kind: str, voters: int) -> tuple[float, np.ndarray]:
    """The median CPU seconds over seeded majority games, and the answers."""
    seconds, answers = [], []
    for seed in SEEDS:
        weights = WEIGHTS[kind](np.random.default_rng(seed), voters).tolist()
        needed, start = sum(weights) // 2 + 1, process_time()
        answers.append(solve(weights, needed))
        seconds.append(process_time() - start)
    return median(seconds), np.array(answers, float)


def side_by_side() -> None:
    print("| Index | Peer | Voters | Weights | Peer, ms | Ours, ms | Ratio | Largest difference |")
    print("|---|---|--:|---|--:|--:|--:|--:|")
    peers = {"powerindices": by_powerindices, "powerindex": by_powerindex}
    for index, (name, peer), kind in product(("shapley", "banzhaf"), peers.items(), WEIGHTS):
        # From 171 voters on, powerindex raises an OverflowError.
        voters = 170 if (index, name) == ("shapley", "powerindex") else 200
        theirs, answer = timed(partial(peer, index), kind, voters)
        seconds, power = timed(partial(ours, index), kind, voters)
        if name == "powerindex":
            power /= power.sum(axis=1, keepdims=True)
        print(
            f"| {index.title()} | {name} | {voters} | {kind} | {1e3 * theirs:,.0f} | "
            f"{1e3 * seconds:.2f} | {theirs / seconds:,.0f} | {abs(answer - power).max():.0e} |",
            flush=True,
        )


def growth() -> None:
    print("| Weights | powerindices, Shapley, 100 voters | Ours, all five, 100 | 1,000 | 10,000 |")
    print("|---|--:|--:|--:|--:|")
    for kind in WEIGHTS:
        times = [timed(partial(by_powerindices, "shapley"), kind, 100)[0]]
        times += [timed(all_five, kind, voters)[0] for voters in (100, 1_000, 10_000)]
        print(f"| {kind} |", " | ".join(f"{1e3 * t:,.0f} ms" for t in times), "|", flush=True)


def main() -> None:
    all_five([1, 2, 3], 4)  # loads the kernel
    side_by_side()
    print()
    growth()


if __name__ == "__main__":
    main()
