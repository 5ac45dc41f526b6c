"""The answer in words: which model is best, by how much, and whether that could be chance."""

from collections.abc import Callable, Sequence
from math import isclose
from statistics import fmean, stdev

from asr.score import compare, unit_of, wer_interval
from persenrich.experiment.report.entrants import (
    Entrant,
    entrants,
    mean_ratio,
    names_of_test_sets,
    ranked_by_wer,
)
from persenrich.experiment.report.pairs import pairs_on
from persenrich.experiment.results import BASELINE, GREEDY, OTHER, SystemResult

SIGNIFICANCE = 0.05

_FEWEST_TO_TEST = 6  # A paired test on fewer cannot reach p < 0.05.
_NOTABLE_OVERLAP = 1.0  # percent


def verdicts(systems: Sequence[SystemResult]) -> list[str]:
    """One for each test set on which there are systems to compare, speech first."""
    names, among = names_of_test_sets(systems), entrants(systems)
    speech = [name for name in names if ranked_by_wer(among, name)]
    found = [judge(among, name) for name in speech for judge in (_wer_verdict, _others_verdict)]
    found += [_perplexity_verdict(among, name) for name in names if name not in speech]
    return list(filter(None, found))


def caveats(systems: Sequence[SystemResult]) -> list[str]:
    """What a reader must know before quoting the figures."""
    notes = [system.provenance.get("config", {}).get("note") for system in systems]
    notes += [
        f"{each.test_set} has too few {unit_of(each.score)}s for an interval of the WER."
        for system in systems
        for each in system.measurements
        if each.score and not wer_interval(each.score)
    ]
    if any(system.weights and not system.tuning for system in systems):
        notes.append(
            "The decoder's weights were not tuned. "
            "For a fair comparison give speech_dev=, and each LM gets its own."
        )
    for system in systems:
        notes += [
            f"{each.overlap:.1f}% of the sentences of {each.test_set} are also in the corpus, "
            "or in text given as mix=, domain= or dev=."
            for each in system.measurements
            if each.overlap and each.overlap >= _NOTABLE_OVERLAP
        ]
    if any(each.has_first_wording_perplexity for s in systems for each in s.measurements):
        notes.append("Where a transcript allows several wordings, perplexity is of the first.")
    notes += [
        f"corpus_words={asked} is more than the corpus has, so all its {words:,} words were used."
        for system in systems
        if (asked := system.config.get("corpus_words"))
        and asked > (words := system.provenance.get("corpus_words", asked))
    ]
    notes += [f"{system.name} failed: {system.error}" for system in systems if system.error]
    return list(dict.fromkeys(filter(None, notes)))


def _rival(ranking: Sequence[Entrant]) -> Entrant:
    """The winner's baseline, or else the next system of another kind."""
    others = (each for each in ranking if each.lm not in (ranking[0].lm, GREEDY))
    return ranking[0].baseline(ranking) or next(others, ranking[1])


def _figure(values: Sequence[float]) -> str:
    if len(values) == 1:
        return f"{values[0]:,.1f}"
    return f"{fmean(values):,.1f} ± {stdev(values):,.1f} over {len(values)} seeds"


def _wers(best: Entrant, rival: Entrant, test_set: str) -> str:
    own, other = (_figure([s.wer for s in each.scores(test_set)]) for each in (best, rival))
    return f"{own}, against {other} for {rival.name}"


def _is_tie(best: Entrant, rival: Entrant, test_set: str) -> bool:
    return isclose(best.wer(test_set), rival.wer(test_set))


def _finding(
    best: Entrant, rival: Entrant, test_set: str, correct: Callable[[float], float], tests: str
) -> str:
    """`correct` allows for the number of `tests`, which is empty if there was only one."""
    paired = compare(rival.scores(test_set), scores := best.scores(test_set))
    p, corrected = paired.p_value, correct(paired.p_value)
    seeds = " and allowing for the seeds' spread" * bool(best.runs[1:] or rival.runs[1:])
    claim = "not significant" if p >= SIGNIFICANCE else "significant"
    is_undone = p < SIGNIFICANCE <= corrected
    text = (
        f"{_wers(best, rival, test_set)}. That is {paired.reduction:.1f}% fewer errors, "
        f"which is {claim}{' only on its own' * is_undone} "
        f"(p = {p:.2g}, paired over {paired.units} {paired.unit}s{seeds})."
    )
    if paired.units < _FEWEST_TO_TEST:
        text += f" With so few {paired.unit}s, no difference can be."
    elif p < SIGNIFICANCE and tests:
        text += (
            f" Allowing for {tests}, p = {corrected:.2g}{', which is not significant' * is_undone}."
        )
    if paired.unit == "utterance" and any(each.speaker for each in scores[0].utterances):
        text += " This is about one speaker, and may not hold for others."
    return text


def _wer_verdict(among: Sequence[Entrant], test_set: str) -> str:
    everyone = ranked_by_wer(among, test_set)
    if len(ranking := [each for each in everyone if each.lm != OTHER]) < 2:
        return ""
    best, rival = ranking[0], _rival(ranking)
    if _is_tie(best, rival, test_set):
        wer = best.wer(test_set)
        return f"On {test_set}, {best.name} and {rival.name} tie at a WER of {wer:.1f}."
    scope = "" if best is everyone[0] else " of those that were decoded here"
    models = max(sum(each.lm not in (BASELINE, GREEDY) for each in ranking), 1)
    tests = f"{models} models tried (Bonferroni)" * (models > 1)
    text = f"On {test_set}, {best.name} has the lowest WER{scope}: "
    text += _finding(best, rival, test_set, lambda p: min(p * models, 1), tests)
    if best.lm == GREEDY:
        text += " No LM helped: check the decoder's weights, and that the corpus suits the speech."
    return text


def _others_verdict(among: Sequence[Entrant], test_set: str) -> str:
    """The best of other recognisers against the best of ours."""
    best, *rest = ranked_by_wer(among, test_set)
    if not (rival := next((e for e in rest if (e.lm == OTHER) != (best.lm == OTHER)), None)):
        return ""
    opening = f"On {test_set}, with the other systems,"
    if _is_tie(best, rival, test_set):
        return f"{opening} {best.name} and {rival.name} tie at a WER of {best.wer(test_set):.1f}."
    pairs = pairs_on(among, test_set)
    p = next(e.corrected_p for e in pairs if {e.system, e.against} == {best.name, rival.name})
    tests = f"all {len(pairs)} pairs (Holm)" * (len(pairs) > 1)
    finding = _finding(best, rival, test_set, lambda _: p, tests)
    return f"{opening} {best.name} has the lowest WER: {finding}"


def _perplexity_verdict(among: Sequence[Entrant], test_set: str) -> str:
    measured = (each for each in among if each.perplexities(test_set))
    if len(ranking := sorted(measured, key=lambda each: each.perplexity(test_set))) < 2:
        return ""
    best, rival = ranking[0], _rival(ranking)
    sides = best.perplexities(test_set), rival.perplexities(test_set)
    ratio, low, high = mean_ratio(*sides)
    own, other = (_figure([each.perplexity for each in side]) for side in sides)
    text = (
        f"On {test_set}, {best.name} has the lowest perplexity: {own}, against {other} for "
        f"{rival.name}. The ratio is {ratio:.3f}"
    )
    if low is None or high is None:
        return f"{text}. There are too few sentences to tell whether that is chance."
    return (
        f"{text} (95% interval {low:.3f} to {high:.3f}), "
        f"which is {'' if high < 1 else 'not '}significant."
    )
