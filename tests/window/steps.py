"""What a user does with projects and runs, for the tests of the window."""

import re
from pathlib import Path

import pytest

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


def choose_path(window, dialog, path):
    """The chooser cannot be accepted until it has checked what was typed."""
    window.wait_active(dialog)
    window.key("ctrl+l")
    window.type(str(path))
    chooser = window.children()[-1]
    select = chooser.button("Select")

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
