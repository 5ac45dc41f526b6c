import os
import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

_BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared" / "data"
SHARED_DATA = Path(os.environ.get("PERSENRICH_DATA", _BESIDE_THE_CHECKOUT)).absolute()

# A test gets the mark if it uses one of these fixtures, at any remove.
MARKED_FIXTURES = {
    "slow": {"shared_data", "tiny_model", "long_corpus"},
    "download": {"pretrained_encoder"},
}
# What an install may lack: the extras, and on Python 3.13 kenlm.
OPTIONAL = (
    "av distributed huggingface_hub hydra_plugins kaldilm kenlm onnx onnxruntime pyctcdecode "
    "safetensors sentencepiece soxr stanza torch torchaudio transformers"
).split()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out slow and downloading tests")
    parser.addoption(
        "--without-extras", action="store_true", help="skip tests that need a missing library"
    )


@pytest.hookimpl(tryfirst=True)  # Before -m reads the marks.
def pytest_collection_modifyitems(config, items):
    for item in items:
        for mark, fixtures in MARKED_FIXTURES.items():
            if fixtures.intersection(item.fixturenames):
                item.add_marker(mark)
    if config.getoption("quick"):
        long = {item for item in items if any(map(item.get_closest_marker, MARKED_FIXTURES))}
        config.hook.pytest_deselected(items=list(long))
        items[:] = [item for item in items if item not in long]


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _skipped_if_lacking(collector, (yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _skipped_if_lacking(item, (yield))


def _skipped_if_lacking(node, report):
    """A failure becomes a skip if its error names an optional library that really is missing."""
    if report.failed and node.config.getoption("without_extras"):
        pattern = r"^E .*?(?:No module named '|this needs )(\w+)"
        for name in re.findall(pattern, report.longreprtext, re.MULTILINE):
            if name in OPTIONAL and find_spec(name) is None:
                report.outcome, report.longrepr = "skipped", (str(node.path), 0, f"needs {name}")
    return report


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public corpora are absent; see docs/data.md")
    return SHARED_DATA


@pytest.fixture(scope="session")
def pretrained_encoder():
    """The folder of the compact acoustic model's encoder, which is a download of 2.3 GB."""
    pytest.importorskip("torch")
    from asr.acoustic import fetch_encoder

    return fetch_encoder()
