#include "code-sheet.h"

static void assert_rows(const CalorCodeSheet *sheet, const char *expected)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < sheet->rows->len; i++) {
    const CalorCodeRow *row = calor_code_sheet_row(sheet, i);
    g_autofree char *code = calor_code_sheet_row_text(sheet, i);

    if (row->kind == CALOR_CODE_GAP)
      g_string_append(text, "gap|");
    else
      g_string_append_printf(text, "%u%c%s|", row->number, row->is_changed ? '*' : ' ', code);
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void test_one_version(void)
{
  g_autoptr(CalorCodeSheet) ended = calor_code_sheet_new_source("a\n\n  b\n", NULL, 0);
  g_autoptr(CalorCodeSheet) unended = calor_code_sheet_new_source("a\n\n  b", NULL, 0);
  g_autoptr(CalorCodeSheet) none = calor_code_sheet_new_source(NULL, NULL, 0);

  assert_rows(ended, "1 a|2 |3 b|");
  assert_rows(unended, "1 a|2 |3 b|");
  assert_rows(none, "");
}

static void test_versions_face_each_other(void)
{
  const char *before = "start\nremoved\nmiddle\nend\n", *after = "start\nmiddle\nx\ny\nend\n";
  g_autoptr(GArray) pairs = calor_text_diff(before, after);
  g_autoptr(CalorCodeSheet) first = calor_code_sheet_new_source(before, pairs, 0);
  g_autoptr(CalorCodeSheet) second = calor_code_sheet_new_source(after, pairs, 1);

  assert_rows(first, "1 start|2*removed|3 middle|gap|gap|4 end|");
  assert_rows(second, "1 start|gap|2 middle|3*x|4*y|5 end|");
  g_assert_cmpuint(calor_code_sheet_find_number(first, 4), ==, 5);
  g_assert_cmpuint(calor_code_sheet_find_number(second, 5), ==, 5);
  g_assert_cmpuint(calor_code_sheet_find_number(first, 0), ==, CALOR_NO_ROW);
}

static void test_a_row_is_one_short_line(void)
{
  g_autoptr(GString) text = g_string_new("a\u2029b\rc\nx");
  g_autoptr(CalorCodeSheet) sheet = NULL;

  for (int i = 0; i < 100000; i++)
    g_string_append(text, "é");
  sheet = calor_code_sheet_new_source(text->str, NULL, 0);
  g_assert_cmpuint(sheet->rows->len, ==, 2);
  g_assert_cmpuint(sheet->text->len, <, 1100);
  g_assert_true(g_utf8_validate(sheet->text->str, -1, NULL));
  g_assert_true(g_str_has_prefix(sheet->text->str, "a   b c\nx"));
  g_assert_true(g_str_has_suffix(sheet->text->str, "é…\n"));
}

static void test_search(void)
{
  g_autoptr(CalorCodeSheet) sheet = calor_code_sheet_new_source("Sum sum\n\nno\nsum", NULL, 0);
  g_autoptr(GArray) rows = calor_code_sheet_search(sheet, "SUM");
  g_autoptr(GArray) none = calor_code_sheet_search(sheet, "");
  const guint expected[] = { 0, 3 };

  g_assert_cmpmem(rows->data, rows->len * sizeof(guint), expected, sizeof expected);
  g_assert_cmpuint(none->len, ==, 0);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/code-sheet/one-version", test_one_version);
  g_test_add_func("/code-sheet/versions-face-each-other", test_versions_face_each_other);
  g_test_add_func("/code-sheet/a-row-is-one-short-line", test_a_row_is_one_short_line);
  g_test_add_func("/code-sheet/search", test_search);
  return g_test_run();
}
