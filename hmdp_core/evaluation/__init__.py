"""Scores for any topic model: how it predicts, its topics' words, and whether they come back."""

from .completion import completion_perplexity, fold_in, perplexity_of, split_tokens
from .matching import stability
from .words import coherence, exclusivity, frex
from .words import top_columns as top_columns

__all__ = [
    "coherence",
    "completion_perplexity",
    "exclusivity",
    "fold_in",
    "frex",
    "perplexity_of",
    "split_tokens",
    "stability",
]
