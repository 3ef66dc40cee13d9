#include "rebinding.h"

#include "machine.h"

#include <sys/mman.h>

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

typedef struct {
  const CalorLoadedObject *object;
  CalorRebindFunc *rebind;
  bool is_complete;
} Rebinding;

static bool rebind_reference(const CalorReference *reference, void *data)
{
  Rebinding *rebinding = data;
  uintptr_t wanted = rebinding->rebind(reference->name, *reference->word);

  if (wanted != *reference->word)
    rebinding->is_complete &= calor_loaded_overwrite(rebinding->object, reference->word, wanted);
  return false;
}

bool calor_loaded_rebind(const CalorLoadedObject *object, CalorRebindFunc *rebind)
{
  Rebinding rebinding = { object, rebind, true };

  calor_loaded_search_references(object, rebind_reference, &rebinding);
  return rebinding.is_complete;
}
