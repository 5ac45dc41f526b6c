"""Names that a package offers without importing their modules until they are used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def late_exports(package: str, **homes: str) -> Callable[[str], Any]:
    """The package's `__getattr__`. `homes` gives the submodule that has each name."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return find
