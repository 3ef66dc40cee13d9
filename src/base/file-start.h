/* The first bytes of a file, for its magic number or for a small file of the kernel's. */
#pragma once

#include <glib.h>

/* Reads up to `size` - 1 bytes and puts a null byte after them. Returns how many, or -1. It never
 * waits for a pipe. */
gssize calor_file_read_start(const char *path, char *bytes, gsize size);
