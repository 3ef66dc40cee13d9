"""What all tracing rests on: stacks of calls, sums, time off the CPU, and odd ends of a run."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from collecting import collecting, command, wait_until
from support import (WORKLOADS, build, build_plugins, close, collect, report, rows, stacks, summary,
                     total, under)

UNTRACED, PREEMPTED = "[Untraced wait]", "[Preempted]"


def scene(name):
    return [build("tracing.c", f"-I{WORKLOADS}"), name]


def waits_by_thread(*options):
    """Wait Time by the thread's name and the start of the object's."""
    table = rows("-group-by", "thread,sync-object", *options)
    return lambda thread, sync_object="": sum(
        row["Wait Time"] for row in table
        if row["Thread"].startswith(f"{thread} ") and row["Sync Object"].startswith(sync_object))


def call_counts():
    """Each stack of a wait, root first, with its Wait Count."""
    found, path = [], []
    for row in report("top-down", "-metric", "Wait Count", "-call-stack-mode", "all",
                      "-inline-mode", "off")["rows"]:
        path[row["Depth"]:] = [row["Function Stack"].strip()]
        if row["Wait Count:Self"]:
            found.append((path[1:], row["Wait Count:Self"]))
    return found


def calls_under(found, *names):
    return sum(count for frames, count in found if set(names) <= set(frames))


def test_time_off_the_cpu_makes_up_each_life(sampler, ordinary_user):
    if sampler == "hw" and int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("ordinary users may not use perf_event_open")
    truth = collect(*scene("off-cpu"), analysis="threading", sampler=sampler,
                    launcher=ordinary_user)
    waited, threads = waits_by_thread(), rows("-group-by", "thread")
    for name in ("sleeper", "poller", "mixer", "hog1", "hog2"):
        cpu_time = sum(row["CPU Time"] for row in threads if row["Thread"].startswith(name))
        assert cpu_time + waited(name) == close(truth[f"{name}.life"], 0.08, 0.05), name
    for name in ("hog1", "hog2"):
        assert waited(name, PREEMPTED) == close(truth[f"{name}.delay"], 0.1, 0.06)
        assert waited(name, UNTRACED) < 0.05
    assert waited("sleeper", UNTRACED) == close(truth["sleeper.life"], 0.1, 0.05)
    assert waited("poller", UNTRACED) == close(truth["poller.polled"], 0.1, 0.06)
    assert waited("mixer", UNTRACED) > 0.1
    assert waited("brief") > 0.01

    start = truth["poller.poll_start"]
    assert waits_by_thread("-time-filter", f"{start}:{start + 0.5}")("poller", UNTRACED) > 0.3


def test_short_waits_are_summed_and_none_is_lost(sampler):
    truth = collect(*scene("rapid"), analysis="threading", sampler=sampler)
    found = call_counts()
    assert calls_under(found, "main", "left", "nanosleep") == 10000
    assert calls_under(found, "main", "right", "nanosleep") == 20000
    assert 0.5 < waits_by_thread()("tracing", "Sleep") / truth["napped"] < 1
    assert Path("r/run0.events").stat().st_size < 10000 + 40000 * truth["elapsed"]


def test_too_many_stacks_are_cut_and_still_counted():
    collect(*scene("tree"), analysis="threading")
    found = summary()
    assert found["metrics"]["Wait Count"] == 2 ** 16
    assert any("too many different stacks" in text for text in found["warnings"])


def test_stacks_of_calls(sampler):
    libraries = []
    for name in ("first", "other"):
        Path(f"{name}.c").write_text(f"static void {name}(void (*f)(void)) {{ f(); }}\n"
                                     f"void call_back(void (*f)(void)) {{ {name}(f); }}\n")
        libraries.append(build(f"{name}.c", "-O0", "-fPIC", "-shared"))
    collect(*scene("stacks"), *libraries, analysis="threading", sampler=sampler)
    found = call_counts()
    assert [calls_under(found, name, "in_library") for name in ("first", "other")] == [1, 1]
    for name in ("at_depth", "under_array", "in_handler"):
        assert calls_under(found, "main", name) == 3, name
    assert calls_under(found, "on_small_stack") == 3
    assert calls_under(found, "[Truncated]") == 6
    assert calls_under(found, "[Truncated]", "too_deep") == 3
    assert calls_under(found, "[Truncated]", "in_coroutine") == 3
    assert [calls_under(found, "main", name) for name in ("left", "in_child", "in_parent")] \
        == [2, 1, 1]
    depths = {stack.frames.count("descend") for stack in stacks("-metric", "Wait Time")
              if "at_depth" in stack.frames}
    assert depths == {1000}


def test_without_stacks_a_wait_has_its_caller():
    collect(*scene("stacks"), analysis="threading",
            options=["-knob", "enable-stack-collection=false"])
    found = call_counts()
    assert {tuple(frames) for frames, count in found if "nap" in frames} == {("nap", "nanosleep")}


def test_a_killed_target_keeps_its_waits(sampler):
    truth = collect(*scene("killed"), analysis="threading", sampler=sampler, status=4)
    waited = waits_by_thread()
    assert waited("waiter", "Semaphore") == close(truth["waiter.life"], 0.1, 0.1)
    assert waited("sleeper", UNTRACED) == close(truth["sleeper.life"], 0.1, 0.1)
    found = call_counts()
    assert calls_under(found, "left") == 1000
    assert calls_under(found, "wait_for_ever") == 1


def test_waits_are_live_and_leave_out_pauses(sampler):
    with collecting(*scene("steady"), analysis="threading", sampler=sampler,
                    stdin=subprocess.PIPE) as job:
        wait_until(lambda: summary()["metrics"].get("Wait Time")
                   and waits_by_thread()("waiter") > 0)
        command("pause")
        time.sleep(0.5)
        command("resume")
        time.sleep(0.2)
        command("stop")
        assert job.wait() == 0
    metrics, waited = summary()["metrics"], waits_by_thread()
    active = metrics["Elapsed Time"] - metrics["Paused Time"]
    assert metrics["Paused Time"] > 0.5
    assert waited("waiter") == close(active, 0.1, 0.1)
    assert waited("sleeper") == close(active, 0.1, 0.1)
    assert 0.5 * active < waited("tracing") < active + 0.02


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_workers_hang_under_their_forks(compiler, sampler):
    program = build("stitching.c", "-fopenmp", f"-I{WORKLOADS}", compiler=compiler)
    truth = collect(program, analysis="threading", sampler=sampler,
                    env={**os.environ, "OMP_WAIT_POLICY": "passive"})
    found = [stack for stack in stacks() if "innermost" in stack.frames]
    assert under(found, "main", "nest", "nest", "nest") == under(found)
    assert under(found) > truth["innermost"] / 2
    assert not [stack for stack in found if "start_thread" in stack.frames]

    found = stacks()
    for name in ("tick", "tock"):
        assert under(found, f"{name}_work") > 0
        assert under(found, "main", name, f"{name}_work") == under(found, f"{name}_work")
    table = rows("-group-by", "region,function")
    regions = {(row["Function"], row["OpenMP Region"].partition("$")[0]) for row in table
               if row["Function"] in ("tick_work", "tock_work")}
    assert regions == {("tick_work", "tick"), ("tock_work", "tock")}
    assert total(rows(), "Serial CPU Time", Function="serial_work") \
        == close(under(found, "serial_work"), 0.01, 0.001)
    assert total(rows("-group-by", "sync-object"), "Wait Time", Sync_Object="[OpenMP idle]") \
        > 0.8 * truth["idle"]


def test_a_static_program_is_sampled_and_said_not_to_be_traced(hw):
    program = build("burn.c", "-static")
    collect(program, 0.2, analysis="threading")
    found = summary()
    assert found["metrics"]["CPU Time"] > 0.1 and found["metrics"]["Wait Time"] is None
    assert any("were not traced" in text and "static" in text for text in found["warnings"])

    collect("sh", "-c", f"{program} 0.01; true", analysis="threading", sampler=hw, result="child")
    assert any("were not traced in ./burn" in text
               for text in summary(result="child")["warnings"])


def test_tracing_disturbs_nothing(sampler):
    build_plugins()
    program = build("touchy.cpp", "-O0", compiler="g++")
    for analysis in ("threading", "hpc-performance"):
        truth = collect(program, analysis=analysis, sampler=sampler, result=analysis)
        assert truth["disturbances"] == 0
        warnings = " ".join(summary(result=analysis)["warnings"])
        assert "stray writes" not in warnings and "different stacks" not in warnings
