/* Appends the fields of a Protocol Buffers message. */
#pragma once

#include <glib.h>

static inline void calor_proto_append_varint(GString *message, guint64 number)
{
  for (; number >= 0x80; number >>= 7)
    g_string_append_c(message, (char)(number | 0x80));
  g_string_append_c(message, (char)number);
}

static inline void calor_proto_add_number(GString *message, guint field, guint64 number)
{
  calor_proto_append_varint(message, field << 3);
  calor_proto_append_varint(message, number);
}

/* A string, a message or packed numbers. It empties `part`, for the next one. */
static inline void calor_proto_move_part(GString *message, guint field, GString *part)
{
  calor_proto_append_varint(message, field << 3 | 2);
  calor_proto_append_varint(message, part->len);
  g_string_append_len(message, part->str, (gssize)part->len);
  g_string_truncate(part, 0);
}
