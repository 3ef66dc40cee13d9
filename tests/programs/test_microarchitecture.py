"""What the analyses of events make of real programs, with whatever counters this host has."""

from pathlib import Path

import pytest

from support import build, calor, collect, report, rows, summary, total

FAULTS = "Hardware Event Count:page-faults"

PROGRAM = """
#include "truth.h"
#include <sys/mman.h>
#include <unistd.h>
static volatile char table[4000 << 12] __attribute__((aligned(4096)));
NOINLINE void touch(void) {
  madvise((void *)table, sizeof table, MADV_NOHUGEPAGE);
  for (int i = 0; i < 4000; i++) table[i << 12] = 1;
}
int main(int argc, char **argv) {
  if (argc > 1) return usleep(400000);
  touch();
  BURN(0.1);
}
"""


@pytest.fixture(name="program")
def build_program():
    Path("touch.c").write_text(PROGRAM)
    return build("touch.c")


def needs_events():
    if "Hardware Event Count" not in calor("-report", "hotspots", "-column", "?", "-r", "r").stdout:
        pytest.skip("this user may not sample the kernel's events")


def test_an_event_is_a_metric_everywhere(program):
    calor("-collect-with", "runsa", "-knob", "event-config=page-faults:sa=10", "-r", "r", program)
    needs_events()
    table = report("hw-events")
    assert table["columns"][:2] == ["Function", FAULTS]
    assert total(table["rows"], FAULTS, Function="touch") == pytest.approx(4000, abs=40)
    code = report("hw-events", "-source-object", "function=touch", "-group-by", "address")["rows"]
    assert max(row[FAULTS] for row in code) > 3900
    assert "main;touch " in calor("-R", "folded", "-metric", "event:page-faults", "-r", "r").stdout
    refusal = calor("-R", "hotspots", "-metric", "event:cycles", "-r", "r", status=1)
    assert "has no cycles" in refusal.stderr


def test_faults_by_object(program):
    collect(program, analysis="memory-access")
    needs_events()
    top = rows("-group-by", "memory-object")[0]
    assert top["Memory Object"] == "table"
    assert top["Page Faults"] == pytest.approx(4000, rel=0.1)


def test_a_snapshot_of_a_sleeper_recommends_io(program):
    collect(program, "sleep", analysis="performance-snapshot")
    said = summary()
    assert said["tables"]["Recommended Analyses"][0]["Analysis"] == "io"
    for label in ("CPI Rate", "Retiring", "Memory Bound"):
        assert said["metrics"][label] is not None or any(label in text for text in said["warnings"])
