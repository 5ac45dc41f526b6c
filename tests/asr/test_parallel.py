import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor

import psutil
import pytest

from asr import InputError
from asr.parallel import LocalExecutor, in_shards


def square_slowly(number):
    time.sleep(0.01 * (number % 3))
    return number * number, os.getpid()


def refuse_three(number):
    if number == 3:
        raise InputError("three")
    return number


def die_while_sending(size):
    """The parent is paused, so the result is stuck half-way in the pipe when its sender dies."""

    def die():
        os.kill(os.getppid(), signal.SIGCONT)
        os.kill(os.getpid(), signal.SIGKILL)

    if size:
        os.kill(os.getppid(), signal.SIGSTOP)
        threading.Timer(0.3, die).start()
    return bytes(size)


@pytest.fixture
def no_worker_is_left():
    before = psutil.Process().children()
    yield
    assert psutil.Process().children() == before


def test_results_come_in_order_from_other_processes(no_worker_is_left):
    squares, processes = zip(*LocalExecutor(3).map(square_slowly, range(20)), strict=True)
    assert squares == tuple(number * number for number in range(20))
    assert len(set(processes) - {os.getpid()}) > 1


def test_a_workers_error_is_raised_as_it_is(no_worker_is_left):
    with pytest.raises(InputError) as raised:
        list(LocalExecutor(2).map(refuse_three, range(9)))
    assert str(raised.value) == "three"


def test_a_worker_killed_while_it_sends_a_result_is_noticed():
    code = (
        f"import runpy; die = runpy.run_path({__file__!r})['die_while_sending']\n"
        "from asr.parallel import LocalExecutor\n"
        "def work(size): return die(size)\n"
        "list(LocalExecutor(2).map(work, [50_000_000, 0]))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert BrokenExecutor.__name__ in done.stderr


def test_shards_are_cut_once_they_are_large_enough():
    assert list(in_shards([1, 2, 5, 1], int, 3)) == [[1, 2], [5], [1]]


def sum_in_workers(count):
    return sum(LocalExecutor(2).map(abs, range(count)))


def test_a_task_may_have_workers_of_its_own(no_worker_is_left):
    assert list(LocalExecutor(2).map(sum_in_workers, [3, 4])) == [3, 6]


def collect(_):
    gc.collect()


@pytest.mark.slow
def test_a_worker_never_frees_its_parents_garbage(tmp_path):
    class Cycle:
        def __del__(self):
            (tmp_path / str(os.getpid())).touch()

    garbage = Cycle()
    garbage.itself = garbage
    gc.collect()  # Now it is old, and outlasts the small collections that come before the fork.
    del garbage
    list(LocalExecutor(2).map(collect, range(4)))
    gc.collect()
    assert [path.name for path in tmp_path.iterdir()] == [str(os.getpid())]
