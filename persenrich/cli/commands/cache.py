from dataclasses import dataclass

from persenrich.cli.configure import Job
from persenrich.cli.keys import CacheKeys
from persenrich.experiment.terminal import print_table


@dataclass
class Config(CacheKeys):
    pass


def run(job: Job[Config]) -> None:
    cache = job.config.open_cache()
    usage = cache.usage()
    total = "total", sum(each.entries for each in usage), sum(each.size for each in usage)
    lines = [
        [stage, f"{entries:,}", f"{size / 1e6:,.1f}"] for stage, entries, size in [*usage, total]
    ]
    print(cache.root)
    print_table([["stage", "entries", "MB"], *lines])
