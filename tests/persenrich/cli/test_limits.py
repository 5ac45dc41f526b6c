"""Input past a stated limit is refused in one line, within a cap on memory and processor time."""

import gzip
import json
import resource
import subprocess
import wave
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

GIGABYTE = 2**30
SAVED = "acoustic=emissions acoustic.path=emissions"


def capped(cli, command):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (GIGABYTE, GIGABYTE))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    arguments = [*cli.program, "-q", *command.split()]
    return subprocess.run(arguments, preexec_fn=cap, capture_output=True, encoding="utf-8")


def refusal(cli, command):
    done = capped(cli, command)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("command", "suffix", "cause"),
    [
        ("normalize input={}", "txt", "20,000,000 characters"),
        ("normalize input={}", "csv", "20,000,000 characters"),
        ("enrich corpus={} parser=given", "conllu", "20,000,000 characters"),
        ("build corpus={} normalized=true lm=baseline out=x.arpa", "txt", "20,000,000 characters"),
        ("score reference={} hypothesis=test.jsonl", "trn", "20,000,000 characters"),
        (f"transcribe audio={{}} lm=none {SAVED}", "jsonl", "20,000,000 characters"),
        (f"transcribe audio=test.jsonl lm=external lm.path={{}} {SAVED}", "arpa", "ARPA"),
        ("perplexity text=spoken.txt lm=external lm.path={}", "arpa", "ARPA"),
        ("report results={} out=again", "json", "not valid JSON"),
    ],
)
def test_a_line_of_two_gigabytes(cli, speech, command, suffix, cause):
    speech()
    path = Path(f"line.{suffix}.gz")
    path.write_bytes(gzip.compress(b"a" * 2**20) * 2048)
    assert cause in refusal(cli, command.format(path))


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("enrich corpus=formal.txt lm.variants=1000000000", "1000"),
        ("enrich corpus=formal.txt lm=paper lm.max_variants=1000000000", "1000"),
        ("enrich corpus=formal.txt out=x.txt samples=1000000000", "1000"),
        ("build corpus=formal.txt order=1000000000 out=x.arpa", "2 to 6"),
        ("build -m corpus=formal.txt seed=range(1000000000) out=x.arpa", "10,000"),
        (f"transcribe audio=test.jsonl lm=none {SAVED} decoder.beam_width=1000000000", "10000"),
    ],
)
def test_a_setting_past_its_limit(cli, speech, command, limit):
    speech()
    assert limit in refusal(cli, command)


def test_an_utterance_too_long_to_align(cli):
    row = {"id": "talk", "text": "ab " * 2_000_000, "pred_text": "cb " * 2_000_000}
    Path("talk.jsonl").write_text(json.dumps(row))
    assert "talk: over 600,000" in refusal(cli, "score reference=talk.jsonl hypothesis=talk.jsonl")


def test_a_treebank_that_is_one_sentence(cli):
    rows = (f"{number}\tو" + "\t_" * 8 + "\n" for number in range(1, 200_000))
    Path("one.conllu").write_text("".join(rows), "utf-8")
    assert "100,000 words" in refusal(cli, "enrich corpus=one.conllu parser=given")


def test_a_clip_of_a_whole_day(cli):
    pytest.importorskip("av")
    with wave.open("day.wav", "wb") as audio:
        audio.setparams((1, 1, 100, 0, "NONE", ""))
        audio.writeframes(bytes(100 * 24 * 3600))
    Path("day.txt").write_text("سلام", "utf-8")
    assert "12 hours" in refusal(cli, "train acoustic speech=day.wav out=x.safetensors")


@pytest.mark.parametrize(
    "text", ["اب" * 2_500_000, "کتاب را خواند " * 200_000], ids=["word", "line"]
)
def test_megabytes_with_no_full_stop_are_cut_into_sentences(cli, text):
    Path("long.txt").write_text(text, "utf-8")
    done = capped(cli, "normalize input=long.txt")
    assert "".join(done.stdout.split()) == "".join(text.split()), done.stderr
    assert max(len(line.split()) for line in done.stdout.splitlines()) <= 200
