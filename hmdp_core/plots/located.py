"""What the maps read from a model: where its documents lie, and the topics expected there."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from ..checks import one_of
from ..contexts import Place
from ..contexts.place import coordinates
from ..io.frames import as_table

_ROWS_AT_ONCE = 20_000  # bounds the memory that the rows' priors take


class Located:
    """The rows of ``metadata`` that have coordinates, and the region of each, counted from 0."""

    def __init__(self, model: Any, metadata: pd.DataFrame, name: str | None) -> None:
        self.model, self.place = model, _place_of(model, name)
        nodes = self.place.groups(metadata := as_table(metadata))
        if not len(self.place.centres_):
            raise ValueError("the place has no regions: it was fitted to rows without coordinates")
        if not (nodes > 0).any():
            raise ValueError("no row of the metadata has both a latitude and a longitude")
        self.rows, self.regions = metadata[nodes > 0], nodes[nodes > 0] - 1
        columns = self.place.latitude, self.place.longitude
        self.latitude, self.longitude = coordinates(self.rows, *columns).T
        self.sizes = np.bincount(self.regions, minlength=len(self.place.centres_))

    def links(self) -> sparse.coo_array:
        """Each pair of neighbouring regions, once."""
        return sparse.coo_array(sparse.triu(self.place.graph()[1:, 1:], k=1))

    def topic_shares(self) -> np.ndarray:
        """Regions by topics: the prior mean of θ, averaged over the region's rows."""
        if isinstance(self.model, Place):
            raise TypeError("a map of topics needs a fitted model, not only its Place")
        chosen = np.arange(len(self.regions))
        if len(self.model.contexts_) == 1:  # then a region's rows all have the same prior
            chosen = np.unique(self.regions, return_index=True)[1]
        sums = np.zeros((len(self.sizes), len(self.model.topic_word_)))
        for start in range(0, len(chosen), _ROWS_AT_ONCE):
            rows = chosen[start : start + _ROWS_AT_ONCE]
            prior = self.model.topic_prior(self.rows.iloc[rows])
            members = 1 / prior.sum(axis=1), (self.regions[rows], np.arange(len(rows)))
            sums += sparse.csr_array(members, shape=(len(sums), len(rows))) @ prior
        return sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-300)


def _place_of(model: Any, name: str | None) -> Place:
    if not hasattr(model, "fit"):
        raise TypeError(f"a map needs a fitted model or Place first, not {type(model).__name__}")
    check_is_fitted(model)
    contexts = {model.name_: model} if isinstance(model, Place) else getattr(model, "contexts_", {})
    places = {key: context for key, context in contexts.items() if isinstance(context, Place)}
    if not places:
        raise ValueError("the model has no Place context, so there is nothing to map")
    if name is None:
        if len(places) > 1:
            raise ValueError(f"the model has the places {list(places)}; choose one with name=")
        name = next(iter(places))
    one_of("name", name, places)
    return places[name]
