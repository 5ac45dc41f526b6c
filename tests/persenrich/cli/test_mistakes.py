"""What newcomers type and bring gets the right result, or a message that says what to do."""

import json
import shutil
from pathlib import Path

import pytest

from persenrich.syntax import ParserSettings, parse_paragraphs, read_trees

SAVED = "lm=none acoustic=emissions acoustic.path=emissions"
ARABIC = str.maketrans("یک", "يك")


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")


def figures(cli, command):
    return next(iter(json.loads(cli(command, "out=-").out).values()))


def perplexity(cli, arguments):
    cli("perplexity out=table/results.csv", arguments)
    return cli.rows("table")[0]


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("normalize input=formal.txt input=spoken.txt", "input=[a,b]"),
        ("normalize input=formal.txt spoken.txt", "key=[a,b]"),
        ("perplexity text=spoken.txt lm.path=formal.txt", "add lm=external"),
        ("perplexity text=spoken.txt lm=formal.txt", "lm=external lm.path=formal.txt"),
        ("score reference=[formal.txt] hypothesis=spoken.txt", "not a list"),
        ("transcribe audio=a.wav lm=none out=a.csv", ".jsonl"),
        ("normalize input=formal.txt encoding=cp1256", "formal.txt: garbled"),
        ("normalize input=formal.txt format=word", "choose among text, kaldi"),
    ],
)
def test_the_message_has_the_remedy(cli, command, advice):
    assert advice in cli.refusal(command)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("h.jsonl", '{"id": "a", "text": "من رفتم", "asr": "تو رفتم"}'),
        ("h.csv", "id,text,ASR\na,من رفتم,تو رفتم"),
    ],
)
def test_references_are_not_scored_as_their_own_hypotheses(cli, name, text):
    write(name, text)
    command = f"score reference={name} hypothesis={name}"
    assert "column=asr" in cli.refusal(command)
    assert figures(cli, f"{command} column=asr")["wer"] == 50


def test_bare_lines_are_scored_line_by_line(cli):
    write("said.txt", "من به خانه رفتم\nمن آمدم\n\n\n")
    write("heard.txt", "تو به خانه رفتم\n\n")
    scored = figures(cli, "score reference=said.txt hypothesis=heard.txt")
    assert (scored["substitutions"], scored["deletions"], scored["length"]) == (1, 2, 6)


def test_transcripts_as_lines_score_as_the_rows_do(cli, speech):
    command = f"transcribe audio=test.jsonl lm=none {speech()}"
    cli(command, "out=heard.txt")
    cli(command, "out=heard.jsonl")
    write("said.txt", "\n".join(Path("spoken.txt").read_text("utf-8").splitlines()[:18]))
    lines = figures(cli, "score reference=said.txt hypothesis=heard.txt")
    rows = figures(cli, "score reference=test.jsonl hypothesis=heard.jsonl")
    assert lines["wer"] == rows["wer"] > 0


@pytest.mark.parametrize("files", [{"text": "a.wav من رفتم"}, {"a.wav": "", "a.txt": "من رفتم"}])
def test_a_folder_can_be_the_reference(cli, files):
    for name, text in files.items():
        write(f"data/{name}", text)
    write("heard.csv", "File Name;متن\na.wav;من رفت")
    assert figures(cli, "score reference=data hypothesis=heard.csv")["wer"] == 50


@pytest.mark.parametrize("leak", ["mix=spoken.txt", "dev=spoken.txt"])
def test_test_text_in_the_mixture_counts_as_overlap(cli, leak):
    assert float(perplexity(cli, f"corpus=formal.txt text=spoken.txt {leak}")["overlap"]) == 100


def test_a_manifest_as_text_gives_its_first_wording(cli):
    write("clips.jsonl", '{"text": "{ می‌رود / می‌ره } خانه { @ / دیگه }"}')
    assert cli("normalize input=clips.jsonl").out == "می‌رود خانه\n"


def test_normalised_kaldi_text_loses_its_ids_too(cli):
    write("text", "s1-001 من رفتم\ns1-002 تو آمدی\n")
    write("bare.txt", "من رفتم\nتو آمدی\n")
    build = "build lm=baseline normalized=true out=-"
    assert cli(build, "corpus=text").out == cli(build, "corpus=bare.txt").out


def test_a_model_in_arabic_letters_serves_as_it_would_in_persian_ones(cli, speech):
    acoustic = speech()
    cli("normalize input=formal.txt out=clean.txt")
    cli("build corpus=spoken.txt lm=baseline out=persian.arpa")
    write("arabic.arpa", Path("persian.arpa").read_text("utf-8").translate(ARABIC))

    def results(path):
        model = f"lm=external lm.path={path}"
        return (
            perplexity(cli, f"{model} text=spoken.txt")["perplexity"],
            cli(f"build corpus=formal.txt lm=baseline mix={path} out=-").out,
            perplexity(cli, f"{model} mix=clean.txt normalized=true text=clean.txt")["perplexity"],
            cli("transcribe audio=test.jsonl", model, acoustic).out.translate(ARABIC),
        )

    assert results("arabic.arpa") == results("persian.arpa")


def test_a_manifests_transcript_can_be_in_another_column(cli, speech):
    command = f"run lm=none {speech()}"
    rows = map(json.loads, Path("test.jsonl").read_text("utf-8").splitlines())
    write("two.jsonl", "\n".join(json.dumps(r | {"fixed": r["text"], "text": "نه"}) for r in rows))
    cli(command, "speech=test.jsonl out=one")
    cli(command, "speech=two.jsonl text_column=fixed out=two")
    assert cli.rows("two")[0]["wer"] == cli.rows("one")[0]["wer"]


def test_clips_of_one_name_in_two_folders_stay_apart(cli, speech):
    acoustic = speech()
    for number, folder in enumerate(("s1", "s2")):
        write(f"{folder}/a.wav", "")
        Path("emissions", folder).mkdir()
        shutil.copy(f"emissions/clip{number}.npy", f"emissions/{folder}/a.npy")
    rows = list(map(json.loads, cli("transcribe audio=[s1,s2] lm=none", acoustic).out.splitlines()))
    assert [row["audio_filepath"] for row in rows] == ["s1/a.wav", "s2/a.wav"]
    assert rows[0]["pred_text"] != rows[1]["pred_text"]


@pytest.mark.parametrize(
    ("command", "out"),
    [
        (f"transcribe audio=clips {SAVED}", "clips/clip0.txt"),
        (f"transcribe audio=clips {SAVED}", "clips/clip0.wav"),
        (f"transcribe audio=test.jsonl {SAVED}", "emissions/labels.json"),
        (f"transcribe audio=test.jsonl {SAVED}", "emissions/clip0.npy"),
        ("score reference=kaldi hypothesis=heard.trn", "kaldi/text"),
        ("score reference=kaldi hypothesis=heard.trn", "kaldi/spk2utt"),
        ("score reference=kaldi/text hypothesis=heard.trn", "kaldi/wav.scp"),
        ("normalize input=clips", "link.txt"),
    ],
)
def test_no_output_replaces_what_the_command_reads(cli, speech, command, out):
    speech()
    files = {"clips/clip0.wav": "x", "clips/clip0.txt": "من رفتم", "heard.trn": "من رفتم (u1)"}
    files |= {"kaldi/text": "u1 من رفتم", "kaldi/wav.scp": "u1 a.wav", "kaldi/spk2utt": "s u1"}
    for name, text in files.items():
        write(name, text)
    Path("link.txt").symlink_to("clips/clip0.txt")
    before = Path(out).read_bytes()
    status, _, notes = cli.attempt(command, f"out={out}")
    assert status == 1 and f"{out}: is also an input" in notes
    assert Path(out).read_bytes() == before


def test_a_column_is_never_scored_against_itself(cli):
    write("a.csv", "id,text\nx,من رفتم")
    assert "against itself" in cli.refusal("score reference=a.csv hypothesis=a.csv")


def test_kaldi_text_needs_its_format_unless_the_references_have_its_ids(cli):
    write("said.txt", "u1 من رفتم\nu2 تو آمدی")
    write("said.trn", "من رفتم (u1)\nتو آمدی (u2)")
    write("heard.txt", "u2 تو آمدی\nu1 من رفت")
    assert "format=kaldi" in cli.refusal("score reference=said.txt hypothesis=heard.txt")
    for reference in ("said.txt format=kaldi", "said.trn"):
        assert figures(cli, f"score reference={reference} hypothesis=heard.txt")["wer"] == 25


def test_advice_names_the_setting_of_the_file_at_fault(cli):
    write("ids.txt", "u1 من رفتم\nu2 تو آمدی")
    assert "add text_format=kaldi" in cli.refusal("perplexity corpus=formal.txt text=ids.txt")
    assert "add corpus_format=kaldi" in cli.refusal("enrich corpus=ids.txt")
    assert "u1" not in cli("enrich corpus=ids.txt corpus_format=kaldi format=text").out


def test_english_builds_a_baseline_but_is_not_enriched(cli):
    write("english.txt", "we went home\nthey stayed")
    assert "\twent home" in cli("build corpus=english.txt lm=baseline out=-").out
    assert "lm=baseline" in cli.refusal("build corpus=english.txt out=-")


def test_normalised_text_loses_its_tags_too(cli):
    write("tagged.txt", "<s> من [background noise] رفتم </s>\nتو <unk> آمدی\n")
    write("bare.txt", "من رفتم\nتو آمدی\n")
    build = "build lm=baseline normalized=true out=-"
    assert cli(build, "corpus=tagged.txt").out == cli(build, "corpus=bare.txt").out


def test_parse_and_build_see_the_same_trees(cli):
    text = "او نامهٔ دیروز را خواند. خانه‌ی آمد. کتابِ رفت."
    write("a.txt", text)
    cli("parse input=a.txt out=a.conllu")
    parsed = [(tree.ezafe, tree.heads) for tree in read_trees("a.conllu")]
    (trees,) = parse_paragraphs([text], ParserSettings())
    assert [(tree.ezafe, tree.heads) for tree in trees] == parsed
    assert [ezafe[0] for ezafe, _ in parsed[1:]] == [True, True]
