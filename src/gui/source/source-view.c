#include "source-view-private.h"

#include "dialogs.h"
#include "path-rule.h"
#include "row-cells.h"
#include "settings.h"
#include "trace.h"
#include "widget-class.h"

#include <glib/gi18n.h>

enum {
  PROP_TITLE = 1,
  PROP_MODE,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE(CalorSourceView, calor_source_view, GTK_TYPE_WIDGET)

static CalorProfile *profile_of(CalorSourceView *self)
{
  return calor_session_get_profile(self->session);
}

/* Then each result shows the file that it has the function in. */
static gboolean is_own_file(CalorSourceView *self)
{
  return self->function
         && calor_profile_function(profile_of(self), self->function)->file == self->file;
}

static void reload(CalorSourceView *self)
{
  CalorCodeRequest *request;

  self->is_stale = !gtk_widget_get_mapped(GTK_WIDGET(self));
  if (self->is_stale || (!self->function && !self->file)) {
    calor_worker_cancel(self->job);
    return;
  }
  request = g_new(CalorCodeRequest, 1);
  *request = (CalorCodeRequest){
    .profile = calor_profile_ref(profile_of(self)),
    .filter = calor_filter_copy(calor_session_get_filter(self->session)),
    .function = self->function,
    .file = is_own_file(self) ? 0 : self->file,
    .whole_file = gtk_toggle_button_get_active(self->whole_file),
    .path_rules = g_settings_get_value(calor_settings_get(), CALOR_PATH_RULES_KEY),
    .n_sides = self->n_sides,
  };
  for (guint side = 0; side < self->n_sides; side++)
    request->results[side] = gtk_drop_down_get_selected(self->sides[side].chooser);
  gtk_spinner_start(self->spinner);
  calor_worker_start(self->job, request);
}

static void reopen(CalorSourceView *self)
{
  self->wants_line = TRUE;
  reload(self);
}

static void on_metric_changed(CalorSourceView *self)
{
  /* A line that was asked for stays, and the hottest is another now. */
  self->wants_line |= !self->line;
  reload(self);
}

static char *file_name(CalorSourceView *self, guint32 file)
{
  return g_filename_display_basename(calor_profile_file_path(profile_of(self), file));
}

static char *title_of(CalorSourceView *self)
{
  if (self->file)
    return file_name(self, self->file);
  return self->function
             ? calor_name_shorten(calor_profile_function(profile_of(self), self->function)->name)
             : g_strdup(_("Source"));
}

void calor_source_view_show(CalorSourceView *self, guint32 function, guint32 file, guint32 line)
{
  const CalorFunction *info = function ? calor_profile_function(profile_of(self), function) : NULL;
  g_autofree char *name = info ? calor_name_shorten(info->name) : NULL;
  g_autofree char *tooltip = info ? calor_function_tooltip(profile_of(self), function) : NULL;

  if (!file && line)
    file = calor_profile_line_file(profile_of(self), line);
  self->function = function;
  self->file = file || !info ? file : info->file;
  self->line = line && calor_profile_line_file(profile_of(self), line) == self->file ? line : 0;
  gtk_label_set_text(self->function_label, name ? name : "");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->function_label), tooltip);
  gtk_widget_set_visible(GTK_WIDGET(self->whole_file), function && self->file);
  g_object_notify_by_pspec(G_OBJECT(self), properties[PROP_TITLE]);
  reopen(self);
}

static const char *mode_in_effect(CalorSourceView *self)
{
  if (self->document && !self->document->has_assembly)
    return "source";
  return self->document && !self->document->has_source ? "assembly" : self->mode;
}

static void apply_mode(CalorSourceView *self)
{
  const CalorCodeDocument *document = self->document;
  gboolean had_focus = gtk_widget_get_focus_child(GTK_WIDGET(self->paned)) != NULL;

  gtk_widget_set_visible(self->sources, !g_str_equal(mode_in_effect(self), "assembly"));
  gtk_widget_set_visible(self->assemblies, !g_str_equal(mode_in_effect(self), "source"));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.mode",
                                document && document->has_source && document->has_assembly);
  g_object_notify_by_pspec(G_OBJECT(self), properties[PROP_MODE]);
  if (document)
    calor_source_cursor_update(self);
  if (had_focus)
    gtk_widget_grab_focus(GTK_WIDGET(self->active));
}

static void present_panes(CalorSourceView *self, const CalorCodeSide *side,
                          CalorSourceSide *widgets)
{
  const CalorListing *listing = side->listing;
  gboolean is_compared = self->n_sides == 2;
  g_autofree char *path = listing->path ? g_filename_display_name(listing->path) : NULL;
  g_autofree char *source = g_strdup_printf(_("Source of %s"), side->name);
  g_autofree char *assembly = g_strdup_printf(_("Assembly of %s"), side->name);
  const char *source_name = is_compared ? source : _("Source");
  const char *assembly_name = is_compared ? assembly : _("Assembly");

  calor_code_pane_show(widgets->source,
                       &(CalorPaneContent){ side->source, listing->path,
                                            path && !is_compared ? path : source_name, source_name,
                                            _("No source") });
  calor_code_pane_show(widgets->assembly,
                       &(CalorPaneContent){ side->assembly, NULL, assembly_name, assembly_name,
                                            _("No machine code") });
}

static char *notice_of(CalorSourceView *self, guint index)
{
  const CalorCodeSide *sides = self->document->sides, *side = &sides[index];
  const char *notice = side->listing->notice;
  gboolean is_shared =
      self->n_sides == 1
      || (!sides[1 - index].is_missing && g_strcmp0(notice, sides[1 - index].listing->notice) == 0);

  if (side->is_missing)
    return g_strdup_printf(_("Only %s has this function. In %s it was not built, did not run, or "
                             "ran too briefly for a sample."),
                           sides[1 - index].name, side->name);
  if (!notice || (is_shared && index == 1))
    return NULL;
  return is_shared ? g_strdup(notice) : g_strdup_printf("%s: %s", side->name, notice);
}

static void present_notice(CalorSourceView *self, guint index)
{
  const CalorCodeSide *side = &self->document->sides[index];
  CalorSourceOrigin origin = side->listing->origin;
  gboolean is_doubtful = origin == CALOR_SOURCE_FOUND || origin == CALOR_SOURCE_NOT_FOUND;
  gboolean can_locate = is_doubtful && !side->is_missing && side->listing->path;
  g_autofree char *notice = notice_of(self, index);

  /* One that was dismissed stays away when the filter changes. */
  if (g_strcmp0(notice, self->sides[index].notice) == 0)
    return;
  g_free(self->sides[index].notice);
  self->sides[index].notice = g_strdup(notice);
  calor_banner_set_dismissable(self->sides[index].banner, !can_locate);
  calor_banner_set_button(self->sides[index].banner, can_locate ? _("Locate…") : NULL, NULL, NULL);
  calor_banner_show(self->sides[index].banner,
                    can_locate ? CALOR_BANNER_WARNING : CALOR_BANNER_INFO, notice);
}

static void present_inlined(CalorSourceView *self)
{
  GMenuModel *menu = G_MENU_MODEL(self->document->inlined);

  gtk_menu_button_set_menu_model(self->inlined_menu, menu);
  gtk_widget_set_visible(GTK_WIDGET(self->inlined_menu), g_menu_model_get_n_items(menu) > 0);
}

static void check_new_rule(CalorSourceView *self)
{
  for (guint side = 0; self->has_new_rule && side < self->n_sides; side++) {
    const CalorListing *listing = self->document->sides[side].listing;

    if (!listing->text && g_strcmp0(listing->path, self->located_path) == 0) {
      calor_show_toast(GTK_WIDGET(self), "%s",
                       _("That file cannot be read as source. Choose another."));
      break;
    }
  }
  self->has_new_rule = FALSE;
}

static void on_loaded(gpointer owner, gpointer output, const GError *error)
{
  CalorSourceView *self = owner;
  CalorCodeDocument *old = self->document;
  gboolean had_source = old && old->has_source;

  gtk_spinner_stop(self->spinner);
  if (error) {
    calor_banner_show(self->first_banner, CALOR_BANNER_ERROR, error->message);
    return;
  }
  self->document = output;
  self->is_presenting = TRUE;
  for (guint side = 0; side < self->n_sides; side++) {
    present_panes(self, &self->document->sides[side], &self->sides[side]);
    present_notice(self, side);
  }
  present_inlined(self);
  check_new_rule(self);
  self->is_presenting = FALSE;
  g_clear_pointer(&old, calor_code_document_free);
  apply_mode(self);
  if (self->wants_line || had_source != self->document->has_source
      || calor_code_text_get_current(self->active) == CALOR_NO_ROW)
    calor_source_cursor_start(self);
  if (self->wants_line && gtk_widget_get_focus_child(GTK_WIDGET(self->paned)))
    gtk_widget_grab_focus(GTK_WIDGET(self->active));
  self->wants_line = FALSE;
  calor_trace_painted(GTK_WIDGET(self), "source-shown %u",
                      self->document->sides[0].source->rows->len);
}

static void on_located(GtkWidget *widget, const char *path)
{
  g_autoptr(GVariant) rules = g_settings_get_value(calor_settings_get(), CALOR_PATH_RULES_KEY);

  CALOR_SOURCE_VIEW(widget)->has_new_rule = TRUE;
  g_settings_set_value(
      calor_settings_get(), CALOR_PATH_RULES_KEY,
      calor_path_rules_learn(rules, CALOR_SOURCE_VIEW(widget)->located_path, path));
}

static void locate(CalorSourceView *self, CalorBanner *banner)
{
  const char *path = self->document->sides[banner == self->second_banner].listing->path;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *title = g_strdup_printf(_("Locate %s"), name);

  g_free(self->located_path);
  self->located_path = g_strdup(path);
  calor_choose_path(GTK_WIDGET(self), title, FALSE, NULL, on_located);
}

static void calor_source_view_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_source_view_parent_class)->map(widget);
  if (CALOR_SOURCE_VIEW(widget)->is_stale)
    reload(CALOR_SOURCE_VIEW(widget));
}

static gboolean calor_source_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_SOURCE_VIEW(widget)->active));
}

static void calor_source_view_get_property(GObject *object, guint id, GValue *value,
                                           GParamSpec *spec)
{
  if (id == PROP_TITLE)
    g_value_take_string(value, title_of(CALOR_SOURCE_VIEW(object)));
  else
    g_value_set_string(value, mode_in_effect(CALOR_SOURCE_VIEW(object)));
}

static void calor_source_view_set_property(GObject *object, guint id, const GValue *value,
                                           GParamSpec *spec)
{
  CalorSourceView *self = CALOR_SOURCE_VIEW(object);

  g_free(self->mode);
  self->mode = g_value_dup_string(value);
  apply_mode(self);
}

static void calor_source_view_dispose(GObject *object)
{
  CalorSourceView *self = CALOR_SOURCE_VIEW(object);
  CalorCodeDocument *document = g_steal_pointer(&self->document);

  calor_widget_dispose_children(GTK_WIDGET(self), CALOR_TYPE_SOURCE_VIEW);
  g_clear_pointer(&document, calor_code_document_free);
  g_clear_pointer(&self->job, calor_worker_free);
  g_clear_pointer(&self->jumps, g_array_unref);
  g_clear_pointer(&self->located_path, g_free);
  g_clear_pointer(&self->mode, g_free);
  for (guint side = 0; side < self->n_sides; side++)
    g_clear_pointer(&self->sides[side].notice, g_free);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_source_view_parent_class)->dispose(object);
}

static void bind_template(GtkWidgetClass *class)
{
  g_type_ensure(CALOR_TYPE_BANNER);
  g_type_ensure(CALOR_TYPE_CODE_SEARCH);
  gtk_widget_class_set_template_from_resource(class, "/org/calor/Calor/source-view.ui");
  gtk_widget_class_bind_template_child(class, CalorSourceView, assemblies);
  gtk_widget_class_bind_template_child(class, CalorSourceView, inlined_menu);
  gtk_widget_class_bind_template_child(class, CalorSourceView, first_banner);
  gtk_widget_class_bind_template_child(class, CalorSourceView, first_chooser);
  gtk_widget_class_bind_template_child(class, CalorSourceView, function_label);
  gtk_widget_class_bind_template_child(class, CalorSourceView, inlined_button);
  gtk_widget_class_bind_template_child(class, CalorSourceView, instruction_status);
  gtk_widget_class_bind_template_child(class, CalorSourceView, paned);
  gtk_widget_class_bind_template_child(class, CalorSourceView, rank_label);
  gtk_widget_class_bind_template_child(class, CalorSourceView, search);
  gtk_widget_class_bind_template_child(class, CalorSourceView, second_banner);
  gtk_widget_class_bind_template_child(class, CalorSourceView, second_chooser);
  gtk_widget_class_bind_template_child(class, CalorSourceView, sources);
  gtk_widget_class_bind_template_child(class, CalorSourceView, spinner);
  gtk_widget_class_bind_template_child(class, CalorSourceView, status);
  gtk_widget_class_bind_template_child(class, CalorSourceView, whole_file);
  gtk_widget_class_bind_template_callback(class, locate);
  gtk_widget_class_bind_template_callback(class, reload);
}

static void calor_source_view_class_init(CalorSourceViewClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS(class);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  object_class->dispose = calor_source_view_dispose;
  object_class->get_property = calor_source_view_get_property;
  object_class->set_property = calor_source_view_set_property;
  widget_class->grab_focus = calor_source_view_grab_focus;
  widget_class->map = calor_source_view_map;

  properties[PROP_TITLE] =
      g_param_spec_string("title", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_MODE] =
      g_param_spec_string("mode", NULL, NULL, "both",
                          G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties(object_class, N_PROPS, properties);
  gtk_widget_class_install_property_action(widget_class, "source.mode", "mode");
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_css_name(widget_class, "sourcepage");
  calor_source_cursor_class_init(widget_class);
  bind_template(widget_class);
}

static void calor_source_view_init(CalorSourceView *self)
{
  static const CalorWorkerClass loading = { calor_code_document_load, on_loaded,
                                            calor_code_request_free, calor_code_document_free };

  self->mode = g_strdup("both");
  self->jumps = g_array_new(FALSE, FALSE, sizeof(guint));
  self->job = calor_worker_new(&loading, self);
  gtk_widget_init_template(GTK_WIDGET(self));
}

static void add_side(CalorSourceView *self, CalorBanner *banner, GtkDropDown *chooser, guint result)
{
  guint n_results = calor_profile_n_results(profile_of(self));
  CalorSourceSide side = { calor_code_pane_new(), calor_code_pane_new(), banner, chooser };
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  for (guint i = 0; i < n_results; i++)
    gtk_string_list_take(names,
                         g_utf8_make_valid(calor_profile_result(profile_of(self), i)->name, -1));
  gtk_drop_down_set_model(chooser, G_LIST_MODEL(names));
  gtk_drop_down_set_selected(chooser, result);
  gtk_widget_set_visible(GTK_WIDGET(chooser), n_results > 2);
  g_signal_connect_object(chooser, "notify::selected", G_CALLBACK(reopen), self, G_CONNECT_SWAPPED);
  gtk_box_append(GTK_BOX(self->sources), GTK_WIDGET(side.source));
  gtk_box_append(GTK_BOX(self->assemblies), GTK_WIDGET(side.assembly));
  self->sides[self->n_sides++] = side;
}

GtkWidget *calor_source_view_new(CalorSession *session)
{
  CalorSourceView *self = g_object_new(CALOR_TYPE_SOURCE_VIEW, NULL);
  guint n_results = calor_profile_n_results(calor_session_get_profile(session));

  self->session = g_object_ref(session);
  add_side(self, self->first_banner, self->first_chooser, 0);
  if (n_results > 1) {
    add_side(self, self->second_banner, self->second_chooser, n_results - 1);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self->paned), GTK_ORIENTATION_VERTICAL);
  }
  calor_source_cursor_connect(self);
  g_signal_connect_object(session, "filter-changed", G_CALLBACK(reload), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "metric-changed", G_CALLBACK(on_metric_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(calor_settings_get(), "changed::" CALOR_PATH_RULES_KEY,
                          G_CALLBACK(reopen), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}
