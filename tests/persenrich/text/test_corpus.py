import gzip
import io
import lzma
from pathlib import Path

import pytest
from backports import zstd

import persenrich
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
    "packed.txt.zst": zstd.compress(PLAIN[:5].encode()) + zstd.compress(PLAIN[5:].encode()),
    "wiki_07": f'<doc id="9" title="x">\n{PLAIN}</doc>\n'.encode(),
    "wiki_08": "".join(f'{{"id": "9", "text": "{line}"}}\n' for line in LINES).encode(),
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
        f"NOTE two lines\nof remark\n\nthe second scene\n00:03.000 --> 00:04.000\n{LINES[1]}\n"
    ).encode(),
    "youtube.vtt": (
        "WEBVTT\nKind: captions\n\n00:00:01.000 --> 00:00:02.000\n \n"
        "سلام,<00:00:01.200><c> دوست</c><00:00:01.500><c> من</c>\n\n"
        f"00:00:02.000 --> 00:00:02.010\n{LINES[0]}\n \n\n"
        f"00:00:02.010 --> 00:00:04.000\n{LINES[0]}\nهوا<00:00:03.000><c> سرد است</c>\n"
    ).encode(),
    "film.ass": (
        "[Script Info]\nTitle: a film\n\n[Events]\n"
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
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


@pytest.mark.parametrize(
    ("name", "format"),
    [
        *[("film.srt", "srt"), ("film.vtt", "vtt"), ("film.ass", "ass"), ("said.trn", "trn")],
        *[("trees.conllu", "conllu"), ("rows.jsonl", "jsonl"), ("text", "kaldi")],
        *[("sheet.csv", "csv"), ("voice.tsv", "tsv"), ("wiki_07", "wiki")],
    ],
)
def test_a_file_without_its_suffix_is_refused_with_the_setting_that_reads_it(
    monkeypatch, name, format
):
    def read(**options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAVED[name])))
        return list(read_corpus("-", **options))

    with pytest.raises(InputError, match=f"add format={format},"):
        read()
    assert read(format=format) == LINES


def test_folders_and_globs_read_in_name_order_and_count_what_they_skip(tmp_path, caplog):
    for name, text in {"b.txt": "دو", "a.txt": "یک", ".c.txt": "سه", "d.png": "x"}.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert list(read_corpus(tmp_path)) == ["یک", "دو"]
    assert "skipped 2 files" in caplog.text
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
        ("trees.conllu", b"1 a _ _\n", "line 1: 1 column"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read_corpus(tmp_path / name))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: no such file"):
        list(read_corpus(tmp_path / "absent.txt"))


def read(folder, lines, name="a.txt", **options):
    (folder / name).write_text("\n".join(lines), "utf-8")
    return list(read_corpus(folder / name, **options))


@pytest.mark.parametrize(
    "start",
    [
        *["{} ", "{}. ", "10{}\t", "spk2_utt{} ", "84-1211-000{} ", "9912345678{}\t", "a{}.wav|"],
        *["{},", "(00:0{}.5) ", '<p class="c{}">', "u{} 1 spk 0.0 2.0 "],
        *["جمله{} ", "F{} ", "00:0{} ", "{}.00 9.50 ", "{}.0s -> 9.5s ", "3/4/24, 10:1{} - "],
    ],
)
def test_lines_that_start_with_ids_or_times_are_not_read_as_words(tmp_path, start):
    lines = [start.format(number) + LINES[number % 2] for number in range(1, 7)]
    with pytest.raises(InputError, match=r"a\.txt: looks like"):
        read(tmp_path, lines)
    assert read(tmp_path, lines, format="text") == lines


@pytest.mark.parametrize(
    "lines",
    [
        ["PS5 گران شد", "A52 ارزان شد"],
        ["MP3 را پخش کن"],
        [f"{number} کتاب" for number in (3, 9, 2, 5, 8)],
        [f"{year} سال سردی بود" for year in range(1391, 1399)],
        ["250,000 تومان شد", "12,500 تومان ماند", "3,000 تومان کم است"],
        ["09120000000 را بگیر"],
        ["از 3 --> 4 رفت", "خوب شد"],
        ["@ali سلام", "@sara_1 خوبی", "@x9 بیا"],
        ["we left, then came back", "it's twenty-two", "yes (really)"],
        ["\tبند اول", "\tبند دوم"],
        ["4500000 ریال کم شد", "9000000 تومان ماند", "17000000 تومان رفت"],
        [f"1399-11-{day} برف آمد" for day in range(11, 19)],
        [f"{day} مهر کلاس داریم" for day in range(1, 9)],
        ["09120000001 را بگیر", "02100000002 اشغال است", "09350000003 خاموش بود"],
        ["Nokia برگشت", "Sony گران شد", "LG رفت", "Xiaomi آمد", "Galaxy فروخت", "Covid-19 رفت"],
        ["1. در را ببند", "2. چراغ را بزن", "3. بنشین"],
        ["2nd prize is hers", "3rd prize is his", "10kg is heavy"],
        ["half-baked ideas fail", "long-term plans work", "well—we tried"],
        ["چاپ دوم (1388)", "چاپ سوم (1391)"],
        ["PDFها", "SMSهای تازه"],
    ],
)
def test_odd_but_plain_text_loses_nothing(tmp_path, lines):
    assert read(tmp_path, lines) == lines


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a.tsv", ["7\t{}\tx"]),
        ("a.csv", ['7,"{}",x']),
        ("a.csv", ["number;remark;kind", "7;{};x"]),
        ("a.csv", ["Remarks;;", "ردیف;نظر;نوع", "7;{};x"]),
        ("a.txt", ["a7.wav|{}|x"]),
        ("a.txt", ["77012345\t{}"]),
    ],
)
def test_a_column_by_number_with_or_without_a_header(tmp_path, name, rows):
    lines = [*rows[:-1], *(rows[-1].format(line) for line in LINES * 2)]
    assert read(tmp_path, lines, name, column="2") == LINES * 2
    with pytest.raises(InputError, match="choose from column=1"):
        read(tmp_path, lines, name, column="9")


@pytest.mark.parametrize(
    "names", ["ali1 reza2 mina3", "utta uttb uttc uttd utte", "S01 T02", "one two six"]
)
def test_ids_of_other_shapes_are_refused_even_after_blank_lines(tmp_path, names):
    with pytest.raises(InputError, match="format=kaldi"):
        read(tmp_path, [""] * 70 + [f"{name} چای داغ است" for name in names.split()])


@pytest.mark.parametrize(
    ("name", "lines", "column"),
    [
        ("a.txt", ["نوع;نظر", "خوب;{}", "بد;{}"], "نظر"),
        ("a.txt", ["خوب|{}", "بد|{}"], "2"),
        ("a.txt", ["Text", "{}", "{}"], "text"),
        ("a.csv", ["a1|{}", "a2|{}"], "2"),
        ("a.csv", ['a1|"the" x|{}', 'a2|"y|{}'], "3"),
        ("a.csv", ["id, text", '1, "{}"', "id, text", '2, "{}"'], None),
        ("wiki_2020.csv", ["id;text", "1;{}", "2;{}"], None),
        ("wiki_00", ['{{"url": "", "text": "{}"}}'] * 2, None),
        ("a.jsonl", ['{{"text": "{}"}}', '{{"text": NaN}}', '{{"text": "{}"}}'], None),
    ],
)
def test_tables_as_scripts_write_them(tmp_path, name, lines, column):
    text = "چای, داغ است"
    assert read(tmp_path, [line.format(text) for line in lines], name, column=column) == [text] * 2


def test_the_times_of_a_damaged_cue_are_no_words(tmp_path):
    lines = ["1", "00:00:01,000 --> 00:00:02,000", "چای", "", "2", "00:00:03 --> 00:00:04", "آب"]
    assert read(tmp_path, lines, "a.srt") == ["چای\nآب"]


def test_an_encoding_of_bytes_is_unknown(tmp_path):
    with pytest.raises(InputError, match="encoding=base64 is unknown"):
        read(tmp_path, LINES, encoding="base64")


@pytest.mark.parametrize("mark", "?\ufffd")
def test_text_whose_letters_were_lost_is_refused(tmp_path, mark):
    with pytest.raises(InputError, match="garbled"):
        read(tmp_path, [f"{mark * 4} {mark * 3} ok"])


def test_tags_are_left_out_and_counted(tmp_path, caplog):
    lines = ["<s> چای [صدای در] داغ <UNK> است !SIL </s>", "{COUGH} <no speech>", "<<کتاب>> ++um++"]
    assert [line.split() for line in read(tmp_path, lines)] == [["چای", "داغ", "است"], ["<<کتاب>>"]]
    assert "left out 8 tags" in caplog.text


def test_links_to_folders_are_followed_once_and_broken_ones_counted(tmp_path, caplog):
    for folder, line in zip(("corpus", "other"), LINES, strict=True):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text(line, "utf-8")
    for link, target in {"b": "../other", "c": "../other", "d": ".", "e.txt": "nowhere"}.items():
        (tmp_path / "corpus" / link).symlink_to(target)
    assert list(read_corpus(tmp_path / "corpus")) == LINES
    assert "skipped 1 files" in caplog.text


@pytest.mark.parametrize(
    ("saved", "opened"), [("utf-8", "latin-1"), ("utf-8", "cp1256"), ("cp1256", "latin-1")]
)
def test_garbled_text_is_refused(tmp_path, saved, opened):
    with pytest.raises(InputError, match="garbled"):
        read(tmp_path, [line.encode(saved).decode(opened) for line in LINES])


def test_only_persian_passes_where_persian_is_needed(tmp_path):
    persian = (Path(persenrich.__file__).parent / "data/demo/formal.txt").read_text("utf-8")
    path = tmp_path / "a.txt"
    for text in ("the tea is hot", persian[::-1]):
        path.write_text(text, "utf-8")
        assert list(read_paragraphs(path))
        with pytest.raises(InputError, match="not Persian"):
            read_paragraphs(path, persian=True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9", "git lfs"),
        ("a.txt", "<?xml version='1.0'?>\n<seg>چای</seg>", "HTML or XML"),
        ("a.parquet", "PAR1", r"\.parquet file is a binary table"),
        ("a.txt.zst", "چای", "damaged archive"),
        ("a.txt.bz2", "چای", "damaged archive"),
        ("a.srt", "چای داغ است", "no srt cues"),
    ],
)
def test_what_is_not_read_is_named(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, [content], name)
