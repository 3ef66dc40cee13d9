"""A real sshd and a real one-node Slurm on loopback, for the fixtures `ssh_host` and `slurm`."""

import contextlib
import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from support import require, run

DAEMON_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin"])


def find_daemon(name):
    return shutil.which(name, path=DAEMON_PATH) or pytest.skip(f"{name} is not installed")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]


def children_of(pid):
    return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
            for child in path.read_text().split()]


class Server:
    """Daemons with a private folder. `env` has the variables with which clients find them."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.daemons = []
        self.env = {}

    def launch(self, *command):
        with open(self.folder / "log", "a") as log:
            self.daemons.append(subprocess.Popen(
                [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                cwd=self.folder, env=os.environ | self.env, start_new_session=True))

    def log(self):
        return (self.folder / "log").read_text()

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert all(daemon.poll() is None for daemon in self.daemons), self.log()
            assert time.monotonic() < deadline, self.log()
            time.sleep(0.05)

    def close(self):
        for daemon in reversed(self.daemons):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(daemon.pid, signal.SIGKILL)
            daemon.wait()


class SshHost(Server):
    """`system` logs in as this user, with `home` as the home folder and no calor on the PATH.

    `env` puts first on the PATH an `ssh` that is the real one with a configuration of its own. That
    has more names for the same server: ssh:stranger has an unknown host key, ssh:impostor a changed
    one, ssh:locked takes none of the client's keys, and ssh:nowhere has a closed port. Slurm's
    commands work there while the `slurm` fixture is in use.
    """

    system = "ssh:cluster"

    def start(self, slurm_conf):
        require("ssh", "ssh-keygen")
        sshd, folder = find_daemon("sshd"), self.folder
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        self.home = folder / "home"
        self.home.mkdir()
        self.port, closed_port = free_ports(2)
        for key in ("host", "user", "other"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        (folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {folder}/host
            AuthorizedKeysFile {folder}/user.pub
            AuthenticationMethods publickey
            PidFile none
            PermitUserRC no
            StrictModes no
            UsePAM no
            SetEnv HOME={self.home} PATH=/usr/bin:/bin SLURM_CONF={slurm_conf}
            """)
        self.configure_client(closed_port)
        self.launch(sshd, "-D", "-e", "-f", folder / "sshd_config")
        self.wait_until(lambda: "Server listening" in self.log())
        login = run(folder / "bin/ssh", "cluster", "true", status=None)
        if login.returncode != 0:
            pytest.skip(f"sshd does not let this user in: {self.log()[-300:]}")

    def configure_client(self, closed_port):
        folder = self.folder
        (folder / "known_hosts").write_text(f"known {(folder / 'host.pub').read_text()}"
                                            f"changed {(folder / 'other.pub').read_text()}")
        (folder / "ssh_config").write_text(f"""
            Host stranger
              HostKeyAlias unknown
            Host impostor
              HostKeyAlias changed
            Host nowhere
              Port {closed_port}
            Host * !locked
              IdentityFile {folder}/user
            Host *
              HostName 127.0.0.1
              Port {self.port}
              HostKeyAlias known
              IdentityFile {folder}/other
              IdentityAgent none
              UserKnownHostsFile {folder}/known_hosts
              GlobalKnownHostsFile none
              KexAlgorithms curve25519-sha256
              BatchMode yes
            """)
        (folder / "bin").mkdir()
        client = shlex.join([shutil.which("ssh"), "-F", str(folder / "ssh_config")])
        (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {client} "$@"\n')
        (folder / "bin/ssh").chmod(0o755)
        self.env = {"PATH": f"{folder}/bin{os.pathsep}{os.environ['PATH']}"}

    def drop_connections(self):
        """Kills sshd's process for each login, and nothing that those have started."""
        def drop(pid):
            for child in children_of(pid):
                with contextlib.suppress(OSError):
                    if Path(f"/proc/{child}/comm").read_text().startswith("sshd"):
                        drop(child)
                        os.kill(child, signal.SIGKILL)

        drop(self.daemons[0].pid)


class Slurm(Server):
    """One node of 8 CPUs, whatever the machine has, in the partition `main`. Jobs in the partition
    `closed` stay pending."""

    is_up = False

    def start(self, conf):
        require("sbatch", "srun")
        munged, mungekey, slurmctld, slurmd = map(
            find_daemon, ("munged", "mungekey", "slurmctld", "slurmd"))
        if os.geteuid() != 0:
            pytest.skip("slurmd needs root")
        folder, node = self.folder, socket.gethostname().split(".")[0]
        folder.chmod(0o755)
        control_port, node_port = free_ports(2)
        conf.write_text(f"""
            ClusterName=test
            SlurmctldHost={node}(127.0.0.1)
            SlurmctldPort={control_port}
            SlurmdPort={node_port}
            CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
            AuthInfo=socket={folder}/munge
            SlurmUser={getpass.getuser()}
            StateSaveLocation={folder}/state
            SlurmdSpoolDir={folder}/spool
            SlurmctldPidFile={folder}/slurmctld.pid
            SlurmdPidFile={folder}/slurmd.pid
            TmpFS={folder}
            MailProg=/bin/true
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU
            SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
            SlurmdParameters=config_overrides
            ReturnToService=2
            NodeName={node} NodeAddr=127.0.0.1 CPUs=8
            PartitionName=main Nodes=ALL Default=YES
            PartitionName=closed Nodes=ALL State=DOWN
            """)
        self.env = {"SLURM_CONF": str(conf)}
        run(mungekey, "-c", "-k", folder / "key")
        self.launch(munged, "-F", "-f", f"--key-file={folder}/key", f"--socket={folder}/munge",
                    f"--pid-file={folder}/munged.pid", f"--seed-file={folder}/seed")
        self.wait_until((folder / "munge").exists)
        self.launch(slurmctld, "-D", "-c")
        self.wait_until(lambda: "Running as primary" in self.log())
        self.launch(slurmd, "-D")
        self.wait_until(lambda: self.run("sinfo", "-h", "-p", "main", "-o", "%T") == "idle")
        self.is_up = True

    def run(self, *command):
        return run(*command, env=os.environ | self.env).stdout.strip()

    def jobs(self):
        return set(self.run("squeue", "-h", "-o", "%i").split())

    def cancel(self, jobs):
        if jobs:
            run("scancel", *jobs, env=os.environ | self.env, status=None)
            self.wait_until(lambda: not jobs & self.jobs())

    def close(self):
        try:
            if self.is_up:
                self.cancel(self.jobs())
        finally:
            super().close()
