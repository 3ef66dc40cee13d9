"""Fixtures for every test that runs the real programs. Plain helpers are in support.py."""

import contextlib
import ctypes
import functools
import os
import shutil
import signal
import struct
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("moments", "servers", "support")
import disks  # noqa: E402
import servers  # noqa: E402
import support  # noqa: E402

NOBODY = 65534
SYS_PERF_EVENT_OPEN = 298


@functools.cache
def perf_event_denial():
    """Why this user may not count its own CPU clock, or None when it may."""
    software, size, cpu_clock, exclude_kernel = 1, 64, 0, 1 << 5
    attributes = struct.pack("IIQ24xQ16x", software, size, cpu_clock, exclude_kernel)
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor = libc.syscall(SYS_PERF_EVENT_OPEN, attributes, 0, -1, -1, 0)
    if descriptor < 0:
        return os.strerror(ctypes.get_errno())
    os.close(descriptor)
    return None


def pytest_sessionstart():
    """Under nohup or in a script's background, all that the tests start would ignore these."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("last") is not None)


@pytest.fixture(autouse=True)
def work_dir(monkeypatch):
    """An empty current directory that any user may write, unlike pytest's tmp_path."""
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)
    with tempfile.TemporaryDirectory(prefix="calor-test-") as name:
        os.chmod(name, 0o777)
        monkeypatch.chdir(name)
        yield Path(name).resolve()


@pytest.fixture
def hw():
    """The name of the kernel sampler; skips the test where that cannot run."""
    if denial := perf_event_denial():
        pytest.skip(f"perf_event_open is denied: {denial}")
    return "hw"


@pytest.fixture(params=["sw", "hw"])
def sampler(request):
    """Runs the test once for each sampler."""
    return request.getfixturevalue("hw") if request.param == "hw" else "sw"


@pytest.fixture(scope="session")
def ordinary_user():
    """A launcher that runs calor with no privileges: collect(..., launcher=ordinary_user)."""
    if os.geteuid() != 0:
        yield [support.CALOR]
        return
    support.require("setpriv")
    # The build may be in root's home, which that user cannot enter.
    with tempfile.TemporaryDirectory(prefix="calor-test-") as name:
        os.chmod(name, 0o755)
        for program in (support.CALOR, *support.AGENTS):
            copy = Path(name) / program.relative_to(support.BUILD_DIR)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(program, copy)
        yield ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups",
               Path(name) / support.CALOR.relative_to(support.BUILD_DIR)]


@pytest.fixture
def disk():
    """A disks.Disk."""
    with disks.mounted() as mounted:
        yield mounted


@contextlib.contextmanager
def serving(kind, slurm_conf):
    with tempfile.TemporaryDirectory(prefix="calor-test-", ignore_cleanup_errors=True) as name:
        with contextlib.closing(kind(name)) as server:
            server.start(slurm_conf)
            yield server


@pytest.fixture(scope="session")
def slurm_conf(tmp_path_factory):
    return tmp_path_factory.mktemp("slurm") / "slurm.conf"


@pytest.fixture(scope="session")
def ssh_server(slurm_conf):
    with serving(servers.SshHost, slurm_conf) as server:
        yield server


@pytest.fixture(scope="session")
def slurm_server(slurm_conf):
    with serving(servers.Slurm, slurm_conf) as server:
        yield server


@pytest.fixture
def ssh_host(ssh_server, monkeypatch, work_dir):
    """A servers.SshHost, with its `env` set. Its home folder lasts from test to test."""
    monkeypatch.setenv("PATH", ssh_server.env["PATH"])
    monkeypatch.setenv("XDG_CACHE_HOME", str(work_dir / ".cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(work_dir / ".data"))
    return ssh_server


@pytest.fixture
def slurm(slurm_server, monkeypatch):
    """A servers.Slurm, with its `env` set. Jobs that the test leaves are cancelled."""
    monkeypatch.setenv("SLURM_CONF", slurm_server.env["SLURM_CONF"])
    earlier = slurm_server.jobs()
    yield slurm_server
    slurm_server.cancel(slurm_server.jobs() - earlier)
