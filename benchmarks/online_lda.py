"""Online LDA of gensim and scikit-learn, fed from disk. Each keeps its topics after every pass.

These run in a fresh process, so they import nothing of ours.
"""

from collections.abc import Iterator
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import psutil
from scipy import io, sparse

# Of the settings that the manual lists, these predict the health news best, or within 0.1%.
SETTINGS = {"alpha_sum": 2.5, "beta": 0.5, "offset": 1.0, "decay": 0.5}
GENSIM_BATCH, SKLEARN_BATCH = 4096, 16_384


def write_counts(counts: sparse.csr_array, folder: Path) -> None:
    """In the form that each peer reads fastest."""
    io.mmwrite(folder / "counts.mtx", counts.astype(float))
    for n, start in enumerate(range(0, counts.shape[0], SKLEARN_BATCH)):
        batch = counts[start : start + SKLEARN_BATCH]
        sparse.save_npz(folder / f"{n:06}.npz", batch, compressed=False)


def topics_file(folder: Path, passes: int) -> Path:
    return folder / f"topics-{passes}.npy"


def gensim_multicore(
    folder: Path, shape: tuple[int, int], n_topics: int, passes: int
) -> list[float]:
    """Only its worker's CPU seconds count, since the parent spins while it waits."""
    from gensim import corpora, models, utils

    seconds: list[float] = []

    class Watched(corpora.MmCorpus):
        def __iter__(self) -> Iterator[Any]:
            """A pass starts only once the last one's results are in the model."""
            np.save(topics_file(folder, len(seconds)), model.get_topics())
            workers = psutil.Process().children()
            seconds.append(sum(sum(worker.cpu_times()[:2]) for worker in workers))
            yield from super().__iter__()

    model = models.LdaMulticore(
        num_topics=n_topics,
        id2word=utils.FakeDict(shape[1]),
        workers=1,
        passes=passes,
        random_state=0,
        chunksize=GENSIM_BATCH,
        alpha=SETTINGS["alpha_sum"] / n_topics,
        eta=SETTINGS["beta"],
        offset=SETTINGS["offset"],
        decay=SETTINGS["decay"],
        eval_every=0,
    )
    before = sum(psutil.Process().cpu_times()[2:4])
    model.update(Watched(str(folder / "counts.mtx")))
    np.save(topics_file(folder, len(seconds)), model.get_topics())
    return [*seconds[1:], sum(psutil.Process().cpu_times()[2:4]) - before]


def sklearn_online(folder: Path, shape: tuple[int, int], n_topics: int, passes: int) -> list[float]:
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(
        n_topics,
        total_samples=shape[0],
        n_jobs=1,
        random_state=0,
        batch_size=SKLEARN_BATCH,
        doc_topic_prior=SETTINGS["alpha_sum"] / n_topics,
        topic_word_prior=SETTINGS["beta"],
        learning_offset=SETTINGS["offset"],
        learning_decay=SETTINGS["decay"],
    )
    seconds, start = [], process_time()
    for done in range(1, passes + 1):
        for path in sorted(folder.glob("*.npz")):
            model.partial_fit(sparse.load_npz(path))
        seconds.append(process_time() - start)
        np.save(topics_file(folder, done), model.components_)
    return seconds


PEERS = {"gensim LdaMulticore": gensim_multicore, "scikit-learn online LDA": sklearn_online}
