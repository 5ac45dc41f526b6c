from dataclasses import replace
from itertools import groupby
from pathlib import Path

import jiwer
import numpy as np
import pytest
import soundfile
import torch
import transformers

from asr.acoustic import (
    AcousticSettings,
    TrainingSettings,
    examples,
    fit,
    load_acoustic,
    train_acoustic,
)
from asr.acoustic.arithmetic import is_x86
from asr.acoustic.augment import augment
from asr.acoustic.description import read_description
from asr.acoustic.encoder import Encoder, filter_banks
from asr.acoustic.examples import plan_examples
from asr.acoustic.int8 import Int8Linear, int8_supported
from asr.data import Utterance, read_audio
from asr.errors import InputError

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")
PITCH = {"a": 400, "b": 2500}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    config = transformers.Wav2Vec2BertConfig(
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.1,
    )
    transformers.Wav2Vec2BertModel(config).save_pretrained(folder)
    return folder


def beeps(path, text, silence=0.0):
    """A language of two letters, each a beep."""
    time = np.arange(2400) / 16000
    beep = {key: np.sin(2 * np.pi * hz * time) * np.hanning(2400) / 3 for key, hz in PITCH.items()}
    sounds = [part for letter in text for part in (beep[letter], np.zeros(800))]
    soundfile.write(path, np.concatenate([np.zeros(int(silence * 16000)), *sounds]), 16000)
    return Utterance(path.name, path, text.upper())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("beeps"), np.random.default_rng(0)
    texts = ["".join(random.permutation(list("aabb"))) for _ in range(24)]
    return [beeps(folder / f"{number}.wav", text, 0.18) for number, text in enumerate(texts)]


@pytest.fixture
def settings(encoder):
    return TrainingSettings(str(encoder), layers=(1,), copies=2, width=32, blocks=1, device="cpu")


def test_the_encoder_agrees_with_transformers(encoder, clips):
    samples = read_audio(clips(2.5)[0].audio)
    padded = np.pad(samples, (0, 240))
    extractor = transformers.SeamlessM4TFeatureExtractor()
    inputs = extractor(padded, sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(encoder)(
            **inputs, output_hidden_states=True
        )
    expected = torch.cat([states.hidden_states[1][0], states.hidden_states[3][0]], dim=1)
    features = Encoder(encoder, (1, 3), CPU, int8=False)(filter_banks(samples))
    assert len(features) == 125
    torch.testing.assert_close(features, expected, atol=5e-3, rtol=0)


@pytest.mark.skipif(not int8_supported(CPU), reason="needs an x86 CPU")
def test_int8_products_are_close_for_quiet_and_loud_frames_alike():
    torch.manual_seed(0)
    layer = torch.nn.Linear(256, 64).requires_grad_(False)
    frames = (torch.randn(2, 4, 256) + 1) * torch.tensor([0, 1e-3, 1, 1e3])[:, None]
    error = Int8Linear(layer.weight, layer.bias)(frames) - layer(frames)
    assert (error.norm(dim=-1) <= 0.02 * (frames @ layer.weight.T).norm(dim=-1) + 1e-6).all()


def test_small_speakers_are_copied_and_big_ones_are_not(tmp_path):
    utterances = [Utterance(str(n), tmp_path, speaker="big" if n else "small") for n in range(40)]
    plan = plan_examples(utterances, [3.0] * 40, 3, 60, np.random.default_rng(0))
    assert sorted(clip for item in plan for clip in item.clips) == [0, 0, *range(40)]
    assert all(item.clips == (0,) for item in plan if 0 in item.clips)


@pytest.mark.parametrize("seed", range(8))
def test_augmented_speech_is_finite_and_about_as_fast_as_talk(clips, seed):
    samples = read_audio(clips(1)[0].audio)
    wave, tempo = augment([samples, samples], lambda: samples, np.random.default_rng(seed))
    assert wave.std() == pytest.approx(0.05, rel=0.01)
    assert 0.94 < 2 * len(samples) / (len(wave) / tempo) < 1.51


def test_a_trained_model_reads_new_beeps_at_the_right_time(corpus, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "_BATCH_FRAMES", 100)
    monkeypatch.setattr(examples, "augment", lambda clips, *_: (np.concatenate(clips), 1.0))
    out = tmp_path / "beeps.safetensors"
    train_acoustic(corpus, out, str.lower, tmp_path, replace(settings, learning_rate=0.01))
    model = load_acoustic(out)
    assert model.labels == ["", " ", "a", "b"]
    best = model.emissions(beeps(tmp_path / "new.wav", "abab", silence=3).audio).argmax(axis=1)
    assert "".join(model.labels[index] for index, _ in groupby(best)) == "abab"
    assert np.flatnonzero(best)[0] * model.frame_seconds == pytest.approx(3.05, abs=0.25)
    assert not model.emissions(beeps(tmp_path / "quiet.wav", "", silence=1).audio).argmax(1).any()


def test_an_interrupted_run_ends_with_the_same_file(corpus, settings, tmp_path, monkeypatch):
    def train(name):
        out = tmp_path / f"{name}.safetensors"
        train_acoustic(corpus[:4], out, str.lower, tmp_path / name, replace(settings, epochs=3))
        return out.read_bytes()

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    unbroken, save = train("unbroken"), fit._save
    monkeypatch.setattr(fit, "_save", save_and_stop)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            train("broken")
    assert not list(tmp_path.glob("*broken.safetensors.*"))
    assert not (tmp_path / "broken.safetensors").exists()
    assert train("broken") == unbroken


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": None}, "needs one transcript"),
        ({"text": "{ a / b }"}, "needs one transcript"),
        ({"text": " "}, "no transcript has any words"),
        ({"text": "ab" * 99}, "too much text"),
        ({"duration": 0.05}, "lasts 0.05 s"),
    ],
)
def test_unusable_training_data_is_named(corpus, settings, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        clip = replace(corpus[0], **change)
        train_acoustic([clip], tmp_path / "a.safetensors", str.lower, tmp_path, settings)


def test_an_absent_device_is_named_by_its_key(corpus, settings, tmp_path):
    settings = replace(settings, device="cuda:99")
    with pytest.raises(InputError, match=r"^training\.device=cuda:99.*training\.device=cpu"):
        train_acoustic(corpus[:1], tmp_path / "a.safetensors", str.lower, tmp_path, settings)


def test_other_files_are_not_taken_for_models(encoder, tmp_path):
    (tmp_path / "a.ckpt").write_text("something else")
    for path in (tmp_path / "a.ckpt", encoder / "model.safetensors"):
        with pytest.raises(InputError, match="not a compact model"):
            load_acoustic(path)


def test_the_shipped_model_recognises_persian(shared_data, pretrained_encoder):
    path = Path(__file__).parents[3] / "persenrich" / "data" / "compact.safetensors"
    assert path.stat().st_size < 15_000_000
    assert read_description(path).encoder == TrainingSettings.encoder
    model = load_acoustic(path, AcousticSettings(device="cpu"))
    assert model.arithmetic.int8 == is_x86(), "measure int8 on the new head, and list its digest"
    emissions = model.emissions(shared_data / "speech" / "multicast" / "g1-f-01_0001.flac")
    text = "".join(model.labels[index] for index, _ in groupby(emissions.argmax(axis=1)))
    assert jiwer.cer("یه آقایی داشته از درخت گلابی میچیده", text) < 0.35
