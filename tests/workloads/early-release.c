/* Preloaded into the window: the X server says that no button is down, as it does once a release
 * is on its way. */
#define _GNU_SOURCE
#include <X11/extensions/XInput2.h>
#include <dlfcn.h>

Bool XIQueryPointer(Display *display, int deviceid, Window win, Window *root, Window *child,
                    double *root_x, double *root_y, double *win_x, double *win_y,
                    XIButtonState *buttons, XIModifierState *mods, XIGroupState *group)
{
  __typeof__(XIQueryPointer) *ask = dlsym(RTLD_NEXT, "XIQueryPointer");
  Bool is_on_screen =
      ask(display, deviceid, win, root, child, root_x, root_y, win_x, win_y, buttons, mods, group);

  buttons->mask_len = 0;
  return is_on_screen;
}
