"""The `persenrich` program: choose a command, and turn what can go wrong into one line."""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from difflib import get_close_matches
from typing import NoReturn

from asr.errors import InputError
from persenrich.cli.console import set_up_console
from persenrich.cli.help import COMMANDS, command_help, overview


def main() -> NoReturn:
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        # No Persian file name could be opened or shown.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A scheduler's SIGTERM then removes scratch files, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Idle BLAS threads slow the start, and no stage multiplies large NumPy matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # Imports make no garbage, and looking for it costs a tenth of the start.
    status = run_command_line(sys.argv[1:])
    gc.freeze()  # Or the interpreter would look through everything once more as it exits.
    sys.exit(status)


def run_command_line(arguments: Sequence[str]) -> int:
    """Do what the arguments say, and return the exit status."""
    try:
        _dispatch(arguments)
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error))
    except argparse.ArgumentError as error:
        return _fail(f"{error}; see --help")
    except KeyboardInterrupt:
        return _fail("interrupted; run the same command to resume", 128 + signal.SIGINT)
    except (MemoryError, BrokenExecutor):
        return _fail(
            "out of memory, or a worker was killed; lower memory=, order= or parallel.workers="
        )
    except OSError as error:
        if error.filename is None:  # Standard output is closed or full: drop what it holds.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        return _fail(f"{error.filename or 'input or output'}: {error.strerror or error}")
    return 0


def _fail(message: str, status: int = 1) -> int:
    print(f"persenrich: {message}", file=sys.stderr)
    return status


def _dispatch(arguments: Sequence[str]) -> None:
    flags, words = _flag_parser().parse_known_args(arguments)
    set_up_console(logging.WARNING if flags.quiet else logging.INFO)
    if flags.version:
        from persenrich.experiment.versions import library_version

        print("persenrich", library_version("persenrich"))
    elif words in ([], ["help"]) or (flags.help and words == ["train"]):
        print(overview(), end="")
    elif flags.help:
        print(command_help(_split_command(words)[0]), end="")
    else:
        from persenrich.cli.sweep import execute

        command, overrides = _split_command(words)
        if flags.cfg and "job" in overrides:  # As other Hydra programs spell it.
            overrides.remove("job")
        execute(command, overrides, flags.multirun, flags.config_dir, show_only=flags.cfg)


def _flag_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for names in (["-h", "--help"], ["-m", "--multirun"], ["-q", "--quiet"], ["--version"]):
        parser.add_argument(*names, action="store_true")
    parser.add_argument("--cfg", action="store_true")
    parser.add_argument("--config-dir")
    return parser


def _split_command(words: list[str]) -> tuple[str, list[str]]:
    for length in (2, 1):
        if (command := " ".join(words[:length])) in COMMANDS:
            return command, words[length:]
    typed = " ".join(word for word in words[:2] if "=" not in word)
    close = get_close_matches(typed, COMMANDS, n=2, cutoff=0.5)
    hint = f"did you mean {' or '.join(close)}?" if close else "see persenrich --help"
    raise InputError(f"there is no command '{typed}'; {hint}")
