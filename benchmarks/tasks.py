#!/usr/bin/env python3
"""Measures what a task costs its thread, beside two readings of the clock, which it cannot avoid.

Prints a Markdown table. It needs gcc, ittnotify's static library and an idle machine, and takes
under half a minute.
"""

import argparse
import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import (SOURCE_DIR, Options, Truth, collect_words, judge, measure, parse_measures,
                     read_report, run)

MAX_TASK_NS = 200
N_TASKS = 2_000_000
KINDS = {"itt": "ITT", "nested": "ITT, within another", "header": "`calor.h`"}
TARGET = ["./marks", str(N_TASKS)]


def profile(calor: Path, sampler: str) -> Truth:
    truth = measure([*collect_words(calor, "hotspots", "r", sampler), *TARGET])
    table = read_report(calor, "hotspots", "r", "-group-by=task")
    if sum(row["Task Count"] or 0 for row in table["rows"]) != len(KINDS) * N_TASKS + 1:
        sys.exit(f"{sampler} did not record every task")
    return truth


def measure_tasks(options: Options, itt: Path) -> Iterator[tuple[Sequence[str], bool | None]]:
    run(["gcc", "-O2", "-g", SOURCE_DIR / "benchmarks/marks.c", "-I", itt / "include",
         itt / "lib/libittnotify.a", "-ldl", "-o", "marks"])
    alone = measure(TARGET)
    for sampler in options.samplers:
        rounds = [profile(options.calor, sampler) for _ in range(options.rounds)]
        median = {key: statistics.median(each[key] for each in rounds) for key in alone}
        for key, title in KINDS.items():
            yield ([title, f"`{sampler}`", f"{alone[key]:.1f} ns", f"{median[key]:.0f} ns",
                    f"{median[key] / median['clocks']:.1f}"], median[key] <= MAX_TASK_NS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--itt", type=Path, default=SOURCE_DIR / "_build-test/tools/tools",
                        help="the prefix of ittnotify (default: where build-aux/test puts it)")
    arguments = parse_measures(parser, ["tasks"], n_rounds=5)
    if not (arguments.itt / "lib/libittnotify.a").exists():
        parser.error(f"there is no lib/libittnotify.a in {arguments.itt}; use --itt")
    options = Options(arguments.calor, arguments.samplers, arguments.rounds)
    return judge(["Task", "Sampler", "Alone", f"Profiled (at most {MAX_TASK_NS} ns)",
                  "Times two clock readings"], measure_tasks(options, arguments.itt.resolve()))


if __name__ == "__main__":
    sys.exit(main())
