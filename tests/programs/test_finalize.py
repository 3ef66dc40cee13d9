"""Symbols that a collection leaves for later."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support import build, calor, close, collect, rows, run, summary, total

PROGRAM = """
#include "truth.h"
NOINLINE void work(void) { MEASURED("work", BURN(0.1)); }
int main(void) { work(); }
"""
DEFERRED = ["-finalization-mode", "deferred"]


@pytest.fixture
def program(work_dir, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(work_dir / "cache"))
    Path("app.c").write_text(PROGRAM)
    return build("app.c")


def source(*options, **keywords):
    return calor("-report", "hotspots", "-r", "r", "-source-object", "function=work", *options,
                 **keywords).stdout


def is_deferred(result="r"):
    return json.loads(Path(result, "manifest.json").read_text())["defers_symbols"]


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("options", [DEFERRED, ["-finalization-mode=none"], ["-no-auto-finalize"],
                                     ["-finalization-mode=fast", "-no-summary"]], ids=str)
def test_the_first_report_finalizes(program, options):
    calor("-collect", "hotspots", "-r", "r", *options, program)
    assert is_deferred() and not Path("r/sources").exists()
    assert total(rows(), Function="work") == close(0.1, 0.3)
    os.remove("app")
    os.remove("app.c")
    assert not is_deferred() and "BURN(0.1)" in source()


def test_the_summary_finalizes_a_fast_result(program):
    assert "work" in calor("-collect", "hotspots", "-r", "r", "-finalization-mode=fast",
                           program).stderr
    assert not is_deferred()


def test_files_that_have_moved(program):
    collect(program, options=DEFERRED)
    for name, folder in (("app", "bin"), ("app.c", "src")):
        os.renames(name, f"{folder}/{name}")
    Path("other.c").write_text(PROGRAM)
    build("other.c", "-O0", output="app")

    assert any("not finalized" in warning for warning in summary()["warnings"])
    assert "app is another build" in calor("-finalize", "-r", "r").stderr
    assert total(rows(), Function="work") == 0
    calor("-finalize", "-r", "r", "-search-dir", "bin:rp=bin")
    assert total(rows(), Function="work") == close(0.1, 0.3) and not is_deferred()
    calor("-finalize", "-r", "r", "-search-dir", "bin", "-search-dir", "src:rp=src")
    shutil.rmtree("src")
    assert "BURN(0.1)" in source()

    before = files("r")
    assert "0 of" in calor("-finalize", "-r", "r", "-search-dir", "bin").stderr
    assert files("r") == before


def test_a_debug_file_that_comes_later(program):
    Path("debug").mkdir()
    run("objcopy", "--only-keep-debug", "app", "debug/app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=debug/app.debug", "app")
    collect(program)
    assert total(rows(), Function="work") == 0
    calor("-finalize", "-r", "r", "-search-dir", "debug")
    assert total(rows(), Function="work") == close(0.1, 0.3)


def test_sources_stay_out_if_the_collection_said_so(program):
    collect(program, options=[*DEFERRED, "-no-embed-sources"])
    calor("-finalize", "-r", "r")
    assert not is_deferred() and not Path("r/sources").exists()


def test_a_read_only_result(program, ordinary_user):
    collect(program, options=DEFERRED)
    run("chmod", "-R", "a+rX,a-w", "r")
    before = files("r")
    assert total(rows(launcher=ordinary_user), Function="work") == close(0.1, 0.3)
    os.remove("app")
    os.remove("app.c")
    assert "BURN(0.1)" in source(launcher=ordinary_user)
    assert files("r") == before


def test_a_link_in_a_result_leads_no_write_out_of_it(program):
    collect(program, options=DEFERRED)
    Path("outside").mkdir()
    os.symlink("../outside", "r/sources")
    assert "is a link" in calor("-finalize", "-r", "r", status=2).stderr
    assert files("outside") == {}


def test_deferring_changes_no_name(program):
    """Regions are named from frames that no sample holds."""
    Path("team.c").write_text('#include "truth.h"\nint main(void) {\n'
                              "#pragma omp parallel num_threads(2)\nBURN(0.05);\n}\n")
    omp = build("team.c", "-fopenmp")
    names = []
    for result, options in (("now", []), ("later", DEFERRED)):
        collect(omp, analysis="threading", result=result, options=options)
        labels = {row["OpenMP Region"] for row in rows("-group-by", "region", result=result)}
        # Whether a sample meets an idle worker is chance.
        names.append(labels - {"[OpenMP idle]", "[Serial]", "[Unsampled]"})
    assert names == [{"main$omp$parallel@team.c:3"}] * 2


def test_a_job(program):
    for rank in range(2):
        collect(program, options=[*DEFERRED, "-mpi-layout", "rank"],
                env={**os.environ, "PMI_RANK": str(rank), "PMI_SIZE": "2", "SLURM_JOB_ID": "7"})
    assert is_deferred("r.0") and is_deferred("r.1")
    assert total(rows(), Function="work") == close(0.2, 0.3)
    os.remove("app")
    assert total(rows(result="r.1"), Function="work") == close(0.1, 0.3)
    assert sorted(os.listdir("r.1")) == ["code.pack", "manifest.json", "run0.events"]
