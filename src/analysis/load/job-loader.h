/* Reads the runs of a result, each as one stream however many ranks it has. */
#pragma once

#include "profile-private.h"

/* Returns CalorStream for the runs that can be read, with their images added, and warns of the
 * rest. The caller takes the streams. */
GPtrArray *calor_load_streams(CalorProfile *profile, guint result, GError **error);

/* "0, 2-5, 9", of int in rising order; a long list is cut. */
char *calor_format_ranks(const GArray *ranks);
