"""-collect memory-consumption, held against what the workloads say that they allocated."""

import os
import subprocess
from pathlib import Path

import pytest

import support
from collecting import collecting, command
from support import build, close, collect, parse_truth, rows, run, summary, total

ANALYSIS = "memory-consumption"
KEPT = "Allocation/Deallocation Delta"
METRICS = {"bytes": "Allocation Size", "count": "Allocations", "kept": KEPT}
MIB = 1 << 20
ANY_ALLOCATOR = ["each_function", "resizes", "refusals", "copies_text", "uses_runtime", "threads",
                 "peak", "mappings", "forks", "until_destructor"]
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Compiles each workload once."""
    folder = tmp_path_factory.mktemp("memory")

    def program(source, compiler="gcc"):
        path = folder / Path(source).name.replace(".", "_")
        if not path.exists():
            run(compiler, "-O1", "-fno-inline-functions-called-once", "-g", "-pthread",
                support.WORKLOADS / source, "-o", path)
        return path
    return program


def library(name):
    if not (LIBRARIES / name).exists():
        pytest.skip(f"{name} is not installed")
    return LIBRARIES / name


def preloading(path):
    return dict(os.environ, LD_PRELOAD=str(path))


def by_function():
    return rows("-call-stack-mode", "user-only")


def assert_true_to(truth, table, relative=0):
    told = {key: value for key, value in truth.items() if "." in key}
    assert told
    for key, value in told.items():
        function, what = key.split(".")
        assert total(table, METRICS[what], Function=function) == close(value, relative, 0), key


def assert_scenes(truth):
    table = by_function()
    assert_true_to(truth, table)
    assert total(table, "Estimated Size") == 0
    assert [total(table, "Bytes at Peak", Function=name)
            for name in ("before_peak", "at_peak", "after_peak")] == [20 * MIB, 30 * MIB, 0]
    assert summary()["warnings"] == []

    # Neither the allocator's mappings nor what the runtimes keep are the program's.
    mapped = rows("-column", "Mapped Size,Unmapped Size")
    assert total(mapped, "Mapped Size") == truth["mapped"]
    assert total(mapped, "Unmapped Size") == truth["mapped"] - truth["still_mapped"]
    assert total(table, KEPT) == sum(truth[key] for key in truth if key.endswith(".kept"))


def test_a_program_with_few_blocks_is_exact(built, sampler):
    target = [built("memory.c"), "whole_pages", "frees_unknown", *ANY_ALLOCATOR]
    truth = collect(*target, analysis=ANALYSIS, sampler=sampler)
    assert truth == parse_truth(run(*target).stdout)
    assert_scenes(truth)


def test_reports_lead_with_bytes_unless_told_otherwise(built):
    collect(built("memory.c"), "many", analysis=ANALYSIS)
    for options, metric in (([], "Allocation Size"), (["-metric", "CPU Time"], "CPU Time")):
        column = [row[metric] for row in rows(*options)]
        assert column == sorted(column, reverse=True)
    assert summary()["tables"]["Top Allocators"][0]["Module"] == "memory_c"
    refusal = support.calor("-report", "hotspots", "-r", "r", "-metric", "Bytes Read", status=1)
    assert "collect it with io" in refusal.stderr


def test_with_jemalloc(built):
    environment = preloading(library("libjemalloc.so.2"))
    assert_scenes(collect(built("memory.c"), *ANY_ALLOCATOR, analysis=ANALYSIS, env=environment))


@pytest.mark.parametrize("allocator", [None, "libjemalloc.so.2", "libtbbmalloc_proxy.so.2"])
def test_new_and_delete_count_once(built, allocator):
    environment = preloading(library(allocator)) if allocator else None
    truth = collect(built("cpp20/memory.cpp", "g++"), analysis=ANALYSIS, env=environment)
    table = by_function()
    assert_true_to(truth, table)
    assert total(table, "Mapped Size") == 0


def test_fortran(built):
    support.require("gfortran")
    truth = collect(built("memory.f90", "gfortran"), analysis=ANALYSIS)
    table = by_function()
    assert_true_to(truth, table)
    assert total(table, KEPT) == truth["arrays::fill.kept"]


def test_many_small_blocks_are_estimated_and_rare_ones_are_not(built):
    truth = collect(built("memory.c"), "many", analysis=ANALYSIS)
    table = by_function()
    assert_true_to(truth, table, 0.05)
    assert total(table, "Estimated Size", Function="churns_small") > truth["churns_small.bytes"] / 2
    assert total(table, "Estimated Size", Function="rare_leak") == 0
    assert total(table, KEPT, Function="rare_leak") == truth["rare_leak.kept"]
    assert total(table, "Bytes at Peak") == close(truth["keeps_small.kept"], 0.002)
    assert " (~" in support.calor("-report", "flame-graph", "-r", "r").stdout
    page = support.calor("-report", "summary", "-r", "r", "-format", "html").stdout
    assert "%'><td class='number'>~" in page.partition("Hot Source Lines")[2]


def test_the_knob_makes_all_exact(built):
    truth = collect(built("memory.c"), "many", analysis=ANALYSIS,
                    options=["-knob", "mem-object-size-min-thres=0"])
    table = by_function()
    assert_true_to(truth, table)
    assert total(table, "Estimated Size") == 0


def test_forks_and_signals_meet_busy_threads(built):
    collect(built("memory.c"), "turmoil", analysis=ANALYSIS, timeout=30)
    table = rows("-column", f"Mapped Size,Unmapped Size,{KEPT}")
    assert total(table, "Mapped Size") == total(table, "Unmapped Size") > 0
    assert total(table, KEPT) == 0


def test_children_that_are_not_followed_leave_the_figures_alone(built):
    truth = collect(built("memory.c"), "forks", analysis=ANALYSIS, options=["-no-follow-child"])
    table = by_function()
    assert total(table, KEPT) == total(table, KEPT, Function="inherited") == truth["inherited.kept"]


def test_a_pause_leaves_out_allocations_and_not_frees(built, sampler):
    with collecting(built("memory.c"), "pauses", analysis=ANALYSIS, sampler=sampler,
                    options=["-start-paused"], stdin=subprocess.PIPE) as job:
        output = ""
        for name in ("resume", "pause"):
            output += "".join(iter(job.stdout.readline, "waiting\n"))
            command(name)
            print(file=job.stdin, flush=True)
        assert job.wait(30) == 0
    assert_true_to(parse_truth(output), by_function())


def test_a_library_may_be_named_like_a_runtime():
    Path("keeper.c").write_text("#include <stdlib.h>\nvoid *kept;\n"
                                "void keep(void) { kept = malloc(1 << 20); }")
    Path("main.c").write_text("void keep(void);\nint main(void) { keep(); }")
    run("gcc", "-g", "-shared", "-fPIC", "keeper.c", "-o", "libompl.so")
    run("gcc", "main.c", "./libompl.so", "-o", "app")
    collect("./app", analysis=ANALYSIS)
    assert total(by_function(), KEPT, Function="keep") == MIB


def test_an_allocator_in_the_program_is_warned_of():
    Path("own.c").write_text("""
        static char pool[1 << 20], *end = pool;
        void *malloc(unsigned long n) { return (end += (n + 15) & -16) - ((n + 15) & -16); }
        void free(void *block) {}
        int main(void) { return !malloc(100); }""")
    collect(build("own.c"), analysis=ANALYSIS)
    assert any("own has a malloc of its own" in line for line in summary()["warnings"])


def test_a_sanitizer_still_works_and_is_warned_of():
    Path("leak.c").write_text("""
        #include <stdlib.h>
        void *volatile block;
        int main(void) { block = malloc(1234); return 0; }""")
    program = build("leak.c", "-fsanitize=address")
    collect(program, analysis=ANALYSIS)
    assert any("under a sanitizer" in line for line in summary()["warnings"])
    assert total(by_function(), KEPT, Function="main") == 1234


def test_ranks_with_mpi_traced():
    support.require("mpicc.mpich", "mpirun.mpich")
    Path("rank.c").write_text("""
        #include <mpi.h>
        #include <stdlib.h>
        void *volatile block;
        __attribute__((noinline)) void leak(void) { block = malloc(4321); }
        int main(void) { MPI_Init(0, 0); leak(); MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }""")
    collect("mpirun.mpich", "-n", 2, build("rank.c", compiler="mpicc.mpich"), analysis=ANALYSIS,
            options=["-trace-mpi"])
    table = by_function()
    assert total(table, KEPT, Function="leak") == 2 * 4321
    assert total(table, KEPT, Function="main") < 4321
