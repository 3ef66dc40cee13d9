"""Stacks are whole and have the right callers, whatever built the program."""

from pathlib import Path

import pytest
from support import WORKLOADS, build, close, collect, require, run, stacks, summary, under

NO_CFI = "-fno-asynchronous-unwind-tables -fno-unwind-tables"
TOOLCHAINS = {
    "gcc": "gcc",
    "lld": "clang -fuse-ld=lld",
    "branch-markers": "gcc -fcf-protection -Wl,-z,ibtplt -no-pie",
    "debug-frame": f"gcc {NO_CFI} -gz",
    "no-cfi": f"gcc {NO_CFI} -g0",
    "no-cfi-clang": f"clang {NO_CFI} -g0 -fuse-ld=lld",
    "no-cfi-unoptimized": f"gcc {NO_CFI} -g0 -O0",
}


def is_in_kernel(stack):
    """The kernel copies no stack whose top page was never touched, as in the fault on that page."""
    return any(frame.startswith(("asm_exc_", "entry_SYSCALL")) for frame in stack.frames)


def assert_roots(truth):
    """On a busy machine a thread may run between ticks, and a later sample then takes that time."""
    found = stacks()
    for root in ("in_constructor", "in_thread", "in_coroutine"):
        assert under(found, root, "middle") == close(truth[root], absolute=0.05), root
    assert under(found, "main", "in_stubs") == close(truth["in_stubs"], absolute=0.05)
    assert under([stack for stack in found if not is_in_kernel(stack)], "[Truncated]") == 0
    assert under(found, "[Truncated]") < 0.005


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_built_with(toolchain, sampler):
    compiler, *flags = TOOLCHAINS[toolchain].split()
    if "-fuse-ld=lld" in flags:
        require("ld.lld")
    assert_roots(collect(build("roots.c", *flags, compiler=compiler), sampler=sampler))


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static_program(flag, hw):
    assert_roots(collect(build("roots.c", flag), sampler=hw))


def test_cfi_in_a_separate_file():
    """`spin` never returns, so its code says nothing of its frame."""
    Path("spin.c").write_text("""
        #include "truth.h"
        #include <stdlib.h>
        NOINLINE void spin(void) { MEASURED("spin", BURN(0.2)); exit(0); }
        int main(void) { spin(); }
    """)
    program = build("spin.c", *NO_CFI.split())
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, "kept.debug")
    run("objcopy", "--strip-debug", "--add-gnu-debuglink=kept.debug", program)
    truth = collect(program)
    assert under(stacks(), "_start", "main", "spin") == close(truth["spin"])

    Path("kept.debug").unlink()
    truth = collect(program, result="without")
    assert under(stacks(result="without"), "[Truncated]", "spin") == close(truth["spin"])


def test_compiler():
    require("g++")
    collect("g++", "-O0", "-fsyntax-only", WORKLOADS / "regex.cpp", sampler="sw")
    assert_nearly_all_whole()


def test_stripped_programs(sampler):
    require("xz", "sqlite3")
    query = ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500000) "
             "SELECT hex(randomblob(2)) FROM n ORDER BY 1 DESC")
    collect("sh", "-c", 'sqlite3 :memory: "$0" | xz -T2 -1 > sorted.xz', query, sampler=sampler,
            options=["-knob", "stack-size=0"] if sampler == "hw" else [])
    assert_nearly_all_whole()


def assert_nearly_all_whole():
    """Short runs have few samples, so two cut ones are let pass."""
    metrics = summary()["metrics"]
    assert metrics["Samples"] > 30
    assert metrics["Whole Stacks"] >= min(99.5, 100 - 200 / metrics["Samples"])
