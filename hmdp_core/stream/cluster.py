"""Items on the workers of a Dask cluster. The scheduler knows how to remake any that are lost."""

import pickle
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from .mapping import FAN_IN, Items, LocalItems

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
        together = self._beside_each(partial(_split, each, n), args)
        return [
            ClusterItems(self._client, self._map(itemgetter(i), together), self._stack)
            for i in range(n)
        ]

    def reduce(self, job: Callable[..., Any], combine: Callable[[list[T]], T], *args: Any) -> Any:
        results = self._beside_each(partial(_run, job), args)
        while len(results) > 1:
            runs = [results[start : start + FAN_IN] for start in range(0, len(results), FAN_IN)]
            results = self._map(partial(_combined, combine), runs)
        return results[0].result()

    def regrouped(self, regroup: Callable[[Iterable[Any]], Iterable[Any]]) -> Items:
        def read() -> Iterable[Any]:
            return regroup(item for part in self._futures for item in part.result())

        return LocalItems(read, self._stack)

    def release(self) -> None:
        self._futures = []

    def _map(self, task: Callable[..., Any], *lists: list[Any], **placing: Any) -> list[Any]:
        return list(self._client.map(task, *lists, key="hmdp", pure=False, **placing))

    def _beside_each(self, task: Callable[..., Any], args: tuple[Any, ...]) -> list[Any]:
        """Each task runs where its part is. Left alone, Dask would take parts to the model."""
        from distributed import wait

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # A task, since scattered data would be gone for good with the worker that held it.
            shared = self._map(pickle.loads, [pickle.dumps(args, pickle.HIGHEST_PROTOCOL)])
        wait(self._futures)
        homes, by_home = self._client.who_has(self._futures), defaultdict(list)
        for future in self._futures:
            by_home[min(homes.get(future.key) or [""])].append(future)
        results: dict[Any, Any] = {}
        for home, parts in by_home.items():
            placing = {"workers": [home], "allow_other_workers": True} if home else {}
            tasks = self._map(task, parts, shared * len(parts), **placing)
            results.update(zip(parts, tasks, strict=True))
        return [results[future] for future in self._futures]


def _split(
    each: Callable[..., Any], n: int, items: Iterable[Any], args: tuple[Any, ...]
) -> list[list[Any]]:
    results = [each(item, *args) for item in items]
    return [[result[i] for result in results] for i in range(n)]


def _run(job: Callable[..., T], items: Iterable[Any], args: tuple[Any, ...]) -> T:
    return job(items, *args)


def _combined(combine: Callable[[list[T]], T], results: list[T | None]) -> T | None:
    found = [result for result in results if result is not None]
    return combine(found) if found else None
