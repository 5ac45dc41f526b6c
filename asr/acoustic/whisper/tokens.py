"""Whisper's tokens: the bytes that they write, and those that steer it."""

from dataclasses import dataclass
from typing import Self

from asr.errors import InputError

# GPT-2's vocabulary shows these bytes as themselves, and the others as U+0100 and on.
_SHOWN = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _SHOWN]
_TO_BYTES = {256 + place: byte for place, byte in enumerate(_HIDDEN)}
_LONGEST_CODE = 3  # Longer names are of tokens such as <|translate|>.
_MULTILINGUAL_SIZE = 51_865  # The English-only models have a token fewer, and take no language.


@dataclass(frozen=True)
class Tokens:
    pieces: list[bytes]  # What each writes. The token after them ends the text.
    prompt: list[int]

    @property
    def end(self) -> int:
        return len(self.pieces)

    @classmethod
    def of(cls, name: str, ids: dict[str, int], size: int, language: str | None) -> Self:
        steps = ["startoftranscript", "notimestamps"]
        if lacking := [step for step in ("endoftext", *steps) if f"<|{step}|>" not in ids]:
            raise InputError(
                f"{name}: lacks the token <|{lacking[0]}|>; save the processor beside the model"
            )
        if size >= _MULTILINGUAL_SIZE:
            if f"<|{language}|>" not in ids or len(str(language)) > _LONGEST_CODE:
                given = f"has no language {language}" if language else "knows many languages"
                raise InputError(f"{name}: {given}; give acoustic.language= a code such as en")
            steps[1:1] = [str(language), "transcribe"]
        names = {number: token for token, number in ids.items()}
        written = (names.get(number, "") for number in range(ids["<|endoftext|>"]))
        pieces = [each.translate(_TO_BYTES).encode("latin-1", "ignore") for each in written]
        return cls(pieces, [ids[f"<|{step}|>"] for step in steps])
