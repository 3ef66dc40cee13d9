"""Batch jobs on a real Slurm, here and through a real sshd."""

import os
import re
from pathlib import Path

import pytest
from collecting import wait_until
from support import (BUILD_DIR, CALOR, WORKLOADS, build, calor, close, parse_truth, rows, run,
                     summary, total)

DRIVER = BUILD_DIR / "tests" / "remote" / "drive-batch"


def drive(*words, **options):
    done = run(DRIVER, "record", *words, **options)
    return done.stdout + done.stderr


def submit(*target, system="", mpi="", **options):
    return drive("submit", system, Path.cwd() / "the jobs", "r", mpi, 2, CALOR, "-c", "hotspots",
                 "--", *target, **options)


def state():
    drive("state")
    return re.search(r"^State=(.*)$", Path("record").read_text(), re.MULTILINE)[1]


def final_state():
    wait_until(lambda: state() not in ("pending", "running"), 60)
    return state()


def forget_job():
    """Makes the record that of a job which is unknown to Slurm, as any is minutes after its end."""
    text = Path("record").read_text()
    job = re.search(r"^Id=(.*)$", text, re.MULTILINE)[1]
    output = Path(f"the jobs/slurm-{job}.out")
    if output.exists():
        output.write_text(output.read_text().replace(f"JOB {job} ", "JOB 999 "))
    text = re.sub("State=.*", "State=running", text)
    Path("record").write_text(text.replace(f"Id={job}", "Id=999"))


def build_ranks(library):
    return Path(build("ranks.c", f"-I{WORKLOADS}", compiler=f"mpicc.{library}")).resolve()


def check_ranks(result):
    truth = parse_truth(drive("output"))
    table = rows("-group-by", "rank,function", result=result)
    for rank in range(2):
        assert total(table, Rank=rank, Function="shared_work") == close(truth[f"work_{rank}"], 0.2)


def start_endless_job():
    job = submit("sh", "-c", '"$0" 0.1 && exec sleep 1000', Path(build("burn.c")).resolve())
    wait_until(lambda: drive("output").count("truth cpu") == 2)
    wait_until(lambda: calor("-R", "hotspots", "-r", "the jobs/r", "-group-by", "rank,function",
                             "-filter", "function=burn", status=None).stdout.count("burn.c") == 2)
    assert state() == "running"
    return job


def check_ended_early():
    told = summary(result="the jobs/r")
    assert told["metrics"]["Rank Count"] == 2
    truth = parse_truth(drive("output"))
    assert total(rows(result="the jobs/r"), Function="burn") == close(truth["burn"], 0.2)
    assert "ended by signal 15 (Terminated). The result holds what it did" in told["finding"]


@pytest.fixture(scope="session", autouse=True)
def overdue_job(slurm_server, tmp_path_factory):
    """The folder of a job whose time is up. Slurm looks every 30 seconds, so other tests go on."""
    folder = tmp_path_factory.mktemp("overdue")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("SLURM_CONF", slurm_server.env["SLURM_CONF"])
        slurm_server.run("scontrol", "update", f"JobId={start_endless_job()}", "EndTime=now")
    return folder


def test_open_mpi_job_here(slurm):
    if "pmix" not in run("srun", "--mpi=list").stdout:
        pytest.skip("this Slurm has no PMIx plugin")
    submit(build_ranks("openmpi"), mpi="pmix")
    assert final_state() == "completed", drive("output")
    check_ranks(drive("fetch", "unused"))
    assert "never overwritten" in submit("true", status=1)


def test_mpich_job_on_a_host(slurm, ssh_host):
    job = submit(build_ranks("mpich"), system=ssh_host.system, mpi="pmi2")
    assert slurm.run("squeue", "-h", "-t", "all", "-j", job, "-o", "%j") == "a job's $name"
    assert final_state() == "completed", drive("output")
    assert drive("fetch", "project") == drive("fetch", "project") == "project/r"
    check_ranks("project/r")

    calor("-c", "hs", "-q", "-r", "other/r", "true", env=os.environ | {"PMI_RANK": "0"})
    assert "never overwritten" in drive("fetch", "other", status=1)
    assert len(list(Path("other").glob("*/rank.*"))) == 1


def test_cancelled_job_leaves_its_result(slurm):
    start_endless_job()
    drive("cancel")
    assert final_state() == "cancelled"
    check_ended_early()
    forget_job()
    assert state() == "cancelled"


@pytest.mark.last
def test_time_limit_leaves_the_result(slurm, overdue_job):
    os.chdir(overdue_job)
    assert final_state() == "timed-out"
    check_ended_early()
    forget_job()
    assert state() == "timed-out"


def test_job_that_waits_or_is_refused(slurm, monkeypatch):
    monkeypatch.setenv("SBATCH_PARTITION", "absent")
    assert "invalid partition" in submit("true", status=1).lower()
    monkeypatch.setenv("SBATCH_PARTITION", "closed")
    submit("true")
    assert state() == "pending" and drive("output") == ""
    drive("cancel")
    assert final_state() == "cancelled"
    forget_job()
    assert state() == "ended"
