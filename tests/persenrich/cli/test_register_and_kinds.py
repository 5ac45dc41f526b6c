import json
from pathlib import Path

import pytest


@pytest.fixture
def files(cli):
    Path("said.txt").write_text("می‌خواهم به خانه بروم\n", "utf-8")
    Path("heard.txt").write_text("میخوام به خونه برم\n", "utf-8")
    return "score reference=said.txt hypothesis=heard.txt"


def test_score_gives_a_wer_that_forgives_register(cli, files):
    figures = json.loads(cli(files, "out=-").out)["heard"]
    assert (figures["wer"], figures["register_wer"]) == (75, 0)
    assert "any-register WER" in cli(files).out


def test_run_gives_it_too(cli, speech):
    heard = speech(noise=0)
    rows = list(map(json.loads, Path("test.jsonl").read_text("utf-8").splitlines()))
    for row in rows:
        row["text"] = row["text"].replace(" رو ", " را ")
    Path("test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert "any-register WER" in cli("run lm=none speech=test.jsonl out=out", heard).out
    (greedy,) = cli.rows("out")
    assert float(greedy["wer"]) > float(greedy["register_wer"]) == 0
