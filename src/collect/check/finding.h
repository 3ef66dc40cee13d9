/* What an engine has reported, before it is judged and stored as a problem. */
#pragma once

#include "problem-events.h"
#include "unwinder.h"

/* What goes beyond these is left out. */
enum {
  CALOR_FINDING_MAX_SPOTS = 256,
  CALOR_FINDING_MAX_FRAMES = 512,
};

/* A thread is known by Helgrind's number for it, and under the sanitizer by its TID. */
typedef struct {
  CalorLocationRole role;
  guint32 thread, peer; /* or 0 */
  guint64 lock;         /* its runtime address, or 0 */
  guint64 n_bytes;
  CalorLocksKnowledge locks_knowledge;
  gboolean is_one_of_several; /* the same code has taken other locks as well */
  gboolean is_cut;
  GArray *frames; /* CalorUnwoundFrame, leaf first; with no module until they are placed */
} CalorSpot;

typedef struct {
  CalorProblemType type;
  CalorProblemFlags flags;
  char *message;
  guint64 serial, count;
  guint64 address;     /* of what was raced on or misused, or 0 */
  guint32 stack_owner; /* the thread on whose stack that is, or 0 */
  guint64 arrival_ns;
  GPtrArray *spots; /* CalorSpot, in the order of problem-events.h */
} CalorFinding;

CalorFinding *calor_finding_new(CalorProblemType type, const char *message);
void calor_finding_free(CalorFinding *finding);
void calor_finding_set_message(CalorFinding *finding, const char *message);

CalorSpot *calor_spot_new(CalorLocationRole role, guint32 thread);
void calor_spot_free(CalorSpot *spot);
void calor_spot_add_frame(CalorSpot *spot, guint64 runtime_address, gboolean is_return_address);

/* When the finding is full, the last spot is replaced. */
CalorSpot *calor_finding_add_spot(CalorFinding *finding, CalorLocationRole role, guint32 thread);
/* The first in that role, or NULL. */
CalorSpot *calor_finding_find_spot(const CalorFinding *finding, CalorLocationRole role);

static inline CalorUnwoundFrame *calor_spot_frame(const CalorSpot *spot, guint index)
{
  return &g_array_index(spot->frames, CalorUnwoundFrame, index);
}

/* The number that follows `label` in a text, in C's notation; 0 if there is none. */
guint64 calor_number_after(const char *text, const char *label);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorFinding, calor_finding_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSpot, calor_spot_free)
