"""The pool that runs kernels, and the random numbers that any of its threads can draw."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from numba import njit
from scipy import stats
from threadpoolctl import threadpool_info, threadpool_limits

from hmdp_core.kernels.gibbs.uniforms import bits, uniform
from hmdp_core.kernels.threads import PIECES, Threads, one_blas_thread


@pytest.mark.parametrize("size", [1, 2, 5, 40])
def test_the_runs_cover_every_piece_once_and_in_order(size):
    cuts = np.cumsum(np.random.default_rng(size).integers(4, size=PIECES + 1))
    with ThreadPoolExecutor(4) as helpers:
        runs = Threads(size, helpers).over(cuts, range)
    assert [n for run in runs for n in run] == list(range(cuts[0], cuts[-1]))


def test_no_call_waits_for_a_helper_that_the_machine_has_not_run():
    with ThreadPoolExecutor(1) as helpers:
        stuck = helpers.submit((free := Event()).wait, 30)
        assert Threads(2, helpers).map(abs, [-1, -2, -3]) == [1, 2, 3]
        assert not stuck.done()
        free.set()


def test_an_error_in_a_helper_reaches_the_caller():
    begun = Event()

    def work(item):
        if item:
            begun.set()
            raise MemoryError
        begun.wait(30)

    with ThreadPoolExecutor(1) as helpers, pytest.raises(MemoryError):
        Threads(2, helpers).map(work, [0, 1])


def test_overlapping_fits_give_blas_its_threads_back():
    def sizes():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = sizes(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert 1 in sizes()
        second.__exit__(None, None, None)
        assert sizes() == before == {2}


def test_the_generator_is_splitmix64():
    """The first outputs of the reference implementation for this seed."""
    first = njit(lambda key: [bits(key, np.uint64(n)) for n in (1, 2)])(np.uint64(1234567))
    assert first == [6457827717110365317, 3203168211198807973]


def test_streams_whose_keys_come_from_one_stream_are_uniform_and_independent():
    @njit
    def streams(key):
        out = np.empty((20_000, 4))
        for cell, position in np.ndindex(out.shape):
            out[cell, position] = uniform(bits(key, np.uint64(cell)), np.uint64(position))
        return out

    draws = streams(np.uint64(7))
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.01
    assert np.abs(np.corrcoef(np.hstack([draws[1:], draws[:-1]]).T) - np.eye(8)).max() < 0.03
