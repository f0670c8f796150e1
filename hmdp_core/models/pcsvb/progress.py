"""Watches the monitored perplexity: when to take longer steps, when to stop, and what to keep."""

from copy import deepcopy

import numpy as np

from .batch import BOLD, GENTLE
from .state import State

PATIENCE = 36  # sweeps over which convergence is judged
STALL_SWEEPS, STALL_GAIN = 12, 0.03  # gentle steps have stalled when they gain less than this
LEVEL_GAIN = 0.01  # over PATIENCE sweeps; from here on, topics may be merged
MELTED = 0.005  # perplexity above the best, from which a state is not worth merging
MERGER_COST = 0.01  # a model with 1/e as many topics may have this much more perplexity


class Progress:
    """Gentle steps come first. When they stall, a held-out fit tries bold ones.

    Bold steps shake short documents out of poor optima, but they can melt weak structure. So they
    go on only if they help at once, and the fit ends on the state with the best perplexity.
    """

    def __init__(self, state: State, tol: float) -> None:
        self.state, self.tol = state, tol
        self.steps, self.may_merge, self.converged = GENTLE, False, False
        self._bold_since = self._merged_at = self._next_merger = 0
        self._merged_enough = False
        self._zeta = state.zeta.copy()
        self._best: State | None = None
        self._best_perplexity = np.inf

    def record(self, sweeps: int, perplexity: float, words: np.ndarray, *, may_keep: bool) -> None:
        """``words`` are the counts that were scored. ``perplexity`` is NaN if nothing could be."""
        state = self.state
        state.history.append((sweeps, perplexity))
        if state.held_out and may_keep and perplexity < self._best_perplexity:
            self._best = deepcopy(state, {id(state.main.words): words.copy()})
            self._best_perplexity = perplexity
        elif self._bold_since and state.history[-2][0] == self._bold_since:
            self.steps = GENTLE
        if self._best and not self._bold_since and self._stalled(STALL_SWEEPS, STALL_GAIN):
            self.steps, self._bold_since = BOLD, sweeps
        # The thesis's ζ creeps on long after the perplexity has settled.
        settled = state.held_out or np.abs(state.zeta - self._zeta).max() < 0.003
        self._zeta = state.zeta.copy()
        waited = sweeps >= self._bold_since + PATIENCE
        self.converged = bool(
            self.tol
            and settled
            and waited
            and sweeps >= self._merged_at + PATIENCE
            and self._stalled(PATIENCE, self.tol)
        )

        # Until the fit has levelled off, topics may look alike that have yet to part.
        levelled = waited and sweeps >= self._next_merger and self._stalled(PATIENCE, LEVEL_GAIN)
        self.may_merge = (self.converged or levelled) and not self._merged_enough

    def note_mergers(self, before: int, after: int, room: float) -> None:
        """The topics that are left need sweeps. If they then predict worse, the fit goes back."""
        sweeps = self.state.history[-1][0]
        self._next_merger = sweeps + 2 * PATIENCE * (after == before)
        if after < before:
            self.converged, self._merged_at = False, sweeps
            self._best_perplexity *= (before / after) ** (MERGER_COST * room)
            self._merged_enough = after > 0.9 * before  # or real text would trickle on for ever
            if not self._merged_enough:
                self.steps = GENTLE  # bold steps may melt the topics that are left

    def undo_melting(self) -> bool:
        """Go back to the best state if bold steps have made this one clearly worse."""
        if not (self._best and self.state.history[-1][1] > (1 + MELTED) * self._best_perplexity):
            return False
        vars(self.state).update(vars(deepcopy(self._best)), history=self.state.history)
        self.steps = GENTLE
        return True

    def finish(self, words: np.ndarray) -> None:
        """Leave the best state in place, or else the last one with these counts."""
        self.state.main.words = words
        if self._best:
            vars(self.state).update(vars(self._best), history=self.state.history)

    def _stalled(self, window: int, gain: float) -> bool:
        sweeps, perplexities = np.transpose(self.state.history)
        recent = sweeps > sweeps[-1] - window
        if recent.all() or sweeps[-1] < 2 * window:
            return False
        return not perplexities[recent].min() < perplexities[~recent].min() * (1 - gain)
