/* What the files of this layer know of a connection. */
#pragma once

#include "connection.h"

/* The start of a command line, up to the host. */
GStrvBuilder *calor_connection_ssh(const CalorConnection *connection, const char *const *options);

/* For messages: the host as the user named it, or "this machine". */
const char *calor_connection_name(const CalorConnection *connection);
