/* A process that the collector did not start. It is only ever looked at through /proc. */
#pragma once

#include "process-list.h"

#include <gio/gio.h>

typedef struct {
  pid_t pid;
  CalorProcessEntry *entry;
  char *working_dir; /* empty when it cannot be read */
  int stat_fd;       /* stays with the process when its pid goes to another */
} CalorAttachment;

/* By `name` unless that is NULL. A failure names the processes that the user may have meant. */
CalorAttachment *calor_attachment_find(pid_t pid, const char *name, GError **error);
void calor_attachment_free(CalorAttachment *attachment);

gboolean calor_attachment_has_ended(const CalorAttachment *attachment);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorAttachment, calor_attachment_free)
