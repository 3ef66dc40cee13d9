"""The window when it is killed, when its disk is full, and with what comes from somebody else."""

import collections
import configparser
import contextlib
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import steps
import support
from moments import RESULT_ENTRIES, moments, read_or_refusal

driver = pytest.importorskip("driver")

DEFERRED = ["-finalization-mode", "deferred"]


def processes_naming(path):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [file.parent.name] * (bytes(path) in file.read_bytes())
    return found


def saved_parameters(project):
    file = configparser.ConfigParser()
    file.read_string((project / "calor.project").read_text())
    return file["Run"]["parameters"]


def test_a_killed_window(desktop, home, work_dir):
    """While it starts, finalizes what it opens, saves a project, and starts or watches a run."""
    program, outcomes = steps.build("steady.c"), collections.Counter()
    support.collect(program, 0.05, result="deferred", options=DEFERRED, status=4)
    analyses = ["hotspots", "threading", "io", "memory-consumption", "hpc-performance"]
    start_s = 0
    for number, fraction in moments("window"):
        project = steps.make_project(f"project{number}", application=program, parameters="60",
                                     analysis=analyses[number % len(analyses)])
        is_opening = number % 4 == 3
        opened = shutil.copytree("deferred", project / "r000hs") if is_opening else project
        began = time.monotonic()
        window = driver.Window(desktop, [support.CALOR_GUI, opened], home)
        try:
            if not is_opening:
                window.wait_shown()
                start_s = time.monotonic() - began
                window.find("text", "Parameters").fill("61")
                window.key("F5")
            time.sleep(fraction * start_s if is_opening else fraction**3)
        finally:
            window.close()
        driver.wait_until(lambda: not processes_naming(work_dir), "the end of the run")

        assert saved_parameters(project) in ("60", "61")
        for result in project.glob("r*"):
            assert read_or_refusal(result) and set(os.listdir(result)) <= RESULT_ENTRIES
            assert json.loads((result / "manifest.json").read_text())["complete"]
        outcomes["opened" if is_opening else "whole" if list(project.glob("r*")) else "no run"] += 1
    print(dict(outcomes))


def test_a_project_on_a_full_disk(open_window, disk, work_dir):
    project = steps.make_project(application="true", parameters="old")
    project = Path(shutil.copytree(project, disk.path / "project"))
    disk.leave(0)
    window = open_window(work_dir / "disk" / "project", launcher=[*disk.enter, support.CALOR_GUI])
    window.find("text", "Parameters").fill("new")
    window.label(re.compile("Changes are not saved.*No space left"))
    window.key("F5")
    window.label(re.compile("No space left.*make room"))
    assert os.listdir(project) == ["calor.project"] and saved_parameters(project) == "old"

    disk.leave(1000)
    window.key("F5")
    steps.wait_for_result(window, "r000hs")


def test_a_result_that_is_still_written(open_window):
    command = [support.CALOR, "-collect", "threading", "-r", "r", steps.build("steady.c"), "600"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as job:
        try:
            job.stderr.readline()
            driver.wait_until(lambda: "work" in support.calor(
                "-report", "hotspots", "-r", "r", status=None).stdout, "the first symbols")
            window = open_window("r")
            steps.wait_for_result(window, "r")
            window.label("still going on")
            window.find(None, re.compile("^work"))
        finally:
            job.terminate()
            job.communicate()
    assert not [text for text in support.summary()["warnings"] if "cut short" in text]


def test_opening_a_copy_puts_no_file_of_the_reader_into_it(open_window):
    support.collect(steps.build("burn.c"), 0.2, result="sent", options=DEFERRED)
    window = open_window(shutil.copytree("sent", "mailed"))
    steps.wait_for_result(window, "mailed")
    window.find(None, re.compile("^burn"))
    assert Path("mailed/symbols").exists() and not Path("mailed/sources").exists()


def test_a_job_of_somebody_else_is_followed_only_on_request(open_window, work_dir):
    support.collect("true", result="mailed")
    Path("mailed.calor-batch").write_text(
        "[Batch Job]\nSystem=ssh:theirs.invalid\nId=12\nSubmitted=then\nResult=/r\nOutput=/o\n"
        "Detail=\nState=running\n")
    Path("bin").mkdir()
    Path("bin/ssh").write_text(f"#!/bin/sh\ntouch {work_dir}/asked\nexit 255\n")
    Path("bin/ssh").chmod(0o755)
    window = open_window("mailed", env={"PATH": f"{work_dir}/bin:{os.environ['PATH']}"})
    window.label("Follow Job 12?")
    window.label("theirs.invalid")
    assert not Path("asked").exists()
    window.button("Follow").click()
    window.label("No News of Job 12")
    assert Path("asked").exists()
