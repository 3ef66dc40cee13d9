"""From a flag, a lock or a region in the window to the line behind it."""

import os
import re
from pathlib import Path

import pytest

import steps
import support
from figures import percent, seconds

driver = pytest.importorskip("driver")

SERIAL = "Serial Time (outside parallel regions)"
NOTABLE_SERIAL = 0.15
# On a busy machine a team that spins loses whole time slices at each barrier.
OPENMP_ENV = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}

# Nothing computes, so the order of the waits does not depend on the machine's load.
LEDGER = """\
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int n_started;

__attribute__((noinline)) static void *post(void *unused)
{
  pthread_setname_np(pthread_self(), "<b>&x");
  n_started++;
  pthread_mutex_lock(&ledger_lock); /* waits */
  pthread_mutex_unlock(&ledger_lock);
  return unused;
}

int main(int argc, char **argv)
{
  pthread_t clerks[3];
  pthread_mutex_lock(&ledger_lock); /* holds */
  for (int i = 0; i < 3; i++)
    pthread_create(&clerks[i], 0, post, 0);
  while (n_started < 3)
    usleep(1000);
  if (argc == 1) {
    usleep(800000);
    pthread_mutex_unlock(&ledger_lock);
  }
  for (int i = 0; i < 3; i++)
    pthread_join(clerks[i], 0);
}
"""


def build_ledger():
    """With a parameter, it ends in a deadlock."""
    Path("ledger.c").write_text(LEDGER)
    return Path(support.build("ledger.c")).resolve()


def is_serial_time_flagged(window, result):
    """Its share is one of the elapsed time, any part of which a busy machine may stretch."""
    metrics = support.summary(result=result)["metrics"]
    texts = window.find("panel", "Metrics").texts()
    is_flagged = texts[texts.index(SERIAL) + 1].startswith("⚑")
    assert is_flagged == (metrics[SERIAL] > NOTABLE_SERIAL * metrics["Elapsed Time"])
    return is_flagged


def test_from_serial_time_to_its_loop_and_the_gain(open_window, home):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("serial time costs nothing on one CPU")
    window = open_window(env=OPENMP_ENV)
    window.button("OpenMP Demo").click()
    steps.wait_for_result(window, "r000hpc")
    before = home / "calor-projects" / "calor-demo-sparse" / "r000hpc"
    if is_serial_time_flagged(window, before):
        window.label(re.compile("^" + re.escape(SERIAL) + ": "))
        window.button("Show Serial CPU Time").press()
    else:
        window.find("panel", re.compile("^Top Serial Hotspots")).button("assemble_matrix").press()
    serial_s = support.total(support.rows(result=before), "Serial CPU Time",
                             Function="assemble_matrix")
    row = steps.wait_first_row(window, {"Name": "assemble_matrix",
                                        "Serial CPU Time": seconds(serial_s)})
    row.click(count=2)

    lines = (support.SOURCE_DIR / "src" / "demo" / "sparse.c").read_text().splitlines(True)
    start = lines.index("NOINLINE static void assemble_matrix(void)\n")
    loop = lines.index("  for (int row = 0; row < N_ROWS; row++) {\n", start)
    status = window.label(re.compile(r"^Line \d+ · Serial CPU Time: Self ")).name
    assert loop < int(status.split()[1]) <= lines.index("  }\n", loop)

    steps.describe_whole_lane(window, "ctrl+Home", "Down")
    band = re.compile(r"^OpenMP regions · .* · In regions ([\d.]+)% · .*?(\S+\$omp\$parallel@\S+)")
    share, region = band.search(window.label(band).name).groups()
    metrics = support.summary(result=before)["metrics"]
    assert float(share) == support.close(
        100 * (1 - metrics[SERIAL] / metrics["Elapsed Time"]), absolute=2)
    window.key("Return")
    window.find("tree table", "Bottom-up").find("table row", region).click(count=2)
    window.label(re.compile(rf"^Line {region.split(':')[-1]} · .*#pragma omp parallel for"))
    window.quit()

    Path("sparse.c").write_text("".join([*lines[:loop], "#pragma omp parallel for\n",
                                         *lines[loop:]]))
    support.collect(support.build("sparse.c", "-fopenmp", "-lm", output="calor-demo-sparse"),
                    analysis="hpc-performance", result="after", env=os.environ | OPENMP_ENV)
    window = open_window("after")
    assert is_serial_time_flagged(window, "after") \
        == bool(window.find_all(None, "Show Serial CPU Time"))
    window.quit()

    window = open_window(before, "after")
    names = [name for widget, name, _ in window.find("panel", "Metrics").outline()]
    verdicts = {row["Metric"]: row["Verdict"]
                for row in support.summary("-r", "after", result=before)["tables"]["Metrics"]}
    assert verdicts["Serial CPU Time"] in ("faster", "gone")
    for label in (SERIAL, "Serial CPU Time"):
        first, *others = names[names.index(label) + 1:]
        assert first == seconds(metrics[label])
        assert next(name for name in others if name in verdicts.values()) == verdicts[label]
    window.find("panel", "Top Serial Hotspots, by Serial CPU Time").button(
        "assemble_matrix").press()
    steps.wait_first_row(window, {"Name": "assemble_matrix", "r000hpc": seconds(serial_s),
                                  "after": "0.000s"})


def test_from_the_top_sync_object_to_its_line(open_window):
    support.collect(build_ledger(), analysis="threading")
    top = support.rows("-group-by", "sync-object")[0]
    name, wait = top["Sync Object"], seconds(top["Wait Time"])
    waits, holds = (support.line_of("ledger.c", mark) for mark in ("/* waits", "/* holds"))
    assert "ledger_lock" in name
    window = open_window("r")
    window.find("image", "Thread Concurrency Histogram")
    assert not window.find_all("label", re.compile("No samples were taken"))
    window.find("panel", "Top Waiting Objects").button(name).press()
    row = steps.wait_first_row(window, {"Name": name, "Wait Time": wait, "Wait Count": "3"})
    window.label(re.compile(rf"^100.0% \({wait} of {wait}\)"))
    window.find("tree table", "Call Stack").find("table row", "post")
    row.click(count=2)
    window.label(re.compile(rf"^Line {waits} · Wait Time: .*Total {wait} · "))

    window.key("alt+5")
    window.label("Click a frame")
    window.key("ctrl+f")
    window.type("post")
    window.label(re.compile(r"^1 function, [\d.]+% of Wait Time$"))

    window.key("alt+2")
    window.button("Blame Time").click()
    window.key("alt+5")
    # A waiter holds the lock too, for as long as the next one takes to get a CPU.
    blamed = support.rows()
    share = 100 * support.total(blamed, "Blame Time", Function="post") \
        / support.total(blamed, "Blame Time")
    window.label(re.compile(f"^1 function, {percent(share)} of Blame Time$"))
    window.key("alt+1")
    window.find("panel", "Top Lock Holders").button("main").press()
    window.label(re.compile(rf"^Line {holds} · Blame Time: "))

    steps.open_timeline(window)
    steps.go_to_last_thread(window)
    window.key("Home", "shift+End")
    window.label(re.compile(rf"^<b>&x \(TID: \d+\) · .* · Waiting [\d.]+% · A wait of \S+ for "
                            rf"{re.escape(name)} · Ended by "))
    window.label("Releaser to waiter")
    window.key("Return")
    steps.wait_first_row(window, {"Name": name, "Wait Time": wait})


def test_a_deadlock_leads_to_its_lines(open_window):
    project = steps.make_project(analysis="threading", application=build_ledger(), parameters="x")
    window = open_window(project)
    window.button("Start").click()

    def has_waited():
        done = support.calor("-report", "hotspots", "-r", project / "r000tr", status=None)
        return "pthread_join" in done.stdout and "pthread_mutex_lock" in done.stdout

    driver.wait_until(has_waited, "the deadlock")
    window.label("Top Functions So Far")
    assert not window.find_all("label", "pthread_mutex_lock")
    window.button("Stop").click()
    window.label("The program was in a deadlock")
    waits = window.find("panel", "Still Waiting at the End")
    assert waits.texts().count("⚑ Deadlock") == 2
    line = support.line_of("ledger.c", "/* waits")
    waits.button(f"post at ledger.c:{line}").press()
    window.label(re.compile(rf"^Line {line} · Wait Time: "))


def test_the_shares_of_a_spinning_thread_add_up(open_window):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("with one CPU, the runtime does not spin")
    support.collect(support.build("omp_crowded.c", "-fopenmp"), "spin", analysis="threading",
                    env=os.environ | {"OMP_WAIT_POLICY": "active"})
    window = open_window("r")
    window.find("panel", "Metrics")
    steps.open_timeline(window)
    steps.go_to_last_thread(window)
    window.key("Up")
    lane = window.label(re.compile(r"\(TID: \d+\) · .* · Spin and overhead ")).name
    shares = re.findall(r"(?:Running|Spin and overhead|Waiting) ([\d.]+)%", lane)
    assert 99 < sum(map(float, shares)) < 101
