#include "row-builder.h"

#include "compare/noise.h"
#include "sorted-times.h"

#include <math.h>

enum {
  /* How many entries ahead a row and its values are fetched; they lie all over memory. */
  LOOK_AHEAD = 8,
  CACHE_LINE = 64,
};

/* What is the same for all rows of a level while their parts are added. */
typedef struct {
  const CalorTree *tree;
  const CalorTally *tally;
  guint weight_slot;
  /* By site, for rows that may lie in several; else NULL. */
  const guint32 *functions, *modules;
} Adder;

static gsize row_size(const CalorTree *tree)
{
  return sizeof(CalorRow) + sizeof(double) * tree->profile->n_results * 2 * tree->tally.n_slots;
}

static gpointer tree_alloc(CalorTree *tree, gsize n_items, gsize item_size)
{
  gpointer block = g_malloc_n(n_items, item_size);
  g_ptr_array_add(tree->blocks, block);
  return block;
}

static void prefetch(gconstpointer start, gsize size)
{
  for (gsize offset = 0; offset < size; offset += CACHE_LINE)
    __builtin_prefetch((const char *)start + offset);
  __builtin_prefetch((const char *)start + size - 1);
}

CalorRow *calor_row_new(CalorTree *tree, const CalorTally *tally, guint n_parts)
{
  CalorRow *row = memset(tree_alloc(tree, 1, row_size(tree)), 0, row_size(tree));
  row->tree = tree;
  row->tally = tally;
  row->parts = tree_alloc(tree, n_parts, sizeof(CalorPart));
  g_ptr_array_add(tree->rows, row);
  return row;
}

static Adder adder_for(const CalorRow *row)
{
  const CalorTree *tree = row->tree;
  Adder adder = { tree, row->tally,
                  calor_tally_slot(row->tally, calor_row_sum(row, tree->metric)) };
  if (row->group.grouping >= CALOR_BY_SOURCE_LINE && row->group.grouping <= CALOR_BY_BASIC_BLOCK) {
    adder.functions = calor_site_groups(tree->profile, CALOR_BY_FUNCTION);
    adder.modules = calor_site_groups(tree->profile, CALOR_BY_MODULE);
  }
  return adder;
}

/* Returns their sum of the tree's metric. */
static inline double add_items(const Adder *adder, CalorRow *row, CalorScope scope, guint32 begin,
                               guint32 end)
{
  const CalorTally *tally = adder->tally;
  double weight = 0;
  for (guint32 i = begin, n_slots = tally->n_slots; i < end; i++) {
    const double *values = &tally->values[tally->items[i].first_value];
    double *sums = &row->values[(gsize)(2 * tally->items[i].result + scope) * n_slots];
    for (guint slot = 1; slot < n_slots; slot++)
      sums[slot] += values[slot];
    weight += values[adder->weight_slot];
  }
  return weight;
}

static inline void note_site(const Adder *adder, CalorRow *row, guint32 site)
{
  if (row->n_parts == 0)
    row->first_site = site;
  if (site == row->first_site)
    return;
  row->has_many_functions |= adder->functions[site] != adder->functions[row->first_site];
  row->has_many_modules |= adder->modules[site] != adder->modules[row->first_site];
}

/* Until the row is finished, its weight is that of its heaviest part. */
static inline void add_part(const Adder *adder, CalorRow *row, CalorPart part)
{
  if (adder->tree->kind != CALOR_TREE_BOTTOM_UP)
    add_items(adder, row, CALOR_SCOPE_SELF, part.begin, part.self_end);
  double weight = add_items(adder, row, CALOR_SCOPE_TOTAL, part.begin, part.end);
  /* Samples that were summed with no stacks are nowhere. */
  gboolean has_place = part.node != 0 || calor_tally_has_stacks(adder->tally);
  if (has_place && (row->node == 0 || weight > row->weight)) {
    row->weight = weight;
    row->node = part.node;
  }
  if (adder->functions != NULL)
    note_site(adder, row, adder->tree->view->nodes[part.node].site);
  row->parts[row->n_parts++] = part;
}

/* Below a region, the call that forked it may have nothing but the region's own figures. */
static gboolean has_values(const CalorRow *row)
{
  const CalorTree *tree = row->tree;
  for (CalorMetric metric = 0; metric < CALOR_N_METRICS; metric++) {
    guint slot = tree->tally.slots[metric];
    for (guint result = 0; slot != 0 && result < tree->profile->n_results; result++) {
      if (calor_row_sums(row, result, CALOR_SCOPE_TOTAL)[slot] != 0
          && calor_row_has_metric(row, metric))
        return TRUE;
    }
  }
  for (guint slot = tree->tally.first_event_slot; slot < tree->tally.n_slots; slot++) {
    for (guint result = 0; result < tree->profile->n_results; result++) {
      if (calor_row_sums(row, result, CALOR_SCOPE_TOTAL)[slot] != 0)
        return TRUE;
    }
  }
  return FALSE;
}

static void finish_row(CalorRow *row)
{
  const CalorTree *tree = row->tree;
  row->weight = 0;
  for (guint result = 0; result < tree->profile->n_results; result++) {
    if (tree->kind == CALOR_TREE_BOTTOM_UP)
      memcpy(calor_row_sums(row, result, CALOR_SCOPE_SELF),
             calor_row_sums(row, result, CALOR_SCOPE_TOTAL), row->tally->n_slots * sizeof(double));
    double value = calor_row_value(row, result, tree->metric, CALOR_SCOPE_TOTAL);
    row->weight += value > 0 ? value : 0;
  }
}

CalorRow *calor_root_new(CalorTree *tree, CalorPart all)
{
  CalorRow *root = calor_row_new(tree, &tree->tally, 1);
  Adder adder = adder_for(root);
  add_part(&adder, root, all);
  root->n_tested = 1;
  root->has_children = all.end > 0;
  finish_row(root);
  return root;
}

void calor_row_builder_expect(CalorRowBuilder *builder, gsize n_parts)
{
  if (builder->n_entries + n_parts <= builder->capacity)
    return;
  builder->capacity = MAX(2 * builder->capacity, builder->n_entries + n_parts);
  builder->entries = g_renew(CalorRowEntry, builder->entries, builder->capacity);
}

typedef struct {
  guint32 id, n_parts;
} Key;

/* Rows count from 0, in the order of their first entries. Returns a Key for each. Many entries with
 * no variants are quicker to look up in an array. */
static GArray *number_rows(CalorRowEntry *entries, gsize n_entries)
{
  guint32 highest = 0, variants = 0;
  for (gsize i = 0; i < n_entries; i++) {
    highest = MAX(highest, entries[i].row);
    variants |= entries[i].variant;
  }
  g_autofree guint32 *by_id =
      variants == 0 && highest / 16 < n_entries ? g_new0(guint32, highest + 1) : NULL;
  g_auto(CalorInternTable) numbers = { 0 };
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(Key));
  for (CalorRowEntry *entry = entries; entry < entries + n_entries; entry++) {
    guint32 id = entry->row;
    if (by_id != NULL && by_id[id] == 0)
      by_id[id] = keys->len + 1;
    entry->row = (by_id != NULL ? by_id[id] : calor_intern(&numbers, id, entry->variant)) - 1;
    if (entry->row == keys->len)
      g_array_append_vals(keys, &(Key){ id }, 1);
    g_array_index(keys, Key, entry->row).n_parts++;
  }
  return keys;
}

/* Code that only waits has no CPU time to tell it apart, and code that only computes no bytes. */
static int break_tie(gconstpointer a, gconstpointer b, gpointer unused)
{
  const CalorRow *one = *(CalorRow *const *)a, *other = *(CalorRow *const *)b;
  CalorMetric next =
      one->tree->metric == CALOR_METRIC_CPU_TIME || one->tree->families & CALOR_METRICS_WAITS
          ? CALOR_METRIC_WAIT_TIME
          : CALOR_METRIC_CPU_TIME;
  double first = calor_row_value(one, 0, next, CALOR_SCOPE_TOTAL);
  double second = calor_row_value(other, 0, next, CALOR_SCOPE_TOTAL);
  return (first < second) - (first > second);
}

typedef struct {
  guint64 lightness;
  CalorRow *row;
} Ranked;

void calor_rows_order(GPtrArray *rows)
{
  g_autoptr(GArray) array = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Ranked)), rows->len);
  Ranked *ranked = (Ranked *)array->data;
  for (guint i = 0; i < rows->len; i++) {
    /* No weight is negative, so their bits rise as they do. */
    guint64 bits = 0;
    memcpy(&bits, &((CalorRow *)rows->pdata[i])->weight, sizeof bits);
    ranked[i] = (Ranked){ ~bits, rows->pdata[i] };
  }
  calor_sort_by_time(array);
  for (guint begin = 0, end = 0; begin < rows->len; begin = end) {
    for (; end < rows->len && ranked[end].lightness == ranked[begin].lightness; end++)
      rows->pdata[end] = ranked[end].row;
    if (end - begin > 1)
      g_qsort_with_data(rows->pdata + begin, (int)(end - begin), sizeof(gpointer), break_tie, NULL);
  }
}

/* A level of groupings multiplies the rows that a reader looks through; any other level is taken as
 * a search among all functions. */
static guint count_tested(const CalorRow *parent, guint n_rows)
{
  const CalorTree *tree = parent->tree;
  if (tree->profile->noise == NULL)
    return 0;
  if (parent->depth >= tree->n_groupings)
    return MAX(MAX(n_rows, parent->n_tested), tree->profile->noise->n_functions);
  return (guint)MIN((guint64)n_rows * parent->n_tested, G_MAXUINT);
}

/* In this order the items are read from first to last. No part is empty. */
static void add_entries(const CalorRow *model, char *drafts, const CalorRowEntry *entries,
                        gsize n_entries)
{
  const CalorTally *tally = model->tally;
  Adder adder = adder_for(model);
  gsize size = row_size(model->tree), changing = offsetof(CalorRow, node);
  gsize values_size = tally->n_slots * sizeof(double);
  for (gsize i = 0; i < n_entries; i++) {
    const CalorRowEntry *soon = &entries[MIN(i + LOOK_AHEAD, n_entries - 1)];
    const CalorRowEntry *later = &entries[MIN(i + 2UL * LOOK_AHEAD, n_entries - 1)];
    prefetch(drafts + soon->row * size + changing, size - changing);
    prefetch(&tally->values[tally->items[soon->part.begin].first_value], values_size);
    __builtin_prefetch(&tally->items[later->part.begin]);
    add_part(&adder, (CalorRow *)(drafts + entries[i].row * size), entries[i].part);
  }
}

/* Gives them to their tree, in memory as they are in order, which is how all views read them. */
static void settle_rows(CalorTree *tree, GPtrArray *rows)
{
  gsize size = row_size(tree);
  char *block = tree_alloc(tree, rows->len, size);
  for (guint i = 0; i < rows->len; i++) {
    prefetch(rows->pdata[MIN(i + LOOK_AHEAD, rows->len - 1)], size);
    rows->pdata[i] = memcpy(block + i * size, rows->pdata[i], size);
  }
  g_ptr_array_extend(tree->rows, rows, NULL, NULL);
}

GPtrArray *calor_row_builder_finish(CalorRowBuilder *builder, CalorRow *parent,
                                    CalorGrouping grouping)
{
  CalorTree *tree = parent->tree;
  g_autofree CalorRowEntry *entries = g_steal_pointer(&builder->entries);
  gsize n_entries = builder->n_entries, size = row_size(tree);
  builder->n_entries = builder->capacity = 0;
  if (n_entries == 0)
    return g_ptr_array_new();
  g_autoptr(GArray) keys = number_rows(entries, n_entries);
  const CalorRow model = { tree,
                           parent,
                           parent->depth + 1,
                           { grouping },
                           .n_tested = count_tested(parent, keys->len),
                           .tally = builder->tally };
  g_autofree char *drafts = g_malloc0_n(keys->len, size);
  CalorPart *parts = tree_alloc(tree, n_entries, sizeof *parts);
  for (guint i = 0; i < keys->len; i++) {
    CalorRow *row = memcpy(drafts + i * size, &model, sizeof model);
    row->group.id = g_array_index(keys, Key, i).id;
    row->parts = parts;
    parts += g_array_index(keys, Key, i).n_parts;
  }
  add_entries(&model, drafts, entries, n_entries);
  GPtrArray *rows = g_ptr_array_sized_new(keys->len);
  for (guint i = 0; i < keys->len; i++) {
    CalorRow *row = (CalorRow *)(drafts + i * size);
    finish_row(row);
    if (has_values(row))
      g_ptr_array_add(rows, row);
  }
  calor_rows_order(rows);
  settle_rows(tree, rows);
  return rows;
}
