"""Pausing, resuming, marking and stopping a collection."""

import os
import signal
import time
from pathlib import Path

import pytest

from collecting import (collecting, command, cpu_time_of, is_running, let_run, manifest,
                        target_pid, wait_until)
from support import build, close, collect, stacks, summary, under


def test_paused_time_is_left_out(sampler):
    with collecting(build("burn.c"), 60, sampler=sampler, options=["-start-paused"]) as job:
        pid = target_pid()

        def run_for(seconds):
            """The target stands still while commands are sent, so that its time is known."""
            before = cpu_time_of(pid)
            os.kill(pid, signal.SIGCONT)
            let_run(pid, seconds)
            os.kill(pid, signal.SIGSTOP)
            wait_until(lambda: ") T " in Path(f"/proc/{pid}/stat").read_text())
            return cpu_time_of(pid) - before

        run_for(0.2)
        assert "paused" in command("status")
        resumed = time.monotonic()
        assert "resumed" in command("resume")
        active = run_for(0.3)
        assert "Marked" in command("mark")
        assert "paused" in command("pause")
        unpaused = time.monotonic() - resumed
        assert "already" in command("pause")
        run_for(0.2)
        command("stop")
        assert manifest()["complete"] and not is_running(pid)
        assert job.wait(30) == 0

    metrics = summary()["metrics"]
    assert metrics["CPU Time"] == close(active)
    assert under(stacks(), "burn") > active / 2
    assert active <= metrics["Elapsed Time"] - metrics["Paused Time"] <= unpaused
    assert not list(Path("r").glob("*.sock"))


def test_resume_after(sampler):
    script = f"{build('burn.c', '-Dburn=early', output='early')} 0.05; sleep 1; ./burn 0.2"
    build("burn.c")
    collect("sh", "-c", script, sampler=sampler, options=["-resume-after", 0.8])
    assert under(stacks(), "early") == 0
    assert under(stacks(), "burn") == close(0.2)
    assert summary()["metrics"]["Paused Time"] == close(0.8, absolute=0.2)


def test_pause_from_start_to_end_is_explained(sampler):
    collect(build("burn.c"), 0.1, sampler=sampler, options=["-start-paused"])
    report = summary()
    assert not report["metrics"]["CPU Time"]
    assert report["metrics"]["Paused Time"] == close(report["metrics"]["Elapsed Time"])
    assert any("paused from start to end" in text for text in report["warnings"])


def test_live_result_grows():
    with collecting(build("burn.c"), 60):
        assert summary()["warnings"]
        wait_until(lambda: under(stacks(), "burn") > 0)


def test_live_result_has_its_open_pause():
    with collecting("sleep", 60, options=["-start-paused"]):
        wait_until(lambda: summary()["metrics"]["Paused Time"] > 0.5)


def test_long_path_and_finished_collection():
    result = Path("é" * 100, "r")
    result.parent.mkdir()
    with collecting("sleep", 60, result=result, options=["-repeat", 5]) as job:
        assert "run 1 of 5" in command("status", result)
        command("stop", result)
        assert job.wait(30) == 0
    assert "has finished" in command("pause", result, status=2)


def test_dead_collector():
    with collecting("sleep", 60) as job:
        pid = target_pid()
        job.kill()
        job.wait()
        assert "has died" in command("status", status=2)
        assert is_running(pid)


def test_only_the_owner_commands(ordinary_user):
    if os.geteuid() != 0:
        pytest.skip("needs two users")
    with collecting("sleep", 60):
        assert "another user" in command("stop", launcher=ordinary_user, status=2)
        Path("r/control.sock").chmod(0o666)
        assert "another user" in command("stop", launcher=ordinary_user, status=2)
        assert "running" in command("status")


def test_stop_after_the_data_limit():
    with collecting("sleep", 60, options=["-data-limit", 0.00001]) as job:
        wait_until(lambda: manifest()["complete"])
        assert "runs on" in command("pause", status=2)
        command("stop")
        assert job.wait(30) == 0
