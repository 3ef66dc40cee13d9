#include "stack-pane.h"

#include "row-amount.h"
#include "row-cells.h"
#include "table-view.h"
#include "worker.h"

#include <glib/gi18n.h>

/* A request has the first three fields, and its answer all of them. */
typedef struct {
  CalorTree *tree;
  CalorRow *row;
  guint index;
  guint n_stacks;
  CalorRow *stack;
  GArray *frames;         /* CalorPlace */
  gsize n_location_chars; /* of all frames together */
} Stack;

struct _CalorStackPane {
  AdwBin parent_instance;
  GtkWidget *pager, *hint;
  GtkLabel *position_label, *share_label;
  GtkProgressBar *share_bar;
  CalorTableView *table;

  CalorSession *session;
  CalorWorker *job;
  Stack *wanted, *shown; /* either may be NULL */
};

G_DEFINE_FINAL_TYPE(CalorStackPane, calor_stack_pane, ADW_TYPE_BIN)

static Stack *stack_new(CalorRow *row, guint index)
{
  Stack stack = { calor_tree_ref(calor_row_tree(row)), row, index };

  return g_memdup2(&stack, sizeof stack);
}

static void stack_free(gpointer data)
{
  Stack *stack = data;

  g_clear_pointer(&stack->frames, g_array_unref);
  calor_tree_unref(stack->tree);
  g_free(stack);
}

/* "cg.hpp:141", by the last result that has the line; or NULL. */
static char *describe_line(const CalorProfile *profile, guint32 line)
{
  guint32 file = line ? calor_profile_line_file(profile, line) : 0;

  for (guint result = calor_profile_n_results(profile); file && result-- > 0;) {
    guint32 number = calor_profile_line_number(profile, line, result);

    if (number) {
      g_autofree char *name = g_path_get_basename(calor_profile_file_path(profile, file));

      return g_strdup_printf("%s:%u", name, number);
    }
  }
  return NULL;
}

/* Its line, or else its module. */
static char *describe_location(const CalorProfile *profile, CalorPlace frame)
{
  const CalorFunction *function = calor_profile_function(profile, frame.function);
  char *line = describe_line(profile, frame.line);

  if (line || function->is_stand_in)
    return line ?: g_strdup("");
  return g_strdup(calor_profile_module_name(profile, function->module));
}

static gpointer read_stack(gpointer input, GCancellable *cancellable, GError **error)
{
  const Stack *request = input;
  GPtrArray *stacks = calor_row_stacks(request->row);

  if (request->index >= stacks->len)
    return NULL;

  Stack *answer = stack_new(request->row, request->index);
  answer->n_stacks = stacks->len;
  answer->stack = stacks->pdata[request->index];
  answer->frames = calor_stack_frames(answer->stack);
  for (guint i = 0; i < answer->frames->len; i++) {
    g_autofree char *location = describe_location(calor_tree_profile(answer->tree),
                                                  g_array_index(answer->frames, CalorPlace, i));

    answer->n_location_chars += strlen(location);
  }
  return answer;
}

/* Of the first result and the last. */
static void show_share(CalorStackPane *self)
{
  CalorProfile *profile = calor_session_get_profile(self->session);
  guint last = calor_profile_n_results(profile) - 1;
  const CalorMetricInfo *metric = calor_row_metric(self->shown->row);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *none = g_strdup_printf(_("No %s"), _(metric->title));

  for (guint i = 0; i <= last; i += MAX(last, 1)) {
    CalorCell part = calor_row_amount_cell(self->shown->stack, i, CALOR_SCOPE_TOTAL);
    CalorCell whole = calor_row_amount_cell(self->shown->row, i, CALOR_SCOPE_TOTAL);
    g_autofree char *share = calor_share_describe(part, whole, metric->unit);

    if (last)
      g_string_append_printf(text, "%s%s: ", i ? "\n" : "", calor_profile_result(profile, i)->name);
    g_string_append(text, whole.number > 0 ? share : none);
    gtk_progress_bar_set_fraction(self->share_bar,
                                  whole.number > 0 ? MIN(part.number / whole.number, 1) : 0);
  }
  gtk_label_set_text(self->share_label, text->str);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->share_label), _(metric->title));
  gtk_widget_set_visible(GTK_WIDGET(self->share_bar), !last);
}

/* A stack of short module names leaves the room to its functions. */
static void fit_columns(CalorStackPane *self)
{
  int n_digits = (int)(self->shown->n_location_chars / MAX(1, self->shown->frames->len)) + 3;
  const CalorTableColumn columns[] = {
    { .id = "function", .least_width = 8, .natural_width = 22, .stretch = 4 },
    { .id = "line", .least_width = 6, .natural_width = CLAMP(n_digits, 6, 18), .stretch = 1 },
  };

  calor_table_view_set_columns(self->table, columns, G_N_ELEMENTS(columns));
}

static void show_stack(gpointer owner, gpointer output, const GError *error)
{
  CalorStackPane *self = owner;
  Stack *stack = output;

  g_clear_pointer(&self->shown, stack_free);
  self->shown = stack;
  if (stack)
    fit_columns(self);
  calor_table_view_set_rows(self->table, stack ? stack->frames->len : 0, CALOR_NO_ROW);
  calor_table_view_scroll_to(self->table, 0);
  gtk_widget_set_visible(self->hint, !stack);
  gtk_widget_set_visible(self->pager, stack != NULL);
  gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->share_label)), stack != NULL);
  if (!stack)
    return;

  g_autofree char *position = g_strdup_printf(_("%u of %u"), stack->index + 1, stack->n_stacks);
  gtk_label_set_text(self->position_label, position);
  gtk_widget_action_set_enabled(owner, "stack.previous", stack->index > 0);
  gtk_widget_action_set_enabled(owner, "stack.next", stack->index + 1 < stack->n_stacks);
  show_share(self);
}

static const CalorWorkerClass job_class = { read_stack, show_stack, stack_free, stack_free };

void calor_stack_pane_show(CalorStackPane *self, CalorRow *row)
{
  if (row && self->wanted && row == self->wanted->row)
    return;
  g_clear_pointer(&self->wanted, stack_free);
  if (row) {
    self->wanted = stack_new(row, 0);
    calor_worker_start(self->job, stack_new(row, 0));
  } else {
    calor_worker_cancel(self->job);
    show_stack(self, NULL, NULL);
  }
}

void calor_stack_pane_step(CalorStackPane *self, int step)
{
  if (!self->shown || self->shown->row != self->wanted->row
      || self->wanted->index + step >= self->shown->n_stacks)
    return;
  self->wanted->index += step;
  calor_worker_start(self->job, stack_new(self->wanted->row, self->wanted->index));
}

static void step(GtkWidget *widget, const char *name, GVariant *parameter)
{
  calor_stack_pane_step(CALOR_STACK_PANE(widget), g_str_equal(name, "stack.next") ? 1 : -1);
}

static CalorPlace frame_at(CalorStackPane *self, guint row)
{
  return g_array_index(self->shown->frames, CalorPlace, row);
}

static void describe_cell(gpointer owner, guint row, guint column, CalorCellContent *content)
{
  CalorStackPane *self = owner;
  CalorProfile *profile = calor_session_get_profile(self->session);
  CalorPlace frame = frame_at(self, row);
  const CalorFunction *function = calor_profile_function(profile, frame.function);

  if (column == 0) {
    content->text = g_strdup(function->name);
    content->short_text = calor_name_shorten(function->name);
    content->note = frame.is_inlined ? g_strdup(_("inlined")) : NULL;
    content->is_faint = function->is_system || function->is_stand_in;
    return;
  }
  content->text = describe_location(profile, frame);
  content->is_figure = content->is_faint = TRUE;
}

static char *make_tooltip(gpointer owner, guint row, guint column)
{
  CalorStackPane *self = owner;

  return column ? NULL
                : calor_function_tooltip(calor_session_get_profile(self->session),
                                         frame_at(self, row).function);
}

static void open_frame(gpointer owner, guint row)
{
  CalorStackPane *self = owner;
  CalorPlace frame = frame_at(self, row);

  if (calor_profile_function(calor_session_get_profile(self->session), frame.function)->is_stand_in)
    gtk_widget_error_bell(owner);
  else
    calor_session_open_source(self->session, frame.function, 0, frame.line);
}

static const CalorTableSource table_source = {
  .describe_cell = describe_cell,
  .activate = open_frame,
  .tooltip = make_tooltip,
};

void calor_stack_pane_setup(CalorStackPane *self, CalorSession *session)
{
  self->session = g_object_ref(session);
}

static void calor_stack_pane_dispose(GObject *object)
{
  g_clear_pointer(&CALOR_STACK_PANE(object)->job, calor_worker_free);
  G_OBJECT_CLASS(calor_stack_pane_parent_class)->dispose(object);
}

static void calor_stack_pane_finalize(GObject *object)
{
  CalorStackPane *self = CALOR_STACK_PANE(object);

  g_clear_pointer(&self->wanted, stack_free);
  g_clear_pointer(&self->shown, stack_free);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_stack_pane_parent_class)->finalize(object);
}

static void calor_stack_pane_class_init(CalorStackPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_stack_pane_dispose;
  G_OBJECT_CLASS(class)->finalize = calor_stack_pane_finalize;
  g_type_ensure(CALOR_TYPE_TABLE_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/stack-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorStackPane, pager);
  gtk_widget_class_bind_template_child(widget_class, CalorStackPane, hint);
  gtk_widget_class_bind_template_child(widget_class, CalorStackPane, position_label);
  gtk_widget_class_bind_template_child(widget_class, CalorStackPane, share_label);
  gtk_widget_class_bind_template_child(widget_class, CalorStackPane, share_bar);
  gtk_widget_class_bind_template_child(widget_class, CalorStackPane, table);
  gtk_widget_class_install_action(widget_class, "stack.previous", NULL, step);
  gtk_widget_class_install_action(widget_class, "stack.next", NULL, step);
}

static void calor_stack_pane_init(CalorStackPane *self)
{
  self->job = calor_worker_new(&job_class, self);
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_table_view_set_source(self->table, &table_source, self);
}
