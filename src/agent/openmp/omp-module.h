/* Reads the loaded modules' dynamic tables. dlsym cannot serve: it waits for a dlopen that is under
 * way, whose constructor may be waiting for the asking thread at a barrier. */
#pragma once

#include <link.h>
#include <stdbool.h>

typedef struct {
  unsigned index; /* in the order of loading; the program is 0 */
  uintptr_t bias;
  const ElfW(Phdr) * segments;
  unsigned n_segments;
  const ElfW(Dyn) * dynamic; /* may be NULL */
} CalorOmpModule;

/* Calls back for each module, under the loader's lock, until the answer is true. */
typedef bool CalorOmpModuleFunc(const CalorOmpModule *module, void *data);
bool calor_omp_modules_search(CalorOmpModuleFunc *function, void *data);

/* False when no module has readable memory there. */
bool calor_omp_module_at(uintptr_t address, CalorOmpModule *module);
/* Whether these bytes can be read, and are the module's. */
bool calor_omp_module_holds(const CalorOmpModule *module, uintptr_t address, size_t size);
bool calor_omp_module_is_agent(const CalorOmpModule *module);

/* The definition that a reference would bind to, or NULL. With no version, any will do. */
void *calor_omp_module_find(const CalorOmpModule *module, const char *name, const char *version);
bool calor_omp_module_needs(const CalorOmpModule *module, const CalorOmpModule *library);

/* Calls back for each symbol that the module imports, with the address that it has for it now. */
typedef bool CalorOmpImportFunc(const char *name, uintptr_t address, void *data);
bool calor_omp_module_search_imports(const CalorOmpModule *module, CalorOmpImportFunc *function,
                                     void *data);
