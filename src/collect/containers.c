#include "containers.h"

#include "fd.h"

#include <fcntl.h>
#include <sys/stat.h>

/* Each takes two descriptors. Any more are reached only while their process lives. */
enum {
  MAX_HELD = 256
};

static void free_container(gpointer data)
{
  CalorContainer *container = data;

  calor_fd_clear(&container->root_fd);
  calor_fd_clear(&container->namespace_fd);
  g_free(container->root);
  g_free(container->prefix);
  g_free(container->identity);
  g_free(container);
}

GPtrArray *calor_containers_new(void)
{
  return g_ptr_array_new_with_free_func(free_container);
}

static char *identify(const char *root_path, const char *namespace_path)
{
  struct stat root, mounts;

  if (stat(root_path, &root) != 0 || stat(namespace_path, &mounts) != 0)
    return NULL;
  return g_strdup_printf("%lx:%lx:%lx", root.st_dev, root.st_ino, mounts.st_ino);
}

static CalorContainer *new_container(const char *root_path, const char *namespace_path,
                                     gboolean is_held)
{
  CalorContainer *container = g_new0(CalorContainer, 1);

  container->root_fd = is_held ? open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
  /* Without this, what is mounted below the root would go with the last process. */
  container->namespace_fd = is_held ? open(namespace_path, O_RDONLY | O_CLOEXEC) : -1;
  container->root = container->root_fd >= 0
                        ? g_strdup_printf("/proc/self/fd/%d", container->root_fd)
                        : g_strdup(root_path);
  container->prefix = g_file_read_link(root_path, NULL);
  return container;
}

const CalorContainer *calor_containers_find(GPtrArray *containers, guint32 pid, gboolean *is_gone)
{
  g_autofree char *root_path = g_strdup_printf("/proc/%u/root", pid);
  g_autofree char *namespace_path = g_strdup_printf("/proc/%u/ns/mnt", pid);
  g_autofree char *identity = identify(root_path, namespace_path);
  g_autofree char *own = identify("/", "/proc/self/ns/mnt");

  *is_gone = !identity;
  if (!identity || g_strcmp0(identity, own) == 0)
    return NULL;
  for (guint i = 0; i < containers->len; i++) {
    const CalorContainer *container = containers->pdata[i];
    if (g_str_equal(container->identity, identity)
        && (container->root_fd >= 0 || g_str_equal(container->root, root_path)))
      return container;
  }

  CalorContainer *container = new_container(root_path, namespace_path, containers->len < MAX_HELD);
  container->identity = g_steal_pointer(&identity);
  g_ptr_array_add(containers, container);
  return container;
}
