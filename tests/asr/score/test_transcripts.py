import pytest

from asr.errors import InputError
from asr.score import Transcript, match_by_id, read_hypotheses, read_references

FORMATS = {
    "a.jsonl": '{"id": "s-1", "text": "سلام دنیا"}\n\n{"id": "s-2", "text": ""}\n',
    "b.JSON": '{"audio_filepath": "s-1", "Text": "سلام دنیا"}\n{"path": "s-2", "text": ""}',
    "a.trn": ";; made by hand\nسلام دنیا (s-1)\n(s-2)\n",
    "trn.txt": "سلام دنیا (s-1) \r\n (s-2)\r\n",
    "text": "\ufeffs-1\tسلام دنیا\ns-2\n",
    "a.csv": "Results\nID;Text\ns-1;سلام دنیا\ns-2;\n",
}


def write(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_transcripts(tmp_path, name):
    path = write(tmp_path, name, FORMATS[name])
    for read in (read_references, read_hypotheses):
        assert [each[:2] for each in read(path)] == [("s-1", "سلام دنیا"), ("s-2", "")]


def test_one_file_may_hold_both_sides(tmp_path):
    path = write(tmp_path, "a.jsonl", '{"text": "a", "pred_text": "b", "speaker": 7}')
    assert read_references(path) == [Transcript("row 1", "a", "7")]
    assert read_hypotheses(path) == [Transcript("row 1", "b", "7")]


def test_trn_ids_name_speakers_and_kaldi_remarks_are_no_ids(tmp_path):
    assert read_references(write(tmp_path, "a.trn", "a (ann_1)"))[0].speaker == "ann"
    kaldi = write(tmp_path, "text", "u1 a (laugh)\nu2 b (laugh)\n")
    assert [each.id for each in read_references(kaldi)] == ["u1", "u2"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("text", "u1 a\nu1 b", "line 2: the id u1 is repeated"),
        ("a.trn", "a (u1)\nb", "line 2: no id"),
        ("a.txt", "", "no transcripts"),
        ("a.jsonl", '{"text": "a", "pred_text": "b"}\n{"text": "c"}', "line 2: no 'pred_text'"),
    ],
)
def test_bad_files_are_refused_by_line(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_hypotheses(write(tmp_path, name, text))


def test_rows_are_matched_by_id_and_none_may_be_missing():
    references = [Transcript("1", "a"), Transcript("2", "b")]
    assert match_by_id(references, references[::-1]) == ["a", "b"]
    with pytest.raises(InputError, match="no hypothesis for 1 of 2 ids, such as 2"):
        match_by_id(references, references[:1])
    with pytest.raises(InputError, match="no reference for 1 of 2 ids"):
        match_by_id(references[:1], references)


@pytest.mark.parametrize(
    ("text", "heard"), [("۱۲ نفر\nسلام دنیا\n\n", ["۱۲ نفر", "سلام دنیا"]), ("\n\n", ["", ""])]
)
def test_bare_lines_pair_with_named_references_by_position(tmp_path, text, heard):
    references = [Transcript("b", "x"), Transcript("a", "y")]
    hypotheses = read_hypotheses(write(tmp_path, "heard.txt", text))
    assert match_by_id(references, hypotheses) == heard
    with pytest.raises(InputError, match="for 4 references"):
        match_by_id(references * 2, hypotheses)


@pytest.mark.parametrize("text", ["من رفتم", "i went"])
def test_a_repeated_id_of_letters_is_not_taken_for_a_word(tmp_path, text):
    references = read_references(write(tmp_path, "said", f"a {text}\nb {text}"))
    with pytest.raises(InputError, match="repeated"):
        match_by_id(references, read_hypotheses(write(tmp_path, "heard", f"a {text}\na {text}")))
