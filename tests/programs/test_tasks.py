"""Tasks, frames, counters and pauses, from the real ITT library, calor.h and the Fortran module."""

import os
from pathlib import Path

import pytest

from support import (SOURCE_DIR, WORKLOADS, build, calor, close, collect, line_of, parse_truth,
                     require, rows, run, summary, tool, total, warnings)

INCLUDE = SOURCE_DIR / "include"


def link_with_itt(source, output, *flags):
    run("gcc", "-O1", "-g", "-pthread", *flags, WORKLOADS / source, "-I", tool("tools/include"),
        tool("tools/lib/libittnotify.a"), "-ldl", "-o", output)
    return output


@pytest.fixture(scope="module")
def itt(tmp_path_factory):
    return link_with_itt("itt.c", tmp_path_factory.mktemp("tasks") / "itt")


def tasks(*options):
    return {row["Task Type"]: row for row in rows("-group-by", "task", *options)}


def counts(*options):
    return {name: row["Task Count"] for name, row in tasks(*options).items() if row["Task Count"]}


def frames():
    return {row["Frame Domain"]: row for row in rows("-group-by", "frame-domain")}


def test_tasks_nest_in_threads_and_forked_children(itt, sampler):
    truth = collect(itt, "family", sampler=sampler)
    table = tasks()
    assert counts() == {"outer": 2, "inner": 2, "help": 1, "forking": 1, "child": 1}
    for name in ("outer", "inner", "help", "child"):
        assert truth[f"{name}.least"] - 1e-4 <= table[name]["Task Time"] \
            <= truth[f"{name}.most"] + 1e-4
        assert table[name]["CPU Time"] == close(truth[f"{name}.cpu"], 0.2, 0.05)
    assert total(rows("-filter", "task-stack=outer")) \
        == close(table["outer"]["CPU Time"] + table["inner"]["CPU Time"], 0, 1e-4)
    [thread] = rows("-group-by", "thread", "-filter", "task=help")
    assert "a helper with a long name" in thread["Thread"]
    lines = rows("-group-by", "source-line", "-metric", "Task Time", "-filter", "task=inner")
    assert lines[0]["Source Line"] == line_of("itt.c", 'TASK("inner"')
    assert "task" not in warnings()


def test_slow_frames_can_be_selected(itt):
    truth = collect(itt, "frames")
    table = frames()
    assert table["render"]["Frame Count"] == 20
    assert table["render"]["Frame Time"] == close(truth["frames"])
    assert table["render"]["Slow Frames"] >= 1
    assert table["submitted"]["Frame Time"] == close(0.005, 0, 1e-6)
    for lengths, wanted in (("slow", truth["stutter"]), ("0.39:", truth["stutter"]), (":0.39", 0)):
        chosen = rows("-frame-filter", lengths, "-call-stack-mode", "user-only")
        assert total(chosen, Function="stutter") == close(wanted, 0.2, 0.05)


def test_events_overlapped_tasks_markers_and_counters(itt):
    collect(itt, "others")
    table = tasks()
    assert counts() == {"request": 1, "event": 1, "marker": 1, "stutter": 1}
    assert min(table["request"]["Task Time"], table["event"]["Task Time"]) >= 0.02
    assert table["marker"]["Task Time"] == 0
    counters = {row["Counter"]: (row["Maximum"], row["Last"])
                for row in summary()["tables"]["Counters"]}
    assert counters == {"queue (test)": (100000, 42), "error": (-0.25, -0.25)}


def test_a_library_has_its_own_copy_and_is_loaded_twice(itt):
    collect(itt, "plugins", link_with_itt("itt_library.c", "./library.so", "-fPIC", "-shared"))
    assert counts("-filter", "task-stack=host") == {"host": 2, "in the library": 2}


def test_a_clock_of_its_own_and_threads_that_leave(itt):
    collect(itt, "rarities")
    assert counts() == {"timed": 1, "left": 1, "replaced": 1}
    assert tasks()["timed"]["Task Time"] == close(0.02, 0, 1e-5)
    assert "a task was not ended (1 time)" in warnings()


def test_two_results_are_compared_by_task(itt):
    for result in ("a", "b"):
        collect(itt, "many", result=result)
    row = rows("-r", "b", "-group-by", "task", "-filter", "task=tiny", result="a")[0]
    assert (row["Result 1:Task Count"], row["Difference:Task Count"]) == (500000, 0)


@pytest.mark.parametrize("analysis", ["hotspots", "threading", "io", "memory-consumption"])
def test_a_flood_of_tasks_is_counted_and_stays_small(itt, analysis):
    collect(itt, "many", analysis=analysis)
    assert counts() == {"tiny": 500000}
    assert Path("r/run0.events").stat().st_size < 100000


def test_pause_resume_and_detach(itt, sampler):
    truth = collect(itt, "pauses", sampler=sampler)
    table = rows("-call-stack-mode", "user-only")
    assert counts() == {"seen": 1}
    assert total(table, Function="work") == close(truth["work"], 0.2, 0.05)
    assert total(table, Function="unseen") == 0


def test_unbalanced_calls_and_odd_names(itt):
    truth = collect(itt, "unbalanced", status=4)
    assert counts() == {"two\nlines \ufffd\033[31m": 1, "[Unnamed]": 1, "never ended": 1}
    assert tasks()["never ended"]["Task Time"] >= truth["work"]
    assert "had not begun one in that domain (2 times)" in warnings()
    assert "was ended that had not begun (1 time)" in warnings()
    assert "\033" not in calor("-report", "hotspots", "-r", "r", "-group-by", "task").stdout


def test_the_knob_turns_tasks_and_pauses_off(itt):
    collect(itt, "pauses", options=["-knob", "enable-user-tasks=false"])
    assert total(rows("-call-stack-mode", "user-only"), Function="unseen") > 0.1
    assert "Task Time" not in calor("-report", "summary", "-r", "r").stdout


def test_another_collector_is_left_in_place(itt):
    collect(itt, "others", env=dict(os.environ, INTEL_LIBITTNOTIFY64="libother.so"))
    assert "names another collector" in warnings()


def test_hw_says_when_it_misses_the_tasks_of_a_child(itt, hw):
    collect("env", itt, "pauses", sampler=hw, result="missed")
    assert "add -knob enable-user-tasks=true" in "".join(summary(result="missed")["warnings"])
    collect("env", itt, "many", sampler=hw, options=["-knob", "enable-user-tasks=true"])
    assert counts() == {"tiny": 500000}


def test_the_header_in_cpp(sampler):
    program = build("tasks.cpp", f"-I{INCLUDE}", "-no-pie", compiler="g++")
    truth = collect(program, sampler=sampler)
    assert counts() == {"part 0": 3, "part 1": 3, "failing": truth["failures"]}
    assert frames()["time step"]["Frame Count"] == 3
    assert total(rows("-call-stack-mode", "user-only"), Function="unseen") == 0


@pytest.mark.parametrize("flags", ["-std=c89", "-static", "-DCALOR_DISABLE", "-xc++"])
def test_the_header_does_nothing_outside_calor(flags):
    Path("plain.c").write_text("""#include <calor.h>
        int main(void) {
          calor_pause(); calor_resume();
          calor_frame_begin("f"); calor_task_begin("t"); calor_task_end(); calor_frame_end("f");
          return 7;
        }\n""")
    run("gcc", flags, "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", INCLUDE, "plain.c")
    done = run("./a.out", status=7)
    assert done.stdout + done.stderr == ""


def test_the_fortran_module(sampler):
    require("gfortran")
    run("gfortran", "-O2", "-g", "-std=f2003", "-Wall", "-Werror", INCLUDE / "calor.f90",
        WORKLOADS / "tasks.f90", "-o", "tasks")
    truth = collect("./tasks", sampler=sampler)
    assert truth == parse_truth(run("./tasks").stdout)
    assert counts() == {"solve": truth["steps"]}
    assert tasks()["solve"]["Task Time"] >= 0.14
    assert frames()["time step"]["Frame Count"] == truth["steps"]
