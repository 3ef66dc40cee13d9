"""What tracing MPI stores, with both libraries, held against what the ranks say they did."""

import collections
import json
import os
from pathlib import Path

import pytest
from support import (BUILD_DIR, CALOR, build, close, collect, require, run, stacks, summary, under,
                     warnings)

LIST_MPI = BUILD_DIR / "tests" / "result" / "list-mpi"
LOGGED, SUMMED, CONTINUED, OPEN, DRAWN = range(5)
SOME, ALL, FROM_ROOT, TO_ROOT, STARTED = range(5)
PYTHON = "/usr/bin/python3"


@pytest.fixture(params=["mpich", "openmpi"])
def library(request):
    require(f"mpirun.{request.param}")
    return request.param


def mpirun(library, n_ranks):
    options = ["--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl",
               "self,vader"] if library == "openmpi" else []
    return [f"mpirun.{library}", *options, "-n", n_ranks]


def scene(library, name, *flags):
    return [build("mpi_calls.c", "-w", *flags, compiler=f"mpicc.{library}"), name]


def trace_job(library, n_ranks, *target, **keywords):
    """With the launcher under the collector."""
    return collect(*mpirun(library, n_ranks), *target, options=["-trace-mpi"], **keywords)


def read_events():
    """Lists of events by their kind."""
    events = collections.defaultdict(list)
    for line in run(LIST_MPI, *Path().glob("r.*/rank.*"), *Path().glob("r")).stdout.splitlines():
        event = json.loads(line)
        events[event["kind"].removeprefix("mpi-")].append(event)
    return events


def count_calls(events, rank=0):
    counts = collections.Counter()
    for call in events["call"]:
        counts[call["function"]] += call["count"] * (call["rank"] == rank)
    return +counts


def ends_of(event):
    return (event["rank"], event["peer"])[::1 if event["kind"] == "mpi-send" else -1]


def check_totals(events, truth):
    expected = {key: value for key, value in truth.items() if key.startswith(("messages", "bytes"))}
    for kind in "send", "receive":
        found = collections.Counter()
        for event in events[kind]:
            found["messages.%d.%d" % ends_of(event)] += event["count"]
            found["bytes.%d.%d" % ends_of(event)] += event["bytes"]
        assert found == expected, kind


def pair_up(events):
    """The logged messages whose two ends agree in their identity, which no two may share."""
    sides = []
    for kind in "send", "receive":
        logged = [event for event in events[kind] if event["state"] != SUMMED and event["count"]]
        sides.append({(ends_of(event), event["communicator"], event["tag"], event["sequence"]):
                      event for event in logged})
        assert len(sides[-1]) == len(logged)
    pairs = [(send, sides[1][identity]) for identity, send in sides[0].items()
             if identity in sides[1]]
    for send, receive in pairs:
        assert send["bytes"] == receive["bytes"]
        assert send["start"] <= receive["start"] + receive["duration"]
    return pairs


# Each rank's bytes sent and received, the root, and the flow.
COLLECTIVES = {
    "MPI_Bcast": ([(0, 40), (40, 0), (0, 40)], 1, FROM_ROOT),
    "MPI_Reduce": ([(40, 0), (40, 0), (40, 40)], 2, TO_ROOT),
    "MPI_Allreduce": ([(40, 40)] * 3, -1, ALL),
    "MPI_Scan": ([(40, 40)] * 3, -1, SOME),
    "MPI_Reduce_scatter": ([(24, 4), (24, 8), (24, 12)], -1, SOME),
    "MPI_Gatherv": ([(4, 24), (8, 0), (12, 0)], 0, SOME),
    "MPI_Allgather": ([(8, 24)] * 3, -1, ALL),
    "MPI_Alltoallw": ([(24, 12), (24, 24), (24, 36)], -1, SOME),
    "MPI_Ialltoall": ([(24, 24)] * 3, -1, STARTED),
    "MPI_Neighbor_alltoall": ([(16, 16)] * 3, -1, SOME),
}


def check_collectives(events):
    instances = collections.defaultdict(list)
    for event in events["collective"]:
        instances[event["communicator"], event["sequence"], event["count"]].append(event)
    for parts in instances.values():
        assert len({part["rank"] for part in parts}) == len(parts) == parts[0]["size"], parts
        assert len({part["function"] for part in parts}) == 1, parts

    def parts_of(function):
        return sorted((event for event in events["collective"] if event["function"] == function),
                      key=lambda event: event["rank"])

    for function, (buffers, root, flow) in COLLECTIVES.items():
        assert [(part["sent"], part["received"], part["root"], part["flow"])
                for part in parts_of(function)] == [(*pair, root, flow) for pair in buffers]
    assert [(part["sent"], part["received"], part["root"]) for part in parts_of("MPI_Scatter")] \
        == [(0, 0, -1), (0, 20, 2), (20, 0, 2)]
    assert sum(part["flow"] == ALL and not part["count"] for part in parts_of("MPI_Wait")) == 3


def test_every_kind_of_call(library):
    truth = collect(*scene(library, "all"), analysis="hpc-performance",
                    launcher=[*mpirun(library, 3), CALOR])
    events = read_events()
    check_totals(events, truth)
    pairs = pair_up(events)
    assert len(pairs) == sum(send["count"] for send in events["send"])
    assert len({send["communicator"] for send, _ in pairs}) == 10
    check_collectives(events)

    calls = count_calls(events)
    for name in ("Init_thread", "Finalize", "Allreduce", "Comm_dup", "Put", "File_write_at_all"):
        assert calls[f"MPI_{name}"] == 1, name
    starts = {(call["rank"], call["start"]) for call in events["call"]}
    assert all((end["rank"], end["start"]) in starts for pair in pairs for end in pair)
    assert sorted(probe["function"] for probe in events["receive"]
                  if probe["rank"] == 0 and not probe["count"]) == ["MPI_Mprobe", "MPI_Probe"]
    assert "MPI" not in warnings()


def test_a_flood_is_summed_and_both_ends_log_the_same(library, request):
    sampler = "sw" if library == "mpich" else request.getfixturevalue("hw")
    truth = trace_job(library, 2, *scene(library, "flood", "-no-pie"), sampler=sampler)
    events = read_events()
    check_totals(events, truth)
    assert count_calls(events, 1)["MPI_Recv"] == count_calls(events, 0)["MPI_Send"] == 100000
    in_calls = sum(call["time"] for call in events["call"] if call["function"] == "MPI_Recv")
    assert 0.7 < in_calls / 1e9 / truth["receiving"] <= 1
    assert sum(receive["time"] for receive in events["receive"]) == close(in_calls, 0.001, 0)

    pairs = pair_up(events)
    n_logged = max(sum(event["state"] != SUMMED for event in events[kind])
                   for kind in ("send", "receive"))
    assert 0.4 * n_logged < len(pairs) < 1000 + 1000 * truth["receiving"]
    assert (100000 - 77) // 2 in {send["sequence"] for send, _ in pairs if send["tag"] == 1}


def test_fortran_calls_count_once(library):
    require("gfortran")
    trace_job(library, 2, build("mpi_bindings.f90", compiler=f"mpifort.{library}"))
    events = read_events()
    assert sorted((send["tag"], send["bytes"]) for send, _ in pair_up(events)) \
        == sorted([(1, 4), (2, 8), (3, 16)] * 2)
    once = "Init Send Wait Isend Waitall Allreduce Comm_dup Sendrecv Barrier Finalize".split()
    assert count_calls(events) == {"MPI_Irecv": 2, **{f"MPI_{name}": 1 for name in once}}


def test_threads_beside_another_tool(library):
    build("mpi_neighbors.c", "-D_GNU_SOURCE", "-DTOOL", "-shared", "-fPIC",
          compiler=f"mpicc.{library}", output="libtool.so")
    target = scene(library, "threads", "-Wl,-z,now", "./libtool.so")
    truth = trace_job(library, 1, *target, analysis="threading")
    events = read_events()
    check_totals(events, truth)
    assert pair_up(events)
    assert truth["tool"] == 9001
    assert count_calls(events) == {"MPI_Init_thread": 1, "MPI_Irecv": 9000, "MPI_Isend": 9000,
                                   "MPI_Waitall": 9000, "MPI_Finalize": 1}


def test_errors_and_a_jump_out_of_a_call(library):
    truth = trace_job(library, 1, *scene(library, "errors"))
    events = read_events()
    check_totals(events, truth)
    assert truth["refused"] == 4
    assert count_calls(events)["MPI_Send"] == 3


def test_the_call_of_a_killed_rank_is_kept():
    require("mpirun.mpich")
    trace_job("mpich", 1, *scene("mpich", "stuck"), status=None)
    pieces = [call for call in read_events()["call"] if call["function"] == "MPI_Recv"]
    assert sum(piece["count"] for piece in pieces) == 1
    assert sum(piece["time"] for piece in pieces) > 0.4e9
    assert pieces[-1]["state"] == OPEN


def test_an_abort_leaves_the_messages_and_the_wait(library):
    truth = collect(*scene(library, "abort"), options=["-trace-mpi"], status=None,
                    launcher=[*mpirun(library, 2), CALOR])
    events = read_events()
    check_totals(events, truth)
    assert len(pair_up(events)) == 1
    assert count_calls(events)["MPI_Recv"] == 2


def test_the_threads_of_a_team_call(sampler):
    require("mpirun.mpich")
    analysis = "hotspots" if sampler == "hw" else "hpc-performance"
    truth = trace_job("mpich", 2, *scene("mpich", "hybrid", "-fopenmp"), analysis=analysis,
                      sampler=sampler)
    events = read_events()
    check_totals(events, truth)
    assert len({send["thread"] for send, _ in pair_up(events)}) == 4
    assert under(stacks(), "main", "hybrid") > 0.15
    assert ("Parallel Region Time" in summary()["metrics"]) == (analysis != "hotspots")


def test_a_library_that_is_opened_late_and_privately():
    require("mpirun.mpich", PYTHON)
    plugin, name = scene("mpich", "threads", "-shared", "-fPIC")
    truth = trace_job("mpich", 1, PYTHON, "-c", "from ctypes import *\n"
                      f"CDLL('{plugin}', RTLD_LOCAL).main(2, (c_char_p * 3)(b'', b'{name}'))")
    check_totals(read_events(), truth)
    assert truth["messages.0.0"] == 9000


def test_mpi4py():
    require("mpirun.openmpi", PYTHON)
    if run(PYTHON, "-c", "import mpi4py", status=None).returncode:
        pytest.skip("mpi4py is not installed")
    trace_job("openmpi", 2, PYTHON, "-c", "from mpi4py.MPI import COMM_WORLD as world\n"
              "world.Sendrecv_replace(bytearray(7), 1 - world.rank)")
    assert [send["bytes"] for send, _ in pair_up(read_events())] == [7, 7]


def test_a_program_without_mpi_finds_none():
    truth = collect(build("mpi_neighbors.c", "-D_GNU_SOURCE"), analysis="hpc-performance")
    assert truth["found"] == 0
    assert "MPI" not in warnings()


def test_a_running_process_cannot_be_traced():
    done = run(CALOR, "-collect", "hotspots", "-trace-mpi", "-target-pid", os.getpid(), status=1)
    assert "-trace-mpi does not go with -target-pid" in done.stderr


def test_an_unknown_library_is_named():
    build("mpi_neighbors.c", "-DSTRANGER", "-shared", "-fPIC", output="libstranger.so")
    program = build("mpi_neighbors.c", "-D_GNU_SOURCE", "-Wl,--no-as-needed", "./libstranger.so")
    assert collect(program, options=["-trace-mpi"])["stranger"] == 1
    assert "libstranger.so were not traced: its ABI is neither" in warnings()


def test_a_rank_with_mpi_linked_in_is_warned_of():
    build("mpi_neighbors.c", "-DSTRANGER", "-c", output="stranger.o")
    program = build("mpi_neighbors.c", "-D_GNU_SOURCE", "stranger.o")
    truth = collect(program, options=["-trace-mpi"],
                    env={**os.environ, "PMI_RANK": "0", "PMI_SIZE": "1"})
    assert truth["stranger"] == 1
    assert "no MPI call was traced" in warnings()
