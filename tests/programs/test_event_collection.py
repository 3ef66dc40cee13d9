"""Collecting the kernel's events. Software events run the whole path on any host."""

import os
import re
import resource
import subprocess
from pathlib import Path

import pytest

import support
from support import build, calor, close, collect, report, run, total, warnings

FAULTS = "Hardware Event Count:page-faults"


def sample(events, *target, options=(), **keywords):
    return collect(*target, analysis="runsa", options=["-k", f"event-config={events}", *options],
                   **keywords)


def table(*options):
    return report("hotspots", "-inline-mode", "off", *options)["rows"]


def assert_faults(truth, *functions):
    rows = table()
    for function in ("touch_many", "touch_few"):
        expected = truth[function] if function in functions else 0
        assert total(rows, FAULTS, Function=function) == close(expected, absolute=100)


def perf_count(event, *command):
    support.require("perf")
    done = run("perf", "stat", "-x,", "-e", event, *command, status=None)
    counts = re.findall(r"^(\d+),", done.stderr, re.MULTILINE)
    if not sum(map(int, counts)):
        pytest.skip(f"this host does not count {event}")
    return sum(map(int, counts))


def test_faults_of_threads_and_children_have_stacks_and_lines(sampler, hw):
    truth = sample("page-faults:sa=23", build("events.c"), "threads", sampler=sampler)
    assert_faults(truth, "touch_many", "touch_few")
    line = support.line_of("events.c", "the store that faults")
    assert total(report("hotspots", "-group-by", "source-line")["rows"], FAULTS,
                 Source_Line=line) == close(8000)
    [event] = report("summary", "-filter", "function=touch_few")["tables"]["Hardware Events"]
    assert event["Samples"] * 23 == close(event["Count"], absolute=50)


@pytest.mark.parametrize("event", ["page-faults:u", "instructions:u", "branches:u"])
def test_totals_agree_with_perf(event, hw):
    command = ["awk", "BEGIN { for (i = 0; i < 200000; i++) a[i] = i }"]
    expected = perf_count(event, *command)
    sample(event, *command)
    assert total(table(), f"Hardware Event Count:{event}") == close(expected, 0.03)


def test_multiplexed_counts_agree_with_perf(hw):
    command = ["awk", "BEGIN { for (i = 0; i < 20000000; i++) s += i }"]
    expected = perf_count("instructions:u", *command)
    sample(",".join(f"cpu/instructions,name=i{n}/u" for n in range(12)), *command)
    assert total(table(), "Hardware Event Count:i7") == close(expected, 0.1)


def test_groups_tracepoints_and_silent_events(hw):
    program = build("events.c")
    sample("{page-faults,emulation-faults},task-clock", program, "faults")
    assert_faults({"touch_many": 6000, "touch_few": 2000}, "touch_many", "touch_few")
    assert "mulation-faults stayed at 0" in warnings()

    tracepoint = "syscalls:sys_enter_clock_nanosleep"
    if tracepoint not in calor("-collect-with", "runsa", "-k", "event-config=?").stdout:
        pytest.skip("this user may not read tracefs")
    sample(tracepoint, program, "switches", result="t")
    rows = report("hotspots", result="t")["rows"]
    assert total(rows, f"Hardware Event Count:{tracepoint}") == 400


def test_a_breakpoint_counts_the_writes_to_a_variable(hw):
    program = build("events.c", "-no-pie")
    address = re.search(r"(\w+) . watched", run("nm", program).stdout)[1]
    event = f"mem:0x{address}:w:u"
    perf_count(event.replace(":w:u", ":w"), program, "faults")
    sample(event, program, "faults")
    assert total(table(), f"Hardware Event Count:{event}") == 500


def test_an_ordinary_user_gets_context_switches(ordinary_user, hw):
    truth = sample("cs,page-faults", build("events.c"), "switches", launcher=ordinary_user)
    assert total(table(), "Hardware Event Count:cs") == close(truth["switches"], absolute=30)


def test_bad_events_are_refused_before_the_target_starts():
    def refusal(events, status):
        return calor("-collect-with", "runsa", "-k", f"event-config={events}", "touch", "started",
                     status=status).stderr

    assert "did you mean 'page-faults'" in refusal("page-fautls", 1)
    assert "cannot count knl::" in refusal("knl::MEM_UOPS_RETIRED.L2_MISS_LOADS", 2)
    assert not os.listdir()


def steer(collector, target, *steps):
    """Each step is a command for the collector, or a line for `events waiting`."""
    assert "Collection started" in collector.stderr.readline()
    target.stdout.readline()
    for step in steps:
        if step in ("many", "few"):
            target.stdin.write(f"{step}\n")
            target.stdin.flush()
            target.stdout.readline()
        else:
            calor("-command", step, "-r", "r")
    collector.wait(60)


def start(*command):
    pipe = subprocess.PIPE
    return subprocess.Popen([str(word) for word in command], stdin=pipe, stdout=pipe, stderr=pipe,
                            text=True)


RUNSA = [support.CALOR, "-collect-with", "runsa", "-k", "event-config=page-faults", "-r", "r",
         "-no-summary"]


def test_pause_and_resume(sampler, hw):
    with start(*RUNSA, "-k", f"sampling-mode={sampler}", "-start-paused", build("events.c"),
               "waiting") as collector:
        steer(collector, collector, "many", "resume", "few", "pause", "many", "stop")
    assert_faults({"touch_few": 2000}, "touch_few")
    assert total(table(), FAULTS) == close(2000, absolute=150)


def test_a_program_pauses_itself(sampler, hw):
    program = build("events.c", "-DPAUSES", f"-I{support.SOURCE_DIR / 'include'}")
    truth = sample("page-faults", program, "pausing", sampler=sampler)
    assert_faults(truth, "touch_few")
    assert total(table(), FAULTS) < 4000


@pytest.mark.parametrize("scope", ["attach", "system"])
def test_running_programs(scope, hw):
    if scope == "system" and os.geteuid() != 0:
        pytest.skip("the whole system needs root")
    with start(build("events.c"), "waiting") as target:
        option = ["-target-pid", target.pid] if scope == "attach" else ["-analyze-system"]
        with start(*RUNSA, *option) as collector:
            steer(collector, target, "many", "stop")
    rows = table("-filter", f"process-id={target.pid}")
    assert total(rows, FAULTS, Function="touch_many") == close(6000)


def test_each_rank_counts_its_own(hw):
    support.require("mpirun.mpich")
    run("mpirun.mpich", "-bind-to", "hwthread", "-n", 2, *RUNSA, build("events.c"), "faults")
    rows = table("-group-by", "rank,function")
    assert [total(rows, FAULTS, Rank=rank, Function="touch_many") for rank in (0, 1)] \
        == [close(6000)] * 2


ALLOCATIONS = {"first_block": "(first_block,", "second_block": "(second_block,",
               "touch_few": "char *memory = mmap("}


def faults_by_object():
    rows = report("hotspots", "-group-by", "memory-object")["rows"]
    return lambda text: sum(row["Page Faults"] for row in rows if text in row["Memory Object"])


def test_faults_by_memory_object(sampler, hw):
    truth = collect(build("events.c"), "objects", analysis="memory-access", sampler=sampler)
    found = faults_by_object()
    # The sw sampler has faults of its own when it copies that large a stack.
    assert 850 < found("[Stack]") < truth.pop("stack") + 130
    for key, expected in truth.items():
        text = "mapped.dat" if key == "file" else key
        if key in ALLOCATIONS:
            text = f"events.c:{support.line_of('events.c', ALLOCATIONS[key])}"
        assert found(text) == close(expected, absolute=130), key


def test_a_flood_of_allocations_hides_no_array(hw):
    truth = collect(build("events.c"), "churn", analysis="memory-access")
    line = support.line_of("events.c", ALLOCATIONS["first_block"])
    assert faults_by_object()(f"events.c:{line}") == close(truth["first_block"], absolute=130)
    assert "over 10,000 blocks" in warnings()


def test_a_locked_down_host_still_samples_and_has_totals():
    launcher = [build("locked_down.c"), support.CALOR]
    collect(build("events.c"), "faults", analysis="memory-access", launcher=launcher)
    summary = support.summary()
    assert summary["info"]["Sampling Mode"] == "sw"
    assert "perf_event_open" in warnings()
    assert 8000 < summary["metrics"]["Page Faults"] < 10000


def test_events_fit_into_the_least_locked_memory(ordinary_user, hw):
    if int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text()) > 600:
        pytest.skip("this host lets anyone lock much memory")
    truth = sample("page-faults:sa=211", build("events.c"), "faults", launcher=ordinary_user,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0)))
    assert total(table(), FAULTS) == close(truth["touch_many"] + truth["touch_few"], absolute=600)


def test_the_list_comes_from_the_host(ssh_host, hw):
    question = ["-collect-with", "runsa", "-k", "event-config=?"]
    assert calor(*question, "-target-system", ssh_host.system).stdout == calor(*question).stdout
    assert re.search(r"^page-faults +Page faults$", calor(*question).stdout, re.MULTILINE)
