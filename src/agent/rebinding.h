/* Redirects the dynamic symbols of loaded objects. For callbacks of dl_iterate_phdr(), at a time
 * when all objects are relocated. */
#pragma once

#include "loaded-symbols.h"

/* Changes a word of the object's memory, which may be read-only. */
bool calor_loaded_overwrite(const CalorLoadedObject *object, uintptr_t *word, uintptr_t value);

/* From now on the loader and dlsym() find `address` under this symbol. */
bool calor_loaded_redefine(const CalorLoadedObject *object, ElfW(Sym) * symbol, uintptr_t address);

/* Returns what a reference to `name` that is bound to `address` is to be bound to. */
typedef uintptr_t CalorRebindFunc(const char *name, uintptr_t address);

/* Changes the references that the loader has bound already. */
bool calor_loaded_rebind(const CalorLoadedObject *object, CalorRebindFunc *rebind);
