"""What ``fit``, ``apply`` and ``demo`` do, given their options by name."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd
import typer

from .. import datasets
from ..contexts import Category, Context, Cycle, Timeline
from ..evaluation.completion import check_shares_size
from ..io.atomic import check_folder
from ..io.header import suggest
from ..models import HMDP, load
from ..report import RESULTS, TABLES, Results, Source, facts, write_results
from ..report.streamed import write_streamed
from ..text import stop_words_of
from . import contexts as parsing
from . import streaming
from .sources import Reading, from_folder, from_table, stop_words_in

Options = dict[str, Any]
_FOR_TABLES = "text id timeline cycle category ordinal levels place network sheet decimal".split()
_PRIVATE = ("out", "overwrite", "title", "scheduler")  # these change no result, or hardly


def fit(options: Options) -> None:
    file, reading = options["file"], _reading(options)
    parsing.check_zone(options["timezone"])
    contexts = parsing.contexts_from(options)
    links = [*map(parsing.links_from, options["network"])]
    inputs = [file, options["stop_words"], *(one.parents for one in links)]
    _check_out(options, RESULTS, inputs)
    model = _model(options)
    parts = _parts(options, reading)
    if file.is_dir() and not parts:
        source, contexts = _read_folder(options, reading, options["timezone"])
    else:
        if reading.text is None:
            hint = "; for promoss files, give their folder" * (file.suffix == ".txt")
            raise ValueError(
                f"say which column of {file} holds the documents (option --text){hint}"
            )
        linked = [name for one in links for name in one if isinstance(name, str)]
        columns = [*parsing.columns_of(contexts), *linked]
        table = (parts.first_table if parts else reading.table)(file, columns)
        if parts and links:
            table = parts.distinct(list(dict.fromkeys(linked)))
        contexts += [parsing.network_from(one, table, reading.encoding) for one in links]
        source = parts.outline() if parts else from_table(file, table, reading, contexts)
        del table
    if options["timezone"] and not any(isinstance(context, Cycle) for context in contexts):
        source.notes.append("--timezone sets the clock of cycles, and there is none.")
    model.set_params(contexts=parsing.named_apart(contexts))
    remembered = {
        name: getattr(reading, name) for name in ("text", "id", "day_first", "meta_params")
    }
    _fit_and_write(model, source, remembered, options, "fit", parts)


def demo(options: Options) -> None:
    _check_out(options, RESULTS, [])
    news = datasets.health_news()
    credit = 'Data: "Health News in Twitter" by Amir Karami, UCI repository, CC BY 4.0.'
    source = Source(
        "the health news", news["text"], news[["time", "outlet"]], unit=None, credit=credit
    )
    week = Cycle("time", "week", tz="America/New_York")
    contexts = [Timeline("time"), week, Category("outlet")]
    model = HMDP(options["topics"], contexts, random_state=options["seed"])
    _fit_and_write(model, source, {"text": "text"}, options, "demo")


def apply(options: Options) -> None:
    file, path, reading = options["file"], options["model"], _reading(options)
    if path.is_dir():
        path /= "model.hmdp"
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    _check_out(options, TABLES, [file, path])
    beside = options["out"] / "model.hmdp"
    if beside.exists() and not beside.samefile(path):
        raise FileExistsError(f"{beside} is another model; give another --out for these results")
    model = load(path)
    remembered = getattr(model, "reading_", None) or {}
    contexts = list(getattr(model, "contexts_", {}).values())
    if parts := _parts(options, reading):
        parts.notes += _read_as_fitted(file, reading, remembered, contexts, parts.first_table)[1]
        _write_parts(model, parts, options, path.name, _command("apply", options))
        return
    if file.is_dir():
        reading.meta_params = reading.meta_params or remembered.get("meta_params")
        source = _read_folder(options, reading, None)[0]
        if lacking := [
            name for name in parsing.columns_of(contexts) if name not in source.metadata
        ]:
            raise ValueError(f"{file} gives no {lacking[0]!r}, which the model needs")
    else:
        table, notes = _read_as_fitted(file, reading, remembered, contexts, reading.table)
        source = from_table(file, table, reading, contexts)
        source.notes += notes
        del table
    counts = model.count_words(source.documents)
    _write(Results(model, source, counts, path.name, _command("apply", options)), options)


def _read_as_fitted(
    file: Path,
    reading: Reading,
    remembered: Options,
    contexts: list[Context],
    read: Callable[..., pd.DataFrame],
) -> tuple[pd.DataFrame, list[str]]:
    """Options that were not given are as in the fit. The fit's id column may be absent."""
    notes = []
    if reading.day_first is None and remembered.get("day_first") is not None:
        reading.day_first = bool(remembered["day_first"])
        first = "day" if reading.day_first else "month"
        notes.append(f"Dates such as 01/02/2020 were read with the {first} first, as in the fit.")
    reading.text = reading.text or remembered.get("text")
    unsure = {"text": "text"} if reading.text is None else {}
    if reading.id is None and remembered.get("id"):
        unsure["id"] = remembered["id"]
    table = read(file, parsing.columns_of(contexts), [*unsure.values()])
    for option, name in unsure.items():
        setattr(reading, option, name if name in table else None)
    if reading.text is None:
        raise ValueError(
            f"the model does not say which column of {file} holds the documents; give it with "
            f"--text ({suggest('', list(table.columns))})"
        )
    return table, notes


def _parts(options: Options, reading: Reading) -> streaming.Parts | None:
    if not streaming.is_wanted(options):
        return None
    parts = streaming.Parts(options["file"], reading)
    parts.check(options["out"])
    return parts


def _reading(options: Options) -> Reading:
    if options["day_first"] and options["month_first"]:
        raise ValueError("give --day-first or --month-first, not both")
    reading = Reading(**{one.name: options[one.name] for one in fields(Reading)})
    reading.day_first = True if options["day_first"] else False if options["month_first"] else None
    return reading


def _read_folder(
    options: Options, reading: Reading, zone: str | None
) -> tuple[Source, list[Context]]:
    if given := [name for name in _FOR_TABLES if options.get(name)]:
        raise ValueError(f"{options['file']} is a folder, and --{given[0]} is for a table's file")
    return from_folder(options["file"], reading, zone)


def _check_out(options: Options, names: tuple[str, ...], inputs: list[Any]) -> None:
    files = [one for one in inputs if isinstance(one, Path)]
    check_folder(options["out"], names, overwrite=options["overwrite"], inputs=files)


def _model(options: Options) -> HMDP:
    """The model without its contexts. Its options for text are checked."""
    stop_words: Any = None if options["keep_stop_words"] else "auto"
    if options["stop_words"] is not None:
        usual = stop_words_of(options["language"] or "english") if stop_words else ()
        stop_words = sorted(stop_words_in(options["stop_words"], options["encoding"]).union(usual))
    same = {name: options[name] for name in ("language", "stem", "phrases", "min_df", "max_iter")}
    model = HMDP(options["topics"], stop_words=stop_words, random_state=options["seed"], **same)
    model._check_params()
    model._asked_reader()
    return model


def _fit_and_write(
    model: Any,
    source: Source,
    remembered: Options,
    options: Options,
    verb: str,
    parts: streaming.Parts | None = None,
) -> None:
    with _explaining_no_words(options, remembered):
        if parts:
            checkpoint = parts.fit(model, options)
        else:
            counted = model.learn_words(source.documents)
            check_shares_size(counted.counts.shape[0], model.n_topics)  # not after a long fit
            model.fit(counted, source.metadata)
    model.reading_, command = remembered, _command(verb, options)
    if parts:
        _write_parts(model, parts, options, None, command)
        checkpoint.remove()
    else:
        _write(Results(model, source, counted.counts, command=command), options)


@contextmanager
def _explaining_no_words(options: Options, remembered: Options) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if not str(error).startswith("no word is left"):
            raise
        column = f", column {remembered['text']!r}" if remembered["text"] else ""
        raise ValueError(
            f"{options['file']}{column}: no word is left once stop words and rare words are out; "
            "check --text, --min-df and --keep-stop-words"
        ) from None


def _write(results: Results, options: Options) -> None:
    with _writing(options, results.source) as (out, title):
        write_results(out, results, title, overwrite=options["overwrite"])
    _tell(results, out)


def _write_parts(
    model: Any, parts: streaming.Parts, options: Options, applied: str | None, command: str
) -> None:
    pieces, outline = parts.sources([*getattr(model, "contexts_", {}).values()]), parts.outline()
    with _writing(options, outline) as (out, title):
        results = write_streamed(
            out, model, pieces, outline, title,
            applied=applied, command=command, overwrite=options["overwrite"],
        )  # fmt: skip
    _tell(results, out)


@contextmanager
def _writing(options: Options, source: Source) -> Iterator[tuple[Path, str]]:
    out = options["out"]
    try:
        yield out, options.get("title") or f"Topics in {source.name}"
    except OSError as error:
        reason = error.strerror or error
        raise OSError(f"the results were not written, and {out} is as it was: {reason}") from None


def _tell(results: Results, out: Path) -> None:
    typer.echo(facts.summary(results))
    for caution in facts.cautions(results):
        typer.echo(f"Note: {caution}")
    typer.echo(f"Open {typer.format_filename(out / 'report.html')}")


def _command(verb: str, options: Options) -> str:
    """The command that repeats the results. Files lose their folders, which are private."""
    words = ["hmdp", verb]
    for name, given in options.items():
        if name in _PRIVATE or given is None or given is False:
            continue
        flag = [] if name in ("file", "model") else [f"--{name.replace('_', '-')}"]
        for value in given if isinstance(given, list) else [given]:
            if name == "network" and isinstance((links := parsing.links_from(value)).parents, Path):
                value = f"{links.column}:{links.parents.name}"
            shown = os.path.basename(os.path.abspath(value)) if isinstance(value, Path) else value
            words += flag if value is True else [*flag, str(shown)]
    return shlex.join([*words, "--out", "results"])
