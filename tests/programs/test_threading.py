"""The threading analysis: each kind of wait, its object and culprit, and calls that go wrong."""

import re
from pathlib import Path

import pytest

import support
from support import build, close, line_of, report, rows, run, summary, total, warnings

LIST_WAITS = support.BUILD_DIR / "tests" / "result" / "list-waits"
JEMALLOC = Path("/usr/lib/x86_64-linux-gnu/libjemalloc.so.2")


def collect(*target, **keywords):
    return support.collect(*target, analysis="threading", **keywords)


def build_scenes(source, *flags, **keywords):
    return build(source, f"-I{support.WORKLOADS}", *flags, **keywords)


def waited(truth):
    """A workload can be preempted between its reading of the clock and the call."""
    return close(truth, 0.1, 0.012)


def objects():
    return rows("-group-by", "sync-object")


def user_functions():
    return rows("-call-stack-mode", "user-only", "-inline-mode", "off")


def object_named(table, name):
    found = [row for row in table
             if re.search(rf"(^| ){re.escape(name)}( |\+|$)", row["Sync Object"])]
    assert len(found) == 1, f"{name} in {[row['Sync Object'] for row in table]}"
    return found[0]


def below(function, metric):
    """A metric of a function and of all that it calls."""
    amount, depth = 0, None
    for row in report("top-down")["rows"]:
        if depth is None or row["Depth"] <= depth:
            depth = row["Depth"] if row["Function Stack"].strip() == function else None
        if depth is not None:
            amount += row[f"{metric}:Self"] or 0
    return amount


def result_size():
    return sum(path.stat().st_size for path in Path("r").rglob("*.events"))


def test_every_call_of_glibc(sampler):
    compiler = {"sw": "gcc", "hw": "clang"}[sampler]
    truth = collect(build_scenes("waits.c", compiler=compiler), sampler=sampler)
    by_object, functions = objects(), user_functions()

    assert len(truth) == 39
    for name, seconds in truth.items():
        assert total(functions, "Wait Time", Function=f"wait_{name}") == waited(seconds), name
        assert total(functions, "Wait Count", Function=f"wait_{name}") == 1, name
        if not name.endswith(("_join", "_sleep")):
            row = object_named(by_object, name)
            assert (row["Wait Time"], row["Wait Count"]) == (waited(seconds), 1), name
        blame = total(functions, "Blame Time", Function=f"hold_{name}")
        if name.endswith("_lock"):
            assert blame == close(row["Wait Time"], 0.01, 0.001), name
        else:
            assert blame == 0, name
    assert total(functions, "Wait Count", Function="never_wait") == 0

    peers = [line.split("\t") for line in run(LIST_WAITS, "r").stdout.splitlines()]
    for kind, thread, peer in peers:
        assert (peer == "0") == (kind == "sleep") and peer != thread, kind
    assert len(peers) >= len(truth)

    leaves = {row["Function"] for row in rows() if row["Wait Count"]}
    assert {"pthread_mutex_lock", "pthread_cond_wait", "sem_wait", "usleep", "mtx_lock"} <= leaves


@pytest.mark.parametrize("compiler, flags", [
    ("g++", ["-O0"]),
    ("clang++", ["-stdlib=libc++"]),
])
def test_standard_library(compiler, flags):
    source = support.WORKLOADS / "cpp20" / "waits.cpp"
    truth = collect(build_scenes(source, "-std=c++20", *flags, compiler=compiler))
    by_object = objects()

    for name, seconds in truth.items():
        assert below(f"wait_{name}", "Wait Time") == waited(seconds), name
    for name, variable in ("mutex", "till"), ("shared", "office.ledgers[2]"), ("condition", "bell"):
        assert object_named(by_object, f"shop::{variable}")["Wait Time"] == waited(truth[name])
    assert below("hold_mutex", "Blame Time") == waited(truth["mutex"])
    assert object_named(by_object, "Futex in wait_wide")["Wait Time"] == waited(truth["wide"])


def test_holders_and_names_in_a_stripped_program():
    program = build_scenes("holders.c")
    run("objcopy", "--only-keep-debug", program, "holders.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=holders.debug", program)
    truth = collect(program)
    lines = rows("-group-by", "source-line")
    by_object = objects()

    for name, text in (("by_tail_call", "a tail call"), ("by_callee", "a callee"),
                       ("by_condition", "a condition")):
        line = line_of("holders.c", f"before {text}")
        assert total(lines, "Blame Time", Source_Line=line) == waited(truth[name]), name
    in_turn = ("first_in_turn", "in_turn")
    assert total(lines, "Wait Time", Source_File="holders.c",
                 Source_Line=line_of("holders.c", "pthread_mutex_lock(wanted)")) \
        == waited(sum(truth[name] for name in truth if name not in in_turn))
    for name in "by_helpers", "first_in_turn", "in_turn":
        assert below(name, "Blame Time") == waited(truth[name]), name
    lock = object_named(by_object, "lock")
    assert lock["Blame Time"] == close(lock["Wait Time"], 0.01, 0.001)
    for name, label in (("make_first", "make_first"), ("make_second", "make_second"),
                        ("pool", "pool.shelves[1][2].mutex"), ("local_lock", "local_lock")):
        assert object_named(by_object, label)["Wait Time"] == waited(truth[name]), name


def test_the_finding_puts_an_untraced_wait_in_words():
    collect("sh", "-c", "sleep 0.6 | cat | cat")
    assert "in calls that are not traced" in support.calor("-report", "summary", "-r", "r").stdout


def test_a_member_is_an_offset_without_debug_information():
    truth = collect(build_scenes("holders.c", "-g0"))
    assert object_named(objects(), "pool+0x138")["Wait Time"] == waited(truth["pool"])


def test_waits_that_fail_or_are_cut_short(sampler):
    program = build_scenes("rough_waits.c")
    truth = collect(program, "survive", sampler=sampler)
    functions, by_object = user_functions(), objects()

    assert total(functions, "Wait Count", Function="refused") == 0
    truth["time_out"] += truth["timed_out_lock"]
    for name, count in (("time_out", 3), ("cancelled", 4), ("interrupted", 2), ("inherit", 1),
                        ("wait_over_fork", 1), ("wait_in_child", 1)):
        assert total(functions, "Wait Time", Function=name) == waited(truth[name]), name
        assert total(functions, "Wait Count", Function=name) == count, name
    assert total(functions, "Blame Time", Function="outlast") == waited(truth["timed_out_lock"])
    assert total(functions, "Blame Time", Function="fork_holding") \
        == waited(truth["wait_over_fork"])
    assert total(functions, "Blame Time", Function="wait_in_child") == 0
    assert object_named(by_object, "robust_lock")["Blame Time"] == 0


def test_a_stopped_deadlock_shows_its_cycle(sampler):
    collect(build_scenes("rough_waits.c"), "deadlock", sampler=sampler, options=["-duration", 1.5])
    waits = summary()["tables"]["Still Waiting at the End"]
    reader, writer, joiner = (object_named(waits, name)
                              for name in ("Mutex lock", "rw_lock", "Thread Join"))

    assert [(row["Held By"], row["Deadlock"]) for row in (reader, writer, joiner)] \
        == [(writer["Thread"], "yes"), (reader["Thread"], "yes"), (writer["Thread"], "no")]
    assert total(user_functions(), "Wait Count", Function="read_then_lock") == 1


def test_totals_at_a_million_waits_a_second(sampler):
    program = build_scenes("contention.c")
    truth = collect(program, "impatient", 500_000, sampler=sampler)
    lock = object_named(objects(), "busy_lock")
    assert lock["Wait Count"] == truth["count"]
    assert lock["Blame Time"] == close(lock["Wait Time"], 0.02, 0.001)
    assert result_size() < 200_000 * (1 + truth["elapsed"])


def test_blame_adds_up_when_a_lock_changes_hands_quickly():
    truth = collect(build_scenes("contention.c"), "spinning", 200_000)
    lock = object_named(objects(), "spin_lock")
    assert lock["Wait Time"] <= truth["spin_lock"]
    assert lock["Blame Time"] == close(lock["Wait Time"], 0.02, 0.001)


def test_a_million_mutexes():
    truth = collect(build_scenes("contention.c"), "crowd", 1_000_000)
    by_object = objects()
    assert total(by_object, "Wait Count") == truth["count"]
    assert object_named(by_object, "make_latecomer")["Wait Count"] == 1
    assert len(by_object) < 10 and result_size() < 1_000_000
    assert "too many sync objects" in warnings()


@pytest.mark.parametrize("compiler, flag", [
    ("gcc", "-fsanitize=address"),
    ("gcc", "-fsanitize=thread"),
    ("clang", "-fsanitize=thread"),
    ("gcc", JEMALLOC),
])
def test_beside_other_interposers(compiler, flag):
    if flag == JEMALLOC and not JEMALLOC.exists():
        pytest.skip("libjemalloc2 is not installed")
    program = build_scenes("handover.c", "-Wl,--no-as-needed", flag, compiler=compiler)
    if run(program, status=None).returncode != 0:
        pytest.skip(f"{flag} does not work on this kernel")
    truth = collect(program)
    lock = object_named(objects(), "hot_lock")
    assert (lock["Wait Time"], lock["Blame Time"]) == (waited(truth["hot_lock"]),) * 2


def test_the_own_calls_of_an_openmp_runtime_are_left_out(monkeypatch):
    monkeypatch.setenv("KMP_BLOCKTIME", "0")
    program = build(support.SOURCE_DIR / "benchmarks" / "regions.c", "-fopenmp", compiler="clang")
    collect(program, 200, 100_000)
    names = [row["Sync Object"] for row in objects()]
    assert any(name.startswith("OpenMP") for name in names)
    assert all(name.startswith(("OpenMP", "[")) for name in names), names
