"""How ``fit``, ``apply`` and ``demo`` end: they write the results, and say what they found."""

import os
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import typer

from ..report import Results, Source, facts, write_results
from ..report.cautions import cautions
from ..report.evidence import Evidence
from ..report.streamed import write_streamed
from .contexts import links_from
from .streaming import Parts
from .topics import Apply, Demo, Fit, in_order

_NOT_REPEATED = ("out", "overwrite", "title", "scheduler")  # these change no result, or hardly
_EFFECTS_TOLD = 8
_PACKAGE = Path(__file__).parents[1]


@contextmanager
def noting(notes: list[str]) -> Iterator[None]:
    """The package's warnings become notes, for the command and the report."""
    show = warnings.showwarning

    def note(message: Any, category: type[Warning], file: str, *more: Any) -> None:
        if category is not UserWarning or _PACKAGE not in Path(file).parents:
            return show(message, category, file, *more)
        text = f"{str(message)[:1].upper()}{str(message)[1:].removesuffix('.')}."
        if text.startswith("Glyph "):  # matplotlib tells of every letter
            text = "The font of the PDF lacks some letters, which show as boxes."
        if text not in notes:
            notes.append(text)
        return None

    with warnings.catch_warnings():
        warnings.filterwarnings("always", category=UserWarning, module="hmdp_core")
        warnings.showwarning = note  # type: ignore[assignment]
        yield


def write(results: Results, options: Fit | Apply | Demo) -> None:
    results.command, title = _command(options), _title(options, results.source)
    results.quoting = not getattr(options, "no_quotes", False)
    with _writing(options.out), noting(results.source.notes):
        evidence = write_results(options.out, results, title, overwrite=options.overwrite)
    _tell(evidence, options.out)


def write_parts(model: Any, parts: Parts, options: Fit | Apply, applied: str | None = None) -> None:
    """``write``, in one pass over the parts."""
    pieces = partial(parts.sources, [*getattr(model, "contexts_", {}).values()])
    outline = parts.outline()
    with _writing(options.out), noting(parts.notes):
        evidence = write_streamed(
            options.out, model, pieces, outline, _title(options, outline), applied=applied,
            curated=bool(getattr(options, "curation", None)), command=_command(options),
            quoting=not options.no_quotes, overwrite=options.overwrite,
        )  # fmt: skip
    _tell(evidence, options.out)


def _title(options: Fit | Apply | Demo, source: Source) -> str:
    return getattr(options, "title", None) or f"Topics in {source.name}"


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise OSError(f"the results were not written, and {out} is as it was: {reason}") from None


def _tell(evidence: Evidence, out: Path) -> None:
    typer.echo(facts.summary(evidence.results))
    for caution in cautions(evidence.results):
        typer.echo(f"Note: {caution}")
    if evidence.effects is not None:
        typer.echo(facts.finding(evidence))
        for line in facts.largest_effects(evidence, _EFFECTS_TOLD):
            typer.echo(f"  {line}")
    typer.echo(f"Open {typer.format_filename(out / 'report.html')}")


def _command(options: Fit | Apply | Demo) -> str:
    """The command that repeats the results. Files lose their folders, which are private."""
    words = ["hmdp", type(options).__name__.lower()]
    for name in in_order(options):
        given = getattr(options, name)
        if name == "passages" and given is False:
            name, given = "no_passages", True
        if name in _NOT_REPEATED or given is None or given is False:
            continue
        flag = [] if name in ("file", "model") else [f"--{name.replace('_', '-')}"]
        for value in given if isinstance(given, list) else [given]:
            if name == "network" and isinstance((links := links_from(value)).parents, Path):
                value = f"{links.column}:{links.parents.name}"
            shown = os.path.basename(os.path.abspath(value)) if isinstance(value, Path) else value
            words += flag if value is True else [*flag, str(shown)]
    return shlex.join([*words, "--out", "results"])
