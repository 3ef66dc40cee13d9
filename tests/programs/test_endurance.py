"""The collector under load: many threads, many processes, and more samples than it can unwind."""

import os
import subprocess

import pytest

from collecting import collecting
from support import build, calor, close, collect, parse_truth, stacks, summary, under


def assert_light_and_complete(truth):
    found = summary()
    assert found["metrics"]["Lost Samples"] == 0
    assert found["metrics"]["CPU Time"] == close(truth["cpu"])
    assert not {"Lowered Rate", "Unwinding Threads"} & set(found["info"])
    return found["metrics"]


def test_a_thousand_threads(sampler):
    truth = collect(build("endurance.c"), "threads", 1000, 1, 0.5, sampler=sampler)
    assert assert_light_and_complete(truth)["Total Thread Count"] == 1001


def test_target_has_no_priority_from_the_collector():
    done = calor("-collect", "hotspots", "-r", "r", "-no-summary", "-repeat", 2, "--", "nice")
    assert done.stdout.split() == [str(os.nice(0))] * 2


def test_short_processes_leave_no_descriptors(sampler):
    script = f"echo; read line; {build('endurance.c')} processes 300 1; echo; read line"
    with collecting("sh", "-c", script, sampler=sampler, stdin=subprocess.PIPE) as job:
        def count_descriptors():
            return min(len(os.listdir(f"/proc/{job.pid}/fd")) for _ in range(20))

        job.stdout.readline()
        n_before = count_descriptors()
        print(file=job.stdin, flush=True)
        truth = parse_truth(job.stdout.readline())
        # The search for symbols may have a few files open.
        assert count_descriptors() < n_before + 10
        job.communicate("\n", timeout=60)
    assert assert_light_and_complete(truth)["Total Thread Count"] > 300


@pytest.mark.parametrize("n_cpus", [1, 2])
def test_a_collector_that_falls_behind_lowers_the_rate(sampler, n_cpus):
    cpus = sorted(os.sched_getaffinity(0))[:n_cpus]
    if len(cpus) < n_cpus:
        pytest.skip("needs two processors")
    depth = {"sw": 3500, "hw": 900}[sampler]
    truth = collect(build("costly_stacks.c"), depth, sampler=sampler,
                    preexec_fn=lambda: os.sched_setaffinity(0, cpus))
    found, all_stacks = summary(), stacks()
    assert any("lowered the sampling rate" in text for text in found["warnings"])
    assert "left out" in found["info"]["Lowered Rate"]
    assert n_cpus > 1 or "Unwinding Threads" not in found["info"]
    assert found["metrics"]["Lost Samples"] == 0
    assert found["metrics"]["CPU Time"] == close(truth["cpu"])
    for name in "first", "second":
        assert under(all_stacks, "main", "descend", name) == close(truth[name], absolute=0.2)
