"""Python's frames among the native ones, and the names of generated code."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import (CALOR, SOURCE_DIR, WORKLOADS, build, calor, close, collect, line_of, report,
                     require, rows, run, stacks, tool, total, under, warnings)

PYTHON = Path("/usr/bin/python3")
LAYOUTS = f"-I{SOURCE_DIR}/src/agent/python"
TEAM = """#include "truth.h"
NOINLINE void member(void) { BURN(0.06); }
void fork_team(void) {
#pragma omp parallel num_threads(2)
  member();
}"""
SCRIPT = """import time
class Model:
    def step(self):
        until = time.thread_time() + 0.15
        while time.thread_time() < until:
            pow(3, 200000)  # the hot line
Model().step()
"""


@pytest.fixture(params=["3.11", "3.12", "3.13", "3.14"])
def python(request):
    require(PYTHON)
    return PYTHON if request.param == "3.11" else tool(f"py{request.param}/bin/python3")


def ask(python, expression):
    return run(python, "-c", f"import sys, sysconfig; print({expression})").stdout.strip()


def lines(*options, **keywords):
    return rows("-group-by", "source-line", "-call-stack-mode", "user-only", *options, **keywords)


def at_line(table, source, text, metric="CPU Time"):
    return total(table, metric, Source_File=source, Source_Line=line_of(source, text))


def test_layouts_are_those_of_the_headers(python):
    headers = Path(ask(python, "sysconfig.get_path('include')"))
    if not (headers / "Python.h").exists():
        pytest.skip(f"the headers of {python} are not installed")
    run(build("python_layout.c", "-O0", "-g0", f"-I{headers}", LAYOUTS))


def test_every_way_to_run_code_has_its_stack(python):
    build("plugin.c", "-fPIC", "-shared", "-DNAME=plugin_a", output="plugin_a.so")
    truth = collect(python, WORKLOADS / "python_scenes.py")
    found = stacks()
    for path in (["main", "callback", "Größe.計算", "burn"],
                 ["main", "native", "ffi_call", "plugin_a"],
                 ["main", "through_native", "bsearch", "through_native.<locals>.compare", "burn"],
                 ["main", "generators", "outer_items", "inner_items", "burn"],
                 ["main", "coroutines", "outer_task", "inner_task", "burn"],
                 ["main", "deep", *["descend"] * 3001, "burn"],
                 ["Thread.run", "in_thread", "burn"],
                 *(["BaseProcess.run", f"in_{method}", "burn"]
                   for method in ("fork", "spawn", "forkserver"))):
        assert under(found, *path) == close(truth[path[1]], absolute=0.03), path[:3]
    # Its time includes the way down and up, and a busy collector loses some samples of this size.
    assert 0.02 < under(found, "[Truncated]", "descend", "burn") < truth["too_deep"] + 0.03
    assert under(found, "_PyEval_EvalFrameDefault", "burn") == 0
    assert under(found, "[Truncated]", "_start") == 0

    table = lines()
    assert at_line(table, "python_scenes.py", "the hot line") == close(truth["lines"], 0.1)
    # The interpreter is not what a script calls, even where the first system function is shown.
    below = rows("-filter", "function-stack=lines")
    own = total(below, Function="lines", Module="python_scenes.py")
    assert own + total(below, Module="libc.so.6") == close(truth["lines"], 0.1)
    assert own > truth["lines"] / 2


def test_frames_that_come_and_go_keep_their_names(python):
    collect(python, WORKLOADS / "python_churn.py", 0.5)
    found = stacks()
    for stack in found:
        numbers = re.findall(r"\b(?:made|items|leaf)_(\d+)", " ".join(stack.frames))
        assert len(set(numbers)) <= 1, stack.frames
    made = {frame for stack in found for frame in stack.frames if frame.startswith("made_")}
    assert len(made) > 3
    assert under(found, "step") > 0.25


def test_a_stack_that_takes_longer_than_a_tick_to_read_stalls_nothing():
    Path("deep.py").write_text("""import sys
sys.setrecursionlimit(10**6)
def ping(n): return pong(n - 1) if n else sum(i for i in range(10**7))
def pong(n): return ping(n - 1)
ping(400000)
""")
    collect(PYTHON, "deep.py", timeout=60)
    assert under(stacks(), "[Truncated]", "ping", "pong") > 0


def test_waits_have_their_lines_and_the_gil_is_one_object(python):
    source = "python_waits.py"
    truth = collect(python, WORKLOADS / source, analysis="threading")
    table = lines()
    for name in ("short", "long"):
        assert at_line(table, source, f"the {name} nap", "Wait Count") == 5
        assert at_line(table, source, f"the {name} nap", "Wait Time") == close(truth[name], 0.2)

    gil = lines("-filter", "sync-object=Python GIL")
    assert 0.15 < at_line(gil, source, "wants the GIL back", "Wait Time") <= truth["want"]
    # Each round has twenty timeouts.
    assert 2 <= at_line(gil, source, "wants the GIL back", "Wait Count") <= 6
    assert at_line(gil, source, "keeps the GIL", "Blame Time") > 0.15
    objects = [row["Sync Object"] for row in rows("-group-by", "sync-object")]
    assert objects.count("Python GIL") == 1
    assert not [name for name in objects if "Condition" in name or "_PyRuntime" in name]


def test_source_travels_and_matches_after_an_edit():
    """Through a shell's shim, a shebang line and a virtual environment."""
    run(PYTHON, "-m", "venv", "--without-pip", "venv")
    Path("shim").write_text('#!/bin/sh\nexec "$@"\n')
    Path("job.py").write_text(f"#!{Path.cwd()}/venv/bin/python\n{SCRIPT}")
    for name in ("shim", "job.py"):
        os.chmod(name, 0o755)
    hot = line_of("job.py", "the hot line")
    collect("./shim", "./job.py", result="old")
    Path("job.py").write_text(f"# One more line\n\n{SCRIPT}")
    collect(PYTHON, "job.py", result="new")
    collect(PYTHON, "job.py", result="bare", options=["-no-embed-sources"])

    def listing(result, *options):
        return calor("-report", "hotspots", "-r", result, "-source-object", "function=Model.step",
                     *options)

    assert "job.py has changed since this run" in listing("old").stderr
    assert "no assembly" in listing("old", "-group-by", "address").stderr
    Path("job.py").unlink()
    assert re.search(rf"^ *{hot} .*pow\(3, 200000\).* 0\.1\d\ds", listing("old").stdout, re.M)
    assert "no copy of this file" in listing("bare").stderr
    assert "pow(3" not in listing("bare").stdout

    for grouping, column, name in (("function", "Function", "Model.step"),
                                   ("source-line", "Source File", "job.py")):
        both = report("hotspots", "-r", "new", "-group-by", grouping, result="old")["rows"]
        row = max((row for row in both if row[column] == name),
                  key=lambda row: row["Result 1:CPU Time"] or 0)
        assert row["Result 1:CPU Time"] == close(0.15, absolute=0.04)
        assert row["Result 2:CPU Time"] == close(0.15, absolute=0.04)


def test_a_comparison_judges_the_time_in_python():
    for name, seconds in ("old", "0.6"), ("new", "0.15"):
        Path("job.py").write_text(SCRIPT.replace("0.15", seconds))
        collect(PYTHON, "job.py", result=name)
    text = calor("-report", "summary", "-r", "old", "-r", "new").stdout
    assert re.search(r"^ *Python Time .* faster ", text, re.M)
    assert re.search(r"^ *Extension Time .* same ", text, re.M)


def test_odd_files_and_no_stacks():
    name = os.fsdecode(b"odd\n\xff.py")
    Path(name).write_text(f"open(__file__, 'a').write('#')\n{SCRIPT}")
    collect(PYTHON, name, options=["-knob", "enable-stack-collection=false"])
    assert total(rows(), Function="Model.step", Module="odd\n\ufffd.py") > 0.1
    done = calor("-report", "hotspots", "-r", "r", "-source-object", "function=Model.step")
    assert "pow(3" in done.stdout
    assert "was written while the program ran" in done.stderr


def test_an_embedded_interpreter_may_be_unloaded():
    library = Path(ask(PYTHON, "'{LIBDIR}/{INSTSONAME}'.format(**sysconfig.get_config_vars())"))
    if not library.exists():
        pytest.skip(f"{library} is not installed")
    collect(build("python_host.c"), library)
    path = ["main", "PyRun_SimpleStringFlags", "<module>", "guest"]
    assert under(stacks(), *path) == close(0.2, 0.2)
    assert total(rows(), Function="guest") == close(0.2, 0.2)


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_numpy_openmp_and_mpi_are_under_their_lines(launcher, request, monkeypatch):
    require("mpirun.openmpi")
    if run(PYTHON, "-c", "import numpy, mpi4py", status=None).returncode != 0:
        pytest.skip("NumPy or mpi4py is not installed")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    Path("team.c").write_text(TEAM)
    build("team.c", "-fopenmp", "-fPIC", "-shared", output="team.so")
    source = "python_parallel.py"
    target = [PYTHON, WORKLOADS / source]
    if launcher == "srun":
        request.getfixturevalue("slurm")
        truth = collect(*target, options=["-trace-mpi"],
                        launcher=["srun", "--mpi=pmix", "--overcommit", "-n", 2, CALOR])
        result = next(Path().glob("r.*"))
    else:
        truth = collect("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", 2,
                        *target, options=["-trace-mpi"])
        result = "r"

    found = stacks(result=result)
    assert under(found, "<module>", "arrays") == close(truth["arrays"], 0.15)
    assert under(found, "<module>", "team", "member") == under(found, "member") > 0.15
    callers = [stack for stack in found if "arrays" in stack.frames[:-1]]
    assert sum(stack.seconds for stack in callers) > 0.8 * truth["arrays"]
    listing = report("hotspots", "-source-object", "function=arrays", result=result)["rows"]
    assert total(listing, "CPU Time:Total", Source_Line=line_of(source, "call of NumPy")) > 0.2
    table = lines(result=result)
    for text, count in (("first barrier", 6), ("second barrier", 2)):
        assert at_line(table, source, text, "MPI Call Count") == count


def impostor(version, milliseconds, is_free_threaded=False):
    return build("python_impostor.c", LAYOUTS, "-rdynamic", f"-DVERSION={version}",
                 f"-DFREE_THREADED={is_free_threaded:d}", f"-DMILLISECONDS={milliseconds}")


def test_frames_that_lead_anywhere_crash_nothing():
    collect(impostor(0x030d00f0, 500))
    assert under(stacks(), "main") == close(0.5, 0.1)
    assert "Python" not in warnings()


@pytest.mark.parametrize("version, is_free_threaded, text", [
    (0x030f00f0, False, "Python 3.15 has native stacks only"),
    (0x030d00f0, True, "Python 3.13, a free-threaded build, has native stacks only"),
    (0x030c00f0, False, "Python 3.12, a build with objects of another layout, has native"),
])
def test_other_builds_get_a_warning(version, is_free_threaded, text):
    collect(impostor(version, 30, is_free_threaded))
    assert text in warnings()


def test_the_kernel_sampler_names_the_remedy(hw):
    collect(PYTHON, "-c", SCRIPT, sampler=hw)
    assert re.search("Python have native stacks only.*sampling-mode=sw", warnings())
    assert under(stacks(), "_PyEval_EvalFrameDefault") > 0.1


def test_a_late_start_has_python_frames_and_no_warning():
    collect(PYTHON, "-c", f"import time; time.sleep(0.4)\n{SCRIPT}", sampler="sw",
            options=["-resume-after", "0.1"])
    assert total(rows(), Function="Model.step") > 0.1
    assert "Python" not in warnings()


def test_functions_of_node_have_their_names_and_files():
    require("node")
    shutil.copy(WORKLOADS / "scenes.js", ".")
    truth = collect("node", "--perf-basic-prof", "--interpreted-frames-native-stack", "scenes.js")
    os.remove(f"/tmp/perf-{truth['pid']:.0f}.map")
    found = stacks()
    for scene in ("arithmetic", "sorting"):
        assert under(found, "node::Start", scene) == close(truth[scene], 0.25)
    assert total(rows(), Function="arithmetic", Module="scenes.js") > 0.2
    done = calor("-report", "hotspots", "-r", "r", "-source-object", "function=arithmetic")
    assert "function arithmetic()" in done.stdout
    assert "not divided among its lines" in done.stderr
