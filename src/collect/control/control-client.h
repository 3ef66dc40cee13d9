/* Sends a command to the collector that is writing a result. */
#pragma once

#include <gio/gio.h>

/* `command` is "pause", "resume", "stop", "status" or "mark". Returns the collector's answer, as
 * one line, and then `*fd` is for calor_control_await(). In between, the other ranks can be asked.
 */
char *calor_control_ask(const char *result_dir, const char *command, int *fd, GError **error);
/* Waits until the command has taken effect, and closes `fd`. */
void calor_control_await(int fd);

/* Removes the socket that a killed collector has left, and says whether there was one. From another
 * host, that of a live one looks the same. */
gboolean calor_control_remove_if_dead(const char *result_dir);
