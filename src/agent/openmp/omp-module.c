#include "omp-module.h"

#include <string.h>

enum {
  VERSION_INDEX_MASK = 0x7fff,
};

typedef struct {
  CalorOmpModuleFunc *function;
  void *data;
  unsigned n_seen;
} Search;

static int visit(struct dl_phdr_info *object, size_t size, void *data)
{
  Search *search = data;
  CalorOmpModule module = { search->n_seen++, object->dlpi_addr, object->dlpi_phdr,
                            object->dlpi_phnum };

  for (unsigned i = 0; i < module.n_segments; i++)
    if (module.segments[i].p_type == PT_DYNAMIC)
      module.dynamic = (const void *)(module.bias + module.segments[i].p_vaddr);
  return search->function(&module, search->data);
}

bool calor_omp_modules_search(CalorOmpModuleFunc *function, void *data)
{
  return dl_iterate_phdr(visit, &(Search){ function, data });
}

bool calor_omp_module_holds(const CalorOmpModule *module, uintptr_t address, size_t size)
{
  for (unsigned i = 0; i < module->n_segments; i++) {
    const ElfW(Phdr) *segment = &module->segments[i];
    uintptr_t offset = address - module->bias - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && offset < segment->p_memsz
        && size <= segment->p_memsz - offset)
      return true;
  }
  return false;
}

typedef struct {
  uintptr_t address;
  CalorOmpModule *module;
} Place;

static bool take_if_there(const CalorOmpModule *module, void *data)
{
  const Place *place = data;
  if (!calor_omp_module_holds(module, place->address, 1))
    return false;
  *place->module = *module;
  return true;
}

bool calor_omp_module_at(uintptr_t address, CalorOmpModule *module)
{
  return calor_omp_modules_search(take_if_there, &(Place){ address, module });
}

bool calor_omp_module_is_agent(const CalorOmpModule *module)
{
  return calor_omp_module_holds(module, (uintptr_t)visit, 1);
}

static uintptr_t read_tag(const CalorOmpModule *module, ElfW(Sxword) tag)
{
  for (const ElfW(Dyn) *entry = module->dynamic; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/* The loader adds the bias to some tables' addresses, and leaves others. */
static const void *find_table(const CalorOmpModule *module, ElfW(Sxword) tag)
{
  uintptr_t address = read_tag(module, tag);
  if (address == 0 || calor_omp_module_holds(module, address, 1))
    return (const void *)address;
  return (const void *)(module->bias + address);
}

static bool has_version(const CalorOmpModule *module, uint32_t symbol, const char *version)
{
  const ElfW(Versym) *indexes = find_table(module, DT_VERSYM);
  const char *names = find_table(module, DT_STRTAB), *at = find_table(module, DT_VERDEF);
  unsigned index = indexes ? indexes[symbol] & VERSION_INDEX_MASK : VER_NDX_GLOBAL;

  if (!version || index <= VER_NDX_GLOBAL)
    return true;
  while (at) {
    const ElfW(Verdef) *node = (const void *)at;
    if (node->vd_ndx == index)
      return strcmp(names + ((const ElfW(Verdaux) *)(at + node->vd_aux))->vda_name, version) == 0;
    at = node->vd_next ? at + node->vd_next : NULL;
  }
  return false;
}

/* The symbols among which a name has to be. */
static void find_candidates(const CalorOmpModule *module, const char *name, uint32_t *first,
                            uint32_t *end)
{
  const struct {
    uint32_t n_buckets, first_symbol, n_filter_words, filter_shift;
    uintptr_t filter[];
  } *table = find_table(module, DT_GNU_HASH);
  const ElfW(Word) *old_table = find_table(module, DT_HASH);
  uint32_t hash = 5381;

  *first = 0;
  *end = !table && old_table ? old_table[1] : 0;
  if (!table || table->n_buckets == 0)
    return;
  while (*name)
    hash = hash * 33 + (uint8_t)*name++;

  const uint32_t *buckets = (const void *)(table->filter + table->n_filter_words);
  const uint32_t *chain = buckets + table->n_buckets;
  *first = *end = buckets[hash % table->n_buckets];
  for (bool is_last = *first == 0; !is_last; ++*end)
    is_last = chain[*end - table->first_symbol] & 1;
}

void *calor_omp_module_find(const CalorOmpModule *module, const char *name, const char *version)
{
  const ElfW(Sym) *symbols = find_table(module, DT_SYMTAB);
  const char *names = find_table(module, DT_STRTAB);
  uint32_t i, end;

  for (find_candidates(module, name, &i, &end); symbols && names && i < end; i++)
    if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0
        && has_version(module, i, version))
      return (void *)(module->bias + symbols[i].st_value);
  return NULL;
}

bool calor_omp_module_needs(const CalorOmpModule *module, const CalorOmpModule *library)
{
  const char *names = find_table(module, DT_STRTAB), *own_names = find_table(library, DT_STRTAB);
  uintptr_t soname = read_tag(library, DT_SONAME);

  for (const ElfW(Dyn) *entry = module->dynamic; soname && entry && entry->d_tag != DT_NULL;
       entry++)
    if (entry->d_tag == DT_NEEDED && strcmp(names + entry->d_un.d_val, own_names + soname) == 0)
      return true;
  return false;
}

bool calor_omp_module_search_imports(const CalorOmpModule *module, CalorOmpImportFunc *function,
                                     void *data)
{
  static const ElfW(Sxword) tags[][2] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };
  const ElfW(Sym) *symbols = find_table(module, DT_SYMTAB);
  const char *names = find_table(module, DT_STRTAB);

  for (size_t i = 0; i < sizeof tags / sizeof *tags; i++) {
    const ElfW(Rela) *relocations = find_table(module, tags[i][0]);
    size_t count = relocations ? read_tag(module, tags[i][1]) / sizeof *relocations : 0;
    for (size_t j = 0; j < count; j++) {
      const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[j].r_info)];
      if (symbol != symbols && symbol->st_shndx == SHN_UNDEF
          && function(names + symbol->st_name,
                      *(const uintptr_t *)(module->bias + relocations[j].r_offset), data))
        return true;
    }
  }
  return false;
}
