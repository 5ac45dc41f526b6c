"""Telling apart the results of separate runs, whose names may show no difference."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from asr.runtime.digests import digest_of

if TYPE_CHECKING:
    from persenrich.experiment.results import Measurement, SystemResult

    Results = list[SystemResult]

# These change no figure.
_INCIDENTAL = ("out", "note", "cache", "memory", "parallel", "embed_audio", "systems")


def named_apart(results: "Results") -> "Results":
    """Each with a name of its own. Only true repeats have names that differ in the seed alone."""
    results = _regrouped(results, lambda result: result.unseeded.name, _with_differences)
    return _regrouped(results, lambda r: r.name, lambda alike: [_keyed(r, r.key) for r in alike])


def sets_apart(results: "Results") -> "Results":
    """Test sets that share a name but not their content are numbered, and so never compared."""
    seen: dict[str, list[object]] = defaultdict(list)

    def name_of(measured: "Measurement") -> str:
        content: object = measured.perplexity and list(measured.perplexity.sentence_tokens)
        if measured.score:
            ids = (each.id for each in measured.score.utterances)
            content = dict(zip(ids, measured.references, strict=False))
        if content not in (alike := seen[measured.test_set]):
            alike.append(content)
        number = alike.index(content) + 1
        return f"{measured.test_set} ({number})" if number > 1 else measured.test_set

    def renamed(result: "SystemResult") -> "SystemResult":
        names = {each.test_set: name_of(each) for each in result.measurements}
        measured = [replace(each, test_set=names[each.test_set]) for each in result.measurements]
        clips = {names[name]: each for name, each in result.clips.items()}
        return replace(result, measurements=measured, clips=clips)

    return list(map(renamed, results))


def _regrouped(
    results: "Results",
    name: Callable[["SystemResult"], str],
    rename: Callable[["Results"], "Results"],
) -> "Results":
    groups = defaultdict(list)
    for result in results:
        groups[name(result)].append(result)
    renamed = {r.key: r for alike in groups.values() if alike[1:] for r in rename(alike)}
    return [renamed.get(result.key, result) for result in results]


def _with_differences(alike: "Results") -> "Results":
    """Named by the numbers that they differ in, as in a sweep, and by a key for the rest."""
    alike = [result for result in alike if not result.error]
    settings = list(map(_settings, alike))
    numbers = [
        key
        for key in dict.fromkeys(key for each in settings for key in each)
        if all(type(each.get(key)) in (int, float, type(None)) for each in settings)
        and len({each.get(key) for each in settings}) > 1
    ]
    named, rests = [], []
    for result, own in zip(alike, settings, strict=True):
        varied = result.varied | {key: str(own.pop(key)) for key in numbers if key in own}
        named.append(replace(result, varied=varied))
        made_of = [result.provenance.get(key) for key in ("inputs", "speech", "versions")]
        rests.append(digest_of([json.dumps([own, made_of], sort_keys=True)]))
    return list(map(_keyed, named, rests)) if len(set(rests)) > 1 else named


def _keyed(result: "SystemResult", key: str) -> "SystemResult":
    return replace(result, varied={**result.varied, "key": key[:6]})


def _settings(result: "SystemResult") -> dict[str, Any]:
    return {
        key: value
        for key, value in _flattened(result.config)
        if value is not None and not key.startswith(_INCIDENTAL) and result.depends_on(key)
    }


def _flattened(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting under its dotted name."""
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
