"""Simulated mails on a Dask cluster of worker processes, which is started here on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

from distributed import Client, LocalCluster
from distributed.comm.tcp import TCP

from . import mails
from .harness import Options, as_markdown
from .models import new_model
from .process import ONE_THREAD
from .scripts import load_stream_kernels

SWEEPS_A_PASS, FEW_PASSES, MORE_PASSES = 4, 1, 3
_sent = 0  # by this process


@contextmanager
def cluster_of(n_workers: int, scratch: Path) -> Iterator[Client]:
    with (
        LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(scratch),
            env=ONE_THREAD,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def start_counting() -> None:
    """Dask's own counters leave out the client, and the interface's include other programs."""
    write = TCP.write

    async def counted(*args: Any, **options: Any) -> int:
        global _sent
        size: int = await write(*args, **options)
        _sent += size
        return size

    TCP.write = counted  # type: ignore[method-assign]


def sent_here() -> int:
    return _sent


def megabytes_sent(client: Client, parts: Path, size: int, passes: int) -> float:
    """By the client, the scheduler and all workers, in a whole fit."""

    def total() -> int:
        return int(sent_here() + sum(client.run(sent_here).values()))

    model = new_model(mails.N_TOPICS, mails.contexts(), max_iter=SWEEPS_A_PASS * passes, tol=0)
    before = total()
    # From a tenth, there is one stage, so every pass reads all the mails.
    model.fit_stream(parts, client=client, sample_tokens=size * mails.MEAN_LENGTH // 10)
    assert model.n_iter_ == model.max_iter
    return (total() - before) / 1e6


def traffic(options: Options) -> str:
    world, scratch, rows = mails.Mails(), options.scratch, []
    start_counting()
    with cluster_of(2, scratch) as client:
        client.run(start_counting)
        for size, n_parts in product(options.sizes or (10_000, 50_000), (2, 8, 32)):
            world.write(parts := scratch / f"{size}-{n_parts}", size, n_parts)
            few, more = (megabytes_sent(client, parts, size, n) for n in (FEW_PASSES, MORE_PASSES))
            a_pass = (more - few) / (MORE_PASSES - FEW_PASSES)
            rows.append(
                {
                    "Mails": f"{size:,}",
                    "Partitions": n_parts,
                    "Sent a pass (MB)": f"{a_pass:,.0f}",
                    "Sent once (MB)": f"{few - FEW_PASSES * a_pass:,.0f}",
                }
            )
    return as_markdown(rows)


def workers(options: Options) -> str:
    """Seconds by the clock, so the machine must be idle."""
    size, scratch = [*options.sizes, 250_000][0], options.scratch
    mails.Mails().write(parts := scratch / "parts", size, 8)
    model, seconds = new_model(mails.N_TOPICS, mails.contexts(), max_iter=16), {}
    load_stream_kernels(model, parts)
    for n_workers in (1, 2):
        with cluster_of(n_workers, scratch) as client:
            client.run(load_stream_kernels, model, parts)
            start = perf_counter()
            model.fit_stream(parts, client=client)
            seconds[n_workers] = perf_counter() - start
    rows = [
        {
            "Mails": f"{size:,}",
            "Workers": n_workers,
            "Fit (s)": f"{own:.1f}",
            "Times as fast": f"{seconds[1] / own:.2f}",
        }
        for n_workers, own in seconds.items()
    ]
    return as_markdown(rows)
