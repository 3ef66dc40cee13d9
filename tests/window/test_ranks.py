"""A traced MPI job in the window: its load, messages, collectives and timeline."""

import re
from pathlib import Path

import pytest

import steps
import support
from figures import seconds

driver = pytest.importorskip("driver")

# The last rank works longest, so the first waits for its message and all wait in the reduction.
RING = """\
#include "truth.h"
#include <mpi.h>

static char out[8000], in[8000];

NOINLINE static void relax(double seconds) { BURN(seconds); }

int main(int argc, char **argv)
{
  int rank, size;
  double sum = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int step = 0; step < 5; step++) {
    relax(rank == size - 1 ? 0.1 : 0.01 * (rank + 1));
    MPI_Send(out, 1000 * (rank + 1), MPI_CHAR, (rank + 1) % size, 7, MPI_COMM_WORLD);
    MPI_Recv(in, sizeof in, MPI_CHAR, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* reduces */
  }
  MPI_Finalize();
}
"""


def collect_ring(*options):
    support.require("mpirun.mpich")
    Path("ring.c").write_text(RING)
    support.collect(support.build("ring.c", compiler="mpicc.mpich"), options=options,
                    launcher=["mpirun.mpich", "-n", 3, support.CALOR])


def cells_of(window, table):
    def filled():
        rows = window.find("tree table", table).children()[1:]
        return [cells for row in rows if (cells := row.texts("table cell"))]

    return driver.wait_until(filled, f"the rows of {table}")


def test_from_the_load_to_messages_collectives_and_their_lines(open_window):
    collect_ring("-trace-mpi")
    window = open_window("r", "--view", "ranks")
    reported = {row["Rank"]: row for row in support.rows("-group-by", "rank")}
    idlest = min(reported, key=lambda rank: reported[rank]["CPU Time:Effective Time"])
    for rank, _, work, mpi, imbalance in cells_of(window, "Load Balance"):
        row = reported.pop(int(rank))
        names = "CPU Time:Effective Time", "MPI Time", "MPI Imbalance"
        assert [work, mpi, imbalance] == [seconds(row[name]) for name in names]
    assert not reported
    window.label(re.compile(rf"^Least work \S+ \(rank {idlest}\) · Mean \S+ · "
                            r"Most \S+ \(rank 2\)$"))

    window.label(re.compile(r"^Rank 2 to 0: 5 messages, 15.0\skB · "))
    window.find("image", "Message Matrix").click(0.9, 0.5)
    window.label(re.compile(r"^Rank 1 to 2: 5 messages, 10.0\skB · "))
    window.key("Left")
    window.label(re.compile(r"^Rank 1 to 1: no message · .* · All to 1: 5 messages, 5.0\skB"))

    line = support.line_of("ring.c", "/* reduces")
    reduction, = (cells for cells in cells_of(window, "Collectives") if cells[0] == "MPI_Allreduce")
    assert [reduction[1], *reduction[4:6]] == [f"main at ring.c:{line}", "15", "3"]
    window.find("tree table", "Collectives").find("table row", re.compile("MPI_Allreduce")).click(
        count=2)
    window.label(re.compile(rf"^Line {line} · MPI Time: "))

    window.key("alt+1")
    receive = support.line_of("ring.c", "MPI_Recv")
    window.find("panel", "Top MPI Waits").button(f"ring.c:{receive}").press()
    window.label(re.compile(rf"^Line {receive} · MPI Imbalance: "))

    steps.open_timeline(window)
    window.label("↘ Message")
    window.key("ctrl+Home", "Down", "Home", "shift+End")
    window.label(re.compile(r"^Rank 0 · ring · .* · In MPI [\d.]+% · MPI_\w+ for \S+ · Called from "
                            r"main at ring\.c:\d+"))

    window.key("alt+9")
    window.button("Filter In").click()
    driver.wait_until(lambda: len(cells_of(window, "Load Balance")) == 1, "one rank")
    window.label(re.compile(r"Most: 5.0\skB"))
    window.key("ctrl+shift+x")
    window.button("Compare 0 with 2").click()
    window.find("panel", "What Changed Most").button("relax")


def test_an_untraced_job_has_its_load_and_says_what_it_lacks(open_window):
    collect_ring()
    window = open_window("r")
    window.find("page tab", "Ranks").click()
    assert [cells[3] for cells in cells_of(window, "Load Balance")] == ["n/a"] * 3
    window.label("-trace-mpi")
    assert not window.find_all("image", "Message Matrix")
    window.find("tree table", "Load Balance").find("table row", "2").click(count=2)
    row = window.find("tree table", "Bottom-up").find("table row", "Rank 2")
    driver.wait_until(lambda: row.has_state("selected"), "the busiest rank's row")
