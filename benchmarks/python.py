#!/usr/bin/env python3
"""Measures how much sampling slows a pure-Python loop, at the top of a stack and deep in one."""

import argparse
import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import add_calor_option, judge, measure, run

MAX_SLOWDOWN_PERCENT = 5
DEPTHS = (1, 100)

# The two callers take turns, so that each frame has other code than the one before it.
WORKLOAD = """
import sys, time
def loop():
    start = time.perf_counter()
    total = 0
    for i in range(8_000_000):
        total += i * i % 7
    print("truth seconds", time.perf_counter() - start)
def ping(depth): return pong(depth - 1) if depth > 1 else loop()
def pong(depth): return ping(depth - 1) if depth > 1 else loop()
ping(int(sys.argv[1]))
"""


def measure_loops(calor: Path, pythons: Sequence[str],
                  n_rounds: int) -> Iterator[tuple[Sequence[str], bool]]:
    """Runs take turns, and each pair gives a ratio, so that a drift in speed cancels."""
    for index, python in enumerate(pythons):
        version = run([python, "--version"]).strip()
        for depth in DEPTHS:
            target = [python, "-c", WORKLOAD, str(depth)]
            pairs = [(measure(target)["seconds"],
                      measure([calor, "-collect", "hotspots", "-r", f"r{index}-{depth}-{turn}",
                               "-no-summary", "--", *target])["seconds"])
                     for turn in range(n_rounds)]
            percent = 100 * (statistics.median(sampled / alone for alone, sampled in pairs) - 1)
            yield ([version, str(depth), f"{statistics.median(alone for alone, _ in pairs):.3f} s",
                    f"{percent:+.1f}%", f"{MAX_SLOWDOWN_PERCENT}%"],
                   percent <= MAX_SLOWDOWN_PERCENT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", metavar="PYTHON", default=[sys.executable],
                        help="the interpreters to measure (default: this one)")
    add_calor_option(parser)
    parser.add_argument("--rounds", type=int, default=9, help="default: 9")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    pythons = [str(Path(name).absolute()) if "/" in name else name for name in arguments.pythons]
    return judge(["Interpreter", "Python frames", "Alone", "Sampled", "Target"],
                 measure_loops(arguments.calor, pythons, arguments.rounds))


if __name__ == "__main__":
    sys.exit(main())
