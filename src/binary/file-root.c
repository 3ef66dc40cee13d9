#include "file-root.h"

#include <sys/stat.h>

/* As in the kernel. */
enum {
  MAX_LINKS = 40
};

static void go_up(GString *walked, gsize root_length)
{
  const char *slash = strrchr(walked->str + root_length, '/');

  if (slash)
    g_string_truncate(walked, (gsize)(slash - walked->str));
}

/* Puts the link's target in front of what is left to walk. */
static gboolean follow_link(GString *walked, gsize root_length, GString *left)
{
  g_autofree char *target = g_file_read_link(walked->str, NULL);

  if (!target)
    return FALSE;
  go_up(walked, root_length);
  if (target[0] == '/')
    g_string_truncate(walked, root_length);
  g_string_prepend(g_string_prepend_c(left, '/'), target);
  return TRUE;
}

char *calor_root_locate(const char *root, const char *path)
{
  if (!root)
    return realpath(path, NULL);

  g_autoptr(GString) walked = g_string_new(root);
  g_autoptr(GString) left = g_string_new(path);
  gsize root_length = walked->len;

  for (guint n_links = 0; left->len > 0;) {
    gsize length = strcspn(left->str, "/");
    g_autofree char *name = g_strndup(left->str, length);
    struct stat status;

    g_string_erase(left, 0, (gssize)MIN(length + 1, left->len));
    if (g_str_equal(name, "..")) {
      go_up(walked, root_length);
    } else if (length > 0 && !g_str_equal(name, ".")) {
      g_string_append_printf(walked, "/%s", name);
      if (lstat(walked->str, &status) != 0)
        return NULL;
      if (S_ISLNK(status.st_mode)
          && (++n_links > MAX_LINKS || !follow_link(walked, root_length, left)))
        return NULL;
    }
  }
  return g_string_free(g_steal_pointer(&walked), FALSE);
}

const char *calor_root_strip(const char *root, const char *path)
{
  return root && g_str_has_prefix(path, root) && path[strlen(root)] == '/' ? path + strlen(root)
                                                                           : path;
}
