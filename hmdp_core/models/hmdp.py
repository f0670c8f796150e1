"""The hierarchical multi-Dirichlet process topic model (chapters 15 to 20)."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from copy import copy, deepcopy
from dataclasses import replace
from itertools import compress
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from .. import __version__
from ..analysis.curation import Curation
from ..analysis.fitted import Fitted
from ..analysis.nesting import wholes_of
from ..analysis.scores import Calibration
from ..analysis.summary import summarise, sums_of
from ..analysis.sums import Sums, joined_sums
from ..checks import non_negative, one_of, true_or_false, whole_number
from ..contexts import Context
from ..contexts.grouping import fit_contexts, groups_of
from ..inference.constants import AUTO_TOPICS, SAMPLE_TOKENS
from ..inference.fitting import Fit, hmdp_model
from ..inference.graph import ContextGraph, Corpus
from ..inference.plain import plain_state, state_from
from ..inference.state import State
from ..io.fields import check_fields
from ..io.folders import refuse_inside
from ..stream import fitting as streams
from ..stream.checkpoint import Checkpoint
from ..stream.kept import unify_types
from ..stream.rows import Rows, corpus_of
from ..stream.source import Stream, stream_of
from ..stream.vocabulary import check_reader
from ..stream.writing import new_folder, topic_columns, write_topics
from ..text import PASSAGE_OF, Counted, Documents, Vectorizer, vectorizers
from ..text.counts import originals
from ..text.documents import text_columns
from . import domains, saving
from .analysed import AnalysedModel
from .base import ROUTED, metadata_among
from .seeding import Seeding, checked_seeds, seeding_from
from .settings import is_auto

TRIAL_SWEEPS = 48  # of the variational fit by which ``select_contexts`` judges
NOISE_WEIGHT = 0.05  # what a context that says nothing may get


class HMDP(AnalysedModel):
    """Topics whose prevalence depends on any mix of time, cycles, place and categories.

    A fit makes a short variational start, and then averages draws from the posterior.

    Parameters
    ----------
    n_topics
        The most topics K. ``"auto"`` takes the main themes, up to 100, and leaves no spare topic:
        it cuts the eigenvalues of the words' co-occurrence at their elbow.
    contexts
        The contexts. They are copied; the fitted ones are in ``contexts_``.
    seeds
        Maps names to lists of seed words, as in ``{"Trade": ["tariff", "duties"]}``. Each list
        draws one of the first topics to its words, and names it. Seeds are read as the documents
        are. Those that do not fit give a warning; see ``seeds_``.
    context_prior
        A prior belief about the weights: maps a context's name to a pseudo-count, which weighs as
        much as that many words that only this context explains.
    weighting
        ``"held-out"`` samples the posterior, and credits a context only with what a document's
        clusters know from other documents. ``"thesis"`` is the thesis's PCSVB, which lets noise
        look like context.
    method
        ``"batch"`` samples all documents. ``"online"`` samples half a million tokens, and then
        makes variational passes over all. ``"auto"`` is batch while the distinct words of all
        documents, times the topics, stay within 10⁹. Past 2²⁴ tokens every fit is online.
    init
        ``"spectral"`` takes the first topics from the documents alone, and ``"random"`` from the
        seed. ``"deterministic"`` is spectral with a fixed seed, so ``random_state`` has no effect.
    merge_topics
        Whether ``fit`` uses only as many topics as the documents have evidence for. The spare ones
        stay in the model, empty. ``partial_fit`` gives them to new themes.
    select_contexts
        Whether ``fit`` leaves out the contexts that have no ``importance`` in a short trial.
    max_iter
        The most sweeps over the documents. A fit takes 188, or more in a small corpus. With fewer
        than 56 it stays variational.
    tol
        A variational fit stops when 36 sweeps lower the monitored perplexity by less than this
        share. With 0, every kind of fit makes all of ``max_iter``.
    language
        A name such as ``"german"``, or an ISO 639-1 code. It chooses the stop words and the
        stemmer. ``None`` takes texts for English unless they are evidently in another language,
        and leaves token lists as they are.
    stop_words, min_df
        Which words to leave out; see :func:`hmdp_core.text.learn_words`. ``"auto"`` is the list
        of the language.
    max_df
        Leave out the words that are in more than this share of the documents, such as 0.5. A
        whole number counts documents.
    stem
        Whether to count words with one Snowball stem as one, under their commonest form.
    phrases
        Whether to count pairs such as "new york" as one word. The first fit chooses the pairs.
    vectorizer
        A scikit-learn ``CountVectorizer``, fitted or not, or a function from a text to its tokens.
    random_state
        The seed. It fixes the model, whatever the number of threads.
    n_jobs
        Threads; -1 uses every core.
    verbose
        Whether to show a progress bar. ``None`` shows it once a fit has taken five seconds.

    Attributes
    ----------
    vocabulary_ : array
        The words, or column numbers for an unnamed count matrix.
    n_duplicates_ : int
        The training documents that have just the words of an earlier one. A fit reads reposts once.
    topic_word_ : array
        Topics by words; rows sum to 1.
    topic_shares_ : array
        Each topic's share of the training words.
    n_active_topics_ : int
        The topics in use. The others have a share of 0.
    context_weights_ : Series
        By name, with ``"none"`` for the global prior; it sums to 1. Under ``weighting="thesis"``
        it is ζ itself.
    contexts_ : dict
        The fitted contexts by name.
    global_prior_ : array
        The global topic weights π₀.
    concentrations_ : Series
        α₁, β₀, γ and each context's α₀.
    n_iter_ : int
        The sweeps that were made.
    converged_ : bool
        Whether the fit ended before ``max_iter`` stopped it.
    history_ : Series
        The monitored perplexity by sweeps. The sampler's is that of the training words given their
        topics, and a variational fit's that of each token given the others.
    draws_ : DataFrame
        Every fourth sweep of the sampler: the ``topics`` in use, α₁, β₀ and γ.
    fitted_, summary_
        The fitted state, and what it keeps of the training documents. Their parts are not public.

    Examples
    --------
    >>> from hmdp_core import Category
    >>> posts = pd.DataFrame({"text": ["goal match", "vote law"] * 50, "desk": ["A", "B"] * 50})
    >>> model = HMDP(2, [Category("desk")], random_state=0).fit(posts["text"], posts)
    >>> sorted(map(sorted, model.top_words(2).to_numpy().tolist()))
    [['goal', 'match'], ['law', 'vote']]
    >>> bool(model.context_weights_["desk"] > 0.9)
    True
    """

    n_topics: Any
    _seeding = Seeding()

    __metadata_request__partial_fit = ROUTED

    def __init__(
        self,
        n_topics: int | Literal["auto"] = 50,
        contexts: Sequence[Context] = (),
        *,
        seeds: Mapping[str, Collection[str]] | None = None,
        context_prior: Mapping[str, float] | None = None,
        weighting: str = "held-out",
        method: str = "auto",
        init: str = "spectral",
        merge_topics: bool = True,
        select_contexts: bool = False,
        max_iter: int = 2000,
        tol: float = 1e-3,
        language: str | None = None,
        stop_words: str | Collection[str] | None = "auto",
        min_df: int | None = None,
        max_df: float | None = None,
        stem: bool = False,
        phrases: bool = False,
        vectorizer: Vectorizer | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = -1,
        verbose: bool | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.contexts = contexts
        self.seeds = seeds
        self.context_prior = context_prior
        self.weighting = weighting
        self.method = method
        self.init = init
        self.merge_topics = merge_topics
        self.select_contexts = select_contexts
        self.max_iter = max_iter
        self.tol = tol
        self.language = language
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.stem = stem
        self.phrases = phrases
        self.vectorizer = vectorizer
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def seeds_(self) -> pd.DataFrame:
        """How the seed words fared: a row for each word that a seed was read as.

        Returns
        -------
        DataFrame
            ``topic`` and ``name``; the ``seed`` as given, and the ``word`` of the vocabulary; its
            ``tokens``; the topic's mean ``share`` in the word's documents, read without the word,
            and the ``main_topic``, which most exceeds its usual share there; and the ``problem``,
            which is "" if there is none.

        Examples
        --------
        >>> from hmdp_core import HMDP
        >>> model = HMDP(2, seeds={"Sport": ["Goal"]}, random_state=0)
        >>> model.fit(["goal match", "vote law"] * 50).seeds_[["name", "word", "main_topic"]]
            name  word  main_topic
        0  Sport  goal           0
        """
        check_is_fitted(self)
        return self._seeding.table(self._word_totals)

    def partial_fit(
        self,
        documents: Documents,
        y: Any = None,
        *,
        metadata: pd.DataFrame | None = None,
        vocabulary: Iterable[str] | None = None,
    ) -> Self:
        """Learn from one more mini-batch, after ``fit`` or from nothing.

        It adds new words, new levels of a category or network, and clusters beyond the ends of a
        timeline or ordinal. The first call fixes all other clusters, so make it a large one.

        Returns
        -------
        self
            The model, which has learned from these documents too.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> model = HMDP(2, [Category("desk")], random_state=0)
        >>> for text, desk in [("goal match", "A"), ("vote law", "B")]:
        ...     model = model.partial_fit([text] * 50, pd.DataFrame({"desk": [desk] * 50}))
        >>> model.vocabulary_.tolist(), model.contexts_["desk"].labels()
        (['goal', 'match', 'law', 'vote'], ['(missing)', 'A', 'B'])
        """
        self._check_params()
        self._refuse_own_words("partial_fit")
        metadata = metadata_among(y, metadata)
        if not hasattr(self, "_state"):
            counted = self.learn_words(documents, vocabulary=vocabulary)
            table = self._paired(documents, metadata, counted.counts.shape[0])
            seed = self._new_seed()
            contexts = fit_contexts(self.contexts, table, self._layout_seed(seed))
            fit, corpus = self._planned(contexts, counted.counts, table, seed)
            seeding, training = self._read_seeds(counted), self._training(corpus)
            fit = self._first(replace(fit, emptying=False), training, seeding)
            fit.check_size(corpus)
            self._adopt_fit(self._trimmed(fit.batch(training)), contexts, seed)
            self._adopt_seeds(seeding, corpus)
            self._adopt_text(counted)
            return self._warned()
        counted = self._learn_more_words(documents, vocabulary, int(self.fitted_.group_sizes[-1]))
        table = self._paired(documents, metadata, counted.counts.shape[0])
        self._check_unchanged()
        # On copies, so that an error or an interruption leaves the model as it was.
        contexts = deepcopy(self.contexts_)
        moves = [context._extend(table) for context in contexts.values()]
        fit, corpus = self._planned(contexts, counted.counts, table, self._seed)
        state = self._state.grown(len(counted.words), fit.graph, moves)
        state.priors.zeta_prior = fit.priors.zeta_prior
        totals = counted.counts.sum(axis=0).astype(float)
        totals[: len(self._word_totals)] += self._word_totals
        seeding = self._seeding.read(self.seeds, counted.reader, counted.words, totals)
        fit.seeds, curation, doubts = seeding.seeds(), self.fitted_.curation, self._doubts()
        self._adopt_fit(fit.mini_batch(state, self._training(corpus)), contexts, self._seed)
        self._adopt_seeds(seeding, corpus)
        self._adopt_curation(curation)
        self._adopt_text(counted, resuming=True)
        return self._warned(doubts)

    def fit_stream(
        self,
        source: Any,
        text: str | Sequence[str] = "text",
        *,
        checkpoint: str | os.PathLike[str] | Checkpoint | None = None,
        client: Any = None,
        sample_tokens: int = SAMPLE_TOKENS,
        **reading: Any,
    ) -> Self:
        r"""``fit``, with only a piece of the corpus in memory at a time.

        Parameters
        ----------
        source
            Parquet, CSV, TSV or JSON lines: a file, a folder of parts or a list of these. Or a
            Dask data frame. It has the documents and the contexts' columns, in any order of rows.
        text
            The column of texts, or of lists of tokens. Several columns are joined.
        checkpoint
            A folder for the fit alone. After an interruption the same call goes on from there, to
            the same model. The folder is removed when the fit is done.
        client
            A Dask ``Client``, or a scheduler's address, whose workers then read and keep the
            documents. A Dask data frame uses the current client, if there is one.
        sample_tokens
            The size of the random sample that the fit starts from. A corpus that is no larger is
            simply given to ``fit``. The default grows fourfold if topics are too faint in it.
        reading
            ``encoding``, ``sheet``, ``decimal`` and ``day_first``, as for ``read_table``.

        Returns
        -------
        self
            The fitted model.

        Examples
        --------
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from hmdp_core import HMDP, Category
        >>> with TemporaryDirectory() as folder:
        ...     path = Path(folder, "posts.csv")
        ...     _ = path.write_text("text,desk\n" + "goal match,A\nvote law,B\n" * 500)
        ...     model = HMDP(2, [Category("desk")], random_state=0).fit_stream(path, text="text")
        >>> bool(model.context_weights_["desk"] > 0.9)
        True
        """
        self._check_params()
        self._refuse_own_words("fit_stream")
        if self.weighting != "held-out":
            raise ValueError('fit_stream needs weighting="held-out"; noise fools the other')
        if self.select_contexts:
            raise ValueError("fit_stream cannot select contexts; use drop_contexts() afterwards")
        # The command brings its own, and removes it once the results are written.
        kept = checkpoint if isinstance(checkpoint, Checkpoint) else Checkpoint(checkpoint)
        if plain := not isinstance(source, Stream):
            if kept.folder is not None:
                refuse_inside(kept.folder, source)
            source = stream_of(source, text_columns(text), self.contexts, reading)
        self._fit_stream(
            source, text, kept, client, whole_number("sample_tokens", sample_tokens, 1)
        )
        if plain and self.summary_ and source.has_column(PASSAGE_OF):
            self.summary_ = None  # its sums took each passage for a document
        if not kept.outlives_fit:
            kept.remove()
        return self._warned()

    def transform_stream(
        self,
        source: Any,
        text: str | Sequence[str] = "text",
        *,
        out: str | os.PathLike[str],
        keep: str | Sequence[str] = (),
        client: Any = None,
        **reading: Any,
    ) -> int:
        r"""Write the topic shares of every row to ``out``, a new folder of Parquet parts.

        The columns are ``part`` and ``row``, which say where a row is from, those in ``keep``, and
        ``topic_0``, ``topic_1``, ..., or ``topic_3_Trade`` for a topic with a name. Hidden topics
        are left out. The files' names sort in the order of the source. On a cluster the workers
        write them, so ``out`` must be on a disk that all share. The other arguments are those of
        :meth:`fit_stream`.

        A kept column whose type differs between parts gets one that holds all, or else is text.

        Returns
        -------
        int
            The number of rows.

        Examples
        --------
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> import pandas as pd
        >>> from hmdp_core import HMDP
        >>> with TemporaryDirectory() as folder:
        ...     posts, topics = Path(folder, "posts.csv"), Path(folder, "topics")
        ...     _ = posts.write_text("id,text\n7,flu shots\n8,\n")
        ...     HMDP(1).fit_stream(posts).transform_stream(posts, out=topics, keep="id")
        ...     pd.read_parquet(topics).drop(columns="part")
        2
           row id  topic_0
        0    2  7      1.0
        1    3  8      1.0
        """
        check_is_fitted(self)
        keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
        own = {"part", "row", *topic_columns(self.topic_names_)}
        if taken := own.intersection(keep):
            raise ValueError(f"cannot keep {min(taken)!r}: the result has a column of that name")
        stream = stream_of(source, [*text_columns(text), *keep], self.contexts_.values(), reading)
        with new_folder(out) as draft, ExitStack() as stack:
            pieces, model = stream.pieces(client, stack), copy(self)
            model.n_jobs = self.n_jobs if pieces.local else 1
            n_rows = pieces.total(write_topics, sum, model, text, keep, draft) or 0
            unify_types(draft, keep)
        return n_rows

    def drop_contexts(
        self,
        names: str | Iterable[str] | None = None,
        documents: Documents | None = None,
        metadata: pd.DataFrame | None = None,
    ) -> Self:
        """A new model without these contexts; by default, without those that do not matter.

        Those are the ones whose ``importance`` (its Shapley share) may be zero. A model that knows
        none, and is given no documents, goes by a weight of at most 0.05.

        The topics stay as they are, and ``"none"`` takes the dropped weight. Given the training
        documents, the fit goes on from there, so that other contexts can take their place.

        Returns
        -------
        HMDP
            A fitted model. This one stays as it was.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> posts = pd.DataFrame({"desk": ["A", "B"] * 99, "day": [1, 2, 3] * 66})
        >>> model = HMDP(2, [Category("desk"), Category("day")], random_state=0)
        >>> list(model.fit(["goal match", "vote law"] * 99, posts).drop_contexts().contexts_)
        ['desk']
        """
        check_is_fitted(self)
        if names is None:
            known = documents is not None or (self.summary_ and self.summary_.explained)
            weights = self.context_weights_.drop("none")
            idle = (
                self.importance(documents, metadata)["share_lower"] <= 0
                if known and len(weights)
                else weights <= NOISE_WEIGHT
            )
            believed = () if self.context_prior is None else self.context_prior.keys()
            names = [name for name in idle.index[idle] if name not in believed]
        asked: Any = names if pd.api.types.is_list_like(names) else [names]
        kept = ~np.isin(
            range(len(self.contexts_)), [self.fitted_.number_of(name) for name in asked]
        )
        new = self._with_contexts(kept)
        if documents is not None or metadata is not None:
            return new._refitted([], documents, metadata)
        graph = new._graph(new.contexts_, len(new.vocabulary_))
        nodes = np.append(kept, True)[self.fitted_.graph.node_context]
        new._adopt_fit(new._state.with_contexts(kept, graph), new.contexts_, self._seed)
        new._adopt_curation(self.fitted_.curation)
        new.summary_ = (
            self.summary_.with_contexts(kept, nodes) if self.summary_ and kept.any() else None
        )
        return new

    def add_context(self, context: Context, documents: Documents, metadata: pd.DataFrame) -> Self:
        """A new model with one more context. It starts from this one's topics and vocabulary.

        Returns
        -------
        HMDP
            A fitted model. This one stays as it was.

        Examples
        --------
        >>> from hmdp_core import HMDP, Category
        >>> texts, posts = ["goal match", "vote law"] * 99, pd.DataFrame({"desk": ["A", "B"] * 99})
        >>> model = HMDP(2, random_state=0).fit(texts).add_context(Category("desk"), texts, posts)
        >>> bool(model.context_weights_["desk"] > 0.9)
        True
        """
        check_is_fitted(self)
        return self._with_contexts(np.ones(len(self.contexts_), bool))._refitted(
            [context], documents, metadata
        )

    def _fit(self, counted: Counted, metadata: pd.DataFrame) -> None:
        seed, seeding = self._new_seed(), self._read_seeds(counted)
        contexts = fit_contexts(self.contexts, metadata, self._layout_seed(seed))
        if self.select_contexts and contexts:
            trial = clone(self).set_params(
                select_contexts=False, max_iter=min(TRIAL_SWEEPS, self.max_iter), verbose=False
            )
            trial._fit_corpus(contexts, counted.counts, metadata, seed, seeding)
            trial._adopt_text(counted)
            contexts = trial.drop_contexts().contexts_
        self._fit_corpus(contexts, counted.counts, metadata, seed, seeding)

    def _fit_corpus(
        self,
        contexts: dict[str, Context],
        counts: sparse.csr_array,
        metadata: pd.DataFrame,
        seed: int,
        seeding: Seeding,
        start: np.ndarray | None = None,
    ) -> None:
        with self._progress(None) as report:
            fit, corpus = self._planned(contexts, counts, metadata, seed, report)
            training = self._training(corpus)
            if start is None:
                fit = self._first(fit, training, seeding)
            else:  # topics keep their numbers, and one that has a name must not be emptied
                fit.start, fit.seeds = start, seeding.seeds()
                fit.priors.pi0 = np.full(start.shape[1], 1 / start.shape[1])
                fit.emptying &= self._curation == Curation() and not is_auto(self.n_topics)
            if self.method == "batch":
                fit.check_size(training)
            if online := self.method == "online" or not fit.fits_in_memory(training):
                self._refuse_own_words("an online fit")
            state = fit.online(training) if online else fit.batch(training)
        with_reposts = corpus.rows(np.diff(counts.indptr) > 0)
        state.statistics.group_sizes = with_reposts.group_sizes(fit.graph)
        self._adopt_fit(self._trimmed(state) if start is None else state, contexts, seed)
        if contexts:
            self.summary_ = summarise(self.fitted_, corpus, wholes_of(metadata), self.n_jobs)
        self._adopt_seeds(seeding, corpus)

    def _read_seeds(self, counted: Counted) -> Seeding:
        totals = counted.counts.sum(axis=0)
        return Seeding().read(self.seeds, counted.reader, counted.words, totals)

    def _first(self, fit: Fit, training: Corpus, seeding: Seeding) -> Fit:
        """The plan of a fit that has no earlier topics."""
        fit = replace(fit, seeds=seeding.seeds())
        return fit.with_counted_topics(training) if is_auto(self.n_topics) else fit

    def _trimmed(self, state: State) -> State:
        return state.only(np.flatnonzero(state.topic_sizes())) if is_auto(self.n_topics) else state

    def _adopt_seeds(self, seeding: Seeding, corpus: Corpus) -> None:
        self._seeding = seeding.judged(self.fitted_, corpus, self.n_jobs)
        self._adopt_curation(Curation(dict(enumerate(seeding.names))))

    def _doubts(self) -> list[str]:
        return self._seeding.doubts()

    def _fit_stream(
        self,
        stream: Stream,
        text: str | Sequence[str],
        checkpoint: Checkpoint,
        client: Any,
        sample_tokens: int,
    ) -> None:
        """The model changes only once the fit is done."""
        check_reader(reader := self._asked_reader(), self.min_df)
        with ExitStack() as stack:
            stack.callback(checkpoint.abandon)
            seed = checkpoint.open(self._digests(sample_tokens), self._new_seed())
            pieces = stream.pieces(client, stack, checkpoint.folder)
            layout = self._layout_seed(seed)
            read = streams.count(
                pieces, text, self.contexts, reader, self.min_df, self._graph, seed, layout
            )
            sizes, new = read.sizes, copy(self)
            seeding = Seeding().read(self.seeds, read.reader, read.words, sizes.word_totals)
            if sizes.n_tokens <= sample_tokens and read.metadata is not None:
                new._fit_corpus(read.contexts, read.gathered().counts, read.metadata, seed, seeding)
            else:
                report = stack.enter_context(self._progress(None))
                fit = self._plan(read.contexts, read.graph, seed, report)
                sample = fit.sample(read.gathered, sizes.n_tokens, sizes.n_documents, sample_tokens)
                training = self._training(sample)
                fit = self._first(fit, training, seeding)
                state = streams.fit_in_passes(fit, read, training, checkpoint)
                new._adopt_fit(self._trimmed(state), read.contexts, seed)
                if read.contexts:
                    summary = summarise(new.fitted_, sample, None, self.n_jobs)
                    known = (new.fitted_, summary.calibration, self.n_jobs if pieces.local else 1)
                    sums = read.pieces.total(_sums_of_piece, joined_sums, *known)
                    new.summary_ = summary._replace(sums=sums.anonymised())
                new._adopt_seeds(seeding, sample)
        self.__dict__.update(vars(new), vocabulary_=read.words, n_duplicates_=read.n_duplicates)
        self._reader, self._word_totals = read.reader, sizes.word_totals

    def _digests(self, sample_tokens: int) -> dict[str, str]:
        """Of all that decides the model, apart from the documents."""
        params = saving.plain_params(self.get_params(deep=False)) | {
            "contexts": [(type(one).__name__, one._saved_params()) for one in self.contexts],
            "stop_words": sorted(self._asked_reader().stop_words),
            "vectorizer": vectorizers.describe(self.vectorizer, np.empty(0)),
            "seeds": list(checked_seeds(self.seeds).items()),
            "sample_tokens": sample_tokens,
            "the package's version": __version__,
        }
        return {
            name: streams.digest(params[name])
            for name in params
            if name not in ("n_jobs", "verbose")
        }

    def _plan(
        self,
        contexts: dict[str, Context],
        graph: ContextGraph,
        seed: int,
        report: Callable[[int], object],
    ) -> Fit:
        belief = np.array([self._belief()[name] for name in contexts])
        priors, learning = hmdp_model(
            graph, self._most_topics(), belief, self.weighting == "thesis"
        )
        own = [f for f, context in enumerate(contexts.values()) if context.own_words]
        run, spectral = self._run(seed, report), self.init != "random"
        return Fit(graph, priors, learning, run, spectral, self.merge_topics, own_contexts=own)

    def _planned(
        self, contexts: dict[str, Context], counts: sparse.csr_array, metadata: pd.DataFrame,
        seed: int, report: Callable[[int], object] = lambda sweeps: None,
    ) -> tuple[Fit, Corpus]:  # fmt: skip
        graph = self._graph(contexts, counts.shape[1])
        corpus = Corpus(counts, graph.nodes(groups_of(contexts, metadata), len(metadata)))
        return self._plan(contexts, graph, seed, report), corpus

    def _training(self, corpus: Corpus) -> Corpus:
        """Without reposts, which the thesis keeps."""
        if self.weighting == "thesis":
            return corpus
        return corpus.rows(originals(corpus.counts) == np.arange(len(corpus.nodes)))

    def _new_seed(self) -> int:
        return 0 if self.init == "deterministic" else self._draw_seed()

    def _layout_seed(self, seed: int) -> int:
        """A map's regions are part of the start."""
        return seed if self.init == "random" else 0

    def _adopt_fit(self, state: State, contexts: dict[str, Context], seed: int) -> None:
        self._state, self._seed, self._weighting, self.summary_ = state, seed, self.weighting, None
        alpha0 = zip(contexts, state.priors.alpha0, strict=False)
        self._adopt_state(state, contexts, **{f"alpha0 {name}": value for name, value in alpha0})
        weights = state.priors.zeta if self.weighting == "thesis" else state.context_weights()
        self.context_weights_ = pd.Series(
            weights, pd.Index([*contexts, "none"], name="context"), name="weight"
        )

    def _plain_fit(self) -> dict[str, Any]:
        return self._plain_contexts() | {
            "seed": self._seed,
            "state": plain_state(self._state),
            "weights": self.context_weights_.to_numpy(),
            "seeding": [list(row) for row in self._seeding.rows],
            "summary": saving.plain_summary(self.summary_),
        }

    def _restore_fit(self, tree: dict[str, Any], contexts: dict[str, Context]) -> None:
        graph = self._graph(contexts, n_words := len(self.vocabulary_))
        state = state_from(tree["state"], graph, "state", words=n_words)
        if not self._has_topics(state):
            raise ValueError(f"params.n_topics does not fit the model's {state.n_topics} topics")
        check_fields(tree, domains.HMDP, topics=state.n_topics, sources=graph.n_contexts + 1)
        self._adopt_fit(state, contexts, tree["seed"])
        self.context_weights_[:] = tree["weights"]
        self.summary_ = saving.summary_from(tree["summary"], state.graph, state.n_topics)
        self._seeding = seeding_from(tree.get("seeding") or [], self.vocabulary_, state.n_topics)

    def _with_contexts(self, kept: np.ndarray) -> Self:
        """A copy whose parameters name the ``kept`` contexts. Its state has yet to follow."""
        self._check_unchanged()
        new = deepcopy(self)
        new.contexts_ = dict(compress(new.contexts_.items(), kept))
        new.contexts = [clone(context) for context in new.contexts_.values()]
        if new.context_prior is not None:
            new.context_prior = {k: v for k, v in new.context_prior.items() if k in new.contexts_}
        return new

    def _refitted(
        self, added: list[Context], documents: Documents | None, metadata: pd.DataFrame | None
    ) -> Self:
        """Fitted again with the ``added`` contexts, from its present topics."""
        self.contexts = [*self.contexts, *added]
        self._check_params()
        if documents is None:
            raise ValueError("the fit cannot go on without the documents")
        (counts, table), sizes = self._read(documents, metadata), self._state.topic_sizes()
        if counts.sum() < sizes.sum() / 2:
            raise ValueError(
                f"the topics would be learned again from {counts.sum():,} words, in place of "
                f"{sizes.sum():,.0f}; pass the training documents"
            )
        contexts = self.contexts_ | fit_contexts(added, table, self._layout_seed(self._seed))
        earlier = self.fitted_
        start = earlier.topic_word.T * sizes
        self._fit_corpus(contexts, counts, table, self._seed, self._seeding, start)
        self._adopt_curation(earlier.curation)
        return self

    def _check_params(self) -> None:
        super()._check_params()
        non_negative("tol", self.tol)
        if (n_seeded := len(checked_seeds(self.seeds))) > self._most_topics():
            raise ValueError(
                f"there are seeds for {n_seeded} topics, but n_topics allows {self._most_topics()}"
            )
        if not isinstance(self.context_prior, Mapping | pd.Series | None):
            raise TypeError(f"context_prior must map names to counts, not {self.context_prior!r}")
        one_of("weighting", self.weighting, ["held-out", "thesis"])
        one_of("method", self.method, ["auto", "batch", "online"])
        one_of("init", self.init, ["spectral", "random", "deterministic"])
        self._belief()
        true_or_false("merge_topics", self.merge_topics)
        true_or_false("select_contexts", self.select_contexts)
        for context in self.contexts:
            true_or_false("own_words", context.own_words)
        if self.weighting == "thesis":
            self._refuse_own_words('weighting="thesis"')

    def _most_topics(self) -> int:
        if isinstance(self.n_topics, str):
            one_of("n_topics, unless it is a whole number,", self.n_topics, ["auto"])
            return AUTO_TOPICS + len(checked_seeds(self.seeds))
        return super()._most_topics()

    def _has_topics(self, state: State) -> bool:
        return is_auto(self.n_topics) or state.n_topics == self.n_topics

    def _refuse_own_words(self, purpose: str) -> None:
        if names := [context.name_ for context in self.contexts if context.own_words]:
            raise ValueError(
                f"{purpose} cannot learn the own words of {names}, which only the sampler does; "
                "leave own_words=True out, or give fit a sample that it can take as one batch"
            )

    def _contexts_in_use(self) -> Iterable[Context]:
        selected = self.select_contexts and hasattr(self, "contexts_")
        return [c for c in self.contexts if not selected or c.name_ in self.contexts_]

    def _check_unchanged(self) -> None:
        if checked_seeds(self.seeds) != self._seeding.given():
            raise ValueError("seeds has changed; call fit to start afresh")
        same = self._has_topics(self._state) and self._weighting == self.weighting
        if not same or self._contexts_changed():
            raise ValueError(
                "n_topics, contexts or weighting has changed; call fit to start afresh"
            )

    def _belief(self) -> dict[str, float]:
        belief = {context.name_: 0.0 for context in self.contexts}
        for name, count in ({} if self.context_prior is None else self.context_prior).items():
            one_of("a key of context_prior", name, belief)
            belief[name] = non_negative(f"context_prior[{name!r}]", count)
        return belief


def _sums_of_piece(
    rows: Rows, fitted: Fitted, calibration: Calibration, n_jobs: int | None
) -> Sums:
    return sums_of(fitted, calibration, corpus_of([rows]), n_jobs)
