#include "check/helgrind-xml.h"
#include "check/sanitizer-log.h"

static char *load(const char *name, gsize *size)
{
  g_autofree char *path = g_test_build_filename(G_TEST_DIST, "fuzz/corpus/check", name, NULL);
  char *text = NULL;

  g_assert_true(g_file_get_contents(path, &text, size, NULL));
  return text;
}

static GPtrArray *new_findings(void)
{
  return g_ptr_array_new_with_free_func((GDestroyNotify)calor_finding_free);
}

/* Each spot as ROLE:THREAD:LOCK:LEAF. */
static char *describe(const GPtrArray *findings)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < findings->len; i++) {
    const CalorFinding *finding = findings->pdata[i];
    g_string_append_printf(text, "%d@%lx*%lu", finding->type, finding->address, finding->count);
    for (guint j = 0; j < finding->spots->len; j++) {
      const CalorSpot *spot = finding->spots->pdata[j];
      g_string_append_printf(text, " %d:%u:%lx:%lx", spot->role, spot->thread, spot->lock,
                             spot->frames->len > 0 ? calor_spot_frame(spot, 0)->elf_address : 0);
    }
    g_string_append_c(text, '\n');
  }
  return g_string_free(text, FALSE);
}

static gsize piece_size(gsize rest)
{
  return g_test_rand_int_range(1, (int)MIN(rest, 200) + 1);
}

static void test_xml_in_any_pieces(void)
{
  gsize size = 0;
  g_autofree char *text = load("helgrind.xml", &size);

  for (int round = 0; round < 50; round++) {
    g_autoptr(GPtrArray) findings = new_findings();
    g_autoptr(CalorHelgrindXml) xml = calor_helgrind_xml_new(findings);
    for (gsize done = 0, piece = 0; done < size; done += piece)
      calor_helgrind_xml_feed(xml, text + done, piece = piece_size(size - done));
    calor_helgrind_xml_feed(xml, NULL, 0);

    g_autofree char *found = describe(findings);
    g_assert_cmpstr(found, ==,
                    "0@5008*7 1:1:0:100 0:2:0:200 7:1:0:300 8:0:0:900\n"
                    "2@a0*1 2:1:a0:400 6:1:b0:0 2:0:b0:600 6:0:a0:500\n"
                    "3@b0*1 5:1:0:700\n");
    g_assert_cmpuint(calor_finding_find_spot(findings->pdata[0], CALOR_ROLE_ALLOCATION)->n_bytes,
                     ==, 1024000);
    g_assert_cmpstr(calor_helgrind_xml_status(xml)->program, ==, "./caf\xc3\xa9");
    g_assert_true(calor_helgrind_xml_status(xml)->is_finished);
  }
}

static void test_cut_xml_is_never_finished(void)
{
  gsize size = 0;
  g_autofree char *text = load("helgrind.xml", &size);

  for (gsize length = 1; length < size - 1; length += 7) {
    g_autoptr(GPtrArray) findings = new_findings();
    g_autoptr(CalorHelgrindXml) xml = calor_helgrind_xml_new(findings);
    calor_helgrind_xml_feed(xml, text, length);
    calor_helgrind_xml_feed(xml, NULL, 0);
    g_assert_false(calor_helgrind_xml_status(xml)->is_finished);
    g_assert_null(calor_helgrind_xml_status(xml)->damage);
  }
}

static void test_damaged_xml_is_told(void)
{
  static const char *const texts[] = { "<valgrindoutput></error>", "<!DOCTYPE a []><a/>",
                                       "valgrind <" };

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GPtrArray) findings = new_findings();
    g_autoptr(CalorHelgrindXml) xml = calor_helgrind_xml_new(findings);
    g_autofree char *text = g_strdup(texts[i]);
    calor_helgrind_xml_feed(xml, text, strlen(text));
    g_assert_nonnull(calor_helgrind_xml_status(xml)->damage);
  }
}

static void test_log_in_any_pieces(void)
{
  gsize size = 0;
  g_autofree char *text = load("sanitizer.txt", &size);

  for (int round = 0; round < 50; round++) {
    g_autoptr(GPtrArray) findings = new_findings();
    g_autoptr(CalorSanitizerLog) log = calor_sanitizer_log_new(findings, 40);
    for (gsize done = 0, piece = 0; done < size; done += piece)
      calor_sanitizer_log_feed(log, text + done, piece = piece_size(size - done));

    g_autofree char *found = describe(findings);
    g_assert_cmpstr(found, ==, "0@5008*1 1:40:0:100 6:40:a0:0 0:41:0:200 7:40:0:300 8:40:0:900\n");
    g_assert_true(calor_sanitizer_log_is_cut(log));
    g_assert_nonnull(calor_sanitizer_log_failure(log));
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/check-reports/xml-in-any-pieces", test_xml_in_any_pieces);
  g_test_add_func("/check-reports/cut-xml-is-never-finished", test_cut_xml_is_never_finished);
  g_test_add_func("/check-reports/damaged-xml-is-told", test_damaged_xml_is_told);
  g_test_add_func("/check-reports/log-in-any-pieces", test_log_in_any_pieces);
  return g_test_run();
}
