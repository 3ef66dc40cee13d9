#include "html-page.h"

#include "export-text.h"
#include "markup.h"

enum {
  MAX_COMMAND_WIDTH = 400
};

void calor_html_begin_page(FILE *stream, const CalorReport *report)
{
  const CalorProfile *profile = report->request->profile;
  const CalorManifest *manifest =
      calor_profile_result(profile, calor_profile_n_results(profile) - 1)->manifest;
  g_autofree char *results = calor_export_name_results(profile);
  g_autofree char *title = g_strdup_printf("%s: %s", results, report->type->name);
  g_autofree char *kind =
      g_strdup_printf("Calor · %s analysis · %s report", manifest->analysis, report->type->name);
  g_autofree char *command = calor_export_command(profile);
  g_autofree char *filter = calor_export_describe_filter(profile, report->request->filter);

  fputs("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
        "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
        stream);
  calor_markup_write_element(stream, "title", title);
  fputs("<style>\n", stream);
  calor_markup_write_colors(stream);
  calor_markup_write_asset(stream, "page.css");
  fputs("</style>\n</head>\n<body>\n<header>\n", stream);
  calor_markup_write_element(stream, "p class='kind'", kind);
  calor_markup_write_element(stream, "h1", results);
  fputs("<p class='command'>", stream);
  calor_markup_write_cut(stream, command, MAX_COMMAND_WIDTH);
  fputs("</p>\n", stream);
  if (filter)
    calor_markup_write_element(stream, "p class='filter'", filter);
  fputs("</header>\n<main>\n", stream);
}

void calor_html_end_page(FILE *stream)
{
  fputs("</main>\n<footer>Made by Calor " CALOR_VERSION "</footer>\n<script>\n", stream);
  calor_markup_write_asset(stream, "page.js");
  fputs("</script>\n</body>\n</html>\n", stream);
}

void calor_html_begin_section(FILE *stream, const char *title, const char *style, const char *help)
{
  fprintf(stream, "<section class='%s'>\n", style);
  calor_markup_write_element(stream, "h2", title);
  if (help)
    calor_markup_write_element(stream, "p class='help'", help);
}

void calor_html_end_section(FILE *stream)
{
  fputs("</section>\n", stream);
}

void calor_html_write_list(FILE *stream, const char *style, const GPtrArray *texts)
{
  if (!texts->len)
    return;
  fprintf(stream, "<ul class='%s'>\n", style);
  for (guint i = 0; i < texts->len; i++)
    calor_markup_write_element(stream, "li", texts->pdata[i]);
  fputs("</ul>\n", stream);
}

void calor_html_write_warnings(FILE *stream, const CalorReport *report)
{
  calor_html_write_list(stream, "warnings", report->warnings);
}

void calor_html_write_report(const CalorReport *report, const CalorOutput *output)
{
  calor_html_begin_page(output->stream, report);
  calor_html_write_warnings(output->stream, report);
  fputs("<section class='wide alone'>\n", output->stream);
  calor_html_write_table(output->stream, report->table);
  calor_html_end_section(output->stream);
  calor_html_end_page(output->stream);
}
