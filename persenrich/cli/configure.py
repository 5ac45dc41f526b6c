"""From overrides to typed settings: Hydra composes the options, and OmegaConf sets the values."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from asr.errors import InputError, require_extra
from persenrich.cli.groups import option_schemas
from persenrich.cli.help import CONF, config_name, default_options, options
from persenrich.cli.overrides import Overrides, parse_value

C = TypeVar("C")

# We keep our own logs and configs, so a launched job needs none of Hydra's.
_QUIET_HYDRA = ("hydra/hydra_logging=none", "hydra/job_logging=none", "hydra.output_subdir=null")
_CONFIG_ERRORS = (HydraException, OmegaConfBaseException, YAMLError, ValueError)


@dataclass(frozen=True)
class Job(Generic[C]):
    """One combination of settings."""

    config: C
    resolved: dict[str, Any]  # the same as plain values, to be stored with results
    choices: dict[str, str]  # the option chosen in each group
    varied: dict[str, str] = field(default_factory=dict)  # its values of the swept keys


class Composer:
    """Starts Hydra for one command, and composes each choice of options once."""

    def __init__(self, command: str, schema: type, config_dir: str | None = None) -> None:
        self._command, self._groups = command, default_options(command)
        self._fixed = _QUIET_HYDRA + _search_path(config_dir)
        self._composed = cache(compose)
        GlobalHydra.instance().clear()
        initialize_config_dir(str(CONF), job_name="persenrich", version_base="1.3")
        OmegaConf.register_new_resolver("package_file", _package_file, replace=True)
        _register("Command", schema)
        for group in self._groups:
            for option in option_schemas(group):
                _register(option.__name__, option)

    def options(self, overrides: Overrides) -> DictConfig:
        """The chosen options with their default values, and Hydra's own node."""
        return self._compose({k: text for k, text in overrides.items() if self._is_group(k)})

    def for_launcher(self, overrides: Overrides) -> DictConfig:
        """A launcher composes again for each job, so Hydra must be told its own settings."""
        return self._compose(
            {k: text for k, text in overrides.items() if self._is_group(k) or "hydra." in k}
        )

    def keys(self, overrides: Overrides) -> set[str]:
        return set(_dotted_keys(OmegaConf.to_container(self.options(overrides))))

    def job(self, overrides: Overrides, varied: dict[str, str]) -> Job[Any]:
        config, keys = self.options(overrides).copy(), self.keys(overrides)
        choices = {k: v for k, v in config.hydra.runtime.choices.items() if "hydra" not in k and v}
        for key, text in overrides.items():
            if self._is_group(key) or key.startswith("+"):
                continue
            if key not in keys:
                raise InputError(f"{key}={text}: {self._no_such_key(key, keys, choices)}")
            _set(config, key, text)
        with open_dict(config):
            del config["hydra"]
        try:
            if missing := sorted(OmegaConf.missing_keys(config)):
                needed = " and ".join(f"{key}=" for key in missing)
                raise InputError(f"give {needed}; see persenrich {self._command} --help")
            resolved = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
            return Job(_with_tuples(OmegaConf.to_object(config)), resolved, choices, varied)
        except OmegaConfBaseException as error:
            raise InputError(f"{error.full_key}: {_first_line(error)}") from None

    def _is_group(self, key: str) -> bool:
        return key in self._groups or key.startswith("hydra/")

    def _compose(self, given: Overrides) -> DictConfig:
        arguments = (*self._fixed, *(f"{key}={_quoted(text)}" for key, text in given.items()))
        try:
            return self._composed(config_name(self._command), arguments, return_hydra_config=True)
        except _CONFIG_ERRORS as error:
            raise InputError(_composition_fault(given, error)) from None

    def _no_such_key(self, key: str, keys: set[str], choices: dict[str, str]) -> str:
        group, leaf = key.partition(".")[0], key.rpartition(".")[2]
        owner = f"{group}={choices[group]}" if group in choices else self._command
        for option in options(group) if group in choices else ():
            if key in self.keys({group: option}):
                return f"{owner} has no setting {key}; add {group}={option}"
        known = sorted(k for k in {*keys, *self._groups} if ("hydra" in k) == ("hydra" in key))
        close = [name for name in known if name.rpartition(".")[2] == leaf]
        close += get_close_matches(key, known, n=1, cutoff=0.7)
        hint = f"did you mean {close[0]}?" if close else "add --cfg to list the settings"
        return f"{owner} has no setting {key}; {hint}"


def _set(config: DictConfig, key: str, text: str) -> None:
    try:
        OmegaConf.update(config, key, parse_value(key, text))
    except _CONFIG_ERRORS as error:
        is_list = "'list'" in str(error)
        fault = "this takes one value, not a list" if is_list else _first_line(error)
        raise InputError(f"{key}={text}: {fault}") from None


def _composition_fault(given: Overrides, error: Exception) -> str:
    missing = getattr(error, "missing_cfg_file", None)
    for key, text in given.items():
        if missing == f"{key}/{text}" or (text == "null" and options(key)):
            if key == "hydra/launcher":
                require_extra("cluster", "hydra_plugins")
            known = ", ".join(getattr(error, "options", None) or options(key))
            is_model = key == "lm" and Path(text).is_file()
            hint = f"; for a file, write lm=external lm.path={text}" if is_model else ""
            return f"{key}={text}: choose among {known}{hint}"
    return " ".join(str(error).partition("Config search path")[0].split())


def _search_path(folder: str | None) -> tuple[str, ...]:
    if folder and not Path(folder).is_dir():
        raise InputError(f"--config-dir {folder}: no such folder; check the path")
    return (f"hydra.searchpath=[{_quoted(str(Path(folder).absolute()))}]",) if folder else ()


def _quoted(text: str) -> str:
    """A value for Hydra's parser, which takes Persian letters and `=` only between quotes."""
    is_hydras = text == "null" or text.startswith(("[", "{", "'", '"'))
    return text if is_hydras else QuotedString(text, Quote.single).with_quotes()


def _package_file(name: str) -> str:
    return str(Path(__file__).parents[1] / name)


def _register(name: str, schema: type) -> None:
    ConfigStore.instance().store(name, _thawed(OmegaConf.structured(schema)), group="schema")


def _thawed(node: DictConfig) -> DictConfig:
    """The node of a frozen dataclass would refuse overrides."""
    OmegaConf.set_readonly(node, False)
    for _, child in node.items_ex(resolve=False):
        if isinstance(child, DictConfig):
            _thawed(child)
    return node


def _with_tuples(value: Any) -> Any:
    """OmegaConf gives lists even for fields that are declared as tuples."""
    if isinstance(value, list):
        return tuple(map(_with_tuples, value))
    if is_dataclass(value) and not isinstance(value, type):
        members = {each.name: _with_tuples(getattr(value, each.name)) for each in fields(value)}
        return replace(value, **members)
    return value


def _dotted_keys(node: object, prefix: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield f"{prefix}{key}"
            yield from _dotted_keys(child, f"{prefix}{key}.")


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or "this value cannot be used here"
