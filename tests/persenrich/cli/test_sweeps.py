import subprocess
from collections import Counter
from pathlib import Path

import pytest

import asr.lm
import persenrich.enrich
from persenrich.enrich import SpeechRecipe
from persenrich.experiment import trees

pytestmark = pytest.mark.slow

SWEEP = "run -m order=2,3 lm=baseline,paper,enriched corpus=formal.txt text=spoken.txt"


@pytest.fixture
def calls(monkeypatch):
    """Counts the work that is really done, which needs parallel.workers=1."""
    counts = Counter()

    def count(owner, name, function):
        def counted(*arguments):
            counts[name] += 1
            return function(*arguments)

        monkeypatch.setattr(owner, name, counted)

    count(trees, "parse_paragraphs", trees.parse_paragraphs)
    count(persenrich.enrich, "enrich", persenrich.enrich.enrich)
    count(asr.lm, "write_model", asr.lm.write_model)
    return counts


def test_a_sweep_parses_once_enriches_once_a_recipe_and_repeats_nothing(cli, speech, calls):
    command = f"{SWEEP} speech=test.jsonl {speech()} parallel.workers=1 out=out"
    first = cli(command).out
    assert calls == {"parse_paragraphs": 1, "enrich": 2, "write_model": 6}
    rows = cli.rows("out")
    assert len({row["system"] for row in rows}) == 7
    assert len(rows) == 6 + 7

    written = {path: path.stat().st_mtime_ns for path in Path("cache").rglob("*")}
    assert cli(command).out == first
    assert {path: path.stat().st_mtime_ns for path in Path("cache").rglob("*")} == written


def test_a_sweep_over_estimation_settings_enriches_once(cli, calls):
    cli(
        "run -m lm.word_form_share=0.1,0.3 corpus=formal.txt text=spoken.txt out=out",
        "parallel.workers=1",
    )
    assert calls["enrich"] == 1
    assert [row["system"] for row in cli.rows("out")] == [
        "baseline 3-gram",
        "enriched 3-gram lm.word_form_share=0.1",
        "enriched 3-gram lm.word_form_share=0.3",
    ]


@pytest.mark.parametrize("name", ["formal.txt", "spoken.txt", "test.jsonl", "emissions/clip0.npy"])
def test_a_changed_input_is_never_answered_from_the_cache(cli, speech, name):
    command = f"run corpus=formal.txt text=spoken.txt speech=test.jsonl decoder=fast {speech()}"
    before = cli(command, "out=out").out
    if name.endswith(".npy"):
        Path(name).write_bytes(Path("emissions/clip1.npy").read_bytes())
    else:  # The size stays the same.
        Path(name).write_text(Path(name).read_text("utf-8").replace("فردا", "امشب"), "utf-8")
    assert before != cli(command, "out=out").out == cli(command, "out=out cache=new").out


def test_a_cache_damaged_throughout_is_rebuilt(cli, speech):
    command = f"run corpus=formal.txt text=spoken.txt speech=test.jsonl {speech()} out=out"
    expected = cli(command).out
    for path in Path("cache").rglob("*.*"):
        if path.name != "checksums.json":
            content = path.read_bytes()
            path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    result = cli(command)
    assert result.out == expected
    assert "damaged" in result.err


def test_a_failed_job_is_shown_and_the_rest_reported(cli):
    Path("cut.arpa").write_text("\\data\\\nngram 1=3\n")
    command = (
        "run -m lm=external,enriched lm.path=cut.arpa corpus=formal.txt text=spoken.txt out=out"
    )
    status, out, err = cli.attempt(command)
    assert status == 1
    assert "1 of 2 jobs failed" in err
    assert "FAILED" in out
    rows = cli.rows("out")
    statuses = [(row["lm"], row["status"]) for row in rows]
    assert statuses == [("baseline", "ok"), ("enriched", "ok"), ("external", "failed")]
    assert "cut.arpa" in rows[-1]["error"]
    assert "cut.arpa" in Path("out/report.html").read_text("utf-8")


def test_a_missing_file_fails_only_the_jobs_that_need_it(cli):
    command = "run -m lm=baseline text=spoken.txt out=out"
    assert cli.attempt(command, "corpus=missing.txt,formal.txt").status == 1
    assert [row["status"] for row in cli.rows("out")] == ["ok", "failed"]
    assert "missing.txt: no such file" in cli.refusal(command, "corpus=missing.txt order=2,3")


def test_each_corpus_of_a_sweep_has_its_own_baseline(cli):
    cli("run -m corpus=formal.txt,spoken.txt text=spoken.txt out=out")
    rows = {row["system"]: row for row in cli.rows("out")}
    for corpus in ("formal.txt", "spoken.txt"):
        own, base = (rows[f"{lm} 3-gram corpus={corpus}"] for lm in ("enriched", "baseline"))
        ratio = float(own["perplexity"]) / float(base["perplexity"])
        assert float(own["perplexity_ratio"]) == pytest.approx(ratio, rel=1e-4)


def test_a_job_of_a_sweep_gives_what_it_gives_alone(cli, speech):
    command = f"run corpus=formal.txt lm=baseline {speech()}"
    cli(command, "-m speech=test.jsonl,dev.jsonl decoder.alpha=0,1 out=swept")
    cli(command, "speech=dev.jsonl decoder.alpha=1 out=alone")
    swept = [row for row in cli.rows("swept") if row["lm"] == "baseline"]
    assert len({(row["test_set"], row["alpha"]) for row in swept}) == 4
    assert swept[-1]["wer"] == cli.rows("alone")[-1]["wer"]


def test_an_experiment_brings_its_sweep_and_yields_to_the_command_line(cli):
    cli("run experiment=orders lm=baseline corpus=formal.txt text=spoken.txt out=out")
    assert [row["order"] for row in cli.rows("out")] == ["2", "3", "4", "5"]


def test_a_sweep_refuses_a_stream(cli):
    assert "only once" in cli.refusal("build -m corpus=- order=2,3 out=x")


@pytest.mark.parametrize("launcher", ["joblib hydra.launcher.n_jobs=2", "submitit_local"])
def test_launchers_give_the_single_process_results(cli, speech, launcher):
    sweep = "run -m lm=paper,enriched corpus=formal.txt text=spoken.txt speech=test.jsonl"
    command = f"{sweep} {speech()}"
    cli(command, "parallel.workers=1 cache=single out=single")
    arguments = f"{command} out=launched hydra/launcher={launcher} hydra.sweep.dir=گزارش".split()
    subprocess.run([*cli.program, *arguments], check=True)
    assert cli.rows("launched") == cli.rows("single")
    assert Path("گزارش/1").is_dir() and not Path("multirun").exists()
    assert len(list(Path("cache/trees").iterdir())) == 1


def test_the_cache_is_shown_and_cleared_but_for_the_users_files(cli):
    cli("perplexity corpus=formal.txt text=spoken.txt")
    own = [Path("cache/notes.txt"), Path("cache/models/mine.arpa"), Path("cache/text/a/b.txt")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    assert ["trees", "1"] in [line.split()[:2] for line in cli("cache").out.splitlines()]
    cli("cache clear")
    assert {path for path in Path("cache").rglob("*") if path.is_file()} == set(own)
    assert cli("cache").out.splitlines()[-1].split() == ["total", "0", "0.0"]


def test_the_ablation_leaves_out_each_step_in_turn(cli):
    steps = [name for name, value in vars(SpeechRecipe()).items() if value is True]
    jobs = cli("run experiment=ablation corpus=formal.txt text=spoken.txt --cfg").out
    assert [step for step in steps if f"ablate: no_{step}\n" not in jobs] == []

    command = "perplexity corpus=formal.txt text=spoken.txt out=-"
    others = " ".join(f"lm.{step}=false" for step in steps if step != "reorder")
    assert cli(command, "ablate=only_reorder").out == cli(command, others).out
    assert cli(command, "ablate=no_colloquial").out == cli(command, "lm.colloquial=false").out


def test_the_papers_experiments_sweep_what_they_compare(cli):
    jobs = cli("run experiment=enrichment_paper corpus=formal.txt text=spoken.txt --cfg").out
    assert jobs.count("permute: false") == jobs.count("permute: true") == 3
    cli("parse input=formal.txt out=formal.conllu")
    train = "train syntax experiment=ezafe_paper treebanks=formal.conllu network.epochs=1 out=m.npz"
    assert cli(train).out.count("LAS") == len(list(Path().glob("m.*.npz"))) == 2
