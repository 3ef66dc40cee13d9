"""What follows a check for threading errors: reports, suppressions, comparisons and exit codes."""

import csv
import re
from pathlib import Path

import pytest

from support import CALOR, build, calor, collect, line_of, report, require, run, summary

COLUMNS = ["ID", "Problem", "Function", "Source File", "Source Line", "Variable"]


@pytest.fixture
def faults():
    require("valgrind")
    return Path(build("faults.c", "-O0")).resolve()


def check(program, *faults, result="r", status=8, level="ti2", options=()):
    return calor("-collect", level, "-r", result, *options, "--", program, *faults, status=status)


def rows(*options, **keywords):
    return report("problems", *options, **keywords)["rows"]


def states(*options, **keywords):
    return {(row["Function"], row["State"]) for row in rows(*options, **keywords)}


def test_every_format_shows_both_accesses(faults):
    said = check(faults, "counter", "heap").stderr
    assert "2 problems were found" in said and "calor -report problems -r r" in said
    assert "samples" not in said.lower()

    heap = {row["Function"]: row for row in rows("-filter", "function=fill_bare")}
    assert heap["fill_locked"]["Source Line"] == line_of("faults.c", "fills under a lock")
    assert heap["fill_bare"]["Source Line"] == line_of("faults.c", "fills with none")
    assert heap["fill_locked"]["Locks Held"].startswith("till")
    assert heap["fill_bare"]["Allocation Site"].endswith(f":{line_of('faults.c', 'allocates')}")

    text = calor("-report", "problems", "-r", "r").stdout
    assert re.search(r"^ +> +\d+ \| +counter\+\+;", text, re.M) and "Locks held: till" in text
    page = calor("-report", "problems", "-r", "r", "-format", "html").stdout
    assert "fills with none" in page and "(&till" not in page
    head, *body = csv.reader(calor("-R", "problems", "-r=r", "-format=csv").stdout.splitlines())
    assert head[:6] == COLUMNS and len({row[0] for row in body}) == 2
    assert summary()["metrics"]["Data Races"] == 2
    assert "Effective" not in calor("-R", "summary", "-r", "r", "-format", "html").stdout

    assert {row["Variable"] for row in rows("-filter", "function!=fill_bare")} == {"counter"}
    assert "mean 'counter'" in report("problems", "-filter", "variable=countr")["warnings"][0]
    assert "-report problems" in calor("-report", "hotspots", "-r", "r", status=1).stderr


def test_a_deadlock_shows_its_cycle(faults):
    check(faults, "deadlock", level="ti1")
    text = calor("-report", "problems", "-r", "r", "-filter", "problem=deadlock").stdout
    assert re.search(r"Cycle: (.+) → (till|ledger) → .+ → (?!\2)(till|ledger) → \1$", text, re.M)
    assert "the rest of its run was not checked" in text


def test_a_profile_has_no_problems():
    collect("true")
    assert "-collect ti2" in calor("-report", "problems", "-r", "r", status=1).stderr
    assert "-collect ti2" in calor("-R", "summary", "-r", "r", "-exit-on-problems", "any",
                                   status=1).stderr


def test_marks_and_comparisons_outlive_an_edit(faults):
    check(faults, "counter", "heap", result="before")
    marked = rows("-filter", "variable=counter", result="before")[0]["ID"]
    calor("-create-suppression-file", "known.sup", "-r", "before", "-filter", f"id={marked}")

    source = Path("faults.c")
    source.write_text("\n\n" + source.read_text().replace("block[1] = 2;", "block[2] = 2;"))
    build("faults.c", "-O0")
    said = check(faults, "counter", "heap", result="after", status=0,
                 options=["-suppression-file", "known.sup"]).stderr
    assert "No problems were found in this run. 1 problem is suppressed." in said
    assert {row["ID"] for row in rows("-filter", "state=suppressed", result="after")} == {marked}

    check(faults, "counter", "order", result="later")
    assert states("-r", "later", result="before") == {
        ("nest", "new"), ("count", "remaining"), ("fill_locked", "fixed"), ("fill_bare", "fixed")}
    gate = ["-report", "problems", "-exit-on-problems", "new", "-r", "before", "-r"]
    assert "Found 1 new problem" in calor(*gate, "later", status=8).stderr
    calor(*gate, "after")

    Path("later/run0.events").write_bytes(Path("later/run0.events").read_bytes()[:-5])
    assert "fixed" not in dict(states("-r", "later", result="before")).values()
    calor(*gate, "later", "-filter", "problem=Data race", status=2)

    Path("known.sup").rename("calor.sup")
    assert ("count", "found") not in states(result="before")


def test_a_bad_suppression_file_is_refused_before_the_run(faults):
    Path("bad.sup").write_text("Suppression = {\n  Tpye = { datarace }\n}\n")
    said = check(faults, options=["-suppression-file", "bad.sup"], status=1).stderr
    assert "bad.sup, line 2: expected Name, Type" in said and not Path("r").exists()


def test_ranks_merge_and_end_with_8(faults):
    require("mpirun.mpich")
    run("mpirun.mpich", "-n", 2, CALOR, "-collect", "ti2", "-r", "r", "--", faults, "counter",
        status=8)
    assert {(row["Variable"], row["Ranks"]) for row in rows()} == {("counter", "0-1")}
    assert summary()["info"]["Check State"] == "finished"


def test_suppressions_stay_on_this_side_of_ssh(faults, ssh_host):
    Path("mine.sup").write_text("Suppression = { Variable = counter }")
    there = ["-target-system", ssh_host.system, "-suppression-file", "mine.sup"]
    check(faults, "counter", options=there, status=0)
    assert summary()["metrics"]["Suppressed Problems"] == 1
