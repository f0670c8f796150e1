"""What ``fit``, ``apply`` and ``demo`` do, given their options."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sklearn.base import clone

from .. import datasets
from ..analysis.prevalence import check_prevalence_size
from ..checks import small_table
from ..contexts import Category, Context, Cycle, Timeline
from ..contexts.sampling import columns_of
from ..evaluation.completion import MOST_SHARES, check_shares_size
from ..io.atomic import check_folder, recover
from ..io.cells.names import zone_named
from ..models import HMDP, load
from ..report import Results, Source
from ..report.folder import asked_for, names_of
from ..report.source import Questions
from ..text import NoWordsError, Reader, stop_words_of
from ..topic_counts import compare_topic_counts
from . import output
from .contexts import (
    KINDS,
    contexts_from,
    give_own_words,
    items_in,
    links_from,
    named_apart,
    network_from,
)
from .preparing import prepared
from .questions import OPTIONS, columns_asked, questions_from
from .sources import Reading, from_folder, from_table
from .streaming import Parts, parts_of
from .topics import MOST_TOPICS, Apply, Demo, Fit, first_given
from .wordlists import seeds_in, stop_words_in

_FOR_TABLES = ["text", "id", *KINDS, "levels", "breaks", "sheet", "decimal"]


def fit(options: Fit) -> None:
    if options.timezone is not None:
        zone_named(options.timezone, "--timezone")
    questions = questions_from(options, named_apart(contexts_from(options)))
    reading, sizes = Reading.of(options, columns_asked(questions)), _compared(options)
    links = (links_from(value).parents for value in options.network)
    _check_out(options, True, options.stop_words, options.seeds, *links)
    model, parts = _model(options), parts_of(options, reading)
    if parts and options.own_words:
        raise ValueError(
            f"--own-words needs all documents in memory, and {options.file} would be streamed; "
            "leave the option out, or fit a sample in one file and use hmdp apply for the rest"
        )
    if options.file.is_dir() and not (parts or reading.of_texts):
        outline, contexts = _read_folder(options, reading, options.timezone)
    else:
        outline, contexts = _read_table(options, reading, parts)
    if options.timezone and not any(getattr(context, "tz", None) for context in contexts):
        outline.notes.append("--timezone sets the clock of cycles and periods, and there is none.")
    give_own_words(contexts, options.own_words)
    model.set_params(contexts=named_apart(contexts))
    source = prepared(outline, parts, contexts, questions, options)
    remembered = reading.remembered()
    if source and source.passages:
        remembered["passage_words"] = source.passages.words
    if source:
        names_of(options.out, asked_for(source, questions, compared=bool(sizes)), with_model=True)
        _check_sizes(model, source, questions)
    with _explaining_no_words(options), output.noting(outline.notes):
        if source and (not parts or source.passages or sizes):
            results = _fit_whole(model, source, questions, sizes)
            model.reading_ = remembered
            output.write(results, options)
        elif parts:
            checkpoint = parts.fit(model, options)
            model.reading_ = remembered
            _write(model, source, parts, questions, options)
            checkpoint.remove()


def demo(options: Demo) -> None:
    _check_out(options, True)
    news = datasets.health_news()
    credit = 'Data: "Health News in Twitter" by Amir Karami, UCI repository, CC BY 4.0.'
    source = Source(
        "the health news", news["text"], news[["time", "outlet"]], unit=None, credit=credit
    )
    week = Cycle("time", "week", tz="America/New_York")
    contexts = [Timeline("time"), week, Category("outlet")]
    model: Any = HMDP(options.topics, contexts, random_state=options.seed)
    results = _fit_whole(model, source, Questions(), [])
    model.reading_ = {"text": "text"}
    output.write(results, options)


def apply(options: Apply) -> None:
    file, path = options.file, options.model
    if path.is_dir():
        path /= "model.hmdp"
    _check_out(options, options.curation is not None, path, options.curation)
    for one in filter(None, (path, options.curation)):
        if not one.exists():
            raise ValueError(f"{one} does not exist")
    beside = options.out / "model.hmdp"
    if options.curation is None and beside.exists() and not beside.samefile(path):
        raise FileExistsError(f"{beside} is another model; give another --out for these results")
    model = load(path) if options.curation is None else load(path).curate(file=options.curation)
    if not isinstance(model, HMDP) and (asked := first_given(options, *OPTIONS)):
        raise ValueError(f"{asked} needs an HMDP, and {path} holds an {type(model).__name__}")
    remembered = getattr(model, "reading_", None) or {}
    contexts = list(getattr(model, "contexts_", {}).values())
    questions = questions_from(options, contexts)
    reading = Reading.of(options, columns_asked(questions))
    if parts := parts_of(options, reading):
        parts.notes += reading.as_fitted(file, remembered, contexts, parts.first_table)[1]
        outline = parts.outline()
    elif file.is_dir() and not reading.of_texts:
        reading.as_fitted_folder(remembered)
        outline = _read_folder(options, reading, None)[0]
        if lacking := [name for name in columns_of(contexts) if name not in outline.metadata]:
            raise ValueError(f"{file} gives no {lacking[0]!r}, which the model needs")
    else:
        table, notes = reading.as_fitted(file, remembered, contexts, reading.table)
        outline = from_table(file, table, reading, contexts)
        outline.notes += notes
        del table
    words = remembered.get("passage_words", 0)
    source = prepared(outline, parts, contexts, questions, options, words)
    if source:
        names_of(options.out, asked_for(source, questions, compared=False), with_model=False)
    _write(model, source, parts, questions, options, path.name)


def _write(
    model: Any, source: Source | None, parts: Parts | None, questions: Questions,
    options: Fit | Apply, applied: str | None = None,
) -> None:  # fmt: skip
    if source:
        counts, curated = model.count_words(source.rows.documents), first_given(options, "curation")
        results = Results(model, source, counts, applied, "", questions, curated=bool(curated))
        output.write(results, options)
    elif parts:
        output.write_parts(model, parts, options, applied)


def _read_table(
    options: Fit, reading: Reading, parts: Parts | None
) -> tuple[Source, list[Context]]:
    """The documents, or of ``parts`` their outline; and the contexts."""
    file, links = options.file, [*map(links_from, options.network)]
    if not reading.text:
        hint = "; for promoss files, give their folder" * (file.suffix == ".txt")
        raise ValueError(f"say which column of {file} holds the documents (option --text){hint}")
    linked = [name for one in links for name in one if isinstance(name, str)]
    read = parts.first_table if parts else reading.table
    # Only the table tells whether "sent:year" is a column, or a column and a period.
    both = [columns_of(contexts_from(options, names)) for names in ((), options.timeline)]
    sure = [name for name in both[0] if name in both[1]]
    table = read(file, [*sure, *linked], sorted({*both[0]} ^ {*both[1]}))
    contexts = contexts_from(options, table.columns)
    if any(name not in table for name in columns_of(contexts)):
        read(file, columns_of(contexts))  # it names the column that is lacking
    if parts and links:
        table = parts.distinct(list(dict.fromkeys(linked)))
    contexts += [network_from(one, table, reading.encoding) for one in links]
    return parts.outline() if parts else from_table(file, table, reading, contexts), contexts


def _read_folder(
    options: Fit | Apply, reading: Reading, zone: str | None
) -> tuple[Source, list[Context]]:
    if given := first_given(options, *_FOR_TABLES):
        raise ValueError(f"{options.file} is a folder, and {given} is for a table's file")
    return from_folder(options.file, reading, zone)


def _check_out(options: Fit | Apply | Demo, with_model: bool, *inputs: object) -> None:
    inputs += (getattr(options, "file", None), getattr(options, "metadata", None))
    files = [one for one in inputs if isinstance(one, Path)]
    recover(options.out)
    names = names_of(options.out, with_model=with_model)
    check_folder(options.out, names, overwrite=options.overwrite, inputs=files)


def _compared(options: Fit) -> list[int]:
    sizes = [] if options.compare_topics is None else items_in(options.compare_topics) or [""]
    if not all(size.isdecimal() and 1 <= int(size) <= MOST_TOPICS for size in sizes):
        raise ValueError(
            f"--compare-topics takes numbers from 1 to {MOST_TOPICS}, as in 5,10,20; "
            f"not {options.compare_topics!r}"
        )
    return [*map(int, sizes)]


def _model(options: Fit) -> Any:
    """The model without its contexts. Its options for text are checked."""
    stop_words: Any = None if options.keep_stop_words else "auto"
    if options.stop_words is not None:
        usual = stop_words_of(options.language or "english") if stop_words else ()
        stop_words = sorted(stop_words_in(options.stop_words, options.encoding).union(usual))
    words = {name: getattr(options, name) for name in ("language", "stem", "phrases", "max_df")}
    Reader.of(stop_words=stop_words, vectorizer=None, **words)
    words |= {"min_df": options.min_df, "max_iter": options.max_iter}
    words["seeds"] = options.seeds and seeds_in(options.seeds, options.encoding)
    return HMDP(options.topics, stop_words=stop_words, random_state=options.seed, **words)


def _check_sizes(model: Any, source: Source, questions: Questions) -> None:
    """The results' sizes are refused now, and not after a long fit."""
    n_topics = 1 if model.n_topics == "auto" else model.n_topics  # the fewest that it may choose
    check_shares_size(size := len(source.rows.documents), n_topics)
    rows = size * (questions.draws or 0)
    small_table(MOST_SHARES, "ask for fewer --draws", draws=rows, topics=n_topics)
    for context in model.contexts:
        if isinstance(context, Category):
            check_prevalence_size(len(clone(context).fit(source.metadata).labels()), n_topics)


def _fit_whole(model: Any, source: Source, questions: Questions, sizes: list[int]) -> Results:
    """``sizes`` are the numbers of topics to compare."""
    words, metadata = model.learn_words(source.rows.documents), source.rows.metadata
    results = Results(model, source, words.counts, questions=questions)
    if sizes:
        results.topic_counts = compare_topic_counts(
            model, words, metadata, sizes, plot=False, cluster=results.clusters,
            random_state=model.random_state,
        )  # fmt: skip
    model.fit(words, metadata)
    return results


@contextmanager
def _explaining_no_words(options: Fit) -> Iterator[None]:
    try:
        yield
    except NoWordsError:
        column = "".join(f", column {name!r}" for name in options.text)
        raise ValueError(
            f"{options.file}{column}: no word is left once stop words and rare words are out; "
            f"check --text, --min-df{', --max-df' * bool(options.max_df)} and --keep-stop-words"
        ) from None
