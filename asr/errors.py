"""The one error that users are meant to read."""

import sys
from importlib.util import find_spec


class InputError(Exception):
    """Something the user can fix. The message is one line: file, place, cause and remedy."""


def check_ranges(settings: object, **ranges: tuple[float, float]) -> None:
    """Refuse a field of `settings` that lies outside its lowest and highest value."""
    for name, (low, high) in ranges.items():
        if not low <= (value := getattr(settings, name)) <= high:
            raise InputError(f"{name}={value} is out of range; choose from {low:,} to {high:,}")


def require_extra(extra: str, *modules: str) -> None:
    """Refuse, naming the install command, unless the optional modules are present."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise InputError(
            f"this needs {' and '.join(missing)}; "
            f'run pip install ".[{extra}]" in the persenrich checkout'
        )


def require_kenlm(instead: str) -> None:
    """Refuse unless kenlm is present. `instead` says how to do without it."""
    if find_spec("kenlm") is not None:
        return
    if sys.version_info >= (3, 13):
        raise InputError(
            f"this needs kenlm, which compiles only on Python 3.11 and 3.12; use one, or {instead}"
        )
    raise InputError(f"this needs kenlm; run pip install kenlm, or {instead}")
