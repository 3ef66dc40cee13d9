/* The recorder's state, shared by the files that make it up. */
#pragma once

#include "address-space.h"
#include "jit-map.h"
#include "recording.h"

struct CalorProcess {
  guint32 id, pid;
  guint64 start_ns;
  char *name;
  CalorAddressSpace *space; /* each range's module is a CalorModule */
  CalorJitMap *jit_map;     /* made when anonymous code is first sampled */
  GQueue threads;
  guint32 exec_thread; /* the thread of the previous image that its first thread continues */
  GList link;
};

/* One frame of a stack, with the id of the stack that ends in it. */
typedef struct {
  CalorUnwoundFrame frame;
  guint32 stack;
} CalorStackLevel;

struct CalorThread {
  guint32 id, tid;
  CalorProcess *process;
  /* Its last stack, root first. The next one mostly shares all but a few frames with it. */
  GArray *levels;
  guint32 levels_root;
  guint levels_flush;
  GList link;
};

struct CalorRecorder {
  CalorRecorderOptions options;
  GQueue processes;
  GArray *module_ids; /* guint32 by module index; 0 for one that is not in the stream yet */
  GArray *frames;     /* CalorUnwoundFrame of the sample at hand */
  GHashTable *logged;
  guint n_flushes;
  CalorRecorderTotals totals;
};

/* Unwinds a sample and returns its interned stack, or 0 when it has no frame at all. */
guint32 calor_recorder_intern_stack(CalorRecorder *recorder, CalorThread *thread,
                                    const CalorRawSample *sample);
