/* The file systems of processes that have another root or mount namespace than the collector. Each
 * is held open from when it is first met, since symbols are read after its processes have gone. */
#pragma once

#include <glib.h>

typedef struct {
  char *root; /* see file-root.h */
  /* What /proc/PID/maps puts before the paths of a process after chroot(); or NULL. */
  char *prefix;
  char *identity;
  int root_fd, namespace_fd;
} CalorContainer;

/* An array of CalorContainer, which lets go of them when it is freed. */
GPtrArray *calor_containers_new(void);
/* The container of a process, or NULL when it is in none. For one that has gone, sets `is_gone`. */
const CalorContainer *calor_containers_find(GPtrArray *containers, guint32 pid, gboolean *is_gone);
