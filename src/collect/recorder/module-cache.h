/* The modules of a collection, shared by all its processes and runs. The cache owns them. */
#pragma once

#include "recorder.h"
#include "resolver.h"

typedef struct {
  guint index; /* counts from 0 within the cache */
  CalorModuleKind kind;
  char *path;
  CalorElfFile *file; /* NULL for the kernel, anonymous code and a file that could not be read */
  char *problem;      /* the warning that is due once this module is sampled, or NULL */
  gboolean is_agent, is_checked_for_openmp;
  gboolean starts_threads; /* the C library */
  gboolean is_python;      /* the interpreter */
  CalorUnwindTable *table;
  CalorResolverModule *symbols;
} CalorModule;

typedef struct CalorModuleCache CalorModuleCache;

/* The resolver and the list must outlive the cache. */
CalorModuleCache *calor_module_cache_new(CalorResolver *resolver, const char *const *search_dirs);
void calor_module_cache_free(CalorModuleCache *cache);

/* The module behind a mapping of a process, with the bias of its addresses there. A file is read
 * now, since it may be gone later. Never NULL. */
CalorModule *calor_module_cache_map(CalorModuleCache *cache, guint32 pid,
                                    const CalorMapping *mapping, guint64 *bias);
/* Its second half, for a module that is known, or NULL for generated code. */
CalorModule *calor_module_cache_place(CalorModuleCache *cache, CalorModule *module,
                                      const CalorMapping *mapping, guint64 *bias);
/* Whether the kernel calls memory so that a program has filled with code of its own making. */
gboolean calor_is_anonymous_name(const char *path);
/* A module of a recording that was made earlier, whose file the caller has looked for. It takes
 * over the file and the problem; either may be NULL. */
CalorModule *calor_module_cache_adopt(CalorModuleCache *cache, CalorModuleKind kind,
                                      const char *path, CalorElfFile *file, char *problem);
/* Its symbols are the running kernel's, unless it is given others, or a problem, first. */
CalorModule *calor_module_cache_kernel(CalorModuleCache *cache);
/* Holds the addresses that no mapping does. */
CalorModule *calor_module_cache_unknown(CalorModuleCache *cache);

/* Holds the frames of Python, whose addresses are those of python/python-tracer.h. */
CalorModule *calor_module_cache_python(CalorModuleCache *cache);

typedef struct {
  char *path; /* absolute, if it was found */
  char *hash; /* of its copy, or NULL */
  gboolean is_edited;
} CalorScript;

/* The source file that an interpreter names so, in a process that started at `start_ns`. It is
 * copied now. */
const CalorScript *calor_module_cache_script(CalorModuleCache *cache, guint32 pid, guint64 start_ns,
                                             const char *path);

/* These two are made on first use. Either may be NULL. */
CalorUnwindTable *calor_module_cache_table(CalorModuleCache *cache, CalorModule *module);
CalorResolverModule *calor_module_cache_symbols(CalorModuleCache *cache, CalorModule *module);
/* Lets several threads unwind with the tables, the later ones too. */
void calor_module_cache_share_tables(CalorModuleCache *cache);

/* Has a frame's function and line resolved. */
void calor_module_cache_resolve(CalorModuleCache *cache, CalorModule *module, guint64 elf_address,
                                gboolean is_return_address);

/* The name of the variable at an address, or NULL. */
char *calor_module_cache_variable(CalorModuleCache *cache, CalorModule *module,
                                  guint64 elf_address);
/* The same without the member or element. */
char *calor_module_cache_whole_variable(CalorModuleCache *cache, CalorModule *module,
                                        guint64 elf_address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorModuleCache, calor_module_cache_free)
