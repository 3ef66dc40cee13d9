#include "omp-binding.h"

#include "loaded-symbols.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
  MAX_RUNTIMES = 32,
  /* In place of a binding: the caller gives no hint as to which of several it means. */
  UNDECIDED = 1,
  NO_CALLER = 0,
  LOADER_FAILURE_STATUS = 127,
};

typedef struct {
  CalorLoadedObject module;
  CalorOmpBinding binding;
} Candidate;

typedef struct {
  CalorOmpEntry *entry;
  Candidate candidates[MAX_RUNTIMES];
  unsigned n_candidates;
  bool is_past_agent;

  CalorLoadedObject caller;
  const Candidate *bound; /* where the loader has sent another of the caller's references */
  bool uses_openmp, has_unbound_reference;
} Search;

_Thread_local uintptr_t calor_omp_body;

static unsigned n_first_modules;

static bool count_module(const CalorLoadedObject *module, void *data)
{
  n_first_modules++;
  return false;
}

void calor_omp_binding_start(void)
{
  calor_loaded_search(count_module, NULL);
}

static bool is_llvm(const CalorLoadedObject *module)
{
  return calor_loaded_symbol(module, "__kmpc_fork_call");
}

static bool add_candidate(const CalorLoadedObject *module, void *data)
{
  Search *search = data;
  if (!search->is_past_agent) {
    search->is_past_agent = calor_loaded_is_agent(module);
    return false;
  }

  uintptr_t function =
      calor_loaded_versioned_address(module, search->entry->name, search->entry->version);
  if (function)
    search->candidates[search->n_candidates++] =
        (Candidate){ *module, function | (is_llvm(module) ? CALOR_OMP_IS_LLVM : 0) };
  return search->n_candidates == MAX_RUNTIMES;
}

static const Candidate *find_candidate(const Search *search, uintptr_t address)
{
  for (unsigned i = 0; i < search->n_candidates; i++)
    if (calor_loaded_holds(&search->candidates[i].module, address, 1))
      return &search->candidates[i];
  return NULL;
}

static bool study_import(const CalorReference *reference, void *data)
{
  Search *search = data;
  const char *name = reference->name;
  uintptr_t address = *reference->word;
  bool is_public = strncmp(name, "omp_", strlen("omp_")) == 0;

  if (!reference->is_imported
      || (!is_public && strncmp(name, "GOMP_", strlen("GOMP_")) != 0
          && strncmp(name, "__kmpc_", strlen("__kmpc_")) != 0))
    return false;
  search->uses_openmp = true;
  search->has_unbound_reference |= is_public && calor_loaded_holds(&search->caller, address, 1);
  search->bound = find_candidate(search, address);
  return search->bound;
}

static const Candidate *find_global(const Search *search)
{
  const CalorOmpEntry *entry = search->entry;
  void *function = entry->version ? dlvsym(RTLD_NEXT, entry->name, entry->version)
                                  : dlsym(RTLD_NEXT, entry->name);
  if (!function)
    dlerror();
  return find_candidate(search, (uintptr_t)function);
}

/* It has to be the runtime that the caller's other references lead to, or will lead to. */
static const Candidate *choose(Search *search, uintptr_t caller)
{
  const Candidate *itself = find_candidate(search, caller);
  if (itself || !calor_loaded_object_at(caller, &search->caller))
    return itself;
  if (calor_loaded_search_references(&search->caller, study_import, search) || !search->uses_openmp)
    return search->bound;

  const Candidate *global = find_global(search);
  if (global && (global->module.index < search->caller.index || search->has_unbound_reference))
    return global;
  for (unsigned i = 0; i < search->n_candidates; i++)
    if (calor_loaded_needs(&search->caller, &search->candidates[i].module))
      return &search->candidates[i];
  return global;
}

static CalorOmpBinding stand_in(const CalorOmpEntry *entry)
{
  if (entry->stand_in)
    return (uintptr_t)entry->stand_in | CALOR_OMP_IS_STAND_IN;
  dprintf(STDERR_FILENO, "symbol lookup error: undefined symbol: %s\n", entry->name);
  _exit(LOADER_FAILURE_STATUS);
}

static __attribute__((noinline)) CalorOmpBinding resolve(CalorOmpEntry *entry, uintptr_t caller,
                                                         uint64_t key)
{
  Search search = { .entry = entry };
  const Candidate *chosen = &search.candidates[0];

  calor_loaded_search(add_candidate, &search);
  if (search.n_candidates == 0)
    return stand_in(entry);
  if (chosen->module.index < n_first_modules) {
    entry->common = chosen->binding;
    return chosen->binding;
  }
  if (search.n_candidates > 1 && caller != NO_CALLER)
    chosen = choose(&search, caller);
  return calor_omp_cache_store(key, chosen ? chosen->binding : UNDECIDED);
}

static CalorOmpBinding look_up(CalorOmpEntry *entry, uintptr_t caller)
{
  uint64_t key = calor_omp_cache_key((uintptr_t)entry, caller);
  CalorOmpBinding binding = calor_omp_cache_find(key);
  return binding ? binding : resolve(entry, caller, key);
}

CalorOmpBinding calor_omp_bind_for_caller(CalorOmpEntry *entry, uintptr_t caller)
{
  CalorOmpBinding binding = look_up(entry, caller);

  if (binding == UNDECIDED)
    binding = look_up(entry, calor_omp_body);
  return binding == UNDECIDED ? look_up(entry, NO_CALLER) : binding;
}

bool calor_omp_is_internal(uintptr_t address)
{
  enum {
    YES = 1,
    NO
  };
  uint64_t key = calor_omp_cache_key((uintptr_t)calor_omp_is_internal, address);
  uint64_t answer = calor_omp_cache_find(key);
  CalorLoadedObject module;

  if (answer == 0) {
    /* The agent defines this name as well. */
    bool is_internal = calor_loaded_object_at(address, &module) && module.index > 0
                       && calor_loaded_symbol(&module, "GOMP_barrier");
    answer = calor_omp_cache_store(key, is_internal ? YES : NO);
  }
  return answer == YES;
}
