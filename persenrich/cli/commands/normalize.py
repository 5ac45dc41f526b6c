from dataclasses import dataclass

from asr.io.outputs import write_text
from asr.runtime.progress import track
from persenrich.cli.configure import Job
from persenrich.cli.keys import Option, Paths, ReadingKeys
from persenrich.experiment.corpus import sentences_of


@dataclass
class Config(ReadingKeys):
    input: Paths
    out: str
    parallel: Option


def run(job: Job[Config]) -> None:
    config = job.config
    text = config.read(config.input)
    pieces = config.parallel.map(_normalized, (shard.text for shard in text.shards()))
    with write_text(config.out) as out:
        if not sum(map(out.write, track(pieces, "normalising shards"))):
            raise text.no_words()


def _normalized(shard: str) -> str:
    return "".join(f"{sentence}\n" for sentence in sentences_of(shard, normalized=False))
