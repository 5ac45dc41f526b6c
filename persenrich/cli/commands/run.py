import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from asr.errors import InputError
from asr.score.transcripts import Layout
from persenrich.cli.configure import Job
from persenrich.cli.launch import Outcome
from persenrich.cli.outcomes import pack, provenance, unpack
from persenrich.cli.show import publish
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.keys import Keys
from persenrich.experiment.other_systems import OtherFiles
from persenrich.experiment.pipeline import compare

WRITES_FOLDER = True

_DATA_KEYS = ("corpus", "text", "speech", "speech_dev", "dev", "mix", "domain", "adapt", "systems")
_DEMO = Path(__file__).parents[2] / "data" / "demo"


@dataclass
class Config(Keys):
    text: Paths = None
    speech: Paths = None
    systems: Paths = None
    systems_column: str | None = None
    systems_format: str | None = None
    systems_id_column: str | None = None
    out: str | None = None
    embed_audio: bool = False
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
        for key in ("out", "embed_audio"):
            if getattr(config, key) != getattr(jobs[0].config, key):
                raise InputError(f"a sweep has one report; give all its jobs the same {key}=")
    if jobs[0].config.embed_audio:
        _check_audio(jobs[0].config)


def _check_audio(config: Config) -> None:
    """Saved emissions need no recordings, so their lack would show only after all the work."""
    from persenrich.experiment.report.recordings import check_embeddable

    if not (manifests := as_sources(config.speech)):
        raise InputError("embed_audio=true embeds the test speech; give speech=MANIFEST")
    check_embeddable(config.clips([m for m in manifests if Path(m).is_file() or Path(m).is_dir()]))


def run(job: Job[Config]) -> list[dict[str, Any]]:
    config, origin = job.config, provenance(job)
    layout = config.systems_column, config.systems_format, config.systems_id_column
    others = OtherFiles(config.systems, Layout(config.text_encoding, *layout))
    return pack(compare(config, job.choices["lm"], config.text, config.speech, others), origin)


def finish(outcomes: list[Outcome]) -> None:
    config = outcomes[0].job.config
    out = config.out or time.strftime("out/%Y-%m-%d_%H-%M-%S")
    publish(unpack(outcomes), out, config.embed_audio)
