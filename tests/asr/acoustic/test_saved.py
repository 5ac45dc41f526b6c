import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from asr.acoustic import SavedEmissions, load_acoustic, save_emissions
from asr.data import Utterance
from asr.errors import InputError

LOGITS = np.random.default_rng(0).normal(0, 5, (7, 3)).astype(np.float32)
CLIP = Utterance("talks/a.wav", Path("no audio is needed"))


def saved(folder, name="labels.json", labels='["a", "b", ""]', matrix=LOGITS):
    (folder / name).write_bytes(labels.encode())
    np.save(folder / "a.npy", matrix)
    return folder


@pytest.mark.parametrize(
    "matrix", [LOGITS, LOGITS[None], log_softmax(LOGITS, 1).astype(float), softmax(LOGITS, 1)]
)
def test_logits_and_probabilities_become_log_probabilities(tmp_path, matrix):
    [emissions] = load_acoustic(saved(tmp_path, matrix=matrix)).emissions_for([CLIP])
    assert emissions.dtype == np.float32
    np.testing.assert_allclose(emissions, log_softmax(LOGITS, 1), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "labels", "blank", "expected"),
    [
        ("labels.json", '["▁a", "b"]', None, ["▁a", "b", ""]),
        ("labels.json", '["a", "b"]', 0, ["", "a", "b"]),
        ("labels.json", '["a", "b", "_"]', -1, ["a", "b", ""]),
        ("vocab.json", '{"a": 2, "|": 1, "[PAD]": 0, "<s>": 3}', None, ["", "|", "a"]),
        ("labels.txt", "\ufeff<blank>\r\n \r\na\r\n\r\n", None, ["", " ", "a"]),
        ("tokens.txt", "<blk> 0\n▁a 1\nb 2\n#0 3\n", None, ["", "▁a", "b"]),
    ],
)
def test_label_lists_of_other_toolkits(tmp_path, name, labels, blank, expected):
    assert SavedEmissions(saved(tmp_path, name, labels), blank).labels == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": '["a", "b", "c"]'}, "cannot tell the blank"),
        ({"labels": '["", "a", "b", "c"]'}, "4 labels for 3 columns"),
        ({"labels": '{"a": 0, "b": 5}'}, "not a list of labels"),
        ({"labels": "[a"}, "not valid JSON"),
        ({"matrix": LOGITS.T}, "3 labels for 7 columns"),
        ({"matrix": LOGITS * np.nan}, "NaN"),
        ({"matrix": np.array([{}])}, "not an array of numbers"),
    ],
)
def test_faults_are_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        SavedEmissions(saved(tmp_path, **options)).emissions_for([CLIP])


def test_each_utterance_needs_a_file_of_its_own(tmp_path):
    model = SavedEmissions(saved(tmp_path))
    with pytest.raises(InputError, match=r"b\.npy: missing"):
        model.emissions_for([CLIP, Utterance("b.wav", CLIP.audio)])
    with pytest.raises(InputError, match="fits 2 utterances"):
        model.emissions_for([CLIP, Utterance("songs/a.wav", CLIP.audio)])
    assert len(model.emissions_for([CLIP, CLIP])) == 2


def test_round_trip_stays_inside_the_folder(tmp_path):
    model = SavedEmissions(saved(tmp_path), frame_seconds=0.08)
    clips = [Utterance(name, CLIP.audio) for name in ("../a.wav@1.5", "/talks/a.wav", "u.1")]
    matrices = [log_softmax(LOGITS[:frames], 1) for frames in (1, 2, 3)]
    save_emissions(tmp_path / "out", model, zip(clips, matrices, strict=True))
    again = load_acoustic(tmp_path / "out")
    assert (again.labels, again.frame_seconds) == (model.labels, 0.08)
    assert [len(matrix) for matrix in again.emissions_for(clips)] == [1, 2, 3]
    assert len(list((tmp_path / "out").rglob("*.npy"))) == 3


@pytest.mark.parametrize("fill", [-100, 0, -np.inf])
@pytest.mark.parametrize("speech", [LOGITS, softmax(LOGITS, 1)])
def test_padding_becomes_the_blank(tmp_path, speech, fill):
    matrix = np.vstack([speech, np.full((2, 3), fill)])
    [emissions] = load_acoustic(saved(tmp_path, matrix=matrix)).emissions_for([CLIP])
    np.testing.assert_allclose(
        np.exp(emissions), [*softmax(LOGITS, 1), *[[0, 0, 1]] * 2], atol=1e-5
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "b", "|", "c", "<pad>"], "column 0 behaves as the blank"),
        (["a", "b", "|", "c"], "column 0 behaves as the blank"),
        (["<pad>", "a", "|", "c"], "column 0 behaves as the blank"),
        (["a", "|", "c", "<pad>"], "4 labels for 5 columns"),
        (["a", "b", "|", "c", "d", "<pad>"], "6 labels for 5 columns"),
        (["<pad>", "a", "b", "c", "|"], "separator, in column 4, is never heard"),
    ],
)
def test_labels_that_do_not_fit_their_matrices_are_refused(tmp_path, labels, message):
    matrix = 9 * np.eye(5)[[1, 0, 2, 0, 3, 0] * 8]
    with pytest.raises(InputError, match=rf"labels\.json: .*{message}"):
        SavedEmissions(saved(tmp_path, labels=json.dumps(labels), matrix=matrix)).emissions_for(
            [CLIP]
        )
