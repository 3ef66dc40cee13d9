#include "images.h"

#include <glib/gi18n-lib.h>

static const char *identity_of(const CalorModuleInfo *module)
{
  return module->key[0] != '\0' ? module->key : module->path;
}

static void read_symbols(CalorProfile *profile, CalorImage *image, const CalorJobMember *member,
                         gboolean is_expected)
{
  g_autoptr(GError) error = NULL;
  CalorSymbolTable *symbols =
      calor_symbol_table_read_within(member->path, image->info.key, &profile->budget, &error);
  for (guint i = 0; symbols != NULL && i < symbols->warnings->len; i++)
    calor_profile_warn(profile, image->result, "%s", (char *)symbols->warnings->pdata[i]);
  /* Those of an unfinished collection lag behind its events, and it has a warning of its own. */
  if (is_expected && symbols == NULL && member->manifest->defers_symbols)
    calor_profile_warn(profile, image->result,
                       _("Functions of %s are unknown, as the result is not finalized for it. Run "
                         "calor -finalize, with -search-dir for the folder of that build."),
                       image->info.path);
  else if (is_expected && member->manifest->complete && (symbols == NULL || symbols->faults.is_cut))
    calor_profile_warn(profile, image->result,
                       _("Functions of %s are unknown, as its symbols are missing or damaged (%s). "
                         "Copy the whole result again, or collect a new one."),
                       calor_base_name(image->info.path),
                       error != NULL ? error->message : _("the file is cut"));
  if (image->symbols == NULL)
    image->symbols = symbols;
  else if (symbols != NULL)
    calor_symbol_table_absorb(image->symbols, symbols);
  image->last_read = member;
}

/* Each rank has stored what it sampled, which is mostly what the ranks before it did. */
static gboolean needs_symbols(const CalorImage *image, const CalorFrame *frame)
{
  if (image->symbols == NULL)
    return image->info.key[0] != '\0';
  const CalorRoutine *routine = calor_symbol_table_routine(
      image->symbols, calor_frame_lookup_address(frame->elf_address, frame->is_return_address));
  return routine == NULL
         || (!frame->is_return_address && calor_symbol_table_code(image->symbols, routine) == NULL);
}

static CalorImage *find_image(CalorProfile *profile, guint result, const CalorModuleInfo *module)
{
  CalorSide *side = &profile->sides[result];
  CalorImage *image = g_hash_table_lookup(side->images_by_identity, identity_of(module));
  if (image == NULL) {
    image = calor_profile_alloc(profile, 1, sizeof *image);
    *image = (CalorImage){ *module, result };
    g_hash_table_insert(side->images_by_identity, (gpointer)identity_of(module), image);
    g_ptr_array_add(side->images, image);
  }
  return image;
}

static gboolean is_in_script(const CalorFrame *frame)
{
  return frame->name != NULL && frame->file[0] != '\0'
         && (frame->kind == CALOR_FRAME_INTERPRETED || frame->kind == CALOR_FRAME_JIT);
}

/* No path or key of a module starts with a line break. */
static char *script_identity(const CalorFrame *frame)
{
  return g_strconcat("\n", frame->script.hash, " ", frame->file, NULL);
}

/* A script is a module with one file and no code, whose functions are those that frames name. */
static void add_script_frame(CalorProfile *profile, guint result, const CalorFrame *frame)
{
  CalorSide *side = &profile->sides[result];
  g_autofree char *identity = script_identity(frame);
  CalorImage *image = g_hash_table_lookup(side->images_by_identity, identity);
  if (image == NULL) {
    CalorSourceFileInfo file = { frame->file, frame->script.hash };
    image = calor_profile_alloc(profile, 1, sizeof *image);
    *image = (CalorImage){ { CALOR_MODULE_SCRIPT, file.path, file.hash, "" },
                           result,
                           .symbols = calor_symbol_table_new() };
    g_array_append_val(image->symbols->files, file);
    g_hash_table_insert(side->images_by_identity, g_string_chunk_insert(profile->texts, identity),
                        image);
    g_ptr_array_add(side->images, image);
  }
  g_array_index(image->symbols->files, CalorSourceFileInfo, 1).is_newer_than_module |=
      frame->script.is_edited;
  calor_symbol_table_define(image->symbols, &(CalorFunctionInfo){ frame->name, frame->name, 1,
                                                                  frame->script.first_line });
}

const CalorImage *calor_script_image(const CalorProfile *profile, guint result,
                                     const CalorFrame *frame, guint32 *function)
{
  if (!is_in_script(frame))
    return NULL;
  g_autofree char *identity = script_identity(frame);
  CalorImage *image = g_hash_table_lookup(profile->sides[result].images_by_identity, identity);
  if (image != NULL)
    *function = calor_symbol_table_find(image->symbols, frame->name, frame->script.first_line);
  return image != NULL && *function != 0 ? image : NULL;
}

/* Returns whether the frame still lacks symbols. */
static gboolean add_frame(CalorProfile *profile, guint result, const CalorStream *stream,
                          CalorImage **images, guint32 index, const CalorJobMember *member,
                          gboolean is_own)
{
  const CalorFrame *frame = &g_array_index(stream->frames, CalorFrame, index);
  if (is_in_script(frame))
    add_script_frame(profile, result, frame);
  if (frame->name != NULL || frame->module == 0)
    return FALSE;
  CalorImage **image = &images[frame->module];
  if (*image == NULL)
    *image = find_image(profile, result,
                        &g_array_index(stream->modules, CalorModuleInfo, frame->module));
  if (!needs_symbols(*image, frame))
    return FALSE;
  if ((*image)->last_read != member)
    read_symbols(profile, *image, member, is_own);
  /* What a finished rank could not name, no other can. */
  return (!is_own || !member->manifest->complete || (*image)->symbols == NULL)
         && needs_symbols(*image, frame);
}

void calor_images_add(CalorProfile *profile, guint result, const CalorStream *stream,
                      guint32 first_frame, const CalorJobMember *member, GArray *unnamed)
{
  g_autofree CalorImage **images = g_new0(CalorImage *, stream->modules->len);
  guint n_earlier = unnamed != NULL ? unnamed->len : 0;
  for (guint32 i = first_frame; i < stream->frames->len; i++) {
    if (add_frame(profile, result, stream, images, i, member, TRUE) && unnamed != NULL)
      g_array_append_val(unnamed, i);
  }
  for (guint i = n_earlier; i-- > 0;) {
    guint32 index = g_array_index(unnamed, guint32, i);
    if (!add_frame(profile, result, stream, images, index, member, FALSE))
      g_array_remove_index_fast(unnamed, i);
  }
}

CalorImage **calor_images_of(CalorProfile *profile, guint result, const CalorStream *stream)
{
  CalorImage **images = calor_profile_alloc(profile, stream->modules->len, sizeof(gpointer));
  for (guint i = 1; i < stream->modules->len; i++)
    images[i] =
        g_hash_table_lookup(profile->sides[result].images_by_identity,
                            identity_of(&g_array_index(stream->modules, CalorModuleInfo, i)));
  return images;
}

void calor_images_number_builds(CalorProfile *profile)
{
  g_autoptr(GHashTable) builds = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint result = 0; result < profile->n_results; result++) {
    GPtrArray *images = profile->sides[result].images;
    for (guint i = 0; i < images->len; i++) {
      CalorImage *image = images->pdata[i];
      gpointer identity = (gpointer)identity_of(&image->info);
      if (!g_hash_table_contains(builds, identity))
        g_hash_table_insert(builds, identity, GUINT_TO_POINTER(g_hash_table_size(builds) + 1));
      image->build = GPOINTER_TO_UINT(g_hash_table_lookup(builds, identity));
    }
  }
}
