"""The answer in words: which model is best, by how much, and whether that could be chance."""

from collections.abc import Sequence

from asr.lm import perplexity_ratio
from asr.score import Score, compare, unit_of, wer_interval
from persenrich.experiment.report.rows import names_of_test_sets
from persenrich.experiment.results import BASELINE, GREEDY, SystemResult

SIGNIFICANCE = 0.05

_FEWEST_TO_TEST = 6  # A paired test on fewer cannot reach p < 0.05.
_NOTABLE_OVERLAP = 1.0  # percent


def verdicts(systems: Sequence[SystemResult]) -> list[str]:
    """One for each test set on which there are systems to compare, speech first."""
    names = names_of_test_sets(systems)
    speech = [name for name in names if ranked_by_wer(systems, name)]
    found = [_wer_verdict(systems, name) for name in speech]
    found += [_perplexity_verdict(systems, name) for name in names if name not in speech]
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
    notes += [f"{system.name} failed: {system.error}" for system in systems if system.error]
    return list(dict.fromkeys(filter(None, notes)))


def ranked_by_wer(
    systems: Sequence[SystemResult], test_set: str
) -> list[tuple[SystemResult, Score]]:
    scored = [(s, each.score) for s in systems if (each := s.on(test_set)) and each.score]
    return sorted(scored, key=lambda pair: pair[1].wer)


def _rival(ranking: Sequence[SystemResult]) -> int:
    """The place of the winner's baseline, or else of the next system of another kind."""
    best = ranking[0]
    baselines = (at for at, system in enumerate(ranking) if system.key == best.baseline)
    others = (at for at, s in enumerate(ranking) if s.lm not in (best.lm, GREEDY))
    return next(baselines, None) or next(others, 1)


def _wer_verdict(systems: Sequence[SystemResult], test_set: str) -> str:
    ranking = ranked_by_wer(systems, test_set)
    if len(ranking) < 2:
        return ""
    (best, score), (rival, rival_score) = ranking[0], ranking[_rival([s for s, _ in ranking])]
    if score.wer == rival_score.wer:
        return f"On {test_set}, {best.name} and {rival.name} tie at a WER of {score.wer:.1f}."
    paired = compare(rival_score, score)
    is_significant = paired.p_value < SIGNIFICANCE
    text = (
        f"On {test_set}, {best.name} has the lowest WER: {score.wer:.1f}, against "
        f"{rival_score.wer:.1f} for {rival.name}. That is {paired.reduction:.1f}% fewer errors, "
        f"which is {'' if is_significant else 'not '}significant "
        f"(p = {paired.p_value:.2g}, paired over {paired.units} {paired.unit}s)."
    )
    candidates = sum(system.lm not in (BASELINE, GREEDY) for system, _ in ranking)
    if paired.units < _FEWEST_TO_TEST:
        text += f" With so few {paired.unit}s, no difference can be."
    elif is_significant and candidates > 1:
        corrected = min(paired.p_value * candidates, 1)
        text += f" Allowing for {candidates} models tried (Bonferroni), p = {corrected:.2g}."
    if paired.unit == "utterance" and any(each.speaker for each in score.utterances):
        text += " This is about one speaker, and may not hold for others."
    if best.lm == GREEDY:
        text += " No LM helped: check the decoder's weights, and that the corpus suits the speech."
    return text


def _perplexity_verdict(systems: Sequence[SystemResult], test_set: str) -> str:
    measured = [
        (s, each.perplexity) for s in systems if (each := s.on(test_set)) and each.perplexity
    ]
    ranking = sorted(measured, key=lambda pair: pair[1].perplexity)
    if len(ranking) < 2:
        return ""
    (best, own), (rival, other) = ranking[0], ranking[_rival([s for s, _ in ranking])]
    ratio, low, high = perplexity_ratio(own, other)
    text = (
        f"On {test_set}, {best.name} has the lowest perplexity: {own.perplexity:,.1f}, against "
        f"{other.perplexity:,.1f} for {rival.name}. The ratio is {ratio:.3f}"
    )
    if low is None or high is None:
        return f"{text}. There are too few sentences to tell whether that is chance."
    return (
        f"{text} (95% interval {low:.3f} to {high:.3f}), "
        f"which is {'' if high < 1 else 'not '}significant."
    )
