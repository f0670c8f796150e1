"""The questions that a fitted HMDP answers. Each method checks its arguments, and calls down."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ..analysis import (
    clusters,
    correlations,
    differences,
    draws,
    effects,
    importance,
    prediction,
    prevalence,
    search,
    typical,
    wording,
)
from ..analysis.described import Described, describe, explained_in
from ..analysis.fitted import FURTHER
from ..analysis.scores import Calibration
from ..analysis.summary import Summary
from ..analysis.sums import Sums
from ..checks import non_negative, whole_number
from ..contexts import Context
from ..io.frames import as_pandas, as_table
from ..text import Documents
from ..text.documents import as_sequence
from .contextual import ContextModel


class AnalysedModel(ContextModel):
    """A model that keeps a summary of its training documents."""

    summary_: Summary | None
    _seed: int

    def importance(
        self,
        documents: Documents | None = None,
        metadata: pd.DataFrame | None = None,
        *,
        level: float = 0.95,
    ) -> pd.DataFrame:
        """The share of the variation in topic shares that each context explains, out of sample.

        Parameters
        ----------
        documents, metadata
            The documents to describe. By default, those that ``fit`` was given. New levels, times
            and places get clusters of their own, as in :meth:`prevalence`.
        level
            The confidence level of each interval.

        Returns
        -------
        DataFrame
            By context: what it explains ``alone``; its ``unique`` part, beyond all the others; and
            its Shapley ``share``. The shares add up to what all explain together. Each has bounds,
            such as ``share_lower`` and ``share_upper``. No value is below 0.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> posts = pd.DataFrame({"desk": ["A", "B"] * 99, "day": [1, 2, 3] * 66})
        >>> model = HMDP(2, [Category("desk"), Category("day")], random_state=0)
        >>> model = model.fit(["goal match", "vote law"] * 99, posts)
        >>> model.importance()["share"].round(1).tolist()
        [1.0, 0.0]
        """
        check_is_fitted(self)
        prevalence.check_level(level)
        explained = self.summary_.explained if self.summary_ else None
        if not self.contexts_:
            raise ValueError("the model has no context")
        if explained is None or documents is not None or metadata is not None:
            reason = "the model has no record of importance"
            given = self._described(documents, metadata, self.contexts_, reason, own_clusters=True)
            given = given.under_own_priors(range(len(self.contexts_)))
            explained = explained_in(given)
        return importance.importance(explained, list(self.contexts_), level)

    def prevalence(
        self,
        name: str | Context,
        documents: Documents | None = None,
        metadata: pd.DataFrame | None = None,
        *,
        cluster: Any = None,
        level: float = 0.95,
        topic_error: bool = True,
    ) -> pd.DataFrame:
        """The mean topic shares of the documents in each cluster of a context, with intervals.

        A share is the cluster's mean of ``transform``, with the shrinkage towards the prior undone.
        An interval is for the population that the documents were drawn from. Reposts within a
        cluster count once, and so does a document that ``text.passages`` has split.

        Parameters
        ----------
        name
            A context of the model. With the documents it may be any column, or a new context such
            as ``Timeline("date", period="year")``. A column of more than 100 different numbers or
            times is cut into runs.
        documents, metadata
            The documents to describe. By default, those that ``fit`` was given. Levels, times and
            places that the fit's clusters do not describe get clusters of their own.
        cluster
            A column, or a label for each row, within which documents are not independent: their
            speech, author or thread. It needs the documents, and changes only the intervals.
        level
            The confidence level of each interval.
        topic_error
            Whether the intervals allow for error in the fitted topics. ``False`` takes the topics
            as given, and leaves only the error from sampling the documents.

        Returns
        -------
        DataFrame
            ``cluster``, ``topic``, ``share``, ``lower``, ``upper`` and the cluster's number of
            ``documents``, in the order of the clusters. ``"(missing)"`` appears if it has
            documents. Those without a known word are counted, but inform no share.
            A cluster with nothing to go by has its ``cluster_topics``, and bounds of 0 and 1.
            So has one with fewer than five documents, unless you pass the documents.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> texts = ["goal match"] * 60 + ["vote law"] * 140
        >>> posts = pd.DataFrame({"desk": ["A"] * 50 + ["B"] * 150})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(texts, posts)
        >>> sport = model.transform(["goal"], posts[:1]).argmax()
        >>> model.prevalence("desk").query("topic == @sport")["share"].round(2).tolist()
        [1.0, 0.07]
        """
        check_is_fitted(self)
        prevalence.check_level(level)
        if self._answers_from_summary(name, documents, metadata, cluster):
            fitted, key = self.fitted_, str(name)
            calibration, sums = self._summary(topic_error)
        else:
            given, key = self._described_by(name, documents, metadata, [], topic_error)
            fitted, (calibration, sums) = given.fitted, prevalence.sums_by(given, key, cluster)
        return prevalence.prevalence(fitted, calibration, sums, key, level)

    def difference(
        self,
        name: str | Context,
        a: Any,
        b: Any,
        documents: Documents | None = None,
        metadata: pd.DataFrame | None = None,
        *,
        adjust: bool | str | Iterable[str] = False,
        cluster: Any = None,
        level: float = 0.95,
        topic_error: bool = True,
    ) -> pd.DataFrame:
        """Each topic's mean share in group ``a`` less that in group ``b``, with an interval.

        Parameters
        ----------
        a, b
            A cluster's label, or a list of them. A value of the column, or for a place the tuple
            ``(latitude, longitude)``, stands for the whole cluster that it falls in. On a timeline,
            ``"2020-03"`` is all of March, and likewise a day, ``"2020-W10"``, ``"2020-Q1"``, a year
            or ``"1970s"``: exactly with the documents, and else by the clusters that lie mostly in
            it. Values outside the data are refused.
        name, documents, metadata, cluster, level, topic_error
            As for :meth:`prevalence`.
        adjust
            ``True`` compares documents that are alike in all other contexts but an ``Embedding``,
            and a name or a list of names in those. It needs the documents. Clusters that hold only
            one of the groups then drop out; if all do, the difference is not identified, and a
            ValueError says so.

        Returns
        -------
        DataFrame
            ``topic``, ``difference``, ``lower`` and ``upper``.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> texts = ["goal match"] * 60 + ["vote law"] * 140
        >>> posts = pd.DataFrame({"desk": ["A"] * 50 + ["B"] * 150})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(texts, posts)
        >>> sorted(model.difference("desk", "A", "B")["difference"].round(2))
        [-0.93, 0.93]
        """
        check_is_fitted(self)
        prevalence.check_level(level)
        others = differences.adjusted_for(self.fitted_, str(name), adjust)
        if others and documents is None:
            raise ValueError(
                "an adjusted difference needs the documents, which a model does not keep; pass "
                "documents and metadata"
            )
        if self._answers_from_summary(name, documents, metadata, cluster):
            summary = self._summary(topic_error)
            return differences.stored_difference(self.fitted_, *summary, str(name), a, b, level)
        given, key = self._described_by(name, documents, metadata, others, topic_error)
        return differences.difference(given, key, a, b, others, cluster, level)

    def effects(
        self,
        formula: str,
        documents: Documents,
        metadata: pd.DataFrame,
        *,
        cluster: Any = None,
        level: float = 0.95,
        topic_error: bool = True,
    ) -> pd.DataFrame:
        """A linear regression of each topic's share on any columns, as stm's ``estimateEffect``.

        The columns need not be contexts of the model. Rows that lack one are left out, with a
        warning. Reposts count once, and so does a document that ``text.passages`` has split.

        Parameters
        ----------
        formula
            The right-hand side, as formulaic reads it: ``"party * bs(year, df=6) + log(age)"``.
            Times are read in years, other text is a factor, ``C(x)`` makes one of anything, and
            ``s(x)`` is stm's spline. It is run as Python, so take no formula from a stranger.
        documents, metadata, cluster, level, topic_error
            As for :meth:`prevalence`.

        Returns
        -------
        DataFrame
            For each ``topic`` in use and each ``term``: the ``estimate``, its standard error
            ``se``, the bounds ``lower`` and ``upper``, the ``p`` of no effect, and ``q``, the false
            discovery rate among all topics of that term (Benjamini and Hochberg). ``attrs`` has the
            numbers of ``"observations"`` and ``"clusters"``.

        Examples
        --------
        >>> from hmdp_core import HMDP
        >>> texts = ["goal match"] * 60 + ["vote law"] * 140
        >>> posts = pd.DataFrame({"desk": ["A"] * 50 + ["B"] * 150})
        >>> found = HMDP(2, random_state=0).fit(texts).effects("desk", texts, posts)
        >>> sorted(found.query("term == 'desk[T.B]' and q < 0.001")["estimate"].round(2))
        [-0.93, 0.93]
        """
        prevalence.check_level(level)
        given = self._described(documents, as_table(metadata), topic_error=topic_error)
        effects.warn_if_bent(given, formula, self._word_totals)
        return effects.effects(given, formula, cluster, level)

    def trend(
        self,
        formula: str,
        column: str,
        documents: Documents,
        metadata: pd.DataFrame,
        *,
        by: str | None = None,
        cluster: Any = None,
        n_points: int = 50,
        level: float = 0.95,
        topic_error: bool = True,
    ) -> pd.DataFrame:
        """The topic shares that the regression of :meth:`effects` gives along one of its columns.

        The formula's other columns stay as the documents have them, and are averaged over.

        Parameters
        ----------
        column
            Numbers and times run over their range in ``n_points`` steps, and a factor over its
            levels.
        by
            Another column of the formula. Each of its values gets a line, from its own documents
            and over their range.
        formula, documents, metadata, cluster, level, topic_error
            As for :meth:`effects`.

        Returns
        -------
        DataFrame
            ``topic``, the columns ``by`` and ``column``, ``share``, ``lower`` and ``upper``.

        Examples
        --------
        >>> from hmdp_core import HMDP
        >>> texts = ["goal " * n + "law " * (8 - n) for n in [0, 0, 0, 8, 0, 8, 0, 8, 8, 8] * 9]
        >>> posts = pd.DataFrame({"year": [2001, 2001, 2001, 2001, 2002] * 18})
        >>> model = HMDP(2, random_state=0).fit(texts)
        >>> sorted(model.trend("year", "year", texts, posts)["share"].round(2))
        [0.5, 0.5, 0.5, 0.5]
        """
        prevalence.check_level(level)
        given = self._described(documents, as_table(metadata), topic_error=topic_error)
        return effects.trend(given, formula, column, by, cluster, level, n_points)

    def draws(
        self, documents: Documents, metadata: pd.DataFrame | None = None, *, n: int = 25
    ) -> np.ndarray:
        """Posterior draws of each document's topic shares. Their mean is about ``transform``.

        A draw includes the error in the topics' sizes that the intervals allow for.

        Returns
        -------
        array
            ``n`` by documents by topics. A model gives the same draws every time.

        Examples
        --------
        >>> from hmdp_core import HMDP
        >>> model = HMDP(2, random_state=0).fit(["goal match", "vote law"] * 50)
        >>> model.draws(["A goal", "The law", "A vote"], n=10).shape
        (10, 3, 2)
        """
        given = self._described(documents, metadata, self.contexts_)
        variance = given.calibration.size_variance
        return draws.draws(given.fitted, variance, given.corpus, n, self._seed, self.n_jobs)

    def wording(
        self,
        topic: int | str | Iterable[int | str],
        column: str | Context,
        a: Any,
        b: Any,
        documents: Documents,
        metadata: pd.DataFrame,
        *,
        cluster: Any = None,
        level: float = 0.95,
    ) -> pd.DataFrame:
        """How groups ``a`` and ``b`` word the same topic, as stm's content covariates tell it.

        How much a group uses the topic does not count. Reposts count once, and the passages of a
        document are one cluster. If the fit gave each group a topic of its own, merge them first.

        Parameters
        ----------
        topic
            Its number or name. A list of topics gives one table, with a column ``topic``.
        column, a, b
            As ``name``, ``a`` and ``b`` of :meth:`difference`. A document in both is left out.
        documents, metadata, cluster, level
            As for :meth:`prevalence`.

        Returns
        -------
        DataFrame
            A row for each ``word`` with at least ten tokens in the topic, from the most telling of
            ``a`` to the most telling of ``b``. ``rate_a`` and ``rate_b`` are its share of each
            group's tokens in the topic. ``estimate`` is the logarithm of their ratio, kept finite
            where a group never uses the word. ``se``, ``lower``, ``upper`` and ``p`` go with it,
            and ``q`` is the false discovery rate among these words (Benjamini and Hochberg).
            ``attrs`` has the ``"topic"``, the ``"groups"``, and what :meth:`effects` has there.

        Examples
        --------
        >>> from hmdp_core import HMDP
        >>> texts = ["estate tax law", "death tax law"] * 50
        >>> posts = pd.DataFrame({"party": ["Left", "Right"] * 50})
        >>> found = HMDP(1).fit(texts).wording(0, "party", "Left", "Right", texts, posts)
        >>> found.query("q < 0.05")["word"].tolist()
        ['estate', 'death']
        """
        check_is_fitted(self)
        prevalence.check_level(level)
        given, key = self._described_by(column, documents, metadata, [], True)
        return wording.wording(given, self.vocabulary_, topic, key, a, b, cluster, level)

    def typical_documents(
        self,
        topic: int | str,
        documents: Documents,
        metadata: pd.DataFrame | None = None,
        *,
        n: int = 5,
    ) -> pd.DataFrame:
        """The documents that have most of a topic, none of which repeats another.

        They are chosen by a lower bound of the share, so a few words do not win by luck.

        Parameters
        ----------
        topic
            Its number or name.
        documents, metadata
            A context whose column is absent is left out. If the rows come from ``text.passages``,
            each document gives at most one.
        n
            The most documents, up to 1,000. None has less of the topic than the average.

        Returns
        -------
        DataFrame
            By falling share: the row's ``position``, its ``share`` as in ``transform`` and, unless
            the documents are counts, its ``text``. Of a long text, that is the passage that has
            most of the topic.

        Examples
        --------
        >>> from hmdp_core import HMDP
        >>> model = HMDP(2, random_state=0).fit(["goal match cup", "vote law bill"] * 50)
        >>> sport = model.transform(["goal"]).argmax()
        >>> texts = ["The vote", "A goal", "A late goal won the cup match"]
        >>> model.typical_documents(sport, texts, n=1)["text"].tolist()
        ['A late goal won the cup match']
        """
        documents = search.listed(as_sequence(documents))
        counts, table = self._read_loosely(documents, metadata)
        return typical.typical_documents(
            self.fitted_, topic, documents, counts, table, self.count_words, n, self.n_jobs
        )

    def topic_correlations(
        self, documents: Documents, metadata: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Pearson's correlation, over the documents, of their true shares of each two topics.

        It is estimated from pairs of words within documents, so short documents do not bias it, as
        they do the correlation of ``transform``. Topics may share words, if each also has some of
        its own. A fit blurs topics that go together, so high values still come out too low.

        Shares sum to 1, which pulls the correlation below zero: K equally large topics that have
        nothing to do with each other have −1 / (K − 1).

        Parameters
        ----------
        documents, metadata
            Reposts count once, and documents of one word not at all. The rows of ``text.passages``
            are joined into their documents; leave out the column ``passage_of`` to correlate
            passages. Contexts are read only to set their own words aside.

        Returns
        -------
        DataFrame
            Topics by topics, under their names if they have any, without hidden and empty ones.

        Examples
        --------
        >>> from hmdp_core import HMDP
        >>> texts = ["goal match", "vote law"] * 50
        >>> model = HMDP(2, random_state=0).fit(texts)
        >>> model.topic_correlations(texts).round(2).to_numpy().tolist()
        [[1.0, -1.0], [-1.0, 1.0]]
        """
        counts, table = self._read_loosely(documents, metadata)
        return correlations.topic_correlations(self.fitted_, counts, table, self.n_jobs)

    def own_words(self, name: str, n_words: int = 10) -> pd.DataFrame:
        """The words that each cluster uses beside the topics, in a context with ``own_words=True``.

        Returns
        -------
        DataFrame
            By cluster: the ``share`` of its words that are its own, and the commonest by rank.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> posts = pd.DataFrame({"site": ["A", "A", "B", "B"] * 50})
        >>> texts = ["goal match video", "vote law video", "goal match", "vote law"] * 50
        >>> model = HMDP(2, [Category("site", own_words=True)], random_state=0).fit(texts, posts)
        >>> model.own_words("site", 1).loc["A", 1]
        'video'
        """
        check_is_fitted(self)
        return clusters.own_words(self.fitted_, self.vocabulary_, name, n_words)

    def predict_words(
        self,
        metadata: pd.DataFrame,
        n_words: int | None = None,
        *,
        by: str = "probability",
        population: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """Each row's distribution over the vocabulary, from its context alone.

        Parameters
        ----------
        metadata
            A context whose column is absent is averaged over. An empty cell is not absent: it
            falls into the cluster ``"(missing)"``.
        n_words
            Give only each row's first words, from left to right, as ``top_words`` does.
        by
            What puts a word first: its ``"probability"`` p, or its ``"distinctiveness"``
            p log(p / p₀), where p₀ is the prediction without any context.
        population
            The metadata of typical documents, such as those of training. It tells which clusters
            go together, so that an outlet is averaged over the periods in which it wrote. By
            default the contexts count as independent, with the clusters' sizes in training.

        Returns
        -------
        DataFrame
            Rows by words, each summing to 1; or rows by ranks, holding words.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> posts = pd.DataFrame({"text": ["goal goal cup", "law"] * 50, "desk": ["A", "B"] * 50})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(posts["text"], posts)
        >>> model.predict_words(pd.DataFrame({"desk": ["A", "B"]})).idxmax(axis=1).tolist()
        ['goal', 'law']
        >>> model.predict_words(pd.DataFrame({"desk": ["A"]}), 2).to_numpy().tolist()
        [['goal', 'cup']]
        """
        check_is_fitted(self)
        return prediction.predict_words(
            self.fitted_, self.vocabulary_, metadata, n_words, by, population
        )

    def predict_context(
        self,
        documents: Documents,
        name: str,
        metadata: pd.DataFrame | None = None,
        *,
        population: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """The probability that each document is from each cluster of a context.

        The prior is the clusters' sizes. The likelihood integrates over the document's own topic
        shares, so more words about the same topics add less and less.

        Parameters
        ----------
        documents
            One without a known word gets the prior.
        name
            The context.
        metadata
            What is known of the other contexts; the rest are averaged over. The columns of
            ``name`` are not read, not even for another context.
        population
            The metadata of typical documents, such as those of training. It gives the clusters'
            sizes, and tells which go together. By default the contexts count as independent,
            which wastes evidence where they are not.

        Returns
        -------
        DataFrame
            Documents by the clusters' labels; rows sum to 1, unless a document can have several
            tags. A Series lends its index.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> posts = pd.DataFrame({"text": ["goal match", "vote law"] * 50, "desk": ["A", "B"] * 50})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(posts["text"], posts)
        >>> model.predict_context(["A late goal", "The new law"], "desk").idxmax(axis=1).tolist()
        ['A', 'B']
        """
        counts, _ = self._read_loosely(documents := as_sequence(documents), metadata)
        table = prediction.predict_context(
            self.fitted_, counts, name, metadata, population, self.n_jobs
        )
        return table.set_axis(documents.index) if isinstance(documents, pd.Series) else table

    def search(
        self,
        query: str | Iterable[str] | sparse.sparray | sparse.spmatrix,
        documents: Documents | None = None,
        metadata: pd.DataFrame | None = None,
        *,
        n_results: int | None = 10,
        topic_weight: float = 0.5,
        population: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """Rank documents for a query; or without documents, the clusters of every context.

        Parameters
        ----------
        query
            A text, a list of tokens, or one row of counts. Words outside the vocabulary are left
            out, and ``attrs["words"]`` of the result lists the others. If none is left, a
            ValueError says so.
        documents, metadata
            What to search. A context whose column is absent is averaged over.
        n_results
            The most documents, or clusters of each context. ``None`` gives all.
        topic_weight
            From 0, where only a document's own words match, to 1, where only its topics do.
        population
            As for :meth:`predict_context`.

        Returns
        -------
        DataFrame
            Best first. ``score`` is the logarithm of how much likelier the query is there than in
            the corpus. Documents have their ``position``, ``score`` and, unless they are counts,
            ``text``. Clusters have ``context``, ``cluster``, ``score``, the ``probability`` that
            the query is from there, and their number of ``documents``.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> posts = pd.DataFrame({"text": ["goal match", "vote law"] * 50, "desk": ["A", "B"] * 50})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(posts["text"], posts)
        >>> model.search("law")["cluster"].tolist()
        ['B', 'A']
        >>> model.search("goal", ["The vote", "A dull match", "What a goal"])["text"].tolist()
        ['What a goal', 'A dull match', 'The vote']
        """
        check_is_fitted(self)
        if n_results is not None:
            whole_number("n_results", n_results, 1)
        if non_negative("topic_weight", topic_weight) > 1:
            raise ValueError(f"topic_weight must be at most 1, not {topic_weight!r}")
        asked = search.read_query(as_pandas(query), self.count_words, self.vocabulary_)
        if documents is None and metadata is not None:
            raise ValueError("metadata describes the documents to search, and needs them")
        fitted, known, among = prediction.situate(self.fitted_, metadata, population)
        if documents is not None:
            documents = search.listed(as_sequence(documents))
            counts, _ = self._read_loosely(documents, metadata)
            scores = search.document_scores(
                fitted, asked, counts, known, among, topic_weight, self.n_jobs
            )
            result = search.best_documents(scores, documents, n_results)
        else:
            result = search.best_clusters(fitted, asked, among, n_results, self.n_jobs)
        result.attrs["words"] = self.vocabulary_[asked.indices].tolist()
        return result

    def _described(
        self,
        documents: Documents | None,
        metadata: pd.DataFrame | None,
        needed: Iterable[str] = (),
        why: str = "a model does not keep its documents",
        *,
        further: Context | None = None,
        own_clusters: bool = False,
        topic_error: bool = True,
    ) -> Described:
        """Documents, and how to score them. Contexts that are not ``needed`` may lack columns."""
        if documents is None:
            raise ValueError(f"{why}; pass documents and metadata")
        counts, table = self._read(documents, metadata)
        calibration = self.summary_.calibration if self.summary_ else None
        given = describe(
            self.fitted_, calibration, counts, table, needed, self.n_jobs, further, own_clusters
        )
        return replace(given, calibration=_with_error(given.calibration, topic_error))

    def _described_by(
        self,
        name: str | Context,
        documents: Documents | None,
        metadata: pd.DataFrame | None,
        others: list[str],
        topic_error: bool,
    ) -> tuple[Described, str]:
        """The same, with a context for ``name``; and what that is called there."""
        if isinstance(name, str) and name in self.contexts_:
            key, further, others = name, None, [name, *others]
        elif isinstance(name, Context):
            key, further = FURTHER, clone(name).fit(as_table(metadata))
        else:
            key, further = FURTHER, prevalence.context_for(name, as_table(metadata))
        given = self._described(
            documents, metadata, others, further=further, own_clusters=True, topic_error=topic_error
        )
        return given, key

    def _answers_from_summary(
        self, name: object, documents: Documents | None, metadata: pd.DataFrame | None, cluster: Any
    ) -> bool:
        """Whether no documents were passed. Then it refuses what a summary cannot tell."""
        if documents is not None:
            return False
        if metadata is not None:
            why = "metadata alone has no words"
        elif not (isinstance(name, str) and name in self.contexts_):
            why = f"the context must be one of {', '.join(map(repr, self.contexts_))}, not {name!r}"
            why = f"{why if self.contexts_ else 'the model has no context'}; for any other column"
            raise ValueError(f"{why}, pass documents and metadata")
        elif cluster is not None:
            why = "a model does not keep its documents' clusters"
        elif not self.summary_:
            why = "the model has no summary of its documents, as after partial_fit"
            why += " or a stream of passages"
        else:
            return True
        raise ValueError(f"{why}; pass documents and metadata")

    def _summary(self, topic_error: bool) -> tuple[Calibration, Sums]:
        assert self.summary_
        calibration, sums = self.summary_.curated(self.fitted_)
        return _with_error(calibration, topic_error), sums

    def _read_loosely(
        self, documents: Documents, metadata: pd.DataFrame | None
    ) -> tuple[sparse.csr_array, pd.DataFrame]:
        """As ``_read``, but the metadata may be left out."""
        if metadata is not None:
            return self._read(documents, metadata)
        counts = self.count_words(documents)
        return counts, pd.DataFrame(index=range(counts.shape[0]))


def _with_error(calibration: Calibration, topic_error: bool) -> Calibration:
    return calibration._replace(size_variance=calibration.size_variance * bool(topic_error))
