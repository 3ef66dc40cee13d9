#include "module-cache.h"

#include "agent-location.h"
#include "clocks.h"
#include "containers.h"
#include "file-root.h"
#include "interpreter-name.h"
#include "proc-fs.h"
#include "tracer/variable-names.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

struct CalorModuleCache {
  CalorResolver *resolver;
  const char *const *search_dirs;
  GPtrArray *modules;
  /* A module has several keys: a path with a build id, with a file's state, or with a problem. */
  GHashTable *by_key;
  CalorModule *kernel, *unknown, *python;
  GHashTable *scripts; /* CalorScript, by all that it holds */
  CalorVariableNames *variables;
  GPtrArray *containers;
  gboolean shares_tables;
};

static const char *const anonymous_prefixes[] = {
  "//anon", "/anon_hugepage", "/dev/zero", "/SYSV", "/memfd:",
};

static void free_module(gpointer data)
{
  CalorModule *module = data;

  g_clear_pointer(&module->table, calor_unwind_table_free);
  g_clear_pointer(&module->file, calor_elf_file_unref);
  g_free(module->path);
  g_free(module->problem);
  g_free(module);
}

static void free_script(gpointer data)
{
  CalorScript *script = data;

  g_free(script->path);
  g_free(script->hash);
  g_free(script);
}

static CalorModule *add_module(CalorModuleCache *cache, CalorModuleKind kind, const char *path)
{
  CalorModule *module = g_new0(CalorModule, 1);

  module->index = cache->modules->len;
  module->kind = kind;
  module->path = g_strdup(path);
  module->is_agent = g_regex_match_simple("/" CALOR_AGENT_STEM "(-[a-z]+)?\\.so$", path, 0, 0);
  module->starts_threads =
      g_regex_match_simple("/lib(c|pthread)(-[0-9.]+)?\\.so[^/]*$", path, 0, 0);
  module->is_python = calor_is_python_interpreter(path);
  g_ptr_array_add(cache->modules, module);
  return module;
}

CalorModuleCache *calor_module_cache_new(CalorResolver *resolver, const char *const *search_dirs)
{
  CalorModuleCache *cache = g_new0(CalorModuleCache, 1);

  cache->resolver = resolver;
  cache->search_dirs = search_dirs;
  cache->variables = calor_variable_names_new(search_dirs);
  cache->containers = calor_containers_new();
  cache->modules = g_ptr_array_new_with_free_func(free_module);
  cache->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  cache->kernel = add_module(cache, CALOR_MODULE_KERNEL, "vmlinux");
  cache->unknown = add_module(cache, CALOR_MODULE_ANONYMOUS, "[unknown]");
  cache->python = add_module(cache, CALOR_MODULE_SCRIPT, "[python]");
  cache->scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_script);
  return cache;
}

void calor_module_cache_free(CalorModuleCache *cache)
{
  calor_variable_names_free(cache->variables);
  g_hash_table_unref(cache->by_key);
  g_hash_table_unref(cache->scripts);
  g_ptr_array_unref(cache->modules);
  g_ptr_array_unref(cache->containers);
  g_free(cache);
}

static CalorModule *look_up(CalorModuleCache *cache, const char *path, const char *identity)
{
  g_autofree char *key = g_strconcat(identity, "\n", path, NULL);

  return g_hash_table_lookup(cache->by_key, key);
}

static CalorModule *remember(CalorModuleCache *cache, const char *identity, CalorModule *module)
{
  g_hash_table_insert(cache->by_key, g_strconcat(identity, "\n", module->path, NULL), module);
  return module;
}

static CalorModule *anonymous_module(CalorModuleCache *cache, const char *name)
{
  CalorModule *module = look_up(cache, name, "anonymous");

  return module ? module
                : remember(cache, "anonymous", add_module(cache, CALOR_MODULE_ANONYMOUS, name));
}

static CalorModule *refused_module(CalorModuleCache *cache, const char *path, const char *problem)
{
  CalorModule *module = look_up(cache, path, problem);

  if (!module) {
    module = remember(cache, problem, add_module(cache, CALOR_MODULE_FILE, path));
    module->problem = g_strdup_printf("%s has no symbols and cuts stacks: %s", path, problem);
  }
  return module;
}

/* Every 64-bit process under one kernel has the same image, so the collector's own will do. */
static CalorModule *vdso_module(CalorModuleCache *cache)
{
  CalorModule *module = look_up(cache, "[vdso]", "vdso");
  const ElfW(Ehdr) *image = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

  if (module)
    return module;
  module = remember(cache, "vdso", add_module(cache, CALOR_MODULE_VDSO, "[vdso]"));
  if (image) {
    gsize size = image->e_shoff + (gsize)image->e_shnum * image->e_shentsize;
    g_autoptr(GBytes) bytes = g_bytes_new(image, size);
    module->file = calor_elf_file_new_from_bytes(bytes, module->path, NULL);
  }
  return module;
}

typedef struct {
  const char *open_path;   /* may be NULL */
  const char *root, *path; /* what the module is then known by */
} Place;

/* Reads the file unless it was read before and has not changed since. */
static CalorModule *load_module(CalorModuleCache *cache, const Place *place,
                                const struct stat *status, GError **error)
{
  g_autofree char *state =
      g_strdup_printf("%lx:%lx:%lx:%lx.%lx", status->st_dev, status->st_ino, status->st_size,
                      status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
  CalorModule *module = look_up(cache, place->path, state);

  if (module)
    return module;

  CalorElfFile *file = calor_elf_file_open(place->open_path, place->path, error);
  if (!file)
    return NULL;
  calor_elf_file_set_root(file, place->root);
  module = remember(cache, state, add_module(cache, CALOR_MODULE_FILE, place->path));
  module->file = file;
  if (calor_elf_file_build_id(file))
    remember(cache, calor_elf_file_build_id(file), module);
  return module;
}

/* Under overlayfs and btrfs, a mapping and stat() differ in the device and the inode's high bits.
 */
static gboolean may_be_mapped_file(const CalorMapping *mapping, const struct stat *status)
{
  if (!S_ISREG(status->st_mode))
    return FALSE;
  return mapping->build_id || mapping->inode == 0
         || (guint32)mapping->inode == (guint32)status->st_ino;
}

/* Returns NULL unless the file there is the one that was mapped. */
static CalorModule *try_file(CalorModuleCache *cache, const Place *place,
                             const CalorMapping *mapping, GError **error)
{
  struct stat status;

  if (!place->open_path || stat(place->open_path, &status) != 0
      || !may_be_mapped_file(mapping, &status))
    return NULL;

  CalorModule *module = load_module(cache, place, &status, error);
  if (module && mapping->build_id
      && g_strcmp0(mapping->build_id, calor_elf_file_build_id(module->file)) != 0)
    return NULL;
  return module;
}

static CalorModule *try_container(CalorModuleCache *cache, const CalorContainer *container,
                                  const char *path, const CalorMapping *mapping, GError **error)
{
  const char *paths[] = { calor_root_strip(container->prefix, path), path };
  CalorModule *module = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS(paths) && !module; i++) {
    g_autofree char *open_path = calor_root_locate(container->root, paths[i]);
    module = try_file(cache, &(Place){ open_path, container->root, paths[i] }, mapping,
                      *error ? NULL : error);
  }
  return module;
}

static CalorModule *find_file(CalorModuleCache *cache, guint32 pid, const char *path,
                              const CalorMapping *mapping, GError **error)
{
  CalorModule *module = mapping->build_id ? look_up(cache, path, mapping->build_id) : NULL;

  if (module && !calor_elf_file_has_changed(module->file))
    return module;

  gboolean is_gone = FALSE, has_identity = mapping->build_id || mapping->inode;
  const CalorContainer *container = calor_containers_find(cache->containers, pid, &is_gone);
  const char *root = container ? container->root : NULL;
  g_autofree char *mapped = g_strdup_printf("/proc/%u/map_files/%lx-%lx", pid,
                                            mapping->runtime_start, mapping->runtime_end);
  g_autofree char *program = g_strdup_printf("/proc/%u/exe", pid);
  /* The last two reach a deleted file, but may hold another one that only an identity reveals. */
  const Place places[] = { { path, NULL, path }, { mapped, root, path }, { program, root, path } };

  module = container ? try_container(cache, container, path, mapping, error) : NULL;
  for (gsize i = 0; !module && i < (has_identity ? G_N_ELEMENTS(places) : 1); i++)
    module = try_file(cache, &places[i], mapping, *error ? NULL : error);
  /* A short process may have been in a container that another one has shown. */
  for (guint i = 0; !module && is_gone && has_identity && i < cache->containers->len; i++)
    module = try_container(cache, cache->containers->pdata[i], path, mapping, error);
  return module;
}

gboolean calor_is_anonymous_name(const char *path)
{
  for (gsize i = 0; i < G_N_ELEMENTS(anonymous_prefixes); i++)
    if (g_str_has_prefix(path, anonymous_prefixes[i]))
      return TRUE;
  return FALSE;
}

static CalorModule *choose_module(CalorModuleCache *cache, guint32 pid, const char *path,
                                  const CalorMapping *mapping)
{
  if (g_str_equal(path, "[vdso]") && mapping->runtime_start > G_MAXUINT32)
    return vdso_module(cache);
  if (path[0] == '[')
    return anonymous_module(cache, path);

  /* A library can be loaded from a memfd, so an anonymous name alone does not decide. */
  g_autoptr(GError) error = NULL;
  gboolean has_file = path[0] == '/' && path[1] != '/';
  CalorModule *module = has_file ? find_file(cache, pid, path, mapping, &error) : NULL;
  if (module)
    return module;
  if (!has_file || calor_is_anonymous_name(path))
    return anonymous_module(cache, "[anonymous]");
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    return anonymous_module(cache, path);
  return refused_module(cache, path,
                        error ? "it could not be read; make it readable and collect again"
                              : "it was deleted or replaced before it could be read; leave it in "
                                "place while collecting");
}

CalorModule *calor_module_cache_map(CalorModuleCache *cache, guint32 pid,
                                    const CalorMapping *mapping, guint64 *bias)
{
  g_autofree char *path = calor_proc_dup_file_path(mapping->path);

  return calor_module_cache_place(cache, choose_module(cache, pid, path, mapping), mapping, bias);
}

CalorModule *calor_module_cache_place(CalorModuleCache *cache, CalorModule *module,
                                      const CalorMapping *mapping, guint64 *bias)
{
  if (!module)
    module = anonymous_module(cache, "[anonymous]");

  guint64 file_offset = module->kind == CALOR_MODULE_VDSO ? 0 : mapping->file_offset;
  guint64 length = mapping->runtime_end - mapping->runtime_start;

  if (module->file
      && calor_elf_file_load_bias(module->file, mapping->runtime_start, length, file_offset, bias))
    return module;
  /* The program has made a file's data executable, and what runs there is not in the file. */
  if (module->file)
    module = anonymous_module(cache, "[anonymous]");
  *bias = module->kind == CALOR_MODULE_ANONYMOUS ? 0 : mapping->runtime_start - file_offset;
  return module;
}

CalorModule *calor_module_cache_adopt(CalorModuleCache *cache, CalorModuleKind kind,
                                      const char *path, CalorElfFile *file, char *problem)
{
  CalorModule *module = add_module(cache, kind, path);

  module->file = file;
  module->problem = problem;
  return module;
}

CalorModule *calor_module_cache_kernel(CalorModuleCache *cache)
{
  return cache->kernel;
}

CalorModule *calor_module_cache_unknown(CalorModuleCache *cache)
{
  return cache->unknown;
}

CalorModule *calor_module_cache_python(CalorModuleCache *cache)
{
  return cache->python;
}

/* NULL for what is no path, such as "<string>", and for a relative one whose process has gone. */
static char *absolute_path(guint32 pid, const char *path)
{
  if (g_path_is_absolute(path))
    return g_strdup(path);

  g_autofree char *link = g_strdup_printf("/proc/%u/cwd", pid);
  g_autofree char *folder = path[0] != '<' ? g_file_read_link(link, NULL) : NULL;
  return folder && g_path_is_absolute(folder) ? g_canonicalize_filename(path, folder) : NULL;
}

const CalorScript *calor_module_cache_script(CalorModuleCache *cache, guint32 pid, guint64 start_ns,
                                             const char *path)
{
  gboolean is_gone = FALSE;
  g_autofree char *absolute = absolute_path(pid, path);
  g_auto(CalorFoundSource) found = { 0 };

  if (absolute) {
    const CalorContainer *container = calor_containers_find(cache->containers, pid, &is_gone);
    calor_resolver_fetch_script(cache->resolver, container ? container->root : NULL, absolute,
                                &found);
  }
  if (found.path && !g_path_is_absolute(path))
    path = found.path;

  guint64 wall_start_ns = calor_clock_ns(CLOCK_REALTIME) - (calor_monotonic_ns() - start_ns);
  gboolean is_edited = found.path && found.modified_ns > (gint64)wall_start_ns;
  g_autofree char *key = g_strdup_printf("%d %s %s", is_edited, found.hash ? found.hash : "", path);
  CalorScript *script = g_hash_table_lookup(cache->scripts, key);
  if (!script) {
    script = g_new(CalorScript, 1);
    *script = (CalorScript){ g_strdup(path), g_steal_pointer(&found.hash), is_edited };
    g_hash_table_insert(cache->scripts, g_steal_pointer(&key), script);
  }
  return script;
}

CalorUnwindTable *calor_module_cache_table(CalorModuleCache *cache, CalorModule *module)
{
  if (!module->table && module->file) {
    module->table = calor_unwind_table_new(module->file, cache->search_dirs);
    if (cache->shares_tables)
      calor_unwind_table_share(module->table);
  }
  return module->table;
}

void calor_module_cache_share_tables(CalorModuleCache *cache)
{
  for (guint i = 0; i < cache->modules->len && !cache->shares_tables; i++) {
    const CalorModule *module = cache->modules->pdata[i];
    if (module->table)
      calor_unwind_table_share(module->table);
  }
  cache->shares_tables = TRUE;
}

CalorResolverModule *calor_module_cache_symbols(CalorModuleCache *cache, CalorModule *module)
{
  if (!module->symbols && module->file)
    module->symbols = calor_resolver_add_file(cache->resolver, module->file);
  else if (!module->symbols && module->kind == CALOR_MODULE_KERNEL && !module->problem)
    module->symbols = calor_resolver_add_kernel(cache->resolver);
  return module->symbols;
}

void calor_module_cache_resolve(CalorModuleCache *cache, CalorModule *module, guint64 elf_address,
                                gboolean is_return_address)
{
  CalorResolverModule *symbols = calor_module_cache_symbols(cache, module);

  if (symbols)
    calor_resolver_request(cache->resolver, symbols, elf_address, is_return_address);
}

char *calor_module_cache_variable(CalorModuleCache *cache, CalorModule *module, guint64 elf_address)
{
  return calor_variable_name(cache->variables, module, elf_address);
}

char *calor_module_cache_whole_variable(CalorModuleCache *cache, CalorModule *module,
                                        guint64 elf_address)
{
  return calor_variable_whole_name(cache->variables, module, elf_address);
}
