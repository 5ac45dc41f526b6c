"""The one error that users are meant to read."""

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
