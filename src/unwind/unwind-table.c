#include "unwind-table.h"

#include "cfi.h"
#include "processor.h"

#include <stdlib.h>

enum {
  FLAG_BITS = 3,
  KEY_IS_USED = 1 << 2,
  MIN_CAPACITY_BITS = 5,
};

/* Two fit in a cache line. */
typedef struct {
  guint64 key;
  CalorUnwindRule rule;
} Entry;

G_STATIC_ASSERT(sizeof(Entry) == 32);

/* Open addressing, at most half full. It grows with the addresses seen, so no further than the
 * module's code. */
struct CalorUnwindTable {
  CalorElfFile *file;
  CalorCfi *cfi; /* NULL for another processor's code */
  Entry *entries;
  guint capacity_bits;
  gsize n_entries;
};

static gsize capacity(const CalorUnwindTable *table)
{
  return (gsize)1 << table->capacity_bits;
}

CalorUnwindTable *calor_unwind_table_new(CalorElfFile *file, const char *const *search_dirs)
{
  CalorUnwindTable *table = g_new0(CalorUnwindTable, 1);

  table->file = calor_elf_file_ref(file);
  if (g_str_equal(calor_elf_file_architecture(file), calor_processor_architecture))
    table->cfi = calor_cfi_new(file, search_dirs);
  table->capacity_bits = MIN_CAPACITY_BITS;
  table->entries = g_new0(Entry, capacity(table));
  return table;
}

void calor_unwind_table_free(CalorUnwindTable *table)
{
  for (gsize i = 0; i < capacity(table); i++)
    if (table->entries[i].rule.kind == CALOR_RULE_ROW)
      free(table->entries[i].rule.row);
  g_free(table->entries);
  g_clear_pointer(&table->cfi, calor_cfi_free);
  calor_elf_file_unref(table->file);
  g_free(table);
}

static inline Entry *find_entry(const CalorUnwindTable *table, guint64 key)
{
  gsize index = (key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) >> (64 - table->capacity_bits);

  while (table->entries[index].key != key && table->entries[index].key != 0)
    index = (index + 1) & (capacity(table) - 1);
  return &table->entries[index];
}

static void grow(CalorUnwindTable *table)
{
  g_autofree Entry *old_entries = table->entries;
  gsize old_capacity = capacity(table);

  table->capacity_bits++;
  table->entries = g_new0(Entry, capacity(table));
  for (gsize i = 0; i < old_capacity; i++)
    if (old_entries[i].key != 0)
      *find_entry(table, old_entries[i].key) = old_entries[i];
}

static CalorUnwindRule make_rule(CalorUnwindTable *table, guint64 elf_address,
                                 CalorLookupFlags flags)
{
  gboolean is_return_address = (flags & CALOR_LOOKUP_RETURN_ADDRESS) != 0;
  CalorUnwindRule rule = { .kind = CALOR_RULE_NONE };

  /* The bytes of a file that was rewritten are not the code that runs. */
  if (!table->cfi || calor_elf_file_has_changed(table->file))
    return rule;

  gboolean follows_call = is_return_address && calor_code_follows_call(table->file, elf_address);
  if (is_return_address && !follows_call && calor_code_is_context_start(table->file, elf_address))
    return (CalorUnwindRule){ .kind = CALOR_RULE_ROOT, .is_trampoline = TRUE };

  /* A call may be the last instruction of its function, so its own address has the row. */
  if (!(flags & CALOR_LOOKUP_IGNORE_CFI))
    rule = calor_cfi_find_rule(table->cfi, elf_address - (is_return_address ? 1 : 0));
  if (rule.kind == CALOR_RULE_NONE)
    rule = calor_code_find_rule(table->file, elf_address, is_return_address);
  rule.follows_call = follows_call;
  return rule;
}

G_GNUC_NO_INLINE static const Entry *add_entry(CalorUnwindTable *table, guint64 key,
                                               guint64 elf_address, CalorLookupFlags flags)
{
  if (++table->n_entries > capacity(table) / 2)
    grow(table);

  Entry *entry = find_entry(table, key);
  *entry = (Entry){ key, make_rule(table, elf_address, flags) };
  return entry;
}

CalorUnwindRule calor_unwind_table_lookup(CalorUnwindTable *table, guint64 elf_address,
                                          CalorLookupFlags flags)
{
  guint64 key = elf_address << FLAG_BITS | KEY_IS_USED | flags;
  const Entry *entry = find_entry(table, key);

  return (entry->key == key ? entry : add_entry(table, key, elf_address, flags))->rule;
}
