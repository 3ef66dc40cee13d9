#include "made-result.h"
#include "problems/check-summary.h"
#include "problems/problem-filter.h"
#include "problems/problem-text.h"
#include "problems/suppression.h"
#include "scratch-dir.h"

#include <glib/gstdio.h>
#include <math.h>

/* The numbers are those of problem-events.h. */
#define STARTED "0 main | event check s  0 2 6 0\n"
#define ENDED(engine, level, state) "0 main | event check s  " #engine " " #level " " #state " 2\n"
#define CLEAN STARTED ENDED(0, 2, 0)
#define PROBLEM(name, type, subject, flags)                                                        \
  "0 main | event problem " name " m " #type " 2 " subject " " #flags "\n"
#define AT(name, thread, stack, values)                                                            \
  "0 " thread " " stack " | event problem-location " name " m " values "\n"
#define RACE(name, first, second)                                                                  \
  PROBLEM(name, 0, "sum", 0)                                                                       \
  AT(name, "t0", first, "1 0 - 8 0 1") AT(name, "t1", second, "0 0 - 8 0 0")

#define CHECK(...) ((MadeResult){ __VA_ARGS__, .analysis = "threading-errors" })
#define SOURCE "void add(void)\n{\n  sum += 1;\n  sum *= 2;\n  sum += 1;\n}\n"

/* The second may be empty. */
static CalorProblemSet *open_set(MadeResult first, MadeResult second)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(first, second);

  return calor_problem_set_new(profile, NULL, NULL);
}

static CalorProblemSet *open_one(MadeResult made)
{
  return open_set(made, (MadeResult){ 0 });
}

static CalorProblem *problem_at(const CalorProblemSet *set, guint index)
{
  g_assert_cmpuint(index, <, set->problems->len);
  return set->problems->pdata[index];
}

/* Takes the set. */
static void assert_problems(CalorProblemSet *taken, const char *expected)
{
  g_autoptr(CalorProblemSet) set = taken;
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < set->problems->len; i++) {
    g_autofree char *places = calor_problem_places(problem_at(set, i));

    g_string_append_printf(text, "%s%s %s", i ? "; " : "",
                           calor_problem_state_name(problem_at(set, i)->state), places);
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void write_rules(const char *text)
{
  g_assert_true(g_file_set_contents(CALOR_PROJECT_SUPPRESSIONS, text, -1, NULL));
}

static void mark(const CalorProblemSet *set, guint index)
{
  g_autoptr(GPtrArray) problems = g_ptr_array_new();
  guint n_marked;

  g_ptr_array_add(problems, problem_at(set, index));
  g_assert_true(calor_suppression_file_mark(CALOR_PROJECT_SUPPRESSIONS, problems, &n_marked, NULL));
  g_assert_cmpuint(n_marked, ==, 1);
}

static void test_duplicates_merge(void)
{
  g_autoptr(CalorProblemSet) set = open_one(
      CHECK(CLEAN RACE("a", "main:9;add:4", "add:3") RACE("b", "add:3", "other:7;add:4") RACE(
          "c", "add:3", "main:9+add:3;libc.so.6!memcpy") "--\n" CLEAN RACE("a", "add:4", "add:3")));

  g_assert_cmpuint(problem_at(set, 0)->count, ==, 2);
  g_assert_cmpuint(problem_at(set, 1)->count, ==, 6);
  assert_problems(g_steal_pointer(&set), "found prog.c:3; found prog.c:4, prog.c:3");
}

static CalorProblemSet *open_job(const char *name, int world_size, const char *const *ranks)
{
  for (int rank = 0; ranks[rank]; rank++)
    g_free(made_result_write(CHECK(ranks[rank], .rank = { name, "node", rank, world_size })));

  g_autoptr(CalorProfile) profile = calor_profile_open((const char *[]){ name, NULL }, NULL, NULL);
  return calor_problem_set_new(profile, NULL, NULL);
}

static void test_ranks_merge(void)
{
  const char *racy = CLEAN RACE("a", "add:3", "add:3");
  g_autoptr(CalorProblemSet) set = open_job("racy", 3, (const char *[]){ racy, CLEAN, racy, NULL });
  g_autoptr(CalorProblemSet) cut = open_job("cut", 2, (const char *[]){ CLEAN, STARTED, NULL });
  g_autoptr(CalorProblemSet) few = open_job("few", 3, (const char *[]){ CLEAN, CLEAN, NULL });
  g_autofree char *extent = calor_problem_extent(problem_at(set, 0));

  g_assert_cmpuint(set->problems->len, ==, 1);
  g_assert_cmpstr(extent, ==, "Seen 4 times, in ranks 0, 2");
  g_assert_true(set->checks[0].is_whole);
  g_assert_false(cut->checks[0].is_whole);
  g_assert_false(few->checks[0].is_whole);
}

static void test_only_a_whole_check_is_clean(void)
{
  const MadeResult doubtful[] = {
    CHECK(STARTED),
    CHECK("0 main | event counter c c 1\n"),
    CHECK(STARTED ENDED(0, 2, 1)),
    CHECK(STARTED ENDED(0, 2, 3)),
    CHECK(STARTED ENDED(0, 2, 4)),
    CHECK(STARTED ENDED(0, 2, 99)),
    CHECK(CLEAN "--\n" STARTED),
    CHECK(CLEAN, .is_killed = TRUE),
    CHECK(CLEAN, .exit_code = 3),
  };
  g_autoptr(CalorProblemSet) clean = open_one(CHECK(CLEAN));
  g_autoptr(CalorSummary) good = calor_check_summary_new(clean->profile, clean);

  g_assert_cmpstr(good->finding, ==, "No problems were found in this run.");
  g_assert_cmpfloat(made_item(good, "Problems")->values[0], ==, 0);
  g_assert_cmpuint(good->warnings->len, ==, 0);
  for (guint i = 0; i < G_N_ELEMENTS(doubtful); i++) {
    g_autoptr(CalorProfile) profile = MADE_PROFILE(doubtful[i]);
    g_autoptr(CalorSummary) summary = calor_check_summary_new(profile, NULL);

    g_assert_cmpstr(summary->finding, !=, "");
    g_assert_null(strstr(summary->finding, "No problems"));
    g_assert_true(doubtful[i].exit_code || isnan(made_item(summary, "Problems")->values[0]));
  }
}

static void test_summary_says_what_was_not_seen(void)
{
  g_autoptr(CalorProfile) locks = MADE_PROFILE(CHECK(STARTED ENDED(0, 1, 0)));
  g_autoptr(CalorProfile) atomic =
      MADE_PROFILE(CHECK(CLEAN PROBLEM("a", 0, "flag", 2) AT("a", "t0", "add:3", "1")));
  g_autoptr(CalorSummary) of_locks = calor_check_summary_new(locks, NULL);
  g_autoptr(CalorSummary) of_atomic = calor_check_summary_new(atomic, NULL);

  g_assert_true(isnan(made_item(of_locks, "Data Races")->values[0]));
  g_assert_nonnull(strstr(of_locks->finding, "Data races were not looked for"));
  g_assert_nonnull(strstr(made_item(of_atomic, "Data Races")->advice, "-fsanitize=thread"));
}

static void test_deadlock_has_its_cycle(void)
{
  g_autoptr(CalorProblemSet) set = open_one(
      CHECK(STARTED "0 t1 sleep\n" PROBLEM("d", 1, "-", 0) AT("d", "t0", "left:3", "3 0 b 0 2 1")
                AT("d", "t0", "left:2", "6 0 a") AT("d", "t1", "right:7", "3 0 a 0 1 1")
                    AT("d", "t1", "right:6", "6 0 b") ENDED(0, 2, 2)));
  g_autofree char *cycle = calor_problem_cycle(problem_at(set, 0));
  g_autofree char *locks = calor_location_locks(problem_at(set, 0)->parts->pdata[1]);

  g_assert_cmpstr(cycle, ==, "t0 (TID: 100) → b → t1 (TID: 101) → a → t0 (TID: 100)");
  g_assert_cmpstr(locks, ==, "b");
}

/* One helper takes every lock. */
static void test_cycles_differ_by_their_locks(void)
{
#define ORDER(name, first, second)                                                                 \
  PROBLEM(name, 2, first, 0)                                                                       \
  AT(name, "t0", "lock:3", "2 0 " first) AT(name, "t1", "lock:3", "2 0 " second)
  MadeResult made =
      CHECK(CLEAN ORDER("p", "a[1]", "b") ORDER("q", "b", "a[2]") ORDER("r", "c", "b"));
  g_autoptr(CalorProblemSet) set = open_one(made);

  g_assert_cmpstr(problem_at(set, 0)->subject, ==, "a[1], b");
  mark(set, 0);
  assert_problems(open_one(made), "found prog.c:3; suppressed prog.c:3");
  g_assert_cmpint(g_remove(CALOR_PROJECT_SUPPRESSIONS), ==, 0);
}

static void test_comparison(void)
{
#define BEFORE CLEAN RACE("a", "add:3", "add:3") RACE("b", "mul:4", "mul:4")
#define AFTER RACE("a", "add:5", "add:5") RACE("c", "main:1", "add:5")
  MadeResult before = CHECK(BEFORE, .source = SOURCE);
  const char *moved = "\n\n" SOURCE;
  const char *weaker[] = { STARTED AFTER ENDED(0, 1, 0), STARTED AFTER ENDED(1, 2, 0),
                           STARTED AFTER ENDED(0, 2, 3), STARTED AFTER };

  assert_problems(open_set(before, CHECK(CLEAN AFTER, .source = moved, .first_address = 4096)),
                  "new prog.c:1, prog.c:5; remaining prog.c:5; fixed prog.c:4");
  assert_problems(open_set(CHECK(BEFORE), CHECK(CLEAN AFTER, .first_address = 4096)),
                  "new prog.c:1, prog.c:5; remaining prog.c:5; fixed prog.c:4");
  for (guint i = 0; i < G_N_ELEMENTS(weaker); i++)
    assert_problems(open_set(before, CHECK(weaker[i], .source = moved, .first_address = 4096)),
                    "new prog.c:1, prog.c:5; remaining prog.c:5; unverified prog.c:4");
}

static void test_kinds_do_not_mix(void)
{
  g_autofree char *check = made_result_write(CHECK(CLEAN));
  g_autofree char *profile = made_result_write((MadeResult){ "1 main\n" });
  const char *const lists[][4] = { { check, profile },
                                   { profile, check },
                                   { check, check, check } };

  for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_autoptr(GError) error = NULL;

    g_assert_null(calor_profile_open(lists[i], NULL, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  }
}

/* Two equal statements that each race with themselves and with each other, among random lines. */
static CalorProblemSet *open_edited(void)
{
  g_autoptr(GString) source = g_string_new(NULL);
  guint lines[2], n_lines = 0;

  for (guint i = 0; i < G_N_ELEMENTS(lines); i++) {
    for (int n = g_test_rand_int_range(0, 9); n > 0; n--, n_lines++)
      g_string_append_printf(source, "other(%d);\n", g_test_rand_int_range(0, 5));
    g_string_append_printf(source, "%*sputs(\"\\\\n\");%*ssum += 1;%s\n",
                           g_test_rand_int_range(0, 9), "", g_test_rand_int_range(0, 3), "",
                           g_test_rand_bit() ? " // benign" : "");
    lines[i] = ++n_lines;
  }

  g_autofree char *stacks = g_strdup_printf(CLEAN RACE("a", "add<int>:%1$u", "add<long>:%1$u")
                                                RACE("b", "add<int>:%1$u", "add<int>:%2$u")
                                                    RACE("c", "add<int>:%2$u", "add<int>:%2$u"),
                                            lines[0], lines[1]);
  return open_one(CHECK(stacks, .source = source->str,
                        .first_address = g_test_rand_int_range(0, 99),
                        .source_path = g_test_rand_bit() ? "/a/prog.c" : "/b/prog.c"));
}

static void test_ids_and_marks_outlive_edits(void)
{
  for (guint round = 0; round < 12; round++) {
    g_autoptr(CalorProblemSet) set = open_edited();
    const CalorProblem *marked = problem_at(set, round % 3);
    g_autofree char *left = NULL;

    write_rules("# Mine\n");
    mark(set, round % 3);

    g_autoptr(CalorProblemSet) later = open_edited();
    g_assert_cmpuint(later->n_in_state[CALOR_PROBLEM_SUPPRESSED], ==, 1);
    g_assert_cmpstr(problem_at(later, 2)->id, ==, marked->id);
    g_assert_true(
        calor_suppression_file_unmark(CALOR_PROJECT_SUPPRESSIONS, problem_at(later, 2), NULL));
    g_assert_true(g_file_get_contents(CALOR_PROJECT_SUPPRESSIONS, &left, NULL, NULL));
    g_assert_cmpstr(left, ==, "# Mine\n");
  }
  g_assert_cmpint(g_remove(CALOR_PROJECT_SUPPRESSIONS), ==, 0);
}

static void test_marks_with_no_source(void)
{
  MadeResult made = CHECK(CLEAN RACE("a", "add:3", "add:3") RACE("b", "add:4", "add:4")
                              RACE("c", "libx.so!f", "libx.so!f"));
  g_autoptr(CalorProblemSet) set = open_one(made);

  mark(set, 0);
  mark(set, 1);
  assert_problems(open_one(made), "found prog.c:4; suppressed f; suppressed prog.c:3");
  g_assert_cmpint(g_remove(CALOR_PROJECT_SUPPRESSIONS), ==, 0);
}

#define RULE(fields) "Suppression = { " fields " }"
#define STACKS(stacks) RULE("Stacks = { " stacks " }")
#define DEEP                                                                                       \
  CLEAN RACE("a", "main:9;mid:7;add:3;libc.so.6!memcpy", "main:9;add:4")                           \
      AT("a", "t0", "main:8;libc.so.6!malloc", "7 0 - 80")

static void test_rules(void)
{
  static const struct {
    const char *text;
    gboolean covers;
  } rules[] = {
    { RULE("Type = { datarace }"), TRUE },
    { RULE("type = { deadlock, api_misuse };"), FALSE },
    { RULE("Type = { reachable_memory_leak }"), FALSE },
    { "\xef\xbb\xbf# a\r\n" RULE("Name = \"x\"; // b\r\n Variable = su*"), TRUE },
    { RULE("Variable = su"), FALSE },
    { STACKS("{ func=add, src=prog.c, line=4; }"), TRUE },
    { STACKS("{ func=add, line=5; }"), FALSE },
    { STACKS("{ mod=libc.so.6; func=add }"), TRUE },
    { STACKS("{ func=mid; }"), FALSE },
    { STACKS("{ ...; func=mid; func=main; }"), TRUE },
    { STACKS("{ line=3; func=main; }"), FALSE },
    { STACKS("{ line=3; ...; func=main; ... }"), TRUE },
    { STACKS("{ src=/build/*; } { line=3; }"), TRUE },
    { STACKS("{ line=3; } { line=3; }"), FALSE },
    { STACKS("{ line=8; }"), FALSE },
    { STACKS("allocation = { line=8; }"), TRUE },
    { STACKS("{ code=\"sum*=2;\" }"), TRUE },
    { STACKS("{ code=\"sum += 1;\", nth=2 }"), FALSE },
  };
  g_autoptr(CalorProfile) profile = MADE_PROFILE(CHECK(DEEP, .source = SOURCE));

  for (guint i = 0; i < G_N_ELEMENTS(rules); i++) {
    write_rules(rules[i].text);

    g_autoptr(CalorProblemSet) set = calor_problem_set_new(profile, NULL, NULL);
    g_test_message("%s", rules[i].text);
    g_assert_cmpuint(set->suppression_files->len, ==, 1);
    g_assert_cmpuint(set->checks[0].n_suppressed, ==, rules[i].covers);
  }
  g_assert_cmpint(g_remove(CALOR_PROJECT_SUPPRESSIONS), ==, 0);
}

static void test_bad_rules(void)
{
  static const char *const faults[][2] = {
    { "\n\n{\n Helgrind:Race\n}", "line 3: expected a rule" },
    { RULE("Name = x;"), "would hide every problem" },
    { STACKS("{ ... }"), "expected mod, func" },
    { STACKS("{ line=x }"), "a whole number, and found 'x'" },
    { STACKS("{ func=a b }"), "expected ';'" },
    { RULE("Name = \"x\n"), "found '\"'" },
    { "Suppression = { Type = { datarace }", "the end of the file" },
    { "\xff\xfeS", "UTF-8" },
  };
  g_autoptr(CalorProfile) profile = MADE_PROFILE(CHECK(DEEP));

  for (guint i = 0; i < G_N_ELEMENTS(faults); i++) {
    guint n_marked;

    write_rules(faults[i][0]);

    g_autoptr(CalorProblemSet) set = calor_problem_set_new(profile, NULL, NULL);
    g_assert_cmpuint(set->checks[0].n_suppressed, ==, 0);
    g_assert_nonnull(strstr(set->warnings->pdata[0], faults[i][1]));
    g_assert_false(
        calor_suppression_file_mark(CALOR_PROJECT_SUPPRESSIONS, set->problems, &n_marked, NULL));
  }
  for (guint round = 0; round < 300; round++) {
    char text[] =
        RULE("Name = \"a\\\"\"; Type = { datarace } Stacks = { { ...; func=a, line=3; } }");
    g_autoptr(GError) error = NULL;

    text[g_test_rand_int_range(0, sizeof text - 1)] = "{}=;,\"\\#\n "[g_test_rand_int_range(0, 11)];
    write_rules(text);

    g_autoptr(CalorSuppressionFile) file =
        calor_suppression_file_read(CALOR_PROJECT_SUPPRESSIONS, &error);
    g_assert_true(file || strstr(error->message, ", line "));
  }
  g_assert_cmpint(g_remove(CALOR_PROJECT_SUPPRESSIONS), ==, 0);
}

static void test_filters(void)
{
  static const struct {
    CalorProblemCondition conditions[2];
    guint n_passing;
  } cases[] = {
    { { { CALOR_PROBLEMS_BY_TYPE, "data RACE" }, { CALOR_PROBLEMS_BY_VARIABLE, "sum" } }, 2 },
    { { { CALOR_PROBLEMS_BY_LINE, "prog.c:4" }, { CALOR_PROBLEMS_BY_LINE, "12" } }, 2 },
    { { { CALOR_PROBLEMS_BY_LINE, "4" }, { CALOR_PROBLEMS_BY_FUNCTION, "mul" } }, 0 },
    { { { CALOR_PROBLEMS_BY_FILE, "prog.c" }, { CALOR_PROBLEMS_BY_CALLER, "mid", TRUE } }, 1 },
  };
  g_autoptr(CalorProblemSet) set = open_one(CHECK(DEEP RACE("b", "mul:12", "mul:12")));

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GArray) conditions = g_array_new(FALSE, FALSE, sizeof(CalorProblemCondition));
    g_autoptr(GPtrArray) chosen =
        calor_problems_select(set, g_array_append_vals(conditions, cases[i].conditions, 2));

    g_assert_cmpuint(chosen->len, ==, cases[i].n_passing);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/problems/duplicates-merge", test_duplicates_merge);
  g_test_add_func("/problems/ranks-merge", test_ranks_merge);
  g_test_add_func("/problems/only-a-whole-check-is-clean", test_only_a_whole_check_is_clean);
  g_test_add_func("/problems/summary-says-what-was-not-seen", test_summary_says_what_was_not_seen);
  g_test_add_func("/problems/deadlock-has-its-cycle", test_deadlock_has_its_cycle);
  g_test_add_func("/problems/cycles-differ-by-their-locks", test_cycles_differ_by_their_locks);
  g_test_add_func("/problems/comparison", test_comparison);
  g_test_add_func("/problems/kinds-do-not-mix", test_kinds_do_not_mix);
  g_test_add_func("/problems/ids-and-marks-outlive-edits", test_ids_and_marks_outlive_edits);
  g_test_add_func("/problems/marks-with-no-source", test_marks_with_no_source);
  g_test_add_func("/problems/rules", test_rules);
  g_test_add_func("/problems/bad-rules", test_bad_rules);
  g_test_add_func("/problems/filters", test_filters);
  return run_tests_in_scratch_dir();
}
