from dataclasses import replace

from persenrich.experiment.report.kinds import kind_tables
from persenrich.score import sort_errors
from tests.persenrich.experiment.report.made_up import other, system


def with_kinds(result):
    (measured,) = result.measurements
    kinds = sort_errors(measured.score, measured.references)
    return replace(result, measurements=[replace(measured, kinds=kinds)])


def test_another_recogniser_is_set_against_the_mean_of_all_our_seeds():
    seeds = [system("enriched", wrong, seed=seed) for seed, wrong in enumerate((1, 6))]
    systems = map(with_kinds, [system("baseline", 12), *seeds, other("theirs", 4)])
    totals = {row[1]: row[3:] for row in kind_tables(list(systems))[1].cells if row[2] == "all"}
    assert totals["theirs, against enriched 3-gram"] == ["3.5", "4", "1", "1.5"]
    assert totals["enriched 3-gram, against baseline 3-gram"] == ["12", "3.5", "8.5", "0"]
