"""Topic models for documents with a time, a place or a category.

>>> from hmdp_core import HMDP, Category, Timeline
>>> HMDP(n_topics=10, contexts=[Timeline("time"), Category("outlet")]).n_topics
10
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import baselines, datasets, evaluation, plots, voting
    from .contexts import Category, Cycle, Embedding, Network, Ordinal, Place, Tags, Timeline
    from .models import HDP, HMDP, LDA, MGTM, load
    from .topic_counts import compare_topic_counts

# A user who has no home at all, as in some containers, gets one that cannot be written. Otherwise
# cartopy fails to load, and numba trusts a cache in a folder named "~" in the working directory.
if os.path.expanduser("~") == "~":
    os.environ["HOME"] = os.devnull

__version__ = "0.5.0"
__all__ = [
    "HDP",
    "HMDP",
    "LDA",
    "MGTM",
    "Category",
    "Cycle",
    "Embedding",
    "Network",
    "Ordinal",
    "Place",
    "Tags",
    "Timeline",
    "baselines",
    "compare_topic_counts",
    "datasets",
    "evaluation",
    "load",
    "plots",
    "voting",
]


def __getattr__(name: str) -> Any:
    # Names load on first use, so that the command line starts without numba.
    if name in ("baselines", "datasets", "evaluation", "plots", "voting"):
        return import_module(f".{name}", __name__)
    if name == "compare_topic_counts":
        return getattr(import_module(".topic_counts", __name__), name)
    if name in __all__:
        layer = ".models" if name in ("HDP", "HMDP", "LDA", "MGTM", "load") else ".contexts"
        return getattr(import_module(layer, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
