"""What a release wrote must open in every later one. The files in stored/ are never written again.

They are made from the demo's text and made-up emissions, each beside what it gave at the time.
"""

import csv
from pathlib import Path

import numpy as np
import pytest

from asr import build_decoder, lm, load_acoustic, load_decoder
from asr.data import read_manifest
from persenrich.experiment.report import write_report
from persenrich.experiment.results import load_results
from persenrich.syntax import ParserSettings, load_parser, read_trees


@pytest.fixture(params=sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda p: p.name)
def stored(request):
    return request.param


def test_a_language_model(stored, tmp_path):
    lm.write_model(lm.read_model(stored / "model.npz"), tmp_path / "model.arpa")
    assert (tmp_path / "model.arpa").read_bytes() == (stored / "model.arpa").read_bytes()


def test_a_text_shard(stored):
    shard = lm.TextShard.load(stored / "shard.npz")
    assert list(shard.variants()) == [("من رفتم", 0.75), ("رفتم", 0.25), ("تو آمدی", 1.0)]
    assert shard.sentences == 2


@pytest.mark.parametrize("run", [".", "sweep"])  # The sweep has seeds, clips and another system.
def test_results(stored, tmp_path, run):
    stored /= run

    def rows(folder):
        return list(csv.DictReader((folder / "results.csv").read_text("utf-8-sig").splitlines()))

    write_report(load_results(stored), tmp_path)
    for then, now in zip(rows(stored), rows(tmp_path), strict=True):
        # Intervals are not stored: they are worked out from the counts, here of two utterances.
        intervals = dict.fromkeys(["wer_low", "wer_high", "ratio_low", "ratio_high"], "")
        assert (then | intervals).items() <= now.items()


def test_a_syntax_model(stored):
    parser = load_parser(ParserSettings(path=str(stored / "syntax.npz")))
    for then in read_trees(stored / "parsed.conllu"):
        (now,) = parser.parse([then.forms])
        assert (now.upos, now.heads, now.relations) == (then.upos, then.heads, then.relations)


def test_emissions(stored):
    model = load_acoustic(stored / "emissions")
    clips = model.emissions_for(read_manifest(stored / "test.jsonl"))
    heard = build_decoder(model.labels, engine="greedy").decode_batch(clips)
    assert [each.text for each in heard] == ["من رفتم", "او آمدی"]
    assert model.frame_seconds == 0.04


def test_a_decoder(stored):
    decoder = load_decoder(stored / "decoder")
    labels = decoder.alphabet.labels
    path = [column for letter in "من می روم نامهای نام ها" for column in (labels.index(letter), 0)]
    assert decoder.decode(15 * np.eye(len(labels))[path]).text == "من می‌روم نامه‌ای نام‌ها"
    assert decoder.settings.alpha == 0.5


def test_a_compact_models_head(stored):
    torch = pytest.importorskip("torch")
    from asr.acoustic.description import read_description
    from asr.acoustic.head import load_head

    path = stored / "head.safetensors"
    head = load_head(path, read_description(path))
    logits = head(torch.arange(24.0).reshape(1, 6, 4) / 24, torch.tensor([6])).detach()
    np.testing.assert_allclose(logits, np.load(stored / "head_logits.npy"), atol=1e-5)
