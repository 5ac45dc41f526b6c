import re
import shutil
import subprocess
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from persenrich.experiment.report import write_report
from persenrich.experiment.report.markup import latex_table, markdown_table
from persenrich.experiment.report.methods import methods
from persenrich.experiment.report.table import Table
from tests.persenrich.experiment.report.made_up import AWKWARD, other, system


def compiled(engine, file):
    """The PDF's text. Debian's texlive-latex-recommended and texlive-luatex are enough."""
    for program in (engine, "kpsewhich", "pdftotext"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    for package in ["booktabs.sty", *["luaotfload.sty"] * (engine == "lualatex")]:
        if subprocess.run(["kpsewhich", package], capture_output=True).returncode:
            pytest.skip(f"TeX has no {package}")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", file.name]
    done = subprocess.run(command, cwd=file.parent, capture_output=True, timeout=600)
    log = file.with_suffix(".log").read_text("utf-8", "replace")
    assert done.returncode == 0, log[-2000:]
    assert not re.findall(r"Missing character.*|Float too large.*|Overfull \\vbox.*", log)
    pdf = file.with_suffix(".pdf")
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")


@pytest.mark.slow
def test_lualatex_compiles_the_whole_report_with_persian_and_awkward_names(tmp_path):
    name = "گفتار_روزمره"
    systems = [system("baseline", 12, test_set=name), other(AWKWARD, 5, name)]
    systems += [system("enriched", n, test_set=name, seed=n) for n in (1, 2)]
    write_report(systems, tmp_path)
    text = compiled("lualatex", tmp_path / "report.tex")
    assert AWKWARD in text
    assert "2.3 ± 1.1" in text
    assert "Figure 1: WER of each system" in text
    assert "We tested on" in text
    assert "روزمره" in re.sub("[\u202a-\u202e]", "", unicodedata.normalize("NFKC", text))


@pytest.mark.slow
def test_pdflatex_compiles_a_long_table_with_no_persian_in_the_users_own_document(tmp_path):
    rows = [["talk", f"[{n}] {AWKWARD}", f"-{n}.5"] for n in range(90)]
    table = Table("long", "Long", [["test set", "system", "change"], *rows], '"50%" & more')
    (tmp_path / "long.tex").write_text(latex_table(table), "utf-8")
    (tmp_path / "mine.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{long}\end{document}"
    )
    text = compiled("pdflatex", tmp_path / "mine.tex")
    assert re.findall(r"\[(\d+)\].*−\1\.5", text) == list(map(str, range(90)))


def test_the_best_of_each_test_set_is_bold_unless_all_tie():
    cells = [
        ["a", "9.5 ± 3.0"],
        ["a", "1,010.0"],
        ["b", "7.0"],
        ["b", "7.0"],
        ["c", "2"],
        ["c", "3"],
    ]
    table = Table("t", "T", [["test set", "WER"], *cells], lowest_wins=["WER"])
    assert re.findall(r"\*\*(.*)\*\*", markdown_table(table)) == ["9.5 ± 3.0", "2"]
    assert re.findall(r"textbf\{(.*)\}", latex_table(table)) == [r"9.5 $\pm$ 3.0", "2"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(AWKWARD + "!()گ\n", max_size=12))
def test_a_markdown_reader_gets_each_cell_back_as_text(cell):
    source = markdown_table(Table("t", "T", [["system", "WER"], [cell, "1"]]))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(source)
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in cells for child in children} == {"text"}
    read = ["".join(child.content for child in children) for children in cells]
    assert read == ["system", "WER", cell.replace("\n", " ").strip(), "1", "T."]


def test_the_methods_claim_no_settings_that_were_not_recorded(tmp_path):
    write_report([replace(system("enriched", 2), weights={})], tmp_path)
    text = (tmp_path / "methods.md").read_text("utf-8")
    assert "talk (16 utterances, 8 speakers, 64 words)" in text
    assert not re.search("beam|CTC|tuned|seed|Kneser|variants|permutation", text)


@pytest.mark.parametrize(
    ("option", "name", "claim"),
    [
        ("hf", "owner/w2v@abc", "the CTC acoustic model owner/w2v. Language"),
        ("whisper", "/models/mine", "the Whisper model mine. Language"),
        (None, "owner/any", "the acoustic model owner/any. Language"),
    ],
)
def test_the_methods_name_a_ctc_search_only_for_a_ctc_model(option, name, claim):
    config = {"acoustic": {"name": name}, "decoder": {"engine": "pyctcdecode"}, "lm": {}}
    origin = {"config": config, "options": {"acoustic": option}, "beam_width": 32}
    text = methods([replace(system("ready", 2), provenance=origin)])
    assert claim in text
    assert ("CTC" in text) == ("pyctcdecode" in text) == (option == "hf")
    assert "width of 32" in text
    assert "ships with persenrich" in text
    assert "We built" not in text


def built(lm, wrong, words=50, /, **config):
    result = replace(system(lm, wrong), provenance={"config": config, "corpus_words": words})
    return replace(result, key=f"{lm} 3 {{}}" if wrong == 9 else f"{lm} {wrong}")


def test_the_methods_give_each_swept_corpus_its_own_size():
    big, small = built("baseline", 2, 900, corpus="big.txt"), built("baseline", 3, corpus="a.txt")
    assert "big.txt (900 words), and separately from a.txt (50 words)." in methods([big, small])


@pytest.mark.parametrize(("limit", "is_claimed"), [(2.5, True), (1.01, False), (0, False)])
def test_the_methods_state_a_size_limit_only_if_the_models_keep_to_it(limit, is_claimed):
    recipe = {"reorder": True, "size_limit": limit}
    text = methods([built("baseline", 9), built("enriched", 2, lm=recipe)])
    assert (f"limited to {limit} times" in text) == is_claimed
    assert "0.9p + 0.000001" in text


@pytest.mark.parametrize(
    ("engine", "facts", "whose"),
    [
        ("pyctcdecode", {}, "pyctcdecode"),
        ("fast", {}, "persenrich"),
        ("pyctcdecode", {"ctc_beam_width": 32}, "persenrich"),
    ],
)
def test_the_methods_name_the_scoring_that_a_stored_run_had(engine, facts, whose):
    config = {"decoder": {"engine": engine, "exact": False}}
    origin = {"config": config, "options": {"acoustic": "compact"}} | facts
    assert f"with {whose}'s scoring" in methods([replace(system("ready", 2), provenance=origin)])
