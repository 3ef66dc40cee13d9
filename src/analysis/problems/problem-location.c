/* One code location of a problem: its thread, its frames, and their source text. */
#include "code/listing-source.h"
#include "compare/line-map.h"
#include "problem-private.h"

/* The engines store far fewer; a made-up stack may have millions. */
#define MAX_FRAMES 256

static const CalorEventTable *locations_of(const CalorRunData *run)
{
  return calor_stream_events(run->stream, &calor_event_problem_location);
}

/* The profile's sites, innermost first. Returns how many there are. */
static guint list_sites(const CalorProfile *profile, const CalorRunData *run, guint32 stack,
                        guint32 sites[MAX_FRAMES])
{
  guint n_sites = 0;

  for (; stack != 0 && n_sites < MAX_FRAMES;
       stack = g_array_index(run->stream->stacks, CalorStack, stack).parent) {
    const CalorAddress *address = calor_address(profile, run->stacks[stack].address);

    for (guint32 i = address->n_sites; i > 0 && n_sites < MAX_FRAMES; i--)
      sites[n_sites++] = address->first_site + i - 1;
  }
  return n_sites;
}

/* The innermost that is no library's, else the innermost of all; 0 for no stack. */
static guint32 find_site(const CalorProfile *profile, const CalorRunData *run, guint row)
{
  const CalorEventTable *table = locations_of(run);
  guint32 stack = calor_table_value(table, CALOR_LOCATION_SITE, row);
  guint32 sites[MAX_FRAMES];
  guint n_sites =
      list_sites(profile, run, stack ?: g_array_index(table->stack, guint32, row), sites);

  for (guint i = 0; i < n_sites; i++) {
    if (!profile->is_library[calor_site(profile, sites[i])->function])
      return sites[i];
  }
  return n_sites > 0 ? sites[0] : 0;
}

guint32 calor_problem_location_line(const CalorRunData *run, const CalorProfile *profile, guint row)
{
  return calor_site(profile, find_site(profile, run, row))->line;
}

static char *describe_doubt(const CalorSourceFile *file, CalorSourceOrigin origin)
{
  if (origin == CALOR_SOURCE_NOT_FOUND)
    return g_strdup_printf(_("The result has no copy of %s, and it is not on this machine."),
                           file->info.path);
  if (origin == CALOR_SOURCE_FOUND)
    return g_strdup_printf(
        _("The result has no copy of %s. This file may have changed since the build."), file->name);
  if (file->info.is_newer_than_module)
    return g_strdup_printf(_("%s was edited after the program was built, so the lines may be "
                             "wrong. Rebuild, and check again."),
                           file->name);
  if (origin == CALOR_SOURCE_STORED_CHANGED)
    return g_strdup_printf(_("%s has changed since. This is the text that was checked."),
                           file->name);
  return NULL;
}

static const CalorProblemSource *find_source(const CalorProblemReader *reader,
                                             const CalorSourceFile *file)
{
  CalorProblemSource *source = g_hash_table_lookup(reader->set->sources, file);
  CalorListing listing = { 0 };

  if (source)
    return source;
  calor_listing_load_source(&listing, reader->set->profile, file, reader->sources);
  g_autofree char *doubt = describe_doubt(file, listing.origin);
  source = g_new0(CalorProblemSource, 1);
  source->path = calor_problem_set_keep(reader->set, listing.path);
  source->text = listing.text;
  source->lines = g_strsplit(listing.text ?: "", "\n", -1);
  source->n_lines = g_strv_length(source->lines);
  source->notice = doubt ? g_utf8_make_valid(doubt, -1) : NULL;
  g_free(listing.path);
  g_free(listing.notice);
  g_hash_table_insert(reader->set->sources, (gpointer)file, source);
  return source;
}

void calor_problem_source_free(CalorProblemSource *source)
{
  g_free(source->text);
  g_strfreev(source->lines);
  g_free(source->notice);
  g_free(source);
}

static CalorProblemFrame read_frame(const CalorProblemReader *reader, const CalorSite *site)
{
  CalorProblemSet *set = reader->set;
  const CalorProfile *profile = set->profile;
  guint result = reader->run->result;
  const CalorFunctionEntity *function = calor_function_version(profile, site->function, result);
  const CalorImage *image = calor_address(profile, site->address)->image;
  guint32 file_id = calor_profile_line_file(profile, site->line);
  const CalorSourceFile *file = calor_file_version(profile, file_id, result);
  CalorProblemFrame frame = {
    .function = calor_problem_set_keep(set, function->info.name),
    .module = calor_problem_set_keep(set, image ? calor_base_name(image->info.path) : NULL),
    .file = calor_problem_set_keep(set, file ? calor_base_name(file->info.path) : NULL),
    .line_id = site->line,
    .is_library = profile->is_library[site->function],
  };

  if (!file)
    return frame;
  frame.source = find_source(reader, file);
  frame.line = calor_profile_line_number(profile, site->line, result);
  if (function->stored && function->info.file == file_id && function->stored->line <= frame.line)
    frame.function_line = function->stored->line;
  return frame;
}

static void read_frames(CalorProblemLocation *location, const CalorProblemReader *reader, guint row)
{
  const CalorProfile *profile = reader->set->profile;
  guint32 stack = g_array_index(locations_of(reader->run)->stack, guint32, row);
  guint32 sites[MAX_FRAMES], own_site = find_site(profile, reader->run, row);
  guint n_sites = list_sites(profile, reader->run, stack, sites);

  for (guint i = n_sites; i-- > 0;)
    location->site = sites[i] == own_site ? i : location->site;
  for (guint i = 0; i < n_sites; i++) {
    CalorProblemFrame frame = read_frame(reader, calor_site(profile, sites[i]));

    g_array_append_val(location->frames, frame);
  }
  if (n_sites == 0)
    g_array_append_vals(location->frames, &(CalorProblemFrame){ "[Unknown]", "", "" }, 1);
}

static const char *name_thread(const CalorProblemReader *reader, guint32 id)
{
  const CalorStream *stream = reader->run->stream;
  const CalorThreadInfo *thread = &g_array_index(stream->threads, CalorThreadInfo, id);
  g_autoptr(GString) label = g_string_new(thread->name);

  if (id == 0)
    return "";
  if (thread->tid != 0)
    g_string_append_printf(label, "%s(TID: %u)", label->len ? " " : "", thread->tid);
  return calor_problem_set_keep(reader->set, label->str);
}

CalorProblemLocation *calor_problem_location_read(const CalorProblemReader *reader, guint row)
{
  const CalorEventTable *table = locations_of(reader->run);
  guint64 knowledge = calor_table_value(table, CALOR_LOCATION_LOCKS, row);
  CalorProblemLocation location = {
    .role = calor_table_value(table, CALOR_LOCATION_ROLE, row),
    .thread = name_thread(reader, g_array_index(table->thread, guint32, row)),
    .peer = name_thread(reader, calor_table_value(table, CALOR_LOCATION_PEER, row)),
    .subject =
        calor_problem_object_name(reader, calor_table_value(table, CALOR_LOCATION_SUBJECT, row)),
    .n_bytes = MAX(calor_table_value(table, CALOR_LOCATION_BYTES, row), 0),
    .frames = g_array_new(FALSE, FALSE, sizeof(CalorProblemFrame)),
    .locks_knowledge = knowledge < CALOR_N_LOCKS_KNOWLEDGES ? knowledge : CALOR_LOCKS_UNKNOWN,
    .locks = g_ptr_array_new_with_free_func((GDestroyNotify)calor_problem_location_free),
  };

  read_frames(&location, reader, row);
  return g_memdup2(&location, sizeof location);
}

void calor_problem_location_free(CalorProblemLocation *location)
{
  g_array_unref(location->frames);
  g_ptr_array_unref(location->locks);
  g_free(location);
}
