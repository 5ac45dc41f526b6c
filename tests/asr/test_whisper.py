"""openai/whisper-tiny against transformers, on synthetic English speech."""

import shutil
import subprocess

import numpy as np
import pytest

from asr import InputError, load_acoustic
from asr.acoustic import WhisperModel, WhisperSettings
from asr.data import Utterance, read_audio
from asr.decode.whisper.decoder import WhisperDecoder

pytestmark = pytest.mark.download

NAME, RATE = "openai/whisper-tiny", 16_000
SAID = ["The weather is very cold today, so we will stay at home.", "Please open the window."]


def whisper(**settings):
    return WhisperModel(NAME, WhisperSettings(device="cpu", language="en", **settings))


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    folder = tmp_path_factory.mktemp("speech")
    for number, text in enumerate(SAID):
        command = ["espeak-ng", "-v", "en-us", "-s", "140", "-w", folder / f"{number}.wav", text]
        subprocess.run(command, check=True)
    return [Utterance(text, folder / f"{number}.wav") for number, text in enumerate(SAID)]


@pytest.fixture(scope="module")
def model():
    return whisper()


@pytest.fixture(scope="module")
def exact():
    return whisper(precision="float32", full_padding=True)


def decoded(model, clips, **options):
    return [best for (best,) in WhisperDecoder(model).stream(model.encode(clips, **options))]


def test_text_and_times_are_those_of_transformers(exact, clips):
    import transformers

    run = transformers.pipeline("automatic-speech-recognition", str(exact.folder), device="cpu")
    settings = {"language": "en", "num_beams": 1}
    for clip, ours in zip(clips, decoded(exact, clips, detect_speech=False), strict=True):
        assert ours.text == run(read_audio(clip.audio), generate_kwargs=settings)["text"].strip()
    words = run(read_audio(clip.audio), generate_kwargs=settings, return_timestamps="word")
    theirs = [word["timestamp"][1] for word in words["chunks"]][:-1]
    assert [word.end * exact.frame_seconds for word in ours.words[:-1]] == pytest.approx(
        theirs, abs=0.25
    )


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_short_padding_changes_little_and_spares_most_frames(exact, clips, precision):
    short = whisper(precision=precision)
    ours, whole = (each.encode(clips[:1])[0] for each in (short, exact))
    ((_, length),) = ours.spans
    assert len(ours.windows[0]) < length + 150 < len(whole.windows[0]) / 3
    a, b = (each.windows[0]["state"][:length].astype(float) for each in (ours, whole))
    assert ((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).mean() > 0.9
    assert WhisperDecoder(short).decode(ours).text == WhisperDecoder(exact).decode(whole).text


def test_a_long_recording_is_heard_where_it_has_speech(model, clips, tmp_path):
    import soundfile

    noise = np.random.default_rng(0).normal(0, 0.01, 33 * RATE)
    speech = read_audio(clips[1].audio)
    soundfile.write(path := tmp_path / "long.wav", np.concatenate([speech, noise, speech]), RATE)
    (found,) = decoded(model, [Utterance("long", path)], cache=tmp_path)
    assert found.text.lower().count("window") == 2
    second = len(speech) / RATE + 33
    starts = [word.start * model.frame_seconds for word in found.words]
    assert starts == sorted(starts)
    assert all(start < 2 or second - 0.5 < start < second + 2 for start in starts)


def test_the_cache_spares_the_encoder_and_mends_itself(model, clips, tmp_path):
    first = decoded(model, clips, cache=tmp_path)
    again = whisper()
    assert decoded(again, clips, cache=tmp_path) == first
    assert "encoder" not in vars(again)
    max(tmp_path.glob("*.npz"), key=lambda file: file.stat().st_size).write_bytes(b"cut")
    assert decoded(again, clips, cache=tmp_path) == first


def test_a_language_model_changes_a_word_and_keeps_the_punctuation(model, clips, tmp_path):
    from asr.lm import encode_sentences, estimate, write_model

    corpus = ["please open the windows", "the weather is very cold today", "so we stay at home"]
    write_model(estimate([encode_sentences(corpus * 2)], 3), lm := tmp_path / "lm.arpa")
    (encoded,) = model.encode(clips[1:])
    assert WhisperDecoder(model).decode(encoded).text == "Please open the window."
    assert WhisperDecoder(model, lm).decode(encoded).text == "Please open the windows."
    tuning = WhisperDecoder(model, lm).tune([encoded], lambda texts: 1.0 + ("dows" in texts[0]))
    assert 9 <= len(tuning.trials) <= 10
    assert tuning.best.wer == min(trial.wer for trial in tuning.trials)


def test_a_fine_tune_loads_as_trainers_save_it(exact, clips, tmp_path):
    """With no suppressed tokens and no heads for timing, and at first with no processor."""
    import transformers

    tuned = transformers.WhisperForConditionalGeneration.from_pretrained(exact.folder)
    tuned.generation_config = transformers.GenerationConfig()
    tuned.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="save the processor"):
        WhisperModel(str(tmp_path), WhisperSettings(language="en"))
    transformers.WhisperProcessor.from_pretrained(exact.folder).save_pretrained(tmp_path)
    (found,) = decoded(WhisperModel(str(tmp_path), WhisperSettings(language="en")), clips[1:])
    assert found.text == SAID[1]
    assert found.words[0].end <= found.words[-1].start


def test_a_wrong_language_or_kind_of_model_is_named(model):
    with pytest.raises(InputError, match="has no language persian"):
        WhisperModel(NAME, WhisperSettings(language="persian"))
    with pytest.raises(InputError, match="use acoustic=whisper"):
        load_acoustic(NAME)
