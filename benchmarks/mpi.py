#!/usr/bin/env python3
"""Measures what tracing MPI costs a program, beside its unprofiled run.

Prints a Markdown table. It needs MPICH, Open MPI and an idle machine with two cores, and takes
about two minutes. The times are taken once the collectors have read their symbols, and include what
sampling costs.
"""

import argparse
import os
import shutil
import statistics
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from harness import (SOURCE_DIR, Command, Options, Truth, collect_words, judge, measure,
                     parse_measures, read_report, run)

MAX_EXTRA_NS = 1000
MAX_SLOWDOWN_PERCENT = 5
MANY_RANKS = 32

# Open MPI's search for a network would take most of the time.
LAUNCHERS = {
    "mpich": ["mpirun.mpich"],
    "openmpi": ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                "--mca", "pml", "ob1", "--mca", "btl", "self,vader"],
}

# The scene of messages.c, and its calls in a round.
CALLS = {
    "MPI_Irecv, MPI_Isend and MPI_Waitall, to itself": ("self", 3),
    "The same, 30 frames deeper": ("deep", 300),
    "MPI_Iprobe": ("poll", 1),
    "MPI_Sendrecv": ("ring", 1),
    "MPI_Allreduce": ("reduce", 1),
}


class Job(NamedTuple):
    library: str
    n_ranks: int
    scenes: Sequence[str]

    def run(self, *launcher: str | Path) -> Truth:
        return measure([*LAUNCHERS[self.library], "-n", str(self.n_ranks), *launcher,
                        *compile_for(self.library), *self.scenes])


class Row(NamedTuple):
    measure: str
    library: str
    sampler: str
    alone: str
    traced: str
    target: str = ""
    is_met: bool | None = None


class Setup(Options):
    def collect(self, job: Job, sampler: str) -> Truth:
        shutil.rmtree(sampler, ignore_errors=True)
        os.mkdir(sampler)
        return job.run(*collect_words(self.calor, "hpc-performance", f"{sampler}/r", sampler))

    def medians(self, job: Job) -> list[Truth]:
        """Of the unprofiled run and then of each sampler, which take turns."""
        rounds = [[job.run(), *(self.collect(job, sampler) for sampler in self.samplers)]
                  for _ in range(self.rounds)]
        return [{key: statistics.median(truth[key] for truth in column) for key in column[0]}
                for column in zip(*rounds)]

    def report(self, name: str, sampler: str) -> Any:
        """Of the sampler's last result."""
        return read_report(self.calor, name, f"{sampler}/r")


@cache
def compile_for(library: str) -> Command:
    run([f"mpicc.{library}", "-O2", "-g", SOURCE_DIR / "benchmarks" / "messages.c", "-o", library])
    return [f"./{library}"]


def measure_calls(setup: Setup, library: str) -> Iterator[Row]:
    job = Job(library, 2, ["warm", *(scene for scene, _ in CALLS.values())])
    alone, *all_traced = setup.medians(job)
    for sampler, traced in zip(setup.samplers, all_traced):
        for title, (scene, n_calls) in CALLS.items():
            extra_ns = (traced[scene] - alone[scene]) / n_calls
            yield Row(title, library, sampler, f"{alone[scene] / n_calls:.0f} ns",
                      f"{extra_ns:+.0f} ns", f"{MAX_EXTRA_NS} ns", extra_ns <= MAX_EXTRA_NS)


def measure_halo(setup: Setup, library: str) -> Iterator[Row]:
    """The second row leaves out sampling, and most of the noise in the speed of the machine."""
    alone, *all_traced = setup.medians(Job(library, 2, ["warm", "halo", "talks"]))
    for sampler, traced in zip(setup.samplers, all_traced):
        for title, key in ("A step of halo exchange", "halo"), ("Its six calls alone", "calls"):
            percent = 100 * (traced[key] - alone[key]) / alone["halo"]
            yield Row(title, library, sampler, f"{alone[key] / 1e3:.0f} µs",
                      f"{percent:+.1f}% of a step", f"{MAX_SLOWDOWN_PERCENT}%",
                      percent <= MAX_SLOWDOWN_PERCENT)


def measure_ranks(setup: Setup, library: str) -> Iterator[Row]:
    for sampler in setup.samplers:
        truth = setup.collect(Job(library, MANY_RANKS, ["work"]), sampler)
        metrics = setup.report("summary", sampler)["metrics"]
        yield Row(f"{metrics['Rank Count']} ranks: Lost Samples", library, sampler, "",
                  f"{metrics['Lost Samples']:,} of {metrics['Samples']:,}", "0",
                  metrics["Lost Samples"] == 0 and metrics["Rank Count"] == MANY_RANKS)
        found = sum(row["CPU Time"] for row in setup.report("hotspots", sampler)["rows"]
                    if row["Function"] == "work_and_pass_on")
        yield Row(f"{metrics['Rank Count']} ranks: CPU Time of their work", library, sampler,
                  f"{truth['cpu']:.2f} s", f"{100 * (found / truth['cpu'] - 1):+.1f}%")


MEASURES = {"calls": measure_calls, "halo": measure_halo, "ranks": measure_ranks}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", choices=LAUNCHERS, help="default: both")
    arguments = parse_measures(parser, MEASURES, 5)
    libraries = [arguments.library] if arguments.library else list(LAUNCHERS)
    for library in libraries:
        if not shutil.which(f"mpicc.{library}"):
            parser.error(f"mpicc.{library} is missing; on Debian, install lib{library}-dev")

    setup = Setup(arguments.calor, arguments.samplers, arguments.rounds)
    return judge(["Measure", "Library", "Sampler", "Baseline", "Traced", "Target"],
                 ((row[:-1], row.is_met) for name in arguments.measures for library in libraries
                  for row in MEASURES[name](setup, library)))


if __name__ == "__main__":
    sys.exit(main())
