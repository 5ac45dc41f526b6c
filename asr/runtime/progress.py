"""Progress of long work, on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

_log = logging.getLogger(__name__)
_FIRST_REPORT_SECONDS = 3.0
_REPORT_SECONDS = 10.0


def track(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Pass `items` through, logging how far they are once the work proves long."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    start = time.monotonic()
    due = start + _FIRST_REPORT_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) >= due:
            _log.info("%s: %d%s in %.0f s", what, done, f"/{total}" if total else "", now - start)
            due = now + _REPORT_SECONDS
