"""Runs on a real sshd and jobs on a real Slurm, from the window."""

import re
import shutil

import pytest

import steps
import support

driver = pytest.importorskip("driver")


def test_a_run_over_ssh(open_window, ssh_host):
    shutil.copy(steps.build("endless.c"), ssh_host.home / "only there")
    project = steps.make_project(application="~/only there")
    window = open_window(project, env=ssh_host.env)
    steps.select(window, "Where", 1)
    for host, note in [("stranger", "host key is unknown; run 'ssh stranger' once"),
                       ("cluster", "Connected to ")]:
        window.find("text", "Host").fill(host)
        window.button("Check Connection").click()
        window.label(note)
    window.key("F5")
    window.label("Profiling only there on cluster")
    window.find("label", "spin")
    pid = steps.wait_for_output(window, r"pids (\d+)")[1]
    window.key("ctrl+p")
    window.label("Paused: only there")
    window.key("shift+F5")
    steps.wait_for_result(window, "r000hs")
    assert not steps.is_running(pid)
    assert support.total(support.rows(result=project / "r000hs"), Function="spin") > 0
    assert "where=ssh" in (project / "calor.project").read_text()

    window.key("F5")
    window.label("Profiling only there on cluster")
    ssh_host.drop_connections()
    window.label("connection to cluster was lost")
    window.button("Fetch All of It").click()
    steps.wait_for_result(window, "result")


def test_a_result_on_a_host(open_window, ssh_host, work_dir):
    window = open_window(env=ssh_host.env)
    window.key("ctrl+shift+r")
    steps.answer(window, "Open Remote Result", f"cluster\t{work_dir}/far")
    window.label("there is no result")
    support.collect("true", result="far")
    window.button("Try Again").click()
    steps.wait_for_result(window, "far")
    window.key("ctrl+w")
    window.find("list", "Recent").label(f"cluster:{work_dir}")


def test_a_batch_job_on_a_host_outlives_the_window(open_window, ssh_host, slurm, work_dir):
    program = steps.build("ranks.c", f"-I{support.WORKLOADS}", compiler="mpicc.mpich")
    project = steps.make_project(where="batch", host="cluster", application=program,
                                 mpi_plugin="pmi2")
    window = open_window(project, env=ssh_host.env)
    window.button("Edit Job Script").click()
    window.wait_active("Job Script")
    window.find("text", "Tasks").fill("2")
    script = window.find("text", "Script")
    driver.wait_until(lambda: "--ntasks=2" in script.text, "the new script")
    script.fill(script.text.replace("\nsrun", "\n#SBATCH --hold\necho my own line\nsrun"))
    window.label("The script is yours now")
    window.key("Escape")
    window.wait_active(re.compile("Calor$"))
    window.button("Submit").press()
    job = window.label(re.compile(r"Job \d+ Waits")).name.split()[1]
    window.quit()

    slurm.run("scontrol", "release", job)
    window = open_window(env=ssh_host.env)
    steps.wait_for_result(window, "r000hs")
    window.key("F4")
    truth = support.parse_truth(steps.wait_for_output(window, "my own line").string)
    table = support.rows("-group-by", "rank,function", result=project / "r000hs")
    assert support.total(table, Rank=1, Function="shared_work") \
        == support.close(truth["work_1"], 0.2)
    assert not list(project.glob("*.calor-batch"))


def test_a_batch_job_here_is_refused_and_then_cancelled(open_window, slurm):
    project = steps.make_project(where="batch", application=steps.build("endless.c"),
                                 partition="nonesuch")
    window = open_window(project, env=slurm.env)
    window.key("F5")
    window.label("The Job Was Not Submitted")
    window.label(re.compile("[Ii]nvalid partition"))
    window.key("ctrl+t")
    window.button("Edit Job Script").click()
    window.wait_active("Job Script")
    window.find("text", "Partition").fill("")
    window.key("Escape")
    window.wait_active(re.compile("Calor$"))
    window.key("F5")
    pid = steps.wait_for_output(window, r"pids (\d+)")[1]
    window.label(re.compile(r"Job \d+ Is Running"))
    window.key("shift+F5")
    window.wait_active("Cancel the Job?")
    window.children()[-1].button("Cancel Job").click()
    steps.wait_for_result(window, "r000hs")
    window.label("was cancelled, and this is what it had collected")
    assert not steps.is_running(pid) and not slurm.jobs()
