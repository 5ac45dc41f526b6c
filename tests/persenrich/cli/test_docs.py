"""The manual's examples, on the demo's text and made-up speech."""

import re
import runpy
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from asr import load_acoustic
from asr.data import read_manifest
from asr.decode import DecoderSettings
from persenrich.experiment.evaluation import Evaluation
from persenrich.experiment.models import LanguageModel, LmSettings
from persenrich.experiment.report import Row
from persenrich.experiment.speech import Recognizer, SpeechSettings

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, languages):
    pattern = rf"^```({languages})\n(.*?)^```"
    return re.findall(pattern, page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(block):
    """The arguments of each persenrich command, without what the shell would take."""
    for line in block.replace("\\\n", " ").splitlines():
        if match := re.search(r"(?:^|\| )(?:\.venv/bin/)?(persenrich|scripts/run) ([^|>]*)", line):
            yield ["run"] * (match[1] == "scripts/run") + shlex.split(match[2], comments=True)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh|python")], ids=lambda page: page.name
)
@pytest.mark.slow
def test_examples_run(cli, speech, tokenizer, page):
    acoustic = speech()
    for copy in ("calls.txt", "held_out.txt", "faq.txt"):
        shutil.copy("spoken.txt", copy)
    shutil.copytree("emissions", "facebook/wav2vec2-base-960h")  # Stands in for the download.
    if "tokenizer=" in page.read_text("utf-8"):
        tokenizer(Path("formal.txt").read_text("utf-8"))
    names = {}
    for language, block in blocks(page, "sh|python"):
        if language == "python":
            exec(block, names)
            continue
        for arguments in commands(block):
            cli(arguments, acoustic if arguments[0] in ("run", "transcribe", "export") else "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_every_command_in_the_manual_has_valid_settings(cli, page):
    for _, block in blocks(page, "sh|bash|console"):
        for arguments in commands(block):
            cli(arguments, "--cfg")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_column_of_the_results_is_described():
    text = (ROOT / "docs" / "formats.md").read_text("utf-8")
    assert [column.name for column in fields(Row) if f"`{column.name}`" not in text] == []


@pytest.mark.slow
def test_the_script_to_copy_runs(cli, speech, capsys):
    speech()
    script = runpy.run_path(str(ROOT / "scripts" / "extrinsic_evaluation.py"))
    script["main"]("formal.txt", "test.jsonl", "dev.jsonl", "emissions")
    assert "enriched 3-gram has the lowest WER" in capsys.readouterr().out


def test_the_reference_is_what_the_source_gives():
    reference = runpy.run_path(str(ROOT / "scripts" / "makers" / "api_reference.py"))["reference"]
    assert reference() == (ROOT / "docs" / "reference.md").read_text("utf-8"), (
        "run scripts/makers/api_reference.py"
    )


@pytest.mark.slow
def test_systems_compared_through_the_experiment_records(cli, speech):
    speech()
    recognizer = Recognizer(
        load_acoustic("emissions"),
        {"test": read_manifest("test.jsonl", need_text=True)},
        dev=read_manifest("dev.jsonl", need_text=True),
        settings=SpeechSettings(DecoderSettings(engine="fast")),
    )
    model = LanguageModel.of("formal.txt", LmSettings(order=3))
    greedy, baseline, enriched = Evaluation(recognizer=recognizer).compare("enriched", model)
    assert enriched.baseline == baseline.key
    assert enriched.on("test").score.wer < greedy.on("test").score.wer
    assert list(model.baseline().build().counts) == baseline.ngrams
