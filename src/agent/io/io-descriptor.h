/* Tells which file, socket, pipe or device a descriptor stands for.
 *
 * The kernel is asked at every call, and only the name is remembered. No account of descriptors
 * could be right, since they are closed and replaced in ways that pass no wrapper. */
#pragma once

#include <stdint.h>
#include <sys/socket.h>

/* Each returns the object, or 0 for a descriptor that is not open. */
uint32_t calor_io_object(int fd);
/* For a new descriptor, whose file may have had another name before. */
uint32_t calor_io_opened_object(int fd);
/* For one that is about to be closed. */
uint32_t calor_io_closing_object(int fd);
/* For a socket that accept() has returned. */
uint32_t calor_io_accepted_object(int fd);
/* For one that is about to be connected. `peer` is the program's, and may be invalid. */
uint32_t calor_io_connecting_object(int fd, const struct sockaddr *peer, socklen_t peer_size);
