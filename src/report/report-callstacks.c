/* VTune's layout: a row for each hotspot with its time, then each of its stacks from the nearest
 * caller outwards, with the time of the stack on its first row. */
#include "report-types.h"
#include "selection.h"

#include <string.h>

enum {
  ROLE_FRAME = 1,
  ROLE_CALL_SITE,
};

typedef struct {
  const CalorProfile *profile;
  GPtrArray *hotspots;
  GArray *order;
  guint first_frame; /* 1 when the hotspot's own row names the leaf */
} Callstacks;

typedef struct {
  const CalorProfile *profile;
  const CalorRow *stack;
  gboolean is_first; /* only a stack's first row has its values */
  const CalorFunction *function;
  char *call_site;
  char address[2 + 16 + 1];
} Frame;

static const CalorFunction no_caller = { .name = "[No Caller]" };

static const char *file_name(const CalorProfile *profile, guint32 file)
{
  return file ? basename(calor_profile_file_path(profile, file)) : NULL;
}

static const char *frame_attribute(const Frame *frame, CalorAttribute attribute)
{
  const CalorFunction *function = frame->function;

  switch (attribute) {
  case CALOR_ATTRIBUTE_FULL_NAME:
    return function->full_name;
  case CALOR_ATTRIBUTE_MODULE:
    return function->module ? calor_profile_module_name(frame->profile, function->module) : NULL;
  case CALOR_ATTRIBUTE_SOURCE_FILE:
    return file_name(frame->profile, function->file);
  case CALOR_ATTRIBUTE_START_ADDRESS:
    return function->elf_address ? frame->address : NULL;
  default:
    return NULL;
  }
}

static CalorCell frame_cell(const CalorField *field, gconstpointer row)
{
  const Frame *frame = row;

  if (!field->column)
    return CALOR_TEXT_CELL(field->role == ROLE_FRAME ? frame->function->name : frame->call_site);
  if (field->is_key)
    return CALOR_MISSING_CELL;
  if (field->column->kind == CALOR_COLUMN_ATTRIBUTE)
    return CALOR_TEXT_CELL(frame_attribute(frame, field->column->attribute));
  return frame->is_first
             ? calor_cell_of_row(field, frame->stack)
             : calor_cell_of_nothing(field, calor_tree_root(calor_row_tree(frame->stack)));
}

static char *dup_call_site(const CalorProfile *profile, guint32 line)
{
  return calor_profile_line_file(profile, line)
             ? calor_group_label(profile, (CalorGroup){ CALOR_BY_SOURCE_LINE, line })
             : NULL;
}

static gboolean add_frame(const Callstacks *callstacks, CalorSink *sink, const CalorRow *stack,
                          CalorPlace place, guint depth)
{
  const CalorProfile *profile = callstacks->profile;
  g_autofree char *call_site = dup_call_site(profile, place.line);
  Frame frame = {
    .profile = profile,
    .stack = stack,
    .is_first = depth == 1,
    .function = place.function ? calor_profile_function(profile, place.function) : &no_caller,
    .call_site = call_site,
  };

  g_snprintf(frame.address, sizeof frame.address, "0x%" G_GINT64_MODIFIER "x",
             frame.function->elf_address);
  return calor_sink_add(sink, depth, frame_cell, &frame);
}

static gboolean add_stack(const Callstacks *callstacks, CalorSink *sink, const CalorRow *stack)
{
  g_autoptr(GArray) frames = calor_stack_frames(stack);
  guint depth = 0;

  for (guint i = callstacks->first_frame; i < frames->len; i++) {
    if (!add_frame(callstacks, sink, stack, g_array_index(frames, CalorPlace, i), ++depth))
      return FALSE;
  }
  return depth || add_frame(callstacks, sink, stack, (CalorPlace){ 0 }, 1);
}

static gboolean add_hotspot(const Callstacks *callstacks, CalorSink *sink, CalorRow *hotspot)
{
  g_autoptr(GPtrArray) stacks =
      calor_select_rows(calor_row_tree(hotspot), calor_row_stacks(hotspot), callstacks->order, 0);

  if (!calor_sink_add(sink, 0, calor_cell_of_row, hotspot))
    return FALSE;
  for (guint i = 0; i < stacks->len; i++) {
    if ((i && !calor_sink_add_blank(sink)) || !add_stack(callstacks, sink, stacks->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

static void walk(gconstpointer data, CalorSink *sink)
{
  const Callstacks *callstacks = data;
  for (guint i = 0; i < callstacks->hotspots->len; i++) {
    if ((i && !calor_sink_add_blank(sink))
        || !add_hotspot(callstacks, sink, callstacks->hotspots->pdata[i]))
      return;
  }
}

static void callstacks_free(gpointer data)
{
  Callstacks *callstacks = data;
  g_clear_pointer(&callstacks->hotspots, g_ptr_array_unref);
  g_clear_pointer(&callstacks->order, g_array_unref);
  g_free(callstacks);
}

static void add_fields(Callstacks *callstacks, CalorTable *table, const GPtrArray *columns)
{
  guint i = 0;

  for (; i < columns->len && ((const CalorColumn *)columns->pdata[i])->is_key; i++) {
    const CalorColumn *column = columns->pdata[i];
    callstacks->first_frame |= column->attribute == CALOR_ATTRIBUTE_FUNCTION;
    calor_table_add_field(table, calor_field_of_column(column));
  }
  calor_table_add_field(table, (CalorField){ .name = "Function Stack",
                                             .content = CALOR_FIELD_FUNCTION,
                                             .role = ROLE_FRAME,
                                             .is_key = TRUE,
                                             .is_primary = TRUE });
  for (; i < columns->len; i++) {
    CalorField field = calor_field_of_column(columns->pdata[i]);
    /* The stacks need the room, and the parts of a time say little about one. */
    field.is_primary &= field.column->kind != CALOR_COLUMN_ATTRIBUTE;
    field.is_extra |= field.family == CALOR_FAMILY_PARTS;
    calor_table_add_field(table, field);
  }
  calor_table_add_field(
      table, (CalorField){ .name = "Call Site",
                           .role = ROLE_CALL_SITE,
                           .is_primary = calor_profile_n_results(callstacks->profile) == 1 });
}

/* The stacks of one hotspot differ only in their values. */
static void keep_value_steps(GArray *order)
{
  for (guint i = order->len; i > 0; i--) {
    const CalorColumn *column = g_array_index(order, CalorOrderStep, i - 1).field.column;
    if (!column || column->kind == CALOR_COLUMN_ATTRIBUTE)
      g_array_remove_index(order, i - 1);
  }
}

gboolean calor_callstacks_report_prepare(CalorReport *report, GError **error)
{
  CalorTree *tree = calor_select_bottom_up(report);
  Callstacks *callstacks = g_new0(Callstacks, 1);

  callstacks->profile = report->request->profile;
  report->table = calor_table_new(CALOR_TABLE_LEVELS, walk, callstacks, callstacks_free);
  add_fields(callstacks, report->table, calor_tree_columns(tree));

  callstacks->order = calor_select_order(report, error);
  if (!callstacks->order)
    return FALSE;
  for (guint i = 0; i < callstacks->order->len; i++) {
    const CalorField *field = &g_array_index(callstacks->order, CalorOrderStep, i).field;
    if (!field->column) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  "cannot sort by '%s': frames keep the order of their calls; sort by a time or "
                  "by a grouping's column",
                  field->name);
      return FALSE;
    }
  }
  callstacks->hotspots =
      calor_select_rows(tree, calor_tree_table(tree), callstacks->order, report->request->limit);
  keep_value_steps(callstacks->order);
  return TRUE;
}
