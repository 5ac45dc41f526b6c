"""`transcribe` on pipes and long recordings, with a made-up acoustic model."""

import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pysubs2
import pytest
import soundfile

import persenrich
from asr import InputError
from asr.data import read_audio
from persenrich.experiment.keys import Keys
from persenrich.experiment.options import Compact
from persenrich.experiment.pipeline import prepare
from persenrich.experiment.transcripts import write_transcriptions
from persenrich.text import ZWNJ
from tests.level_model import LevelModel, spoken

ROOT = Path(__file__).parents[3]
LEVELS = "acoustic=compact detect_speech=false"
SAID = f"ما به خانه می رویم {'_' * 20}او زرافه ها را نمی شمارد و هوا امروز خیلی سرد است"
WRITTEN = SAID.replace("_", "").replace("می ", f"می{ZWNJ}").replace(" ها", f"{ZWNJ}ها")


@pytest.fixture(autouse=True)
def model(monkeypatch):
    monkeypatch.setattr(Compact, "load", lambda _: LevelModel())


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def wav(samples):
    soundfile.write(file := io.BytesIO(), samples, 16000, format="WAV")
    return file.getvalue()


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("lm", ["lm=none", "lm=baseline corpus=formal.txt decoder=fast"])
@pytest.mark.parametrize("step", [0.5, 3])
def test_a_pipe_gives_the_words_of_the_file_half_spaces_included(cli, stdin, lm, step):
    Path("a.wav").write_bytes(data := wav(spoken(SAID)))
    (whole,) = rows(cli("transcribe audio=a.wav word_times=true", LEVELS, lm).out)
    stdin(data)
    lines = rows(cli(f"transcribe audio=- word_times=true pipe.step={step}", LEVELS, lm).out)
    assert " ".join(line["pred_text"] for line in lines) == whole["pred_text"] == WRITTEN
    assert [word for line in lines for word in line["words"]] == whole["words"]
    assert all(0 < word["confidence"] < 1 for word in whole["words"])
    assert len(lines) > 1
    assert all(line["offset"] == line["words"][0]["start"] for line in lines)


@pytest.mark.parametrize("audio", ["a.wav", "-"])
@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_subtitles_end_with_the_audio(cli, stdin, audio, suffix):
    Path("a.wav").write_bytes(data := wav(samples := spoken(SAID)))
    stdin(data)
    cli(f"transcribe audio={audio} lm=none out=a.{suffix}", LEVELS)
    cues = pysubs2.load(f"a.{suffix}")
    assert [cue.text for cue in cues[:2]] == [WRITTEN[:18], WRITTEN[19:43]]
    assert cues[-1].end == len(samples) // 16


def test_other_sounds_give_no_words_unless_detection_is_off(cli, stdin):
    speech = read_audio(Path(persenrich.__file__).parent / "data/demo/synthetic_01.flac")
    noise = np.random.default_rng(0).normal(0, np.linspace(0.03, 0.15, 64000))
    Path("a.wav").write_bytes(data := wav(np.concatenate([noise, speech, noise])))
    Path("noise.wav").write_bytes(wav(noise))
    stdin(data)

    def heard(settings):
        out = cli("transcribe lm=none acoustic=compact word_times=true", settings).out
        times = [w[end] for row in rows(out) for w in row["words"] for end in ("start", "end")]
        return min(times), max(times)

    spoken_span = pytest.approx((4, 4 + len(speech) / 16000), abs=0.6)
    assert heard("audio=a.wav") == spoken_span
    assert heard("audio=-") == spoken_span
    assert heard("audio=a.wav detect_speech=false") != spoken_span
    result = cli("transcribe audio=noise.wav lm=none acoustic=compact out=a.srt")
    assert "no speech in noise.wav" in result.err
    assert Path("a.srt").read_text() == ""


def test_a_model_is_not_adapted_to_words_in_noise(cli):
    Path("a.wav").write_bytes(wav(np.random.default_rng(0).normal(0, 0.05, 64000)))

    def letters(**keys):
        keys |= {"lm": "baseline", "acoustic": "compact", "decoder": "fast", "half_space": "join"}
        _, recognizer = prepare(Keys("formal.txt", adapt="a.wav", **keys))
        return recognizer.adapt.emissions[0].argmax(axis=1).any()

    assert not letters()
    assert letters(detect_speech=False)


@pytest.mark.parametrize("suffix", ["srt", "jsonl"])
def test_an_output_that_cannot_be_written_is_refused_before_a_pipe_is_heard(cli, suffix):
    never_heard = map(pytest.fail, ["the pipe was read"])
    with pytest.raises(InputError, match="cannot write"):
        write_transcriptions(never_heard, f"formal.txt/call.{suffix}")


def test_words_before_a_fault_are_kept(cli, stdin):
    Path("a.txt").write_text("kept")
    raw = "transcribe audio=- lm=none pipe.rate=16000 pipe.encoding=f32le out=a.txt"
    stdin(np.full(9999, np.nan, "<f4").tobytes())
    assert "not numbers" in cli.refusal(raw, LEVELS)
    assert Path("a.txt").read_text() == "kept"
    stdin(np.append(spoken(f"سلام دوست{'_' * 20}"), np.float32("nan")).tobytes())
    assert "not numbers" in cli.refusal(raw, LEVELS)
    assert Path("a.txt").read_text("utf-8").split() == ["سلام", "دوست"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("audio=[-,a.wav]", "a pipe is transcribed alone"),
        ("audio=- nbest=2", "one hypothesis"),
        ("audio=- pipe.step=0", "pipe.step=0.0 is out of range"),
        ("audio=- pipe.rate=16", "pipe.rate=16 is out of range"),
        ("audio=- pipe.encoding=mulaw", "pipe.rate is missing"),
        ("audio=- pipe.rate=8000 pipe.encoding=mp3", "pipe.encoding=mp3 is unknown"),
        ("audio=a.raw pipe.rate=8000", "is for a pipe"),
        ("audio=- out=a.csv", "no .csv file"),
        ("audio=- acoustic=emissions acoustic.path=emissions", "needs a CTC model"),
    ],
)
def test_mistakes_are_refused(cli, stdin, speech, settings, message):
    speech()
    stdin(wav(spoken("سلام")))
    assert message in cli.refusal("transcribe lm=none", settings)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "input", "output"])
def test_lines_come_while_the_pipe_is_open_and_any_ending_is_clean(tmp_path, ending):
    command = [sys.executable, "-m", "tests.level_model", "-q", "transcribe", "audio=-", "lm=none"]
    command += [*LEVELS.split(), "pipe.rate=16000", "pipe.encoding=f32le", f"cache={tmp_path}"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=ROOT, bufsize=0, **pipes) as program:
        program.stdin.write(spoken(f"سلام{'_' * 40}دوست").tobytes())
        assert json.loads(program.stdout.readline())["pred_text"] == "سلام"
        if ending == "output":
            program.stdout.close()
        if isinstance(ending, str):
            program.stdin.close()
        else:
            program.send_signal(ending)
        assert program.wait(30) == (141 if ending == "output" else 0)
        assert program.stderr.read() == b""
        if ending != "output":
            assert " ".join(row["pred_text"] for row in rows(program.stdout.read())) == "دوست"
