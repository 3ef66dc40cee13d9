"""The export of MPI traces, as otf2-print reads it."""

import collections
import os
import re
from pathlib import Path

import pytest
from support import CALOR, build, calor, collect, line_of, parse_truth, require, run
from test_mpi_tracing import mpirun, scene, trace_job

Record = collections.namedtuple("Record", "kind rank time text")


@pytest.fixture(autouse=True)
def tools():
    require("mpirun.mpich", "otf2-print")


def export(directory="o", **options):
    return calor("-report", "otf2", "-r", "r", "-report-output", directory, **options).stderr


def print_archive(*options):
    done = run("otf2-print", "-Werror", *options, "o/traces.otf2")
    assert done.stderr == "" and "INVALID" not in done.stdout
    return re.sub(r"\n +ADDITIONAL", "", done.stdout)


def read_archive():
    """The records in order of time, and the rank of each location."""
    ranks = {int(location): int(rank) for location, rank in re.findall(
        r'^LOCATION +(\d+) .*Group: "MPI Rank (\d+)"', print_archive("-G"), re.MULTILINE)}
    found = re.findall(r"^([A-Z_]+) +(\d+) +(\d+) (.*)$", print_archive(), re.MULTILINE)
    return [Record(kind, ranks[int(location)], int(time), text)
            for kind, location, time, text in found], ranks


def pair_messages(records, ranks):
    """Each message's sender, receiver and length, once both of its ends are found to agree."""
    ends = {"MPI_SEND": {}, "MPI_RECV": {}}
    for record in records:
        if record.kind in ends:
            peer, rest, length = re.findall(r"<(\d+)>\), (.*Length: (\d+).*)", record.text)[0]
            pair = (record.rank, ranks[int(peer)])[::1 if record.kind == "MPI_SEND" else -1]
            ends[record.kind][(*pair, int(length), rest)] = record.time
    assert ends["MPI_SEND"].keys() == ends["MPI_RECV"].keys()
    assert all(sent <= ends["MPI_RECV"][key] for key, sent in ends["MPI_SEND"].items())
    return [key[:3] for key in ends["MPI_SEND"]]


def test_a_job_on_hosts_whose_clocks_differ():
    if run("unshare", "--uts", "--time", "true", status=None).returncode != 0:
        pytest.skip("this user cannot make UTS and time namespaces")
    shim = build("wrong_clock.c", "-D_GNU_SOURCE", "-shared", "-fPIC", output="wrong_clock.so")
    program = " ".join(scene("mpich", "all"))
    hosts = [["-n", 2 - host, "unshare", "--uts", "--time", "--monotonic", 1000 * host, "--fork",
              "sh", "-c", f'hostname node{host} && CLOCK_AHEAD={7 * host} LD_PRELOAD={shim} '
              f'exec "$0" -c hs -trace-mpi -q -r r {program}', CALOR] for host in range(2)]
    truth = parse_truth(run("mpirun.mpich", *hosts[0], ":", *hosts[1]).stdout)
    assert "6 starts of persistent collectives show only as calls" in export()

    assert re.findall(r'Name: "MPI Rank (\d)".*Parent: "node::(\w+)"', print_archive("-G")) == [
        ("0", "node0"), ("1", "node0"), ("2", "node1")]
    records, ranks = read_archive()
    totals = collections.Counter()
    for sender, receiver, length in pair_messages(records, ranks):
        totals.update({f"messages.{sender}.{receiver}": 1, f"bytes.{sender}.{receiver}": length})
    assert totals == truth

    def texts(kind, part):
        return [record.text for record in sorted(records, key=lambda record: record.rank)
                if record.kind == kind and part in record.text]

    assert [re.search(r"Root: (\d) .*Sent: (\d+), Received: (\d+)", text).groups()
            for text in texts("MPI_COLLECTIVE_END", "BCAST")] == [
        ("1", "0", "40"), ("1", "40", "0"), ("1", "0", "40")]
    assert ["Sent: 24, Received: 24" in text
            for text in texts("NON_BLOCKING_COLLECTIVE_COMPLETE", "ALLTOALL")] == [True] * 3
    line = f"mpi_calls.c:{line_of('mpi_calls.c', 'MPI_Scan(')}"
    assert [line in text for text in texts("ENTER", '"MPI_Scan"')] == [True] * 3
    for rank in range(3):
        assert re.fullmatch("(EM*L)+", "".join(record.kind[0].replace("N", "M")
                                               for record in records if record.rank == rank))


def test_what_was_summed_is_told_and_a_long_call_is_whole():
    trace_job("mpich", 2, *scene("mpich", "flood"))
    told = export()
    records, ranks = read_archive()
    n_calls = sum(record.kind == "ENTER" for record in records)
    notes = [f"{200004 - n_calls} of the 200004 MPI calls came too fast to be logged",
             f"The trace has {len(pair_messages(records, ranks))} of the 100000 messages"]
    assert all(note in told and note in print_archive("-I") for note in notes)

    times = [record.time for record in records if record.rank == 1 and '"MPI_Recv"' in record.text]
    assert max(end - start for start, end in zip(times[::2], times[1::2])) > 0.45e9


def test_some_ranks_and_some_refusals():
    program = scene("mpich", "hybrid", "-fopenmp")
    run(*mpirun("mpich", 1), *program, ":", "-n", 2, CALOR, "-c", "hs", "-trace-mpi", "-r", "r",
        *program)
    Path("o").mkdir()
    assert "The trace has 2 of the 4 messages" in export("o/")
    records, ranks = read_archive()
    assert list(ranks.values()) == [1, 1, 2, 2]
    assert [message[:2] for message in pair_messages(records, ranks)] == [(1, 2)] * 2

    before = sorted(Path().rglob("*"))
    for directory, cause in ("o", "not empty"), ("truth.h", "Not a dir"), ("no/o", "No such"):
        assert cause in export(directory, status=2)
    for options, cause in [([], "name it with -report-output"),
                           (["-report-output", "p", "-filter", "rank=1"], "does not apply"),
                           (["-report-output", "p", "-r", "r.1"], "holds one result")]:
        assert cause in calor("-report", "otf2", "-r", "r", *options, status=1).stderr
    full = run("sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh", CALOR, "-report", "otf2",
               "-r", "r", "-report-output", "p", status=2)
    assert "cannot write p" in full.stderr
    assert sorted(Path().rglob("*")) == before


def test_a_result_with_no_trace_is_refused():
    collect("true")
    assert "-trace-mpi" in export(status=1)
    assert not os.path.exists("o")
