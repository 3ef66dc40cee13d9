/* What a module's symbol file holds, for its writer and its reader. Addresses are ELF virtual
 * addresses. Ids start at 1 and 0 means none. */
#pragma once

#include <gio/gio.h>

/* A source file, by the path that the debug information gives, made absolute where it can be. */
typedef struct {
  const char *path;
  const char *hash;              /* of its copy in the source store, or empty */
  gboolean is_newer_than_module; /* so its lines may not be the ones that were compiled */
} CalorSourceFileInfo;

/* A function as the programmer wrote it. Its inlined copies, clones and cold parts share one. */
typedef struct {
  const char *name;      /* qualified, with no parameters and no clone suffix; or func@0x... */
  const char *full_name; /* with parameters, where the language has them in its symbols */
  guint32 file, line;    /* where it is defined */
  /* Tells apart functions that have one name and no file; 0 for those that have a file. */
  guint64 discriminator;
} CalorFunctionInfo;

/* One call that was inlined into a routine. */
typedef struct {
  guint32 parent; /* 1 + the index of an earlier call, or 0 for the routine's own function */
  guint32 function;
  guint32 call_file, call_line;
} CalorInlineCall;

/* Holds from its offset in the routine up to the next row's. */
typedef struct {
  guint32 offset;
  guint32 file, line;  /* 0 where the code has no line */
  guint32 inline_call; /* 1 + the index of the innermost call, or 0 */
} CalorLineRow;

/* One contiguous piece of machine code: an ELF symbol, or an FDE in a stripped file. */
typedef struct {
  guint64 elf_address;
  guint32 size;
  guint32 function;
  guint32 n_rows, n_calls;
  const CalorLineRow *rows; /* by rising offset */
  const CalorInlineCall *calls;
} CalorRoutine;

/* Where a frame's function and line are looked up: a return address is past its call. */
static inline guint64 calor_frame_lookup_address(guint64 elf_address, gboolean is_return_address)
{
  return is_return_address ? elf_address - 1 : elf_address;
}
