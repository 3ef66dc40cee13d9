#!/usr/bin/env python3
"""Measures calor -import and a first report against perf report, on one DWARF recording."""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Command, add_calor_option, build, judge, read_report, run

MIN_SPEED_RATIO = 5
MAX_MEMORY_RATIO = 0.25
RATE_HZ = 10_000
N_LEVELS, N_PER_LEVEL = 16, 25

# With inlines, perf 6.1 starts addr2line for its frames, and takes longer still.
PERF_REPORT = ["perf", "report", "-i", "perf.data", "--stdio", "--no-inline"]


def write_workload() -> Path:
    """Each function works a little and calls one of two on the next level, by a bit of `path`."""
    chance = random.Random(1)
    lines = ["#include <stdlib.h>", "#include <time.h>", "volatile unsigned sink;"]
    for level in reversed(range(N_LEVELS)):
        for index in range(N_PER_LEVEL):
            left, right = (f"f{level + 1}_{other}(path)"
                           for other in chance.sample(range(N_PER_LEVEL), 2))
            call = f"path >> {level} & 1 ? {left} : {right};" if level + 1 < N_LEVELS else ""
            lines.append(f"__attribute__((noipa)) void f{level}_{index}(unsigned path) {{\n"
                         f"  for (int i = 0; i < {chance.randrange(50, 500)}; i++) sink += i;\n"
                         f"  {call}\n  sink++;\n}}")
    lines.append("int main(int argc, char **argv) {\n"
                 "  while (clock() < atof(argv[1]) * CLOCKS_PER_SEC)\n"
                 "    for (int i = 0; i < 100; i++) f0_0(rand());\n}")
    Path("calls.c").write_text("\n".join(lines))
    return Path("calls.c")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost_of(*commands: Command) -> Cost:
    """The time of all, and the largest resident size of any."""
    start, kilobytes = time.perf_counter(), 0
    for command in commands:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"{' '.join(map(str, command))} failed")
        kilobytes = max(kilobytes, usage.ru_maxrss)
    return Cost(time.perf_counter() - start, kilobytes / 1024)


def compare_self_times(calor: Path) -> tuple[int, float]:
    """The workload's own functions: perf charges PLT stubs to whatever symbol precedes them."""
    text = run([*PERF_REPORT, "--no-children", "-g", "none", "--max-stack", "0", "--dsos", "calls",
                "-F", "period,sym"])
    theirs = {name: int(period) / 1e9
              for period, name in re.findall(r"^ *(\d+) +\[\.\] (\S+)", text, re.MULTILINE)}
    table = read_report(calor, "hotspots", "r", "-call-stack-mode=all", "-inline-mode=off")
    ours = {row["Function"]: row["CPU Time"] for row in table["rows"] if row["Module"] == "calls"}
    names = [name for name in theirs.keys() | ours.keys() if re.fullmatch(r"main|f\d+_\d+", name)]
    return len(names), max(abs(theirs.get(name, 0) - ours.get(name, 0)) for name in names)


def measure_import(calor: Path, n_samples: int) -> Iterator[tuple[Sequence[str], bool | None]]:
    run(["perf", "record", "-N", "-o", "perf.data", "-e", "cpu-clock", "-c", str(10**9 // RATE_HZ),
         "--call-graph", "dwarf", *build(write_workload()), str(n_samples / RATE_HZ)])
    costs = []
    for _ in range(3):
        shutil.rmtree("r", ignore_errors=True)
        costs.append(cost_of([calor, "-import", "perf.data", "-r", "r", "-no-summary"],
                             [calor, "-report", "hotspots", "-r", "r"]))
    ours, theirs = sorted(costs, key=lambda cost: cost.seconds)[1], cost_of(PERF_REPORT)
    summary = read_report(calor, "summary", "r")
    n_functions, difference = compare_self_times(calor)

    yield ([f"Stored size of {summary['metrics']['Samples']:,.0f} samples",
            f"{Path('perf.data').stat().st_size / 1e6:.0f} MB",
            f"{sum(path.stat().st_size for path in Path('r').rglob('*')) / 1e6:.1f} MB", "", ""],
           None)
    yield (["Time to a report", f"{theirs.seconds:.2f} s", f"{ours.seconds:.2f} s",
            f"{theirs.seconds / ours.seconds:.1f} times faster", f"{MIN_SPEED_RATIO} times"],
           theirs.seconds >= MIN_SPEED_RATIO * ours.seconds)
    yield (["Peak resident memory", f"{theirs.megabytes:.0f} MB", f"{ours.megabytes:.0f} MB",
            f"{ours.megabytes / theirs.megabytes:.0%}", f"{MAX_MEMORY_RATIO:.0%}"],
           ours.megabytes <= MAX_MEMORY_RATIO * theirs.megabytes)
    yield ([f"Largest difference in self time, of {n_functions} functions", "", "",
            f"{difference * RATE_HZ:.0f} samples", "0"], difference * RATE_HZ < 0.5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_calor_option(parser)
    parser.add_argument("--samples", type=int, default=100_000,
                        help="each takes 8 kB of the temporary folder (default: 100000)")
    arguments = parser.parse_args()
    if arguments.samples < 1000:
        parser.error("--samples must be at least 1000")
    return judge(["Measure", "perf", "Calor", "Result", "Target"],
                 measure_import(arguments.calor, arguments.samples))


if __name__ == "__main__":
    sys.exit(main())
