import numpy as np
import pytest

from asr.decode import Decoder, DecoderSettings, build_decoder, tune_weights
from asr.score import Scorer, Transcript


@pytest.fixture(scope="module")
def speech(sentences, labels, speak):
    clips = [speak(text, labels, 3, 1.5, seed) for seed, text in enumerate(sentences)]
    return clips, Scorer([Transcript(text, text) for text in sentences]).wer


@pytest.mark.parametrize(("engine", "exact"), [("pyctcdecode", True), ("fast", False)])
def test_the_tuned_wer_is_what_the_chosen_engine_then_gets(arpa, labels, speech, engine, exact):
    clips, wer = speech
    settings = DecoderSettings(engine=engine, exact=exact, beam_width=10)
    tuning = tune_weights(labels, arpa, clips, wer, settings)

    def measured(chosen):
        return wer([each.text for each in build_decoder(labels, arpa, chosen).decode_batch(clips)])

    assert tuning.settings.engine == engine
    assert measured(tuning.settings) == tuning.best.wer <= 1.03 * min(t.wer for t in tuning.trials)
    assert tuning.best.wer < measured(settings)
    assert len(tuning.trials) <= 45
    alphas, betas = ({trial[axis] for trial in tuning.surface} for axis in (0, 1))
    assert len(tuning.surface) == len(alphas) * len(betas) == 20


def test_weights_that_were_given_are_kept(arpa, labels, speech):
    settings = DecoderSettings(alpha=0.33, unknown_offset=-7, beam_width=5)
    trials = tune_weights(labels, arpa, *speech, settings).trials
    assert {(trial.alpha, trial.unknown_offset) for trial in trials} == {(0.33, -7)}
    assert len({trial.beta for trial in trials}) > 4


def test_a_set_that_tells_nothing_leaves_the_defaults(arpa, labels):
    settings = DecoderSettings(exact=True)
    tuning = tune_weights(labels, arpa, [np.zeros((0, len(labels)))], lambda texts: 0.0, settings)
    assert tuning.settings.weights == settings.weights


def test_one_lucky_trial_does_not_settle_the_weights(arpa, labels, speech, monkeypatch):
    tried, with_weights = [], Decoder.with_weights
    monkeypatch.setattr(
        Decoder, "with_weights", lambda own, new: tried.append(new) or with_weights(own, new)
    )

    def wer(_texts):
        alpha, beta, *_ = tried[-1]
        is_lucky = len(tried) == 1
        return 49.7 if is_lucky else 50 + 8 * (alpha - 0.85) ** 2 + (beta - 1.5) ** 2 / 5

    tuning = tune_weights(labels, arpa, speech[0][:1], wer, DecoderSettings(exact=True))
    assert tuning.trials[0].alpha == 0.25
    assert tuning.best.alpha == pytest.approx(0.85, abs=0.15)


def test_the_search_starts_lower_for_a_surer_model(arpa, labels, speech, speak):
    def middle(clips):
        surface = tune_weights(labels, arpa, clips, lambda texts: 0.0).surface
        return np.median([trial.alpha for trial in surface])

    assert middle([speak("a cat", labels)]) == 0.5 < 1 < middle(speech[0][:1])
