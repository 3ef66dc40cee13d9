#!/usr/bin/env python3
"""Measures what `-collect io` adds to a copy in blocks of 4 KiB, beside what `strace -c` adds.

Prints a Markdown table. It needs gcc, strace and an idle machine, and takes under half a minute.
"""

import argparse
import shutil
import statistics
import sys
from collections.abc import Iterator, Sequence

from harness import (SOURCE_DIR, Command, Options, build, collect_words, judge, measure,
                     parse_measures)

MAX_SHARE_OF_STRACE = 0.1
N_PASSES = 100
N_STRACE_PASSES = 10


def call_ns(launcher: Command, n_passes: int) -> float:
    return measure([*launcher, *build(SOURCE_DIR / "benchmarks/copy.c"), str(n_passes)])["call_ns"]


def measure_copy(options: Options) -> Iterator[tuple[Sequence[str], bool | None]]:
    rounds = [[call_ns([], N_PASSES), call_ns(["strace", "-c", "-o", "counts"], N_STRACE_PASSES),
               *(call_ns(collect_words(options.calor, "io", "r", sampler), N_PASSES)
                 for sampler in options.samplers)]
              for _ in range(options.rounds)]
    alone, straced, *traced = (statistics.median(column) for column in zip(*rounds))

    yield ["Alone", f"{alone:.0f} ns", "", ""], None
    yield ["`strace -c`", f"{straced:.0f} ns", f"{straced - alone:.0f} ns", ""], None
    for sampler, each in zip(options.samplers, traced):
        share = (each - alone) / (straced - alone)
        yield ([f"`io`, `{sampler}`", f"{each:.0f} ns", f"{each - alone:.0f} ns", f"{share:.1%}"],
               share < MAX_SHARE_OF_STRACE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments = parse_measures(parser, ["copy"], n_rounds=5)
    if not shutil.which("strace"):
        parser.error("strace is not installed")
    options = Options(arguments.calor, arguments.samplers, arguments.rounds)
    return judge(["Copy", "A call", "Added", f"Of strace's (under {MAX_SHARE_OF_STRACE:.0%})"],
                 measure_copy(options))


if __name__ == "__main__":
    sys.exit(main())
