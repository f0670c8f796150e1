"""Contexts: each turns a column of metadata into a graph of clusters (chapter 15)."""

from .base import Context
from .cycle import Cycle
from .embedding import Embedding
from .levels import Category, Network
from .lines import Ordinal, Timeline
from .place import Place
from .tags import Tags

__all__ = [
    "Category",
    "Context",
    "Cycle",
    "Embedding",
    "Network",
    "Ordinal",
    "Place",
    "Tags",
    "Timeline",
]
