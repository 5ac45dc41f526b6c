"""Model files of every kind: ARPA, our own npz, and KenLM's binaries."""

import mmap
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Set
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from asr.errors import InputError, require_kenlm
from asr.io.files import PathLike, format_suffix, open_binary, read_lines
from asr.io.outputs import atomic_path, write_text
from asr.lm.archive import read_archive, write_archive
from asr.lm.arpa_reader import read_arpa, read_arpa_counts, read_arpa_words
from asr.lm.arpa_writer import write_arpa
from asr.lm.budget import DEFAULT_MEMORY
from asr.lm.table import KENLM_ORDERS, SPECIAL_WORDS, NgramModel, NgramTable

_FORMAT_VERSION = 1
_STEP = 1 / 64  # Exact both in binary and in the six decimals of an ARPA file.
_KIND = "an n-gram model"
_KENLM_MAGIC, _ZIP_MAGIC = b"mmap lm ", b"PK\3\4"
_BINARY_LAYOUTS = {".bin": "probing", ".binary": "probing", ".klm": "probing", ".trie": "trie"}
_ARPA_SUFFIX = re.compile(r"(\.(arpa?|lm|txt|v?\d+|\d-?g(rams?)?))?")
_BUILT_PROGRAMS = Path(__file__).resolve().parents[2] / ".tools" / "bin"


def write_model(model: NgramModel, path: PathLike) -> None:
    """Write the kind of file that the name says, all or nothing.

    `.npz` is the quickest to read back. `.bin`, `.binary`, `.klm` and `.trie` are KenLM binaries,
    which get a word list beside them. `.arpa`, `.lm`, `.txt` and a name with no suffix are ARPA.
    """
    check_writable(path)
    suffix = Path(path).suffix.lower()
    if suffix == ".npz":
        write_archive(path, _FORMAT_VERSION, model.words, _arrays(model))
    elif suffix in _BINARY_LAYOUTS:
        _write_binary(model, path, _BINARY_LAYOUTS[suffix])
    else:
        write_arpa(model, path)


def write_small(model: NgramModel, path: PathLike) -> None:
    """A compressed npz file, in which rounding moves each probability and backoff by under 2%."""
    table = model.table
    log_prob, backoff = (np.round(x / _STEP) * _STEP for x in (table.log_prob, table.backoff))
    arrays = _arrays(replace(model, table=table._replace(log_prob=log_prob, backoff=backoff)))
    write_archive(path, _FORMAT_VERSION, model.words, arrays, zipfile.ZIP_DEFLATED)


def _arrays(model: NgramModel) -> dict[str, Any]:
    return {"counts": np.array(model.counts), **model.table._asdict()}


def check_writable(path: PathLike) -> None:
    """Refuse now, and not after long work, a kind of file that `write_model` cannot write."""
    suffix = Path(path).suffix.lower()
    if suffix in _BINARY_LAYOUTS:
        find_program("build_binary")
    elif suffix != ".npz" and not _ARPA_SUFFIX.fullmatch(format_suffix(path)):
        raise InputError(
            f"{path}: cannot write a model of that kind; end the name in .arpa (which may be "
            f"compressed, as .arpa.gz), .npz, or KenLM's {', '.join(_BINARY_LAYOUTS)}"
        )


def read_model(
    path: PathLike, *, memory: int | str = DEFAULT_MEMORY, only_words: Set[str] | None = None
) -> NgramModel:
    """The model in an ARPA or npz file, whatever its name. See `read_arpa` for `only_words`."""
    if is_kenlm_binary(path):
        raise InputError(f"{path}: a KenLM binary does not list its n-grams; give its ARPA file")
    if _starts_with(path, _ZIP_MAGIC):
        return read_archive(path, _FORMAT_VERSION, _KIND, _checked_model)
    return read_arpa(path, memory=memory, only_words=only_words)


def is_kenlm_binary(path: PathLike) -> bool:
    return _starts_with(path, _KENLM_MAGIC)


def read_words(path: PathLike) -> list[str]:
    """The vocabulary of any model file, without `<unk>`, `<s>` and `</s>`."""
    if is_kenlm_binary(path):
        return [word for word in _binary_words(path) if word and word not in SPECIAL_WORDS]
    if _starts_with(path, _ZIP_MAGIC):
        return read_archive(path, _FORMAT_VERSION, _KIND, lambda own, _: own[len(SPECIAL_WORDS) :])
    return read_arpa_words(path)


def read_counts(path: PathLike) -> list[int]:
    """The n-grams of each order in an ARPA or npz file, without reading them."""
    if not _starts_with(path, _ZIP_MAGIC):
        return read_arpa_counts(path)
    counts = read_archive(path, _FORMAT_VERSION, _KIND, lambda _, stored: stored["counts"])
    return list(map(int, counts))


def load_kenlm(path: PathLike) -> Any:
    """A `kenlm.Model` of any model file, loaded quietly."""
    require_kenlm(f"give an ARPA file in place of {path}")
    import kenlm

    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    is_binary = is_kenlm_binary(path)
    if not _starts_with(path, _ZIP_MAGIC):
        if not is_binary and Path(path).is_file():
            read_counts(path)  # KenLM would take minutes and gigabytes over a large other text.
        try:
            return kenlm.Model(os.fsencode(path), config)
        except (OSError, UnicodeError) as error:  # The second, from quoting bytes in the first.
            if is_binary:
                raise InputError(
                    f"{path}: KenLM cannot load this binary ({_one_line(str(error))}); "
                    "copy it again, or give its ARPA file"
                ) from None
    # Our reader names the line at fault, or else takes what KenLM will not: an npz, or a preamble.
    model = read_model(path)
    _check_order(model, path)
    with tempfile.TemporaryDirectory() as folder:
        write_arpa(model, plain := Path(folder, "model.arpa"))
        try:
            return kenlm.Model(os.fsencode(plain), config)
        except OSError as error:
            raise InputError(
                f"{path}: KenLM cannot load it ({_one_line(str(error))}); build the model again"
            ) from None


def find_program(name: str) -> str:
    """The path of one of KenLM's programs."""
    if found := shutil.which(name) or shutil.which(name, path=_BUILT_PROGRAMS):
        return found
    raise InputError(
        f"KenLM's {name} is not on the PATH; run scripts/build_kenlm in the persenrich checkout "
        "to build it into .tools/bin, or write an .arpa file"
    )


def word_list_path(binary: PathLike) -> Path:
    return Path(f"{binary}.words")


def _starts_with(path: PathLike, magic: bytes) -> bool:
    if Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir():
        return False  # A pipe cannot be read twice.
    with open_binary(path) as stream:
        return stream.read(len(magic)) == magic


def _check_order(model: NgramModel, path: PathLike) -> None:
    if model.order not in KENLM_ORDERS:
        raise InputError(f"{path}: the order is {model.order}; KenLM needs a model of order 2 to 6")


def _one_line(message: str) -> str:
    return " ".join(message.split())[-200:]


def _write_binary(model: NgramModel, path: PathLike, layout: str) -> None:
    program = find_program("build_binary")
    _check_order(model, path)
    with atomic_path(path) as scratch, tempfile.TemporaryDirectory() as folder:
        write_arpa(model, arpa := Path(folder, "model.arpa"))
        # Writing after the build turns a full disk into an error, where a mapped file would crash.
        command = [program, "-w", "after", "-T", f"{folder}/", layout, str(arpa), str(scratch)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(
                f"{path}: build_binary failed ({_one_line(done.stderr)}); "
                "free space or memory, or write an .arpa file"
            )
        with write_text(word_list_path(path)) as stream:
            stream.writelines(f"{word}\n" for word in model.words[len(SPECIAL_WORDS) :])


def _binary_words(path: PathLike) -> list[str]:
    """A binary ends with its words, from `<unk>` on, unless `build_binary -v` left them out."""
    with (
        Path(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if (start := data.rfind(b"<unk>\0")) >= 0:
            return data[start:].decode(errors="replace").split("\0")
    if word_list_path(path).is_file():
        return [line.strip() for line in read_lines(word_list_path(path))]
    raise InputError(
        f"{path}: has no words in it; list them, one a line, in {word_list_path(path)}"
    )


def _checked_model(words: list[str], stored: Any) -> NgramModel | None:
    """Kernels do not check their indices, so stored ones are checked here."""
    types = np.int32, np.float32, np.int32, np.float32, np.int32
    arrays = zip(NgramTable._fields, types, strict=True)
    table = NgramTable(*(stored[name].astype(kind, copy=False).ravel() for name, kind in arrays))
    model = NgramModel(words, tuple(stored["counts"].tolist()), table)
    nodes, contexts = model.size + 1, model.nodes(model.order).start
    orders = [model.nodes(order) for order in range(1, model.order + 1)]
    is_sound = (
        tuple(words[: len(SPECIAL_WORDS)]) == SPECIAL_WORDS
        and model.counts[:1] == (len(words),)
        and [len(array) for array in table] == [nodes, nodes, nodes, contexts, contexts + 1]
        and table.word.view(np.uint32).max() < len(words)
        and (table.first_child[1:] >= table.first_child[:-1]).all()
        and table.first_child[[0, *(span.start for span in orders)]].tolist()
        == [1, *(span.stop for span in orders)]
        and all(table.suffix[span].view(np.uint32).max(initial=0) < span.start for span in orders)
    )
    return model if is_sound else None
