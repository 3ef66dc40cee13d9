"""The custom analysis, and its list of events."""

import re

import steps
import support


def test_choosing_events_and_collecting_them(open_window, hw):
    program = steps.build("events.c")
    project = steps.make_project(application=program, parameters="faults", analysis="runsa",
                                 **{"knob.event-config": "major-faults:sa=1,cpu-migrations"})
    window = open_window(project)
    window.button("Choose Events").press()
    window.wait_active("Choose Events")
    window.find("check box", "context-switches")
    for search in ("MIGRATIONS another", "page-faults page"):
        window.type(search)
        window.find("label", "1 event")
        window.key("Return")
    window.key("Escape")
    window.wait_active(re.compile("Calor$"))
    window.label("event-config=major-faults:sa=1,page-faults ")

    window.key("F5")
    steps.wait_for_result(window, "r000runsa")
    table = support.report("hw-events", "-inline-mode", "off", result=project / "r000runsa")["rows"]
    assert support.total(table, "Hardware Event Count:page-faults",
                         Function="touch_many") == support.close(6000)
