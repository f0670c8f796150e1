"""Time the power indices against ``powerindices`` and ``powerindex``, and compare the answers."""

import warnings
from collections.abc import Callable, Iterator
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

from .harness import Options, as_markdown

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


def side_by_side() -> Iterator[dict[str, Any]]:
    peers = {"powerindices": by_powerindices, "powerindex": by_powerindex}
    for index, (name, peer), kind in product(("shapley", "banzhaf"), peers.items(), WEIGHTS):
        # From 171 voters on, powerindex raises an OverflowError.
        voters = 170 if (index, name) == ("shapley", "powerindex") else 200
        theirs, answer = timed(partial(peer, index), kind, voters)
        seconds, power = timed(partial(ours, index), kind, voters)
        if name == "powerindex":
            power /= power.sum(axis=1, keepdims=True)
        yield {
            "Index": index.title(),
            "Peer": name,
            "Voters": voters,
            "Weights": kind,
            "Peer, ms": f"{1e3 * theirs:,.0f}",
            "Ours, ms": f"{1e3 * seconds:.2f}",
            "Ratio": f"{theirs / seconds:,.0f}",
            "Largest difference": f"{abs(answer - power).max():.0e}",
        }


def growth() -> Iterator[dict[str, str]]:
    peer = partial(by_powerindices, "shapley")
    for kind in WEIGHTS:
        times = {"powerindices, Shapley, 100 voters": timed(peer, kind, 100)[0]}
        times |= {
            f"Ours, all five, {n:,}": timed(all_five, kind, n)[0] for n in (100, 1_000, 10_000)
        }
        yield {"Weights": kind} | {name: f"{1e3 * t:,.0f} ms" for name, t in times.items()}


def run(_: Options) -> str:
    all_five([1, 2, 3], 4)  # loads the kernel
    return f"{as_markdown(side_by_side(), ['Peer', 'Weights'])}\n{as_markdown(growth())}"
