"""Tracing OpenMP in libgomp and in LLVM's runtime."""

import os
import shutil
from pathlib import Path

import pytest

from support import (CALOR, build, calor, close, collect, line_of, require, rows, run, stacks,
                     summary, total, under)

SERIAL = "Serial Time (outside parallel regions)"
SETTINGS = {"OMP_WAIT_POLICY": "passive", "OMP_CANCELLATION": "true", "OMP_NUM_THREADS": "2"}

both_compilers = pytest.mark.parametrize("compiler", ["gcc", "clang"])


@pytest.fixture(autouse=True)
def settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OMP_", "GOMP_", "KMP_"))]:
        monkeypatch.delenv(name)
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)


def library_of(compiler, name):
    require(compiler)
    path = Path(run(compiler, f"-print-file-name={name}").stdout.strip())
    if not path.is_absolute():
        pytest.skip(f"{compiler} has no {name}")
    return path


def regions(result="r"):
    """The rows of regions, by function."""
    table = [row for row in rows("-group-by", "region", result=result)
             if "$" in row["OpenMP Region"]]
    by_function = {row["OpenMP Region"].split("$")[0]: row for row in table}
    assert len(by_function) == len(table)
    return by_function


def instances(result="r"):
    return {name: row["Instance Count"] for name, row in regions(result).items()}


def row_with(table, column, text):
    [row] = [row for row in table if text in row[column]]
    return row


def untraced(result="r"):
    return [text for text in summary(result=result)["warnings"] if "OpenMP was not traced" in text]


def near(truth):
    """What a workload measures takes in a few wake-ups, each of which a busy machine delays."""
    return close(truth, 0.1, 0.03)


def near_scene(truth, scene, key):
    """A stall just before the fork or after the join is in the scene, and not in its region."""
    most, edges = truth[f"{scene}_{key}"], truth[f"{scene}_edges"]
    return close(most - edges / 2, 0, near(most).tolerance + edges / 2)


@both_compilers
def test_serial_time_and_imbalance(compiler, sampler):
    truth = collect(build("omp.c", "-fopenmp", compiler=compiler), analysis="hpc-performance",
                    sampler=sampler)
    assert summary()["metrics"][SERIAL] == close(truth["serial"], 0.05, 0.15)
    assert total(rows(), "Serial CPU Time", Function="fill_rows") == close(truth["serial_cpu"], 0.1)
    assert instances() == {"even": 8, "lopsided": 8}
    lopsided = regions()["lopsided"]
    assert lopsided["Elapsed Time"] == near(truth["lopsided_elapsed"])
    assert lopsided["Potential Gain"] == near(truth["lopsided_imbalance"])
    assert lopsided["CPU Time"] == close(8 * 0.12, 0.15)
    assert under(stacks(), "main", "even") == close(8 * 0.2, 0.15)


def test_no_gain_is_promised_beyond_the_cpus():
    cpu = min(os.sched_getaffinity(0))
    collect(build("omp_crowded.c", "-fopenmp"), analysis="hpc-performance",
            launcher=("taskset", "-c", cpu, CALOR))
    found = summary()
    advice = row_with(found["flags"], "metric", "Potential Gain")["advice"]
    # Other programs on that CPU can leave room for any gain.
    if found["metrics"]["Effective Time"] > 0.5 * found["metrics"]["Elapsed Time"]:
        assert "OMP_NUM_THREADS=1" in advice
        assert "could take" not in calor("-report", "summary", "-r", "r").stdout


def test_a_serial_wait_is_not_blamed_on_a_function():
    program = build("omp_crowded.c", "-fopenmp")
    collect("sh", "-c", f"sleep 1; {program} brief", analysis="hpc-performance")
    assert "serial, and the program mostly waited" in calor("-report", "summary", "-r", "r").stdout


@pytest.mark.parametrize("flags", [[], ["-g0", "-fno-plt"]])
def test_the_runtime_goes_by_the_calls_of_the_program(flags, monkeypatch):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("with one CPU, the runtime does not spin")
    monkeypatch.setenv("OMP_WAIT_POLICY", "active")
    collect(build("omp_crowded.c", "-fopenmp", *flags), "spin", analysis="threading")
    table = [row for row in rows() if row["CPU Time"] > 0]
    waiting = {row["Function"] for row in table if row["CPU Time:Spin Time"] > 0.02}
    assert waiting == {"GOMP_parallel", "GOMP_barrier"}
    agent = [row for row in table if "libcalor-agent" in row["Module"]]
    assert [(row["Function"], row["CPU Time:Effective Time"]) for row in agent] \
        == [("[Calor agent]", 0)]


@both_compilers
def test_hotspots_stitches_stacks_and_stores_no_region(compiler):
    collect(build("omp.c", "-fopenmp", compiler=compiler), "parallel", sampler="sw")
    assert under(stacks(), "main", "fill_rows") == close(0.5, 0.1)
    assert under(stacks(), "main", "lopsided") == close(8 * 0.12, 0.1)
    # GCC leaves the fork in the code of this function, which is inlined just before it.
    assert under(stacks(), "wall_now", "timed_work") == 0
    assert SERIAL not in summary()["metrics"]


def check_losses(truth, found):
    for scene in ("static_loop", "guided_loop", "sections", "barriers", "single", "tasks",
                  "tasks_at_join", "taskwait", "critical", "locks", "ordered", "cancelled"):
        assert found[scene]["Elapsed Time"] == near_scene(truth, scene, "elapsed"), scene
        assert found[scene]["Potential Gain"] == near_scene(truth, scene, "lost"), scene
    for scene in ("static_loop", "sections", "barriers"):
        assert found[scene]["Imbalance"] + found[scene]["Fork Overhead"] \
            == near_scene(truth, scene, "lost"), scene
    for scene in ("critical", "ordered", "doacross"):
        assert found[scene]["Lock Contention"] == near(truth[f"{scene}_waited"] / 2), scene
    assert found["locks"]["Lock Contention"] == near((truth["plain_lock"] + truth["nest_lock"]) / 2)
    for scene in ("single", "single_nowait"):
        assert found[scene]["Single Time"] == near(truth[f"{scene}_inside"]), scene
    assert found["not_parallel"]["Team Size"] == 1
    assert found["barriers"]["Team Size"] == 2


def check_lines(truth, found):
    for scene in ("static_loop", "guided_loop", "tail_call", "sections", "barriers"):
        line = line_of("omp_losses.c", f"/* {scene} */")
        assert found[scene]["OpenMP Region"] == f"{scene}$omp$parallel@omp_losses.c:{line}"
    table = rows("-group-by", "barrier")
    for name in ("first", "second"):
        line = line_of("omp_losses.c", f"/* {name} barrier */")
        row = row_with(table, "OpenMP Barrier", f"barriers$omp$barrier@omp_losses.c:{line}")
        assert row["Imbalance"] == near(truth[f"barriers_{name}"] / 2)
        assert row["OpenMP Region"] == found["barriers"]["OpenMP Region"]
    orphaned = row_with(table, "OpenMP Barrier", "meet$omp$barrier")
    assert orphaned["OpenMP Barrier"].endswith(f":{line_of('omp_losses.c', 'orphaned barrier')}")


def check_waits(truth):
    table = rows("-group-by", "sync-object")
    for text, key in (("plain_lock", "plain_lock"), ("nest_lock", "nest_lock"),
                      ("OpenMP Critical", "critical_waited"), ("OpenMP Ordered", "ordered_waited")):
        row = row_with(table, "Sync Object", text)
        assert row["Wait Time"] == near(truth[key]), text
        assert row["Blame Time"] == near(truth[key]), text
    assert row_with(table, "Sync Object", "plain_lock")["Wait Count"] <= 1
    assert row_with(table, "Sync Object", "plain_lock")["Sync Object"] == "OpenMP Lock plain_lock"
    assert row_with(table, "Sync Object", "Taskwait")["Wait Time"] == near(truth["taskwait_waited"])
    assert row_with(table, "Sync Object", "Join Barrier in sections")["Wait Time"] \
        == close(2 * truth["sections_lost"], 0.1, 0.05)
    assert not [row for row in table if "Condition" in row["Sync Object"]]
    functions = rows("-call-stack-mode", "user-only")
    for metric in ("Wait Time", "Blame Time"):
        assert total(functions, metric, Function="hog_critical") == near(truth["critical_waited"])


@both_compilers
def test_losses_lines_and_waits(compiler):
    truth = collect(build("omp_losses.c", "-fopenmp", compiler=compiler), analysis="threading")
    found = regions()
    scenes = {key.removesuffix("_elapsed"): 1 for key in truth if key.endswith("_elapsed")}
    assert instances() == scenes | {"static_loop": 3, "tail_call": 2, "inner": 2}
    elapsed = sum(truth[f"{scene}_elapsed"] for scene in scenes)
    assert summary()["metrics"]["Parallel Region Time"] == close(elapsed)
    check_losses(truth, found)
    check_lines(truth, found)
    check_waits(truth)


def test_code_of_gcc_in_the_runtime_of_llvm_counts_once():
    library = library_of("clang", "libomp.so.5")
    Path("libgomp.so.1").symlink_to(library)
    truth = collect("env", "LD_LIBRARY_PATH=.", build("omp_losses.c", "-fopenmp"),
                    analysis="hpc-performance")
    found = regions()
    assert found["static_loop"]["Instance Count"] == 3
    for scene in ("static_loop", "barriers", "critical", "tasks"):
        assert found[scene]["Potential Gain"] == near_scene(truth, scene, "lost"), scene


def test_fortran():
    truth = collect(build("omp.f90", "-fopenmp", compiler="gfortran"), analysis="threading")
    assert instances() == {"scenes::lopsided": 2, "scenes::locked": 1}
    lopsided = regions()["scenes::lopsided"]
    assert lopsided["OpenMP Region"].endswith(f"@omp.f90:{line_of('omp.f90', 'parallel do')}")
    assert lopsided["Potential Gain"] == near(truth["lost"])
    lock = row_with(rows("-group-by", "sync-object"), "Sync Object", "ledger")
    assert lock["Wait Time"] == near(truth["waited"])


@both_compilers
def test_every_construct_counts_and_computes_as_before(compiler):
    program = build("omp_constructs.c", "-fopenmp", "-latomic", compiler=compiler)
    assert collect(program, result="hotspots")["wrong"] == 0
    truth = collect(program, analysis="threading")
    assert truth.pop("wrong") == 0
    found = instances()
    assert sum(found.values()) == sum(truth.values())
    # The regions of all schedules are in one line, and so in one row.
    assert len([name for name in found if found[name] != truth[name]]) <= 1


def test_a_team_of_1024_threads():
    program = build("omp_constructs.c", "-fopenmp", "-latomic")
    assert collect(program, 1024, analysis="threading")["wrong"] == 0
    crowd = regions()["crowd"]
    assert crowd["Team Size"] == 1024
    assert crowd["Imbalance"] > 0.19


@both_compilers
def test_high_rates_and_a_kill(compiler):
    program = build("omp_rates.c", "-fopenmp", compiler=compiler)
    truth = collect(program, analysis="hpc-performance")
    found = regions()
    assert found["brief"]["Instance Count"] == 100000
    assert truth["brief.least"] < found["brief"]["Elapsed Time"] < truth["brief.most"]
    assert found["tiny_chunks"]["Scheduling Overhead"] > 0.0003
    assert sum(path.stat().st_size for path in Path("r").rglob("*")) < 1_000_000

    collect(program, "kill", analysis="hpc-performance", result="killed", status=4)
    assert regions("killed")["fatal"]["Elapsed Time"] > 0.35
    for result, is_cut in ("r", False), ("killed", True):
        assert ("inside an OpenMP region" in str(summary(result=result)["warnings"])) == is_cut


def build_plugin(name, *flags, compiler="gcc"):
    return build("omp_plugin.c", "-fopenmp", "-fPIC", "-shared", f"-DNAME={name}", *flags,
                 compiler=compiler, output=f"{name}.so")


def build_wheel(name):
    """A plugin with its own copy of libgomp under another name, as Python's wheels have."""
    old, new = b"libgomp.so.1\0", f"libgom{name[0].upper()}.so.1"
    runtime = library_of("gcc", "libgomp.so.1").read_bytes()
    Path(new).write_bytes(runtime.replace(old, new.encode() + b"\0"))
    plugin = Path(build_plugin(name, "-Wl,-rpath,$ORIGIN"))
    plugin.write_bytes(plugin.read_bytes().replace(old, new.encode() + b"\0"))


def test_runtimes_that_are_opened_later():
    host = build("omp_host.c")
    for name in ("alpha", "beta", "delta"):
        build_wheel(name)
    build_plugin("eager", "-DEAGER")
    build_plugin("llvm", compiler="clang")
    steps = ("l:alpha c:alpha x:alpha l:beta l:alpha l:llvm z:delta g:eager "
             "c:alpha c:beta c:llvm c:delta c:alpha").split()
    for analysis in ("hotspots", "threading"):
        assert collect(host, *steps, analysis=analysis, result=analysis) == {"found": 0, "wrong": 0}
    assert sum(instances("threading").values()) == 7
    assert not untraced("threading")


def test_a_library_that_was_not_linked_to_its_runtime():
    build("omp_plugin.c", "-fopenmp", "-fPIC", "-c", "-DNAME=bare", output="bare.o")
    run("gcc", "-shared", "bare.o", "-o", "bare.so")
    host = build("omp_host.c", "-Wl,--no-as-needed", "-lgomp")
    assert collect(host, "l:bare", "c:bare", analysis="hpc-performance")["wrong"] == 0
    assert instances() == {"bare": 1}


def test_a_program_with_no_runtime_has_no_region():
    Path("weak.c").write_text("""
        __attribute__((weak)) void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
        static void body(void *status) { *(int *)status = 0; }
        int main(void) {
          int status = 1;
          GOMP_parallel ? GOMP_parallel(body, &status, 0, 0) : body(&status);
          return status;
        }""")
    collect(build("weak.c"), analysis="hpc-performance")
    assert SERIAL not in summary()["metrics"]
    assert not untraced()


def test_another_tool_keeps_its_place():
    program = build("omp_rates.c", "-fopenmp", compiler="clang")
    tool = Path(build_plugin("tool", "-DTOOL", compiler="clang")).resolve()
    linked = build("omp_rates.c", "-fopenmp", "-DTOOL", "omp_plugin.c", compiler="clang",
                   output="linked")
    for result, command, n_starts in (
            ("linked-in", [linked], 1),
            ("preloaded", ["env", f"LD_PRELOAD={tool}", program], 1),
            ("named", ["env", f"OMP_TOOL_LIBRARIES={tool}", program], 1),
            ("disabled", ["env", "OMP_TOOL=disabled", program], 0)):
        truth = collect(*command, "kill", analysis="threading", result=result, status=4)
        assert truth.get("tool", 0) == n_starts, result
        assert untraced(result), result


def test_a_static_runtime_is_named():
    program = build("omp_rates.c", "-fopenmp", library_of("gcc", "libgomp.a"))
    shutil.copy(program, "stripped")
    run("strip", "stripped")
    for name in ("omp_rates", "stripped"):
        collect(f"./{name}", analysis="threading", result=f"r-{name}")
        [warning] = untraced(f"r-{name}")
        assert name in warning and "-fopenmp" in warning
        assert summary(result=f"r-{name}")["metrics"].get(SERIAL) is None
