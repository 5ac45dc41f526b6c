"""From overrides to typed settings, with Hydra's errors put in one line each."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from asr.errors import InputError, require_extra
from persenrich.cli.groups import option_schemas
from persenrich.cli.help import CONF, config_name
from persenrich.cli.overrides import Override

C = TypeVar("C")

# We keep our own logs and configs, so a launched job needs none of Hydra's.
_QUIET_HYDRA = (
    Override("hydra/hydra_logging", "none"),
    Override("hydra/job_logging", "none"),
    Override("hydra.output_subdir", "null"),
)
_CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError)


@dataclass(frozen=True)
class Job(Generic[C]):
    """One combination of settings."""

    config: C
    resolved: dict[str, Any]  # the same as plain values, to be stored with results
    choices: dict[str, str]  # the option chosen in each group
    varied: dict[str, str] = field(default_factory=dict)  # its values of the swept keys


class Composer:
    """Composes one command's config. Hydra must be `initialized`."""

    def __init__(self, command: str, schema: type, config_dir: str | None) -> None:
        self._command = command
        self._name = config_name(command)
        self._fixed = [*_QUIET_HYDRA]
        if config_dir:
            self._fixed.append(Override("hydra.searchpath", f"['{config_dir}']"))
        self._composed: dict[tuple[Override, ...], DictConfig] = {}
        _register("Command", schema)
        for group in fields(schema):
            for option in option_schemas(group.name):
                _register(option.__name__, option)

    def compose(self, overrides: Sequence[Override]) -> DictConfig:
        """The whole config, with Hydra's own node."""
        if (key := tuple(overrides)) not in self._composed:
            try:
                self._composed[key] = self._compose(overrides)
            except _CONFIG_ERRORS as error:
                raise InputError(self._diagnose(overrides, error)) from None
        return self._composed[key]

    def job(self, overrides: Sequence[Override]) -> Job[Any]:
        config = self.compose(overrides).copy()
        choices = {k: v for k, v in config.hydra.runtime.choices.items() if "hydra" not in k and v}
        with open_dict(config):
            del config["hydra"]
        try:
            if missing := sorted(OmegaConf.missing_keys(config)):
                needed = " and ".join(f"{key}=" for key in missing)
                raise InputError(f"give {needed}; see persenrich {self._command} --help")
            resolved = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
            return Job(_with_tuples(OmegaConf.to_object(config)), resolved, choices)
        except OmegaConfBaseException as error:
            raise InputError(f"{error.full_key}: {_first_line(error)}") from None

    def keys(self, overrides: Sequence[Override]) -> set[str]:
        """The keys that exist once the group options among `overrides` are chosen."""
        config = self.compose([override for override in overrides if self.is_group(override.key)])
        return set(_dotted_keys(OmegaConf.to_container(config)))

    def is_group(self, key: str) -> bool:
        return (CONF / key).is_dir() or key.startswith("hydra/")

    def _compose(self, overrides: Sequence[Override]) -> DictConfig:
        arguments = [override.for_hydra for override in (*self._fixed, *overrides)]
        return compose(self._name, arguments, return_hydra_config=True)

    def _failure(self, overrides: Sequence[Override]) -> BaseException | None:
        try:
            self._compose(overrides)
        except _CONFIG_ERRORS as error:
            return error.__cause__ or error
        return None

    def _diagnose(self, overrides: Sequence[Override], error: BaseException) -> str:
        """Add the overrides one at a time, groups first, to find the one at fault."""
        accepted: list[Override] = []
        for override in sorted(overrides, key=lambda override: not self.is_group(override.key)):
            if cause := self._failure([*accepted, override]):
                return f"{override}: {self._explain(override, accepted, cause)}"
            accepted.append(override)
        return _first_line(error)

    def _explain(self, override: Override, accepted: list[Override], cause: BaseException) -> str:
        keys = self.keys(accepted)
        groups = self.compose(accepted).hydra.runtime.choices
        if override.key in groups:
            if override.key == "hydra/launcher":
                require_extra("cluster", "hydra_plugins")
            options = _options(override.key)
            if override.value not in options:
                is_model = override.key == "lm" and Path(override.value).is_file()
                hint = f"; for a file, write lm=external lm.path={override.value}" * is_model
                return f"choose among {', '.join(options)}{hint}"
        elif override.key not in keys:
            return self._no_such_key(override.key, keys, groups)
        elif "'list'" in str(cause) or "ListConfig" in str(cause):
            return "this takes one value, not a list"
        return _first_line(cause)

    def _no_such_key(self, key: str, keys: set[str], groups: dict[str, str]) -> str:
        group = key.partition(".")[0]
        owner = f"{group}={groups[group]}" if group in groups else self._command
        for option in _options(group) if group in groups else ():
            if key in self.keys([Override(group, option)]):
                return f"{owner} has no setting {key}; add {group}={option}"
        known = [name for name in {*keys, *groups} if ("hydra" in name) == ("hydra" in key)]
        leaf = key.rpartition(".")[2]
        close = [name for name in known if name.rpartition(".")[2] == leaf]
        close += get_close_matches(key, known, n=1, cutoff=0.7)
        hint = f"did you mean {close[0]}?" if close else "add --cfg to list the settings"
        return f"{owner} has no setting {key}; {hint}"


@contextmanager
def initialized(config_dir: str | None) -> Iterator[None]:
    if config_dir and not Path(config_dir).is_dir():
        raise InputError(f"--config-dir {config_dir}: no such folder; check the path")
    OmegaConf.register_new_resolver("package_file", _package_file, replace=True)
    with initialize_config_dir(str(CONF), job_name="persenrich", version_base="1.3"):
        yield


def print_config(job: Job[Any]) -> None:
    yaml.safe_dump(job.resolved, sys.stdout, allow_unicode=True, sort_keys=False)


def _options(group: str) -> list[str]:
    return GlobalHydra.instance().config_loader().get_group_options(group)


def _package_file(name: str) -> str:
    return str(Path(__file__).parents[1] / name)


def _register(name: str, schema: type) -> None:
    node = OmegaConf.structured(schema)
    _thaw(node)
    ConfigStore.instance().store(group="schema", name=name, node=node)


def _thaw(node: DictConfig) -> None:
    """The node of a frozen dataclass would refuse overrides."""
    OmegaConf.set_readonly(node, False)
    for _, child in node.items_ex(resolve=False):
        if isinstance(child, DictConfig):
            _thaw(child)


def _with_tuples(value: Any) -> Any:
    """OmegaConf gives lists even for fields that are declared as tuples."""
    if isinstance(value, list):
        return tuple(map(_with_tuples, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{f.name: _with_tuples(getattr(value, f.name)) for f in fields(value)}
        )
    return value


def _dotted_keys(node: object, prefix: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield f"{prefix}{key}"
            yield from _dotted_keys(child, f"{prefix}{key}.")


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or "this value cannot be used here"
