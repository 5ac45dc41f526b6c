"""The ready model, and the export to each target."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import asr
import persenrich
from asr import lm
from persenrich.experiment.lm_settings import READY_MODEL
from persenrich.text import ZWNJ

FAQ = "چطور زرتاب را فعال کنم؟\nزرتاب را از برنامه فعال کنید.\n"


def texts(rows):
    return [json.loads(row)["pred_text"] for row in rows.splitlines()]


def test_the_ready_model_is_small_and_knows_written_and_spoken_forms():
    assert READY_MODEL.stat().st_size < 15_000_000
    model = lm.read_model(READY_MODEL)
    assert (10.0 ** model.table.log_prob[model.nodes(1)]).sum() == pytest.approx(1, abs=0.01)
    for said in ("به خانه می‌روم", "دارم می‌رم خونه"):
        assert lm.measure_perplexity(model, [said]).unknown_rate == 0


@pytest.mark.slow
def test_with_no_corpus_the_ready_model_transcribes(cli, speech):
    acoustic = speech()
    default = texts(cli("transcribe audio=dev.jsonl decoder=fast", acoustic).out)
    assert default != texts(cli("transcribe audio=dev.jsonl lm=none", acoustic).out)
    called = persenrich.transcribe("dev.jsonl", acoustic="emissions", decoder="fast")
    assert [each.text for each in called] == default


def test_the_ready_model_is_only_the_default_for_no_corpus(cli):
    for command in ("transcribe audio=a.wav", "export out=out"):
        assert "word_forms" not in cli(command, "--cfg domain=spoken.txt").out
        assert "word_forms" in cli(command, "--cfg corpus=formal.txt").out
    assert "give corpus=" in cli.refusal("export target=kaldi lm=enriched out=out")


@pytest.mark.slow
def test_a_domain_and_recordings_add_to_the_ready_model(cli, speech):
    speech()
    Path("faq.txt").write_text(FAQ, "utf-8")
    keys = {"adapt": "dev.jsonl", "acoustic": "emissions", "decoder": "fast"}
    ready = persenrich.build(lm="ready").build()
    model = persenrich.build(lm="ready", domain="faq.txt", **keys).build()
    assert "زرتاب" not in ready.word_ids
    assert {"زرتاب", "زرتابو"} <= model.word_ids.keys() >= ready.word_ids.keys()


@pytest.mark.parametrize(
    ("habit", "settings"),
    [
        (" ", "decoder=pyctcdecode"),
        (" ", "decoder=fast speech_dev=dev.jsonl"),
        ("", "decoder=fast"),
        (ZWNJ, "decoder=pyctcdecode"),
    ],
)
def test_a_loaded_export_gives_the_text_of_transcribe(cli, speech, habit, settings):
    Path("hot.txt").write_text(f"گلدان{ZWNJ}ها\n", "utf-8")
    settings += f" corpus=formal.txt lm=baseline hotwords=hot.txt {speech(habit)}"
    cli("export target=persenrich out=out", settings)
    expected = texts(cli("transcribe audio=test.jsonl", settings).out)
    assert any(ZWNJ in text for text in expected)
    decoder = asr.load_decoder("out")
    for number, text in enumerate(expected):
        frames, live = np.load(f"emissions/clip{number}.npy"), decoder.start()
        for start in range(0, len(frames), 25):
            live.feed(frames[start : start + 25])
        assert decoder.decode(frames).text == live.finish().text == text


def test_nemo_and_kaldi_need_no_acoustic_model(cli, tokenizer):
    text = Path("formal.txt").read_text("utf-8")
    arabic = tokenizer(text.replace("ی", "ي").replace("ک", "ك"))
    keys = {"corpus": "spoken.txt", "lm": "baseline"}
    persenrich.export("nemo", "nemo", tokenizer="tokenizer.model", **keys)
    assert chr(100 + arabic.encode("ي")[-1]) in lm.read_words("nemo/model.arpa")
    cli("export target=kaldi out=kaldi corpus=spoken.txt lm=baseline")
    assert ZWNJ in Path("kaldi/words.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("target=vosk", "choose among pyctcdecode, persenrich, nemo, kaldi"),
        ("target=nemo", "needs tokenizer="),
        ("target=nemo tokenizer=formal.txt", "not a SentencePiece model"),
        ("tokenizer=formal.txt", "add target=nemo"),
        ("target=kaldi hotwords=spoken.txt", "domain="),
        ("target=kaldi speech_dev=spoken.txt", "leave out speech_dev="),
        ("target=kaldi half_space=both", "choose among auto"),
        ("target=persenrich lm=none", "nothing to export"),
    ],
)
def test_mistakes_are_refused_before_any_work(cli, settings, message):
    assert message in cli.refusal("export out=out", settings)
    assert not Path("out").exists()


@pytest.mark.parametrize("target", ["pyctcdecode", "persenrich", "nemo", "kaldi"])
def test_no_target_writes_among_other_files(cli, target):
    Path("out").mkdir()
    Path("out/words.txt").write_text("mine")
    assert "already exists" in cli.refusal(f"export out=out target={target}")
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]


def test_the_maker_leaves_out_what_is_tested_on(tmp_path):
    maker = runpy.run_path(str(Path(__file__).parents[3] / "scripts/makers/ready_model.py"))
    (folder := tmp_path / "text").mkdir()
    row = {"text": "او به خانه { می‌رود / می‌ره }"}
    (folder / "talk_test.jsonl").write_text(json.dumps(row), "utf-8")
    (folder / "news_test.txt").write_text("هوا سرد است. كتاب ها را بردم!\n", "utf-8")
    lines = ["او به خانه میره.", "کتاب‌ها را بردم. باران بارید.", "باران بارید."]
    (folder / "train.txt").write_text("\n".join(lines), "utf-8")
    kept = maker["untested"]([folder / "train.txt"], maker["test_sentences"](tmp_path))
    assert list(kept) == ["باران بارید ."]


def test_a_test_set_that_the_ready_model_has_seen_is_named(cli, shared_data):
    for name in ("formal_dev", "formal_test"):
        lines = (shared_data / "text" / f"{name}.txt").read_text("utf-8").splitlines()
        Path(f"{name}.txt").write_text("\n".join(lines[:50]), "utf-8")
    said = cli("run lm=ready text=[formal_dev.txt,formal_test.txt] out=results")
    assert "of formal_dev are also in the corpus" in " ".join((said.out + said.err).split())
    seen, unseen = (float(row["overlap"]) for row in cli.rows("results"))
    assert seen > 95
    assert unseen == 0
