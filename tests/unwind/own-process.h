/* The test's own process as a target: its mappings, and copies of its stack. */
#pragma once

#include "processor.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static GArray *code_ranges; /* `module` is the CalorElfFile */

static inline CalorElfFile *open_mapped_file(const char *path, guint64 start, guint64 end)
{
  if (!g_str_equal(path, "[vdso]"))
    return calor_elf_file_open(path, path, NULL);

  g_autoptr(GBytes) image = g_bytes_new(GSIZE_TO_POINTER(start), end - start);
  return calor_elf_file_new_from_bytes(image, path, NULL);
}

static inline void read_own_mappings(void)
{
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents("/proc/self/maps", &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

  code_ranges = g_array_new(FALSE, FALSE, sizeof(CalorCodeRange));
  for (char **line = lines; *line; line++) {
    CalorCodeRange range = { 0 };
    guint64 offset;
    int path_at = 0;

    if (sscanf(*line, "%lx-%lx r-xp %lx %*s %*s %n", &range.runtime_start, &range.runtime_end,
               &offset, &path_at)
        != 3)
      continue;
    range.module = open_mapped_file(*line + path_at, range.runtime_start, range.runtime_end);
    if (!range.module)
      continue;
    g_assert_true(calor_elf_file_load_bias(range.module, range.runtime_start,
                                           range.runtime_end - range.runtime_start, offset,
                                           &range.bias));
    range.table = calor_unwind_table_new(range.module, NULL);
    g_array_append_val(code_ranges, range);
  }
}

static inline const CalorCodeRange *find_own_code(guint64 runtime_address, gpointer unused)
{
  for (guint i = 0; i < code_ranges->len; i++) {
    const CalorCodeRange *range = &g_array_index(code_ranges, CalorCodeRange, i);
    if (runtime_address >= range->runtime_start && runtime_address < range->runtime_end)
      return range;
  }
  return NULL;
}

static inline CalorRegisters registers_of(const ucontext_t *context)
{
  CalorRegisters registers;

  for (guint i = 0; i < CALOR_N_REGISTERS; i++)
    memcpy(&registers.values[i], (const char *)context + calor_signal_context_offsets[i], 8);
  return registers;
}

static inline guint64 thread_stack_top(void)
{
  pthread_attr_t attributes;
  void *bottom;
  size_t size;

  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return GPOINTER_TO_SIZE(bottom) + size;
}

/* The caller frees `bytes`. AddressSanitizer would object to the padding in other frames. */
__attribute__((no_sanitize_address, unused)) static CalorStackCopy copy_stack(guint64 start,
                                                                              guint64 end)
{
  const volatile guint8 *stack = GSIZE_TO_POINTER(start);
  guint8 *bytes = g_malloc(end - start);

  for (gsize i = 0; i < end - start; i++)
    bytes[i] = stack[i];
  return (CalorStackCopy){ start, bytes, end - start };
}
