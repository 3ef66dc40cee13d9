/* Sends a command to the collector that is writing a result. */
#pragma once

#include <gio/gio.h>

/* `command` is "pause", "resume", "stop", "status" or "mark". Returns the collector's answer, as
 * one line, once the command has taken effect. */
char *calor_control_send(const char *result_dir, const char *command, GError **error);
