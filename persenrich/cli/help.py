"""`--help`, read from the comments in conf/, so that it needs no Hydra and cannot go stale."""

import re
from importlib import import_module
from pathlib import Path

COMMANDS = (
    "run",
    "normalize",
    "parse",
    "enrich",
    "build",
    "perplexity",
    "transcribe",
    "score",
    "export",
    "report",
    "train syntax",
    "train acoustic",
    "cache",
    "cache clear",
)

# conf/ installs inside the package, though in a checkout it lies beside it.
CONF = Path(import_module("persenrich.conf").__path__[0])

_FLAGS = """\
flags:
  -m, --multirun    run every combination of values: order=2,3,4 lm=baseline,enriched
  --cfg             print every setting, with those of the chosen options, and stop
  --config-dir DIR  also look in DIR for options of your own, such as DIR/lm/mine.yaml
  -q, --quiet       print no progress
"""
_INCLUDE = re.compile(r"^  - (keys/\w+)", re.MULTILINE)
_GROUP = re.compile(r"^  - /?(\w+): (\w+)", re.MULTILINE)
_SETTING = re.compile(r"^(\w+): (.*?)  # (.*)", re.MULTILINE)


def config_name(command: str) -> str:
    return command.replace(" ", "_")


def default_options(command: str) -> dict[str, str]:
    """The groups that a command has, each with its default."""
    return dict(_GROUP.findall(_read(config_name(command))))


def options(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def overview() -> str:
    rows = [(name, _summary(config_name(name))) for name in COMMANDS]
    return (
        "Turn formal Persian text into language models that cover speech.\n\n"
        "usage: persenrich COMMAND [key=value ...] [-m]\n\n"
        f"commands:\n{_columns(rows)}\n"
        "`persenrich COMMAND --help` gives its settings. `persenrich run` alone runs a demo.\n"
    )


def command_help(command: str) -> str:
    own = _read(config_name(command))
    text = own + "".join(map(_read, _INCLUDE.findall(own)))
    settings = [(f"{key}={value}", comment) for key, value, comment in _SETTING.findall(text)]
    sections = [
        _description(own),
        f"settings (??? must be given; write several files as [a,b]):\n{_columns(settings)}",
        *(_group_help(group, default) for group, default in default_options(command).items()),
        _FLAGS,
    ]
    return "\n".join(sections)


def _group_help(group: str, default: str) -> str:
    rows = [(option, _summary(f"{group}/{option}")) for option in options(group)]
    return f"{group}={default}, or another of:\n{_columns(rows)}"


def _read(config: str) -> str:
    return (CONF / f"{config}.yaml").read_text(encoding="utf-8")


def _description(text: str) -> str:
    """The comment that opens a file."""
    lines = text.partition("\ndefaults:")[0].splitlines()
    return "".join(f"{line[2:]}\n" for line in lines if line[:1] == "#" and "@package" not in line)


def _summary(config: str) -> str:
    return _description(_read(config)).splitlines()[0]


def _columns(rows: list[tuple[str, str]]) -> str:
    width = max(len(name) for name, _ in rows)
    return "".join(f"  {name:<{width}}  {text}\n" for name, text in rows)
