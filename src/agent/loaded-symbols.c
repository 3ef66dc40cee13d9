#include "loaded-symbols.h"

#include "machine.h"

#include <string.h>
#include <sys/mman.h>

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
  const ElfW(Dyn) *entry = NULL;

  for (int i = 0; i < object.n_headers; i++) {
    const ElfW(Phdr) *header = &object.headers[i];
    uintptr_t start = object.bias + header->p_vaddr;
    if (header->p_type == PT_DYNAMIC)
      entry = (const void *)start;
    if (header->p_type == PT_LOAD && start < object.runtime_start)
      object.runtime_start = start;
    if (header->p_type == PT_LOAD)
      object.runtime_end = start + header->p_memsz;
  }
  for (; entry && entry->d_tag != DT_NULL; entry++)
    read_entry(&object, entry);
  return object;
}

static bool defines(const CalorLoadedObject *object, uint32_t index, const char *name)
{
  const ElfW(Sym) *symbol = &object->symbols[index];
  return symbol->st_shndx != SHN_UNDEF && strcmp(object->names + symbol->st_name, name) == 0;
}

static ElfW(Sym) * find_by_gnu_hash(const CalorLoadedObject *object, const char *name)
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
    if (defines(object, i, name))
      return &object->symbols[i];
    if (chains[i - table->first_symbol] & 1)
      break;
  }
  return NULL;
}

ElfW(Sym) * calor_loaded_symbol(const CalorLoadedObject *object, const char *name)
{
  if (!object->symbols || !object->names)
    return NULL;
  if (object->gnu_hash)
    return find_by_gnu_hash(object, name);
  for (uint32_t i = 0; object->hash && i < object->hash[1]; i++)
    if (defines(object, i, name))
      return &object->symbols[i];
  return NULL;
}

uintptr_t calor_loaded_address(const CalorLoadedObject *object, const char *name)
{
  const ElfW(Sym) *symbol = calor_loaded_symbol(object, name);
  return symbol ? object->bias + symbol->st_value : 0;
}

static int protection_at(const CalorLoadedObject *object, uintptr_t address)
{
  int protection = PROT_NONE;

  for (int i = 0; i < object->n_headers; i++) {
    const ElfW(Phdr) *header = &object->headers[i];
    uintptr_t start = object->bias + header->p_vaddr, end = start + header->p_memsz;
    if (header->p_type == PT_GNU_RELRO && (start & -CALOR_PAGE_SIZE) <= address
        && address < (end & -CALOR_PAGE_SIZE))
      return PROT_READ;
    if (header->p_type == PT_LOAD && start <= address && address < end)
      protection = PROT_READ | (header->p_flags & PF_W ? PROT_WRITE : 0)
                   | (header->p_flags & PF_X ? PROT_EXEC : 0);
  }
  return protection;
}

bool calor_loaded_overwrite(const CalorLoadedObject *object, uintptr_t *word, uintptr_t value)
{
  uintptr_t page = (uintptr_t)word & -CALOR_PAGE_SIZE;
  int protection = protection_at(object, (uintptr_t)word);
  bool is_protected = !(protection & PROT_WRITE);

  if (is_protected
      && calor_syscall(SYS_mprotect, page, CALOR_PAGE_SIZE, protection | PROT_WRITE) < 0)
    return false;
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
  if (is_protected)
    calor_syscall(SYS_mprotect, page, CALOR_PAGE_SIZE, protection);
  return true;
}

bool calor_loaded_redefine(const CalorLoadedObject *object, ElfW(Sym) * symbol, uintptr_t address)
{
  return calor_loaded_overwrite(object, &symbol->st_value, address - object->bias);
}

bool calor_loaded_rebind(const CalorLoadedObject *object, CalorRebindFunc *rebind)
{
  bool is_complete = true;

  for (int table = 0; table < 2 && object->symbols && object->names; table++) {
    const ElfW(Rela) *relocations = object->relocations[table];
    for (size_t i = 0; relocations && i < object->relocation_sizes[table] / sizeof *relocations;
         i++) {
      size_t index = ELF64_R_SYM(relocations[i].r_info);
      uintptr_t *word = (uintptr_t *)(object->bias + relocations[i].r_offset);
      if (index == 0 || (uintptr_t)word % sizeof *word != 0)
        continue;
      uintptr_t wanted = rebind(object->names + object->symbols[index].st_name, *word);
      if (wanted != *word)
        is_complete &= calor_loaded_overwrite(object, word, wanted);
    }
  }
  return is_complete;
}
