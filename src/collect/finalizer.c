/* The frames of all ranks are resolved into one draft, from which each rank takes what it gains by.
 */
#include "finalizer.h"

#include "code-pack.h"
#include "control/control-client.h"
#include "file-search.h"
#include "late-symbols.h"
#include "resolver.h"
#include "result-cache.h"
#include "result-dir.h"
#include "scratch.h"
#include "source-store.h"
#include "stored-names.h"
#include "stream-reader.h"
#include "symbol-table.h"

#include <unistd.h>

typedef struct {
  char *path, *key;
  char *refused_path; /* of another build that was found in its stead */
  gboolean is_searched, is_improved, is_missed;
  CalorResolverModule *symbols; /* NULL unless its file was found */
  CalorSymbolTable *draft;
} Module;

/* A module in one rank. */
typedef struct {
  Module *module;
  CalorSymbolTable *stored; /* or NULL; only while the rank's frames are read */
  gboolean lacks_frames;
} Use;

typedef struct {
  const CalorJobMember *member;
  char *cache;      /* where its symbols go, if not into the result */
  GHashTable *uses; /* by Module */
} Rank;

typedef struct {
  const CalorFinalizeOptions *options;
  GStrv search_dirs;
  char *draft_dir;
  CalorResolver *resolver;
  GHashTable *modules; /* by key */
} Finalizer;

static void free_module(gpointer data)
{
  Module *module = data;

  g_clear_pointer(&module->draft, calor_symbol_table_free);
  g_free(module->path);
  g_free(module->key);
  g_free(module->refused_path);
  g_free(module);
}

static void clear_rank(gpointer data)
{
  Rank *rank = data;

  g_free(rank->cache);
  g_hash_table_unref(rank->uses);
}

static Use *find_use(Finalizer *finalizer, Rank *rank, const CalorModuleInfo *info)
{
  Module *module = g_hash_table_lookup(finalizer->modules, info->key);

  if (!module) {
    module = g_new(Module, 1);
    *module = (Module){ g_strdup(info->path), g_strdup(info->key) };
    g_hash_table_insert(finalizer->modules, module->key, module);
  }

  Use *use = g_hash_table_lookup(rank->uses, module);
  if (!use) {
    use = g_new(Use, 1);
    *use = (Use){ module, calor_symbol_table_read(rank->member->path, module->key, NULL) };
    g_hash_table_insert(rank->uses, module, use);
  }
  return use;
}

static CalorResolverModule *find_symbols(Finalizer *finalizer, Module *module)
{
  if (!module->is_searched) {
    g_autoptr(CalorElfFile) file = calor_file_search_by_key(
        module->path, module->key, (const char *const *)finalizer->search_dirs,
        &module->refused_path);
    module->is_searched = TRUE;
    module->symbols = file ? calor_resolver_add_file(finalizer->resolver, file) : NULL;
  }
  return module->symbols;
}

static gboolean covers(const CalorSymbolTable *table, const CalorFrame *frame)
{
  guint64 address = calor_frame_lookup_address(frame->elf_address, frame->is_return_address);

  return table && !table->faults.is_cut && calor_symbol_table_routine(table, address);
}

typedef enum {
  PASS_CHECK,
  PASS_REQUEST,
} Pass;

static void visit_frames(Finalizer *finalizer, Rank *rank, const CalorStream *stream, Pass pass)
{
  g_autofree Use **uses = g_new0(Use *, stream->modules->len);

  for (guint i = 1; i < stream->frames->len; i++) {
    const CalorFrame *frame = &g_array_index(stream->frames, CalorFrame, i);
    const CalorModuleInfo *info =
        &g_array_index(stream->modules, CalorModuleInfo, frame->name ? 0 : frame->module);

    if (frame->name || frame->module == 0 || info->kind != CALOR_MODULE_FILE || !info->key[0])
      continue;
    if (!uses[frame->module])
      uses[frame->module] = find_use(finalizer, rank, info);

    Use *use = uses[frame->module];
    if (pass == PASS_CHECK)
      use->lacks_frames |= !covers(use->stored, frame);
    else if ((use->lacks_frames || !finalizer->options->is_first_use)
             && find_symbols(finalizer, use->module))
      calor_resolver_request(finalizer->resolver, use->module->symbols, frame->elf_address,
                             frame->is_return_address);
  }
}

/* A module's file is written anew as a whole, so one frame that it lacks asks for those of all
 * runs. */
static gboolean request_frames(Finalizer *finalizer, Rank *rank, GError **error)
{
  g_autoptr(GPtrArray) paths = calor_stream_list(rank->member->path, error);
  g_autoptr(CalorStream) stream = NULL;
  GHashTableIter uses;

  for (Pass pass = PASS_CHECK; paths && pass <= PASS_REQUEST; pass++) {
    for (guint i = 0; i < paths->len; i++) {
      if (paths->len > 1)
        g_clear_pointer(&stream, calor_stream_free);
      /* A report says what is wrong with a stream. */
      if (!stream && paths->pdata[i])
        stream = calor_stream_read(paths->pdata[i], NULL);
      if (stream)
        visit_frames(finalizer, rank, stream, pass);
    }
  }
  g_hash_table_iter_init(&uses, rank->uses);
  for (Use *use; g_hash_table_iter_next(&uses, NULL, (gpointer *)&use);)
    g_clear_pointer(&use->stored, calor_symbol_table_free);
  return paths != NULL;
}

/* What a table tells. */
enum {
  MERIT_FILES,
  MERIT_NAMES,
  MERIT_CODE,
  MERIT_TRUE_COPIES,
  MERIT_COPIES,
  N_MERITS,
};

static void weigh(const CalorSymbolTable *table, guint *merits)
{
  merits[MERIT_FILES] = table->files->len;
  for (guint i = 0; i < table->routines->len; i++)
    merits[MERIT_CODE] +=
        calor_symbol_table_code(table, &g_array_index(table->routines, CalorRoutine, i)) != NULL;
  for (guint i = 1; i < table->functions->len; i++) {
    const char *name = g_array_index(table->functions, CalorFunctionInfo, i).name;
    merits[MERIT_NAMES] += !g_str_has_prefix(name, "func@");
  }
  for (guint i = 1; i < table->files->len; i++) {
    const CalorSourceFileInfo *file = &g_array_index(table->files, CalorSourceFileInfo, i);
    merits[MERIT_COPIES] += file->hash[0] != '\0';
    merits[MERIT_TRUE_COPIES] += file->hash[0] != '\0' && !file->is_newer_than_module;
  }
}

/* The debug file or the sources that a collection had may be gone by now. */
static gboolean is_gain(const Rank *rank, const Use *use)
{
  g_autoptr(CalorSymbolTable) stored =
      calor_symbol_table_read(rank->member->path, use->module->key, NULL);
  const CalorSymbolTable *draft = use->module->draft;
  guint before[N_MERITS] = { 0 }, after[N_MERITS] = { 0 };
  gboolean has_more = FALSE, has_less = FALSE;

  if (!stored || stored->faults.is_cut
      || (use->lacks_frames && draft->routines->len > stored->routines->len))
    return TRUE;
  weigh(stored, before);
  weigh(draft, after);
  for (guint i = 0; i < N_MERITS; i++) {
    has_more |= after[i] > before[i];
    has_less |= after[i] < before[i];
  }
  /* With debug information, code is divided in another way, so that counts do not compare. */
  return (has_more && !has_less)
         || (after[MERIT_FILES] > before[MERIT_FILES] && before[MERIT_COPIES] == 0);
}

static gboolean copy_file(const char *from_dir, const char *to_dir, const char *folder,
                          const char *key, const char *suffix, GError **error)
{
  g_autofree char *from = calor_keyed_path(from_dir, folder, key, suffix);
  g_autofree char *to = calor_keyed_path(to_dir, folder, key, suffix);
  g_autofree char *parent = g_build_filename(to_dir, folder, NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;

  if (!from)
    return TRUE;
  if (!calor_result_check_no_link(parent, error))
    return FALSE;
  g_mkdir_with_parents(parent, 0777);
  return g_file_get_contents(from, &bytes, &size, error)
         && calor_scratch_replace(to_dir, to, bytes, (gssize)size, error);
}

static gboolean copy_module(const Finalizer *finalizer, const Module *module, const char *to_dir,
                            GError **error)
{
  for (guint i = 1; i < module->draft->files->len; i++)
    if (!copy_file(finalizer->draft_dir, to_dir, CALOR_SOURCES_DIR,
                   g_array_index(module->draft->files, CalorSourceFileInfo, i).hash,
                   CALOR_SOURCES_SUFFIX, error))
      return FALSE;
  return copy_file(finalizer->draft_dir, to_dir, CALOR_SYMBOLS_DIR, module->key,
                   CALOR_SYMBOLS_SUFFIX, error);
}

static gboolean deliver(Finalizer *finalizer, const Rank *rank, const char *to_dir, GError **error)
{
  CalorManifest manifest = *rank->member->manifest;
  gboolean is_whole = TRUE, has_gained = FALSE;
  GHashTableIter uses;

  g_hash_table_iter_init(&uses, rank->uses);
  for (Use *use; g_hash_table_iter_next(&uses, NULL, (gpointer *)&use);) {
    Module *module = use->module;

    if (module->symbols && !module->draft)
      module->draft = calor_symbol_table_read(finalizer->draft_dir, module->key, NULL);
    module->is_missed |= use->lacks_frames && !module->symbols;
    is_whole &= !use->lacks_frames || module->symbols;
    if (!module->draft || (finalizer->options->is_first_use && !use->lacks_frames)
        || !is_gain(rank, use))
      continue;
    if (!copy_module(finalizer, module, to_dir, error))
      return FALSE;
    module->is_improved = has_gained = TRUE;
  }
  /* A collector that still runs appends to its files, and has more frames to come. */
  if (has_gained && manifest.rank != CALOR_NO_RANK && manifest.complete
      && !calor_code_pack_make(to_dir, error))
    return FALSE;
  if (!manifest.defers_symbols || !manifest.complete || !is_whole)
    return TRUE;
  manifest.defers_symbols = FALSE;
  g_mkdir_with_parents(to_dir, 0700);

  /* Several readers may get here at once. */
  g_autofree char *path = g_build_filename(to_dir, CALOR_MANIFEST_FILE, NULL);
  g_autofree char *text = calor_manifest_format(&manifest);
  return calor_scratch_replace(to_dir, path, text, -1, error);
}

static void count_modules(const Finalizer *finalizer, CalorFinalizeOutcome *outcome)
{
  const CalorFinalizeOptions *options = finalizer->options;
  GHashTableIter modules;

  g_hash_table_iter_init(&modules, finalizer->modules);
  for (Module *module; g_hash_table_iter_next(&modules, NULL, (gpointer *)&module);) {
    outcome->n_modules++;
    outcome->n_improved += module->is_improved;
    if (!module->is_missed || !options->status)
      continue;
    g_autofree char *text = g_strdup_printf(
        "functions of %s stay unknown, as %s%s; name the folder of build %s with -search-dir",
        module->path, module->refused_path ?: "it is not here",
        module->refused_path ? " is another build" : "", module->key);
    options->status(CALOR_LOG_WARNING, text, options->status_data);
  }
}

static const char *destination_of(const Rank *rank)
{
  return rank->cache ?: rank->member->path;
}

static gboolean finalize_ranks(Finalizer *finalizer, GArray *ranks, CalorFinalizeOutcome *outcome,
                               GError **error)
{
  for (guint i = 0; i < ranks->len; i++)
    if (!request_frames(finalizer, &g_array_index(ranks, Rank, i), error))
      return FALSE;
  if (!calor_resolver_finish(finalizer->resolver, NULL, error))
    return FALSE;
  for (guint i = 0; i < ranks->len; i++) {
    const Rank *rank = &g_array_index(ranks, Rank, i);

    outcome->is_in_cache |= rank->cache != NULL;
    if (!deliver(finalizer, rank, destination_of(rank), error))
      return FALSE;
  }
  count_modules(finalizer, outcome);
  return TRUE;
}

static GStrv join_lists(const char *const *first, char **second)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  if (first)
    g_strv_builder_addv(builder, (const char **)first);
  if (second)
    g_strv_builder_addv(builder, (const char **)second);
  return g_strv_builder_end(builder);
}

static char *make_draft_dir(const Rank *rank, GError **error)
{
  if (rank->cache)
    calor_result_cache_prepare();
  return calor_scratch_dir(destination_of(rank), error);
}

/* Whoever made a result can send a program with it, whose debug information names any file as its
 * source, and can ask for the result back. What goes to the cache does not travel with it. */
static void judge_origin(const GArray *ranks, CalorResolverOptions *options)
{
  for (guint i = 0; i < ranks->len; i++) {
    const Rank *rank = &g_array_index(ranks, Rank, i);

    if (calor_result_dir_is_own(rank->member->path, rank->member->manifest->folder_id))
      continue;
    options->is_offline = TRUE;
    options->confines_sources |= rank->cache == NULL;
  }
}

static gboolean finalize(GArray *ranks, const CalorFinalizeOptions *options,
                         CalorFinalizeOutcome *outcome, GError **error)
{
  const CalorJobMember *first = g_array_index(ranks, Rank, 0).member;
  g_autofree char *draft_dir = make_draft_dir(&g_array_index(ranks, Rank, 0), error);

  if (!draft_dir)
    return FALSE;

  CalorResolverOptions resolver_options = { .embed_sources = !first->manifest->omits_sources };
  judge_origin(ranks, &resolver_options);

  g_auto(GStrv) search_dirs = join_lists(options->search_dirs, first->manifest->search_dirs);
  g_auto(GStrv) source_search_dirs =
      join_lists(options->source_search_dirs,
                 resolver_options.confines_sources ? NULL : first->manifest->source_search_dirs);
  g_autoptr(GHashTable) modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_module);
  resolver_options.search_dirs = (const char *const *)search_dirs;
  resolver_options.source_search_dirs = (const char *const *)source_search_dirs;

  Finalizer finalizer = { options, search_dirs, draft_dir,
                          calor_resolver_new(draft_dir, &resolver_options), modules };
  gboolean is_done = finalize_ranks(&finalizer, ranks, outcome, error);

  outcome->withholds_sources =
      resolver_options.embed_sources && resolver_options.confines_sources && !source_search_dirs[0];
  calor_resolver_free(finalizer.resolver);
  calor_result_dir_discard(draft_dir);
  return is_done;
}

/* Such a collector is appending to the files that would be replaced. */
static gboolean is_being_resolved(const CalorJobMember *member)
{
  int fd = -1;
  g_autofree char *answer = member->manifest->complete || member->manifest->defers_symbols
                                ? NULL
                                : calor_control_ask(member->path, "status", &fd, NULL);

  if (answer)
    calor_control_await(fd);
  return answer != NULL;
}

static void clear_up_after_kill(const CalorJobMember *member)
{
  g_autofree char *draft = g_build_filename(member->path, CALOR_MANIFEST_DRAFT, NULL);

  if (g_str_equal(member->manifest->host.name, g_get_host_name())
      && calor_control_remove_if_dead(member->path))
    unlink(draft);
}

gboolean calor_finalize(const CalorJob *job, const CalorFinalizeOptions *options,
                        CalorFinalizeOutcome *outcome, GError **error)
{
  g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(Rank));
  CalorFinalizeOutcome unused = { 0 };

  g_array_set_clear_func(ranks, clear_rank);
  for (guint i = 0; i < job->members->len; i++) {
    const CalorJobMember *member = calor_job_member(job, i);

    if (options->is_first_use && !calor_result_needs_finalizing(member))
      continue;
    if (ranks->len == 0 && !calor_job_check_no_links(job, error))
      return FALSE;
    if (is_being_resolved(member)) {
      g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_BUSY,
                          "it is still being collected; wait, or end that with -command stop");
      return FALSE;
    }
    if (!options->is_first_use)
      clear_up_after_kill(member);

    /* Another user's result is changed only on request. */
    gboolean is_in_place = !options->is_first_use && access(member->path, W_OK) == 0;
    const Rank rank = { member, is_in_place ? NULL : calor_late_symbols_cache(member->path),
                        g_hash_table_new_full(NULL, NULL, NULL, g_free) };
    g_array_append_val(ranks, rank);
  }
  return ranks->len == 0 || finalize(ranks, options, outcome ? outcome : &unused, error);
}
