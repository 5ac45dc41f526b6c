"""The keywords of a Python call as plain values, stored as a command's settings are."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from persenrich.experiment.keys import Keys
from persenrich.experiment.options import NAMED, chosen, lm_name

_GROUPS = ("lm", "parser", "acoustic", "decoder")


def recorded(keys: Keys, more: Mapping[str, object]) -> dict[str, Any]:
    """`config` and `options`, for a result's provenance."""
    given = {name: value for name, value in vars(keys).items() if name != "parallel"}
    options = {"lm": lm_name(keys.lm)}
    for group in _GROUPS:
        option = given[group]
        is_name = isinstance(option, str) and option in NAMED[group]
        if is_name:
            options[group] = option
        if is_name or group != "acoustic":
            option = chosen(group, option)
        elif isinstance(option, str | os.PathLike):
            option = {"name": option}
        given[group] = _plain(option) or {}
    return {"config": _plain({**given, **more}), "options": options}


def _plain(value: object) -> Any:
    """None for what is neither settings nor a path, such as a loaded model."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | int | float):
        return next(kind for kind in (bool, str, int, float) if isinstance(value, kind))(value)
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, Iterable) else None
