"""Drives the real window: AT-SPI reads it, and xdotool gives real clicks, drags and keys.

    window = open_window("r", "--view", "bottom-up")     # the fixture of conftest.py
    grid = window.find("tree table", "Bottom-up")        # waits until it shows
    grid.find("table row", re.compile("^mat")).click(count=2)
    window.key("alt+Left")
    wait_until(lambda: "main" in grid.texts(), "the caller")

A name is a whole string or a regular expression. Only widgets that are showing are found.
"""

import functools
import os
import re
import subprocess
import time
from pathlib import Path

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, GLib  # noqa: E402

PROGRAMS = ("Xvfb", "dbus-daemon", "gdbus", "openbox", "xdotool")
TIMEOUT_S = 40


def wait_until(condition, what, timeout=TIMEOUT_S):
    """Returns the first true value of `condition`. `what` is a text, or gives one."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if value := condition():
                return value
        except GLib.Error:
            pass  # The widget went away while it was being read.
        assert time.monotonic() < deadline, \
            f"waited {timeout} s for {what() if callable(what) else what}"
        time.sleep(0.1)


def matches(wanted, text):
    return wanted is None or (wanted == text if isinstance(wanted, str) else wanted.search(text))


class Desktop:
    """A private X server with a window manager and a session bus. A process can have only one."""

    def __init__(self, folder, size=(1280, 720)):
        self.processes = []
        self.env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(folder),
                    "XDG_RUNTIME_DIR": str(folder)}
        try:
            self.env["DISPLAY"] = ":" + self.start(
                "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
                "%dx%dx24" % size).stdout.readline().strip()
            self.start("openbox", "--startup", "echo ready").stdout.readline()
            self.env["DBUS_SESSION_BUS_ADDRESS"] = self.start(
                "dbus-daemon", "--session", "--nofork", "--print-address").stdout.readline().strip()
            answer = self.run("gdbus", "call", "--session", "--dest", "org.a11y.Bus",
                              "--object-path", "/org/a11y/bus", "--method",
                              "org.a11y.Bus.GetAddress")
            os.environ["AT_SPI_BUS_ADDRESS"] = answer.split("'")[1]
            Atspi.init()
            Atspi.set_timeout(15000, 15000)
        except BaseException:
            self.close()
            raise

    def start(self, *command):
        self.processes.append(subprocess.Popen(
            command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
        return self.processes[-1]

    def run(self, *command):
        return subprocess.run([str(word) for word in command], env=self.env, check=True,
                              capture_output=True, text=True, timeout=TIMEOUT_S).stdout

    def close(self):
        for process in reversed(self.processes):
            process.terminate()
            process.communicate()


class Widget:
    def __init__(self, window, accessible):
        self.window, self.accessible = window, accessible

    @functools.cached_property
    def role(self):
        return self.accessible.get_role_name()

    @property
    def name(self):
        """GTK 4.8 names some widgets twice, as in "_Cancel Cancel"; this is "Cancel"."""
        self.accessible.clear_cache()
        name = self.accessible.get_name() or ""
        first, second = name[:len(name) // 2].replace("_", "", len(name) % 2 == 0), \
            name[len(name) // 2 + 1:]
        return second if second and first == second else name

    @property
    def text(self):
        """What an entry or a text view holds."""
        return Atspi.Text.get_text(self.accessible, 0,
                                   Atspi.Text.get_character_count(self.accessible))

    def has_state(self, name):
        """Such as "sensitive", "focused", "checked" or "selected"."""
        self.accessible.clear_cache()
        return self.accessible.get_state_set().contains(getattr(Atspi.StateType, name.upper()))

    def children(self):
        self.accessible.clear_cache()
        found = (self.accessible.get_child_at_index(i)
                 for i in range(self.accessible.get_child_count()))
        return [Widget(self.window, child) for child in found if child]

    def is_shown(self):
        """GTK 4.8 has no "showing" state, but a widget that is not mapped contains no point."""
        role = self.role
        if role in ("label", "table cell") or "Component" not in self.accessible.get_interfaces():
            return True
        if role == "scroll bar":
            return False
        box = self.accessible.get_extents(Atspi.CoordType.WINDOW)
        return self.accessible.contains(box.x + box.width // 2, box.y + box.height // 2,
                                        Atspi.CoordType.WINDOW)

    def shown_children(self):
        return (child for child in self.children() if child.is_shown())

    def descendants(self):
        for child in self.shown_children():
            yield child
            yield from child.descendants()

    def matching(self, role, name):
        return (widget for widget in self.descendants()
                if matches(role, widget.role) and matches(name, widget.name))

    def find_all(self, role=None, name=None):
        """What is there now, with no wait."""
        return wait_until(lambda: [list(self.matching(role, name))], "a quiet window")[0]

    def find(self, role=None, name=None, timeout=TIMEOUT_S):
        def first():
            self.window.check_alive()
            return next(self.matching(role, name), None)

        return wait_until(first, lambda: f"{role} {name!r} in\n{self.dump()}", timeout)

    def wait_gone(self, role=None, name=None):
        wait_until(lambda: not self.find_all(role, name), f"the end of {role} {name!r}")

    def button(self, name):
        return self.find(re.compile("^(push|toggle) button$"), name)

    def label(self, text):
        """The first label that contains a text or matches an expression."""
        return self.find("label", re.compile(re.escape(text)) if isinstance(text, str) else text)

    def texts(self, role="label"):
        return [widget.name for widget in self.find_all(role)]

    def dump(self, depth=0):
        """The named widgets, as an outline."""
        name = self.name
        is_named = bool(name) and not re.fullmatch(r"(Adw|Calor|Gtk)[A-Z]\w+", name)
        line = f"{'  ' * depth}{self.role}: {name[:100]}\n" if is_named else ""
        return line + "".join(child.dump(depth + is_named) for child in self.shown_children())

    def box(self):
        """x, y, width and height on the screen. GTK knows only the place within a window."""
        top = self.accessible
        while top.get_parent().get_role_name() != "application":
            top = top.get_parent()
        outer = top.get_extents(Atspi.CoordType.WINDOW)
        inner = self.accessible.get_extents(Atspi.CoordType.WINDOW)
        x, y, width, height = self.window.active_box()
        return (x + (width - outer.width) // 2 + inner.x,
                y + (height - outer.height) // 2 + inner.y, inner.width, inner.height)

    def point(self, x=0.5, y=0.5):
        """Fractions of its size, once it has stopped moving."""
        boxes = [None]

        def settled():
            boxes.append(self.box())
            return boxes[-1] == boxes[-2] and boxes[-1][2] > 0

        wait_until(settled, f"{self.name} to be laid out")
        left, top, width, height = boxes[-1]
        return int(left + x * width), int(top + y * height)

    def click(self, x=0.5, y=0.5, button=1, count=1):
        self.window.xdotool("mousemove", *self.point(x, y), "sleep", 0.05,
                            "click", "--repeat", count, "--delay", 60, button)

    def drag(self, start, end):
        """From one pair of fractions to another."""
        middle = [(a + b) / 2 for a, b in zip(start, end)]
        self.window.xdotool("mousemove", *self.point(*start), "mousedown", 1, "sleep", 0.1,
                            "mousemove", *self.point(*middle), "sleep", 0.1,
                            "mousemove", *self.point(*end), "sleep", 0.1, "mouseup", 1)

    def press(self):
        """Its first action, with no pointer: for what is in a popover or scrolled out of sight."""
        assert self.accessible.do_action(0)

    def fill(self, text):
        """Replaces an entry's text, with no keys."""
        assert self.accessible.set_text_contents(str(text))


class Window(Widget):
    """One calor-gui process with all its dialogs. A GTK critical ends it and fails the test."""

    def __init__(self, desktop, command, home, env=()):
        self.desktop = desktop
        self.log = Path(home) / "calor-gui.log"
        self.env = {**desktop.env, "HOME": str(home), "G_DEBUG": "fatal-criticals", **dict(env)}
        settings = Path(home) / ".config" / "gtk-4.0" / "settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
                            "gtk-font-name=Cantarell 11\n")
        with self.log.open("w") as log:
            self.process = subprocess.Popen([str(word) for word in command], env=self.env,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        super().__init__(self, None)

    def wait_shown(self):
        def application():
            self.check_alive()
            return next((child for child in Widget(self, Atspi.get_desktop(0)).children()
                         if child.accessible.get_process_id() == self.process.pid), None)

        self.accessible = wait_until(application, "calor-gui on the accessibility bus").accessible
        self.wait_active(re.compile(""))
        return self

    def check_alive(self):
        assert self.process.poll() is None, \
            f"calor-gui ended with {self.process.returncode}:\n{self.log.read_text()}"

    def xdotool(self, *words):
        return self.desktop.run("xdotool", *words)

    def wait_active(self, title):
        """Waits until the window or dialog with this title has the keyboard."""
        def is_active():
            self.check_alive()
            try:
                pid, name = self.xdotool("getactivewindow", "getwindowpid",
                                         "getwindowname").split("\n")[:2]
            except subprocess.CalledProcessError:
                return False
            return int(pid) == self.process.pid and matches(title, name)

        wait_until(is_active, f"the window {title!r}")

    def active_box(self):
        self.wait_active(None)
        lines = self.xdotool("getactivewindow", "getwindowgeometry", "--shell").split()
        values = dict(line.split("=") for line in lines)
        return [int(values[key]) for key in ("X", "Y", "WIDTH", "HEIGHT")]

    def key(self, *keys):
        """As xdotool names them: "ctrl+f", "Return"."""
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--delay", 5, "--", text)

    def screenshot(self, path):
        self.desktop.run("import", "-window", "root", Path(path).resolve())

    def wait_ended(self):
        assert self.process.wait(TIMEOUT_S) == 0, self.log.read_text()

    def quit(self):
        self.key("ctrl+q")
        self.wait_ended()

    def close(self):
        """Ends it if it still runs, and fails if it had crashed."""
        status = self.process.poll()
        self.process.kill()
        self.process.wait()
        assert status in (None, 0), f"calor-gui ended with {status}:\n{self.log.read_text()}"
