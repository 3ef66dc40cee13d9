/* Builds text without stdio, which is not safe after vfork or in a signal handler. The caller has
 * made room. Each function returns the new end, where it has put a terminator. */
#pragma once

#include <stdint.h>

static inline char *calor_text_append(char *end, const char *text)
{
  while ((*end = *text++))
    end++;
  return end;
}

static inline char *calor_text_append_number(char *end, uint64_t number, unsigned base)
{
  uint64_t scale = 1;
  while (number / scale >= base)
    scale *= base;
  for (; scale > 0; scale /= base)
    *end++ = "0123456789abcdef"[number / scale % base];
  *end = '\0';
  return end;
}
