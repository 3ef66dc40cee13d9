#include "banner.h"

#include "widget-class.h"

struct _CalorBanner {
  GtkWidget parent_instance;
  GtkImage *icon;
  GtkLabel *label;
  GtkWidget *button, *dismiss;
};

G_DEFINE_FINAL_TYPE(CalorBanner, calor_banner, GTK_TYPE_WIDGET)

static guint button_clicked_signal;

static const struct {
  const char *css_class, *icon;
} styles[] = {
  [CALOR_BANNER_INFO] = { "banner-info", "dialog-information-symbolic" },
  [CALOR_BANNER_WARNING] = { "banner-warning", "dialog-warning-symbolic" },
  [CALOR_BANNER_ERROR] = { "banner-error", "dialog-error-symbolic" },
};

void calor_banner_show(CalorBanner *self, CalorBannerStyle style, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);

  for (guint i = 0; i < G_N_ELEMENTS(styles); i++)
    gtk_widget_remove_css_class(GTK_WIDGET(self), styles[i].css_class);
  gtk_widget_add_css_class(GTK_WIDGET(self), styles[style].css_class);
  gtk_image_set_from_icon_name(self->icon, styles[style].icon);
  gtk_label_set_text(self->label, valid);
  gtk_widget_set_visible(GTK_WIDGET(self), text != NULL);
}

void calor_banner_set_button(CalorBanner *self, const char *label, const char *action,
                             GVariant *target)
{
  GtkActionable *actionable = GTK_ACTIONABLE(self->button);

  gtk_button_set_label(GTK_BUTTON(self->button), label ? label : "");
  gtk_actionable_set_action_name(actionable, NULL);
  gtk_actionable_set_action_target_value(actionable, target);
  gtk_actionable_set_action_name(actionable, action);
  if (!action)
    gtk_widget_set_sensitive(self->button, TRUE);
  gtk_widget_set_visible(self->button, label != NULL);
}

void calor_banner_set_dismissable(CalorBanner *self, gboolean dismissable)
{
  gtk_widget_set_visible(self->dismiss, dismissable);
}

static void on_button_clicked(CalorBanner *self)
{
  g_signal_emit(self, button_clicked_signal, 0);
}

static void calor_banner_dispose(GObject *object)
{
  calor_widget_dispose_children(GTK_WIDGET(object), CALOR_TYPE_BANNER);
  G_OBJECT_CLASS(calor_banner_parent_class)->dispose(object);
}

static void calor_banner_class_init(CalorBannerClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_banner_dispose;
  button_clicked_signal = g_signal_new("button-clicked", CALOR_TYPE_BANNER, G_SIGNAL_RUN_LAST, 0,
                                       NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name(widget_class, "banner");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BOX_LAYOUT);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/banner.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorBanner, icon);
  gtk_widget_class_bind_template_child(widget_class, CalorBanner, label);
  gtk_widget_class_bind_template_child(widget_class, CalorBanner, button);
  gtk_widget_class_bind_template_child(widget_class, CalorBanner, dismiss);
  gtk_widget_class_bind_template_callback(widget_class, on_button_clicked);
  gtk_widget_class_bind_template_callback(widget_class, gtk_widget_hide);
}

static void calor_banner_init(CalorBanner *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
