/* Turns frames into the stream's modules, frames and stacks. */
#include "recorder-private.h"

#include "host-processor.h"
#include "python/python-tracer.h"
#include "symbol-types.h"

enum {
  N_EXPECTED_FRAMES = 12
};

static const char *const cut_reasons[] = {
  [CALOR_STACK_WHOLE] = NULL,
  [CALOR_STACK_COPY_ENDED] = CALOR_CUT_COPY_ENDED,
  [CALOR_STACK_NO_RULE] = CALOR_CUT_NO_RULE,
  [CALOR_STACK_BAD_FRAME] = CALOR_CUT_BAD_FRAME,
  [CALOR_STACK_UNKNOWN_CODE] = CALOR_CUT_UNKNOWN_CODE,
  [CALOR_STACK_TOO_DEEP] = CALOR_CUT_TOO_DEEP,
};

typedef struct {
  CalorRecorder *recorder;
  CalorProcess *process;
  guint64 time_ns;
  GArray *levels; /* the thread's, or NULL for a stack that is no sample's */
  const CalorRawSample *sample;
  guint depth; /* how many of the thread's levels belong to this sample's stack so far */
  guint32 stack;
} Builder;

static guint32 add_module(CalorRecorder *recorder, CalorModule *module)
{
  const CalorResolverModule *symbols =
      calor_module_cache_symbols(recorder->options.modules, module);
  const CalorModuleInfo info = {
    .kind = module->kind,
    .path = module->path,
    .key = symbols ? calor_resolver_module_key(symbols) : "",
    .architecture = module->file ? calor_elf_file_architecture(module->file)
                                 : calor_host_processor.architecture,
  };

  if (module->problem)
    calor_recorder_log(recorder, CALOR_LOG_WARNING, "%s", module->problem);
  return calor_stream_writer_add_module(recorder->options.writer, &info);
}

static guint32 module_id(CalorRecorder *recorder, CalorModule *module)
{
  if (module->index >= recorder->module_ids->len)
    g_array_set_size(recorder->module_ids, module->index + 1);

  guint32 *id = &g_array_index(recorder->module_ids, guint32, module->index);
  if (*id == 0)
    *id = add_module(recorder, module);
  return *id;
}

static CalorJitCode *find_jit_code(const Builder *builder, const CalorUnwoundFrame *frame)
{
  CalorProcess *process = builder->process;

  if (!process->jit_map)
    process->jit_map = calor_jit_map_new(process->pid, process->start_ns);
  return calor_jit_map_find(
      process->jit_map, calor_frame_lookup_address(frame->elf_address, frame->is_return_address),
      builder->time_ns);
}

/* A map has no lines but the function's first, so the frame gets none. */
static guint32 intern_jit_frame(const Builder *builder, CalorJitCode *code)
{
  const CalorRecorderOptions *options = &builder->recorder->options;
  const CalorProcess *process = builder->process;

  if (!code->file)
    return calor_stream_writer_named_frame(options->writer, CALOR_FRAME_JIT, code->name, "", 0);
  if (!code->script)
    code->script =
        calor_module_cache_script(options->modules, process->pid, process->start_ns, code->file);

  const CalorScriptInfo script = { code->script->hash, code->first_line, code->script->is_edited };
  return calor_stream_writer_script_frame(options->writer, CALOR_FRAME_JIT, code->name,
                                          code->script->path, 0, &script);
}

static guint32 intern_frame(const Builder *builder, const CalorUnwoundFrame *frame)
{
  CalorRecorder *recorder = builder->recorder;
  const CalorRecorderOptions *options = &recorder->options;
  CalorModule *module =
      frame->module ? frame->module : calor_module_cache_unknown(options->modules);
  CalorJitCode *code =
      module->kind == CALOR_MODULE_ANONYMOUS ? find_jit_code(builder, frame) : NULL;
  gboolean is_new = FALSE;

  if (code)
    return intern_jit_frame(builder, code);
  if (module->kind == CALOR_MODULE_SCRIPT)
    return calor_python_store_frame(recorder, frame->elf_address);
  if (module->is_python && builder->sample
      && !(options->agent && options->agent->settings.interval_ns != 0))
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "samples of Python have native stacks only, as the hw sampler cannot read "
                       "its frames; for Python functions and lines, have Calor start the program, "
                       "with -knob sampling-mode=sw");

  guint32 id =
      calor_stream_writer_native_frame(options->writer, module_id(recorder, module),
                                       frame->elf_address, frame->is_return_address, &is_new);
  if (is_new)
    calor_module_cache_resolve(options->modules, module, frame->elf_address,
                               frame->is_return_address);
  return id;
}

/* Generated code can get another name at any time, so its frames are never taken as known. */
static gboolean is_known_frame(const CalorUnwoundFrame *known, const CalorUnwoundFrame *frame)
{
  const CalorModule *module = frame->module;

  return known->module == module && known->elf_address == frame->elf_address
         && known->is_return_address == frame->is_return_address && module
         && module->kind != CALOR_MODULE_ANONYMOUS;
}

static void push_frame(Builder *builder, const CalorUnwoundFrame *frame)
{
  GArray *levels = builder->levels;
  guint depth = builder->depth++;

  if (!levels) {
    builder->stack = calor_stream_writer_stack(builder->recorder->options.writer, builder->stack,
                                               intern_frame(builder, frame));
    return;
  }
  if (depth >= levels->len
      || !is_known_frame(&g_array_index(levels, CalorStackLevel, depth).frame, frame)) {
    guint32 stack = calor_stream_writer_stack(builder->recorder->options.writer, builder->stack,
                                              intern_frame(builder, frame));
    g_array_set_size(levels, depth + 1);
    g_array_index(levels, CalorStackLevel, depth) = (CalorStackLevel){ *frame, stack };
  }
  builder->stack = g_array_index(levels, CalorStackLevel, depth).stack;
}

guint32 calor_recorder_named_stack(CalorRecorder *recorder, CalorFrameKind kind, const char *name)
{
  CalorStreamWriter *writer = recorder->options.writer;

  return calor_stream_writer_stack(writer, 0,
                                   calor_stream_writer_named_frame(writer, kind, name, "", 0));
}

/* Returns how many of the frames, from the leaf on, are to follow. */
static guint start_stack(Builder *builder, const GArray *frames, const char *cut_reason,
                         guint32 fork_stack)
{
  guint n_frames = frames->len;

  builder->stack = cut_reason
                       ? calor_recorder_named_stack(builder->recorder, CALOR_FRAME_CUT, cut_reason)
                       : fork_stack;
  for (; !cut_reason && fork_stack != 0 && n_frames > 1; n_frames--) {
    const CalorModule *module = g_array_index(frames, CalorUnwoundFrame, n_frames - 1).module;
    if (!module || !module->starts_threads)
      break;
  }
  return n_frames;
}

static void reuse_levels(Builder *builder, CalorThread *thread)
{
  builder->levels = thread->levels;
  if (thread->levels_root != builder->stack || thread->levels_flush != builder->recorder->n_flushes)
    g_array_set_size(thread->levels, 0);
  thread->levels_root = builder->stack;
  thread->levels_flush = builder->recorder->n_flushes;
}

/* How many frames, from the leaf on, are the agent's own work, which includes reading the clock. */
static guint count_agent_frames(const GArray *frames)
{
  guint n_frames = 0;

  for (; n_frames < frames->len; n_frames++) {
    const CalorModule *module = g_array_index(frames, CalorUnwoundFrame, n_frames).module;
    if (!module || !(module->is_agent || module->kind == CALOR_MODULE_VDSO))
      break;
  }
  return n_frames;
}

/* The frames near the leaf are those that the thread's last stack is least likely to have had.
 * Their cache misses then overlap. */
static void expect_frames(const CalorRecorder *recorder, const GArray *frames)
{
  for (guint i = MIN(frames->len, N_EXPECTED_FRAMES); i-- > 0;) {
    const CalorUnwoundFrame *frame = &g_array_index(frames, CalorUnwoundFrame, i);
    const CalorModule *module = frame->module;

    if (module && module->index < recorder->module_ids->len)
      calor_stream_writer_expect_frame(recorder->options.writer,
                                       g_array_index(recorder->module_ids, guint32, module->index),
                                       frame->elf_address, frame->is_return_address);
  }
}

static void push_user_frames(Builder *builder, const GArray *frames, guint n_frames)
{
  guint n_kept = MAX(count_agent_frames(frames), 1);

  expect_frames(builder->recorder, frames);
  for (guint i = n_frames; i-- > 0;) {
    const CalorUnwoundFrame *frame = &g_array_index(frames, CalorUnwoundFrame, i);
    const CalorModule *module = frame->module;

    /* A wrapper that passes a call on is no call of the program's, and a caller in no mapping is
     * noise. */
    if (i < n_kept || (module && !module->is_agent))
      push_frame(builder, frame);
  }
}

static void push_kernel_frames(Builder *builder, guint n_frames)
{
  CalorModule *kernel = calor_module_cache_kernel(builder->recorder->options.modules);

  for (guint i = n_frames; i-- > 0;)
    push_frame(builder,
               &(CalorUnwoundFrame){ kernel, builder->sample->kernel_addresses[i], i > 0 });
}

static void push_leaf(Builder *builder)
{
  const CalorRawSample *sample = builder->sample;

  if (sample->n_kernel_addresses > 0) {
    push_kernel_frames(builder, 1);
  } else if (sample->registers) {
    guint64 address = sample->registers->values[CALOR_REGISTER_IP];
    const CalorCodeRange *range = calor_address_space_find(builder->process->space, address);
    CalorUnwoundFrame leaf = { range ? range->module : NULL,
                               range ? address - range->bias : address };
    GArray *python = g_array_set_size(builder->recorder->frames, 0);

    /* The interpreter's time is that of the line which it runs. */
    if (range && ((const CalorModule *)range->module)->is_python)
      calor_python_add_frames(builder->recorder, python, sample->python_frames,
                              sample->n_python_frames);
    push_frame(builder, python->len > 0 ? (const CalorUnwoundFrame *)python->data : &leaf);
  }
}

guint32 calor_recorder_intern_unwound(CalorRecorder *recorder, CalorThread *thread,
                                      const CalorRawSample *sample, CalorUnwinding *unwinding,
                                      guint32 fork_stack)
{
  Builder builder = { recorder, thread->process, sample->time_ns, .sample = sample };
  GArray *frames = unwinding->frames;

  if (!recorder->options.with_stacks) {
    reuse_levels(&builder, thread);
    push_leaf(&builder);
    return builder.stack;
  }

  calor_recorder_revise_unwinding(recorder, thread->process, sample, unwinding);
  if (calor_python_add_frames(recorder, frames, sample->python_frames, sample->n_python_frames))
    unwinding->end = CALOR_STACK_TOO_DEEP;

  guint n_frames = start_stack(&builder, frames, cut_reasons[unwinding->end], fork_stack);
  reuse_levels(&builder, thread);
  push_user_frames(&builder, frames, n_frames);
  push_kernel_frames(&builder, sample->n_kernel_addresses);
  return builder.stack;
}

guint32 calor_recorder_intern_stack(CalorRecorder *recorder, CalorThread *thread,
                                    const CalorRawSample *sample, guint32 fork_stack)
{
  CalorUnwinding unwinding = { recorder->frames };

  calor_recorder_unwind(recorder, thread->process, sample, &unwinding);
  return calor_recorder_intern_unwound(recorder, thread, sample, &unwinding, fork_stack);
}

guint32 calor_recorder_intern_frames(CalorRecorder *recorder, CalorProcess *process,
                                     const GArray *frames, const char *cut_reason,
                                     guint32 fork_stack)
{
  Builder builder = { recorder, process, calor_monotonic_ns() };

  push_user_frames(&builder, frames, start_stack(&builder, frames, cut_reason, fork_stack));
  return builder.stack;
}
