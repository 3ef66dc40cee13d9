/* For samples, which another processor has written to places that ours cannot guess. */
#pragma once

#include <glib.h>

/* Starts to fetch these bytes into the cache. They need not be mapped. */
static inline void calor_prefetch(const void *start, gsize size)
{
  const gsize line_size = 64;

  for (gsize offset = 0; offset < size; offset += line_size)
    __builtin_prefetch((const guint8 *)start + offset);
}
