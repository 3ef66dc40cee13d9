/* Reads the dynamic tables of loaded objects. It leaves the loader alone, whose own functions run
 * constructors early, clear dlerror(), and wait for a dlopen whose constructor may be waiting for
 * the asking thread. */
#pragma once

#include <link.h>
#include <stdbool.h>

typedef struct {
  uintptr_t bias, runtime_start, runtime_end;
  const ElfW(Phdr) * headers;
  int n_headers;
  unsigned index; /* from a search: in the order of loading, with the program as 0 */
  const ElfW(Dyn) * dynamic;
  ElfW(Sym) * symbols;
  const char *names;
  size_t soname_offset;
  const uint32_t *gnu_hash, *hash;
  const ElfW(Versym) * version_indexes;
  const void *versions;
  const ElfW(Rela) * relocations[2];
  size_t relocation_sizes[2];
} CalorLoadedObject;

CalorLoadedObject calor_loaded_object(const struct dl_phdr_info *info);

/* Calls back for each object, under the loader's lock, until the answer is true. */
typedef bool CalorLoadedFunc(const CalorLoadedObject *object, void *data);
bool calor_loaded_search(CalorLoadedFunc *function, void *data);

/* False when no object has readable memory there. */
bool calor_loaded_object_at(uintptr_t address, CalorLoadedObject *object);
/* Whether these bytes can be read, and are the object's. */
bool calor_loaded_holds(const CalorLoadedObject *object, uintptr_t address, size_t size);
bool calor_loaded_is_agent(const CalorLoadedObject *object);

/* NULL unless the object defines it. */
ElfW(Sym) * calor_loaded_symbol(const CalorLoadedObject *object, const char *name);
/* 0 unless the object defines it. */
uintptr_t calor_loaded_address(const CalorLoadedObject *object, const char *name);
/* The same for the definition that a reference with this version would bind to. NULL is any. */
uintptr_t calor_loaded_versioned_address(const CalorLoadedObject *object, const char *name,
                                         const char *version);

bool calor_loaded_needs(const CalorLoadedObject *object, const CalorLoadedObject *library);

typedef struct {
  const char *name;
  uintptr_t *word;  /* what it is bound to now */
  bool is_imported; /* the object does not define the name itself */
} CalorReference;

/* Calls back for each of the object's references to a symbol, until the answer is true. */
typedef bool CalorReferenceFunc(const CalorReference *reference, void *data);
bool calor_loaded_search_references(const CalorLoadedObject *object, CalorReferenceFunc *function,
                                    void *data);
