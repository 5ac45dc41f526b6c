from dataclasses import replace
from statistics import fmean, stdev

import pytest

from persenrich.experiment.report import all_pairs, tabulate, verdicts, write_report
from persenrich.experiment.report.rows import seed_rows
from persenrich.experiment.report.tables import MAIN_COLUMNS, display_table
from persenrich.experiment.results import SystemResult, merge
from tests.persenrich.experiment.report.made_up import other, system


def seeded(*wrong):
    return [system("baseline", 16), *(system("enriched", n, seed=s) for s, n in enumerate(wrong))]


def run_with(result, key, **config):
    return replace(result, key=key, provenance={"config": config})


def test_seeds_make_one_row_with_their_mean_and_standard_deviation():
    systems = seeded(2, 3, 4)
    baseline, row = tabulate(systems)
    each = seed_rows(systems)
    assert [one.system for one in each] == [f"enriched 3-gram seed={n}" for n in range(3)]
    assert (row.system, row.seeds, baseline.seeds) == ("enriched 3-gram", 3, None)
    for name in ("wer", "cer", "perplexity"):
        values = [getattr(one, name) for one in each]
        assert getattr(row, name) == pytest.approx(fmean(values))
        assert getattr(row, f"{name}_sd") == pytest.approx(stdev(values))
    assert row.perplexity_ratio == pytest.approx(row.perplexity / baseline.perplexity)
    assert "4.7 ± 1.6" in display_table([row], MAIN_COLUMNS)[1]


def test_the_verdict_names_no_seed_and_counts_none_as_a_model_tried():
    (text,) = verdicts(seeded(2, 3, 4))
    assert "enriched 3-gram has the lowest WER: 4.7 ± 1.6 over 3 seeds, against 25.0" in text
    assert "seed=" not in text
    assert "Bonferroni" not in text
    assert verdicts(seeded(2, 3, 4)[1:]) == []


def test_one_lucky_seed_is_no_finding():
    assert "which is significant" in verdicts(seeded(0))[0]
    assert "not significant" in verdicts(seeded(0, 16, 16))[0]
    row = tabulate(seeded(0, 16, 16))[-1]
    assert row.ratio_low < 1 < row.ratio_high


def test_a_failed_seed_is_not_counted():
    failed = SystemResult("x", "enriched", 3, varied={"seed": "2"}, error="no room")
    *_, row, last = tabulate(merge([*seeded(2, 4), failed]))
    assert (row.seeds, last.system, last.status) == (2, "enriched 3-gram seed=2", "failed")


def test_separate_runs_are_repeats_only_if_nothing_but_the_seed_differs():
    def rows(**changed):
        first = run_with(system("enriched", 2), "a", seed=0, corpus="x", max_words=9, out="a")
        config = first.config | {"seed": 1, "out": "b"} | changed
        systems = merge([first, run_with(system("enriched", 4), "b", **config)])
        return [(row.system.partition("gram")[2], row.seeds) for row in tabulate(systems)]

    assert rows() == [("", 2)]
    for changed in ({"corpus": "y"}, {"corpus": "y", "max_words": 5}):
        (first, seeds), (second, _) = rows(**changed)
        assert seeds is None
        assert first.split(" key=")[1] != second.split(" key=")[1]
    assert rows(max_words=5) == [(" max_words=9", None), (" max_words=5", None)]


def test_every_pair_is_tested_once_and_corrected_for_their_number():
    pairs = all_pairs([*seeded(3, 4), other("a", 0), other("b", 15)])
    assert len({frozenset((pair.system, pair.against)) for pair in pairs}) == len(pairs) == 6
    best = min(pairs, key=lambda pair: pair.corrected_p)
    assert (best.p_value, best.corrected_p) == (2 / 256, 12 / 256)
    differences = {(pair.system, pair.against): pair.difference for pair in pairs}
    assert differences["a", "enriched 3-gram"] == pytest.approx(-100 * 3.5 / 64)


def test_very_many_models_are_paired_only_with_their_baseline_and_other_systems():
    models = [system("enriched", n % 16, variants=n) for n in range(30)]
    assert len(all_pairs([system("baseline", 16), *models, other("a", 3)])) == 30 + 31


def test_a_better_recogniser_wins_and_the_models_are_still_compared():
    own, overall = verdicts([*seeded(8), other("a", 0), other("b", 9)])
    assert "enriched 3-gram has the lowest WER of those that were decoded here" in own
    assert "a has the lowest WER: 0.0, against 12.5 for enriched 3-gram" in overall
    assert "Allowing for all 6 pairs (Holm), p = 0.047." in overall


def test_another_system_never_takes_the_file_of_one_of_ours(tmp_path):
    write_report([system("baseline", 16), other("baseline_3-gram", 0)], tmp_path)
    assert len(list((tmp_path / "hypotheses/talk").iterdir())) == 2


def test_different_test_sets_of_one_name_are_never_compared():
    (measured,) = (second := system("enriched", 2)).measurements
    second = replace(second, measurements=[replace(measured, references=["او آمد"] * 16)])
    systems = merge([system("baseline", 16), second])
    assert [row.test_set for row in tabulate(systems)] == ["talk", "talk (2)"]
    assert all_pairs(systems) == verdicts(systems) == []


def test_greedy_decoding_is_not_named_by_the_settings_of_a_model():
    def greedy(key, **config):
        return replace(system("none", 9), key=key, provenance={"config": config})

    runs = greedy("a", corpus_words=200, acoustic={"batch": 1}), greedy("b", acoustic={"batch": 2})
    assert [r.name for r in merge(runs)] == ["greedy acoustic.batch=1", "greedy acoustic.batch=2"]
