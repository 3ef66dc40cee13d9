#include "activity.h"

#include "range-map.h"
#include "spin-loops.h"
#include "system-code.h"

typedef struct {
  const CalorProfile *profile;
  guint8 *named_duties;   /* by function: 1 + its CalorDuty, once that is known */
  GHashTable *spin_loops; /* CalorRoutine to a range map or NULL */
} Classifier;

/* What a frame hands to those that it calls. */
typedef struct {
  guint8 activity; /* CalorActivity */
  guint8 duty;     /* of the last frame that has one */
} Context;

static CalorDuty named_duty(Classifier *classifier, guint32 function)
{
  const CalorProfile *profile = classifier->profile;
  guint8 *known = &classifier->named_duties[function];
  if (*known == 0)
    *known = 1
             + calor_duty_by_name(calor_function_module(profile, function),
                                  calor_profile_function(profile, function)->name);
  return *known - 1;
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

static CalorDuty address_duty(Classifier *classifier, const CalorAddress *address)
{
  const CalorProfile *profile = classifier->profile;
  CalorDuty duty = named_duty(classifier, calor_site(profile, address->first_site)->function);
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
    return (Context){ caller.activity, caller.duty == CALOR_DUTY_AGENT ? duty : caller.duty };
  }
}

static void classify_run(const CalorRunData *run, const guint8 *duties)
{
  const CalorStack *stacks = (const CalorStack *)run->stream->stacks->data;
  g_autofree Context *contexts = g_new0(Context, run->stream->stacks->len);
  for (guint32 i = 1; i < run->stream->stacks->len; i++) {
    contexts[i] = enter(contexts[stacks[i].parent], duties[run->stacks[i].address]);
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
  g_autofree guint8 *named_duties = g_new0(guint8, profile->functions->len);
  g_autoptr(GHashTable) spin_loops = g_hash_table_new_full(NULL, NULL, NULL, loops_free);
  Classifier classifier = { profile, named_duties, spin_loops };
  g_autofree guint8 *duties = g_new0(guint8, profile->addresses->len);
  for (guint32 id = 1; id < profile->addresses->len; id++)
    duties[id] = address_duty(&classifier, calor_address(profile, id));
  for (guint i = 0; i < profile->runs->len; i++)
    classify_run(&g_array_index(profile->runs, CalorRunData, i), duties);
}
