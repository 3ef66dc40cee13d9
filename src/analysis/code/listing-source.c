#include "listing-source.h"

#include "source-store.h"

#include <glib/gi18n-lib.h>

/* Lines must break where the compiler counted them, and nowhere else. */
static char *to_text(GBytes *bytes)
{
  static const char paragraph_separator[] = "\u2029";
  gsize size = 0;
  const char *raw = g_bytes_get_data(bytes, &size);
  char *text = g_utf8_make_valid(size > 0 ? raw : "", (gssize)size);
  char *out = text;
  for (const char *in = text; *in != '\0'; in++) {
    if (strncmp(in, paragraph_separator, strlen(paragraph_separator)) == 0) {
      in += strlen(paragraph_separator) - 1;
      *out++ = ' ';
    } else if (*in != '\r') {
      *out++ = *in;
    } else if (in[1] != '\n') {
      *out++ = '\n';
    }
  }
  *out = '\0';
  return text;
}

char *calor_stored_text(const CalorProfile *profile, const CalorSourceFile *file, GError **error)
{
  if (file->info.hash[0] == '\0')
    return NULL;
  const CalorJob *job = profile->sides[file->result].job;
  g_autoptr(GBytes) bytes = NULL;
  for (guint i = 0; bytes == NULL && i < job->members->len; i++)
    bytes = calor_source_store_read(calor_job_member(job, i)->path, file->info.hash,
                                    i + 1 == job->members->len ? error : NULL);
  return bytes != NULL ? to_text(bytes) : NULL;
}

static GPtrArray *candidate_paths(const char *path, const CalorListingRequest *request)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < request->n_rules; i++) {
    const CalorPathRule *rule = &request->rules[i];
    if (g_str_has_prefix(path, rule->from))
      g_ptr_array_add(paths, g_build_filename(rule->to, path + strlen(rule->from), NULL));
  }
  for (const char *const *dir = request->source_search_dirs; dir != NULL && *dir != NULL; dir++) {
    for (const char *rest = path; rest != NULL; rest = rest[0] ? strchr(rest + 1, '/') : NULL)
      g_ptr_array_add(paths, g_build_filename(*dir, rest, NULL));
  }
  g_ptr_array_add(paths, g_strdup(path));
  return paths;
}

static void load_from_disk(CalorListing *listing, const CalorSourceFile *file,
                           const CalorListingRequest *request, const char *why)
{
  g_autoptr(GPtrArray) paths = candidate_paths(file->info.path, request);
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(GBytes) bytes = calor_source_read_file(paths->pdata[i], NULL);
    if (bytes == NULL)
      continue;
    g_autofree char *shown = g_filename_display_name(paths->pdata[i]);
    listing->text = to_text(bytes);
    listing->origin = CALOR_SOURCE_FOUND;
    listing->notice = g_strdup_printf(
        _("%s This is %s; if it has changed since the build, the times are on the wrong lines."),
        why, shown);
    return;
  }
  listing->origin = CALOR_SOURCE_NOT_FOUND;
  listing->notice = g_strdup_printf(_("%s %s is not on this machine; say where its folder is now."),
                                    why, file->info.path);
}

static gboolean has_changed_here(const CalorSourceFile *file)
{
  g_autoptr(GBytes) bytes = calor_source_read_file(file->info.path, NULL);
  g_autofree char *hash = bytes != NULL ? calor_source_hash(bytes) : NULL;
  return hash != NULL && !g_str_equal(hash, file->info.hash);
}

void calor_listing_load_source(CalorListing *listing, const CalorProfile *profile,
                               const CalorSourceFile *file, const CalorListingRequest *request)
{
  listing->path = g_strdup(file->info.path);
  g_autoptr(GError) error = NULL;
  listing->text = calor_stored_text(profile, file, &error);
  if (listing->text == NULL) {
    load_from_disk(listing, file, request,
                   error != NULL ? _("The result's copy of this file is missing or damaged.")
                                 : _("The result has no copy of this file."));
    return;
  }
  listing->origin = has_changed_here(file) ? CALOR_SOURCE_STORED_CHANGED : CALOR_SOURCE_STORED;
  if (file->info.is_newer_than_module && listing->is_script)
    listing->notice = g_strdup_printf(_("%s was written while the program ran. If that was after "
                                        "it was loaded, the times may be on the wrong lines."),
                                      file->name);
  else if (file->info.is_newer_than_module)
    listing->notice = g_strdup_printf(_("%s was edited after the program was built, so the times "
                                        "may be on the wrong lines. Rebuild, and run again."),
                                      file->name);
  else if (listing->origin == CALOR_SOURCE_STORED_CHANGED)
    listing->notice = g_strdup_printf(
        _("%s has changed since this run. This is the copy that was stored with the result."),
        file->name);
}
