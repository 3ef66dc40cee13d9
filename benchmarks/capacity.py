#!/usr/bin/env python3
"""Finds how many samples a second one collector can take, from its CPU time for each.

A second Calor profiles the collector and divides that time into what its own thread has to do and
what helpers can. The collector is stopped between drains, so that each finds about as many samples
as on a large node. Prints a Markdown table. It needs gcc, g++, perf_event_open and an idle machine,
and takes a minute and a half.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import SOURCE_DIR, WORKLOADS, Command, judge, parse_measures, run

NEEDED_RATE = 128_000
N_HELPERS = 15
# Short enough for the buffers, which under hw are those of a user who may lock 4 MiB for each CPU.
STOP_SECONDS = {"sw": 0.5, "hw": 0.12}
# A stack counts for the first part whose function it holds.
PARTS = {
    "New rules": "add_rule",
    "Unwinding": "calor_recorder_unwind",
    "Interning": "calor_recorder_intern_unwound",
    "Writing": "calor_stream_writer_add_event",
    "Flushing": "flush",
    "Draining": "sample_until_end",
    "Helping": "help_out",
}


def compiler() -> Command:
    loop = 'while "$@"; do :; done'
    return ["sh", "-c", f"{loop} & {loop}", "sh",
            "g++", "-O2", "-S", "-o", os.devnull, WORKLOADS / "regex.cpp"]


def openmp() -> Command:
    run(["gcc", "-O2", "-g", "-fopenmp", SOURCE_DIR / "benchmarks/stencil.c", "-o", "stencil",
         "-lm"])
    return ["env", "OMP_NUM_THREADS=2", "./stencil"]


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


def measure(calor: Path, sampler: str, name: str, seconds: float) -> tuple[list[str], bool]:
    profile_collector(calor, sampler, PROGRAMS[name](), seconds)
    summary = json.loads(run([calor, "-report", "summary", "-r", "inner", "-format=json"]))
    n_samples = summary["metrics"]["Samples"]
    times = microseconds_of_parts(calor)
    us = {part: times[part] / n_samples for part in PARTS}
    all_us = sum(us.values())
    writing_us = us["Writing"] + us["Flushing"]
    # Helpers unwind a batch while it is being stored. A module's new rules are made one at a time.
    helped_us = us["Draining"] + writing_us + max(us["Interning"], us["New rules"],
                                                  (us["Unwinding"] + us["New rules"]) / N_HELPERS)
    costs_us = [us["Draining"], us["Interning"], writing_us, us["New rules"], us["Unwinding"]]
    return [name, f"`{sampler}`", f"{n_samples:,}", *(f"{cost:.1f} µs" for cost in costs_us),
            *(f"{round(1e6 / cost, -3):,.0f}" for cost in (all_us, helped_us))
            ], 1e6 / helped_us >= NEEDED_RATE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="of each run (default: 20)")
    arguments = parse_measures(parser, PROGRAMS, n_rounds=1)

    def rows() -> Iterator[tuple[list[str], bool]]:
        for name in arguments.measures:
            for sampler in arguments.samplers * arguments.rounds:
                yield measure(arguments.calor, sampler, name, arguments.seconds)

    return judge(["Workload", "Sampler", "Samples", "Draining and ordering", "Interning", "Writing",
                  "New rules", "Unwinding", "A second, alone",
                  f"With helpers ({NEEDED_RATE:,} needed)"], rows())


if __name__ == "__main__":
    sys.exit(main())
