import csv
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from asr.lm import encode_sentences, estimate, measure_perplexity
from asr.score import Scorer, Transcript
from persenrich.experiment.report import verdicts, write_report
from persenrich.experiment.results import Measurement, SystemResult, load_results, merge
from persenrich.experiment.score_tables import summary_table

SAID = "من کتاب را خواندم"
MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=HYPERLINK(1)"


def system(lm, wrong, speakers=8, order=3, test_set="talk"):
    """Sixteen utterances, of which the first `wrong` have one error."""
    references = [Transcript(f"u{n}", SAID, f"s{n % speakers}") for n in range(16)]
    heard = ["من کباب را خواندم"] * wrong + [SAID] * (16 - wrong)
    model = estimate(encode_sentences([SAID] * (17 - wrong) + ["او آمد"] * 9), order)
    measured = Measurement(
        test_set,
        measure_perplexity(model, [SAID] * 16),
        score=Scorer(references).score(heard),
        references=[SAID] * 16,
        hypotheses=heard,
    )
    return SystemResult(
        f"{lm}{order}",
        lm,
        order,
        baseline=None if lm == "baseline" else f"baseline{order}",
        ngrams=list(model.counts),
        rules={} if lm == "baseline" else {"postpose": 3},
        weights={"alpha": 0.5, "beta": 1.0},
        tuning=[
            {"alpha": 0.5, "beta": beta, "wer": 9 - beta, "on_grid": True} for beta in (0.0, 1.0)
        ],
        measurements=[measured],
    )


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A report in which the user's names and transcripts look like markup and formulas."""
    name = f"{FORMULA} {MARKUP} $گفتار$"
    enriched = system("enriched", 1, test_set=name)
    (measured,) = enriched.measurements
    heard = [f"{FORMULA} {MARKUP}", *measured.hypotheses[1:]]
    references = [Transcript(each.id, SAID, each.speaker) for each in measured.score.utterances]
    measured = replace(measured, hypotheses=heard, score=Scorer(references).score(heard))
    systems = [
        system("baseline", 12, test_set=name),
        replace(enriched, measurements=[measured], provenance={"config": {"note": MARKUP}}),
        SystemResult("failed", "paper", 3, error=MARKUP),
    ]
    folder = tmp_path_factory.mktemp("report")
    write_report(systems, folder)
    return folder


def test_the_verdict_gives_the_winner_the_margin_and_the_test():
    (text,) = verdicts([system("baseline", 16), system("enriched", 4)])
    # All eight speakers gain, and 2 of the 256 ways to flip their signs are as extreme.
    assert text == (
        "On talk, enriched 3-gram has the lowest WER: 6.2, against 25.0 for baseline 3-gram. That "
        "is 75.0% fewer errors, which is significant (p = 0.0078, paired over 8 speakers)."
    )


def test_the_verdict_is_wary_of_small_gains_few_speakers_and_many_models():
    assert "not significant" in verdicts([system("baseline", 5), system("enriched", 4)])[0]
    assert "so few speakers" in verdicts([system("baseline", 16, 3), system("enriched", 0, 3)])[0]
    assert "tie" in verdicts([system("baseline", 4), system("enriched", 4)])[0]
    three = [system("baseline", 16), system("paper", 15), system("enriched", 4)]
    assert "(Bonferroni), p = 0.016" in verdicts(three)[0]


def test_two_speakers_get_no_interval_and_the_report_says_why(tmp_path):
    systems = [system("baseline", 12, 2), system("enriched", 2, 2)]
    write_report(systems, tmp_path)
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text("utf-8").splitlines()))
    assert [(row["wer"], row["wer_low"], row["wer_high"]) for row in rows] == [
        ("18.75", "", ""),
        ("3.125", "", ""),
    ]
    assert "talk has too few speakers" in (tmp_path / "report.html").read_text("utf-8")
    assert summary_table({"a": systems[0].measurements[0].score})[1][2] == "too few speakers"


def test_the_verdict_says_when_it_is_about_one_speaker():
    (text,) = verdicts([system("baseline", 12, 1), system("enriched", 2, 1)])
    assert "over 16 utterances). This is about one speaker" in text


def test_two_sentences_give_a_ratio_and_no_claim_of_significance():
    def on_two_sentences(result, repeats):
        model = estimate(encode_sentences([SAID] * repeats + ["او آمد"] * 9), 3)
        measured = Measurement("text", measure_perplexity(model, [SAID] * 2))
        return replace(result, measurements=[measured])

    pair = on_two_sentences(system("baseline", 0), 1), on_two_sentences(system("enriched", 0), 9)
    assert re.search(r"ratio is 0\.\d+\. There are too few sentences", verdicts(pair)[0])


def test_a_winning_baseline_is_compared_with_the_best_enriched_model():
    systems = [system("baseline", 2), system("baseline", 3, order=4), system("enriched", 9)]
    assert re.search("baseline 3-gram has .* for enriched 3-gram", verdicts(systems)[0])


def test_a_shared_system_keeps_only_the_settings_that_its_jobs_agree_on():
    jobs = [{"decoder": "fast", "seed": seed} for seed in "12"]
    (merged,) = merge(replace(system("baseline", 1), varied=varied) for varied in jobs)
    assert merged.name == "baseline 3-gram decoder=fast"


def test_stored_results_give_the_same_files(report, tmp_path):
    write_report(load_results(report), tmp_path)
    for path in report.rglob("*.*"):
        assert (tmp_path / path.relative_to(report)).read_bytes() == path.read_bytes()


def test_no_cell_is_a_formula_and_excel_sees_utf8(report):
    for name in ("results.csv", "utterances.csv"):
        text = (report / name).read_text("utf-8")
        cells = [cell for row in csv.reader(text.splitlines()) for cell in row]
        assert text.startswith("\ufeff")
        assert any(cell.startswith(f"'{FORMULA}") for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


def test_every_figure_is_saved_as_svg_and_pdf(report):
    figures = sorted((report / "figures").glob("*.svg"))
    assert [path.stem for path in figures] == ["perplexity", "weight_tuning", "wer"]
    assert all(path.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for path in figures)
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in figures)
