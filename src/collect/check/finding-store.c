#include "check-image.h"
#include "clocks.h"
#include "recorder/recorder-private.h"

#define UNNAMED_SECTION "omp critical"
/* clang's, after the name of a critical section. */
#define SECTION_SUFFIX ".var"

static char *name_variable(CalorCheckImage *image, guint64 runtime_address)
{
  guint64 address = 0;
  CalorModule *module = calor_check_image_find_data(image, runtime_address, &address);
  g_autofree char *name =
      module
          ? calor_module_cache_variable(image->context->recorder->options.modules, module, address)
          : NULL;

  if (name && calor_check_code_module_owner(image->context->code, module) == CALOR_CODE_WRAPPER)
    return g_strdup(UNNAMED_SECTION);
  return g_steal_pointer(&name);
}

static char *name_lock(CalorCheckImage *image, guint64 lock)
{
  guint64 address = lock & ~(guint64)CALOR_CHECK_OPENMP_LOCK;
  g_autofree char *name = name_variable(image, address);

  if (!name)
    return g_strdup_printf("[object at 0x%lx]", address);
  if (address != lock && g_str_has_suffix(name, SECTION_SUFFIX))
    name[strlen(name) - strlen(SECTION_SUFFIX)] = '\0';
  return g_strdup(*name ? name : UNNAMED_SECTION);
}

static char *name_spot_lock(CalorCheckImage *image, const CalorSpot *spot)
{
  g_autofree char *name = spot->lock ? name_lock(image, spot->lock) : NULL;

  return name ? g_strconcat(name, spot->is_one_of_several ? " or another" : "", NULL) : NULL;
}

static char *name_subject(CalorCheckImage *image, const CalorFinding *finding)
{
  const CalorSpot *block = calor_finding_find_spot(finding, CALOR_ROLE_ALLOCATION);

  if (finding->address == 0)
    return NULL;
  if (block)
    return g_strdup_printf("[heap block of %lu bytes]", block->n_bytes);
  if (finding->stack_owner)
    return g_strdup("[local variable]");
  return finding->type == CALOR_PROBLEM_RACE ? name_variable(image, finding->address)
                                             : name_lock(image, finding->address);
}

/* Takes the name, which may be NULL. */
static guint32 add_data(CalorCheckImage *image, const char *type, char *name)
{
  g_autofree char *owned = name;

  return owned ? calor_stream_writer_add_object(image->context->recorder->options.writer, type,
                                                owned, 0, 0)
               : 0;
}

/* The first byte of an OpenMP body has the line of its directive, and the second that of its code.
 */
static void pass_first_byte(CalorCheckCode *code, CalorUnwoundFrame *leaf)
{
  const CalorUnwoundFrame before = { leaf->module, leaf->elf_address - 1 };

  if (!leaf->is_return_address && calor_check_code_share_function(code, leaf, leaf)
      && !calor_check_code_share_function(code, leaf, &before))
    leaf->elf_address++;
}

/* From the frame at `first` outwards, without those of the engine and the wrappers. */
static guint32 intern_stack(CalorCheckImage *image, const CalorSpot *spot, guint first)
{
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));

  for (guint i = first; i < spot->frames->len; i++) {
    CalorCodeOwner owner = calor_check_code_owner(image->context->code, calor_spot_frame(spot, i));
    if (owner != CALOR_CODE_ENGINE && owner != CALOR_CODE_WRAPPER)
      g_array_append_vals(frames, calor_spot_frame(spot, i), 1);
  }
  if (frames->len == 0)
    return 0;
  pass_first_byte(image->context->code, &g_array_index(frames, CalorUnwoundFrame, 0));
  return calor_recorder_intern_frames(image->context->recorder, image->process, frames,
                                      spot->is_cut ? CALOR_CUT_CALLER_ONLY : NULL, 0);
}

static void store_spot(CalorCheckImage *image, const CalorSpot *spot, CalorEvent event)
{
  guint site = 0;

  while (site < spot->frames->len
         && calor_check_code_owner(image->context->code, calor_spot_frame(spot, site))
                != CALOR_CODE_PROGRAM)
    site++;

  const gint64 values[CALOR_N_LOCATION_VALUES] = {
    [CALOR_LOCATION_ROLE] = spot->role,
    [CALOR_LOCATION_SITE] = intern_stack(image, spot, site),
    [CALOR_LOCATION_SUBJECT] = add_data(image, CALOR_OBJECT_DATA, name_spot_lock(image, spot)),
    [CALOR_LOCATION_BYTES] = (gint64)MIN(spot->n_bytes, G_MAXINT64),
    [CALOR_LOCATION_PEER] = calor_check_image_stream_thread(image, spot->peer),
    [CALOR_LOCATION_LOCKS] = spot->locks_knowledge,
  };
  event.thread = calor_check_image_stream_thread(image, spot->thread);
  event.stack = intern_stack(image, spot, 0);
  event.values = values;
  calor_stream_writer_add_event(image->context->recorder->options.writer,
                                &calor_event_problem_location, &event);
}

static const char *describe(const CalorFinding *finding)
{
  if (*finding->message)
    return finding->message;
  return finding->type == CALOR_PROBLEM_LOCK_ORDER
             ? "Locks are taken in opposite orders, which can end in a deadlock"
             : "Threads use the same memory with nothing to order them, and one of them writes";
}

void calor_finding_store(CalorCheckImage *image, const CalorFinding *finding)
{
  const CalorSpot *first = finding->spots->pdata[0];

  if (++image->context->n_problems > CALOR_CHECK_MAX_PROBLEMS)
    return;

  const gint64 values[CALOR_N_PROBLEM_VALUES] = {
    [CALOR_PROBLEM_TYPE] = finding->type,
    [CALOR_PROBLEM_COUNT] = (gint64)finding->count,
    [CALOR_PROBLEM_SUBJECT] = add_data(image, CALOR_OBJECT_DATA, name_subject(image, finding)),
    [CALOR_PROBLEM_FLAGS] = finding->flags,
  };
  const CalorEvent event = {
    .start_ns = finding->arrival_ns ?: calor_monotonic_ns(),
    .thread = calor_check_image_stream_thread(image, first->thread),
    .cpu = CALOR_NO_CPU,
    .object = add_data(image, CALOR_OBJECT_PROBLEM, g_strdup(describe(finding))),
    .values = values,
  };
  calor_stream_writer_add_event(image->context->recorder->options.writer, &calor_event_problem,
                                &event);
  for (guint i = 0; i < finding->spots->len; i++)
    store_spot(image, finding->spots->pdata[i], event);
}
