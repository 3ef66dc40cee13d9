#!/usr/bin/env python3
"""Measures how often a comparison is wrong, and what it costs.

The comparisons are drawn from two pools of real runs of one program: as it is, and with the
function that takes a quarter of its time given 20% more work. Prints Markdown tables. It needs gcc,
g++ and an idle machine, and takes about six minutes.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness import (SOURCE_DIR, WORKLOADS, Command, add_calor_option, build, print_cells,
                     print_titles, run)

PHASES = ("stencil", "series", "scatter", "collatz")
SLOWED = PHASES[0]
RUN_SECONDS = 5
BATCH = 10
N_COMPARISONS = 100


def collect(calor: Path, name: str, target: Command, *options: str) -> Path:
    run([calor, "-collect", "hotspots", "-r", name, "-quiet", "-no-summary", *options, "--",
         *target])
    return Path(name)


def report(calor: Path, *results: Path) -> Command:
    return [calor, "-report", "hotspots", "-format=json", *(f"-r={path}" for path in results)]


def rows(calor: Path, *results: Path) -> Any:
    return json.loads(run(report(calor, *results)))["rows"]


def calibrate(calor: Path, program: Command) -> list[float]:
    """The millions of steps that make each phase a quarter of a run."""
    trial = rows(calor, collect(calor, "trial", [*program, *["100"] * len(PHASES)]))
    seconds = {row["Function"]: row["CPU Time"] for row in trial}
    return [100 * RUN_SECONDS / len(PHASES) / seconds[phase] for phase in PHASES]


def assemble(name: str, runs: Sequence[Path]) -> Path:
    """A result made of these runs, all of which are of one binary."""
    shutil.rmtree(name, ignore_errors=True)
    shutil.copytree(runs[0].parent, name, ignore=shutil.ignore_patterns("*.events"))
    for number, stream in enumerate(runs):
        shutil.copy(stream, f"{name}/run{number}.events")
    return Path(name)


def verdicts(calor: Path, first: Sequence[Path], second: Sequence[Path]) -> dict[str, str]:
    """Of the rows that are flagged."""
    table = rows(calor, assemble("first", first), assemble("second", second))
    return {row["Function"]: row["Verdict"] for row in table if row["Verdict"] != "same"}


def streams(batches: Sequence[Path]) -> list[Path]:
    return [batch / f"run{number}.events" for batch in batches for number in range(BATCH)]


def print_rates(calor: Path, plain: list[Path], slowed: list[Path]) -> bool:
    """Returns whether the targets are met with the most runs."""
    chance = random.Random(1)
    print_titles("Runs a side", "Drawn", "Flags a row of an unchanged program",
                 "Finds the slowdown")
    for n_runs in (1, 3, 5, BATCH):
        false_alarms = finds = 0
        for _ in range(N_COMPARISONS):
            drawn = chance.sample(streams(plain), 2 * n_runs)
            false_alarms += bool(verdicts(calor, drawn[:n_runs], drawn[n_runs:]))
            flagged = verdicts(calor, drawn[:n_runs], chance.sample(streams(slowed), n_runs))
            finds += flagged.get(SLOWED) == "slower"
        print_cells(str(n_runs), "at random", f"{false_alarms} of {N_COMPARISONS}",
                    f"{finds} of {N_COMPARISONS}")

    same = [verdicts(calor, streams([a]), streams([b])) for a in plain for b in plain if a < b]
    other = [verdicts(calor, streams([a]), streams([b])) for a in plain for b in slowed]
    print_cells(str(BATCH), "as collected", f"{sum(map(bool, same))} of {len(same)}",
                f"{sum(flags.get(SLOWED) == 'slower' for flags in other)} of {len(other)}")
    return false_alarms <= 5 and finds >= 95


def print_spread(calor: Path, plain: list[Path]) -> None:
    totals = [sum(row["CPU Time"] for row in rows(calor, assemble("first", [stream])))
              for stream in streams(plain)]
    spread = 100 * statistics.stdev(totals) / statistics.mean(totals)
    print(f"\nThe {len(totals)} unchanged runs took {min(totals):.2f} to {max(totals):.2f} s, "
          f"with a standard deviation of {spread:.1f}%.")


def measure_rates(calor: Path) -> bool:
    program = build(SOURCE_DIR / "benchmarks" / "phases.c")
    steps = calibrate(calor, program)
    batches = [collect(calor, f"batch{number}",
                       [*program, *map(str, [steps[0] * factor, *steps[1:]])], f"-repeat={BATCH}")
               for number, factor in enumerate((1, 1.2, 1, 1.2, 1))]
    is_met = print_rates(calor, batches[0::2], batches[1::2])
    print_spread(calor, batches[0::2])
    return is_met


def median_ms(command: Command) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        run(command)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def measure_cost(calor: Path) -> bool:
    results = [collect(calor, f"compile{level}", ["g++", level, "-c", WORKLOADS / "regex.cpp"],
                       "-knob=sampling-interval=0.1") for level in ("-O2", "-O3")]
    print_titles("Report", "One result, the mean of both", "Two results", "Ratio")
    ratios = []
    for name in ("summary", "hotspots"):
        first, second, two = (
            median_ms([calor, "-report", name, *(f"-r={path}" for path in paths)])
            for paths in (results[:1], results[1:], results))
        one = (first + second) / 2
        ratios.append(two / one)
        print_cells(name, f"{one:.0f} ms", f"{two:.0f} ms", f"{two / one:.2f}x")
    return max(ratios) <= 2.5


def main() -> int:
    measures = {"rates": measure_rates, "cost": measure_cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", nargs="?", choices=measures, help="default: both")
    add_calor_option(parser)
    arguments = parser.parse_args()
    calor = arguments.calor
    with tempfile.TemporaryDirectory(prefix="calor-benchmark-") as directory:
        os.chdir(directory)
        met = [measures[name](calor) for name in measures if arguments.measure in (None, name)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
