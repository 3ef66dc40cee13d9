"""What a user does with projects and runs, for the tests of the window."""

import re
from pathlib import Path

STARTED = re.compile("^(Profiling|Paused:) ")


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


def wait_for_result(window, name):
    window.wait_active(re.compile(f"^{re.escape(name)} – "))
    window.find("page tab", "Summary")


def choose(window, row, item):
    """Chooses from the menu of a row of the navigator."""
    window.find("list item", row).click(button=3)
    window.find("menu item", item).press()


def cells(window, grid, row):
    """A row of a grid, by column title."""
    table = window.find("tree table", grid)
    values = table.find("table row", row).texts("table cell")
    return dict(zip(table.texts("column header"), values))
