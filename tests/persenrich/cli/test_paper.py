"""From one command to a paper's tables, figures and methods."""

from pathlib import Path

import pytest

import persenrich
from asr.decode import DecoderSettings

pytestmark = pytest.mark.slow

TEXT = "corpus=formal.txt text=spoken.txt out=out"


def methods(folder="out"):
    return Path(folder, "methods.md").read_text("utf-8")


def test_a_learning_curve_over_seeds_is_the_same_from_the_command_and_from_python(cli):
    printed = cli("run -m corpus_words=100,300,99999 seed=0,1", TEXT).out
    rows = cli.rows("out")
    assert [(row["system"].split("=")[-1], row["seeds"]) for row in rows] == [
        *[("100", "2"), ("300", "2"), ("99999", "")],  # The whole corpus has one baseline.
        *[("100", "2"), ("300", "2"), ("99999", "2")],
    ]
    assert "seed=" not in printed
    assert "corpus_words=99999 is more than the corpus has" in printed
    figures = {path.name for path in Path("out/figures").glob("*.pdf")}
    assert figures == {"perplexity_by_corpus_words.pdf", "model_size_by_corpus_words.pdf"}
    assert "nested random samples of 100 and 300 words of formal.txt, and from all" in methods()

    sweep = {"corpus_words": [100, 300, 99999], "seed": range(2)}
    own = persenrich.compare("formal.txt", text="spoken.txt", out="api", **sweep)
    assert [row.system for row in own] == [row["system"] for row in rows]
    assert cli.rows("api") == rows
    assert methods("api") == methods()


def test_perplexity_takes_the_seeds_of_a_sampled_baseline_as_repeats(cli):
    sweep = "perplexity -m seed=0,1 lm=baseline corpus_words=99"
    cli(sweep, "corpus=formal.txt text=spoken.txt out=results.csv")
    assert [(row["system"], row["seeds"]) for row in cli.rows(".")] == [("baseline 3-gram", "2")]


def test_a_sample_is_in_the_cache_key_and_reaches_build(cli):
    Path("plain.txt").write_text(cli("normalize input=formal.txt").out, "utf-8")
    build = "build corpus=plain.txt normalized=true lm=baseline"
    for name, words in (("a", 60), ("b", 200), ("c", "null"), ("d", 60)):
        cli(build, f"corpus_words={words} out={name}.arpa")
    a, b, c, d = (Path(f"{name}.arpa").read_bytes() for name in "abcd")
    assert a == d
    assert len(a) < len(b) < len(c)
    assert "too few" in cli.refusal(build, "corpus_words=0 out=e.arpa")


def test_the_methods_follow_the_settings(cli, speech):
    run = f"run {TEXT} speech=test.jsonl {speech()}"
    cli(run, "decoder=fast speech_dev=dev.jsonl ablate=no_colloquial order=2 max_ngrams=900")
    for claim in (
        "language models of order 2 from formal.txt",
        "limited to 900 n-grams",
        "other word orders, clauses on their own",
        "persenrich's CTC prefix beam search with persenrich's scoring, at a beam width of 20",
        "tuned for each model on dev.jsonl",
        "test (18 utterances, 8 speakers",
        "permutation test over speakers",
    ):
        assert claim in methods()
    cli(run, "lm=paper decoder.exact=true")
    for claim in ("Motavallian", "pyctcdecode's CTC beam search with pyctcdecode's", "not tuned"):
        assert claim in methods()
    assert "weighted variants" not in methods()


def test_python_sweeps_the_beam_by_its_settings(cli, speech):
    speech()
    decoders = [DecoderSettings("fast", beam_width=width) for width in (2, 8)]
    keys = {"speech": "test.jsonl", "acoustic": "emissions", "lm": "baseline", "out": "out"}
    rows = persenrich.compare("formal.txt", decoder=decoders, **keys)
    assert rows[-1].system == "baseline 3-gram decoder.beam_width=8"
    assert Path("out/figures/wer_by_decoder_beam_width.pdf").exists()


def test_a_shared_page_names_no_folder_of_the_machine(cli, speech, tmp_path):
    acoustic = speech().replace("path=", f"path={tmp_path}/")
    manifest = Path("test.jsonl")
    manifest.write_text(manifest.read_text("utf-8").replace('"clip', f'"{tmp_path}/clip'), "utf-8")
    corpora = f"corpus={tmp_path}/formal.txt,{tmp_path}/spoken.txt"
    cli(f"run -m lm=baseline {corpora} speech={tmp_path}/test.jsonl out={tmp_path}/out", acoustic)
    assert cli.rows("out")[-1]["system"] == "baseline 3-gram corpus=spoken.txt"
    for name in ("report.html", "methods.tex", "report.tex", "tables/results.md"):
        assert tmp_path.name not in Path("out", name).read_text("utf-8")


def test_audio_that_cannot_be_embedded_is_named_before_any_work(cli, speech):
    pytest.importorskip("av")
    assert "clip0.wav" in cli.refusal(f"run {TEXT} speech=test.jsonl embed_audio=true", speech())
    assert not Path("cache").exists()
