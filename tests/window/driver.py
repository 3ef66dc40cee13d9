"""Drives the real window: AT-SPI reads it, and xdotool gives real clicks, drags and keys.

    window = open_window("r", "--view", "bottom-up")     # the fixture of conftest.py
    grid = window.find("tree table", "Bottom-up")        # waits until it shows
    grid.find("table row", re.compile("^mat")).click(count=2)
    window.key("alt+Left")
    wait_until(lambda: "main" in grid.texts(), "the caller")

A name is a whole string or a regular expression. Only widgets that are showing are found.
"""

import contextlib
import functools
import math
import os
import re
import subprocess
import time
from pathlib import Path

from atspi import IN_WINDOW, Bus, BusError, role_name, state_bit

PROGRAMS = ("Xvfb", "dbus-daemon", "gdbus", "openbox", "xdotool")
LEAF_ROLES = ("image", "label", "separator", "table cell")
SANITIZER_VARIABLES = ("ASAN_OPTIONS", "G_SLICE", "UBSAN_OPTIONS")
TIMEOUT_S = 120
# GTK times a double click by its own clock, which runs on while a busy machine holds it up.
DOUBLE_CLICK_S = 2
DOUBLE_CLICK_PX = 10
FRAME_S = 0.02
LONGEST_WORK_S = 10


def wait_until(condition, what, timeout=TIMEOUT_S):
    """Returns the first true value of `condition`. `what` is a text, or gives one."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if value := condition():
                return value
        except BusError:
            pass  # The widget went away while it was being read.
        assert time.monotonic() < deadline, \
            f"waited {timeout} s for {what() if callable(what) else what}"
        time.sleep(0.1)


def matches(wanted, text):
    return wanted is None or (wanted == text if isinstance(wanted, str) else wanted.search(text))


def plain_name(name):
    """GTK 4.8 names some widgets twice, as in "_Cancel Cancel"."""
    middle = len(name) // 2
    first = name[:middle] if len(name) % 2 else name[:middle].replace("_", "", 1)
    return first if first and name[middle:] == f" {first}" else name


def shown(entries, bus):
    """GTK 4.8 has no "showing" state, but a widget that is not mapped contains no point."""
    roles = bus.ask_each([widget.address for _, widget in entries], "Accessible.GetRole")
    for (_, widget), role in zip(entries, roles):
        widget.role = role_name(role)
    holders = [widget for _, widget in entries if widget.role not in LEAF_ROLES]
    # A page of a stack is no widget, and has no extents.
    boxes = bus.ask([(widget.address, "Component.GetExtents", IN_WINDOW) for widget in holders],
                    may_fail=True)
    sized = [(widget, box) for widget, box in zip(holders, boxes) if box]
    answers = bus.ask([(widget.address, "Component.Contains", x + width // 2, y + height // 2,
                        IN_WINDOW) for widget, (x, y, width, height) in sized])
    hidden = {widget for (widget, _), is_mapped in zip(sized, answers) if not is_mapped}
    return [entry for entry in entries if entry[1] not in hidden and entry[1].role != "scroll bar"]


class Desktop:
    """A private X server with a window manager and a session bus."""

    def __init__(self, folder, size=(1280, 720)):
        self.processes = []
        self.env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(folder),
                    "XDG_RUNTIME_DIR": str(folder)}
        self.env |= {name: os.environ[name] for name in SANITIZER_VARIABLES if name in os.environ}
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
            self.bus = Bus(answer.split("'")[1])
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
    """`address` is its bus name and object path. Its name and state are read anew each time."""

    def __init__(self, window, address, top=None):
        self.window, self.address = window, address
        self.top = top or self
        self.find_again = None

    def ask(self, method, *arguments):
        return self.window.desktop.bus.ask([(self.address, method, *arguments)])[0]

    def read(self, interface, name):
        return self.ask("Properties.Get", f"org.a11y.atspi.{interface}", name)

    @functools.cached_property
    def role(self):
        return role_name(self.ask("Accessible.GetRole"))

    @property
    def name(self):
        return plain_name(self.read("Accessible", "Name"))

    @property
    def text(self):
        """What an entry or a text view holds."""
        return self.ask("Text.GetText", 0, self.read("Text", "CharacterCount"))

    def has_state(self, name):
        """Such as "sensitive", "focused", "checked" or "selected"."""
        return bool(self.ask("Accessible.GetState")[0] & state_bit(name))

    def adopt(self, address):
        return Widget(self.window, address, None if self is self.window else self.top)

    def children(self):
        return [self.adopt(address) for address in self.ask("Accessible.GetChildren")]

    def outline(self):
        """(widget, its name, its depth) for each descendant that shows, in the order of the tree.

        It asks about a whole level at once: one question at a time takes seconds on a busy machine.
        """
        bus, found, level = self.window.desktop.bus, [], [((), self)]
        while level:
            broods = bus.ask_each([widget.address for _, widget in level], "Accessible.GetChildren")
            level = shown([(place + (i,), parent.adopt(address))
                           for (place, parent), brood in zip(level, broods)
                           for i, address in enumerate(brood)], bus)
            names = bus.ask_each([widget.address for _, widget in level], "Properties.Get",
                                 "org.a11y.atspi.Accessible", "Name")
            found += [(place, widget, name) for (place, widget), name in zip(level, names)]
            level = [entry for entry, name in zip(level, names)
                     if entry[1].role not in LEAF_ROLES or name in ("", "GtkFlowBoxChild")]
        return [(widget, plain_name(name), len(place))
                for place, widget, name in sorted(found, key=lambda entry: entry[0])]

    def matching(self, role, name):
        return (widget for widget, its_name, _ in self.outline()
                if matches(role, widget.role) and matches(name, its_name))

    def find_all(self, role=None, name=None):
        """What is there now, with no wait."""
        return wait_until(lambda: [list(self.matching(role, name))], "a quiet window")[0]

    def find(self, role=None, name=None, timeout=TIMEOUT_S):
        def first():
            self.window.check_alive()
            return next(self.matching(role, name), None)

        found = wait_until(first, lambda: f"{role} {name!r} in\n{self.dump()}", timeout)
        if role == "table row":
            found.find_again = lambda: self.find(role, name, timeout)
        return found

    def wait_gone(self, role=None, name=None):
        wait_until(lambda: not self.find_all(role, name), f"the end of {role} {name!r}")

    def button(self, name):
        return self.find(re.compile("^(push|toggle) button$"), name)

    def label(self, text):
        """The first label that contains a text or matches an expression."""
        return self.find("label", re.compile(re.escape(text)) if isinstance(text, str) else text)

    def texts(self, role="label"):
        outline = wait_until(lambda: [self.outline()], "a quiet window")[0]
        return [name for widget, name, _ in outline if widget.role == role]

    def dump(self):
        """The named widgets, as text."""
        outline = wait_until(lambda: [self.outline()], "a quiet window")[0]
        return "".join(f"{' ' * depth}{widget.role}: {name[:200]}\n"
                       for widget, name, depth in outline
                       if name and not re.fullmatch(r"(Adw|Calor|Gtk)[A-Z]\w+", name))

    def box(self):
        """x, y, width and height on the screen. GTK knows only the place within a window."""
        _, _, outer_width, outer_height = self.top.ask("Component.GetExtents", IN_WINDOW)
        left, top, width, height = self.ask("Component.GetExtents", IN_WINDOW)
        x, y, framed_width, framed_height = self.window.active_box()
        return (x + (framed_width - outer_width) // 2 + left,
                y + (framed_height - outer_height) // 2 + top, width, height)

    def point(self, x=0.5, y=0.5):
        """Fractions of its size, once it has stopped moving."""
        boxes = [None]

        def settled():
            boxes.append(self.box())
            return boxes[-1] == boxes[-2] and boxes[-1][2] > 0

        self.window.rest()
        # A table has widgets for places, and an answer may have put another row in this one.
        if self.find_again:
            self.address = self.find_again().address
        wait_until(settled, f"{self.name} to be laid out")
        left, top, width, height = boxes[-1]
        return int(left + x * width), int(top + y * height)

    def click(self, x=0.5, y=0.5, button=1, count=1):
        with self.window.one_click(self.point(x, y)) as point:
            self.window.xdotool("mousemove", *point)
            self.window.rest()  # A jump may land on a tooltip, which takes clicks until it goes.
            self.window.xdotool("click", "--repeat", count, "--delay", 60, button)

    @contextlib.contextmanager
    def held(self, point=None):
        """A click whose button is down for as long as the block takes."""
        with self.window.one_click(point or self.point()) as point:
            self.window.xdotool("mousemove", *point)
            self.window.rest()
            self.window.xdotool("mousedown", 1)
            self.window.rest()
            try:
                yield
            finally:
                self.window.xdotool("mouseup", 1)

    def drag(self, start, end):
        """From one pair of fractions to another."""
        middle = [(a + b) / 2 for a, b in zip(start, end)]
        self.window.xdotool("mousemove", *self.point(*start))
        self.window.rest()
        self.window.xdotool("mousedown", 1, "sleep", 0.1,
                            "mousemove", *self.point(*middle), "sleep", 0.1,
                            "mousemove", *self.point(*end), "sleep", 0.1, "mouseup", 1)

    def press(self):
        """Its first action, with no pointer: for what is in a popover or scrolled out of sight."""
        assert self.ask("Action.DoAction", 0)

    def fill(self, text):
        """Replaces an entry's text, with no keys."""
        assert self.ask("EditableText.SetTextContents", str(text))


class Window(Widget):
    """One calor-gui process with all its dialogs. A GTK critical ends it and fails the test."""

    def __init__(self, desktop, command, home, env=()):
        self.desktop = desktop
        self.log = Path(home) / "calor-gui.log"
        self.env = {**desktop.env, "HOME": str(home), "G_DEBUG": "fatal-criticals", **dict(env)}
        settings = Path(home) / ".config" / "gtk-4.0" / "settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
                            "gtk-font-name=Cantarell 11\n"
                            f"gtk-double-click-time={DOUBLE_CLICK_S * 1000}\n")
        self.last_click = None
        with self.log.open("w") as log:
            self.process = subprocess.Popen([str(word) for word in command], env=self.env,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        super().__init__(self, None)

    def wait_shown(self):
        def application():
            self.check_alive()
            return self.desktop.bus.find_application(self.process.pid)

        self.address = wait_until(application, "calor-gui on the accessibility bus")
        self.wait_active(re.compile(""))
        return self

    def check_alive(self):
        assert self.process.poll() is None, \
            f"calor-gui ended with {self.process.returncode}:\n{self.log.read_text()}"

    def xdotool(self, *words):
        return self.desktop.run("xdotool", *words)

    def is_working(self):
        """A thread that waits for a CPU counts, so this holds on a busy machine too. So does the
        window manager, which holds each click for a moment and lets keys overtake it."""
        threads = (stat for process in (*self.desktop.processes, self.process)
                   for stat in Path(f"/proc/{process.pid}/task").glob("*/stat"))
        with contextlib.suppress(OSError):
            return any(stat.read_text().rpartition(") ")[2][0] in "RD" for stat in threads)
        return True

    def rest(self):
        """Lets the window finish before the next step, as a user does, unless it never rests."""
        deadline, n_looks = time.monotonic() + LONGEST_WORK_S, 0
        while n_looks < 2 and time.monotonic() < deadline:
            time.sleep(FRAME_S)
            n_looks = 0 if self.is_working() else n_looks + 1

    @contextlib.contextmanager
    def one_click(self, point):
        """Keeps a click from counting as the second of the one before."""
        if self.last_click and math.dist(point, self.last_click[0]) <= DOUBLE_CLICK_PX:
            time.sleep(max(self.last_click[1] + 1.25 * DOUBLE_CLICK_S - time.monotonic(), 0))
        yield point
        self.last_click = point, time.monotonic()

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
        return self.box_of("getactivewindow", "getwindowgeometry", "--shell")

    def box_of(self, *command):
        values = dict(line.split("=") for line in self.xdotool(*command).split())
        return [int(values[key]) for key in ("X", "Y", "WIDTH", "HEIGHT")]

    def popover_point(self, y=0.5):
        """In the one that is open. GTK gives wrong places for the widgets in there."""
        def others():
            shown = self.xdotool("search", "--onlyvisible", "--pid", self.process.pid).split()
            return set(shown) - set(self.xdotool("getactivewindow").split())

        self.rest()
        popover, = wait_until(others, "a popover")
        left, top, width, height = self.box_of("getwindowgeometry", "--shell", popover)
        return left + width // 2, int(top + y * height)

    def key(self, *keys):
        """As xdotool names them: "ctrl+f", "Return"."""
        self.rest()
        self.xdotool("key", *keys)

    def type(self, text):
        self.rest()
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
