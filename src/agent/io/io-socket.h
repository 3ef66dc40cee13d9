/* Names a socket by its protocol and its ends. A client's port is left out, so that the connections
 * to one service share a row, and two runs have the same rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

enum {
  CALOR_IO_SOCKET_NAME_SIZE = 160,
};

/* What the call at hand says of a socket; it may be nothing. */
typedef struct {
  bool is_accepted;
  const struct sockaddr *peer; /* that it is about to be connected to */
  socklen_t peer_size;
} CalorIoSocketEnds;

typedef struct {
  size_t length;
  bool has_address; /* else the name is the protocol alone */
  bool is_final;    /* else it may yet be bound or connected */
} CalorIoSocketName;

CalorIoSocketName calor_io_socket_name(int fd, const CalorIoSocketEnds *known,
                                       char name[CALOR_IO_SOCKET_NAME_SIZE]);
