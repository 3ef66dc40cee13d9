#include "holds.h"

enum {
  /* Of the functions in a header that take a lock. The collector tells true links from false. */
  MAX_FRAME_SIZE = 256,
  MAX_PROBES = 4,
};

CALOR_INLINE const CalorCheckLink *follow(const CalorCheckLink *link)
{
  uintptr_t next = link->fp;

  return next - (uintptr_t)(link + 1) < MAX_FRAME_SIZE && next % sizeof next == 0
             ? (const CalorCheckLink *)next
             : NULL;
}

/* The last link that a program's own function gives is of no use, so none is lost by the limit. */
CALOR_INLINE void note_site(CalorCheckSite *site, const CalorCheckLink *frame)
{
  unsigned n_links = 0;

  site->ip = frame->ip;
  site->sp = (uintptr_t)(frame + 1);
  site->fp = frame->fp;
  while (n_links < CALOR_CHECK_MAX_LINKS && (frame = follow(frame)))
    site->links[n_links++] = *frame;
  site->n_links = n_links;
}

void calor_holds_await(CalorCheckThread *self, CalorCheckWaitKind kind, uintptr_t object,
                       const CalorCheckLink *frame)
{
  if (!self)
    return;
  /* The collector reads the stack itself. */
  self->wait.site.ip = frame->ip;
  self->wait.site.sp = (uintptr_t)(frame + 1);
  self->wait.site.fp = frame->fp;
  self->wait.object = object;
  self->n_waits++;
  self->wait.kind = kind;
}

CALOR_INLINE CalorCheckHold *find_hold(CalorCheckThread *thread, unsigned n_held, uintptr_t lock)
{
  while (n_held-- > 0)
    if (thread->held[n_held].lock == lock)
      return &thread->held[n_held];
  return NULL;
}

unsigned calor_holds_add(CalorCheckThread *self, uintptr_t lock, bool is_shared,
                         const CalorCheckLink *frame)
{
  if (!self)
    return 1;

  unsigned n_held = self->n_held;
  CalorCheckHold *hold = find_hold(self, n_held, lock);
  if (hold)
    return ++hold->depth;
  if (n_held == CALOR_CHECK_MAX_HELD)
    return 1;
  hold = &self->held[n_held];
  hold->lock = lock;
  hold->depth = 1;
  hold->is_shared = is_shared;
  note_site(&hold->site, frame);
  self->n_held = n_held + 1;
  return 1;
}

CALOR_INLINE void note_section(CalorCheckThread *self, const CalorCheckHold *hold,
                               const CalorCheckLink *frame)
{
  uint64_t key = calor_hash_step(hold->site.ip, frame->ip << 16);
  CalorCheckSection *section = NULL;

  for (unsigned i = hold->site.n_links; i-- > 0;)
    key = calor_hash_step(key, hold->site.links[i].ip);
  for (unsigned i = 0; i < MAX_PROBES; i++) {
    section = &self->sections[((key >> 32) + i) % CALOR_CHECK_MAX_SECTIONS];
    uint64_t known = section->key;
    if (known == key && section->lock != hold->lock)
      section->has_other_locks = true;
    if (known == key)
      return;
    if (known == 0)
      break;
  }
  self->has_locked = true;
  section->lock = hold->lock;
  section->has_other_locks = false;
  section->taken = hold->site;
  note_site(&section->released, frame);
  section->key = key;
}

/* The engine reports this. The owner must not go on to look like part of a deadlock. */
static void remove_foreign(uintptr_t lock)
{
  unsigned n_slots = calor_board ? calor_board->n_threads : 0;

  for (unsigned i = 0; i < n_slots && i < CALOR_CHECK_MAX_THREADS; i++) {
    CalorCheckThread *thread = &calor_board->threads[i];
    CalorCheckHold *hold = find_hold(thread, thread->n_held, lock);
    if (hold && !hold->is_shared)
      hold->lock = 0;
  }
}

unsigned calor_holds_remove(CalorCheckThread *self, uintptr_t lock, const CalorCheckLink *frame)
{
  if (!self)
    return 0;

  unsigned n_held = self->n_held;
  CalorCheckHold *hold = find_hold(self, n_held, lock);
  if (!hold) {
    remove_foreign(lock);
    return 0;
  }
  if (hold->depth > 1)
    return --hold->depth;
  note_section(self, hold, frame);
  if (hold != &self->held[n_held - 1])
    *hold = self->held[n_held - 1];
  self->n_held = n_held - 1;
  return 0;
}
