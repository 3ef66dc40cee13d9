/* Gives the objects of all runs their groups. A variable is known by its name, and any other object
 * by its line, so that the locks of one table are one row, and rows match between results. */
#include "code/user-site.h"
#include "hardware-events.h"
#include "mpi-events.h"
#include "profile-private.h"
#include "resource-events.h"

/* Far deeper than tasks are stored. It keeps a damaged result from taking quadratic time. */
#define MAX_RECURSION_PERIOD 4096

/* Like the names of functions, these are never translated. */
static const struct {
  const char *title;
  const char *construct; /* as in the name of a region or a barrier */
} types[CALOR_N_OBJECT_TYPES] = {
  [CALOR_OBJECT_UNKNOWN] = { "Object" },
  [CALOR_OBJECT_MUTEX] = { "Mutex" },
  [CALOR_OBJECT_CONDITION] = { "Condition Variable" },
  [CALOR_OBJECT_RW_LOCK] = { "Read-Write Lock" },
  [CALOR_OBJECT_SPIN_LOCK] = { "Spin Lock" },
  [CALOR_OBJECT_BARRIER] = { "Barrier" },
  [CALOR_OBJECT_SEMAPHORE] = { "Semaphore" },
  [CALOR_OBJECT_ONCE] = { "Once Flag" },
  [CALOR_OBJECT_FUTEX] = { "Futex" },
  [CALOR_OBJECT_GIL] = { "Python GIL" },
  [CALOR_OBJECT_JOIN] = { "Thread Join" },
  [CALOR_OBJECT_SLEEP] = { "Sleep" },
  [CALOR_OBJECT_OMP_CRITICAL] = { "OpenMP Critical" },
  [CALOR_OBJECT_OMP_ATOMIC] = { "OpenMP Atomic" },
  [CALOR_OBJECT_OMP_ORDERED] = { "OpenMP Ordered" },
  [CALOR_OBJECT_OMP_LOCK] = { "OpenMP Lock" },
  [CALOR_OBJECT_OMP_TASKWAIT] = { "OpenMP Taskwait" },
  [CALOR_OBJECT_OMP_REGION] = { "OpenMP Region", "parallel" },
  [CALOR_OBJECT_OMP_NESTED_REGION] = { "OpenMP Region", "parallel" },
  [CALOR_OBJECT_OMP_BARRIER] = { "OpenMP Barrier", "barrier" },
  [CALOR_OBJECT_OMP_JOIN] = { "OpenMP Join Barrier", "join" },
  [CALOR_OBJECT_OMP_IDLE] = { CALOR_FRAME_OMP_IDLE },
  [CALOR_OBJECT_PREEMPTION] = { CALOR_FRAME_PREEMPTED },
  [CALOR_OBJECT_UNTRACED] = { CALOR_FRAME_UNTRACED },
};

/* The C++ libraries wait on their own tables on behalf of the program's objects. */
static const char *const pooled_variables[] = { "std::__", "__gnu_internal::" };

typedef struct {
  CalorProfile *profile;
  const CalorRunData *run;
  GHashTable *ids; /* by grouping and identity */
} Matcher;

static char *describe_place(const CalorProfile *profile, guint32 id)
{
  const CalorSite *site = calor_site(profile, id);
  const CalorAddress *address = calor_address(profile, site->address);
  if (calor_profile_line_file(profile, site->line) != 0)
    return calor_group_label(profile, (CalorGroup){ CALOR_BY_SOURCE_LINE, site->line });
  if (address->image == NULL)
    return g_strdup("unknown");
  return g_strdup_printf("%s+0x%lx", address->image->module->name, address->elf_address);
}

static const char *make_label(CalorProfile *profile, CalorGrouping grouping,
                              const CalorObjectGroup *group)
{
  const char *title = types[group->type].title;
  if (grouping == CALOR_BY_MPI_FUNCTION && group->name != NULL)
    return group->name;
  if (group->site == 0)
    return group->name != NULL ? calor_profile_printf(profile, "%s %s", title, group->name) : title;
  g_autofree char *place = describe_place(profile, group->site);
  if (grouping == CALOR_BY_SYNC_OBJECT || types[group->type].construct == NULL)
    return calor_profile_printf(profile, "%s in %s at %s", title, group->name, place);
  return calor_profile_printf(profile, "%s$omp$%s@%s", group->name, types[group->type].construct,
                              place);
}

/* The copies of a template or of an inlined function share a line. With no line, the address
 * tells the places in one function apart. */
static char *identify(const CalorProfile *profile, CalorGrouping grouping,
                      const CalorObjectGroup *group)
{
  const CalorSite *site = calor_site(profile, group->site);
  const CalorAddress *address = calor_address(profile, site->address);
  gboolean has_line = group->site != 0 && calor_profile_line_file(profile, site->line) != 0;

  return g_strdup_printf("%d %s %u %u %lx %s", grouping, types[group->type].title, group->region,
                         site->line, has_line ? 0 : address->elf_address,
                         group->site == 0 && group->name != NULL ? group->name : "");
}

static guint32 intern_group(Matcher *matcher, CalorGrouping grouping, CalorObjectGroup group)
{
  g_autofree char *identity = identify(matcher->profile, grouping, &group);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(matcher->ids, identity));
  if (id != 0)
    return id;
  GArray *groups = matcher->profile->objects[grouping - CALOR_FIRST_OBJECT];
  if (group.site != 0)
    group.name =
        calor_profile_function(matcher->profile, calor_site(matcher->profile, group.site)->function)
            ->name;
  group.label = make_label(matcher->profile, grouping, &group);
  id = g_array_append_val(groups, group)->len - 1;
  g_hash_table_insert(matcher->ids, g_steal_pointer(&identity), GUINT_TO_POINTER(id));
  return id;
}

static gboolean is_telling(const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS(pooled_variables); i++) {
    if (g_str_has_prefix(name, pooled_variables[i]))
      return FALSE;
  }
  return name[0] != '\0';
}

/* A task may be named by its function. */
static const char *name_of(const Matcher *matcher, const CalorObjectInfo *info)
{
  const CalorProfile *profile = matcher->profile;
  if (calor_object_type_parse(info->type) == CALOR_OBJECT_UNATTRIBUTED)
    return CALOR_FRAME_UNATTRIBUTED;
  if (info->name[0] != '\0')
    return info->name;
  if (info->stack == 0)
    return "[Unnamed]";
  guint32 site = calor_address(profile, matcher->run->stacks[info->stack].address)->first_site;
  return calor_profile_function(profile, calor_site(profile, site)->function)->name;
}

/* A file, a task or a domain is known by its name alone. */
static guint32 intern_named(Matcher *matcher, CalorGrouping grouping, const CalorObjectInfo *info)
{
  const char *label = name_of(matcher, info);
  g_autofree char *identity = g_strdup_printf("%d %s", grouping, label);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(matcher->ids, identity));
  if (id != 0)
    return id;
  CalorObjectGroup group = { label, grouping == CALOR_BY_FILE ? calor_base_name(label) : label,
                             calor_object_type_parse(info->type) };
  id = g_array_append_val(matcher->profile->objects[grouping - CALOR_FIRST_OBJECT], group)->len - 1;
  g_hash_table_insert(matcher->ids, g_steal_pointer(&identity), GUINT_TO_POINTER(id));
  return id;
}

/* A task's parent is the one around it. */
static void place_task(const CalorRunData *run, CalorRunObject *object, guint32 parent)
{
  object->task_depth = run->objects[parent].task != 0 ? run->objects[parent].task_depth + 1 : 0;
  for (guint i = 0; i < MIN(object->task_depth, MAX_RECURSION_PERIOD) && !object->is_recursive;
       i++) {
    object->is_recursive = run->objects[parent].task == object->task;
    parent = g_array_index(run->stream->objects, CalorObjectInfo, parent).parent;
  }
}

static CalorRunObject match_named(Matcher *matcher, const CalorObjectInfo *info,
                                  CalorRunObject object)
{
  if (object.type == CALOR_OBJECT_TASK) {
    object.task = intern_named(matcher, CALOR_BY_TASK, info);
    place_task(matcher->run, &object, info->parent);
  } else if (object.type == CALOR_OBJECT_DOMAIN) {
    object.frame_domain = intern_named(matcher, CALOR_BY_FRAME_DOMAIN, info);
  } else if (object.type != CALOR_OBJECT_COUNTER) {
    object.file = intern_named(matcher, CALOR_BY_FILE, info);
  }
  return object;
}

/* Allocations are one object for each line of the program that makes them. */
static guint32 intern_memory(Matcher *matcher, CalorObjectInfo info)
{
  CalorProfile *profile = matcher->profile;
  guint32 site = g_str_equal(info.type, CALOR_OBJECT_TYPE_ALLOCATION)
                     ? calor_stack_user_site(profile, matcher->run, info.stack)
                     : 0;
  if (site == 0)
    return intern_named(matcher, CALOR_BY_MEMORY_OBJECT, &info);
  g_autofree char *place = describe_place(profile, site);
  info.name = calor_profile_printf(
      profile, "Allocation in %s at %s",
      calor_profile_function(profile, calor_site(profile, site)->function)->name, place);
  guint32 id = intern_named(matcher, CALOR_BY_MEMORY_OBJECT, &info);
  g_array_index(profile->objects[CALOR_BY_MEMORY_OBJECT - CALOR_FIRST_OBJECT], CalorObjectGroup, id)
      .site = site;
  return id;
}

static CalorRunObject match_object(Matcher *matcher, const CalorObjectInfo *info)
{
  CalorRunObject object = { calor_object_type_parse(info->type), 0, CALOR_REGION_UNKNOWN };
  if (g_str_has_prefix(info->type, "memory-"))
    return (CalorRunObject){ .memory_object = intern_memory(matcher, *info) };
  if (g_str_equal(info->type, CALOR_OBJECT_TYPE_EVENT)
      || g_str_equal(info->type, CALOR_OBJECT_TYPE_REASON))
    return object;
  if (object.type >= CALOR_OBJECT_DOMAIN)
    return match_named(matcher, info, object);
  CalorObjectGroup group = { .type = object.type };
  if (is_telling(info->name))
    group.name = info->name;
  else if (object.type < CALOR_OBJECT_OMP_IDLE)
    group.site = calor_stack_user_site(matcher->profile, matcher->run, info->stack);
  if (g_str_equal(info->type, CALOR_OBJECT_MPI_FUNCTION))
    return (CalorRunObject){ .mpi_function = intern_group(matcher, CALOR_BY_MPI_FUNCTION, group) };
  switch (object.type) {
  case CALOR_OBJECT_OMP_REGION:
  case CALOR_OBJECT_OMP_NESTED_REGION:
    object.region = intern_group(matcher, CALOR_BY_REGION, group);
    return object;
  case CALOR_OBJECT_OMP_BARRIER:
  case CALOR_OBJECT_OMP_JOIN:
    object.region = group.region = matcher->run->objects[info->parent].region;
    object.barrier = intern_group(matcher, CALOR_BY_BARRIER, group);
    group.region = 0;
    break;
  case CALOR_OBJECT_OMP_IDLE:
    object.region = CALOR_REGION_IDLE;
    break;
  default:
    break;
  }
  object.sync_object = intern_group(matcher, CALOR_BY_SYNC_OBJECT, group);
  return object;
}

void calor_match_objects(CalorProfile *profile)
{
  static const struct {
    CalorGrouping grouping;
    CalorObjectGroup group;
  } firsts[] = {
    { CALOR_BY_REGION, { "[Serial]" } },
    { CALOR_BY_REGION, { CALOR_FRAME_OMP_IDLE } },
    { CALOR_BY_REGION, { CALOR_FRAME_UNSAMPLED } },
    { CALOR_BY_FILE, { "[No single file]" } },
    { CALOR_BY_TASK, { "[Outside any task]" } },
    { CALOR_BY_TASK, { "[Unknown task]" } },
    { CALOR_BY_FRAME_DOMAIN, { "[Outside any frame]" } },
  };
  g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  calor_find_library_code(profile);
  for (guint i = 0; i < G_N_ELEMENTS(firsts); i++)
    g_array_append_val(profile->objects[firsts[i].grouping - CALOR_FIRST_OBJECT], firsts[i].group);
  for (guint i = 0; i < profile->runs->len; i++) {
    const CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    Matcher matcher = { profile, run, ids };
    /* Where no region was traced, nobody knows what was serial. */
    gboolean has_regions = profile->sides[run->result].info.families & CALOR_METRICS_REGIONS;
    run->objects[0].region = has_regions ? CALOR_REGION_SERIAL : 0;
    run->objects[0].file = CALOR_NO_FILE;
    for (guint id = 1; id < run->stream->objects->len; id++)
      run->objects[id] =
          match_object(&matcher, &g_array_index(run->stream->objects, CalorObjectInfo, id));
  }
}
