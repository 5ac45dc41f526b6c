"""The stretch of a recording that a manifest's row stands for."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from asr.data.utterance import Seconds
from asr.errors import InputError
from asr.io.fields import first_text

_ROLES = {
    **dict.fromkeys(("offset", "start", "begin", "beg", "onset", "stime", "tmin", "شروع"), "start"),
    **dict.fromkeys(("end", "stop", "finish", "etime", "tmax", "پایان"), "end"),
    **dict.fromkeys(("duration", "dur", "length", "len"), "duration"),
}
_TIME_FIELD = re.compile(
    rf"(?:segment|seg|audio|clip|utt|utterance|time|t|زمان)?({'|'.join(_ROLES)})"
    r"(?:time|timestamp|offset)?(?:in)?(?:s|secs?|seconds|ssmsec|(ms|msec|millis|milliseconds))?"
)
_FAR_LONGER = 100  # Then they count samples or milliseconds.
_CLOCK = re.compile(r"(?:(\d+):|(?=.*[.,]))([0-5]?\d):([0-5]\d(?:[.,]\d+)?)")  # 0:03 may be h:mm.


def read_segment(place: str, fields: Mapping[str, Any]) -> tuple[Seconds, Seconds | None]:
    """The offset and duration of the part to read."""
    names: dict[str, str] = {}
    for name in sorted(fields, key=lambda name: (name != "offset", "len" in name, len(name))):
        if (role := _meaning(name)[0]) and fields[name] not in (None, ""):
            # Beside an onset, an offset is where the sound stops.
            names.setdefault("end" if "offset" in name and "onset" in fields else role, name)
    if "start" not in names and "end" not in names:
        return 0.0, None  # As in NeMo, a duration alone only describes the file.
    start = _seconds(place, fields, names["start"]) if "start" in names else 0.0
    if "end" not in names:
        return start, ("duration" in names and _seconds(place, fields, names["duration"])) or None
    if (end := _seconds(place, fields, names["end"])) <= start:
        raise InputError(f"{place}: ends at {end:g} s but starts at {start:g} s; fix the times")
    if (
        fields.get("duration")
        and end - start > _FAR_LONGER * _seconds(place, fields, "duration") > 0
    ):
        raise InputError(
            f"{place}: {start:g} to {end:g} is far longer than its duration; give times in seconds"
        )
    return start, end - start


@lru_cache(maxsize=1000)
def _meaning(name: str) -> tuple[str | None, Seconds]:
    """What a field such as `start_time` or `End (ms)` gives, and in what unit."""
    match = _TIME_FIELD.fullmatch(re.sub(r"[\W_]", "", name))
    return (_ROLES[match[1]], 0.001 if match[2] else 1.0) if match else (None, 1.0)


def _seconds(place: str, fields: Mapping[str, Any], name: str) -> Seconds:
    written = first_text(place, fields, [name]) or ""
    try:
        if clock := _CLOCK.fullmatch(written):
            seconds = (
                3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
            )
        else:
            seconds = float(written) * _meaning(name)[1]
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < 1e7:
        raise InputError(f"{place}: {name} is {written[:40]!r}; write seconds, such as 12.5")
    return seconds
