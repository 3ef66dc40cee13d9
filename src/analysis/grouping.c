#include "attribute.h"
#include "code-map.h"
#include "line-map.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define UNKNOWN "[Unknown]"
#define NO_REGIONS "no OpenMP region was traced; use -collect hpc-performance on an OpenMP program"

static const CalorGroupingInfo groupings[CALOR_N_GROUPINGS] = {
  [CALOR_BY_FUNCTION] = { "function",
                          "source-function",
                          N_("Function"),
                          TRUE,
                          { CALOR_ATTRIBUTE_FUNCTION },
                          { CALOR_ATTRIBUTE_MODULE, CALOR_ATTRIBUTE_FULL_NAME,
                            CALOR_ATTRIBUTE_SOURCE_FILE, CALOR_ATTRIBUTE_START_ADDRESS } },
  [CALOR_BY_MODULE] = { "module", NULL, N_("Module"), TRUE, { CALOR_ATTRIBUTE_MODULE } },
  [CALOR_BY_SOURCE_FILE] = { "source-file",
                             NULL,
                             N_("Source File"),
                             TRUE,
                             { CALOR_ATTRIBUTE_SOURCE_FILE } },
  [CALOR_BY_SOURCE_LINE] = { "source-line",
                             NULL,
                             N_("Source Line"),
                             TRUE,
                             { CALOR_ATTRIBUTE_SOURCE_FILE, CALOR_ATTRIBUTE_SOURCE_LINE },
                             { CALOR_ATTRIBUTE_MODULE, CALOR_ATTRIBUTE_FUNCTION } },
  [CALOR_BY_ADDRESS] = { "address",
                         NULL,
                         N_("Code Location"),
                         TRUE,
                         { CALOR_ATTRIBUTE_CODE_LOCATION },
                         { CALOR_ATTRIBUTE_MODULE, CALOR_ATTRIBUTE_FUNCTION,
                           CALOR_ATTRIBUTE_SOURCE_FILE, CALOR_ATTRIBUTE_SOURCE_LINE } },
  [CALOR_BY_BASIC_BLOCK] = { "basic-block",
                             NULL,
                             N_("Basic Block"),
                             TRUE,
                             { CALOR_ATTRIBUTE_BASIC_BLOCK },
                             { CALOR_ATTRIBUTE_MODULE, CALOR_ATTRIBUTE_FUNCTION } },
  [CALOR_BY_LOOP] = { "loop",
                      NULL,
                      N_("Loop"),
                      TRUE,
                      { CALOR_ATTRIBUTE_LOOP },
                      { CALOR_ATTRIBUTE_MODULE, CALOR_ATTRIBUTE_FUNCTION,
                        CALOR_ATTRIBUTE_SOURCE_FILE, CALOR_ATTRIBUTE_SOURCE_LINE } },
  [CALOR_BY_PROCESS] = { "process", NULL, N_("Process"), FALSE, { CALOR_ATTRIBUTE_PROCESS } },
  [CALOR_BY_PROCESS_ID] = { "process-id",
                            NULL,
                            N_("Process ID"),
                            FALSE,
                            { CALOR_ATTRIBUTE_PID },
                            { CALOR_ATTRIBUTE_PROCESS } },
  [CALOR_BY_THREAD] = { "thread",
                        NULL,
                        N_("Thread"),
                        FALSE,
                        { CALOR_ATTRIBUTE_THREAD },
                        { CALOR_ATTRIBUTE_TID, CALOR_ATTRIBUTE_PROCESS } },
  [CALOR_BY_THREAD_ID] = { "thread-id",
                           NULL,
                           N_("Thread ID"),
                           FALSE,
                           { CALOR_ATTRIBUTE_TID },
                           { CALOR_ATTRIBUTE_THREAD } },
  [CALOR_BY_RANK] = { "rank",
                      NULL,
                      N_("Rank"),
                      FALSE,
                      { CALOR_ATTRIBUTE_RANK },
                      { CALOR_ATTRIBUTE_HOST },
                      .lack = "no process was a rank; collect as in mpirun calor -collect ... -- "
                              "PROGRAM" },
  [CALOR_BY_HOST] = { "host", NULL, N_("Host"), FALSE, { CALOR_ATTRIBUTE_HOST } },
  [CALOR_BY_CORE] = { "cpuid",
                      "core",
                      N_("Logical Core"),
                      FALSE,
                      { CALOR_ATTRIBUTE_CORE },
                      .only = CALOR_METRICS_SAMPLED | CALOR_METRICS_HARDWARE },
  [CALOR_BY_PACKAGE] = { "package",
                         NULL,
                         N_("Package"),
                         FALSE,
                         { CALOR_ATTRIBUTE_PACKAGE },
                         .only = CALOR_METRICS_SAMPLED | CALOR_METRICS_HARDWARE },
  [CALOR_BY_SYNC_OBJECT] = { "sync-object",
                             NULL,
                             N_("Sync Object"),
                             FALSE,
                             { CALOR_ATTRIBUTE_SYNC_OBJECT },
                             .needs = CALOR_METRICS_WAITS,
                             .only = CALOR_METRICS_WAITS,
                             .lack = "no waits were traced; use -collect threading" },
  [CALOR_BY_REGION] = { "region",
                        NULL,
                        N_("OpenMP Region"),
                        FALSE,
                        { CALOR_ATTRIBUTE_REGION },
                        .needs = CALOR_METRICS_REGIONS,
                        .only = ~CALOR_METRICS_HARDWARE,
                        .lack = NO_REGIONS },
  [CALOR_BY_BARRIER] = { "barrier",
                         NULL,
                         N_("OpenMP Barrier"),
                         FALSE,
                         { CALOR_ATTRIBUTE_BARRIER },
                         { CALOR_ATTRIBUTE_REGION },
                         .needs = CALOR_METRICS_REGIONS,
                         .only = CALOR_METRICS_REGIONS,
                         .lack = NO_REGIONS },
  [CALOR_BY_MPI_FUNCTION] = { "mpi-function",
                              NULL,
                              N_("MPI Function"),
                              FALSE,
                              { CALOR_ATTRIBUTE_MPI_FUNCTION },
                              .needs = CALOR_METRICS_MPI,
                              .only = CALOR_METRICS_ALL_MPI,
                              .lack = "no MPI call was traced; collect an MPI program with "
                                      "-trace-mpi" },
  [CALOR_BY_FILE] = { "file",
                      NULL,
                      N_("File"),
                      FALSE,
                      { CALOR_ATTRIBUTE_FILE },
                      .needs = CALOR_METRICS_IO,
                      .only = CALOR_METRICS_IO,
                      .lack = "no input or output was traced; use -collect io" },
  [CALOR_BY_TASK] = { "task",
                      NULL,
                      N_("Task Type"),
                      FALSE,
                      { CALOR_ATTRIBUTE_TASK },
                      .needs = CALOR_METRICS_TASKS,
                      .only = ~(CALOR_METRICS_PEAK | CALOR_METRICS_REGIONS),
                      .lack =
                          "the program reported no task; mark some with the ITT API or calor.h" },
  [CALOR_BY_FRAME_DOMAIN] = { "frame-domain",
                              NULL,
                              N_("Frame Domain"),
                              FALSE,
                              { CALOR_ATTRIBUTE_FRAME_DOMAIN },
                              .needs = CALOR_METRICS_FRAMES,
                              .only = ~(CALOR_METRICS_PEAK | CALOR_METRICS_REGIONS),
                              .lack = "the program reported no frame; mark some with the ITT API" },
  [CALOR_BY_MEMORY_OBJECT] = { "memory-object",
                               NULL,
                               N_("Memory Object"),
                               FALSE,
                               { CALOR_ATTRIBUTE_MEMORY_OBJECT },
                               .needs = CALOR_METRICS_ACCESSES,
                               .only = CALOR_METRICS_ACCESSES,
                               .lack = "no address was sampled; use -collect memory-access where "
                                       "the kernel's events may be read" },
};

static const CalorAttributeInfo attributes[CALOR_N_ATTRIBUTES] = {
  [CALOR_ATTRIBUTE_NONE] = { "" },
  [CALOR_ATTRIBUTE_FUNCTION] = { N_("Function") },
  [CALOR_ATTRIBUTE_FULL_NAME] = { N_("Function (Full)") },
  [CALOR_ATTRIBUTE_MODULE] = { N_("Module") },
  [CALOR_ATTRIBUTE_SOURCE_FILE] = { N_("Source File") },
  [CALOR_ATTRIBUTE_SOURCE_LINE] = { N_("Source Line"), CALOR_UNIT_ID },
  [CALOR_ATTRIBUTE_START_ADDRESS] = { N_("Start Address") },
  [CALOR_ATTRIBUTE_CODE_LOCATION] = { N_("Code Location") },
  [CALOR_ATTRIBUTE_BASIC_BLOCK] = { N_("Basic Block") },
  [CALOR_ATTRIBUTE_LOOP] = { N_("Loop") },
  [CALOR_ATTRIBUTE_PROCESS] = { N_("Process") },
  [CALOR_ATTRIBUTE_PID] = { N_("PID"), CALOR_UNIT_ID },
  [CALOR_ATTRIBUTE_THREAD] = { N_("Thread") },
  [CALOR_ATTRIBUTE_TID] = { N_("TID"), CALOR_UNIT_ID },
  [CALOR_ATTRIBUTE_RANK] = { N_("Rank"), CALOR_UNIT_ID },
  [CALOR_ATTRIBUTE_HOST] = { N_("Host") },
  [CALOR_ATTRIBUTE_CORE] = { N_("Logical Core"), CALOR_UNIT_ID },
  [CALOR_ATTRIBUTE_PACKAGE] = { N_("Package"), CALOR_UNIT_ID },
  [CALOR_ATTRIBUTE_SYNC_OBJECT] = { N_("Sync Object") },
  [CALOR_ATTRIBUTE_REGION] = { N_("OpenMP Region") },
  [CALOR_ATTRIBUTE_BARRIER] = { N_("OpenMP Barrier") },
  [CALOR_ATTRIBUTE_MPI_FUNCTION] = { N_("MPI Function") },
  [CALOR_ATTRIBUTE_FILE] = { N_("File") },
  [CALOR_ATTRIBUTE_TASK] = { N_("Task Type") },
  [CALOR_ATTRIBUTE_FRAME_DOMAIN] = { N_("Frame Domain") },
  [CALOR_ATTRIBUTE_MEMORY_OBJECT] = { N_("Memory Object") },
};

const CalorGroupingInfo *calor_grouping_info(CalorGrouping grouping)
{
  return &groupings[grouping];
}

const CalorAttributeInfo *calor_attribute_info(CalorAttribute attribute)
{
  return &attributes[attribute];
}

gboolean calor_profile_has_grouping(const CalorProfile *profile, CalorGrouping grouping)
{
  gboolean has_ranks = FALSE;
  for (guint i = 0; i < profile->n_results; i++)
    has_ranks |= profile->sides[i].info.n_ranks > 0;
  return (groupings[grouping].needs == 0 || groupings[grouping].needs & profile->families)
         && (grouping != CALOR_BY_RANK || has_ranks);
}

guint32 calor_site_group(const CalorProfile *profile, guint32 site, CalorGrouping grouping)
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

static CalorCell text_cell(const char *text)
{
  return (CalorCell){ text, NAN };
}

static CalorCell number_cell(gboolean is_known, guint64 number)
{
  return (CalorCell){ NULL, is_known ? (double)number : NAN };
}

static const char *file_name(const CalorProfile *profile, guint32 file)
{
  return ((CalorSourceFile *)profile->files->pdata[MAX(file, CALOR_NO_SOURCE)])->name;
}

static CalorCell code_attribute(const CalorProfile *profile, CalorGroup group,
                                const CalorSite *site, CalorAttribute attribute)
{
  const CalorFunctionEntity *function = profile->functions->pdata[site->function];
  guint32 file = calor_profile_line_file(profile, site->line);
  switch (attribute) {
  case CALOR_ATTRIBUTE_FUNCTION:
    return text_cell(function->info.name);
  case CALOR_ATTRIBUTE_FULL_NAME:
    return text_cell(function->info.full_name);
  case CALOR_ATTRIBUTE_MODULE:
    return text_cell(calor_profile_module_name(profile, function->info.module));
  case CALOR_ATTRIBUTE_START_ADDRESS:
    return text_cell(function->start_text);
  case CALOR_ATTRIBUTE_SOURCE_FILE:
    if (group.grouping == CALOR_BY_FUNCTION)
      return text_cell(function->info.file != 0 ? file_name(profile, function->info.file) : NULL);
    return text_cell(file_name(profile, file));
  case CALOR_ATTRIBUTE_SOURCE_LINE:
    return number_cell(file != 0, calor_line_latest_number(profile, site->line));
  default:
    return text_cell(calor_code_groups(profile, group.grouping)->labels->pdata[group.id]);
  }
}

static guint64 processor_number(const CalorProfile *profile, CalorGroup group)
{
  return (group.grouping == CALOR_BY_CORE ? &profile->cores : &profile->packages)
      ->keys[group.id]
      .first;
}

static const CalorActor *actor_of(const CalorProfile *profile, CalorGroup group)
{
  return profile->actors[group.grouping - CALOR_FIRST_ACTOR]->pdata[group.id];
}

CalorCell calor_group_attribute(const CalorProfile *profile, CalorGroup group, guint32 site,
                                CalorAttribute attribute)
{
  if (group.grouping == CALOR_BY_LOOP) {
    const CalorLoop *loop = calor_loop(profile, group.id);
    return code_attribute(
        profile, group, &(CalorSite){ loop->function, loop->is_loop ? loop->line : 0 }, attribute);
  }
  if (groupings[group.grouping].is_code)
    return code_attribute(profile, group, calor_site(profile, site), attribute);
  if (group.grouping == CALOR_BY_CORE || group.grouping == CALOR_BY_PACKAGE) {
    guint64 number = processor_number(profile, group);
    return number_cell(number != CALOR_NO_CPU, number);
  }
  if (group.grouping == CALOR_BY_BARRIER && attribute == CALOR_ATTRIBUTE_REGION)
    group = (CalorGroup){ CALOR_BY_REGION, calor_object_group(profile, group)->region };
  if (calor_is_object_grouping(group.grouping))
    return text_cell(calor_object_group(profile, group)->label);
  const CalorActor *actor = actor_of(profile, group);
  if (attribute == CALOR_ATTRIBUTE_PROCESS)
    return text_cell(actor->process_name);
  if (attribute == CALOR_ATTRIBUTE_HOST)
    return text_cell(actor->host);
  if (attribute == CALOR_ATTRIBUTE_THREAD)
    return text_cell(actor->label);
  return number_cell(actor->is_known, actor->number);
}

static char *line_label(const CalorProfile *profile, guint32 line, gboolean with_path)
{
  guint32 file = calor_profile_line_file(profile, line);
  if (file == 0)
    return g_strdup_printf(
        "%s (no line)",
        calor_profile_function(profile, (guint32)profile->lines.keys[line].second)->name);
  return g_strdup_printf(
      "%s:%u", with_path ? calor_profile_file_path(profile, file) : file_name(profile, file),
      calor_line_latest_number(profile, line));
}

char *calor_group_label(const CalorProfile *profile, CalorGroup group)
{
  if (group.id == 0)
    return g_strdup(_("Total"));
  switch (group.grouping) {
  case CALOR_BY_FUNCTION:
    return g_strdup(calor_profile_function(profile, group.id)->name);
  case CALOR_BY_MODULE:
    return g_strdup(calor_profile_module_name(profile, group.id));
  case CALOR_BY_SOURCE_FILE:
    return g_strdup(file_name(profile, group.id));
  case CALOR_BY_SOURCE_LINE:
    return line_label(profile, group.id, FALSE);
  case CALOR_BY_ADDRESS:
  case CALOR_BY_BASIC_BLOCK:
  case CALOR_BY_LOOP:
    return g_strdup(calor_code_groups(profile, group.grouping)->labels->pdata[group.id]);
  case CALOR_BY_CORE:
  case CALOR_BY_PACKAGE:
    if (processor_number(profile, group) == CALOR_NO_CPU)
      return g_strdup(UNKNOWN);
    return g_strdup_printf("%s_%lu", group.grouping == CALOR_BY_CORE ? "cpu" : "package",
                           processor_number(profile, group));
  default:
    if (calor_is_object_grouping(group.grouping))
      return g_strdup(calor_object_group(profile, group)->label);
    return g_strdup(actor_of(profile, group)->label);
  }
}

static gboolean is_number(const char *text, guint64 number)
{
  return g_ascii_string_to_unsigned(text, 10, number, number, NULL, NULL);
}

/* By what it was called in one of the results or runs. */
static gboolean entity_answers_to(const CalorEntity *entity, CalorGrouping grouping,
                                  const char *text)
{
  const CalorFunctionEntity *function = (gconstpointer)entity;
  const CalorModule *module = (gconstpointer)entity;
  const CalorSourceFile *file = (gconstpointer)entity;
  const CalorActor *actor = (gconstpointer)entity;
  switch (grouping) {
  case CALOR_BY_FUNCTION:
    return g_str_equal(function->info.name, text) || g_str_equal(function->info.full_name, text);
  case CALOR_BY_MODULE:
    return g_str_equal(module->name, text) || g_str_equal(module->path, text);
  case CALOR_BY_SOURCE_FILE:
    return g_str_equal(file->name, text) || g_str_equal(file->info.path, text);
  default:
    return g_str_equal(actor->label, text) || g_str_equal(actor->name, text)
           || (grouping != CALOR_BY_PROCESS && grouping != CALOR_BY_HOST && actor->is_known
               && is_number(text, actor->number));
  }
}

static gboolean answers_to(const CalorProfile *profile, CalorGroup group, const char *text)
{
  GPtrArray *const code[] = { profile->functions, profile->modules, profile->files };
  guint kind = group.grouping - CALOR_FIRST_ACTOR;
  if (group.grouping < G_N_ELEMENTS(code) || kind < CALOR_N_ACTOR_KINDS) {
    GPtrArray *entities = kind < CALOR_N_ACTOR_KINDS ? profile->actors[kind] : code[group.grouping];
    const CalorEntity *entity = entities->pdata[group.id];
    while (entity != NULL && !entity_answers_to(entity, group.grouping, text))
      entity = entity->previous;
    return entity != NULL;
  }
  g_autofree char *label = calor_group_label(profile, group);
  if (g_str_equal(label, text))
    return TRUE;
  if (calor_is_object_grouping(group.grouping))
    return g_strcmp0(calor_object_group(profile, group)->name, text) == 0;
  if (group.grouping != CALOR_BY_SOURCE_LINE)
    return !groupings[group.grouping].is_code && is_number(text, processor_number(profile, group));
  g_autofree char *full_label = line_label(profile, group.id, TRUE);
  return g_str_equal(full_label, text)
         || is_number(text, calor_line_latest_number(profile, group.id));
}

GArray *calor_groups_find(const CalorProfile *profile, CalorGrouping grouping, const char *text)
{
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 id = 1, last = calor_group_count(profile, grouping); id <= last; id++) {
    if (answers_to(profile, (CalorGroup){ grouping, id }, text))
      g_array_append_val(ids, id);
  }
  return ids;
}
