import json
import shutil
from fnmatch import fnmatch
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import yaml
from safetensors.torch import load_file

from asr.acoustic import AcousticSettings, hub, load_acoustic
from asr.errors import InputError

EXACT = AcousticSettings(device="cpu", precision="float32")
XLSR = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}


def as_in_2021(source, folder, shards=1, **options):
    """A copy laid out as xlsr53_fa is: a .bin with the old names, and no tokenizer_config.json."""
    folder.mkdir()
    shutil.copy(source / "vocab.json", folder)
    config = json.loads((source / "config.json").read_text())
    config |= {"gradient_checkpointing": True, "transformers_version": "4.5.0.dev0"}
    extractor = {"do_normalize": True, "feature_size": 1, "sampling_rate": 16000}
    files = {"config": config, "preprocessor_config": extractor}
    files["special_tokens_map"] = {"pad_token": "<pad>", "unk_token": "<unk>"}
    weights = {
        name.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): tensor
        for name, tensor in load_file(source / "model.safetensors").items()
    }
    assert any(name.endswith("weight_g") for name in weights)
    parts = [f"pytorch_model-{number:05}-of-{shards:05}.bin" for number in range(1, shards + 1)]
    parts = parts if shards > 1 else ["pytorch_model.bin"]
    places = {name: parts[number % shards] for number, name in enumerate(weights)}
    for part in parts:
        tensors = {name: weights[name] for name in weights if places[name] == part}
        torch.save(tensors, folder / part, **options)
    if shards > 1:
        files["pytorch_model.bin.index"] = {"metadata": {}, "weight_map": places}
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Makes a folder the hub's only model; gives the copy, and the revisions asked for."""

    def serve(source):
        copy, revisions = tmp_path / "downloaded", set()
        copy.mkdir()

        def snapshot(name, revision, allow_patterns):
            revisions.add(revision)
            for file in source.iterdir():
                if any(fnmatch(file.name, pattern) for pattern in allow_patterns):
                    shutil.copy(file, copy)
            return copy

        monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *a, **k: None)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *a, **k: None)
        monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
        return copy, revisions

    return serve


@pytest.mark.parametrize("layout", [{}, {"shards": 3}, {"_use_new_zipfile_serialization": False}])
def test_bin_weights_give_what_safetensors_give(tiny_model, clips, serve, tmp_path, layout):
    source, [clip] = tiny_model(**XLSR), clips(1)
    expected = load_acoustic(source, EXACT)
    serve(old := as_in_2021(source, tmp_path / "old", **layout))
    for name in (old, "some/model"):
        model = load_acoustic(name, EXACT)
        assert model.labels == expected.labels
        np.testing.assert_array_equal(model.emissions(clip.audio), expected.emissions(clip.audio))


@pytest.mark.download
def test_real_weights_load_from_the_layout_of_the_default_model(clips, tmp_path):
    expected, [clip] = load_acoustic("facebook/wav2vec2-base-960h", EXACT), clips(1)
    model = load_acoustic(as_in_2021(expected.folder, tmp_path / "old"), EXACT)
    assert model.labels == expected.labels
    np.testing.assert_allclose(
        model.emissions(clip.audio), expected.emissions(clip.audio), atol=1e-3
    )
    (model.folder / "pytorch_model.bin").unlink()  # It is large.


def test_the_blank_comes_from_the_special_tokens_map(tiny_model, tmp_path):
    folder = as_in_2021(tiny_model(letters=["<s>", "|", "ا", "[PAD]"], pad="<s>"), tmp_path / "m")
    (folder / "special_tokens_map.json").write_text('{"pad_token": "[PAD]"}')
    assert load_acoustic(folder).labels == ["<s>", "|", "ا", ""]


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_checkpoint_with_more_than_tensors_is_refused_and_not_run(
    tiny_model, clips, tmp_path, monkeypatch
):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    file = as_in_2021(tiny_model(), tmp_path / "old") / "pytorch_model.bin"
    torch.save({**torch.load(file, weights_only=True), "more": Touch(tmp_path / "ran")}, file)
    with pytest.raises(InputError, match=r"more than tensors|Unable to load"):
        load_acoustic(file.parent).emissions(clips(1)[0].audio)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("size", [0, 100, 20_000])
def test_a_cut_checkpoint_gets_one_line(tiny_model, clips, tmp_path, size):
    file = as_in_2021(tiny_model(), tmp_path / "old") / "pytorch_model.bin"
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(InputError, match=r"^.*old: .*download.*again.*$"):
        load_acoustic(file.parent).emissions(clips(1)[0].audio)


def test_a_missing_shard_is_refused(tiny_model, tmp_path):
    folder = as_in_2021(tiny_model(), tmp_path / "old", shards=2)
    next(folder.glob("*.bin")).unlink()
    with pytest.raises(InputError, match="whole weights"):
        load_acoustic(folder)


def test_an_old_torch_gets_no_bin_weights(tiny_model, serve, tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "version", lambda _: "2.9.1+cpu")
    load_acoustic(source := tiny_model())
    copy, _ = serve(old := as_in_2021(source, tmp_path / "old"))
    for name in (old, "some/model"):
        with pytest.raises(InputError, match=r"torch 2\.9\.1.*torch>=2\.10"):
            load_acoustic(name)
    assert not list(copy.glob("*.bin"))


def test_only_safetensors_are_downloaded_if_there_are_both(tiny_model, serve):
    (source := tiny_model()).joinpath("pytorch_model.bin").touch()
    copy, _ = serve(source)
    load_acoustic("some/model")
    assert [file.name for file in copy.glob("*model*")] == ["model.safetensors"]


def test_the_preset_is_pinned_by_its_name_alone(tiny_model, serve):
    preset = yaml.safe_load(
        (Path(__file__).parents[3] / "conf/acoustic/xlsr53_fa.yaml").read_text()
    )
    _, revisions = serve(tiny_model())
    load_acoustic(preset["name"])
    load_acoustic(preset["name"], AcousticSettings(revision="newer"))
    load_acoustic("other/model", AcousticSettings(revision=preset.get("revision")))
    assert revisions == {"234714078a1398a9db88194c5a40fefe6f376dc1", "newer", None}
