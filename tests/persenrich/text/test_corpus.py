import gzip
import io
import lzma

import pytest

from asr import InputError
from persenrich.text import read_corpus, read_paragraphs

LINES = ["سلام, دوست من", "هوا سرد است"]
PLAIN = "\n".join(LINES) + "\n"


def conll(*rows):
    return "".join(f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in rows) + "\n"


SAVED = {
    "plain.txt": PLAIN.encode(),
    "windows.TXT": b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n\r\n").encode(),
    "packed.txt.gz": gzip.compress(PLAIN.encode()),
    "packed.txt.xz": lzma.compress(PLAIN.encode()),
    "rows.jsonl": f'{{"text": "{LINES[0]}"}}\n\n{{"id": 2, "Text": "{LINES[1]}"}}'.encode(),
    "sheet.csv": f'id,text\n1,"{LINES[0]}"\n,\n2,{LINES[1]}\n'.encode(),
    "titled.csv": f"My corpus;\n\nID; Text \n1;{LINES[0]}\n2;{LINES[1]}\n".encode(),
    "one_column.csv": f'text\n"{LINES[0]}"\n{LINES[1]}\n'.encode(),
    "voice.tsv": f"path\tsentence\na\t{LINES[0]}\nb\t{LINES[1]}\n".encode(),
    "film.srt": (
        f"1\n00:00:01,000 --> 00:00:02,000\n{LINES[0]}\n\n"
        f"2\n00:00:03,000 --> 00:00:04,000\n{LINES[1]}\n"
    ).encode(),
    "film.vtt": (
        f"WEBVTT\n\ncue-1\n00:01.000 --> 00:02.000 align:start\n{LINES[0]}\n\n"
        f"NOTE two lines\nof remark\n\ncue-2\n00:03.000 --> 00:04.000\n{LINES[1]}\n"
    ).encode(),
    "youtube.vtt": (
        "WEBVTT\nKind: captions\n\n00:00:01.000 --> 00:00:02.000\n \n"
        "سلام,<00:00:01.200><c> دوست</c><00:00:01.500><c> من</c>\n\n"
        f"00:00:02.000 --> 00:00:02.010\n{LINES[0]}\n \n\n"
        f"00:00:02.010 --> 00:00:04.000\n{LINES[0]}\nهوا<00:00:03.000><c> سرد است</c>\n"
    ).encode(),
    "film.ass": (
        "[Script Info]\nTitle: a film\n\n[Events]\nFormat: Layer, Start, End, Style, Name\n"
        + "".join(
            f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{{?}}{line}\n" for line in LINES
        )
        + "Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,{\\p1}m 0 0 l 100 0\n"
    ).encode(),
    "text": f"s1-utt001 {LINES[0]}\ns1-utt002\t{LINES[1]}\n".encode(),
    "said.trn": f"{LINES[0]}(s1-001)\n{LINES[1]}(s1-002)\n".encode(),
    "trees.conllu": (
        "# a comment\n"
        + conll((1, "سلام,"), ("2-3", "دوست"), (2, "x"), (3, "y"), ("3.1", "z"), (4, "من"))
        + conll((1, "هوا"), (2, "سرد"), (3, "است"))
    ).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_paragraphs(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert list(read_corpus(tmp_path / name)) == LINES


@pytest.mark.parametrize("name", ["plain.txt", "film.srt", "trees.conllu", "rows.jsonl"])
def test_standard_input(monkeypatch, name):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAVED[name])))
    assert list(read_corpus("-")) == LINES


def test_folders_and_globs_read_in_name_order_and_count_what_they_skip(tmp_path, caplog):
    for name, text in {"b.txt": "دو", "a.txt": "یک", ".c.txt": "سه", "d.png": "x"}.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert list(read_corpus(tmp_path)) == ["یک", "دو"]
    assert "skipped 1 files" in caplog.text
    assert list(read_corpus(f"{tmp_path}/*.txt")) == ["یک", "دو"]


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    path = tmp_path / "old.txt"
    path.write_bytes("سلام دوست\n".encode(encoding))
    with pytest.raises(InputError, match=r"old\.txt, line 1: .*encoding="):
        list(read_corpus(path))
    assert list(read_corpus(path, encoding)) == ["سلام دوست"]


def test_a_named_column_and_its_line_numbers(tmp_path):
    path = tmp_path / "news.csv"
    path.write_text('id,Body\n1,"الف\nب"\n2,پ\n', "utf-8")
    assert list(read_paragraphs(path, column="body")) == [(2, "الف\nب"), (4, "پ")]
    with pytest.raises(InputError, match="column=NAME"):
        list(read_paragraphs(path))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.txt", b"\n\\data\\\nngram 1=3\n", "ARPA"),
        ("clip.wav", b"RIFF", "audio"),
        ("cut.txt.gz", gzip.compress(PLAIN.encode())[:-9], "damaged"),
        ("rows.jsonl", b'{"text": "a"}\n{"text": ', "line 2"),
        ("rows.jsonl", b'{"body": "a"}', "body with column="),
        ("sheet.csv", b"id,text\n1,a,b\n", "line 2: more cells"),
        ("sheet.csv", b'id,text\n1,"a\n2,b\n', "line 2: a quotation mark"),
        ("trees.conllu", b"1 a _ _\n", "line 1: not a CoNLL row"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read_corpus(tmp_path / name))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: no such file"):
        list(read_corpus(tmp_path / "absent.txt"))


@pytest.mark.parametrize(("numbers", "are_ids"), [(range(1, 7), True), ((3, 9, 2, 5, 8), False)])
def test_only_numbers_that_count_the_lines_are_ids(tmp_path, numbers, are_ids):
    lines = [f"{number} کتاب" for number in numbers]
    (tmp_path / "a.txt").write_text("\n".join(lines), "utf-8")
    assert list(read_corpus(tmp_path / "a.txt")) == (["کتاب"] * 6 if are_ids else lines)


@pytest.mark.parametrize("lines", [["PS5 گران شد", "A52 ارزان شد"], ["طوطی طوطی طوطی"]])
def test_odd_but_plain_text_is_left_as_it_is(tmp_path, lines):
    (tmp_path / "a.txt").write_text("\n".join(lines), "utf-8")
    (tmp_path / "gone.txt").symlink_to("nowhere")
    assert list(read_corpus(tmp_path)) == lines
