"""Names for test sets and for the files of a run."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from asr.io.files import format_suffix
from asr.runtime.digests import digest_of

_MAX_NAME_BYTES = 100
_FOLDERS = re.compile(r"(?<![^\s=\[,('])/(?:[^/:,\s][^/:,]*(?<!\s)/)+(?=[^/\s])")


def file_name(label: str) -> str:
    """`label` as a safe file name. Labels that differ give names that differ."""
    spaced = label.replace(" ", "_")
    name = re.sub(r"[^\w=,.+-]", "_", spaced).lstrip(".")
    name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return name if name == spaced else f"{name}-{digest_of([label])[:6]}"


def short_names(sources: Sequence[str]) -> dict[str, str]:
    """Each source by its name without folder or suffix, or by its path if that is not unique."""
    stems = {source: _stem(Path(source)) or source for source in sources}
    taken = list(stems.values())
    alike = [source for source, stem in stems.items() if taken.count(stem) > 1]
    names = stems | dict(zip(alike, without_shared_folders(alike), strict=True))
    if len(set(names.values())) < len(names):
        names |= {source: source for source in alike}
    return {name: source for source, name in names.items()}


def without_folders(text: str) -> str:
    """A path or a message, with only the last part of each absolute path."""
    return _FOLDERS.sub("…/", text)


def without_shared_folders(texts: Sequence[str]) -> list[str]:
    """Those that are absolute paths lose the folders that they all lie in, if they stay apart."""
    folders = [text[: text.rfind("/") + 1] for text in texts if text.startswith("/")]
    shared = os.path.commonprefix(folders)  # noqa: RUF071
    short = [text.removeprefix(shared[: shared.rfind("/") + 1]) or text for text in texts]
    return short if len(set(short)) == len(set(texts)) else list(texts)


def _stem(path: Path) -> str:
    return path.name[: path.name.lower().rfind(format_suffix(path))]
