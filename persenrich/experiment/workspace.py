"""Where stages keep their results and run their shards."""

from dataclasses import dataclass, field

from asr.lm.budget import parse_size
from asr.parallel import Executor, LocalExecutor
from persenrich.experiment.cache import Cache


@dataclass(frozen=True)
class Workspace:
    """Nothing here changes a result, so none of it is part of a cache key."""

    cache: Cache = field(default_factory=Cache)
    executor: Executor = field(default_factory=LocalExecutor)
    memory: str = "2G"  # past this, n-gram counts spill to disk

    def __post_init__(self) -> None:
        parse_size(self.memory)  # A bad one is refused now, and not after the parsing.
