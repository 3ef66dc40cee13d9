#include "code-map.h"
#include "compare/line-map.h"
#include "listing-source.h"
#include "system-code.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>

/* A routine that holds code of the listed function. */
typedef struct {
  const CalorImage *image;
  const CalorRoutine *routine;
} Host;

typedef struct {
  CalorProfile *profile;
  CalorListing *listing;
  gboolean whole_file;
  GArray *hosts;
  GHashTable *routines;     /* of the hosts */
  GHashTable *address_rows; /* by the id of their group */
} Builder;

static gboolean is_listed_line(const CalorProfile *profile, const CalorSite *site,
                               gconstpointer data)
{
  const Builder *builder = data;
  const CalorListing *listing = builder->listing;
  return listing->file != 0 && calor_profile_line_file(profile, site->line) == listing->file
         && (builder->whole_file || site->function == listing->function);
}

static gboolean is_listed_address(const CalorProfile *profile, const CalorSite *site,
                                  gconstpointer data)
{
  return g_hash_table_contains(((const Builder *)data)->routines,
                               calor_address(profile, site->address)->routine);
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
  guint32 first = ((const CalorListingLine *)a)->number;
  guint32 second = ((const CalorListingLine *)b)->number;
  return (first > second) - (first < second);
}

static void cover_line(CalorListing *listing, guint32 number)
{
  if (number == 0)
    return;
  listing->first_line = listing->first_line != 0 ? MIN(listing->first_line, number) : number;
  listing->last_line = MAX(listing->last_line, number);
}

static CalorTree *query_lines(const Builder *builder, const CalorFilter *filter)
{
  return calor_query_some_totals(builder->profile, filter, CALOR_BY_SOURCE_LINE, is_listed_line,
                                 builder);
}

/* By self time, as in a table of lines. A function whose time is mostly in its calls, inlined or
 * not, opens at the line that calls the most. */
static void find_hottest_line(CalorListing *listing, CalorTree *tree)
{
  GPtrArray *rows = calor_row_children(tree->root);
  double most_s[2] = { 0 };
  guint32 hottest[2] = { 0 };
  for (guint i = 0; i < rows->len; i++) {
    const CalorRow *row = rows->pdata[i];
    guint32 number = calor_profile_line_number(tree->profile, row->group.id, listing->result);
    for (CalorScope scope = CALOR_SCOPE_SELF; scope <= CALOR_SCOPE_TOTAL; scope++) {
      double time_s = calor_row_value(row, listing->result, tree->metric, scope);
      hottest[scope] = time_s > most_s[scope] ? number : hottest[scope];
      most_s[scope] = MAX(most_s[scope], time_s);
      if (time_s > 0 && listing->function != 0)
        cover_line(listing, number);
    }
  }
  gboolean mostly_calls = most_s[CALOR_SCOPE_SELF] <= most_s[CALOR_SCOPE_TOTAL] / 10;
  listing->hottest_line = hottest[mostly_calls ? CALOR_SCOPE_TOTAL : CALOR_SCOPE_SELF];
}

static void add_lines(Builder *builder, const CalorFilter *filter, gboolean whole_file)
{
  CalorListing *listing = builder->listing;
  builder->whole_file = listing->function == 0;
  listing->line_tree = query_lines(builder, filter);
  find_hottest_line(listing, listing->line_tree);
  if (whole_file && !builder->whole_file) {
    builder->whole_file = TRUE;
    calor_tree_unref(listing->line_tree);
    listing->line_tree = query_lines(builder, filter);
  }
  GPtrArray *rows = calor_row_children(listing->line_tree->root);
  for (guint i = 0; i < rows->len; i++) {
    CalorRow *row = rows->pdata[i];
    CalorListingLine line = {
      calor_profile_line_number(builder->profile, row->group.id, listing->result), row
    };
    if (line.number != 0)
      g_array_append_val(listing->lines, line);
  }
  g_array_sort(listing->lines, compare_lines);
}

static void add_host(Builder *builder, const CalorImage *image, const CalorRoutine *routine)
{
  Host host = { image, routine };
  if (g_hash_table_add(builder->routines, (gpointer)routine))
    g_array_append_val(builder->hosts, host);
}

static int compare_hosts(gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Host *)a)->routine->elf_address;
  guint64 second = ((const Host *)b)->routine->elf_address;
  return (first > second) - (first < second);
}

/* The function's own routines, and those where an inlined copy of it was seen. */
static void find_hosts(Builder *builder)
{
  const CalorProfile *profile = builder->profile;
  const CalorListing *listing = builder->listing;
  GPtrArray *images = profile->sides[listing->result].images;
  for (guint i = 0; i < images->len; i++) {
    const CalorImage *image = images->pdata[i];
    for (guint r = 0; image->symbols != NULL && r < image->symbols->routines->len; r++) {
      const CalorRoutine *routine = &g_array_index(image->symbols->routines, CalorRoutine, r);
      if (image->functions[routine->function] == listing->function)
        add_host(builder, image, routine);
    }
  }
  for (guint32 id = 1; id < profile->sites->len; id++) {
    const CalorSite *site = calor_site(profile, id);
    const CalorAddress *address = calor_address(profile, site->address);
    if (site->function == listing->function && site->is_inlined
        && address->image->result == listing->result)
      add_host(builder, address->image, address->routine);
  }
  g_array_sort(builder->hosts, compare_hosts);
}

static void add_file(CalorListing *listing, guint32 file)
{
  for (guint i = 0; i < listing->files->len; i++) {
    if (g_array_index(listing->files, guint32, i) == file)
      return;
  }
  if (file != 0)
    g_array_append_val(listing->files, file);
}

/* Follows the inlined calls outwards. Returns whether the instruction is of the listed function. */
static gboolean place_instruction(const Builder *builder, const Host *host,
                                  CalorListingInstruction *instruction)
{
  CalorListing *listing = builder->listing;
  const CalorImage *image = host->image;
  const CalorLineRow *found = calor_routine_row(host->routine, instruction->elf_address);
  CalorLineRow at = found != NULL ? *found : (CalorLineRow){ 0 };
  guint32 innermost_file = image->files[at.file];
  guint32 innermost_number = 0;
  for (gboolean is_innermost = TRUE;; is_innermost = FALSE) {
    const CalorInlineCall *call = at.inline_call ? &host->routine->calls[at.inline_call - 1] : NULL;
    guint32 function = image->functions[call != NULL ? call->function : host->routine->function];
    guint32 file = image->files[at.file];
    if (is_innermost)
      instruction->place = (CalorPlace){
        function, calor_line_lookup(builder->profile, listing->result, file, at.line), call != NULL
      };
    if (file == listing->file && innermost_number == 0)
      innermost_number = at.line;
    if (function == listing->function) {
      instruction->number = file == listing->file ? at.line : innermost_number;
      add_file(listing, innermost_file);
      return TRUE;
    }
    if (call == NULL)
      return FALSE;
    at = (CalorLineRow){ 0, call->call_file, call->call_line, call->parent };
  }
}

static const char *target_name(const CalorImage *image, guint64 elf_address)
{
  const char *label = calor_symbol_table_label(image->symbols, elf_address);
  const CalorRoutine *routine = calor_symbol_table_routine(image->symbols, elf_address);
  if (label != NULL || routine == NULL || routine->elf_address != elf_address)
    return label;
  return g_array_index(image->symbols->functions, CalorFunctionInfo, routine->function).name;
}

/* Puts the name in place of the address, or else after the text. */
static char *name_target(const CalorInstruction *instruction, const char *name)
{
  if (name == NULL)
    return g_strdup(instruction->text);
  const char *operand = strrchr(instruction->text, ' ');
  if (operand == NULL || !g_str_has_prefix(operand, " 0x")
      || strchr(instruction->text, '[') != NULL)
    return g_strdup_printf("%s  ; %s", instruction->text, name);
  return g_strdup_printf("%.*s %s", (int)(operand - instruction->text), instruction->text, name);
}

static CalorRow *address_row(const Builder *builder, CalorKey origin, guint64 elf_address)
{
  const CalorCodeGroups *groups = calor_code_groups(builder->profile, CALOR_BY_ADDRESS);
  guint32 id = calor_intern_lookup(&groups->keys, origin.first, elf_address - origin.second);
  return g_hash_table_lookup(builder->address_rows, GUINT_TO_POINTER(id));
}

/* Returns how many blocks the routine has. */
static guint32 add_instructions(Builder *builder, const Host *host, guint32 n_blocks_before)
{
  const CalorRoutine *routine = host->routine;
  g_autofree guint32 *blocks = NULL;
  g_autoptr(GArray) decoded = calor_routine_decode(host->image, routine, TRUE, &blocks);
  if (decoded == NULL)
    return 0;
  CalorKey origin = calor_code_origin(builder->profile, host->image, routine, decoded);
  for (guint i = 0; i < decoded->len; i++) {
    const CalorInstruction *raw = &g_array_index(decoded, CalorInstruction, i);
    CalorListingInstruction instruction = {
      raw->elf_address,
      .block = n_blocks_before + blocks[i],
      .routine = host->image->functions[routine->function],
      .row = address_row(builder, origin, raw->elf_address),
    };
    if (!place_instruction(builder, host, &instruction))
      continue;
    g_autofree char *block_name = NULL;
    if (raw->flow != CALOR_FLOW_CALL
        && raw->target_address - routine->elf_address < routine->size) {
      guint target = calor_instruction_at(decoded, raw->target_address);
      CalorListingInstruction there = {
        g_array_index(decoded, CalorInstruction, target).elf_address
      };
      instruction.target_address = place_instruction(builder, host, &there) ? there.elf_address : 0;
      block_name = g_strdup_printf("Block %u", n_blocks_before + blocks[target]);
    }
    const char *name =
        raw->target_address != 0 ? target_name(host->image, raw->target_address) : NULL;
    instruction.text = name_target(raw, block_name != NULL ? block_name : name);
    if (instruction.place.function == builder->listing->function)
      cover_line(builder->listing, instruction.number);
    g_array_append_val(builder->listing->instructions, instruction);
  }
  return blocks[decoded->len - 1];
}

static void add_code(Builder *builder, const CalorFilter *filter)
{
  CalorListing *listing = builder->listing;
  if (listing->function != 0)
    find_hosts(builder);
  listing->address_tree = calor_query_some_totals(builder->profile, filter, CALOR_BY_ADDRESS,
                                                  is_listed_address, builder);
  GPtrArray *rows = calor_row_children(listing->address_tree->root);
  for (guint i = 0; i < rows->len; i++)
    g_hash_table_insert(builder->address_rows,
                        GUINT_TO_POINTER(((CalorRow *)rows->pdata[i])->group.id), rows->pdata[i]);
  guint32 n_blocks = 0;
  for (guint i = 0; i < builder->hosts->len; i++)
    n_blocks += add_instructions(builder, &g_array_index(builder->hosts, Host, i), n_blocks);
}

static char *explain_no_lines(const CalorProfile *profile, const CalorListing *listing)
{
  if (listing->function == 0)
    return g_strdup(_("This result has no source for that code."));
  const CalorFunctionEntity *function =
      calor_function_version(profile, listing->function, listing->result);
  g_autofree char *name = calor_name_shorten(function->info.name);
  if (function->image == NULL)
    return g_strdup_printf(_("%s stands for time that has no source and no instructions."), name);
  if (function->image->result != listing->result || function->info.file != 0)
    return g_strdup_printf(_("That code was not seen in %s."),
                           profile->sides[listing->result].info.name);
  return g_strdup_printf(_("%s has no debug information for %s. Build it with -g, or install its "
                           "debug package, and run again."),
                         function->image->module->name, name);
}

static gboolean has_lines(const CalorProfile *profile, guint32 function)
{
  for (guint32 id = 1; id < profile->sites->len; id++) {
    const CalorSite *site = calor_site(profile, id);
    if (site->function == function && calor_profile_line_file(profile, site->line) != 0)
      return TRUE;
  }
  return FALSE;
}

static void instruction_clear(gpointer data)
{
  g_free(((CalorListingInstruction *)data)->text);
}

CalorListing *calor_listing_new(CalorProfile *profile, const CalorFilter *filter,
                                const CalorListingRequest *request)
{
  CalorListing *listing = g_new(CalorListing, 1);
  *listing = (CalorListing){
    request->result,
    request->function,
    request->file > CALOR_NO_SOURCE ? request->file : 0,
    .origin = CALOR_SOURCE_NO_LINES,
    .lines = g_array_new(FALSE, FALSE, sizeof(CalorListingLine)),
    .instructions = g_array_new(FALSE, FALSE, sizeof(CalorListingInstruction)),
    .files = g_array_new(FALSE, FALSE, sizeof(guint32)),
  };
  g_array_set_clear_func(listing->instructions, instruction_clear);
  if (listing->function != 0) {
    const CalorFunctionEntity *function =
        calor_function_version(profile, listing->function, listing->result);
    listing->is_script = calor_is_script_function(function);
    add_file(listing, function->info.file);
    if (listing->file == 0)
      listing->file = function->info.file;
    if (listing->file == function->info.file)
      cover_line(listing, calor_profile_line_number(profile, function->line, listing->result));
  }
  g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(Host));
  g_autoptr(GHashTable) routines = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) address_rows = g_hash_table_new(NULL, NULL);
  Builder builder = { profile, listing, FALSE, hosts, routines, address_rows };
  add_lines(&builder, filter, request->whole_file);
  add_code(&builder, filter);
  add_file(listing, listing->file);

  const CalorSourceFile *file = calor_file_version(profile, listing->file, listing->result);
  if (file != NULL)
    calor_listing_load_source(listing, profile, file, request);
  else
    listing->notice = explain_no_lines(profile, listing);
  listing->lacks_line_times = listing->is_script && !has_lines(profile, listing->function);
  if (listing->notice == NULL && listing->lacks_line_times)
    listing->notice = g_strdup(_("Its runtime names only where this function starts, so its time "
                                 "is not divided among its lines."));
  return listing;
}

void calor_listing_free(CalorListing *listing)
{
  g_free(listing->path);
  g_free(listing->notice);
  g_free(listing->text);
  g_array_unref(listing->lines);
  g_array_unref(listing->instructions);
  g_array_unref(listing->files);
  calor_tree_unref(listing->line_tree);
  calor_tree_unref(listing->address_tree);
  g_free(listing);
}
