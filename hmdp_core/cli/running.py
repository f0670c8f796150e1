"""What ``fit``, ``apply`` and ``demo`` do, given their options."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scipy import sparse
from sklearn.base import clone

from .. import datasets
from ..analysis.prevalence import check_prevalence_size
from ..contexts import Category, Context, Cycle, Timeline
from ..contexts.sampling import columns_of
from ..evaluation.completion import check_shares_size
from ..io.atomic import check_folder
from ..io.cells.dates import zone_named
from ..models import HMDP, load
from ..report import RESULTS, TABLES, Source
from ..text import NoWordsError, Reader, stop_words_of
from . import output
from .contexts import Links, contexts_from, give_own_words, links_from, named_apart, network_from
from .sources import Reading, from_folder, from_table, stop_words_in
from .streaming import Parts, parts_of
from .topics import Apply, Demo, Fit

_FOR_TABLES = "text id timeline cycle category ordinal levels place network sheet decimal".split()


def fit(options: Fit) -> None:
    reading = Reading.of(options)
    if options.timezone is not None:
        zone_named(options.timezone, "--timezone")
    contexts, links = contexts_from(options), [*map(links_from, options.network)]
    _check_out(options, RESULTS, options.file, options.stop_words, *(one.parents for one in links))
    model, parts = _model(options), parts_of(options, reading)
    if parts and options.own_words:
        raise ValueError(
            f"--own-words needs all documents in memory, and {options.file} would be streamed; "
            "leave the option out, or fit a sample in one file and use hmdp apply for the rest"
        )
    if options.file.is_dir() and not parts:
        source, contexts = _read_folder(options, reading, options.timezone)
    else:
        source, contexts = _read_table(options.file, reading, parts, contexts, links)
    if options.timezone and not any(isinstance(context, Cycle) for context in contexts):
        source.notes.append("--timezone sets the clock of cycles, and there is none.")
    give_own_words(contexts, options.own_words)
    model.set_params(contexts=named_apart(contexts))
    with _explaining_no_words(options):
        if parts:
            checkpoint = parts.fit(model, options)
        else:
            counts = _fit_whole(model, source)
    model.reading_ = reading.remembered()
    if parts:
        output.write_parts(model, parts, options)
        checkpoint.remove()
    else:
        output.write(model, source, counts, options)


def demo(options: Demo) -> None:
    _check_out(options, RESULTS)
    news = datasets.health_news()
    credit = 'Data: "Health News in Twitter" by Amir Karami, UCI repository, CC BY 4.0.'
    source = Source(
        "the health news", news["text"], news[["time", "outlet"]], unit=None, credit=credit
    )
    week = Cycle("time", "week", tz="America/New_York")
    contexts = [Timeline("time"), week, Category("outlet")]
    model: Any = HMDP(options.topics, contexts, random_state=options.seed)
    counts = _fit_whole(model, source)
    model.reading_ = {"text": "text"}
    output.write(model, source, counts, options)


def apply(options: Apply) -> None:
    file, path, reading = options.file, options.model, Reading.of(options)
    if path.is_dir():
        path /= "model.hmdp"
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    _check_out(options, TABLES, file, path)
    beside = options.out / "model.hmdp"
    if beside.exists() and not beside.samefile(path):
        raise FileExistsError(f"{beside} is another model; give another --out for these results")
    model = load(path)
    remembered = getattr(model, "reading_", None) or {}
    contexts = list(getattr(model, "contexts_", {}).values())
    if parts := parts_of(options, reading):
        parts.notes += reading.as_fitted(file, remembered, contexts, parts.first_table)[1]
        output.write_parts(model, parts, options, path.name)
        return
    if file.is_dir():
        reading.meta_params = reading.meta_params or remembered.get("meta_params")
        source = _read_folder(options, reading, None)[0]
        if lacking := [name for name in columns_of(contexts) if name not in source.metadata]:
            raise ValueError(f"{file} gives no {lacking[0]!r}, which the model needs")
    else:
        table, notes = reading.as_fitted(file, remembered, contexts, reading.table)
        source = from_table(file, table, reading, contexts)
        source.notes += notes
        del table
    output.write(model, source, model.count_words(source.documents), options, path.name)


def _read_table(
    file: Path, reading: Reading, parts: Parts | None, contexts: list[Context], links: list[Links]
) -> tuple[Source, list[Context]]:
    """The documents, or of ``parts`` their outline; and the contexts, with the networks added."""
    if reading.text is None:
        hint = "; for promoss files, give their folder" * (file.suffix == ".txt")
        raise ValueError(f"say which column of {file} holds the documents (option --text){hint}")
    linked = [name for one in links for name in one if isinstance(name, str)]
    table = (parts.first_table if parts else reading.table)(file, [*columns_of(contexts), *linked])
    if parts and links:
        table = parts.distinct(list(dict.fromkeys(linked)))
    contexts = [*contexts, *(network_from(one, table, reading.encoding) for one in links)]
    return parts.outline() if parts else from_table(file, table, reading, contexts), contexts


def _read_folder(
    options: Fit | Apply, reading: Reading, zone: str | None
) -> tuple[Source, list[Context]]:
    if given := [name for name in _FOR_TABLES if getattr(options, name, None)]:
        raise ValueError(f"{options.file} is a folder, and --{given[0]} is for a table's file")
    return from_folder(options.file, reading, zone)


def _check_out(options: Fit | Apply | Demo, names: tuple[str, ...], *inputs: object) -> None:
    files = [one for one in inputs if isinstance(one, Path)]
    check_folder(options.out, names, overwrite=options.overwrite, inputs=files)


def _model(options: Fit) -> Any:
    """The model without its contexts. Its options for text are checked."""
    stop_words: Any = None if options.keep_stop_words else "auto"
    if options.stop_words is not None:
        usual = stop_words_of(options.language or "english") if stop_words else ()
        stop_words = sorted(stop_words_in(options.stop_words, options.encoding).union(usual))
    words = {name: getattr(options, name) for name in ("language", "stem", "phrases")}
    Reader.of(stop_words=stop_words, vectorizer=None, **words)
    limits: Any = {"min_df": options.min_df, "max_iter": options.max_iter}
    return HMDP(options.topics, stop_words=stop_words, random_state=options.seed, **words, **limits)


def _fit_whole(model: Any, source: Source) -> sparse.csr_array:
    counted = model.learn_words(source.documents)
    # The results' sizes are refused now, and not after a long fit.
    check_shares_size(counted.counts.shape[0], model.n_topics)
    for context in model.contexts:
        if isinstance(context, Category):
            check_prevalence_size(len(clone(context).fit(source.metadata).labels()), model.n_topics)
    model.fit(counted, source.metadata)
    return counted.counts


@contextmanager
def _explaining_no_words(options: Fit) -> Iterator[None]:
    try:
        yield
    except NoWordsError:
        column = f", column {options.text!r}" if options.text else ""
        raise ValueError(
            f"{options.file}{column}: no word is left once stop words and rare words are out; "
            "check --text, --min-df and --keep-stop-words"
        ) from None
