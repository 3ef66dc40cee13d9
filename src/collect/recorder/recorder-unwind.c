/* Unwinds a sample in its process's mappings, and adds to them the generated code that it meets. */
#include "recorder-private.h"

#include "proc-fs.h"

static gboolean has_module(const CalorProcess *process, const char *path)
{
  for (guint i = 0; i < process->space->len; i++) {
    const CalorModule *module = g_array_index(process->space, CalorCodeRange, i).module;
    if (g_str_equal(module->path, path))
      return TRUE;
  }
  return FALSE;
}

typedef struct {
  CalorRecorder *recorder;
  CalorProcess *process;
  guint64 runtime_address;
} MissingCode;

/* /proc shows the present, so a new file there may not be the one that the sample met. A known one
 * is there twice when a runtime maps its own code next to what it generates, as V8 does. */
static void add_generated_code(const CalorMapping *mapping, gpointer user_data)
{
  const MissingCode *missing = user_data;

  if (mapping->runtime_start <= missing->runtime_address
      && missing->runtime_address < mapping->runtime_end
      && (mapping->inode == 0 || has_module(missing->process, mapping->path)))
    calor_recorder_map(missing->recorder, missing->process, mapping);
}

/* The agent announces no generated code, which may only ever be met as a caller. */
static gboolean find_generated_caller(CalorRecorder *recorder, CalorProcess *process,
                                      guint64 runtime_address)
{
  if (runtime_address == 0 || process->is_ending || calor_monotonic_ns() < process->next_maps_ns)
    return FALSE;

  g_autofree char *maps = calor_proc_read_maps(process->pid);
  calor_proc_parse_maps(maps, add_generated_code,
                        &(MissingCode){ recorder, process, runtime_address });
  if (calor_recorder_is_mapped(process, runtime_address))
    return TRUE;
  process->next_maps_ns = calor_monotonic_ns() + CALOR_MAPS_RETRY_NS;
  return FALSE;
}

typedef struct {
  CalorAddressSpace *space;
  CalorUnwinding *unwinding;
} Search;

static const CalorCodeRange *find_code(guint64 runtime_address, gpointer user_data)
{
  const Search *search = user_data;
  const CalorCodeRange *range = calor_address_space_find(search->space, runtime_address);

  if (!range)
    search->unwinding->unmapped_address = runtime_address;
  return range;
}

void calor_recorder_unwind(const CalorRecorder *recorder, const CalorProcess *process,
                           const CalorRawSample *sample, CalorUnwinding *unwinding)
{
  *unwinding = (CalorUnwinding){ unwinding->frames, CALOR_STACK_WHOLE, 0, process->n_changes };
  if (sample->registers && recorder->options.with_stacks)
    unwinding->end = calor_unwind(sample->registers, sample->copies, sample->n_copies, find_code,
                                  &(Search){ process->space, unwinding }, unwinding->frames);
  else
    g_array_set_size(unwinding->frames, 0);
}

void calor_recorder_revise_unwinding(CalorRecorder *recorder, CalorProcess *process,
                                     const CalorRawSample *sample, CalorUnwinding *unwinding)
{
  while (unwinding->n_changes != process->n_changes
         || (unwinding->end != CALOR_STACK_WHOLE && sample->state
             && find_generated_caller(recorder, process, unwinding->unmapped_address)))
    calor_recorder_unwind(recorder, process, sample, unwinding);
}
