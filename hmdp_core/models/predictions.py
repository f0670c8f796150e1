"""Words from a context, a context from words, and search."""

from .contextual import ContextModel


class Predictions(ContextModel):
    """Methods of the HMDP that ask a fitted model questions."""
