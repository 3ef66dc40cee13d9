/* What is sent to a host that has no collector: the portable tarball where there is one, and else
 * calor itself with its agents and libraries. Either unpacks into one folder, with bin/calor. */
#pragma once

#include <gio/gio.h>

typedef struct {
  char *tarball;     /* or NULL */
  GPtrArray *names;  /* else, in that folder */
  GPtrArray *paths;  /* and on this machine */
  char *fingerprint; /* hexadecimal; it changes with any of the files */
} CalorBundle;

CalorBundle *calor_bundle_find(const char *program, GError **error);
void calor_bundle_free(CalorBundle *bundle);

/* As a tar file, which is compressed with gzip if it is the tarball. */
gboolean calor_bundle_write(const CalorBundle *bundle, GOutputStream *stream,
                            GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorBundle, calor_bundle_free)
