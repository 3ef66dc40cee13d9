#include "pfm-events.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#define LIBRARY "libpfm.so.4"
#define INACTIVE_VARIABLE "LIBPFM_ENCODE_INACTIVE"

/* Later releases than the header's know more. */
enum {
  MAX_PMUS = 4096
};

#define FUNCTIONS(X)                                                                               \
  X(initialize)                                                                                    \
  X(get_os_event_encoding)                                                                         \
  X(get_pmu_info)                                                                                  \
  X(get_event_info)                                                                                \
  X(get_event_attr_info)                                                                           \
  X(get_event_next)

static struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DECLARE(name) typeof(pfm_##name) *name;
  FUNCTIONS(DECLARE)
} pfm;

/* The variable lets it tell another processor's event from a mistake. The target must not see it.
 */
static gpointer load(gpointer unused)
{
  void *handle = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
  gboolean is_whole = handle != NULL, was_set = g_getenv(INACTIVE_VARIABLE) != NULL;

#define FIND(name) is_whole = is_whole && (pfm.name = dlsym(handle, "pfm_" #name));
  FUNCTIONS(FIND)
  g_setenv(INACTIVE_VARIABLE, "1", FALSE);
  is_whole = is_whole && pfm.initialize() == PFM_SUCCESS;
  if (!was_set)
    g_unsetenv(INACTIVE_VARIABLE);
  return GINT_TO_POINTER(is_whole);
}

gboolean calor_pfm_is_installed(void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once(&once, load, NULL) != NULL;
}

static gboolean describe_pmu(int id, pfm_pmu_info_t *pmu)
{
  *pmu = (pfm_pmu_info_t){ .size = sizeof *pmu };
  return pfm.get_pmu_info(id, pmu) == PFM_SUCCESS;
}

static CalorPfmAnswer encode(const char *name, struct perf_event_attr *attr)
{
  struct perf_event_attr encoded = { .size = sizeof encoded };
  pfm_perf_encode_arg_t request = { .attr = &encoded, .size = sizeof request };
  pfm_event_info_t event = { .size = sizeof event };
  pfm_pmu_info_t pmu;

  if (pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request)
          != PFM_SUCCESS
      || pfm.get_event_info(request.idx, PFM_OS_NONE, &event) != PFM_SUCCESS
      || !describe_pmu(event.pmu, &pmu))
    return CALOR_PFM_UNKNOWN;
  attr->type = encoded.type;
  attr->config = encoded.config;
  attr->config1 = encoded.config1;
  attr->config2 = encoded.config2;
  return pmu.is_present ? CALOR_PFM_ENCODED : CALOR_PFM_FOREIGN;
}

CalorPfmAnswer calor_pfm_encode(const char *name, struct perf_event_attr *attr)
{
  if (!calor_pfm_is_installed())
    return CALOR_PFM_UNKNOWN;

  CalorPfmAnswer answer = encode(name, attr);
  for (int id = 0; answer == CALOR_PFM_UNKNOWN && id < MAX_PMUS; id++) {
    pfm_pmu_info_t pmu;
    if (!describe_pmu(id, &pmu) || pmu.type != PFM_PMU_TYPE_CORE)
      continue;

    g_autofree char *qualified = g_strconcat(pmu.name, "::", name, NULL);
    answer = encode(qualified, attr);
  }
  return answer;
}

static void list_event(int index, CalorEventNameFunc func, gpointer user_data)
{
  pfm_event_info_t event = { .size = sizeof event };
  gboolean has_masks = FALSE;

  if (pfm.get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
    return;
  for (int i = 0; i < event.nattrs; i++) {
    pfm_event_attr_info_t mask = { .size = sizeof mask };
    if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS
        || mask.type != PFM_ATTR_UMASK)
      continue;

    g_autofree char *name = g_strconcat(event.name, ".", mask.name, NULL);
    func(name, mask.desc, user_data);
    has_masks = TRUE;
  }
  if (!has_masks)
    func(event.name, event.desc, user_data);
}

void calor_pfm_list(CalorEventNameFunc func, gpointer user_data)
{
  for (int id = 0; calor_pfm_is_installed() && id < MAX_PMUS; id++) {
    pfm_pmu_info_t pmu;
    if (!describe_pmu(id, &pmu) || !pmu.is_present || pmu.type != PFM_PMU_TYPE_CORE)
      continue;
    for (int index = pmu.first_event; index != -1; index = pfm.get_event_next(index))
      list_event(index, func, user_data);
  }
}
