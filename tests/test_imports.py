"""Imports follow the data: text, trees, sentences, models, decoding, scores, the report."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# A stage may import those before it. Plumbing is open to all.
PLUMBING = ["asr.io", "asr.runtime"]
STAGES = [
    "asr.lm",
    "asr.data",
    "asr.acoustic",
    "asr.decode",
    "asr.score",
    "persenrich.text",
    "persenrich.syntax",
    "persenrich.enrich",
    "persenrich.score",
    "persenrich.experiment",
    "persenrich.cli",
]
# Persian text work comes before speech, and only enrichment leads into a language model.
ALSO_BARRED = {
    "persenrich.text": STAGES[:5],
    "persenrich.syntax": STAGES[:5],
    "persenrich.enrich": STAGES[1:5],
}


def imports(stage):
    """Each import in a stage, late ones too, as (file, dotted name)."""
    for path in (ROOT / stage.replace(".", "/")).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (
                    (str(path.relative_to(ROOT)), prefix + each.name) for each in node.names
                )


def uses(stage, packages):
    return [
        (file, name)
        for file, name in imports(stage)
        if any(f"{name}.".startswith(f"{package}.") for package in packages)
    ]


def test_every_package_is_a_stage():
    found = {".".join(path.parts[-3:-1]) for path in ROOT.glob("[ap]*/*/__init__.py")}
    assert found == {*STAGES, *PLUMBING}


@pytest.mark.parametrize("stage", STAGES)
def test_no_stage_imports_a_later_one(stage):
    assert uses(stage, STAGES[STAGES.index(stage) + 1 :] + ALSO_BARRED.get(stage, [])) == []


def test_asr_knows_no_persian():
    assert uses("asr", ["persenrich", "hazm", "stanza"]) == []


def test_only_the_command_line_sees_hydra():
    found = uses("asr", ["hydra", "omegaconf"]) + uses("persenrich", ["hydra", "omegaconf"])
    assert {Path(file).parts[1] for file, _ in found} == {"cli"}


def test_importing_loads_no_optional_or_slow_library():
    commands = (ROOT / "persenrich/cli/commands").glob("[!_]*.py")
    modules = [*STAGES, *(f"persenrich.cli.commands.{path.stem}" for path in commands)]
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    optional = {"torch", "transformers", "stanza", "pyctcdecode", "av", "soxr", "distributed"}
    assert set(done.stdout.split()) & {*optional, "hazm", "matplotlib"} == set()
