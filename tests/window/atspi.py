"""Asks the accessibility bus many questions at once."""

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, Gio, GLib  # noqa: E402

BusError = GLib.Error
IN_WINDOW = 1

REGISTRY = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus")
INTERFACES = {"DBus": "org.freedesktop.DBus", "Properties": "org.freedesktop.DBus.Properties"}
SIGNATURES = {"Contains": "(iiu)", "DoAction": "(i)", "Get": "(ss)", "GetExtents": "(u)",
              "GetConnectionUnixProcessID": "(s)", "GetText": "(ii)", "SetTextContents": "(s)"}
TIMEOUT_MS = 20000


def role_name(number):
    return Atspi.role_get_name(number)


def state_bit(name):
    return 1 << int(getattr(Atspi.StateType, name.upper()))


class Bus:
    def __init__(self, address):
        flags = Gio.DBusConnectionFlags
        self.connection = Gio.DBusConnection.new_for_address_sync(
            address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION)

    def ask(self, questions, may_fail=False):
        """A question is an address, a method such as "Text.GetText", and its arguments.

        With `may_fail`, the answer to one that fails is None.
        """
        results = {}
        for i, (address, method, *arguments) in enumerate(questions):
            interface, name = method.split(".")
            self.connection.call(
                *address, INTERFACES.get(interface, f"org.a11y.atspi.{interface}"), name,
                GLib.Variant(SIGNATURES[name], tuple(arguments)) if arguments else None, None,
                Gio.DBusCallFlags.NONE, TIMEOUT_MS, None,
                lambda _, result, i: results.update({i: result}), i)
        while len(results) < len(questions):
            GLib.MainContext.default().iteration(True)
        return [self.finish(results[i], may_fail) for i in range(len(questions))]

    def finish(self, result, may_fail):
        try:
            return self.connection.call_finish(result).get_child_value(0).unpack()
        except BusError:
            if not may_fail:
                raise
            return None

    def ask_each(self, addresses, method, *arguments):
        return self.ask([(address, method, *arguments) for address in addresses])

    def find_application(self, pid):
        addresses = self.ask_each([REGISTRY], "Accessible.GetChildren")[0]
        pids = self.ask([(DAEMON, "DBus.GetConnectionUnixProcessID", name)
                         for name, _ in addresses], may_fail=True)
        return dict(zip(pids, addresses)).get(pid)
