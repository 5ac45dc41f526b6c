import csv
import json
from itertools import product
from pathlib import Path

import pytest

from asr.io.alternations import find_wordings
from persenrich.experiment.wordings import normalize_wordings, worded_sentences
from persenrich.text import normalize


@pytest.mark.parametrize(
    "text",
    [
        "{ سیب / انار } ها را { يك / یک / ۱ } هزار بار شمرد",
        "می { @ / هم } رود به { خانه / خونه } اش",
        "{ ۲۰ / بیست } و { ۵ / پنج / شش }٪ [noise] { <unk> / آن }",
    ],
)
def test_each_wording_is_normalised_as_a_whole(text):
    def spelled_out(text):
        return {" ".join(sum(way, ())) for way in product(*find_wordings(text))}

    assert spelled_out(normalize_wordings(text)) == set(map(normalize, spelled_out(text)))


def test_a_line_is_cut_into_sentences_outside_its_alternations():
    line = "ع. کریمی { آمد / اومد }. { آن / اون } ۲.۵ متر بود؟ بله"
    first, second, third = worded_sentences(line)
    assert (first, third) == ("ع کریمی { آمد / اومد }", "بله")
    assert second == "{ آن / اون } " + normalize("۲.۵ متر بود")


def test_text_and_dev_are_scored_in_all_their_wordings(cli):
    def row(text, *more):
        Path("test.txt").write_text(text, "utf-8")
        out = cli("perplexity corpus=formal.txt lm=baseline text=test.txt out=-", *more).out
        return next(csv.DictReader(out.lstrip("\ufeff").splitlines()))

    Path("formal.txt").write_text("او به خانه رفت\nاو به مدرسه رفت\nمن آمدم\n", "utf-8")
    each = [float(row(f"او به {place} رفت")["perplexity"]) for place in ("خونه", "خانه", "مدرسه")]
    summed = row("او به { خونه / خانه / مدرسه / مدرسه } رفت")
    assert float(summed["perplexity"]) == pytest.approx(sum(p**-5 for p in each) ** -0.2, 1e-4)
    assert (float(summed["unknown_rate"]), float(summed["overlap"])) == (0, 100)

    Path("other.txt").write_text("اون اومد خونه\n", "utf-8")
    Path("dev.txt").write_text("{ ایشان تشریف آوردند / اون اومد خونه }\n", "utf-8")
    fitted = row("اون اومد خونه", "mix=other.txt dev=dev.txt")
    alone = row("اون اومد خونه", "mix=other.txt mix_weights=[0.9999]")
    assert float(fitted["perplexity"]) == pytest.approx(float(alone["perplexity"]), 1e-2)


def test_perplexities_of_first_wordings_never_stand_beside_summed_ones(cli, speech):
    heard = speech()
    rows = list(map(json.loads, Path("test.jsonl").read_text("utf-8").splitlines()))
    rows[0]["text"] = "{ ژکژ / @ } " + rows[0]["text"]
    Path("test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    done = cli("run corpus=formal.txt lm=baseline speech=test.jsonl decoder=fast out=new", heard)
    assert "of the first" not in done.out + done.err

    stored = json.loads(Path("new/results.json").read_text("utf-8"))
    earlier = stored["systems"][1]
    earlier["key"] = "earlier"
    assert earlier["measurements"][0]["perplexity"].pop("summed_sentences") == 1
    Path("old.json").write_text(json.dumps(stored))
    done = cli("report results=old.json out=alone")
    assert "perplexity is of the first" in done.out + done.err
    assert cli.rows("alone")[1]["perplexity"]
    assert "left out" in cli("report results=[old.json,new] out=both").err
    assert [bool(row["perplexity"]) for row in cli.rows("both")] == [False, False, True]
