"""Fixtures for every test that runs the real programs. Plain helpers are in support.py."""

import ctypes
import functools
import os
import shutil
import struct
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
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
