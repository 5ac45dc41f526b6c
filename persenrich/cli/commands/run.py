import time
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from asr.errors import InputError
from persenrich.cli.configure import Job
from persenrich.cli.groups import NoLm
from persenrich.cli.keys import Paths
from persenrich.cli.launch import Outcome
from persenrich.cli.outcomes import pack, provenance, unpack
from persenrich.cli.paths import as_sources
from persenrich.cli.show import publish
from persenrich.cli.speech_keys import SpeechKeys
from persenrich.experiment.evaluation import Evaluation
from persenrich.experiment.models import Baseline
from persenrich.experiment.names import short_names
from persenrich.experiment.results import BASELINE

WRITES_FOLDER = True

_DATA_KEYS = ("corpus", "text", "speech", "speech_dev", "dev", "mix")
_DEMO = Path(__file__).parents[2] / "data" / "demo"


@dataclass
class Config(SpeechKeys):
    text: Paths
    speech: Paths
    nbest: int
    out: str | None
    note: str | None

    def data(self) -> list[str]:
        return [source for key in _DATA_KEYS for source in as_sources(getattr(self, key))]


def default_experiment(job: Job[Config]) -> str | None:
    """With no data at all, the demo; without its speech if nothing can transcribe that."""
    if job.config.data() or "experiment" in job.choices:
        return None
    return "demo" if find_spec("torch") and find_spec("pyctcdecode") else "demo_text"


def check(jobs: list[Job[Config]]) -> None:
    for job in jobs:
        config = job.config
        is_demo = job.choices.get("experiment", "").startswith("demo")
        if is_demo and any(Path(source).parent != _DEMO for source in config.data()):
            raise InputError("the demo takes no data of yours; leave out experiment=demo")
        if not (config.text or config.speech):
            raise InputError("there is nothing to measure; give text=FILE, speech=MANIFEST or both")
        if config.speech_dev and not config.speech:
            raise InputError("speech_dev= only tunes the decoder; give speech=MANIFEST to test on")
        if isinstance(config.lm, NoLm) and config.text and not config.corpus:
            raise InputError("lm=none has no perplexity; give corpus=FILE, or leave out text=")
        if config.out != jobs[0].config.out:
            raise InputError("a sweep has one report; give all its jobs the same out=")


def run(job: Job[Config]) -> list[dict[str, Any]]:
    config, origin = job.config, provenance(job)
    name, model = job.choices["lm"], config.language_model()
    if model is None and config.corpus:
        name, model = BASELINE, replace(config, lm=Baseline()).language_model()
    if model:
        model.check()
    evaluation = _evaluation(config)
    if recognizer := evaluation.recognizer:
        # One hash for each set's audio, transcripts and acoustic model.
        origin["speech"] = {name: each.key for name, each in recognizer.sets.items()}
    return pack(evaluation.compare(name, model) if model else [evaluation.greedy()], origin)


def _evaluation(config: Config) -> Evaluation:
    texts, speech = as_sources(config.text), as_sources(config.speech)
    if shared := set(texts).intersection(speech):
        raise InputError(f"{shared.pop()}: speech= gives its perplexity too; leave it out of text=")
    names = short_names([*texts, *speech]).items()
    sentences = {name: config.read_other(path).sentences() for name, path in names if path in texts}
    clips = {name: config.read_clips(path) for name, path in names if path in speech}
    return Evaluation(sentences, config.recognizer(clips) if clips else None, config.nbest)


def finish(outcomes: list[Outcome]) -> None:
    publish(unpack(outcomes), outcomes[0].job.config.out or time.strftime("out/%Y-%m-%d_%H-%M-%S"))
