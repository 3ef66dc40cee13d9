"""Builds workloads, runs the real programs on them, and reads the answers.

Everything happens in the current directory, which conftest.py makes private to each test.
"""

import collections
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE_DIR = Path(__file__).resolve().parent.parent
WORKLOADS = SOURCE_DIR / "tests" / "workloads"
BUILD_DIR = (SOURCE_DIR / os.environ.get("CALOR_BUILD_DIR", "build")).resolve()
CALOR = BUILD_DIR / "src" / "cli" / "calor"
CALOR_GUI = BUILD_DIR / "src" / "gui" / "calor-gui"
AGENTS = sorted((BUILD_DIR / "src" / "agent").glob("libcalor-*.so"))
TOOLS_DIR = SOURCE_DIR / os.environ.get("CALOR_TEST_TOOLS", "_build-test/tools")
DEMO = BUILD_DIR / "src" / "demo" / "calor-demo"

Stack = collections.namedtuple("Stack", "frames seconds")


def require(*programs):
    """Skips the test unless all these programs are installed."""
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def tool(path):
    """A file of conda-forge's, such as "py3.12/bin/python3"; skips the test where it is missing."""
    if not (TOOLS_DIR / path).exists():
        pytest.skip(f"{path} is not installed; build-aux/test installs it with micromamba")
    return TOOLS_DIR / path


def run(*command, status=0, timeout=120, **options):
    """Runs a command to its end, with its output as text. status=None allows any exit status."""
    words = [str(word) for word in command]
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(words, capture_output=True, text=True, errors="replace",
                          timeout=timeout, **options)
    assert status in (None, done.returncode), \
        f"{' '.join(words)} exited with {done.returncode}, not {status}:\n{done.stderr[-2000:]}"
    return done


def calor(*arguments, launcher=(CALOR,), **options):
    """`launcher` is the command that stands for calor, such as the `ordinary_user` fixture."""
    return run(*launcher, *arguments, **options)


def build(source, *flags, compiler="gcc", output=None):
    """Compiles a file of the current directory, or else a copy of that workload; returns ./NAME.

    Later flags override the defaults, as -O0 and -g0 do.
    """
    require(compiler)
    for name in (source, "truth.h"):
        if not Path(name).exists():
            shutil.copy(WORKLOADS / name, name)
    output = output or Path(source).stem
    run(compiler, "-O2", "-g", "-pthread", source, *flags, "-o", output)
    return f"./{output}"


def build_plugins():
    """The libraries that family.c and touchy.cpp load."""
    for name in ("plugin_a", "plugin_b"):
        build("plugin.c", "-fPIC", "-shared", f"-DNAME={name}", output=f"{name}.so")


def line_of(source, text):
    """The number of the first line that holds this text, in a local file or a workload."""
    path = Path(source) if Path(source).exists() else WORKLOADS / source
    return [text in line for line in path.read_text().splitlines()].index(True) + 1


def parse_truth(output):
    """What a workload measured of itself, by key."""
    truth = {}
    for key, value in re.findall(r"^truth (\S+) (\S+)$", output, re.MULTILINE):
        truth[key] = truth.get(key, 0) + float(value)
    return truth


def collect(*target, analysis="hotspots", sampler=None, result="r", options=(), **run_options):
    """Profiles a command, and returns the truth that it printed."""
    knob = ["-knob", f"sampling-mode={sampler}"] if sampler else []
    done = calor("-collect", analysis, "-r", result, "-no-summary", *knob, *options, "--",
                 *target, **run_options)
    return parse_truth(done.stdout)


def report(name, *options, result="r", **run_options):
    """A report, parsed from JSON."""
    done = calor("-report", name, "-r", result, "-format", "json", *options, **run_options)
    return json.loads(done.stdout)


def summary(*options, **keywords):
    return report("summary", *options, **keywords)


def warnings(**keywords):
    """Those of the summary, one to a line."""
    return "\n".join(summary(**keywords)["warnings"])


def rows(*options, **keywords):
    """The rows of the hotspots report."""
    return report("hotspots", *options, **keywords)["rows"]


def total(table, metric="CPU Time", **where):
    """Sums a metric over matching rows. Source_Line=7 tests the column "Source Line"."""
    wanted = {column.replace("_", " "): value for column, value in where.items()}
    return sum(row[metric] or 0 for row in table if wanted.items() <= row.items())


def stacks(*options, result="r", **run_options):
    """Every stack, root first, with system frames too."""
    done = calor("-report", "folded", "-r", result, "-call-stack-mode", "all", *options,
                 **run_options)
    pairs = (line.rsplit(" ", 1) for line in done.stdout.splitlines())
    return [Stack(frames.split(";"), int(microseconds) / 1e6) for frames, microseconds in pairs]


def under(all_stacks, *path):
    """The seconds in stacks that pass through these functions in this order, gaps allowed."""
    def passes(frames):
        matched = 0
        for frame in frames:
            matched += matched < len(path) and frame == path[matched]
        return matched == len(path)

    return sum(stack.seconds for stack in all_stacks if passes(stack.frames))


def close(truth, relative=0.05, absolute=0.02):
    """For `assert measured == close(truth)`; the wider of the two tolerances holds."""
    return pytest.approx(truth, rel=relative, abs=absolute)
