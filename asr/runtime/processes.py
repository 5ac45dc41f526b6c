"""Worker processes that leave nobody waiting for ever, whichever of them is killed."""

import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

R = TypeVar("R")


class ProcessPool(ThreadPoolExecutor):
    """Threads that each hand their task to a process, over a pipe of its own.

    Python's pool shares one pipe, and so hangs if a worker is killed while it sends a result.
    """

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._workers: list[tuple[multiprocessing.Process, Connection]] = []
        for _ in range(workers):
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.Process(target=_serve, args=(theirs,), daemon=True)
            # Their end is closed here before the next fork, so that it ends with its worker.
            with theirs, _no_collection():
                process.start()
            self._workers.append((process, ours))
            self._idle.put(ours)

    def submit(self, function: Callable[..., R], /, *arguments: Any, **options: Any) -> Future[R]:
        return super().submit(self._hand_over, (function, arguments, options))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, cancel_futures=cancel_futures)
        for process, _ in self._workers:
            process.kill()
        for process, pipe in self._workers:
            process.join()
            pipe.close()

    def _hand_over(self, task: object) -> Any:
        pipe = self._idle.get()
        try:
            pipe.send(task)
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise BrokenExecutor("a worker was killed") from None
        finally:
            self._idle.put(pipe)
        if error:
            raise error
        return result


@contextmanager
def _no_collection() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _serve(pipe: Connection) -> None:
    # Ctrl-C goes to the parent's group. Workers finish their shard, which leaves no scratch file.
    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_after_parent, daemon=True).start()
    multiprocessing.current_process().daemon = False  # So that a task may have workers too.
    # Freeing the parent's garbage can hang: FFmpeg's filters wait for threads that no fork has.
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)  # Text work keeps many small objects, and makes few cycles.
    gc.enable()
    while True:
        try:
            function, arguments, options = pipe.recv()
            result = function(*arguments, **options)
            print(end="", flush=True)  # A worker is ended without warning.
            pipe.send((result, None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            try:
                pipe.send((None, error))
            except OSError:  # The parent has gone.
                return


def _exit_after_parent() -> None:
    """A worker whose parent is killed would otherwise go on, holding the parent's locks."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
