"""Which topics a fit to other such documents would probably not find again."""

import numpy as np
import pandas as pd
from scipy import sparse

from .fitted import Fitted

LEAST_TOKENS = 1_000


def unstable_topics(
    fitted: Fitted, counts: sparse.csr_array, table: pd.DataFrame, n_jobs: int | None
) -> np.ndarray:
    """Those of the topics shown, the least stable first."""
    topics = fitted.shown
    tokens = fitted.curated.topic_shares[topics] * counts.sum()
    order = np.argsort(tokens, kind="stable")
    return np.asarray(topics[order][tokens[order] < LEAST_TOKENS])
