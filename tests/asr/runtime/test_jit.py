import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from asr.runtime.jit import bare_kernel, kernel

pytestmark = pytest.mark.slow

FILES = {
    "shapes.py": """
from typing import NamedTuple

SCALE = 10
Pair = NamedTuple("Pair", [("left", int), ("right", int)])
""",
    "far.py": """
from asr.runtime.jit import kernel

@kernel
def base():
    return 100
""",
    "callee.py": """
import far
from asr.runtime.jit import bare_kernel

@bare_kernel
def first(values):
    return values[0] + 1 + far.base()
""",
    "caller.py": """
import numpy as np
from asr.runtime.jit import kernel
from callee import first
from shapes import SCALE, Pair

@kernel
def run(pair):
    return sum([first(np.zeros(3, np.int64)) for _ in range(1)]) + SCALE * pair.left

print(run(Pair(left=2, right=3)), len(run.dispatcher().stats.cache_hits))
""",
}


@pytest.mark.slow
def test_compiled_code_is_kept_until_anything_in_it_is_edited(tmp_path):
    def run():
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE)
        value, hits = map(int, done.stdout.split())
        return value, "loaded" if hits else "compiled"

    def run_after(name, old, new):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        return run()

    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    assert run() == (121, "compiled")
    assert run() == (121, "loaded")
    assert run_after("callee.py", "+ 1", "+ 2") == (122, "compiled")
    assert run_after("far.py", "100", "200") == (222, "compiled")
    assert run_after("shapes.py", "10", "20") == (242, "compiled")
    swap = '("left", int), ("right", int)', '("right", int), ("left", int)'
    assert run_after("shapes.py", *swap) == (242, "compiled")


@pytest.mark.slow
def test_importing_needs_no_numba_and_a_second_process_compiles_nothing():
    code = (
        "import sys, asr.lm, asr.decode, asr.score, persenrich.syntax as syntax\n"
        "print('numba' in sys.modules)\n"
        "from numba.core import event\n"
        "with event.install_recorder('numba:compile') as compiled:\n"
        "    syntax.load_parser().parse([['او', 'رفت']])\n"
        "print(len(compiled.buffer))"
    )
    for _ in range(2):  # The first run may compile.
        done = subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE)
    assert done.stdout.split() == [b"False", b"0"]


class Rows(NamedTuple):
    first: np.ndarray
    second: np.ndarray


@bare_kernel
def add_to_first(rows, label):
    for place in range(len(rows.first)):
        rows.first[place] += rows.second[place] + len(label)


@kernel
def fresh_sum(size, label):
    rows = Rows(np.ones(size), np.arange(2.0 * size)[::2])
    add_to_first(rows, label + label)
    return rows.first


def test_a_bare_kernel_writes_to_its_callers_arrays_and_neither_keeps_nor_frees_them():
    first, label = np.ones(3), "".join(["a", "b"])
    counts = sys.getrefcount(first), sys.getrefcount(label)
    for _ in range(3):
        add_to_first(Rows(first, np.arange(6.0)[::2]), label)
        assert fresh_sum(3, label).tolist() == [5, 7, 9]
    assert first.tolist() == [7, 13, 19]
    after = sys.getrefcount(first), sys.getrefcount(label)
    assert after == counts


def test_a_bare_kernel_may_not_return_an_array():
    from numba import TypingError

    @bare_kernel
    def tail(values):
        return 1, values[1:]

    with pytest.raises(TypingError, match="a bare kernel cannot return"):
        tail(np.ones(3))


def test_kernels_made_by_one_function_do_not_share_code():
    def adder(step):
        return bare_kernel(lambda value: value + step)

    assert [adder(step)(1) for step in (1, 2)] == [2, 3]
