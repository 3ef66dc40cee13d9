#!/usr/bin/env python3
"""Collects for a long time, from 1,000 threads and from 5,000 short processes.

Prints a Markdown table of lost samples, and of the collector's memory and descriptors in the first
and the second half of each run. It needs gcc. `long` takes --seconds for each sampler, at a tenth
of a core; the others take a minute together.

A crowd of 1,000 threads leaves the collector's symbol threads no processor, so that they would read
their tables, once and for all, only when it ends. A short crowd and a rest come first, which puts
that into the first half as for the other loads.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import WORKLOADS, build, judge, parse_measures, run

MAX_GROWTH = 1.25
MAX_CPU_TIME_ERROR = 0.05


class Reading(NamedTuple):
    megabytes: float
    n_descriptors: int


def watch(process: "subprocess.Popen[str]") -> list[Reading]:
    """The collector's resident memory and descriptors, ten times a second until it ends."""
    readings = []
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        n_descriptors = len(os.listdir(f"/proc/{process.pid}/fd"))
        readings += [Reading(int(kib) * 1024 / 1e6, n_descriptors)
                     for kib in re.findall(r"VmRSS:\s*(\d+)", status)]
        time.sleep(0.1)
    return readings


def endure(calor: Path, sampler: str, name: str, load: str) -> tuple[list[str], bool]:
    shutil.rmtree("r", ignore_errors=True)
    with subprocess.Popen([calor, "-collect", "hotspots", "-r", "r", "-quiet", "-no-summary",
                           f"-knob=sampling-mode={sampler}", "--", "sh", "-c", load, "sh",
                           *build(WORKLOADS / "endurance.c")],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        readings = watch(process)
        true_seconds = float(process.communicate()[0].split()[-1])
    summary = json.loads(run([calor, "-report", "summary", "-r", "r", "-format=json"]))
    metrics = summary["metrics"]
    error = metrics["CPU Time"] / true_seconds - 1
    halves = readings[:len(readings) // 2], readings[len(readings) // 2:]
    early_mb, late_mb = (max(reading.megabytes for reading in half) for half in halves)
    # A file that is being read is open for a moment; one that has leaked stays.
    early_fds, late_fds = (sorted(reading.n_descriptors for reading in half)[len(half) // 2]
                           for half in halves)
    is_met = (metrics["Lost Samples"] == 0 and late_mb < MAX_GROWTH * early_mb
              and late_fds <= early_fds and abs(error) < MAX_CPU_TIME_ERROR
              and "Lowered Rate" not in summary["info"])
    return [name, f"`{sampler}`", f"{metrics['Total Thread Count']:,}",
            f"{metrics['Lost Samples']:,}", f"{error:+.1%}", f"{early_mb:.0f}, {late_mb:.0f} MB",
            f"{early_fds}, {late_fds}"], is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="of long (default: 600)")
    arguments = parse_measures(parser, ["threads", "crowd", "processes", "long"], n_rounds=1)
    loads = {
        "threads": ("1,000 threads in turns", "exec $1 threads 1000 10 0.7"),
        "crowd": ("1,000 threads at once", "$1 crowd 1000 2; sleep 1; exec $1 crowd 1000 20"),
        "processes": ("5,000 processes", "exec $1 processes 5000 1"),
        "long": (f"{arguments.seconds} s", f"exec $1 mixed {arguments.seconds} 0.1"),
    }

    def rows() -> Iterator[tuple[list[str], bool]]:
        for name in arguments.measures:
            for sampler in arguments.samplers * arguments.rounds:
                yield endure(arguments.calor, sampler, *loads[name])

    return judge(["Load", "Sampler", "Threads", "Lost samples", "Error of CPU Time",
                  "Peak memory, by half", "Descriptors, by half"], rows())


if __name__ == "__main__":
    sys.exit(main())
