"""Items on the workers of a Dask cluster. The scheduler knows how to remake any that are lost."""

import pickle
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from operator import getitem
from typing import Any, TypeVar
from uuid import uuid4

from .mapping import FAN_IN, Items

T = TypeVar("T")


def connect(client: Any, stack: ExitStack) -> Any:
    """The client itself, or one for the address of a scheduler."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("a cluster needs Dask: pip install 'hmdp-core[dask]'") from None
    if isinstance(client, str):
        try:
            client = stack.enter_context(Client(client, set_as_default=False))
        except OSError:
            raise ValueError(f"no Dask scheduler answers at {client}") from None
    if not isinstance(client, Client):
        raise TypeError(f"client must be a Dask Client or a scheduler's address, not {client!r}")
    if not client.nthreads():
        warnings.warn("the scheduler has no workers yet; the fit waits for one", stacklevel=2)
    return client


class ClusterItems(Items):
    """Each future holds the items of one part, as a list."""

    local = False

    def __init__(self, client: Any, futures: list[Any], stack: ExitStack) -> None:
        self._client, self._futures, self._stack = client, futures, stack
        stack.callback(self.release)

    def split(self, each: Callable[..., Any], n: int, *args: Any) -> list[Items]:
        both = self._beside_each(_split, each, n, self._shared(args))
        return [
            ClusterItems(self._client, [self._submit(getitem, one, i) for one in both], self._stack)
            for i in range(n)
        ]

    def reduce(self, job: Callable[..., Any], combine: Callable[[list[T]], T], *args: Any) -> Any:
        results = self._beside_each(_run, job, self._shared(args))
        while len(results) > 1:
            runs = (results[start : start + FAN_IN] for start in range(0, len(results), FAN_IN))
            results = [self._submit(_combined, combine, *run) for run in runs]
        return results[0].result()

    def release(self) -> None:
        self._futures = []

    def _submit(self, *call: Any, **placing: Any) -> Any:
        return self._client.submit(*call, key=f"hmdp{call[0].__name__}-{uuid4().hex}", **placing)

    def _shared(self, args: tuple[Any, ...]) -> Any:
        """A task, not scattered data: that would be gone for good with the worker that held it."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._submit(pickle.loads, pickle.dumps(args, pickle.HIGHEST_PROTOCOL))

    def _beside_each(self, task: Callable[..., Any], *args: Any) -> list[Any]:
        """Left alone, the scheduler would take small parts to the model."""
        from distributed import wait

        wait(self._futures)
        homes = self._client.who_has(self._futures)
        return [
            self._submit(task, future, *args, workers=home, allow_other_workers=bool(home))
            for future in self._futures
            for home in [homes.get(future.key) or None]
        ]


def _split(
    items: Iterable[Any], each: Callable[..., Any], n: int, args: tuple[Any, ...]
) -> list[list[Any]]:
    results = [each(item, *args) for item in items]
    return [[result[i] for result in results] for i in range(n)]


def _run(items: Iterable[Any], job: Callable[..., T], args: tuple[Any, ...]) -> T:
    return job(items, *args)


def _combined(combine: Callable[[list[T]], T], *results: T | None) -> T | None:
    found = [result for result in results if result is not None]
    return combine(found) if found else None
