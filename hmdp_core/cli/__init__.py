"""The ``hmdp`` command. Each subcommand imports what it needs, so that ``--help`` is quick."""

import inspect
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from .options import Command, plain_errors
from .power import power
from .topics import Apply, Demo, Fit, in_order


@contextmanager
def _tidy_on_kill() -> Iterator[None]:
    """A plain kill would end the process at once, and leave its drafts behind."""
    may_listen = threading.current_thread() is threading.main_thread()
    before = may_listen and signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        if may_listen:
            signal.signal(signal.SIGTERM, before)


def _subcommand(verb: str, options: type) -> Callable[..., None]:
    """A function that takes the fields of ``options``, as typer needs, and passes them on."""

    def run(**given: Any) -> None:
        from . import running

        with _tidy_on_kill(), plain_errors():
            try:
                getattr(running, verb)(options(**given))
            except MemoryError:
                advice = "lower --topics or raise --min-df"
                raise ValueError(f"there is too little memory; {advice}") from None

    listed = map(inspect.signature(options).parameters.__getitem__, in_order(options))
    run.__signature__ = inspect.Signature([*listed])  # type: ignore[attr-defined]
    return run


app = typer.Typer(
    help="Topic models for documents with a time, a place or a category; and voting power.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for verb, options in {"fit": Fit, "apply": Apply, "demo": Demo}.items():
    app.command(verb, cls=Command, help=options.__doc__)(_subcommand(verb, options))
app.command(cls=Command)(power)
