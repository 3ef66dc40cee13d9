"""What reports make of real MPI jobs, held against what the ranks measured of themselves."""

import csv

import pytest
from support import (CALOR, WORKLOADS, build, calor, close, line_of, parse_truth, report, require,
                     rows, run, summary, total)
from test_mpi_tracing import mpirun


def build_waits(library, *flags):
    require(f"mpirun.{library}")
    return build("mpi_waits.c", f"-I{WORKLOADS}", *flags, compiler=f"mpicc.{library}")


def check_waits(truth, **tolerances):
    table = rows("-group-by", "rank,source-line")
    for rank, name, call, metric in [(1, "late", "MPI_Recv(", "Late Sender"),
                                     (1, "barrier", "MPI_Barrier(", "Wait at Collective"),
                                     (0, "barrier", "MPI_Barrier(", "Wait at Collective")]:
        waited = total(table, f"MPI Imbalance:{metric}", Rank=rank,
                       Source_Line=line_of("mpi_waits.c", call))
        assert waited == close(truth[f"{name}_{rank}"], **tolerances)


@pytest.mark.parametrize("library", ["mpich", "openmpi"])
def test_waits_are_charged_to_their_lines(library):
    program = build_waits(library, "-fopenmp")
    truth = parse_truth(run(*mpirun(library, 2), CALOR, "-c", "hpc-performance", "-q", "-r", "r",
                            program, "short").stdout)
    check_waits(truth)
    calls = rows("-group-by", "rank,mpi-function")
    allreduce = {"MPI_Function": "MPI_Allreduce"}
    assert total(calls, "MPI Call Count", **allreduce) == truth["turns"]
    assert total(calls, "MPI Imbalance", Rank=0, **allreduce) == close(truth["short_0"], 0.3, 0.04)
    in_regions = [row for row in rows("-group-by", "region,mpi-function")
                  if row["OpenMP Region"] != "[Serial]"]
    assert [(row["OpenMP Region"].split("$")[0], row["MPI Function"]) for row in in_regions] == [
        ("late_arrival", "MPI_Barrier")]

    assert report("mpi-messages")["rows"] == [
        {"Sender": 0, "Receiver": 1, "Messages": 3, "Bytes": 12}]
    most = report("mpi-collectives", "-sort-desc", "Calls", "-limit", 1)["rows"]
    assert [(row["Function"], row["Ranks"], row["Calls"]) for row in most] == [
        ("short_waits", 2, truth["turns"])]
    loads = list(csv.DictReader(calor("-R", "load-balance", "-r", "r", "-format", "csv",
                                      "-column", "Imbalance").stdout.splitlines()))
    assert list(loads[1]) == ["Rank", "MPI Imbalance"]
    assert float(loads[1]["MPI Imbalance"]) == close(total(calls, "MPI Imbalance", Rank=1))

    told = summary()
    assert told["metrics"]["MPI Time"] == close(total(calls, "MPI Time"), 0, 1e-4)
    assert "aligned" not in "".join(told["warnings"])
    both = report("mpi-messages", "-r", "r.1")
    assert both["rows"][0]["Result 1:Bytes"] == both["rows"][0]["Result 2:Bytes"] == 12
    assert summary(result="r.1")["metrics"]["MPI Imbalance"] is None


@pytest.mark.parametrize("library", ["mpich", "openmpi"])
def test_busy_waiting_is_spin_time_with_no_tracing(library):
    program = build_waits(library)
    truth = parse_truth(run(*mpirun(library, 2), CALOR, "-c", "hs", "-q", "-r", "r",
                            program).stdout)
    waiting = rows("-filter", "rank=1", "-filter", "function-stack=late_sender",
                   "-filter", "function-stack=late_arrival")
    assert total(waiting, "CPU Time:Spin Time") == close(total(waiting), 0.1)
    assert all(row["Module"].startswith("libmpi") for row in waiting if row["CPU Time"] > 0.02)
    told = summary()
    assert told["metrics"]["Busiest Rank"] == 0
    assert told["metrics"]["MPI Time"] is told["metrics"]["MPI Imbalance"] is None
    assert "-trace-mpi" in told["warnings"][0]
    load = report("load-balance")["rows"][0]
    assert load["Effective Time"] == close(truth["work"], 0.2, 0.08) and load["MPI Time"] is None
    for options in (["mpi-messages"], ["hotspots", "-metric", "MPI Time"],
                    ["hotspots", "-group-by", "mpi-function"]):
        assert "-trace-mpi" in calor("-R", *options, "-r", "r", status=1).stderr


def test_hosts_whose_clocks_differ_by_seconds():
    program = build_waits("mpich")
    if run("unshare", "--uts", "--time", "true", status=None).returncode != 0:
        pytest.skip("this user cannot make UTS and time namespaces")
    shim = build("wrong_clock.c", "-shared", "-fPIC", output="wrong_clock.so")
    ranks = [["-n", 1, "unshare", "--uts", "--time", "--monotonic", 1000 * rank, "--fork", "sh",
              "-c", f'hostname node{rank} && CLOCK_AHEAD={7 - 7 * rank} LD_PRELOAD={shim} '
              f'exec "$0" -c hs -trace-mpi -q -r r {program} short', CALOR] for rank in range(2)]
    truth = parse_truth(run("mpirun.mpich", *ranks[0], ":", *ranks[1]).stdout)
    check_waits(truth, absolute=0.04)
    told = summary()
    moved_us = int(told["info"]["Clock Alignment"].split()[-2])
    assert moved_us == pytest.approx(7e6, abs=3e4)
    assert "could not be aligned" not in "".join(told["warnings"])
    longest = max(summary(result=f"r.{rank}")["metrics"]["Elapsed Time"] for rank in range(2))
    assert longest - 0.01 < told["metrics"]["Elapsed Time"] < longest + 3
