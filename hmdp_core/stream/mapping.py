"""Items that are too many for memory, and the few things that a fit does with them."""

import pickle
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

T = TypeVar("T")

FAN_IN = 8  # results that are combined at a time


class Items(ABC):
    """Functions must leave items and arguments as they are, since any call may be repeated."""

    local: bool  # whether the functions run in this process

    @abstractmethod
    def split(self, each: Callable[..., Any], n: int, *args: Any) -> list["Items"]:
        """Keep the ``n`` results of ``each(item, *args)``, where the item is."""

    @abstractmethod
    def reduce(
        self, job: Callable[..., T | None], combine: Callable[[list[T]], T], *args: Any
    ) -> T:
        """Run ``job(items, *args)`` on runs of items, and combine the results in a fixed order."""

    @abstractmethod
    def regrouped(self, regroup: Callable[[Iterable[Any]], Iterable[Any]]) -> "Items":
        """What ``regroup`` makes of the items, as they come to this process one after another."""

    @abstractmethod
    def release(self) -> None:
        """Free the room that the items take."""

    def map(self, each: Callable[..., Any], *args: Any) -> "Items":
        """Keep ``each(item, *args)``."""
        return self.split(partial(_alone, each), 1, *args)[0]

    def total(self, each: Callable[..., T], combine: Callable[..., Any], *args: Any) -> T:
        """Combine ``each(item, *args)`` of all items. None if there are none."""
        return self.reduce(partial(_running_total, each, combine), combine, *args)


def _alone(each: Callable[..., T], *args: Any) -> tuple[T]:
    return (each(*args),)


def _running_total(
    each: Callable[..., T], combine: Callable[[list[T]], T], items: Iterable[Any], *args: Any
) -> T | None:
    results: list[T] = []
    for item in items:
        results.append(each(item, *args))
        if len(results) == FAN_IN:
            results = [combine(results)]
    return combine(results) if results else None


class LocalItems(Items):
    """Results are kept in files without a name, so that not even a kill leaves them behind."""

    local = True

    def __init__(
        self, read: Callable[[], Iterable[Any]], stack: ExitStack, folder: Path | None = None
    ) -> None:
        self._read, self._stack, self._folder = read, stack, folder
        self._file: IO[bytes] | None = None

    def split(self, each: Callable[..., Any], n: int, *args: Any) -> list[Items]:
        files = [self._stack.enter_context(self._new_file()) for _ in range(n)]
        for item in self._read():
            for file, result in zip(files, each(item, *args), strict=True):
                pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
        return [self._kept_in(file) for file in files]

    def reduce(self, job: Callable[..., Any], combine: Callable[[list[T]], T], *args: Any) -> Any:
        return job(self._read(), *args)

    def regrouped(self, regroup: Callable[[Iterable[Any]], Iterable[Any]]) -> Items:
        return LocalItems(lambda: regroup(self._read()), self._stack, self._folder)

    def release(self) -> None:
        if self._file is not None:
            self._file.close()

    def _new_file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self._folder)

    def _kept_in(self, file: IO[bytes]) -> "LocalItems":
        kept = LocalItems(partial(_unpickled, file, file.tell()), self._stack, self._folder)
        kept._file = file
        return kept


def _unpickled(file: IO[bytes], size: int) -> Iterator[Any]:
    file.seek(0)
    while file.tell() < size:
        yield pickle.load(file)
