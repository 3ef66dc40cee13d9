/* Once it has a collector, the static library leaves it to that to make handles. */
#include "itt.h"
#include "system-calls.h"

#include <string.h>

enum {
  N_BUCKETS = 1 << 16,
  CHUNK_SIZE = 256 << 10,
  MAX_ADOPTED_LISTS = 512,
};

typedef enum {
  DOMAIN_HANDLE = -2,
  STRING_HANDLE = -1,
  /* A counter's is its type. */
} HandleKind;

typedef struct Node {
  struct Node *next;
  uint64_t hash; /* of all that tells it from others */
  void *handle;
} Node;

typedef struct {
  _Atomic size_t used;
  char bytes[CHUNK_SIZE];
} Chunk;

static _Atomic(Node *) buckets[N_BUCKETS];
static _Atomic(CalorIttClock *) clocks;

static void *allocate(size_t size)
{
  static _Atomic(Chunk *) current;

  size = (size + sizeof(void *) - 1) & -sizeof(void *);
  for (Chunk *chunk = current;; chunk = current) {
    size_t start = chunk ? atomic_fetch_add(&chunk->used, size) : CHUNK_SIZE;
    if (start + size <= CHUNK_SIZE)
      return chunk->bytes + start;

    Chunk *next = calor_map_zeros(sizeof *next);
    if (!next)
      return NULL;
    if (!atomic_compare_exchange_strong(&current, &chunk, next))
      calor_syscall(SYS_munmap, next, sizeof *next);
  }
}

static const char *copy_text(const char *text)
{
  size_t size = text ? strnlen(text, CALOR_WIRE_MAX_OBJECT_NAME) : 0;
  char *copy = text ? allocate(size + 1) : NULL;

  if (copy)
    calor_machine_copy(copy, text, size);
  return copy;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
  return calor_hash_bytes(hash, text, text ? strlen(text) : 0);
}

static uint64_t hash_handle(int kind, const char *name, const char *domain)
{
  return hash_text(hash_text(calor_hash_step(CALOR_HASH_SEED, kind), name), domain);
}

static void *find_from(const Node *node, uint64_t hash)
{
  while (node && node->hash != hash)
    node = node->next;
  return node ? node->handle : NULL;
}

static void *find(uint64_t hash)
{
  return find_from(buckets[hash % N_BUCKETS], hash);
}

/* Returns the handle that was first. */
static void *insert(uint64_t hash, void *handle)
{
  Node *node = handle ? allocate(sizeof *node) : NULL;
  if (!node)
    return handle;

  *node = (Node){ buckets[hash % N_BUCKETS], hash, handle };
  do {
    void *earlier = find_from(node->next, hash);
    if (earlier)
      return earlier;
  } while (!atomic_compare_exchange_weak(&buckets[hash % N_BUCKETS], &node->next, node));
  return handle;
}

static void *add(uint64_t hash, const void *model, size_t size)
{
  void *handle = allocate(size);

  if (handle)
    calor_machine_copy(handle, model, size);
  return insert(hash, handle);
}

/* A runtime that is linked into the program cannot be told by its file. It would report each of its
 * regions or loops, which are traced in other ways. */
static bool is_a_runtimes(const char *domain)
{
  return strstr(domain, "$omp$") || strcmp(domain, "OMP Metadata") == 0
         || strcmp(domain, "tbb") == 0 || strncmp(domain, "tbb.", strlen("tbb.")) == 0;
}

CalorIttDomain *calor_itt_domain(const char *name)
{
  uint64_t hash = hash_handle(DOMAIN_HANDLE, name, NULL);
  CalorIttDomain *known = name ? find(hash) : NULL;

  if (known || !name)
    return known;
  return add(hash, &(CalorIttDomain){ !is_a_runtimes(name), copy_text(name) }, sizeof *known);
}

CalorIttString *calor_itt_string(const char *text)
{
  uint64_t hash = hash_handle(STRING_HANDLE, text, NULL);
  CalorIttString *known = text ? find(hash) : NULL;

  if (known || !text)
    return known;
  return add(hash, &(CalorIttString){ copy_text(text) }, sizeof *known);
}

CalorIttCounter *calor_itt_counter(const char *name, const char *domain, int type)
{
  uint64_t hash = hash_handle(type < 0 ? 0 : type, name, domain);
  CalorIttCounter *known = name ? find(hash) : NULL;

  if (known || !name)
    return known;
  return add(hash, &(CalorIttCounter){ copy_text(name), .domain = copy_text(domain), .type = type },
             sizeof *known);
}

/* The lists are taken from the copy, which could free them. They are kept where a leak checker
 * looks. */
void calor_itt_adopt_handles(CalorIttCopy *copy)
{
  static void *volatile lists[MAX_ADOPTED_LISTS];
  static _Atomic size_t n_lists;
  size_t first = atomic_fetch_add(&n_lists, 2);

  for (CalorIttDomain *domain = copy->domains; domain; domain = domain->next) {
    if (domain->name && is_a_runtimes(domain->name))
      domain->is_enabled = false;
  }
  if (first >= MAX_ADOPTED_LISTS)
    return;
  for (CalorIttDomain *domain = copy->domains; domain; domain = domain->next)
    insert(hash_handle(DOMAIN_HANDLE, domain->name, NULL), domain);
  for (CalorIttString *string = copy->strings; string; string = string->next)
    insert(hash_handle(STRING_HANDLE, string->text, NULL), string);
  lists[first] = copy->domains;
  lists[first + 1] = copy->strings;
  copy->domains = NULL;
  copy->strings = NULL;
  (void)lists;
}

static void read_clock(CalorIttClock *clock)
{
  clock->read(&clock->info, clock->data);
  clock->base_ns = calor_trace_now();
}

CalorIttClock *calor_itt_clock(void (*read)(struct CalorIttClockInfo *, void *), void *data)
{
  CalorIttClock *clock = read ? allocate(sizeof *clock) : NULL;
  if (!clock)
    return NULL;

  *clock = (CalorIttClock){ .read = read, .data = data, .next = clocks };
  read_clock(clock);
  while (!atomic_compare_exchange_weak(&clocks, &clock->next, clock))
    ;
  return clock;
}

void calor_itt_reset_clocks(void)
{
  for (CalorIttClock *clock = clocks; clock; clock = clock->next)
    read_clock(clock);
}

uint64_t calor_itt_time(const CalorIttClock *clock, uint64_t timestamp)
{
  uint64_t now_ns = calor_trace_now();

  if (!clock)
    return timestamp == UINT64_MAX ? now_ns : calor_tasks_check_time(timestamp, now_ns);
  if (clock->info.ticks_per_second == 0)
    return calor_tasks_check_time(0, now_ns);

  __int128 since_ns =
      (__int128)(int64_t)(timestamp - clock->info.base) * 1000000000 / clock->info.ticks_per_second;
  return calor_tasks_check_time(clock->base_ns + (uint64_t)since_ns, now_ns);
}

/* Asking for an object again repeats its announcement, if that found no room. */
static bool may_cache(void)
{
  return atomic_load_explicit(&calor_agent.channel->n_lost_others, memory_order_relaxed) == 0;
}

uint32_t calor_itt_domain_object(CalorIttDomain *domain)
{
  uint32_t object = domain ? atomic_load_explicit(&domain->cached, memory_order_acquire) : 0;
  if (object != 0)
    return object;

  object = calor_tasks_named_object(CALOR_TRACE_DOMAIN, domain ? domain->name : NULL,
                                    CALOR_TERMINATED, 0);
  if (domain && may_cache())
    domain->cached = object;
  return object;
}

CalorTaskName calor_itt_task_name(CalorIttDomain *domain, CalorIttString *string)
{
  uint64_t cached = string ? atomic_load_explicit(&string->cached, memory_order_acquire) : 0;
  CalorTaskName name = { string ? string->text : NULL, CALOR_TERMINATED, NULL,
                         calor_itt_domain_object(domain), (uint32_t)cached };

  if (name.object != 0 && cached >> 32 == name.domain)
    return name;
  name = calor_tasks_name(name);
  if (string && may_cache())
    atomic_store_explicit(&string->cached, (uint64_t)name.domain << 32 | name.object,
                          memory_order_release);
  return name;
}
