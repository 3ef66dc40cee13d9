"""Users of one machine, who read each other's results and work under its limits."""

import json
import os
import shutil
from pathlib import Path

import pytest

from collecting import manifest
from support import CALOR, build, calor, close, collect, require, rows, total

DEFERRED = ["-finalization-mode", "deferred"]
AS_RANK = {"PMI_RANK": "0", "PMI_SIZE": "1", "SLURM_JOB_ID": "7"}


@pytest.fixture
def colleague(ordinary_user, work_dir, monkeypatch):
    if os.geteuid() != 0:
        pytest.skip("only root can be two users")
    monkeypatch.setenv("XDG_CACHE_HOME", str(work_dir / "cache"))
    return ordinary_user


def limited(*limits):
    require("prlimit")
    return ["prlimit", *limits, CALOR]


def entries(folder):
    return {path: (path.stat().st_uid, path.stat().st_mode, path.is_file() and path.read_bytes())
            for path in Path(folder).rglob("*")}


def test_a_colleague_who_may_write_a_result_leaves_it_to_its_owner(colleague):
    truth = collect(build("burn.c"), 0.1, options=DEFERRED, umask=0)
    before = entries("r")
    assert total(rows(launcher=colleague, umask=0o77), Function="burn") == close(truth["burn"], 0.3)
    assert "lacks the symbols" in calor("-archive", "-r", "r", launcher=colleague).stderr
    assert entries("r") == before

    os.remove("r.calor")
    assert "warning" not in calor("-archive", "-r", "r").stderr
    assert os.listdir("r/sources") and not manifest()["defers_symbols"]


def test_a_colleague_finalizes_a_result_for_its_owner_when_asked(colleague):
    collect(build("burn.c"), 0.1, options=DEFERRED, umask=0)
    assert "in your cache" not in calor("-finalize", "-r", "r", launcher=colleague).stderr
    assert os.listdir("r/symbols") and not manifest()["defers_symbols"]


def test_root_leaves_no_file_in_a_result_that_it_reads(colleague):
    collect(build("burn.c"), 0.1, options=DEFERRED, launcher=colleague)
    before = entries("r")
    assert total(rows(), Function="burn") > 0 and entries("r") == before


@pytest.mark.parametrize("layout", ["node", "rank"])
def test_a_private_job_is_not_said_to_be_missing(colleague, layout):
    collect("true", options=["-mpi-layout", layout], env={**os.environ, **AS_RANK}, umask=0o77)
    said = calor("-report", "summary", "-r", "r", launcher=colleague, status=2).stderr
    assert "Permission denied" in said


@pytest.mark.parametrize("name", ["symbols", "run0.events"])
def test_an_archive_of_a_result_that_is_partly_private(colleague, name):
    collect(build("burn.c"), 0.1)
    os.chmod(f"r/{name}", 0o700)
    said = calor("-archive", "-r", "r", launcher=colleague, status=2).stderr
    assert f"r/{name} cannot be read" in said and not Path("r.calor").exists()


@pytest.mark.parametrize("limits", [["--stack=65536"], [f"--stack={1 << 30}", f"--as={1 << 30}"]],
                         ids=["small", "large"])
def test_the_limit_of_the_stack_is_for_the_target(limits):
    truth = collect(build("burn.c"), 0.1, launcher=limited(*limits))
    table = rows("-group-by", "source-line", launcher=limited(*limits))
    assert total(table, Source_File="burn.c") == close(truth["cpu"], 0.3)
    calor("-report", "summary", "-r", "r", launcher=limited(*limits))


def test_a_user_at_the_limit_of_processes(colleague):
    truth = collect(build("burn.c"), 0.1, env={**os.environ, **AS_RANK})
    at_limit = {"launcher": [*colleague[:-1], *limited("--nproc=1")[:-1], colleague[-1]],
                "timeout": 20}
    assert total(rows(**at_limit), Function="burn") == close(truth["burn"], 0.3)
    done = calor("-report", "summary", "-r", "r", status=None, **at_limit)
    assert done.returncode == 0 or (done.returncode == 2 and "ulimit -u" in done.stderr)


def test_running_out_of_address_space_is_said():
    Path("stacks").write_text("".join(f"main;f{i};g{i} 1\n" for i in range(100_000)))
    calor("-import", "stacks", "-r", "r", "-no-summary")
    done = calor("-report", "top-down", "-r", "r", launcher=limited(f"--as={48 << 20}"), status=2)
    assert "memory" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_manifest_of_millions_of_values_is_refused_before_it_is_parsed():
    collect("true", result="whole")
    shutil.copytree("whole", "r")
    Path("r/manifest.json").write_text(
        json.dumps({**manifest("whole"), "host_cpus": [{}] * 2_000_000}))
    done = calor("-report", "summary", "-r", "r", launcher=limited(f"--as={200 << 20}"), status=2)
    assert "manifest.json is damaged" in done.stderr
