"""Telling apart the results of separate runs, whose names may show no difference."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from persenrich.experiment.results import Measurement, SystemResult

    Results = list[SystemResult]

# These change no figure.
_INCIDENTAL = ("out", "note", "cache", "memory", "parallel", "embed_audio", "systems")


def named_apart(results: "Results") -> "Results":
    """Each with a name of its own. Only true repeats have names that differ in the seed alone."""
    results = _regrouped(results, lambda result: result.unseeded.name, _with_numbers)
    results = _regrouped(results, lambda result: result.unseeded.name, _with_setups)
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


def _with_numbers(alike: "Results") -> "Results":
    """Named by the numbers that they differ in, as if those had been swept."""
    settings = list(map(_settings, alike))
    numbers = [
        key
        for key in settings[0]
        if all(type(each.get(key, "")) in (int, float, type(None)) for each in settings)
        and len({each[key] for each in settings}) > 1
    ]
    return [
        replace(r, varied={**r.varied, **{k: str(own[k]) for k in numbers if own[k] is not None}})
        for r, own in zip(alike, settings, strict=True)
    ]


def _with_setups(alike: "Results") -> "Results":
    """Named by a key, if they differ in more than the seed."""
    alike = [result for result in alike if not result.error]
    setups = list(map(_setup, alike))
    if all(own == setups[0] for own in setups):
        return alike
    return [_keyed(r, alike[setups.index(own)].key) for r, own in zip(alike, setups, strict=True)]


def _keyed(result: "SystemResult", key: str) -> "SystemResult":
    return replace(result, varied={**result.varied, "key": key[:6]})


def _setup(result: "SystemResult") -> object:
    """All that decides a result, but for the seed."""
    made_of = [result.provenance.get(key) for key in ("inputs", "speech", "versions")]
    return _settings(result) | {"seed": None}, made_of


def _settings(result: "SystemResult") -> dict[str, Any]:
    return {
        key: value
        for key, value in flattened(result.config)
        if key.partition(".")[0] not in _INCIDENTAL and result.depends_on(key)
    }


def flattened(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting under its dotted name."""
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
