"""Attaching, profiling the whole system, and processes in containers."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from collecting import (collecting, command, cpu_time_of, is_running, let_run, manifest, refusal,
                        wait_until)
from support import (CALOR, build, calor, close, collect, parse_truth, require, rows, run, stacks,
                     summary, total, under)

pytestmark = pytest.mark.usefixtures("hw")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def read_until(process, word):
    lines = iter(process.stdout.readline, "")
    return "".join(iter(lambda: next(lines), word + "\n"))


@contextlib.contextmanager
def started(*words, **keywords):
    with subprocess.Popen([str(word) for word in words], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True, start_new_session=True,
                          **keywords) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            Path(f"/tmp/perf-{process.pid}.map").unlink(missing_ok=True)


@contextlib.contextmanager
def service(*words, **keywords):
    with started(*words, **keywords) as process:
        read_until(process, "ready")
        yield process


def work(process):
    print(file=process.stdin, flush=True)
    return parse_truth(read_until(process, "done"))


def attached(process, *options, **keywords):
    return collecting(options=["-target-pid", process.pid, *options], **keywords)


def stop(job):
    command("stop")
    assert job.wait(timeout=60) == 0


def limit_descriptors(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


def assert_work_is_seen(truth, *options):
    found = stacks(*options)
    for name in ("on_main", "on_old_thread", "on_new_thread", "in_child", "generated"):
        assert under(found, name) == close(truth[name], 0.2), name
    assert under(found, "main", "on_main") == under(found, "on_main")
    assert under(found, "before") == 0
    assert sum(stack.seconds for stack in found) == close(truth["cpu"] + truth["in_child"])


def test_attaching_sees_old_and_new_threads_and_leaves_them_running():
    os.mkdir("home")
    program = Path(build("service.c", output=f"service-with-a-long-name-{os.getpid()}")).resolve()
    cpu = max(os.sched_getaffinity(0))
    with service(program, 4, cwd="home", preexec_fn=lambda: os.sched_setaffinity(0, [cpu])) as it:
        with collecting(options=["-target-process", program.name]) as job:
            truth = work(it)
            assert f"PID {it.pid}," in command("status")
            stop(job)
        assert is_running(it.pid)
    assert_work_is_seen(truth)
    assert any("old hand" in row["Thread"] for row in rows("-group-by", "thread"))
    assert summary()["metrics"]["Total Thread Count"] == 7
    assert str(it.pid) in summary()["info"]["Profiled"]
    stored = manifest()
    assert stored["command"] == [str(program), "4"]
    assert stored["working_dir"] == os.path.realpath("home")
    assert [each["id"] for each in stored["host_cpus"] if each["allowed"]] == [cpu]


def test_ordinary_user_attaches_among_hundreds_of_threads_that_come_and_go(ordinary_user):
    as_user = ordinary_user[:-1]
    with service(*as_user, build("service.c"), 300, "churn") as it:
        if PARANOIA > 0:
            line = refusal(options=["-target-pid", it.pid], launcher=ordinary_user,
                           preexec_fn=limit_descriptors(500))
            assert "ulimit -Hn is 500" in line
        with attached(it, "-no-follow-child", launcher=ordinary_user) as job:
            truth = work(it)
            stop(job)
    found = stacks()
    assert under(found, "on_new_thread") == close(truth["on_new_thread"], 0.2)
    assert under(found, "on_main") == close(truth["on_main"], 0.2)
    assert under(found, "in_child") == 0
    threads = rows("-group-by", "thread")
    old = [row for row in threads if "old hand" in row["Thread"]]
    assert total(old) >= 0.95 * truth["on_old_thread"]
    assert len(threads) > len(old) + 20


@needs_root
def test_too_few_descriptors_for_the_threads_still_keep_to_the_process():
    with service(build("service.c"), 4) as it, started(build("burn.c"), 60):
        with attached(it, preexec_fn=limit_descriptors(100)) as job:
            truth = work(it)
            job.send_signal(signal.SIGINT)
            assert job.wait(timeout=60) == 0
        assert is_running(it.pid)
    assert_work_is_seen(truth)


def test_pauses_count_for_nothing_and_the_collection_ends_with_the_process():
    with service(build("service.c"), 1) as it:
        with attached(it, "-start-paused", analysis="threading") as job:
            work(it)
            command("resume")
            truth = work(it)
            command("pause")
            work(it)
            it.stdin.close()
            assert job.wait(timeout=60) == 0
    assert_work_is_seen(truth)
    assert summary()["info"]["Collection End"] == "the process ended"
    assert summary()["metrics"]["Wait Time"] is None
    assert any("not traced" in text for text in summary()["warnings"])


def test_thread_that_never_leaves_its_cpu_counts_from_the_start_alone():
    with started(build("burn.c"), 60) as it:
        let_run(it.pid, 0.3)
        before = cpu_time_of(it.pid)
        calor("-collect", "hotspots", "-r", "r", "-target-pid", it.pid, "-duration", 0.3)
        most = cpu_time_of(it.pid) - before
        assert is_running(it.pid)
    metrics = summary()["metrics"]
    assert 0 < metrics["CPU Time"] <= 1.05 * min(most, metrics["Elapsed Time"])
    assert under(stacks(), "main", "burn") == close(metrics["CPU Time"])


def test_what_cannot_be_attached_to_is_explained(ordinary_user):
    name = f"twin{os.getpid()}"
    program = build("service.c", output=name)
    with service(program, 1) as one, service(program, 1) as other, started("true") as zombie:
        for wanted, cause in ((name, "2 processes are named"), (name[1:], "no process is named")):
            line = refusal(options=["-target-process", wanted])
            assert cause in line and f"{one.pid} (" in line and f"{other.pid} (" in line
        thread, = {int(tid) for tid in os.listdir(f"/proc/{one.pid}/task")} - {one.pid}
        assert f"use -target-pid {one.pid}" in refusal(options=["-target-pid", thread])
        wait_until(lambda: not is_running(zombie.pid))
        assert "zombie" in refusal(options=["-target-pid", zombie.pid])
        assert "there is no process" in refusal(options=["-target-pid", 2 ** 30])
        if os.geteuid() == 0:
            assert "belongs to root" in refusal(options=["-target-pid", one.pid],
                                                launcher=ordinary_user)
        locked_down = [build("locked_down.c"), CALOR]
        for options in (["-target-pid", one.pid], ["-analyze-system"]):
            assert "seccomp" in refusal(options=options, launcher=locked_down)


def test_ordinary_user_is_told_what_allows_the_whole_system(ordinary_user):
    if PARANOIA < 1:
        pytest.skip("needs perf_event_paranoid above 0")
    line = refusal("touch", "ran", options=["-analyze-system"], launcher=ordinary_user)
    assert "kernel.perf_event_paranoid=0" in line and "CAP_PERFMON" in line


@needs_root
def test_system_has_running_processes_and_the_collector_but_no_idle_time():
    name = f"sys{os.getpid()}"
    with service(build("service.c", output=name), 4) as it:
        with collecting(options=["-analyze-system"]) as job:
            truth = work(it)
            assert "the whole system" in command("status")
            stop(job)
    assert_work_is_seen(truth, "-filter", f"process={name}")
    by_pid = {str(row["PID"]): row["CPU Time"] for row in rows("-group-by", "process-id")}
    assert by_pid[str(job.pid)] > 0 and "0" not in by_pid
    result = summary()
    assert result["metrics"]["Effective CPU Utilization"] <= 101
    assert result["tables"]["Top Processes"]


@needs_root
def test_ranks_that_all_ask_for_the_system_are_counted_once():
    require("mpirun.mpich")
    program = build("burn.c", "-Dburn=burn_in_rank", output=f"rank{os.getpid()}")
    # No rank may end before all have started.
    script = f"touch $PMI_RANK.up; until [ -e 0.up -a -e 1.up ]; do sleep 0.02; done; {program} 0.2"
    collect("sh", "-c", script, options=["-analyze-system"],
            launcher=["mpirun.mpich", "-n", 2, CALOR])
    ranks = rows("-group-by", "rank,process")
    assert total(ranks, Process=program[2:]) == close(0.4)
    assert len([row for row in ranks if row["Process"] == program[2:]]) == 2
    own = next(manifest(path)["rank"] for path in Path().glob("r.*/rank.*")
               if manifest(path)["system_wide"])
    assert total(ranks, Process="calor", Rank=own) < total(ranks, Process="calor") / 2
    assert sorted(manifest(path)["system_wide"] for path in Path().glob("r.*/rank.*")) \
        == [False, True]


@needs_root
@pytest.mark.parametrize("entry", ["chroot root", "cd root && pivot_root . old && exec"])
def test_container_gives_its_own_binary_debug_file_source_and_map(entry):
    """Its files are on a mount that only its own namespace has, and that ends with it."""
    require("unshare", "pivot_root", "objcopy")
    if run("unshare", "--mount", "--pid", "--fork", "true", status=None).returncode != 0:
        pytest.skip("namespaces are not allowed")
    build("service.c", "-static", f"-ffile-prefix-map={os.getcwd()}=/only/inside")
    for folder in ("root", "image/only/inside", "image/tmp", "image/old", "image/usr/lib/debug"):
        os.makedirs(folder)
    run("objcopy", "--only-keep-debug", "service", "image/only/symbols")
    os.symlink("/only/symbols", "image/usr/lib/debug/service.debug")
    run("objcopy", "--strip-all", "service", "image/service")
    shutil.move("service.c", "image/only/inside")
    script = f"mount -t tmpfs none root && cp -a image/. root && rm -r image && {entry} /service 4"
    with service("unshare", "--mount", "--pid", "--fork", "sh", "-c",
                 script.replace("&& chroot", "&& exec chroot")) as it:
        pid = Path(f"/proc/{it.pid}/task/{it.pid}/children").read_text().strip()
        with collecting(options=["-target-pid", pid]) as job:
            truth = work(it)
            it.stdin.close()
            assert job.wait(timeout=60) == 0
    assert_work_is_seen(truth)
    listing = calor("-report", "hotspots", "-r", "r", "-source-object", "function=on_main").stdout
    assert "WORK(on_main)" in listing


def test_process_whose_first_thread_has_left_keeps_its_symbols():
    script = ("import ctypes, threading\n"
              "def spin():\n    while True: pass\n"
              "threading.Thread(target=spin).start()\n"
              "ctypes.CDLL(None).pthread_exit(None)")
    with started(sys.executable, "-c", script) as it:
        wait_until(lambda: not is_running(it.pid))
        calor("-collect", "hotspots", "-r", "r", "-target-pid", it.pid, "-duration", 0.3)
    assert under(stacks(), "_PyEval_EvalFrameDefault") > 0.5 * summary()["metrics"]["CPU Time"] > 0
