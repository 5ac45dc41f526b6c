import os
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from persenrich.cli.help import COMMANDS, CONF, command_help
from persenrich.cli.overrides import parse_arguments, parse_value

NEEDS = {
    "acoustic=onnx": "acoustic.name=some/model",
    "lm=external": "lm.path=x",
    "acoustic=hf": "acoustic.name=x",
    "acoustic=emissions": "acoustic.path=x",
    "parallel=dask": "parallel.address=x",
}
OPTIONS = [
    f"{group}={path.relative_to(CONF / group).with_suffix('')}"
    for group in ("lm", "parser", "acoustic", "decoder", "parallel")
    for path in sorted((CONF / group).rglob("*.yaml"))
]


@given(st.text("aب/ =#:()\\'\".-@%*?!1", min_size=1).map(lambda text: f"x{text}.txt"))
def test_any_file_name_is_read_as_it_was_typed(name):
    for typed, expected in ((name, name), (f"[{name},b]", [name, "b"])):
        (text,) = parse_arguments([f"corpus={typed}"])["corpus"]
        assert parse_value("corpus", text) == expected


@pytest.mark.parametrize(
    "name",
    ["متن/خبر.txt", "my news.txt", "a=b#c.txt", "a,b.txt", "[x]", "it's (new).txt", "${x}", "1.10"],
)
def test_paths_work_unquoted(cli, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("كتاب علي", "utf-8")
    assert cli("normalize", [f"input={name}"]).out == "کتاب علی\n"


def test_a_list_takes_persian_names_and_spaces(cli):
    for name, text in (("یک دو.txt", "سلام"), ("سه.txt", "درود")):
        Path(name).write_text(text, "utf-8")
    assert cli("normalize", ["input=[یک دو.txt, سه.txt]"]).out == "سلام\nدرود\n"


def test_a_model_path_may_hold_an_equals_sign(cli):
    cli("build corpus=formal.txt lm=baseline out=epoch=9.arpa")
    assert (
        "external 3-gram" in cli("perplexity lm=external lm.path=epoch=9.arpa text=spoken.txt").out
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("build corups=formal.txt out=x", "did you mean corpus?"),
        ("build corpus=formal.txt out=x +ordr=2", "did you mean order?"),
        ("build corpus=formal.txt out=x lm.reordr=false", "did you mean lm.reorder?"),
        ("build corpus=formal.txt out=x workers=1", "did you mean parallel.workers?"),
        ("build corpus=formal.txt out=x lm=baseline lm.reorder=false", "lm=baseline has no"),
        ("build corpus=formal.txt out=x lm=enrich", "choose among baseline, clauses"),
        ("build corpus=formal.txt out=x order=three", "order=three"),
        ("build corpus=formal.txt out=x order=7", "use 2 to 6"),
        ("build corpus=formal.txt out=x parallel.workers=-1", "out of range"),
        ("build corpus=formal.txt out=x memory=lots", "memory=lots"),
        ("build corpus=formal.txt out=x ablate=reorder", "no_ or only_"),
        ("build corpus=formal.txt out=x mix=spoken.txt mix_weights=[2]", "mix_weights"),
        ("build corpus=formal.txt out=x order=2,3", "add -m"),
        ("build corpus=formal.txt out=x lm.variants=99999", "out of range"),
        ("build corpus=formal.txt out=${nothing}", "nothing"),
        ("build corpus=formal.txt", "give out="),
        ("build corpus=formal.txt out=.", "name a file"),
        ("run corpus=formal.txt text=formal.txt out=spoken.txt", "name a folder"),
        ("build formal.txt", "key=value"),
        ("build out=x", "give corpus="),
        ("build corpus=missing.txt out=x", "missing.txt: no such file"),
        ("build corpus=formal.txt out=x -m seed=range(99999999)", "jobs"),
        ("perplexity lm=external text=spoken.txt", "give lm.path="),
        ("perplexity lm=external lm.path=missing.arpa text=spoken.txt", "missing.arpa"),
        ("run corpus=formal.txt", "nothing to measure"),
        ("run corpus=formal.txt text=spoken.txt decoder.beam_width=9999999", "beam_width"),
        ("run experiment=demo corpus=formal.txt", "no data of yours"),
        ("build corpus=formal.txt out=x lm=null", "external, none"),
        ("parse input=formal.txt acoustic=compact", "parse has no setting acoustic"),
        ("cache hydra/launcher=joblib hydra.launcher.n_job=2", "mean hydra.launcher.n_jobs?"),
        ("cache --config-dir", "expected one argument"),
        ("normalise input=formal.txt", "did you mean normalize"),
        ("train", "train syntax"),
    ],
)
def test_a_mistake_gets_one_line_that_says_what_to_do(cli, arguments, expected):
    assert expected in cli.refusal(arguments)


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.slow
def test_every_option_composes(cli, option):
    config = yaml.safe_load(cli("run --cfg text=x", option, NEEDS.get(option, "")).out)
    assert isinstance(config[option.partition("=")[0]], dict)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_help_has_examples_that_compose(cli, command):
    text = cli(command, "--help").out
    examples = [line for line in text.splitlines() if line.startswith(f"  persenrich {command}")]
    assert examples
    for example in examples:
        cli(shlex.split(example)[1:], "--cfg")


def test_help_lists_every_top_level_setting(cli):
    config = yaml.safe_load(cli("run --cfg text=x").out)
    assert [key for key in config if f"{key}=" not in command_help("run")] == []


def test_help_loads_no_heavy_library(cli):
    done = subprocess.run(
        [*cli.program, "run", "--help"],
        env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint({"hydra", "numpy", "numba", "torch", "rich"})


@pytest.mark.slow
def test_persian_prints_as_persian_in_an_ascii_locale(cli):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    Path("خبر.txt").write_text("سلام", "utf-8")

    def printed(*arguments):
        done = subprocess.run([*cli.program, *arguments], env=environment, capture_output=True)
        return (done.stdout + done.stderr).decode()

    assert printed("normalize", "input=خبر.txt") == "سلام\n"
    assert "نیست.txt: no such file" in printed("normalize", "input=نیست.txt")
    assert "input: خبر.txt" in printed("normalize", "input=خبر.txt", "--cfg")


def test_a_users_own_option_is_found_in_their_config_dir(cli):
    Path("my conf/lm").mkdir(parents=True)
    Path("my conf/lm/mine.yaml").write_text("defaults: [enriched, _self_]\nreorder: false\n")
    cli("run lm=mine corpus=formal.txt text=spoken.txt out=out", ["--config-dir", "my conf"])
    assert [row["lm"] for row in cli.rows("out")] == ["baseline", "mine"]
    assert yaml.safe_load(Path("out/config.yaml").read_text("utf-8"))["lm"]["reorder"] is False


@pytest.mark.parametrize(
    ("text", "expected"),
    [("defaults: [enriched, _self_]\nreordr: false\n", "reordr"), ("a: [\n", 'mine.yaml", line 2')],
)
def test_a_fault_in_a_users_own_option_is_named(cli, text, expected):
    Path("conf/lm").mkdir(parents=True)
    Path("conf/lm/mine.yaml").write_text(text)
    assert expected in cli.refusal("build lm=mine corpus=formal.txt out=x --config-dir conf")


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("a, b", ["a", "b"]),
        ("[a,b],[c[1].txt,d]", ["[a,b]", "[c[1].txt,d]"]),
        ("'a,b',it's,c's", ["'a,b'", "it's", "c's"]),
        ("range(2,5)", ["2", "3", "4"]),
    ],
)
def test_a_sweep_splits_outside_lists_and_quotes(typed, values):
    assert parse_arguments([f"mix={typed}"]) == {"mix": values}
