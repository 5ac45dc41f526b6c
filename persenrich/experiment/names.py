"""Names for test sets and for the files of a run."""

import re
from collections.abc import Sequence
from pathlib import Path

from asr.io.files import format_suffix
from asr.runtime.digests import digest_of

_MAX_NAME_BYTES = 100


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
    return {stem if taken.count(stem) == 1 else source: source for source, stem in stems.items()}


def _stem(path: Path) -> str:
    return path.name[: path.name.lower().rfind(format_suffix(path))]
