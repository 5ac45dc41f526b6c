"""The types of the settings that commands share. Their defaults and comments are in conf/keys."""

from dataclasses import dataclass
from typing import Any

from persenrich.experiment.cache import Cache
from persenrich.experiment.corpus import Paths as Paths
from persenrich.experiment.corpus import Text, as_sources

Option = Any  # The settings dataclass of the option that is chosen in a group.


@dataclass
class ReadingKeys:
    encoding: str
    column: str | None
    format: str | None

    def read(self, paths: Paths, normalized: bool = False) -> Text:
        return Text(as_sources(paths), self.encoding, self.column, normalized, self.format)


@dataclass
class CacheKeys:
    cache: str | None

    def open_cache(self) -> Cache:
        return Cache.at(self.cache)
