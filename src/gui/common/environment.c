#include "environment.h"

#include <gtk/gtk.h>

static GStrv user_environment;

/* A session with no seat, as over VNC or SSH, draws without the GPU even if the host has one. */
static gboolean has_gpu(void)
{
  return (g_getenv("WAYLAND_DISPLAY") || g_getenv("XDG_SEAT")
          || g_strcmp0(g_getenv("XDG_SESSION_TYPE"), "x11") == 0)
         && g_file_test("/dev/dri/renderD128", G_FILE_TEST_EXISTS);
}

void calor_environment_prepare(void)
{
  /* These tell of the window's launch, and are wrong for any other program. */
  static const char *const launch_variables[] = {
    "DESKTOP_STARTUP_ID",
    "GIO_LAUNCHED_DESKTOP_FILE",
    "GIO_LAUNCHED_DESKTOP_FILE_PID",
    "XDG_ACTIVATION_TOKEN",
  };

  user_environment = g_get_environ();
  for (guint i = 0; i < G_N_ELEMENTS(launch_variables); i++)
    user_environment = g_environ_unsetenv(user_environment, launch_variables[i]);

  /* GL in software takes several times as long to start, and GDK loads it whatever the renderer. */
  if (!g_getenv("GSK_RENDERER") && !has_gpu()) {
    g_setenv("GSK_RENDERER", "cairo", TRUE);
    if (gtk_check_version(4, 16, 0))
      g_setenv("GDK_DEBUG", "gl-disable", FALSE);
    else
      g_setenv("GDK_DISABLE", "gl,vulkan", FALSE);
  }
}

char **calor_environment_of_user(void)
{
  return user_environment;
}
