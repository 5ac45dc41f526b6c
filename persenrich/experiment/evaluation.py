"""Measuring language models on test text and test speech."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from asr.score import first_wording
from persenrich.experiment.cache import fingerprint
from persenrich.experiment.models import Baseline, LanguageModel
from persenrich.experiment.results import BASELINE, GREEDY, Measurement, SystemResult
from persenrich.experiment.versions import code_version
from persenrich.text import normalize

if TYPE_CHECKING:
    from persenrich.experiment.speech import Recognizer


@dataclass(frozen=True)
class Evaluation:
    texts: Mapping[str, list[str]] = field(default_factory=dict)  # normalised sentences, by name
    recognizer: "Recognizer | None" = None
    nbest: int = 1  # above 1, the oracle WER of this many hypotheses is measured too

    def compare(self, name: str, model: LanguageModel) -> list[SystemResult]:
        """Greedy decoding if there is speech, the baseline if there is a corpus, and `model`."""
        results = [self.greedy()] if self.recognizer else []
        if model.corpus and not isinstance(model.settings.recipe, Baseline):
            results.append(self.measure(BASELINE, model.baseline()))
        return [*results, self.measure(name, model)]

    def greedy(self) -> SystemResult:
        return SystemResult(self._key(None), GREEDY, measurements=self._recognize(None))

    def measure(self, name: str, model: LanguageModel) -> SystemResult:
        measured = {each.test_set: each for each in self._recognize(model)}
        texts = self._all_texts
        perplexities = model.perplexities(list(texts.values()))
        for (test_set, sentences), perplexity in zip(texts.items(), perplexities, strict=True):
            measured[test_set] = replace(
                measured.get(test_set, Measurement(test_set)),
                perplexity=perplexity,
                overlap=model.overlap(sentences),
            )
        has_baseline = model.corpus and not isinstance(model.settings.recipe, Baseline)
        tuned = self.recognizer and self.recognizer.tuned(model)
        return SystemResult(
            key=self._key(model),
            lm=name,
            baseline=self._key(model.baseline()) if has_baseline else None,
            weights=tuned["weights"] if tuned else {},
            tuning=tuned["trials"] if tuned else [],
            measurements=list(measured.values()),
            **model.summary,
        )

    @cached_property
    def _all_texts(self) -> dict[str, list[str]]:
        """The test texts, and each speech set's transcripts in their first wording."""
        texts = dict(self.texts)
        for name, speech in self.recognizer.sets.items() if self.recognizer else ():
            sentences = (normalize(first_wording(each.text)) for each in speech.references)
            texts[name] = list(filter(None, sentences))
        return {name: sentences for name, sentences in texts.items() if sentences}

    def _key(self, model: LanguageModel | None) -> str:
        parts: list[object] = [model and (model.key, self.texts, self.nbest)]
        if recognizer := self.recognizer:
            parts += [recognizer.key(model), {name: s.key for name, s in recognizer.sets.items()}]
        return fingerprint(parts)

    def _recognize(self, model: LanguageModel | None) -> list[Measurement]:
        if not (recognizer := self.recognizer):
            return []
        # Loaded only if a set is not in the cache.
        decoder = cache(lambda: recognizer.decoder(model) if model else recognizer.greedy_decoder())
        count = self.nbest if model else 1

        def recognize(name: str) -> dict[str, Any]:
            speech = recognizer.sets[name]
            best = [found[0].text for found in recognizer.decode(decoder(), name)]
            oracle = None
            if count > 1:
                lists = zip(best, recognizer.decode(decoder(), name, count), strict=True)
                oracle = speech.scorer.oracle_wer([[b, *(h.text for h in n)] for b, n in lists])
            references = [reference.text for reference in speech.references]
            score = speech.scorer.score(best)
            return Measurement(name, None, None, score, oracle, references, best).to_json()

        measurements = []
        for name, speech in recognizer.sets.items():
            key = fingerprint(
                "errors", recognizer.key(model), name, speech.key, count, code_version(__file__)
            )
            stored = recognizer.workspace.cache.value("scores", key, partial(recognize, name))
            measurements.append(Measurement.from_json(stored))
        return measurements
