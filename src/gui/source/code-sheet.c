#include "code-sheet.h"

#include "row-amount.h"

#include <glib/gi18n.h>

enum {
  /* Pango takes seconds over a line of a megabyte, as generated tables have. */
  MAX_ROW_BYTES = 1000,
  MNEMONIC_WIDTH = 7,
  COMMENT_COLUMN = 38,
};

static CalorCodeSheet *sheet_new(gboolean is_assembly)
{
  CalorCodeSheet *sheet = g_new0(CalorCodeSheet, 1);

  sheet->is_assembly = is_assembly;
  sheet->text = g_string_new(NULL);
  sheet->rows = g_array_new(FALSE, FALSE, sizeof(CalorCodeRow));
  sheet->hot = g_array_new(FALSE, FALSE, sizeof(guint));
  return sheet;
}

void calor_code_sheet_free(CalorCodeSheet *sheet)
{
  g_string_free(sheet->text, TRUE);
  g_array_unref(sheet->rows);
  g_array_unref(sheet->hot);
  g_free(sheet);
}

static void add_row(CalorCodeSheet *sheet, CalorCodeRow row, const char *text)
{
  gsize length = strlen(text);

  row.offset = sheet->text->len;
  if (length > MAX_ROW_BYTES)
    length = g_utf8_find_prev_char(text, text + MAX_ROW_BYTES) - text;
  g_string_append_len(sheet->text, text, length);
  g_string_append(sheet->text, text[length] ? "…\n" : "\n");
  /* A text buffer would start a new line at these, and put every later time beside the wrong line.
   */
  g_strdelimit(sheet->text->str + row.offset, "\r", ' ');
  for (char *at = sheet->text->str + row.offset; (at = strstr(at, "\u2029"));)
    memset(at, ' ', strlen("\u2029"));
  g_array_append_val(sheet->rows, row);
  sheet->max_number = MAX(sheet->max_number, row.number);
}

CalorCodeSheet *calor_code_sheet_new_source(const char *text, const GArray *pairs, guint side)
{
  CalorCodeSheet *sheet = sheet_new(FALSE);
  g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\n", -1);
  guint n_lines = g_strv_length(lines);

  if (n_lines > 0 && !*lines[n_lines - 1])
    n_lines--;
  for (guint i = 0; i < (pairs ? pairs->len : n_lines); i++) {
    CalorLinePair pair =
        pairs ? g_array_index(pairs, CalorLinePair, i) : (CalorLinePair){ i + 1, i + 1 };
    guint32 number = side == 0 ? pair.first : pair.second;

    add_row(sheet,
            (CalorCodeRow){ number ? CALOR_CODE_LINE : CALOR_CODE_GAP, pair.is_changed, number },
            number && number <= n_lines ? lines[number - 1] : "");
  }
  return sheet;
}

static char *function_name(const CalorListing *listing, guint32 function)
{
  return calor_name_shorten(
      calor_profile_function(calor_tree_profile(listing->line_tree), function)->name);
}

static void add_comment(GString *text, const char *comment)
{
  g_string_append_printf(text, "%*s; %s", MAX(COMMENT_COLUMN - (int)text->len, 2), "", comment);
}

static void add_block(CalorCodeSheet *sheet, const CalorListing *listing,
                      const CalorListingInstruction *first)
{
  g_autoptr(GString) text = g_string_new(NULL);

  /* As the listing's jumps name it. */
  g_string_printf(text, "Block %u", first->block);
  if (first->routine && first->routine != listing->function) {
    g_autofree char *name = function_name(listing, first->routine);

    g_string_append(text, "  ; ");
    g_string_append_printf(text, _("inlined in %s"), name);
  }
  add_row(sheet, (CalorCodeRow){ CALOR_CODE_BLOCK }, g_strdelimit(text->str, "\n", ' '));
}

static void add_instruction(CalorCodeSheet *sheet, const CalorListing *listing,
                            const CalorListingInstruction *instruction)
{
  int mnemonic_length = strcspn(instruction->text, " ");
  g_autoptr(GString) text = g_string_new(NULL);
  guint32 function = instruction->place.function;

  g_string_printf(text, "%-*.*s%s", instruction->text[mnemonic_length] ? MNEMONIC_WIDTH : 0,
                  mnemonic_length, instruction->text, instruction->text + mnemonic_length);
  if (function && function != listing->function) {
    g_autofree char *name = function_name(listing, function);

    add_comment(text, name);
  }
  add_row(sheet,
          (CalorCodeRow){ CALOR_CODE_INSTRUCTION, FALSE, instruction->number,
                          .instruction = instruction },
          g_strdelimit(text->str, "\n", ' '));
  sheet->max_address = MAX(sheet->max_address, instruction->elf_address);
}

CalorCodeSheet *calor_code_sheet_new_assembly(const CalorListing *listing)
{
  CalorCodeSheet *sheet = sheet_new(TRUE);

  for (guint i = 0; i < listing->instructions->len; i++) {
    const CalorListingInstruction *instruction =
        &g_array_index(listing->instructions, CalorListingInstruction, i);

    if (i == 0 || instruction->block != instruction[-1].block
        || instruction->routine != instruction[-1].routine)
      add_block(sheet, listing, instruction);
    add_instruction(sheet, listing, instruction);
  }
  return sheet;
}

static int compare_number(gconstpointer number, gconstpointer line)
{
  guint32 wanted = *(const guint32 *)number, other = ((const CalorListingLine *)line)->number;

  return (wanted > other) - (wanted < other);
}

CalorRow *calor_listing_line_row(const CalorListing *listing, guint32 number)
{
  const CalorListingLine *line = NULL;

  if (number && listing->lines->len > 0)
    line =
        bsearch(&number, listing->lines->data, listing->lines->len, sizeof *line, compare_number);
  return line ? line->row : NULL;
}

const CalorCodeRow *calor_code_sheet_row(const CalorCodeSheet *sheet, guint row)
{
  return row < sheet->rows->len ? &g_array_index(sheet->rows, CalorCodeRow, row) : NULL;
}

static int compare_heat(gconstpointer first, gconstpointer second, gpointer sheet)
{
  const CalorCodeRow *a = calor_code_sheet_row(sheet, *(const guint *)first);
  const CalorCodeRow *b = calor_code_sheet_row(sheet, *(const guint *)second);

  if (a->own != b->own)
    return a->own < b->own ? 1 : -1;
  return (a->total < b->total) - (a->total > b->total);
}

char *calor_code_row_format(const CalorCodeSheet *sheet, const CalorCodeRow *row, CalorScope scope)
{
  CalorCell cell = { NULL, scope == CALOR_SCOPE_SELF ? row->own : row->total,
                     row->is_estimate[scope] };

  return calor_cell_format(cell, calor_metric_info(sheet->metric)->unit);
}

void calor_code_sheet_add_times(CalorCodeSheet *sheet, const CalorListing *listing)
{
  for (guint i = 0; i < sheet->rows->len; i++) {
    CalorCodeRow *row = &g_array_index(sheet->rows, CalorCodeRow, i);
    const CalorRow *times =
        row->instruction ? row->instruction->row : calor_listing_line_row(listing, row->number);

    if (!times)
      continue;
    row->own = calor_row_weight(times, listing->result, CALOR_SCOPE_SELF);
    row->total = calor_row_weight(times, listing->result, CALOR_SCOPE_TOTAL);
    for (CalorScope scope = CALOR_SCOPE_SELF; scope <= CALOR_SCOPE_TOTAL; scope++)
      row->is_estimate[scope] = calor_row_amount_cell(times, listing->result, scope).is_estimate;
    sheet->max_total = MAX(sheet->max_total, row->total);
    if (row->total > 0)
      g_array_append_val(sheet->hot, i);
  }
  g_array_sort_with_data(sheet->hot, compare_heat, sheet);
  sheet->metric = calor_tree_metric(listing->line_tree);
  sheet->full_heat = sheet->max_total;
  sheet->first_number = listing->first_line;
  sheet->last_number = listing->last_line;
}

gsize calor_code_sheet_offset(const CalorCodeSheet *sheet, guint row)
{
  return row < sheet->rows->len ? calor_code_sheet_row(sheet, row)->offset : sheet->text->len;
}

char *calor_code_sheet_row_text(const CalorCodeSheet *sheet, guint row)
{
  gsize start = calor_code_sheet_offset(sheet, row);

  return g_strstrip(
      g_strndup(sheet->text->str + start, calor_code_sheet_offset(sheet, row + 1) - start));
}

guint calor_code_sheet_find_number(const CalorCodeSheet *sheet, guint32 number)
{
  guint best = CALOR_NO_ROW;

  for (guint i = 0; number && i < sheet->rows->len; i++) {
    if (calor_code_sheet_row(sheet, i)->number == number
        && (best == CALOR_NO_ROW || compare_heat(&i, &best, (gpointer)sheet) < 0))
      best = i;
  }
  return best;
}

guint calor_code_sheet_jump_target(const CalorCodeSheet *sheet, guint row)
{
  const CalorCodeRow *jump = calor_code_sheet_row(sheet, row);
  guint64 target = jump && jump->instruction ? jump->instruction->target_address : 0;

  for (guint i = 0; target && i < sheet->rows->len; i++) {
    const CalorListingInstruction *instruction = calor_code_sheet_row(sheet, i)->instruction;

    if (instruction && instruction->elf_address == target)
      return i;
  }
  return CALOR_NO_ROW;
}

guint calor_code_sheet_rank(const CalorCodeSheet *sheet, guint row)
{
  for (guint i = 0; i < sheet->hot->len; i++) {
    if (g_array_index(sheet->hot, guint, i) == row)
      return i + 1;
  }
  return 0;
}

guint calor_code_sheet_next_hot(const CalorCodeSheet *sheet, guint row, int direction)
{
  guint rank = calor_code_sheet_rank(sheet, row), next = rank ? rank - 1 + direction : 0;

  return next < sheet->hot->len ? g_array_index(sheet->hot, guint, next) : CALOR_NO_ROW;
}

GArray *calor_code_sheet_search(const CalorCodeSheet *sheet, const char *text)
{
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint));
  const char *all = sheet->text->str;
  guint row = 0;

  while (*text && row < sheet->rows->len) {
    const char *match = strcasestr(all + calor_code_sheet_offset(sheet, row), text);

    if (!match)
      break;
    while (all + calor_code_sheet_offset(sheet, row + 1) <= match)
      row++;
    g_array_append_val(rows, row);
    row++;
  }
  return rows;
}
