"""Runs a collection in the background, for tests that act on it meanwhile."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from support import CALOR, calor


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "the wait timed out"
        time.sleep(0.02)


@contextlib.contextmanager
def collecting(*target, analysis="hotspots", sampler="auto", result="r", options=(),
               launcher=(CALOR,), **keywords):
    """Yields the collector's process once it has started, and leaves nothing running."""
    command = [*launcher, "-collect", analysis, "-r", result, "-no-summary",
               "-knob", f"sampling-mode={sampler}", *options, "--", *target]
    keywords.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen([str(word) for word in command], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, start_new_session=True, **keywords) as job:
        try:
            assert any("Collection started" in line for line in job.stderr)
            yield job
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)


def command(name, result="r", **options):
    """What -command printed, on either stream."""
    done = calor("-command", name, "-r", result, **options)
    return done.stdout + done.stderr


def target_pid(result="r"):
    return int(command("status", result).split("PID ")[1].split(",")[0])


def cpu_time_of(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def let_run(pid, seconds):
    """Waits until a process has used this much more CPU time."""
    until = cpu_time_of(pid) + seconds
    wait_until(lambda: cpu_time_of(pid) >= until)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def manifest(result="r"):
    return json.loads(Path(result, "manifest.json").read_text())


def refusal(*target, options=(), result="r", **keywords):
    """The one line with which a collection is refused, having left nothing behind."""
    before = set(Path().iterdir())
    done = calor("-collect", "hotspots", "-r", result, *options, "--", *target, status=2,
                 **keywords)
    assert set(Path().iterdir()) == before
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr
