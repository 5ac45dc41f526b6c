import subprocess
import sys

CALLEE = """
from asr.runtime.jit import bare_kernel

@bare_kernel
def first(values):
    return values[0] + {}
"""
CALLER = """
import sys
import numpy as np
from asr.runtime.jit import kernel
from callee import first

@kernel
def run(size):
    return first(np.ones(size)), hash("text")

value, code = run(3)
print(value, code == hash("text"), "numba.np.arraymath" in sys.modules)
"""


def test_cached_code_loads_without_the_compiler_and_follows_its_callees(tmp_path):
    def run(addend):
        (tmp_path / "callee.py").write_text(CALLEE.format(addend))
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert run(1) == ["2.0", "True", "True"]
    assert run(1) == ["2.0", "True", "False"]
    assert run(2) == ["3.0", "True", "True"]


def test_parsing_from_cached_code_needs_no_compiler_and_importing_needs_no_numba():
    code = (
        "import sys, asr.lm, asr.decode, asr.score, persenrich.syntax.builtin as syntax\n"
        "print('numba' in sys.modules)\n"
        "syntax.load_builtin().parse([['او', 'رفت']])\n"
        "print('numba.np.arraymath' in sys.modules)"
    )
    for _ in range(2):  # The first run may compile.
        done = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    assert done.stdout.split() == [b"False", b"False"]
