"""The short API gives what the commands give."""

import json
from dataclasses import fields
from pathlib import Path

import pytest
import yaml

import persenrich
from asr import InputError
from persenrich.experiment.keys import Keys
from persenrich.experiment.options import NAMED

SAVED = "acoustic=emissions acoustic.path=emissions"


def test_the_three_calls_agree_with_the_commands(cli, speech):
    speech()
    model = persenrich.build("formal.txt", "ours.arpa", order=2, lm="paper")
    assert cli("build corpus=formal.txt order=2 lm=paper out=-").out == Path("ours.arpa").read_text(
        "utf-8"
    )

    heard = persenrich.transcribe("test.jsonl", lm=model, acoustic="emissions", decoder="fast")
    rows = cli("transcribe audio=test.jsonl corpus=formal.txt order=2 lm=paper decoder=fast", SAVED)
    assert [each.text for each in heard] == [
        json.loads(row)["pred_text"] for row in rows.out.splitlines()
    ]

    data = {"text": Path("spoken.txt"), "speech": "test.jsonl", "decoder": "fast"}
    rows = persenrich.compare("formal.txt", lm=["paper", "enriched"], acoustic="emissions", **data)
    cli(
        "run -m lm=paper,enriched corpus=formal.txt out=out",
        SAVED,
        [f"{k}={v}" for k, v in data.items()],
    )
    assert [(row.system, row.test_set) for row in rows] == [
        (row["system"], row["test_set"]) for row in cli.rows("out")
    ]
    assert rows[-1].wer == pytest.approx(float(cli.rows("out")[-1]["wer"]))


def test_the_calls_refuse_what_the_commands_refuse(cli):
    with pytest.raises(InputError, match="is also an input"):
        persenrich.build("formal.txt", "formal.txt")
    with pytest.raises(InputError, match="lm=enrich is unknown; choose among enriched"):
        persenrich.build("formal.txt", lm="enrich")


def test_paths_may_be_a_generator_and_model_files_are_named_in_the_table(cli):
    for name, order in (("a.arpa", 2), ("b.arpa", 3)):
        persenrich.build(Path().glob("formal.*"), name, lm="baseline", order=order)
    rows = persenrich.compare(text="spoken.txt", lm=["a.arpa", "b.arpa"])
    assert [row.system.split()[-1] for row in rows] == ["lm.path=a.arpa", "lm.path=b.arpa"]
    with pytest.raises(InputError, match=r"min_counts=\[2\]"):
        persenrich.build("formal.txt", min_counts=2)


@pytest.mark.slow
def test_defaults_and_named_options_are_those_of_the_command_line(cli):
    def shown(*settings):
        text = cli("run --cfg text=spoken.txt", *settings).out
        return yaml.safe_load(text)

    def plain(value):
        return json.loads(json.dumps(value))

    config = shown()
    for each in fields(Keys):
        default = vars(NAMED[each.name][each.default]) if each.name in NAMED else each.default
        assert config[each.name] == plain(default), each.name
    for group, options in NAMED.items():
        for name, settings in options.items():
            assert shown(f"{group}={name}")[group] == plain(vars(settings))


def test_transcribe_writes_word_times_if_asked(cli, speech):
    speech()
    persenrich.transcribe(
        "dev.jsonl", "out.jsonl", word_times=True, lm="none", acoustic="emissions"
    )
    row = json.loads(Path("out.jsonl").read_text("utf-8").splitlines()[0])
    assert [each["word"] for each in row["words"]] == row["pred_text"].split()
