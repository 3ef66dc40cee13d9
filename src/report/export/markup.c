#include "markup.h"

#include "export-assets.h"
#include "terminal-text.h"

void calor_markup_write_cut(FILE *stream, const char *text, guint width)
{
  g_autoptr(GString) harmless = g_string_new(NULL);

  calor_terminal_append(harmless, text);
  if (width)
    calor_terminal_cut(harmless, width, TRUE);
  /* UTF-8 has these two, and XML does not. */
  g_string_replace(harmless, "\xef\xbf\xbe", "\\ufffe", 0);
  g_string_replace(harmless, "\xef\xbf\xbf", "\\uffff", 0);

  g_autofree char *escaped = g_markup_escape_text(harmless->str, (gssize)harmless->len);
  fputs(escaped, stream);
}

void calor_markup_write_element(FILE *stream, const char *tag, const char *text)
{
  fprintf(stream, "<%s>", tag);
  calor_markup_write(stream, text);
  fprintf(stream, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void calor_markup_write_asset(FILE *stream, const char *name)
{
  g_autofree char *path = g_strconcat("/org/calor/export/", name, NULL);
  g_autoptr(GBytes) bytes = g_resource_lookup_data(calor_export_get_resource(), path, 0, NULL);

  fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), stream);
}

static void write_variables(FILE *stream, gboolean is_dark)
{
  static const struct {
    const char *name;
    CalorColor color;
  } variables[] = {
    { "text", CALOR_COLOR_TEXT },       { "paper", CALOR_COLOR_BACKGROUND },
    { "accent", CALOR_COLOR_ACCENT },   { "highlight", CALOR_COLOR_HIGHLIGHT },
    { "running", CALOR_COLOR_RUNNING }, { "heat", CALOR_COLOR_HEAT },
    { "faster", CALOR_COLOR_FASTER },   { "slower", CALOR_COLOR_SLOWER },
    { "idle", CALOR_COLOR_IDLE },       { "poor", CALOR_COLOR_POOR },
    { "ok", CALOR_COLOR_OK },           { "ideal", CALOR_COLOR_IDEAL },
    { "over", CALOR_COLOR_OVER },
  };

  fputs(":root {", stream);
  for (guint i = 0; i < G_N_ELEMENTS(variables); i++)
    fprintf(stream, " --%s: #%06x;", variables[i].name,
            calor_color_rgb(variables[i].color, is_dark));
  fputs(" }\n", stream);
}

void calor_markup_write_colors(FILE *stream)
{
  write_variables(stream, FALSE);
  fputs("@media screen and (prefers-color-scheme: dark) {\n", stream);
  write_variables(stream, TRUE);
  fputs("}\n", stream);
}
