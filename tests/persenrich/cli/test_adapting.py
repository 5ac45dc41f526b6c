"""The user's own text and recordings: domain=, mix= and adapt=."""

import json
import re
from pathlib import Path

import pytest

from asr import lm

pytestmark = pytest.mark.slow

FAQ = [
    "رمز کارت را از خودپرداز بگیرید.",
    "من می‌خواهم حساب خود را ببندم.",
    "کارمزد حواله را می‌پردازم.",
    "دسته‌چک شما آماده است.",
    "سود سپرده هر ماه واریز می‌شود.",
]


def write(name, lines):
    Path(name).write_text("\n".join(lines), "utf-8")


def weights(result):
    return {name: float(w) for w, name in re.findall(r"(\d\.\d+) for ([\w.]+)", result.err)}


def words(cli, settings):
    result = cli("build corpus=formal.txt out=m.npz", settings)
    return set(lm.read_words("m.npz")), weights(result)


def test_domain_text_is_enriched_and_mixed_text_is_not(cli):
    write("faq.txt", FAQ)
    mixed = words(cli, "mix=faq.txt")[0]
    assert "می‌پردازم" in mixed
    spoken = {"کارتو", "آمادست", "آماده‌ست", "حواله‌رو", "حسابمو"} - mixed
    assert spoken & words(cli, "domain=faq.txt")[0]
    assert not spoken & words(cli, "domain=faq.txt lm=baseline")[0]
    cli("build corpus=formal.txt out=main.arpa")
    assert spoken & words(cli, "domain=faq.txt lm=external lm.path=main.arpa")[0]


@pytest.mark.parametrize("limit", ["max_words=30", "min_counts=[3]", "max_words=9 max_ngrams=400"])
def test_the_words_of_the_domain_survive_pruning(cli, limit):
    write("faq.txt", FAQ)
    rare = {"خودپرداز", "کارمزد", "سپرده"}
    assert rare <= words(cli, f"domain=faq.txt {limit}")[0]
    assert not rare <= words(cli, f"mix=faq.txt {limit}")[0]


def test_a_short_text_gets_a_small_share_even_if_it_repeats_itself(cli):
    write(
        "faq.txt",
        [f"برای {a} {b} به شعبه بروید" for a in "رمز وام چک سود ارز".split() for b in range(10)],
    )
    for key, name in (("mix", "faq.txt"), ("domain", "domain")):
        assert 0.03 <= words(cli, f"{key}=faq.txt")[1][name] < 0.2


def test_dev_text_fits_the_weight_of_the_domain(cli):
    write("faq.txt", FAQ)
    assert words(cli, "domain=faq.txt dev=faq.txt")[1]["domain"] > 0.9
    assert words(cli, "domain=faq.txt dev=formal.txt")[1]["domain"] < 0.01


def test_an_english_domain_beside_an_english_model_stays_as_it_is(cli):
    write("en.txt", ["we went home", "they went out"])
    write("faq.txt", ["reset my card"])
    cli("build corpus=en.txt lm=baseline out=en.arpa")
    cli("build lm=external lm.path=en.arpa domain=faq.txt out=m.npz")
    assert set(lm.read_words("m.npz")) == set("we went home they out reset my card".split())


def test_adapting_learns_from_what_is_heard_and_never_from_transcripts(cli, speech):
    settings = f"{speech(noise=0)} corpus=formal.txt lm=baseline decoder=fast"
    rows = map(json.loads, Path("dev.jsonl").read_text("utf-8").splitlines())
    write("calls.jsonl", [json.dumps(row | {"text": "زرافه"}) for row in rows])
    cli("transcribe audio=calls.jsonl out=heard.txt", settings)
    cli("build out=plain.npz", settings)
    cli("build adapt=calls.jsonl out=adapted.npz", settings)
    gained = set(lm.read_words("adapted.npz")) - set(lm.read_words("plain.npz"))
    assert gained and gained <= set(cli("normalize input=heard.txt").out.split())


def test_weights_are_tuned_before_adapting_to_the_same_clips(cli, speech):
    command = (
        f"run {speech()} corpus=formal.txt speech=test.jsonl speech_dev=dev.jsonl decoder=fast"
    )
    cli(command, "out=plain")
    cli(command, "adapt=dev.jsonl out=adapted")
    plain, adapted = cli.rows("plain")[-1], cli.rows("adapted")[-1]
    assert (plain["alpha"], plain["beta"]) == (adapted["alpha"], adapted["beta"])
    assert int(adapted["ngrams"]) > int(plain["ngrams"])
