"""A run gets what was typed, can be controlled, and says what went wrong."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

import steps
import support
from steps import is_running, wait_for_output

driver = pytest.importorskip("driver")


def script(name, text):
    Path(name).write_text(text)
    Path(name).chmod(0o755)
    return Path(name).resolve()


@pytest.fixture
def spinning(open_window):
    """A window with a run under way, the PIDs of its target and collector, and its result."""
    project = steps.make_project(application=steps.build("endless.c", output="spinner"))
    window = open_window(project)
    window.key("F5")
    target, collector = map(int, wait_for_output(window, r"pids (\d+) (\d+)").groups())
    yield window, target, collector, project / "r000hs"
    if is_running(target):
        os.kill(target, signal.SIGKILL)


def test_the_target_gets_what_was_typed_and_nothing_else(open_window, desktop, work_dir):
    support.require("xclip")
    (work_dir / "où ça").mkdir()
    program = script("où ça/my prög", "#!/usr/bin/python3\nimport json, os, sys\n"
                     "json.dump([sys.argv[1:], dict(os.environ)], open('seen', 'w'))\n")
    window = open_window(steps.make_project("the <b>&project"))
    window.find("text", "Application").fill(program)
    window.find("text", "Parameters").fill("""'a  b' "é'" '' #1 $HOME *""")
    window.find("text", "Environment").fill("GREETING='¡hola, mundo!'")
    window.button("Copy Command Line").click()
    window.label("Command line copied")
    copied = desktop.run("xclip", "-o", "-selection", "clipboard")
    window.button("Start").click()
    steps.wait_for_result(window, "r000hs")

    seen = work_dir / "où ça" / "seen"
    arguments, environment = json.loads(seen.read_text())
    assert arguments == ["a  b", "é'", "", "#1", "$HOME", "*"]
    assert environment["GREETING"] == "¡hola, mundo!"
    assert not [name for name in environment.keys() - window.env.keys()
                if re.match("G[DST]K|G_|GIO|XDG", name)]

    seen.unlink()
    support.run("sh", "-c", copied.replace("r000hs", "copied"))
    assert json.loads(seen.read_text())[0] == arguments


def test_watching_and_controlling_a_run(spinning):
    window, target, _, result = spinning
    window.find("label", "spin")
    window.button("Pause").click()
    window.label("Paused: spinner")
    window.button("Resume").click()
    window.label("Profiling spinner")
    window.key("ctrl+m")
    window.label("Mark added")

    support.calor("-command", "pause", "-r", result)
    window.label("Paused: spinner")
    window.button("Stop").click()
    steps.wait_for_result(window, "r000hs")
    assert support.summary(result=result)["metrics"]["Paused Time"] > 0
    assert not is_running(target)
    window.key("F4")
    wait_for_output(window, "pids")


def test_closing_asks_first(spinning):
    window, target, _, result = spinning
    window.key("ctrl+w")
    window.wait_active("Stop the Run?")
    window.key("Escape")
    window.wait_active(re.compile("^r000hs"))
    assert is_running(target)

    window.key("ctrl+q")
    window.wait_active("Stop the Run?")
    window.button("Stop and Close").click()
    window.wait_ended()
    assert not is_running(target)
    assert json.loads((result / "manifest.json").read_text())["complete"]


def test_a_collector_that_dies(spinning):
    window, target, collector, _ = spinning
    window.find("label", "spin")
    os.kill(collector, signal.SIGKILL)
    window.label("The collector died (Killed)")
    steps.wait_for_result(window, "r000hs")
    window.button("End the Application").click()
    driver.wait_until(lambda: not is_running(target), "the end of the target")


def test_a_target_that_floods_and_crashes(open_window):
    program = script("crash", "#!/bin/sh\nhead -c 30000000 /dev/urandom\necho last words\n"
                     "kill -SEGV $$\n")
    window = open_window(steps.make_project(application=program))
    window.key("F5")
    window.label(re.compile("SIGSEGV|Segmentation fault"))
    assert len(wait_for_output(window, "last words").string) < 300_000


def test_a_target_that_never_starts(open_window):
    project = steps.make_project(application=script("broken", "#!/no/such/interpreter\n"))
    window = open_window(project)
    window.key("F5")
    window.label("Nothing Was Collected")
    window.label(re.compile("broken.*interpreter"))
    assert not (project / "r000hs").exists()

    script("broken", "#!/bin/sh\n")
    window.key("F5")
    steps.wait_for_result(window, "r000hs")
    window.wait_gone(None, "Failed Run")


def test_a_command_from_elsewhere_is_shown_and_not_run(open_window, work_dir):
    support.collect("touch", work_dir / "ran", result="mailed")
    (work_dir / "ran").unlink()
    window = open_window("mailed")
    steps.wait_for_result(window, "mailed")
    window.key("F5")
    window.label("This command comes from mailed")
    window.key("F5")
    window.label("Check the command")
    assert window.find("text", "Parameters").text == str(work_dir / "ran")
    assert not (work_dir / "ran").exists()

    window.button("Start").click()
    steps.wait_for_result(window, "r000hs")
    assert (work_dir / "ran").exists()
