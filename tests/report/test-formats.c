#include "capture.h"
#include "sheet.h"
#include "terminal-text.h"

#include <json-glib/json-glib.h>
#include <string.h>

enum {
  N_ROWS = 40
};

static char *hostile_text(GRand *random)
{
  static const char *const pieces[] = {
    "a",        "std::map<int, b>",
    " ",        ",",
    ";",        "\t",
    "\"",       "\\",
    "\n",       "\r",
    "\x1b[2J",  "\x7f",
    "é",        "漢字",
    "e\u0301",  "\u202e\u202c", /* NOLINT(misc-misleading-bidirectional) */
    "\xc2\x9b", "\xff",
    "\xe2\x82", "%s",
    "1",        ".",
  };
  GString *text = g_string_new(NULL);
  for (int n = g_rand_int_range(random, 0, 12); n > 0; n--)
    g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
  return g_string_free(text, FALSE);
}

/* Name, Time and Other. `valid` gets each name as it should read back. */
static CalorTable *hostile_sheet(guint32 seed, GPtrArray *valid)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);

  calor_table_add_field(sheet, (CalorField){ "Name", .content = CALOR_FIELD_FUNCTION,
                                             .is_key = TRUE, .is_primary = TRUE });
  calor_table_add_field(sheet, (CalorField){ "Time", CALOR_UNIT_SECONDS, .is_primary = TRUE });
  calor_table_add_field(sheet, (CalorField){ "Other" });
  for (guint i = 0; i < N_ROWS; i++) {
    g_autofree char *name = hostile_text(random);
    CalorCell cells[] = { CALOR_TEXT_CELL(name), CALOR_NUMBER_CELL(i / 8.0),
                          CALOR_TEXT_CELL(name) };
    calor_sheet_add(sheet, 0, cells);
    g_ptr_array_add(valid, g_utf8_make_valid(name, -1));
  }
  return sheet;
}

static char *write_table(void (*write)(const CalorOutput *, const CalorTable *),
                         const CalorTable *table, CalorOutput output)
{
  Capture capture;
  write(capture_start(&capture, output), table);
  return capture_end(&capture);
}

/* As RFC 4180 has it. Moves past the field and the `end` that has to follow it. */
static char *read_csv_field(const char **text, char delimiter, char end)
{
  GString *field = g_string_new(NULL);
  const char *at = *text;

  if (*at == '"') {
    for (at++; at[0] != '"' || at[1] == '"'; at += 1 + (*at == '"'))
      g_string_append_c(field, *at);
    at++;
  } else {
    for (; *at != delimiter && !strchr("\"\r\n", *at); at++)
      g_string_append_c(field, *at);
  }
  g_assert_cmpint(*at, ==, end);
  *text = at + 1;
  return g_string_free(field, FALSE);
}

static void test_csv_round_trip(void)
{
  for (const char *delimiter = ",;\t .1a"; *delimiter; delimiter++) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(CalorTable) sheet = hostile_sheet(*delimiter, names);
    g_autofree char *csv =
        write_table(calor_csv_write_table, sheet, (CalorOutput){ .delimiter = *delimiter });
    const char *at = strchr(csv, '\n') + 1;

    for (guint i = 0; i < N_ROWS; i++) {
      g_autofree char *name = read_csv_field(&at, *delimiter, *delimiter);
      g_autofree char *time = read_csv_field(&at, *delimiter, *delimiter);
      g_autofree char *other = read_csv_field(&at, *delimiter, '\n');
      g_assert_cmpstr(name, ==, names->pdata[i]);
      g_assert_cmpfloat(g_ascii_strtod(time, NULL), ==, i / 8.0);
      g_assert_cmpstr(other, ==, name);
    }
    g_assert_cmpstr(at, ==, "");
  }
}

static void test_json_round_trip(void)
{
  for (guint32 seed = 0; seed < 10; seed++) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(CalorTable) sheet = hostile_sheet(seed, names);
    Capture capture;
    calor_json_write_table(capture_start(&capture, (CalorOutput){ 0 })->stream, sheet, names);
    g_autofree char *text = capture_end(&capture);
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonArray *rows = json_object_get_array_member(json_node_get_object(root), "rows");
    JsonArray *warnings = json_object_get_array_member(json_node_get_object(root), "warnings");

    g_assert_null(strpbrk(text, "\x1b\r\t\x7f"));
    for (guint i = 0; i < N_ROWS; i++) {
      JsonObject *row = json_array_get_object_element(rows, i);
      g_assert_cmpstr(json_object_get_string_member(row, "Name"), ==, names->pdata[i]);
      g_assert_cmpfloat(json_object_get_double_member(row, "Time"), ==, i / 8.0);
      g_assert_cmpstr(json_array_get_string_element(warnings, i), ==, names->pdata[i]);
    }
  }
}

static void assert_harmless(const char *line)
{
  g_assert_true(g_utf8_validate(line, -1, NULL));
  for (const char *at = line; *at; at = g_utf8_next_char(at))
    g_assert_false(g_unichar_iscntrl(g_utf8_get_char(at)) || g_utf8_get_char(at) == 0x202e);
}

static void test_text_fits_and_aligns(void)
{
  for (guint width = 20; width < 130; width += 3) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(CalorTable) sheet = hostile_sheet(width, names);
    g_autofree char *text =
        write_table(calor_text_write_table, sheet, (CalorOutput){ .width = width });
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint time_end = strstr(lines[0], "Time") + strlen("Time") - lines[0];

    for (guint i = 0; lines[i]; i++) {
      assert_harmless(lines[i]);
      g_assert_cmpuint(calor_terminal_width(lines[i]), <=, MAX(width, 30));
    }
    for (guint i = 0; i < N_ROWS; i++) {
      g_autofree char *time = calor_value_format(i / 8.0, CALOR_UNIT_SECONDS);
      strstr(lines[i + 2], time)[strlen(time)] = '\0';
      g_assert_cmpuint(calor_terminal_width(lines[i + 2]), ==, time_end);
    }
  }
}

static CalorTable *tree_sheet(void)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_TREE);

  calor_table_add_field(sheet, (CalorField){ "Stack", .is_key = TRUE, .is_primary = TRUE });
  calor_table_add_field(sheet, (CalorField){ "Time:Self", CALOR_UNIT_SECONDS, .is_primary = TRUE });
  calor_table_add_field(sheet, (CalorField){ "Line", CALOR_UNIT_ID });
  calor_sheet_add(
      sheet, 0, (CalorCell[]){ CALOR_TEXT_CELL("Total"), CALOR_MISSING_CELL, CALOR_MISSING_CELL });
  calor_sheet_add(
      sheet, 2,
      (CalorCell[]){ CALOR_TEXT_CELL("f<a, b>"), CALOR_NUMBER_CELL(1.5), CALOR_NUMBER_CELL(1200) });
  return sheet;
}

static void test_tree_layouts(void)
{
  g_autoptr(CalorTable) sheet = tree_sheet();
  g_autofree char *text = write_table(calor_text_write_table, sheet, (CalorOutput){ 0 });
  g_autofree char *narrow =
      write_table(calor_text_write_table, sheet, (CalorOutput){ .width = 24 });
  g_autofree char *csv =
      write_table(calor_csv_write_table, sheet, (CalorOutput){ .delimiter = ',' });
  g_autofree char *exported = write_table(
      calor_csv_write_table, sheet, (CalorOutput){ .delimiter = ',', .quotes_indentation = TRUE });

  g_assert_cmpstr(text, ==,
                  "Stack      Time:Self  Line\n"
                  "---------  ---------  ----\n"
                  "Total            n/a\n"
                  "  f<a, b>     1.500s  1200\n");
  g_assert_cmpstr(narrow, ==,
                  "            Time:\n"
                  "Stack        Self  Line\n"
                  "---------  ------  ----\n"
                  "Total         n/a\n"
                  "  f<a, b>  1.500s  1200\n");
  g_assert_cmpstr(csv, ==, "Stack,Time:Self,Line\nTotal,,\n  \"f<a, b>\",1.500000,1200\n");
  g_assert_cmpstr(exported, ==, "Stack,Time:Self,Line\nTotal,,\n\"  f<a, b>\",1.500000,1200\n");
}

static void test_numbers(void)
{
  g_assert_cmpstr(calor_number_format(0.0000016, CALOR_UNIT_SECONDS).text, ==, "0.000002");
  g_assert_cmpstr(calor_number_format(-1e-9, CALOR_UNIT_SECONDS).text, ==, "0.000000");
  g_assert_cmpstr(calor_number_format(12345678, CALOR_UNIT_COUNT).text, ==, "12345678");
  g_assert_cmpstr(calor_number_format(2.5, CALOR_UNIT_COUNT).text, ==, "2.500000");
  g_assert_cmpstr(calor_number_format(INFINITY, CALOR_UNIT_FACTOR).text, ==, "");
  g_assert_cmpfloat(g_ascii_strtod(calor_number_format(1e300, CALOR_UNIT_FACTOR).text, NULL), ==,
                    1e300);
}

static void test_wrapping(void)
{
  Capture capture;
  calor_terminal_write(capture_start(&capture, (CalorOutput){ 0 })->stream, "- ", "  ",
                       "one two three /a/very/long/path\nend", 12);
  g_autofree char *text = capture_end(&capture);
  g_assert_cmpstr(text, ==, "- one two\n  three\n  /a/very/long/path\\x0aend\n");
}

/* Plain text is passed over several bytes at a time. */
static void test_odd_characters_are_found_at_any_place(void)
{
  static const struct {
    const char *given, *shown;
    guint width;
  } odd[] = {
    { "\x1f", "\\x1f", 4 },    { "\x7f", "\\x7f", 4 }, { "\xff", "\ufffd", 1 },
    { "\u4e2d", "\u4e2d", 2 }, { " ~", " ~", 2 },
  };
  for (guint i = 0; i < G_N_ELEMENTS(odd); i++) {
    for (guint n_before = 0; n_before < 20; n_before++) {
      g_autofree char *before = g_strnfill(n_before, 'a');
      g_autofree char *given = g_strconcat(before, odd[i].given, "0123456789", NULL);
      g_autofree char *shown = g_strconcat(before, odd[i].shown, "0123456789", NULL);
      g_autoptr(GString) line = g_string_new(NULL);
      calor_terminal_append(line, given);
      g_assert_cmpstr(line->str, ==, shown);
      g_assert_cmpuint(calor_terminal_width(line->str), ==, n_before + odd[i].width + 10);
    }
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/formats/odd-characters-are-found-at-any-place",
                  test_odd_characters_are_found_at_any_place);
  g_test_add_func("/formats/csv-round-trip", test_csv_round_trip);
  g_test_add_func("/formats/json-round-trip", test_json_round_trip);
  g_test_add_func("/formats/text-fits-and-aligns", test_text_fits_and_aligns);
  g_test_add_func("/formats/tree-layouts", test_tree_layouts);
  g_test_add_func("/formats/numbers", test_numbers);
  g_test_add_func("/formats/wrapping", test_wrapping);
  return g_test_run();
}
