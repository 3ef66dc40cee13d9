#include "formula.h"

#include "analysis-type.h"

/* The tables' formulas are far shallower. */
#define MAX_DEPTH 32

static const CalorFigureTerms figures[CALOR_N_FIGURES] = {
  [CALOR_FIGURE_CPI] = { "CYCLES", "INSTRUCTIONS" },
  [CALOR_FIGURE_RETIRING] = { "RETIRING", "SLOTS" },
  [CALOR_FIGURE_LIGHT] = { "LIGHT", "SLOTS" },
  [CALOR_FIGURE_HEAVY] = { "HEAVY", "SLOTS" },
  [CALOR_FIGURE_FRONT_END] = { "FRONT_END", "SLOTS" },
  [CALOR_FIGURE_FETCH_LATENCY] = { "FETCH_LATENCY", "SLOTS" },
  [CALOR_FIGURE_FETCH_BANDWIDTH] = { "FETCH_BANDWIDTH", "SLOTS" },
  [CALOR_FIGURE_BAD_SPECULATION] = { "BAD_SPECULATION", "SLOTS" },
  [CALOR_FIGURE_MISPREDICTS] = { "MISPREDICTS", "SLOTS" },
  [CALOR_FIGURE_CLEARS] = { "CLEARS", "SLOTS" },
  [CALOR_FIGURE_BACK_END] = { "BACK_END", "SLOTS" },
  [CALOR_FIGURE_MEMORY] = { "MEMORY", "SLOTS" },
  [CALOR_FIGURE_CORE] = { "CORE", "SLOTS" },
  [CALOR_FIGURE_SMT_CONTENTION] = { "SMT_CONTENTION", "SLOTS" },
  [CALOR_FIGURE_BRANCH_MISS_RATE] = { "BRANCH_MISSES", "BRANCHES" },
  [CALOR_FIGURE_CACHE_MISS_RATE] = { "CACHE_MISSES", "CACHE_REFERENCES" },
  [CALOR_FIGURE_LOADS] = { "LOADS" },
  [CALOR_FIGURE_STORES] = { "STORES" },
  [CALOR_FIGURE_L1_MISSES] = { "L1_MISSES" },
  [CALOR_FIGURE_L2_MISSES] = { "L2_MISSES" },
  [CALOR_FIGURE_LLC_MISSES] = { "LLC_MISSES" },
  [CALOR_FIGURE_REMOTE_SHARE] = { "REMOTE_LOADS", "DRAM_LOADS" },
  [CALOR_FIGURE_FLOPS] = { "FLOPS" },
};

CalorFigureTerms calor_figure_terms(CalorFigure figure)
{
  return figures[figure];
}

guint calor_analysis_figures(const char *analysis)
{
  const CalorAnalysisType *type = analysis != NULL ? calor_analysis_type_find(analysis) : NULL;
  return type != NULL ? type->figures : 0;
}

typedef struct {
  const CalorCore *core;
  GArray *steps;
  const char *at;
} Parser;

static gboolean parse(Parser *parser, const char *operators);

static gboolean emit(Parser *parser, CalorStep step)
{
  g_array_append_val(parser->steps, step);
  return TRUE;
}

static gboolean expand(Parser *parser, const char *name)
{
  if (g_ascii_isdigit(name[0]))
    return emit(parser, (CalorStep){ CALOR_STEP_NUMBER, g_ascii_strtod(name, NULL) });
  if (g_str_equal(name, "SMT"))
    return emit(parser, (CalorStep){ CALOR_STEP_SMT });
  for (const CalorCore *core = parser->core; core != NULL; core = core->base) {
    for (const CalorCoreEvent *event = core->events; event->name != NULL; event++) {
      if (g_str_equal(event->name, name))
        return emit(parser, (CalorStep){ CALOR_STEP_EVENT, .event = event });
    }
    for (const CalorTerm *term = core->terms; term->name != NULL; term++) {
      if (!g_str_equal(term->name, name))
        continue;
      Parser inner = { parser->core, parser->steps, term->text };
      return inner.at != NULL && parse(&inner, "+-") && *inner.at == '\0'
             && emit(parser, (CalorStep){ CALOR_STEP_FLOOR });
    }
  }
  return FALSE;
}

static gboolean parse_operand(Parser *parser)
{
  if (*parser->at == '(') {
    parser->at++;
    return parse(parser, "+-") && *parser->at++ == ')';
  }
  g_autofree char *name = g_strndup(parser->at, strcspn(parser->at, " )"));
  parser->at += strlen(name);
  return expand(parser, name);
}

/* A sum of products, or a product of operands. */
static gboolean parse(Parser *parser, const char *operators)
{
  for (char pending = 0;; parser->at += 3) {
    if (!(operators[0] == '+' ? parse(parser, "*/") : parse_operand(parser)))
      return FALSE;
    if (pending != 0)
      emit(parser, (CalorStep){ pending });
    if (parser->at[0] != ' ' || (parser->at[1] != operators[0] && parser->at[1] != operators[1]))
      return TRUE;
    pending = parser->at[1];
  }
}

GArray *calor_formula_compile(const CalorCore *core, const char *text)
{
  g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(CalorStep));
  Parser parser = { core, steps, text };
  return parse(&parser, "+-") && *parser.at == '\0' ? g_steal_pointer(&steps) : NULL;
}

static double apply(char operation, double left, double right)
{
  switch (operation) {
  case '+':
    return left + right;
  case '-':
    return left - right;
  case '*':
    return left * right;
  default:
    return right != 0 ? left / right : 0 * left;
  }
}

double calor_formula_evaluate(const CalorStep *steps, guint n_steps, const double *counts,
                              gboolean has_smt)
{
  double stack[MAX_DEPTH] = { 0 };
  guint top = 0;
  for (guint i = 0; i < n_steps; i++) {
    const CalorStep *step = &steps[i];
    g_assert(top + 1 < MAX_DEPTH && (top > 0 || step->operation < CALOR_STEP_FLOOR));
    if (step->operation == CALOR_STEP_FLOOR) {
      stack[top] = stack[top] < 0 ? 0 : stack[top];
    } else if (step->operation == CALOR_STEP_EVENT) {
      stack[++top] = counts[step->index];
    } else if (step->operation < CALOR_STEP_FLOOR) {
      stack[++top] = step->operation == CALOR_STEP_SMT ? has_smt : step->number;
    } else {
      top--;
      stack[top] = apply(step->operation, stack[top], stack[top + 1]);
    }
  }
  return stack[1];
}
