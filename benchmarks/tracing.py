#!/usr/bin/env python3
"""Measures what tracing waits and OpenMP costs a program, beside its unprofiled run.

Prints a Markdown table. It needs gcc, clang, libomp and an idle machine with two cores, and takes
under two minutes.
"""

import argparse
import shutil
import statistics
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from harness import (SOURCE_DIR, WORKLOADS, Command, Options, Truth, collect_words, judge, measure,
                     parse_measures, read_report, run)

RATE_HZ = 20_000
RUN_SECONDS = 2
MAX_EXTRA_NS = 25
MAX_SLOWDOWN_PERCENT = 10
CONTENTION = WORKLOADS / "contention.c"


class Profiler(NamedTuple):
    analysis: str
    sampler: str

    @property
    def result(self) -> str:
        return f"{self.analysis}-{self.sampler}"


class Row(NamedTuple):
    measure: str
    profiler: Profiler
    alone: str
    traced: str
    target: str = ""
    is_met: bool | None = None


class Setup(Options):
    def profilers(self, *analyses: str) -> list[Profiler]:
        return [Profiler(analysis, sampler) for analysis in analyses for sampler in self.samplers]

    def collect(self, each: Profiler, target: Command) -> Truth:
        return measure([*collect_words(self.calor, each.analysis, each.result, each.sampler),
                        *target])

    def medians(self, profilers: Sequence[Profiler], target: Command, key: str) -> list[float]:
        """Of the unprofiled run and then of each profiler, which take turns."""
        rounds = [[measure(target)[key], *(self.collect(each, target)[key] for each in profilers)]
                  for _ in range(self.rounds)]
        return [statistics.median(column) for column in zip(*rounds)]

    def lock(self, profiler: Profiler, name: str) -> Any:
        """The row of a sync object in the profiler's last result."""
        table = read_report(self.calor, "hotspots", profiler.result, "-group-by=sync-object")
        return next(row for row in table["rows"] if name in row["Sync Object"])


@cache
def compile_with(compiler: str, source: Path, flag: str = "-pthread") -> str:
    program = f"./{source.stem}-{compiler}"
    run([compiler, "-O2", "-g", flag, source, "-o", program])
    return program


def find_steps(program: Command) -> str:
    """The work that makes one round of the program last 1 / RATE_HZ, timed in one long round."""
    n_steps = 10_000_000
    elapsed = min(measure([*program, "1", str(n_steps)])["elapsed"] for _ in range(3))
    return str(round(n_steps / elapsed / RATE_HZ))


def slowdown(title: str, profiler: Profiler, alone_s: float, traced_s: float) -> Row:
    percent = 100 * (traced_s / alone_s - 1)
    return Row(title, profiler, f"{alone_s * 1e3:.0f} ms", f"{percent:+.1f}%",
               f"{MAX_SLOWDOWN_PERCENT}%", percent <= MAX_SLOWDOWN_PERCENT)


def measure_uncontended(setup: Setup) -> Iterator[Row]:
    profilers = setup.profilers("threading")
    for title, n_threads in ("Lock and unlock", "2"), ("Lock and unlock, one thread", "1"):
        target = [compile_with("gcc", CONTENTION), "uncontended", "4000000", n_threads]
        alone, *traced = setup.medians(profilers, target, "pair_ns")
        for profiler, pair_ns in zip(profilers, traced):
            yield Row(title, profiler, f"{alone:.1f} ns", f"{pair_ns - alone:+.1f} ns",
                      f"{MAX_EXTRA_NS} ns", pair_ns - alone <= MAX_EXTRA_NS)


def measure_waits(setup: Setup) -> Iterator[Row]:
    profilers = setup.profilers("threading")
    program, n_rounds = [compile_with("gcc", CONTENTION), "paced"], round(RATE_HZ * RUN_SECONDS)
    target = [*program, str(n_rounds), find_steps(program)]
    alone, *traced = setup.medians(profilers, target, "elapsed")
    for profiler, seconds in zip(profilers, traced):
        rate_hz = setup.lock(profiler, "busy_lock")["Wait Count"] / seconds
        yield slowdown(f"{rate_hz:,.0f} mutex waits a second", profiler, alone, seconds)


def measure_regions(setup: Setup) -> Iterator[Row]:
    profilers = setup.profilers("threading", "hpc-performance")
    n_regions = round(RATE_HZ * RUN_SECONDS)
    for compiler in "gcc", "clang":
        program = [compile_with(compiler, SOURCE_DIR / "benchmarks" / "regions.c", "-fopenmp")]
        target = [*program, str(n_regions), find_steps(program)]
        alone, *traced = setup.medians(profilers, target, "elapsed")
        for profiler, seconds in zip(profilers, traced):
            yield slowdown(f"{n_regions / alone:,.0f} regions a second, {compiler}", profiler,
                           alone, seconds)


def error(title: str, profiler: Profiler, truth: float, found: float, unit: str = "") -> Row:
    return Row(title, profiler, f"{truth:,.3f} {unit}" if unit else f"{truth:,.0f}",
               f"{100 * (found / truth - 1):+.2f}%")


def stream_rate(title: str, profiler: Profiler, seconds: float) -> Row:
    size = sum(path.stat().st_size for path in Path(profiler.result).rglob("*.events"))
    return Row(f"{title}: event streams", profiler, "", f"{size / seconds / 1e3:,.0f} kB a second")


def measure_totals(setup: Setup) -> Iterator[Row]:
    program = compile_with("gcc", CONTENTION)
    for profiler in setup.profilers("threading"):
        truth = setup.collect(profiler, [program, "impatient", "1000000"])
        title = f"{truth['count'] / truth['elapsed']:,.0f} timeouts a second"
        yield error(f"{title}: Wait Count", profiler, truth["count"],
                    setup.lock(profiler, "busy_lock")["Wait Count"])
        yield stream_rate(title, profiler, truth["elapsed"])

        truth = setup.collect(profiler, [program, "spinning", "500000"])
        lock = setup.lock(profiler, "spin_lock")
        title = f"{lock['Wait Count'] / truth['elapsed']:,.0f} spin waits a second"
        # The true wait lies between the two. The first leaves out the lock's way to the other core;
        # the second takes in the clock, the calls that did not wait, and the tracer's own work.
        for bound, key in ("until each release", "until_released"), ("in the calls", "spin_lock"):
            yield error(f"{title}: Wait Time, against the time {bound}", profiler, truth[key],
                        lock["Wait Time"], "s")
        yield error(f"{title}: Blame Time, against Wait Time", profiler, lock["Wait Time"],
                    lock["Blame Time"], "s")
        yield stream_rate(title, profiler, truth["elapsed"])


MEASURES = {
    "uncontended": measure_uncontended,
    "waits": measure_waits,
    "regions": measure_regions,
    "totals": measure_totals,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments = parse_measures(parser, MEASURES, 7)
    for program in ("gcc", "clang"):
        if not shutil.which(program):
            parser.error(f"{program} is missing; on Debian, install gcc, clang and libomp-dev")

    setup = Setup(arguments.calor, arguments.samplers, arguments.rounds)
    return judge(["Measure", "Analysis", "Sampler", "Baseline", "Traced", "Target"],
                 (([row.measure, *row.profiler, row.alone, row.traced, row.target], row.is_met)
                  for name in arguments.measures for row in MEASURES[name](setup)))


if __name__ == "__main__":
    sys.exit(main())
