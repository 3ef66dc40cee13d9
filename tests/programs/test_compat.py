"""VTune's names for the programs, and lines as its users' scripts have them."""

import re
import shlex

import pytest
from support import BUILD_DIR, calor

COMPAT = BUILD_DIR / "libexec" / "calor" / "compat"
BURN = ["sh", "-c", "i=0; while [ $i -lt 40000 ]; do i=$((i + 1)); done"]


@pytest.mark.parametrize("name, prefix", [
    ("vtune", "vtune: "), ("amplxe-cl", "amplxe: "), ("inspxe-cl", "amplxe: "),
])
def test_names_bring_their_manners(name, prefix):
    named = {"launcher": [COMPAT / name]}
    done = calor("-collect", "hotspots", *BURN, **named)
    assert f"{prefix}Collection started" in done.stderr
    assert all(line.startswith(prefix) for line in done.stderr.splitlines())
    assert re.search(r"^Elapsed Time: [\d.]+s$", done.stdout, re.MULTILINE)

    report = "-report", "hotspots", "-format", "csv"
    assert calor(*report, **named).stdout.startswith("Function\tCPU Time\t")
    assert calor(*report, "-csv-delimiter", "comma", **named).stdout == calor(*report).stdout
    assert calor("-colect", status=1, **named).stderr.startswith(prefix)


def test_quiet_vtune_still_prints_its_summary():
    vtune = {"launcher": [COMPAT / "vtune"]}
    done = calor("-q", "-collect", "hotspots", "true", **vtune)
    assert "Elapsed Time: " in done.stdout and done.stderr == ""
    assert calor("-no-summary", "-collect", "hotspots", "true", **vtune).stdout == ""


@pytest.mark.parametrize("collecting, reporting", [
    ("-collect advanced-hotspots -knob collection-detail=stack-sampling -knob event-mode=all "
     "-knob analyze-openmp=true -knob sampling-interval=2.5 -data-limit 0 -trace-mpi",
     "-R hotspots -format=csv -group-by function,module -sort-desc 'CPU Time' -show-as values"),
    ("-collect hotspots -follow-child -mrte-mode=auto -target-duration-type=medium -verbose "
     "-no-allow-multiple-runs -no-analyze-system -slow-frames-threshold=40 "
     "-fast-frames-threshold=100 --search-dir all:rp=. -run-pass-thru=--no-altstack",
     "-report summary -format=html -report-knob show-issues=false"),
    ("-collect locksandwaits -knob sampling-and-waits=sw -knob stack-size=2048 -d 60 "
     "-knob enable-stack-collection=true -app-working-dir . -discard-raw-data",
     "-report callstacks -group-by function -call-stack-mode user-only -inline-mode=off"),
    ("-collect memory-consumption -knob mem-object-size-min-thres=32",
     "-R top-down -call-stack-mode all -column=Allocations:Self,Module -format csv"),
])
def test_script_lines(collecting, reporting):
    amplxe = {"launcher": [COMPAT / "amplxe-cl"]}
    calor(*shlex.split(collecting), "-r", "r", "--", *BURN, **amplxe)
    assert "Module" in calor(*shlex.split(reporting), "-r", "r/", **amplxe).stdout
