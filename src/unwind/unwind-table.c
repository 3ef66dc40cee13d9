#include "unwind-table.h"

#include "cfi.h"
#include "processor.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
  FLAG_BITS = 3,
  KEY_IS_USED = 1 << 2,
  MIN_CAPACITY_BITS = 5,
};

/* Two fit in a cache line. */
typedef struct {
  _Atomic guint64 key; /* written after the rule, and only once */
  CalorUnwindRule rule;
} Entry;

G_STATIC_ASSERT(sizeof(Entry) == 32);

/* Open addressing, at most half full. */
typedef struct Entries {
  struct Entries *outgrown; /* which another thread may still be reading */
  guint capacity_bits;
  Entry *at;
} Entries;

/* It grows with the addresses seen, so no further than the module's code. A known rule is read with
 * no lock. */
struct CalorUnwindTable {
  Entries *_Atomic entries;
  CalorElfFile *file;
  gboolean is_shared;
  pthread_mutex_t lock; /* for what follows, and for adding an entry */
  CalorCfi *cfi;        /* NULL for another processor's code */
  gsize n_entries;
};

static gsize capacity(const Entries *entries)
{
  return (gsize)1 << entries->capacity_bits;
}

static Entries *new_entries(guint capacity_bits)
{
  Entries *entries = g_new(Entries, 1);
  gsize size = sizeof(Entry) << capacity_bits;

  /* Written now, so that the first search in a page does not take a fault of its own. */
  *entries = (Entries){ NULL, capacity_bits, memset(g_malloc(size), 0, size) };
  return entries;
}

static void free_entries(Entries *entries)
{
  for (Entries *outgrown; entries; entries = outgrown) {
    outgrown = entries->outgrown;
    g_free(entries->at);
    g_free(entries);
  }
}

CalorUnwindTable *calor_unwind_table_new(CalorElfFile *file, const char *const *search_dirs)
{
  CalorUnwindTable *table = g_new0(CalorUnwindTable, 1);

  table->file = calor_elf_file_ref(file);
  if (g_str_equal(calor_elf_file_architecture(file), calor_processor_architecture))
    table->cfi = calor_cfi_new(file, search_dirs);
  table->entries = new_entries(MIN_CAPACITY_BITS);
  pthread_mutex_init(&table->lock, NULL);
  return table;
}

void calor_unwind_table_free(CalorUnwindTable *table)
{
  Entries *entries = table->entries;

  for (gsize i = 0; i < capacity(entries); i++)
    if (entries->at[i].rule.kind == CALOR_RULE_ROW)
      calor_cfi_row_free(entries->at[i].rule.row);
  free_entries(entries);
  g_clear_pointer(&table->cfi, calor_cfi_free);
  calor_elf_file_unref(table->file);
  pthread_mutex_destroy(&table->lock);
  g_free(table);
}

void calor_unwind_table_share(CalorUnwindTable *table)
{
  table->is_shared = TRUE;
}

/* The key's entry, or the free one where it belongs. */
static inline Entry *find_entry(const Entries *entries, guint64 key)
{
  gsize index = (key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) >> (64 - entries->capacity_bits);

  for (guint64 found; (found = entries->at[index].key) != key && found != 0;)
    index = (index + 1) & (capacity(entries) - 1);
  return &entries->at[index];
}

static void put_entry(Entries *entries, guint64 key, CalorUnwindRule rule)
{
  Entry *entry = find_entry(entries, key);

  entry->rule = rule;
  atomic_store_explicit(&entry->key, key, memory_order_release);
}

static void grow(CalorUnwindTable *table)
{
  Entries *old = table->entries, *entries = new_entries(old->capacity_bits + 1);

  for (gsize i = 0; i < capacity(old); i++)
    if (old->at[i].key != 0)
      put_entry(entries, old->at[i].key, old->at[i].rule);
  if (table->is_shared)
    entries->outgrown = old;
  else
    free_entries(old);
  table->entries = entries;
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

G_GNUC_NO_INLINE static CalorUnwindRule add_rule(CalorUnwindTable *table, guint64 key,
                                                 guint64 elf_address, CalorLookupFlags flags)
{
  pthread_mutex_lock(&table->lock);
  if (find_entry(table->entries, key)->key != key) {
    if (++table->n_entries > capacity(table->entries) / 2)
      grow(table);
    put_entry(table->entries, key, make_rule(table, elf_address, flags));
  }
  CalorUnwindRule rule = find_entry(table->entries, key)->rule;
  pthread_mutex_unlock(&table->lock);
  return rule;
}

CalorUnwindRule calor_unwind_table_lookup(CalorUnwindTable *table, guint64 elf_address,
                                          CalorLookupFlags flags)
{
  guint64 key = elf_address << FLAG_BITS | KEY_IS_USED | flags;
  const Entry *entry = find_entry(table->entries, key);

  return entry->key == key ? entry->rule : add_rule(table, key, elf_address, flags);
}
