#include "code-document.h"

#include "compare/verdict.h"
#include "menu-text.h"
#include "path-rule.h"
#include "row-amount.h"

#include <glib/gi18n.h>

enum {
  /* The rest is reached from its instructions. */
  MAX_INLINED_ITEMS = 20
};

static CalorListing *list(const CalorCodeRequest *request, guint side, gboolean whole_file)
{
  guint n_rules = g_variant_n_children(request->path_rules);
  g_autofree CalorPathRule *rules = calor_path_rules_unpack(request->path_rules);
  CalorListingRequest listing = { .result = request->results[side],
                                  .function = request->function,
                                  .file = request->file,
                                  .whole_file = whole_file,
                                  .rules = rules,
                                  .n_rules = n_rules };

  return calor_listing_new(request->profile, request->filter, &listing);
}

static gboolean has_function(const CalorListing *listing)
{
  return listing->instructions->len > 0 || listing->hottest_line > 0;
}

guint32 calor_place_file(const CalorProfile *profile, const CalorPlace *place)
{
  if (place->line)
    return calor_profile_line_file(profile, place->line);
  return place->function ? calor_profile_function(profile, place->function)->file : 0;
}

static void add_inlined_item(CalorCodeDocument *document, guint32 function, guint32 file)
{
  g_autofree char *name =
      calor_name_shorten(calor_profile_function(document->profile, function)->name);
  g_autofree char *base =
      g_filename_display_basename(calor_profile_file_path(document->profile, file));
  g_autofree char *action = g_strdup_printf("source.open((uint32 %u, uint32 %u))", function, file);
  g_autofree char *text = g_strdup_printf("%s — %s", name, base);
  g_autofree char *label = calor_menu_text(text);

  g_menu_append(document->inlined, label, action);
}

static void add_inlined(CalorCodeDocument *document, GHashTable *seen, const CalorListing *listing,
                        const CalorListingInstruction *instruction)
{
  const CalorPlace *place = instruction ? &instruction->place : NULL;
  guint32 file = place ? calor_place_file(document->profile, place) : 0;

  if (!file || (place->function == listing->function && file == listing->file)
      || g_hash_table_size(seen) == MAX_INLINED_ITEMS)
    return;
  if (g_hash_table_add(seen, GSIZE_TO_POINTER((gsize)place->function << 32 | file)))
    add_inlined_item(document, place->function, file);
}

static void list_inlined(CalorCodeDocument *document)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

  document->inlined = g_menu_new();
  for (const CalorCodeSide *side = document->sides; side < document->sides + document->n_sides;
       side++) {
    for (guint i = 0; i < side->assembly->hot->len; i++) {
      guint row = g_array_index(side->assembly->hot, guint, i);

      add_inlined(document, seen, side->listing,
                  calor_code_sheet_row(side->assembly, row)->instruction);
    }
  }
  for (const CalorCodeSide *side = document->sides; side < document->sides + document->n_sides;
       side++) {
    for (guint row = 0; row < side->assembly->rows->len; row++)
      add_inlined(document, seen, side->listing,
                  calor_code_sheet_row(side->assembly, row)->instruction);
  }
}

static void fill_side(CalorCodeDocument *document, guint index, const GArray *pairs)
{
  CalorCodeSide *side = &document->sides[index];
  const CalorListing *listing = side->listing;

  side->name =
      g_utf8_make_valid(calor_profile_result(document->profile, listing->result)->name, -1);
  side->is_missing = document->n_sides == 2 && !has_function(listing)
                     && has_function(document->sides[1 - index].listing);
  side->source = calor_code_sheet_new_source(listing->text, pairs, index);
  side->assembly = calor_code_sheet_new_assembly(listing);
  calor_code_sheet_add_times(side->source, listing);
  calor_code_sheet_add_times(side->assembly, listing);
  side->source->lacks_times = listing->lacks_line_times;
  document->has_source |= side->source->rows->len > 0;
  document->has_assembly |= side->assembly->rows->len > 0;
}

/* So that a line that got faster looks cooler. */
static void share_heat_scale(CalorCodeSheet *first, CalorCodeSheet *second)
{
  first->full_heat = second->full_heat = MAX(first->full_heat, second->full_heat);
}

gpointer calor_code_document_load(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorCodeRequest *request = input;
  CalorCodeDocument *document = g_new0(CalorCodeDocument, 1);
  CalorCodeSide *sides = document->sides;
  g_autoptr(GArray) pairs = NULL;

  document->profile = calor_profile_ref(request->profile);
  document->n_sides = request->n_sides;
  document->is_whole_file = request->whole_file || !request->function;

  for (guint side = 0; side < request->n_sides; side++)
    sides[side].listing = list(request, side, document->is_whole_file);
  document->is_aligned = request->n_sides == 2 && sides[0].listing->text && sides[1].listing->text;
  if (document->is_aligned)
    pairs = calor_text_diff(sides[0].listing->text, sides[1].listing->text);
  for (guint side = 0; side < request->n_sides; side++)
    fill_side(document, side, pairs);
  if (request->n_sides == 2) {
    share_heat_scale(sides[0].source, sides[1].source);
    share_heat_scale(sides[0].assembly, sides[1].assembly);
  }
  list_inlined(document);
  return document;
}

void calor_code_request_free(gpointer pointer)
{
  CalorCodeRequest *request = pointer;

  g_variant_unref(request->path_rules);
  calor_filter_free(request->filter);
  calor_profile_unref(request->profile);
  g_free(request);
}

void calor_code_document_free(gpointer pointer)
{
  CalorCodeDocument *document = pointer;

  for (guint i = 0; i < document->n_sides; i++) {
    calor_code_sheet_free(document->sides[i].source);
    calor_code_sheet_free(document->sides[i].assembly);
    calor_listing_free(document->sides[i].listing);
    g_free(document->sides[i].name);
  }
  g_object_unref(document->inlined);
  calor_profile_unref(document->profile);
  g_free(document);
}

typedef char *(*FormatLine)(const CalorListing *listing, guint32 number);

static char *format_time(const CalorListing *listing, guint32 number, CalorScope scope)
{
  const CalorRow *row = calor_listing_line_row(listing, number);
  const CalorRow *root = calor_tree_root(listing->line_tree);
  double all = calor_row_amount(root, listing->result, scope);

  return row ? calor_row_format_amount(row, listing->result, scope)
             : calor_value_format(isnan(all) ? NAN : 0, calor_row_metric(root)->unit);
}

static char *format_self(const CalorListing *listing, guint32 number)
{
  return format_time(listing, number, CALOR_SCOPE_SELF);
}

static char *format_total(const CalorListing *listing, guint32 number)
{
  return format_time(listing, number, CALOR_SCOPE_TOTAL);
}

static char *format_number(const CalorListing *listing, guint32 number)
{
  return g_strdup_printf("%u", number);
}

static guint count_instructions(const CalorListing *listing, guint32 number)
{
  guint count = 0;

  for (guint i = 0; number && i < listing->instructions->len; i++)
    count += g_array_index(listing->instructions, CalorListingInstruction, i).number == number;
  return count;
}

static char *format_count(const CalorListing *listing, guint32 number)
{
  return g_strdup_printf("%u", count_instructions(listing, number));
}

/* "1.200s", or "1.200s → 0.300s" for two sides. */
static char *format_sides(const CalorCodeDocument *document, const guint32 *numbers,
                          FormatLine format)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < document->n_sides; i++) {
    g_autofree char *value = numbers[i] ? format(document->sides[i].listing, numbers[i]) : NULL;

    g_string_append_printf(text, "%s%s", i > 0 ? " → " : "", value ? value : "–");
  }
  return g_string_free(text, FALSE);
}

static void append_verdict(GString *text, const CalorCodeDocument *document, const guint32 *numbers)
{
  const CalorRow *first = calor_listing_line_row(document->sides[0].listing, numbers[0]);
  const CalorRow *second = calor_listing_line_row(document->sides[1].listing, numbers[1]);
  const CalorRow *rows[] = { first, second };
  const char *separator = " · ";

  /* Lines that face each other but are not the same line have a verdict each. */
  if (first && second && calor_row_group(first).id == calor_row_group(second).id)
    rows[1] = NULL;
  for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
    CalorChange change;

    if (!rows[i])
      continue;
    change = calor_row_change(rows[i], document->sides[0].source->metric, CALOR_SCOPE_TOTAL);
    if (!change.confidence)
      continue;
    g_string_append(text, separator);
    g_string_append_printf(text, _("%s (%s confidence)"),
                           calor_verdict_word(change.verdict, calor_row_metric(rows[i])->unit),
                           _(change.confidence));
    separator = " → ";
  }
}

static gboolean is_in_function(const CalorCodeDocument *document, const guint32 *numbers)
{
  for (guint i = 0; i < document->n_sides; i++) {
    const CalorListing *listing = document->sides[i].listing;

    if (numbers[i] && numbers[i] >= listing->first_line && numbers[i] <= listing->last_line)
      return TRUE;
  }
  return FALSE;
}

static void append_figures(GString *text, const CalorCodeDocument *document, const guint32 *numbers,
                           guint last)
{
  guint n_instructions = count_instructions(document->sides[last].listing, numbers[last]);
  g_autofree char *self = format_sides(document, numbers, format_self);
  g_autofree char *total = format_sides(document, numbers, format_total);
  g_autofree char *count = format_sides(document, numbers, format_count);
  CalorMetric metric = document->sides[last].source->metric;

  if (metric != CALOR_METRIC_CPU_TIME)
    g_string_append_printf(text, "%s: ", _(calor_metric_info(metric)->title));
  g_string_append_printf(text, _("Self %s · Total %s"), self, total);
  if (document->has_assembly && is_in_function(document, numbers)) {
    g_string_append(text, " · ");
    g_string_append_printf(text, ngettext("%s instruction", "%s instructions", n_instructions),
                           count);
  }
  if (calor_profile_n_results(document->profile) == 2)
    append_verdict(text, document, numbers);
}

char *calor_code_document_describe_line(const CalorCodeDocument *document, const guint32 *numbers)
{
  guint last = document->n_sides == 2 && numbers[1] ? 1 : 0;
  const CalorCodeSheet *source = document->sides[last].source;
  guint row = calor_code_sheet_find_number(source, numbers[last]);
  g_autofree char *number = format_sides(document, numbers, format_number);
  g_autofree char *code = row == CALOR_NO_ROW ? NULL : calor_code_sheet_row_text(source, row);
  GString *text;

  if (!numbers[last])
    return NULL;
  text = g_string_new(NULL);
  g_string_printf(text, _("Line %s"), number);
  g_string_append(text, " · ");
  /* Time that is not known, or was not asked for, must not read as none. */
  if (source->lacks_times)
    g_string_append(text, _("Time per line is not known"));
  else if (document->is_whole_file || is_in_function(document, numbers))
    append_figures(text, document, numbers, last);
  else
    g_string_append(text, _("Outside this function; Whole File shows its time"));
  if (code && *code)
    g_string_append_printf(text, " · %s", code);
  return g_string_free(text, FALSE);
}

char *calor_code_row_describe(const CalorCodeSheet *sheet, const CalorCodeRow *row)
{
  g_autofree char *self = calor_code_row_format(sheet, row, CALOR_SCOPE_SELF);
  g_autofree char *total = calor_code_row_format(sheet, row, CALOR_SCOPE_TOTAL);
  g_autofree char *address =
      g_strdup_printf("0x%" G_GINT64_MODIFIER "x", row->instruction->elf_address);

  return g_strdup_printf(_("Instruction %s · Self %s · Total %s"), address, self, total);
}
