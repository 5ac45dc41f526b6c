"""One stretch of speech."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Seconds = float


@dataclass(frozen=True)
class Utterance:
    id: str
    audio: Path
    text: str | None = None  # None: not transcribed. "": nothing was said.
    speaker: str | None = None
    offset: Seconds = 0.0
    duration: Seconds | None = None  # None: to the end of the file.
    row: dict[str, Any] = field(default_factory=dict, compare=False)  # As the manifest has it.
