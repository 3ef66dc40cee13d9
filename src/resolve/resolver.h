/* Resolves sampled addresses into the result's symbol files and source copies, in the background
 * while the target runs. No call but calor_resolver_finish() waits for that work. */
#pragma once

#include "source-finder.h"

typedef struct CalorResolver CalorResolver;
/* Owned by the resolver. */
typedef struct CalorResolverModule CalorResolverModule;

typedef struct {
  const char *const *search_dirs;        /* for debug files; may be NULL */
  const char *const *source_search_dirs; /* may be NULL */
  gboolean embed_sources;
  gboolean defers;           /* it passes over requests in files that can be opened again later */
  gboolean confines_sources; /* only those within source_search_dirs are copied */
  gboolean is_offline;       /* debuginfod is not asked */
} CalorResolverOptions;

CalorResolver *calor_resolver_new(const char *result_dir, const CalorResolverOptions *options);
void calor_resolver_free(CalorResolver *resolver);

/* Costs nothing until an address is asked for. Files with one key share one module. */
CalorResolverModule *calor_resolver_add_file(CalorResolver *resolver, CalorElfFile *file);
/* The running kernel, whose addresses are runtime addresses. Its symbols take long to read, so that
 * starts now: call this when sampling starts, since the first sample in it may be at the exit. */
CalorResolverModule *calor_resolver_add_kernel(CalorResolver *resolver);
/* Another kernel, by its symbols in the format of /proc/kallsyms. It takes over the text. */
CalorResolverModule *calor_resolver_add_kernel_list(CalorResolver *resolver, char *kallsyms);
/* The key for the module's record in a stream. */
const char *calor_resolver_module_key(const CalorResolverModule *module);

/* Asks for the routine that holds a frame. What is resolved reaches the disk within a second. */
void calor_resolver_request(CalorResolver *resolver, CalorResolverModule *module,
                            guint64 elf_address, gboolean is_return_address);

/* Copies a script at once, since it may be gone when its process is. */
void calor_resolver_fetch_script(CalorResolver *resolver, const char *root, const char *path,
                                 CalorFoundSource *found);

/* Waits until every request is on disk. Cancelling gives up downloads, and nothing else. */
gboolean calor_resolver_finish(CalorResolver *resolver, GCancellable *cancellable, GError **error);

/* Bytes written, and CPU time spent, so far. */
guint64 calor_resolver_size(CalorResolver *resolver);
guint64 calor_resolver_cpu_time_ns(CalorResolver *resolver);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorResolver, calor_resolver_free)
