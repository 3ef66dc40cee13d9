/* Which group of a grouping an event falls into. */
#include "code/code-map.h"
#include "compare/line-map.h"

static guint32 site_group(const CalorProfile *profile, guint32 site, CalorGrouping grouping)
{
  const CalorSite *at = calor_site(profile, site);
  switch (grouping) {
  case CALOR_BY_FUNCTION:
    return at->function;
  case CALOR_BY_MODULE:
    return calor_profile_function(profile, at->function)->module;
  case CALOR_BY_SOURCE_FILE:
    return MAX(calor_profile_line_file(profile, at->line), CALOR_NO_SOURCE);
  case CALOR_BY_SOURCE_LINE:
    return at->line;
  default:
    return calor_code_groups(profile, grouping)->of_address[at->address];
  }
}

const guint32 *calor_find_site_groups(const CalorProfile *profile, CalorGrouping grouping)
{
  guint32 **kept = &((CalorProfile *)profile)->site_groups[grouping];
  if (g_once_init_enter(kept)) {
    guint32 *groups = g_new0(guint32, profile->sites->len);
    for (guint32 site = 1; site < profile->sites->len; site++)
      groups[site] = site_group(profile, site, grouping);
    g_once_init_leave(kept, groups);
  }
  return *kept;
}

guint32 calor_context_group(const CalorProfile *profile, const CalorRunData *run,
                            const CalorContext *context, CalorGrouping grouping)
{
  switch (grouping) {
  case CALOR_BY_CORE:
    return calor_intern_lookup(&profile->cores, context->cpu, 0);
  case CALOR_BY_PACKAGE:
    return calor_cpu_place(profile, run, context)->package;
  case CALOR_BY_SYNC_OBJECT:
    return run->objects[context->object].sync_object;
  case CALOR_BY_REGION:
    return context->region;
  case CALOR_BY_BARRIER:
    return run->objects[context->object].barrier;
  case CALOR_BY_MPI_FUNCTION:
    return run->objects[context->object].mpi_function;
  case CALOR_BY_MEMORY_OBJECT:
    return run->objects[context->object].memory_object;
  case CALOR_BY_FILE:
    return run->objects[context->object].file;
  case CALOR_BY_TASK:
    return context->task != CALOR_TASK_NOT_STORED
               ? MAX(run->objects[context->task].task, CALOR_NO_TASK)
               : CALOR_UNKNOWN_TASK;
  case CALOR_BY_FRAME_DOMAIN:
    return MAX(run->objects[context->object].frame_domain, CALOR_NO_FRAME);
  default:
    return run->actors[context->thread][grouping - CALOR_FIRST_ACTOR];
  }
}

guint32 calor_group_count(const CalorProfile *profile, CalorGrouping grouping)
{
  switch (grouping) {
  case CALOR_BY_FUNCTION:
    return profile->functions->len - 1;
  case CALOR_BY_MODULE:
    return profile->modules->len - 1;
  case CALOR_BY_SOURCE_FILE:
    return profile->files->len - 1;
  case CALOR_BY_SOURCE_LINE:
    return profile->lines.n_keys;
  case CALOR_BY_ADDRESS:
  case CALOR_BY_BASIC_BLOCK:
  case CALOR_BY_LOOP:
    return calor_code_groups(profile, grouping)->keys.n_keys;
  case CALOR_BY_CORE:
    return profile->cores.n_keys;
  case CALOR_BY_PACKAGE:
    return profile->packages.n_keys;
  default:
    if (calor_is_object_grouping(grouping))
      return profile->objects[grouping - CALOR_FIRST_OBJECT]->len - 1;
    return profile->actors[grouping - CALOR_FIRST_ACTOR]->len - 1;
  }
}
