#!/usr/bin/env python3
"""Runs Calor beside `perf record --call-graph dwarf`, at equal rates and stack copy sizes.

Prints a Markdown table. It needs gcc, g++, perf and an idle machine, and takes about five minutes.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from harness import (SOURCE_DIR, WORKLOADS, Command, add_calor_option, build, print_cells,
                     print_titles, run)

COPY_SIZE = 16384
CLOCK_MONOTONIC_COARSE = 6
# perf may leave out the outermost frames, so it need only get as far as the caller of main.
ROOT_FUNCTIONS = re.compile(r"\b(_start|_dl_start\w*|__libc_start\w+|start_thread)\b")


@dataclass(frozen=True)
class Setup:
    calor: Path
    sampler: str
    rounds: int
    long_seconds: float

    @property
    def rate_hz(self) -> int:
        """CPU-time timers fire on the kernel's tick, so perf is slowed to match under sw."""
        tick_hz = round(1 / time.clock_getres(CLOCK_MONOTONIC_COARSE))
        return min(tick_hz, 1000) if self.sampler == "sw" else 1000

    def collect(self, *options: str) -> Command:
        shutil.rmtree("result", ignore_errors=True)
        knobs = [f"sampling-mode={self.sampler}", f"sampling-interval={1000 / self.rate_hz}"]
        if self.sampler == "hw":
            knobs.append(f"stack-size={COPY_SIZE}")
        return [self.calor, "-collect", "hotspots", "-r", "result", "-quiet", "-no-summary",
                *(f"-knob={knob}" for knob in knobs), *options, "--"]

    def record(self) -> Command:
        Path("perf.data").unlink(missing_ok=True)
        return ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", str(self.rate_hz),
                "--call-graph", f"dwarf,{COPY_SIZE}", "-o", "perf.data", "--"]

    def summary(self) -> Any:
        return json.loads(run([self.calor, "-report", "summary", "-r", "result", "-format=json"]))


class Row(NamedTuple):
    measure: str
    workload: str
    calor: str
    perf: str = ""
    ratio: str = ""
    target: str = ""
    is_met: bool | None = None


class Profile(NamedTuple):
    latency_s: float
    size: int
    stream_size: int
    whole_percent: float


PROGRAMS: dict[str, Callable[[], Command]] = {
    "g++": lambda: ["g++", "-O2", "-c", WORKLOADS / "regex.cpp"],
    "numeric": lambda: build(SOURCE_DIR / "benchmarks" / "numeric.c"),
}


def time_to_report(profiler: Command, workload: str, report: Command) -> float:
    """Seconds from the target's exit until the report has been printed."""
    stamp = 'LC_ALL=C; "$@" && echo $EPOCHREALTIME > exited'
    run([*profiler, "bash", "-c", stamp, "bash", *PROGRAMS[workload]()])
    run(report)
    return time.time() - float(Path("exited").read_text())


@cache
def calor_profile(setup: Setup, workload: str) -> Profile:
    latency = time_to_report(setup.collect(), workload,
                             [setup.calor, "-report", "hotspots", "-r", "result"])
    sizes = {path: path.stat().st_size for path in Path("result").rglob("*") if path.is_file()}
    streams = sum(size for path, size in sizes.items() if path.suffix == ".events")
    whole_percent = setup.summary()["metrics"]["Whole Stacks"]
    return Profile(latency, sum(sizes.values()), streams, whole_percent)


@cache
def perf_profile(setup: Setup, workload: str) -> Profile:
    """perf is spared inlined functions, which Calor does resolve."""
    latency = time_to_report(setup.record(), workload,
                             ["perf", "report", "--stdio", "--no-children", "--no-inline"])
    script = run(["perf", "script", "-F", "ip,sym", "--no-inline", "--max-stack", "4096"])
    stacks = [stack for stack in script.split("\n\n") if stack.strip()]
    n_whole = sum(1 for stack in stacks if ROOT_FUNCTIONS.search(stack))
    size = Path("perf.data").stat().st_size
    return Profile(latency, size, size, 100 * n_whole / len(stacks))


def profiles(setup: Setup) -> Iterator[tuple[str, Profile, Profile]]:
    for workload in PROGRAMS:
        yield workload, calor_profile(setup, workload), perf_profile(setup, workload)


def times_less(measure: str, workload: str, ours: float, theirs: float, unit: str,
               factor: int) -> Row:
    return Row(measure, workload, f"{ours:,.0f} {unit}", f"{theirs:,.0f} {unit}",
               f"{theirs / ours:,.1f}x", f"{factor}x", theirs / ours >= factor)


def measure_latency(setup: Setup) -> Iterator[Row]:
    for workload, ours, theirs in profiles(setup):
        yield times_less("Exit to report", workload, ours.latency_s * 1e3, theirs.latency_s * 1e3,
                         "ms", 3)


def measure_size(setup: Setup) -> Iterator[Row]:
    for workload, ours, theirs in profiles(setup):
        yield times_less("Event streams", workload, ours.stream_size / 1e3, theirs.size / 1e3,
                         "kB", 100)
        yield times_less("Whole result", workload, ours.size / 1e3, theirs.size / 1e3, "kB", 10)


def measure_stacks(setup: Setup) -> Iterator[Row]:
    """Under hw the copy bounds both tools, and two runs differ by about a point."""
    for workload, ours, theirs in profiles(setup):
        target, least = ("99.5%", 99.5) if setup.sampler == "sw" else (
            "perf's, within 1 point", theirs.whole_percent - 1)
        yield Row("Whole stacks", workload, f"{ours.whole_percent:.2f}%",
                  f"{theirs.whole_percent:.2f}%", "", target, ours.whole_percent >= least)


def measure_gaps(setup: Setup) -> Iterator[Row]:
    program = build(WORKLOADS / "gaps.c")
    launchers: list[Callable[[], Command]] = [list, setup.collect, setup.record]
    rounds = [[float(run([*launcher(), *program]).split()[-1]) for launcher in launchers]
              for _ in range(setup.rounds)]
    bare, calor, perf = (statistics.median(column) for column in zip(*rounds))
    ours, theirs = calor - bare, perf - bare
    yield Row("Time that the target loses", f"gaps ({bare:.2f}% alone)", f"{ours:+.2f}%",
              f"{theirs:+.2f}%", f"{theirs / ours:.1f}x" if ours > 0 else "", "1x", ours <= theirs)


def watch_peak_memory(process: "subprocess.Popen[bytes]") -> list[float]:
    """The process's peak resident megabytes so far, ten times a second until it ends."""
    peaks = []
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peaks += [int(kib) * 1024 / 1e6 for kib in re.findall(r"VmHWM:\s*(\d+)", status)]
        time.sleep(0.1)
    return peaks


def parse_seconds(text: str) -> float:
    return float(text.split("s")[0])


def measure_drain(setup: Setup) -> Iterator[Row]:
    workload = f"g++ for {setup.long_seconds:g} s"
    command = [*setup.collect(f"-duration={setup.long_seconds}"),
               "sh", "-c", 'while "$@"; do :; done', "sh", *PROGRAMS["g++"]()]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        peaks = watch_peak_memory(process)
    summary = setup.summary()
    draining, symbols = (
        100 * parse_seconds(summary["info"][label]) / summary["metrics"]["CPU Time"]
        for label in ("Collector CPU Time", "Symbol CPU Time"))
    halfway = peaks[len(peaks) // 2]
    yield Row("Draining and unwinding", workload, f"{draining:.2f}% of its CPU time",
              target="under 2%", is_met=draining < 2)
    yield Row("Symbol work", workload, f"{symbols:.2f}% of its CPU time")
    yield Row("Peak memory", workload, f"{peaks[-1]:.0f} MB ({halfway:.0f} MB halfway)",
              target="under 1.25x halfway", is_met=peaks[-1] < 1.25 * halfway)


MEASURES = {
    "latency": measure_latency,
    "size": measure_size,
    "stacks": measure_stacks,
    "gaps": measure_gaps,
    "drain": measure_drain,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE",
                        help=f"any of {', '.join(MEASURES)} (default: all)")
    add_calor_option(parser)
    parser.add_argument("--sampler", choices=["sw", "hw"], help="default: both")
    parser.add_argument("--rounds", type=int, default=5, help="of gaps (default: 5)")
    parser.add_argument("--seconds", type=float, default=60, help="of drain (default: 60)")
    arguments = parser.parse_args()
    for name in set(arguments.measures) - set(MEASURES):
        parser.error(f"there is no measure {name}; use {', '.join(MEASURES)}")
    if arguments.rounds < 1 or arguments.seconds < 1:
        parser.error("--rounds and --seconds must be at least 1")
    for program in ("gcc", "g++", "perf"):
        if not shutil.which(program):
            parser.error(f"{program} is missing; on Debian, install g++ and linux-perf")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    setups = [Setup(arguments.calor, sampler, arguments.rounds, arguments.seconds)
              for sampler in ([arguments.sampler] if arguments.sampler else ["sw", "hw"])]
    verdicts = {True: "yes", False: "**no**", None: ""}
    n_missed = 0

    os.environ.pop("DEBUGINFOD_URLS", None)
    print_titles("Measure", "Sampler", "Workload", "Calor", "perf", "Ratio", "Target", "Met")
    with tempfile.TemporaryDirectory(prefix="calor-benchmark-") as directory:
        os.chdir(directory)
        for name in arguments.measures or MEASURES:
            for setup in setups:
                for row in MEASURES[name](setup):
                    print_cells(row.measure, f"{setup.sampler}, {setup.rate_hz} Hz", row.workload,
                                row.calor, row.perf, row.ratio, row.target, verdicts[row.is_met])
                    n_missed += row.is_met is False
    return 1 if n_missed else 0


if __name__ == "__main__":
    sys.exit(main())
