"""Tables of word errors, as headings and then cells."""

from collections.abc import Mapping

from asr.score import Score, compare, unit_of, wer_interval

Table = list[list[str]]


def summary_table(scores: Mapping[str, Score]) -> Table:
    """Each system after the first is also tested against the first."""
    first = next(iter(scores.values()))
    headings = ["system", "WER", "95% interval", "any-register WER", "CER", "strict WER"]
    table = [[*headings, "substitutions", "deletions", "insertions", "words"]]
    table[0] += ["errors saved %", "p"] * (len(scores) > 1)
    for name, score in scores.items():
        ends = wer_interval(score)
        interval = "{:.2f}-{:.2f}".format(*ends) if ends else f"too few {unit_of(score)}s"
        line = [name, f"{score.wer:.2f}", interval]
        rates = score.register_wer, score.cer, score.strict_wer
        line += ("" if rate is None else f"{rate:.2f}" for rate in rates)
        line += map(str, score.words)
        if score is not first:
            paired = compare(first, score)
            line += [f"{paired.reduction:.1f}", f"{paired.p_value:.4f}"]
        table.append(line)
    return table


def speaker_table(scores: Mapping[str, Score]) -> Table:
    """The WER of each system for each speaker."""
    systems = [score.by_speaker() for score in scores.values()]
    return [["speaker", "words", *scores]] + [
        [name, f"{own.words.length:,}", *(f"{each[name].wer:.1f}" for each in systems)]
        for name, own in systems[0].items()
    ]


def confusion_table(score: Score, top: int = 20) -> Table:
    lines = [[word.reference, word.hypothesis, str(n)] for word, n in score.confusions(top)]
    return [["reference", "hypothesis", "times"], *lines]
