"""What every topic model does alike: read documents, use its topics and priors, and save itself."""

import os
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import replace
from functools import wraps
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from .. import evaluation
from ..analysis.curation import Curation, changes_in, revised_by_file
from ..analysis.fitted import Fitted
from ..analysis.ldavis import prepared
from ..checks import one_of, whole_number
from ..contexts import Context
from ..evaluation.completion import check_shares_size
from ..inference.gibbs import Run
from ..inference.graph import ContextGraph, Corpus
from ..inference.plain import sizes_of
from ..inference.state import State
from ..io.archive import write_archive
from ..io.fields import check_fields
from ..io.frames import as_table, check_order, is_frame, rows_for
from ..kernels.compiling import on_compiling
from ..kernels.threads import one_blas_thread
from ..text import Counted, Documents, NoWordsError, Reader, Vectorizer, named_columns, vectorizers
from . import domains, saving
from .settings import MOST_TOPICS, check_model_size, is_auto

COMPILING = "Compiling the samplers for this computer. That takes some seconds, and only once."
ROUTED = {"documents": UNUSED, "metadata": True}


class TopicModel(TransformerMixin, BaseEstimator, ABC):
    """Documents are texts, lists of tokens or a sparse count matrix.

    Metadata is a data frame of pandas, polars or pyarrow, matched to the documents by position.
    A subclass defines ``_fit``.
    """

    n_topics: int
    max_iter: int
    random_state: int | np.random.RandomState | None
    n_jobs: int | None
    verbose: bool | None
    stop_words: str | Collection[str] | None
    min_df: int | None
    # A model without these arguments reads by the defaults.
    language: str | None = None
    max_df: float | None = None
    stem: bool = False
    phrases: bool = False
    vectorizer: Vectorizer | None = None
    vocabulary_: np.ndarray
    n_duplicates_: int
    _curation = Curation()
    _reader: Reader
    _word_totals: np.ndarray
    fitted_: Fitted
    topic_word_: np.ndarray
    n_iter_: int
    converged_: bool

    # With scikit-learn's metadata routing, a model asks for its metadata without being told to.
    __metadata_request__fit = __metadata_request__transform = __metadata_request__score = ROUTED

    def fit(
        self,
        documents: Documents,
        y: Any = None,
        *,
        metadata: pd.DataFrame | None = None,
        vocabulary: Iterable[str] | None = None,
    ) -> Self:
        """Learn the topics, and the contexts if there are any.

        The second argument is the metadata if it is a data frame. Anything else there is a
        pipeline's labels, and is ignored. ``vocabulary`` names a count matrix's columns.

        Returns
        -------
        self
            The fitted model.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> texts, posts = ["goal match", "vote law"] * 50, pd.DataFrame({"desk": ["A", "B"] * 50})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(texts, posts)
        >>> model.vocabulary_.tolist(), model.topic_word_.shape
        (['goal', 'law', 'match', 'vote'], (2, 4))
        """
        self._check_params()
        counted = self.learn_words(documents, vocabulary=vocabulary)
        size = counted.counts.shape[0]
        with one_blas_thread():
            self._fit(counted, self._paired(documents, metadata_among(y, metadata), size))
        self._adopt_text(counted)
        return self._warned()

    @abstractmethod
    def _fit(self, counted: Counted, metadata: pd.DataFrame) -> None:
        """Run the inference, and pass its result to ``_adopt_state``."""

    def fit_transform(
        self,
        documents: Documents,
        y: Any = None,
        *,
        metadata: pd.DataFrame | None = None,
        vocabulary: Iterable[str] | None = None,
    ) -> np.ndarray:
        """``fit``, and then ``transform`` of the same documents.

        Returns
        -------
        array
            Documents by topics; rows sum to 1.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> shares = LDA(2, random_state=0).fit_transform(["goal match", "vote law"] * 50)
        >>> shares.shape, bool(shares[0].argmax() != shares[1].argmax())
        ((100, 2), True)
        """
        self._check_params()
        counted = self.learn_words(documents, vocabulary=vocabulary)
        table = self._paired(documents, metadata_among(y, metadata), counted.counts.shape[0])
        check_shares_size(len(table), self._most_topics())
        return self.fit(counted, metadata=table)._shares(*self._read(counted.counts, table))

    def transform(self, documents: Documents, metadata: pd.DataFrame | None = None) -> np.ndarray:
        """Each document's topic shares θ. One with no known word gets the mean of its prior.

        Returns
        -------
        array
            Documents, in order, by topics; rows sum to 1.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> model = LDA(2, random_state=0).fit(["goal match", "vote law"] * 50)
        >>> goal, match, law = model.transform(["What a goal", "A dull match", "The law"]).argmax(1)
        >>> bool(goal == match != law)
        True
        """
        return self._shares(*self._read(documents, metadata))

    def topic_prior(self, metadata: pd.DataFrame | None = None) -> np.ndarray:
        """α₁π^s: the Dirichlet parameters of each row's topic shares, before any word is read.

        Returns
        -------
        array
            Rows by topics; a row sums to α₁. A model without contexts needs no metadata, and
            then gives one row.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> texts, posts = ["goal match", "vote law"] * 50, pd.DataFrame({"desk": ["A", "B"] * 50})
        >>> model = HMDP(2, [Category("desk")], random_state=0).fit(texts, posts)
        >>> prior = model.topic_prior(posts[:2])
        >>> bool(prior[0].argmax() != prior[1].argmax())
        True
        """
        check_is_fitted(self)
        table = self._matching(None, 1) if metadata is None else as_table(metadata)
        check_shares_size(len(table), self.fitted_.n_topics)
        fitted, nodes = self.fitted_.placed(table)
        return fitted.curation.added(fitted.alpha * fitted.prior_means(nodes))

    def perplexity(self, documents: Documents, metadata: pd.DataFrame | None = None) -> float:
        """Perplexity by document completion: half of each document's words predict the rest.

        Lower is better. Use documents that the model was not fitted to. Words outside the
        vocabulary are left out, so compare only models that share one. An ``Embedding`` is
        left out too, since its vectors have seen the hidden words.

        Returns
        -------
        float
            The number of equally likely words that would leave as much doubt.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> round(LDA(1).fit(["goal match vote law"]).perplexity(["goal law"]), 2)
        4.0
        """
        counts, table = self._read(documents, metadata)
        blind = [f for f, one in enumerate(self.fitted_.contexts.values()) if not one.sees_words]
        if seeing := [name for name, one in self.fitted_.contexts.items() if one.sees_words]:
            warnings.warn(
                f"the vectors of {seeing[0]!r} have seen the words that are to be predicted, so "
                "this perplexity is without them; judge such a context by people's labels",
                stacklevel=2,
            )
        fitted, nodes = self.fitted_.placed(table, blind)
        return fitted.perplexity(Corpus(counts, nodes), self.n_jobs)

    def score(
        self, documents: Documents, y: Any = None, *, metadata: pd.DataFrame | None = None
    ) -> float:
        """Minus the logarithm of ``perplexity``, for scikit-learn's searches: higher is better.

        Returns
        -------
        float
            The mean log-probability of a hidden word.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> round(LDA(1).fit(["goal match"]).score(["goal goal"]), 3)  # log(1/2)
        -0.693
        """
        return float(-np.log(self.perplexity(documents, metadata_among(y, metadata))))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Names for the columns of ``transform``, for scikit-learn's pipelines.

        Returns
        -------
        array
            A name for each topic.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> model = LDA(2, random_state=0).fit(["goal match", "vote law"] * 50)
        >>> model.get_feature_names_out().tolist()
        ['topic0', 'topic1']
        """
        check_is_fitted(self)
        names = self._curation.names
        return np.array([names.get(k, f"topic{k}") for k in range(len(self.topic_word_))], object)

    @property
    def topic_names_(self) -> pd.Series:
        """The names that ``curate`` or ``seeds`` gave to the topics.

        Returns
        -------
        Series
            By topic; "" if it has none. Topics that are hidden or merged into another are left out.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> LDA(2).fit(["goal match", "vote law"] * 50).curate({1: "Two"}).topic_names_.tolist()
        ['', 'Two']
        """
        topics = pd.Index(self._curation.listed(len(self.topic_word_)), name="topic")
        return pd.Series([self._curation.names.get(k, "") for k in topics], topics, name="name")

    def curate(
        self,
        names: Mapping[int | str, str] | None = None,
        merge: Iterable[Iterable[int | str]] = (),
        hide: Iterable[int | str] = (),
        *,
        file: str | os.PathLike[str] | None = None,
    ) -> Self:
        """A new model in which topics have names, are merged or are hidden. Nothing is refitted.

        Topics keep their numbers, and a topic that has a name may be given by that. Tables by
        topic gain a column ``name``, or have the name in place of the number.

        Parameters
        ----------
        names
            Maps topics to their names.
        merge
            Lists of topics that become one, under the number of the first. Its share is the sum of
            theirs, and the others are left empty.
        hide
            Topics to leave out of tables, plots and reports. No other share changes, and arrays
            such as that of ``transform`` keep their columns.
        file
            A JSON file with any of the keys ``"names"``, ``"merge"`` and ``"hide"``. It is applied
            before the other arguments.

        Returns
        -------
        model
            It saves what was done to it. This one stays as it was.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> model = LDA(3, random_state=0).fit(["goal match", "vote law", "flu shots"] * 50)
        >>> goal, law, flu = model.transform(["goal", "law", "flu"]).argmax(axis=1)
        >>> news = model.curate(names={law: "News"}, merge=[[law, flu]], hide=[goal])
        >>> sorted(news.top_words(4).loc["News"]), len(news.top_words())
        (['flu', 'law', 'shots', 'vote'], 1)
        """
        check_is_fitted(self)
        if not hasattr(self, "fitted_"):
            raise TypeError(f"cannot curate {type(self).__name__}, only an HMDP, MGTM, HDP or LDA")
        curation, shares = self._curation, self.fitted_.topic_shares
        if file is not None:
            curation = revised_by_file(curation, file, shares)
        curation = curation.revised({} if names is None else names, merge, hide, shares)
        new = deepcopy(self)
        new._adopt_curation(curation)
        return new

    def top_words(self, n_words: int = 10, *, by: str = "probability") -> pd.DataFrame:
        """A row for each topic, with its best words from left to right; "" if it is empty.

        ``by="probability"`` gives the likeliest words. ``"frex"`` gives those that are both
        frequent in the topic and exclusive to it; see :func:`hmdp_core.evaluation.frex`.

        Returns
        -------
        DataFrame
            Topics, under their names if they have any, by ranks, which count from 1. An unnamed
            matrix has column numbers for words.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> LDA(1).fit(["cold flu flu"]).top_words(2).loc[0].to_dict()
        {1: 'flu', 2: 'cold'}
        """
        columns = self.top_columns(n_words, by=by)
        words = self.vocabulary_[columns]
        if (empty := self.topic_shares_ == 0).any():
            words = words.astype(object)  # an unnamed matrix has numbers for words
            words[empty] = ""
        table = pd.DataFrame(words, columns=range(1, words.shape[1] + 1)).rename_axis("topic")
        return self._curation.wide_table(table, "index")

    def top_columns(self, n_words: int = 10, *, by: str = "probability") -> np.ndarray:
        """The places of the ``top_words`` in ``vocabulary_``.

        Returns
        -------
        array
            Topics by ranks. The row of an empty topic means nothing.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> LDA(1).fit(["cold flu flu"]).top_columns(2)
        array([[1, 0]])
        """
        check_is_fitted(self)
        scores = self.topic_word_
        if one_of("by", by, ["probability", "frex"]) == "frex":
            scores, live = scores.copy(), self.topic_shares_ > 0
            scores[live] = evaluation.frex(scores[live], self._word_totals)
        return evaluation.top_columns(scores, n_words)

    def to_pyldavis(
        self, documents: Documents, metadata: pd.DataFrame | None = None, **options: Any
    ) -> Any:
        """The data for ``pyLDAvis.display`` or ``save_html``; it needs the extra ``ldavis``.

        The topics keep their order, but pyLDAvis counts from 1: circle n is topic n - 1, as the
        axis says. Their sizes are those in ``documents``. ``options`` go to ``pyLDAvis.prepare``.
        It has no place for names, and a hidden or merged topic keeps its number, with no size.

        Returns
        -------
        pyLDAvis.PreparedData
            The map of the topics, and their words.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> model = LDA(2, random_state=0).fit(["goal match", "vote law"] * 50)
        >>> data = model.to_pyldavis(["goal match", "vote law"], lambda_step=0.5)
        >>> data.topic_coordinates["Freq"].round(-1).tolist()
        [50.0, 50.0]
        """
        counts, table = self._read(documents, metadata)
        if not counts.nnz:
            raise ValueError(
                "there is nothing to show: the documents have no word of the vocabulary"
            )
        hidden = np.isin(np.arange(len(self.topic_word_)), list(self._curation.hidden))
        shown = (self.topic_shares_ > 0) & ~hidden
        sizes = counts.sum(axis=1) @ self._shares(counts, table) * shown
        return prepared(self.topic_word_, sizes, self.vocabulary_, **options)

    def learn_words(
        self, documents: Documents | Counted, *, vocabulary: Iterable[str] | None = None
    ) -> Counted:
        """Read documents as ``fit`` would, without fitting. ``fit`` takes the result for them.

        Returns
        -------
        Counted
            It has the ``counts``, the ``words`` and ``n_duplicates``.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> LDA(language="de", stem=True).learn_words(["Die Häuser", "Ein Haus"]).words.tolist()
        ['haus']
        """
        reader = self._asked_reader()
        if isinstance(documents, Counted) and vocabulary is None:
            documents.reader.updated(reader, documents.words)  # refuses other options
            return documents
        if sparse.issparse(documents) and (self.stem or self.phrases):
            raise ValueError("stem and phrases need texts or token lists, not a count matrix")
        counted = reader.learn(documents, _named(documents, vocabulary), self.min_df)
        if not counted.counts.nnz:
            raise NoWordsError
        return counted

    def count_words(self, documents: Documents) -> sparse.csr_array:
        """The documents' counts over ``vocabulary_``, with the stems and phrases of the fit.

        Returns
        -------
        csr_array
            Documents by words.

        Examples
        --------
        >>> from hmdp_core import LDA
        >>> LDA(1, stem=True).fit(["flu shots"]).count_words(["A shot, or two shots?"]).toarray()
        array([[0, 2]])
        """
        check_is_fitted(self)
        return self._reader.count(documents, self.vocabulary_)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, atomically. It holds counts and labels, but no document.

        Returns
        -------
        None
            Read the file with :func:`hmdp_core.load`.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> from hmdp_core import LDA, load
        >>> with TemporaryDirectory() as folder:
        ...     LDA(1).fit(["flu shots"]).save(f"{folder}/flu.hmdp")
        ...     load(f"{folder}/flu.hmdp").vocabulary_.tolist()
        ['flu', 'shots']
        """
        check_is_fitted(self)
        if type(self).__module__.rpartition(".")[0] != __package__:
            raise TypeError(
                f"cannot save {type(self).__name__}: a file holds an HMDP, MGTM, HDP or LDA; "
                "pickle it instead"
            )
        self._check_params()
        self._reader.updated(self._asked_reader(), self.vocabulary_)  # refuses changed options
        text = saving.plain_reader(self._reader, self.vocabulary_) | {
            "n_duplicates": self.n_duplicates_,
            "word_totals": self._word_totals,
            "fixed_words": vectorizers.own_vocabulary(self.vectorizer) is not None,
        }
        tree = {
            "format": saving.FORMAT,
            "version": saving.VERSION,
            "model": type(self).__name__,
            "params": saving.plain_params(self.get_params(deep=False)),
            "vocabulary": self.vocabulary_.tolist(),
            "text": text,
            "curation": self._curation.plain(),
            "reading": getattr(self, "reading_", None),  # of the table, if ``hmdp fit`` read one
            "n_iter": self.n_iter_,
            "converged": self.converged_,
        }
        write_archive(path, tree | self._plain_fit())

    def _plain_fit(self) -> dict[str, Any]:
        state = {
            "topic_word": self.fitted_.topic_word,
            "topic_shares": self.fitted_.topic_shares,
            "global_prior": self.fitted_.pi0,
            "concentrations": self.concentrations_.to_dict(),
            "history": list(self.history_.items()),
            "draws": self.draws_.to_dict("split"),
        }
        return {"state": state}

    def _restore_fit(self, tree: dict[str, Any], contexts: dict[str, Context]) -> None:
        state, graph = tree["state"], self._graph(contexts, len(self.vocabulary_))
        table = domains.FIT + domains.REGIONS * bool(contexts)
        check_fields(tree, table, words=len(self.vocabulary_), **sizes_of(graph))
        phi, shares, pi0 = (state[name] for name in ("topic_word", "topic_shares", "global_prior"))
        flat = {"clusters": pi0[None], "mixed": pi0[None], "eta": np.ones(1)}
        clusters, parts, eta = (tree.get("regions", flat)[name] for name in flat)
        alpha = float(state["concentrations"]["alpha1"])
        parts[-1] *= not contexts  # "none" has no weight beside a context
        sizes, one = np.zeros(graph.n_nodes), self._one_parent()
        fitted = Fitted(
            contexts, graph, phi, shares, alpha, pi0, clusters, parts, eta, sizes, one_parent=one
        )
        self._adopt(fitted, state["concentrations"], dict(state["history"]))
        self.draws_ = pd.DataFrame(**state["draws"], dtype=float).rename_axis("sweeps")

    def __sklearn_clone__(self) -> Self:
        twin = super().__sklearn_clone__()
        # Cloning would unfit a fitted vectoriser, whose words are a setting of this model.
        if hasattr(self.vectorizer, "vocabulary_"):
            twin.vectorizer = copy(self.vectorizer)
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.sparse = True, True
        tags.input_tags.two_d_array = False
        return tags

    def _asked_reader(self) -> Reader:
        return Reader.of(
            language=self.language,
            stop_words=self.stop_words,
            max_df=self.max_df,
            stem=self.stem,
            phrases=self.phrases,
            vectorizer=self.vectorizer,
        )

    def _learn_more_words(
        self, documents: Documents, vocabulary: Iterable[str] | None, n_earlier: int
    ) -> Counted:
        """``learn_words`` for a fit that goes on. The new words come after those that it has."""
        if isinstance(documents, Counted):
            raise TypeError("only a first fit takes the result of learn_words; pass the documents")
        named = _named(documents, vocabulary)
        if named is not None and not np.array_equal(named, self.vocabulary_):
            raise ValueError("vocabulary= differs from the model's vocabulary_")
        reader = self._reader.updated(self._asked_reader(), self.vocabulary_)
        return reader.learn(documents, self.vocabulary_, self.min_df, n_earlier)

    def _adopt_text(self, counted: Counted, *, resuming: bool = False) -> None:
        totals = counted.counts.sum(axis=0).astype(float)
        if resuming:
            totals[: len(self._word_totals)] += self._word_totals
        self.n_duplicates_ = counted.n_duplicates + (self.n_duplicates_ if resuming else 0)
        self.vocabulary_, self._reader, self._word_totals = counted.words, counted.reader, totals

    def _read(
        self, documents: Documents, metadata: pd.DataFrame | None
    ) -> tuple[sparse.csr_array, pd.DataFrame]:
        counts = self.count_words(documents)
        return counts, self._paired(documents, metadata, counts.shape[0])

    def _shares(self, counts: sparse.csr_array, metadata: pd.DataFrame) -> np.ndarray:
        check_shares_size(counts.shape[0], self.fitted_.n_topics)
        fitted, nodes = self.fitted_.placed(metadata)
        return fitted.curation.added(fitted.shares(Corpus(counts, nodes), self.n_jobs))

    def _paired(self, documents: object, metadata: object, n_documents: int) -> pd.DataFrame:
        """The metadata, checked to be in the order of the documents."""
        check_order(documents, table := self._matching(metadata, n_documents))
        return table

    def _matching(self, metadata: object, n_documents: int) -> pd.DataFrame:
        """The metadata, checked to have a row for each document."""
        return rows_for(metadata, n_documents)

    def _check_params(self) -> None:
        self._most_topics()
        whole_number("max_iter", self.max_iter, 1)

    def _most_topics(self) -> int:
        if is_auto(self.n_topics):
            raise ValueError(
                f'{type(self).__name__} needs a number for n_topics; HMDP(n_topics="auto") chooses '
                "one, and compare_topic_counts compares several"
            )
        return whole_number("n_topics", self.n_topics, 1, MOST_TOPICS)

    def _doubts(self) -> list[str]:
        """What to warn of once a fit is complete."""
        return []

    def _warned(self, earlier: Collection[str] = ()) -> Self:
        for doubt in self._doubts():
            if doubt not in earlier:
                warnings.warn(doubt, stacklevel=3)
        return self

    def _draw_seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    @contextmanager
    def _progress(self, total: int | None) -> Iterator[Callable[[int], object]]:
        """Yields a function to report sweeps to."""
        hidden, delay = self.verbose is not None and not self.verbose, 0 if self.verbose else 5
        name = type(self).__name__
        bar = tqdm(total=total, desc=name, unit="sweep", disable=hidden, delay=delay)
        with bar, on_compiling(lambda: None if hidden else bar.write(COMPILING, sys.stderr)):
            yield bar.update
            bar.total = bar.n

    def _run(self, seed: int, report: Callable[[int], object]) -> Run:
        return Run(int(self.max_iter), getattr(self, "tol", 0.0), seed, self.n_jobs, report)

    def _graph(self, contexts: dict[str, Context], n_words: int) -> ContextGraph:
        """The contexts' graphs as one, unless a model of them would not fit in memory."""
        graph = ContextGraph([context.graph() for context in contexts.values()])
        check_model_size(n_words, graph.n_edges * bool(contexts), self._most_topics())
        return graph

    def _one_parent(self) -> bool:
        return False

    def _adopt_state(self, state: State, contexts: dict[str, Context], **further: float) -> None:
        """Take the result of inference. ``further`` are the concentrations of the clusters."""
        named = {"alpha1": state.priors.alpha, "beta0": state.priors.beta}
        named |= ({} if np.isnan(state.priors.gamma) else {"gamma": state.priors.gamma}) | further
        self._adopt(Fitted.of(state, contexts, self._one_parent()), named, state.history)
        self.n_iter_, self.converged_ = state.sweeps, state.converged
        draws = pd.DataFrame.from_dict(state.trace, "index", float)
        self.draws_ = draws.filter(["topics", *named]).rename_axis("sweeps")

    def _adopt(
        self, fitted: Fitted, concentrations: dict[str, float], history: dict[int, float]
    ) -> None:
        self.fitted_ = fitted
        self._adopt_curation(Curation())
        self.concentrations_ = pd.Series(concentrations, dtype=float)
        self.history_ = pd.Series(history, name="perplexity", dtype=float).rename_axis("sweeps")

    def _adopt_curation(self, curation: Curation) -> None:
        self._curation, self.fitted_ = curation, replace(self.fitted_, curation=curation)
        shown = self.fitted_.curated
        self.topic_word_, self.topic_shares_ = shown.topic_word, shown.topic_shares
        self.global_prior_, self.n_active_topics_ = shown.pi0, self._n_active(shown.topic_shares)

    def _n_active(self, shares: np.ndarray) -> int:
        return int(np.count_nonzero(shares))


def _taking_documents(method: Callable[..., Any]) -> Callable[..., Any]:
    """The wrapper behind ``set_output`` calls the first argument X. This gives it its name back."""

    @wraps(method)
    def call(self: TopicModel, documents: Documents, *more: Any, **options: Any) -> Any:
        shares = method(self, documents, *more, **options)
        if isinstance(shares, pd.DataFrame) and isinstance(documents, pd.Series):
            shares.index = documents.index  # scikit-learn 1.6 keeps only that of a data frame
        return shares

    return call


for _name in ("transform", "fit_transform"):
    setattr(TopicModel, _name, _taking_documents(getattr(TopicModel, _name)))


def model_from(kind: type[TopicModel], tree: dict[str, Any]) -> TopicModel:
    """The model whose ``save`` wrote ``tree``."""
    named, text = isinstance(tree["vocabulary"][0], str), tree["text"]
    words = np.array(tree["vocabulary"], dtype=object if named else int)
    given, contexts = saving.contexts_from(tree.get("contexts", []))
    model = kind(**tree["params"] | ({"contexts": given} if given else {}))
    model._check_params()
    model.vocabulary_, model.n_duplicates_ = words, int(text.pop("n_duplicates"))
    model._word_totals, fixed_words = text.pop("word_totals"), text.pop("fixed_words")
    model._restore_fit(tree, contexts)
    model._adopt_curation(Curation().revised(*changes_in(tree["curation"]), model.topic_shares_))
    model._reader, model.vectorizer = saving.reader_from(text, words, fixed_words)
    model.n_iter_, model.converged_ = tree["n_iter"], tree["converged"]
    if tree.get("reading"):
        model.reading_ = dict(tree["reading"])
    return model


def give_vectorizer(model: TopicModel, given: Vectorizer) -> None:
    """Give a loaded model the code that its file could not hold."""
    model._reader = saving.with_vectorizer(model._reader, given, model.vocabulary_)
    model.vectorizer = given


def metadata_among(y: Any, metadata: pd.DataFrame | None) -> pd.DataFrame | None:
    """The metadata, which may stand where scikit-learn passes labels. Those are never a dict."""
    return as_table(y) if metadata is None and (is_frame(y) or isinstance(y, Mapping)) else metadata


def _named(documents: object, vocabulary: Iterable[str] | None) -> np.ndarray | None:
    if vocabulary is None:
        return None
    if not sparse.issparse(documents):
        raise ValueError(
            "vocabulary= names the columns of a count matrix, and needs one; for a corpus of "
            "gensim, that is gensim.matutils.corpus2csc(corpus, len(dictionary)).T"
        )
    return named_columns(getattr(vocabulary, "token2id", vocabulary))  # a Dictionary of gensim
