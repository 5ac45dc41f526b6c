import numpy as np
import pytest

from asr.decode import DecoderSettings, build_decoder, tune_weights
from asr.score import Scorer, Transcript


@pytest.fixture(scope="module")
def speech(sentences, labels, speak):
    clips = [speak(text, labels, 3, 1.5, seed) for seed, text in enumerate(sentences)]
    return clips, Scorer([Transcript(text, text) for text in sentences]).wer


@pytest.mark.parametrize("engine", ["pyctcdecode", "fast"])
def test_the_tuned_wer_is_what_the_chosen_engine_then_gets(arpa, labels, speech, engine):
    clips, wer = speech
    settings = DecoderSettings(engine=engine, beam_width=10)
    tuning = tune_weights(labels, arpa, clips, wer, settings)

    def measured(chosen):
        return wer([each.text for each in build_decoder(labels, arpa, chosen).decode_batch(clips)])

    assert tuning.settings.engine == engine
    assert measured(tuning.settings) == tuning.best.wer == min(t.wer for t in tuning.trials)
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
    tuning = tune_weights(labels, arpa, [np.zeros((0, len(labels)))], lambda texts: 0.0)
    assert tuning.settings.weights == DecoderSettings().weights
