"""Apart from acoustic/, whose tests all need torch."""

import hashlib
import json
import os
import runpy
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import yaml
from hypothesis import given
from hypothesis import strategies as st

from asr import InputError, build_decoder, load_acoustic
from asr.acoustic import OnnxSettings, SavedEmissions
from asr.acoustic.log_mel import LogMel
from asr.data import Utterance
from asr.decode import DecoderSettings
from asr.io.files import about_to_write

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

ROOT = Path(__file__).resolve().parents[2]
PIECES = ["<unk>", "▁با", "ران", "▁آمد", "▁هوا"]
TONES = {"▁با": 450, "ران": 1200, "▁آمد": 2500, "▁هوا": 5000}  # Each piece's pitch in Hz.
SHERPA = {
    "vocab_size": "5",
    "normalize_type": "",
    "subsampling_factor": "8",
    "model_type": "EncDecHybridRNNTCTCBPEModel",
}
ONNX_ASR = {"model_type": "nemo-conformer-ctc", "features_size": 80, "subsampling_factor": 8}
NEMO = {"features": 80, "window_size": 0.025, "n_fft": 512, "normalize": "NA", "dither": 1e-5}


def tones(*script, seconds=2.0):
    """Faint noise, with a tone of 0.24 s for each (piece, start)."""
    samples = np.random.default_rng(0).normal(0, 0.001, round(seconds * 16000))
    for piece, start in script:
        wave = np.sin(2 * np.pi * TONES[piece] * np.arange(3840) / 16000)
        samples[round(start * 16000) :][:3840] += 0.3 * wave
    return samples.astype(np.float32)


def noise(length, seed=0):
    generator = np.random.default_rng(seed)
    swell = np.repeat(generator.uniform(0.003, 0.3, length // 400 + 1), 400)[:length]
    return (swell * generator.normal(size=length)).astype(np.float32)


RAIN = tones(("▁با", 0.32), ("ران", 0.64), ("▁آمد", 1.28))


def export(
    folder,
    metadata=SHERPA,
    inputs=("audio_signal", "length"),
    output="logprobs",
    shape=("batch", 80, "time"),
    columns=6,
    stride=8,
    causal=False,
    name="model.onnx",
    labels="tokens.txt",
    **saving,
):
    """A model with NeMo's inputs and output, which hears `TONES` in features left as they are."""
    make, bands = onnx.helper, shape[1] if isinstance(shape[1], int) else 80
    weights = np.zeros((6, bands, stride), np.float32)
    for piece in TONES:
        band = LogMel(bands, "none")(tones((piece, 0)))[:, 10].argmax()
        weights[PIECES.index(piece), band] = 1 / stride
    bias = np.float32([-30, 0, 0, 0, 0, -3])
    pads = [stride, stride - 1] if causal else [0, stride - 1]
    nodes = [
        make.make_node("Pad", [inputs[0], "pads"], ["padded"], mode="edge"),
        make.make_node("Conv", ["padded", "weights", "bias"], ["heard"], strides=[stride]),
        make.make_node("Transpose", ["heard"], [output], perm=[0, 2, 1]),
    ]
    constants = {"weights": weights, "bias": bias, "pads": np.int64([0, 0, pads[0], 0, 0, pads[1]])}
    graph = make.make_graph(
        nodes,
        "tones",
        [make.make_tensor_value_info(inputs[0], onnx.TensorProto.FLOAT, shape)]
        + [make.make_tensor_value_info(each, onnx.TensorProto.INT64, ["b"]) for each in inputs[1:]],
        [make.make_tensor_value_info(output, onnx.TensorProto.FLOAT, ["b", "frames", columns])],
        [onnx.numpy_helper.from_array(value, key) for key, value in constants.items()],
    )
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 17)])
    make.set_model_props(model, metadata)
    folder.mkdir(exist_ok=True)
    onnx.save(model, str(folder / name), **saving)
    write_labels(folder / labels, [*PIECES, "<blk>"])
    return folder


def write_labels(path, labels):
    path.write_text("".join(f"{label} {at}\n" for at, label in enumerate(labels)), "utf-8")


def with_config(folder, **preprocessor):
    (folder / "model_config.yaml").write_text(yaml.safe_dump({"preprocessor": preprocessor}))
    return folder


def wav(path, samples):
    soundfile.write(path, samples, 16000, subtype="FLOAT")
    return path


def heard(model, audio):
    decoder = build_decoder(model.labels, None, DecoderSettings("greedy"))
    return decoder.decode(model.emissions(audio))


@pytest.fixture
def rain(tmp_path):
    return wav(tmp_path / "rain.wav", RAIN)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "export"


@given(st.integers(1280, 9000), st.sampled_from([80, 128]))
def test_features_are_those_of_onnx_asr(length, bands):
    theirs = pytest.importorskip("onnx_asr.preprocessors.numpy_preprocessor")
    samples = noise(length, length)
    extract = theirs.NemoPreprocessorNumpy(f"nemo{bands}")
    expected, [frames] = extract(samples[None], np.int64([length]))
    np.testing.assert_allclose(LogMel(bands)(samples), expected[0, :, :frames], atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "ours", [LogMel(), LogMel(64, window=320), LogMel(64, "per_feature", 8000, 201, 80, 256, 0.5)]
)
def test_features_are_those_of_transformers(ours):
    extractor = parakeet().ParakeetFeatureExtractor(
        ours.bands, ours.rate, ours.step, ours.fft_size, ours.window, ours.preemphasis
    )
    samples = noise(16077)
    expected = extractor(samples, sampling_rate=ours.rate).input_features[0].numpy()
    np.testing.assert_allclose(ours(samples), expected[:-1].T, atol=1e-3)


@pytest.mark.slow
def test_features_without_normalisation_are_those_of_torchaudio():
    torch = pytest.importorskip("torch")
    torchaudio = pytest.importorskip("torchaudio")
    samples = noise(16077)
    mel = torchaudio.transforms.MelSpectrogram(
        16000, 512, 400, 160, n_mels=80, norm="slaney", mel_scale="slaney", pad_mode="constant",
        wkwargs={"periodic": False},
    )  # fmt: skip
    power = mel(torchaudio.functional.preemphasis(torch.from_numpy(samples)))[:, :-1]
    expected = torch.log(power + 2**-24)
    np.testing.assert_allclose(LogMel(normalize="none")(samples), expected, atol=1e-3)
    whole = (expected - expected.mean()) / expected.std()
    np.testing.assert_allclose(LogMel(normalize="all_features")(samples), whole, atol=1e-3)


def parakeet():
    pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    try:
        transformers.ParakeetFeatureExtractor()
    except ImportError:
        pytest.skip("the Parakeet features of this transformers need librosa")
    return transformers


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # The tracer's.
def test_an_exported_fastconformer_gives_what_it_gives_in_torch(folder, tmp_path):
    transformers, torch = parakeet(), pytest.importorskip("torch")
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 64, "subsampling_conv_channels": 8, "initializer_range": 0.3}
    torch.manual_seed(0)
    config = transformers.ParakeetCTCConfig(vocab_size=6, pad_token_id=5, encoder_config=sizes)
    network = transformers.AutoModelForCTC.from_config(config, attn_implementation="eager").eval()

    class AsNemo(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.network = network

        def forward(self, features, length):
            mask = torch.arange(features.shape[2])[None] < length[:, None]
            return self.network(features.transpose(1, 2), mask).logits.log_softmax(-1)

    folder.mkdir()
    torch.onnx.export(
        AsNemo().eval(),
        (torch.zeros(1, 80, 64), torch.tensor([64])),
        str(folder / "model.onnx"),
        input_names=["audio_signal", "length"],
        output_names=["logprobs"],
        dynamic_axes={"audio_signal": {2: "time"}, "logprobs": {1: "frames"}},
        opset_version=17,
        dynamo=False,
    )
    write_labels(folder / "vocab.txt", [*PIECES, "<blk>"])
    model = load_acoustic(folder)
    assert model.frame_seconds == 0.08
    for length in (1400, 48_900):
        samples = noise(length)
        inputs = transformers.ParakeetFeatureExtractor()(samples, sampling_rate=16000)
        with torch.no_grad():
            expected = network(inputs.input_features[:, :-1]).logits[0].log_softmax(-1)
        found = model.emissions(wav(tmp_path / "a.wav", samples))
        np.testing.assert_allclose(found, expected, atol=1e-3)
    assert np.ptp(found, axis=0).min() > 0.1  # The output does depend on the sound.


def test_words_and_times_are_those_of_sherpa_onnx(folder, rain):
    sherpa = pytest.importorskip("sherpa_onnx")
    model = load_acoustic(export(folder))
    theirs = sherpa.OfflineRecognizer.from_nemo_ctc(
        model=str(folder / "model.onnx"), tokens=str(folder / "tokens.txt")
    )
    stream = theirs.create_stream()
    stream.accept_waveform(16000, RAIN)
    theirs.decode_stream(stream)
    ours = heard(model, rain)
    assert ours.text == stream.result.text.strip() == "باران آمد"
    starts = [word.start * model.frame_seconds for word in ours.words]
    assert starts == pytest.approx(stream.result.timestamps[::2], abs=1e-4)


@pytest.mark.parametrize(("stride", "causal"), [(8, False), (8, True), (4, False)])
def test_a_long_recording_keeps_every_word_and_its_time(folder, tmp_path, stride, causal):
    starts = np.arange(0.5, 69, 1.1)  # Some lie across the joins of windows.
    pieces = [("▁هوا", "▁آمد")[at % 2] for at in range(len(starts))]
    audio = wav(tmp_path / "long.wav", tones(*zip(pieces, starts, strict=True), seconds=70))
    export(folder, {"normalize_type": ""}, stride=stride, causal=causal)
    model = load_acoustic(folder)
    words = heard(model, audio).words
    assert model.frame_seconds == stride / 100
    assert [word.text for word in words] == [piece[1:] for piece in pieces]
    times = np.array([word.start * model.frame_seconds for word in words])
    assert np.abs(times - starts - 0.08 * causal).max() < 0.08


@pytest.mark.parametrize("samples", [np.zeros(48_000), RAIN[5200:5300], RAIN[5200:6400]])
def test_silence_and_very_short_clips_say_nothing(folder, tmp_path, samples):
    model = load_acoustic(export(folder, SHERPA | {"normalize_type": "per_feature"}))
    assert heard(model, wav(tmp_path / "a.wav", samples)).text == ""


def test_each_exporter_states_its_features(folder, tmp_path, caplog):
    def features(folder, **settings):
        return load_acoustic(folder, OnnxSettings(**settings)).features

    assert features(export(folder)) == LogMel(normalize="none")
    assert features(folder, normalize="all_features") == LogMel(normalize="all_features")
    assert features(export(folder, {"normalize_type": "NA"})) == LogMel(normalize="none")
    export(folder, {}, shape=("b", "bands", "t"))
    (folder / "config.json").write_text(json.dumps(ONNX_ASR))
    assert features(folder) == LogMel()
    assert features(export(folder, {}, shape=("b", 128, "t"))) == LogMel(128)
    assert features(with_config(export(folder, {}), **NEMO)) == LogMel(normalize="none")
    quartznet = export(tmp_path / "old", {}, ["audio_signal"], shape=("b", 64, "t"), stride=2)
    assert features(with_config(quartznet, preemph=None)) == LogMel(64, window=320, preemphasis=0)
    assert not caplog.records
    assert features(export(tmp_path / "bare", {})) == LogMel()
    assert "NeMo's default is used" in caplog.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\nb\nc\nd\ne\n", [*"abcde", ""]),
        ("  0\r\n1 1\r\nb 2\r\n\u200c 3\r\n\u00a0 4\r\n<blk> 5\r\n", [*" 1b\u200c\u00a0", ""]),
        ("<unk> 0\na 1\n<blk> 5\n<unk> 2\na 3\nb 4\n", ["<unk>", "a", "<unk>", "a", "b", ""]),
        ("<pad> 0\na 1\nb 2\nc 3\nd 4\n", ["<pad>", *"abcd", ""]),
        ("<blk> 0\na 1\nb 2\nc 3\nd 4\ne 5\n", ["", *"abcde"]),
    ],
)
def test_label_lists(folder, text, expected):
    export(folder, columns="open")
    (folder / "tokens.txt").write_bytes(text.encode())
    assert load_acoustic(folder).labels == expected


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"name": "decoder_joint-model.onnx"}, "holds a transducer"),
        ({"name": "joiner.int8.onnx"}, "holds a transducer"),
        ({"name": "encoder.onnx", "output": "outputs"}, "no CTC head"),
        ({"inputs": ["audio_signal", "length", "cache_last_channel"]}, "a streaming export"),
        ({"inputs": ["x", "x_lens"]}, "takes x, x_lens, where"),
        ({"shape": ("b", 80, 2005)}, "exactly 2005 frames"),
        ({"shape": ("b", 64, "t")}, "how its 64 features"),
        ({"metadata": SHERPA | {"is_giga_am": "1"}}, "GigaAM"),
        ({"metadata": SHERPA | {"sample_rate": "8000"}}, "at 8000 Hz"),
        ({"metadata": SHERPA | {"normalize_type": "fixed_mean"}}, "fixed_mean, is unknown"),
        ({"metadata": SHERPA | {"subsampling_factor": "eight"}}, "no number"),
        ({"metadata": {}, "causal": True}, "usually acoustic.normalize=none"),
        ({"stride": 4}, "does not fit subsampling_factor=8"),
        ({"columns": 7}, "6 labels with the blank, but the model has 7"),
        ({"labels": "pieces.txt"}, "has no tokens.txt or vocab.txt"),
    ],
)
def test_other_exports_are_refused(folder, rain, layout, message):
    with pytest.raises(InputError, match=message):
        load_acoustic(export(folder, **layout)).emissions(rain)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.onnx", "version 1\noid sha256:ab\nsize 116700660\n", "git lfs pull"),
        ("model.onnx", "", "not a whole ONNX model"),
        ("tokens.txt", "a 0\nb 1\nc 1\nd 3\ne 4\n<blk> 5\n", "skips or repeats"),
        ("model_config.yaml", "encoder: {}", "no usable preprocessor"),
        ("model_config.yaml", "preprocessor: {window_stride: 0}", "no usable preprocessor"),
        ("model_config.yaml", "preprocessor: {features: 128}", "takes 80"),
        ("model_config.yaml", "preprocessor: {window: hamming}", "window=hamming is not"),
        ("model_config.yaml", "preprocessor: {highfreq: 4000}", "highfreq=4000 is not"),
    ],
)
def test_damaged_files_are_named(folder, file, content, message):
    (export(folder) / file).write_text(content)
    with pytest.raises(InputError, match=f"{file}: .*{message}"):
        load_acoustic(folder)


@pytest.mark.parametrize("setting", [{"device": "cuda"}, {"adapter": "fas"}, {"normalize": "yes"}])
def test_settings_that_cannot_apply_are_refused(folder, setting):
    with pytest.raises(InputError, match=f"acoustic.{next(iter(setting))}"):
        load_acoustic(export(folder), OnnxSettings(**setting))


@pytest.mark.slow
def test_precision_chooses_the_file(folder, rain):
    quantization = pytest.importorskip("onnxruntime.quantization")
    export(folder)
    with pytest.raises(InputError, match="is not in int8"):
        load_acoustic(folder, OnnxSettings(precision="int8"))
    quantization.quantize_dynamic(
        folder / "model.onnx", folder / "model.int8.onnx", weight_type=quantization.QuantType.QUInt8
    )
    full, small = load_acoustic(folder), load_acoustic(folder, OnnxSettings(precision="int8"))
    assert heard(full, rain).text == heard(small, rain).text == "باران آمد"
    assert not np.array_equal(full.emissions(rain), small.emissions(rain))
    assert full.key != small.key == load_acoustic(folder / "model.int8.onnx").key
    (folder / "model.onnx").unlink()
    assert load_acoustic(folder).key == small.key
    with pytest.raises(InputError, match="is not in float32"):
        load_acoustic(folder, OnnxSettings(precision="float32"))


def test_the_cache_follows_every_file_and_spares_loading(folder, rain, tmp_path):
    export(folder, save_as_external_data=True, location="weights")
    clips, cache = [Utterance("a", rain)], tmp_path / "cache"
    first, second = load_acoustic(folder), load_acoustic(shutil.copytree(folder, tmp_path / "copy"))
    expected = first.emissions_for(clips, cache)[0]
    second.load_network = None
    np.testing.assert_array_equal(second.emissions_for(clips, cache)[0], expected)
    keys = [first.key, load_acoustic(folder, OnnxSettings(normalize="per_feature")).key]
    with about_to_write(folder / "weights"), pytest.raises(InputError, match="is also an input"):
        load_acoustic(folder)
    (folder / "weights").write_bytes((folder / "weights").read_bytes()[:-100])
    keys.append(load_acoustic(folder).key)
    keys.append(load_acoustic(with_config(folder, **NEMO, preemph=0.9)).key)
    assert len(set(keys)) == 4
    with pytest.raises(InputError, match="onnxruntime cannot load it"):
        load_acoustic(folder).emissions(rain)
    (folder / "weights").unlink()
    with pytest.raises(InputError, match="keeps weights in weights"):
        load_acoustic(folder)


def test_saved_emissions_beside_an_export_stay_saved_emissions(folder):
    np.save(export(folder) / "a.npy", np.zeros((3, 6), np.float32))
    assert isinstance(load_acoustic(folder), SavedEmissions)


def test_a_nemo_checkpoint_gets_the_command_that_converts_it(folder, rain, tmp_path, monkeypatch):
    """NeMo is a mock here."""
    (checkpoint := tmp_path / "my model.nemo").touch()
    for name in (checkpoint, tmp_path):
        with pytest.raises(InputError, match=f'python scripts/convert_nemo.py "{checkpoint}" '):
            load_acoustic(name)
    chosen = {}
    hybrid = SimpleNamespace(
        cfg=pytest.importorskip("omegaconf").OmegaConf.create({"preprocessor": NEMO}),
        ctc_decoder=SimpleNamespace(vocabulary=PIECES),
        eval=lambda: hybrid,
        set_export_config=chosen.update,
        export=lambda path: shutil.copy(export(tmp_path / "made", {}) / "model.onnx", path),
    )
    models = SimpleNamespace(ASRModel=SimpleNamespace(restore_from=lambda *_, **__: hybrid))
    monkeypatch.setitem(sys.modules, "nemo.collections.asr.models", models)
    monkeypatch.setattr(sys, "argv", ["", str(checkpoint), str(folder)])
    runpy.run_path(str(ROOT / "scripts" / "convert_nemo.py"), run_name="__main__")
    assert chosen == {"decoder_type": "ctc"}
    assert heard(load_acoustic(folder), rain).text == "باران آمد"


@pytest.fixture
def hub(folder, tmp_path):
    """Serves `folder` as every model of a hub, to a program that has the real client."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path.rpartition("/")[2])
            found = (file := folder / asked[-1]).is_file()
            content = file.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            if not found:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    def run(program):
        asked.clear()
        env = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        env |= {"HF_HOME": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        env["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        command = [sys.executable, "-c", program]
        done = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True)
        return done.stdout + done.stderr, set(asked)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield run
        server.shutdown()


@pytest.mark.slow
def test_the_hub_is_asked_once_and_torch_is_never_imported(folder, rain, hub):
    program = (
        "import sys, asr; model = asr.load_acoustic('someone/tones-onnx')\n"
        f"print(model.emissions({str(rain)!r}).shape, 'torch' in sys.modules)"
    )
    export(folder, save_as_external_data=True, location="model.onnx.data")
    shutil.copy(folder / "model.onnx", folder / "model.int8.onnx")
    output, asked = hub(program)
    assert "(25, 6) False" in output
    assert "model.onnx.data" in asked
    assert "model.int8.onnx" not in asked
    assert hub(program) == ("(25, 6) False\n", set())


@pytest.mark.slow
def test_a_transducer_on_the_hub_is_refused_before_its_download(folder, hub):
    export(folder, name="encoder-model.onnx", labels="vocab.txt")
    output, asked = hub("import asr; asr.load_acoustic('someone/tdt-onnx')")
    assert "InputError: someone/tdt-onnx: has no model.onnx" in output
    assert "encoder-model.onnx" not in asked


@pytest.mark.slow
def test_transcribing_with_a_language_model(folder, rain, tmp_path):
    pytest.importorskip("hazm")
    export(folder)
    (corpus := tmp_path / "corpus.txt").write_text("باران آمد\nهوا آمد\n", "utf-8")
    command = [sys.executable, "-m", "persenrich", "transcribe", f"audio={rain}", "acoustic=onnx"]
    command += [f"acoustic.name={folder}", f"corpus={corpus}", "lm=baseline", "decoder=fast"]
    command += [f"out={tmp_path / 'rain.srt'}", f"cache={tmp_path / 'cache'}"]
    command += ["detect_speech=false"]  # This model reads tones.
    subprocess.run(command, check=True, cwd=tmp_path)
    subtitles = (tmp_path / "rain.srt").read_text("utf-8")
    assert "00:00:00,320 --> " in subtitles
    assert "باران آمد" in subtitles
