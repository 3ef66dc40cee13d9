"""Kills, full disks, stray writes and races end in a readable result or a clear message."""

import collections
import contextlib
import ctypes
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from collecting import collecting, command, manifest, wait_until
from moments import RESULT_ENTRIES, hidden_entries, moments, read_or_refusal, segments_of
from support import CALOR, build, calor, collect, require, rows, run, summary, total

OUTPUT, STATUS = "started\nsum 380, child 5\n", 7
PR_SET_CHILD_SUBREAPER = 36
TRACING = ["threading", "io", "memory-consumption"]
ANALYSES = ["hotspots", *TRACING, "hpc-performance", "memory-access", "uarch-exploration",
            "performance-snapshot", "runsa"]
DEFERRED = ["-finalization-mode", "deferred"]


@pytest.fixture
def steady(work_dir, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(work_dir / "cache"))
    monkeypatch.setenv("TMPDIR", str(work_dir / "tmp"))
    Path("tmp").mkdir()
    return Path(build("steady.c")).resolve()


@pytest.fixture
def orphans():
    """Waits for what a killed collector has left running, and gives the exit statuses."""
    def wait(collector):
        statuses = []
        with contextlib.suppress(ChildProcessError):
            while True:
                statuses.append(os.waitstatus_to_exitcode(os.waitpid(-collector, 0)[1]))
        return statuses

    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    yield wait
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def start(*arguments):
    return subprocess.Popen([str(word) for word in (CALOR, *arguments)], text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, start_new_session=True)


def may_sample():
    return not calor("-collect", "hotspots", "-r", "trial", "-knob", "sampling-mode=hw", "true",
                     status=None).returncode


def kinds_of_collection():
    """Every analysis under both samplers, in an order of which a few make a good mix."""
    samplers = ["sw", "hw"] if may_sample() else ["sw"]
    kinds = [["-collect", ANALYSES[i % len(ANALYSES)], "-knob",
              f"sampling-mode={samplers[i % len(samplers)]}"]
             for i in range(len(ANALYSES) * len(samplers))]
    return kinds + [["-collect", "ti2"]] * bool(shutil.which("valgrind"))


def life_of(*arguments):
    """How long a command takes that nothing disturbs."""
    began = time.monotonic()
    calor(*arguments, status=None)
    return time.monotonic() - began


def kill_after(seconds, *arguments):
    job = start(*arguments)
    time.sleep(seconds)
    job.kill()
    job.wait()
    return job


def test_a_killed_collector(steady, orphans):
    kinds, outcomes = kinds_of_collection(), collections.Counter()
    life = life_of(*kinds[0], "-r", "whole", "--", steady, 0.1)
    for number, fraction in moments("collector"):
        kind, result = kinds[number % len(kinds)], f"r{number}"
        # Starting takes a small part of its life, and has many steps.
        delay = life * fraction**2 * (8 if "ti2" in kind else 1.2)
        job = kill_after(delay, *kind, "-r", result, "-return-app-exitcode", "--", steady, 0.1)
        statuses = orphans(job.pid)
        output, said = job.communicate()
        case = f"{kind} after {delay:.4f} s: {said}"

        assert output in ("", OUTPUT), case
        assert statuses in ([], [STATUS] if output else [127]), case
        assert all(line.startswith("calor: ") for line in said.split("\n\n")[0].splitlines()), case
        assert not segments_of(job.pid), case
        report = Path(result).exists() and read_or_refusal(result)
        assert report or "Collection started" not in said, case
        if report:
            assert manifest(result)["complete"] or "cut short" in report, case
            calor("-finalize", "-r", result)
        assert not report or set(os.listdir(result)) <= RESULT_ENTRIES, case
        outcomes["no folder" if report is False else "message" if not report else
                 "whole" if manifest(result)["complete"] else "cut"] += 1
    print(dict(outcomes))


def test_a_killed_collector_gets_its_symbols_later(steady):
    with collecting(steady, 60) as job:
        wait_until(lambda: total(rows(), Function="work"))
        job.kill()
        job.wait()
    shutil.rmtree("r/symbols", ignore_errors=True)
    calor("-finalize", "-r", "r")
    assert total(rows(), Function="work") > 0
    assert set(os.listdir("r")) == RESULT_ENTRIES


def test_the_folder_of_a_killed_check_stays_only_while_it_is_needed(steady, orphans):
    require("valgrind")
    os.mkfifo("gate")
    job = start("-collect", "ti2", "-r", "r", "--", "sh", "-c", f"read _ <gate; exec {steady} 0")
    with open("gate", "w"):
        job.kill()
        job.wait()
        calor("-collect", "ti1", "-r", "meanwhile", "true")
    assert orphans(job.pid) == [STATUS] and job.communicate()[0] == OUTPUT
    calor("-collect", "ti1", "-r", "afterwards", "true")
    assert not os.listdir("tmp")


def test_a_result_whose_collector_was_killed_at_once():
    Path("r").mkdir()
    Path("r/manifest.json.new").touch()
    assert "or was killed" in calor("-report", "summary", "-r", "r", status=2).stderr


def children_of(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def test_a_killed_target(steady, orphans):
    kinds, outcomes = kinds_of_collection(), collections.Counter()
    for number, fraction in moments("target"):
        kind, result = kinds[-number % len(kinds)], f"r{number}"
        job = start(*kind, "-r", result, "-return-app-exitcode", "--", steady, 60)
        while not (children := children_of(job.pid)):
            assert job.poll() is None, job.communicate()
            time.sleep(0.0005)
        time.sleep(fraction**3 * (2 if "ti2" in kind else 0.3))
        os.kill(int(children[0]), signal.SIGKILL)
        said = job.communicate(timeout=60)[1]
        case = f"{kind} at {fraction:.3f}: {said}"

        if Path(result).exists():
            assert job.returncode == 128 + signal.SIGKILL, case
            assert "signal 9" in read_or_refusal(result) and manifest(result)["complete"], case
            assert set(os.listdir(result)) <= RESULT_ENTRIES, case
        else:
            assert job.returncode == 2 and len(said.splitlines()) == 1, case
        assert not orphans(job.pid) and not segments_of(job.pid) and not os.listdir("tmp"), case
        outcomes["whole" if Path(result).exists() else "message"] += 1
    print(dict(outcomes))


def test_a_killed_finalization(steady):
    collect(steady, 0.1, result="deferred", options=DEFERRED, status=4)
    options = ["-finalize", "-source-search-dir", ".", "-r"]
    life = life_of(*options, shutil.copytree("deferred", "whole"))
    for number, fraction in moments("finalization", 0.3):
        result = shutil.copytree("deferred", f"r{number}")
        kill_after(life * fraction, *options, result).communicate()
        calor(*options, result)
        assert rows(result=result) == rows(result="whole")
        assert not manifest(result)["defers_symbols"] and not hidden_entries()


def test_a_killed_import():
    Path("stacks").write_text("".join(f"main;f{i % 5000};g{i % 7} 1\n" for i in range(100_000)))
    life = life_of("-import", "stacks", "-r", "whole", "-no-summary")
    for number, fraction in moments("import", 0.3):
        kill_after(life * fraction, "-import", "stacks", "-r", f"r{number}").communicate()
        if Path(f"r{number}").exists() and read_or_refusal(f"r{number}"):
            assert rows(result=f"r{number}") == rows(result="whole")


def test_a_killed_archiving(steady):
    collect("true")
    Path("r/ballast").write_bytes(bytes(20 << 20))
    life = life_of("-archive", "-r", "r")
    whole = Path("r.calor").stat().st_size
    for _, fraction in moments("archiving", 0.3):
        os.remove("r.calor")
        kill_after(life * (1 - fraction / 2), "-archive", "-r", "r").communicate()
        if not Path("r.calor").exists():
            calor("-archive", "-r", "r")
        assert Path("r.calor").stat().st_size == whole

        kill_after(life * (1 - fraction / 2), "-report", "summary", "-r", "r.calor").communicate()
        assert read_or_refusal("r.calor") and not hidden_entries()
        shutil.rmtree("cache")


def refusal(disk, *arguments, **keywords):
    said = calor(*arguments, launcher=disk.launcher, status=2, **keywords).stderr
    assert "No space left" in said and len(said.splitlines()) == 1, said
    return said


def test_a_disk_that_is_full_at_each_step_of_a_collection(steady, disk):
    """A page more each time: for the reserve, the manifest, the stream, symbols and sources."""
    statuses = set()
    for n_pages in (0, 7, 8, 9, 10, 11, 12):
        disk.leave(n_pages)
        done = calor("-collect", "threading", "-r", "disk/new/r", "-no-summary",
                     "-return-app-exitcode", "--", steady, 0.1, launcher=disk.launcher,
                     status=None)
        statuses.add(done.returncode)
        if done.returncode == 2:
            assert done.stdout == "" and not disk.entries()
            assert "make room" in done.stderr and len(done.stderr.splitlines()) == 1
            continue
        result = disk.path / "new" / "r"
        assert (done.stdout, done.returncode) == (OUTPUT, STATUS), done.stderr
        assert manifest(result)["complete"] and set(os.listdir(result)) <= RESULT_ENTRIES
        assert "No space left" in done.stderr and "No space left" in read_or_refusal(result)
        disk.leave(1000)
        calor("-finalize", "-r", "disk/new/r", launcher=disk.launcher)
        assert total(rows(result=result), Function="work") > 0
        shutil.rmtree(result.parent)
    assert statuses == {2, STATUS}


def test_a_disk_that_fills_between_two_runs(steady, disk):
    script = f"cat /dev/zero >>disk/filler 2>&-; {steady} 0.02; true"
    done = calor("-collect", "hotspots", "-r", "disk/r", "-repeat", 3, "-no-summary", "--",
                 "sh", "-c", script, launcher=disk.launcher, status=None)
    assert done.stdout in (OUTPUT, OUTPUT * 2, OUTPUT * 3) and "No space left" in done.stderr
    assert manifest(disk.path / "r")["complete"] and read_or_refusal(disk.path / "r")


def test_a_full_disk_under_what_is_made_of_a_result(steady, disk):
    collect(steady, 0.05, status=4)
    calor("-archive", "-r", "r")
    Path("stacks").write_text("main;f 1\n")
    disk.leave(0)
    for report in (["summary"], ["summary", "-format", "html"], ["top-down", "-format", "csv"],
                   ["folded"], ["flame-graph"], ["pprof"], ["trace-events"]):
        assert "disk/out" in refusal(disk, "-report", *report, "-r", "r", "-report-output",
                                     "disk/out")
        (disk.path / "out").unlink(missing_ok=True)
    assert "XDG_CACHE_HOME" in refusal(disk, "-report", "summary", "-r", "r.calor",
                                       env={**os.environ, "XDG_CACHE_HOME": "disk/cache"})
    assert not os.listdir(disk.path / "cache" / "calor" / "results")
    shutil.rmtree(disk.path / "cache")

    for n_pages in (0, 1):
        disk.leave(n_pages)
        refusal(disk, "-import", "stacks", "-r", "disk/new/r", "-quiet")
        done = run(*disk.enter, "env", "-C", "disk", CALOR, "-archive", "-r", "../r", status=2)
        assert "has room" in done.stderr and not disk.entries()


def test_a_full_disk_under_a_finalization(steady, disk):
    collect(steady, 0.05, result="disk/r", options=DEFERRED, launcher=disk.launcher, status=4)
    for n_pages in range(100):
        disk.leave(n_pages)
        done = calor("-report", "hotspots", "-r", "disk/r", launcher=disk.launcher)
        assert not hidden_entries(disk.path)
        if not manifest(disk.path / "r")["defers_symbols"]:
            break
        assert "cannot finalize" in done.stderr and "No space left" in done.stderr
    assert n_pages > 0 and "work" in done.stdout


def test_a_check_whose_temporary_folder_is_full(steady, disk, work_dir, monkeypatch):
    require("valgrind")
    monkeypatch.setenv("TMPDIR", str(work_dir / "disk"))
    script = f"cat /dev/zero >disk/filler 2>&-; exec {steady} 0"
    done = calor("-collect", "ti2", "-r", "r", "-return-app-exitcode", "--", "sh", "-c", script,
                 launcher=disk.launcher, status=STATUS)
    assert done.stdout == OUTPUT and "problems may be missing" in done.stderr
    calor("-report", "problems", "-r", "r", "-exit-on-problems", "any", status=2)

    for n_pages in (0, 100):
        disk.leave(n_pages)
        done = calor("-collect", "ti2", "-r", "refused", "--", steady, 0, launcher=disk.launcher,
                     status=2)
        assert done.stdout == "" and "disk/calor-check" in done.stderr
        assert not disk.entries() and not Path("refused").exists()


@pytest.mark.parametrize("analysis", ["hotspots", *TRACING])
def test_a_target_that_overwrites_the_memory_of_its_agent(steady, sampler, analysis):
    """Under hw, hotspots has an agent only for tasks."""
    for seed in range(max(len(moments("scribbling", 0.2)), 5)):
        done = calor("-collect", analysis, "-r", f"r{seed}", "-knob", f"sampling-mode={sampler}",
                     "-knob", "enable-user-tasks=true", "-return-app-exitcode", *DEFERRED, "--",
                     steady, 0.03, seed, status=STATUS, timeout=60)
        assert done.stdout == OUTPUT
        assert "look for stray writes" in done.stderr, (seed, done.stderr)
    assert "look for stray writes" in read_or_refusal("r0")


@pytest.mark.parametrize("exists", [False, True])
def test_collections_into_one_name(steady, exists):
    if exists:
        Path("r").mkdir()
    jobs = [start("-collect", "hotspots", "-r", "r", "-quiet", "--", "echo", i) for i in range(6)]
    ends = [(*job.communicate(), job.returncode) for job in jobs]
    (winner,) = [output for output, _, status in ends if status == 0]
    assert manifest()["command"] == ["echo", winner.strip()] and manifest()["complete"]
    assert all(output == "" and "never overwritten" in said and status == 2
               for output, said, status in ends if status != 0)
    assert set(os.listdir("r")) <= RESULT_ENTRIES and read_or_refusal("r")


def test_collections_under_the_default_name():
    jobs = [start("-collect", TRACING[i % 2], "-quiet", "--", "echo", i) for i in range(8)]
    assert [job.communicate() for job in jobs] == [(f"{i}\n", "") for i in range(8)]
    assert sorted(manifest(name)["command"][1] for name in os.listdir()) == list("01234567")
    assert sorted(name[:4] for name in os.listdir()) == [f"r00{i}" for i in range(8)]


@pytest.mark.parametrize("options", [[], DEFERRED], ids=["full", "deferred"])
def test_reading_while_it_is_written(steady, options):
    times = []
    with collecting(steady, 60, analysis="threading", options=options) as job:
        while len(times) < 3 or times[-1] == times[0]:
            others = [start("-report", name, "-r", "r") for name in ("top-down", "folded")]
            report = summary()
            assert "still going on" in " ".join(report["warnings"])
            times.append(report["metrics"]["CPU Time"] or 0)
            for other in others:
                said = other.communicate()[1]
                assert other.returncode == 0 and "cannot" not in said, said
        calor("-archive", "-r", "r")
        command("stop")
        assert job.wait(30) == 0 and "warning" not in job.stderr.read()
    assert times == sorted(times) and times[-1] <= summary()["metrics"]["CPU Time"]
    assert total(rows(), Function="work") > 0 and set(os.listdir("r")) == RESULT_ENTRIES
    assert "cut short" in json.dumps(summary(result="r.calor")["warnings"])
