import csv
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


def test_a_run_sorts_every_systems_errors(cli, speech):
    heard = speech()
    rows = list(map(json.loads, Path("test.jsonl").read_text("utf-8").splitlines()))
    theirs = (row | {"pred_text": row["text"].replace(" رو ", " را ")} for row in rows)
    Path("theirs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in theirs))
    run = "run corpus=formal.txt lm=paper speech=test.jsonl decoder=fast systems=theirs.jsonl"
    cli(run, "out=out", heard)
    cli("report results=out out=again")
    assert Path("again/kinds.csv").read_bytes() == Path("out/kinds.csv").read_bytes()
    kinds = list(csv.DictReader(Path("out/kinds.csv").read_text("utf-8-sig").splitlines()))

    def total(system, column, kind=None):
        own = (row for row in kinds if row["system"] == system and kind in (None, row["kind"]))
        return sum(int(row[column] or 0) for row in own)

    for row in cli.rows("out"):
        name = row["system"]
        errors = sum(int(row[each]) for each in ("substitutions", "deletions", "insertions"))
        assert total(name, "errors") == errors > 0
        assert (total(name, "errors", "unknown") > 0) == (row["lm"] in ("baseline", "paper"))
        if name != "greedy":
            change = total(name, "broken") - total(name, "mended")
            assert total(name, "baseline_errors") + change == errors
    assert total("theirs", "errors", "register") == total("theirs", "errors")
    against = {row["system"]: row["against"] for row in kinds}
    assert (against["paper 3-gram"], against["baseline 3-gram"]) == ("baseline 3-gram", "greedy")
    assert "Examples of each kind" in Path("out/report.html").read_text("utf-8")
    assert "mended" in Path("out/tables/kinds_examples.md").read_text("utf-8")


def test_results_that_were_stored_without_them_open_without_them(cli):
    cli("report out=out", [f"results={Path(__file__).parents[2] / 'stored' / 'format-1'}"])
    page = Path("out/report.html").read_text("utf-8")
    assert "any-register" not in page
    assert "by kind" not in page
    assert not Path("out/kinds.csv").exists()
