"""Topic shares by cluster, and differences between groups, with intervals."""

import numpy as np

from .contextual import ContextModel
from .pcsvb.batch import Corpus


class Findings(ContextModel):
    """``_summary`` holds what ``prevalence`` needs of the training documents, if they are known."""

    _summary: dict[str, np.ndarray] | None

    def _summarise(self, corpus: Corpus) -> dict[str, np.ndarray] | None:
        return None
