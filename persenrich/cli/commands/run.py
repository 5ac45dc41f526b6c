import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from asr.errors import InputError
from persenrich.cli.configure import Job
from persenrich.cli.launch import Outcome
from persenrich.cli.outcomes import pack, provenance, unpack
from persenrich.cli.show import publish
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.keys import Keys
from persenrich.experiment.pipeline import compare

WRITES_FOLDER = True

_DATA_KEYS = ("corpus", "text", "speech", "speech_dev", "dev", "mix", "domain", "adapt")
_DEMO = Path(__file__).parents[2] / "data" / "demo"


@dataclass
class Config(Keys):
    text: Paths = None
    speech: Paths = None
    out: str | None = None
    note: str | None = None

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
        if config.out != jobs[0].config.out:
            raise InputError("a sweep has one report; give all its jobs the same out=")


def run(job: Job[Config]) -> list[dict[str, Any]]:
    config, origin = job.config, provenance(job)
    return pack(compare(config, job.choices["lm"], config.text, config.speech), origin)


def finish(outcomes: list[Outcome]) -> None:
    publish(unpack(outcomes), outcomes[0].job.config.out or time.strftime("out/%Y-%m-%d_%H-%M-%S"))
