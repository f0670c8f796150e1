"""Which index predicts power? Scores and summaries of :func:`ballot_power`. Chapter 10."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import non_negative, one_of, refuse_rows, whole_number
from ..io.frames import as_pandas
from .approval import INDICES
from .fitting import fit_indices
from .history import History
from .predictions import ballot_power, held_out_power

_CLASSES = 100  # the thesis scores the weights 1 to 100
_FEW_CLOSE = 30  # a rule of thumb: a bootstrap needs some dozens of informative issues


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """How well each index predicts potential power. Print it to see the whole result.

    Attributes
    ----------
    table
        By index, with lower better: ``squared_error`` and ``perplexity`` as in the thesis's
        Table 2.1; ``log_loss``, the logarithm of the perplexity, which cannot overflow; and
        ``ruled_out``, the ballots whose outcome the index gave a probability of 0.
    gaps
        By index, how much higher its ``log_loss`` and ``squared_error`` are than those of the
        index ``against``: the ``gap``, and its 95% interval from ``low`` to ``high``. An interval
        that holds 0 leaves the order open. It is missing where a log loss is infinite.
    initiatives, close, close_issues, estimated
        The numbers of initiatives scored, of those in which some voter had potential power, of
        the issues that these belong to, and of the initiatives with estimated indices.

    Examples
    --------
    >>> from hmdp_core.voting import History, compare_indices
    >>> ballots = pd.DataFrame({"initiative": 1, "member": list("abc"), "weight": [5, 4, 2]})
    >>> history = History.from_tables(ballots.assign(vote=["yes", "no", "yes"]))
    >>> scores = compare_indices(history, indices=["shapley", "banzhaf"])
    >>> scores.against, scores.initiatives, scores.close
    ('banzhaf', 1, 1)
    """

    table: pd.DataFrame
    gaps: pd.DataFrame
    against: str
    initiatives: int
    close: int
    close_issues: int
    estimated: int

    def __repr__(self) -> str:
        lines = [
            f"{self.initiatives:,} initiatives; in {self.close:,} some voter had potential power.",
            self.table.to_string(float_format="{:.4g}".format),
            f"Gaps to {self.against}, with 95% intervals:",
            self.gaps.to_string(float_format="{:.3g}".format),
        ]
        if self.estimated:
            lines.append(f"Indices are estimates in {self.estimated:,} initiatives.")
        if self.close_issues < _FEW_CLOSE:
            lines.append(f"With close votes in {self.close_issues} issues, trust no interval far.")
        if np.isinf(self.table["log_loss"]).any():
            lines.append("An index ruled out what happened. For a finite score, set a floor.")
        return "\n".join(lines)


def _checked(power: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A frame of :func:`ballot_power`, and the names of the indices in it."""
    power = as_pandas(power)
    columns = {"issue", "initiative", "member", "weight", "potential", "exercised", "estimated"}
    if not isinstance(power, pd.DataFrame) or not columns <= set(power):
        raise ValueError("power must be the frame that voting.ballot_power(history) returns")
    names = [name for name in INDICES if name in power]
    for name in names:
        refuse_rows(power[name], ~power[name].between(0, 1), "is not a probability")
    return power, names


def _weight_classes(weight: pd.Series, edges: Sequence[float] | None) -> pd.Series:
    """The upper edge of each weight's class; missing for a weight outside all classes."""
    if edges is not None:
        limits = np.asarray(edges, float)
        if limits.ndim != 1 or len(limits) < 2 or not (np.diff(limits) > 0).all():
            raise ValueError("edges must be two or more rising weights, such as [0, 1, 10, 100]")
    elif not (weight > 0).any() or ((weight % 1 == 0).all() and weight.median() <= _CLASSES):
        limits = np.arange(_CLASSES + 1.0)
    else:
        steps = np.geomspace(weight[weight > 0].min(), weight.max(), _CLASSES + 1)
        limits = np.r_[0, np.unique(steps[1:])]
    upper = np.r_[np.nan, limits[1:], np.nan]
    return pd.Series(upper[np.searchsorted(limits, weight)], weight.index, name="weight")


def _means(power: pd.DataFrame, names: list[str], groups: pd.Series) -> pd.DataFrame:
    grouped = power[["potential", "exercised", *names]].groupby(groups)
    return pd.concat([grouped.size().rename("votes"), grouped.mean()], axis=1)


def power_by_weight(power: pd.DataFrame, edges: Sequence[float] | None = None) -> pd.DataFrame:
    """Mean power by class of weight, from a frame of :func:`ballot_power`.

    A class runs from above one of the ``edges`` up to the next, which names it. By default the
    classes are the weights 1 to 100, as in the thesis, and heavier ballots are left out. Weights
    that are fractional, or mostly above 100, get 100 classes of equal ratio that hold them all.

    Returns
    -------
    DataFrame
        By class: the number of ``votes``, and the means of ``potential``, ``exercised`` and each
        index.

    Examples
    --------
    >>> from hmdp_core.voting import History, ballot_power
    >>> ballots = pd.DataFrame({"initiative": 1, "member": list("abc"), "weight": [5, 4, 2]})
    >>> history = History.from_tables(ballots.assign(vote=["yes", "no", "yes"]))
    >>> power = ballot_power(history, {"banzhaf": {}})
    >>> power_by_weight(power, [0, 4, np.inf])["potential"].to_dict()
    {4.0: 0.5, inf: 1.0}
    """
    power, names = _checked(power)
    return _means(power, names, _weight_classes(power["weight"], edges))


def power_by_member(power: pd.DataFrame, more_than: int = 0) -> pd.DataFrame:
    """Mean power of the members with ``more_than`` votes, from a frame of :func:`ballot_power`.

    The rows are sorted by the last column: beta2, if it was computed. The thesis ranks the
    members with more than 100 votes.

    Returns
    -------
    DataFrame
        By member: the number of ``votes``, and the means of ``potential``, ``exercised`` and each
        index.

    Examples
    --------
    >>> from hmdp_core.voting import History, ballot_power
    >>> ballots = pd.DataFrame({"initiative": 1, "member": list("abc"), "weight": [5, 4, 2]})
    >>> history = History.from_tables(ballots.assign(vote=["yes", "no", "yes"]))
    >>> power_by_member(ballot_power(history, {"banzhaf": {}})).loc["b"].to_dict()
    {'votes': 1.0, 'potential': 0.0, 'exercised': 0.0, 'banzhaf': 0.5}
    """
    power, names = _checked(power)
    table = _means(power, names, power["member"])
    table = table[table["votes"] > whole_number("more_than", more_than, 0)]
    return table.sort_values(table.columns[-1], ascending=False, kind="stable")


def _scorer(
    power: pd.DataFrame, loss: np.ndarray, miss: np.ndarray, edges: Sequence[float] | None
) -> Callable[[np.ndarray], np.ndarray]:
    """A function from how often each issue counts to the log losses and the squared errors.

    It keeps totals by issue, so that a resample need not touch the ballots.
    """
    issue, issues = pd.factorize(power["issue"])
    issue_loss = pd.DataFrame(loss).groupby(issue).sum().to_numpy()
    issue_size = power["initiative"].groupby(issue).nunique().to_numpy()
    level, levels = pd.factorize(_weight_classes(power["weight"], edges))
    inside = level >= 0
    if not inside.any():
        raise ValueError("no ballot has a weight within the edges of the classes")
    cells, shape = (level[inside], issue[inside]), (len(levels), len(issues))
    columns = [np.ones(inside.sum()), *miss[inside].T]
    totals = sparse.vstack([sparse.csr_array((column, cells), shape) for column in columns])

    def scores(times: np.ndarray) -> np.ndarray:
        sums = (totals @ times).reshape(-1, len(levels))
        errors = ((sums[1:] / np.maximum(sums[0], 1)) ** 2).sum(axis=1)
        return np.array([times @ issue_loss / (times @ issue_size), errors])

    return scores


def score_indices(
    power: pd.DataFrame,
    *,
    against: str | None = None,
    edges: Sequence[float] | None = None,
    floor: float = 0.0,
    resamples: int = 1000,
    random_state: int | np.random.Generator | None = 0,
) -> Scores:
    """Score the indices in a frame of :func:`ballot_power` or :func:`held_out_power`.

    The squared error compares mean predicted and mean potential power, summed over the classes
    of :func:`power_by_weight`. The log loss is minus the log probability of each ballot's
    potential power, summed within an initiative and averaged over initiatives.

    Parameters
    ----------
    against
        The index to measure the gaps from; by default the one with the least log loss.
    edges
        The classes of weight, as in :func:`power_by_weight`.
    floor
        The least probability that an index is taken to give an outcome. With the default, 0, an
        index that rules out what happened has an infinite perplexity. Estimated indices are often
        exactly 0 or 1; ``1 / samples`` is a natural floor for them.
    resamples
        How often to redraw the issues for the intervals. Ballots of one issue are far from
        independent, so they are drawn together. The indices' parameters are not refitted.

    Returns
    -------
    Scores
        Each index's scores, and its gaps to one of them with their intervals.

    Examples
    --------
    >>> from hmdp_core.voting import History, ballot_power
    >>> ballots = pd.DataFrame({"initiative": 1, "member": list("abc"), "weight": [5, 4, 2]})
    >>> history = History.from_tables(ballots.assign(vote=["yes", "no", "yes"]))
    >>> scores = score_indices(ballot_power(history, {"banzhaf": {}}))
    >>> scores.table.loc["banzhaf", ["squared_error", "perplexity"]].round(6).tolist()
    [0.75, 8.0]
    """
    power, names = _checked(power)
    if not names or power.empty:
        raise ValueError("there is nothing to score without an index and a yes or no ballot")
    if non_negative("floor", floor) >= 0.5:
        raise ValueError(f"floor must be a probability below 0.5, not {floor!r}")
    whole_number("resamples", resamples, 1)
    predicted, happened = power[names].to_numpy(), power[["potential"]].to_numpy(bool)
    chance = np.where(happened, predicted, 1 - predicted)
    infinite = (chance.min(axis=0) == 0) & (floor == 0)
    # An infinite loss cannot be resampled. It counts as 0 until the intervals are known.
    loss = -np.log(np.where(infinite, 1, chance.clip(floor, 1 - floor)))
    n_issues, scores = power["issue"].nunique(), _scorer(power, loss, predicted - happened, edges)
    rng = np.random.default_rng(random_state)
    draws = (rng.integers(n_issues, size=n_issues) for _ in range(resamples))
    again = np.array([scores(np.bincount(draw, minlength=n_issues)) for draw in draws])
    log_loss, squared_error = found = scores(np.ones(n_issues))
    log_loss[infinite] = np.inf

    base = log_loss.argmin() if against is None else names.index(one_of("against", against, names))
    interval = np.quantile(again - again[:, :, [base]], [0.025, 0.975], axis=0)
    interval[:, 0, infinite | infinite[base]] = np.nan
    with np.errstate(over="ignore", invalid="ignore"):
        perplexity, gap = np.exp(log_loss), found - found[:, [base]]
    gaps = {
        score: pd.DataFrame(np.c_[gap[row], interval[:, row].T], names, ["gap", "low", "high"])
        for row, score in enumerate(["log_loss", "squared_error"])
    }
    table = {
        "squared_error": squared_error,
        "perplexity": perplexity,
        "log_loss": log_loss,
        "ruled_out": (chance == 0).sum(axis=0),
    }
    close = power[power["potential"]]
    return Scores(
        table=pd.DataFrame(table, names),
        gaps=pd.concat(gaps, axis=1),
        against=names[base],
        initiatives=power["initiative"].nunique(),
        close=close["initiative"].nunique(),
        close_issues=close["issue"].nunique(),
        estimated=power.loc[power["estimated"], "initiative"].nunique(),
    )


def compare_indices(
    history: History,
    *,
    folds: int | None = None,
    method: str = "likelihood",
    indices: Sequence[str] = INDICES,
    samples: int | None = None,
    floor: float = 0.0,
    random_state: int | np.random.Generator | None = 0,
) -> Scores:
    """The thesis's Table 2.1 for any history: fit the indices, compute them and score them.

    By default they are fitted and scored on all votes. With ``folds``, every issue is scored as a
    held-out one. The other options are those of the steps: :func:`fit_indices`,
    :func:`ballot_power` or :func:`held_out_power`, and :func:`score_indices`.

    Returns
    -------
    Scores
        Each index's scores, and its gaps to one of them with their intervals.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": list("abc"), "weight": [5, 4, 2]})
    >>> history = History.from_tables(ballots.assign(vote=["yes", "no", "yes"]))
    >>> scores = compare_indices(history, indices=["shapley", "banzhaf"])
    >>> scores.table["perplexity"].round(6).to_dict()
    {'shapley': 13.5, 'banzhaf': 8.0}
    """
    rng = np.random.default_rng(random_state)
    if folds is None:
        fitted = fit_indices(history, method, indices=indices)
        power = ballot_power(history, fitted, samples=samples, random_state=rng)
    else:
        power = held_out_power(
            history, folds, method=method, indices=indices, samples=samples, random_state=rng
        )
    return score_indices(power, floor=floor, random_state=rng)
