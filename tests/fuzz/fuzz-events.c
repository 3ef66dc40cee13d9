/* The value of -knob event-config, on a host with one PMU and one tracepoint. */
#include "events/event-catalog.h"
#include "fuzz.h"

static CalorEventCatalog *catalog_new(void)
{
  static const char *const files[][2] = {
    { "pmus/cpu/type", "4\n" },
    { "pmus/cpu/format/event", "config:0-7,32-35\n" },
    { "pmus/cpu/format/umask", "config:8-15\n" },
    { "pmus/cpu/format/inv", "config:23\n" },
    { "pmus/cpu/format/ldlat", "config1:0-15\n" },
    { "pmus/cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n" },
    { "tracing/sched/sched_switch/id", "316\n" },
  };
  const char *dir = fuzz_fresh_dir();
  g_autofree char *pmus = g_build_filename(dir, "pmus", NULL);
  g_autofree char *tracing = g_build_filename(dir, "tracing", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
    g_free(fuzz_write(files[i][0], files[i][1], strlen(files[i][1])));
  return calor_event_catalog_new(pmus, tracing, "GenuineIntel-6-55");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  static CalorEventCatalog *catalog;
  g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)size);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) events = calor_event_syntax_parse(text, &error);

  catalog = catalog ?: catalog_new();
  g_assert_true((events != NULL) != (error != NULL));
  for (guint i = 0; events && i < events->len && !error; i++) {
    g_autoptr(GPtrArray) counters = calor_counter_list_new();
    gboolean is_known = calor_event_catalog_add_named(
        catalog, &g_array_index(events, CalorNamedEvent, i), counters, &error);
    g_assert_true(is_known ? counters->len > 0 : error != NULL);
  }
  return 0;
}
