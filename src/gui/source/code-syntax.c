#include "code-syntax.h"

#include <adwaita.h>

static void apply_style(GtkSourceBuffer *buffer)
{
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());

  gtk_source_buffer_set_style_scheme(buffer, gtk_source_style_scheme_manager_get_scheme(
                                                 gtk_source_style_scheme_manager_get_default(),
                                                 is_dark ? "Adwaita-dark" : "Adwaita"));
}

void calor_code_syntax_follow_style(GtkSourceBuffer *buffer)
{
  apply_style(buffer);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(apply_style),
                          buffer, G_CONNECT_SWAPPED);
}

static GtkSourceLanguageManager *languages(void)
{
  static GtkSourceLanguageManager *manager;

  if (!manager) {
    manager = gtk_source_language_manager_new();
    gtk_source_language_manager_append_search_path(manager, "resource:///org/calor/Calor/");
  }
  return manager;
}

/* Headers of C++ have no ending, or one that says C. */
static gboolean may_be_cpp_header(const char *name)
{
  static const char *const endings[] = { ".h", ".inl", ".ipp", ".tcc", ".tpp", NULL };
  const char *ending = strrchr(name, '.');

  return !ending || g_strv_contains(endings, ending);
}

static GtkSourceLanguage *language_of_file(const char *path)
{
  g_autofree char *name = path ? g_filename_display_basename(path) : NULL;

  if (!name)
    return NULL;
  if (may_be_cpp_header(name))
    return gtk_source_language_manager_get_language(languages(), "cpp");
  return gtk_source_language_manager_guess_language(languages(), name, NULL);
}

typedef struct {
  GtkSourceBuffer *buffer;
  char *path;
  gboolean is_assembly;
} Request;

static void request_free(gpointer data)
{
  Request *request = data;

  g_object_unref(request->buffer);
  g_free(request->path);
  g_free(request);
}

static gboolean set_language(gpointer data)
{
  const Request *request = data;

  gtk_source_buffer_set_language(
      request->buffer, request->is_assembly
                           ? gtk_source_language_manager_get_language(languages(), "calor-assembly")
                           : language_of_file(request->path));
  return G_SOURCE_REMOVE;
}

/* The first use of a language reads its rules, which takes some 30 ms. That gets a turn of the main
 * loop to itself, after the text has been drawn. */
void calor_code_syntax_apply(GtkSourceBuffer *buffer, const char *path, gboolean is_assembly)
{
  Request request = { g_object_ref(buffer), g_strdup(path), is_assembly };

  g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, set_language, g_memdup2(&request, sizeof request),
                  request_free);
}
