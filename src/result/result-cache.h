/* The user's cache of results that were unpacked or fetched. */
#pragma once

#include <gio/gio.h>

/* The path that stands for this text; it need not exist. This counts as a use of it, and what has
 * not been used for a month is removed. */
char *calor_result_cache_path(const char *key);
/* Its two halves: the path alone, with no look at the disk; and making and tidying the cache. */
char *calor_result_cache_name(const char *key);
void calor_result_cache_prepare(void);
