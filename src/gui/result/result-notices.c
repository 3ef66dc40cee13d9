/* The banners above the views of a result. */
#include "result-page-private.h"

#include "wording.h"

#include <glib/gi18n.h>

static void add_failure(GString *text, const CalorResult *result, gboolean with_name)
{
  /* A program that only waited has something to show where its calls were traced. An import
   * with no CPU time has its counts. */
  gboolean is_empty =
      !result->n_samples && !(result->families & CALOR_METRICS_TRACED)
      && !(result->manifest->lacks_cpu_time && result->families & CALOR_METRICS_EVENTS);

  if (!result->target_failure && !is_empty)
    return;
  if (text->len)
    g_string_append_c(text, '\n');
  if (with_name)
    g_string_append_printf(text, "%s: ", result->name);
  if (result->target_failure)
    g_string_append(text, result->target_failure);
  if (!is_empty)
    return;
  if (result->target_failure)
    g_string_append_printf(text, " %s",
                           _("No samples were taken. Check its parameters and run it again."));
  else
    g_string_append(text, _("No samples were taken: the program ended too soon, or only waited. "
                            "Give it more work and run it again."));
}

static void show_failures(CalorResultPage *self, CalorProfile *profile)
{
  guint n_results = calor_profile_n_results(profile);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < n_results; i++)
    add_failure(text, calor_profile_result(profile, i), n_results > 1);
  if (!text->len)
    return;
  calor_banner_show(self->failure_banner, CALOR_BANNER_ERROR, text->str);
  if (n_results == 1)
    calor_banner_set_button(self->failure_banner, _("Run Again"), "win.run-again",
                            g_variant_new_string(self->dirs[0]));
}

static void show_warnings(CalorResultPage *self, CalorProfile *profile)
{
  const char *first = NULL;
  guint n_warnings = 0;

  /* The other banner says that there are no samples. */
  for (const char *const *warning = calor_profile_warnings(profile); *warning; warning++) {
    if (!g_str_has_suffix(*warning, calor_no_samples_warning()) && n_warnings++ == 0)
      first = *warning;
  }
  if (!first)
    return;

  g_autofree char *text = calor_sentence_new(first);
  g_autofree char *label =
      g_strdup_printf(ngettext("Show %u More", "Show %u More", n_warnings - 1), n_warnings - 1);
  calor_banner_show(self->warning_banner, CALOR_BANNER_WARNING, text);
  calor_banner_set_button(self->warning_banner, n_warnings > 1 ? label : _("Show Log"),
                          "result.show-view", g_variant_new_string("log"));
}

static void offer_check(CalorResultPage *self, CalorProfile *profile)
{
  const CalorResult *result = calor_profile_result(profile, 0);
  GtkActionable *button = GTK_ACTIONABLE(self->check_button);

  if (self->dirs[1] || !(result->features & CALOR_SHOWS_HPC) || !result->manifest->command[0]
      || result->manifest->attached_pid)
    return;
  gtk_actionable_set_action_target(button, "(ss)", self->dirs[0], "threading-errors");
  gtk_actionable_set_action_name(button, "win.set-up-analysis");
  gtk_widget_show(self->check_button);
}

void calor_result_page_show_notices(CalorResultPage *self)
{
  offer_check(self, calor_session_get_profile(self->session));
  /* The views of a check say how its program ended. */
  if (!calor_profile_is_check(calor_session_get_profile(self->session)))
    show_failures(self, calor_session_get_profile(self->session));
  show_warnings(self, calor_session_get_profile(self->session));
}

void calor_result_page_offer_comparison(CalorResultPage *self, const char *earlier_dir)
{
  if (!earlier_dir) {
    calor_banner_show(self->offer_banner, CALOR_BANNER_INFO, NULL);
    return;
  }

  const char *dirs[] = { earlier_dir, self->dirs[0] };
  g_autofree char *name = g_filename_display_basename(earlier_dir);
  g_autofree char *label = g_strdup_printf(_("Compare with %s"), name);

  calor_banner_show(self->offer_banner, CALOR_BANNER_INFO,
                    _("See what has changed since the run before this one."));
  calor_banner_set_button(self->offer_banner, label, "win.compare", g_variant_new_strv(dirs, 2));
}
