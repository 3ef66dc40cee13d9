/* One ELF file, held in memory with no open descriptor. It is immutable and reference-counted, so
 * any thread may share it; a user of libelf or libdw makes a handle of its own over its bytes. */
#pragma once

#include <gio/gio.h>

typedef struct CalorElfFile CalorElfFile;

/* `open_path` is where the bytes are read, such as a path under /proc/PID/root. `path` is the name
 * by which the profiled process knows the file. */
CalorElfFile *calor_elf_file_open(const char *open_path, const char *path, GError **error);
/* The file that `path` names under a root (see file-root.h), or NULL. */
CalorElfFile *calor_elf_file_open_in(const char *root, const char *path);
CalorElfFile *calor_elf_file_new_from_bytes(GBytes *bytes, const char *path, GError **error);
CalorElfFile *calor_elf_file_ref(CalorElfFile *file);
void calor_elf_file_unref(CalorElfFile *file);

const char *calor_elf_file_path(const CalorElfFile *file);
/* The root that its path counts from, and under which its debug files and sources are looked for
 * first. Set it before another thread has the file. */
const char *calor_elf_file_root(const CalorElfFile *file);
void calor_elf_file_set_root(CalorElfFile *file, const char *root);
/* Borrowed, and read-only: do not let libelf inflate sections, which rewrites their headers. */
GBytes *calor_elf_file_bytes(const CalorElfFile *file);
/* A large file is mapped, so rewriting it in place changes our bytes. Whatever was read from it
 * since then must not be trusted. */
gboolean calor_elf_file_has_changed(const CalorElfFile *file);
/* Lower-case hexadecimal, or NULL for a file with no build id. */
const char *calor_elf_file_build_id(const CalorElfFile *file);
/* The build id, or else a hash of the content: lower-case hexadecimal, never NULL. */
const char *calor_elf_file_key(const CalorElfFile *file);
/* "x86_64", "i386", ... */
const char *calor_elf_file_architecture(const CalorElfFile *file);
/* The program's loader, or NULL for a static program or a library. */
const char *calor_elf_file_interpreter(const CalorElfFile *file);

/* For an executable mapping, finds the bias such that elf_address = runtime_address - bias. */
gboolean calor_elf_file_load_bias(const CalorElfFile *file, guint64 runtime_address, guint64 length,
                                  guint64 file_offset, guint64 *bias);
/* The file's bytes at this address, or NULL unless one segment holds all of them. */
const guint8 *calor_elf_file_read(const CalorElfFile *file, guint64 elf_address, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorElfFile, calor_elf_file_unref)
