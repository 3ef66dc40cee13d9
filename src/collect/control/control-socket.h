/* What the two ends of -command share. A client sends one command's name as a packet, and gets one
 * packet back: a mark for success or refusal, and a line of text. */
#pragma once

#include <glib.h>
#include <sys/socket.h>

#define CALOR_CONTROL_SOCKET_NAME "control.sock"

enum {
  CALOR_CONTROL_MAX_PACKET = 512,
  CALOR_CONTROL_DONE = '+',
  CALOR_CONTROL_REFUSED = '-',
};

typedef enum {
  CALOR_CONTROL_BIND,
  CALOR_CONTROL_CONNECT,
} CalorControlRole;

/* Returns a non-blocking socket for a result directory of any path length, or -1 with errno. */
int calor_control_socket_open(const char *result_dir, CalorControlRole role);
