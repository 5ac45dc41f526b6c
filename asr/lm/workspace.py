"""Where large arrays live and how loops over them run: in RAM up to a budget, then in files."""

import mmap
import os
import re
import tempfile
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError
from asr.parallel import Executor, LocalExecutor, ThreadExecutor

R = TypeVar("R")
S = TypeVar("S", bound=np.generic)

DEFAULT_MEMORY = "4G"
_MIN_SPILL_BYTES = 1 << 16
_MIN_MAP_BYTES = 1 << 26  # Each mapped file holds a descriptor, so small arrays share one.
_BLOCK_NODES = 1 << 17
_MEMORY_STATUS = Path("/proc/self/statm")

# Every live mapped file, with the bytes of such files that may stay resident.
_mapped: "weakref.WeakKeyDictionary[mmap.mmap, int]" = weakref.WeakKeyDictionary()


class Workspace:
    """Half of `memory` is for arrays in RAM; the rest for pages of spilled ones and for sorting."""

    def __init__(self, memory: int | str = DEFAULT_MEMORY, executor: Executor | None = None):
        self.budget = parse_size(memory)
        self.spilled = 0  # Bytes that went to disk.
        local = executor if isinstance(executor, LocalExecutor) else LocalExecutor()
        self.threads = ThreadExecutor(local.workers)
        self.executor = self.threads if executor in (None, local) else executor or self.threads
        self._in_ram: weakref.WeakValueDictionary[int, NDArray[Any]] = weakref.WeakValueDictionary()
        self._spare = np.empty(0, np.uint8)

    def zeros(self, size: int, dtype: type[S]) -> NDArray[S]:
        needed = size * np.dtype(dtype).itemsize
        held = sum(array.nbytes for array in self._in_ram.values())
        if needed < _MIN_SPILL_BYTES or held + needed <= self.budget // 2:
            array = np.empty(size, dtype)  # Unlike np.zeros, this asks for huge pages.
            array.fill(0)
            self._in_ram[id(array)] = array
            return array
        self.spilled += needed
        if needed >= _MIN_MAP_BYTES:
            return self._map_file(needed).view(dtype)
        if needed > len(self._spare):
            self._spare = self._map_file(min(max(needed, self.spilled), 4 * _MIN_MAP_BYTES))
        taken, self._spare = self._spare[:needed], self._spare[needed + -needed % 64 :]
        return taken.view(dtype)

    def keep(self, array: NDArray[S]) -> NDArray[S]:
        """`array`, counted against the budget, and so perhaps moved to disk."""
        kept = self.zeros(array.size, array.dtype.type).reshape(array.shape)
        kept[...] = array
        release_pages()
        return kept

    def blocks(self, function: Callable[..., R], span: slice, *arguments: Any) -> Iterator[R]:
        """`function(start, stop, *arguments)` for each block of `span`, in threads."""

        def run(start: int) -> R:
            return function(start, min(start + _BLOCK_NODES, span.stop), *arguments)

        for result in self.threads.map(run, range(span.start, span.stop, _BLOCK_NODES)):
            release_pages()
            yield result

    def run(self, function: Callable[..., R], span: slice, *arguments: Any) -> list[R]:
        return list(self.blocks(function, span, *arguments))

    def scan(self, function: Callable[..., None], span: slice, *arguments: Any) -> None:
        """`run` in one thread, for kernels whose blocks write to the same places."""
        for start in range(span.start, span.stop, _BLOCK_NODES):
            function(start, min(start + _BLOCK_NODES, span.stop), *arguments)
            release_pages()

    def _map_file(self, size: int) -> NDArray[np.uint8]:
        try:
            # The file has no name, so even a killed process leaves nothing behind.
            with tempfile.TemporaryFile() as file:
                # Claim the space now: a full disk under a mapped page would kill the process.
                if hasattr(os, "posix_fallocate"):
                    os.posix_fallocate(file.fileno(), 0, size)
                else:
                    file.writelines(bytes(1 << 20) for _ in range(0, size, 1 << 20))
                    file.flush()
                pages = mmap.mmap(file.fileno(), size)
        except OSError as error:
            raise InputError(
                f"{tempfile.gettempdir()}: cannot spill counts ({error.strerror}); "
                "free space, set TMPDIR to another disk, or raise memory="
            ) from None
        _mapped[pages] = self.budget // 4
        return np.frombuffer(pages, np.uint8)


def release_pages() -> None:
    """Hand the pages of spilled arrays back to the system, if they have outgrown their share."""
    if not _mapped or not _MEMORY_STATUS.exists():
        return
    resident = int(_MEMORY_STATUS.read_text().split()[2]) * mmap.PAGESIZE
    if resident > min(_mapped.values(), default=resident) + _MIN_MAP_BYTES * 2:
        for pages in list(_mapped):
            pages.madvise(mmap.MADV_DONTNEED)


def parse_size(memory: int | str) -> int:
    """Bytes, from a size such as `500M` or `2G`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt]?)i?b?", str(memory).strip().lower())
    size = int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " ")) if match else 0
    if size < 1 << 20:
        raise InputError(f"memory={memory} is not a size of 1M or more; try 500M or 2G")
    return size
