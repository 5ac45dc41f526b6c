import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from asr.lm import read_model


def json_rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_normalize_reads_standard_input(cli):
    command = [*cli.program, "normalize", "input=-"]
    done = subprocess.run(command, input="كتاب ها. 12 تا".encode(), capture_output=True, check=True)
    assert done.stdout.decode() == "کتاب‌ها\nدوازده تا\n"


def test_build_reads_standard_input(cli):
    cli("build corpus=formal.txt out=file.arpa")
    command = [*cli.program, "build", "corpus=-", "out=piped.arpa"]
    subprocess.run(command, input=Path("formal.txt").read_bytes(), check=True)
    assert Path("piped.arpa").read_bytes() == Path("file.arpa").read_bytes()


@pytest.mark.parametrize("content", ["", "\n \n", "... !؟\n"])
@pytest.mark.parametrize(
    "command",
    [
        "normalize input=empty.txt out=x",
        "enrich corpus=empty.txt out=x",
        "build corpus=empty.txt out=x lm=baseline",
        "build corpus=empty.txt out=x lm=enriched",
        "perplexity corpus=formal.txt text=empty.txt out=x",
    ],
)
def test_a_file_with_no_words_is_refused_by_name(cli, command, content):
    Path("empty.txt").write_text(content, "utf-8")
    assert "empty.txt: holds no words" in cli.refusal(command)
    assert not Path("x").exists()


def test_each_encoding_error_names_the_setting_that_mends_it(cli):
    command = "perplexity lm=baseline out=-"
    expected = cli(command, "corpus=formal.txt text=spoken.txt").out
    for name in ("formal.txt", "spoken.txt"):
        Path(name).write_text(Path(name).read_text("utf-8"), "utf-16")
    command += " corpus=formal.txt text=spoken.txt"
    assert " text_encoding=utf-16" in cli.refusal(command, "encoding=utf-16")
    assert " encoding=utf-16" in cli.refusal(command, "text_encoding=utf-16")
    assert cli(command, "encoding=utf-16 text_encoding=utf-16").out == expected


def test_normalised_text_gives_the_same_model_by_the_fast_path(cli):
    cli("normalize input=formal.txt out=clean.txt.gz")
    cli("build lm=baseline corpus=clean.txt.gz normalized=true out=fast.arpa")
    assert not Path("cache").exists()
    cli("build lm=baseline corpus=formal.txt out=slow.arpa")
    assert Path("fast.arpa").read_bytes() == Path("slow.arpa").read_bytes()


@pytest.mark.parametrize("lm", ["baseline", "paper", "enriched"])
def test_perplexity_is_what_kenlm_gives_for_the_built_model(cli, lm):
    kenlm = pytest.importorskip("kenlm")
    cli(f"build corpus=formal.txt lm={lm} order=4 out=model.arpa")
    sentences = cli("normalize input=spoken.txt").out.splitlines()
    scores = [score for s in sentences for score in kenlm.Model("model.arpa").full_scores(s)]
    expected = 10 ** (-sum(log_prob for log_prob, _, _ in scores) / len(scores))
    for source in (f"corpus=formal.txt lm={lm} order=4", "lm=external lm.path=model.arpa"):
        cli("perplexity text=spoken.txt out=results.csv", source)
        assert float(cli.rows(".")[0]["kenlm_perplexity"]) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("command", ["build", "enrich", "enrich format=text"])
def test_output_does_not_depend_on_workers_or_the_cache(cli, small_shards, command):
    cli(command, "corpus=formal.txt out=one parallel.workers=1 cache=a")
    cli(command, "corpus=formal.txt out=three parallel.workers=3 cache=b")
    cli("cache clear stage=sentences cache=b")
    cli(command, "corpus=formal.txt out=stored cache=b")
    cli(command, "corpus=formal.txt out=reseeded cache=b seed=1")
    one, three, stored, reseeded = (
        Path(name).read_bytes() for name in ("one", "three", "stored", "reseeded")
    )
    assert one == three == stored != reseeded


def test_enriched_rows_name_their_line_and_share_its_weight(cli, small_shards):
    Path("spaced.txt").write_text(
        Path("formal.txt").read_text("utf-8").replace("\n", "\n\n"), "utf-8"
    )
    rows = json_rows(cli("enrich corpus=spaced.txt").out)
    originals = {row["line"]: row["text"] for row in reversed(rows)}
    lines = cli("normalize input=formal.txt").out.splitlines()
    assert originals == {2 * at + 1: line for at, line in enumerate(lines)}
    weights = Counter()
    for row in rows:
        weights[row["file"], row["line"], row["sentence"]] += row["weight"]
    assert max(weights.values()) <= 1 + 1e-9


def test_sampled_text_follows_the_weights(cli):
    Path("one.txt").write_text("من فردا کتاب را به خانه می‌برم.", "utf-8")
    expected = Counter()
    for row in json_rows(cli("enrich corpus=one.txt").out):
        for line in row["text"].split("\n"):
            expected[line] += 500 * row["weight"]
    cli("enrich corpus=one.txt samples=500 out=sampled.txt")
    counts = Counter(Path("sampled.txt").read_text("utf-8").splitlines())
    assert counts == pytest.approx(expected, abs=3)


def test_one_sentence_is_explained_even_with_a_comma_in_it(cli):
    text = cli("enrich", ["sentence=من به خانه می‌روم, و می‌خوابم."]).out
    assert "nsubj" in text
    assert "می‌رم" in text


def test_given_trees_enrich_as_the_text_that_they_were_parsed_from(cli, small_shards):
    cli("parse input=formal.txt out=formal.conllu")
    parsed = json_rows(cli("enrich corpus=formal.txt lm=paper").out)
    given = json_rows(cli("enrich corpus=formal.conllu parser=given lm=paper").out)
    assert [row["text"] for row in given] == [row["text"] for row in parsed]


def test_a_sweep_writes_a_file_for_each_job(cli):
    cli("build -m corpus=formal.txt lm=baseline order=2,3 out=lm.arpa.gz")
    cli("build -m corpus=formal.txt lm=baseline order=range(4,6) out=lm${order}.arpa")
    orders = {path.name: read_model(path).order for path in Path().glob("lm*")}
    assert orders == {
        "lm.order=2.arpa.gz": 2,
        "lm.order=3.arpa.gz": 3,
        "lm4.arpa": 4,
        "lm5.arpa": 5,
    }


def test_models_and_text_are_mixed_by_the_given_weights(cli):
    cli("build corpus=formal.txt lm=baseline out=formal.arpa")
    cli("build corpus=spoken.txt lm=baseline out=spoken.arpa")
    cli("build lm=external lm.path=formal.arpa mix=spoken.arpa mix_weights=[0.2] out=files.arpa")
    cli("build corpus=formal.txt lm=baseline mix=spoken.txt mix_weights=[0.2] out=texts.arpa")
    formal, spoken = (10 ** read_model(f"{n}.arpa").log_prob("فردا") for n in ("formal", "spoken"))
    for name in ("files.arpa", "texts.arpa"):
        mixed = 10 ** read_model(name).log_prob("فردا")
        assert mixed == pytest.approx(0.8 * formal + 0.2 * spoken, rel=0.02)


def test_formal_dev_text_moves_the_enriched_model_towards_the_baseline(cli):
    lines = Path("formal.txt").read_text("utf-8").splitlines(keepends=True)
    Path("train.txt").write_text("".join(lines[:90]), "utf-8")
    Path("dev.txt").write_text("".join(lines[:90:3]), "utf-8")

    def perplexity(extra):
        cli("perplexity corpus=train.txt text=dev.txt out=results.csv", extra)
        return float(cli.rows(".")[0]["perplexity"])

    assert perplexity("dev=dev.txt") < perplexity("")


@pytest.mark.parametrize(
    "source",
    ["lm=enriched", "lm=baseline", "lm=enriched dev=spoken.txt", "lm=external lm.path=whole.arpa"],
)
def test_any_model_can_be_pruned_to_a_size(cli, source):
    cli("build corpus=formal.txt lm=baseline out=whole.arpa")
    cli("build corpus=formal.txt out=small.arpa max_words=200 max_ngrams=700", source)
    model = read_model("small.arpa")
    assert 300 < model.size <= 700
    assert model.counts[0] <= 203


def test_score_matches_by_id_and_ignores_spelling(cli):
    Path("reference.trn").write_text("من { می‌روم / می‌رم } خانه (a-1)\nسلام (b-1)\n", "utf-8")
    Path("good.txt").write_text("b-1 سلام\na-1 من میرم خانه\n", "utf-8")
    Path("bad.txt").write_text("a-1 من می روم\nb-1\n", "utf-8")
    command = "score reference=reference.trn hypothesis=[bad.txt,good.txt]"
    figures = json.loads(cli(command, "out=-").out)
    assert (figures["good"]["wer"], figures["bad"]["wer"], figures["bad"]["deletions"]) == (
        0,
        50,
        2,
    )
    printed = cli(command, "by_speaker=true confusions=3").out
    assert all(word in printed for word in ("50.00", "errors saved", "speaker", "خانه"))


def test_a_trained_parser_is_used_and_retraining_is_noticed(cli):
    cli("parse input=formal.txt out=formal.conllu")
    train = "train syntax treebanks=formal.conllu out=mine.npz network.width=12"
    outputs = []
    for epochs in (1, 12):
        assert "LAS" in cli(train, f"network.epochs={epochs}").out
        outputs.append(cli("enrich corpus=formal.txt parser.path=mine.npz").out)
    assert outputs[0] != outputs[1]


def test_raw_test_text_is_noticed_under_normalized_true(cli):
    command = "perplexity lm=baseline corpus=spoken.txt normalized=true"
    assert "does not look normalised" in cli(command, "text=formal.txt").err
    assert "does not look normalised" not in cli(command, "text=spoken.txt").err


@pytest.mark.parametrize("out", ["data/absent/../text", "data/spk2gender", "data/reco2dur"])
def test_no_file_of_a_kaldi_folder_is_replaced_under_any_name(cli, out):
    Path("data").mkdir()
    for name in ("text", "wav.scp", "spk2gender", "reco2dur"):
        Path("data", name).write_text("u1 yes")
    assert "also an input" in cli.refusal(f"normalize input=data/text out={out}")
