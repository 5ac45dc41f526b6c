"""Results with chosen errors, and no recogniser behind them."""

from dataclasses import replace
from functools import cache

from asr.lm import encode_sentences, estimate, measure_perplexity
from asr.score import Scorer, Transcript
from persenrich.experiment.results import Measurement, SystemResult

SAID = "من کتاب را خواندم"
MARKUP = "</script><img src=x onerror=alert(1)>"
# Each of these signs means something to LaTeX, Markdown or HTML.
AWKWARD = r"[a]*_b_* `c` | $d$ \input{e} 5% #f ~^ &amp; <i> --"


@cache
def _perplexity(repeats):
    model = estimate(encode_sentences([SAID] * repeats + ["او آمد"] * 9), 3)
    return measure_perplexity(model, [SAID] * 16)


def system(lm, wrong, order=3, test_set="talk", **varied):
    """Sixteen utterances of eight speakers, of which the first `wrong` have one error."""
    references = [Transcript(f"u{n}", SAID, f"s{n % 8}") for n in range(16)]
    heard = ["من کباب را خواندم"] * wrong + [SAID] * (16 - wrong)
    is_model = lm not in ("none", "other")
    measured = Measurement(
        test_set,
        _perplexity(17 - wrong) if is_model else None,
        score=Scorer(references).score(heard),
        references=[SAID] * 16,
        hypotheses=heard,
    )
    result = SystemResult(f"{lm} {order} {varied}", lm, measurements=[measured])
    if not is_model:
        return result
    return replace(
        result,
        order=order,
        baseline=None if lm == "baseline" else f"baseline {order} {{}}",
        varied={key: str(value) for key, value in varied.items()},
        ngrams=[100 - wrong] * order,
        weights={"alpha": 0.5, "beta": 1.0},
    )


def other(name, wrong, test_set="talk"):
    return replace(system("other", wrong, test_set=test_set), key=name, label=name)
