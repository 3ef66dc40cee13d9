/* The stack of a recorded sample: from its copy through the unwinder, or else from the chain of
 * frame pointers that the kernel followed. */
#include "replay.h"

#include "host-processor.h"

gboolean calor_replay_has_stacks(const CalorPerfEvent *event)
{
  return (event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) != 0;
}

gboolean calor_replay_can_unwind(const CalorReplay *replay)
{
  const char *architecture = replay->data->architecture;

  return !architecture || g_str_equal(architecture, calor_host_processor.architecture);
}

/* The leaf is the sample's own address, which a precise event knows better than the chain. */
static void split_chain(CalorReplay *replay, const CalorPerfSample *sample, gboolean is_in_kernel)
{
  GArray *own = is_in_kernel ? replay->kernel_chain : replay->user_chain, *chain = own;

  g_array_set_size(replay->kernel_chain, 0);
  g_array_set_size(replay->user_chain, 0);
  for (guint i = 0; i < sample->n_chain; i++) {
    guint64 entry = sample->chain[i];
    if (entry == (guint64)PERF_CONTEXT_KERNEL)
      chain = replay->kernel_chain;
    else if (entry >= (guint64)PERF_CONTEXT_MAX)
      chain = entry == (guint64)PERF_CONTEXT_USER ? replay->user_chain : NULL;
    else if (chain)
      g_array_append_val(chain, entry);
  }
  if (own->len == 0 || sample->address != 0)
    g_array_index(g_array_set_size(own, MAX(own->len, 1)), guint64, 0) = sample->address;
  for (guint i = 0; i < replay->kernel_chain->len; i++) {
    guint64 *address = &g_array_index(replay->kernel_chain, guint64, i);
    *address = calor_replay_kernel_address(replay, *address);
  }
}

static guint32 unwind_copy(CalorReplay *replay, CalorThread *thread, const CalorPerfSample *sample,
                           gboolean is_in_kernel)
{
  CalorRegisters registers = sample->registers;
  guint64 *address = &registers.values[CALOR_REGISTER_IP];
  CalorRawSample raw = {
    .registers = &registers,
    .copies = &sample->stack,
    .n_copies = 1,
    .kernel_addresses = (const guint64 *)replay->kernel_chain->data,
    .n_kernel_addresses = replay->kernel_chain->len,
  };

  if (!is_in_kernel && sample->address != 0)
    *address = sample->address;
  /* Within exec and exit, the registers are still those of the image that has gone. */
  if (is_in_kernel && !calor_recorder_is_mapped(thread->process, *address))
    raw.registers = NULL;
  return calor_recorder_intern_stack(replay->recorder, thread, &raw, 0);
}

/* Code with no frame pointer leads the kernel into data, so the chain ends at the first address in
 * no mapping. Returns whether there was none. */
static gboolean add_user_frames(const GArray *chain, CalorProcess *process, GArray *frames)
{
  for (guint i = 0; i < chain->len; i++) {
    guint64 address = g_array_index(chain, guint64, i);
    const CalorCodeRange *range = calor_address_space_find(process->space, address - (i > 0));
    const CalorUnwoundFrame frame = { range ? range->module : NULL,
                                      range ? address - range->bias : address, i > 0 };

    if (range || frames->len == 0)
      g_array_append_val(frames, frame);
    if (!range)
      return FALSE;
  }
  return TRUE;
}

static gboolean is_static_program(const CalorModule *module)
{
  return module->kind == CALOR_MODULE_FILE && module->file
         && !calor_elf_file_interpreter(module->file) && !strstr(module->path, ".so");
}

/* A chain does not say why it ended. One that reached the code which starts threads ends in the C
 * library, or in the program's entry just above it; a static program has that code within it. */
static gboolean looks_whole(const GArray *frames, guint n_user_frames, gboolean ends_in_code)
{
  for (guint depth = 1; depth <= 2 && depth < n_user_frames; depth++) {
    const CalorModule *module =
        g_array_index(frames, CalorUnwoundFrame, frames->len - depth).module;
    if (module->starts_threads || (ends_in_code && is_static_program(module)))
      return TRUE;
  }
  return FALSE;
}

static guint32 follow_chain(CalorReplay *replay, CalorThread *thread, const CalorPerfEvent *event)
{
  CalorModule *kernel = calor_module_cache_kernel(replay->import->modules);
  GArray *frames = g_array_set_size(replay->recorder->frames, 0);
  guint n_kernel_frames = replay->kernel_chain->len;
  guint max_depth = event->attr.sample_max_stack ?: PERF_MAX_STACK_DEPTH;

  for (guint i = 0; i < n_kernel_frames; i++) {
    const CalorUnwoundFrame frame = { kernel, g_array_index(replay->kernel_chain, guint64, i),
                                      i > 0 };
    g_array_append_val(frames, frame);
  }

  gboolean ends_in_code = add_user_frames(replay->user_chain, thread->process, frames);
  gboolean is_whole = frames->len == n_kernel_frames
                      || (frames->len != max_depth
                          && looks_whole(frames, frames->len - n_kernel_frames, ends_in_code));
  return calor_recorder_intern_frames(
      replay->recorder, thread->process, frames,
      is_whole || !calor_replay_has_stacks(event) ? NULL : CALOR_CUT_CHAIN_ENDED, 0);
}

/* perf notes generated code's mappings too, so an address in none is of a record that is missing.
 */
static gboolean is_unmapped(CalorProcess *process, guint64 address)
{
  return address != 0 && !calor_recorder_is_mapped(process, address)
         && !calor_jit_map_find(process->jit_map, address, 0);
}

static guint32 unmapped_stack(CalorReplay *replay, const CalorPerfEvent *event)
{
  CalorStreamWriter *writer = replay->import->writer;
  guint32 root =
      calor_replay_has_stacks(event)
          ? calor_recorder_named_stack(replay->recorder, CALOR_FRAME_CUT, CALOR_CUT_UNKNOWN_CODE)
          : 0;

  replay->n_unmapped++;
  return calor_stream_writer_stack(
      writer, root,
      calor_stream_writer_named_frame(writer, CALOR_FRAME_SYNTHETIC, "[Unknown]", "", 0));
}

guint32 calor_replay_stack(CalorReplay *replay, CalorThread *thread, const CalorPerfRecord *record)
{
  const CalorPerfSample *sample = &record->sample;
  guint mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gboolean is_in_kernel = mode == PERF_RECORD_MISC_KERNEL;

  if (mode > PERF_RECORD_MISC_USER)
    return calor_recorder_named_stack(replay->recorder, CALOR_FRAME_SYNTHETIC,
                                      mode == PERF_RECORD_MISC_HYPERVISOR ? "[Hypervisor]"
                                                                          : "[Guest]");
  if (!is_in_kernel && is_unmapped(thread->process, sample->address))
    return unmapped_stack(replay, sample->event);
  split_chain(replay, sample, is_in_kernel);
  if (sample->has_registers && sample->event->attr.sample_type & PERF_SAMPLE_STACK_USER
      && calor_replay_can_unwind(replay))
    return unwind_copy(replay, thread, sample, is_in_kernel);
  return follow_chain(replay, thread, sample->event);
}
