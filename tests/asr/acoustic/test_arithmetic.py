import numpy as np
import pytest
import torch

from asr.acoustic import AcousticSettings, arithmetic, int8, load_acoustic, runtime
from asr.acoustic.arithmetic import Arithmetic, choose_arithmetic, is_x86
from asr.errors import InputError

XLSR = {"feat_extract_norm": "layer", "do_stable_layer_norm": True}
BASE_960H = ("22aad52d435eb6dbaf354bdad9b0da84ce7d6156",)

x86 = pytest.mark.skipif(not is_x86(), reason="needs an x86 CPU")


@pytest.fixture
def gpu(monkeypatch):
    """Makes torch list a GPU, with the fault given."""

    def attach(fault):
        def ones(*size, device):
            if device == "cuda" and fault:
                raise RuntimeError(fault)
            return torch.zeros(size)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(runtime.torch, "ones", ones)

    return attach


@pytest.fixture
def unchecked():
    int8._passes_check.cache_clear()
    yield
    int8._passes_check.cache_clear()


@x86
def test_auto_is_int8_only_for_measured_weights_on_a_cpu(monkeypatch):
    cpu = AcousticSettings(device="cpu")
    assert choose_arithmetic(cpu, BASE_960H).int8
    assert not choose_arithmetic(cpu, ("another",)).int8
    assert not choose_arithmetic(AcousticSettings(device="cuda"), BASE_960H).int8
    monkeypatch.setattr(arithmetic.platform, "machine", lambda: "arm64")
    assert not choose_arithmetic(cpu, BASE_960H).int8
    with pytest.raises(InputError, match=r"^acoustic\.precision=int8"):
        choose_arithmetic(AcousticSettings("cpu", "int8"), BASE_960H)


@x86
@pytest.mark.slow
def test_keys_hold_what_auto_came_to(tiny_model, gpu):
    folder = tiny_model()

    def key(*settings):
        return load_acoustic(folder, AcousticSettings(*settings)).key

    gpu(fault="no kernel image")
    assert key() == key("cpu", "float32") != key("cpu", "int8")
    gpu(fault=None)
    assert key() == key("cuda:1", "float32") != key("cpu", "float32")


def test_auto_falls_back_from_a_gpu_that_torch_cannot_use(gpu, caplog):
    gpu(fault="CUDA error: no kernel image is available\nCompile with...")
    assert choose_arithmetic(AcousticSettings(), ()) == Arithmetic("cpu", int8=False)
    assert "(CUDA error: no kernel image is available), so the CPU" in caplog.text
    assert runtime.choose_device("auto").type == "cpu"
    with pytest.raises(InputError, match=r"^acoustic\.device=cuda .*no kernel image"):
        runtime.choose_device("cuda")


@x86
def test_the_kernel_passes_its_check(unchecked):
    assert int8.int8_supported(torch.device("cpu"))


def absent(*_):
    raise RuntimeError("could not create a primitive")


@x86
@pytest.mark.parametrize("broken", [absent, lambda outputs, *_: outputs.fill(np.nan), print])
def test_a_kernel_that_fails_its_check_gives_way_to_float32(
    tiny_model, clips, unchecked, monkeypatch, caplog, broken
):
    folder, [clip] = tiny_model(), clips(1)
    monkeypatch.setattr(int8, "_rescale", broken)
    found = load_acoustic(folder, AcousticSettings("cpu", "int8")).emissions(clip.audio)
    expected = load_acoustic(folder, AcousticSettings("cpu", "float32")).emissions(clip.audio)
    np.testing.assert_array_equal(found, expected)
    assert "float32 is used" in caplog.text


def with_room_for(most, folder):
    def allocate(_, args, inputs):
        if len(inputs["input_values"]) > most:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    model = load_acoustic(folder, AcousticSettings("cpu", batch_size=8))
    model.network.model.register_forward_pre_hook(allocate, with_kwargs=True)
    return model


def test_running_out_of_memory_shrinks_the_batch(tiny_model, clips):
    folder, utterances = tiny_model(**XLSR), clips(*np.linspace(0.3, 1, 11))
    model = with_room_for(3, folder)
    expected = with_room_for(8, folder).emissions_for(utterances)
    for found, wanted in zip(model.emissions_for(utterances), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)
    assert model.network.batch_size == 2


def test_no_room_for_one_clip_gets_one_line(tiny_model, clips):
    with pytest.raises(InputError, match=r"^acoustic\.device=cpu ran out of memory"):
        with_room_for(0, tiny_model(**XLSR)).emissions_for(clips(1, 1))
