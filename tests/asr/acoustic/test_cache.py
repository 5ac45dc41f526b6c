import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from asr.acoustic import load_acoustic
from asr.acoustic.arithmetic import _has_gpu_driver
from asr.acoustic.hub import model_revision
from asr.acoustic.model import NeuralModel
from asr.errors import InputError


class Echo(NeuralModel):
    """Each frame holds its first sample, so the output shows where it came from."""

    batch_size = 1

    def __init__(self, stop_after=None):
        super().__init__([""], 16000, 320, ("echo",))
        self.windows, self.stop_after = [], stop_after

    def load_network(self):
        return self

    def run(self, batches):
        for [samples] in batches:
            if len(self.windows) == self.stop_after:
                raise KeyboardInterrupt
            self.windows.append(len(samples))
            yield [samples[:-80:320, None]]


@pytest.mark.parametrize("seconds", [0, 1, 24, 24.01, 45, 45.02, 200.3])
def test_windows_join_up_with_every_frame_in_its_place(tmp_path, seconds):
    ramp = np.arange(round(seconds * 16000), dtype=np.float32)
    soundfile.write(tmp_path / "a.wav", ramp, 16000, "FLOAT")
    model = Echo()
    np.testing.assert_array_equal(model.emissions(tmp_path / "a.wav")[:, 0], ramp[:-80:320])
    assert max(model.windows) <= 24 * 16000


def test_an_interrupted_run_resumes(clips, tmp_path):
    utterances, model = clips(1, 3, 2), Echo()
    with pytest.raises(KeyboardInterrupt):
        Echo(stop_after=2).emissions_for(utterances, tmp_path / "cache")
    emissions = model.emissions_for(utterances, tmp_path / "cache")
    assert model.windows == [16000]
    assert [len(clip) for clip in emissions] == [50, 150, 100]
    assert [len(clip) for clip in emissions[1:]] == [150, 100]


def test_concurrent_jobs_run_each_clip_once(clips, tmp_path):
    utterances, models = clips(1, 2, 3), [Echo() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda model: model.emissions_for(utterances * 2, tmp_path / "c"), models))
    assert sum(len(model.windows) for model in models) == 3


def test_a_damaged_entry_is_computed_again(clips, tmp_path):
    utterances = clips(1)
    [expected] = Echo().emissions_for(utterances, tmp_path / "cache")
    [entry] = (tmp_path / "cache").glob("*.npz")
    entry.write_bytes(entry.read_bytes().replace(expected[5].tobytes(), b"oops"))
    np.testing.assert_array_equal(Echo().emissions_for(utterances, tmp_path / "cache")[0], expected)


def test_a_cached_clip_is_still_held_to_its_manifest(clips, tmp_path):
    [clip] = clips(1)
    Echo().emissions_for([replace(clip, row={"duration": 1.4})], tmp_path / "cache")
    with pytest.raises(InputError, match=r"0\.wav: lasts 1\.0 s, but its manifest says 3"):
        Echo().emissions_for([replace(clip, row={"duration": 3})], tmp_path / "cache")


def test_large_weights_of_one_size_and_time_are_told_apart(tmp_path):
    weights, revisions = np.zeros(3_000_000, np.float32), set()
    for name in ("a", "b"):
        file = tmp_path / name / "snapshots" / "best" / "model.safetensors"
        file.parent.mkdir(parents=True)
        weights[1_234_567:][: 32 * 768] += 1  # Only a CTC head differs.
        weights.tofile(file)
        os.utime(file, (0, 0))
        revisions.add(model_revision(file.parent))
    assert len(revisions) == 2


@pytest.mark.skipif(_has_gpu_driver(), reason="only torch can say whether a GPU works")
def test_a_full_hit_imports_no_torch(tiny_model, clips, tmp_path):
    folder = tiny_model()
    load_acoustic(folder).emissions_for(clips(1), tmp_path / "cache")
    script = (
        "import sys, asr, asr.data; model, clip, cache = sys.argv[1:];"
        "[found] = asr.load_acoustic(model).emissions_for(asr.data.read_manifest(clip), cache);"
        "print(found.shape, 'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", script, folder, tmp_path / "0.wav", tmp_path / "cache"]
    assert subprocess.check_output(command, text=True) == "(49, 10) False\n"
