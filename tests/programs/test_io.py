"""`-collect io`, held against what the workloads counted themselves."""

import collections
import os
import re
import shutil
from pathlib import Path

import pytest

from support import (AGENTS, BUILD_DIR, CALOR, WORKLOADS, build, calor, close, collect, line_of,
                     require, rows, run, summary, total, warnings)

UNATTRIBUTED = "[Unattributed I/O]"
METRICS = ("Bytes Read", "Bytes Written", "I/O Count", "I/O Wait Time", "Major Faults")


def build_calls(*flags):
    return build("io_calls.c", "-O1", "-I", WORKLOADS, *flags)


def trace(*target, **options):
    return collect(*target, analysis="io", **options)


def files(*options):
    """The figures of each file, by a name that is relative to the current directory."""
    table = collections.defaultdict(collections.Counter)
    for row in rows("-group-by", "file", *options):
        name = row["File"].removeprefix(f"{os.getcwd()}/")
        table[name].update({metric: row.get(metric) or 0 for metric in METRICS})
    return table


def moved(figures):
    return figures["Bytes Read"], figures["Bytes Written"]


def by_line(metric, text):
    table = rows("-group-by", "source-line", "-call-stack-mode", "user-only")
    return total(table, metric, Source_Line=line_of("io_calls.c", text))


def test_every_kind_of_call(sampler):
    flags = ["-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"] if sampler == "hw" else []
    truth = trace(build_calls(*flags), "calls", sampler=sampler)
    table = files()
    table["deep"] = table[("d" * 200 + "/") * 4 + "deep"]

    names = {key.rpartition(".")[0] for key in truth if key.endswith((".read", ".written"))}
    assert len(names) > 40
    assert {name: moved(table[name]) for name in names} == \
        {name: (truth.get(f"{name}.read", 0), truth.get(f"{name}.written", 0)) for name in names}
    assert table["plain"]["I/O Count"] == 5017
    assert table["polled"]["I/O Count"] == table["silent"]["I/O Count"] + 2
    assert moved(table[f"pipe (io_calls, fd {truth['pipe']:.0f})"]) == (555, 555)
    assert moved(table["[eventfd]"]) == (8, 8)
    assert table[UNATTRIBUTED]["Bytes Written"] == 0

    server = f"127.0.0.1:{truth['port']:.0f}"
    assert moved(table[f"tcp -> {server}"]) == moved(table["unix -> door"]) == (0, 3000)
    assert moved(table[f"tcp {server} <- 127.0.0.1"]) == (3000, 0)
    assert moved(table["unix door <- client"]) == (3000, 0)
    assert table[f"tcp {server}"]["I/O Count"] == 3

    # The workload's clock goes around each call, and also runs while it is kept from the CPU.
    for name in ("interrupted", "selected", "abandoned"):
        assert 0 < table[name]["I/O Wait Time"] < truth[f"{name}.time"] + 0.1
    assert 0.05 <= table["[eventpoll]"]["I/O Wait Time"] <= truth["epoll.time"] + 0.001

    assert by_line("Bytes Written", "the tiny writes") == 50000
    assert by_line("Bytes Written", "the formatted writes") > 0.8 * truth["text.written"]
    assert by_line("Bytes Read", "the buffered reads") == truth["text.read"]

    assert [figures["Bytes Written"] for name, figures in table.items()
            if name.startswith("odd")] == [4321]
    assert "\033" not in calor("-report", "hotspots", "-r", "r", "-group-by", "file").stdout


@pytest.mark.parametrize("source, compiler, flags", [
    ("io_streams.cpp", "g++", []),
    ("io_streams.cpp", "clang++", ["-stdlib=libc++"]),
    ("io_units.f90", "gfortran", []),
])
def test_streams_of_other_languages(source, compiler, flags):
    require(compiler)
    if flags and run(compiler, *flags, "-E", "-xc++", "-", input="#include <cstddef>",
                     status=None).returncode:
        pytest.skip("libc++ is not installed")
    truth = trace(build(source, "-O0", *flags, compiler=compiler))
    assert moved(files()["streamed"]) == (truth["bytes"], truth["bytes"])
    table = rows("-call-stack-mode", "user-only", "-group-by", "module")
    assert total(table, "Bytes Written", Module=Path(source).stem) >= truth["bytes"]


def test_python_in_a_pipeline():
    script = "open('text', 'w').write('x' * 70000); print(open('text').read())"
    trace("sh", "-c", f'/usr/bin/python3 -S -c "{script}" | cat >copy')
    table = files()
    assert moved(table["text"]) == (70000, 70000)
    assert moved(table["pipe (cat, fd 0)"]) == (70001, 0)
    assert moved(table["copy"]) == (0, 70001)


def test_untraced_bytes_are_shown_however_a_process_ends(sampler, ordinary_user):
    program = build_calls()
    trace(program, "unseen", "killed", sampler=sampler, launcher=ordinary_user, status=None)
    table = files()
    assert moved(table[UNATTRIBUTED]) == (0, 1500)
    assert moved(table["seen"]) == (0, 2000)
    assert "POSIX AIO is in use" in warnings()


def test_call_that_is_killed():
    trace(build_calls(), "blocked", status=None)
    figures = files()["stuck"]
    assert figures["I/O Count"] == 2
    assert 0.3 < figures["I/O Wait Time"] <= summary()["metrics"]["Elapsed Time"]


def test_major_faults(hw, ordinary_user):
    truth = trace(build_calls(), "faults", launcher=ordinary_user)
    if truth["faults"] == 0:
        pytest.skip("this file system keeps its pages in memory")
    assert files()["mapped"]["Major Faults"] == close(truth["faults"], absolute=2)
    assert by_line("Major Faults", "the faults") == close(truth["faults"], absolute=2)


def test_the_faults_of_the_agent_are_left_out(hw):
    for program in (CALOR, *AGENTS):
        copy = program.relative_to(BUILD_DIR)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with open(shutil.copy(program, copy)) as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    trace(build_calls(), "faults", launcher=[CALOR.relative_to(BUILD_DIR)])
    assert not [name for name in files() if "libcalor" in name]
    assert total(rows("-call-stack-mode", "all"), "Major Faults", Function="[Calor agent]") == 0


def test_faults_and_queues_without_perf_events():
    program = build_calls()
    truth = trace("sh", "-c", f"{program} faults; {program} queue",
                  launcher=(build("locked_down.c"), CALOR))
    assert files()[UNATTRIBUTED]["Major Faults"] >= truth["faults"]
    assert "no file and no stack" in warnings() or truth["faults"] == 0
    assert ("Linux AIO is in use" in warnings()) == truth["has_queue"]


def test_more_files_than_names():
    trace(build_calls(), "many-files", "135000")
    assert re.search(r"more than 100,000 .*files", warnings())
    assert total(rows("-group-by", "process"), "Bytes Written") == 135000
    assert Path("r/run0.events").stat().st_size < 5 << 20


def test_beside_mpi():
    require("mpicc.mpich", "mpirun.mpich")
    Path("ranks_io.c").write_text("""
        #include <mpi.h>
        #include <stdio.h>
        int main(void) {
          MPI_Init(NULL, NULL);
          fprintf(fopen("log", "a"), "%100d", 1);
          MPI_Barrier(MPI_COMM_WORLD);
          return MPI_Finalize();
        }""")
    program = build("ranks_io.c", compiler="mpicc.mpich")
    trace("mpirun.mpich", "-n", "2", program, options=["-trace-mpi"])
    assert moved(files()["log"]) == (0, 200)
    assert summary()["metrics"]["MPI Time"] > 0
