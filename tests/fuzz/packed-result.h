/* The files of results as one input, each after a line "@@file NAME". Those that a result holds
 * compressed are expanded there, or no change would get past their checksums. build-aux/fuzz makes
 * such inputs. */
#pragma once

#include "fuzz.h"

typedef struct {
  char name[100]; /* empty where it is too long */
  FuzzInput bytes;
} PackedFile;

/* Takes the next file from the input. */
static inline gboolean packed_result_next(FuzzInput *input, PackedFile *file)
{
  static const char mark[] = "\n@@file ";
  const guint8 *name = memmem(input->next, input->end - input->next, mark, strlen(mark));

  if (!name)
    return FALSE;
  name += strlen(mark);
  input->next = memmem(name, input->end - name, mark, strlen(mark)) ?: input->end;

  const guint8 *name_end = memchr(name, '\n', MIN((gsize)(input->next - name), sizeof file->name));
  *file = (PackedFile){ .bytes = { name_end ? name_end + 1 : input->next, input->next } };
  if (name_end)
    memcpy(file->name, name, name_end - name);
  return TRUE;
}

static inline gboolean packed_file_has_records(const PackedFile *file)
{
  return g_str_has_suffix(file->name, ".events") || g_str_has_suffix(file->name, ".symbols");
}
