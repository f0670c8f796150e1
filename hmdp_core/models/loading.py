"""Open a model file."""

import os
from typing import Any

from ..io.archive import read_archive
from ..io.fields import check_fields
from ..text import Vectorizer
from . import domains
from .base import give_vectorizer, model_from
from .hdp import HDP
from .hmdp import HMDP
from .lda import LDA
from .mgtm import MGTM
from .migration import migrate
from .saving import FORMAT, VERSION

MODELS: dict[str, Any] = {"HMDP": HMDP, "LDA": LDA, "HDP": HDP, "MGTM": MGTM}
FIRST_VERSION = 4  # the first that was released


def load(path: str | os.PathLike[str], *, vectorizer: Vectorizer | None = None) -> Any:
    """Read the model that ``save`` wrote. It has the same topics, weights and shares as before.

    A file holds no code. If the model read its texts with a function of yours, pass that as
    ``vectorizer``; it is tried on a sample. Without it the model takes tokens and counts only.

    Raises ValueError if the file is damaged, is not a model, or comes from a later release.

    Returns
    -------
    HMDP, MGTM, HDP or LDA
        The fitted model.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from hmdp_core import LDA, load
    >>> with TemporaryDirectory() as folder:
    ...     LDA(1).fit(["flu shots"]).save(f"{folder}/flu.hmdp")
    ...     load(f"{folder}/flu.hmdp")
    LDA(n_topics=1)
    """
    tree = read_archive(path)
    if not isinstance(tree, dict) or tree.get("format") != FORMAT:
        raise ValueError(f"{path} is not a saved model")
    if (version := tree.get("version")) not in range(FIRST_VERSION, VERSION + 1):
        early = version in range(FIRST_VERSION)
        raise ValueError(
            f"{path} has format version {version!r}, and this release reads {FIRST_VERSION} to "
            f"{VERSION}; {'fit the model again' if early else 'upgrade hmdp-core'}"
        )
    try:
        check_fields(tree, domains.MODEL, words=len(tree["vocabulary"]))
        migrate(tree)
        model = model_from(MODELS[tree["model"]], tree)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    except (LookupError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from None
    if vectorizer is not None:
        give_vectorizer(model, vectorizer)
    return model
