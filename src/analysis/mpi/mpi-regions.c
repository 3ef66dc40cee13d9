/* An MPI call does not say which OpenMP region it was in, but its stack does: the region's outlined
 * body is on it. */
#include "mpi-trace.h"
#include "system-code.h"

static const CalorAddress *address_of(const CalorProfile *profile, const CalorRunData *run,
                                      guint32 stack)
{
  return calor_address(profile, run->stacks[stack].address);
}

void calor_mpi_find_regions(CalorProfile *profile, const CalorRunData *run)
{
  const CalorStream *stream = run->stream;
  guint32 *regions = run->mpi->regions =
      calor_profile_alloc(profile, stream->stacks->len, sizeof *regions);
  regions[0] = run->objects[0].region;
  if (regions[0] == 0)
    return;
  g_autoptr(GHashTable) of_body = g_hash_table_new(NULL, NULL);
  for (guint32 id = 1; id < stream->objects->len; id++) {
    const CalorRunObject *object = &run->objects[id];
    const CalorRoutine *body =
        address_of(profile, run, g_array_index(stream->objects, CalorObjectInfo, id).stack)
            ->routine;
    if (body != NULL
        && (object->type == CALOR_OBJECT_OMP_REGION
            || object->type == CALOR_OBJECT_OMP_NESTED_REGION))
      g_hash_table_insert(of_body, (gpointer)body, GUINT_TO_POINTER(object->region));
  }
  for (guint32 stack = 1; stack < stream->stacks->len; stack++) {
    const CalorAddress *address = address_of(profile, run, stack);
    guint32 region = GPOINTER_TO_UINT(g_hash_table_lookup(of_body, address->routine));
    guint32 outer = regions[g_array_index(stream->stacks, CalorStack, stack).parent];
    if (region == 0 && outer == CALOR_REGION_SERIAL && address->image != NULL
        && calor_is_openmp_runtime(address->image->module->name))
      region = CALOR_REGION_UNKNOWN;
    regions[stack] = region != 0 ? region : outer;
  }
}
