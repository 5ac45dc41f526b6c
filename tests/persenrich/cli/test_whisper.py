"""The commands with openai/whisper-tiny, which is far too small to get Persian right."""

import json
from pathlib import Path

import pytest

import persenrich

pytestmark = pytest.mark.download

DEMO = Path(persenrich.__file__).parent / "data" / "demo"
WHISPER = "acoustic=whisper acoustic.name=openai/whisper-tiny"


@pytest.fixture
def manifests(cli):
    lines = (DEMO / "synthetic_speech.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    rows = [json.dumps(row | {"audio_filepath": str(DEMO / row["audio_filepath"])}) for row in rows]
    Path("test.jsonl").write_text("\n".join(rows[:2]))
    Path("dev.jsonl").write_text(rows[2])


def test_a_sweep_swaps_the_model_and_encodes_once(cli, manifests, monkeypatch):
    from asr.acoustic.whisper.encoder import Encoder

    calls, encode = [], Encoder.__call__
    monkeypatch.setattr(Encoder, "__call__", lambda *given: calls.append(1) or encode(*given))
    sets = "speech=test.jsonl speech_dev=dev.jsonl"
    cli(f"run -m lm=baseline order=2,3 corpus=spoken.txt {WHISPER} {sets} out=results")
    rows = cli.rows("results")
    assert len(rows) == len(calls) == 3
    assert all(row["wer"] for row in rows)
    assert [bool(row["alpha"]) for row in rows] == [False, True, True]
    methods = Path("results/methods.md").read_text("utf-8")
    assert "Whisper's decoder" in methods
    assert "beam width of 5" in methods


def test_transcribe_times_its_words(cli):
    audio = f"audio={DEMO / 'synthetic_01.flac'} lm=baseline corpus=spoken.txt"
    row = json.loads(cli(f"transcribe {audio} {WHISPER} word_times=true nbest=3").out)
    assert " ".join(word["word"] for word in row["words"]) == row["pred_text"] != ""
    assert all(0 <= word["start"] < word["end"] <= 2.5 for word in row["words"])
    assert row["nbest"][0]["text"] == row["pred_text"]


def test_what_only_ctc_models_have_is_refused(cli, manifests):
    assert "CTC" in cli.refusal(f"transcribe audio=test.jsonl {WHISPER} decoder.exact=true")
    assert "CTC" in cli.refusal(f"export target=persenrich {WHISPER} out=exported")
