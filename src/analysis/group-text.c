/* What a group is called, and which groups answer to a name. */
#include "attribute.h"
#include "code/code-map.h"
#include "compare/line-map.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define UNKNOWN "[Unknown]"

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
    return text_cell(file_name(profile, calor_profile_line_file(profile, site->line)));
  case CALOR_ATTRIBUTE_SOURCE_LINE:
    return number_cell(calor_profile_line_file(profile, site->line) != 0,
                       calor_line_latest_number(profile, site->line));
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
  if (calor_grouping_info(group.grouping)->is_code)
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
    return !calor_grouping_info(group.grouping)->is_code
           && is_number(text, processor_number(profile, group));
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
