"""Time to quality, from ladders: fits with rising budgets, as rows of seconds and perplexity."""

import numpy as np
import pandas as pd

TOLERANCE = 1.01  # a model has a peer's quality when it is within 1% of that peer's perplexity


def own_quality(fits: pd.DataFrame) -> tuple[float, float]:
    """A peer's time to come within 1% of its best perplexity, and that best. Medians over seeds.

    The time is interpolated on log scales, between the first budget that had the quality and the
    one before it.
    """
    ladder = np.log(fits.groupby("budget")[["seconds", "perplexity"]].median().to_numpy())
    best = ladder[:, 1].min()
    first = int(np.argmax(ladder[:, 1] <= best + np.log(TOLERANCE)))
    around = ladder[[first, max(first - 1, 0)]]
    seconds = np.interp(best + np.log(TOLERANCE), around[:, 1], around[:, 0])
    return float(np.exp(seconds)), float(np.exp(best))


def time_to(fits: pd.DataFrame, best: float) -> float:
    """The median over seeds of our quickest whole fit within 1% of ``best``; infinite if none."""
    seconds = fits["seconds"].astype(float).where(fits["perplexity"] <= TOLERANCE * best, np.inf)
    return float(seconds.groupby(fits["seed"]).min().median())


def times_sooner(ours: pd.DataFrame, theirs: pd.DataFrame) -> float:
    seconds, best = own_quality(theirs)
    return seconds / time_to(ours, best)


def as_ratio(ratio: float) -> str:
    return "never" if ratio == 0 else f"{ratio:.{int(ratio < 9.95)}f}"
