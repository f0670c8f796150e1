"""What the models with contexts share: their checks, and the tables of clusters and links."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..analysis import clusters
from ..analysis.fitted import Fitted
from ..contexts import Context
from . import saving
from .base import TopicModel


class ContextModel(TopicModel):
    """A model that needs metadata, a row for each document."""

    contexts: Sequence[Context]
    contexts_: dict[str, Context]

    def cluster_topics(self, name: str) -> pd.DataFrame:
        """π^c: the topic weights of each cluster of a context, by its label.

        Returns
        -------
        DataFrame
            Clusters by topics; rows sum to 1.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> texts, posts = ["goal match", "vote law"] * 50, pd.DataFrame({"desk": ["A", "B"] * 50})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(texts, posts)
        >>> main = model.cluster_topics("desk").idxmax(axis=1)
        >>> main.index.tolist(), bool(main["A"] != main["B"])
        (['(missing)', 'A', 'B'], True)
        """
        check_is_fitted(self)
        return clusters.cluster_topics(self.fitted_, name)

    def parent_weights(self, name: str) -> pd.DataFrame:
        """η: how much each group of a context takes from each parent, a row for each edge.

        Returns
        -------
        DataFrame
            ``group``, ``parent`` and ``weight``. A group's weights sum to 1.

        Examples
        --------
        >>> from hmdp_core import HMDP, Network
        >>> papers = pd.DataFrame({"paper": ["a", "b"]})
        >>> model = HMDP(1, [Network("paper", {"b": ["a"]})]).fit(["flu", "flu shots"], papers)
        >>> weights = model.parent_weights("paper").query("group == 'b'")
        >>> weights["parent"].tolist(), round(float(weights["weight"].sum()), 3)
        (['a', 'b'], 1.0)
        """
        check_is_fitted(self)
        return clusters.parent_weights(self.fitted_, name)

    def _adopt(
        self, fitted: Fitted, concentrations: dict[str, float], history: dict[int, float]
    ) -> None:
        super()._adopt(fitted, concentrations, history)
        self.contexts_ = fitted.contexts

    def _plain_contexts(self) -> dict[str, Any]:
        self._check_unchanged()
        return {"contexts": saving.plain_contexts(self.contexts_.values())}

    def _matching(self, metadata: object, n_documents: int) -> pd.DataFrame:
        if metadata is None and (names := [context.name_ for context in self._contexts_in_use()]):
            raise ValueError(
                f"the contexts {names} need metadata: a pandas DataFrame, or one of polars or "
                "pyarrow, with a row a document. Beside labels, as in a pipeline, pass it "
                "as metadata="
            )
        return super()._matching(metadata, n_documents)

    def _check_params(self) -> None:
        super()._check_params()
        if not isinstance(self.contexts, Sequence) or not all(
            isinstance(context, Context) for context in self.contexts
        ):
            raise TypeError(
                f"contexts must be a list such as [Timeline('time')], not {self.contexts!r}"
            )
        names = ["none", *(context.name_ for context in self.contexts)]
        for name in names:
            if not isinstance(name, str):
                raise TypeError(f"a context's name must be text, not {name!r}")
            if names.count(name) > 1:
                raise ValueError(f"the context name {name!r} is taken; give another with name=")

    @abstractmethod
    def _check_unchanged(self) -> None:
        """Refuse parameters that no longer describe the fitted model."""

    def _contexts_changed(self) -> bool:
        def outline(contexts: Iterable[Context]) -> list[object]:
            return [(type(context), context._saved_params()) for context in contexts]

        return outline(self.contexts_.values()) != outline(self._contexts_in_use())

    def _contexts_in_use(self) -> Iterable[Context]:
        return self.contexts
