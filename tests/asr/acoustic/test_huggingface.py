import json
from itertools import groupby

import huggingface_hub
import jiwer
import numpy as np
import pytest
import soundfile
import torch
import transformers
from safetensors.torch import save_file

from asr.acoustic import AcousticSettings, load_acoustic
from asr.acoustic.arithmetic import is_x86
from asr.data import read_audio, read_manifest
from asr.errors import InputError

pytestmark = pytest.mark.slow

INT8 = "int8" if is_x86() else "auto"
EXACT = AcousticSettings(device="cpu", precision="float32")
XLSR = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}


def reference(folder, audio, **options):
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    model = transformers.AutoModelForCTC.from_pretrained(folder, **options)
    with torch.no_grad():
        logits = model(**extractor(read_audio(audio), sampling_rate=16000, return_tensors="pt"))
    return logits.logits[0].log_softmax(-1).numpy()


@pytest.mark.parametrize(
    ("kind", "options", "frame"),
    [
        ("wav2vec2", {}, 0.02),
        ("wav2vec2", XLSR, 0.02),
        ("wav2vec2-bert", {}, 0.02),
        ("wav2vec2-bert", {"add_adapter": True}, 0.04),
        ("wav2vec2-conformer", {}, 0.02),
        ("hubert", {}, 0.02),
        ("wavlm", {}, 0.02),
        ("data2vec-audio", {}, 0.02),
    ],
)
def test_each_architecture_agrees_with_transformers(tiny_model, clips, kind, options, frame):
    folder, [clip] = tiny_model(kind, **options), clips(2.3)
    model, expected = load_acoustic(folder, EXACT), reference(folder, clip.audio)
    assert model.frame_seconds == frame
    np.testing.assert_allclose(model.emissions(clip.audio), expected, atol=1e-5)
    fast = load_acoustic(folder, AcousticSettings("cpu", INT8)).emissions(clip.audio)
    assert np.std(fast - expected) < 0.1 * np.std(expected)


def test_mms_loads_the_adapter_and_alphabet_of_one_language(tiny_model, clips):
    folder, [clip] = tiny_model(adapter_attn_dim=4, **XLSR), clips(1)
    english = json.loads((folder / "vocab.json").read_text())
    persian = {"<pad>": 0, "<s>": 1, "</s>": 2, "<unk>": 3, "|": 4, "پ": 5}
    (folder / "vocab.json").write_text(json.dumps({"eng": english, "fas": persian}))
    config = transformers.AutoConfig.from_pretrained(folder, vocab_size=len(persian))
    weights = transformers.Wav2Vec2ForCTC(config)._get_adapters()
    save_file(weights, folder / "adapter.fas.safetensors")
    model = load_acoustic(folder, AcousticSettings(precision="float32", adapter="fas"))
    assert model.labels == ["", "<s>", "</s>", "<unk>", "|", "پ"]
    expected = reference(folder, clip.audio, target_lang="fas", ignore_mismatched_sizes=True)
    np.testing.assert_allclose(model.emissions(clip.audio), expected, atol=1e-4)
    with pytest.raises(InputError, match="adapter="):
        load_acoustic(folder)


def test_the_blank_may_be_last_and_the_tokenizer_longer_than_the_output(tiny_model):
    folder = tiny_model(letters=["|", "ا", "\u200c", "[UNK]", "[PAD]"], pad="[PAD]")
    assert len(transformers.AutoTokenizer.from_pretrained(folder)) > 5
    assert load_acoustic(folder).labels == ["|", "ا", "\u200c", "[UNK]", ""]


@pytest.mark.parametrize("options", [{}, XLSR])
@pytest.mark.parametrize("precision", [INT8, "float32"])
def test_batches_give_what_single_clips_give(tiny_model, clips, options, precision):
    utterances = clips(0.7, 2.1, 0.05, 1.3, 0.4)
    model = load_acoustic(tiny_model(**options), AcousticSettings("cpu", precision, batch_size=3))
    for clip, batched in zip(utterances, model.emissions_for(utterances), strict=True):
        np.testing.assert_allclose(batched, model.emissions(clip.audio), atol=1e-5)


@pytest.mark.parametrize(("seconds", "level"), [(2, 0), (2, 1), (0.05, 9000), (0, 0)])
def test_silence_and_scraps_are_blank(tiny_model, tmp_path, seconds, level):
    samples = np.random.default_rng(0).integers(-level, level + 1, int(seconds * 16000), np.int16)
    soundfile.write(tmp_path / "a.wav", samples, 16000)
    emissions = load_acoustic(tiny_model()).emissions(tmp_path / "a.wav")
    assert emissions.argmax(axis=1).tolist() == [0] * int(seconds * 50)


def test_a_failed_download_names_the_compact_model(monkeypatch):
    def fail(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(InputError, match=r"could not download some/model.*acoustic=compact"):
        load_acoustic("some/model")


def test_remote_code_is_never_run(tiny_model, clips):
    folder = tiny_model()
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModelForCTC": "own.M"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="cannot be loaded"):
        load_acoustic(folder).emissions(clips(1)[0].audio)
    assert not (folder / "ran").exists()


def test_a_model_without_a_trained_head_is_refused(tiny_model, clips):
    folder = tiny_model()
    config = (folder / "config.json").read_text()
    transformers.AutoModel.from_pretrained(folder).save_pretrained(folder)
    with pytest.raises(InputError, match="no CTC head"):
        load_acoustic(folder)
    (folder / "config.json").write_text(config)
    with pytest.raises(InputError, match="lacks weights, such as lm_head"):
        load_acoustic(folder).emissions(clips(1)[0].audio)


def test_an_absent_device_is_refused(tiny_model, clips):
    with pytest.raises(InputError, match=r"^acoustic\.device=cuda:99.*acoustic\.device=cpu"):
        load_acoustic(tiny_model(), AcousticSettings(device="cuda:99")).emissions(clips(1)[0].audio)


@pytest.mark.download
def test_real_english_is_recognised_across_a_window_edge(shared_data, tmp_path):
    utterances = read_manifest(shared_data / "speech" / "english_test.jsonl")[:2]
    joined = np.concatenate([read_audio(utterance.audio) for utterance in utterances])
    soundfile.write(tmp_path / "long.flac", joined, 16000)
    model = load_acoustic("facebook/wav2vec2-base-960h")
    best = model.emissions(tmp_path / "long.flac").argmax(axis=1)
    text = "".join(model.labels[index] for index, _ in groupby(best)).replace("|", " ")
    assert len(best) == pytest.approx(len(joined) / 320, abs=1.5)
    assert jiwer.wer(" ".join(utterance.text for utterance in utterances), text) < 0.12
