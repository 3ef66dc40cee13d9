"""The kernel sampler: its CPU time, and what it does when the kernel gives it less."""

import os
import resource
import signal
from pathlib import Path

import pytest

from collecting import collecting, let_run, manifest, target_pid
from support import build, close, collect, parse_truth, rows, stacks, summary, total, under

READ_RANDOM = ["dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=100"]


def kernel_setting(name):
    return int(Path("/proc/sys/kernel", name).read_text())


def test_kernel_frames_lie_under_their_caller(hw):
    if os.geteuid() != 0:
        pytest.skip("sampling the kernel needs root")
    collect(*READ_RANDOM, sampler=hw)
    modules = rows("-group-by", "module", "-call-stack-mode", "all")
    assert total(modules, Module="vmlinux") > 0.8 * total(modules)
    assert summary()["metrics"]["Whole Stacks"] > 95


def test_ordinary_user_sees_kernel_time_per_thread(hw, ordinary_user):
    if kernel_setting("perf_event_paranoid") != 2:
        pytest.skip("needs perf_event_paranoid=2")
    collect(*READ_RANDOM, sampler=hw, launcher=ordinary_user)
    table = rows("-group-by", "process,function")
    assert total(table, Process="dd", Function="[Kernel]") > 0.8 * total(table)


def test_threads_shorter_than_the_interval(hw):
    truth = collect(build("brief.c"), sampler=hw)
    metrics = summary()["metrics"]
    assert metrics["CPU Time"] == close(truth["cpu"])
    assert metrics["Total Thread Count"] == 401
    assert total(rows(), Function="[Kernel]") < 0.2 * truth["cpu"]


def test_processes_that_share_one_cpu(hw):
    build("burn.c", "-Dburn=other", output="other")
    cpu = max(os.sched_getaffinity(0))
    collect("sh", "-c", f"{build('burn.c')} 0.4 & ./other 0.2; wait", sampler=hw,
            preexec_fn=lambda: os.sched_setaffinity(0, [cpu]))
    # The kernel hands one timer from process to process, so some of their time is [Unsampled].
    for name, seconds in ("burn", 0.4), ("other", 0.2):
        assert total(rows("-group-by", "process"), Process=name) == close(seconds)
        assert 0.7 * seconds < under(stacks(), name) < 1.1 * seconds


def test_samples_are_not_in_step_with_the_programs_cycle(hw):
    truth = collect(build("cycle.c"), sampler=hw)
    assert under(stacks(), "first_half") == close(truth["cpu"] / 2, 0.3)


def test_lost_samples_are_counted_and_lost_mappings_found(hw):
    script = f"read line; {build('burn.c')} 0.3; exec ./later 0.6"
    build("burn.c", "-Dburn=later", output="later")
    options = ["-k", "stack-size=0", "-k", "sampling-interval=0.2"]
    with collecting("sh", "-c", script, sampler=hw, options=options, stdin=-1) as job:
        pid = target_pid()
        job.send_signal(signal.SIGSTOP)
        print(file=job.stdin, flush=True)
        let_run(pid, 0.3)
        job.send_signal(signal.SIGCONT)
        truth = parse_truth(job.communicate(timeout=30)[0])
    metrics = summary()["metrics"]
    assert metrics["Lost Samples"] > 500
    assert metrics["CPU Time"] == close(truth["cpu"])
    assert under(stacks(), "main", "later") > 0.05
    assert total(rows(), Function="[Unsampled]") > 0.2


def test_stack_size_decides_what_is_cut(hw):
    truth = collect(build("burn.c"), 0.2, sampler=hw, options=["-k", "stack-size=3"])
    assert manifest()["stack_copy_size"] == 8
    assert under(stacks(), "[Truncated]", "burn") == close(truth["burn"])


def test_rings_shrink_and_then_sw_takes_over(hw, ordinary_user):
    """The first collection takes this user's whole allowance of locked memory."""
    if kernel_setting("perf_event_paranoid") < 0 or kernel_setting("perf_event_mlock_kb") != 516:
        pytest.skip("needs the default limit on locked memory")
    options = {"sampler": hw, "launcher": ordinary_user,
               "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))}
    with collecting("sleep", 60, result="first", **options):
        truth = collect(build("burn.c"), 0.2, **options)
    assert manifest("first")["sampler"] == "hw"
    assert manifest()["sampler"] == "sw"
    assert any("ulimit -l" in text for text in summary()["warnings"])
    assert under(stacks(), "burn") == close(truth["burn"])
