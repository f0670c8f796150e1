"""The subcommands that fit topics."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Overwrite, Seed, plain_errors


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    topics: Annotated[int, typer.Option(min=1, help="The number of topics.")] = 50,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Fit the health news by time, hour of the week and outlet, and write a report."""
    from .. import HMDP, Category, Cycle, Timeline, datasets, report

    with plain_errors():
        report.prepare_folder(out, overwrite=overwrite)
        news = datasets.health_news()
        week = Cycle("time", "week", tz="America/New_York")
        model = HMDP(topics, [Timeline("time"), week, Category("outlet")], random_state=seed)
        shares = model.fit_transform(news["text"], news)
        credit = 'Data: "Health News in Twitter" by Amir Karami, UCI repository, CC BY 4.0.'
        report.write_results(out, model, shares, title="Topics in the health news", credit=credit)
    typer.echo(f"Open {out / 'report.html'}")
