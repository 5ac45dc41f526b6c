"""A recogniser that writes a space for the half-space."""

import json
from pathlib import Path

import pytest

from persenrich.text import ZWNJ


@pytest.mark.parametrize("lm", ["lm=none", "lm=external lm.path=m.arpa"])
def test_words_and_their_times_come_back_whole(cli, speech, lm):
    cli("build corpus=spoken.txt lm=baseline out=m.arpa")
    cli("transcribe audio=test.jsonl word_times=true out=a.jsonl", lm, speech(" ", noise=0))
    rows = list(map(json.loads, Path("a.jsonl").read_text("utf-8").splitlines()))
    assert any(ZWNJ in row["pred_text"] for row in rows)
    for row in rows:
        assert [word["word"] for word in row["words"]] == row["pred_text"].split()


def test_an_export_has_the_parts_of_words_and_of_hotwords(cli, speech):
    Path("hot.txt").write_text(f"گلدان{ZWNJ}ها\n", "utf-8")
    settings = "corpus=spoken.txt lm=baseline hotwords=hot.txt speech_dev=dev.jsonl"
    assert "hotwords.txt" in cli("export out=out", settings, speech(" ", noise=0)).err
    assert Path("out/hotwords.txt").read_text("utf-8") == "گلدان ها\n"
    assert "می" in Path("out/language_model/unigrams.txt").read_text("utf-8").split()
