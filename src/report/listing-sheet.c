#include "listing-sheet.h"

#include "compare/text-diff.h"
#include "sheet.h"

#include <string.h>

typedef enum {
  ROLE_LINE,
  ROLE_EDIT,
  ROLE_TEXT,
  ROLE_ADDRESS,
  ROLE_BLOCK,
  ROLE_RESULT,
  ROLE_FILE,
  ROLE_FUNCTION,
  ROLE_MODULE,
  ROLE_BLOCK_TIME,
  N_ROLES,
} Role;

/* An edited line is one line with two texts, and takes two rows that share its values. */
typedef enum {
  VALUES_ALL,
  VALUES_OF_FIRST,
  VALUES_BUT_FIRST,
} Values;

typedef struct {
  const char *texts[N_ROLES];
  guint32 numbers[2];
  const CalorRow *row; /* NULL with no time */
  const CalorRow *root;
  Values values;
  /* For the first instruction of a block, all of the block's. */
  const CalorListingInstruction *block;
  guint block_length;
} Entry;

typedef struct {
  const CalorListing *listing;
  char **lines; /* NULL with no source */
  guint n_lines;
  GHashTable *rows; /* by line number */
  Entry blank;      /* what all its rows have in common */
} Side;

static void add_attribute(CalorTable *sheet, CalorAttribute attribute, CalorField field,
                          guint n_copies)
{
  field.name = calor_attribute_info(attribute)->column;
  field.unit = field.role == ROLE_LINE ? CALOR_UNIT_ID : CALOR_UNIT_TEXT;
  calor_table_add_field_per_result(sheet, field, n_copies);
}

static void add_key(CalorTable *sheet, CalorAttribute attribute, Role role, guint n_copies)
{
  add_attribute(sheet, attribute, (CalorField){ .role = role, .is_key = TRUE, .is_primary = TRUE },
                n_copies);
}

static void add_label(CalorTable *sheet, const char *name, Role role)
{
  calor_table_add_field(sheet,
                        (CalorField){ name, .role = role, .is_key = TRUE, .is_primary = TRUE });
}

static void add_keys(CalorTable *sheet, CalorListingView view, guint n_results)
{
  CalorField text = {
    .role = ROLE_TEXT, .content = CALOR_FIELD_CODE, .is_key = TRUE, .is_primary = TRUE
  };

  if (view == CALOR_LISTING_LINES) {
    add_key(sheet, CALOR_ATTRIBUTE_SOURCE_LINE, ROLE_LINE, n_results == 2 ? 2 : 1);
    if (n_results == 2) {
      calor_table_field(sheet, 0)->is_primary = FALSE;
      add_label(sheet, "Edit", ROLE_EDIT);
    }
    text.name = "Source";
  } else {
    if (n_results > 1)
      add_label(sheet, "Result", ROLE_RESULT);
    if (view == CALOR_LISTING_BLOCKS)
      add_key(sheet, CALOR_ATTRIBUTE_BASIC_BLOCK, ROLE_BLOCK, 1);
    add_key(sheet, CALOR_ATTRIBUTE_CODE_LOCATION, ROLE_ADDRESS, 1);
    text.name = "Assembly";
  }
  calor_table_add_field(sheet, text);
}

/* In columns of their own and not in rows, so that every column still sums to the function's time.
 * Time with callees is left out: under recursion, a sample would count twice in a block. */
static void add_block_times(CalorTable *sheet, const GPtrArray *columns, guint n_results)
{
  for (guint i = 0; i < columns->len; i++) {
    const CalorColumn *column = columns->pdata[i];
    if (column->kind != CALOR_COLUMN_VALUE || column->metric != CALOR_METRIC_CPU_TIME
        || column->scope != CALOR_SCOPE_SELF)
      continue;
    g_autofree char *name = calor_field_result_name("Block Time", column->result, n_results);
    CalorField field = calor_field_of_column(column);
    field.name = name;
    field.role = ROLE_BLOCK_TIME;
    calor_table_add_field(sheet, field);
  }
}

CalorTable *calor_listing_sheet_new(CalorListingView view, const CalorListing *model,
                                    guint n_results, gboolean has_several_functions)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  const GPtrArray *columns =
      calor_tree_columns(view == CALOR_LISTING_LINES ? model->line_tree : model->address_tree);

  add_keys(sheet, view, n_results);
  for (guint i = 0; i < columns->len; i++) {
    CalorField field = calor_field_of_column(columns->pdata[i]);
    if (field.column->kind == CALOR_COLUMN_ATTRIBUTE)
      continue;
    /* The code needs the room. */
    field.is_primary &= field.column->kind != CALOR_COLUMN_DIFFERENCE;
    calor_table_add_field(sheet, field);
  }
  if (view == CALOR_LISTING_BLOCKS)
    add_block_times(sheet, columns, n_results);
  if (view != CALOR_LISTING_LINES)
    add_attribute(sheet, CALOR_ATTRIBUTE_SOURCE_LINE, (CalorField){ .role = ROLE_LINE }, 1);
  if (view == CALOR_LISTING_INSTRUCTIONS)
    add_attribute(sheet, CALOR_ATTRIBUTE_BASIC_BLOCK, (CalorField){ .role = ROLE_BLOCK }, 1);
  add_attribute(sheet, CALOR_ATTRIBUTE_SOURCE_FILE,
                (CalorField){ .role = ROLE_FILE, .is_primary = has_several_functions }, 1);
  add_attribute(sheet, CALOR_ATTRIBUTE_MODULE,
                (CalorField){ .role = ROLE_MODULE, .is_extra = !has_several_functions }, 1);
  add_attribute(sheet, CALOR_ATTRIBUTE_FULL_NAME,
                (CalorField){ .role = ROLE_FUNCTION,
                              .content = CALOR_FIELD_FUNCTION,
                              .is_extra = !has_several_functions },
                1);
  return sheet;
}

static CalorCell block_cell(const CalorField *field, const Entry *entry)
{
  double sum = 0;

  if (!entry->block_length)
    return CALOR_TEXT_CELL("");
  for (guint i = 0; i < entry->block_length; i++) {
    if (entry->block[i].row)
      sum += calor_cell_of_row(field, entry->block[i].row).number;
  }
  return sum > 0 ? CALOR_NUMBER_CELL(sum) : calor_cell_of_nothing(field, entry->root);
}

static CalorCell entry_cell(const CalorField *field, gconstpointer row)
{
  const Entry *entry = row;
  const CalorColumn *column = field->column;

  if (!column && field->role == ROLE_LINE) {
    guint32 number = entry->numbers[field->result];
    return CALOR_NUMBER_CELL(number ? (double)number : NAN);
  }
  if (!column)
    return CALOR_TEXT_CELL(entry->texts[field->role]);
  if (field->role == ROLE_BLOCK_TIME)
    return block_cell(field, entry);
  if (!entry->row)
    return calor_cell_of_nothing(field, entry->root);

  gboolean is_of_first =
      column->result == 0
      && (column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_SHARE);
  if (entry->values != VALUES_ALL && is_of_first != (entry->values == VALUES_OF_FIRST))
    return CALOR_TEXT_CELL(field->unit == CALOR_UNIT_TEXT ? NULL : "");
  return calor_cell_of_row(field, entry->row);
}

static Entry blank_entry(const CalorProfile *profile, const CalorListing *listing)
{
  const CalorFunction *function = calor_profile_function(profile, listing->function);
  return (Entry){ .texts = {
                      [ROLE_FILE] = listing->path ? basename(listing->path) : NULL,
                      [ROLE_FUNCTION] = function->full_name,
                      [ROLE_MODULE] = calor_profile_module_name(profile, function->module),
                  }, .root = calor_tree_root(listing->line_tree) };
}

static void side_clear(Side *side)
{
  g_strfreev(side->lines);
  g_hash_table_unref(side->rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static Side side_of(const CalorProfile *profile, const CalorListing *listing)
{
  Side side = { listing, .rows = g_hash_table_new(NULL, NULL), blank_entry(profile, listing) };

  if (listing->text) {
    side.lines = g_strsplit_set(listing->text, "\n", -1);
    side.n_lines = g_strv_length(side.lines);
  }
  for (guint i = 0; i < listing->lines->len; i++) {
    const CalorListingLine *line = &g_array_index(listing->lines, CalorListingLine, i);
    if (line->number)
      g_hash_table_insert(side.rows, GUINT_TO_POINTER(line->number), line->row);
  }
  return side;
}

static const CalorRow *side_row(const Side *side, guint32 number)
{
  return g_hash_table_lookup(side->rows, GUINT_TO_POINTER(number));
}

static gboolean side_shows(const Side *side, guint32 number)
{
  return side_row(side, number)
         || (number && number >= side->listing->first_line && number <= side->listing->last_line);
}

static Entry side_entry(const Side *side, guint32 number, guint column)
{
  Entry entry = side->blank;
  entry.numbers[column] = number;
  entry.texts[ROLE_TEXT] = number <= side->n_lines ? side->lines[number - 1] : NULL;
  entry.row = side_row(side, number);
  return entry;
}

/* Lines past the end of the text, as all are with no source, are listed only if they have time. */
static void add_lines(CalorTable *sheet, const Side *side, guint column)
{
  const GArray *timed = side->listing->lines;

  for (guint32 number = 1; number <= side->n_lines; number++) {
    Entry entry = side_entry(side, number, column);
    if (side_shows(side, number))
      calor_sheet_add_row(sheet, entry_cell, &entry);
  }
  for (guint i = 0; i < timed->len; i++) {
    guint32 number = g_array_index(timed, CalorListingLine, i).number;
    if (number > side->n_lines) {
      Entry entry = side_entry(side, number, column);
      calor_sheet_add_row(sheet, entry_cell, &entry);
    }
  }
}

static void add_pair(CalorTable *sheet, const Side *first, const Side *second, CalorLinePair pair)
{
  Entry removed = pair.first ? side_entry(first, pair.first, 0) : first->blank;
  Entry added = pair.second ? side_entry(second, pair.second, 1) : second->blank;

  if (pair.first && pair.second && !pair.is_changed) {
    added.numbers[0] = pair.first;
    added.row = added.row ? added.row : removed.row;
    calor_sheet_add_row(sheet, entry_cell, &added);
    return;
  }
  if (removed.row && added.row
      && calor_row_group(removed.row).id == calor_row_group(added.row).id) {
    removed.values = VALUES_OF_FIRST;
    added.values = VALUES_BUT_FIRST;
  }
  removed.texts[ROLE_EDIT] = "-";
  added.texts[ROLE_EDIT] = "+";
  if (pair.first)
    calor_sheet_add_row(sheet, entry_cell, &removed);
  if (pair.second)
    calor_sheet_add_row(sheet, entry_cell, &added);
}

static void add_aligned_lines(CalorTable *sheet, const Side *first, const Side *second)
{
  g_autoptr(GArray) pairs = calor_text_diff(first->listing->text, second->listing->text);

  for (guint i = 0; i < pairs->len; i++) {
    CalorLinePair pair = g_array_index(pairs, CalorLinePair, i);
    if (side_shows(first, pair.first) || side_shows(second, pair.second))
      add_pair(sheet, first, second, pair);
  }
}

/* The last result that has the function's text, else the last that has its lines. */
static guint choose_result(CalorListing *const *listings, guint n_results)
{
  guint chosen = 0, best = 0;
  for (guint result = 0; result < n_results; result++) {
    const CalorListing *listing = listings[result];
    guint merit = listing->first_line ? 1 + (listing->text != NULL) : 0;
    if (merit >= best) {
      best = merit;
      chosen = result;
    }
  }
  return chosen;
}

static void add_source(CalorReport *report, CalorListing *const *listings, guint n_results)
{
  const CalorProfile *profile = report->request->profile;

  if (n_results == 2 && listings[0]->text && listings[1]->text) {
    g_auto(Side) first = side_of(profile, listings[0]);
    g_auto(Side) second = side_of(profile, listings[1]);
    add_aligned_lines(report->table, &first, &second);
    return;
  }

  guint chosen = choose_result(listings, n_results);
  g_auto(Side) side = side_of(profile, listings[chosen]);
  add_lines(report->table, &side, n_results == 2 ? chosen : 0);
  for (guint result = 0; result < n_results; result++) {
    if (listings[result]->first_line && g_strcmp0(listings[result]->text, side.listing->text))
      calor_report_warn(report,
                        "the source differs between the results; lines that %s lacks are not shown",
                        calor_profile_result(profile, chosen)->name);
  }
}

static const CalorListingInstruction *instruction_at(const CalorListing *listing, guint index)
{
  return &g_array_index(listing->instructions, CalorListingInstruction, index);
}

static guint32 address_id(const CalorListingInstruction *instruction)
{
  return instruction->row ? calor_row_group(instruction->row).id : 0;
}

/* Whether one listing's rows already give the times of the other's instructions. */
static gboolean is_same_code(const CalorListing *first, const CalorListing *second)
{
  if (first->instructions->len != second->instructions->len)
    return FALSE;
  for (guint i = 0; i < first->instructions->len; i++) {
    const CalorListingInstruction *one = instruction_at(first, i);
    const CalorListingInstruction *other = instruction_at(second, i);
    if (address_id(one) != address_id(other) || !g_str_equal(one->text, other->text))
      return FALSE;
  }
  return TRUE;
}

/* The length of the block that starts at this instruction, or 0 where none does. */
static guint block_length_at(const CalorListing *listing, guint index)
{
  guint32 block = instruction_at(listing, index)->block;
  guint end = index;

  if (index && instruction_at(listing, index - 1)->block == block)
    return 0;
  while (end < listing->instructions->len && instruction_at(listing, end)->block == block)
    end++;
  return end - index;
}

static void add_instructions(CalorReport *report, CalorListingView view,
                             const CalorListing *listing, const char *results)
{
  Entry entry = blank_entry(report->request->profile, listing);

  for (guint i = 0; i < listing->instructions->len; i++) {
    const CalorListingInstruction *instruction = instruction_at(listing, i);
    g_autofree char *address =
        g_strdup_printf("0x%" G_GINT64_MODIFIER "x", instruction->elf_address);
    g_autofree char *block = g_strdup_printf("Block %u", instruction->block);

    entry.block = instruction;
    entry.block_length = view == CALOR_LISTING_BLOCKS ? block_length_at(listing, i) : 0;
    gboolean starts_part = !i || entry.block_length;
    if (starts_part && calor_sheet_n_rows(report->table))
      calor_sheet_add(report->table, 0, NULL);
    entry.texts[ROLE_RESULT] = results;
    entry.texts[ROLE_ADDRESS] = address;
    entry.texts[ROLE_BLOCK] = block;
    entry.texts[ROLE_TEXT] = instruction->text;
    entry.numbers[0] = instruction->number;
    entry.row = instruction->row;
    calor_sheet_add_row(report->table, entry_cell, &entry);
  }
}

/* Each build is listed once, with the numbers of the results that ran it. */
static void add_assembly(CalorReport *report, CalorListingView view, CalorListing *const *listings,
                         guint n_results)
{
  gboolean is_listed[CALOR_MAX_RESULTS] = { 0 };

  for (guint result = 0; result < n_results; result++) {
    if (is_listed[result])
      continue;
    g_autoptr(GString) results = g_string_new(NULL);
    for (guint other = result; other < n_results; other++) {
      if (is_same_code(listings[result], listings[other])) {
        is_listed[other] = TRUE;
        g_string_append_printf(results, "%s%u", results->len ? " " : "", other + 1);
      }
    }
    add_instructions(report, view, listings[result], results->str);
  }
}

void calor_listing_sheet_add(CalorReport *report, CalorListingView view,
                             CalorListing *const *listings)
{
  guint n_results = calor_profile_n_results(report->request->profile);

  if (view != CALOR_LISTING_LINES) {
    add_assembly(report, view, listings, n_results);
    return;
  }
  if (calor_sheet_n_rows(report->table))
    calor_sheet_add(report->table, 0, NULL);
  add_source(report, listings, n_results);
}
