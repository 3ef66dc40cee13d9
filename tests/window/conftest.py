"""Fixtures for tests of the real window. driver.py shows how to use one."""

import contextlib
import tempfile

import pytest

import support


@pytest.fixture(scope="session")
def desktop():
    driver = pytest.importorskip("driver")
    support.require(*driver.PROGRAMS)
    if not support.CALOR_GUI.exists():
        pytest.skip("calor-gui is not built")
    with tempfile.TemporaryDirectory(prefix="calor-desktop-", ignore_cleanup_errors=True) as folder:
        with contextlib.closing(driver.Desktop(folder)) as session:
            yield session


@pytest.fixture
def home(work_dir):
    """The home folder of the test's windows, which holds their settings, projects and trash."""
    (work_dir / "home").mkdir()
    return work_dir / "home"


@pytest.fixture
def open_window(desktop, home):
    """Starts calor-gui with these arguments, and returns a driver.Window once it shows."""
    import driver

    with contextlib.ExitStack() as windows:
        def start(*arguments, launcher=(support.CALOR_GUI,), env=()):
            window = driver.Window(desktop, [*launcher, *arguments], home, env)
            windows.callback(window.close)
            return window.wait_shown()

        yield start
