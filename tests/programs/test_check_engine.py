"""The collection of threading errors: both engines, their ends, and the corpus of twins."""

import itertools
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import (CALOR, SOURCE_DIR, WORKLOADS, build, calor, line_of, report, require, run,
                     summary)

CORPUS = WORKLOADS / "threading"
COMPILERS = {"gcc": {".c": "gcc", ".cpp": "g++", ".F90": "gfortran"},
             "clang": {".c": "clang", ".cpp": "clang++"}}
SANITIZED = "-fsanitize=thread"
FOUND = 8
CORPUS_BUDGET_S = 60


@pytest.fixture(autouse=True)
def threads(monkeypatch):
    require("valgrind")
    monkeypatch.setenv("OMP_NUM_THREADS", "4")


@pytest.fixture(params=["gcc", f"clang {SANITIZED}"])
def scenes(request):
    compiler, *flags = request.param.split()
    return build_scenes(*flags, compiler=compiler)


def build_scenes(*flags, compiler="gcc"):
    return build("check_scenes.c", "-O0", "-fopenmp", *flags, compiler=compiler)


def check(*target, analysis="ti2", options=(), **run_options):
    shutil.rmtree("r", ignore_errors=True)
    return calor("-collect", analysis, "-r", "r", "-no-summary", *options, "--", *target,
                 **run_options)


def problems():
    return report("problems")["rows"]


def places():
    return {(row["Problem"], row["Source Line"]) for row in problems()}


def line(text):
    return line_of("check_scenes.c", text)


def is_finished():
    return summary()["info"]["Check State"] == "finished"


RACES = {("Data race", line("under different locks")), ("Data race", line("under none"))}


def test_a_race_has_its_variable_its_block_and_its_locks(scenes):
    check(scenes, "race", status=FOUND)
    assert places() == RACES and is_finished()
    locked = [row for row in problems() if row["Variable"] == "counter"]
    assert {row["Locks Held"].split()[0] for row in locked} == {"left", "right"}
    unlocked = [row for row in problems() if row["Variable"] == "[heap block of 24 bytes]"]
    assert {row["Locks Held"].split()[0] for row in unlocked} == {"none"}
    assert unlocked[0]["Allocation Site"].endswith(f":{line('the block')}")


def test_a_timed_lock_of_c11_guards_and_is_held():
    check(build_scenes(), "timed_lock", status=FOUND)
    assert {(row["Source Line"], row["Locks Held"].split()[0]) for row in problems()} == {
        (line("under a timed lock"), "patient"), (line("beside a timed lock"), "none")}


def test_a_deadlock_is_ended_and_has_its_cycle(scenes):
    check(scenes, "deadlock", analysis="ti1", status=FOUND)
    one, other = problems()
    assert places() == {("Deadlock", line("awaits the other"))} and not is_finished()
    assert (one["Lock"], one["Awaited Thread"]) == (other["Locks Held"], other["Thread"])
    assert (other["Lock"], other["Awaited Thread"]) == (one["Locks Held"], one["Thread"])


@pytest.mark.parametrize("scene, text", [("relock", "takes it again"),
                                         ("barrier_in_lock", "kept over a barrier"),
                                         ("standstill", "nobody signals"),
                                         ("orphan", "left alone")])
def test_other_deadlocks(scene, text):
    check(build_scenes(), scene, analysis="ti1", status=FOUND)
    assert ("Deadlock", line(text)) in places()


def test_a_long_wait_is_no_deadlock():
    check(build_scenes(), "slow")
    assert is_finished()


def test_a_slow_call_on_a_recursive_lock_is_no_deadlock():
    assert "has taken both again" in check(build_scenes(SANITIZED), "reenter").stdout


def test_one_thread_does_not_take_all_chunks_of_a_nonmonotonic_loop():
    check(build_scenes(), "late_schedule", status=FOUND)
    assert ("Data race", line("in any chunk")) in places()


def test_a_child_that_exits_in_haste_has_not_crashed():
    check(build_scenes(SANITIZED), "hasty_children")
    assert is_finished()


@pytest.mark.parametrize("path", ["libomp-tests/mca_flow", "libtbb/hydra_flow.x"])
def test_a_program_may_be_named_like_a_runtime_or_a_launcher(path):
    Path(path).parent.mkdir()
    check(shutil.copy(build_scenes(), path), "race", status=FOUND)
    assert places() == RACES


def test_lock_order_and_misuse_at_the_first_level(scenes):
    check(scenes, "order", analysis="ti1", status=FOUND)
    assert ("Lock hierarchy violation", line("one way")) in places()
    assert {row["Lock"] for row in problems()} == {"left", "outer"}
    check(scenes, "misuse", analysis="ti1", status=FOUND)
    assert ("API misuse", line("released twice")) in places()
    assert [row["Variable"] for row in problems() if "thread ends" in row["Message"]] == ["right"]
    check(scenes, "race", analysis="ti1")


def test_the_third_level_sees_a_race_with_free():
    program = build_scenes()
    check(program, "early_free")
    check(program, "early_free", analysis="ti3", status=FOUND)
    assert ("Data race", line("before the free")) in places()


@pytest.mark.parametrize("scene", ["in_child", "before_exec"])
def test_children_and_images_are_followed(scenes, scene):
    check("env", scenes, scene, status=FOUND)
    assert places() == RACES and is_finished()


def test_children_are_left_out_on_request():
    check(build_scenes(), "in_child", options=["-no-follow-child"])


def test_ranks_merge():
    require("mpirun.mpich")
    run("mpirun.mpich", "-n", "2", CALOR, "-collect", "ti2", "-r", "r", "-quiet", "--",
        build_scenes(), "race", status=None)
    assert places() == RACES and len(problems()) == 4


def test_a_stopped_check_keeps_its_problems_and_is_not_finished(work_dir, monkeypatch):
    os.mkdir("temporary")
    monkeypatch.setenv("TMPDIR", str(work_dir / "temporary"))
    with subprocess.Popen([CALOR, "-collect", "ti2", "-r", "r", "-quiet", "--", build_scenes(),
                           "endless"], stdout=subprocess.PIPE) as collector:
        collector.stdout.readline()
        refusal = calor("-command", "pause", "-r", "r", status=None)
        calor("-command", "stop", "-r", "r")
    assert refusal.returncode == 2 and "all of a run" in refusal.stderr
    assert collector.returncode == FOUND and places() == RACES and not is_finished()
    assert os.listdir("temporary") == []


@pytest.mark.parametrize("scene, flags, cause", [("crash", [], "signal 11"),
                                                 ("crash", [SANITIZED], "signal 11"),
                                                 ("killed", [], "cut off"),
                                                 ("avx512", [], "-mno-avx512f"),
                                                 ("none", [], "only one thread")])
def test_a_check_that_fell_short_says_why(scene, flags, cause):
    assert cause in check(build_scenes(*flags), scene, status=None).stderr
    assert not is_finished()


def test_the_dwarf_of_clang_with_several_units():
    Path("unit.c").write_text("int unit(int x) { return 3 * x; }\n")
    objects = [build("unit.c", "-c", f"-Dunit=unit{i}", compiler="clang", output=f"{i}.o")
               for i in range(4)]
    check(build_scenes("-gdwarf-5", *objects, compiler="clang"), "race", status=FOUND)
    assert places() == RACES


def test_a_race_in_the_first_instruction_of_a_task_has_its_own_line():
    source = CORPUS / "omp_depend.c"
    check(build(source, "-fopenmp", "-DRACY=1", compiler="clang"), status=FOUND)
    assert ("Data race", line_of(source, "value++")) in places()


def test_what_cannot_be_checked_is_refused():
    Path("main.c").write_text("int main(void) { return 0; }\n")
    static = build("main.c", "-static", output="static")
    assert "link it dynamically" in check(static, status=2).stderr
    assert "install the package valgrind" in check(build("main.c"), status=2,
                                                   env={"PATH": "/nowhere"}).stderr
    assert "from its start" in check("./main", options=["-start-paused"], status=1).stderr
    assert not os.path.exists("r")
    assert "statically linked" in check("env", static, status=None).stderr
    assert not is_finished()


@pytest.mark.parametrize("name, size", [("solver.c", "SIZE"), ("sparse.c", "SIDE")])
def test_the_demos_are_clean(name, size):
    text = (SOURCE_DIR / "src" / "demo" / name).read_text()
    Path(name).write_text(re.sub(rf"\b{size} = \d+", f"{size} = 32", text))
    check(build(name, "-fopenmp", "-lm"))
    assert is_finished()


def list_twins():
    """Every program comes once, by turns in each build, before any comes again."""
    builds = [("gcc", ""), ("clang", ""), ("gcc", SANITIZED), ("clang", SANITIZED)]
    sources = sorted(set(CORPUS.iterdir()) - set(CORPUS.glob("*.h")), reverse=True)
    for turn, (index, source) in itertools.product(range(len(builds)), enumerate(sources)):
        family, flag = builds[(turn + index) % len(builds)]
        if source.suffix in COMPILERS[family] and (flag or "atomic_" not in source.name):
            yield source, COMPILERS[family][source.suffix], flag


def test_the_corpus_as_far_as_a_minute_goes():
    """benchmarks/problems.py runs all of it."""
    deadline = time.monotonic() + CORPUS_BUDGET_S
    found, missed = [], []
    for source, compiler, flag in list_twins():
        if time.monotonic() > deadline:
            break
        require(compiler)
        flags = [*flag.split(), *(["-std=c++17"] if source.suffix == ".cpp" else [])]
        for is_racy in (0, 1):
            run(compiler, "-O2", "-g", "-fopenmp", f"-DRACY={is_racy}", *flags, source, "-o", "app")
            status = check("./app", status=None).returncode
            assert is_racy or status == 0, (source.name, compiler, flag, problems())
        marked = {("Data race", number)
                  for number, text in enumerate(source.read_text().splitlines(), 1)
                  if text.endswith(("/* race */", "! race"))}
        (found if marked & places() else missed).append((source.name, compiler, flag))
    assert found and len(missed) <= 1 + (len(found) + len(missed)) // 10, missed
