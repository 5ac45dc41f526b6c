import hashlib
import json
import shutil
from itertools import product
from pathlib import Path

import jiwer
import numpy as np
import pytest
import yaml

from persenrich.text import ZWNJ, normalize

RUN = "run corpus=formal.txt text=spoken.txt speech=test.jsonl out=out"


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def spacings(text):
    ways = product(["", " "], repeat=text.count(ZWNJ))
    return [text.replace(ZWNJ, "{}").format(*way) for way in ways]


def wers(cli, folder="out"):
    return {row["system"]: float(row["wer"]) for row in cli.rows(folder) if row["wer"]}


def test_run_compares_greedy_the_baseline_and_the_chosen_model(cli, speech):
    result = cli(RUN, speech())
    rows = {(row["test_set"], row["lm"]): row for row in cli.rows("out")}
    assert list(rows) == [
        ("spoken", "baseline"),
        ("spoken", "enriched"),
        ("test", "none"),
        ("test", "baseline"),
        ("test", "enriched"),
    ]
    for name in ("spoken", "test"):
        assert float(rows[name, "enriched"]["perplexity_ratio"]) < 0.5
    wer = wers(cli)
    assert wer["enriched 3-gram"] < wer["baseline 3-gram"]
    assert wer["enriched 3-gram"] < wer["greedy"]
    assert f"{wer['greedy']:.1f}" in result.out
    assert "not tuned" in result.out
    assert "demo" not in result.out


def test_the_reported_wer_is_jiwers_on_the_stored_hypotheses(cli, speech):
    cli(RUN, speech(half_space=ZWNJ), "lm=baseline")
    rows = read_rows("out/hypotheses/test/baseline_3-gram.jsonl")
    expected = jiwer.wer([row["text"] for row in rows], [row["pred_text"] for row in rows])
    assert float(cli.rows("out")[-1]["strict_wer"]) == pytest.approx(100 * expected)
    scored = cli("score reference=test.jsonl hypothesis=out/hypotheses/test/greedy.jsonl out=-")
    assert json.loads(scored.out)["greedy"]["wer"] == pytest.approx(wers(cli)["greedy"])


@pytest.mark.parametrize("engine", ["pyctcdecode", "fast"])
@pytest.mark.parametrize("half_space", ["", " ", ZWNJ])
def test_the_model_is_spelled_as_the_alphabet_writes_the_half_space(
    cli, speech, half_space, engine
):
    acoustic = speech(half_space, noise=0)
    cli(
        f"transcribe audio=test.jsonl corpus=spoken.txt lm=baseline decoder={engine} out=a",
        acoustic,
    )
    expected = cli("normalize input=spoken.txt").out.splitlines()[:18]
    assert [row["pred_text"] for row in read_rows("a")] == expected


def test_each_model_gets_its_own_weights_from_the_dev_set(cli, speech):
    result = cli(RUN, speech(), "speech_dev=dev.jsonl")
    assert "not tuned" not in result.out
    for system in json.loads(Path("out/results.json").read_bytes())["systems"][1:]:
        assert any(system["weights"].items() <= trial.items() for trial in system["tuning"])
    assert cli.rows("out")[-1]["tuned"] == "True"
    assert Path("out/figures/weight_tuning.svg").exists()


def test_a_renamed_test_clip_is_refused_in_the_dev_set(cli, speech):
    acoustic = speech()
    shutil.copy("emissions/clip3.npy", "emissions/clip20.npy")
    assert "clip3.wav is in speech_dev= too" in cli.refusal(RUN, acoustic, "speech_dev=dev.jsonl")


def test_a_missing_clip_is_named_before_any_model_is_built(cli, speech):
    acoustic = speech()
    Path("emissions/clip7.npy").unlink()
    assert "clip7" in cli.refusal(RUN, acoustic)
    assert not Path("cache/trees").exists()
    assert not Path("out").exists()


def test_weights_that_do_harm_show_against_greedy(cli, speech):
    acoustic = speech(noise=0)
    for path in Path("emissions").glob("*.npy"):
        logits = np.load(path)
        logits[1::2, 1] = 10  # A space could follow any letter.
        np.save(path, logits)
    result = cli(RUN, acoustic, "lm=baseline decoder.alpha=0 decoder.beta=20")
    assert wers(cli)["greedy"] < wers(cli)["baseline 3-gram"]
    assert "greedy has the lowest WER" in result.out


def test_no_language_model_needs_no_corpus(cli, speech):
    cli("run speech=test.jsonl lm=none out=out", speech(noise=0))
    assert wers(cli) == {"greedy": 0}


def test_test_sentences_in_the_corpus_are_reported(cli):
    spoken = Path("spoken.txt").read_text("utf-8").splitlines(keepends=True)
    Path("leak.txt").write_text("".join(spoken[:6]), "utf-8")
    result = cli("run corpus=[formal.txt,leak.txt] text=spoken.txt lm=baseline out=out")
    assert "25.0% of the sentences of spoken are also in the corpus" in result.out


def test_results_keep_their_settings_inputs_versions_and_seed(cli):
    cli("run corpus=formal.txt text=spoken.txt seed=7 order=2 out=out")
    stored = json.loads(Path("out/results.json").read_bytes())
    origin = stored["systems"][-1]["provenance"]
    assert stored["format"] == 1
    assert (
        origin["inputs"]["formal.txt"]
        == hashlib.sha256(Path("formal.txt").read_bytes()).hexdigest()
    )
    assert (origin["seed"], origin["options"]["lm"]) == (7, "enriched")
    assert {"persenrich", "hazm", "code"} <= set(origin["versions"])
    assert yaml.safe_load(Path("out/config.yaml").read_text("utf-8")) == origin["config"]


def test_a_new_run_keeps_the_earlier_results_and_the_users_files(cli, speech):
    cli(RUN, speech(), "lm=baseline")
    Path("out/figures/mine.svg").write_text("mine")
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    cli(RUN, speech(), "lm=baseline")
    assert not Path("out/earlier").exists()

    assert "out/earlier" in cli("run corpus=formal.txt text=spoken.txt out=out").err
    (archive,) = Path("out/earlier").iterdir()
    assert before.pop(Path("out/figures/mine.svg")) == Path("out/figures/mine.svg").read_bytes()
    assert before == {path: (archive / path.relative_to("out")).read_bytes() for path in before}
    assert not Path("out/hypotheses/test").exists()


def test_the_report_is_rebuilt_from_stored_results_alone(cli, speech):
    printed = cli(RUN, speech()).out
    cli("run corpus=formal.txt text=spoken.txt order=2 out=other")
    for folder in ("cache", "emissions"):
        shutil.rmtree(folder)
    assert cli("report results=out out=again").out == printed
    for name in ("report.html", "results.csv"):
        assert Path("again", name).read_bytes() == Path("out", name).read_bytes()
    cli("report results=[out,other] out=both")
    assert {row["order"] for row in cli.rows("both")} == {"", "2", "3"}
    Path("out/results.json").write_text('{"format": 1, "systems": [{"key": 1}]}')
    assert "damaged" in cli.refusal("report results=out")


def test_transcribe_keeps_the_rows_and_adds_times_and_alternatives(cli, speech):
    wide = "decoder.beam_prune_logp=-60"  # Or misspelt rivals, being unknown words, are dropped.
    cli(
        "transcribe audio=test.jsonl corpus=formal.txt word_times=true nbest=3 out=a",
        wide,
        speech(),
    )
    rows = read_rows("a")
    for given, row in zip(read_rows("test.jsonl"), rows, strict=True):
        assert given.items() <= row.items()
        assert " ".join(word["word"] for word in row["words"]) == row["pred_text"]
        times = [time for word in row["words"] for time in (word["start"], word["end"])]
        assert times == sorted(times)
        assert row["nbest"][0]["text"] == row["pred_text"]
    assert max(len(row["nbest"]) for row in rows) == 3


def test_the_oracle_is_the_best_of_each_list_as_jiwer_counts_it(cli, speech):
    settings = f"{speech()} corpus=formal.txt lm=baseline nbest=5 decoder.beam_prune_logp=-60"
    settings += " decoder.exact=true"  # Which leaves errors even in the best of five.
    cli("transcribe audio=test.jsonl out=a.jsonl", settings)
    errors = words = 0
    for row in read_rows("a.jsonl"):
        said = normalize(row["text"])
        # jiwer knows no half-space, so it gets every way of writing each one.
        texts = (normalize(each["text"]) for each in row["nbest"])
        pairs = product(spacings(said), [way for text in texts for way in spacings(text)])
        edits = (jiwer.process_words(*pair) for pair in pairs)
        errors += min(each.substitutions + each.deletions + each.insertions for each in edits)
        words += len(said.split())
    scored = json.loads(cli("score reference=test.jsonl hypothesis=a.jsonl out=-").out)["a"]
    assert 0 < scored["oracle_wer"] == pytest.approx(100 * errors / words)
    assert scored["oracle_wer"] < scored["wer"]
    cli("run speech=test.jsonl out=out", settings)
    assert float(cli.rows("out")[-1]["oracle_wer"]) == pytest.approx(100 * errors / words)


def test_transcribe_writes_subtitles_for_one_recording(cli, speech):
    acoustic = speech(noise=0)
    Path("one.jsonl").write_text('{"audio_filepath": "clip2.wav"}')
    cli("transcribe audio=one.jsonl lm=none out=one.srt", acoustic)
    number, times, text, _ = Path("one.srt").read_text("utf-8").splitlines()
    assert (number, times[:16], text) == ("1", "00:00:00,000 -->", "هوا امروز خیلی سرده")
    assert "one recording" in cli.refusal("transcribe audio=test.jsonl lm=none out=a.srt", acoustic)


def test_hotwords_mend_what_the_model_does_not_know(cli, speech):
    acoustic = speech()
    cli(RUN, acoustic, "lm=baseline")
    without = wers(cli)
    cli(RUN, acoustic, "lm=baseline hotwords=spoken.txt")
    assert wers(cli)["baseline 3-gram"] < without["baseline 3-gram"]
    assert wers(cli)["greedy"] == without["greedy"]


def test_an_export_decodes_alike_in_plain_pyctcdecode(cli, speech):
    settings = f"corpus=formal.txt speech_dev=dev.jsonl {speech(ZWNJ)}"
    cli("export out=decoder", settings)
    cli("export out=again decoder=fast", settings)
    cli("run speech=test.jsonl decoder.exact=true out=out", settings)
    plain = json.loads(Path("out/results.json").read_bytes())["systems"][-1]["weights"]
    for folder in ("decoder", "again"):
        stored = json.loads(Path(folder, "language_model/attrs.json").read_bytes())
        assert (stored["alpha"], stored["beta"]) == (plain["alpha"], plain["beta"])
    cli("transcribe audio=test.jsonl decoder.exact=true out=ours.jsonl", settings)
    pyctcdecode = pytest.importorskip("pyctcdecode")
    decoder = pyctcdecode.BeamSearchDecoderCTC.load_from_dir("decoder", unigram_encoding="utf-8")
    theirs = [decoder.decode(np.load(f"emissions/clip{n}.npy"), beam_width=20) for n in range(18)]
    assert theirs == [row["pred_text"] for row in read_rows("ours.jsonl")]


@pytest.mark.slow
def test_with_no_data_the_demo_runs_and_says_what_it_is(cli, pretrained_encoder):
    result = cli("run out=out")
    assert "synthetic" in result.out
    assert set(wers(cli)) == {"greedy", "baseline 3-gram", "enriched 3-gram"}
    assert wers(cli)["enriched 3-gram"] < wers(cli)["greedy"]


def test_a_users_text_is_never_joined_by_the_demos_data(cli):
    config = yaml.safe_load(cli("run --cfg text=spoken.txt").out)
    assert (config["corpus"], config["speech"], config["note"]) == (None, None, None)
