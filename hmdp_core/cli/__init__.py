"""The ``hmdp`` command. Each subcommand imports what it needs, so that ``--help`` is quick."""

import typer

from .power import power
from .topics import apply, demo, fit

app = typer.Typer(
    help="Topic models for documents with a time, a place or a category; and voting power.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (fit, apply, demo, power):
    app.command()(command)
