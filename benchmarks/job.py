#!/usr/bin/env python3
"""Measures how long a large job takes to open, and in how much memory.

The jobs are not real: they are made by replicating the results of four real ranks, of about 10,000
samples each, with other ranks and hosts in their manifests. The traced jobs are simulated, with
1,400 samples and about 1,400 MPI events for each rank, on hosts whose clocks are off and drift. It
needs MPICH, perf_event_open, a build with its tests and an idle machine, and takes about a minute.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import (WORKLOADS, Command, add_calor_option, cost, print_cells, print_titles,
                     read_report, run)

RANKS_PER_HOST = 32
N_SAMPLES = 10_000
# What the four ranks of the workload use on average.
RANK_CPU_MS = 550
MOST_RATIO = 12
N_ROUNDS = 7


def collect_ranks(calor: Path) -> list[Path]:
    run(["mpicc.mpich", "-O2", "-g", WORKLOADS / "ranks.c", "-o", "ranks"])
    run(["mpirun.mpich", "-n", "4", calor, "-collect", "hotspots", "-quiet", "-r", "real",
         "-mpi-layout", "rank", f"-knob=sampling-interval={RANK_CPU_MS / N_SAMPLES}",
         "-knob=stack-size=4096", "./ranks"])
    return [Path(f"real.{rank}") for rank in range(4)]


def replicate(real: list[Path], n_ranks: int) -> str:
    name = f"replicated{n_ranks}"
    for rank in range(n_ranks):
        host = f"node{rank // RANKS_PER_HOST}"
        copy = Path(shutil.copytree(real[rank % len(real)], f"{name}.{host}/rank.{rank}"))
        manifest = json.loads((copy / "manifest.json").read_text())
        manifest.update(rank=rank, world_size=n_ranks, host_name=host, job_id=name)
        (copy / "manifest.json").write_text(json.dumps(manifest))
    return name


def simulate(calor: Path, n_ranks: int) -> str:
    folder = Path(f"simulated{n_ranks}").resolve()
    folder.mkdir()
    simulator = calor.parents[2] / "tests" / "analysis" / "simulate-job"
    return str(folder / run(["env", "-C", folder, simulator, str(n_ranks)]).strip())


def measure(calor: Path, report: str, small: str, large: str) -> list[float]:
    """The medians of both jobs' seconds and megabytes; they take turns."""
    command: Command = [calor, "-quiet", "-report", report, "-r"]
    rounds = [(*cost([*command, small]), *cost([*command, large])) for _ in range(N_ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_calor_option(parser)
    calor = parser.parse_args().calor
    is_met = True
    with tempfile.TemporaryDirectory(prefix="calor-benchmark-") as directory:
        os.chdir(directory)
        real = collect_ranks(calor)
        small, large = replicate(real, 102), replicate(real, 1024)
        told = read_report(calor, "summary", large)
        print(f"The 1,024 replicated ranks have {told['metrics']['Samples']:,} samples.")
        print_titles("Report", "102 ranks", "1,024 ranks", "Ratio", "Peak memory")
        jobs = {"replicated": (small, large),
                "traced": (simulate(calor, 102), simulate(calor, 1024))}
        for kind, report in itertools.product(jobs, ("hotspots", "summary")):
            few_s, _, many_s, megabytes = measure(calor, report, *jobs[kind])
            print_cells(f"{report}, {kind}", f"{few_s:.2f} s", f"{many_s:.2f} s",
                        f"{many_s / few_s:.1f}x", f"{megabytes:.0f} MB")
            is_met &= many_s <= 5 and many_s <= MOST_RATIO * few_s and megabytes <= 1000
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
