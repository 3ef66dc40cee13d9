"""Collecting on a host and reading from one, through a real sshd."""

import getpass
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from collecting import (collecting, command, cpu_time_of, is_running, let_run, manifest, refusal,
                        target_pid, wait_until)
from support import CALOR, build, calor, close, collect, parse_truth, rows, run, summary, total

ODD_WORDS = ["a b", "it's", '"$HOME"', "`id`", "$(id)", "; exit 3", "-oPort=1", "", "a\nb", "*"]


@pytest.fixture
def there(ssh_host):
    return ["-target-system", ssh_host.system]


@pytest.fixture
def burn():
    return Path(build("burn.c")).resolve()


def runs_left(host):
    return list(host.home.glob(".cache/calor/run-*"))


def burnt(result="r"):
    return total(rows(result=result), Function="burn")


def await_samples():
    wait_until(lambda: "burn" in calor("-R", "hotspots", "-r", "r", status=None).stdout)


def test_collector_is_sent_once_and_the_result_comes_back(ssh_host, there, burn):
    options = [*there, "-target-install-dir", "my tools", "-r", "r"]
    done = calor("-c", "hotspots", *options, burn, 0.3)
    assert "Copying the collector to cluster" in done.stderr and "Elapsed Time" in done.stderr
    assert done.stderr.count("Result stored") == 1 and done.stderr.endswith("-r r\n")
    os.remove("burn.c")
    assert burnt() == close(parse_truth(done.stdout)["burn"], 0.1)
    assert "BURN(" in calor("-R", "hotspots", "-r", "r", "-source-object", "function=burn").stdout
    assert "-target-system" in manifest()["calor_arguments"] and not runs_left(ssh_host)

    done = calor("-c", "hotspots", *options[:-2], "sh", "-c", "cat /proc/$PPID/maps")
    assert "Copying" not in done.stderr
    assert re.search(r"/my tools/collector-.*/libglib", done.stdout)


def test_the_folder_of_a_killed_login_is_removed(there):
    abandoned = tempfile.mktemp(prefix="calor-ssh-", dir="/tmp")[:-2]
    os.mkdir(abandoned, 0o700)
    os.utime(abandoned, (0, 0))
    calor("-R", "summary", "-r", f"{there[1]}:nothing", status=2)
    assert not os.path.exists(abandoned)


def test_target_has_its_arguments_streams_and_status(ssh_host, there):
    script = 'printf "%s|" "$@" "$PWD" "$CALOR_RELAYED" "$(cat)"; echo said >&2; exit 255'
    done = calor("-c", "hs", "-q", "-return-app-exitcode", *there, "sh", "-c", script, "sh",
                 *ODD_WORDS, input="typed", status=255)
    assert done.stdout.split("|") == [*ODD_WORDS, str(ssh_host.home), "", "typed", ""]
    assert done.stderr == "said\n" and manifest("r000hs")["complete"]


def test_process_that_the_target_leaves_does_not_hold_the_run(there):
    done = calor("-c", "hs", "-q", *there, "sh", "-c", "sleep 100 & echo $!", timeout=60)
    assert is_running(int(done.stdout))
    os.kill(int(done.stdout), signal.SIGKILL)


def test_result_grows_here_and_commands_reach_the_run(ssh_host, there, burn):
    with collecting(burn, 100, options=there) as job:
        await_samples()
        assert "Marked at" in command("mark")
        command("pause")
        assert "is paused" in command("status")
        command("stop")
        assert manifest()["complete"] and job.wait() == 0
    assert summary()["metrics"]["Paused Time"] > 0 and not runs_left(ssh_host)


def test_ctrl_c_ends_the_run_and_brings_the_result(there, burn):
    with collecting(burn, 100, options=there) as job:
        let_run(pid := target_pid(), 0.2)
        os.killpg(job.pid, signal.SIGINT)
        assert "Result stored" in job.stderr.read()
    assert manifest()["complete"] and burnt() > 0.15 and not is_running(pid)


def test_dropped_connection_leaves_a_part_here_and_all_there(ssh_host, there, burn):
    with collecting(burn, 100, options=there) as job:
        await_samples()
        let_run(pid := target_pid(), 0.1)
        used = cpu_time_of(pid)
        ssh_host.drop_connections()
        said = job.stderr.read()
        assert job.wait() == 2
    assert "connection to cluster was lost; r may lack the end" in said
    assert "cut short" in "".join(summary()["warnings"])
    [folder] = runs_left(ssh_host)
    wait_until(lambda: manifest(folder / "result")["complete"])
    whole = said.split()[-1]
    assert burnt(whole) >= burnt() > 0 and not is_running(pid)
    assert summary(result=whole)["metrics"]["CPU Time"] > used - 0.02
    shutil.rmtree(folder)


def test_killed_collector_leaves_what_it_wrote(ssh_host, there, burn):
    with collecting(burn, 100, options=there) as job:
        await_samples()
        pid = target_pid()
        os.kill(int(Path(f"/proc/{pid}/stat").read_text().split()[3]), signal.SIGKILL)
        os.kill(pid, signal.SIGKILL)
        assert "killed by signal 9; r may lack the end" in job.stderr.read() and job.wait() == 2
    assert burnt() > 0 and not runs_left(ssh_host)


@pytest.mark.parametrize("host, cause", [
    ("stranger", "host key is unknown; run 'ssh stranger' once"),
    ("impostor", "host key has changed"),
    ("locked", "login was refused"),
    ("nowhere", "Connection refused; check the name and the port"),
])
def test_failed_login_says_what_to_do(ssh_host, host, cause):
    assert cause in refusal("true", options=["-target-system", f"ssh:{host}"], result="new/r")


def test_ctrl_c_while_the_host_is_silent_leaves_nothing(ssh_host):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        system = f"ssh:{getpass.getuser()}@cluster:{silent.getsockname()[1]}"
        with subprocess.Popen([CALOR, "-c", "hs", "-target-system", system, "true"], text=True,
                              stderr=subprocess.PIPE, start_new_session=True) as job:
            silent.settimeout(60)
            with silent.accept()[0]:
                os.killpg(job.pid, signal.SIGINT)
                assert job.stderr.read() == "calor: interrupted\n" and job.wait() == 2
    assert not os.listdir()


def test_slow_reader_gets_all_the_output(there):
    script = '"$@" head -c 1000000 /dev/zero | { sleep 2.5; wc -c; }'
    assert int(run("sh", "-c", script, "sh", CALOR, "-c", "hs", *there).stdout) == 1000000


def test_missing_program_leaves_nothing(ssh_host, there):
    assert "no-such-program" in refusal("./no-such-program", options=[*there, "-q"])
    assert not runs_left(ssh_host)


@pytest.mark.parametrize("host", ["-oPort=1", "cluster;true", "$(true)", "a b@cluster"])
def test_host_is_never_an_option_or_code(ssh_host, host):
    done = calor("-c", "hs", f"-target-system=ssh:{host}", "true", status=1)
    assert "names no host" in done.stderr
    assert "names no result" in calor("-R", "summary", "-r", f"ssh:{host}:r", status=1).stderr


@pytest.fixture
def small_disk(work_dir):
    (work_dir / "disk").mkdir()
    if run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", "disk", status=None).returncode != 0:
        pytest.skip("this user cannot mount a small file system")
    yield work_dir / "disk"
    run("umount", "--lazy", work_dir / "disk")


def test_full_disk_on_the_host(there, burn, small_disk):
    said = refusal("true", options=[*there, "-q", "-target-install-dir", small_disk])
    assert "disk is full" in said and "-target-install-dir" in said and not os.listdir(small_disk)

    options = [*there, "-target-tmp-dir", small_disk]
    target = f"{burn} 0.1; until test -e {burn}.noticed; do {burn} 0; done"
    with collecting("sh", "-c", f"{{ {target}; }} >/dev/null", options=options) as job:
        await_samples()
        run("sh", "-c", "cat /dev/zero >disk/filler", status=1)
        assert any("make room" in line for line in job.stderr)
        Path(f"{burn}.noticed").touch()
        assert "the disk that is full is on cluster" in job.stderr.read()
    assert burnt() > 0.05 and "collection stopped after" in "".join(summary()["warnings"]).lower()
    assert os.listdir(small_disk) == ["filler"]


def test_result_job_and_archive_are_read_from_a_host(ssh_host, burn, work_dir):
    name = "it's $a job"
    truths = [collect(burn, 0.1 + 0.1 * rank, result=name,
                      env=os.environ | {"PMI_RANK": str(rank), "PMI_SIZE": "2", "PMI_JOBID": "7"})
              for rank in range(2)]
    Path(name).write_text("The program may have the name of its job.")
    remote = f"{ssh_host.system}:{work_dir}/{name}"
    assert burnt(remote) == burnt(name) == close(sum(truth["burn"] for truth in truths), 0.2)
    assert burnt(f"{remote}.1") == burnt(f"{name}.1")
    calor("-archive", "-r", remote)
    assert burnt(f"{remote}.calor") == burnt(name)

    shutil.rmtree(next(Path().glob("*/rank.0")))
    assert "Rank 0: there is no result" in "".join(summary(result=remote)["warnings"])
    assert "there is no result" in calor("-R", "summary", "-r", "ssh:cluster:x", status=2).stderr
