"""A model's topics as the data of pyLDAvis."""

from functools import cache
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

_NO_SHARE = 1e-9  # pyLDAvis divides by each topic's share


def prepared(
    topic_word: np.ndarray, sizes: np.ndarray, vocabulary: np.ndarray, **options: Any
) -> Any:
    """``pyLDAvis.prepare`` for topics that hold ``sizes`` tokens, kept in their order."""
    try:
        import pyLDAvis
    except ImportError as error:
        raise ImportError('this needs pyLDAvis: pip install "hmdp-core[ldavis]"') from error
    shares = sizes / sizes.sum()
    frequencies = shares @ topic_word
    # An empty topic keeps its place, so that the later ones keep their numbers. With the words of
    # the whole corpus it is a dot in the middle, and does not stretch the map.
    topic_word = np.where(sizes[:, None] > 0, topic_word, frequencies)
    defaults = {
        "sort_topics": False,
        "mds": _principal_coordinates,
        "n_jobs": 1,
        # Its page takes topic 0 for "none chosen", so it has to count from 1.
        "plot_opts": {"xlab": "PC1 (circle n is topic n − 1)", "ylab": "PC2"},
    }
    if options.get("sort_topics") or "start_index" in options:
        del defaults["plot_opts"]
    # It needs only the topics' sizes, so one document stands for them all.
    data = pyLDAvis.prepare(
        topic_word, [np.maximum(shares, _NO_SHARE)], [sizes.sum()], vocabulary.astype(str),
        frequencies * sizes.sum(), **defaults | options,
    )  # fmt: skip
    return _escaping()(*data)


@cache
def _escaping() -> type:
    """A class that can be made only once pyLDAvis is imported."""
    from pyLDAvis import PreparedData

    class Prepared(PreparedData):
        __qualname__ = "Prepared"

        def to_json(self) -> str:
            """pyLDAvis pastes this into a script, which a word such as </script> would end."""
            return str(super().to_json()).replace("<", r"\u003c")

    return Prepared


def __getattr__(name: str) -> type:
    """Lets pickle find the class."""
    if name != "Prepared":
        raise AttributeError(name)
    return _escaping()


def _principal_coordinates(topic_word: Any) -> np.ndarray:
    """pyLDAvis's own map. Its routine fails on one topic, and may give complex numbers."""
    squares = squareform(np.nan_to_num(pdist(topic_word, "jensenshannon"))) ** 4
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :2]
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
