"""What kind of file a name stands for."""

import re
from pathlib import Path

from asr.errors import InputError
from asr.io.files import COMPRESSORS, PathLike, format_suffix

# Each value of format=, with the suffixes that mean it.
FORMATS = {
    "text": (),
    "kaldi": (),
    "trn": (".trn",),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "srt": (".srt",),
    "vtt": (".vtt",),
    "ass": (".ass", ".ssa"),
    "conllu": (".conllu", ".conll", ".conllx"),
    "wiki": (),
}
WITH_COLUMNS = ("csv", "tsv", "jsonl")
SUBTITLES = ("srt", "vtt", "ass")

_BY_SUFFIX = {suffix: name for name, suffixes in FORMATS.items() for suffix in suffixes}
_WIKIEXTRACTOR_NAME = re.compile(r"wiki_\d+")
_UNREAD = {
    "an audio or video file; give text": ".wav .flac .mp3 .ogg .opus .m4a .aac .mp4 .webm .mkv",
    "a language model; give text, or use it with lm=external lm.path=FILE": (
        ".arpa .klm .binary .trie .bin .fst .npz"
    ),
    "an office document or a book; save it as plain text": ".docx .doc .odt .rtf .pdf .epub .pptx",
    "a spreadsheet; save it as CSV": ".xlsx .xlsm .xls .ods",
    "a binary table; save it as CSV or JSONL": (
        ".parquet .arrow .feather .pkl .pickle .npy .h5 .sqlite .db"
    ),
    f"an archive; unpack it, or pack each file as {', '.join(COMPRESSORS)}": (
        ".zip .tar .tgz .rar .7z .lz4 .lzma .br .z"
    ),
    "markup; extract its text first": ".html .htm .xhtml .xml .sgml .tmx .warc .wet",
    "a kind of subtitle that is not read; convert it to .srt": ".sub .sbv .smi .ttml .dfxp .lrc",
    "a timed transcript that is not read; convert it to trn or JSONL": (
        ".stm .ctm .textgrid .eaf .trs .rttm"
    ),
}
_WHY_UNREAD = {suffix: why for why, suffixes in _UNREAD.items() for suffix in suffixes.split()}


def named_format(path: PathLike) -> str | None:
    """The format that a file's name says it has. `.txt` says nothing, as tools use it for all."""
    is_wiki = _WIKIEXTRACTOR_NAME.fullmatch(Path(path).stem)
    return _BY_SUFFIX.get(format_suffix(path), "wiki" if is_wiki else None)


def format_of(path: PathLike, given: str | None = None) -> str | None:
    """The format by name, or else the one that the user has `given`."""
    if given is not None and given not in FORMATS:
        raise InputError(f"format={given} is unknown; choose among {', '.join(FORMATS)}")
    if why := _WHY_UNREAD.get(suffix := format_suffix(path)):
        raise InputError(f"{path}: a {suffix} file is {why}")
    return named_format(path) or given
