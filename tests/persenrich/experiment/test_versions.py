"""Editing the code makes stale what it could change, and nothing that comes before that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import persenrich

pytestmark = pytest.mark.slow

ROOT = Path(persenrich.__file__).parents[1]
KEYS = """
from persenrich.experiment.versions import code_version
for stage in "trees", "sentences", "estimation", "decoding":
    print(stage, code_version(f"persenrich.experiment.{stage}"))
for module in "huggingface", "compact":
    print("emissions", code_version(f"asr.acoustic.{module}"))
"""
BUILD = "import persenrich as p; print(*p.build('a.txt', cache='cache').build().words)"


@pytest.fixture
def copy(tmp_path):
    """Runs Python on a copy of persenrich, with the real asr, whose kernels are compiled."""
    shutil.copytree(ROOT / "persenrich", tmp_path / "persenrich")

    def run(code):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    return run


@pytest.mark.parametrize(
    ("file", "stale"),
    [
        ("persenrich/enrich/reorder.py", {"sentences", "estimation"}),
        ("persenrich/syntax/data/builtin.npz", {"trees", "sentences", "estimation"}),
        ("persenrich/experiment/report/page.py", set()),
        ("asr/decode/search.py", {"decoding"}),
        ("asr/data/audio.py", {"emissions", "decoding"}),
        ("asr/acoustic/encoder.py", {"emissions", "decoding"}),
    ],
)
def test_an_edit_changes_the_version_of_the_stages_that_reach_it(copy, tmp_path, file, stale):
    shutil.copytree(ROOT / "asr", tmp_path / "asr", ignore=shutil.ignore_patterns("__pycache__"))
    before = copy(KEYS).splitlines()
    with (tmp_path / file).open("ab") as stream:
        stream.write(b"\n")
    assert {line.split()[0] for line in copy(KEYS).splitlines() if line not in before} == stale


def test_editing_a_rule_makes_a_cached_model_stale(copy, tmp_path):
    (tmp_path / "a.txt").write_text("من یک کتاب خریدم.\n" * 9, "utf-8")
    assert "یه" in copy(BUILD).split()
    table = tmp_path / "persenrich/enrich/data/spoken_words.txt"
    table.write_text(table.read_text("utf-8").replace("یک: یه", "یک: زرافه"), "utf-8")
    assert "زرافه" in copy(BUILD).split()
