"""The code behind a module, found from its imports, so that no cache needs a version number."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from asr.runtime.digests import digest_of, source_digest

# At any depth, since slow modules are imported inside functions.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


class Sources(NamedTuple):
    digest: str  # of our modules, and of the data/ folder beside each
    libraries: frozenset[str]  # the other packages that they import


@cache
def sources_of(module: str) -> Sources:
    """Of `module` and all that it reaches in its own package and in this one."""
    ours = {module.partition(".")[0], "asr"}
    files: dict[str, Path] = {}
    libraries = set()
    pending = [module]
    while pending:
        name = pending.pop()
        if (package := name.partition(".")[0]) not in ours:
            libraries.add(package)
        elif name not in files and (file := _file_of(name)):
            files[name] = file
            for origin, names, plain in _imports(file):
                parts = [f"{origin}.{each}" for each in re.findall(r"\w+", names)]
                is_ours = origin.partition(".")[0] in ours
                pending += [p if is_ours and _file_of(p) else origin for p in parts] or [plain]
    folders = sorted({file.parent / "data" for file in files.values()})
    data = [path for folder in folders for path in sorted(folder.glob("*.*"))]
    data = [path for path in data if path.is_file() and path.suffix != ".py"]  # asr.data is code.
    digests = {name: source_digest(file) for name, file in files.items()}
    return Sources(digest_of([digests, list(map(source_digest, data))]), frozenset(libraries))


@cache
def _imports(file: Path) -> list[tuple[str, str, str]]:
    return _IMPORT.findall(file.read_text("utf-8"))


@cache
def _file_of(module: str) -> Path | None:
    """Found without importing anything."""
    package, *inner = module.split(".")
    spec = None if package == "__main__" else find_spec(package)
    if spec is None or spec.origin is None:
        return None
    place = Path(spec.origin).parent.joinpath(*inner)
    choices = (place / "__init__.py", Path(f"{place}.py")) if inner else (Path(spec.origin),)
    return next(filter(Path.is_file, choices), None)
