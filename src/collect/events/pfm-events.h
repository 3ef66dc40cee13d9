/* The vendors' names of events, from libpfm4. It is loaded when first needed, since relocating its
 * tables would slow every start of calor. Call these before other threads run. */
#pragma once

#include "counter.h"

typedef void (*CalorEventNameFunc)(const char *name, const char *help, gpointer user_data);

typedef enum {
  CALOR_PFM_UNKNOWN,
  CALOR_PFM_ENCODED,
  CALOR_PFM_FOREIGN, /* only other processors have it */
} CalorPfmAnswer;

gboolean calor_pfm_is_installed(void);
/* Sets the type and the configuration, also for a foreign event: "skx::MEM_LOAD_RETIRED.L3_MISS".
 */
CalorPfmAnswer calor_pfm_encode(const char *name, struct perf_event_attr *attr);
/* The events of this processor's cores, as EVENT.UMASK. */
void calor_pfm_list(CalorEventNameFunc func, gpointer user_data);
