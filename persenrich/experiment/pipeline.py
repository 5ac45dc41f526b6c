"""The stages in order. `prepare` runs them, and each command goes on from what it gives."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap

from asr.acoustic import SavedEmissions
from asr.data import Utterance
from asr.decode import Hypothesis
from asr.errors import InputError, require_kenlm
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.detection import only_speech
from persenrich.experiment.evaluation import Evaluation
from persenrich.experiment.keys import Keys
from persenrich.experiment.models import LanguageModel, TrainingText
from persenrich.experiment.names import short_names
from persenrich.experiment.options import acoustic_model, is_whisper
from persenrich.experiment.other_systems import OtherFiles
from persenrich.experiment.results import BASELINE, GREEDY, Clip, SystemResult
from persenrich.experiment.speech import Recognizer
from persenrich.experiment.transcripts import Transcription

_log = logging.getLogger(__name__)


def prepare(
    keys: Keys, speech: Mapping[str, Sequence[Utterance]] | None = None
) -> tuple[LanguageModel | None, Recognizer | None]:
    """Text to a language model, and audio to log-probabilities.

    All inputs are read and checked before either is made, since both can take hours.
    """
    space, settings = keys.workspace(), keys.lm_settings()
    if settings is None and (keys.domain or keys.adapt):
        _log.warning("lm=none has no language model, so domain= and adapt= are not used")
    training = TrainingText.read(space, keys.corpus_text(), settings) if settings else None
    recognizer = None
    if speech is not None or (keys.adapt and settings):
        dev, decoding = keys.clips(keys.speech_dev), keys.speech_settings()
        if is_whisper(keys.acoustic):
            decoding.decoder.for_whisper()  # It refuses what only a CTC search has.
        elif settings and decoding.decoder.engine == "pyctcdecode":
            require_kenlm("choose the fast decoder (decoder=fast)")
        acoustic, adapt = acoustic_model(keys.acoustic), keys.clips(keys.adapt, need_text=False)
        recognizer = Recognizer(acoustic, speech or {}, dev, decoding, space, adapt)
        if keys.detect_speech and recognizer.adapt:
            recognizer.adapt = only_speech(space, acoustic, recognizer.adapt)
    return LanguageModel.of(training, settings, space) if training else None, recognizer


def build(keys: Keys) -> LanguageModel:
    if keys.lm_settings() is None:
        raise InputError("lm=none is no model; choose ready, baseline, paper, enriched or external")
    model, recognizer = prepare(keys)
    assert model
    return recognizer.fitted(model)[0] if recognizer else model


def compare(
    keys: Keys, name: str, text: Paths, speech: Paths, others: OtherFiles | None = None
) -> list[SystemResult]:
    """Greedy decoding, the baseline, the model called `name` and the `others`, on the test sets."""
    texts, manifests = as_sources(text), as_sources(speech)
    if not (texts or manifests):
        raise InputError("there is nothing to measure; give text=FILE, speech=MANIFEST or both")
    if shared := set(texts).intersection(manifests):
        raise InputError(f"{shared.pop()}: speech= gives its perplexity too; leave it out of text=")
    if keys.speech_dev and not (manifests or keys.adapt):
        raise InputError("speech_dev= only tunes the decoder; give speech=MANIFEST to test on")
    if keys.lm_settings() is None and keys.corpus:
        name, keys = BASELINE, replace(keys, lm=BASELINE)
    if keys.lm_settings() is None and texts:
        raise InputError("lm=none has no perplexity; give corpus=FILE, or leave out text=")
    names = short_names([*texts, *manifests]).items()
    sentences = {
        each: keys.other_text(path).sentences(wordings=True)
        for each, path in names
        if path in texts
    }
    clips = {each: keys.clips(path) for each, path in names if path in manifests}
    given = list(others.read(clips, manifests)) if others else []
    model, recognizer = prepare(keys, clips or None)
    results = Evaluation(sentences, recognizer, keys.nbest).compare(name, model)
    if recognizer and clips:
        places = {name: list(map(Clip.of, each)) for name, each in clips.items()}
        results = [replace(each, clips=places) if each.lm == GREEDY else each for each in results]
        results += [each.measure(recognizer.sets) for each in given]
    facts = _facts(model, recognizer)
    return [replace(result, provenance=facts) for result in results]


def _facts(model: LanguageModel | None, recognizer: Recognizer | None) -> dict[str, object]:
    """What a run's settings do not say of it."""
    facts: dict[str, object] = {}
    if model and model.training.corpus:
        corpus = model.training.corpus
        facts["corpus_words"] = sum(shard.words for shard in corpus.shards or corpus.trees)
    if recognizer:
        # One hash for each set's audio, transcripts and acoustic model.
        facts["speech"] = {name: each.key for name, each in recognizer.sets.items()}
        facts["beam_width"] = recognizer.untuned.width()
    return facts


def transcribe(keys: Keys, clips: list[Utterance]) -> Iterator[Transcription]:
    if not clips:
        raise InputError("give audio=FILE, a folder or a manifest")
    clips = _told_apart(clips)
    model, recognizer = prepare(keys, {"audio": clips})
    assert recognizer
    search = recognizer.fitted(model)[1] if model else recognizer.tuned(None)[0]
    space, acoustic, speech = recognizer.workspace, recognizer.acoustic, recognizer.sets["audio"]
    if keys.detect_speech:
        speech = only_speech(space, acoustic, speech)
    lists, frame = speech.decode(space, search.decoder(), keys.nbest), recognizer.frame_seconds

    def transcription(number: int, found: list[Hypothesis]) -> Transcription:
        heard = Transcription.of(clips[number], found, frame, recognizer.half_space)
        if not isinstance(acoustic, SavedEmissions):
            return heard
        return heard._replace(end=heard.clip.offset + len(speech.emissions[number]) * frame)

    return starmap(transcription, enumerate(lists))


def _told_apart(clips: list[Utterance]) -> list[Utterance]:
    """Two folders may each have an `a.wav`, whose rows then get the whole path."""
    uses = Counter(clip.id for clip in clips)
    return [
        replace(clip, id=str(clip.audio), row=clip.row | {"audio_filepath": str(clip.audio)})
        if uses[clip.id] > 1 and clip.row.get("audio_filepath") == clip.id
        else clip
        for clip in clips
    ]
