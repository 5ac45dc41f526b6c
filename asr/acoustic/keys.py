"""Parts of cache keys: for clips, by their sound alone, and for the code that hears them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from asr.data.audio import refuse_clips
from asr.data.utterance import Utterance
from asr.errors import InputError
from asr.runtime.digests import digest_of, file_digest

_PACKAGE = Path(__file__).parents[1]
# All others count, so that a new module cannot be forgotten.
_NO_PART_IN_EMISSIONS = frozenset(
    {"__init__", "augment", "cache", "examples", "fit", "hub", "keys", "load", "saved", "train"}
)


@cache
def code_digest(*also: str) -> str:
    """Changes with the source that turns audio into emissions, and with the modules `also`."""
    left_out = _NO_PART_IN_EMISSIONS.difference(also)
    files = [*_PACKAGE.glob("acoustic/*.py"), *_PACKAGE.glob("data/audio*.py")]
    return digest_of([file_digest(file) for file in sorted(files) if file.stem not in left_out])


def clip_keys(utterances: Sequence[Utterance]) -> list[str]:
    """A digest of each utterance's file and segment. All missing files are named at once."""
    digests: dict[Path, str] = {}
    faults = []
    for path in dict.fromkeys(utterance.audio for utterance in utterances):
        try:
            digests[path] = file_digest(path)
        except InputError as error:
            faults.append(str(error))
    refuse_clips(faults)
    return [digest_of([digests[clip.audio], clip.offset, clip.duration]) for clip in utterances]
