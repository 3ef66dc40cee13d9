/* Problems for a terminal: each location with its stack, its source lines and its locks. */
#include "problem-report.h"
#include "problems/problem-text.h"
#include "terminal-text.h"

enum {
  INDENT = 4,
  CONTEXT_LINES = 1,
  MAX_CODE_WIDTH = 200, /* generated code may have all on one line */
};

static void write_line(const CalorOutput *output, guint level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static void write_line(const CalorOutput *output, guint level, const char *format, ...)
{
  g_autofree char *indent = g_strnfill((gsize)level * INDENT, ' ');
  g_autofree char *hanging = g_strconcat(indent, "  ", NULL);
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  calor_terminal_write(output->stream, indent, hanging, text, output->width);
}

static void write_code(const CalorOutput *output, const CalorProblemFrame *frame, guint n_around)
{
  if (!*calor_frame_code(frame))
    return;
  for (guint32 line = MAX(frame->line, n_around + 1) - n_around;
       line <= MIN(frame->line + n_around, frame->source->n_lines); line++) {
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%*s %5u | ", 2 * INDENT + 1, line == frame->line ? ">" : "", line);
    calor_terminal_append(text, frame->source->lines[line - 1]);
    calor_terminal_cut(text, output->width ?: MAX_CODE_WIDTH, FALSE);
    fprintf(output->stream, "%s\n", g_strchomp(text->str));
  }
}

static void write_locks(const CalorOutput *output, const CalorProblemLocation *location)
{
  g_autofree char *locks = calor_location_locks(location);

  write_line(output, 2, "Locks held: %s", locks ?: "not known");
  for (guint i = 0; i < location->locks->len; i++) {
    const CalorProblemLocation *lock = location->locks->pdata[i];
    g_autofree char *place = calor_frame_describe(calor_location_site(lock));

    if (calor_location_site(lock)->line_id != 0)
      write_line(output, 3, "%s was taken in %s", *lock->subject ? lock->subject : "one", place);
  }
}

static void write_location(const CalorOutput *output, const CalorProblemLocation *location)
{
  gboolean is_part = calor_location_role_is_part(location->role);
  gboolean has_stack = is_part || location->role == CALOR_ROLE_ALLOCATION;
  guint end = has_stack ? calor_location_n_telling_frames(location) : location->site + 1;
  g_autofree char *heading = calor_location_describe(location);

  write_line(output, 1, "%s", heading);
  for (guint i = has_stack ? 0 : location->site; i < end; i++) {
    g_autofree char *frame = calor_frame_describe(calor_location_frame(location, i));

    write_line(output, 2, "%s", frame);
    if (i == location->site && has_stack)
      write_code(output, calor_location_site(location), is_part ? CONTEXT_LINES : 0);
  }
  if (is_part)
    write_locks(output, location);
}

void calor_problem_write_text(const CalorOutput *output, const CalorProblemSet *set,
                              const CalorProblem *problem, gboolean explains)
{
  g_autofree char *title = calor_problem_title(problem);
  g_autofree char *extent = calor_problem_extent(problem);
  g_autofree char *cycle = calor_problem_cycle(problem);
  g_autofree char *explanation = explains ? calor_problem_explain(set, problem) : NULL;
  g_autofree char *suppressor = problem->suppression ? calor_problem_suppressor(problem) : NULL;
  const CalorProblemSource *source = calor_location_site(problem->parts->pdata[0])->source;

  if (problem->state == CALOR_PROBLEM_FOUND)
    write_line(output, 0, "%s: %s", problem->id, title);
  else
    write_line(output, 0, "%s: %s (%s)", problem->id, title,
               calor_problem_state_name(problem->state));
  if (explanation)
    calor_text_write_prose(output, "     | ", "     | ", explanation);
  write_line(output, 1, "%s", extent);
  if (suppressor)
    write_line(output, 1, "%s", suppressor);
  if (source && source->notice)
    write_line(output, 1, "%s", source->notice);
  if (cycle)
    write_line(output, 1, "Cycle: %s", cycle);
  for (guint i = 0; i < problem->parts->len; i++)
    write_location(output, problem->parts->pdata[i]);
  for (guint i = 0; i < problem->context->len; i++)
    write_location(output, problem->context->pdata[i]);
}

void calor_problems_write_text(const CalorReport *report, const CalorOutput *output)
{
  const CalorProblemReport *parts = report->data;
  guint explained_types = 0;

  calor_text_write_prose(output, "", "", parts->finding);
  for (guint i = 0; i < parts->problems->len; i++) {
    const CalorProblem *problem = parts->problems->pdata[i];
    gboolean is_special =
        problem->type == CALOR_PROBLEM_MISUSE || calor_problem_is_doubted(parts->set, problem);
    gboolean is_first = !(explained_types >> problem->type & 1) && !report->request->hides_advice;

    fputc('\n', output->stream);
    calor_problem_write_text(output, parts->set, problem, is_special || is_first);
    explained_types |= (guint)!is_special << problem->type;
  }
  for (guint i = 0; i < parts->notes->len; i++) {
    fputs(i == 0 ? "\nNotes\n" : "", output->stream);
    calor_text_write_prose(output, "  - ", "    ", parts->notes->pdata[i]);
  }
}
