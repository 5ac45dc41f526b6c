import pytest

from asr.errors import InputError
from asr.score import Transcript, match_by_id, read_hypotheses, read_references
from asr.score.transcripts import Layout, hypothesis_file

FORMATS = {
    "a.jsonl": '{"id": "s-1", "text": "سلام دنیا"}\n\n{"id": "s-2", "text": ""}\n',
    "b.JSON": '{"audio_filepath": "s-1", "Text": "سلام دنیا"}\n{"path": "s-2", "text": ""}',
    "a.trn": ";; made by hand\nسلام دنیا (s-1)\n(s-2)\n",
    "trn.txt": "سلام دنیا (s-1 -4210) \r\n (s-2)\r\n",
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
        assert [each[:2] for each in read(path, format="trn" if "txt" in name else None)] == [
            ("s-1", "سلام دنیا"),
            ("s-2", ""),
        ]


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
        ("a.jsonl", '{"text": "a", "pred_text": "b"}\n{"text": "c"}', "line 2: has no 'pred_text'"),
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


def test_ids_in_the_text_are_not_scored_as_words(tmp_path):
    references = [Transcript("a", "i went"), Transcript("b", "we came")]
    with pytest.raises(InputError, match="format=kaldi"):
        match_by_id(references, read_hypotheses(write(tmp_path, "heard", "b we came\na i went")))


def test_lines_are_not_paired_with_ids_that_have_two_orders(tmp_path, caplog):
    heard = read_hypotheses(write(tmp_path, "heard.txt", "x\ny\nz"))
    with pytest.raises(InputError, match="10 before 2"):
        match_by_id([Transcript(name, "x") for name in ("1", "10", "2")], heard)
    assert match_by_id([Transcript(name, "x") for name in ("1", "2", "10")], heard) == [*"xyz"]
    assert "by position" in caplog.text


@pytest.mark.parametrize(
    "header", ["Reference,Prediction", "ground truth,text", "sentence,hyp", "ref_text,pred_str"]
)
def test_the_usual_names_of_both_columns(tmp_path, header):
    path = write(tmp_path, "a.csv", f"{header}\na b,a c")
    assert (read_references(path)[0].text, read_hypotheses(path)[0].text) == ("a b", "a c")


@pytest.mark.parametrize("header", ["sentence,transcription", "text,whisper", "reference,other"])
def test_hypotheses_are_not_guessed_among_two_fields(tmp_path, header):
    path = write(tmp_path, "a.csv", f"{header}\na b,a c")
    name = header.partition(",")[2]
    with pytest.raises(InputError, match=f"column={name}"):
        read_hypotheses(path)
    assert read_hypotheses(path, column=name) == read_hypotheses(path, column="2")


@pytest.mark.parametrize("header", [",clip,text", "n,clip,text"])
def test_a_field_of_any_name_that_tells_rows_apart_pairs_them(tmp_path, header):
    said = write(tmp_path, "r.csv", f"{header}\n0,k7,a\n1,k3,b")
    heard = write(tmp_path, "h.csv", f"{header}\n0,k3,b\n1,k7,a")
    assert match_by_id(read_references(said), read_hypotheses(heard)) == ["a", "b"]


def test_subtitles_are_one_utterance_however_their_cues_break(tmp_path):
    cue = "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n"
    path = write(tmp_path, "a.srt", cue.format(1, "<i>we\nwent</i>") + cue.format(2, "home"))
    assert [each.text for each in read_references(path)] == ["we went home"]


SAID = ["we went home early", "the tea is hot", "my bus came late", "she reads old books"]


@pytest.mark.parametrize("ids", [["row 1", "row 2", "row 3", "row 4"], "0123"])
def test_rows_that_are_plainly_in_another_order_are_refused(ids):
    def rows(texts):
        return list(map(Transcript, ids, texts))

    with pytest.raises(InputError, match="hypothesis 1 has the words of reference 2"):
        match_by_id(rows(SAID), rows(SAID[1:] + SAID[:1]))
    for poor in ([SAID[0]] * 4, ["a b c", "d e f", "g h i", ""]):
        assert match_by_id(rows(SAID), rows(poor)) == poor


def test_a_few_numbered_lines_in_both_files_are_not_scored_with_their_numbers(tmp_path):
    path = write(tmp_path, "a.txt", "1 we went\n2 they came")
    references = read_references(path)
    with pytest.raises(InputError, match="format=kaldi"):
        hypothesis_file(path, Layout(), references)
    assert hypothesis_file(path, Layout(format="text"), references).transcripts == references
    assert hypothesis_file(path, Layout(), [Transcript("a", "one we went")]).transcripts


def test_a_column_by_number_is_known_by_its_name(tmp_path):
    path = write(tmp_path, "a.csv", "id,sentence,mine\nu1,a b,a c")
    assert hypothesis_file(path, Layout(column="2")).column == "sentence"


def test_a_kaldi_folder_is_scored_without_its_audio(tmp_path):
    for name, text in {"text": "u a b", "wav.scp": "u sox u.sph - |", "utt2spk": "u ann"}.items():
        write(tmp_path, name, text)
    assert read_references(tmp_path) == [Transcript("u", "a b", "ann")]


def test_rows_as_pandas_and_hugging_face_write_them(tmp_path):
    lone = write(tmp_path, "a.csv", 'text\n""\na b\n')
    assert [each.text for each in read_hypotheses(lone)] == ["", "a b"]
    rows = write(tmp_path, "a.jsonl", '{"audio": {"path": "a.wav"}, "label": "a", "pred": "b"}')
    assert read_references(rows) == [Transcript("a.wav", "a")]
    with pytest.raises(InputError, match="has no 'pred' among id;"):
        read_hypotheses(write(tmp_path, "b.jsonl", '{"id": 1, "pred": NaN}'))


@pytest.mark.parametrize("ids", [("907", "42"), ("Tehran", "Yazd")])
def test_a_file_named_text_whose_first_words_may_be_ids_needs_a_format(tmp_path, ids):
    path = write(tmp_path, "text", "".join(f"{name} باران آمد\n" for name in ids))
    with pytest.raises(InputError, match="format=kaldi"):
        read_references(path)
    assert read_references(path, format="kaldi") == [Transcript(name, "باران آمد") for name in ids]


def test_a_copy_of_the_references_is_not_scored_in_place_of_a_nested_result(tmp_path):
    path = write(tmp_path, "a.jsonl", '{"text": "we went", "result": {"best": "he left"}}')
    references = [Transcript("row 1", "we went")]
    with pytest.raises(InputError, match="'text' is a copy of the references, and 'result'"):
        hypothesis_file(path, Layout(), references)
    assert hypothesis_file(path, Layout(column="text"), references).transcripts == references
