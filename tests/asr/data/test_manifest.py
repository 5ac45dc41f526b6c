import json

import pytest

from asr.data import Utterance, read_manifest
from asr.errors import InputError


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder / next(iter(files))


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_nemo_rows_keep_their_order_segments_and_extra_fields(tmp_path):
    rows = [
        {"audio_filepath": "b.wav", "duration": 2, "text": "سلام", "speaker": 7, "mood": "calm"},
        {"audio_filepath": "a.wav", "offset": 0, "duration": 2, "text": ""},
        {"audio_filepath": "a.wav", "offset": 2.5, "duration": 1},
    ]
    utterances = read_manifest(write(tmp_path, {"m.jsonl": jsonl(*rows)}))
    assert utterances == [
        Utterance("b.wav", tmp_path / "b.wav", "سلام", "7"),
        Utterance("a.wav", tmp_path / "a.wav", "", None, 0, 2),
        Utterance("a.wav@2.5", tmp_path / "a.wav", None, None, 2.5, 1),
    ]
    assert [utterance.row for utterance in utterances] == rows


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test.tsv", 'client_id\tpath\tsentence\tup_votes\ns\ta.mp3\t"yes, he said\t2\n'),
        ("m.csv", 'file_name,transcription,speaker\na.mp3,"""yes, he said",s\n'),
        (
            "M.CSV",
            '\ufeffMy clips\r\n\r\nPath; Text ;Speaker\r\n;;\r\na.mp3;"""yes, he said";s\r\n',
        ),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, text):
    path = write(tmp_path, {name: text, "clips/a.mp3": ""})
    assert read_manifest(path) == [
        Utterance("a.mp3", tmp_path / "clips/a.mp3", '"yes, he said', "s")
    ]


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("Start Time,End Time", "1.5,4"),
        ("begin,stop", "1.5,4"),
        ("start_ms,end_ms", "1500,4000"),
        ("startTime,duration (s)", "1.5,2.5"),
        ("start,end", "0:00:01.5,0:00:04"),
    ],
)
def test_the_usual_names_of_segment_times(tmp_path, header, times):
    (clip,) = read_manifest(write(tmp_path, {"m.csv": f"path,{header}\na.wav,{times}\n"}))
    assert (clip.offset, clip.duration) == (1.5, 2.5)


def test_windows_paths(tmp_path):
    path = write(tmp_path, {"m.csv": "path\nwav\\a.wav\n"})
    assert read_manifest(path)[0].audio == tmp_path / "wav" / "a.wav"


def test_a_kaldi_folder_with_segments(tmp_path):
    files = {
        "wav.scp": "talk my talk.wav\n",
        "segments": "u1 talk 0 1.5\nu2 talk 1.5 -1\n",
        "text": "u2\nu1 two words\n",
        "utt2spk": "u1 s\nu2 s\n",
    }
    assert (
        read_manifest(write(tmp_path, files))
        == read_manifest(tmp_path)
        == [
            Utterance("u1", tmp_path / "my talk.wav", "two words", "s", 0, 1.5),
            Utterance("u2", tmp_path / "my talk.wav", "", "s", 1.5, None),
        ]
    )


def test_a_folder_of_clips_and_one_clip(tmp_path):
    files = {"b.M4A": "", "b.txt": "\ufefftwo\r\nlines\r\n", "a/c.wav": "", "._b.wav": ""}
    clip = Utterance("b.M4A", tmp_path / "b.M4A", "two lines")
    assert read_manifest(write(tmp_path, files)) == [clip]
    assert read_manifest(tmp_path) == [Utterance("a/c.wav", tmp_path / "a/c.wav"), clip]
    with pytest.raises(InputError, match=r"c\.wav: no transcript"):
        read_manifest(tmp_path, need_text=True)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"m.jsonl": "\n"}, "no utterances"),
        ({"m.jsonl": jsonl({"text": "a"})}, "line 1: no audio file"),
        ({"m.jsonl": jsonl({"audio": ["a.wav"]})}, "'audio' is not text"),
        ({"m.jsonl": jsonl({"audio": "a.wav"}, {"audio": "a.wav"})}, "line 2: a.wav is listed"),
        ({"m.jsonl": jsonl({"audio": "a.wav", "offset": -1})}, "offset is '-1'"),
        ({"m.csv": "path;offset\na.wav;0:03\n"}, "line 2: offset is '0:03'"),
        ({"m.csv": "path,start,end\na.wav,3,2\n"}, "ends at 2 s but starts at 3 s"),
        ({"m.csv": "a.wav,hello\n"}, "add a header row"),
        ({"m.csv": "id,path,t0\nx,a.wav,0\ny,./a.wav,4\n"}, "line 3: y is the same stretch"),
        ({"wav.scp": "a sox a.sph -t wav - |\n"}, "commands are never run"),
        ({"wav.scp": "a a.wav\n", "text": "a yes\nb no\n"}, "line 2: b has no audio"),
        ({"wav.scp": "a a.wav\n", "segments": "u b 0 1\n"}, "a recording of wav.scp"),
    ],
)
def test_faults_are_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_manifest(write(tmp_path, files))


@pytest.mark.parametrize(
    ("names", "times"),
    [
        ("onset,offset", "1.5,4"),
        ("beg,end", "00:01.5,00:04.0"),
        ("start,length", "1.5,2.5"),
        ("start_offset,end_offset", "1.5,4"),
        ("Begin Time - ss.msec,End Time - ss.msec", "1.5,4"),
        ("clip_start_milliseconds,clip_end_milliseconds", "1500,4000"),
        ("زمان شروع,زمان پایان", "1.5,4"),
    ],
)
def test_segment_times_as_other_tools_name_them(tmp_path, names, times):
    (tmp_path / "m.csv").write_text(f"path,{names}\na.wav,{times}", "utf-8")
    (clip,) = read_manifest(tmp_path / "m.csv")
    assert (clip.offset, clip.duration) == (1.5, 2.5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("wav,duration,start,stop,text\na.wav,1.0,16000,32000,x", "give times in seconds"),
        ("wav,reference,transcription\na.wav,said,heard", "column=reference"),
        ("id,wav,start,end,dur,text\nx,a.wav,1.1,3.3,,x\ny,a.wav,1.1,,2.2,x", "same stretch"),
    ],
)
def test_rows_that_would_be_misread_are_refused(tmp_path, rows, message):
    (tmp_path / "m.csv").write_text(rows)
    with pytest.raises(InputError, match=message):
        read_manifest(tmp_path / "m.csv", need_text=True)
