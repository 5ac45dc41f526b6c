"""Names for clips that depend on their sound alone."""

from collections.abc import Sequence
from pathlib import Path

from asr.data.audio import refuse_clips
from asr.data.utterance import Utterance
from asr.errors import InputError
from asr.runtime.digests import digest_of, file_digest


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
