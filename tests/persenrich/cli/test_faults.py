"""Kills, full disks and wrong outputs: nothing is lost, and nothing half written looks finished."""

import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

WRITERS = [
    "normalize input=formal.txt",
    "parse input=formal.txt",
    "enrich corpus=formal.txt",
    "build corpus=formal.txt",
    "build corpus=formal.txt lm=baseline",
    "perplexity corpus=formal.txt text=spoken.txt",
    "transcribe audio=test.jsonl corpus=formal.txt acoustic=emissions acoustic.path=emissions",
]


@contextmanager
def disk_full_at(size):
    """Writing past `size` bytes in any file fails, as it does on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def long_corpus(cli):
    """Ten shards, all different, and mostly spaces, which take no time."""
    text = Path("formal.txt").read_text("utf-8").replace("\n", " " * 600 + "\n")
    Path("long.txt").write_text("".join(f"{text}شماره {n}\n" for n in range(40)), "utf-8")


def start(cli, command):
    arguments = [*cli.program, *command.split(), "parallel.workers=2"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(arguments, encoding="utf-8", start_new_session=True, **pipes)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, "the command ended before it could be stopped"
        time.sleep(0.005)


def entries(stage):
    return sorted(path.parent for path in Path("cache", stage).glob("*[!l]/checksums.json"))


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_leaves_the_old_output(cli, speech, command):
    speech()
    cli(command, "out=warm")
    Path("result").write_text("old")
    with disk_full_at(300):
        error = cli.refusal(command, "out=result")
    assert "cannot write" in error
    assert Path("result").read_text() == "old"
    assert list(Path().rglob("*.partial")) == []


def test_a_full_disk_leaves_an_earlier_report_and_a_sound_cache(cli):
    command = "run corpus=formal.txt text=spoken.txt out=out"
    cli(command, "order=2")
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    with disk_full_at(5000):
        assert "cannot write" in cli.refusal(command)
    cli(command, "out=elsewhere")
    with disk_full_at(5000):
        assert "out: cannot write" in cli.refusal(command)
    assert {path: path.read_bytes() for path in Path("out").rglob("*.*")} == before
    cli(command, "cache=new")
    assert cli.rows("out") == cli.rows("elsewhere")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_standard_output_gets_one_line(cli):
    with Path("/dev/full").open("w") as full:
        command = [*cli.program, "normalize", "input=formal.txt"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr


def test_a_reader_that_leaves_early_causes_no_complaint(cli, long_corpus):
    command = [*cli.program, "-q", "normalize", "input=long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("command", WRITERS)
def test_an_input_is_never_the_output(cli, speech, command):
    speech()
    original = Path("formal.txt").read_bytes()
    Path("link.txt").symlink_to("formal.txt")
    assert "also an input" in cli.refusal(command, "out=link.txt")
    assert Path("formal.txt").read_bytes() == original


def test_a_file_in_a_corpus_folder_is_an_input_too(cli):
    assert "also an input" in cli.refusal("normalize input=. out=spoken.txt")


@pytest.mark.parametrize("command", [*WRITERS, "run corpus=formal.txt text=spoken.txt"])
def test_an_output_that_cannot_be_written_is_refused_before_any_work(cli, speech, command):
    speech()
    assert "cannot write" in cli.refusal(command, "out=spoken.txt/result")
    assert not Path("cache").exists()


@pytest.mark.parametrize("locked", ["folder/result", "folder"])
def test_a_read_only_output_is_kept(cli, locked):
    # Root may write anywhere, unless it gives up that power.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    Path("folder").mkdir()
    Path("folder/result").write_text("old")
    Path(locked).chmod(0o555)
    command = [*as_user, *cli.program, "-q", "build", "corpus=formal.txt", "out=folder/result"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "cannot write" in done.stderr
    assert Path("folder/result").read_text() == "old"


@pytest.mark.parametrize(
    "command",
    [
        "parse input=- parallel.workers=2",
        "perplexity corpus=long.txt text=spoken.txt",
        "transcribe audio=test.jsonl corpus=long.txt acoustic=emissions acoustic.path=emissions",
        "run corpus=long.txt text=spoken.txt",
        "export corpus=long.txt acoustic=emissions acoustic.path=emissions",
        "train syntax treebanks=trees.conllu network.epochs=10000",
    ],
)
def test_a_killed_command_leaves_nothing_that_looks_finished(cli, speech, long_corpus, command):
    speech()
    cli("parse input=spoken.txt out=trees.conllu")
    arguments = [*cli.program, "-q", *command.split(), "out=result"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as process:
        wait_until(lambda: entries("sentences") or any(Path().glob(".result.*")), process)
        process.kill()
    assert not Path("result").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", ["normalize input=-", "enrich corpus=-"])
def test_a_stopped_command_leaves_the_old_output(cli, long_corpus, command, stop):
    Path("result").write_text("old")
    with start(cli, f"-q {command} out=result") as process:
        process.stdin.write(Path("long.txt").read_text("utf-8"))
        process.stdin.flush()  # It has read nearly all, and cannot end while the pipe is open.
        assert any(Path().glob(".result.*"))
        os.killpg(process.pid, stop)
        try:
            process.wait(120)
        finally:
            process.kill()
        error = process.stderr.read()
    assert process.returncode != 0
    assert Path("result").read_text() == "old"
    if stop != signal.SIGKILL:
        assert error.startswith("persenrich: interrupted")
        assert error.count("\n") == 1
        assert not any(Path().glob(".result.*"))


def test_a_killed_build_resumes_and_leaves_no_worker(cli, long_corpus):
    command = "build corpus=long.txt lm=paper"
    with start(cli, f"{command} out=resumed.arpa") as process:
        wait_until(lambda: entries("sentences"), process)
        process.kill()
        process.stderr.read()  # Returns once the workers, which share the pipe, have gone too.
    assert not Path("resumed.arpa").exists()
    finished = {path: path.stat().st_ino for path in entries("sentences")}

    cli(command, "out=resumed.arpa")
    assert len(entries("sentences")) > len(finished)
    assert {path: path.stat().st_ino for path in finished} == finished
    assert list(Path("cache").rglob("*.partial")) == []
    cli(command, "out=whole.arpa cache=new")
    assert Path("resumed.arpa").read_bytes() == Path("whole.arpa").read_bytes()


def test_a_missing_extra_is_named(cli, speech, monkeypatch):
    acoustic = speech()
    monkeypatch.setattr("asr.errors.find_spec", {"kenlm": "present"}.get)
    assert ".[speech]" in cli.refusal("run corpus=formal.txt speech=test.jsonl", acoustic)
    assert ".[cluster]" in cli.refusal(
        "normalize input=formal.txt parallel=dask parallel.address=x"
    )
