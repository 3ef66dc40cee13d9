"""Projects keep what the user has, and Configure Analysis says what is wrong as it is typed."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import steps
import support

driver = pytest.importorskip("driver")


@pytest.fixture
def project():
    """With the results r000hs, r001hs and r002hs."""
    folder = steps.make_project(application="true")
    for _ in range(3):
        support.collect("true", result=folder / "r@@@{at}")
    return folder


def test_fields_are_checked_as_they_are_typed(open_window):
    stripped = Path(support.build("split.c", "-g0")).resolve()
    project = steps.make_project()
    window = open_window(project)
    for field, text, note in [
        ("Application", stripped.with_suffix(".c"), "not executable"),
        ("Application", stripped, "Build with -g"),
        ("Working directory", "/no/such", "There is no folder /no/such"),
        ("Sampling interval", "fast", "give a number"),
        ("Parameters", "it's", "is not closed"),
    ]:
        window.find("text", field).fill(text)
        window.label(note)
    window.button("Start").click()
    window.type("mended")
    driver.wait_until(lambda: window.find("text", "Parameters").text == "mended", "the bad field")
    assert not (project / "r000hs").exists()
    window.quit()
    assert "parameters=mended" in (project / "calor.project").read_text()


def test_a_damaged_project_file_is_kept(open_window, project):
    (project / "calor.project").write_text("<<<<<<< HEAD\n")
    window = open_window(project)
    window.label("is damaged")
    window.find("list item", "r002hs")
    window.find("text", "Application").fill("true")
    window.key("F5")
    steps.wait_for_result(window, "r003hs")
    assert (project / "calor.project").read_text() == "<<<<<<< HEAD\n"

    window.key("ctrl+t")
    window.button("Set Aside and Replace").click()
    window.label("The damaged file is now calor.project.old")
    assert (project / "calor.project.old").read_text() == "<<<<<<< HEAD\n"
    assert "application=true" in (project / "calor.project").read_text()


def test_a_project_file_that_is_edited_meanwhile_is_followed(open_window):
    project = steps.make_project(application="true", parameters="old", repaet=5)
    file = project / "calor.project"
    window = open_window(project)
    window.label("ignores them: repaet")
    window.find("text", "Environment").fill("TYPED=here")
    driver.wait_until(lambda: "TYPED=here" in file.read_text(), "the file to be saved")
    file.write_text(file.read_text().replace("=old", "=edited"))
    window.key("F5")
    steps.wait_for_result(window, "r000hs")
    assert "parameters=edited" in file.read_text() and "TYPED=here" in file.read_text()
    assert json.loads((project / "r000hs/manifest.json").read_text())["command"][1:] == ["edited"]


def test_the_navigator_gives_way_in_a_narrow_window(open_window, project):
    def wait_revealed(is_revealed):
        driver.wait_until(lambda: bool(window.find_all("list item", "r000hs")) == is_revealed,
                          "the navigator to " + ("show" if is_revealed else "hide"))

    window = open_window(project)
    wait_revealed(True)
    window.xdotool("getactivewindow", "windowsize", 700, 600)
    wait_revealed(False)
    window.key("F9")
    window.find("list item", "r000hs").click()
    steps.wait_for_result(window, "r000hs")
    wait_revealed(False)
    window.xdotool("getactivewindow", "windowsize", 1200, 700)
    wait_revealed(True)


def test_a_read_only_project_is_explained(open_window, project):
    powerless = []
    if os.geteuid() == 0:
        support.require("setpriv")
        powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    project.chmod(0o555)
    window = open_window(project, launcher=[*powerless, support.CALOR_GUI])
    window.label("is read-only")
    assert not window.button("Start").has_state("sensitive")
    window.find("list item", "r001hs").click()
    steps.wait_for_result(window, "r001hs")


def test_rename_and_trash(open_window, project, home):
    window = open_window(project)
    window.find("list item", "r000hs").click()
    steps.wait_for_result(window, "r000hs")
    window.key("F2")
    window.wait_active("Rename Result")
    window.type("r001hs")
    window.label("This name is taken")
    window.key("ctrl+a")
    steps.answer(window, "Rename Result", "<b>&before")
    steps.wait_for_result(window, "<b>&before")
    assert (project / "<b>&before" / "manifest.json").exists()

    steps.choose(window, "<b>&before", "Move to Trash")
    window.label("<b>&before was moved to the trash")
    window.wait_gone("list item", "<b>&before")
    assert (home / ".local/share/Trash/files/<b>&before/manifest.json").exists()


def test_a_result_that_was_collected_anew_is_loaded_anew(open_window, project):
    window = open_window(project)
    window.find("list item", "r000hs").click()
    steps.wait_for_result(window, "r000hs")
    shutil.rmtree(project / "r000hs")
    support.collect("sh", "-c", "exit 7", result=project / "r000hs", status=4)
    window.label("sh · ").click()
    window.label(re.compile(r"(status|code) 7"))


def test_programs_of_one_name_get_a_project_each(open_window, home):
    (home / "calor-projects").mkdir()
    steps.make_project(home / "calor-projects" / "true", application="/opt/true", parameters="old")
    window = open_window(shutil.which("true"))
    window.wait_active(re.compile(" – true-2 – "))
    assert window.find("text", "Parameters").text == ""


def test_ways_to_compare(open_window, project):
    window = open_window(project / "r002hs", project / "r000hs")
    steps.wait_for_result(window, "r002hs vs r000hs")
    window.quit()

    window = open_window(project)
    steps.choose(window, "r001hs", "Compare with r000hs")
    steps.wait_for_result(window, "r000hs vs r001hs")

    for button, title in (("Swap", "r001hs vs r000hs"),
                          ("Add Result", "r001hs to r002hs (3 results)")):
        window.key("ctrl+d")
        window.wait_active("Compare Results")
        dialog = window.children()[-1]
        dialog.button(button).click()
        dialog.button("Compare").click()
        steps.wait_for_result(window, title)


def test_open_result_and_recent_items(open_window, project, work_dir):
    shutil.move(project / "r000hs", "from afar")
    window = open_window()
    window.button("Open Result").click()
    steps.choose_path(window, "Open Result", work_dir / "from afar")
    steps.wait_for_result(window, "from afar")
    window.key("ctrl+w")
    window.find("list", "Recent").label("from afar").click()
    steps.wait_for_result(window, "from afar")


def test_help_windows(open_window):
    window = open_window()
    window.key("ctrl+question")
    window.label("Start, or run again")
    window.wait_active("Shortcuts")
    window.key("Escape")
    window.wait_active("Calor")
    window.key("F10")
    window.find("menu item", "About Calor").press()
    window.label(re.compile(r"^\d+\.\d+\.\d+$"))


@pytest.mark.parametrize("arguments, status, message", [
    (["r", "--view", "pie"], 1, 'no view "pie"'),
    (["--function", "main"], 1, "need a result"),
    (["r"], 2, "cannot open a display"),
])
def test_usage(desktop, arguments, status, message):
    assert message in support.run(support.CALOR_GUI, *arguments, status=status, env={}).stderr
