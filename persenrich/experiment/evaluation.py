"""Measuring language models on test text and test speech."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from persenrich.experiment.decoding import AnySearch
from persenrich.experiment.errors import measure_errors
from persenrich.experiment.models import LanguageModel
from persenrich.experiment.results import BASELINE, GREEDY, Measurement, SystemResult
from persenrich.experiment.speech import Recognizer
from persenrich.experiment.stages import fingerprint
from persenrich.experiment.versions import code_version
from persenrich.experiment.wordings import normalize_wordings


@dataclass(frozen=True)
class Evaluation:
    texts: Mapping[str, list[str]] = field(default_factory=dict)  # normalised sentences, by name
    recognizer: Recognizer | None = None
    nbest: int = 1  # above 1, the oracle WER of this many hypotheses is measured too

    def compare(self, name: str, model: LanguageModel | None) -> list[SystemResult]:
        """Greedy decoding if there is speech, the baseline if there is a corpus, and `model`."""
        results = []
        if self.recognizer and self.recognizer.sets:
            key, measured = self._recognize(self.recognizer.greedy, nbest=1)
            results.append(SystemResult(key, GREEDY, measurements=measured))
        if model and model.has_baseline:
            results.append(baseline := self.measure(BASELINE, model.baseline()))
            results.append(replace(self.measure(name, model), baseline=baseline.key))
        elif model:
            results.append(self.measure(name, model))
        return results

    def measure(self, name: str, model: LanguageModel) -> SystemResult:
        texts, measured = dict(self.texts), {}
        if self.recognizer:
            model, search, tuned = self.recognizer.fitted(model)
        result = SystemResult(fingerprint(model, self.texts), name, **model.summary)
        if self.recognizer and self.recognizer.sets:
            key, errors = self._recognize(search, self.nbest)
            key = fingerprint(result.key, key, self.recognizer.dev)
            result = replace(result, key=key, weights=tuned["weights"], tuning=tuned["trials"])
            measured = {each.test_set: each for each in errors}
            texts |= {each.test_set: _sentences(each.references) for each in errors}
        texts = {test_set: sentences for test_set, sentences in texts.items() if sentences}
        sets = list(texts.values())
        for test_set, perplexity, overlap in zip(
            texts, model.perplexities(sets), model.overlap(sets), strict=True
        ):
            own = measured.get(test_set, Measurement(test_set))
            measured[test_set] = replace(own, perplexity=perplexity, overlap=overlap)
        return replace(result, measurements=list(measured.values()))

    def _recognize(self, search: AnySearch, nbest: int) -> tuple[str, list[Measurement]]:
        """A key for the system, and its errors on each set."""
        assert self.recognizer
        space, sets = self.recognizer.workspace, list(self.recognizer.sets.values())
        stored = [measure_errors(space, search, speech, nbest) for speech in sets]
        key = fingerprint(code_version(__name__), search, sets, nbest)
        return key, list(map(Measurement.from_json, stored))


def _sentences(references: list[str]) -> list[str]:
    return list(filter(None, map(normalize_wordings, references)))
