"""Launching a target, choosing its sampler, and every way in which a collection ends."""

import fcntl
import os
import pty
import resource
import shutil
import signal
import termios
from pathlib import Path

import pytest

from collecting import collecting, is_running, let_run, manifest, refusal, target_pid, wait_until
from support import (CALOR, build, calor, close, collect, parse_truth, require, rows, run, stacks,
                     summary, total, under, warnings)


def write_program(name, content, mode=0o755):
    Path(name).write_bytes(content)
    os.chmod(name, mode)
    return f"./{name}"


@pytest.mark.parametrize("content, mode, cause", [
    (b"#!/bin/sh\n", 0o644, "chmod +x"),
    (b"#!/no/such/python\n", 0o755, "interpreter /no/such/python"),
    (b"#!/bin/sh\r\n", 0o755, "DOS line end"),
    (b"#!./program\n", 0o755, "circle"),
    (b"\x7fELF\0\0 and no more", 0o755, "linked for this machine"),
])
def test_program_that_cannot_start(content, mode, cause):
    assert cause in refusal(write_program("program", content, mode))


def test_program_that_is_not_there():
    write_program("nearby", b"#!/bin/sh\n")
    assert "no such file" in refusal("./absent")
    assert "PATH" in refusal("no-such-program-anywhere")
    assert "./nearby" in refusal("nearby")
    assert "folder" in refusal("/tmp")
    assert "loader /no/ld.so" in refusal(build("burn.c", "-Wl,--dynamic-linker=/no/ld.so"))
    assert "working directory" in refusal("true", options=["-app-working-dir", "absent"])


def test_result_directory_that_cannot_be_made(ordinary_user):
    Path("closed").mkdir(0o555)
    assert "closed/r" in refusal("touch", "ran", result="closed/r", launcher=ordinary_user)


def test_script_without_interpreter_line_runs_in_its_working_dir():
    Path("é x").mkdir()
    program = write_program("plain", b'pwd; echo "$1"\n')
    done = calor("-q", "-c", "hotspots", "-r", "r", "-app-working-dir", "é x", program, "a  b")
    assert done.stdout == f"{Path('é x').resolve()}\na  b\n"
    assert manifest()["complete"]


def test_target_inherits_what_it_would_without_calor(sampler):
    def set_up():
        for number in (signal.SIGHUP, signal.SIGCHLD):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGUSR1])
        resource.setrlimit(resource.RLIMIT_NOFILE, (300, 400))

    def observe(*target):
        with open("extra", "w") as extra:
            options = {"preexec_fn": set_up, "pass_fds": [extra.fileno()]}
            launcher = [CALOR, "-q", "-c", "hotspots", "-k", f"sampling-mode={sampler}", "--"]
            assert run(*launcher, *target, **options).stdout == run(*target, **options).stdout

    observe("grep", "-hE", "^(SigBlk|SigIgn|NSpgid|NSsid|Umask|Max open)", "/proc/self/status",
            "/proc/self/limits")
    observe("ls", "/proc/self/fd")


def test_normal_run_has_no_warning(sampler):
    truth = collect(build("burn.c"), 0.2, sampler=sampler)
    assert under(stacks(), "burn") == close(truth["burn"])
    assert "calor: warning" not in calor("-c", "hotspots", "-k", f"sampling-mode={sampler}",
                                         "-no-summary", "sh", "-c", "./burn 0.05 | cat").stderr
    assert manifest()["complete"]


def test_auto_takes_sw_unless_it_has_a_reason(hw):
    static = build("burn.c", "-static")
    script = write_program("script.sh", f"#!{Path(static).resolve()}\n".encode())
    cases = {
        "plain": (["true"], [], "sw", "default"),
        "static": ([static], [], "hw", "statically linked"),
        "script": ([script], [], "hw", "interpreter"),
        "fast": (["true"], ["-k", "sampling-interval=0.5"], "hw", "tick"),
        "slow": (["true"], ["-k", "sampling-interval=20"], "sw", "default"),
    }
    for name, (target, options, sampler, reason) in cases.items():
        collect(*target, result=name, options=options)
        assert manifest(name)["sampler"] == sampler
        assert reason in manifest(name)["sampler_reason"]


def test_sampler_that_cannot_work_is_explained():
    static = build("burn.c", "-static")
    locked_down = [build("locked_down.c"), CALOR]
    assert "sampling-mode=hw" in refusal(static, options=["-k", "sampling-mode=sw"])
    assert "perf_event" in refusal("true", options=["-k", "sampling-mode=hw"], launcher=locked_down)
    assert "statically linked" in refusal(static, launcher=locked_down)

    collect("true", options=["-k", "sampling-interval=0.5"], launcher=locked_down)
    assert manifest()["sampler"] == "sw"
    assert "perf_event" in warnings()


def test_setuid_target_is_explained(hw, ordinary_user):
    if os.geteuid() != 0 or os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("needs root, and a file system that honours setuid")
    program = build("burn.c")
    os.chown(program, 65533, 65533)
    os.chmod(program, 0o4755)
    assert "setuid" in refusal(program, options=["-k", "sampling-mode=sw"], launcher=ordinary_user)
    truth = collect(program, 0.2, launcher=ordinary_user)
    assert "setuid" in warnings()
    assert total(rows(), Function="[Unsampled]") == close(truth["cpu"])


def test_time_of_a_child_that_sw_cannot_enter_is_unsampled():
    truth = collect("sh", "-c", f"{build('burn.c', '-static')} 0.3; true", sampler="sw")
    assert total(rows(), Function="[Unsampled]") == close(truth["cpu"])


def test_no_follow_child(sampler):
    collect("sh", "-c", f"{build('burn.c')} 0.3; true", sampler=sampler,
            options=["-no-follow-child"])
    assert (summary()["metrics"]["CPU Time"] or 0) < 0.05
    assert "-no-follow-child" in warnings()


def test_without_stacks_only_the_leaf_is_kept(sampler):
    truth = collect(build("burn.c"), 0.2, sampler=sampler,
                    options=["-k", "enable-stack-collection=false"])
    found = stacks()
    assert under(found, "burn") == close(truth["burn"])
    assert under(found, "main") == under(found, "[Truncated]") == 0


def test_program_that_deletes_itself_keeps_its_symbols(sampler):
    truth = collect(build("burn.c"), 0.4, "delete", sampler=sampler)
    assert under(stacks(), "main", "burn") == close(truth["burn"])


def test_program_rebuilt_during_the_run(sampler):
    build("burn.c", "-Dburn=first", output="first")
    build("burn.c", "-Dburn=second", output="second")
    collect("sh", "-c", "cp first p; ./p 0.25; cp second p; ./p 0.25", sampler=sampler)
    assert under(stacks(), "first") == close(0.25)
    assert under(stacks(), "second") == close(0.25)


def test_generated_code_is_named_by_its_map(sampler):
    truth = collect(build("jit.c"), sampler=sampler)
    os.remove(f"/tmp/perf-{truth['pid']:.0f}.map")
    assert under(stacks(), "main", "call_generated", "generated code") == close(truth["generated"])


def test_duration_ends_the_whole_family_and_no_one_else(sampler):
    script = f"setsid sleep 60 & echo $!; ({build('burn.c')} 60 & echo $!); sleep 60"
    # The collector takes over the shell's process, and with it the shell's child.
    launcher = ["sh", "-c", 'sleep 60 >&- 2>&- & echo $!; exec "$@"', "sh", CALOR]
    with collecting("sh", "-c", script, sampler=sampler, options=["-duration", 0.5],
                    launcher=launcher) as job:
        stranger, *family = map(int, job.communicate(timeout=30)[0].split())
        assert job.returncode == 0
        assert is_running(stranger)
    assert len(family) == 2 and not any(map(is_running, family))
    assert summary()["metrics"]["Elapsed Time"] == close(0.5, absolute=0.3)
    assert under(stacks(), "burn") > 0
    assert manifest()["complete"]


def test_target_that_ignores_sigterm_is_killed():
    launcher = ["sh", "-c", 'trap "" TERM; exec "$@"', "sh", CALOR]
    done = calor("-c", "hotspots", "-r", "r", "-duration", 0.1, "sleep", 60, launcher=launcher,
                 timeout=30)
    assert "killed" in done.stderr
    assert summary()["metrics"]["Elapsed Time"] < 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_a_complete_result(number):
    with collecting(build("burn.c"), 60) as job:
        pid = target_pid()
        let_run(pid, 0.1)
        job.send_signal(number)
        job.wait(30)
        assert not is_running(pid)
    assert manifest()["complete"]
    assert under(stacks(), "burn") > 0.08
    assert ("was ended by signal" in summary()["finding"]) == (number == signal.SIGTERM)


def test_target_that_outlasts_an_interrupt_is_said_to_be_ended():
    with collecting("sh", "-c", 'trap "" INT; touch ready; exec sleep 60') as job:
        wait_until(Path("ready").exists)
        job.send_signal(signal.SIGINT)
        assert "ended with SIGTERM" in job.communicate(timeout=30)[1]


def test_ctrl_c_reaches_the_target_once(sampler):
    script = 'trap "echo caught; quit=1" INT; touch ready; until [ "$quit" ]; do :; done; sleep 0.2'
    keyboard, terminal = pty.openpty()
    with collecting("sh", "-c", script, sampler=sampler, stdin=terminal,
                    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as job:
        wait_until(Path("ready").exists)
        os.write(keyboard, b"\x03")
        assert job.communicate(timeout=30)[0] == "caught\n"
    os.close(keyboard)
    os.close(terminal)
    assert manifest()["complete"]


def test_target_runs_on_past_the_data_limit(sampler):
    done = calor("-c", "hotspots", "-r", "r", "-k", f"sampling-mode={sampler}", "-data-limit",
                 0.0001, "sh", "-c", f"{build('burn.c')} 0.9; exit 3", status=4)
    assert parse_truth(done.stdout)["burn"] == close(0.9)
    assert "data limit" in warnings()
    assert summary()["metrics"]["CPU Time"] < 0.8
    assert manifest()["complete"]


def test_full_disk_leaves_a_complete_result():
    require("unshare", "mount")
    Path("disk").mkdir()
    mount = "mount -t tmpfs -o size=1m tmpfs disk"
    if run("unshare", "-m", "sh", "-c", mount, status=None).returncode != 0:
        pytest.skip("may not mount a small file system")
    target = f"cat /dev/zero >disk/filler; while ! test -e noticed; do {build('burn.c')} 0; done"
    script = (f'{mount} && "$0" -c hotspots -r disk/r -no-summary sh -c "$1" 2>&1 >/dev/null | '
              'while read -r line; do case $line in *"make room"*) touch noticed;; esac; done; '
              'cp -r disk/r r')
    run("unshare", "-m", "sh", "-c", script, CALOR, target, timeout=60)
    assert manifest()["complete"]
    assert "make room" in warnings()


def test_descendant_that_outlives_the_target_is_left_running(sampler):
    with collecting("sh", "-c", "sleep 60 >&- 2>&- & echo $!", sampler=sampler) as job:
        assert is_running(int(job.communicate(timeout=30)[0]))
    assert "left 1 process running" in warnings()


def test_repeat_stops_at_a_failed_run(sampler):
    collect("sh", "-c", "echo >>runs", sampler=sampler, result="all", options=["-repeat", 3])
    assert Path("runs").read_text() == "\n" * 3
    collect("mkdir", "once", sampler=sampler, options=["-repeat", 3], status=4)
    assert "run 2 of 3" in warnings()


def test_repeat_gives_each_run_the_same_input():
    Path("input").write_text("header\nbody\n")
    with open("input", "rb", buffering=0) as file:
        file.seek(len("header\n"))
        done = calor("-c", "hotspots", "-repeat", 3, "cat", stdin=file)
    assert done.stdout == "body\n" * 3 and "rewound" not in done.stderr


@pytest.mark.parametrize("program, n_warnings", [("cat", 1), ("true", 0)])
def test_repeat_warns_of_a_pipe_that_was_used(program, n_warnings):
    collect(program, options=["-repeat", 3], input="once\n")
    assert warnings().count("cannot be rewound") == n_warnings


def test_repeat_keeps_the_runs_before_the_program_went():
    shutil.copy(build("burn.c"), "once")
    done = calor("-c", "hotspots", "-r", "r", "-repeat", 3, "./once", 0.1, "delete", status=2)
    assert "1 of 3 runs" in done.stderr
    assert under(stacks(), "burn") == close(0.1)


def test_manifest_has_the_affinity():
    cpu = max(os.sched_getaffinity(0))
    collect("true", preexec_fn=lambda: os.sched_setaffinity(0, [cpu]))
    assert [entry["id"] for entry in manifest()["host_cpus"] if entry["allowed"]] == [cpu]


def test_parents_of_a_result_are_made():
    collect("true", result="runs/today/r")
    assert Path("runs/today/r/manifest.json").exists()
    collect("true", result="other/day/" + "r" * 300, status=2)
    assert not Path("other").exists()
