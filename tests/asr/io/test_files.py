import csv
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr import InputError
from asr.io import files
from asr.io.files import read_lines
from asr.io.outputs import write_text
from asr.io.tables import read_table


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_text(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.txt", "old")]


def test_the_suffix_chooses_compression(tmp_path):
    with write_text(tmp_path / "new" / "out.txt.gz") as stream:
        stream.write("سلام\n")
    assert gzip.decompress((tmp_path / "new" / "out.txt.gz").read_bytes()) == "سلام\n".encode()


def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_CHARS", 10)
    (tmp_path / "long.txt").write_text("short\n" + "x" * 99)
    with pytest.raises(InputError, match="line 2: over 10 characters"):
        list(read_lines(tmp_path / "long.txt"))


def test_unpaired_quotes_in_a_tsv_are_text(tmp_path):
    (tmp_path / "voice.tsv").write_text('path\tsentence\na\t"one\nb\ttwo"\n')
    rows = [row["sentence"] for _, row in read_table(tmp_path / "voice.tsv", ["sentence"])]
    assert rows == ['"one', 'two"']


cells = st.text(alphabet='ab ,;"\n', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(cells, cells), max_size=4), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_saves_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("table") / "sheet.csv"
    rows = [(first.replace("\n", " "), second) for first, second in rows]
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows([("ID", "Text"), *rows])
    assert [tuple(row.values()) for _, row in read_table(path, ["text"])] == rows


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    path = tmp_path / "out.txt"
    path.touch(0o600)
    with write_text(path) as stream:
        stream.write("new")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (0o600, "new")
