"""A real scheduler, and worker processes on loopback."""

import os
import pickle
import signal
from itertools import count

import pandas as pd
import pytest
from commands import succeeds
from streams import A_TENTH, SIZE, assert_same, mails, new_model, write_parts

from hmdp_core import load
from hmdp_core.stream import rows, tallies
from hmdp_core.stream.cluster import ClusterItems

dd, distributed = pytest.importorskip("dask.dataframe"), pytest.importorskip("distributed")

MAILS, TEST = mails(), mails(1, 2_000)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):  # fmt: skip
        yield client


def fitted(table, n_parts, max_iter=16):
    frame = dd.from_pandas(table.reset_index(drop=True), npartitions=n_parts)
    return new_model(max_iter=max_iter).fit_stream(frame, sample_tokens=A_TENTH)


@pytest.fixture(scope="module")
def on_eight(client):
    return fitted(MAILS, 8)


def test_without_a_cluster_a_frame_is_read_here(tmp_path):
    files = write_parts(MAILS, tmp_path / "parts", 8)
    assert_same(fitted(MAILS, 8), new_model(max_iter=16).fit_stream(files, sample_tokens=A_TENTH))


@pytest.mark.parametrize(("n_parts", "by_time"), [(2, True), (8, False), (32, True)])
def test_a_cluster_ends_near_one_machine(client, n_parts, by_time):
    alone = new_model().fit(MAILS["text"], MAILS)
    table = MAILS if by_time else MAILS.sample(frac=1, random_state=0)
    model = fitted(table, n_parts, alone.max_iter)
    assert model.perplexity(TEST["text"], TEST) < 1.02 * alone.perplexity(TEST["text"], TEST)


def test_it_repeats_itself_and_no_text_comes_back(on_eight, monkeypatch):
    def spying(self, *args, reduce=ClusterItems.reduce):
        received.append(pickle.dumps(result := reduce(self, *args)))
        return result

    received = []
    monkeypatch.setattr(ClusterItems, "reduce", spying)
    assert_same(fitted(MAILS, 8), on_eight)
    assert len(received) > 8
    assert not any(text.encode() in b"".join(received) for text in MAILS["text"][::100])


def test_many_ranges_of_hashes_give_the_same_model(on_eight, monkeypatch):
    monkeypatch.setattr(tallies, "MOST_KEYS", 100)
    assert_same(model := fitted(MAILS, 8), on_eight)
    assert model.n_duplicates_ == MAILS["text"].duplicated().sum()


def test_the_workers_write_topics_and_name_faults(on_eight, tmp_path):
    frame = dd.from_pandas(MAILS, npartitions=3)
    assert on_eight.transform_stream(frame, out=tmp_path / "topics", keep="id") == SIZE
    assert pd.read_parquet(tmp_path / "topics")["id"].tolist() == MAILS["id"].tolist()
    broken = MAILS.assign(time=MAILS["time"].astype(str).mask(MAILS["id"] == 2_000, "soon"))
    with pytest.raises(ValueError, match="partition 1, row 1, column 'time': 'soon'"):
        fitted(broken, 2)


def test_the_command_takes_a_scheduler(client, tmp_path):
    parts, address = write_parts(MAILS, tmp_path / "parts", 2, "csv"), client.scheduler.address
    options = ["--text", "text", "--timeline", "time", "--topics", 6, "--max-iter", 24]
    with distributed.get_task_stream(client) as tasks:
        succeeds("fit", parts, *options, "--scheduler", address, "--out", tmp_path / "out")
    assert tasks.data
    assert load(tmp_path / "out" / "model.hmdp").context_weights_["time"] > 0.3


def test_a_killed_worker_loses_nothing(client, on_eight, monkeypatch):
    def killing(self, job, *args, reduce=ClusterItems.reduce):
        if job is rows.refit and next(rounds) == 3:
            holder = client.who_has(self._futures).popitem()[1][0]
            nanny = next(n for n in client.cluster.workers.values() if n.worker_address == holder)
            killed.append(holder)
            os.kill(nanny.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        return reduce(self, job, *args)

    killed, rounds = [], count()
    monkeypatch.setattr(ClusterItems, "reduce", killing)
    assert_same(fitted(MAILS, 8), on_eight)
    assert killed[0] not in client.nthreads()
