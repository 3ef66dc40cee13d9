/* The copies of source files in a result, each named by the hash of its content. */
#pragma once

#include <gio/gio.h>

#define CALOR_MAX_SOURCE_SIZE ((gsize)64 << 20)

/* Reads a regular file of at most CALOR_MAX_SOURCE_SIZE bytes. */
GBytes *calor_source_read_file(const char *path, GError **error);
char *calor_source_hash(GBytes *text);

/* Returns the hash. */
char *calor_source_store_add(const char *result_dir, GBytes *text, GError **error);
GBytes *calor_source_store_read(const char *result_dir, const char *hash, GError **error);
