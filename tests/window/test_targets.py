"""Jobs, archives, and what can be profiled besides a plain program."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import steps
import support

driver = pytest.importorskip("driver")

LAUNCHERS = {
    "mpich": "mpirun.mpich -n 2",
    "openmpi": "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -n 2",
}


def collect_job(name, *options):
    for rank in range(3):
        variables = {"PMI_RANK": str(rank), "PMI_SIZE": "3", "PMI_JOBID": "7"}
        support.collect("true", result=name, options=options, env=os.environ | variables)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("library", LAUNCHERS)
def test_a_launcher_is_watched_paused_and_stopped(open_window, library):
    support.require(f"mpirun.{library}")
    program = steps.build("endless.c", "-DWITH_MPI", compiler=f"mpicc.{library}")
    project = steps.make_project(application=program, launcher=LAUNCHERS[library], trace_mpi="true")
    window = open_window(project)
    window.label(re.compile(r"mpirun.* -n 2 \S*calor -collect .* -trace-mpi "))
    window.key("F5")
    window.label("Profiling endless in 2 ranks")
    window.find("label", "spin")
    pids = steps.wait_for_output(window, r"(?s)pids (\d+).*pids (\d+)").groups()
    window.key("ctrl+p")
    window.label("Paused: endless")
    window.key("shift+F5")
    steps.wait_for_result(window, "r000hs")
    window.label("endless ×2")

    metrics = support.summary(result=project / "r000hs")["metrics"]
    assert metrics["Paused Time"] > 0 and metrics["MPI Time"] > 0
    assert [json.loads(path.read_text())["complete"]
            for path in project.glob("r000hs.*/rank.*/manifest.json")] == [True, True]
    assert not any(map(steps.is_running, pids))


def test_a_job_is_one_result(open_window, home):
    project = steps.make_project()
    collect_job(project / "run", "-mpi-layout", "rank")
    support.collect("true", result=project / "run.old")
    window = open_window(project)
    steps.choose(window, "run", "Compare Ranks…")
    window.wait_active("Compare Results")
    first, second = window.find_all("text", "Rank")
    assert (first.text, second.text) == ("0", "2")
    second.fill("3")
    window.label("The job has no such rank")
    second.fill("1")
    window.children()[-1].button("Compare").click()
    steps.wait_for_result(window, "run.0 vs run.1")

    steps.choose(window, "run", "Rename…")
    steps.answer(window, "Rename Result", "best")
    steps.wait_for_result(window, "best.0 vs best.1")
    assert names(project) == ["best.0", "best.1", "best.2", "calor.project", "run.old"]
    steps.choose(window, "best", "Move to Trash")
    window.label("best was moved to the trash")
    assert names(home / ".local/share/Trash/files") == ["best.0", "best.1", "best.2"]
    assert names(project) == ["calor.project", "run.old"]


def test_a_job_goes_into_an_archive_and_back(open_window, work_dir):
    collect_job("run")
    window = open_window("run")
    steps.wait_for_result(window, "run")
    window.key("ctrl+s")
    steps.choose_path(window, "Save as Archive", work_dir / "kept.calor", "Save")
    window.label("Saved as kept.calor")
    assert support.summary(result="kept.calor")["metrics"]["Rank Count"] == 3

    window.key("ctrl+w", "ctrl+o")
    steps.choose_path(window, "Open Result", next(work_dir.glob("run.*")))
    steps.wait_for_result(window, "run")
    whole = Path("kept.calor").read_bytes()
    Path("kept.calor").write_bytes(whole[:1000])
    window.key("ctrl+alt+o")
    steps.choose_path(window, "Open Archive", work_dir / "kept.calor")
    window.label("Cannot Open the Result")
    Path("kept.calor").write_bytes(whole)
    window.button("Try Again").click()
    steps.wait_for_result(window, "kept.calor")


def test_attaching_through_the_picker(open_window, hw):
    project = steps.make_project()
    program = steps.build("endless.c", output=f"busy{os.getpid()}")
    with subprocess.Popen([program, "<b>&"], stdout=subprocess.DEVNULL) as target:
        try:
            window = open_window(project)
            steps.select(window, "What", 1)
            window.button("Choose Process").click()
            window.wait_active("Choose Process")
            window.type(program.name.upper())
            window.find("label", "1 process")
            window.label(f"{program} <b>&")
            window.key("Return")
            window.label(f"{program.name}, PID {target.pid}. It runs on")
            window.wait_active(re.compile("Calor$"))
            window.key("F5")
            window.find("label", "spin")
            window.key("shift+F5")
            steps.wait_for_result(window, "r000hs")
            assert target.poll() is None
        finally:
            target.kill()
    assert support.total(support.rows(result=project / "r000hs"), Function="spin") > 0
    assert f"process={target.pid}" in (project / "calor.project").read_text()
    window.key("F5")
    window.label(f"There is no process {target.pid}")


def test_the_whole_system_or_what_forbids_it(open_window, hw):
    if os.geteuid() != 0:
        pytest.skip("the whole system needs root")
    project = steps.make_project(what="system", duration="0.2")
    window = open_window(project)
    window.key("F5")
    steps.wait_for_result(window, "r000hs")
    assert json.loads((project / "r000hs/manifest.json").read_text())["calor_arguments"][-1] \
        == "-analyze-system"
    window.quit()

    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 0:
        support.require("setpriv")
        window = open_window(project, launcher=["setpriv", "--bounding-set=-all", "--inh-caps=-all",
                                                support.CALOR_GUI])
        window.label(re.compile("does not let you profile the whole system.*paranoid=0"))
