"""Spin Time and Overhead Time in threading runtimes and spin locks."""

import os
from pathlib import Path

import pytest

from support import build, close, collect, rows, run, summary


def measure(*command, **options):
    """Returns the truth and the summary's figures, of which Work leaves out what was unsampled."""
    truth = collect("env", *command, **options)
    metrics = summary(result=options.get("result", "r"))["metrics"]
    metrics["Work"] = metrics["Effective Time"] - metrics["Unsampled Time"]
    return truth, metrics


def expect_the_rest_to_spin(truth, metrics):
    """A sample stands for all the time since the last, so short waits blur on a busy machine."""
    blur = 0.25 * truth["cpu"]
    assert metrics["Work"] == close(truth["work"], absolute=blur)
    waited = truth["cpu"] - truth["work"] - metrics["Unsampled Time"]
    assert metrics["Spin Time"] == close(waited, absolute=blur)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_openmp_and_spin_locks(compiler, sampler):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("with one CPU, the runtimes do not spin")
    program = build("spinning.cpp", "-fopenmp", compiler=compiler)
    expect_the_rest_to_spin(*measure("OMP_WAIT_POLICY=active", "KMP_USE_YIELD=0", program,
                                     sampler=sampler, result="active"))
    expect_the_rest_to_spin(*measure(program, "locks", sampler=sampler, result="locks"))

    expect_the_rest_to_spin(*measure("OMP_WAIT_POLICY=passive", program, sampler=sampler,
                                     result="passive"))
    _, pieces = measure(program, "pieces", sampler=sampler, result="pieces")
    assert pieces["Overhead Time"] > 0.2 * pieces["CPU Time"] > pieces["Spin Time"]


def test_tbb():
    if not Path("/usr/include/tbb").exists():
        pytest.skip("oneTBB is not installed")
    program = build("spinning.cpp", "-DWITH_TBB", "-ltbb", compiler="g++")
    expect_the_rest_to_spin(*measure(program))
    _, pieces = measure(program, "pieces", result="pieces")
    assert pieces["Overhead Time"] > 0.8 * (pieces["CPU Time"] - pieces["Unsampled Time"]) > 0

    # An idle worker has no frame of the program's.
    collect(program, analysis="threading", result="waits")
    objects = [row["Sync Object"] for row in rows("-group-by", "sync-object", result="waits")]
    assert objects and not [name for name in objects if " in syscall " in name]

    run("strip", "--strip-debug", program)
    expect_the_rest_to_spin(*measure(program, result="bare"))
