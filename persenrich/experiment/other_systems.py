"""Other recognisers' transcripts, matched to the test speech. Each must cover whole test sets."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from asr.data import Utterance
from asr.errors import InputError
from asr.io import fields
from asr.io.rows import settings_named
from asr.score import Transcript
from asr.score.pairing import matching_places
from asr.score.transcripts import Layout, hypothesis_file
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.decoding import SpeechSet
from persenrich.experiment.errors import measure_transcripts
from persenrich.experiment.names import short_names
from persenrich.experiment.results import OTHER, SystemResult
from persenrich.experiment.stages import fingerprint
from persenrich.text.language import check_words

Sets = Mapping[str, Sequence[Utterance]]

_log = logging.getLogger(__name__)
_KEYS = {key: f"systems_{key}" for key in ("column", "format", "id_column")}
# Another toolkit may know a clip by its file, and not as the manifest does.
_NAMINGS: dict[str, Callable[[Utterance], str]] = {
    "id": lambda clip: clip.id,
    "absolute path": lambda clip: str(clip.audio.resolve()),
    "file name": lambda clip: clip.audio.name,
    "file name without its suffix": lambda clip: clip.audio.stem,
}


class OtherSystem(NamedTuple):
    name: str
    heard: dict[str, list[str]]  # for each test set that it covers, in the order of its clips

    def measure(self, sets: Mapping[str, SpeechSet]) -> SystemResult:
        measured = [measure_transcripts(sets[name], texts) for name, texts in self.heard.items()]
        key = fingerprint(self.name, self.heard, [sets[name].references for name in self.heard])
        return SystemResult(key, OTHER, measurements=measured, label=self.name)


class OtherFiles(NamedTuple):
    paths: Paths
    layout: Layout

    def read(self, sets: Sets, manifests: Sequence[str]) -> Iterator[OtherSystem]:
        for name, path in short_names(as_sources(self.paths)).items():
            if not sets:
                raise InputError("systems= are transcripts of test speech; give speech=MANIFEST")
            with settings_named(**_KEYS, encoding="text_encoding"):
                heard = _read(path, self.layout, sets, manifests)
            yield OtherSystem(Path(path).name if name == "greedy" else name, heard)


def _read(path: str, layout: Layout, sets: Sets, manifests: Sequence[str]) -> dict[str, list[str]]:
    clips = [clip for each in sets.values() for clip in each]
    known = [
        Transcript(name(clip), clip.text or "") for name in _NAMINGS.values() for clip in clips
    ]
    hypotheses, column, _, rivals = hypothesis_file(path, layout, known)
    check_words(path, (each.text for each in hypotheses))
    heard = _matched(path, hypotheses, sets)
    is_manifest = any(Path(path).resolve() == Path(each).resolve() for each in manifests)
    is_copy = all(texts == [clip.text for clip in sets[name]] for name, texts in heard.items())
    if is_copy and (rivals or (is_manifest and column not in fields.HYPOTHESIS)):
        raise InputError(
            f"{path}: the references would be scored against themselves; "
            "name the field that has the system's words with column="
        )
    return heard


def _matched(path: str, hypotheses: list[Transcript], sets: Sets) -> dict[str, list[str]]:
    given = {each.id for each in hypotheses}
    how, covered = "id", dict(sets)
    for way, naming in _NAMINGS.items():
        if found := {n: clips for n, clips in sets.items() if given & set(map(naming, clips))}:
            how, covered = way, found
            break
    else:
        if len(sets) > 1:
            raise InputError(
                f"{path}: has no id of any test set, so it is unclear which it is of; "
                "give its rows the manifest's ids, or name their field with id_column="
            )
    naming = _NAMINGS[how]
    by_name: dict[str, Utterance] = {}
    for clip in (clip for clips in covered.values() for clip in clips):
        first = by_name.setdefault(naming(clip), clip)
        if (first.audio.resolve(), first.offset) != (clip.audio.resolve(), clip.offset):
            raise InputError(
                f"{path}: {naming(clip)} is the {how} of several clips of {', '.join(covered)}; "
                "give each clip an id of its own, in the manifests and in this file"
            )
    references = [Transcript(name, clip.text or "") for name, clip in by_name.items()]
    places = dict(zip(by_name, matching_places(references, hypotheses, path), strict=True))
    if how != "id":
        _log.info("%s: matched to the clips by their %s", path, how)
    return {
        name: [hypotheses[places[naming(clip)]].text for clip in clips]
        for name, clips in covered.items()
    }
