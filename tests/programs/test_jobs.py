"""The ranks of a job: their directories, and reading them as one result."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from collecting import wait_until
from support import (CALOR, WORKLOADS, build, calor, close, parse_truth, report, require, rows, run,
                     summary, total, warnings)

LAUNCHERS = {
    "mpich": ["mpirun.mpich"],
    "openmpi": ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"],
}


def build_ranks(library, *flags):
    require(LAUNCHERS[library][0])
    return build("ranks.c", f"-I{WORKLOADS}", *flags, compiler=f"mpicc.{library}")


def names(pattern):
    return sorted(str(path) for path in Path().glob(pattern))


def as_rank(rank, *options, job="7", size=2, **keywords):
    variables = {"PMI_RANK": str(rank), "PMI_SIZE": str(size), "PMI_JOBID": job}
    return calor("-c", "hotspots", "-q", *options, "true", env=os.environ | variables, **keywords)


@pytest.mark.parametrize("library", LAUNCHERS)
def test_hybrid_job_is_one_result(library):
    done = run(*LAUNCHERS[library], "-n", 3, CALOR, "-c", "threading", "--",
               build_ranks(library, "-fopenmp"))
    truth = parse_truth(done.stdout)
    assert names("r0*/*") == [f"r000tr.{os.uname().nodename}/rank.{rank}" for rank in range(3)]
    assert sorted(path.name for path in Path().glob("r0*/rank.1/**/*")) == [
        "code.pack", "manifest.json", "run0.events"]
    assert done.stderr.count("Elapsed Time:") == 1 and "Rank Count: 3" in done.stderr
    assert done.stderr.count("Collection started") == done.stderr.count("Collection stopped") == 1
    os.remove("ranks.c")

    job = {"result": "r000tr"}
    table = rows("-group-by", "rank,function", **job)
    for rank in range(3):
        assert total(table, Rank=rank, Function="shared_work") == close(truth[f"work_{rank}"], 0.2)
    spread = {row["Function"]: row for row in rows(**job)}
    works = [total(table, Rank=rank, Function="shared_work") for rank in range(3)]
    assert spread["shared_work"]["Top Rank"] == works.index(max(works))
    assert spread["shared_work"]["Rank Mean"] == close(sum(works) / 3, 0, 1e-4)
    assert spread["first_only"]["Rank Min"] == 0 < spread["others_only"]["Rank Max"]
    assert "SPIN(0.06)" in calor("-R", "hotspots", "-source-object", "function=others_only").stdout
    assert total(rows("-filter", "rank=1", **job)) == close(total(rows(result="r000tr.1")), 0, 1e-4)
    metrics = summary(**job)["metrics"]
    assert truth["region.least"] - 1e-4 <= 3 * metrics["Parallel Region Time"] \
        <= truth["region.most"] + 1e-4


@pytest.mark.parametrize("library", LAUNCHERS)
def test_ranks_are_found_under_a_profiled_launcher(library):
    truth = parse_truth(calor("-c", "hotspots", "-r", "r", "-q", "--", *LAUNCHERS[library], "-n", 2,
                              build_ranks(library)).stdout)
    table = rows("-group-by", "rank,function")
    assert total(table, Rank=1, Function="shared_work") == close(truth["work_1"], 0.2)
    assert summary()["metrics"]["Rank Count"] == 2


def test_some_ranks_from_a_configuration_file():
    program = build_ranks("mpich")
    Path("plan").write_text(f"-n 1 {program}\n-n 2 {CALOR} -c hs -r r -mpi-layout rank {program}\n")
    done = run("mpirun.mpich", "-configfile", "plan")
    assert names("r.*") == ["r.1", "r.2"] and done.stderr.count("Elapsed Time:") == 1
    assert "Rank 0: there is no result" in warnings()
    both = report("hotspots", "-r", "r.2", "-filter", "function=shared_work", result="r.1")["rows"]
    truth = parse_truth(done.stdout)
    assert both[0]["Difference:CPU Time"] == close(truth["work_1"] - truth["work_2"], absolute=0.04)


def test_hosts_and_a_missing_node():
    program = build_ranks("mpich")
    if run("unshare", "--uts", "true", status=None).returncode != 0:
        pytest.skip("this user cannot make a UTS namespace")
    script = f'hostname node$((PMI_RANK / 2)) && exec "$0" -c hs -q -r r {program}'
    run("mpirun.mpich", "-n", 3, "unshare", "--uts", "sh", "-c", script, CALOR)
    assert {(row["Host"], row["Rank"]) for row in rows("-group-by", "host,rank")} == {
        ("node0", 0), ("node0", 1), ("node1", 2)}
    assert summary(result="r.node0")["metrics"]["Rank Count"] == 2
    assert total(rows("-filter", "host=node1")) == close(total(rows(result="r.node1/rank.2")))
    for result in ("r", "r.node0"):
        assert all("-trace-mpi" in text for text in summary(result=result)["warnings"])
    shutil.rmtree("r.node1")
    Path("r.node0/rank.1/run0.events").write_bytes(b"damaged")
    assert "Rank 2: there is no result" in warnings() and "Rank 1: the events are" in warnings()


@pytest.mark.parametrize("library, how", [("mpich", []), ("openmpi", ["abort"])])
def test_rank_that_fails_leaves_the_job_readable(library, how):
    def is_stored():
        """The launcher kills the collectors, and what they have not written by then is lost."""
        text = calor("-R", "hotspots", "-r", "r", status=None).stdout
        return "first_only" in text and "others_only" in text

    with ThreadPoolExecutor() as pool:
        job = pool.submit(run, *LAUNCHERS[library], "-n", 2, CALOR, "-c", "hs", "-r", "r",
                          build_ranks(library), 1, *how, status=None)
        try:
            wait_until(is_stored, 60)
        finally:
            Path("stored").touch()
    assert job.result().returncode != 0
    truth = parse_truth(job.result().stdout)
    assert total(rows(), Function="shared_work") == close(truth["work_0"] + truth["work_1"], 0.2)
    told = summary()
    assert "Rank" in told["finding"] + "".join(told["warnings"])


def test_ranks_that_start_together_agree_on_a_name():
    collectors = [
        subprocess.Popen([CALOR, "-c", "hs", "-q", "-mpi-layout", "rank", "true"],
                         env=os.environ | {"PMI_RANK": str(rank), "PMI_JOBID": job})
        for rank in range(8) for job in "ab"]
    assert [collector.wait() for collector in collectors] == [0] * 16
    for name in ("r000hs", "r001hs"):
        manifests = [json.loads(path.read_text()) for path in Path().glob(f"{name}.*/*.json")]
        assert len(manifests) == 8 and len({manifest["job_id"] for manifest in manifests}) == 1


def test_only_the_newest_job_is_read_and_none_is_overwritten():
    as_rank(0, "-r", "r", job="old", size=3)
    as_rank(1, "-r", "r", job="new", size=3)
    as_rank(2, "-r", "r", job="new", size=3)
    assert summary()["info"]["Job ID"] == "new"
    assert "older jobs" in warnings() and "rank.0" in warnings()
    assert "never overwritten" in as_rank(1, "-r", "r", job="newer", status=2).stderr


@pytest.mark.parametrize("layout", ["node", "rank"])
def test_a_rerun_with_more_ranks_does_not_hide_the_job(layout):
    options = "-r", "r", "-mpi-layout", layout
    as_rank(0, *options, job="old", size=1)
    assert "never overwritten" in as_rank(1, *options, job="new", status=2).stderr
    assert summary()["info"]["Job ID"] == "old"


def test_jobs_whose_names_extend_each_other_stay_apart():
    names_of_jobs = "r", "r.big one", "r.1"
    for name in names_of_jobs:
        for rank in range(2):
            as_rank(rank, "-r", name, job=name)
    for name in names_of_jobs:
        assert summary(result=name)["info"]["Job ID"] == name
        assert "older jobs" not in warnings(result=name)
    assert f"name r.{os.uname().nodename}/rank.1" in warnings(result="r.1")
    assert "To read that rank" not in warnings(result="r.0")


def test_ranks_of_an_archive_and_ranks_that_are_not_there():
    for rank in range(2):
        as_rank(rank, "-r", "r")
    assert "has no result of rank 7" in calor("-R", "summary", "-r", "r.7", status=2).stderr
    calor("-archive", "-r", "r")
    env = os.environ | {"XDG_CACHE_HOME": os.path.abspath("cache")}
    assert summary(result="r.calor.1", env=env)["metrics"] == summary(result="r.1")["metrics"]
    calor("-c", "hs", "-q", "-r", "plain", "true")
    assert "-filter rank=1" in calor("-R", "summary", "-r", "plain.1", status=2).stderr


def test_no_failed_run_lowers_a_mean_in_silence():
    assert "repeat the launcher" in as_rank(0, "-r", "r", "-repeat", 2, status=1).stderr
    assert not names("*")
    calor("-c", "hs", "-q", "-r", "r", "-repeat", 2, "mkdir", "once", status=4)
    assert "last of its 2 runs failed" in calor("-R", "hotspots", "-r", "r").stderr


def test_tasks_that_are_worlds_of_their_own():
    require(LAUNCHERS["mpich"][0])
    Path("self.c").write_text("""#include <mpi.h>
        int main(int argc, char **argv) {
          MPI_Init(&argc, &argv);
          MPI_Sendrecv_replace(&argc, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
          MPI_Finalize();
        }""")
    program = build("self.c", compiler="mpicc.mpich")
    for task in "01":
        calor("-c", "hs", "-trace-mpi", "-q", "-r", "r", program,
              env=os.environ | {"SLURM_PROCID": task, "SLURM_STEP_NUM_TASKS": "2"})
    messages = report("mpi-messages")
    assert [(row["Sender"], row["Receiver"]) for row in messages["rows"]] == [(0, 0), (1, 1)]
    assert "Rank 1: MPI gave another rank" in "".join(messages["warnings"])


@pytest.mark.parametrize("words, status", [(["-c", "hs", "./absent"], 2), (["-c", "nonesuch"], 1)])
def test_a_rank_that_is_refused_ends_the_launch(words, status):
    done = run("mpirun.mpich", "-n", 1, CALOR, *words, ":", "-n", 1, build_ranks("mpich"),
               status=status, timeout=40)
    assert words[-1] in done.stderr


def test_a_killed_rank_takes_no_symbols_from_the_others():
    program = build("burn.c")
    for rank in "01":
        calor("-c", "hs", "-q", "-r", "r", "-mpi-layout", "rank", program, 0.1,
              env=os.environ | {"PMI_RANK": rank})
    manifest = Path("r.0/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"complete": False}))
    os.remove("r.0/code.pack")
    # The second rank then has no frame that is new.
    shutil.copy("r.1/run0.events", "r.0")
    assert total(rows(), Function="burn") == close(2 * total(rows(result="r.1"), Function="burn"))


def test_what_is_no_rank_gets_a_plain_directory():
    as_rank(0, "-r", "named", "-mpi-layout", "single")
    calor("-c", "hs", "-q", "-r", "batch", "true",
          env=os.environ | {"SLURM_PROCID": "0", "SLURM_NTASKS": "8", "SLURM_JOB_ID": "5"})
    assert names("*") == ["batch", "named"]
    assert "no process was a rank" in calor("-R", "hotspots", "-r", "batch", "-group-by", "rank",
                                            status=1).stderr
