/* Takes commands for a running collection through a socket in its result directory, from the user
 * who started it and from root. It never blocks. */
#pragma once

#include <gio/gio.h>

typedef struct CalorControlServer CalorControlServer;

typedef struct {
  char *text; /* the server frees it */
  gboolean is_refusal;
  gboolean holds_client; /* which then returns only when the server is freed */
} CalorControlAnswer;

typedef CalorControlAnswer (*CalorControlFunc)(const char *command, gpointer user_data);

CalorControlServer *calor_control_server_new(const char *result_dir, GError **error);
/* Removes the socket. */
void calor_control_server_free(CalorControlServer *server);

/* Polls readable when there is something to serve. */
int calor_control_server_fd(const CalorControlServer *server);
void calor_control_server_serve(CalorControlServer *server, CalorControlFunc func,
                                gpointer user_data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorControlServer, calor_control_server_free)
