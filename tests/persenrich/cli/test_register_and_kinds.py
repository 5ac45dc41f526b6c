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


def test_score_sorts_errors_and_compares_with_the_first_file(cli, files):
    Path("later.txt").write_text("می‌خواهم به خانه بروی\n", "utf-8")
    both = "score reference=said.txt hypothesis=[heard.txt,later.txt] kinds=true"
    kinds = {row.pop("kind"): row for row in json.loads(cli(both, "out=-").out)["later"]["kinds"]}
    assert list(kinds) == ["register", "spacing", "sound", "number", "ending", "other"]
    assert kinds["register"] == {"errors": 0, "baseline_errors": 3, "mended": 2, "broken": 0}
    assert kinds["ending"] == {"errors": 1, "baseline_errors": 0, "mended": 0, "broken": 0}
    assert "mended" in (shown := cli(both).out)
    assert "خونه" in shown
    assert "LM lacks" not in shown
    assert "خونه" in cli(files, "kinds=true").out
