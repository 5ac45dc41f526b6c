"""Results on standard output and notes on standard error, both in UTF-8."""

import io
import logging
import sys


class _OncePerMessage(logging.Filter):
    """The jobs of a sweep read the same files, and would repeat each note about them."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        is_new = message not in self._seen
        self._seen.add(message)
        return is_new


def set_up_console(level: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    handler = logging.StreamHandler(sys.stderr)
    handler.addFilter(_OncePerMessage())
    for package in ("asr", "persenrich"):
        logger = logging.getLogger(package)
        logger.handlers = [handler]
        logger.setLevel(level)
        logger.propagate = False
