"""The sw sampler: it leaves programs as they are, and accounts for all their time."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import support
from support import build, close, rows, run, stacks, total, under, warnings


def collect(*target, **keywords):
    return support.collect(*target, sampler="sw", **keywords)


def build_scenes(name, *flags, **keywords):
    return build(f"{name}.c", f"-I{support.WORKLOADS}", *flags, **keywords)


def build_library(name, *flags):
    return build_scenes("eager_library", "-fPIC", "-shared", f"-DNAME={name}", *flags,
                        output=f"lib{name}.so")


def sampled(truth, n_stretches=1):
    """Each stretch of work can lose its end, or gain what came before it, up to a tick."""
    return close(truth, 0.1, 0.02 + 0.005 * n_stretches)


@pytest.mark.parametrize("workload, scene", [
    *(("signals", scene)
      for scene in ("own", "block", "reset", "nap", "interrupt", "cancel-and-setgid")),
    *(("lifetimes", scene) for scene in ("c11", "timer", "aio", "destructor")),
    ("odd_stacks", "useless-alternate"),
    ("launches", "cut-all-ties"),
    ("launches", "exec-in-thread"),
])
def test_undisturbed_and_still_sampled(workload, scene):
    truth = collect(build_scenes(workload), scene)
    # Ticks seldom meet a thread that naps, so its next sample may stand for eight of them.
    assert under(stacks(), "work") == sampled(truth["work"], 8 if scene == "nap" else 1)


@pytest.mark.parametrize("workload, scene", [
    ("signals", "block-by-force"),
    ("signals", "block-in-handler"),
    ("odd_stacks", "tight-alternate"),
])
def test_time_with_the_signal_blocked_is_unsampled(workload, scene):
    truth = collect(build_scenes(workload), scene)
    found = stacks()
    assert under(found, "[Unsampled]") == sampled(truth["blocked"])
    assert under(found, "main") == sampled(truth["work"])


@pytest.mark.parametrize("scene, path", [
    ("tiny-thread", ("start_thread", "fill_stack", "frugal")),
    ("coroutine", ("fill_stack", "frugal")),
    ("roomy-alternate", ("main", "roomy_alternate", "handle_frugally", "frugal")),
])
def test_odd_stacks(scene, path):
    truth = collect(build_scenes("odd_stacks"), scene)
    assert under(stacks(), *path) == sampled(truth["frugal"])


def test_coroutine_where_the_kernel_will_not_copy():
    launcher = [build("locked_down.c"), support.CALOR]
    truth = collect(build_scenes("odd_stacks"), "coroutine", launcher=launcher)
    assert under(stacks(), "frugal") == sampled(truth["frugal"])


def test_stack_of_megabytes_is_whole():
    truth = collect(build_scenes("odd_stacks"), "large-thread", 6)
    found = stacks()
    assert under(found, "work") == sampled(truth["work"], 4)
    assert under(found, "run_large_frame", "large_frame", "work") > under(found, "[Truncated]")


def test_stack_beyond_the_limit_is_cut():
    truth = collect(build_scenes("odd_stacks"), "large-thread", 20)
    assert under(stacks(), "[Truncated]", "large_frame", "work") == sampled(truth["work"])


@pytest.mark.parametrize("scene, n_children", [("execs", 9), ("spawns", 6)])
def test_every_way_to_start_a_child(scene, n_children):
    truth = collect(build_scenes("launches"), scene)
    children = [row for row in rows("-group-by", "process-id,function", "-call-stack-mode",
                                    "user-only") if row["Function"] == "work"]
    assert len(children) == n_children
    assert total(children) == sampled(truth["work"], n_children)


def test_children_can_be_left_out():
    program = build_scenes("launches")
    collect(program, "spawns", options=["-no-follow-child"])
    assert under(stacks(), "work") == 0
    truth = collect(program, "cut-all-ties", options=["-no-follow-child"], result="exec")
    assert under(stacks(result="exec"), "work") == sampled(truth["work"])


@pytest.mark.parametrize("scene, name", [
    ("brief", "brief"), ("exit", "stayer"), ("_exit", "stayer"), ("exec", "stayer"),
])
def test_short_threads_keep_their_time_and_name(scene, name):
    truth = collect(build_scenes("lifetimes"), scene)
    named = [row for row in rows("-group-by", "thread") if name in row["Thread"]]
    assert truth[name] <= total(named) <= 1.2 * truth[name]


def test_constructors_at_start_and_at_one_address():
    for name in ("linked", "first", "second"):
        build_library(name)
    program = build("load_each.c", "-L.", "-Wl,--no-as-needed", "-llinked", "-Wl,-rpath,$ORIGIN")
    truth = collect(program, "libfirst.so", "libsecond.so")
    found = stacks()
    for name in ("linked", "first", "second"):
        assert under(found, name) == sampled(truth[name], 2)


def test_libraries_without_start_files_are_not_confused():
    libraries = [build_library(name, "-nostartfiles") for name in ("first", "second")]
    truth = collect(build("load_each.c"), *libraries)
    found = stacks()
    for name in ("first", "second"):
        assert under(found, name) == sampled(truth[name], 2)


@pytest.mark.parametrize("own", [{}, {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": ""}])
def test_environment_and_descriptors_are_the_programs_own(own):
    environment = {"PATH": os.environ["PATH"], **own}
    commands = (["env"], ["sh", "-c", "env | sort"], ["ls", "/proc/self/fd"])
    for number, command in enumerate(commands):
        seen = support.calor("-q", "-collect", "hotspots", "-r", number, "-knob",
                             "sampling-mode=sw", "--", *command, env=environment)
        assert seen.stdout == run(*command, env=environment).stdout


def test_own_preloaded_library_is_loaded_and_sampled():
    truth = collect("env", f"LD_PRELOAD={build_library('preloaded')}", "true")
    assert under(stacks(), "preloaded") == sampled(truth["preloaded"])


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitized_target(sanitizer):
    program = build_scenes("launches", f"-fsanitize={sanitizer}")
    if run(program, "exec-in-thread", status=None).returncode != 0:
        pytest.skip(f"-fsanitize={sanitizer} does not run on this kernel")
    truth = collect(program, "exec-in-thread")
    assert under(stacks(), "work") == sampled(truth["work"])


def test_static_child_is_named_and_its_children_are_followed():
    build_scenes("launches")
    Path("relay.c").write_text("#include <unistd.h>\n"
                               "int main(int n, char **words) { execv(words[1], words + 1); }")
    truth = collect("env", build("relay.c", "-static"), "./launches", "child")
    assert "./relay, which is statically linked" in warnings()
    assert under(stacks(), "work") == sampled(truth["work"])


def test_ldd_does_not_list_the_agent():
    assert "calor" not in support.calor("-q", "-collect", "hotspots", "ldd", "/bin/true").stdout


@pytest.mark.parametrize("limit, cause", [("--as=60000000", "ulimit -v"),
                                          ("--sigpending=0", "ulimit -i")])
def test_limit_that_prevents_sampling_is_named(limit, cause):
    truth = collect("prlimit", limit, build_scenes("launches"), "child")
    assert cause in warnings()
    assert under(stacks(), "[Unsampled]") == sampled(truth["work"])


def test_child_of_another_user_is_named():
    if os.geteuid() != 0:
        pytest.skip("only root can change the user")
    collect("setpriv", "--reuid=65534", build_scenes("launches"), "child")
    assert "runs as another user" in warnings()


def test_child_for_another_loader_runs_without_the_agent():
    Path("other-loader").symlink_to("/lib64/ld-linux-x86-64.so.2")
    program = build_scenes("launches", "-Wl,--dynamic-linker=./other-loader")
    truth = collect("env", program, "child")
    assert "not a 64-bit program for glibc" in warnings()
    assert under(stacks(), "[Unsampled]") == sampled(truth["work"])


def test_target_that_never_runs_the_agent_is_explained():
    build_library("gone")
    program = build("load_each.c", "-L.", "-Wl,--no-as-needed", "-lgone")
    collect(program, status=4)
    assert "sampling-mode=hw" in warnings()


def test_agent_in_a_folder_that_ld_preload_cannot_name():
    folder = Path("with space:and colon").resolve()
    for program in (support.CALOR, *support.AGENTS):
        copy = folder / program.relative_to(support.BUILD_DIR)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(program, copy)
    truth = collect(build_scenes("launches"), "cut-all-ties", launcher=[folder / "src/cli/calor"])
    assert under(stacks(), "work") == sampled(truth["work"])


def test_samples_without_stacks():
    truth = collect(build_scenes("launches"), "child",
                    options=["-knob", "enable-stack-collection=false"])
    found = stacks()
    assert under(found, "work") == sampled(truth["work"])
    assert under(found, "main") == 0


def start_collector(script):
    """Runs a shell script, up to the line that it prints and no further than its `read`."""
    job = subprocess.Popen(
        [support.CALOR, "-q", "-collect", "hotspots", "-r", "r", "-knob", "sampling-mode=sw",
         "--", "sh", "-c", f"echo; read go; {script}"],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    job.stdout.readline()
    return job


def test_full_channel_cuts_stacks_and_never_blocks():
    job = start_collector(f"{build_scenes('odd_stacks')} large-thread 6")
    job.send_signal(signal.SIGSTOP)
    print(file=job.stdin, flush=True)
    truth = support.parse_truth(job.stdout.readline())
    job.send_signal(signal.SIGCONT)
    job.communicate()
    found = stacks()
    assert under(found, "work") == sampled(truth["work"], 4)
    assert under(found, "[Truncated]", "work") > 0


def test_target_outlives_the_collector_and_nothing_stays():
    def segments():
        lines = Path("/proc/sysvipc/shm").read_text().splitlines()[1:]
        return [line for line in lines if line.split()[4] == str(job.pid)]

    job = start_collector(f"{build_scenes('launches')} spawns; echo survived $?")
    assert len(segments()) == 1
    job.kill()
    assert job.communicate("\n")[0].endswith("survived 0\n")
    deadline = time.monotonic() + 5
    while segments():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_pause_leaves_no_time():
    program = build_scenes("launches")
    control = f"{support.CALOR} -q -r r -command"
    paused = f"{program} spawns >/dev/null"
    truth = collect("sh", "-c", f"{paused}; {control} resume; {program} child; {control} pause; "
                    f"{paused}", options=["-start-paused"])
    found = stacks()
    assert under(found, "work") == sampled(truth["work"])
    assert under(found) < truth["work"] + 0.15


@pytest.mark.parametrize("agent", support.AGENTS, ids=lambda path: path.name)
def test_agent_brings_only_the_c_library_and_its_wrappers(agent):
    support.require("objdump", "nm")
    headers = [line.split() for line in run("objdump", "-p", agent).stdout.splitlines()]
    needed = {words[1].split(".")[0] for words in headers if words[:1] == ["NEEDED"]}
    assert needed <= {"libc", "libdl", "libpthread", "ld-linux-x86-64"}
    exported = run("nm", "-D", "--defined-only", agent).stdout
    assert "pthread_create" in exported and "calor" not in exported
    assert "_Unwind" not in exported and "__gcc_personality" not in exported
