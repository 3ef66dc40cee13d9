/* Problems as a page: the locations of each stand side by side, with their source and stacks. */
#include "html-page.h"
#include "markup.h"
#include "problem-report.h"
#include "problems/problem-text.h"

enum {
  CONTEXT_LINES = 3,
  MAX_CODE_WIDTH = 200,
};

static void write_code(FILE *stream, const CalorProblemFrame *frame, guint n_around)
{
  if (!*calor_frame_code(frame))
    return;
  fputs("<div class='source scroll'><table>\n", stream);
  for (guint32 line = MAX(frame->line, n_around + 1) - n_around;
       line <= MIN(frame->line + n_around, frame->source->n_lines); line++) {
    fprintf(stream, "<tr%s><td class='number faint'>%u</td><td class='code'>",
            line == frame->line ? " style='--share:100%;font-weight:700'" : "", line);
    calor_markup_write_cut(stream, frame->source->lines[line - 1], MAX_CODE_WIDTH);
    fputs("</td></tr>\n", stream);
  }
  fputs("</table></div>\n", stream);
  if (frame->source->notice)
    calor_markup_write_element(stream, "p class='kind'", frame->source->notice);
}

static void write_location(FILE *stream, const CalorProblemLocation *location)
{
  gboolean is_part = calor_location_role_is_part(location->role);
  g_autofree char *heading = calor_location_describe(location);
  g_autofree char *locks = calor_location_locks(location);
  g_autofree char *held = g_strconcat("Locks held: ", locks ?: "not known", NULL);

  fputs("<div>\n", stream);
  calor_markup_write_element(stream, "h3", heading);
  write_code(stream, calor_location_site(location), is_part ? CONTEXT_LINES : 0);
  fputs("<ol>\n", stream);
  for (guint i = 0, n_frames = calor_location_n_telling_frames(location); i < n_frames; i++) {
    const CalorProblemFrame *frame = calor_location_frame(location, i);
    g_autofree char *text = calor_frame_describe(frame);

    calor_markup_write_element(stream, frame->is_library ? "li class='faint'" : "li", text);
  }
  fputs("</ol>\n", stream);
  if (is_part)
    calor_markup_write_element(stream, "p", held);
  fputs("</div>\n", stream);
}

static void write_locations(FILE *stream, const GPtrArray *locations)
{
  fputs("<div class='sides'>\n", stream);
  for (guint i = 0; i < locations->len; i++)
    write_location(stream, locations->pdata[i]);
  fputs("</div>\n", stream);
}

static void write_problem(FILE *stream, const CalorProblemSet *set, const CalorProblem *problem)
{
  g_autofree char *title = calor_problem_title(problem);
  g_autofree char *heading = g_strdup_printf("%s: %s", problem->id, title);
  g_autofree char *extent = calor_problem_extent(problem);
  g_autofree char *explanation = calor_problem_explain(set, problem);
  g_autofree char *cycle = calor_problem_cycle(problem);
  g_autofree char *suppressor = problem->suppression ? calor_problem_suppressor(problem) : NULL;
  const char *state = calor_problem_state_name(problem->state);

  calor_html_begin_section(stream, heading, "wide", extent);
  if (problem->state != CALOR_PROBLEM_FOUND)
    fprintf(stream, "<p><span class='tag %s'>%s</span></p>\n", state, state);
  calor_markup_write_element(stream, "p", suppressor ?: explanation);
  if (cycle)
    calor_markup_write_element(stream, "h3", cycle);
  write_locations(stream, problem->parts);
  write_locations(stream, problem->context);
  calor_html_end_section(stream);
}

void calor_problems_write_html(const CalorReport *report, const CalorOutput *output)
{
  const CalorProblemReport *parts = report->data;
  FILE *stream = output->stream;

  calor_html_begin_page(stream, report);
  calor_markup_write_element(stream, "p class='finding'", parts->finding);
  calor_html_write_warnings(stream, report);
  for (guint i = 0; i < parts->problems->len; i++)
    write_problem(stream, parts->set, parts->problems->pdata[i]);
  calor_html_write_list(stream, "notes", parts->notes);
  calor_html_end_page(stream);
}
