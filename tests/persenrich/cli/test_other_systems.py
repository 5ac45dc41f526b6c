import json
from pathlib import Path

import pytest

import persenrich

pytestmark = pytest.mark.slow


@pytest.fixture
def run(speech):
    return f"run lm=none out=out {speech()}"


def heard(manifest="test.jsonl", lost=1):
    """By id, each reference without its first words."""
    rows = map(json.loads, Path(manifest).read_text("utf-8").splitlines())
    return {row["audio_filepath"]: " ".join(row["text"].split()[lost:]) for row in rows}


def write(name, texts):
    def line(id, text):
        if name.endswith(".jsonl"):
            return json.dumps({"id": id, "pred_text": text})
        return f"{text} ({id})" if name.endswith(".trn") else f"{id} {text}"

    Path(name).write_text("".join(line(*row) + "\n" for row in texts.items()), "utf-8")


def test_other_systems_get_the_wer_that_score_gives_and_are_in_all_pairs(cli, run):
    write("a.jsonl", dict(reversed(heard().items())))
    write("b.trn", {Path(id).stem: text for id, text in heard(lost=2).items()})
    write("greedy.txt", heard(lost=0))
    printed = cli(run, "speech=test.jsonl systems=[a.jsonl,b.trn,greedy.txt]").out
    rows = {row["system"]: row for row in cli.rows("out")}
    assert list(rows) == ["greedy", "a", "b", "greedy.txt"]
    scored = json.loads(cli("score reference=test.jsonl hypothesis=a.jsonl out=-").out)
    assert float(rows["a"]["wer"]) == pytest.approx(scored["a"]["wer"])
    assert [rows[name]["deletions"] for name in ("a", "b", "greedy.txt")] == ["18", "36", "0"]
    assert "corrected p" in printed
    assert len(Path("out/pairs.csv").read_text("utf-8").splitlines()) == 1 + 6
    for name in ("report.html", "tables/pairs.tex", "tables/results.md", "methods.md"):
        assert "greedy.txt" in Path("out", name).read_text("utf-8")
    for suffix in ("md", "tex"):
        assert "greedy.txt" in Path(f"out/tables/kinds.{suffix}").read_text("utf-8")
        assert "any-register" in Path(f"out/tables/results.{suffix}").read_text("utf-8")
    assert float(rows["a"]["register_wer"]) == pytest.approx(scored["a"]["register_wer"])

    own = persenrich.compare(
        speech="test.jsonl", lm="none", acoustic="emissions", systems="a.jsonl"
    )
    assert own[-1].wer == pytest.approx(scored["a"]["wer"])


def test_a_file_covers_whichever_whole_test_sets_its_ids_belong_to(cli, run):
    write("one.jsonl", heard("dev.jsonl"))
    write("both.trn", heard("dev.jsonl") | heard())
    cli(run, "speech=[test.jsonl,dev.jsonl] systems=[one.jsonl,both.trn]")
    rows = [
        (r["test_set"], r["system"], r["deletions"]) for r in cli.rows("out") if r["lm"] == "other"
    ]
    assert rows == [("test", "both", "18"), ("dev", "one", "6"), ("dev", "both", "6")]


@pytest.mark.parametrize("speech_sets", ["test.jsonl", "[test.jsonl,dev.jsonl]"])
def test_missing_and_extra_utterances_are_refused_before_any_work(cli, run, speech_sets):
    write("few.jsonl", dict(list(heard().items())[1:]))
    write("many.jsonl", heard() | {"stray.wav": "سلام"})
    write("alien.jsonl", {f"x{id}": text for id, text in heard().items()})
    command = f"{run} speech={speech_sets} lm=enriched corpus=formal.txt".replace("lm=none", "")
    assert "no hypothesis for 1 of 18 ids, such as clip0" in cli.refusal(
        command, "systems=few.jsonl"
    )
    assert "no reference for 1 of 19 ids, such as stray" in cli.refusal(
        command, "systems=many.jsonl"
    )
    assert "systems_id_column=" in cli.refusal(command, "systems=alien.jsonl")
    assert not Path("cache/text").exists()
    assert not Path("out").exists()


def test_an_id_that_two_test_sets_give_to_different_clips_is_refused(cli, run):
    for name in ("test", "dev"):
        rows = map(json.loads, Path(f"{name}.jsonl").read_text("utf-8").splitlines())
        lines = (json.dumps(row | {"id": f"u{n}"}) + "\n" for n, row in enumerate(rows))
        Path(f"{name}.jsonl").write_text("".join(lines))
    write("a.jsonl", {f"u{n}": "سلام" for n in range(6)})
    assert "several clips" in cli.refusal(run, "speech=[test.jsonl,dev.jsonl] systems=a.jsonl")


def test_mistaken_settings_are_named(cli, run):
    assert "against themselves" in cli.refusal(run, "speech=test.jsonl systems=test.jsonl")
    assert "no.trn: No such file" in cli.refusal(run, "speech=test.jsonl systems=no.trn")
    assert "give speech=" in cli.refusal("run corpus=formal.txt text=spoken.txt systems=test.jsonl")
    rows = "".join(f"{id}\t{text}\t{text} و\n" for id, text in heard().items())
    Path("a.tsv").write_text(f"id\tone\ttwo\n{rows}", "utf-8")
    assert "systems_column=NAME" in cli.refusal(run, "speech=test.jsonl systems=a.tsv")
    cli(run, "speech=test.jsonl systems=a.tsv systems_column=two")
    assert cli.rows("out")[-1]["insertions"] == "18"
