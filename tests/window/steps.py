"""What a user does with projects and runs, for the tests of the window."""

import re
from pathlib import Path

import pytest

import support

driver = pytest.importorskip("driver")


def make_project(name="project", **settings):
    """A project as the window would save it. working_dir=X stands for the key working-dir."""
    folder = Path(name).resolve()
    folder.mkdir()
    lines = [f"{key.replace('_', '-')}={value}" for key, value in settings.items()]
    (folder / "calor.project").write_text("\n".join(["[Project]", "format=1", "[Run]", *lines, ""]))
    return folder


def answer(window, dialog, text):
    """Types into the field that a dialog starts in, and accepts."""
    window.wait_active(dialog)
    window.type(text)
    window.key("Return")
    window.wait_active(re.compile("Calor$"))


def choose_path(window, dialog, path, button="Select"):
    window.wait_active(dialog)
    window.key("ctrl+l" if button == "Select" else "ctrl+a")
    window.type(str(path))
    accept_path(window, dialog, button)


def accept_path(window, dialog, button):
    """The chooser cannot be accepted until it has read its folder and checked the name."""
    window.wait_active(dialog)
    chooser = window.children()[-1]
    select = chooser.button(button)

    def accepted():
        if chooser.address not in [child.address for child in window.children()]:
            return True
        select.ask("Action.DoAction", 0)

    driver.wait_until(accepted, f"{dialog} to close")
    window.wait_active(re.compile("Calor$"))


def wait_for_result(window, name):
    window.wait_active(re.compile(f"^{re.escape(name)} – "))
    window.find("page tab", "Summary")


def choose(window, row, item):
    """Chooses from the menu of a row of the navigator."""
    window.find("list item", row).click(button=3)
    window.find("menu item", item).press()


def cells(window, grid, row):
    return window.find("tree table", grid).find("table row", row).texts("table cell")


def build(*arguments, **keywords):
    return Path(support.build(*arguments, **keywords)).resolve()


def select(window, chooser, position):
    """Chooses from a drop-down list of Configure Analysis."""
    window.find("combo box", chooser).click()
    window.key("Home", *["Down"] * position, "Return")


def from_main_menu(window, item):
    window.key("F10")
    window.find("menu item", item).press()


def wait_for_output(window, pattern):
    view = window.find("text", "Output")
    return driver.wait_until(lambda: re.search(pattern, view.text), f"the output {pattern}")


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(") ")[2][0] != "Z"


def first_row(window):
    """Of Bottom-up, once it is selected: its widget, and its cells by column title."""
    def selected():
        header, *rows = window.find("tree table", "Bottom-up").children()
        return rows and rows[0].has_state("selected") and (header, rows[0])

    header, row = driver.wait_until(selected, "the first row to be selected")
    titles = [title.name for title in header.children()]
    return row, dict(zip(["Name", *titles[1:]], row.texts("table cell")))


def wait_first_row(window, cells):
    driver.wait_until(lambda: cells.items() <= first_row(window)[1].items(),
                      lambda: f"{cells}, and not {first_row(window)[1]}")
    return first_row(window)[0]


def open_timeline(window):
    """Its hint shows once it has its lanes."""
    window.key("alt+6")
    window.label("Drag to select")


def go_to_last_thread(window):
    """Below it, there may be a lane for CPU time that no thread accounts for."""
    window.key("ctrl+End")
    if window.label(re.compile(r"^(\[Unknown\]|.* \(TID: \d+\)) · ")).name.startswith("[Unknown]"):
        window.key("Up")


def describe_whole_lane(window, *keys):
    """Goes to a lane of the timeline, and selects all of the run's time."""
    open_timeline(window)
    window.key(*keys, "Home", "shift+End")
