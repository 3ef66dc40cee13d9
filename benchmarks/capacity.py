#!/usr/bin/env python3
"""Finds how many samples a second one collector can take, from its CPU time for each.

A second Calor profiles the collector and divides that time into what its own thread has to do, what
helpers can, and what the thread does that compresses and writes. The slowest of them sets the rate.
Symbols are listed and set none: no sample waits for them, and their work ends once the program's
code has been seen. The collector is stopped between drains, so that each finds a hundred samples or
more. On a large node it finds thousands, and waking up costs less for each.

As a check of that model, `replay-samples` sends the kernel's records of the same program through a
recorder as fast as it takes them, alone and with one helper, and reads the wall clock. It resolves
no symbols, and neither sleeps nor reads clocks in /proc.

Prints a Markdown table. It needs gcc, g++, perf_event_open, a build with its tests, 1 GB and an
idle machine, and takes two and a half minutes.
"""

import argparse
import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import SOURCE_DIR, WORKLOADS, Command, judge, parse_measures, run

NEEDED_RATE = 128_000
N_HELPERS = 15
N_BUSY_CPUS = 2
# Short enough for the buffers, which under hw are those of a user who may lock 4 MiB for each CPU.
STOP_SECONDS = {"sw": 0.5, "hw": 0.12}
# A stack counts for the first part whose function it holds.
PARTS = {
    "New rules": "add_rule",
    "Unwinding": "calor_recorder_unwind",
    "Interning": "calor_recorder_intern_unwound",
    "Encoding": "calor_stream_writer_add_event",
    "Flushing": "calor_recorder_start_flush",
    "Draining": "sample_until_end",
    "Helping": "help_out",
    "Writing": "write_chunks",
}


def compiler() -> Command:
    loop = 'while "$@"; do :; done'
    return ["sh", "-c", f"{loop} & {loop}", "sh",
            "g++", "-O2", "-S", "-o", os.devnull, WORKLOADS / "regex.cpp"]


def openmp() -> Command:
    run(["gcc", "-O2", "-g", "-fopenmp", SOURCE_DIR / "benchmarks/stencil.c", "-o", "stencil",
         "-lm"])
    return ["env", f"OMP_NUM_THREADS={N_BUSY_CPUS}", "./stencil"]


PROGRAMS = {"g++": compiler, "openmp": openmp}


def start_collection(calor: Path, result: str, *options: str | Path) -> "subprocess.Popen[str]":
    shutil.rmtree(result, ignore_errors=True)
    process = subprocess.Popen([calor, "-collect", "hotspots", "-r", result, "-no-summary",
                                *options], stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                               text=True)
    assert process.stderr
    for line in process.stderr:
        if "Collection started" in line:
            return process
        print(line, end="", file=sys.stderr)
    sys.exit("the collection did not start")


def profile_collector(calor: Path, sampler: str, program: Command, seconds: float) -> None:
    inner = start_collection(calor, "inner", f"-knob=sampling-mode={sampler}",
                             f"-duration={seconds}", "--", *program)
    outer = start_collection(calor, "outer", "-knob=sampling-interval=0.25", "-no-follow-child",
                             f"-target-pid={inner.pid}")
    end = time.monotonic() + seconds
    try:
        while time.monotonic() < end and inner.poll() is None:
            inner.send_signal(signal.SIGSTOP)
            time.sleep(STOP_SECONDS[sampler])
            inner.send_signal(signal.SIGCONT)
            time.sleep(0.004)
    finally:
        inner.send_signal(signal.SIGCONT)
        inner.communicate()
        outer.communicate()


def microseconds_of_parts(calor: Path) -> Counter[str]:
    times: Counter[str] = Counter()
    folded = run([calor, "-report", "folded", "-r", "outer", "-call-stack-mode", "all"])
    for stack, microseconds in (line.rsplit(" ", 1) for line in folded.splitlines()):
        functions = stack.split(";")
        for part, function in PARTS.items():
            if function in functions:
                times[part] += int(microseconds)
                break
    if not times["Unwinding"]:
        sys.exit(f"{calor} has no debug information; use a build that is not stripped")
    return times


def check_parts() -> None:
    """A name that two functions have, or none, would put time into the wrong part in silence."""
    code = "".join(path.read_text() for path in (SOURCE_DIR / "src").rglob("*.c"))
    for function in PARTS.values():
        if len(re.findall(rf"^\w[^(\n]*\b{function}\(", code, re.MULTILINE)) != 1:
            sys.exit(f"there is not exactly one function {function}; mend PARTS")


def modelled_rate(us: dict[str, float], n_helpers: int) -> float:
    """Helpers unwind a batch while it is being stored, and rest while the next is drained. A
    module's new rules are made one at a time."""
    shared_us = us["Interning"] + us["Encoding"] + us["Unwinding"] + us["New rules"]
    batch_us = max(us["Interning"] + us["Encoding"], us["New rules"], shared_us / (n_helpers + 1))
    return 1e6 / max(us["Draining"] + us["Flushing"] + batch_us, us["Writing"])


def replayed_rates(calor: Path, program: Command, seconds: float) -> dict[int, float]:
    """By the number of helpers."""
    lines = run([calor.parents[2] / "tests/collect/replay-samples", str(N_BUSY_CPUS),
                 "timeout", str(seconds), *program])
    rates = defaultdict(list)
    for n_helpers, n_samples, taken in re.findall(r"^(\d+) (\d+) ([\d.]+)$", lines, re.MULTILINE):
        rates[int(n_helpers)].append(int(n_samples) / float(taken))
    return {n_helpers: statistics.median(found) for n_helpers, found in rates.items()}


def measure(calor: Path, sampler: str, name: str, seconds: float) -> tuple[list[str], bool]:
    program = PROGRAMS[name]()
    profile_collector(calor, sampler, program, seconds)
    summary = json.loads(run([calor, "-report", "summary", "-r", "inner", "-format=json"]))
    n_samples = summary["metrics"]["Samples"]
    times = microseconds_of_parts(calor)
    us = {part: times[part] / n_samples for part in PARTS}
    symbols_us = float(summary["info"]["Symbol CPU Time"].rstrip("s")) * 1e6 / n_samples
    replayed = replayed_rates(calor, program, seconds) if sampler == "hw" else {}
    costs_us = [us["Draining"], us["Interning"], us["Encoding"] + us["Flushing"], us["New rules"],
                us["Unwinding"], us["Writing"], symbols_us]
    rates = [f"{round(modelled_rate(us, n), -3):,.0f}"
             + (f" ({round(replayed[n], -3):,.0f})" if n in replayed else "")
             for n in (0, 1, N_HELPERS)]
    return ([name, f"`{sampler}`", f"{n_samples:,}", *(f"{cost:.1f} µs" for cost in costs_us),
             *rates], modelled_rate(us, N_HELPERS) >= NEEDED_RATE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="of each run (default: 20)")
    arguments = parse_measures(parser, PROGRAMS, n_rounds=1)
    check_parts()

    def rows() -> Iterator[tuple[list[str], bool]]:
        for name in arguments.measures:
            for sampler in arguments.samplers * arguments.rounds:
                yield measure(arguments.calor, sampler, name, arguments.seconds)

    return judge(["Workload", "Sampler", "Samples", "Draining and ordering", "Interning",
                  "Encoding", "New rules", "Unwinding", "Writing", "Symbols",
                  "A second, alone (replayed)", "With 1 helper (replayed)",
                  f"With {N_HELPERS} ({NEEDED_RATE:,} needed)"], rows())


if __name__ == "__main__":
    sys.exit(main())
