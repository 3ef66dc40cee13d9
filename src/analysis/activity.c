#include "activity.h"

#include "code/spin-loops.h"
#include "range-map.h"
#include "system-code.h"

typedef struct {
  const CalorModule *module;
  guint8 duty, mpi_duty; /* CalorDuty, CalorMpiDuty */
} Duties;

typedef struct {
  const CalorProfile *profile;
  Duties *named;          /* by function; no module until they are known */
  GHashTable *spin_loops; /* CalorRoutine to a range map or NULL */
} Classifier;

/* What a frame hands to those that it calls. */
typedef struct {
  guint8 activity; /* CalorActivity */
  guint8 duty;     /* of the last frame that has one */
  guint8 mpi_duty; /* of the frame that decides what MPI is doing; none outside MPI */
  guint8 is_in_static_mpi;
  guint32 user_module; /* that of the last frame of user code, or 0 */
} Context;

static Duties named_duties(Classifier *classifier, guint32 id)
{
  const CalorFunctionEntity *function = classifier->profile->functions->pdata[id];
  const CalorModule *module = calor_function_module(classifier->profile, id);
  if (classifier->named[id].module == NULL)
    classifier->named[id] = (Duties){ module, calor_duty_by_name(module, function->info.name),
                                      calor_mpi_duty_by_name(module, function) };
  return classifier->named[id];
}

static gboolean is_in_spin_loop(Classifier *classifier, const CalorAddress *address,
                                gboolean is_runtime)
{
  GArray *loops = NULL;
  if (!g_hash_table_lookup_extended(classifier->spin_loops, address->routine, NULL,
                                    (gpointer *)&loops)) {
    loops = calor_spin_loops(address->image, address->routine, is_runtime);
    g_hash_table_insert(classifier->spin_loops, (gpointer)address->routine, loops);
  }
  guint64 elf_address =
      calor_frame_lookup_address(address->elf_address, address->is_return_address);
  return loops != NULL && calor_range_map_find(loops, elf_address) != NULL;
}

/* The user's body is inlined into the template, so only inline information can tell them apart. */
static gboolean is_in_scheduler_template(const CalorProfile *profile, const CalorAddress *address)
{
  for (guint32 i = address->n_sites; address->routine->n_calls > 0 && i > 0; i--) {
    guint32 function = calor_site(profile, address->first_site + i - 1)->function;
    const char *name = calor_profile_function(profile, function)->name;
    if (!calor_is_primitive(name))
      return calor_is_scheduler_template(name);
  }
  return FALSE;
}

static CalorDuty address_duty(Classifier *classifier, const CalorAddress *address, CalorDuty duty)
{
  const CalorProfile *profile = classifier->profile;
  if (address->routine == NULL)
    return duty;
  if (is_in_spin_loop(classifier, address, duty == CALOR_DUTY_RUNTIME))
    return CALOR_DUTY_SPIN;
  return duty == CALOR_DUTY_WORK && is_in_scheduler_template(profile, address) ? CALOR_DUTY_OVERHEAD
                                                                               : duty;
}

/* A runtime's spin loop calls to read the clock and to look for tasks. What those calls go on to
 * call in the runtime has found a task, or puts the thread to sleep. */
static Context enter(Context caller, CalorDuty duty)
{
  switch (duty) {
  case CALOR_DUTY_WORK:
    return (Context){ CALOR_ACTIVITY_EFFECTIVE, duty };
  case CALOR_DUTY_SPIN:
    return (Context){ CALOR_ACTIVITY_SPIN, duty };
  case CALOR_DUTY_OVERHEAD:
    return (Context){ CALOR_ACTIVITY_OVERHEAD, duty };
  case CALOR_DUTY_RUNTIME:
    return (Context){ caller.duty == CALOR_DUTY_SPIN ? CALOR_ACTIVITY_SPIN
                                                     : CALOR_ACTIVITY_OVERHEAD,
                      duty };
  case CALOR_DUTY_AGENT:
    return (Context){ caller.activity, duty };
  case CALOR_DUTY_PROBE:
    return caller.duty == CALOR_DUTY_AGENT ? (Context){ CALOR_ACTIVITY_OVERHEAD, duty } : caller;
  default:
    return (Context){ caller.activity, caller.duty };
  }
}

/* Whatever MPI calls is a part of it, but for the program's own operators and handlers. */
static gboolean is_in_mpi(Context caller, Duties callee)
{
  const CalorModule *module = callee.module;
  if (callee.duty == CALOR_DUTY_AGENT)
    return FALSE;
  if (callee.mpi_duty != CALOR_MPI_DUTY_NONE && callee.mpi_duty < CALOR_MPI_DUTY_TRANSPORT)
    return TRUE;
  if (caller.mpi_duty == CALOR_MPI_DUTY_NONE)
    return callee.mpi_duty == CALOR_MPI_DUTY_TRANSPORT && caller.user_module == 0;
  return caller.is_in_static_mpi
         || !(module->is_program || module->entity.id == caller.user_module);
}

/* A rank that waits polls, in code that mostly has no names. So the call decides; and where a jump
 * or a cut has taken that off the stack, the rank is taken to wait, as it mostly does. */
static Context enter_mpi(Context caller, Duties callee)
{
  static const guint8 activities[] = {
    [CALOR_MPI_DUTY_WAIT] = CALOR_ACTIVITY_SPIN,
    [CALOR_MPI_DUTY_LOCAL] = CALOR_ACTIVITY_OVERHEAD,
    [CALOR_MPI_DUTY_WORK] = CALOR_ACTIVITY_EFFECTIVE,
    [CALOR_MPI_DUTY_INNER] = CALOR_ACTIVITY_SPIN,
    [CALOR_MPI_DUTY_COPY] = CALOR_ACTIVITY_OVERHEAD,
  };
  Context context = caller;
  if (caller.mpi_duty == CALOR_MPI_DUTY_NONE) {
    context.mpi_duty = CALOR_MPI_DUTY_INNER;
    context.is_in_static_mpi = !callee.module->is_system;
  }
  gboolean is_call =
      callee.mpi_duty == CALOR_MPI_DUTY_LOCAL || callee.mpi_duty == CALOR_MPI_DUTY_WORK;
  if (callee.mpi_duty == CALOR_MPI_DUTY_WAIT || callee.duty == CALOR_DUTY_SPIN)
    context.mpi_duty = CALOR_MPI_DUTY_WAIT;
  else if (is_call
               ? context.mpi_duty == CALOR_MPI_DUTY_INNER
               : callee.mpi_duty == CALOR_MPI_DUTY_COPY && context.mpi_duty != CALOR_MPI_DUTY_WORK)
    context.mpi_duty = callee.mpi_duty;
  context.activity = activities[context.mpi_duty];
  context.duty = CALOR_DUTY_NONE;
  return context;
}

static Context enter_frame(Context caller, Duties callee)
{
  if (is_in_mpi(caller, callee))
    return enter_mpi(caller, callee);
  Context context = enter(caller, callee.duty);
  context.user_module = callee.module->is_system || callee.module->is_stand_in
                            ? caller.user_module
                            : callee.module->entity.id;
  return context;
}

static void classify_run(const CalorRunData *run, const Duties *duties)
{
  const CalorStack *stacks = (const CalorStack *)run->stream->stacks->data;
  g_autofree Context *contexts = g_new0(Context, run->stream->stacks->len);
  for (guint32 i = 1; i < run->stream->stacks->len; i++) {
    contexts[i] = enter_frame(contexts[stacks[i].parent], duties[run->stacks[i].address]);
    run->stacks[i].is_in_mpi = contexts[i].mpi_duty != CALOR_MPI_DUTY_NONE;
    run->stacks[i].activity =
        contexts[i].duty == CALOR_DUTY_AGENT ? CALOR_ACTIVITY_OVERHEAD : contexts[i].activity;
  }
}

static void loops_free(gpointer loops)
{
  if (loops != NULL)
    g_array_unref(loops);
}

void calor_classify_stacks(CalorProfile *profile)
{
  g_autofree Duties *named = g_new0(Duties, profile->functions->len);
  g_autoptr(GHashTable) spin_loops = g_hash_table_new_full(NULL, NULL, NULL, loops_free);
  Classifier classifier = { profile, named, spin_loops };
  g_autofree Duties *duties = g_new0(Duties, profile->addresses->len);
  for (guint32 id = 1; id < profile->addresses->len; id++) {
    const CalorAddress *address = calor_address(profile, id);
    duties[id] = named_duties(&classifier, calor_site(profile, address->first_site)->function);
    duties[id].duty = address_duty(&classifier, address, duties[id].duty);
  }
  for (guint i = 0; i < profile->runs->len; i++)
    classify_run(&g_array_index(profile->runs, CalorRunData, i), duties);
}
