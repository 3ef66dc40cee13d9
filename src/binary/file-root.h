/* Paths as a process in a container means them. A root is the path at which we see its "/", and
 * NULL stands for our own. */
#pragma once

#include <glib.h>

/* A path by which we can open that process's `path`, or NULL when it has no such file. Links and
 * ".." stay within the root, as they do for the process. */
char *calor_root_locate(const char *root, const char *path);
/* Turns such a path back into the process's. Any other path is returned as it is. */
const char *calor_root_strip(const char *root, const char *path);
