#include "loaded-symbols.h"

#include <string.h>

enum {
  VERSION_INDEX_MASK = 0x7fff,
};

typedef struct {
  CalorLoadedFunc *function;
  void *data;
  unsigned n_seen;
} Search;

typedef struct {
  uintptr_t address;
  CalorLoadedObject *object;
} Place;

static void read_entry(CalorLoadedObject *object, const ElfW(Dyn) * entry)
{
  /* The loader has added the bias, unless the section is read-only. */
  uintptr_t value = entry->d_un.d_ptr;
  void *table = (void *)(value < object->runtime_start ? value + object->bias : value);

  switch (entry->d_tag) {
  case DT_SYMTAB:
    object->symbols = table;
    break;
  case DT_STRTAB:
    object->names = table;
    break;
  case DT_GNU_HASH:
    object->gnu_hash = table;
    break;
  case DT_HASH:
    object->hash = table;
    break;
  case DT_VERSYM:
    object->version_indexes = table;
    break;
  case DT_VERDEF:
    object->versions = table;
    break;
  case DT_SONAME:
    object->soname_offset = value;
    break;
  case DT_RELA:
  case DT_JMPREL:
    object->relocations[entry->d_tag == DT_JMPREL] = table;
    break;
  case DT_RELASZ:
  case DT_PLTRELSZ:
    object->relocation_sizes[entry->d_tag == DT_PLTRELSZ] = value;
    break;
  default:
    break;
  }
}

CalorLoadedObject calor_loaded_object(const struct dl_phdr_info *info)
{
  CalorLoadedObject object = { info->dlpi_addr, UINTPTR_MAX, 0, info->dlpi_phdr, info->dlpi_phnum };

  for (int i = 0; i < object.n_headers; i++) {
    const ElfW(Phdr) *header = &object.headers[i];
    uintptr_t start = object.bias + header->p_vaddr;
    if (header->p_type == PT_DYNAMIC)
      object.dynamic = (const void *)start;
    if (header->p_type == PT_LOAD && start < object.runtime_start)
      object.runtime_start = start;
    if (header->p_type == PT_LOAD)
      object.runtime_end = start + header->p_memsz;
  }
  for (const ElfW(Dyn) *entry = object.dynamic; entry && entry->d_tag != DT_NULL; entry++)
    read_entry(&object, entry);
  return object;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
  Search *search = data;
  CalorLoadedObject object = calor_loaded_object(info);

  object.index = search->n_seen++;
  return search->function(&object, search->data);
}

bool calor_loaded_search(CalorLoadedFunc *function, void *data)
{
  return dl_iterate_phdr(visit, &(Search){ function, data });
}

bool calor_loaded_holds(const CalorLoadedObject *object, uintptr_t address, size_t size)
{
  for (int i = 0; i < object->n_headers; i++) {
    const ElfW(Phdr) *header = &object->headers[i];
    uintptr_t offset = address - object->bias - header->p_vaddr;
    if (header->p_type == PT_LOAD && header->p_flags & PF_R && offset < header->p_memsz
        && size <= header->p_memsz - offset)
      return true;
  }
  return false;
}

static bool take_if_there(const CalorLoadedObject *object, void *data)
{
  const Place *place = data;
  if (!calor_loaded_holds(object, place->address, 1))
    return false;
  *place->object = *object;
  return true;
}

bool calor_loaded_object_at(uintptr_t address, CalorLoadedObject *object)
{
  return calor_loaded_search(take_if_there, &(Place){ address, object });
}

bool calor_loaded_is_agent(const CalorLoadedObject *object)
{
  return calor_loaded_holds(object, (uintptr_t)visit, 1);
}

static bool has_version(const CalorLoadedObject *object, uint32_t symbol, const char *version)
{
  unsigned index = object->version_indexes ? object->version_indexes[symbol] & VERSION_INDEX_MASK
                                           : VER_NDX_GLOBAL;

  if (!version || index <= VER_NDX_GLOBAL)
    return true;
  for (const char *at = object->versions; at;) {
    const ElfW(Verdef) *node = (const void *)at;
    const ElfW(Verdaux) *naming = (const void *)(at + node->vd_aux);
    if (node->vd_ndx == index)
      return strcmp(object->names + naming->vda_name, version) == 0;
    at = node->vd_next ? at + node->vd_next : NULL;
  }
  return false;
}

static bool defines(const CalorLoadedObject *object, uint32_t index, const char *name,
                    const char *version)
{
  const ElfW(Sym) *symbol = &object->symbols[index];
  return symbol->st_shndx != SHN_UNDEF && strcmp(object->names + symbol->st_name, name) == 0
         && has_version(object, index, version);
}

static ElfW(Sym)
    * find_by_gnu_hash(const CalorLoadedObject *object, const char *name, const char *version)
{
  const struct {
    uint32_t n_buckets, first_symbol, n_filter_words, filter_shift;
    ElfW(Addr) filter[];
  } *table = (const void *)object->gnu_hash;
  const uint32_t *buckets = (const uint32_t *)(table->filter + table->n_filter_words);
  const uint32_t *chains = buckets + table->n_buckets;
  uint32_t hash = 5381;

  for (const char *letter = name; *letter; letter++)
    hash = hash * 33 + (uint8_t)*letter;
  for (uint32_t i = table->n_buckets ? buckets[hash % table->n_buckets] : 0; i != 0; i++) {
    if (defines(object, i, name, version))
      return &object->symbols[i];
    if (chains[i - table->first_symbol] & 1)
      break;
  }
  return NULL;
}

static ElfW(Sym) * find(const CalorLoadedObject *object, const char *name, const char *version)
{
  if (!object->symbols || !object->names)
    return NULL;
  if (object->gnu_hash)
    return find_by_gnu_hash(object, name, version);
  for (uint32_t i = 0; object->hash && i < object->hash[1]; i++)
    if (defines(object, i, name, version))
      return &object->symbols[i];
  return NULL;
}

ElfW(Sym) * calor_loaded_symbol(const CalorLoadedObject *object, const char *name)
{
  return find(object, name, NULL);
}

uintptr_t calor_loaded_versioned_address(const CalorLoadedObject *object, const char *name,
                                         const char *version)
{
  const ElfW(Sym) *symbol = find(object, name, version);
  return symbol ? object->bias + symbol->st_value : 0;
}

uintptr_t calor_loaded_address(const CalorLoadedObject *object, const char *name)
{
  return calor_loaded_versioned_address(object, name, NULL);
}

bool calor_loaded_needs(const CalorLoadedObject *object, const CalorLoadedObject *library)
{
  for (const ElfW(Dyn) *entry = object->dynamic;
       library->soname_offset != 0 && entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED
        && strcmp(object->names + entry->d_un.d_val, library->names + library->soname_offset) == 0)
      return true;
  return false;
}

bool calor_loaded_search_references(const CalorLoadedObject *object, CalorReferenceFunc *function,
                                    void *data)
{
  for (int table = 0; table < 2 && object->symbols && object->names; table++) {
    const ElfW(Rela) *relocations = object->relocations[table];
    for (size_t i = 0; relocations && i < object->relocation_sizes[table] / sizeof *relocations;
         i++) {
      const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(relocations[i].r_info)];
      CalorReference reference = { object->names + symbol->st_name,
                                   (uintptr_t *)(object->bias + relocations[i].r_offset),
                                   symbol->st_shndx == SHN_UNDEF };
      if (symbol != object->symbols && (uintptr_t)reference.word % sizeof *reference.word == 0
          && function(&reference, data))
        return true;
    }
  }
  return false;
}
