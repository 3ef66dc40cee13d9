/* Keeps GTK from losing a click on X11.
 *
 * After a layout, GDK makes up a motion from what the server says of the pointer at that moment.
 * If the button has just gone up, that motion overtakes the release. A gesture takes a motion with
 * no button for a release that it has missed, and starts over. */
#pragma once

/* For every window and popover that is shown from now on. */
void calor_click_guard_install(void);
