import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("transcribe audio=test.jsonl", "decoder=fast"),
        ("run speech=test.jsonl", "decoder=fast"),
        ("export", "persenrich build"),
    ],
)
def test_what_needs_kenlm_is_refused_before_a_model_is_built(
    cli, speech, monkeypatch, command, remedy
):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    assert remedy in cli.refusal(command, "corpus=formal.txt out=out", speech())
    assert not Path("cache", "models").exists()
