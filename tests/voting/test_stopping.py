import signal
import threading
import time

import numpy as np
import pytest

from hmdp_core import voting

WEIGHTS = np.random.default_rng(0).integers(1, 60_000, 1900)
LONG = {
    "many rates": lambda: voting.shapley(WEIGHTS[:1000] // 20),
    "one wide table": lambda: voting.banzhaf(WEIGHTS),
    "many Gauss nodes": lambda: voting.beta2([1] * 300_000, "1/1000", alpha=300, beta=20),
    "an estimate": lambda: voting.estimate([10**299 + 1, 10**299, 7], samples=10**7),
}


@pytest.mark.parametrize("name", LONG)
def test_ctrl_c_ends_a_long_call_and_its_thread(name):
    voting.shapley([1, 2, 3])  # compiles
    threads, due = threading.active_count(), time.process_time() + 1.2
    ended = threading.Event()

    def press():
        while not ended.wait(0.01):
            if time.process_time() > due:
                return signal.raise_signal(signal.SIGINT)

    # A job in the background of a shell starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    user = threading.Thread(target=press)
    try:
        user.start()
        with pytest.raises(KeyboardInterrupt):
            LONG[name]()
    finally:
        ended.set()
        user.join()
        signal.signal(signal.SIGINT, before)
    assert time.process_time() < due + 1 and threading.active_count() == threads
    np.testing.assert_allclose(voting.shapley([1] * 3000), 1 / 3000)
