/* Keeps a local copy of a result that grows on a host. One shell there serves every update, so the
 * user's start-up files do not run again and again beside the target. */
#pragma once

#include "connection.h"

#define CALOR_MIRROR_RESULT "result"
#define CALOR_MIRROR_STATUS "status"

typedef struct CalorMirror CalorMirror;

/* Makes a private folder in `tmp_dir` there, or in the user's cache if that is NULL. If the mirror
 * ends before calor_mirror_remove_source(), however that happens, the shell has `program` stop the
 * collection. */
CalorMirror *calor_mirror_new(const CalorConnection *connection, const char *program,
                              const char *tmp_dir, const char *local_dir, GCancellable *cancellable,
                              GError **error);
void calor_mirror_free(CalorMirror *mirror);

/* The folder there. The result is to be made in it as CALOR_MIRROR_RESULT, and the collector's exit
 * status as the text of the link CALOR_MIRROR_STATUS, which a full disk still has room for. */
const char *calor_mirror_folder(const CalorMirror *mirror);
/* As of the last update, which has all that the collector wrote if this is not -1. */
int calor_mirror_status(const CalorMirror *mirror);

/* After a failure of either it can only be freed. */
gboolean calor_mirror_update(CalorMirror *mirror, GCancellable *cancellable, GError **error);
/* Once nothing changes any more: copies each file whose checksum is not that of the one here. */
gboolean calor_mirror_verify(CalorMirror *mirror, GCancellable *cancellable, GError **error);
void calor_mirror_remove_source(CalorMirror *mirror, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorMirror, calor_mirror_free)
