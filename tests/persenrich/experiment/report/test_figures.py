import unicodedata
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest

from persenrich.experiment.report import tabulate
from persenrich.experiment.report.entrants import entrants
from persenrich.experiment.report.figures import draw_charts
from persenrich.experiment.report.shaping import as_drawn
from persenrich.experiment.report.sweeps import sweeps
from tests.persenrich.experiment.report.made_up import other, system


def charts(*systems):
    return {chart.name: chart for chart in draw_charts(systems, tabulate(systems))}


def texts(chart):
    return [text.strip() for text in ElementTree.fromstring(chart.svg).itertext()]


def lines(*systems):
    return {
        sweep.key: {name: [x for x, _ in line] for name, line in sweep.curves.items()}
        for sweep in sweeps(entrants(systems))
    }


def test_nothing_is_plotted_against_an_order_or_a_seed_that_makes_no_line():
    repeats = [system("enriched", n, seed=n) for n in (1, 2)]
    drawn = charts(system("baseline", 9), *repeats)
    assert list(drawn) == ["wer", "perplexity"]
    assert "enriched 3-gram" in texts(drawn["wer"])
    assert lines(system("baseline", 9), system("external", 3, order=5)) == {}


def test_a_swept_beam_is_the_axis_of_wer_alone_with_other_systems_as_levels():
    swept = [system("enriched", 9 - n, **{"decoder.beam_width": 10**n}) for n in (0, 1, 2)]
    drawn = charts(*swept, other("_theirs", 4))
    assert [name for name in drawn if "_by_" in name] == ["wer_by_decoder_beam_width"]
    chart = drawn["wer_by_decoder_beam_width"]
    assert {"beam width", "1", "10", "100", "enriched", "_theirs"} <= set(texts(chart))
    assert chart.pdf.startswith(b"%PDF")
    assert b"/Type3" not in chart.pdf


def test_each_swept_number_is_an_axis_and_a_swept_word_is_none():
    systems = [
        system("enriched", 1, order, max_ngrams=size, decoder=decoder)
        for order in (3, 2)
        for size in (1000, 200)
        for decoder in ("fast", "pyctcdecode")
    ]
    found = lines(*systems)
    assert list(found) == ["order", "max_ngrams"]
    assert found["order"]["enriched max_ngrams=200 decoder=fast"] == [2, 3]
    assert found["max_ngrams"]["enriched 2-gram decoder=fast"] == [200, 1000]


@pytest.mark.parametrize("largest", [{}, {"corpus_words": 9000}])
def test_the_whole_corpus_stands_at_its_true_size(largest):
    def sized(words, **asked):
        origin = {"corpus_words": words, "config": asked}
        return replace(system("baseline", 1, **asked), provenance=origin)

    found = lines(sized(104, corpus_words=100), sized(700, **largest))
    assert found == {"corpus_words": {"baseline": [100, 700]}}


@pytest.mark.skipif(matplotlib.__version_info__ >= (3, 11), reason="it shapes text itself")
def test_persian_is_joined_and_reversed_for_a_pdf():
    drawn = as_drawn("set گلاب‌ها 12")
    assert drawn.startswith("set 12 ")
    names = [unicodedata.name(letter).split() for letter in reversed(drawn[7:])]
    assert [(name[2], name[-2]) for name in names] == [
        ("GAF", "INITIAL"),
        ("LAM", "FINAL"),  # with its alef
        ("BEH", "ISOLATED"),
        ("HEH", "INITIAL"),
        ("ALEF", "FINAL"),
    ]
