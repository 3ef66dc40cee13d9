/* The start of tracing in a process, its clock and its messages. */
#include "loaded-symbols.h"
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
  const ElfW(Ehdr) *file = (const void *)getauxval(AT_SYSINFO_EHDR);
  if (!file)
    return NULL;

  struct dl_phdr_info info = {
    .dlpi_phdr = (const void *)((uintptr_t)file + file->e_phoff),
    .dlpi_phnum = file->e_phnum,
  };
  for (int i = 0; i < info.dlpi_phnum && !info.dlpi_addr; i++)
    if (info.dlpi_phdr[i].p_type == PT_LOAD)
      info.dlpi_addr = (uintptr_t)file + info.dlpi_phdr[i].p_offset - info.dlpi_phdr[i].p_vaddr;

  CalorLoadedObject vdso = calor_loaded_object(&info);
  return (void *)calor_loaded_address(&vdso, name);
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
