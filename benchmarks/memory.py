#!/usr/bin/env python3
"""Measures what -collect memory-consumption costs a program, beside heaptrack.

Prints a Markdown table. It needs g++, heaptrack, zstd and an idle machine with two cores, and takes
under a minute.
"""

import argparse
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import (SOURCE_DIR, WORKLOADS, Command, Options, collect_words, judge, measure,
                     parse_measures, read_report, run)

MAX_SHARE_OF_HEAPTRACK = 0.5
MAX_PEAK_ERROR_PERCENT = 5
N_PAIRS = 50_000_000


class Row(NamedTuple):
    measure: str
    sampler: str
    baseline: str
    traced: str
    target: str = ""
    is_met: bool | None = None


def traced(setup: Options, sampler: str, target: Command) -> Command:
    """The command that collects into a fresh result, named for its sampler."""
    return [*collect_words(setup.calor, "memory-consumption", sampler, sampler), *target]


def elapsed(command: Command) -> float:
    start = time.monotonic()
    run(command)
    return time.monotonic() - start


def heaptrack_peak() -> float:
    """Its raw log has "+ SIZE STACK ADDRESS" and "- ADDRESS", in hexadecimal."""
    live: dict[str, int] = {}
    size = peak = 0
    for words in map(str.split, run(["zstd", "-dc", "heaptrack.raw.zst"]).splitlines()):
        if words[:1] == ["+"]:
            live[words[3]] = int(words[1], 16)
            size += live[words[3]]
            peak = max(peak, size)
        elif words[:1] == ["-"]:
            size -= live.pop(words[1], 0)
    return peak


def calor_peak(setup: Options, sampler: str) -> float:
    return float(read_report(setup.calor, "summary", sampler)["metrics"]["Peak Heap Size"])


def measure_compiler(setup: Options) -> Iterator[Row]:
    """Calor is timed until its result is ready. heaptrack only records, which flatters it."""
    run(["g++", "-E", WORKLOADS / "regex.cpp", "-o", "regex.ii"])
    compiler = run(["g++", "-print-prog-name=cc1plus"]).strip()
    target = [compiler, "-quiet", "-O1", "regex.ii", "-o", "regex.s"]
    rounds = [[elapsed(target), elapsed(["heaptrack", "--raw", "-o", "heaptrack", *target]),
               *(elapsed(traced(setup, sampler, target)) for sampler in setup.samplers)]
              for _ in range(setup.rounds)]
    alone, heaptrack, *times = (statistics.median(column) for column in zip(*rounds))
    most, true_peak = MAX_SHARE_OF_HEAPTRACK * (heaptrack - alone), heaptrack_peak()

    for sampler, seconds in zip(setup.samplers, times):
        yield Row(f"Time added to {alone:.2f} s of cc1plus, beside heaptrack's", sampler,
                  f"{heaptrack - alone:+.2f} s", f"{seconds - alone:+.2f} s", f"{most:.2f} s",
                  seconds - alone <= most)
        percent = 100 * (calor_peak(setup, sampler) / true_peak - 1)
        yield Row("Its peak heap, beside heaptrack's", sampler, f"{true_peak / 1e6:.2f} MB",
                  f"{percent:+.2f}%", f"{MAX_PEAK_ERROR_PERCENT}%",
                  abs(percent) <= MAX_PEAK_ERROR_PERCENT)


def measure_pairs(setup: Options) -> Iterator[Row]:
    run(["gcc", "-O2", "-g", "-pthread", SOURCE_DIR / "benchmarks" / "pairs.c", "-o", "pairs"])
    for title, n_threads, size, n_pairs in (("64 bytes", 1, 64, N_PAIRS),
                                            ("64 bytes, two threads", 2, 64, N_PAIRS),
                                            ("8 KiB", 1, 8192, N_PAIRS // 20)):
        target = ["./pairs", str(n_threads), str(size), str(n_pairs)]
        alone = measure(target)["pair_ns"]
        for sampler in setup.samplers:
            pair_ns = measure(traced(setup, sampler, target))["pair_ns"]
            stored = sum(path.stat().st_size for path in Path(sampler).rglob("*.events"))
            yield Row(f"malloc and free, {title}", sampler, f"{alone:.0f} ns",
                      f"{pair_ns - alone:+.0f} ns; {stored / 1e3:.0f} kB stored for "
                      f"{n_threads * n_pairs:,}")


MEASURES = {
    "compiler": measure_compiler,
    "pairs": measure_pairs,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments = parse_measures(parser, MEASURES, 1)
    for program in ("g++", "heaptrack"):
        if not shutil.which(program):
            parser.error(f"{program} is missing; on Debian, install g++ and heaptrack")

    setup = Options(arguments.calor, arguments.samplers, arguments.rounds)
    return judge(["Measure", "Sampler", "Baseline", "Traced", "Target"],
                 (([row.measure, row.sampler, row.baseline, row.traced, row.target], row.is_met)
                  for name in arguments.measures for row in MEASURES[name](setup)))


if __name__ == "__main__":
    sys.exit(main())
