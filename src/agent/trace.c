/* The start of tracing in a process, its clock and its messages. */
#include "trace-private.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

enum {
  MAX_WARNINGS = 64,
};

typedef int ClockFunc(clockid_t clock, struct timespec *time);

uint32_t calor_trace_features;
_Atomic uint32_t calor_trace_generation;

uint16_t calor_unload_counts[CALOR_N_UNLOAD_COUNTS];

static ClockFunc *read_clock;

/* The C library's function may have been replaced by one that fakes or records the time. */
static void *find_in_vdso(const char *name)
{
  const char *image = (const char *)getauxval(AT_SYSINFO_EHDR), *base = NULL;
  const ElfW(Ehdr) *file = (const void *)image;
  const ElfW(Dyn) *entry = NULL;
  const void *tables[DT_SYMTAB + 1] = { 0 };

  for (int i = 0; image && i < file->e_phnum; i++) {
    const ElfW(Phdr) *header = (const ElfW(Phdr) *)(image + file->e_phoff) + i;
    if (header->p_type == PT_LOAD && !base)
      base = image + header->p_offset - header->p_vaddr;
    if (header->p_type == PT_DYNAMIC)
      entry = (const void *)(image + header->p_offset);
  }
  for (; base && entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag > 0 && entry->d_tag <= DT_SYMTAB)
      tables[entry->d_tag] = base + entry->d_un.d_ptr;

  const ElfW(Word) *hash = tables[DT_HASH];
  const ElfW(Sym) *symbols = tables[DT_SYMTAB];
  const char *names = tables[DT_STRTAB];
  for (ElfW(Word) i = 0; hash && symbols && names && i < hash[1]; i++)
    if (strcmp(names + symbols[i].st_name, name) == 0)
      return (void *)(base + symbols[i].st_value);
  return NULL;
}

void calor_trace_start(void)
{
  read_clock = (ClockFunc *)find_in_vdso(calor_machine_vdso_clock_name);
  calor_call_stack_prepare();
  calor_trace_features = calor_agent.settings.features;
}

void calor_trace_forget_code(uintptr_t runtime_start, uintptr_t runtime_end)
{
  for (uintptr_t at = runtime_start; at < runtime_end; at += CALOR_PAGE_SIZE)
    calor_unload_counts[at / CALOR_PAGE_SIZE % CALOR_N_UNLOAD_COUNTS]++;
  calor_trace_generation++;
}

uint64_t calor_trace_now(void)
{
  struct timespec now;
  if (!read_clock || read_clock(CLOCK_MONOTONIC, &now) != 0)
    return calor_agent_read_clock(CLOCK_MONOTONIC);
  return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint32_t calor_trace_tid(void)
{
  const CalorAgentThread *thread = calor_threads_self();
  return thread ? thread->tid : calor_syscall(SYS_gettid);
}

bool calor_trace_send(CalorWireKind kind, const void *body, size_t body_size, const void *rest,
                      size_t rest_size)
{
  CalorWireHeader *header = calor_trace_is_running()
                                ? calor_agent_claim(kind, calor_trace_tid(), body_size + rest_size)
                                : NULL;
  if (!header)
    return false;
  calor_machine_copy(header + 1, body, body_size);
  calor_machine_copy((char *)(header + 1) + body_size, rest, rest_size);
  calor_channel_push(calor_agent.channel, header);
  return true;
}

void calor_trace_warn(const char *text)
{
  static _Atomic uint64_t sent[MAX_WARNINGS];
  uint64_t hash = CALOR_HASH_SEED;
  size_t size = 0;

  for (; text[size]; size++)
    hash = calor_hash_step(hash, (uint8_t)text[size]);
  if (sent[hash % MAX_WARNINGS] != hash
      && calor_trace_send(CALOR_WIRE_WARNING, NULL, 0, text, size))
    sent[hash % MAX_WARNINGS] = hash;
}
