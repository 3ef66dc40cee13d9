/* Finds and redirects the dynamic symbols of loaded objects. It leaves the loader alone, whose own
 * functions would run constructors early and clear dlerror(). For callbacks of dl_iterate_phdr(),
 * at a time when all objects are relocated. */
#pragma once

#include <link.h>
#include <stdbool.h>

typedef struct {
  uintptr_t bias, runtime_start, runtime_end;
  const ElfW(Phdr) * headers;
  int n_headers;
  ElfW(Sym) * symbols;
  const char *names;
  const uint32_t *gnu_hash, *hash;
  const ElfW(Rela) * relocations[2];
  size_t relocation_sizes[2];
} CalorLoadedObject;

CalorLoadedObject calor_loaded_object(const struct dl_phdr_info *info);

/* NULL unless the object defines it. */
ElfW(Sym) * calor_loaded_symbol(const CalorLoadedObject *object, const char *name);
/* 0 unless the object defines it. */
uintptr_t calor_loaded_address(const CalorLoadedObject *object, const char *name);

/* Changes a word of the object's memory, which may be read-only. */
bool calor_loaded_overwrite(const CalorLoadedObject *object, uintptr_t *word, uintptr_t value);

/* From now on the loader and dlsym() find `address` under this symbol. */
bool calor_loaded_redefine(const CalorLoadedObject *object, ElfW(Sym) * symbol, uintptr_t address);

/* Returns what a reference to `name` that is bound to `address` is to be bound to. */
typedef uintptr_t CalorRebindFunc(const char *name, uintptr_t address);

/* Changes the references that the loader has bound already. */
bool calor_loaded_rebind(const CalorLoadedObject *object, CalorRebindFunc *rebind);
